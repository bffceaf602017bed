//! A class graded in parts.

use super::{RIGHT, TWO_THIRDS, grade, problem, results};
use crate::support::{Folder, repository};

fn grade_shard(folder: &Folder, shard: &str, out: &str) -> String {
    folder.minos(&["grade", "class", "--out", out, "--shard", shard]).exits(0);
    format!("{out}/results.json")
}

#[test]
fn merged_shards_equal_a_single_run() {
    let folder = problem();
    for name in ["s1.py", "s2.py"] {
        folder
            .copy(&repository("examples/class/submissions/sample-06.py"), &format!("class/{name}"));
    }
    folder
        .write("class/s3.sh", RIGHT)
        .write("class/s10.sh", TWO_THIRDS)
        .write("list.csv", "id\ns10\ns11\n");
    grade(&folder, &["--roster", "list.csv"]).exits(0);
    // One shard more than there are students.
    let shards = [5, 3, 1, 2, 4]
        .map(|index| grade_shard(&folder, &format!("{index}/5"), &format!("part{index}")));
    let mut report = vec!["report", "--out", "merged", "--roster", "list.csv", "--report", "json"];
    report.extend(shards.iter().map(String::as_str));
    let merged = folder.minos(&report).exits(0).json();
    assert_eq!(merged["similar"][0]["similarity"], 1.0);
    assert_eq!(merged["similar"], results(&folder)["similar"]);
    for name in ["grades.csv", "list.csv", "index.html"] {
        assert_eq!(folder.read(&format!("merged/{name}")), folder.read(&format!("out/{name}")));
    }
    assert!(folder.path("merged/feedback/s10.html").exists());
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_an_error() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", RIGHT);
    let first = grade_shard(&folder, "1/2", "first");
    folder.minos(&["report", &first]).exits(2).says("missing shard 2/2");
    folder.minos(&["report", &first, &first]).exits(2).says("repeated");
    folder.write("class/s1.sh", TWO_THIRDS);
    folder
        .minos(&["report", &first, &grade_shard(&folder, "2/2", "second")])
        .exits(2)
        .says("submissions");
    folder.write("class/s1.sh", RIGHT).case("a/1", "4\n", "8\n");
    folder
        .minos(&["report", &first, &grade_shard(&folder, "2/2", "second")])
        .exits(2)
        .says("cases");
}

#[test]
fn merged_shards_show_what_the_whole_class_shares() {
    let folder = problem();
    folder.write("class/s1.sh", "if").write("class/s2.sh", "if");
    let shards = [1, 2].map(|at| grade_shard(&folder, &format!("{at}/2"), &format!("part{at}")));
    folder.minos(&["report", &shards[0], &shards[1]]).says("2 of 2 students get the same CE");
}
