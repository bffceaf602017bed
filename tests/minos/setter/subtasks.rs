//! Groups with bounds of their own, cases in several groups, and expected scores.

use super::assert_findings;
use crate::support::Folder;

/// A number of at most 9 is `tiny`, and one of at most 99 is `big`, which also has the tiny cases.
fn subtasks(more: &str) -> Folder {
    let folder = Folder::new();
    let config = "format = 1\nseed = 1\nreference = 'right.sh'\n\
        validator = 'validate.sh --group {group} limits'\n[cases]\norder = 'groups'\n\
        [[group]]\nname = 'tiny'\npoints = 40\n\
        generate = [{ run = 'gen.sh 0 {index} {seed}', count = 2 }]\n\
        [[group]]\nname = 'big'\npoints = 60\ncases = ['tiny/*']\n\
        generate = [{ run = 'gen.sh 50 {index} {seed}', count = 2 }]\n";
    folder.write("judge.toml", format!("{config}{more}"));
    folder.write("gen.sh", "echo $(($1 + $2 * 4 - $3 % 4))\n");
    folder.write("right.sh", "read n; echo $((n * 2))\n");
    folder.write("limits", "tiny 1 9\nbig 1 99\n");
    folder.write(
        "validate.sh",
        "set -- $(grep \"^$2 \" $3); cat > in\n\
         [ $(wc -l < in) = 1 ] && grep -qxE '[0-9]{1,9}' in && [ $(cat in) -ge $2 ] &&\n\
         [ $(cat in) -le $3 ] || { echo out of range >&2; exit 1; }\n",
    );
    folder
}

#[test]
fn a_case_is_validated_for_each_of_its_groups_and_runs_once_in_their_order() {
    let folder = subtasks("");
    folder.write("limits", "tiny 1 9\nbig 10 99\n");
    let invalid = "in the group big, validate.sh: out of range";
    folder.minos(&["generate"]).exits(2).says("tiny/01").says(invalid);
    folder.write("limits", "tiny 1 9\nbig 1 99\n").minos(&["generate"]).exits(0);
    let judgement = folder.minos(&["judge", "--report", "json"]).exits(0).json();
    let cases = judgement["cases"].as_array().unwrap();
    let ids: Vec<_> = cases.iter().map(|case| case["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["tiny/01", "tiny/02", "big/01", "big/02"]);

    // What was valid before is not trusted once a file that the validator is given has changed.
    folder.write("limits", "tiny 1 9\nbig 10 99\n");
    folder.minos(&["generate"]).exits(2).says(invalid);
    folder.minos(&["verify"]).exits(1).says(&format!("cases/tiny/02.in is invalid: {invalid}"));
}

#[test]
fn a_case_that_runs_twice_is_made_once_and_is_no_duplicate() {
    let folder = subtasks("limits = { time = '7s' }\n");
    folder.write("cases/tiny/own.in", "9\n");
    folder.minos(&["generate"]).exits(0).never_says("duplicate");
    folder.minos(&["generate", "--check"]).exits(0);
    folder.minos(&["verify"]).exits(0).never_says("duplicate");
    folder.write("limits", "tiny 1 8\nbig 1 99\n");
    folder.minos(&["generate"]).exits(2).says("in the group tiny");
}

#[test]
fn a_solution_is_held_to_its_score() {
    let solution = |score: &str| format!("[[solution]]\npath = 'part.sh'\nscore = {score}\n");
    let scores = ["40", "[30, 50.5]", "{ tiny = 40, big = 0 }", "60", "{ big = [1, 60] }"];
    let folder = subtasks(&scores.map(solution).concat());
    folder.write("part.sh", "read n; echo $((n * 2 % 100))\n").minos(&["generate"]).exits(0);
    assert_findings(
        &folder,
        &[
            ("error", "part.sh: expected a score of 60, but it scored 40"),
            ("error", "part.sh: expected a score from 1 to 60 on big, but it scored 0"),
        ],
    );
    for bad in ["'40'", "[60, 30]", "-1", "nan"] {
        subtasks(&solution(bad)).minos(&["verify"]).exits(2).says("line 18: write it like 40");
    }
}

#[test]
fn stress_keeps_an_input_within_the_bounds_of_its_group() {
    let folder = subtasks("");
    folder.write("limits", "tiny 1 9\nbig 45 99\n");
    folder.write("wrong.sh", "read n; echo $((n * 2 % 40))\n");
    for flags in [&[][..], &["--generator", "gen.sh 70 1 {seed}"]] {
        let ran = folder.minos(&[&["stress", "wrong.sh", "--report", "json"], flags].concat());
        let found = ran.exits(1).json();
        let number: u32 = found["input"].as_str().unwrap().trim().parse().unwrap();
        assert!((45..=99).contains(&number), "{found}");
    }
    folder.write("judge.toml", "format = 1\nvalidator = 'validate.sh {grup}'\n");
    folder.minos(&["verify"]).exits(2).says("`{grup}` is no placeholder; write {group}");
}
