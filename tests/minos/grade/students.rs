//! `minos export students`.

use super::{RIGHT, SECRET, WRONG, problem, sets, unzipped};
use crate::support::{Folder, have};

fn export(folder: &Folder) -> Vec<String> {
    folder.minos(&["export", "students", "--out", "copy"]).exits(0);
    folder.minos(&["export", "students", "--out", "copy.zip"]).exits(0);
    let files = unzipped(folder, "copy.zip");
    for (name, text) in &files {
        assert_eq!(*text, folder.read(&format!("copy/{name}")));
        assert!(!text.contains(SECRET), "{name}: {text}");
    }
    files.into_keys().collect()
}

#[test]
fn the_copy_judges_the_visible_cases_and_holds_nothing_else() {
    let folder = problem();
    let config = format!(
        "format = 1\nseed = {SECRET}\nreference = \"right.sh\"\n# The hard one is {SECRET}\n\
         [[group]]\nname = \"a\"\nfiles = [\"data\"]\nrequires = [\"c\"]\n\
         [[group]]\nname = \"c\"\nhidden = true\n[[solution]]\npath = \"wrong.sh\"\nexpect = \"WA\"\n"
    );
    folder.write("judge.toml", config).write("right.sh", RIGHT).write("wrong.sh", WRONG);
    folder.write("statement.md", "![](a.svg) See [this](right.sh).").write("a.svg", "<svg/>");
    folder.write("data/words", "one").write("class/s1.sh", RIGHT);
    std::os::unix::fs::symlink("../cases/c/1.in", folder.path("data/more")).unwrap();
    let expected = "a.svg cases/a/1.ans cases/a/1.in cases/b/1.ans cases/b/1.in data/words judge.toml statement.md";
    assert_eq!(export(&folder).join(" "), expected);
    folder.minos(&["judge", "-p", "copy", "right.sh"]).exits(0).never_says("warning");
    folder.minos(&["judge", "-p", "copy", "wrong.sh"]).exits(1);
    folder.minos(&["export", "students", "--out", "copy"]).exits(2).says("exists already");
}

#[test]
fn a_set_is_copied_as_a_set() {
    let folder = sets::set();
    assert!(!export(&folder).iter().any(|name| name.contains("closed")));
    folder.write("mine/ex-1.sh", RIGHT).write("mine/ex-2.sh", sets::TRIPLE);
    folder.minos(&["judge", "-p", "copy", "mine"]).exits(0).says("ex2");
}

#[test]
fn the_class_template_is_graded_and_handed_out_as_it_stands() {
    if !have("python3") {
        return;
    }
    let folder = Folder::new();
    let started = folder.minos(&["init", "--template", "class"]);
    let steps = started.exits(0).stdout.lines().filter_map(|line| line.strip_prefix("  minos "));
    for step in steps.filter(|step| step.starts_with("grade") || step.starts_with("export")) {
        let words = Vec::from_iter(step.split("  ").next().unwrap().split(' '));
        folder.minos(&words).exits(0).never_says("warning");
    }
    let filled = folder.read("results/roster.csv");
    assert!(filled.contains("09:30,90\n") && filled.contains("18:00,65\n"), "{filled}");
    folder.minos(&["judge", "-p", "handout", "submissions/s01.py"]).exits(0);
}
