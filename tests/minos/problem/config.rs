use super::{configure, judge, with_cases};
use crate::support::Folder;

#[test]
fn a_fault_shows_its_line_and_the_cure() {
    let faults = [
        ("nmae = 'x'", 2, "did you mean `name`?"),
        ("[limits]\ntime_limit = '1s'", 3, "did you mean `time`?"),
        ("time_limit = 1", 2, "did you mean `limits.time`?"),
        ("tolerance = 1e-6", 2, "did you mean `checker.tolerance`?"),
        ("[[group]]\nname = 'a'\ntimeout = 5", 4, "did you mean `limits.time`?"),
        ("[[group]]\nname = 'a'\nseed = 1", 4, "move it above the first line in [brackets]"),
        ("[cases]\nworkdir = '.'", 3, "move it above the first line in [brackets]"),
        ("[limits]\nmemory = 256", 3, "write it with a unit"),
        ("[limits]\ntime = 'soon'", 3, "is not a time"),
        ("[checker]\nkind = 'token'", 3, "did you mean `tokens`?"),
        ("[checker]\nkind = 'exact'\ntolerance = 0.1", 4, "only with the `tokens` checker"),
        ("[checker]\ntolerance = nan", 3, "0 or more"),
        ("[checker]\nprogram = 'gone.py'", 3, "does not exist"),
        ("[checker]\nprotocol = 'testlib'", 3, "add `program`"),
        ("builtin = 'mazes'", 2, "did you mean `maze`?"),
        ("name = “x”", 2, "curly quote"),
        ("[group]\nname = 'a'", 2, "double brackets"),
        ("[[groups]]\nname = 'a'", 2, "did you mean `group`?"),
        ("[[group]]\npoints = 1", 2, "missing key `name`"),
        ("[[group]]\nname = 'a'\npoints = -1", 4, "from 0"),
        ("[[group]]\nname = '../a'", 3, "no slash"),
        ("[[group]]\nname = 'a'\n[[group]]\nname = 'a'", 5, "an earlier group"),
        ("[[group]]\nname = 'small'\nrequires = ['smal']", 4, "did you mean `small`?"),
        (
            "[[group]]\nname = 'a'\nrequires = ['b']\n[[group]]\nname = 'b'\nrequires = ['a']",
            7,
            "circle",
        ),
        (
            "[[group]]\nname = 'a'\ngenerate = [{ run = 'g.py', cuont = 2 }]",
            4,
            "did you mean `count`?",
        ),
        ("[[group]]\nname = 'a'\ngenerate = [{ run = 'g.py', count = 0 }]", 4, "from 1"),
        (
            "builtin = 'maze'\n[[group]]\nname = 'a'\n[[group.generate]]\nmazes = 1\nsteps = 17",
            7,
            "`steps`",
        ),
        ("[[solution]]\npath = 'a.c'\nexpect = 'RTE'", 4, "did you mean `RE`?"),
        ("[language.python]\ntimefactor = 3", 3, "did you mean `time_factor`?"),
    ];
    let folder = with_cases("a/1");
    for (keys, line, cure) in faults {
        configure(&folder, keys);
        judge(&folder, &[]).exits(2).says(&format!("judge.toml, line {line}:")).says(cure);
    }
}

#[test]
fn the_format_is_checked_before_the_keys() {
    let folder = with_cases("1");
    judge(folder.write("judge.toml", "colour = 3\nformat = 2"), &[]).exits(2).says("newer minos");
    judge(folder.write("judge.toml", ""), &[]).exits(2).says("format = 1");
}

#[test]
fn a_file_saved_on_windows_reads_as_a_clean_one() {
    let text = "\u{feff}format = 1\r\n[[group]]\r\nname = 'é'\r\npoints = 7\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let folder = with_cases("é/1");
        assert_eq!(judge(folder.write("judge.toml", bytes), &[]).exits(0).json()["score"], 7.0);
    }
}

#[test]
fn a_group_overrides_the_limits_and_a_flag_overrides_both() {
    let folder = with_cases("a/1 b/1");
    configure(&folder, "limits.time = 1.5\n[[group]]\nname = 'b'\nlimits = { time = '3s' }");
    let limits = |flags| {
        let result = judge(&folder, flags).exits(0).json();
        [0, 1].map(|index| result["cases"][index]["time_limit_ms"].as_f64().unwrap())
    };
    assert_eq!(limits(&[]), [1500.0, 3000.0]);
    assert_eq!(limits(&["--time-limit", "4s"]), [4000.0, 4000.0]);
}

