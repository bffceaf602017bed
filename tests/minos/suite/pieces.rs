//! Cases from `cases.split` and `cases.list`, and settings from `[cases.directives]`.

use super::{judge, scripts, verdicts};
use crate::support::{Folder, Ran, repository};

const BLOCKS: &str = r"(?s)^== ?(?<name>\w*)\n(?<input>.*?)^--\n(?<answer>.*?)^\.\n";

/// The files `t/*.txt` hold shell scripts with their answers.
fn split(top: &str, regex: &str, text: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    let cases = format!("[cases]\ninput = 't/*.txt'\nsplit = '{regex}'\n");
    folder.write("judge.toml", format!("format = 1\ncommand = 'sh {{input}}'\n{top}\n{cases}"));
    folder.write("t/all.txt", text);
    folder
}

fn listed(lines: &str) -> Folder {
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\ncommand = 'sh'\ncases.list = 'cat cases.jsonl'");
    folder.write("cases.jsonl", lines);
    folder
}

#[test]
fn each_match_is_a_case_whose_failure_points_at_its_line() {
    let text = "Prose.\n==\necho $0\n--\nall.txt\n.\n\n== two\necho 2\n--\n3\n.\n==\n--\n.\n";
    let folder = split("", BLOCKS, text);
    assert_eq!(verdicts(&folder, "", 1), "all/1=AC all/two=WA all/3=AC");
    judge(&folder, "").says("at t/all.txt:8");
    judge(&folder, "--report github").says("file=t/all.txt,line=8,");
    assert_eq!(verdicts(&folder, "--filter all/3", 0), "all/3=AC");
    folder.minos(&["export", "students", "--out", "copy"]).exits(2).says("cannot be exported");
    for shard in 1..=2 {
        judge(&folder, &format!("--shard {shard}/2 --report json={shard}.json"));
    }
    folder.minos(&["report", "1.json", "2.json", "--report", "github"]).says("line=8,");
    folder.minos(&["report", "1.json", "2.json", "--report", "json=base.json"]).exits(1);
    judge(&folder, "--baseline base.json").exits(0);
    folder.write("t/all.txt", text.replace("echo $0", "echo"));
    judge(&folder, "--baseline base.json --report github").exits(1).says("line=2,");
}

#[test]
fn blessing_changes_only_the_answers_however_the_file_is_saved() {
    let file = |answer: &dyn Fn(usize) -> String| -> String {
        let case = |n| format!("é {n}\n==\nseq {}\n--\n{}.\n", n % 3, answer(n));
        (0..30).map(case).collect::<String>() + "no line end"
    };
    let old = file(&|n| ["x\n", "", "1 \n2\n"][n % 3].to_owned());
    let new = file(&|n| ["", "1\n", "1 \n2\n"][n % 3].to_owned());
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let saved = |text: &str| format!("{mark}{}", text.replace('\n', line_end));
        let folder = split("", BLOCKS, saved(&old));
        judge(&folder, "--bless -j4").exits(0).says("t/all.txt:2");
        assert_eq!(folder.read("t/all.txt"), saved(&new));
        judge(&folder, "").exits(0);
    }
}

#[test]
fn an_answer_within_a_line_is_blessed_without_its_line_end() {
    let folder = split("", "^(?<input>.*) =>(?<answer>.*)", "echo 1 =>\necho 2 =>old\nseq 2 =>3\n");
    judge(&folder, "--bless").exits(1).says("would change how `cases.split` divides");
    assert_eq!(folder.read("t/all.txt"), "echo 1 =>1\necho 2 =>2\nseq 2 =>3\n");
}

#[test]
fn an_output_that_holds_the_separator_is_not_blessed() {
    let text = "==\necho 1; echo .\n--\nold\n.\n==\necho 2\n--\nold\n.\n";
    let folder = split("", BLOCKS, text);
    assert_eq!(verdicts(&folder, "--bless", 1), "all/1=WA all/2=AC");
    assert_eq!(folder.read("t/all.txt"), text.replace("2\n--\nold", "2\n--\n2"));
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    judge(folder.write("t/all.txt", &wide), "--bless").exits(1).says("save it as UTF-8");
    assert_eq!(std::fs::read(folder.path("t/all.txt")).unwrap(), wide);
}

