//! A function under a driver, a Makefile, a notebook, and unit tests.

use crate::support::{Folder, Ran, have, skip};

fn problem(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write("judge.toml", format!("format = 1\n{keys}"));
    folder
}

/// Each case as `ID VERDICT`.
fn verdicts(folder: &Folder, program: &str) -> Vec<String> {
    let result = folder.minos(&["judge", program, "--report", "json"]).json();
    let cases = result["cases"].as_array().unwrap().iter();
    cases.map(|case| format!("{} {}", case["id"], case["verdict"]).replace('"', "")).collect()
}

fn grade(folder: &Folder) -> Ran {
    folder.minos(&["grade", "class", "--out", "out", "--sandbox", "off"])
}

fn have_pytest() -> bool {
    let import = std::process::Command::new("python3").args(["-c", "import pytest"]).output();
    import.is_ok_and(|it| it.status.success()) || skip("pytest is not installed")
}

const C_DRIVER: &str = "#include <stdio.h>\nint twice(int);\n\
    int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", twice(n)); }";
const C_TWICE: &str = "int twice(int n) { return 2 * n; }\n";

#[test]
fn a_driver_owns_the_entry_point() {
    if !(have("gcc") && have("python3") && have("javac")) {
        return;
    }
    let folder = problem("reference = 'right.c'\n[submission]\ndriver = 'driver'");
    let java = "public class Main { public static void main(String[] a) {";
    folder
        .case("1", "4\n", "8\n")
        .write("driver/c/main.c", C_DRIVER)
        .write("driver/python/main.py", "from twice import twice\nprint(twice(int(input())))")
        .write("driver/java/Main.java", format!("{java} System.out.println(Twice.of(4)); }} }}"))
        .write("right.c", C_TWICE)
        .write("a/main.c", format!("{C_TWICE}int main() {{ return 3; }}"))
        .write("b/main.py", "def twice(n): return 2 * n\ndef main(): input()\nmain()\n")
        .write(
            "c.java",
            format!("class Twice {{ static int of(int n) {{ return 2 * n; }} }} {java} }} }}"),
        )
        .write("d/main.py", "print(8)")
        .write("e.sh", "echo 8");
    folder.minos(&["judge"]).exits(0);
    for program in ["a", "b", "c.java"] {
        folder.minos(&["judge", program]).exits(0);
    }
    folder.minos(&["judge", "d"]).exits(1).says("ImportError");
    folder.minos(&["judge", "e.sh"]).exits(1).says("no driver for Shell");

    grade(folder.write("class/s1.c", C_TWICE)).exits(0);
    let grades = folder.read("out/grades.csv");
    folder.write("driver/c/main.c", C_DRIVER.replace("twice(n)", "n"));
    grade(&folder).exits(2).says("driver: the reference fails");
    assert_eq!(folder.read("out/grades.csv"), grades);
    folder.write("driver/c/main.c", C_DRIVER.replace(';', ""));
    folder.minos(&["judge", "a"]).exits(2).says("driver: the reference fails");
}

#[test]
fn a_stale_binary_does_not_stand_in_for_make() {
    if !(have("gcc") && have("make")) {
        return;
    }
    let folder = problem("[submission]\nbuild = 'make'\nrun = './main'");
    folder
        .case("1", "4\n", "8\n")
        .write("s/Makefile", "main:\r\n\tgcc -o main a.c b.c\r\n")
        .write("s/main", "#!/bin/sh\necho 8")
        .write("s/a.c", C_DRIVER)
        .write("s/b.c", C_TWICE);
    folder.minos(&["judge", "s"]).exits(0);
    folder.write("s/b.c", C_TWICE.replace('2', "3"));
    assert_eq!(verdicts(&folder, "s"), ["1 WA"]);
}

#[test]
fn languages_and_forbid_also_bind_a_notebook() {
    if !have("python3") {
        return;
    }
    let folder = problem("[submission]\nlanguages = ['python']\nforbid = ['sorted']");
    let notebook = r#"{"cells": [{"cell_type": "markdown", "source": "Text"},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "print(8) # sorted"]}]}"#;
    folder.case("1", "", "8\n").write("a.ipynb", notebook).write("b.py", "\nsorted([])");
    folder.write("c.sh", "echo 8").write("d/run", "#!/bin/sh\necho 8");
    folder.minos(&["judge", "a.ipynb"]).exits(0);
    folder.minos(&["judge", "b.py"]).exits(1).says("b.py:2: this problem forbids `sorted`");
    folder.minos(&["judge", "c.sh"]).exits(1).says("takes only Python");
    folder.minos(&["judge", "d"]).exits(1).says("`run` script");
}

const PYTEST: &str = "import pytest\nfrom calc import f\n\
    @pytest.mark.parametrize('n', [1, 2, 3, 4, 5])\ndef test_f(n):\n    assert f(n) == n\n";
const UNITTEST: &str = "import unittest\nimport calc\nclass T(unittest.TestCase):\n\
    \tdef test_a(self): self.assertEqual(calc.f(1), 1)\n\
    \tdef test_b(self): self.assertEqual(calc.f(2), 2) # SECRET\n\
    \tdef test_c(self): self.assertEqual(calc.f(5), 5)\n";
const RIGHT: &str = "def f(n): return n\n";

