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

#[test]
fn no_input_is_tried_twice_and_a_small_format_ends_the_search() {
    let folder = Folder::new();
    folder.write("log.sh", format!("cat >>'{}'; echo 1", folder.path("log").display()));
    folder.write("one.sh", "echo 1").write("few.sh", "echo $(($1 % 3))");
    let logged = |source: [&str; 2]| {
        folder.write("log", "");
        let flags =
            ["--reference", "one.sh", "--tries", "150", "--seed", "2", "-j1", "--sandbox", "off"];
        let ran = folder.minos(&[&["stress", "log.sh"], &flags[..], &source].concat());
        ran.exits(0);
        let mut inputs = Vec::from_iter(folder.read("log").lines().map(str::to_owned));
        inputs.sort();
        assert!(inputs.windows(2).all(|two| two[0] != two[1]), "{inputs:?}");
        (inputs.len(), ran)
    };
    assert_eq!(logged(["--input-format", "n in 1..1e18"]).0, 150);
    assert_eq!(logged(["--generator", "few.sh {seed}"]).0, 3);
    let (count, ran) = logged(["--input-format", "n in 1..20"]);
    assert_eq!(count, 20);
    ran.says("passed all 20 inputs").says("the search ended early");
}

#[test]
fn a_fault_at_a_step_is_found_in_the_same_round_by_any_number_of_jobs() {
    let folder = Folder::new();
    // The bound is no literal, so only bisection can find it.
    let script =
        |sign| format!("read n; [ $n {sign} $((7654321 * 1234567)) ] && echo under || echo over");
    folder.write("right.sh", script("-lt")).write("wrong.sh", script("-le"));
    let found = ["-j1", "-j4"].map(|jobs| {
        let flags =
            ["--input-format", "n in 1..1e15", "--tries", "400", "--seed", "3", "--report", "json"];
        let call = [&["stress", "wrong.sh", "--reference", "right.sh", jobs], &flags[..]].concat();
        folder.minos(&call).exits(1).json()
    });
    assert_eq!(found[0]["input"], "9449772114007\n");
    assert_eq!(found[0]["tried"], found[1]["tried"]);
}

#[test]
fn a_sample_is_varied_where_no_draw_is_valid() {
    let folder = Folder::new();
    let config = "format = 1\nseed = 1\nreference = 'right.sh'\nvalidator = 'key.sh'\n\
                  input_format = 'key in 1..1e18, n in 0..9'";
    folder.write("judge.toml", config).write("key.sh", "read key n; [ $key = 918273645546372819 ]");
    folder.write("right.sh", "read key n; echo $n").write("wrong.sh", "echo 5");
    folder
        .minos(&["stress", "wrong.sh", "--tries", "5"])
        .exits(2)
        .says("that the validator accepts");
    folder.case("sample/1", "918273645546372819 5\n", "5\n");
    folder.minos(&["stress", "wrong.sh", "--tries", "5"]).exits(1).says("918273645546372819 0");
}