#[test]
fn a_group_of_the_split_may_be_a_case_key() {
    let regex = r"^(?<input>.*) \[(?<args>.*)\](?: !(?<exit>.*))?\n(?<answer>.*)";
    let folder = split("", regex, "echo $2 [a 'b c']\nb c\nexit 3 [] !3\n\nexit 3 []\n\n");
    assert_eq!(verdicts(&folder, "", 1), "all/1=AC all/2=AC all/3=RE");
    folder.write("t/more.txt", "\n\ntrue [] !x\n\n");
    judge(&folder, "").exits(2).says("t/more.txt, line 3").says("an exit status is");
}

#[test]
fn no_case_of_a_split_file_is_lost_in_silence() {
    let good = "==\n--\n.\n";
    for (regex, text, message) in [
        (BLOCKS, "no case\n", "t/all.txt: `cases.split` matches nothing"),
        (
            BLOCKS,
            "== a\n--\n.\n== a\n--\n.\n",
            "t/all.txt, line 4: an earlier case has the id all/a",
        ),
        ("(?<name>.+)(?<answer>)", "../../x", "cannot be an id"),
        ("(?<input>.+)(?<anwser>)", good, "unknown key `anwser`"),
        ("(.+)", good, "name the groups"),
        ("^(?<input>==)(?<answer>x)?", good, "t/all.txt:1: the case all/1 has no answer"),
    ] {
        judge(&split("", regex, text), "").exits(2).says(message).never_says("passed");
    }
}

#[test]
fn a_mistyped_case_among_good_ones_is_an_error() {
    let (good, prose) = ("==\necho 1\n--\n1\n.\n", "A title\n--\nProse with == in it.\n");
    judge(&split("", BLOCKS, [prose, good, prose, good, prose].concat()), "").exits(0);
    for (bad, after, line) in [
        ("= typo\necho 1\n--\n2\n.\n", good, 8),
        ("== two words\necho 1\n--\n2\n.\n", good, 6),
        ("==\necho 1\n-\n2\n.\n", good, 11),
        ("==\necho 1\n--\n2\n", good, 10),
        ("==\necho 1\n", "", 6),
    ] {
        let folder = split("", BLOCKS, [good, bad, after].concat());
        for flags in ["", "--bless"] {
            judge(&folder, flags).exits(2).says(&format!("t/all.txt, line {line}: "));
        }
        assert_eq!(folder.read("t/all.txt"), [good, bad, after].concat());
    }
}

#[test]
fn other_code_blocks_of_a_markdown_file_are_prose() {
    let regex = r"(?s)^```sh\n(?<input>.*?)^```\n```\n(?<answer>.*?)^```$";
    let (good, other) = ("```sh\necho 1\n```\n```\n1\n```\n", "```\na\n```\n```c\nb\n```\n");
    let folder = split("", regex, [good, other, good].concat());
    assert_eq!(verdicts(&folder, "", 0), "all/1=AC all/2=AC");
}

#[test]
fn an_ignore_group_says_exactly_what_is_no_case() {
    let (line, text) = ("^(?<input>[^#].*) => (?<answer>.*)", "echo 1 => 2\n\n# a => b\n");
    let (strict, typo) = (format!("(?<ignore>^#.*|\\n)|{line}"), format!("{text}echo 2 -> 3\n"));
    judge(&split("", line, &typo), "").says("passes over this text").says("(?<ignore>");
    judge(&split("", &strict, &typo), "").exits(2).says("t/all.txt, line 4: ");
    let folder = split("", &strict, text);
    judge(&folder, "--bless").exits(0).never_says("passes over");
    assert_eq!(folder.read("t/all.txt"), text.replace('2', "1"));

    let one_marker = split("", r"^(?<input>.+)\n=>(?<answer>.*)", "echo 1\n=>1\necho 2\n->3\n");
    judge(&one_marker, "").says("line 3: `cases.split` passes over this text");
    let retired = split("", &format!("{BLOCKS}|(?<ignore>^== to do\\n)"), "==\n--\n.\n== to do\n");
    assert_eq!(verdicts(&retired, "", 0), "all/1=AC");
}

