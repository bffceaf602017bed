//! Programs that use code from outside their own files, or a newer standard.

use std::process::Command;

use super::folders::judge_folder;
use super::{gets, is_confined, judge, judge_source, sum};
use crate::support::{Folder, have};

fn including(header: &str) -> Folder {
    let folder = sum();
    let source = format!("#include {header}\nint main() {{ printf(\"%d\\n\", N); }}");
    folder.write("sol/a.c", source).write("lib/x.h", "#include \"n.txt\"\n");
    folder.write("lib/n.txt", "#define N 42345\n");
    folder
}

#[test]
fn a_header_above_the_program_is_included_where_it_may_be_read() {
    let folder = including("\"../lib/x.h\"");
    for program in ["sol/a.c", "sol"] {
        for flags in [["--allow-read", "lib"], ["--sandbox", "off"]] {
            let args = [&[program][..], &flags].concat();
            gets("AC", &judge(folder.write("lib/n.txt", "#define N 42345\n"), &args));
            gets("WA", &judge(folder.write("lib/n.txt", "#define N 0\n"), &args));
        }
        let ran = judge(&folder, &[program]);
        if is_confined(&ran) {
            gets("CE", &ran).says("--allow-read");
        }
    }
}

#[test]
fn a_search_path_in_the_flags_starts_at_the_problem() {
    let folder = including("<x.h>");
    for flags in ["-Ilib", "-isystem lib"] {
        folder.write(
            "judge.toml",
            format!("format = 1\n[language.c]\nflags = '-fpermissive {flags}'\n"),
        );
        gets("AC", &judge(folder.write("lib/n.txt", "#define N 42345\n"), &["sol/a.c"]));
        let mut minos = super::judging(folder.write("lib/n.txt", "#define N 0\n"), &["a.c"]);
        minos.current_dir(folder.path("sol"));
        gets("WA", &crate::support::Ran::of(minos));
    }
}

#[test]
fn a_grade_does_not_outlive_a_data_file_that_the_program_may_read() {
    let folder = sum();
    let reads = format!("cat '{}'\n", folder.path("data/n.txt").display());
    folder.write("class/a.sh", &reads).write("class/b.sh", &reads);
    for (number, verdict) in [("42345", "AC"), ("00000", "WA")] {
        folder.write("data/n.txt", number);
        let ran = folder.minos(&[
            "grade",
            "class",
            "--out",
            "out",
            "--allow-read",
            "data",
            "--report",
            "json",
        ]);
        assert_eq!(ran.json()["students"][0]["verdict"], verdict, "{}", ran.stdout);
    }
}

#[test]
fn rust_uses_its_own_library() {
    if have("rustc") {
        let library = ("src/lib.rs", "pub const N: u32 = 42345;");
        let main = ("src/main.rs", "fn main() { println!(\"{}\", my_sum::N) }");
        gets("AC", &judge_folder(&[("Cargo.toml", "[package]\nname = 'my-sum'\n"), main, library]));
        let main = ("src/main.rs", "use std::print; use hw::N; fn main() { print!(\"{N}\") }");
        gets("AC", &judge_folder(&[main, library]));
    }
}

#[test]
fn c23_passes_where_the_compiler_takes_it() {
    let bodies = [
        "printf(\"%d\", 42'345);",
        "constexpr int N = 42345; printf(\"%d\", N);",
        "static_assert(1); printf(\"42345\");",
        "auto h = 84691 * 0.5; printf(\"%d\", (int)(h * 2) - 42346);",
    ];
    let folder = sum();
    for body in bodies {
        let source = format!("#include <stdio.h>\nint main(void) {{ {body} }}\n");
        let mut gcc = Command::new("gcc");
        gcc.args(["-std=gnu2x", "-Werror", "a.c"]).current_dir(folder.write("a.c", &source).root());
        if gcc.output().unwrap().status.success() {
            gets("AC", &judge(&folder, &["a.c"]));
        }
    }
    // The words that C23 took for itself are still free in older code.
    let old = "typedef enum { false, true } bool;\nint main() { printf(\"42345\"); return false; }";
    gets("AC", &judge_source("a.c", old));
}
