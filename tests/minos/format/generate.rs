//! `generate` and `verify`.

use super::problem;
use crate::support::Folder;

const GROUPS: &str = "[[group]]\nname = 'small'\nbounds = { n = '1..5' }\ngenerate = [{ count = 10 }]\n\
                      [[group]]\nname = 'large'\ngenerate = [{ count = 4 }, { count = 6 }]\n";

fn inputs(folder: &Folder, group: &str) -> Vec<String> {
    (1..=10).map(|number| folder.read(&format!("cases/{group}/{number:02}.in"))).collect()
}

#[test]
fn groups_get_repeatable_cases_within_their_bounds() {
    let (folder, again) = (problem(GROUPS), problem(&GROUPS.replace("10", "12")));
    folder.minos(&["generate", "-j2"]).exits(0).never_says("duplicates");
    again.minos(&["generate", "-j1"]).exits(0);
    for (group, most) in [("small", 5), ("large", 300)] {
        let made = inputs(&folder, group);
        let sizes = made.iter().map(|it| it.lines().next().unwrap().parse::<u32>().unwrap());
        assert_eq!((sizes.clone().min(), sizes.max()), (Some(1), Some(most)));
        assert_eq!(made, inputs(&again, group));
    }
    // What users have stored must come out the same in every release.
    assert_eq!(
        inputs(&folder, "small")[2],
        "5\n556250497 530294882 517756367 37708968 826474317\n"
    );
    folder.minos(&["verify"]).exits(0).never_says("reaches").never_says("validator");

    folder.write("cases/small/mine.in", "6\n1 2 3 4 5 6\n").write("cases/large/mine.in", "1\n1 \n");
    (folder.minos(&["generate"]).exits(2))
        .says("in the group small, line 1: n is 6, above its upper bound 5")
        .says("line 2: expected the end of the line after a, found a space");
}

#[test]
fn verify_names_the_bounds_that_each_group_misses_and_sees_a_changed_one() {
    let groups = "[[group]]\nname = 'small'\nbounds = { n = '1..3', a = '0..9' }\n";
    let folder = problem(groups);
    folder.write("cases/small/1.in", "2\r\n0 9\r\n").write("cases/other/1.in", "1\n7\n");
    folder.minos(&["generate"]).exits(0);
    (folder.minos(&["verify"]).exits(0))
        .says("no case of the group small reaches these bounds: n = 1, n = 3\n")
        .says("no case reaches these bounds: n = 300, a = 1e9\n");
    folder.write("judge.toml", folder.read("judge.toml").replace("0..9", "0..8"));
    folder.minos(&["generate"]).exits(2).says("a[2] is 9, above its upper bound 8");
    folder.minos(&["verify"]).exits(1).says("a[2] is 9, above its upper bound 8");
}

#[test]
fn a_validator_program_picks_among_the_draws() {
    let folder =
        problem("validator = 'odd.sh'\n[[group]]\nname = 'all'\ngenerate = [{ count = 10 }]");
    folder.write("odd.sh", "read n; [ $((n % 2)) = 1 ]").minos(&["generate"]).exits(0);
    assert!(
        inputs(&folder, "all").iter().all(|it| it
            .lines()
            .next()
            .unwrap()
            .ends_with(['1', '3', '5', '7', '9']))
    );
    folder.write("odd.sh", "echo never >&2; exit 1");
    folder.minos(&["generate"]).exits(2).says("that the validator accepts (odd.sh: never)");
}

#[test]
fn a_faulty_format_or_bound_is_shown_in_its_place() {
    let group = "input_format = 'n in 1..9'\n[[group]]\nname = 'g'\n";
    for (keys, place, fault) in [
        (
            "input_format = \"\"\"\nn in 1..9\n  a[m] in 1..9\n\"\"\"",
            "judge.toml:4:5",
            "`m` is used before it is read",
        ),
        (
            "input_format = \"s[1] of \\\"ab\\\"; n in 5..1\"",
            "judge.toml:2:33",
            "no value of `n` fits",
        ),
        (
            "input_format = 'n in 1..4, m in 7..9; graph n m simple'",
            "judge.toml:2:39",
            "too many edges",
        ),
        ("input_format = 'n in 1..1e12; a[n] in 1..9'", "judge.toml:2:31", "past the limit"),
        (&format!("{group}bounds = {{ m = '1..2' }}"), "judge.toml:5:16", "no bounds for `m`"),
        (
            &format!("{group}bounds = {{ n = [1, 2] }}"),
            "judge.toml:5:16",
            "write the range as text",
        ),
        (
            "[[group]]\nname = 'g'\nbounds = { n = '1..2' }",
            "judge.toml:4:10",
            "narrow an `input_format`",
        ),
    ] {
        let folder = Folder::new();
        folder.write("judge.toml", format!("format = 1\n{keys}\n"));
        folder.minos(&["generate"]).exits(2).says(place).says(fault);
    }
}