#[test]
fn an_output_that_would_look_like_a_lost_case_is_not_blessed() {
    let text = "==\necho ==; echo --\n--\nold\n.\n";
    let folder = split("", BLOCKS, text);
    judge(&folder, "--bless").exits(1).says("would change how `cases.split` divides");
    assert_eq!(folder.read("t/all.txt"), text);
}

#[test]
fn a_file_is_not_blessed_into_one_that_is_refused() {
    // The NUL keeps the file from being cleaned, so its last line is no marker until that is gone.
    let text = "==\n: <<.\n==\n.\n--\nold\0\r.\n";
    let folder = split("", BLOCKS, text);
    judge(&folder, "--bless").exits(2).says("would change how `cases.split` divides");
    assert_eq!(folder.read("t/all.txt"), text);
}

#[test]
fn an_answer_whose_match_is_gone_is_an_error() {
    for (key, folder_of_answers, end) in [("", "t", "ans"), ("answer = 'ok/{id}.x'", "ok", "x")] {
        let folder = split("", r"^== (?<name>.*)\n(?<input>.*)", "== a\necho 1\n== d/b\necho 2\n");
        folder.write("judge.toml", folder.read("judge.toml") + key);
        judge(&folder, "--bless").exits(0);
        judge(&folder, "").exits(0);
        folder.write("t/all.txt", "== a\necho 1\n");
        let orphan = format!("no case for the answer in {folder_of_answers}/all/d/b.{end}");
        judge(&folder, "").exits(2).says(&orphan);
        std::fs::rename(folder.path("t/all.txt"), folder.path("t/new.txt")).unwrap();
        judge(&folder, "--bless").exits(2).says(&format!("/all/a.{end}"));
    }
}

