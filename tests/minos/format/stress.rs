//! `stress`, and the search of `verify --mutate`.

use super::{ARRAY, problem, summing};
use crate::support::Folder;

#[test]
fn a_format_on_the_command_line_is_enough_in_an_empty_folder() {
    let folder = Folder::new();
    folder.write("right.c", summing("long long")).write("wrong.c", summing("unsigned"));
    let stress = |program, format| {
        let flags = ["--seed", "1", "--tries", "60", "--report", "json"];
        folder.minos(
            &[&["stress", program, "--reference", "right.c", "--input-format", format], &flags[..]]
                .concat(),
        )
    };
    let found = stress("wrong.c", ARRAY).exits(1).json();
    assert!(found["input"].as_str().unwrap().starts_with("5\n"), "{found}");
    assert_eq!((&found["expected"], &found["warnings"][0]), (&"4294967296\n".into(), &().into()));
    assert_eq!(stress("right.c", ARRAY).exits(0).json()["tried"], 60);
    stress("right.c", "n in 1..9; a[k] in 1..9")
        .exits(2)
        .says("line 1, column 14: `k` is used before");
}

#[test]
fn inputs_stay_small_enough_for_a_slow_reference() {
    let folder = Folder::new();
    folder
        .write("slow.sh", "read n; while [ $n -gt 100000 ]; do :; done; echo $n")
        .write("fast.sh", "cat");
    let flags = [
        "--input-format",
        "n in 1..1e9",
        "--tries",
        "30",
        "--seed",
        "1",
        "-j1",
        "--time-limit",
        "1s",
    ];
    let ran =
        folder.minos(&[&["stress", "fast.sh", "--reference", "slow.sh"], &flags[..]].concat());
    ran.exits(0).says("passed all 30 inputs").says("the reference is too slow for larger inputs");
}

#[test]
fn the_inputs_that_close_the_holes_are_found_and_saved() {
    let folder = Folder::new();
    folder.write(
        "judge.toml",
        "format = 1\nreference = 'less.py'\ninput_format = 'a in 1..1e9; b in 1..1e9'",
    );
    folder.write("less.py", "print(int(input()) < int(input()))\n");
    folder.case("1", "1\n2\n", "True\n").case("2", "2\n1\n", "False\n");
    let found = folder
        .minos(&["verify", "--mutate", "--save", "--seed", "1", "--report", "json"])
        .exits(1)
        .json();
    assert_eq!(folder.read(found["mutants"]["saved"][0].as_str().unwrap()), "1\n1\n");
    folder.minos(&["verify", "--mutate", "--seed", "1"]).exits(0);
}

#[test]
fn one_input_from_a_generator_is_not_taken_for_all() {
    let folder = problem("[[group]]\nname = 'g'\ngenerate = [{ run = 'gen.sh {seed}' }]");
    folder.write("gen.sh", "echo 1; echo $(($1 % 1000))");
    folder.minos(&["stress", "right.c", "--tries", "3"]).exits(0).never_says("ignores its seed");
}
