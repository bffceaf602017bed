//! `minos init`.

use crate::support::{Folder, have, repository};

fn works_as_it_stands(template: &str) {
    if !have("python3") || !have("gcc") {
        return;
    }
    let folder = Folder::new();
    folder.minos(&["init", "--template", template]).exits(0).never_says("warning");
    folder.minos(&["judge"]).exits(0);
    folder.minos(&["generate"]).exits(0).says("up to date");
    folder.minos(&["verify"]).exits(0).says("Ready").never_says("validator").never_says("only one");

    let source = repository("templates").join(template);
    for file in walkdir::WalkDir::new(&source).into_iter().flatten() {
        let name = file.path().strip_prefix(&source).unwrap();
        let is_cache = name.to_string_lossy().contains("cache");
        assert!(is_cache || folder.root().join(name).exists(), "{name:?} is not embedded");
    }
}

#[test]
fn the_maze_template_works() {
    works_as_it_stands("maze");
}

#[test]
fn the_basic_template_works() {
    works_as_it_stands("basic");
}

#[test]
fn the_format_template_works() {
    works_as_it_stands("format");
}

#[test]
fn the_class_template_works() {
    works_as_it_stands("class");
}

#[test]
fn the_checker_template_works() {
    works_as_it_stands("checker");
}

#[test]
fn the_interactive_template_works() {
    works_as_it_stands("interactive");
}

#[test]
fn the_default_has_the_shipped_maze_cases() {
    let folder = Folder::new();
    folder.minos(&["init", "a b/c"]).exits(0).says("cd 'a b/c'");
    let shipped = std::fs::read_to_string(repository("cases/.minos-generated")).unwrap();
    assert_eq!(folder.read("a b/c/cases/.minos-generated"), shipped);
}

#[test]
fn nothing_is_written_where_a_file_is_in_the_way() {
    for name in ["judge.toml", "statement.md", "solutions/bfs.c"] {
        let folder = Folder::new();
        folder.write(name, "mine").minos(&["init"]).exits(2).says(name);
        assert_eq!(folder.read(name), "mine");
        assert_eq!(folder.root().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn inputs_that_were_there_get_no_answers_from_the_template() {
    let folder = Folder::new();
    folder.write("cases/mine.in", "2 5\n1 1\n").minos(&["init", "--template", "basic"]).exits(0);
    assert!(!folder.path("cases/mine.ans").exists());
}

#[test]
fn an_interrupted_init_finishes_when_run_again() {
    let shipped = std::fs::read_to_string(repository("cases/.minos-generated")).unwrap();
    let folder = Folder::new();
    folder.minos(&["init"]).exits(0);
    let generated: Vec<_> = shipped.lines().filter_map(|line| line.split_once(' ')).collect();
    let mut lost: Vec<String> =
        generated.iter().map(|(_, name)| format!("cases/{}", name.trim())).collect();
    lost.retain(|name| folder.path(name).is_file());
    assert!(!lost.is_empty());
    // Killed while moving cases into place, while making them, and while writing the template.
    for more in ["", "cases/.minos-generated", "judge.toml"] {
        lost.extend((!more.is_empty()).then(|| more.to_owned()));
        lost.iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
        folder.write("cases/.minos-tmp-drafts-x/1", "");
        folder.minos(&["init"]).exits(0).never_says("warning");
        assert_eq!(folder.read("cases/.minos-generated"), shipped);
        assert!(!folder.path("cases/.minos-tmp-drafts-x").exists());
    }
}
