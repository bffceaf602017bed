//! Keeps the last of several programs that a student uploaded to Canvas one by one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::contents::{Contents, Unpacked};
use super::layout::Submission;
use super::names::without_copy_number;
use super::tidy::superseded;
use crate::base::text;
use crate::program::{Languages, Outline};

/// By file name, the ids of those who sent such a file.
pub struct Senders(HashMap<String, BTreeSet<String>>);

impl Senders {
    pub fn of(submissions: &[Submission]) -> Self {
        let mut senders: HashMap<String, BTreeSet<String>> = HashMap::new();
        for submission in submissions.iter().filter(|submission| submission.items.len() > 1) {
            for (item, _) in &submission.items {
                senders.entry(key(item.name())).or_default().insert(submission.who.id.clone());
            }
        }
        Self(senders)
    }

    /// Whether a classmate of `id` sent two of these too, which makes them separate exercises.
    fn are_exercises(&self, id: &str, programs: &[&str]) -> bool {
        let names: BTreeSet<String> = programs.iter().map(|path| key(path)).collect();
        let mut seen = BTreeSet::new();
        let mut senders = names.iter().filter_map(|name| self.0.get(name)).flatten();
        senders.any(|sender| sender != id && !seen.insert(sender))
    }
}

fn key(name: &str) -> String {
    without_copy_number(name).map_or(name.to_owned(), |(name, _)| name).to_lowercase()
}

/// Removes the earlier programs, with the files that only they use.
pub fn keep_last(
    unpacked: Unpacked,
    id: &str,
    senders: &Senders,
    languages: &Languages,
) -> Contents {
    let sequences: BTreeMap<String, u64> =
        unpacked.files.iter().map(|(path, file)| (path.clone(), file.sequence)).collect();
    let mut contents = Contents::from(unpacked);
    if sequences.len() < 2 {
        return contents;
    }
    let outline = Outline::new(&contents.files, languages);
    let solutions = outline.solutions();
    let last = solutions.iter().max_by_key(|&&path| sequences[path]);
    let Some(&last) = last.filter(|_| !senders.are_exercises(id, &solutions)) else {
        return contents;
    };
    let is_with_last = |path: &&str| sequences[*path] == sequences[last];
    let others: Vec<&str> = outline.programs().into_iter().filter(|it| !is_with_last(it)).collect();
    let other_uploads: BTreeSet<u64> = others.iter().map(|&path| sequences[path]).collect();
    let paths = || sequences.keys().map(String::as_str);
    let (kept, theirs) =
        (outline.needed_by(paths().filter(is_with_last)), outline.needed_by(others.clone()));
    let ignored: Vec<&str> = paths()
        .filter(|path| theirs.contains(path) || other_uploads.contains(&sequences[*path]))
        .filter(|path| !kept.contains(path))
        .collect();
    if !ignored.is_empty() {
        let listed = text::some_of(&ignored);
        let choice = match others.iter().any(|other| solutions.contains(other)) {
            true => superseded(&listed, last),
            false => format!("took {last} for the solution, and ignored {listed}"),
        };
        contents.note_choice(choice);
        contents.files.retain(|path, _| !ignored.contains(&path.as_str()));
    }
    contents
}
