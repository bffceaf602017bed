//! The smallest failing input in a student's feedback.

use super::{problem, summing};

#[test]
fn a_student_sees_a_small_failing_input_only_where_the_teacher_allows_it() {
    let folder = problem("[[group]]\nname = 'secret'\nhidden = true");
    folder.case("secret/1", "2\n987654321 7\n", "987654328\n");
    folder
        .write("class/short.c", summing("unsigned char"))
        .write("class/good.c", summing("long long"));
    let page = |name: &str| {
        folder.minos(&["grade", "class", "--out", "out", "--no-explain"]).exits(0);
        folder.read(&format!("out/feedback/{name}.html"))
    };
    assert!(!page("short").contains("smallest input"));
    folder.write("judge.toml", format!("show_failing_input = true\n{}", folder.read("judge.toml")));
    let shown = page("short");
    assert!(shown.contains("smallest input") && shown.contains("<pre>1\n256"), "{shown}");
    assert!(!shown.contains("98765432") && !page("good").contains("smallest input"));

    folder.minos(&["export", "students", "--out", "handout"]).exits(2).says("every case is hidden");
    folder
        .case("open/1", "1\n1\n", "1\n")
        .minos(&["export", "students", "--out", "handout"])
        .exits(0);
    folder.minos(&["judge", "right.c", "-p", "handout"]).exits(0);
}
