//! The docs show real output, and their links lead somewhere.

use std::fs;

use regex::Regex;

use crate::support::{Ran, have, minos_in, repository};

/// Leaves out what differs between runs and machines.
fn steady(output: &str) -> String {
    let figure = Regex::new(r" +[\d.]+ (ms|s|KiB|MiB)\b").unwrap();
    let sandbox = Regex::new(r"(?m)^ +sandbox .*$").unwrap();
    sandbox.replace_all(&figure.replace_all(output, " FIGURE"), "SANDBOX").into_owned()
}

#[test]
fn the_readme_shows_what_minos_prints() {
    if !have("gcc") {
        return;
    }
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let example = Regex::new(r"(?s)```console\n\$ minos ([^\n]+)\n(.*?)```")
        .unwrap()
        .captures(&readme)
        .unwrap();
    let mut command = minos_in(&repository(""));
    command.args(example[1].split(' '));
    assert_eq!(steady(&Ran::of(command).stdout), steady(&example[2]));
}

#[test]
fn every_link_in_the_docs_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^)#:]+)(#[^)]*)?\)").unwrap();
    let files =
        walkdir::WalkDir::new(repository("docs")).into_iter().map(|it| it.unwrap().into_path());
    let pages = files.filter(|path| path.extension().is_some_and(|it| it == "md"));
    for page in pages.chain([repository("README.md")]) {
        // An example in a block of code may name a file that the reader has.
        let text = fs::read_to_string(&page).unwrap();
        for target in link.captures_iter(&String::from_iter(text.split("```").step_by(2))) {
            assert!(page.with_file_name(&target[1]).exists(), "{}: {}", page.display(), &target[1]);
        }
    }
}