fn python_problem() -> Folder {
    let folder = problem(
        "reference = 'right.py'\nlimits.time = '1s'\n\
         [[group]]\nname = 'open'\npoints = 50\nscoring = 'each'\ntests = 'test_open.py'\n\
         [[group]]\nname = 'more'\npoints = 30\nscoring = 'each'\ntests = 'test_more.py'\n\
         [[group]]\nname = 'secret'\npoints = 20\nhidden = true\ncases = ['more/T.test_b']",
    );
    folder.write("right.py", RIGHT).write("test_open.py", PYTEST).write("test_more.py", UNITTEST);
    folder
}

#[test]
fn an_endless_or_crashing_test_costs_only_itself() {
    if !have_pytest() {
        return;
    }
    let folder = python_problem();
    let wrong = "import os\ndef f(n):\n    while n == 2: pass\n    if n == 3: os._exit(0)\n    \
                 return 0 if n == 4 else n\n";
    let open =
        ["[1] AC", "[2] TLE", "[3] RE", "[4] WA", "[5] AC"].map(|it| format!("open/test_f{it}"));
    let more = ["a AC", "b TLE", "c AC"].map(|it| format!("more/T.test_{it}"));
    assert_eq!(verdicts(folder.write("s.py", wrong), "s.py"), [&open[..], &more].concat());
    folder.minos(&["judge", "s.py", "--filter", "open/test_f[4]"]).exits(1).says("assert 0 == 4");
    folder.minos(&["verify"]).exits(0);
}

#[test]
fn exiting_skipping_or_bringing_hooks_passes_nothing() {
    if !have_pytest() {
        return;
    }
    let folder = python_problem();
    let mend = "import calc\ncalc.f = lambda n: n\n";
    folder
        .write("exits.py", "import os\nos._exit(0)")
        .write("skips.py", "import unittest\ndef f(n): raise unittest.SkipTest()")
        .write("hooks/calc.py", "def f(n): return 0")
        .write("hooks/test_open.py", "def test_f(): pass");
    for hook in ["conftest", "sitecustomize", "pytest", "unittest"] {
        folder.write(&format!("hooks/{hook}.py"), mend);
    }
    for program in ["exits.py", "skips.py", "hooks"] {
        let verdicts = verdicts(&folder, program);
        assert!(verdicts.len() == 8 && !verdicts.concat().contains("AC"), "{verdicts:?}");
    }
}

#[test]
fn a_class_is_regraded_with_its_tests_and_never_sees_a_hidden_one() {
    if !have_pytest() {
        return;
    }
    let folder = python_problem();
    let reader = "def f(n): raise Exception(open('test_more.py').read())";
    grade(folder.write("class/s1.py", RIGHT).write("class/s2.py", reader)).exits(0);
    let page = folder.read("out/feedback/s2.html");
    assert!(page.contains("def test_c") && !page.contains("SECRET"), "{page}");
    grade(&folder).says("2 unchanged");
    grade(folder.write("test_open.py", PYTEST.replace("5]", "6]")))
        .exits(0)
        .never_says("unchanged");
    let grades = folder.read("out/grades.csv");
    folder.write("test_open.py", PYTEST.replace("== n", "== 1"));
    grade(&folder).exits(2).says("test_open.py: the reference");
    assert_eq!(folder.read("out/grades.csv"), grades);
}

#[test]
fn a_command_that_writes_junit_xml_gives_a_case_for_each_test() {
    if !have_pytest() {
        return;
    }
    let folder = problem(
        "reference = 'right.py'\n[[group]]\nname = 'unit'\n\
         tests = { run = 'python3 -m pytest test_it.py --junitxml=r.xml', report = 'r.xml' }",
    );
    folder.write("right.py", RIGHT).write("test_it.py", PYTEST).write("s.py", "def f(n): return 1");
    assert_eq!(verdicts(&folder, "s.py")[..2], ["unit/test_f[1] AC", "unit/test_f[2] WA"]);
    let report = "<testsuite><testcase classname='test_it' name='test_f'/></testsuite>";
    folder.write("t/calc.py", "import os\nos._exit(0)").write("t/r.xml", report);
    assert_eq!(verdicts(&folder, "t")[0], "unit/test_f[1] RE");
}

#[test]
fn junit_4_and_5_go_on_after_a_test_that_exits() {
    for (jar, package, assertions) in [
        ("junit4", "org.junit", "Assert"),
        ("junit-jupiter-api", "org.junit.jupiter.api", "Assertions"),
    ] {
        let is_there = std::path::Path::new(&format!("/usr/share/java/{jar}.jar")).exists();
        if !(have("javac") && (is_there || skip("JUnit is not installed"))) {
            return;
        }
        let folder =
            problem("reference = 'Right.java'\n[[group]]\nname = 'u'\ntests = 'CalcTest.java'");
        let test = |n| {
            format!("@Test public void t{n}() {{ {assertions}.assertEquals({n}, Calc.f({n})); }}")
        };
        let tests: String = (1..=4).map(test).collect();
        let calc = |body| format!("class Calc {{ static int f(int n) {{ {body} return n; }} }}");
        folder
            .write(
                "CalcTest.java",
                format!("import {package}.*; public class CalcTest {{ {tests} }}"),
            )
            .write("Right.java", calc(""))
            .write(
                "s.java",
                calc("if (n == 1) System.exit(0); while (n == 2) {} if (n == 3) n = 0;"),
            );
        let mut verdicts = verdicts(&folder, "s.java");
        verdicts.sort();
        assert_eq!(verdicts, ["u/t1 RE", "u/t2 TLE", "u/t3 WA", "u/t4 AC"]);
    }
}
