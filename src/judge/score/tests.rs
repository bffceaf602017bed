use super::*;

/// Each word is `ID`, with `+GROUP` for a further group, and ends in `!` if the case failed.
fn results(cases: &str) -> Vec<CaseResult> {
    let result = |word: &str| {
        let mut names = word.trim_end_matches('!').split('+');
        let id = names.next().unwrap();
        serde_json::from_value(serde_json::json!({
            "id": id, "group": id.split_once('/').map_or("", |(group, _)| group),
            "also_in": Vec::from_iter(names), "verdict": if word.ends_with('!') { "WA" } else { "AC" },
            "cpu_ms": 0, "wall_ms": 0, "memory_kib": 0, "message": "",
        }))
    };
    cases.split(' ').map(|word| result(word).unwrap()).collect()
}

fn group(name: &str, points: f64, aggregate: Aggregate, requires: &[&str]) -> Part {
    Part {
        name: name.to_owned(),
        aggregate,
        points: Some(points),
        case_worth: Some(points),
        requires: requires.iter().map(|&name| name.to_owned()).collect(),
        ..Part::default()
    }
}

fn subtasks() -> Scheme {
    Scheme {
        parts: vec![
            Part { case_worth: Some(0.0), ..Part::default() },
            group("a", 10.0, Aggregate::Min, &[]),
            group("b", 30.0, Aggregate::Average, &[]),
            group("c", 60.0, Aggregate::Min, &["a"]),
        ],
    }
}

#[test]
fn groups_earn_all_or_a_share_and_wait_for_those_that_they_require() {
    let score = |cases| subtasks().score(&results(cases)).score.unwrap();
    assert_eq!(score("a/1 a/2 b/1 b/2 c/1"), 100.0);
    assert_eq!(score("a/1 a/2 b/1! b/2 c/1"), 85.0);
    assert_eq!(score("a/1 a/2! b/1 b/2 c/1"), 30.0);
}

#[test]
fn a_case_counts_in_each_of_its_groups() {
    let scored = subtasks().score(&results("a/1 b/1+c! b/2 c/1"));
    assert_eq!((scored.score, scored.max_score), (Some(25.0), 100.0));
    assert_eq!(Vec::from_iter(scored.groups.iter().map(|group| group.total)), [1, 2, 2]);
    // It is withheld in the group that waits, and still counts in the other.
    assert_eq!(subtasks().score(&results("a/1! c/1+b")).score, Some(30.0));

    let shown_only = Part { name: "b".to_owned(), transparent: true, ..Part::default() };
    let unscored = Scheme { parts: vec![Part::share_of_cases(CheckerScores::Ignored), shown_only] };
    assert_eq!(unscored.score(&results("a/1+b a/2!")).score, Some(50.0));
}

#[test]
fn skipped_cases_and_expected_failures_count_for_nothing() {
    let mut cases = results("b/1 b/2! b/3");
    cases[1].xfail = Some("known".to_owned());
    (cases[2].verdict, cases[2].skip) = (Verdict::Skip, Some("slow".to_owned()));
    let scored = subtasks().score(&cases);
    assert_eq!((scored.verdict, scored.score), (Verdict::Ac, Some(30.0)));
    assert_eq!(subtasks().score(&cases[1..]).verdict, Verdict::Ac);
    assert_eq!(subtasks().score(&cases[2..]).verdict, Verdict::Skip);
}

#[test]
fn full_marks_beside_a_failure_are_explained() {
    let scored = subtasks().score(&results("a/1 b/1 c/1 stress/1!"));
    assert_eq!((scored.verdict, scored.score), (Verdict::Wa, Some(100.0)));
    assert!(scored.warnings[0].contains("`stress` has no points"));
}
