use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::Folder;

/// Two problems in which `cat` is right, and a wrong solution fails only `secret/3`.
fn contest() -> Folder {
    let folder = Folder::new();
    folder.write("problems.yaml", "- id: one\n  time_limit: 7\n- id: two\n  time_limit: 2.5\n");
    for problem in ["one", "two"] {
        let write = |name: &str, text: &str| _ = folder.write(&format!("{problem}/{name}"), text);
        for (id, text) in [("sample/1", "1\n"), ("secret/2", "2\n"), ("secret/3", "3\n")] {
            ["in", "ans"].iter().for_each(|end| write(&format!("data/{id}.{end}"), text));
        }
        write("problem.yaml", "");
        write("input_validators/v.sh", "grep -qx '[0-9]' && exit 42; exit 43");
        write("submissions/accepted/echo.sh", "cat");
        write("submissions/wrong_answer/small.sh", "tr 3 0");
    }
    folder
}

fn verify(folder: &Folder, flags: &[&str], code: i32) -> Vec<Value> {
    let result =
        folder.minos(&[&["verify", "--report", "json"], flags].concat()).exits(code).json();
    result["problems"].as_array().unwrap().clone()
}

#[test]
fn a_contest_has_one_table_and_one_status() {
    let folder = contest();
    folder.write("spare/problem.yaml", "");
    let ran = folder.minos(&["verify"]);
    ran.exits(0).says("2 of 2 problems ready").says("2/2").says("does not list them: spare");
    let problems = verify(&folder, &[], 0);
    assert_eq!([0, 1].map(|at| &problems[at]["timing"][0]["limit_ms"]), [7000.0, 2500.0]);
    folder.write("two/submissions/accepted/no.sh", "echo 0");
    folder.minos(&["verify"]).exits(1).says("1 of 2 problems ready").says("2/3");
    folder.write("one/problem.yaml", "type: submit-answer");
    folder.minos(&["verify"]).exits(2).says("support submit-answer").says("no.sh: expected AC");
}

#[test]
fn a_filter_checks_a_part_and_says_so() {
    let folder = contest();
    let sizes = |flags: &[&str], code| -> Vec<String> {
        let size = |it: &Value| {
            assert_eq!(it["checked_in_part"], true);
            let solutions = it["solutions"].as_array().unwrap().len();
            format!("{} {} {solutions}", it["name"].as_str().unwrap(), it["cases"])
        };
        verify(&folder, flags, code).iter().map(size).collect()
    };
    assert_eq!(sizes(&["--filter", "sample"], 0), ["one 1 2", "two 1 2"]);
    assert_eq!(sizes(&["--filter", "two/secret/2", "--filter", "echo.sh"], 0)[1], "two 1 1");
    assert_eq!(sizes(&["--exclude", "wrong_answer"], 0), ["one 3 1", "two 3 1"]);
    folder.minos(&["verify", "--filter", "nothing"]).exits(2).says("matches none");
    let ran = folder.minos(&["verify", "-p", "one", "--filter", "secret"]);
    ran.exits(0).says("Checked in part").says("only 2 of the 3 cases").never_says("Ready");

    folder.write("one/problem.yaml", "limits: [").write("two/submissions/accepted/no.sh", "tr 2 0");
    assert_eq!(sizes(&["--filter", "two/sample"], 0), ["two 1 3"]);
    assert_eq!(sizes(&["--filter", "two"], 1), ["two 3 3"]);
    assert_eq!(sizes(&["--filter", "two/secret/2"], 1), ["two 1 3"]);
}

