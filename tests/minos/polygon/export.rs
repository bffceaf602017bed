//! From a Polygon package to a Kattis one.

use super::{judge, package, solutions, wrong_on};
use crate::support::have;

const STATEMENT: &str = "\\begin{problem}{Twice {\\it over}}{standard input}{standard output}{2 seconds}\r\n\
    {256 megabytes}\r\nDouble \\t{n}. \\includegraphics[scale=2]{n.png}\r\n\\InputFile\r\nOne.\r\n\
    \\Examples\r\n\\begin{example}\\exmpfile{example.01}{example.01.a}\\end{example}\\end{problem}";

#[test]
fn an_export_gives_the_same_scores_and_passes_verify() {
    let listed = solutions(&[("rejected", "part.sh", ""), ("rejected", "none.sh", "")]);
    let folder = package(&[("</solutions>", &listed)]);
    folder.write("solutions/part.sh", wrong_on("500")).write("solutions/none.sh", "echo 0\n");
    folder.write("statements/english/problem.tex", STATEMENT).write("statements/english/n.png", "");
    for version in ["legacy", "2025-09"] {
        folder.minos(&["export", "kattis", "--format", version, "--out", version]).exits(0);
        let score = |input| judge(&folder, version, &wrong_on(input))["score"].as_f64().unwrap();
        assert_eq!(["0", "2", "30", "500"].map(score), [100.0, 20.0, 10.0, 30.0], "{version}");
        folder.minos(&["verify", "-p", version]).exits(0).says("partially_accepted/part.sh");
        assert_eq!(folder.read(&format!("{version}/data/sample/01.in")), "1\n");
    }
    assert!(folder.path("legacy/submissions/wrong_answer/none.sh").is_file());
    assert!(folder.path("legacy/problem_statement/n.png").is_file());
    assert_eq!(
        folder.read("legacy/problem_statement/problem.en.tex"),
        "\\problemname{Twice {\\it over}}\n\nDouble \\texttt{n}. \\includegraphics[scale=2]{n.png}\n\
         \\section*{Input}\nOne.\n"
    );
    folder.write("legacy/data/secret/01-small/02.in", "31\n");
    folder.minos(&["verify", "-p", "legacy"]).exits(1).says("too large");
}

#[test]
fn a_grader_and_its_named_files_are_exported() {
    if have("gcc") {
        let folder = super::programs::with_grader();
        folder.minos(&["export", "kattis", "--out", "out"]).exits(0).says("named files");
        folder.minos(&["verify", "-p", "out"]).exits(0);
        let ran = folder.minos(&["judge", "-p", "out", "class/ann/a.c", "--report", "json"]);
        assert_eq!(ran.json()["score"], 30.0);
        // A language with no grader still needs the files.
        assert!(folder.read("out/include/python3/main.py").contains("twice.in"));
    }
}
