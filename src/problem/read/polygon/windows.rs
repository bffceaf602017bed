//! What a C or C++ source may take for granted on Polygon's Windows, and does not get here.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::base::text::pattern::regex;
use crate::base::units::MIB;
use crate::program::Source;

pub const FORMAT: &str = "it reads or prints with %I64d, which only Windows has; write %lld";
const PRECISION: &str = "Polygon builds it as a 32-bit program, whose floating-point arithmetic \
    may keep more digits (x87) than here; use a wider type, or a checker with a tolerance";

/// The macros that portable sources ask about, and that a build here has.
const DEFINED: [&str; 9] = [
    "ONLINE_JUDGE",
    "__linux__",
    "__linux",
    "linux",
    "__unix__",
    "__unix",
    "unix",
    "__GNUC__",
    "__cplusplus",
];
/// A wrong number in one of testlib's messages changes no verdict.
const MESSAGE_CALLS: [&str; 4] = ["quitf(", "quitif(", "ensuref(", "quit("];

/// The start of a program's source, or nothing if it cannot be read.
pub fn text_of(source: &Source) -> String {
    match source {
        Source::Path { path, .. } => text::read(path, 4 * MIB).unwrap_or_default(),
        Source::Command(_) => String::new(),
    }
}

regex! {
    /// A string or character literal, as the first group, or else a comment.
    LITERAL_OR_COMMENT = r#"("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)')|//.*|(?s:/\*.*?\*/)"#
}
regex!(CONVERSION = r#"(%[-+ #*.0-9]*|")I64[diuoxX]"#);
regex!(FLOAT = r"(?i)\b(float|double|real|single)\b");

/// Why a solution of this Polygon type may print other digits here than it did there.
pub fn other_precision(kind: &str, source: &Source) -> Option<&'static str> {
    let is_native = ["c.", "cpp.", "pas."].iter().any(|family| kind.starts_with(family));
    (is_native && !kind.contains("64") && FLOAT.is_match(&text_of(source))).then_some(PRECISION)
}

/// Whether the code that is compiled here has `%I64d`. Linux takes the 64 for a width, and the
/// number for an `int`.
pub fn uses_format(source: &Source) -> bool {
    let Source::Path { path, .. } = source else { return false };
    let mut code = Compiled { defined: DEFINED.map(Into::into).into(), ..Compiled::default() };
    code.read(path);
    if !CONVERSION.is_match(&code.text) && !code.macros.iter().any(|it| CONVERSION.is_match(&it.1))
    {
        return false;
    }
    let is_message = |statement: &&str| MESSAGE_CALLS.iter().any(|call| statement.contains(call));
    let mut used: Vec<&str> = code.text.split(';').filter(|it| !is_message(it)).collect();
    let mut unused: Vec<_> = code.macros.iter().collect();
    while let Some(text) = used.pop() {
        if CONVERSION.is_match(text) {
            return true;
        }
        let named = unused.extract_if(.., |(name, _)| words(text).any(|word| word == name));
        used.extend(named.map(|(_, body)| body.as_str()));
    }
    false
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty())
}

/// A source and its own headers, without comments and the branches that are surely left out here.
#[derive(Default)]
struct Compiled {
    text: String,
    /// Each name with its definition.
    macros: Vec<(String, String)>,
    defined: HashSet<String>,
    files: HashSet<PathBuf>,
}

