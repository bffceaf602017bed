//! Deals with a submission that holds several programs.

use std::collections::BTreeSet;

use super::is_source;
use super::parts::{MOST_READ, Parts};
use super::tidy::superseded;
use super::unpack::Contents;
use crate::base::text;
use crate::program::{self, Languages};

/// A submission's files, each known by its place in order of path.
struct Survey {
    paths: Vec<String>,
    parts: Parts,
    /// Those of the entries that are no helpers.
    solutions: Vec<usize>,
    /// The text of each source file.
    texts: Vec<(usize, String)>,
}

impl Survey {
    /// `None` where at most one file can start a program.
    fn of(contents: &Contents, languages: &Languages) -> Option<Self> {
        if contents.files.len() < 2 {
            return None;
        }
        let files = || contents.files.iter().map(|(path, file)| (path.as_str(), &file.bytes[..]));
        let parts = Some(Parts::new(files(), languages)).filter(|parts| parts.entries.len() > 1)?;
        let texts = (files().enumerate())
            .filter(|(_, (path, _))| is_source(path, languages))
            .map(|(at, (_, bytes))| {
                (at, text::decode(&bytes[..bytes.len().min(MOST_READ as usize)]))
            })
            .collect();
        let paths = contents.files.keys().cloned().collect();
        let mut survey = Self { paths, parts, solutions: Vec::new(), texts };
        let mut kept = survey.named(&survey.parts.entries);
        program::drop_helpers(&mut kept, &survey.sources());
        let is_kept = |&at: &usize| kept.contains(&survey.paths[at].as_str());
        survey.solutions = survey.parts.entries.iter().copied().filter(is_kept).collect();
        Some(survey)
    }

    fn named(&self, places: &[usize]) -> Vec<&str> {
        places.iter().map(|&at| self.paths[at].as_str()).collect()
    }

    fn sources(&self) -> Vec<(&str, &str)> {
        self.texts.iter().map(|(at, text)| (self.paths[*at].as_str(), text.as_str())).collect()
    }
}

/// `are_uploads` says that each file's sequence tells when it was sent.
pub fn settle(contents: &mut Contents, are_uploads: bool, languages: &Languages) {
    let mut survey = Survey::of(contents, languages);
    if are_uploads && let Some(before) = &survey {
        keep_last(contents, before);
        if contents.files.len() < before.paths.len() {
            survey = Survey::of(contents, languages);
        }
    }
    if let Some(survey) = survey {
        tell_of_others(contents, &survey, languages);
    }
}

/// Of programs that were uploaded one by one and do not use each other, keeps the last solution.
fn keep_last(contents: &mut Contents, Survey { paths, parts, solutions, .. }: &Survey) {
    let uploads: Vec<u64> = contents.files.values().map(|file| file.sequence).collect();
    let Some(&last) = solutions.iter().max_by_key(|&&at| uploads[at]) else { return };
    let rivals: Vec<usize> =
        parts.entries.iter().copied().filter(|&at| uploads[at] != uploads[last]).collect();
    let other_uploads: BTreeSet<u64> = rivals.iter().map(|&at| uploads[at]).collect();
    let are_attempts = rivals.iter().any(|rival| solutions.contains(rival));
    let theirs = parts.needed_by(rivals);
    let kept =
        parts.needed_by((0..paths.len()).filter(|&at| uploads[at] == uploads[last]).collect());
    let ignored: Vec<&String> = (0..paths.len())
        .filter(|at| {
            !kept.contains(at) && (theirs.contains(at) || other_uploads.contains(&uploads[*at]))
        })
        .map(|at| &paths[at])
        .collect();
    if !ignored.is_empty() {
        ignored.iter().for_each(|path| drop(contents.files.remove(*path)));
        let (ignored, last) = (text::some_of(&ignored), &paths[last]);
        contents.note_guess(match are_attempts {
            true => superseded(&ignored, last),
            false => format!("took {last} for the solution, and ignored {ignored}"),
        });
    }
}

/// Says which is graded where only its name sets it apart, since the others may be another student's.
fn tell_of_others(contents: &mut Contents, survey: &Survey, languages: &Languages) {
    let mut others = survey.named(&survey.solutions);
    if others.len() > 1
        && let Some(entry) = program::entry_among(&survey.sources(), languages)
    {
        others.retain(|other| *other != entry);
        let others = text::some_of(&others);
        contents
            .note_guess(format!("of several separate programs, graded {entry} and not {others}"));
    }
}
