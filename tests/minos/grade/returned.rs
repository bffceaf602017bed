//! The zip of feedback has the names by which each system takes it back.

use super::{RIGHT, SECRET, grade, problem, unzipped};

#[test]
fn moodle_gets_each_page_under_the_participants_number() {
    let folder = problem();
    folder.write("class/Al_B Lee_71_assignsubmission_file/a.sh", RIGHT);
    folder.write("class/Bo Ek_72_assignsubmission_file_a.sh", "cat");
    grade(&folder, &[]).exits(0).says("feedback.zip");
    let files = unzipped(&folder, "out/feedback.zip");
    let names =
        ["AlB Lee_71", "Bo Ek_72"].map(|it| format!("{it}_assignsubmission_file/feedback.html"));
    assert_eq!(Vec::from_iter(files.keys().cloned()), names);
    assert_eq!(files[&names[1]], folder.read("out/feedback/72.html"));
}

#[test]
fn canvas_gets_plain_text_under_the_ids_of_the_student_and_the_last_upload() {
    let folder = problem();
    folder
        .write("class/lee_LATE_101_9001_a.sh", RIGHT)
        .write("class/lee_LATE_101_9002_a-1.sh", "cat");
    folder.write("class/ek_102_9003_a.sh", RIGHT).write("hand.csv", "id,comment\n101,See me\n");
    grade(&folder, &["--adjust", "hand.csv"]).exits(0);
    let files = unzipped(&folder, "out/feedback.zip");
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["ek_102_9003_feedback.txt", "lee_101_9002_feedback.txt"]
    );
    let text = &files["lee_101_9002_feedback.txt"];
    assert!(text.contains("See me") && text.contains("WA a/1") && !text.contains(SECRET), "{text}");
}

#[test]
fn a_grade_by_hand_does_not_show_the_student_a_judge_error() {
    let folder = problem();
    let language = "[language.c]\ncompile = ['no-such-compiler', '{sources}']\n";
    folder.write("judge.toml", folder.read("judge.toml") + language);
    folder.write("class/lee_101_9001_a.c", "int main(void) {}");
    folder.write("class/ek_102_9003_a.sh", RIGHT).write("hand.csv", "id,score\n101,80\n");
    grade(&folder, &["--adjust", "hand.csv"]).exits(0);
    assert!(folder.read("out/grades.csv").contains("no-such-compiler"));
    let files = unzipped(&folder, "out/feedback.zip");
    let text = &files["lee_101_9001_feedback.txt"];
    assert!(text.contains("80/100") && !text.contains("no-such-compiler"), "{text}");
}
