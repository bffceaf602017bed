use crate::support::{Folder, have};

const GENERATOR: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    srand(atoi(argv[1]));
    puts("60");
    for (int i = 0; i < 60; i++) printf("%d%c", rand() % 1000 - 10, i < 59 ? ' ' : '\n');
}"#;

const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    int count, value;
    if (scanf("%d", &count) != 1 || count < 1) return 1;
    while (scanf("%d", &value) == 1) count--;
    return count != 0;
}"#;

const CONFIG: &str = r#"format = 1
reference = "right.c"
validator = "validate.c"
seed = 1
[[group]]
name = "lists"
generate = [{ run = "gen.c {seed}", count = 8 }]
[[solution]]
path = "absolute.c"
expect = "WA"
mistake = "drops the sign"
[[solution]]
path = "positive.c"
expect = "WA"
mistake = "skips negative numbers"
"#;

/// A program that adds up `term` over a list.
fn sum_of(term: &str) -> String {
    let body = format!(r#"while (n-- > 0 && scanf("%d", &x) == 1) sum += {term};"#);
    format!(
        r#"#include <stdio.h>
int main(void) {{ int n = 0, x, sum = 0; scanf("%d", &n); {body} printf("%d\n", sum); }}"#
    )
}

fn programs() -> Folder {
    let folder = Folder::new();
    folder.write("gen.c", GENERATOR).write("validate.c", VALIDATOR).write("right.c", sum_of("x"));
    folder
        .write("absolute.c", sum_of("x < 0 ? -x : x"))
        .write("positive.c", sum_of("x < 0 ? 0 : x"));
    folder.write("student.c", sum_of("x * (x > 0)"));
    folder
}

#[test]
fn sixty_numbers_come_down_to_the_one_that_matters() {
    let folder = programs();
    folder.write("judge.toml", CONFIG);
    let ran = folder.minos(&["stress", "student.c", "--tries", "50", "--report", "json"]);
    let result = ran.exits(1).never_says("may not be valid").json();
    assert_eq!(
        [&result["input"], &result["expected"], &result["output"]],
        ["1\n-1\n", "-1\n", "0\n"]
    );
    assert_eq!(result["mistake"], "skips negative numbers");
}

#[test]
fn flags_stand_in_for_a_judge_toml() {
    let flags =
        ["--generator", "gen.c {seed}", "--reference", "right.c", "--seed", "1", "--tries", "20"];
    let stress = |program| programs().minos(&[&["stress", program][..], &flags].concat());
    stress("student.c").exits(1).says("may not be valid");
    stress("right.c").exits(0).says("passed all 20 inputs");
}

#[test]
fn a_fault_of_the_setter_is_never_a_counterexample() {
    let folder = programs();
    folder.write("fails.sh", "echo out of ideas >&2; exit 3").write("short.sh", "echo 2 1");
    let stress = |flags: &[&str]| folder.minos(&[&["stress", "student.c"], flags].concat());
    stress(&["--generator", "gen.c {seed}"]).exits(2).says("give --reference");
    stress(&["--generator", "fails.sh {seed}", "--reference", "right.c"])
        .exits(2)
        .says("out of ideas");
    stress(&["--generator", "gen.c {seed}", "--reference", "fails.sh"])
        .exits(2)
        .says("the reference");
    folder.write("judge.toml", CONFIG);
    stress(&["--generator", "short.sh {seed}"]).exits(2).says("not valid");
    folder.write("judge.toml", "format = 1\nreference = \"right.c\"\n");
    stress(&[]).exits(2).says("no generator that takes {seed}");
}

#[test]
fn judge_names_a_known_mistake_only_for_the_same_outputs() {
    let folder = programs();
    folder.write("judge.toml", CONFIG).write("other.c", sum_of("x < 0 ? 3 * x : x"));
    folder.minos(&["generate"]).exits(0);
    folder.minos(&["judge", "student.c"]).exits(1).says("skips negative numbers");
    folder.minos(&["judge", "other.c"]).exits(1).never_says("robable mistake");
    // Two known mistakes now fit equally well.
    folder.write("absolute.c", sum_of("x > 0 ? x : 0"));
    folder.minos(&["judge", "student.c"]).exits(1).never_says("robable mistake");
}

#[test]
fn with_no_validator_the_input_is_saved_as_it_was_generated() {
    let folder = programs();
    let flags =
        ["--reference", "right.c", "--generator", "gen.c {seed}", "--save", "--report", "json"];
    let result = folder.minos(&[&["stress", "student.c"][..], &flags].concat()).exits(1).json();
    assert!(folder.read(result["saved"].as_str().unwrap()).starts_with("60\n"));
    assert!(!result["input"].as_str().unwrap().starts_with("60\n"));
}

#[test]
fn a_lower_score_than_the_references_is_a_failure() {
    let folder = Folder::new();
    folder.write("gen.sh", "echo $(($1 % 50 + 20))").write("best.sh", "echo 0.8");
    folder.write("worse.sh", "read n; [ \"$n\" -lt 7 ] && echo 0.8 || echo 0.5");
    folder.write("judge.toml", "format = 1\nreference = 'best.sh'\nchecker.program = 'check.sh'");
    for file in ["score.txt", "score_multiplier.txt"] {
        folder.write("check.sh", format!("cat > \"$3/{file}\"; exit 42"));
        let stress = |program| {
            folder.minos(&["stress", program, "--generator", "gen.sh {seed}", "--tries", "3"])
        };
        stress("worse.sh").exits(1).says("scores 0.5, where the reference scores 0.8");
        stress("best.sh").exits(0);
    }
}

#[test]
fn saving_into_a_group_with_no_points_is_a_warning() {
    for (saved_group, warns) in [("", true), ("points = 0", true), ("points = 5", false)] {
        let folder = programs();
        let groups = format!("points = 9\n[[group]]\nname = 'stress'\n{saved_group}\n[[solution]]");
        folder.write("judge.toml", CONFIG.replacen("[[solution]]", &groups, 1));
        let ran = folder.minos(&["stress", "student.c", "--save"]);
        assert_eq!(ran.exits(1).stderr.contains("`stress` has no points"), warns, "{saved_group}");
    }
}

#[test]
fn standard_error_is_compared_where_the_problem_checks_it() {
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\nreference = 'right.sh'\nstderr = 'check'");
    folder.write("gen.sh", "echo $1").write("right.sh", "cat").write("loud.sh", "cat; echo x >&2");
    let ran = folder.minos(&["stress", "loud.sh", "--generator", "gen.sh {seed}", "--tries", "2"]);
    ran.exits(1).says("standard error: ");
}

#[test]
fn a_validator_that_breaks_while_shrinking_leaves_the_counterexample() {
    let folder = programs();
    let flood =
        "count == 1) for (char more[1 << 16] = {0};;) fwrite(more, sizeof more, 1, stdout);";
    let validator = VALIDATOR.replace("count < 1) return 1;", flood);
    folder.write("judge.toml", CONFIG).write("validate.c", validator);
    folder.minos(&["stress", "student.c", "--tries", "50", "--time", "2s"]).exits(1);
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_usual_builds_decide_what_a_search_in_cpp_reports() {
    if !have("g++") {
        return;
    }
    let folder = Folder::new();
    // A static program has no loader.
    for (name, value) in [
        ("right", "n"),
        ("wrong", "n == 3 ? 0 : n"),
        ("differs", "getauxval(AT_BASE) ? n : 0"),
        ("crashes", "getauxval(AT_BASE) ? n : *(volatile int *)0"),
    ] {
        let main = format!(r#"int main() {{ int n; scanf("%d", &n); printf("%d\n", {value}); }}"#);
        folder.write(
            &format!("{name}.cpp"),
            format!("#include <stdio.h>\n#include <sys/auxv.h>\n{main}"),
        );
    }
    let search = |program, reference| {
        let rest = ["--input-format", "n in 1..5", "--tries", "20", "--report", "json"];
        folder.minos(&[&["stress", program, "--reference", reference], &rest[..]].concat())
    };
    search("differs.cpp", "right.cpp").exits(0);
    search("right.cpp", "differs.cpp").exits(0);
    search("right.cpp", "crashes.cpp").exits(0);
    assert_eq!(search("wrong.cpp", "differs.cpp").exits(1).json()["input"], "3\n");
}
