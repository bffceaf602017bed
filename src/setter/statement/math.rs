//! Turns a formula in TeX's notation into MathML.

use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use crate::base::text::pattern::regex;

const LONGEST: usize = 4096;
/// The converter and the typesetter both recurse into a formula.
const DEEPEST: usize = 24;

/// Commands that statements use and the converter lacks, each in terms of those that it has.
const MACROS: [(&str, &str); 16] = [
    ("mathop", "#1"),
    ("mathbin", r"\:#1\:"),
    ("mathrel", r"\;#1\;"),
    ("mathord", "{#1}"),
    ("boxed", "{#1}"),
    ("dotsc", r"\ldots"),
    ("dotso", r"\ldots"),
    ("dotsb", r"\cdots"),
    ("dotsm", r"\cdots"),
    ("lcm", r"\operatorname{lcm}"),
    ("lparen", "("),
    ("rparen", ")"),
    ("enspace", r"\;\:"),
    ("thinspace", r"\,"),
    ("nolimits", ""),
    ("substack", r"\begin{subarray}{c}#1\end{subarray}"),
];

/// The error says what is wrong with the formula.
pub fn to_mathml(formula: &str, is_displayed: bool) -> Result<String, String> {
    static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(|| {
        let macros = MACROS.map(|(name, meaning)| (name.to_owned(), meaning.to_owned())).into();
        let config = MathCoreConfig { macros, ..MathCoreConfig::default() };
        LatexToMathML::new(config).expect("the macros are valid")
    });
    let too_deep = || format!("it is nested more than {DEEPEST} deep; split it");
    if formula.len() > LONGEST {
        return Err(format!("it is longer than {LONGEST} bytes; split it"));
    }
    let depths = formula.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    if depths.max() > Some(DEEPEST) {
        return Err(too_deep());
    }
    let display = if is_displayed { MathDisplay::Block } else { MathDisplay::Inline };
    let mathml = CONVERTER.convert_with_local_counter(&modernised(formula), display);
    let mathml = mathml.map_err(|error| error.error_message().trim_end_matches('.').to_owned())?;
    let tree = roxmltree::Document::parse(&mathml).map_err(|_| "it holds a stray character")?;
    if tree.descendants().any(|node| node.ancestors().nth(2 * DEEPEST).is_some()) {
        return Err(too_deep());
    }
    Ok(mathml)
}

/// Rewrites what a macro cannot stand for: commands that start text, and plain TeX's commands that act
/// on the whole group in which they stand, as in `{n \choose k}` and `{\rm mod}`.
fn modernised(formula: &str) -> String {
    regex!(COMMAND = r"\\(?:[A-Za-z]+|.)|[{}]");
    // Each open group has where it starts in `done`, and how many more braces must close with it.
    let (mut done, mut groups, mut copied) = (String::new(), vec![(0, 0)], 0);
    for found in COMMAND.find_iter(formula) {
        done += &formula[copied..found.start()];
        copied = found.end();
        let last = groups.len() - 1;
        match found.as_str() {
            "{" => {
                done.push('{');
                groups.push((done.len(), 0));
            }
            "}" if last > 0 => done += &"}".repeat(1 + groups.remove(last).1),
            r"\textrm" | r"\textsf" | r"\textnormal" | r"\mbox" | r"\hbox" => done += r"\text",
            r"\And" => done += r"\;\&\;",
            name @ (r"\over" | r"\choose") => {
                done.insert_str(
                    groups[last].0,
                    if name == r"\over" { r"\frac{" } else { r"\binom{" },
                );
                done += &format!("{}}}{{", "}".repeat(std::mem::replace(&mut groups[last].1, 1)));
            }
            name @ (r"\rm" | r"\bf" | r"\it" | r"\tt" | r"\sf" | r"\cal") => {
                done += &format!(r"\math{}{{", &name[1..]);
                groups[last].1 += 1;
            }
            other => done += other,
        }
    }
    done + &formula[copied..] + &"}".repeat(groups[0].1)
}
