//! Many students fail only in the text around the right values.

use super::{grade, verdicts};
use crate::support::Folder;

fn class(answers: [&str; 2], programs: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.case("1", "1\n", answers[0]).case("2", "4\n", answers[1]);
    for (number, program) in programs.iter().enumerate() {
        folder.write(&format!("class/s{number}.sh"), format!("read n; echo \"{program}\"\n"));
    }
    folder
}

#[test]
fn the_checker_that_is_named_accepts_them_and_no_wrong_value() {
    for (answers, programs) in [
        (["2\n", "8\n"], ["Number? $((n * 2))", "Twice is $((n * 2)).", "Twice is -$((n * 2))"]),
        (
            ["Enter 1 number > 2 is twice\n", "Enter 1 number > 8 is twice\n"],
            ["Number: $((n * 2)) is twice", "$((n * 2)) is twice", "Enter 1 number > $n is twice"],
        ),
    ] {
        let folder = class(answers, &programs);
        let ran = grade(&folder, &[]);
        ran.exits(0).says("2 of 3 students fail only in the text around the right values");
        grade(&folder, &[]).says("3 unchanged").says("2 of 3 students fail only");
        let checker = ran.stderr[ran.stderr.find("checker = ").unwrap()..].lines().next().unwrap();
        folder.write("judge.toml", format!("format = 1\n{checker}\n"));
        grade(&folder, &[]).exits(0).never_says("fail only");
        assert_eq!(verdicts(&folder), "s0=AC s1=AC s2=WA");
    }
}

#[test]
fn words_that_differ_between_answers_are_values() {
    let folder = class(["odd 1\n", "even 4\n"], &["odd $n", "even $n", "$n"]);
    grade(&folder, &[]).exits(0).never_says("fail only");
}

#[test]
fn a_stray_value_in_some_cases_is_no_wording() {
    let folder = class(["1\n", "4\n"], &["$n $(test $n = 1 && echo 0)"; 3]);
    grade(&folder, &[]).exits(0).never_says("fail only");
    assert_eq!(verdicts(&folder), "s0=WA s1=WA s2=WA");
}
