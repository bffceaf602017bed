use super::{STABLE, case, figures, judge_cat, package};
use crate::support::Folder;

#[test]
fn the_default_grader_has_all_its_modes() {
    let modes = [
        ("on_reject: continue", [20.0, 30.0]),
        ("on_reject: break", [10.0, 30.0]),
        ("on_reject: continue\nreject_score: 1", [21.0, 30.0]),
        ("on_reject: continue\ngrader_flags: avg", [6.67, 10.0]),
        ("on_reject: break\ngrader_flags: avg", [5.0, 10.0]),
        ("on_reject: continue\ngrader_flags: max min", [0.0, 10.0]),
        ("on_reject: continue\ngrader_flags: min max", [10.0, 10.0]),
    ];
    for (keys, expected) in modes {
        let folder = package("type: scoring", "secret/g/1 secret/g/2! secret/g/3");
        folder
            .write("data/testdata.yaml", "accept_score: 10")
            .write("data/secret/g/testdata.yaml", keys);
        assert_eq!(figures(&judge_cat(&folder, &[]).exits(1).json()), expected, "{keys}");
    }
}

#[test]
fn a_groups_verdict_mode_decides_whether_judging_goes_on() {
    for (flags, score) in
        [("first_error", 1.0), ("always_accept", 2.0), ("accept_if_any_accepted", 2.0)]
    {
        let folder = package("type: scoring", "secret/a/1 secret/a/2! secret/b/1");
        folder.write("data/secret/a/testdata.yaml", format!("grader_flags: {flags}"));
        assert_eq!(figures(&judge_cat(&folder, &[]).json()), [score, 3.0], "{flags}");
    }
}

#[test]
fn an_ignored_sample_counts_for_neither_verdict_nor_score() {
    let folder = package("type: scoring", "sample/1! sample/2 secret/1");
    folder.write("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
    assert_eq!(figures(&judge_cat(&folder, &[]).exits(0).json()), [1.0, 1.0]);
    judge_cat(&folder, &["--filter", "sample"]).exits(1);
}

fn subtasks(ids: &str) -> Folder {
    let folder = package(&format!("{STABLE}type: scoring"), ids);
    folder
        .write("data/secret/a/test_group.yaml", "max_score: 20")
        .write("data/secret/b/test_group.yaml", "max_score: 30\nscore_aggregation: sum")
        .write(
            "data/secret/c/test_group.yaml",
            "max_score: 50\nscore_aggregation: min\nrequire_pass: [sample, secret/a]",
        );
    folder
}

#[test]
fn groups_of_2025_aggregate_and_require() {
    let score = |ids, flags| figures(&judge_cat(&subtasks(ids), flags).json());
    assert_eq!(
        score("sample/1 secret/a/1 secret/b/1 secret/b/x/2! secret/c/1", &[]),
        [85.0, 100.0]
    );
    assert_eq!(score("sample/1 secret/a/1 secret/a/2! secret/b/1 secret/c/1", &[]), [30.0, 100.0]);
    assert_eq!(score("sample/1! secret/a/1 secret/b/1 secret/c/1", &[]), [50.0, 100.0]);
    assert_eq!(
        score("secret/a/1 secret/b/1 secret/b/2 secret/c/1", &["--filter", "secret/b/1"]),
        [15.0, 15.0]
    );
}

#[test]
fn a_drafts_scoring_map_is_read_too() {
    let folder =
        package("problem_format_version: 2023-07-draft\ntype: scoring", "secret/a/1 secret/b/1!");
    folder.write("data/secret/a/testdata.yaml", "scoring: { score: 30, aggregation: min }");
    assert_eq!(figures(&judge_cat(&folder, &[]).json()), [30.0, 100.0]);
}

#[test]
fn a_validators_score_counts_within_its_bounds() {
    // The answer names the file to write, and the score.
    let validator = "read -r file score <\"$2\"; echo \"$score\" >\"$3/$file.txt\"; exit 42\n";
    let stable = format!("{STABLE}type: scoring");
    let legacy = "type: scoring\nvalidation: custom score";
    let rows = [
        (stable.as_str(), "", "score 12.345", Some(12.345)),
        (&stable, "", "score_multiplier 0.25", Some(25.0)),
        (&stable, "", "score 101", None),
        (&stable, "score_aggregation: pass-fail", "score 1", None),
        (&stable, "max_score: unbounded", "score 500", Some(500.0)),
        (&stable, "max_score: unbounded", "other 1", None),
        (legacy, "", "score 500", Some(500.0)),
        (legacy, "range: 0 100", "score 500", None),
        (legacy, "", "other 1", None),
    ];
    for (metadata, keys, answer, score) in rows {
        let folder = package(metadata, "");
        case(&folder, "secret/1", "", answer);
        folder
            .write("output_validators/v.sh", validator)
            .write("data/secret/test_group.yaml", keys);
        let result = judge_cat(&folder, &[]).exits(if score.is_some() { 0 } else { 2 }).json();
        assert_eq!(result["score"].as_f64(), score, "{keys}: {answer}");
    }
}
