//! `minos verify --mutate`.

mod faults;

use crate::support::{Folder, Ran, have};
use serde_json::Value;

const GENERATOR: &str =
    "n=$(echo $1 | cksum | cut -d' ' -f1)\necho $((n % 7 + 7)) $((n / 7 % 7 + 7))\n";
const VALIDATOR: &str = "read a b && ((a >= 1 && b >= 1 && a < 99 && b < 99))\n";
const C: &str = "#include <stdio.h>
int main(void) {
    int a, b;
    scanf(\"%d %d\", &a, &b);
    puts(a < b ? \"less\" : \"not less\");
    fflush(stdout);
}
";

/// Is the first number less than the second? No case has them equal.
fn weak(name: &str, solution: &str, seeded: bool) -> Folder {
    let folder = Folder::new();
    let plan = if seeded {
        "[[group]]\nname = \"g\"\ngenerate = [{ run = \"gen.sh {seed}\", count = 1 }]\n"
    } else {
        ""
    };
    folder
        .write(
            "judge.toml",
            format!(
                "format = 1\nseed = 1\nreference = \"{name}\"\nvalidator = \"valid.sh\"\n{plan}"
            ),
        )
        .write("gen.sh", GENERATOR)
        .write("valid.sh", VALIDATOR)
        .write(name, solution)
        .case("hand/1", "1 2\n", "less\n")
        .case("hand/2", "5 3\n", "not less\n");
    if seeded {
        folder.minos(&["generate"]).exits(0);
    }
    folder
}

fn mutate(folder: &Folder, more: &[&str]) -> Ran {
    folder.minos(&[&["verify", "--report", "json"], more, &["--mutate"]].concat())
}

fn holes(ran: &Ran) -> Vec<Value> {
    let mutants = &ran.json()["mutants"];
    let count = |name: &str| mutants[name].as_u64().unwrap();
    assert_eq!(count("total"), count("caught") + count("holes") + count("undecided"));
    assert_ne!(count("caught"), 0);
    let survivors = mutants["survivors"].as_array().unwrap().iter();
    let holes: Vec<Value> =
        survivors.filter(|survivor| !survivor["proof"].is_null()).cloned().collect();
    assert_eq!(holes.len() as u64, count("holes"));
    holes
}

#[test]
fn a_hole_is_shown_as_a_diff_with_a_shrunk_input() {
    let folder = weak("less.c", C, true);
    let ran = folder.minos(&["verify", "--mutate"]);
    ran.exits(1)
        .says("hole less.c:5")
        .says("- puts(a < b")
        .says("+ puts(a <= b")
        .says("1 1")
        .says("undecided");
    assert_eq!(folder.read("less.c"), C);
}

#[test]
fn one_saved_case_closes_holes_that_share_an_input() {
    let solution = C.replace("a < b", "a < b || b > a").replace("fflush(stdout);", "");
    let folder = weak("less.c", &solution, true);
    let ran = mutate(&folder, &["--save"]);
    assert!(holes(&ran).len() > 1);
    assert_eq!(ran.json()["mutants"]["saved"].as_array().unwrap().len(), 1, "{}", ran.stdout);
    assert_eq!(holes(mutate(&folder, &[]).exits(0)), [] as [Value; 0]);
}

#[test]
fn every_language_yields_the_hole() {
    let python = "a, b = map(int, input().split())\nprint('less' if a < b else 'not less')\n";
    let cpp = "#include <cstdio>\nint main() { int a, b; std::scanf(\"%d %d\", &a, &b);\nstd::puts(a < b ? \"less\" : \"not less\"); }";
    let java = "public class Less { public static void main(String[] x) { var in = new java.util.Scanner(System.in);\n\
        int a = in.nextInt(), b = in.nextInt(); System.out.println(a < b ? \"less\" : \"not less\"); } }";
    let rust = "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap();\n\
        let n: Vec<u8> = text.split_whitespace().flat_map(str::parse).collect(); let [a, b] = n[..] else { panic!() };\n\
        println!(\"{}\", if a < b { \"less\" } else { \"not less\" }); }";
    let solutions = [
        ("python3", "a.py", python),
        ("g++", "a.cpp", cpp),
        ("javac", "a.java", java),
        ("rustc", "a.rs", rust),
    ];
    for (_, name, solution) in solutions.into_iter().filter(|(tool, ..)| have(tool)) {
        let found = holes(mutate(&weak(name, solution, true), &[]).exits(1));
        assert_eq!(found.len(), 1, "{found:?}");
        assert!(found[0]["after"].as_str().unwrap().contains("a <= b"));
        assert_eq!(
            (&found[0]["file"], &found[0]["proof"]["input"]),
            (&name.into(), &"1 1\n".into())
        );
    }
}

#[test]
fn with_no_generator_survivors_are_undecided_and_it_says_why() {
    let ran = mutate(&weak("less.c", C, false), &[]);
    assert!(holes(ran.exits(0).says("no search was made")).is_empty());
    assert_ne!(ran.json()["mutants"]["undecided"], 0);
}

#[test]
fn only_the_source_of_a_right_solution_is_mutated() {
    let folder = weak("less.c", C, false);
    folder.write("wrong.c", C.replace("a < b", "a > b"));
    folder.minos(&["verify", "--mutate", "wrong.c"]).exits(2).says("must be a right solution");
    folder.minos(&["verify", "--mutate", "/bin/cat"]).exits(2).says("no source");
}

#[test]
fn a_case_that_is_skipped_or_expected_to_fail_catches_no_mutant() {
    let folder = weak("less.c", C, true);
    folder.case("hand/3", "4 4\n", "not less\n").write("cases/hand/3.toml", "skip = 'later'");
    folder.case("hand/4", "6 6\n", "less\n").write("cases/hand/4.toml", "xfail = 'disputed'");
    folder.minos(&["verify", "--mutate"]).exits(1).says("hole less.c:5");
}
