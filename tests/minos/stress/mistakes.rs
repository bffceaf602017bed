use super::{bfs_ending_in, changed_bfs, solution};
use crate::support::{Folder, repository};

fn named(folder: &Folder, program: &str) -> Option<String> {
    let cases = repository("cases").display().to_string();
    // A generous limit, so that only answers count.
    let args = ["judge", program, "--cases", &cases, "--time-limit", "20s", "--report", "json"];
    let args = [&args[..], &["--no-explain"]].concat();
    folder.minos(&args).exits(1).json()["mistake"]["name"].as_str().map(str::to_owned)
}

#[test]
fn shipped_solutions_get_their_own_mistake_or_none() {
    let silent = ["small_queue.py", "forty_steps.c", "ten_passes.c", "last_row.py"];
    let config = std::fs::read_to_string(repository("judge.toml")).unwrap();
    let config: toml::Table = config.parse().unwrap();
    let entries = config["solution"].as_array().unwrap().iter();
    for entry in entries.filter(|entry| matches!(entry["expect"].as_str(), Some("WA" | "RE"))) {
        let path = entry["path"].as_str().unwrap().strip_prefix("solutions/").unwrap();
        let has_detector = !silent.iter().any(|name| path.ends_with(name));
        let expected = entry["mistake"].as_str().filter(|_| has_detector);
        assert_eq!(named(&Folder::new(), &solution(path)).as_deref(), expected, "{path}");
    }
}

#[test]
fn other_forms_of_a_mistake_get_its_name() {
    let (state, no_way) = ("keeps state between mazes", "prints something else for no way through");
    let silent_on_no_way = r#"{ int n = fewest_steps(); if (n > 0) printf("%d\n", n); }"#;
    let kept_marks =
        [("memset(", "static int seen[10][10]; memset("), ("steps[r][c] != -1", "seen[r][c]++")];
    let forms = [
        (changed_bfs(&[("{0, 0, -1, 1}", "{0, 0, 1, 1}")]), "never goes left"),
        (changed_bfs(&[("c < 0 ||", "c <= 0 ||")]), "stays off the border"),
        (bfs_ending_in("return n + 1;"), "counts cells instead of steps"),
        (bfs_ending_in("return n < 0 ? tail : n;"), no_way),
        (changed_bfs(&[(r#"printf("%d\n", fewest_steps());"#, silent_on_no_way)]), no_way),
        (bfs_ending_in("static int best = 99; return best = n > 0 && n < best ? n : best;"), state),
        (changed_bfs(&kept_marks), state),
    ];
    for (folder, name) in forms {
        assert_eq!(
            named(&folder, "changed.c").as_deref(),
            Some(name),
            "{}",
            folder.read("changed.c")
        );
    }
}

#[test]
fn a_fault_that_is_none_of_the_known_ones_gets_no_name() {
    for value in ["16", "-1", "tail", "n + 2", "steps[8][7]", "n > 20 ? -1 : n"] {
        assert_eq!(
            named(&bfs_ending_in(&format!("return {value};")), "changed.c"),
            None,
            "{value}"
        );
    }
}
