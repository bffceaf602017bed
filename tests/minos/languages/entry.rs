//! The rule for the entry point, and the settings that override it.

use super::folders::judge_folder;
use super::{C, PYTHON, gets, judge, sum};
use crate::support::{Folder, Ran};

#[track_caller]
fn starts_at<'a>(file: &str, ran: &'a Ran) -> &'a Ran {
    assert_eq!(ran.json()["entry"], file, "{}", ran.stdout);
    gets("AC", ran)
}

#[test]
fn a_main_that_reads_its_arguments_is_taken_before_a_scratch_file() {
    let main = "import sys\nprint(42345 + len(sys.argv[1:]))\n";
    let ran = judge_folder(&[("main.py", main), ("scratch.py", "print(input())")]);
    starts_at("main.py", &ran).says("graded main.py and not scratch.py");
}

#[test]
fn a_personal_run_script_yields_to_the_source() {
    for run in ["./a.out", "#!/bin/sh\ngcc sum.c -o sum && ./sum < in.txt\n"] {
        starts_at("sum.c", &judge_folder(&[("sum.c", C), ("run", run)])).says("and not run");
    }
    for run in ["python3 sum.py < in.txt", "echo 1 2 | python3 sum.py"] {
        starts_at("sum.py", &judge_folder(&[("sum.py", PYTHON), ("run", run)]));
    }
    let run = ("run", "python3 sum.py | cat");
    starts_at("run", &judge_folder(&[("sum.py", PYTHON), run])).never_says("and not");

    let folder = sum();
    folder.write("work/sum.c", "int main() {}").write("work/run", "#!/bin/sh\necho 42345\n");
    starts_at("run", &judge(&folder, &["work", "--entry", "run"]));
}

/// Three exercises, of which the first has a part, and one that is far from finished.
fn write_lab(folder: &Folder, name: &str) {
    let files = [
        ("EX01.c", C.replace("a + b", "add(a, b)")),
        ("add.c", "int add(int a, int b) { return a + b; }".to_owned()),
        ("ex02.c", C.replace('+', "-")),
        ("ex03.c", "int mian() { oops".to_owned()),
        ("ex01.txt", "notes".to_owned()),
    ];
    for (file, text) in files {
        folder.write(&format!("{name}/{file}"), text);
    }
}

#[test]
fn one_exercise_of_several_is_chosen_by_flag_or_key() {
    let folder = sum();
    write_lab(&folder, "lab");
    gets("CE", &judge(&folder, &["lab"])).says("EX01.c, ex02.c").says("--entry");
    for entry in ["ex01.*", "ex01", "EX01.c", "lab/EX01.c"] {
        starts_at("EX01.c", &judge(&folder, &["lab", "--entry", entry])).never_says("and not");
    }
    gets("CE", &judge(&folder, &["lab", "--entry", "ex09.*"])).says("ex09.* is not among");
    folder.write("judge.toml", "format = 1\n[submission]\nentry = 'ex01.*'\n");
    starts_at("EX01.c", &judge(&folder, &["lab"]));
    gets("WA", &judge(&folder, &["lab", "--entry", "ex02.c"]));
}

#[test]
fn exercises_in_folders_keep_their_parts_apart() {
    let folder = sum();
    for (exercise, sign) in [("ex01", '+'), ("ex02", '-')] {
        folder.write(&format!("lab/{exercise}/main.c"), C.replace("a + b", "f(a, b)")).write(
            &format!("lab/{exercise}/f.c"),
            format!("int f(int a, int b) {{ return a {sign} b; }}"),
        );
    }
    starts_at("ex01/main.c", &judge(&folder, &["lab", "--entry", "ex01/*"]));
}

#[test]
fn a_class_is_graded_on_one_exercise() {
    let folder = sum();
    write_lab(&folder, "class/ann");
    folder.write("class/bob/Main.kt", "fun main() {}").write("class/cy/ex02.c", C);
    let ran =
        folder.minos(&["grade", "class", "--out", "out", "--entry", "ex01.*", "--report", "json"]);
    let students = &ran.exits(0).json()["students"];
    assert_eq!(students[0]["entry"], "EX01.c");
    assert_eq!([0, 1, 2].map(|at| students[at]["verdict"].clone()), ["AC", "CE", "CE"]);
}
