//! `minos export cms`. Each solution must get the same score from the task as from the problem.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::score;
use crate::support::{Folder, Ran, have};

/// The answer is twice the input. The inputs are 1 in `sample`, 2 and 3 in `a`, and 4 and 5 in `b`.
fn problem(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p/judge.toml", format!("format = 1\nname = \"Twice: no\"\n{keys}"));
    for (id, n) in ["sample/1", "a/1", "a/2", "b/1", "b/2"].into_iter().zip(1..) {
        folder.write(&format!("p/cases/{id}.in"), format!("{n}\n"));
        folder.write(&format!("p/cases/{id}.ans"), format!("{}\n", 2 * n));
    }
    folder
}

const SUBTASKS: &str =
    "[[group]]\nname = \"a\"\npoints = 30\n[[group]]\nname = \"b\"\npoints = 45.5\n";

fn export(folder: &Folder, out: &str) -> Ran {
    folder.minos(&["export", "cms", "-p", "p", "--out", out])
}

/// A program that prints `text` on these inputs, and is right on the others.
fn printing(text: &str, inputs: &str) -> String {
    format!("read n; case $n in {inputs}) printf '{text}';; *) echo $((n * 2));; esac\n")
}

#[track_caller]
fn assert_scores(folder: &Folder, programs: &[(String, &str)]) {
    export(folder, "task").exits(0);
    for (program, expected) in programs {
        folder.write("a.sh", program);
        assert_eq!(["p", "task"].map(|it| score(folder, it, "a.sh")), [*expected; 2], "{program}");
    }
}

fn files_in(root: PathBuf) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|it| it.path().is_file());
    let file = |it: walkdir::DirEntry| {
        (it.path().strip_prefix(&root).unwrap().to_owned(), std::fs::read(it.path()).unwrap())
    };
    files.map(file).collect()
}

#[test]
fn each_built_in_comparison_keeps_its_verdicts() {
    if !have("gcc") {
        return;
    }
    let outputs =
        ["2 x\\n", "2 x \\r\\n\\n", "2  x\\n", "2\\nx\\n", "2.25 X\\n", "2.26 x\\n", "2 x y\\n"];
    for (checker, passes) in [
        ("kind = \"exact\"", "1000000"),
        ("kind = \"lines\"", "1100000"),
        ("kind = \"tokens\"", "1111000"),
        ("tolerance = 0.125\nignore_case = true", "1111100"),
    ] {
        let folder = problem(&format!("[checker]\n{checker}\n"));
        folder.write("p/cases/sample/1.ans", "2 x\n");
        let expected = passes.chars().map(|it| if it == '1' { "100" } else { "80" });
        let programs =
            Vec::from_iter(outputs.map(|it| printing(it, "1")).into_iter().zip(expected));
        assert_scores(&folder, &programs);
        assert!(folder.read("task/task.yaml").contains("score_type: \"Sum\""));
    }
}

#[test]
fn the_checker_takes_just_the_numbers_that_minos_takes() {
    if !have("gcc") {
        return;
    }
    // Each answer comes with an output that is close enough, and with one that is not.
    let rows = [
        ["1e5000", "1.0e5000", "1.3e5000"],
        ["-4e9000", "-5e9000", "-5.00000000000000000000001e9000"],
        ["0", "1e-9999", "0x0"],
        ["0.1", "+.35", "0.3500000000000000000000001"],
        ["-7", "-52.5E-1", "7"],
        ["400", "300", "299.999999999999999999999999999999999999999999"],
        ["1", "1.", "1e"],
        ["0", "-0e+2147483647", "0e2147483648"],
        ["0", "00.0", "."],
        ["inf", "inf", "+inf"],
    ];
    let folder = Folder::new();
    folder.write("p/judge.toml", "format = 1\n[checker]\ntolerance = 0.25\n");
    for (number, [answer, close, far]) in rows.iter().enumerate() {
        folder.write(&format!("p/cases/{number}.in"), format!("{close} {far}\n"));
        folder.write(&format!("p/cases/{number}.ans"), answer);
    }
    let program = |name| format!("read close far; echo ${name}\n");
    assert_scores(&folder, &[(program("close"), "100"), (program("far"), "0")]);
}

