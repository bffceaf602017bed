//! What a program can read and change.

use std::fs;
use std::os::unix::fs::symlink;

use super::place::everywhere;

#[test]
fn answers_history_and_home_are_out_of_reach() {
    everywhere(|site| {
        site.folder.write("problem/.git/HEAD", "x").write("problem/solutions/right.c", "x");
        for name in [
            "problem/cases/1.ans",
            "problem/.git/HEAD",
            "problem/solutions/right.c",
            "home/diary",
            "programs/ordinary.c",
        ] {
            site.blocks(&format!("read {}", site.path(name)), &[]);
        }
        site.blocks(&format!("list {}", site.path("problem/cases")), &[]);
    });
}

#[test]
fn secrets_stay_hidden_below_a_readable_folder() {
    everywhere(|site| {
        site.folder.write("problem/judge.toml", "format = 1\nreference = \"right.py\"\n");
        site.folder.write("problem/right.py", "pass").write("problem/.git/HEAD", "x");
        site.folder.write("problem/words.txt", "x").write("kept/2.ans", "could not\n");
        site.folder.write("problem/cases/2.in", "");
        symlink("../../kept/2.ans", site.folder.path("problem/cases/2.ans")).unwrap();
        let flags = ["--allow-read", &site.path("")];
        assert_eq!(site.probe(&format!("read {}", site.path("problem/words.txt")), &flags), "AC");
        for name in ["problem/cases/1.ans", "problem/right.py", "problem/.git/HEAD", "kept/2.ans"] {
            site.blocks(&format!("read {}", site.path(name)), &flags);
        }
    });
}

#[test]
fn naming_an_answer_does_not_make_it_readable() {
    everywhere(|site| {
        site.case("1", "", "42\n");
        let command = ["--", "/bin/cat", "cases/1.ans"];
        site.minos(&[&["judge", "--allow-read", "cases"][..], &command].concat()).exits(1);
        site.minos(&[&["judge", "--sandbox", "off"][..], &command].concat()).exits(0);
    });
}

#[test]
fn a_blocked_file_gets_a_hint_that_works() {
    everywhere(|site| {
        site.case("1", "", "private");
        site.folder.write("problem/show.sh", format!("cat {}\n", site.path("home/diary")));
        site.minos(&["judge", "show.sh"]).exits(1).says("--allow-read");
        site.minos(&["judge", "show.sh", "--allow-read", "../home/diary"]).exits(0);
    });
}

#[test]
fn readable_files_cannot_be_changed() {
    everywhere(|site| {
        let flags = ["--allow-read", &site.path("data")];
        for change in ["append", "truncate", "chmod", "touch", "remove"] {
            site.folder.write("data/file", "x");
            site.blocks(&format!("{change} {}", site.path("data/file")), &flags);
        }
        site.blocks(&format!("create {}", site.path("data/new")), &flags);
        site.blocks(&format!("create {}", site.path("home/new")), &[]);
    });
}

#[test]
fn the_build_cache_and_the_input_cannot_be_changed() {
    everywhere(|site| {
        site.blocks("cache", &[]);
        assert_eq!(site.probe("input", &[]), "WA");
        assert_eq!(fs::read(site.folder.path("problem/cases/1.in")).unwrap(), b"input\n");
    });
}
