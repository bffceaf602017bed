//! Input past a limit is refused within a small cap on memory and CPU time.

use std::fs::{self, File};
use std::io::Write;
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

/// A submission writes the report of its own tests, and one that multiplies would end a whole grading.
#[test]
fn a_report_of_tests_that_multiplies() {
    let (folder, long) = (Folder::new(), "x".repeat(100_000));
    let keys = "[[group]]\nname = 'u'\ntests = { run = 'sh check.sh', report = 'r.xml' }";
    let passed = "<testcase name='a'/>";
    folder
        .write("judge.toml", format!("format = 1\nreference = 'right'\n{keys}"))
        .write("check.sh", "sh ./f.sh > r.xml")
        .write("right/f.sh", format!("echo \"<!DOCTYPE a><a>{passed}</a>\""));
    let entities = format!("<!DOCTYPE a [<!ENTITY e '{long}'>]><a>{}</a>", "&e;".repeat(20_000));
    let suite = format!("<testsuite name='{long}'>{}</testsuite>", passed.repeat(5000));
    for (report, code, words) in [
        (entities, 2, "DTD"),
        (format!("{}{passed}{}", "<a>".repeat(101), "</a>".repeat(101)), 2, "more than 100 deep"),
        (format!("<a>{}</a>", "<testcase/>".repeat(100_001)), 2, "more than 100000 tests"),
        (suite, 1, "did not run"),
    ] {
        folder.write("wrong/f.sh", format!("cat <<'END'\n{report}\nEND\n"));
        capped(&folder, "judge wrong").exits(code).says(words);
    }
}

#[test]
fn too_many_pieces_or_too_long_a_one() {
    let split = r"input = '*.t', split = '^(?<input>\w*)=(?<answer>\w*)$'";
    let directive = "input = '*.t', answer_lines = '(x)', directives.args = '(.*)'";
    let (list, deep) = ("list = 'cat a.t'", format!("{{\"id\": \"{}a\"}}", "a/".repeat(64)));
    for (cases, text, limit) in [
        (split, "=\n".repeat(200_001), "more than 200000 cases"),
        (list, "{}\n".repeat(200_001), "more than 200000 cases"),
        (list, deep, "more than 64 names"),
        (directive, "{id}".repeat(40_000), "a.t, line 1: the `args` here is longer than"),
    ] {
        let folder = Folder::new();
        folder.write("judge.toml", format!("format = 1\ncommand = 'cat'\ncases = {{ {cases} }}"));
        capped(folder.write("a.t", text), "judge").exits(2).says(limit);
    }
}

#[test]
fn a_cms_task_whose_subtasks_multiply() {
    let tables = (0..2000).map(|n| format!("[subtask.s{n}]\nscore = 1\ninclude = ['*']\n"));
    for (name, list) in
        [("gen/GEN", "#ST: 1\n#STDEP: *\n1\n".repeat(2000)), ("gen/gen.toml", tables.collect())]
    {
        let folder = Folder::new();
        folder.write("task.yaml", "name: a\ntime_limit: 1\nmemory_limit: 64").write(name, list);
        capped(&folder, "verify").exits(2).says(name).says("at most 100 subtasks if");
    }
}

#[test]
fn a_workbook_whose_cells_share_a_long_text() {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, to| {
        format!(
            "<Relationships><Relationship Id='a' Type='{KINDS}/{kind}' Target='{to}'/></Relationships>"
        )
    };
    let sheets = "<sheets><sheet name='a' sheetId='1' r:id='a'/></sheets>";
    let rows = "<row><c t='s'><v>0</v></c></row>".repeat(2000);
    let folder = problem();
    let mut zip = zip::ZipWriter::new(File::create(folder.path("a.xlsx")).unwrap());
    for (name, xml) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/a.xml")),
        ("xl/workbook.xml", format!("<workbook xmlns:r='{KINDS}'>{sheets}</workbook>")),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{}</t></si></sst>", "x".repeat(1 << 20))),
        ("xl/worksheets/a.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    capped(&folder, "grade class --out out --roster a.xlsx").exits(2).says("64 MiB of text");
}

#[test]
fn a_picture_that_is_shown_again_and_again() {
    let folder = problem();
    folder.write("judge.toml", "format = 1").write("statement.md", "![](a.gif) ".repeat(1000));
    folder.write("a.gif", format!("GIF8{}", "x".repeat(1 << 20)));
    capped(&folder, "export statement --out a.html").exits(2).says("larger than 64 MiB in all");
}