#[test]
fn known_solutions_keep_what_is_expected_of_them() {
    if !have("gcc") {
        return;
    }
    let groups = format!("{SUBTASKS}requires = ['a']\nscoring = 'each'\n");
    // Each wish is met by a program that is wrong on the first inputs, and not on the second.
    for (groups, wish, met, unmet) in [
        ("", "expect = ['WA', 'TLE']", "2", "9"),
        ("", "expect = { a = 'WA', b = 'AC' }", "2", "2|5"),
        (&groups, "expect = { a = 'WA', b = 'AC' }", "3", "4"),
        (&groups, "score = [50, 60]", "4", "4|5"),
        (&groups, "score = { a = 30, b = 0 }", "4|5", "4"),
        (&groups, "score.b = 45.5", "1", "5"),
    ] {
        let folder = problem(&format!("{groups}[[solution]]\npath = 'w.sh'\n{wish}\n"));
        folder.write("p/w.sh", printing("0", met));
        export(&folder, "task").exits(0);
        let is_as_expected = || {
            let ran = folder.minos(&["verify", "-p", "task"]);
            !ran.says("sol/w.sh").stdout.contains(", but ")
        };
        assert!(is_as_expected(), "{wish}");
        folder.write("task/sol/w.sh", printing("0", unmet));
        assert!(!is_as_expected(), "{wish}");
    }
}

#[test]
fn subtasks_keep_their_names_their_requirements_and_their_shares() {
    if !have("gcc") {
        return;
    }
    let more = "requires = [\"a\"]\nscoring = \"each\"\n[[group]]\nname = \"odd\"\npoints = 10\ncases = [\"*/1\"]\n";
    let folder = problem(&format!("{SUBTASKS}{more}"));
    folder.write("p/cases/a/2.in", "\u{feff}3\r\n");
    let programs = [("9", "85.5"), ("1", "75.5"), ("3", "10"), ("4", "52.75"), ("5", "62.75")];
    assert_scores(&folder, &programs.map(|(inputs, score)| (printing("0", inputs), score)));
    folder.minos(&["judge", "-p", "task", "a.sh"]).says("b-2").says("odd");
}

#[test]
fn a_checker_of_any_protocol_keeps_its_partial_points() {
    if !(have("gcc") && have("python3")) {
        return;
    }
    let testlib = "#include <stdio.h>\n#include \"half.h\"\nint main(int c, char **v) { int got = -1, want;\n\
        fscanf(fopen(v[2], \"r\"), \"%d\", &got); fscanf(fopen(v[3], \"r\"), \"%d\", &want);\n\
        if (!got) fputs(\"points \" HALF, stderr);\nreturn got == want ? 0 : got ? 1 : 7; }\n";
    let cms = "import sys, half\nwant, got = (int(open(it).read()) for it in sys.argv[2:])\n\
        print(1 if got == want else 0 if got else half.HALF)\n";
    let kattis = "read got; [ $got = 0 ] && cp half.txt \"$3/score.txt\" && exit 42\n\
        [ $got = $(cat \"$2\") ] && exit 42 || exit 43\n";
    for (protocol, name, code) in
        [("testlib", "c.c", testlib), ("cms", "c.py", cms), ("kattis", "c.sh", kattis)]
    {
        let folder = problem(&format!(
            "[checker]\nprogram = \"{name}\"\nprotocol = \"{protocol}\"\n{SUBTASKS}"
        ));
        folder.write(&format!("p/{name}"), code).write("p/half.h", "#define HALF \"0.5\"\n");
        folder.write("p/half.py", "HALF = 0.5\n").write("p/half.txt", "0.5\n");
        let programs = [
            (printing("", "9"), "75.5"),
            (printing("0\\n", "2"), "60.5"),
            (printing("1\\n", "4"), "30"),
        ];
        assert_scores(&folder, &programs);
    }
}

#[test]
fn an_interactor_becomes_a_manager_that_still_has_the_answers() {
    let folder = problem(&format!("[interactor]\nprogram = \"talk.sh\"\n{SUBTASKS}"));
    folder.write(
        "p/talk.sh",
        "cat \"$1\"; read got; [ \"$got\" = $(cat \"$2\") ] && exit 42 || exit 43\n",
    );
    let programs =
        [(printing("", "9"), "75.5"), (printing("1\\n", "5"), "30"), ("exit 0".to_owned(), "0")];
    assert_scores(&folder, &programs);
    assert!(folder.read("task/task.yaml").contains("user_io: \"std_io\""));
}

