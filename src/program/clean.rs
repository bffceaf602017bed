//! Turns source as people save it into what compilers take. Only copies are changed.

use std::ops::Range;

use encoding_rs::Encoding;

use crate::base::text;
use crate::program::lexer::{self, Syntax};

/// UTF-8 with no BOM and LF line ends.
pub fn source(bytes: &[u8]) -> String {
    let declared = std::str::from_utf8(bytes).is_err().then(|| declared_encoding(bytes)).flatten();
    let mut source = declared
        .and_then(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes))
        .map_or_else(|| text::decode(bytes), String::from);
    if source.contains('\r') {
        // A lone CR ends a line only in a file that has no other line ends.
        source = if source.contains('\n') {
            source.replace("\r\r\n", "\n").replace("\r\n", "\n")
        } else {
            source.replace('\r', "\n")
        };
    }
    // DOS editors end a file with Ctrl-Z.
    source.truncate(source.trim_end_matches(['\x1a', '\0']).len());
    if let Some(name) = coding_comment(source.as_bytes()) {
        source.replace_range(name, "utf-8");
    }
    source
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let label = String::from_utf8_lossy(&bytes[coding_comment(bytes)?]).replace("cp936", "gbk");
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

/// The name in a `# coding: NAME` comment on one of the first two lines, which Python obeys.
fn coding_comment(bytes: &[u8]) -> Option<Range<usize>> {
    let mut offset = 0;
    bytes.split_inclusive(|&byte| byte == b'\n').take(2).find_map(|line| {
        let start = offset;
        offset += line.len();
        let is_key = |word: &[u8]| word == b"coding:" || word == b"coding=";
        let after =
            line.windows(7).position(is_key).filter(|_| line.trim_ascii().starts_with(b"#"))? + 7;
        let name = after + line[after..].iter().take_while(|byte| b" \t".contains(byte)).count();
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        let length = line[name..].iter().take_while(in_name).count();
        (length > 0).then_some(start + name..start + name + length)
    })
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