#[test]
fn shards_of_a_contest_merge_into_the_result_of_one_run() {
    let folder = contest();
    folder.write("two/input_validators/v.viva", "x");
    let whole = folder.minos(&["verify", "--report", "json"]).exits(2).json();
    let shard = |which: &str, name: &str, code| {
        let report = format!("json={name}");
        folder.minos(&["verify", "--shard", which, "--report", &report]).exits(code);
    };
    [("1/3", "a", 0), ("2/3", "b", 2), ("3/3", "c", 0)]
        .into_iter()
        .for_each(|it| shard(it.0, it.1, it.2));
    let report = |files: &[&str]| folder.minos(&[&["report"], files].concat());
    assert_eq!(report(&["c", "b", "a", "--report", "json"]).exits(2).json(), whole);
    report(&["a", "b", "c"]).says("Not fully checked").says("1 of 2 problems ready");
    report(&["a", "c"]).exits(2).says("missing shard 2/3");
    report(&["a", "b", "b", "c"]).exits(2).says("is repeated");
    folder.write("one/submissions/accepted/echo.sh", "cat -");
    shard("2/3", "b", 2);
    report(&["a", "b", "c"]).exits(2).says("another version of one");

    for (which, report) in [("1/2", "json=a"), ("2/2", "json=b")] {
        folder.minos(&["verify", "-p", "one", "--shard", which, "--report", report]).exits(0);
    }
    assert_eq!(report(&["b", "a", "--report", "json"]).exits(0).json()["kind"], "verification");
}

#[test]
fn what_was_not_checked_is_no_clean_pass() {
    let folder = contest();
    let verify = || folder.minos(&["verify", "-p", "one"]);
    folder.write("one/submissions/accepted/Echo.zig", "?");
    verify().exits(0).says("Checked in part").never_says("Ready");
    std::fs::remove_file(folder.path("one/submissions/accepted/echo.sh")).unwrap();
    verify().exits(2).says("Not fully checked");
    for (name, said) in [("input_validators/v.viva", ".viva"), ("static_validator/s.sh", "static")]
    {
        let folder = contest();
        folder.write(&format!("one/{name}"), "x");
        folder.minos(&["verify"]).exits(2).says(said).says("1 of 2 problems ready");
    }
}

#[test]
fn a_link_may_leave_a_package_only_for_source_code() {
    let folder = contest();
    folder.write("shared/check.sh", "exit 42").write("shared/big.txt", "4\n");
    symlink("../../shared/check.sh", folder.path("one/input_validators/shared.sh")).unwrap();
    folder.minos(&["verify", "-p", "one"]).exits(0).says("another system will not have");
    for link in ["data/secret/4.in", "submissions/accepted/a.sh"] {
        let link = folder.path(&format!("two/{link}"));
        symlink(folder.path("shared/big.txt"), &link).unwrap();
        let judge = ["judge", "-p", "two", "--filter", "sample"];
        let ran = folder.minos(&[&judge[..], &["--", "cat"]].concat());
        ran.exits(2).says("big.txt, which is outside the package");
        folder.minos(&[&judge[..], &["--allow-read", "shared", "--", "cat"]].concat()).exits(0);
        std::fs::remove_file(link).unwrap();
    }
}

#[test]
fn domjudges_folders_tags_and_entry_points_count() {
    let folder = contest();
    for (name, text) in [
        ("compiler_error/bad.c", "int main( {"),
        ("no_output/quiet.sh", "true"),
        ("multiple/either.sh", "# @EXPECTED_RESULTS@: CORRECT, RUN-ERROR\nexit 1"),
        ("accepted/pair/a.sh", "echo 0"),
        ("accepted/pair/b.sh", "cat"),
        ("../submissions.json", r#"{"submissions/accepted/pair/": {"entry_point": "b.sh"}}"#),
    ] {
        folder.write(&format!("one/submissions/{name}"), text);
    }
    symlink(
        "../echo.sh",
        folder
            .write("one/submissions/accepted/linked/notes.txt", "")
            .path("one/submissions/accepted/linked/a.sh"),
    )
    .unwrap();
    if crate::support::have("gcc") {
        folder.minos(&["verify", "-p", "one"]).exits(0).says("7 solutions");
        folder.write("one/submissions/multiple/either.sh", "# @EXPECTED_RESULTS@: CORRECT\necho 0");
        folder.minos(&["verify", "-p", "one"]).exits(1).says("either.sh: expected AC");
    }
}

#[test]
fn a_listed_time_limit_that_cannot_be_read_is_refused() {
    let folder = contest();
    folder.write("problems.yaml", "- id: one\n  time_limit: 2,5\n");
    folder.minos(&["verify", "-p", "one"]).exits(2).says("`time_limit` of `one`");
}
