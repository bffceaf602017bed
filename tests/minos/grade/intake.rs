//! Every way that a class arrives.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use super::{RIGHT, WRONG, grade, grades, problem, student, verdicts, zip};

const GOOD: &[u8] = RIGHT.as_bytes();
const BAD: &[u8] = WRONG.as_bytes();
const USES_HELPER: &[u8] = b"from helper import double\nprint(double(int(input())))\n";
const HELPER: &[u8] = b"def double(n):\n    return 2 * n\n";

/// Grades the entries as a zip and as a folder, which must agree.
#[track_caller]
fn graded(entries: &[(&str, &[u8])], expected: &str) -> super::Folder {
    let zipped = problem();
    zipped.write("class", zip(entries));
    grade(&zipped, &[]).exits(0);
    assert_eq!(verdicts(&zipped), expected);
    let folder = problem();
    entries.iter().for_each(|(name, bytes)| _ = folder.write(&format!("class/{name}"), bytes));
    grade(&folder, &[]).exits(0);
    assert_eq!(folder.read("out/grades.csv"), zipped.read("out/grades.csv"));
    folder
}

#[test]
fn files_folders_zips_wrappers_and_junk() {
    let nested =
        zip(&[("inner.zip", &zip(&[("work/a.sh", GOOD), ("__MACOSX/work/._a.sh", b"\0")]))]);
    let entries: &[(&str, &[u8])] = &[
        ("week 1/s1.sh", GOOD),
        ("week 1/s10.zip", &nested),
        ("week 1/s2/deep/er/run.py", USES_HELPER),
        ("week 1/s2/deep/er/helper.py", HELPER),
        ("week 1/s2/deep/er/run.py~", BAD),
        ("week 1/s2/report.pdf", b"%PDF"),
        ("week 1/s2/venv/lib/main.py", BAD),
        ("week 1/s3/a.sh", GOOD),
        ("week 1/s3/again.zip", &zip(&[("copy/a.sh", GOOD)])),
        ("week 1/s4.sh.txt", GOOD),
        ("week 1/s5/a.sh", BAD),
        ("week 1/s5/a (1).sh", GOOD),
        ("week 1/.DS_Store", b"\0"),
        ("week 1/README.md", b"notes"),
        ("__MACOSX/week 1/._s1.sh", b"\0"),
    ];
    graded(entries, "s1=AC s2=AC s3=AC s4=AC s5=AC s10=AC");
}

#[test]
fn a_class_of_one_is_not_taken_for_a_wrapper() {
    graded(&[("s1/run.py", USES_HELPER), ("s1/helper.py", HELPER)], "s1=AC");
    graded(&[("s1.zip", &zip(&[("a.sh", GOOD)]))], "s1=AC");
    graded(&[("week.zip", &zip(&[("s1.sh", GOOD), ("s2.sh", BAD)]))], "s1=AC s2=WA");
}

#[test]
fn a_teachers_notes_beside_the_class_are_nobodys() {
    graded(&[("week/s1.sh", GOOD), ("week/s2.sh", BAD), ("notes.txt", b"")], "s1=AC s2=WA");
    graded(&[("s1/a.sh", GOOD), ("s2.pdf", b"")], "s1=AC s2=CE");
}

#[test]
fn canvas() {
    let entries: &[(&str, &[u8])] = &[
        ("sample_é_LATE_11_501_run-1.py", USES_HELPER),
        ("sample_é_LATE_11_502_helper-1.py", HELPER),
        ("sampleb_12_999_a.sh", BAD),
        ("sampleb_12_1000_a-1.sh", GOOD),
        ("samplec_13_text.html", b"<p>sorry</p>"),
        ("sampled_14_7_code.zip", &zip(&[("a.sh", BAD)])),
        ("sampled_14_8_code-1.zip", &zip(&[("b.sh", GOOD)])),
    ];
    let rows = grades(&graded(entries, "11=AC 12=AC 13=CE 14=AC"));
    assert_eq!(
        [&rows["11"]["name"], &rows["11"]["late"], &rows["12"]["late"]],
        ["sample_é", "late", ""]
    );
    graded(&[("LATE_anon_aB3xZ_5_a.sh", GOOD), ("anon_q1w2e_6_a.sh", BAD)], "aB3xZ=AC q1w2e=WA");
}

#[test]
fn a_java_resubmission_keeps_its_class_name() {
    if crate::support::have("javac") {
        let java = b"public class Main { public static void main(String[] a) {
            System.out.println(new java.util.Scanner(System.in).nextInt() * 2); } }";
        graded(&[("sample_1_2_Main-1.java", java)], "1=AC");
    }
}

#[test]
fn names_of_ones_own_are_not_taken_for_canvas() {
    graded(&[("a_2025_1_x.sh", GOOD), ("b_2025_1_x.sh", BAD)], "a_2025_1_x=AC b_2025_1_x=WA");
}

#[test]
fn moodle() {
    let entries: &[(&str, &[u8])] = &[
        ("Student Ø1_71_assignsubmission_file_/a.sh", GOOD),
        ("Student Ø1_71_assignsubmission_onlinetext/onlinetext.html", b"hello"),
        ("Student 02_72_assignsubmission_file/a.sh", BAD),
        ("Student 03_73_assignsubmission_file_run.py", USES_HELPER),
        ("Student 03_73_assignsubmission_file_helper.py", HELPER),
    ];
    assert_eq!(student(&graded(entries, "71=AC 72=WA 73=AC"), "71")["name"], "Student Ø1");
}

