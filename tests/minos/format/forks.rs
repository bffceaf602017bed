//! `stress` forks a program for its small inputs, and no result may rest on that.

use crate::support::{Folder, Ran, have};

/// A C program that reads `n`, and knows whether it is a fork. A fork has had the process id of its
/// parent, which the loader's earliest hook notes.
fn knowing(body: &str) -> String {
    format!(
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n\
         static int loaded; static void note(void) {{ loaded = getpid(); }}\n\
         __attribute__((section(\".preinit_array\"), used)) static void (*hook)(void) = note;\n\
         int main(void) {{ long n; scanf(\"%ld\", &n); int is_fork = loaded != getpid(); {body} }}"
    )
}

/// Searches 300 inputs of one number, with each program's `body` after it has read that.
fn search_forks(tried: &str, reference: &str, more: &[&str]) -> Ran {
    search(&Folder::new(), "c", [knowing(tried), knowing(reference)], more)
}

fn search(folder: &Folder, extension: &str, sources: [String; 2], more: &[&str]) -> Ran {
    let [tried, right] = ["tried", "right"].map(|name| format!("{name}.{extension}"));
    folder.write(&tried, &sources[0]).write(&right, &sources[1]);
    let flags = ["--reference", &right, "--input-format", "n in 1..200", "--seed", "1"];
    folder.minos(&[&["stress", &tried, "--tries", "300"], &flags[..], more].concat())
}

/// The same in Python, where only a fork has the module `ast` from the start.
fn search_python(tried: &str, reference: &str) -> Ran {
    let start = "import sys\nis_fork = 'ast' in sys.modules\nn = int(input())\n";
    search(&Folder::new(), "py", [tried, reference].map(|body| format!("{start}{body}\n")), &[])
}

const ECHO: &str = r#"printf("%ld\n", n);"#;

#[test]
fn a_search_forks_a_compiled_program_and_its_reference() {
    // Each is wrong only in a usual run on this input, which comes late.
    let odd = format!("n += n == 131 && !is_fork; {ECHO}");
    search_forks(&odd, ECHO, &[]).exits(0);
    search_forks(ECHO, &odd, &[]).exits(0);
    search_forks(&odd, ECHO, &["--sandbox", "off"]).exits(0);
    // The first inputs get usual runs.
    search_forks(&format!("n += !is_fork; {ECHO}"), ECHO, &[]).exits(1);
}

#[test]
fn a_fork_flushes_the_buffered_streams_of_cpp() {
    if !have("g++") {
        return;
    }
    let search_cpp = |fault: &str| {
        let body = |fault| format!("{fault} std::ios::sync_with_stdio(false); std::cout << n;");
        let source = |fault| format!("#include <iostream>\n{}", knowing(&body(fault)));
        search(&Folder::new(), "cpp", [fault, ""].map(source), &[])
    };
    search_cpp("n += n == 131 && !is_fork;").exits(0);
    // Two forks that printed nothing would agree.
    search_cpp("n += n == 131;").exits(1);
}

#[test]
fn no_failure_rests_on_a_fork() {
    for fault in ["n += is_fork;", "if (is_fork) abort();", "if (is_fork) pause();"] {
        let odd = format!("{fault} {ECHO}");
        search_forks(&odd, ECHO, &["--time-limit", "300ms"]).exits(0);
        search_forks(ECHO, &odd, &["--time-limit", "300ms"]).exits(0);
    }
}

#[test]
fn a_fork_hides_no_kind_of_failure() {
    let limits = ["--time-limit", "300ms", "--memory-limit", "32MiB", "--output-limit", "1MiB"];
    for (fault, verdict) in [
        ("n++;", "WA"),
        (r#"printf("131\n"); return 3;"#, "RE"),
        ("for (volatile int i = 0;; i++) {}", "TLE"),
        (
            "static volatile char all[40 << 20]; for (int i = 0; i < 40 << 20; i += 999) all[i] = 1;",
            "MLE",
        ),
        (r#"printf("%2000000s", "");"#, "OLE"),
        (r#"fputs("a.c:1:2: runtime error: signed integer overflow\n", stderr);"#, "RE"),
    ] {
        let tried = format!("if (n == 131) {{ {fault} }} {ECHO}");
        let found = search_forks(&tried, ECHO, &[&limits[..], &["--report", "json"]].concat());
        let found = found.exits(1).json();
        assert_eq!((&found["verdict"], &found["input"]), (&verdict.into(), &"131\n".into()));
    }
}

#[test]
fn a_program_that_cannot_be_forked_is_searched_by_usual_runs() {
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\n[language.c]\nflags = '-static'");
    let sources = [knowing(&format!("n += n == 131; {ECHO}")), knowing(ECHO)];
    search(&folder, "c", sources, &[]).exits(1).says("got: 132");
}

#[test]
fn a_search_that_checks_memory_does_not_fork() {
    if !have("valgrind") {
        return;
    }
    let folder = Folder::new();
    folder.write("judge.toml", "format = 1\nmemcheck = true");
    let leaks =
        format!("static char *volatile lost; if (n == 18) lost = malloc(9), lost = 0; {ECHO}");
    folder.write("tried.c", knowing(&leaks)).write("right.c", knowing(ECHO));
    // A generator counts up, so the leak comes just after the inputs that always get a usual run.
    folder.write("count.sh", "echo $1");
    let flags = ["--reference", "right.c", "--generator", "count.sh {index}", "--tries", "18"];
    folder.minos(&[&["stress", "tried.c"], &flags[..]].concat()).exits(1).says("memcheck");
}

#[test]
fn no_fork_finds_a_file_of_another() {
    for path in ["left", "/tmp/left"] {
        let tried =
            format!(r#"n += n == 131 && access("{path}", F_OK); fopen("{path}", "w"); {ECHO}"#);
        search_forks(&tried, ECHO, &[]).exits(1).says("got: 132");
    }
}

#[test]
fn a_fork_of_python_ends_as_a_usual_run_does() {
    if !have("python3") {
        return;
    }
    let endings = [
        "print(n)",
        "print(n); sys.exit(0)",
        "import atexit; atexit.register(print, n)",
        "from threading import Timer; Timer(0.001, print, [n]).start()",
        "out = open(1, 'w', closefd=False); print(n, file=out)",
        "sys.stdout = open(1, 'w', closefd=False); print(n)",
        "if __name__ == '__main__' and sys.argv == [__file__]: print(n)",
    ];
    for ending in endings {
        // A search that had gone back to usual runs would meet this fault.
        search_python(&format!("n += n == 131 and not is_fork\n{ending}"), "print(n)").exits(0);
        search_python(&format!("n += n == 131\n{ending}"), ending).exits(1).says("got: 132");
    }
    for fault in ["sys.exit(3)", "sys.exit('no')", "sys.exit(0.0)", "1 / 0"] {
        search_python(&format!("print(n)\nif n == 131: {fault}"), "print(n)").exits(1).says("RE");
    }
}
