use super::solve::sample;
use crate::support::Folder;

#[test]
fn a_wrong_output_is_traced_to_its_maze() {
    let folder = Folder::new();
    folder.case("1", sample(), "16\n30\n");
    let outputs = [
        (r"16\n32\n", "maze 2: expected 30, got 32"),
        (r"16 32", "maze 2: expected 30, got 32"),
        (r"16 30", "maze 1: expected 16, got \"16 30\""),
        (r"16\n", "maze 2: expected 30, got nothing (the output ends after 1 of 2 answers)"),
        (r"", "maze 1: expected 16, got no output"),
        (r"16\n\n30\n", "maze 2: expected 30, got an empty line"),
        (r"\033[2J\377", r#"maze 1: expected 16, got "\x1b[2J\xff""#),
        (r"16\n30\n30\n", "expected no more after the answers to 2 mazes, got 30"),
    ];
    for (output, message) in outputs {
        let result = folder.minos(&["judge", "--report", "json", "--", "printf", output]).json();
        let case = &result["cases"][0];
        assert_eq!(case["message"], message);
        assert_eq!(case["detail"]["figure"].is_object(), message.starts_with("maze"));
    }
}

#[test]
fn another_problem_on_the_same_grids_gets_no_maze_explanation() {
    let folder = Folder::new();
    folder.case("1", sample(), "17\n31\n");
    folder.minos(&["judge", "--", "printf", r"16\n31\n"]).exits(1).never_says("maze 1");
}

#[test]
fn the_validator_takes_the_strict_form_alone() {
    let clean = sample();
    let inputs = [
        (format!("{clean}\n"), "line 21, column 1: a blank line is not allowed"),
        (clean.trim_end().to_owned(), "line 20, column 11: the last line has no line end"),
        (clean.replacen('\n', " \n", 1), "line 1, column 11: a space is not allowed"),
        (clean.replace('\n', ""), "line 1, column 11: the row has more than 10 cells"),
        (clean[..165].to_owned(), "line 16, column 1: the last maze has 5 rows"),
        (clean.replacen('.', "#", 1), "line 1: the entry (row 0, column 1) of maze 1 is a wall"),
        (String::new(), "the input is empty"),
    ];
    for (input, message) in inputs {
        let folder = Folder::new();
        folder.write("judge.toml", "format = 1\nbuiltin = \"maze\"\n").write("cases/a.in", input);
        let ran = folder.minos(&["generate"]);
        assert_ne!(ran.says(message).code, Some(0));
    }
}