#[test]
fn blackboard_counts_the_last_attempt() {
    let entries: &[(&str, &[u8])] = &[
        ("Lab_1_s_01_attempt_2025-01-09-10-00-00_old.sh", BAD),
        ("Lab_1_s_01_attempt_2025-01-10-09-00-00_new.sh", GOOD),
        (
            "Lab_1_s_01_attempt_2025-01-10-09-00-00.txt",
            b"Name: Student 01 (s_01)\r\nAssignment: Lab_1\r\n",
        ),
        ("Lab_1_s_02_attempt_2025-01-09-10-00-00_a.sh", GOOD),
        ("Lab_1_s_02_attempt_2025-01-09-11-00-00_a.sh", BAD),
    ];
    let first = student(&graded(entries, "s_01=AC s_02=WA"), "s_01");
    assert_eq!(
        [&first["name"], &first["notes"][0]],
        ["Student 01", "graded the last of 2 attempts"]
    );
}

#[test]
fn names_in_legacy_encodings() {
    let folder = problem();
    let mut bytes = zip(&[("cafXX.sh", GOOD), ("s2.sh", GOOD)]);
    while let Some(at) = bytes.windows(5).position(|name| name == b"cafXX") {
        bytes[at + 3..at + 5].copy_from_slice(b"\x82s");
    }
    folder.write("class", bytes);
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "cafés=AC s2=AC");

    let folder = problem();
    folder.write("class/e\u{301}te\u{301}.sh", RIGHT);
    fs::write(folder.path("class").join(OsStr::from_bytes(b"caf\xe9.sh")), RIGHT).unwrap();
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "café=AC été=AC");
}

#[test]
fn whoever_sent_nothing_usable_has_a_row_with_the_reason() {
    let nest = |inner: Vec<u8>, _| zip(&[("again.zip", &inner)]);
    let names: Vec<String> = (0..2001).map(|number| format!("{number}.txt")).collect();
    let many: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    let folder = problem();
    folder
        .write("class/deep.zip", (0..4).fold(zip(&[("a.sh", GOOD)]), nest))
        .write("class/many.zip", zip(&many))
        .write("class/damaged.zip", "PK")
        .write("class/empty/.DS_Store", "")
        .write("class/essay.pdf", "%PDF")
        .write("class/syntax.sh", "if")
        .write("class/large/a.sh", RIGHT)
        .write("class/good.sh", RIGHT);
    fs::File::create(folder.path("class/large/data")).unwrap().set_len(65 << 20).unwrap();
    grade(&folder, &[]).exits(0);
    let rows = grades(&folder);
    for (id, reason) in [
        ("deep", "limit of 4"),
        ("many", "limit of 2000 files"),
        ("large", "limit of 64 MiB"),
        ("damaged", "not a zip file"),
        ("empty", "no files"),
        ("essay", "only essay.pdf"),
        ("syntax", ""),
    ] {
        let row = &rows[id];
        assert_eq!([&row["verdict"], &row["score"]], ["CE", "0"], "{id}");
        assert!(row["reason"].contains(reason) && !row["reason"].is_empty(), "{row:?}");
    }
    assert_eq!(rows["good"]["score"], "100");
}

#[test]
fn what_points_outside_is_refused_for_that_student_alone() {
    let folder = problem();
    let entries: &[(&str, &[u8])] = &[
        ("s1/a.sh", GOOD),
        ("s2/../s1/a.sh", BAD),
        ("s3.zip", &zip(&[("a.sh", GOOD), ("../escaped.sh", GOOD)])),
        ("../escaped.sh", GOOD),
    ];
    folder.write("class", zip(entries));
    grade(&folder, &[]).exits(0).says("ignored ../escaped.sh");
    assert_eq!(verdicts(&folder), "s1=AC s2=CE s3=CE");
    assert!(
        !walkdir::WalkDir::new(folder.root())
            .into_iter()
            .any(|entry| entry.unwrap().file_name() == "escaped.sh")
    );

    let folder = problem();
    folder
        .write("class/s1/real.txt", RIGHT)
        .write("class/s2/notes.txt", "")
        .write("class/s3/notes.txt", "");
    symlink("real.txt", folder.path("class/s1/a.sh")).unwrap();
    symlink("../s1/real.txt", folder.path("class/s2/a.sh")).unwrap();
    symlink(folder.path("class/s1/real.txt"), folder.path("class/s3/a.sh")).unwrap();
    symlink("s1", folder.path("class/s4")).unwrap();
    grade(&folder, &[]).exits(0);
    assert_eq!(verdicts(&folder), "s1=AC s2=CE s3=CE s4=CE");
    assert!(grades(&folder)["s2"]["reason"].contains("points outside"));
}

#[test]
fn no_class_is_an_error_and_the_submissions_are_never_written_to() {
    let folder = problem();
    grade(&folder, &[]).exits(2).says("cannot read class");
    folder.write("class/.DS_Store", "");
    grade(&folder, &[]).exits(2).says("holds no submissions");
    folder.write("class/s1.sh", RIGHT);
    folder.minos(&["grade", "class", "--out", "class/new/out"]).exits(2).says("never changes");
    grade(&folder, &[]).exits(0);
    assert_eq!(fs::read_dir(folder.path("class")).unwrap().count(), 2);
}
