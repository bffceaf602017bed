use super::{judge, scripts};

#[test]
fn a_failure_shows_every_difference_as_a_unified_diff() {
    let lines: String = (1..=300_000).map(|line| format!("{line}\n")).collect();
    let cases = [
        ("far", "seq 300000 | sed 's/^5$/five/; /^250000$/d'", lines.as_str()),
        ("known", "echo 2", "1\n"),
        ("slow", "", "1\n"),
    ];
    let folder = scripts("limits.time = 20", "", &cases);
    folder.write("t/known.toml", "xfail = 'off by one'").write("t/slow.toml", "skip = 'too slow'");
    insta::assert_snapshot!(judge(&folder, "").exits(1).snapshot());
    for format in ["junit", "markdown", "html", "github"] {
        judge(&folder, &format!("--report {format}")).says("+five").says("-250000");
    }
}

#[test]
fn a_pattern_and_a_json_value_show_only_what_does_not_fit() {
    let cases = [
        ("json/a", r#"echo '{"b": [1, 3], "a": 1, "c": 0}'"#, r#"{"a": 1, "b": [1, 2], "c": 0}"#),
        ("pattern/a", "echo v2; echo took 5 ms; seq 2; echo stop", "v1\ntook [..] ms\n...\nend\n"),
    ];
    let groups = "[[group]]\nname = 'json'\nchecker.kind = 'json'\n[[group]]\nname = 'pattern'\nchecker.kind = 'pattern'";
    insta::assert_snapshot!(judge(&scripts("", groups, &cases), "").exits(1).snapshot());
}

#[test]
fn a_fault_in_the_configuration_points_at_its_place() {
    let folder = scripts("exit = 'non-zero'", "", &[("a", "", "")]);
    insta::assert_snapshot!(judge(&folder, "").exits(2).snapshot());
}

#[test]
fn the_template_passes_as_it_stands_and_notices_a_change() {
    if !crate::support::have("python3") {
        return;
    }
    let folder = crate::support::Folder::new();
    folder.minos(&["init", "--template", "suite"]).exits(0).never_says("warning");
    judge(&folder, "").exits(0).says("2 of 2");
    folder.write("calc.py", folder.read("calc.py").replace("{name}:{number}", "{name}"));
    judge(&folder, "").exits(1).says("WA errors/word: standard error: line 1");
}
