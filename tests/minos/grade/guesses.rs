//! Classes that can be read in two ways.

use super::{RIGHT, WRONG, grade, problem, student, verdicts, zip};
use crate::support::Ran;

const GOOD: &[u8] = RIGHT.as_bytes();
const BAD: &[u8] = WRONG.as_bytes();
const GOOD_PY: &[u8] = b"# Replaces main.py\nprint(2 * int(input()))\n";
const BAD_PY: &[u8] = b"print(0)\n";
const USES_HELPER: &[u8] = b"from helper import double\nprint(double(int(input())))\n";
const HELPER: &[u8] = b"def double(n):\n    return 2 * n\n";

#[track_caller]
fn graded(entries: &[(&str, &[u8])], expected: &str) -> Ran {
    let folder = problem();
    folder.write("class", zip(entries));
    let ran = grade(&folder, &[]);
    ran.exits(0);
    assert_eq!(verdicts(&folder), expected);
    ran
}

/// The names allow two readings, so minos stops until it is given the `layout`.
#[track_caller]
fn stated(layout: &str, entries: &[(&str, &[u8])], expected: &str) -> Ran {
    let folder = problem();
    folder.write("class", zip(entries));
    grade(&folder, &[]).exits(2).says(&format!("--layout {layout}"));
    assert!(!folder.path("out").exists());
    let ran = grade(&folder, &["--layout", layout]);
    ran.exits(0);
    assert_eq!(verdicts(&folder), expected);
    ran
}

#[test]
fn a_plain_class_with_numbers_in_its_names_is_not_merged() {
    graded(
        &[("cs_101_2025_a/x.sh", GOOD), ("cs_101_2025_b/x.sh", BAD)],
        "cs_101_2025_a=AC cs_101_2025_b=WA",
    );
    stated("plain", &[("cs_101_2025_hw/a.sh", GOOD), ("cs_101_2025_hw/b.sh", BAD)], "a=AC b=WA");
    stated("plain", &[("cs_101_2025_hw.zip", &zip(&[("a.sh", GOOD), ("b.sh", BAD)]))], "a=AC b=WA");
    graded(&[("x_1_2025_a.sh", GOOD), ("x_1_2025_b.sh", BAD)], "x_1_2025_a=AC x_1_2025_b=WA")
        .says("file ids repeat");
    graded(
        &[("lab_1_20231_a.sh", GOOD), ("lab_1_20232_b.sh", BAD)],
        "lab_1_20231_a=AC lab_1_20232_b=WA",
    )
    .says("took each file for one student");
    graded(&[("hw_1_7_a.sh", GOOD), ("hw_1_8_b.pdf", b"")], "hw_1_7_a=AC hw_1_8_b=CE");
    let alike = [("n_110_9100_first.sh", BAD), ("n_110_9200_new.sh", GOOD)];
    stated("canvas", &alike, "110=AC");
    stated("plain", &alike, "n_110_9100_first=WA n_110_9200_new=AC");
    graded(&[("n_110_9100_old.sh", BAD), ("n_110_9200_new.sh", GOOD)], "110=AC");
}

#[test]
fn the_last_canvas_program_counts_whatever_its_name() {
    let entries: &[(&str, &[u8])] = &[
        ("a_1_11_Main.py", BAD_PY),
        ("a_1_12_main-1.py", GOOD_PY),
        ("b_2_13_main.py", BAD_PY),
        ("b_2_14_new.zip", &zip(&[("run.py", USES_HELPER), ("helper.py", HELPER)])),
        ("c_3_15_main.py", BAD_PY),
        ("c_3_16_sum.sh", GOOD),
        ("d_4_17_main.py", BAD_PY),
        ("d_4_18_sum.py.txt", GOOD_PY),
    ];
    let folder = problem();
    folder.write("class", zip(entries));
    grade(&folder, &[]).exits(0).says("c (3): of several programs, graded sum.sh and not main.py");
    assert_eq!(verdicts(&folder), "1=AC 2=AC 3=AC 4=AC");
    assert_eq!(student(&folder, "3")["entry"], "sum.sh");
    // Of two that do equally well, the later is the new attempt.
    graded(&[("a_1_11_main.py", GOOD_PY), ("a_1_12_again.sh", GOOD)], "1=AC")
        .says("graded again.sh");
}

#[test]
fn the_canvas_uploads_of_one_program_stay_together() {
    let entries: &[(&str, &[u8])] = &[
        ("a_1_11_run.py", USES_HELPER),
        ("a_1_12_helper.py", &[HELPER, b"if __name__ == '__main__':\n    print(0)\n"].concat()),
        ("b_2_13_main.py", GOOD_PY),
        ("b_2_14_unused.py", HELPER),
        ("b_2_15_test_main.py", BAD_PY),
        ("b_2_16_start.sh", b"python3 main.py\n"),
    ];
    graded(entries, "1=AC 2=AC").never_says("ignored");
}