#[test]
fn checker_flags_are_laid_over_the_checker_keys() {
    let folder = Folder::new();
    folder.case("1", "YES 1.001\n", "yes\n1\n");
    configure(&folder, "[checker]\ntolerance = 0.01\nignore_case = true");
    judge(&folder, &[]).exits(0);
    judge(&folder, &["--checker", "tokens"]).exits(0);
    judge(&folder, &["--tolerance", "1e-9"]).exits(1);
    judge(&folder, &["--checker", "lines"]).exits(1);
    judge(&folder, &["--checker", "exact", "--tolerance", "1"]).exits(2).says("`tokens`");
}

#[test]
fn the_nearest_problem_is_found_from_below_or_named() {
    let folder = with_cases("a/1");
    configure(&folder, "[[group]]\nname = 'a'\npoints = 7");
    let mut below = crate::support::minos_in(&folder.path("cases/a"));
    below.args(["judge", "--report", "json", "--", "cat"]);
    assert_eq!(crate::support::Ran::of(below).exits(0).json()["score"], 7.0);

    let elsewhere = Folder::new();
    for path in [folder.root().to_owned(), folder.path("judge.toml")] {
        assert_eq!(judge(&elsewhere, &["-p", path.to_str().unwrap()]).json()["score"], 7.0);
    }
    judge(&elsewhere, &["-p", "."]).exits(2).says("no judge.toml");
    judge(&elsewhere, &["-p", "gone"]).exits(2).says("gone");
}

#[test]
fn a_folder_with_its_own_cases_inside_a_problem_must_say_which_is_meant() {
    let folder = with_cases("outer");
    configure(&folder, "");
    folder.write("mine/cases/inner.in", "1\n").write("mine/cases/inner.ans", "1\n");
    folder.write("notes/cases/README.md", "");
    let judge_in = |below: &str, flags: &[&str]| {
        let mut command = crate::support::minos_in(&folder.path(below));
        command.args(["judge", "--report", "json"]).args(flags).args(["--", "cat"]);
        crate::support::Ran::of(command)
    };
    judge_in("mine", &[]).exits(2).says("has its own cases").says("--problem .");
    assert_eq!(super::ids(&judge_in("mine", &["-p", "."]).exits(0).json()), ["inner"]);
    assert_eq!(super::ids(&judge_in("mine", &["-p", ".."]).exits(0).json()), ["outer"]);
    assert_eq!(super::ids(&judge_in("notes", &[]).exits(0).json()), ["outer"]);
    configure(&folder, "cases.dir = 'mine/cases'");
    assert_eq!(super::ids(&judge_in("mine", &[]).exits(0).json()), ["inner"]);
}

#[test]
fn a_quoted_operator_in_a_command_is_an_argument() {
    let folder = Folder::new();
    folder.case("1", "", "| >\n");
    for command in [r#""echo '|' '>'""#, r#"'sh -c "echo \| \> | cat"'"#] {
        configure(&folder, &format!("command = {command}"));
        folder.minos(&["judge"]).exits(0);
    }
}

#[test]
fn a_command_that_finds_less_than_it_needs_says_how_to_go_on() {
    let folder = Folder::new();
    folder.write("a.sh", "echo 1\n");
    folder.minos(&["judge", "a.sh"]).exits(2).says("name that with --problem");
    folder.minos(&["stress", "a.sh", "--tries", "1"]).exits(1).says("so the inputs are mazes");
    folder.case("1", "1\n", "1\n");
    configure(&folder, "reference = 'a.sh'\ninput_format = 'n in 1..9'");
    folder.minos(&["generate"]).exits(0).says("`generate = [{ count = 10 }]`");
}

#[test]
fn an_operator_in_a_command_reaches_the_program_with_a_warning() {
    for (words, is_warned) in
        [("a | b", true), ("a <b", true), ("a && b", true), ("a '|' b", false)]
    {
        let folder = Folder::new();
        folder.write("judge.toml", format!("format = 1\ncommand = \"echo {words}\"\n"));
        let ran = folder.case("1", "", words.replace('\'', "")).minos(&["judge"]);
        assert_eq!(ran.exits(0).stderr.contains("line 2: no shell runs this command"), is_warned);
    }
}