#[test]
fn an_answer_that_the_list_has_lost_is_reported() {
    let folder = listed(r#"{"id": "x", "input": "in/a.sh", "answer": "ok/a.txt"}"#);
    folder.write("in/a.sh", "echo 1").write("ok/a.txt", "1\n").write("ok/README", "");
    judge(&folder, "").exits(0).never_says("warning");
    judge(folder.write("ok/b.txt", "2\n"), "").exits(2).says("no case for the answer in ok/b.txt");
    judge(folder.write("in/b.sh", ""), "").exits(0).says("no case that uses ok/b.txt");

    let folder = listed(r#"{"id": "d/a", "input_text": "echo 1", "answer": "ok/a.txt"}"#);
    judge(folder.write("ok/a.txt", "1\n").write("ok/b.txt", ""), "").exits(2).says("ok/b.txt");
}

#[test]
fn a_file_that_holds_answers_is_secret() {
    for workdir in ["", "workdir = '.'"] {
        let script = "cat t/all.txt $ROOT/t/all.txt data 2>/dev/null; true";
        let folder = split("", BLOCKS, format!("==\n{script}\n--\nopen\n.\n"));
        let top =
            format!("allow_read = ['.']\nenv.ROOT = '{}'\n{workdir}\n[", folder.root().display());
        folder
            .write("data", "open\n")
            .write("judge.toml", folder.read("judge.toml").replacen('[', &top, 1));
        assert_passes_if_isolated(&judge(&folder, "--report json"));

        let folder = listed(
            r#"{"id": "a", "input_text": "cat cases.jsonl data 2>&-; true", "answer_text": "open"}"#,
        );
        folder.write("data", "open\n");
        folder.write(
            "judge.toml",
            format!("{}\nallow_read = ['.']\n{workdir}", folder.read("judge.toml")),
        );
        assert_passes_if_isolated(&judge(&folder, "--report json"));
    }
}

#[track_caller]
fn assert_passes_if_isolated(ran: &Ran) {
    if !ran.json()["sandbox"]["missing"].to_string().contains("file isolation") {
        ran.exits(0);
    }
}

#[test]
fn directives_give_case_keys_that_a_settings_file_overrides() {
    let directives = "[cases.directives]\nargs = '# ARGS: (.*)'\nexit = '# EXIT: (.*)'\n\
                      skip = '# SKIP(.*)'\nenv.X = '# X: (.*)'\ncommand = '# RUN: (.*)'\n\
                      checker.tolerance = '# WITHIN: (.*)'";
    let cases = [
        ("args", "# ARGS: a 'b c' {id}\r\n# ARGS: later\r\necho $2 $3 #", "b c args\n"),
        ("env", "# X: 1.05\n# WITHIN: 0.1\necho $X", "1\n"),
        ("exit", "# EXIT: 3\nexit 3", ""),
        ("own", "# EXIT: 3\nexit 4", ""),
        ("run", "# RUN: cat {input} | wc -l\n\n", "2\n"),
        ("skip", "# SKIP\nexit 1", ""),
        ("wrong", "# EXIT: 3\n", ""),
    ];
    let folder = scripts("", directives, &cases);
    folder.write("t/own.toml", "exit = 4");
    let all = verdicts(&folder, "", 1);
    assert!(all.starts_with("args=AC env=AC exit=AC own=AC run=AC skip=SKIP wrong="), "{all}");
    assert!(!all.ends_with("=AC"), "{all}");
    for (script, message) in
        [("\n# X: 1\n# EXIT: x", "line 3: exit"), ("# ARGS: 'a", "line 1: the `args`")]
    {
        judge(folder.write("t/bad.sh", script), "").exits(2).says(&format!("t/bad.sh, {message}"));
    }
    let misspelt = scripts("", "[cases.directives]\narg = 'x'", &[("a", "", "")]);
    judge(&misspelt, "").exits(2).says("line 8: unknown key `arg`; did you mean `args`?");
}

#[test]
fn a_program_lists_the_cases() {
    let folder = listed(
        r#"{"id": "text", "input_text": "echo $A", "answer_text": "1\n", "env": {"A": "1"}}
           {"id": "d/file", "input": "t/a.sh", "answer": "t/a.ok", "exit": 3, "skip": null}

           {"id": 7, "args": ["-c", "echo 1"], "answer_text": "2", "file": "spec", "line": 12}"#,
    );
    folder.write("t/a.sh", "echo a; exit 3").write("spec", "");
    judge(&folder, "").exits(2).says("write t/a.ok");
    judge(&folder, "--bless").exits(1).says("change it at its source");
    assert_eq!(folder.read("t/a.ok"), "a\n");
    assert_eq!(verdicts(&folder, "", 1), "7=WA d/file=AC text=AC");
    judge(&folder, "--report github").says("file=spec,line=12,");
    assert_eq!(verdicts(&folder, "--filter d", 0), "d/file=AC");
}

#[test]
fn a_listed_input_may_be_its_own_answer() {
    let folder = listed(r#"{"id": "a", "input": "t/a", "answer": "t/a", "command": "sort"}"#);
    folder.write("t/other", "");
    assert_eq!(verdicts(folder.write("t/a", "1\n2\n"), "", 0), "a=AC");
    assert_eq!(verdicts(folder.write("t/a", "2\n1\n"), "", 1), "a=WA");
}

#[test]
fn a_list_that_cannot_be_read_stops_the_run() {
    let good = r#"{"id": "a", "answer_text": ""}"#;
    for (line, message) in [
        ("{", "line 2: EOF"),
        (r#"{"input_text": ""}"#, "line 2: missing field `id`"),
        (good, "line 2: an earlier case has the id a"),
        (r#"{"id": "b", "input": "gone"}"#, "line 2: gone is no file"),
        (r#"{"id": "b", "exti": 1}"#, "unknown key `exti`; did you mean `exit`?"),
        (r#"{"id": "../b"}"#, "cannot be an id"),
        (r#"{"id": "b"}"#, "the case b has no answer"),
    ] {
        judge(&listed(&format!("{good}\n{line}")), "").exits(2).says(message).never_says("passed");
    }
    let folder = listed("");
    judge(&folder, "").exits(2).says("`cat cases.jsonl` is empty");
    folder
        .write("cases.jsonl", good)
        .write("judge.toml", folder.read("judge.toml").replace("jsonl", "jsonl gone"));
    judge(&folder, "").exits(2).says("line 3: the program of `cases.list` failed").says("gone");
}

#[test]
fn minos_runs_its_own_command_line_tests() {
    let folder = Folder::new();
    folder.copy(&repository("tests/minos/suite/own"), "own");
    let ran = folder.minos(&["judge", "--problem", "own", "--", env!("CARGO_BIN_EXE_minos")]);
    let cases = folder.read("own/usage.txt").matches("$ minos").count();
    ran.exits(0).says(&format!("{cases} of {cases} cases passed"));
}