#[test]
fn an_earlier_c_program_goes_with_its_parts() {
    let twice = "int twice(int n) { return 2 * n; }\n";
    let main = "#include <stdio.h>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }\n";
    let header = "#include \"util.h\"\n";
    let (split, part, whole) =
        ([header, main].concat(), [header, twice].concat(), [twice, main].concat());
    let entries: &[(&str, &[u8])] = &[
        ("a_1_11_main.c", b"#include \"util.h\"\nint main() { return twice(1); }\n"),
        ("a_1_12_util.h", b"int twice(int);\n"),
        ("a_1_13_util.c", part.as_bytes()),
        ("a_1_14_all.c", whole.as_bytes()),
        ("b_2_15_main.py", BAD_PY),
        ("b_2_16_util.h", b"int twice(int);\n"),
        ("b_2_17_sum.c", split.as_bytes()),
        ("b_2_18_twice.c", part.as_bytes()),
    ];
    graded(entries, "1=AC 2=AC");
}

#[test]
fn the_canvas_id_is_found_among_other_numbers() {
    let entries: &[(&str, &[u8])] = &[
        ("student_01_4101_9001_a.sh", GOOD),
        ("student_02_LATE_4102_9002_a.sh", GOOD),
        ("student_03_4103_text.html", b""),
        ("student_10_4110_9010_a.sh", GOOD),
        ("x_104_9004_hw_1_2_sum.sh", GOOD),
        ("y_105_9005_2025_sum.sh", GOOD),
        ("z_106_9006_4101_9007_a.sh", BAD),
    ];
    graded(entries, "104=AC 105=AC 106=WA 4101=AC 4102=AC 4103=CE 4110=AC")
        .says("took 4110 for student_10_");
    graded(&[("s_1_4101_9001_a.sh", GOOD), ("s_2_4102_9002_a.sh", BAD)], "4101=AC 4102=WA")
        .says("several numbers");
}

#[test]
fn a_lone_folder_loses_no_student_and_a_guess_is_told() {
    stated("plain", &[("hw/a.sh", GOOD), ("hw/b.sh", BAD)], "a=AC b=WA").never_says("took hw");
    stated("plain", &[("hw/a.sh", GOOD), ("hw/b.sh", BAD), ("hw/Makefile", b"")], "a=AC b=WA");
    let imports = [b"import copy\n", GOOD_PY].concat();
    stated(
        "plain",
        &[("hw/a.py", &imports), ("hw/b.py", BAD_PY), ("hw/copy.py", GOOD_PY)],
        "a=AC b=WA copy=AC",
    );
    stated("plain", &[("hw/a.sh", GOOD), ("hw/b.pdf", b"")], "a=AC b=CE");
    graded(&[("s1/a.sh", GOOD), ("s1/report.pdf", b"")], "s1=AC").says("took s1 for one student");
    graded(&[("s1/run.py", USES_HELPER), ("s1/helper.py", HELPER)], "s1=AC")
        .says("took s1 for one student");
}

#[test]
fn what_the_files_hold_never_decides_who_is_a_student() {
    for code in [GOOD_PY, USES_HELPER, b"?"] {
        graded(
            &[("hw/s1.py", GOOD_PY), ("hw/s2.py", code)],
            &format!("s1=AC s2={}", verdict(code)),
        );
    }
    let program: &[(&str, &[u8])] = &[("al/go.py", GOOD_PY), ("al/twice.py", HELPER)];
    stated("top", program, "al=AC");
    graded(&[("al/only/go.py", GOOD_PY)], "al=AC");
    graded(&[("hw/al/a.sh", GOOD), ("hw/bo/a.sh", BAD)], "al=AC bo=WA");
    let names = ["hw/al.sh", "hw/bo.sh", "hw/cy.sh", "hw/di.sh"];
    stated("plain", &names.map(|name| (name, GOOD)), "al=AC bo=AC cy=AC di=AC");
    let with_data: &[(&str, &[u8])] =
        &[program[0], program[1], ("al/a.txt", b""), ("al/b.png", b"")];
    stated("top", with_data, "al=AC");
    graded(&[("al.lee", b"?"), ("bo.sh", GOOD), ("bo.data", b"")], "al.lee=CE bo=AC");

    fn verdict(code: &[u8]) -> &str {
        match code {
            GOOD_PY => "AC",
            USES_HELPER => "RE",
            _ => "CE",
        }
    }
}

#[test]
fn an_archive_that_minos_does_not_open_withholds_the_grade() {
    let entries: &[(&str, &[u8])] = &[
        ("a_1_11_code.rar", b"Rar!"),
        ("b_2_12_a.sh", BAD),
        ("b_2_13_code.7z", b"7z"),
        ("c_3_14_code.zip", b"Rar!\x1a\x07"),
        ("d_4_15_code.zip", &zip(&[("in.tar.xz", b""), ("notes.txt", b"")])),
        ("e_5_16_data.rar", b"Rar!"),
        ("e_5_17_a.sh", GOOD),
    ];
    let folder = problem();
    grade(folder.write("class", zip(entries)), &[]).exits(2).says("ignored data.rar");
    assert_eq!(super::column(&folder, "score"), "1= 2= 3= 4= 5=100");
    assert!(super::grades(&folder)["1"]["why"].contains("put a zip of its files"));

    let folder = problem();
    grade(folder.write("class/s1/a.7z", "7z"), &["--report", "gradescope=one.json"]).exits(2);
    assert!(folder.read("one.json").contains("does not open. Send your source files loose"));

    // The method of compression is at these places in an entry's two headers.
    let mut unusual = zip(&[("a.sh", GOOD)]);
    let central = unusual.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    (unusual[8], unusual[central + 10]) = (98, 98);
    let folder = problem();
    grade(folder.write("class/s1.zip", unusual).write("class/s2.sh", RIGHT), &[]).exits(2);
    assert_eq!(super::column(&folder, "score"), "s1= s2=100");
}

