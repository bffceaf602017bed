//! Splits the text of a format into tokens.

use crate::input::format::expr::HUGE;
use crate::input::format::model::Error;

/// Longer signs come before those that they start with.
const SIGNS: [&str; 21] = [
    "..", "<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "%", "^", "(", ")", "[", "]", ",",
    "|", "=", "&",
];
pub const MOST_PLACES: u32 = 18;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A name, a keyword or a sign, which its text tells apart.
    Plain,
    /// The number times ten to the `places`.
    Number {
        value: i128,
        places: u32,
    },
    Quoted(String),
    Break,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: usize,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Plain && self.text.starts_with(is_name_letter)
    }

    pub fn describe(&self) -> String {
        match self.kind {
            Kind::Break | Kind::End => "the end of the line".to_owned(),
            _ => format!("`{}`", self.text),
        }
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Ends with [`Kind::End`]. A line that starts with `|` goes on from the one before.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Error> {
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = match first {
            '\n' | ';' => (Some(Kind::Break), 1),
            '#' => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if first.is_whitespace() || first == '\u{feff}' => (None, first.len_utf8()),
            '"' | '\'' => quoted(rest, first).map_err(|why| Error::new(at, why))?,
            '0'..='9' => number(rest).map_err(|why| Error::new(at, why))?,
            _ if is_name_letter(first) => {
                (Some(Kind::Plain), rest.find(|it| !is_name_letter(it)).unwrap_or(rest.len()))
            }
            _ => match SIGNS.iter().find(|sign| rest.starts_with(*sign)) {
                Some(sign) => (Some(Kind::Plain), sign.len()),
                None => {
                    let cure = "a range is written like 1..100, and letters go in straight quotes";
                    let first = first.escape_debug();
                    return Err(Error::new(at, format!("`{first}` has no meaning here; {cure}")));
                }
            },
        };
        while first == '|' && tokens.pop_if(|last| last.kind == Kind::Break).is_some() {}
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], at }));
        at += length;
    }
    tokens.push(Token { kind: Kind::End, text: "", at: text.trim_end().len() });
    Ok(tokens)
}

fn quoted(text: &str, quote: char) -> Result<(Option<Kind>, usize), String> {
    let (mut inner, mut letters) = (String::new(), text.char_indices().skip(1).peekable());
    while let Some((at, letter)) = letters.next() {
        match letter {
            _ if letter == quote => return Ok((Some(Kind::Quoted(inner)), at + 1)),
            '\\' => {
                let escaped = letters.next_if(|&(_, next)| next == quote || next == '\\');
                inner.push(escaped.map_or('\\', |(_, next)| next));
            }
            ' '..='~' => inner.push(letter),
            '\n' | '\r' => break,
            _ => {
                let letter = letter.escape_debug();
                return Err(format!("`{letter}` is not printable ASCII; leave it out"));
            }
        }
    }
    Err(format!("this quote is never closed; add {quote} before the end of the line"))
}

/// Such as `12`, `1_000`, `0.25`, `2e5` or `1e-6`.
fn number(text: &str) -> Result<(Option<Kind>, usize), String> {
    let digits_from = |start: usize| {
        let is_digit = |byte: &u8| byte.is_ascii_digit() || *byte == b'_';
        start + text.bytes().skip(start).take_while(is_digit).count()
    };
    let after = |end: usize, marks: &[&str]| {
        let goes_on = |mark: &&&str| {
            let rest = text[end..].strip_prefix(**mark);
            rest.is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
        };
        marks.iter().find(goes_on).map_or(end, |mark| digits_from(end + mark.len()))
    };
    let whole = digits_from(0);
    let fraction = after(whole, &["."]);
    let end = after(fraction, &["e", "E", "e-", "E-", "e+", "E+"]);
    if text[end..].starts_with(is_name_letter) {
        return Err("a letter follows this number; write a product with *, like 2*n".to_owned());
    }
    let too_long = || format!("`{}` has too many digits; a value must fit 64 bits", &text[..end]);
    let bare = |part: &str| part.replace(['_', '.', 'e', 'E'], "");
    let mut value: i128 = bare(&text[..fraction]).parse().map_err(|_| too_long())?;
    let exponent = if end > fraction { bare(&text[fraction..end]).parse() } else { Ok(0_i16) };
    let mut places =
        bare(&text[whole..fraction]).len() as i64 - i64::from(exponent.map_err(|_| too_long())?);
    while places > 0 && value % 10 == 0 {
        (value, places) = (value / 10, places - 1);
    }
    value = value.saturating_mul(10_i128.saturating_pow((-places).max(0) as u32));
    if value >= HUGE || places > MOST_PLACES.into() {
        return Err(too_long());
    }
    Ok((Some(Kind::Number { value, places: places.max(0) as u32 }), end))
}
