//! Tells several programs from the parts of one, by which files can start and which use which.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use super::{is_header, is_source, names};
use crate::base::text;
use crate::base::units::MIB;
use crate::program::lexer::{self, Syntax};
use crate::program::{Languages, is_test};

/// Of each file, this much is looked at.
pub const MOST_READ: u64 = MIB;
const BUILD_TOOLS: [&str; 9] =
    ["gcc", "g++", "clang", "clang++", "make", "cmake", "javac", "cargo", "rustc"];

/// Some files, each known by its place in the order given.
pub struct Parts {
    /// The files that can start a program, and that no other uses.
    pub entries: Vec<usize>,
    uses: Vec<BTreeSet<usize>>,
}

struct Part<'a> {
    path: &'a str,
    language: Option<&'a str>,
    /// Without comments. Empty for data.
    code: String,
}

impl Parts {
    pub fn new<'a>(
        files: impl Iterator<Item = (&'a str, &'a [u8])>,
        languages: &'a Languages,
    ) -> Self {
        let parts: Vec<Part> =
            files.map(|(path, bytes)| Part::new(path, bytes, languages)).collect();
        let uses = uses(&parts);
        let has_other_language =
            parts.iter().any(|part| part.language.is_some() && !part.is_shell());
        let builds = |at: usize| {
            let is_other_language =
                |&used: &usize| parts[used].language.is_some() && !parts[used].is_shell();
            parts[at].is_shell()
                && has_other_language
                && (uses[at].iter().any(is_other_language)
                    || words(&parts[at].code, "_-+.").any(|word| BUILD_TOOLS.contains(&word)))
        };
        let proper: Vec<usize> =
            (0..parts.len()).filter(|&at| !is_test(parts[at].path) && !builds(at)).collect();
        let used: HashSet<usize> = proper.iter().flat_map(|&at| &uses[at]).copied().collect();
        let entries = proper.into_iter().filter(|at| !used.contains(at) && parts[*at].may_start());
        Self { entries: entries.collect(), uses }
    }

    pub fn any_uses_another(&self) -> bool {
        self.uses.iter().any(|used| !used.is_empty())
    }

    /// The files in `start`, and all that they use at any remove.
    pub fn needed_by(&self, mut start: Vec<usize>) -> HashSet<usize> {
        let mut needed: HashSet<usize> = start.iter().copied().collect();
        while let Some(at) = start.pop() {
            start.extend(self.uses[at].iter().filter(|&&used| needed.insert(used)));
        }
        needed
    }
}

/// For each file, those that it names or imports. A header uses the files that implement it.
fn uses(parts: &[Part]) -> Vec<BTreeSet<usize>> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut by_module: HashMap<(Option<&str>, &str), Vec<usize>> = HashMap::new();
    for (at, part) in parts.iter().enumerate() {
        let name = names::file_name(part.path);
        // A bare word such as `input` is too common to stand for a file.
        if name.contains('.') {
            by_name.entry(name).or_default().push(at);
        }
        by_module.entry((part.language, names::stem(name))).or_default().push(at);
    }
    let mut uses = vec![BTreeSet::new(); parts.len()];
    for (at, part) in parts.iter().enumerate() {
        let spelled: HashSet<&str> =
            words(&part.code, "_-+.").chain(part.code.split(['"', '\'', '/'])).collect();
        let named = spelled.iter().filter_map(|name| by_name.get(name));
        let modules = part.modules();
        let imported = modules.iter().filter_map(|&name| by_module.get(&(part.language, name)));
        let implements = !is_header(part.path) && !part.may_start();
        for &other in named.chain(imported).flatten().filter(|&&other| other != at) {
            uses[at].insert(other);
            if implements && is_header(parts[other].path) {
                uses[other].insert(at);
            }
        }
    }
    uses
}

impl<'a> Part<'a> {
    fn new(path: &'a str, bytes: &[u8], languages: &'a Languages) -> Self {
        let is_code = is_source(path, languages) || bytes.starts_with(b"#!");
        let read = if is_code { bytes.len().min(MOST_READ as usize) } else { 0 };
        let code = without_comments(&text::decode(&bytes[..read]), Syntax::of_file(path));
        Self { path, language: languages.of_file(Path::new(path)), code }
    }

    fn is_shell(&self) -> bool {
        self.language == Some("shell")
    }

    fn may_start(&self) -> bool {
        match self.language {
            Some("c" | "cpp" | "rust" | "go" | "java") => {
                words(&self.code, "_.").any(|word| word == "main")
                    && self
                        .code
                        .split("main")
                        .skip(1)
                        .any(|rest| rest.trim_start().starts_with('('))
            }
            Some("python" | "pypy") => self.code.lines().any(is_python_action),
            _ => !is_header(self.path) && !self.code.trim().is_empty(),
        }
    }

    /// The words that may stand for other files in the same language.
    fn modules(&self) -> HashSet<&str> {
        if self.language == Some("java") {
            let all: Vec<&str> = words(&self.code, "_").collect();
            let declares =
                |pair: &&[&str]| ["class", "interface", "enum", "record"].contains(&pair[0]);
            let own: HashSet<&str> = all.windows(2).filter(declares).map(|pair| pair[1]).collect();
            return all.into_iter().filter(|word| !own.contains(word)).collect();
        }
        let is_import = |line: &&str| {
            words(line, "_").any(|word| ["import", "from", "require", "mod"].contains(&word))
        };
        let imports = self.code.split(['\n', ';']).filter(is_import);
        // In `from a import b`, `b` is more often a function than a file.
        let modules = imports.map(|line| match line.split_once(" import ") {
            Some((module, _)) if module.contains("from ") && !module.ends_with('.') => module,
            _ => line,
        });
        modules.flat_map(|line| words(line, "_-")).collect()
    }
}

/// Whether a line does something when its file is run, rather than define something.
fn is_python_action(line: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let defines = starts(&[" ", "\t", "@", ")", "def ", "async def ", "class "]);
    !defines && (line.contains('(') || starts(&["if ", "for ", "while ", "try", "with ", "print"]))
}

/// Runs of letters, digits and the characters in `also`.
fn words<'a>(code: &'a str, also: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(|c: char| !c.is_alphanumeric() && !also.contains(c)).filter(|word| !word.is_empty())
}

/// Keeps each line's indentation. A docstring counts as a comment.
fn without_comments(text: &str, syntax: Syntax) -> String {
    let (mut code, mut end) = (String::new(), 0);
    for token in lexer::tokens(text, syntax) {
        let gap = &text[end..token.range.start];
        code += gap.rfind('\n').map_or(gap, |at| &gap[at..]);
        end = token.range.end;
        let token = &text[token.range];
        if !token.starts_with("\"\"\"") && !token.starts_with("'''") {
            code += token;
        }
    }
    code
}
