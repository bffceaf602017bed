//! Disarms a `main` that a student left in code which a driver or a test is to call.

use std::borrow::Cow;

use super::lexer::{self, Syntax};
use crate::base::text::pattern::regex;

regex! {
    /// A call of `main` at the left margin, in Python, JavaScript or shell.
    CALL = r#"(?m)^(main\(\)|(sys\.)?exit\(main\(\)\)|main( "?\$@"?)?)[ \t;]*((#|//).*)?$"#
}
regex!(MAIN_METHOD = r"\b(void|int|Task|Task<int>)(\s+)Main(\s*\()");
regex!(PACKAGE = r"(?m)^package\s+\w+");

/// The script without any call of `main` that would run when it is imported.
pub fn without_call(script: &str) -> Cow<'_, str> {
    CALL.replace_all(script, "")
}

/// A Python script that calls its `main` only when it is run, as a test may do.
pub fn guarded(script: &str) -> Cow<'_, str> {
    CALL.replace_all(script, "if __name__ == '__main__': $0")
}

/// C# source whose `Main` is called otherwise, since a program may have only one.
pub fn without_main_method(source: &str) -> String {
    MAIN_METHOD.replace_all(source, "${1}${2}OwnMain${3}").into_owned()
}

/// Go source that belongs to the package `main`, as the files beside a driver must.
pub fn in_package_main(source: &str) -> Cow<'_, str> {
    PACKAGE.replace(source, "package main")
}

/// C, C++ or Go source whose `main` is called `name`. Every line keeps its number.
pub fn renamed(source: &str, syntax: Syntax, name: &str) -> String {
    let tokens = lexer::tokens(source, syntax);
    let word = |index: usize| tokens.get(index).map_or("", |token| &source[token.range.clone()]);
    let (mut changed, mut copied, mut depth, mut in_main) = (String::new(), 0, 0usize, false);
    for (index, token) in tokens.iter().enumerate() {
        let is_main = word(index) == "main"
            && word(index + 1) == "("
            && !["::", ".", "->", ")"].contains(&word(index.wrapping_sub(1)));
        let new = match word(index) {
            _ if is_main && (depth == 0 || in_main) => {
                in_main = true;
                name
            }
            // Only `main` may end without a `return`, and the problem's flags may be strict.
            "}" if depth == 1 && in_main && syntax == Syntax::C => {
                (depth, in_main) = (0, false);
                "for (;;) {} }"
            }
            other => {
                depth =
                    (depth + usize::from(other == "{")).saturating_sub(usize::from(other == "}"));
                in_main &= depth > 0 || ![";", "}"].contains(&other);
                continue;
            }
        };
        changed.extend([&source[copied..token.range.start], new]);
        copied = token.range.end;
    }
    changed + &source[copied..]
}

/// Java source in which the class `name` is called otherwise, so that the driver's can have it.
pub fn without_class(source: &str, name: &str) -> String {
    let tokens = lexer::tokens(source, Syntax::C).into_iter().map(|token| token.range);
    prefixed(source, tokens.filter(|at| &source[at.clone()] == name).map(|at| at.start), "Own")
}

/// Inserts `prefix` at each of the `places`, which must rise.
fn prefixed(source: &str, places: impl Iterator<Item = usize>, prefix: &str) -> String {
    let (mut changed, mut copied) = (String::new(), 0);
    for place in places {
        changed.extend([&source[copied..place], prefix]);
        copied = place;
    }
    changed + &source[copied..]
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
    let wrapped = prefixed(source, mains.iter().map(|&index| tokens[index].range.start), "void_");
    Some(format!(
        "{wrapped}\n#undef int\n\
         int main(int argc, char **argv, char **envp) {{\n\
         (void)argc; (void)argv; (void)envp; void_main({arguments}); return 0; }}\n"
    ))
}
