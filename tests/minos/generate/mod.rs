//! `minos generate`, in both its forms.

mod mazes;
mod own_generators;
mod ownership;
mod safety;

use std::collections::BTreeMap;

use crate::support::Folder;

/// A maze problem with one group for each name and count.
fn maze_plan(groups: &[(&str, usize)]) -> String {
    let group = |(name, count): &(&str, usize)| {
        format!("[[group]]\nname = '{name}'\ngenerate = [{{ count = {count}, mazes = 3 }}]\n")
    };
    "format = 1\nbuiltin = 'maze'\nseed = 7\n".to_owned()
        + &groups.iter().map(group).collect::<String>()
}

fn generated(groups: &[(&str, usize)]) -> Folder {
    let folder = Folder::new();
    folder.write("judge.toml", maze_plan(groups)).minos(&["generate"]).exits(0);
    folder
}

/// Every file below `name`, by its path from there.
fn contents(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let root = folder.path(name);
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let below = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        (below, std::fs::read_to_string(entry.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
}

/// The files of the cases below `name`, without the manifest.
fn names(folder: &Folder, name: &str) -> Vec<String> {
    contents(folder, name)
        .into_keys()
        .filter(|name| !name.starts_with(".minos-generated"))
        .collect()
}
