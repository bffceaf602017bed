//! Problems with a driver or with named files, in each of the setter's commands.

use crate::support::{Folder, have};

/// The largest of a few numbers. The setter's own tools are whole programs in Python, as the driver
/// is, and would fail under it.
fn largest(keys: &str, [right, wrong]: [&str; 2]) -> Folder {
    let folder = Folder::new();
    let config = "format = 1\nseed = 1\nreference = 'right.py'\nvalidator = 'validate.py'\n\
        checker.program = 'check.py'\nsolution = [{ path = 'wrong.py', expect = 'WA' }]\n\
        group = [{ name = 'all', generate = [{ run = 'gen.py {index}', count = 2 }] }]\n";
    folder.write("judge.toml", format!("{config}{keys}\n"));
    folder.write("gen.py", "import sys\nn = int(sys.argv[1])\nprint(n % 5, 5 + n % 97)\n");
    let validator =
        "import re, sys\nsys.exit(not re.fullmatch(r'\\d\\d? \\d{1,3}\\n', sys.stdin.read()))\n";
    let checker =
        "import sys\nsys.exit(42 + (sys.stdin.buffer.read() != open(sys.argv[2], 'rb').read()))\n";
    folder.write("validate.py", validator).write("check.py", checker);
    folder.write("right.py", right).write("wrong.py", wrong);
    folder
}

fn serves_every_command(folder: &Folder) {
    folder.minos(&["generate"]).exits(0);
    let input = folder.read("cases/all/01.in");
    assert_eq!(folder.read("cases/all/01.ans"), input.split(' ').nth(1).unwrap());
    folder.minos(&["verify"]).exits(0).says("0 errors, 0 warnings");
    let stress =
        |flags: &[&str]| folder.minos(&[&["stress", "--generator", "gen.py 0"], flags].concat());
    stress(&["right.py", "--tries", "1"]).exits(0);
    stress(&["wrong.py", "--save"]).exits(1).says("WA");
    folder.minos(&["judge"]).exits(0);
    folder.minos(&["judge", "wrong.py", "--filter", "stress"]).exits(1);
    for version in ["legacy", "2025-09"] {
        folder.minos(&["export", "kattis", "--format", version, "--out", version]).exits(0);
        folder.minos(&["verify", "-p", version]).exits(0).says("2 solutions");
    }
    // No generator takes a seed, so there is no long search for holes.
    let ran = folder.minos(&["verify", "--mutate", "--report", "json"]);
    ran.never_says("must be a right solution").never_says("driver.py");
    assert!(ran.json()["mutants"]["caught"].as_u64().unwrap() > 0, "{}", ran.stdout);
}

#[test]
fn a_driver_reaches_every_solution_and_no_tool() {
    if have("python3") {
        let function = |body: &str| format!("def largest(a, b):\n    return {body}\n");
        let folder =
            largest("submission.driver = 'driver.py'", [&function("max(a, b)"), &function("a")]);
        folder.write(
            "driver.py",
            "from task import largest\nprint(largest(*map(int, input().split())))\n",
        );
        serves_every_command(&folder);
        assert!(folder.path("legacy/submissions/accepted/right-1/task.py").is_file());
    }
}

#[test]
fn named_files_reach_every_solution_and_no_tool() {
    if have("python3") {
        let program = |body: &str| {
            format!(
                "a, b = map(int, open('cow.in').read().split())\nout = open('cow.out', 'w')\n\
                 print('noise')\nprint({body}, file=out)\n"
            )
        };
        let keys = "input_file = 'cow.in'\noutput_file = 'cow.out'";
        serves_every_command(&largest(keys, [&program("max(a, b)"), &program("a")]));
    }
}
