//! Turns source as people save it into what compilers take. Only copies are changed.

use encoding_rs::Encoding;

use super::lexer::{self, Syntax};
use super::pattern::regex;
use crate::base::text;

regex! {
    /// The comment on one of the first two lines that tells Python the encoding (PEP 263).
    CODING = r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)"
}

/// UTF-8 with no BOM and LF line ends, and without the Ctrl-Z with which DOS ended a file.
pub fn source(bytes: &[u8]) -> String {
    let source = match declared_encoding(bytes) {
        Some(encoding) => encoding.decode(bytes).0.into_owned(),
        None => text::decode(bytes),
    };
    // A lone CR ends a line only in a file that has no other line ends.
    let source = match source.contains('\n') {
        true => source.replace("\r\r\n", "\n").replace("\r\n", "\n"),
        false => source.replace('\r', "\n"),
    };
    let source = source.trim_end_matches(['\x1a', '\0']);
    match source.contains("coding") {
        true => CODING.replace(source, "${1}utf-8").into_owned(),
        false => source.to_owned(),
    }
}

/// The encoding in which the source is read, where nothing in it says which it has.
pub fn guessed_encoding(bytes: &[u8]) -> Option<&'static str> {
    let is_known = str::from_utf8(bytes).is_ok()
        || Encoding::for_bom(bytes).or(declared_encoding(bytes).map(|known| (known, 0))).is_some();
    (!is_known).then(|| text::encoding(bytes).name())
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    str::from_utf8(bytes).err()?;
    let label = CODING.captures(&String::from_utf8_lossy(bytes))?[2].replace("cp936", "gbk");
    Encoding::for_label(label.as_bytes())
        .filter(|&encoding| encoding.is_ascii_compatible() && encoding != encoding_rs::UTF_8)
}

/// Wraps a C or C++ `void main`, whose exit status would be whatever was left in a register.
pub fn with_int_main(source: &str) -> Option<String> {
    let before_main = |(at, _)| source[..at].trim_end().ends_with("void");
    if !source.match_indices("main").any(before_main) {
        return None;
    }
    let tokens = lexer::tokens(source, Syntax::of_file("main.cpp"));
    let words: Vec<&str> = tokens.iter().map(|token| &source[token.range.clone()]).collect();
    let mut depth = 0;
    let mut mains = Vec::new();
    for (index, &word) in words.iter().enumerate().skip(1) {
        depth += i32::from(word == "{") - i32::from(word == "}");
        if depth == 0 && word == "main" && words[index - 1] != ":" && words[index - 1] != "::" {
            mains.push(index);
        }
    }
    let last = *mains.last().filter(|_| mains.iter().all(|&index| words[index - 1] == "void"))?;
    let parameters = words[last..].iter().take_while(|&&word| word != ")");
    let commas = parameters.filter(|&&word| word == ",").count();
    let arguments = ["", "argc, argv", "argc, argv, envp"].get(commas)?;
    let mut wrapped = source.to_owned();
    for &index in mains.iter().rev() {
        wrapped.insert_str(tokens[index].range.start, "void_");
    }
    Some(format!(
        "{wrapped}\n#undef int\n\
         int main(int argc, char **argv, char **envp) {{\n\
         (void)argc; (void)argv; (void)envp; void_main({arguments}); return 0; }}\n"
    ))
}
