//! What a package's Python and `.ctd` files run with.

use super::{gets, judge};
use crate::support::{Folder, Ran, have};

fn package() -> Folder {
    let folder = Folder::new();
    folder.write("problem.yaml", "limits: { time_limit: 20 }");
    folder.write("data/secret/1.in", "1\n").write("data/secret/1.ans", "1\n");
    folder
}

#[test]
fn a_packages_python_runs_on_pypy_where_it_can() {
    if !have("pypy3") {
        return;
    }
    let folder = package();
    let language = |source: &str, flags: &[&str]| {
        let ran = judge(folder.write("a.py", source), &[&["a.py"], flags].concat());
        gets("AC", &ran).json()["language"].clone()
    };
    assert_eq!(language("#!/usr/bin/env python3\nimport __pypy__, sys\nprint(1)", &[]), "pypy");
    assert_eq!(language("print(1)", &["--language", "python"]), "python");
    assert_eq!(language("if False:\n    import numpy\nprint(1)", &[]), "python");

    // Whatever PyPy's age, this one refuses every source.
    super::write_script(
        &folder,
        "bin/pypy3",
        "#!/bin/sh\ncase $* in *sys.exec*) echo \"$0\";; *a.py) exit 1; esac",
    );
    let mut minos = super::judging(&folder, &["a.py"]);
    folder.write("a.py", "print(1)");
    minos.env(
        "PATH",
        format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap()),
    );
    assert_eq!(gets("AC", &Ran::of(minos)).json()["language"], "python");
}

#[test]
fn a_ctd_validator_is_run_or_its_cure_is_named() {
    let folder = package();
    folder.write("input_validators/v.ctd", "\u{feff}# one digit\r\nINT(1, 9) NEWLINE\r\n");
    folder.write("submissions/accepted/a.sh", "cat");
    folder.write("data/secret/testdata.yaml", "input_validator_flags: --small");
    let mut without = folder.command(&["judge", "--", "/bin/cat"]);
    without.env("PATH", "/nonexistent");
    Ran::of(without).exits(0).says("v.ctd is not run").says("pipx install checktestdata");
    if have("pyctd") {
        folder.minos(&["verify"]).exits(0).never_says("v.ctd");
        folder.write("data/secret/2.in", "10\n").write("data/secret/2.ans", "10\n");
        folder.minos(&["verify"]).exits(1).says("secret/2").says("v.ctd: ").says("10");
    }
}
