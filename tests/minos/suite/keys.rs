use super::{judge, scripts, verdicts};
use crate::support::{Folder, have};

#[test]
fn the_nearest_key_wins_and_a_flag_wins_over_all() {
    let show = "echo $1 $A $B; cat x";
    let cases =
        [("top", show, "1 1 1\n1\n"), ("g/a", show, "2 1 2\n1\n"), ("g/b", show, "3 3 2\n3\n")];
    let top = "args = ['1']\nenv = { A = '1', B = '1' }\nfiles = ['x']\nlimits.time = 5";
    let folder =
        scripts(top, "[[group]]\nname = 'g'\nargs = ['2']\nenv.B = '2'\nlimits.time = 6", &cases);
    folder.write("x", "1\n").write("t/g/x", "3\n");
    folder.write("t/g/b.toml", "args = ['3']\nenv.A = '3'\nfiles = ['x']\nlimits.time = 7");
    let limits = |flags: &str| {
        let result = judge(&folder, &format!("--report json {flags}")).exits(0).json();
        [0, 1, 2].map(|index| result["cases"][index]["time_limit_ms"].as_f64().unwrap())
    };
    assert_eq!(limits(""), [6000.0, 7000.0, 5000.0]);
    assert_eq!(limits("--time-limit 9s"), [9000.0; 3]);
}

#[test]
fn a_crash_is_never_an_expected_exit() {
    let asan = "echo '==7==ERROR: AddressSanitizer: heap-buffer-overflow' >&2; exit 1";
    let cases = [
        ("asan", asan, ""),
        ("chosen", "echo 'a.lox:1:2: runtime error: nil' >&2; exit 1", ""),
        ("missing", "no-such-tool", ""),
        ("panic", "echo \"thread 'main' panicked at a.rs:1:1:\" >&2; exit 1", ""),
        ("signal", "kill -SEGV $$", ""),
        ("wrapped", "sh -c 'kill -SEGV $$'; exit $?", ""),
        ("zero", "", ""),
    ];
    for (exit, zero) in [("1", "RE"), ("'nonzero'", "RE"), ("'any'", "AC")] {
        for stderr in ["", "stderr = 'merge'\nchecker.kind = 'any'"] {
            let folder = scripts(&format!("exit = {exit}\n{stderr}"), "", &cases);
            let expected = "asan=RE chosen=AC missing=RE panic=RE signal=RE wrapped=RE zero=";
            assert_eq!(verdicts(&folder, "", 1), format!("{expected}{zero}"), "{exit} {stderr}");
        }
    }
}

#[test]
fn an_uncaught_error_of_a_real_runtime_is_no_expected_exit() {
    let folder = Folder::new();
    folder.write("cases/1.toml", "exit = 1").write("cases/1.ans", "");
    folder.write("import.py", "import nosuchmodule\n").write("syntax.py", "x = (\n");
    folder.write(
        "heap.c",
        "#include <stdlib.h>\nint main(int n) { volatile char *p = malloc(1); return p[n + 1]; }",
    );
    folder.write("judge.toml", "format = 1\n[language.c]\nflags = '-g -fsanitize=address'");
    if have("python3") {
        assert_eq!(verdicts(&folder, "import.py", 1), "1=RE");
        assert_eq!(verdicts(&folder, "-- python3 syntax.py", 1), "1=RE");
    }
    if have("gcc") {
        let ran = judge(&folder, "heap.c --time-limit 20s");
        ran.exits(1).says("RE 1").says("heap-buffer-overflow").never_says("Shadow byte");
    }
}

#[test]
fn a_wrong_status_after_the_right_output_says_so() {
    let folder = scripts("", "", &[("a", "echo 1; exit 1", "1\n"), ("b", "echo 2; exit 1", "1\n")]);
    judge(&folder, "--filter a").exits(1).says("status 1, though its output was right");
    judge(&folder, "--filter b").exits(1).never_says("was right");
}

#[test]
fn standard_error_is_ignored_checked_or_merged() {
    let noisy = "echo 1; seq 20000 >&2; echo 3";
    let cases = [
        ("full", noisy, "1\n3\n"),
        ("late", noisy, "1\n3\n"),
        ("none", noisy, "1\n3\n"),
        ("quiet", "echo 1", "1\n"),
    ];
    let lines: String = (1..=20000).map(|line| format!("{line}\n")).collect();
    let folder = scripts("stderr = 'check'", "", &cases);
    folder.write("t/full.err", &lines).write("t/late.err", lines.replace("\n15000\n", "\nx\n"));
    assert_eq!(verdicts(&folder, "", 1), "full=AC late=WA none=WA quiet=AC");
    judge(&folder, "--filter late").says("standard error: line 15000");
    judge(&scripts("", "", &cases), "").exits(0);
    let merged = [("a", "echo 1; echo 2 >&2; echo 3", "1\n2\n3\n")];
    judge(&scripts("stderr = 'merge'", "", &merged), "").exits(0);
}

