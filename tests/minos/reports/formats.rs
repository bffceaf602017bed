use super::{minos, mixed};
use crate::support::{Folder, Ran};

const FORMATS: [&str; 7] = ["json", "junit", "html", "markdown", "github", "csv", "gradescope"];

#[test]
fn every_format_states_the_sandbox_and_lets_nothing_be_obeyed() {
    let folder = mixed();
    for format in FORMATS {
        let text = minos(&folder, &format!("judge run.sh --sandbox off --report {format}"))
            .exits(1)
            .stdout
            .clone();
        assert!(
            text.to_lowercase().contains("sandbox") && text.contains("none"),
            "{format}: {text}"
        );
        assert!(!text.contains(['\x1b', '\0']) && !text.contains("##["), "{format}: {text}");
        assert!(text.lines().all(|line| !line.trim().starts_with("::error::")), "{format}: {text}");
    }
}

#[test]
fn a_saved_result_renders_as_the_run_did() {
    let folder = mixed();
    let reports =
        |prefix| FORMATS.map(|format| format!("--report {format}={prefix}.{format}")).join(" ");
    let live = minos(&folder, &format!("judge run.sh {}", reports("live")));
    let saved = minos(&folder, &format!("report live.json {}", reports("saved")));
    assert_eq!(saved.exits(1).stdout, live.exits(1).stdout);
    for format in FORMATS {
        assert_eq!(folder.read(&format!("saved.{format}")), folder.read(&format!("live.{format}")));
    }
}

#[test]
fn no_csv_cell_is_a_formula() {
    let folder = Folder::new();
    folder.case("=1+1", "a", "a").case("@x/-2", "a", "b");
    let text = minos(&folder, "judge --report csv -- cat").stdout;
    let rows: Vec<_> =
        csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(
        [&rows[0][0], &rows[1][0], &rows[1][1], &rows[1][2]],
        ["'=1+1", "'@x/-2", "'@x", "WA"]
    );
    minos(folder.case("y;=2", "a", "a"), "judge --report csv -- cat").says("y;'=2");
}

#[test]
fn a_compile_error_fails_in_every_format() {
    let folder = mixed();
    folder.write("broken.c", "int main(void) { return missing; }");
    let report = |format| minos(&folder, &format!("judge broken.c --report {format}"));
    report("junit").exits(1).says("failures=\"1\"").says("missing");
    report("github").says("::error file=broken.c,").says("missing");
    report("markdown").says("❌ CE").says("missing");
    report("html").says("CE compile error").says("missing");
    report("csv").says("a/1,a,SKIP,,,,").never_says(",,,,,");
}

#[test]
fn a_judge_error_is_an_error_and_not_a_failure() {
    let folder = mixed();
    folder
        .write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'")
        .write("check.sh", "exit 1");
    let ran = minos(&folder, "judge run.sh --filter a/1 --report junit");
    ran.exits(2).says("<error").never_says("<failure");
    assert!(ran.stderr.contains("judge error: a/1"), "{ran:?}");
    minos(&folder, "judge run.sh").says("score withheld");
}

#[test]
fn a_missing_compiler_replaces_an_earlier_pass_with_a_judge_error() {
    let folder = mixed();
    let language = "format = 1\n[language.c]\ncompile = ['no-such-compiler', '{sources}']";
    folder
        .write("judge.toml", language)
        .write("a.c", "int main(void) {}")
        .write("r.xml", "earlier");
    minos(&folder, "judge a.c --report junit=r.xml").exits(2).says("no-such-compiler");
    assert!(folder.read("r.xml").contains("errors=\"1\""));
}

#[test]
fn gradescope_gets_nothing_of_a_hidden_case() {
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\ngroup = [{ name = 'h', hidden = true }]");
    folder.case("h/1", "secret-input\n", "secret-answer\n");
    minos(&folder, "judge --report gradescope -- cat").exits(1).never_says("secret-");
}

#[test]
fn gradescope_lists_a_shared_case_in_each_of_its_groups() {
    let folder = Folder::new();
    let groups = "group = [{ name = 'a' }, { name = 'b', cases = ['a/*'] }]";
    folder.write("judge.toml", format!("format = 1\n{groups}"));
    folder.case("a/1", "1\n", "2\n").case("b/1", "1\n", "1\n");
    let results = minos(&folder, "judge --report gradescope -- cat").exits(1).json();
    assert!(results["tests"][1]["output"].to_string().contains("WA a/1"), "{results}");
}

fn in_actions(folder: &Folder, below: &str, arguments: &str) -> Ran {
    let mut command = folder.command(&Vec::from_iter(arguments.split(' ')));
    command.current_dir(folder.path(below)).env("GITHUB_WORKSPACE", folder.root());
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", folder.path("summary.md"));
    Ran::of(command)
}

#[test]
fn github_gets_annotations_and_a_summary_unasked() {
    let folder = Folder::new();
    folder.copy(mixed().root(), "tool").write("summary.md", "earlier");
    in_actions(&folder, "tool", "judge run.sh").exits(1).says("WA wrong answer: score").says(
        "\n::error file=tool/cases/b/=<i>%2C%25.in,line=1,title=RE runtime error%3A b/=<i>%2C%25::",
    );
    assert!(folder.read("summary.md").starts_with("earlier\n## ❌ WA wrong answer"));

    let ran = in_actions(&folder, "tool", "judge run.sh --report json");
    assert_eq!(ran.json()["verdict"], "WA");
    assert_eq!(ran.stderr.matches("::error file=").count(), 2);
    let asked = in_actions(&folder, "tool", "judge run.sh --report github");
    assert_eq!((asked.stdout.lines().count(), asked.stderr.as_str()), (3, ""));
}

#[test]
fn github_gets_no_more_than_it_shows() {
    let folder = Folder::new();
    for number in 0..25 {
        folder.case(&number.to_string(), "a", "b");
    }
    let full = "x".repeat((1 << 20) - 10);
    let ran = in_actions(folder.write("summary.md", &full), ".", "judge -- cat");
    ran.exits(1).says("16 more cases").says("no step summary");
    assert_eq!(ran.stdout.matches("\n::error ").count(), 10);
    assert!(folder.read("summary.md") == full);
}

#[test]
fn a_result_with_only_the_least_fields_is_rendered() {
    let least = r#""verdict": "WA", "score": 70, "max_score": 100,
        "sandbox": {"level": "full", "missing": []},
        "cases": [{"id": "loops/03", "group": "loops", "verdict": "WA",
                   "cpu_ms": 0.7, "wall_ms": 0.9, "memory_kib": 1480, "message": "got 30"}]"#;
    let folder = Folder::new();
    folder.write("run.json", format!(r#"{{"schema": 1, "kind": "judgement", {least}}}"#));
    minos(&folder, "report run.json").exits(1).says("70/100");
    for format in FORMATS {
        minos(&folder, &format!("report run.json --report {format}")).exits(1).says("got 30");
    }
    let students = format!(r#""students": [{{"id": "1", "name": "Student 01", {least}}}]"#);
    let class = format!(r#"{{"schema": 1, "kind": "class", {students}, "similar": []}}"#);
    minos(folder.write("class.json", class), "report class.json --out out").exits(0);
    assert!(folder.read("out/feedback/student-1.html").contains("Student 01"));
}
