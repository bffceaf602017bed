use super::{case, package};
use crate::support::{Folder, Ran, have};

/// The validator and the checker each read a file that no setting names.
fn checked() -> Folder {
    let folder = package("validation: custom", "");
    case(&folder, "secret/1", "1\n", "1\n");
    case(&folder, "secret/2", "2\n", "2\n");
    let check = format!("cmp -s - $2 && exit $(cat {}); exit 43", folder.path("code").display());
    folder.write("output_validators/check.sh", check).write("code", "42").write(".timelimit", "5");
    folder.write("input_validators/v.sh", "grep -qxf digits && exit 42; exit 43");
    folder.write("digits", "1\n2\n").write("submissions/accepted/echo.sh", "cat");
    folder
}

fn reused(ran: &Ran) -> usize {
    let count = ran.stderr.split_once("reused ").and_then(|(_, rest)| rest.split_once(' '));
    count.map_or(0, |(count, _)| count.parse().unwrap())
}

#[test]
fn a_second_check_repeats_no_run_and_gives_the_same_result() {
    let folder = checked();
    folder.write(
        "submissions/accepted/clock.sh",
        "i=0; while [ $((i += 1)) -lt 3000 ]; do :; done; cat",
    );
    let verify = |flags: &[&str]| {
        let ran = folder.minos(&[&["verify", "--report", "json=result.json"], flags].concat());
        (reused(ran.exits(0)), folder.read("result.json"))
    };
    let (first, second) = (verify(&[]), verify(&[]));
    // The times are in the result, and no two runs take the same.
    assert_eq!((first.0, &first.1), (0, &second.1));
    folder.write("submissions/accepted/echo.sh", "cat -");
    assert_eq!(verify(&[]).0, second.0 - 2);
    assert_eq!(verify(&["--force"]).0, 0);
}

#[test]
fn every_change_misses_the_records() {
    let folder = checked();
    let verify = |flags: &[&str]| folder.minos(&[&["verify"], flags].concat());
    for (name, text) in [
        ("data/secret/2.in", "3\n"),
        ("data/secret/2.ans", "3\n"),
        ("digits", "1\n"),
        ("code", "43"),
        ("input_validators/v.sh", "exit 43"),
        ("output_validators/check.sh", "exit 43"),
        ("submissions/accepted/echo.sh", "tr 2 3"),
    ] {
        verify(&[]).exits(0);
        let old = folder.read(name);
        folder.write(name, text);
        verify(&[]).exits(1);
        folder.write(name, old);
    }
    verify(&[]).exits(0);
    verify(&["--output-limit", "1B"]).exits(1).says("OLE");
}

#[test]
fn only_a_time_out_that_load_cannot_explain_is_kept() {
    if !have("gcc") {
        return;
    }
    let burning = |ms: u32| {
        format!(
            "#include <time.h>\nint main(void) {{ while (clock() < {ms} * (CLOCKS_PER_SEC / 1000)) {{}} }}"
        )
    };
    let folder = package("", "secret/1 secret/2 secret/3");
    let verify = || folder.write(".timelimit", "0.2").minos(&["verify", "--report", "json"]);
    let both = |code| [0, 1].map(|_| verify().exits(code).json())[..].to_vec();
    folder.write("submissions/time_limit_exceeded/slow.c", burning(100_000));
    let far = both(0);
    assert_eq!(far[0], far[1]);
    assert_eq!(far[0]["solutions"][0]["groups"][0]["skipped"], 2);

    folder.write("submissions/time_limit_exceeded/slow.c", burning(230));
    verify().exits(0).says("is loose");
    let near = both(0);
    assert_ne!(near[0]["timing"], near[1]["timing"], "a narrow time-out is measured again");
}

#[test]
fn a_format_from_a_flag_is_never_answered_from_the_records() {
    let folder = checked();
    folder.minos(&["verify", "--input-format", "n in 1..2"]).exits(0);
    folder.minos(&["verify", "--input-format", "n in 1..1"]).exits(1).says("secret/2");
}

#[test]
fn a_right_solution_that_keeps_timing_out_is_given_up() {
    let folder = package("", "secret/1 secret/2 secret/3 secret/4 secret/5");
    folder.write("submissions/accepted/slow.sh", "for ((i = 0; i < 10000000; i++)); do :; done");
    let flags = ["verify", "-j1", "--time-limit", "50ms"];
    folder.minos(&flags).exits(1).says("TLE 3+").says("expected AC, but got TLE on secret/1");
}
