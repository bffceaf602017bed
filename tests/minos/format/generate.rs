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
    // A seed gives the same data on every machine.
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
    (folder.minos(&["verify", "--filter", "small"]).exits(0))
        .says("no case of the group small reaches")
        .never_says("no case reaches");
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

/// A reference that says whether its input holds a word which chance would not spell.
const FINDS_A_WORD: &str = "read s; case $s in *\"lantern\"*) echo YES;; *) echo NO;; esac";

#[test]
fn cases_follow_the_reference_whatever_the_number_of_jobs() {
    let made = ["-j1", "-j3"].map(|jobs| {
        let folder = Folder::new();
        let config = "format = 1\nseed = 4\nreference = 'find.sh'\ninput_format = 's[1..40] of \"a-z\"'\n\
                      [[group]]\nname = 'all'\ngenerate = [{ count = 14 }]";
        folder.write("judge.toml", config).write("find.sh", FINDS_A_WORD);
        folder.minos(&["generate", jobs]).exits(0);
        folder.minos(&["verify"]).exits(0).never_says("always prints");
        let case = |number| ["in", "ans"].map(|it| folder.read(&format!("cases/all/{number:02}.{it}")));
        Vec::from_iter((1..=14).map(case))
    });
    assert_eq!(made[0], made[1]);
    assert!(made[0].iter().any(|[_, answer]| answer == "YES\n"));
}

#[test]
fn a_reference_that_fails_on_a_candidate_is_shown_with_that_input() {
    let folder = Folder::new();
    let config = "format = 1\nreference = 'frail.sh'\ninput_format = 'n in 1..1e9'\n\
                  [[group]]\nname = 'all'\ngenerate = [{ count = 10 }]";
    folder.write("judge.toml", config).write("frail.sh", "read n; [ $n != 777 ] && echo $n");
    folder.case("sample/1", "777\n", "777\n");
    folder
        .minos(&["generate"])
        .exits(2)
        .says("all/10: the reference frail.sh got RE")
        .says("    777");
}

#[test]
fn verify_warns_of_a_group_that_a_constant_output_passes() {
    let folder = Folder::new();
    let groups = "[[group]]\nname = 'flat'\npoints = 30\n[[group]]\nname = 'mixed'\npoints = 30\n\
                  [[group]]\nname = 'later'\npoints = 40\nrequires = ['mixed']";
    let top = "format = 1\nreference = 'find.sh'\nchecker = { kind = 'tokens' }";
    folder.write("judge.toml", format!("{top}\n{groups}")).write("find.sh", FINDS_A_WORD);
    for (id, input, answer) in [
        ("flat/1", "a\n", "NO\n"),
        ("flat/2", "b\n", "NO \n"),
        ("mixed/1", "c\n", "NO\n"),
        ("mixed/2", "lantern\n", "YES\n"),
        ("later/1", "d\n", "NO\n"),
        ("later/2", "e\n", "NO\n"),
    ] {
        folder.case(id, input, answer);
    }
    (folder.minos(&["verify"]).exits(0))
        .says("a program that always prints `NO` passes the group flat")
        .never_says("passes the group mixed")
        .never_says("passes the group later");
}

#[test]
fn cases_from_an_earlier_generator_stay_until_they_are_renewed() {
    let folder = problem("[[group]]\nname = 'all'\ngenerate = [{ count = 4 }]");
    // Another seed and a record with no version stand for what an earlier release wrote.
    folder.minos(&["generate", "--seed", "99"]).exits(0);
    let record = folder.read("cases/.minos-generated");
    assert!(record.contains("\ngenerator 2\n"));
    folder.write("cases/.minos-generated", record.replace("generator 2\n", ""));
    let stored = folder.read("cases/all/03.in");

    let step = "`minos generate --renew` replaces it";
    folder
        .minos(&["generate", "--check"])
        .exits(1)
        .says("generator for input formats has changed")
        .says(step);
    folder.minos(&["verify"]).exits(0).says(step);
    folder.write("cases/all/mine.in", "2\n20 22\n");
    for _ in 0..2 {
        folder.minos(&["generate"]).exits(0).says(step);
    }
    assert_eq!(
        (folder.read("cases/all/03.in"), folder.read("cases/all/mine.ans")),
        (stored.clone(), "42\n".into())
    );

    folder.minos(&["generate", "--renew"]).exits(0).never_says(step);
    assert_ne!(folder.read("cases/all/03.in"), stored);
    folder.minos(&["generate", "--check"]).exits(0);
}

#[test]
fn thirty_cases_take_few_runs_of_the_reference_and_fewer_on_heavy_inputs() {
    let folder = Folder::new();
    let config = "format = 1\nseed = 1\nreference = 'log.sh'\ninput_format = 'n in 1..40; a[n] in 1..1e9'\n\
                  [[group]]\nname = 'all'\ngenerate = [{ count = 30 }]";
    let log = format!(
        "read n; read a b; echo $n >>'{}'; echo $((a / 7654321))",
        folder.path("log").display()
    );
    folder.write("judge.toml", config).write("log.sh", log);
    folder.minos(&["generate", "--sandbox", "off"]).exits(0);
    let sizes = Vec::from_iter(folder.read("log").lines().map(|it| it.parse::<u32>().unwrap()));
    assert!((200..=330).contains(&sizes.len()), "{}", sizes.len());
    assert!((5..=60).contains(&sizes.iter().filter(|&&n| n > 20).count()), "{sizes:?}");
}
