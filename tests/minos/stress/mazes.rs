use serde_json::Value;

use super::{bfs_ending_in, changed_bfs, solution};
use crate::support::{Folder, Ran};

fn stress(folder: &Folder, program: &str, flags: &[&str]) -> Value {
    let fixed = ["stress", program, "--seed", "1", "--tries", "50000", "--report", "json"];
    folder.minos(&[&fixed, flags].concat()).exits(1).json()
}

fn mazes_in(result: &Value) -> usize {
    result["input"].as_str().unwrap().len() / 110
}

#[test]
fn a_right_program_passes_exactly_its_tries() {
    let args = ["stress", &solution("bfs.c"), "--tries", "777", "--report", "json"];
    let result = Folder::new().minos(&args).exits(0).json();
    assert_eq!(result["kind"], "stress");
    assert_eq!((&result["found"], &result["tried"]), (&false.into(), &777.into()));
}

#[test]
fn a_search_ends_when_its_time_is_up() {
    let args = ["stress", &solution("bfs.c"), "--time", "1ms"];
    Folder::new().minos(&args).exits(0).says("No failure").says("repeat with --seed");
}

#[test]
fn a_seed_finds_the_same_counterexample_with_any_jobs() {
    let folder = bfs_ending_in("return n == 60 ? 0 : n;");
    let [one, four] = ["1", "4"].map(|jobs| stress(&folder, "changed.c", &["-j", jobs]));
    assert!(one["tried"].as_u64().unwrap() > 30);
    assert_eq!(one, four);
}

#[test]
fn no_inner_wall_can_go_from_the_shrunk_maze() {
    let (folder, program) = (Folder::new(), solution("wrong/first_route.c"));
    let result = stress(&folder, &program, &[]);
    assert_eq!((mazes_in(&result), &result["verdict"]), (1, &"WA".into()));
    assert_eq!(result["mistake"], "finds a route, but not the shortest");
    let maze = result["input"].as_str().unwrap();
    let is_inner = |at: usize| (1..9).contains(&(at / 11)) && (1..9).contains(&(at % 11));
    for (at, _) in maze.match_indices('#').filter(|&(at, _)| is_inner(at)) {
        let opened = format!("{}.{}", &maze[..at], &maze[at + 1..]);
        let answer = Ran::with_stdin(folder.command(&["solve"]), &*opened).stdout;
        folder.case(&at.to_string(), opened, answer);
    }
    folder.minos(&["judge", &program]).exits(0);
}

#[test]
fn kept_state_comes_down_to_two_mazes() {
    let args = ["stress", &solution("wrong/stale_answer.c"), "--seed", "1", "--tries", "9999"];
    let ran = Folder::new().minos(&args);
    ran.exits(1).says("maze 2: expected -1, got 16").says("maze 2: no way through");
    ran.says("keeps state between mazes").never_says("maze 3");
}

#[test]
fn a_cap_on_mazes_comes_down_to_one_more() {
    let capped = "for (int i = 0; i < 50 && read_maze(); i++)";
    let result = stress(&changed_bfs(&[("while (read_maze())", capped)]), "changed.c", &[]);
    assert_eq!((mazes_in(&result), &result["mistake"]), (51, &"stops after 50 mazes".into()));
}

#[test]
fn a_crash_stays_a_crash_though_smaller_mazes_are_merely_wrong() {
    let folder = bfs_ending_in("if (maze[4][4] == '#') __builtin_trap(); return 0;");
    let result = stress(&folder, "changed.c", &[]);
    assert_eq!(result["verdict"], "RE");
    assert_eq!(result["input"].as_str().unwrap().matches('.').count(), 65);
}

#[test]
fn an_endless_loop_is_found_and_shrunk() {
    let folder = bfs_ending_in("for (volatile int lost = n < 0; lost;) {} return n;");
    let result = stress(&folder, "changed.c", &["--time-limit", "300ms"]);
    assert_eq!((mazes_in(&result), &result["verdict"]), (1, &"TLE".into()));
}

#[test]
fn save_adds_a_case_once_and_overwrites_nothing() {
    let (folder, program) = (Folder::new(), solution("wrong/row_wrap.c"));
    let save = || stress(&folder, &program, &["--save"])["saved"].as_str().unwrap().to_owned();
    let first = save();
    assert_eq!(save(), first);
    folder.minos(&["judge", &program]).exits(1);
    folder.minos(&["judge", &solution("bfs.c")]).exits(0);
    folder.write(&first, "edited");
    assert_ne!(save(), first);
    assert_eq!(folder.read(&first), "edited");
}

#[test]
fn a_program_that_does_not_build_is_no_pass() {
    let ran = changed_bfs(&[("int main", "int int main")]).minos(&["stress", "changed.c"]);
    ran.exits(2).says("cannot build");
}

#[test]
fn the_counterexample_of_a_program_with_two_faults_shows_the_named_one() {
    let zero_for_no_way = ("return steps[9][8];", "return steps[9][8] < 0 ? 0 : steps[9][8];");
    let folder = changed_bfs(&[("{0, 0, -1, 1}", "{0, 0, 1, 1}"), zero_for_no_way]);
    for seed in ["1", "2", "3", "4"] {
        let args = ["stress", "changed.c", "--seed", seed, "--report", "json"];
        let result = folder.minos(&args).exits(1).json();
        assert_eq!(result["mistake"], "never goes left");
        assert_ne!(result["expected"], "-1\n", "{seed}");
    }
}

#[test]
fn mazes_are_fed_only_where_nothing_shows_another_problem() {
    let folder = Folder::new();
    folder.write("sum.sh", "read a b; echo $((a + b))").write("echo.sh", "cat");
    for reference in ["sum.sh", "echo.sh"] {
        let ran = folder.minos(&["stress", "echo.sh", "--reference", reference]);
        ran.exits(2).says("give --generator").never_says("got RE");
    }
    let right = solution("bfs.c");
    folder.minos(&["stress", &right, "--reference", &right, "--tries", "10"]).exits(0);
    folder.case("1", "1 2\n", "3\n").minos(&["stress", "sum.sh"]).exits(2).says("give --generator");
}
