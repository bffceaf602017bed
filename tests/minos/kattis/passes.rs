use super::{STABLE, case, package};
use crate::support::Folder;

/// The first pass encodes a number, and the second must restore it from the code alone. The number
/// waits in a folder within the feedback folder, and the score is given in the first pass.
const REFEREE: &str = r#"read step n < $1
case $0 in *talk*) echo $step $n ;; esac
read said
case $step in
    encode) mkdir -p $3/kept; echo $n > $3/kept/n; echo decode $said > $3/nextpass.in; exit 42 ;;
    decode) [ "$said" = "$(cat $3/kept/n)" ] && exit 42; exit 43 ;;
esac
"#;
const RIGHT: &str = "read step n; echo $((-n))";
/// Tries to leave the number for itself in each place where it may write.
const CHEAT: &str = "read step n; for f in kept $HOME/kept $TMPDIR/kept; do
    if [ $step = encode ]; then echo $n > $f; else cat $f; fi; done 2>/dev/null; echo 0";

#[test]
fn a_multi_pass_package_is_judged_and_verified() {
    let (checked, talking) = ("type: multi-pass", "type: [interactive, multi-pass]");
    for (metadata, name) in [
        (format!("{STABLE}{checked}"), "check.sh"),
        (format!("{STABLE}{talking}"), "talk.sh"),
        ("validation: custom multi-pass".to_owned(), "check.sh"),
    ] {
        let folder = package(&metadata, "");
        case(&folder, "secret/1", "encode 7\n", "");
        let referee = format!("output_validator/{name}");
        folder.write(&referee, REFEREE).write(".timelimit", "5");
        folder.write("submissions/accepted/right.sh", RIGHT);
        folder.write("submissions/wrong_answer/cheat.sh", CHEAT);
        folder.minos(&["verify"]).exits(0).says("2 solutions").never_says("accepts garbage");
        folder.minos(&["judge", "submissions/wrong_answer/cheat.sh"]).exits(1).says("pass 2: ");

        let judge = || folder.minos(&["judge", "submissions/accepted/right.sh"]);
        folder.write(&referee, REFEREE.replace("decode $said", "encode $said"));
        judge().exits(2).says("more than 2 passes").says("validation_passes");
        folder.write(&referee, REFEREE.replace("nextpass.in; exit 42", "nextpass.in; exit 43"));
        judge().exits(2).says("and yet wrote nextpass.in");
    }
}

#[test]
fn a_multi_pass_problem_is_generated_stressed_and_exported() {
    for (table, name) in [("checker", "check.sh"), ("interactor", "talk.sh")] {
        let folder = Folder::new();
        let scored = REFEREE.replace("mkdir", "echo 1 > $3/score.txt; mkdir");
        folder.write(name, scored).write("right.sh", RIGHT).write("cheat.sh", CHEAT);
        folder.write("gen.sh", "echo encode $(($1 % 100000 + 1))").write(
            "judge.toml",
            format!(
                "format = 1\nseed = 1\nreference = 'right.sh'\n[{table}]\nprogram = '{name}'\npasses = 2
                [[group]]\nname = 'all'\npoints = 30\ngenerate = [{{ run = 'gen.sh {{seed}}', count = 2 }}]
                [[solution]]\npath = 'cheat.sh'\nexpect = 'WA'"
            ),
        );
        folder.minos(&["generate"]).exits(0);
        folder.minos(&["verify"]).exits(0);
        folder.minos(&["stress", "right.sh", "--tries", "3"]).exits(0);
        folder.minos(&["stress", "cheat.sh", "--tries", "3"]).exits(1).says("pass 2: ");
        folder.minos(&["export", "kattis", "--out", "old"]).exits(2).says("--format 2025-09");
        folder.minos(&["export", "kattis", "--format", "2025-09", "--out", "new"]).exits(0);
        let result = folder.minos(&["verify", "-p", "new", "--report", "json"]).exits(0).json();
        assert_eq!(result["solutions"][0]["score"], 30.0, "{result}");
        assert_eq!(result["solutions"][1]["verdict"], "WA");
    }
}

#[test]
fn endless_questions_to_a_slow_interactor_are_the_programs_time_out() {
    let folder = Folder::new();
    folder.case("1", "", "").write("talk.sh", "while echo more; read reply; do sleep 0.1; done");
    folder.write("judge.toml", "format = 1\n[interactor]\nprogram = 'talk.sh'");
    let ran = folder.minos(&["judge", "-j1", "--no-explain", "--", "cat"]);
    ran.exits(1).says("TLE").says("was still asking");
}
