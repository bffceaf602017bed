//! Tells notes from cases in a pair of folders such as `in/` and `out/`, where a case may have any
//! name: a converter is tested with `in/a.md` and `out/a.html`.

use std::collections::HashSet;

use super::layout::{self, Named, Role};

const EXTENSIONS: &str = "md rst tex pdf png jpg jpeg svg gif desc hint interaction";
const STARTS: [&str; 4] = ["readme", "license", "licence", "makefile"];

/// Whether a file's name says that it is for people or for another tool.
pub fn is_note(name: &str) -> bool {
    let extension = layout::extension(name);
    EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known)) || has_title(name)
}

fn has_title(name: &str) -> bool {
    STARTS.iter().any(|start| layout::after(layout::last(name), start).is_some())
}

/// Which of `files`, each with the role that its folder gives it, are notes after all.
pub fn among<'a>(files: &[(&'a str, Named)]) -> HashSet<&'a str> {
    let place = |named: &Named| {
        let stem = layout::input_key(&named.key).unwrap_or_else(|| named.key.clone());
        (named.role == Role::Input, stem)
    };
    let kind = |name: &'a str, named: &Named| (named.role == Role::Input, layout::extension(name));
    let data = || files.iter().filter(|(_, named)| named.role != Role::Invocation);
    let (doubtful, sure): (Vec<_>, Vec<_>) =
        data().partition(|(name, _)| is_note(name) && !layout::names_its_role(name));
    if doubtful.is_empty() {
        return HashSet::new();
    }
    let filled: HashSet<_> = data().map(|(_, named)| place(named)).collect();
    let taken: HashSet<_> = sure.iter().map(|(_, named)| place(named)).collect();
    // Such as the picture `in/1.png` beside `in/1.txt`.
    let (beside, alone): (Vec<_>, Vec<_>) =
        doubtful.into_iter().partition(|(_, named)| taken.contains(&place(named)));
    let (paired, unpaired): (Vec<_>, Vec<_>) = alone.into_iter().partition(|(_, named)| {
        let (is_input, stem) = place(named);
        filled.contains(&(!is_input, stem))
    });
    // Where other cases are of its kind, a file has rather lost its other half.
    let paired = paired.into_iter().filter(|(name, _)| !has_title(name));
    let kinds: HashSet<_> = paired.map(|(name, named)| kind(name, named)).collect();
    let unpaired = (unpaired.into_iter())
        .filter(|(name, named)| has_title(name) || !kinds.contains(&kind(name, named)));
    beside.into_iter().chain(unpaired).map(|(name, _)| *name).collect()
}
