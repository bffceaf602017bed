//! Input past a limit is refused within a small cap on memory and CPU time.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use super::wrapped;
use crate::support::{Folder, Ran};

const CAPPED: [&str; 4] = ["sh", "-c", "ulimit -d 262144; ulimit -t 20; exec \"$@\"", "sh"];
const JUDGE: &str = "judge right.sh";

fn problem() -> Folder {
    let folder = Folder::new();
    folder.case("1", "1\n", "1\n").write("right.sh", "cat\n").write("class/s1.sh", "cat\n");
    for name in ["data", "contest", "polygon", "package/generators"] {
        fs::create_dir_all(folder.path(name)).unwrap();
    }
    folder.write("package/problem.yaml", "");
    folder
}

fn capped(folder: &Folder, arguments: &str) -> Ran {
    let arguments: Vec<_> = arguments.split(' ').chain(["--color=never"]).collect();
    Ran::of(wrapped(&CAPPED, &folder.command(&arguments)))
}

/// Each file that minos reads whole, with a command that reads it.
const READ_WHOLE: [(&str, &str); 12] = [
    ("judge.toml", JUDGE),
    ("cases/1.toml", JUDGE),
    ("cases/1.in", JUDGE),
    ("problem.yaml", "judge right.sh -p problem.yaml"),
    ("contest/problems.yaml", "verify -p contest/problems.yaml"),
    ("polygon/problem.xml", "verify -p polygon/problem.xml"),
    ("package/generators/generators.yaml", "judge right.sh -p package"),
    ("package/submissions.json", "judge right.sh -p package"),
    ("adjust.csv", "grade class --out out --adjust adjust.csv"),
    ("result.json", "report result.json"),
    ("roster.csv", "grade class --out out --roster roster.csv"),
    ("cases/.minos-generated-out", "generate --out cases"),
];

#[test]
fn a_huge_file() {
    for (name, arguments) in READ_WHOLE {
        let folder = problem();
        File::create(folder.path(name)).unwrap().set_len(8 << 30).unwrap();
        capped(&folder, arguments).exits(2).says(name).says("larger than the limit");
    }
}

#[test]
fn a_huge_notebook_archive_or_next_input() {
    let folder = problem();
    for name in ["a.ipynb", "class.tar.gz"] {
        File::create(folder.path(name)).unwrap().set_len(8 << 30).unwrap();
    }
    capped(&folder, "judge a.ipynb").exits(1).says("16 MiB for one source file");
    capped(&folder, "grade class.tar.gz --out out").exits(2).says("class.tar.gz");
    // A hole takes no room.
    folder.write("check.sh", "dd of=$3/nextpass.in bs=1048576 seek=2049 count=0; exit 42");
    folder.write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'\npasses = 2");
    capped(&folder, JUDGE).exits(2).says("nextpass.in is larger than the limit of 2 GiB");
}

#[test]
fn a_file_with_no_end() {
    for (name, arguments) in READ_WHOLE {
        let folder = problem();
        let _ = fs::remove_file(folder.path(name));
        symlink("/dev/zero", folder.path(name)).unwrap();
        capped(&folder, arguments).exits(2).says(name).never_says("memory");
    }
    capped(&problem(), "solve /dev/zero").exits(2).says("line 1, column 1");
}

#[test]
fn deep_nesting_and_aliases_that_multiply() {
    let deep = "[".repeat(200_000);
    let doubling = (1..60).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1));
    for (name, text) in [
        ("judge.toml", format!("format = 1\nname = {deep}")),
        ("result.json", format!("{{\"schema\": 1, \"kind\": \"judgement\", \"x\": {deep}")),
        ("problem.yaml", format!("name: {deep}")),
        ("contest/problems.yaml", format!("- id: {deep}")),
        ("package/generators/generators.yaml", format!("data: {deep}")),
        ("problem.yaml", format!("k0: &k0 a\n{}", doubling.collect::<String>())),
        ("problem.yaml", format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(2000))),
    ] {
        let (_, arguments) = READ_WHOLE.iter().find(|(file, _)| *file == name).unwrap();
        let ran = capped(problem().write(name, text), arguments);
        assert!(ran.exits(2).says(name).stderr.len() < 2000, "{name}: a flood of a message");
    }
    let deep_case = format!("{}1", "a/".repeat(65));
    capped(problem().case(&deep_case, "", ""), JUDGE).exits(2).says("64 folders deep");
}

#[test]
fn a_plan_of_too_many_cases() {
    let group = |n| format!("[[group]]\nname = 'g{n}'\ngenerate = [{{ count = 200000 }}]\n");
    let (folder, groups) = (Folder::new(), (0..100).map(group).collect::<String>());
    folder.write("judge.toml", format!("format = 1\nbuiltin = 'maze'\n{groups}"));
    for command in ["generate", "verify"] {
        capped(&folder, command).exits(2).says("more than 1000000 cases");
    }
}

#[test]
fn a_contest_of_too_many_problems() {
    let folder = problem();
    for n in 0..=1000 {
        fs::create_dir_all(folder.path(&format!("contest/p{n}/cases"))).unwrap();
    }
    let list: String = (0..=1000).map(|n| format!("- id: p{n}\n")).collect();
    let ran = capped(folder.write("contest/problems.yaml", list), "verify -p contest");
    ran.exits(2).says("problems.yaml").says("from 1 to 1000 problems");
}

#[test]
fn a_polygon_package_of_too_many_tests_or_groups() {
    let grouped: String = (0..=1000).map(|n| format!("<test group='{n}'/>")).collect();
    for (tests, limit) in
        [(grouped, "at most 1000 groups"), ("<test/>".repeat(100_001), "at most 100000 tests")]
    {
        let xml = format!(
            "<problem><judging><testset><time-limit>1000</time-limit>\
             <memory-limit>268435456</memory-limit><input-path-pattern>%d</input-path-pattern>\
             <answer-path-pattern>%d.a</answer-path-pattern><tests>{tests}</tests>\
             </testset></judging></problem>"
        );
        let ran = capped(problem().write("polygon/problem.xml", xml), "verify -p polygon");
        ran.exits(2).says("problem.xml, line 1").says(limit);
    }
}

#[test]
fn a_number_past_its_limit() {
    for (arguments, limit) in [
        ("judge right.sh --jobs 1025", "1024"),
        ("judge right.sh --repeat 10001", "10000"),
        ("judge right.sh --shard 1/10001", "10000"),
        ("judge right.sh --time-limit 999999999999999s", "24"),
        ("judge right.sh --memory-limit 99999999999999GiB", "GiB"),
        ("generate --out new --count 1000001", "1000000"),
        ("generate --out new --mazes 100000001", "100000000"),
    ] {
        let ran = capped(&problem(), arguments);
        assert!(ran.exits(2).stderr.replace(',', "").contains(limit), "{ran:?}");
    }
}