impl Compiled {
    fn read(&mut self, path: &Path) {
        // testlib chooses its own format rightly.
        if path.ends_with("testlib.h")
            || !path.canonicalize().is_ok_and(|real| real.is_file() && self.files.insert(real))
        {
            return;
        }
        let source = text_of(&Source::path(path)).replace("\r\n", "\n").replace("\\\n", "");
        // For each open `#if`: whether this branch may be compiled, and whether one surely has been.
        let mut branches: Vec<(bool, bool)> = Vec::new();
        for line in LITERAL_OR_COMMENT.replace_all(&source, "$1").lines() {
            let directive = line.trim().strip_prefix('#').unwrap_or_default().trim_start();
            let keyword = words(directive).next().unwrap_or_default();
            let rest = directive.strip_prefix(keyword).unwrap_or_default().trim();
            let name = words(rest).next().unwrap_or_default();
            match keyword {
                "if" | "ifdef" | "ifndef" | "elif" | "else" => {
                    let is_taken =
                        keyword.starts_with("el") && branches.pop().is_some_and(|it| it.1);
                    let holds = match keyword {
                        "else" => Some(true),
                        _ => self.holds(rest).map(|holds| holds != (keyword == "ifndef")),
                    };
                    branches
                        .push((!is_taken && holds != Some(false), is_taken || holds == Some(true)));
                }
                "endif" => drop(branches.pop()),
                _ if branches.iter().any(|(is_compiled, _)| !is_compiled) => {}
                "define" => {
                    self.defined.insert(name.to_owned());
                    self.macros.push((name.to_owned(), rest.to_owned()));
                }
                "undef" => drop(self.defined.remove(name)),
                "include" => self.read(&path.with_file_name(rest.trim_matches('"'))),
                _ => self.text.extend([line, "\n"]),
            }
        }
    }

    /// The value of a condition that only asks which macros there are.
    fn holds(&self, condition: &str) -> Option<bool> {
        let is_joined = condition.contains("||") || condition.contains("&&");
        let is_nested = condition.contains("||") && condition.contains("&&")
            || is_joined && condition.replace(' ', "").contains("!(");
        if is_nested || condition.contains(['<', '>', '=']) {
            return None;
        }
        let term = |term: &str| {
            let name = words(term).find(|word| *word != "defined").unwrap_or_default();
            (name == "1" || self.defined.contains(name)) != term.contains('!')
        };
        Some(condition.split("||").any(|all| all.split("&&").all(term)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_found(code: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("own.h"), "#define OWN \"%I64u\"\n").unwrap();
        std::fs::write(folder.path().join("a.cpp"), code).unwrap();
        uses_format(&Source::path(folder.path().join("a.cpp")))
    }

    #[test]
    fn only_the_branch_that_is_compiled_here_counts() {
        for (condition, holds) in [
            ("#ifdef ONLINE_JUDGE", true),
            ("#ifndef ONLINE_JUDGE", false),
            ("# ifdef _WIN32 // not here", false),
            ("#ifndef __linux__", false),
            ("#if (defined(WIN32) || defined(ONLINE_JUDGE))", true),
            ("#if defined(_WIN32) && !defined(LOCAL)", false),
            ("#if 0\n#elif !defined(LOCAL)", true),
            ("#define CF\n#ifdef CF", true),
        ] {
            let code = |first, second| {
                format!(
                    "{condition}\n#define F {first:?}\n#else\n#define F {second:?}\n#endif\nprintf(F, n);"
                )
            };
            assert_eq!(is_found(&code("%I64d", "%lld")), holds, "{condition}");
            assert_eq!(is_found(&code("%lld", "%I64d")), !holds, "{condition}");
        }
        assert!(is_found("#if __GNUC__ > 3\n#else\nprintf(\"%I64d\", n);\n#endif"));
    }

    #[test]
    fn a_format_counts_where_it_is_used() {
        for (code, is_used) in [
            ("printf(\n\"%5I64d\", n); printf(\"%lld\", m);", true),
            ("#include \"own.h\"\n#define PUT(n) \\\n printf(OWN, n)\nPUT(1);", true),
            ("puts(\"//\"); scanf(\"%\" \"I64d\", &n);", true),
            ("#include \"own.h\"\n#define PUT(n) printf(OWN, n)\nputs(\"\");", false),
            ("/* printf(\"%I64d\", n);\n*/ f(); // scanf(\"%I64d\")", false),
            ("quitf(_wa,\n \"expected %I64d\", n);", false),
        ] {
            assert_eq!(is_found(code), is_used, "{code}");
        }
    }
}