#[test]
fn files_are_given_and_judged_by_name() {
    let folder = Folder::new();
    let config = "format = 1\ninput_file = 'cow.in'\noutput_file = 'cow.out'\noutputs = ['d/log']";
    folder
        .write("judge.toml", config)
        .case("1", "moo\n", "moo\n")
        .write("cases/1.outputs/d/log", "done\n");
    let log = "mkdir d; echo done > d/log";
    let answer = folder.path("cases/1.ans").display().to_string();
    for (script, code, said) in [
        (format!("cat - cow.in > cow.out; echo noise; {log}"), 0, "1 of 1"),
        (format!("cat cow.in; {log}"), 1, "it did not write the file cow.out"),
        (format!("ln -s {answer} cow.out; {log}"), 1, "it did not write the file cow.out"),
        (format!("mkfifo cow.out; {log}"), 1, "it did not write the file cow.out"),
        (format!("truncate -s 2M cow.out; {log}"), 1, "larger than the output limit"),
        ("cp cow.in cow.out".to_owned(), 1, "it did not write the file d/log"),
        (
            format!("cp cow.in cow.out; ln -s {}/cases/1.outputs/d d", folder.root().display()),
            1,
            "d/log",
        ),
        ("cp cow.in cow.out; mkdir d; echo x > d/log".to_owned(), 1, "d/log: line 1"),
    ] {
        judge(folder.write("a.sh", &script), "a.sh --output-limit 1MiB")
            .exits(code)
            .says(said)
            .never_says("left out");
    }
    std::fs::remove_file(folder.path("cases/1.outputs/d/log")).unwrap();
    judge(&folder, "a.sh").exits(2).says("write cases/1.outputs/d/log");
    judge(folder.write("cases/1.toml", "outputs = ['../x']"), "a.sh")
        .exits(2)
        .says("1.toml, line 1");
}

#[test]
fn a_cases_file_is_never_written_through_a_link_to_what_a_command_names() {
    let folder = Folder::new();
    folder.case("1", "moo\n", "moo\n").write("data/in.txt", "mine\n");
    folder.write("judge.toml", "format = 1\ninput_file = 'data/in.txt'");
    folder.minos(&["judge", "--", "sh", "-c", "cat $0/in.txt", "data"]).exits(0);
    assert_eq!(folder.read("data/in.txt"), "mine\n");

    let validator = r#"validator = "sh -c 'grep -q mine data/in.txt'""#;
    folder.write("judge.toml", format!("format = 1\nfiles = ['data/in.txt']\n{validator}"));
    folder.minos(&["verify"]);
    assert_eq!(folder.read("data/in.txt"), "mine\n");
}

#[test]
fn skipped_cases_and_expected_failures_pass_until_the_failure_is_mended() {
    let cases = [("bug", "echo 2", "1\n"), ("fine", "echo 1", "1\n"), ("slow", "sleep 60", "1\n")];
    let folder = scripts("", "", &cases);
    folder.write("t/bug.toml", "xfail = 'off by one'").write("t/slow.toml", "skip = 'too slow'");
    std::fs::remove_file(folder.path("t/slow.ok")).unwrap();
    let reports = "--report json=base.json --report junit=r.xml --report csv=r.csv --report html=r.html --report markdown=r.md";
    judge(&folder, &format!("--fail-fast {reports}"))
        .exits(0)
        .says("1 of 1 case passed, 1 skipped, 1 failed as expected");
    for report in ["r.xml", "r.csv", "r.html", "r.md"] {
        let text = folder.read(report);
        assert!(
            text.contains("skipped: too slow") && text.contains("WA as expected: off by one"),
            "{text}"
        );
    }
    assert!(folder.read("r.xml").contains("failures=\"0\""));
    judge(&folder, "--filter bug --repeat 2").exits(0);
    judge(&folder, "--filter slow").exits(2).says("every case is skipped");
    for shard in 1..=3 {
        judge(&folder, &format!("--shard {shard}/3 --report json={shard}.json")).exits(0);
    }
    folder.minos(&["report", "1.json", "2.json", "3.json"]).exits(0).says("1 skipped");
    judge(&folder, "--bless").exits(0).says("blessed 0");

    folder.write("t/bug.sh", "echo 1");
    judge(&folder, "").exits(1).says("remove the key `xfail`");
    judge(&folder, "--baseline base.json").exits(1).says("newly failing");
}

#[test]
fn outputs_are_kept_but_never_among_the_cases() {
    let folder =
        scripts("", "", &[("g/a", "echo 1; echo 2 >&2", "1\n"), ("b", "echo 3; exit 1", "1\n")]);
    judge(&folder, "--keep-output kept").exits(1);
    assert_eq!(
        ["g/a.out", "g/a.err", "b.out"].map(|name| folder.read(&format!("kept/{name}"))),
        ["1\n", "2\n", "3\n"]
    );
    judge(&folder, "--keep-output t/g").exits(2).says("--keep-output would write in");
    judge(&folder, "--keep-output .").exits(2).says("a file of a case");
}
