use super::{judge, scripts, verdicts};

/// Each row is an answer, what the program prints, and the verdict.
#[track_caller]
fn assert_verdicts(checker: &str, rows: &[(&str, &str, &str)]) {
    let folder = scripts(&format!("checker = {{ {checker} }}"), "", &[]);
    for (id, (answer, output, _)) in rows.iter().enumerate() {
        folder
            .write(&format!("t/{id}.sh"), format!("cat <<'END'\n{output}\nEND"))
            .write(&format!("t/{id}.ok"), answer);
    }
    let expected = rows.iter().enumerate().map(|(id, row)| format!("{id}={}", row.2));
    assert_eq!(verdicts(&folder, "", 1), expected.collect::<Vec<_>>().join(" "));
}

#[test]
fn a_pattern_has_wildcards() {
    let pattern = "start\r\n...\r\ntook [..] ms\r\n";
    let rows = [(pattern, "start\na\nb\ntook 3 ms", "AC"), (pattern, "start\ntook 3 s", "WA")];
    assert_verdicts("kind = 'pattern'", &rows);
}

#[test]
fn contains_looks_for_whole_tokens() {
    let rows = [
        ("6", "Enter n: The sum is 6.", "AC"),
        ("6", "16", "WA"),
        ("6", "-6", "WA"),
        ("a\nb", "b a", "WA"),
    ];
    assert_verdicts("kind = 'contains'", &rows);
    let rows = [("Area 3.14", "AREA 3.1416", "AC"), ("Area 3.14", "area 3.2", "WA")];
    assert_verdicts("kind = 'contains', ignore_case = true, tolerance = 0.001", &rows);
}

#[test]
fn json_compares_values() {
    let answer = r#"{"a": 1, "b": [2]}"#;
    let rows = [
        (answer, r#"{"b":[2.0001],"a":1}"#, "AC"),
        (answer, r#"{"a":1}"#, "WA"),
        (answer, "{", "WA"),
    ];
    assert_verdicts("kind = 'json', tolerance = 0.001", &rows);
    let folder = scripts("checker.kind = 'json'", "", &[("a", "echo 1", "{")]);
    judge(&folder, "").exits(2).says("the answer is not JSON");
}

#[test]
fn extract_compares_only_the_matches() {
    let rows = [("x = 1, y = 2", "1 and\n2", "AC"), ("1 2", "1", "WA"), ("1 2", "1 2 3", "WA")];
    assert_verdicts(r"extract = '\d+'", &rows);
    judge(&scripts("checker.extract = '('", "", &[("a", "", "")]), "").exits(2).says("line 3");
}

#[test]
fn a_checker_that_lets_anything_pass_is_warned_of() {
    let folder = scripts("", "", &[("a", "", ""), ("b", "", "\n")]);
    judge(&folder, "").exits(0).says("every answer is empty");
    judge(&scripts("", "", &[("a", "echo 5", "")]), "--bless").never_says("every answer is empty");
    let folder = scripts("", "", &[("a", "echo 5", "70\n")]);
    judge(&folder, "--tolerance 1e6").exits(0).says("almost any number passes");
    judge(&folder, "--tolerance 1e-6").exits(1).never_says("warning");
}

#[test]
fn a_checker_may_be_code_for_an_interpreter() {
    let program = r#"program = "sh -c 'cmp -s - $1 && exit 42; exit 43'""#;
    assert_verdicts(program, &[("1\n", "1", "AC"), ("1\n", "2", "WA")]);
}

#[test]
fn a_repetitive_output_is_searched_within_the_limit() {
    let (lines, zeros) = ("o[..]\n".repeat(20_000), "0 ".repeat(20_000));
    let pattern = format!("...\n{lines}done\n...\n");
    let output = "ok\n".repeat(40_000);
    assert_verdicts(
        "kind = 'pattern'",
        &[(&pattern, &output, "WA"), (&pattern, &format!("{output}done"), "AC")],
    );
    let (answer, output) = (format!("{zeros}1"), zeros.repeat(2));
    let rows = [(&*answer, &*output, "WA"), (&answer, &format!("{output}1"), "AC")];
    assert_verdicts("kind = 'contains'", &rows);
    assert_verdicts("kind = 'contains', tolerance = 1e-6", &rows);
}
