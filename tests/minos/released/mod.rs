//! What users stored with the first release opens whole. That release wrote all that is generated
//! in `files`, which must never be made again.

use serde_json::Value;

use crate::support::{Folder, repository};

fn stored() -> Folder {
    let folder = Folder::new();
    folder.copy(&repository("tests/minos/released/files"), ".");
    folder
}

/// The verdict and score of a run, of its groups and of its cases.
fn outcome(result: &Value) -> Vec<Value> {
    let parts = ["groups", "cases"].map(|key| result[key].as_array().unwrap());
    let all = [result].into_iter().chain(parts.into_iter().flatten());
    all.flat_map(|part| ["id", "verdict", "score", "max_score"].map(|key| part[key].clone()))
        .collect()
}

#[test]
fn a_problem_keeps_its_data_and_its_record_of_generated_files() {
    let folder = stored();
    folder.minos(&["generate", "--check"]).exits(0).says("up to date");
    // The record must still tell a generated file from one that a person edited.
    folder.write("cases/large/01.in", "5\n").write("gen.sh", "echo $(($1 % $2 + 2))\n");
    folder.minos(&["generate"]).exits(0);
    assert_eq!(folder.read("cases/large/01.in"), "5\n");
    assert_ne!(folder.read("cases/small/01.in"), stored().read("cases/small/01.in"));
}

#[test]
fn a_result_its_shards_and_a_new_run_agree() {
    let folder = stored();
    let saved = outcome(&serde_json::from_str(&folder.read("result.json")).unwrap());
    for command in ["judge partial.sh", "report result.json", "report shard-1.json shard-2.json"] {
        let words = Vec::from_iter(command.split(' ').chain(["--report", "json"]));
        assert_eq!(outcome(&folder.minos(&words).exits(1).json()), saved, "{command}");
    }
}

#[test]
fn a_baseline_still_tells_old_failures_from_new_ones() {
    let folder = stored();
    let changes = |program| {
        let result =
            folder.minos(&["judge", program, "--baseline", "result.json", "--report", "json"]);
        let changes = result.json()["baseline"]["changes"].as_array().unwrap().clone();
        // The baseline's times come from another machine.
        let kinds = changes.iter().map(|change| change["kind"].as_str().unwrap().to_owned());
        kinds.filter(|kind| kind != "slower" && kind != "larger").collect::<Vec<_>>()
    };
    assert_eq!(changes("partial.sh"), ["still_failing"]);
    assert_eq!(changes("right.sh"), ["fixed"]);
    assert_eq!(changes("gen.sh")[0], "newly_failing");
}

#[test]
fn a_graded_folder_is_shown_and_graded_again_alike() {
    let folder = stored();
    let grades = |out: &str| {
        let text = folder.read(&format!("{out}/grades.csv"));
        text.lines()
            .map(|row| row.split(',').take(8).collect::<Vec<_>>().join(","))
            .collect::<Vec<_>>()
    };
    let before = grades("graded");
    folder.minos(&["report", "graded/results.json", "--out", "shown"]).exits(0);
    folder.minos(&["grade", "class", "--out", "graded"]).exits(0).never_says("kept-");
    assert_eq!([grades("shown"), grades("graded")], [before.clone(), before]);
}
