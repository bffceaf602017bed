//! Where each case goes in a package, whose names are plain and whose order is lexicographic.

use std::collections::{HashMap, HashSet};

use super::Version;
use crate::problem::{Case, Problem, Scoring};

pub const LONGEST_NAME: usize = 200;

/// One group of the problem, as a folder of the package.
#[derive(Default)]
pub struct Folder<'a> {
    /// Below `data/`.
    pub path: String,
    /// The group's name in the problem.
    pub name: &'a str,
    pub points: f64,
    /// Whether each case earns its share of the points.
    pub is_proportional: bool,
    pub requires: &'a [String],
    pub hidden: bool,
    /// Each with its file name, without the extension.
    pub cases: Vec<(String, &'a Case)>,
    /// Where the cases lie: in `path`, unless that must hold the cases that it requires too.
    pub cases_path: String,
}

impl Folder<'_> {
    fn is_sample(&self) -> bool {
        let is_named_so = ["sample", "samples"].contains(&self.name);
        is_named_so && !self.hidden && self.points == 0.0 && self.requires.is_empty()
    }
}

pub fn arrange<'a>(
    problem: &'a Problem,
    cases: &'a [Case],
    version: Version,
    scored: bool,
) -> Vec<Folder<'a>> {
    let mut secret = by_group(problem, cases);
    let sample = secret.iter().position(Folder::is_sample).map(|index| secret.remove(index));
    if scored && version == Version::Stable {
        secret = required_first(secret);
    }
    let names: Vec<&str> = secret
        .iter()
        .map(|folder| if folder.name.is_empty() { "other" } else { folder.name })
        .collect();
    let is_flat =
        !scored && matches!(secret.as_slice(), [only] if ["", "secret"].contains(&only.name));
    for (folder, name) in secret.iter_mut().zip(package_names(&names, "")) {
        folder.path = if is_flat { "secret".to_owned() } else { format!("secret/{name}") };
    }
    let sample = sample.map(|folder| Folder { path: "sample".to_owned(), ..folder });
    let mut folders: Vec<Folder> = sample.into_iter().chain(secret).collect();
    for folder in &mut folders {
        let is_nested = scored
            && version == Version::Legacy
            && folder.is_proportional
            && !folder.requires.is_empty();
        folder.cases_path = format!("{}{}", folder.path, if is_nested { "/own" } else { "" });
    }
    folders
}

/// Joins the secret folders into one whose cases share 100 points, as they do in a problem in
/// which no group has points.
pub fn with_shared_points(folders: Vec<Folder>) -> Vec<Folder> {
    let (mut sample, secret): (Vec<_>, Vec<_>) =
        folders.into_iter().partition(|folder| folder.path == "sample");
    let cases: Vec<&Case> =
        secret.iter().flat_map(|folder| &folder.cases).map(|case| case.1).collect();
    let ids: Vec<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    let path = "secret/all".to_owned();
    sample.extend((!cases.is_empty()).then(|| Folder {
        cases_path: path.clone(),
        path,
        points: 100.0,
        is_proportional: true,
        hidden: secret.iter().any(|folder| folder.hidden),
        cases: package_names(&ids, ".in").into_iter().zip(cases).collect(),
        ..Folder::default()
    }));
    sample
}

fn by_group<'a>(problem: &'a Problem, cases: &'a [Case]) -> Vec<Folder<'a>> {
    let mut members: HashMap<&str, Vec<&Case>> = HashMap::new();
    cases.iter().for_each(|case| members.entry(&case.group).or_default().push(case));
    let folder = |name: &'a str| {
        let members = members.remove(name)?;
        let stems: Vec<&str> = members
            .iter()
            .map(|case| case.id.split_once('/').map_or(&*case.id, |(_, stem)| stem))
            .collect();
        let group = problem.groups.iter().find(|group| group.name == name);
        let points = group.and_then(|group| group.points).unwrap_or(0.0);
        Some(Folder {
            name,
            points,
            is_proportional: points > 0.0
                && group.is_some_and(|group| group.scoring == Scoring::Each),
            requires: group.map_or(&[], |group| &group.requires),
            hidden: members.iter().any(|case| case.settings.hidden),
            cases: package_names(&stems, ".in").into_iter().zip(members).collect(),
            ..Folder::default()
        })
    };
    cases.iter().map(|case| case.group.as_str()).filter_map(folder).collect()
}

/// A 2025-09 group may require only groups that come before it.
fn required_first(mut waiting: Vec<Folder>) -> Vec<Folder> {
    let mut unplaced: HashSet<&str> = waiting.iter().map(|folder| folder.name).collect();
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready =
            |folder: &Folder| !folder.requires.iter().any(|name| unplaced.contains(name.as_str()));
        let next = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
        unplaced.remove(next.name);
        ordered.push(next);
    }
    ordered
}

/// The names as they are if they differ and sort in this order, with or without `extension`, and
/// otherwise numbered.
fn package_names(names: &[&str], extension: &str) -> Vec<String> {
    let plain: Vec<String> = names.iter().map(|name| plain_name(name)).collect();
    let ascends =
        |a: &String, b: &String| a < b && format!("{a}{extension}") < format!("{b}{extension}");
    let is_reserved =
        |name: &String| name == "test_group" || name == "testdata" || name.ends_with(".files");
    if plain.is_sorted_by(ascends) && !plain.iter().any(is_reserved) {
        return plain;
    }
    let width = plain.len().to_string().len().max(2);
    plain
        .iter()
        .zip(1..)
        .map(|(name, number)| format!("{number:0width$}-{}", name.replace('.', "_")))
        .collect()
}

/// Letters, digits, `_`, `.` and `-`, and neither of the last two first.
pub fn plain_name(name: &str) -> String {
    let plain = |(index, letter): (usize, char)| match letter {
        '.' | '-' if index > 0 => letter,
        _ if letter.is_ascii_alphanumeric() => letter,
        _ => '_',
    };
    name.chars().take(LONGEST_NAME).enumerate().map(plain).collect()
}
