//! Kotlin is started by the name of a class, which its compiler derives from a file's name.

use super::lexer::{self, Syntax};
use super::tree::{File, Tree};
use crate::base::text::paths::{extension_of, stem_of};
use crate::base::text::pattern::regex;

regex!(PACKAGE = r"\spackage ((\w+ \. )*\w+)\s");
regex!(JVM_NAME = r#"@ file : (?:kotlin \. jvm \. )?JvmName \( "(\w+)" \)"#);

/// Kotlin has these since 1.6, and Debian's is older. In a newer one they stand in for its own.
const READERS: [(&str, &str); 2] = [
    ("readln", "String = readLine() ?: throw RuntimeException(\"EOF has already been reached\")"),
    ("readlnOrNull", "String? = readLine()"),
];
const READERS_FILE: &str = "minos_readers.kt";

/// Adds a file, in the entry point's package, with those of the readers that the program uses.
pub fn add_readers(tree: &mut Tree, sources: &mut Vec<String>) {
    let code: Vec<_> = sources.iter().map(|it| lexer::spaced(tree[it].text(), Syntax::C)).collect();
    let has = |words: String| code.iter().any(|file| file.contains(&words));
    let used =
        READERS.iter().filter(|(name, _)| has(format!(" {name} ")) && !has(format!("fun {name} ")));
    let functions: String = used.map(|(name, body)| format!("fun {name}(): {body}\n")).collect();
    if !functions.is_empty() && !tree.contains_key(READERS_FILE) {
        let package =
            PACKAGE.captures(&code[0]).map(|it| format!("package {}\n", it[1].replace(' ', "")));
        tree.insert(READERS_FILE.into(), File::source(package.unwrap_or_default() + &functions));
        sources.push(READERS_FILE.into());
    }
}

/// The class that holds the `main` function of the file `name`, if it has one.
pub fn main_class(name: &str, text: &str) -> Option<String> {
    let code = lexer::spaced(text, Syntax::C);
    code.find("fun main (")?;
    let package = PACKAGE.captures(&code).map(|found| found[1].replace(' ', "") + ".");
    let named = || JVM_NAME.captures(&code).map(|found| found[1].to_owned());
    let class = holder_of_main(&code).or_else(named).unwrap_or_else(|| file_class(stem_of(name)));
    Some(package.unwrap_or_default() + &class)
}

/// The file whose `main` is in `class`, named with or without its package, and the class's full name.
pub fn declaring<'a>(tree: &'a Tree, class: &str) -> Option<(&'a str, String)> {
    let sources = tree.iter().filter(|(name, _)| extension_of(name) == "kt");
    let mut classes =
        sources.filter_map(|(name, file)| Some((name.as_str(), main_class(name, file.text())?)));
    classes.find(|(_, own)| own == class || own.ends_with(&format!(".{class}")))
}

/// The object or class around `main`, unless there is a `main` at the top level.
fn holder_of_main(code: &str) -> Option<String> {
    let words: Vec<&str> = code.split_whitespace().collect();
    let (mut depth, mut outermost, mut holder) = (0usize, None, None);
    for pair in words.windows(2) {
        match *pair {
            ["{", _] => depth += 1,
            ["}", _] => depth = depth.saturating_sub(1),
            ["object" | "class", name] if depth == 0 => outermost = Some(name),
            ["fun", "main"] if depth == 0 => return None,
            ["fun", "main"] => holder = holder.or(outermost),
            _ => {}
        }
    }
    holder.map(str::to_owned)
}

/// `a-b` gives `A_bKt`, and `1a` gives `_1aKt`.
fn file_class(stem: &str) -> String {
    let mut name = stem.replace(|c: char| !c.is_alphanumeric(), "_");
    if name.starts_with(char::is_numeric) {
        name.insert(0, '_');
    }
    let mut rest = name.chars();
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect::<String>() + "Kt"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_class_follows_the_file_its_package_and_what_holds_main() {
        for (name, text, class) in [
            ("src/test-hello.kt", "class A { }\nfun main() {}", "Test_helloKt"),
            ("1 a.kt", "package a.b\nimport c.d\nfun main() {}", "a.b._1_aKt"),
            ("a.kt", "@file:JvmName(\"Sum\")\nfun main() {}", "Sum"),
            ("a.kt", "class B\nobject A { @JvmStatic fun main(a: Array<String>) {} }", "A"),
            ("a.kt", "class C { companion object { @JvmStatic fun main() {} } }", "C"),
        ] {
            assert_eq!(main_class(name, text).unwrap(), class);
        }
        assert_eq!(main_class("a.kt", "// fun main()"), None);
    }
}
