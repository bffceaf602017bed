//! `[language.NAME]` in judge.toml.

use super::{C, PYTHON, gets, judge, sum};
use crate::support::{Folder, Ran, have};

fn with(stanza: &str, name: &str, source: &str) -> (Folder, Ran) {
    let folder = sum();
    folder.write("judge.toml", format!("format = 1\n{stanza}\n")).write(name, source);
    let ran = judge(&folder, &[name]);
    (folder, ran)
}

#[test]
fn flags_are_part_of_the_build() {
    let source = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", N); }";
    gets("AC", &with("[language.c]\nflags = \"-O1 -DN=42345\"", "a.c", source).1);
    gets("WA", &with("[language.c]\nflags = [\"-DN=1 + 1\"]", "a.c", source).1);
}

#[test]
fn a_sanitizer_build_starts_under_the_usual_limit() {
    gets("AC", &with("[language.c]\nflags = \"-fsanitize=address,undefined\"", "a.c", C).1);
}

#[test]
fn a_time_factor_multiplies_the_limit() {
    let (_, ran) = with("[language.python]\ntime_factor = 3", "a.py", PYTHON);
    assert_eq!(gets("AC", &ran).json()["cases"][0]["time_limit_ms"], 60_000.0);
}

#[test]
fn a_language_can_be_added() {
    let stanza =
        "[language.awk]\nextensions = [\".awk\"]\nrun = \"awk -f {entry}\"\nenv = { MORE = \"0\" }";
    let (folder, ran) = with(stanza, "a.awk", "\"MORE\" in ENVIRON { print $1 + $2 }");
    assert_eq!(gets("AC", &ran).json()["language"], "awk");
    folder.minos(&["doctor"]).exits(0).says("awk");

    let stanza = "[language.old]\nextensions = [\"old\"]\ncompile = \"gcc -x c -o {program} {sources}\"\nrun = \"{program}\"";
    gets("AC", &with(stanza, "a.old", C).1);
}

#[test]
fn an_extension_can_be_given_to_another_language() {
    if have("pypy3") {
        let (_, ran) = with(
            "[language.pypy]\nextensions = [\"py\"]",
            "a.py",
            &format!("#!/usr/bin/python3\n{PYTHON}"),
        );
        assert_eq!(gets("AC", &ran).json()["language"], "pypy");
    }
}

#[test]
fn mistakes_in_a_stanza_are_never_the_submitters() {
    let mistakes = [
        ("[language.pyton]\ntime_factor = 2", "not a known language"),
        ("[language.c]\ntime_factor = 0", "time_factor"),
        ("[language.c]\nrun = \"{exe}\"", "{program}"),
        ("[language.c]\nflags = \"-D'N\"", "quote"),
        ("[language.c]\nflags = \"--no-such-flag\"", "even a minimal one fails"),
        ("[language.c]\ncompile = \"no-such-compiler {sources}\"", "not installed"),
    ];
    for (stanza, message) in mistakes {
        with(stanza, "a.c", C).1.exits(2).says(message);
    }
}

#[test]
fn a_command_of_the_problems_that_fails_on_every_program_gives_no_grades() {
    let stanzas = [
        "compile = 'gcc --no-such-flag -o {program} {sources}'",
        "compile = 'gcc -o {program} {sources} absent.c'",
        "run = 'sh absent.sh {program}'",
    ];
    for stanza in stanzas {
        let (folder, ran) = with(&format!("[language.c]\n{stanza}"), "a.c", C);
        ran.exits(2).says("[language.c]");
        folder.write("class/ann.c", C).write("class/bob.c", "oops(");
        folder.minos(&["grade", "class", "--out", "out"]).exits(2).says("[language.c]");
        assert!(!folder.path("out/grades.csv").exists());
    }
}

#[test]
fn a_command_that_needs_the_students_function_still_gives_verdicts() {
    let stanza = "[language.c]\ncompile = 'gcc -Wl,--require-defined=add -o {program} {sources}'";
    gets("CE", &with(stanza, "a.c", "oops(").1);
    gets("AC", &with(stanza, "a.c", &format!("{C}void add(void) {{}}")).1);
}