#[test]
fn a_driver_becomes_a_grader_and_named_files_stay() {
    if !(have("gcc") && have("python3")) {
        return;
    }
    let folder = problem(
        "reference = \"right.py\"\ninput_file = \"n.txt\"\n[submission]\ndriver = \"driver.py\"\n",
    );
    folder.write("p/driver.py", "from twice import f\nprint(f(int(open('n.txt').read())))\n");
    folder
        .write("p/right.py", "def f(n):\n    return 2 * n\n")
        .write("square.py", "def f(n):\n    return n * n\n");
    export(&folder, "task").exits(0);
    assert!(folder.read("task/task.yaml").contains("name: \"twice\""));
    assert_eq!(
        ["task/sol/solution.py", "square.py"].map(|it| score(&folder, "task", it)),
        ["100", "20"]
    );
}

#[test]
fn a_round_from_the_templates_is_a_contest_and_twice_the_same() {
    if !(have("g++") && have("python3") && have("typst")) {
        return;
    }
    let folder = Folder::new();
    folder.write("p/judge.toml", "format = 1\nname = \"Day 1\"\nproblems = [\"*\"]\n");
    let templates = ["basic", "format", "checker", "interactive"];
    for template in templates {
        folder.minos(&["init", &format!("p/{template}"), "--template", template]).exits(0);
    }
    folder.write("p/basic/statement.sv.md", "# Gåvor\n");
    export(&folder, "one").exits(0);
    export(&folder, "two").exits(0);
    let files = files_in(folder.path("one"));
    assert!(files == files_in(folder.path("two")));
    for pdf in [
        "basic/statement/english.pdf",
        "basic/statement/swedish.pdf",
        "checker/statement/statement.pdf",
    ] {
        assert!(files[&PathBuf::from(pdf)].starts_with(b"%PDF"), "{pdf}");
    }
    for template in templates {
        let solutions = files.keys().filter(|it| it.starts_with(format!("{template}/sol")));
        let solutions = Vec::from_iter(solutions.map(|it| format!("one/{}", it.display())));
        assert!(solutions.len() > 1, "{template}");
        for solution in solutions {
            let [before, after] =
                ["p", "one"].map(|it| score(&folder, &format!("{it}/{template}"), &solution));
            assert_eq!(before, after, "{solution}");
        }
    }
    assert!(
        folder
            .read("one/contest.yaml")
            .contains(r#"tasks: ["basic","checker","format","interactive"]"#)
    );
}

#[test]
fn what_cms_cannot_express_is_refused_and_nothing_is_written() {
    let partial = "[checker]\nprogram = \"c.sh\"\nprotocol = \"cms\"\n";
    for (keys, reason) in [
        (format!("{SUBTASKS}limits = {{ time = 9 }}\n"), "differ in their limits"),
        (format!("{SUBTASKS}args = [\"-x\"]\n"), "`args`"),
        (format!("{SUBTASKS}memcheck = true\n"), "`memcheck`"),
        ("[checker]\nkind = \"json\"\n".to_owned(), "a checker other than"),
        ("[language.python]\ntime_factor = 2\n".to_owned(), "`time_factor`"),
        ("[submission]\nlanguages = [\"c\"]\n".to_owned(), "`languages`"),
        (
            format!(
                "{SUBTASKS}scoring = 'each'\n[[solution]]\npath = 'c.sh'\nscore.b = [20, 30]\n"
            ),
            "c.sh is to get a score from 20 to 30 on b",
        ),
        ("[submission]\nforbid = [\"sort\"]\n".to_owned(), "`forbid`"),
        (
            format!("{partial}{SUBTASKS}requires = [\"a\"]\n"),
            "scores 15 here, and would score 37.75",
        ),
    ] {
        let folder = problem(&keys);
        folder.write("p/c.sh", "echo 1\n");
        export(&folder, "out/task").exits(2).says(reason);
        assert_eq!(folder.path("out").read_dir().map_or(0, Iterator::count), 0);
    }
}
