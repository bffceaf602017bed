use serde_json::Value;

use super::{configure, judge, with_cases};
use crate::support::Folder;

fn score(cases: &str, keys: &str, flags: &[&str]) -> [f64; 2] {
    let folder = with_cases(cases);
    configure(&folder, keys);
    figures(&judge(&folder, flags).json())
}

fn figures(result: &Value) -> [f64; 2] {
    ["score", "max_score"].map(|field| result[field].as_f64().unwrap())
}

#[test]
fn with_no_points_the_score_is_the_share_of_cases() {
    assert_eq!(score("a/1 b/1 c/1", "", &[]), [100.0, 100.0]);
    assert_eq!(score("a/1 b/1 c/1!", "", &[]), [66.67, 100.0]);
    assert_eq!(score("a/1 a/2 a/3! b/1", "group = [{ name = 'a' }]", &[]), [75.0, 100.0]);
}

#[test]
fn a_group_earns_all_or_each() {
    let groups =
        "group = [{ name = 'a', points = 30 }, { name = 'b', points = 70, scoring = 'each' }]";
    assert_eq!(score("a/1 a/2! b/1 b/2", groups, &[]), [70.0, 100.0]);
    assert_eq!(score("a/1 a/2 b/1 b/2! c/1!", groups, &[]), [65.0, 100.0]);
    assert_eq!(score("a/1 a/2 b/1 b/2!", groups, &["--filter", "a"]), [30.0, 30.0]);
}

#[test]
fn full_points_are_exact() {
    let groups =
        "group = [{ name = 'a', points = 0.1, scoring = 'each' }, { name = 'b', points = 0.2 }]";
    assert_eq!(score("a/1 a/2 a/3 b/1", groups, &[]), [0.3, 0.3]);
    let groups = "group = [{ name = 'a', points = 99.999 }, { name = 'b', points = 0.001 }]";
    assert_eq!(score("a/1 b/1!", groups, &[]), [99.99, 100.0]);
}

#[test]
fn a_failure_withholds_every_group_that_leads_back_to_it() {
    let groups = "group = [
        { name = 'c', points = 4, requires = ['b'] },
        { name = 'b', points = 2, requires = ['a'], scoring = 'each' },
        { name = 'a', points = 1 },
        { name = 'd', points = 8 },
    ]";
    let folder = with_cases("a/1! b/1 c/1 d/1");
    configure(&folder, groups);
    let result = judge(&folder, &[]).exits(1).json();
    assert_eq!(figures(&result), [8.0, 15.0]);
    assert_eq!(result["groups"][0]["note"], "requires b, which did not pass");
    assert_eq!(figures(&judge(&folder, &["--filter", "c"]).json()), [4.0, 4.0]);
}

#[test]
fn skipped_cases_earn_nothing() {
    let groups = "group = [{ name = 'a', points = 1 }, { name = 'b', points = 2 }]";
    assert_eq!(score("a/1! b/1", groups, &["--fail-fast", "-j", "1"]), [0.0, 3.0]);
}

/// Its checker writes each case's answer to `score.txt`.
fn with_scores(keys: &str, scores: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("check.sh", "cp \"$2\" \"$3/score.txt\"; exit 42\n");
    configure(&folder, &format!("checker.program = 'check.sh'\n{keys}"));
    for (index, score) in scores.iter().enumerate() {
        folder.case(&format!("a/{index}"), "", score);
    }
    folder
}

#[test]
fn a_checkers_score_is_a_share_of_its_case() {
    let each = "group = [{ name = 'a', points = 40, scoring = 'each' }]";
    let all = "group = [{ name = 'a', points = 40 }]";
    let score = |keys, scores| figures(&judge(&with_scores(keys, scores), &[]).json())[0];
    assert_eq!(score(each, &["1", "0.5"]), 30.0);
    assert_eq!(score(all, &["1", "0.5"]), 20.0);
    assert_eq!(score("checker.max_score = 10", &["10", "5"]), 75.0);
}

#[test]
fn a_judge_error_is_never_a_zero() {
    for (score, cause) in [("7", "max_score"), ("-1", "0 or more"), ("many", "not a score")] {
        let result = judge(&with_scores("", &["1", score]), &[]).exits(2).says(cause).json();
        assert_eq!((&result["verdict"], &result["score"]), (&"JE".into(), &Value::Null));
    }
}
