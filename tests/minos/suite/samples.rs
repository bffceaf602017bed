use super::{judge, verdicts};
use crate::support::Folder;

const DOUBLE: &str = "read n; echo $((n * 2))";

fn with_files(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| _ = folder.write(name, text));
    folder
}

#[test]
fn samples_are_found_in_test_or_beside_the_source() {
    let folder =
        with_files(&[("a.sh", DOUBLE), ("test/sample-1.in", "1"), ("test/sample-1.out", "2")]);
    assert_eq!(verdicts(&folder, "a.sh", 0), "sample-1=AC");

    let folder = with_files(&[
        ("x/main.sh", DOUBLE),
        ("x/1.in", "1"),
        ("x/1.out", "2"),
        ("x/old/2.in", ""),
        ("x/notes.txt", ""),
    ]);
    assert_eq!(verdicts(&folder, "x/main.sh", 0), "1=AC");
    judge(&folder, "x/main.sh").never_says("warning");
}

#[test]
fn of_several_problems_samples_those_named_after_the_source_are_taken() {
    let files = [
        ("a.sh", DOUBLE),
        ("a1.in", "1"),
        ("a1.out", "2"),
        ("ab.in", "1"),
        ("b1.in", "1"),
        ("b1.out", "7"),
    ];
    assert_eq!(verdicts(&with_files(&files), "a.sh", 0), "a1=AC");
}

#[test]
fn an_input_with_no_answer_shows_its_output_and_is_no_pass() {
    let folder = with_files(&[("a.sh", DOUBLE), ("1.in", "1"), ("1.out", "2"), ("2.in", "2100")]);
    judge(&folder, "a.sh").exits(2).says("output:\n     │ 4200\n").says("no answer for 2.in");
    assert_eq!(verdicts(&folder, "a.sh", 2), "1=AC 2=JE");
}