#[test]
fn starter_code_among_the_submissions_is_left_out_with_a_warning() {
    let folder = problem();
    folder.write("class/s1.sh", RIGHT).write("class/s2.sh", RIGHT);
    grade(&folder, &["--starter", "class/s2.sh"]).exits(0).says("s2.sh is not graded");
    assert_eq!(verdicts(&folder), "s1=AC");
}

#[test]
fn a_helper_that_canvas_numbered_last_is_no_later_attempt() {
    let entries: &[(&str, &[u8])] = &[
        ("a_1_11_double.py", GOOD_PY),
        ("a_1_12_make_input.py", b"print(7)\n"),
        ("b_2_13_double.py", GOOD_PY),
        ("b_2_14_DoubleTester.py", b"print(input())\n"),
        ("c_3_15_double.py", GOOD_PY),
        ("c_3_16_run.sh", b"python3 \"$1\"\n"),
    ];
    graded(entries, "1=AC 2=AC 3=AC").says("graded double.py and not make_input.py");
}

#[test]
fn a_program_that_is_passed_over_is_named() {
    let entries: &[(&str, &[u8])] =
        &[("morning/a/main.py", GOOD_PY), ("morning/b/two.py", b"print(input())\n"), ("s.sh", BAD)];
    graded(entries, "morning=AC s=WA").says("graded a/main.py and not b/two.py");
}

#[test]
fn the_teachers_own_files_are_no_students() {
    let class = zip(&[("a.sh", GOOD), ("b.sh", BAD), ("grades.xlsx", b"")]);
    stated("plain", &[("download.zip", &class), ("list.csv", b"id\n")], "a=AC b=WA")
        .says("ignored list.csv")
        .says("ignored grades.xlsx");
}

#[test]
fn odd_company_costs_a_solution_nothing() {
    let entries: &[(&str, &[u8])] = &[
        (". One_7_assignsubmission_file/a.sh", GOOD),
        ("Two_8_assignsubmission_file/a.sh", GOOD),
        ("Two_8_assignsubmission_file/data.zip", b"damaged"),
        ("Three_9_assignsubmission_file/a.sh", GOOD),
        ("Three_9_assignsubmission_file/env/pyvenv.cfg", b""),
        ("Three_9_assignsubmission_file/env/bin/main.py", b"input()\n"),
    ];
    graded(entries, "7=AC 8=AC 9=AC").says("ignored data.zip");
}

#[test]
fn the_exports_of_gradescope_and_github_classroom_need_no_flag() {
    let index: (&str, &[u8]) = ("assignment_41_export/submission_metadata.yml", b"---\n");
    let first = ("assignment_41_export/submission_901/sum.sh", GOOD);
    let second = ("assignment_41_export/submission_902/sum.sh", BAD);
    graded(&[first, second, index], "submission_901=AC submission_902=WA").never_says("warning");
    graded(&[first, index], "submission_901=AC").never_says("warning");
    let clones: &[(&str, &[u8])] = &[
        ("sum-submissions/sum-ann/.git/HEAD", b""),
        ("sum-submissions/sum-ann/README.md", b""),
        ("sum-submissions/sum-ann/src/sum.sh", GOOD),
        ("sum-submissions/sum-bo/.github/classroom/autograding.json", b"{}"),
        ("sum-submissions/sum-bo/README.md", b""),
        ("sum-submissions/sum-bo/src/sum.sh", BAD),
    ];
    graded(clones, "sum-ann=AC sum-bo=WA").never_says("warning");
}

#[test]
fn a_numbered_file_that_another_includes_is_no_copy() {
    let main = b"#include <stdio.h>\n#include \"part-1.h\"\n#include \"part-2.h\"\n\
                 int main() { int n; scanf(\"%d\", &n); printf(\"%d\\n\", A * n + B); }\n";
    let entries: &[(&str, &[u8])] = &[
        ("a_1_11_main.c", main),
        ("a_1_12_part-1.h", b"#define A 2\n"),
        ("a_1_13_part-2.h", b"#define B 0\n"),
    ];
    graded(entries, "1=AC");
}

#[test]
fn a_numbered_file_that_another_loads_by_its_name_is_no_copy() {
    let entries: &[(&str, &[u8])] = &[
        ("al/main.sh", b". \"$(dirname \"$0\")/part-1.sh\"\n"),
        ("al/part-1.sh", GOOD),
        ("bo/main.sh", BAD),
    ];
    graded(entries, "al=AC bo=WA");
}
