//! Finds what a problem forbids in a submission's code.

use std::collections::BTreeSet;
use std::path::Path;

use super::lexer::{self, Kind, Syntax};
use super::naming::included;
use super::tree::{Tree, Unusable};
use crate::base::text::paths::{extension_of, folder_of, normal};
use crate::base::text::pattern::regex;

regex!(PYTHON_FIELD = r"\{\{|\{([^{}]*)\}");
regex!(TEMPLATE_FIELD = r"\$\{([^{}]*)\}");

/// Refuses the first of `files` that has one of the `forbidden` sequences of tokens.
pub fn check<'a>(
    forbidden: &[String],
    tree: &'a Tree,
    files: impl IntoIterator<Item = &'a str>,
) -> Result<(), Unusable> {
    if forbidden.is_empty() {
        return Ok(());
    }
    for name in with_included(tree, files) {
        let text = tree.get(name).map_or("", |file| file.text());
        let is_script = extension_of(name).is_empty() && text.starts_with("#!");
        let syntax = if is_script { Syntax::Script } else { Syntax::of_file(name) };
        let code = code(text, 0, syntax, extension_of(name));
        let first_use = |sequence: &'_ String| {
            let tokens = lexer::tokens(sequence, syntax);
            let wanted = || tokens.iter().map(|token| &sequence[token.range.clone()]);
            let mut runs = code.windows(tokens.len().max(1));
            runs.find(|run| run.iter().map(|&(_, word)| word).eq(wanted())).map(|run| run[0].0)
        };
        let uses = forbidden.iter().filter_map(|sequence| Some((first_use(sequence)?, sequence)));
        if let Some((at, sequence)) = uses.min() {
            let line = text[..at].matches('\n').count() + 1;
            return Err(Unusable(format!(
                "{name}:{line}: this problem forbids `{sequence}`; solve it without that"
            )));
        }
    }
    Ok(())
}

/// `#include` makes code of a file with any extension.
fn with_included<'a>(
    tree: &'a Tree,
    files: impl IntoIterator<Item = &'a str>,
) -> BTreeSet<&'a str> {
    let mut all = BTreeSet::from_iter(files);
    let mut unread = Vec::from_iter(all.clone());
    while let Some(name) = unread.pop() {
        let paths = tree.get(name).map(|file| included(file.text(), false)).unwrap_or_default();
        for path in paths {
            let path = normal(&Path::new(folder_of(name)).join(path));
            let found = tree.get_key_value(&*path.to_string_lossy()).map(|(name, _)| name.as_str());
            unread.extend(found.filter(|name| all.insert(name)));
        }
    }
    all
}

/// The tokens with their offsets. What an f-string or a template literal computes is code too.
fn code<'a>(text: &'a str, start: usize, syntax: Syntax, extension: &str) -> Vec<(usize, &'a str)> {
    let mut found: Vec<(usize, &str)> = Vec::new();
    for token in lexer::tokens(text, syntax) {
        let (at, word) = (start + token.range.start, &text[token.range]);
        let is_formatted = found.last().is_some_and(|&(before, prefix)| {
            before + prefix.len() == at
                && ["f", "rf", "fr"].iter().any(|known| prefix.eq_ignore_ascii_case(known))
        });
        found.push((at, word));
        let fields = match token.kind {
            Kind::Quoted if syntax == Syntax::Script && is_formatted => &PYTHON_FIELD,
            Kind::Quoted if word.starts_with('`') && extension != "go" => &TEMPLATE_FIELD,
            _ => continue,
        };
        for field in fields.captures_iter(word).filter_map(|field| field.get(1)) {
            found.extend(code(field.as_str(), at + field.start(), syntax, extension));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::source::tree::File;

    fn refusal(name: &str, text: &str, forbidden: &str) -> Option<String> {
        let tree = Tree::from([(name.to_owned(), File::source(text))]);
        check(&[forbidden.to_owned()], &tree, [name]).err().map(|refusal| refusal.0)
    }

    #[test]
    fn only_whole_tokens_of_code_count() {
        for (name, text, forbidden, line) in [
            ("a.py", "# sorted\nx = 'sorted'\nunsorted = 1", "sorted", None),
            ("a.py", "\nimport \\\n  heapq", "import heapq", Some(2)),
            ("a.py", "x = 1\nprint(f'{sorted(a)}')", "sorted", Some(2)),
            ("a.py", "print(f'{{sorted}} sorted {a}')", "sorted", None),
            ("a.js", "`${a.sort()}`", ".sort(", Some(1)),
            ("a.cpp", "/* */ # include<algorithm>", "#include <algorithm>", Some(1)),
            ("a.py", "x = 1", "#include <algorithm>", None),
        ] {
            let place = refusal(name, text, forbidden);
            let place = place.as_ref().and_then(|it| it.split(':').nth(1)?.parse::<u32>().ok());
            assert_eq!(place, line, "{text}");
        }
    }
}
