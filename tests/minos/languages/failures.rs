//! Programs that cannot be built or started.

use super::{C, gets, is_confined, judge, judge_source, sum};
use crate::support::have;

#[test]
fn broken_source_is_a_compile_error_in_every_language() {
    let tools = [
        ("gcc", "c"),
        ("g++", "cpp"),
        ("rustc", "rs"),
        ("python3", "py"),
        ("javac", "java"),
        ("node", "js"),
        ("go", "go"),
        ("bash", "sh"),
    ];
    for (_, extension) in tools.into_iter().filter(|(tool, _)| have(tool)) {
        let ran = judge_source(&format!("a.{extension}"), "if ) oops\n");
        assert_ne!(gets("CE", &ran).json()["compiler_output"].as_str().unwrap_or(""), "");
    }
}

#[test]
fn usual_causes_are_named() {
    let samples = [
        ("a.c", format!("#include <windows.h>\n{C}"), "CE", "only on Windows"),
        ("a.c", "#include <iostream>\n".to_owned(), "CE", "rename it to .cpp"),
        ("a.c", "int main() { puts(“hi”); }".to_owned(), "CE", "typographic quotes"),
        ("a.c", String::new(), "CE", "no main function"),
        ("a.c", format!("char huge[600000000] = {{1}};\n{C}"), "CE", "program is too large"),
        ("a.py", "print \"hello\"\n".to_owned(), "CE", "Python 2"),
        ("a.py", "print(raw_input())\n".to_owned(), "RE", "Python 2"),
        ("a.py", "def f(): f()\nf()\n".to_owned(), "RE", "setrecursionlimit"),
    ];
    for (name, source, verdict, hint) in samples {
        gets(verdict, &judge_source(name, source)).says(hint);
    }
}

#[test]
fn a_binary_for_another_system_is_named() {
    let elf = [&b"\x7fELF\x02\x01\x01"[..], &[0; 9], &[2, 0, 243, 0]].concat();
    let mut samples = vec![
        (b"MZ\x90\0".to_vec(), "Windows"),
        (b"\xca\xfe\xba\xbe\0\0\0\x3d".to_vec(), "Java class"),
    ];
    if cfg!(target_os = "linux") {
        samples.extend([(elf, "riscv64"), (b"\xcf\xfa\xed\xfe".to_vec(), "macOS")]);
    }
    for (head, system) in samples {
        gets("CE", &judge_source("program", [head, vec![0; 100]].concat())).says(system);
    }
}

#[test]
fn a_compiler_that_never_ends_is_stopped() {
    let doubling: String = (1..40).map(|n| format!("#define A{n} A{0} A{0}\n", n - 1)).collect();
    let folder = sum();
    folder.write("a.c", format!("#define A0\n{doubling}A39\n{C}"));
    folder.write("judge.toml", "format = 1\n[language.c]\ncompile_time = \"300ms\"\n");
    gets("CE", &judge(&folder, &["a.c"])).says("the compiler was stopped");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let folder = sum();
    folder.write("a.c", format!("#error {}\n", "flood ".repeat(100)).repeat(2000));
    folder.write("judge.toml", "format = 1\n[language.c]\nflags = \"-O0\"\n");
    assert!(gets("CE", &judge(&folder, &["a.c"])).says("cut short").stdout.len() < 30_000);
}

#[test]
fn an_answer_cannot_be_included_even_after_an_unconfined_build() {
    let folder = sum();
    let answer = folder.path("cases/1.ans");
    std::os::unix::fs::symlink(&answer, folder.path("link.h")).unwrap();
    let including =
        |path: &str| format!("int main() {{ printf(\"%d\\n\",\n#include \"{path}\"\n); }}");
    folder.write("a.c", including(answer.to_str().unwrap()));
    gets("AC", &judge(&folder, &["a.c", "--sandbox", "off"]));
    for path in [answer.to_str().unwrap(), "cases/1.ans", "link.h"] {
        let ran = judge(folder.write("a.c", including(path)), &["a.c"]);
        if is_confined(&ran) {
            gets("CE", &ran).never_says("42345");
        }
    }
}

#[test]
fn a_source_cannot_pass_for_a_fault_of_the_machine() {
    gets("CE", &judge_source("a.c", "#error No space left on device\n"));
}

#[test]
fn a_missing_program_is_not_a_verdict() {
    judge(&sum(), &["absent.c"]).exits(2).says("absent.c");
}

#[test]
fn a_source_past_the_size_limit_is_refused() {
    let folder = sum();
    std::fs::File::create(folder.path("a.c")).unwrap().set_len(17 << 20).unwrap();
    gets("CE", &judge(&folder, &["a.c"])).says("16 MiB");
}

#[test]
fn a_language_that_minos_lacks_is_not_a_verdict() {
    let folder = sum();
    folder
        .write("a.scala", "@main def run() = ()")
        .write("work/Main.scala", "@main def run() = ()");
    judge(folder.write("work/notes.txt", ""), &["a.scala"]).exits(2).says("language of a.scala");
    judge(&folder, &["work"]).exits(2).says("language of Main.scala");

    folder.write("class/ann.scala", "@main def run() = ()").write("class/bob.c", C);
    let ran = folder.minos(&["grade", "class", "--out", "out", "--report", "json"]);
    let students = &ran.exits(0).json()["students"];
    assert_eq!([&students[0]["verdict"], &students[1]["verdict"]], ["CE", "AC"]);
}

#[test]
fn a_program_that_opens_a_file_is_told_to_read_standard_input() {
    let c = |opens: &str| C.replace("int a, b;", &format!("int a = 0, b = 0; {opens}"));
    let samples = [
        ("a.py", "print(open('input.txt').read())".to_owned(), "RE"),
        ("a.py", "path = r'F:\\my data.txt'\nprint(open(path).read())".to_owned(), "RE"),
        ("a.c", c(r#"freopen("input.txt", "r", stdin);"#), "WA"),
        ("a.c", c(r#"FILE *f = fopen("F:\\data.txt", "r"); fscanf(f, "%d", &a);"#), "RE"),
    ];
    for (name, source, verdict) in samples {
        gets(verdict, &judge_source(name, source))
            .says("opens a file; read standard input")
            .never_says("--allow-read");
    }
    let logs = c(r#"fopen("log.txt", "w");"#).replace('+', "-");
    gets("WA", &judge_source("a.c", logs)).never_says("opens a file");
    let at_home = c("\n#ifndef ONLINE_JUDGE\nfreopen(\"in.txt\", \"r\", stdin);\n#endif\n");
    gets("WA", &judge_source("a.c", at_home.replace('+', "-"))).never_says("opens a file");
}
