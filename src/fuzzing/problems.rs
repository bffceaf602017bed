//! What must hold of the files that describe a problem, its marks and its class.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::texts::{expand, text, words};
use crate::base::archive;
use crate::class::markbook::MarksFolder;
use crate::class::roster::sheet::Sheet;
use crate::class::roster::{Given, Roster, read_adjustments};
use crate::problem::{self, Missing, Names, Problem};
use crate::result::class::{Deadline, Person};
use crate::result::rubric::Rubric;

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The text before a NUL, and the text after it.
fn two_texts(bytes: &[u8], list: &str) -> [String; 2] {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    [(); 2].map(|()| text(parts.next().unwrap_or_default(), &words(list)))
}

/// A glob that starts outside the problem's folder would have each run walk the whole machine.
fn may_lead_out(text: &str) -> bool {
    let starts_at_root = |(at, _)| !text[..at].ends_with(char::is_alphanumeric);
    text.contains('*') && (text.contains("..") || text.match_indices('/').any(starts_at_root))
}

/// A problem is refused, or it has distinct ids and points that are numbers.
fn check(root: &Path, listed: &str) {
    let Ok(mut spec) = problem::load_all(Some(root), &Default::default()) else { return };
    let supplied = spec.supply(|member, missing| {
        if let Some(Missing::List(listing)) = missing {
            (listing.add)(&mut member.problem, listed.into());
        }
        Ok(true)
    });
    supplied.unwrap();
    for member in &spec.problems().members {
        let (problem @ Problem { groups, .. }, mut ids) = (&member.problem, HashSet::new());
        assert!(groups.iter().flat_map(|group| group.points).all(|it| it.is_finite() && it >= 0.0));
        for case in problem.cases().unwrap_or_default() {
            assert!(ids.insert(&case.id), "{}", case.id);
            assert!(!case.settings.limits.time.is_zero());
        }
    }
}

/// `judge.toml`, with its rubrics, its deadline and its expressions, over one file of tests.
pub fn settings(bytes: &[u8]) {
    const WORDS: &str = "\n[[rubric]]\nname='a'\npoints=@\nitems=[{text='a',points=@\n[late]\ndue=@\
        \nper_day=@\nzone=@\ngrace=@\n[[group]]\nname='g'\n@\ncases.input='t/*.t'\n@\ncases.split='@\
        \ncases.answer_lines='@\ncases.directives.@(?<input>@(?<answer>@(?<name>@(?<ignore>@.*)@\
        \nworkdir=@{input}@\ninput_format='@\nchecker.replace=[['@nan@1e308";
    let [keys, tests] = two_texts(bytes, WORDS);
    if !may_lead_out(&keys) {
        let keys = format!("format = 1\n{keys}");
        let files = [
            ("judge.toml", &*keys),
            ("t/a.t", &tests),
            ("cases/g/1.in", ""),
            ("cases/g/1.ans", ""),
        ];
        check(folder_with(&files).path(), "");
    }
}

/// The values that directives capture, and the lines that `cases.list` prints.
pub fn directives(bytes: &[u8]) {
    const KEYS: &str = "command args env files workdir stdin limits.time limits.memory exit stderr \
        input_file output_file outputs memcheck hint skip xfail checker.kind checker.extract \
        checker.tolerance checker.program checker.passes";
    let directive = |key| format!("{key} = '^{key}:(.*)'\n");
    let directives: String = KEYS.split(' ').map(directive).collect();
    let keys = format!("format = 1\ncases.list = 'list.sh'\n[cases.directives]\n{directives}");
    let starts: String = KEYS.split(' ').map(|key| format!("\n{key}:@")).collect();
    let list =
        r#"{"id":"@","input_text":"@","answer_text":"@","limits":{"time":@"}@{input}@{stem}"#;
    let [input, listed] = two_texts(bytes, &format!("{starts}{list}"));
    if !may_lead_out(&input) && !may_lead_out(&listed) {
        let folder = folder_with(&[("judge.toml", &keys), ("list.sh", "echo"), ("a.t", &input)]);
        let first = r#"{"id": "a", "input": "a.t", "answer_text": ""}"#;
        check(folder.path(), &format!("{first}\n{listed}"));
    }
}

/// Whatever a file is called, a shell reads its name back from any quotes.
pub fn placeholders(bytes: &[u8]) {
    let [id, script] = two_texts(bytes, "{id}@{input}@{{name}}@$(@é");
    let names = Names::new(Path::new(&id), &id);
    drop((names.fill(&script), names.fill_argument(&script), names.fill_script(&script)));
    for script in ["x{id}", "'x{id}'", "\"x{id}\"", "\"x\"{id}''"] {
        assert_eq!(shlex::split(&names.fill_script(script)), Some(vec![format!("x{id}")]));
    }
}

pub fn classroom(bytes: &[u8]) {
    const WORDS: &str = r#"{"tests":[{"name":"a","run":"b"@},{"name":"@,"points":@,"timeout":@,"comparison":"regex","output":"@}]}@1e-300"#;
    let tests = text(bytes, &words(WORDS));
    check(folder_with(&[(".github/classroom/autograding.json", &tests)]).path(), "");
}

/// The keys of a CMS task, with its list of tests, which stands for a solution's comments too.
pub fn tasks(bytes: &[u8]) {
    const WORDS: &str = "\nscore_type: GroupMin@\nscore_type_parameters: [[@\nn_input: @\
        \ntotal_value: @\npublic_testcases: @\ntime_limit: @\nmemory_limit: @\n#ST: 1\n@\n#STNAME: @\
        \n#STDEP: *\n@1e-300@.nan";
    let [keys, list] = two_texts(bytes, WORDS);
    let solution = format!("# @check-accepted: {list}");
    let files = [
        ("task.yaml", &*keys),
        ("gen/GEN", &list),
        ("gen/generator.sh", "echo"),
        ("sol/solution.py", &solution),
    ];
    check(folder_with(&files).path(), "");
}

/// Marks that can be read are the same once they are saved again.
pub fn marks(bytes: &[u8]) {
    const WORDS: &str = "\n[[items]]\nrubric='r'\nkey='k'\ntext='t'\npoints=@\ndeclared=@\
        \n[rubrics.r]\nitems=['k']\n@\npoints=@\n[[comments]]\ntext='@\nlines=[@\nfile='@nan@\\u0000";
    let [items, own] = two_texts(bytes, WORDS);
    let (items, own) = (format!("format = 1\n{items}"), format!("format = 1\nid = 'a'\n{own}"));
    let files = [("marks/rubric.toml", &*items), ("marks/students/a.toml", &own), (".minos/a", "")];
    let folder = folder_with(&files);
    let (marks, rubrics) = (MarksFolder::of(folder.path()), [rubric()]);
    let Ok(book) = marks.read(&rubrics) else { return };
    let marking = &book.students["a"];
    let mark = rubrics[0].mark(&book.items, marking.rubrics.get("r"), None);
    assert!(mark.score.is_none_or(f64::is_finite));
    let writer = marks.writer().unwrap();
    writer.save_items(&book.items).and(writer.save_students(&[("a", marking)])).unwrap();
    assert_eq!(marks.items(&rubrics).unwrap(), book.items);
    assert_eq!(&marks.student("a").unwrap(), marking);
}

fn rubric() -> Rubric {
    Rubric { name: "r".into(), problem: String::new(), points: 5.0, items: Vec::new() }
}

/// A roster with its times of submission, and the same file as adjustments.
pub fn rosters(bytes: &[u8]) {
    const WORDS: &str = "id,@name,@grade,@submitted,@Due date,@Status,@extension,@score,@\ns1,@\ns2,@\
        2026-03-02 13:05@2/3/2026@Monday, 2 March 2026, 1:05 PM@ CET@+01:00@Extension granted until: @é";
    let bytes = expand(bytes, &words(WORDS));
    let person = |id: &str| Person { id: id.into(), name: format!("Student {id}"), system: None };
    let (students, zone) = (["s1", "s2"].map(person), Some("Europe/Berlin".to_owned()));
    let deadline = Deadline { due: "2026-03-01T23:59:00".into(), per_day: 0.1, zone, grace: 0 };
    let folder = folder_with(&[]);
    let path = folder.path().join("a.csv");
    fs::write(&path, &bytes).unwrap();
    let (given, deadlines) = (Given { bytes, ..Given::default() }, [(String::new(), deadline)]);
    let roster = Roster::read(given, "lab", &students, &BTreeMap::from(deadlines)).ok();
    let read = read_adjustments(&path, None, &students, roster.as_ref(), &[rubric()]);
    for it in read.iter().flat_map(|(adjustments, _)| adjustments.values()) {
        let numbers = [it.points, it.score, it.extension].into_iter().flatten();
        assert!(numbers.chain(it.rubrics.values().copied()).all(f64::is_finite));
    }
}

/// A workbook that is given grades can be read again.
pub fn workbooks(bytes: &[u8]) {
    const WORDS: &str = "<row>@<row r=\"2\">@</row>@<c><v>1</v></c>@<c r=\"B2\"@<c t=\"@<f>1</f>@<v>@\
        </v></c>@ s=\"1\"@<c t=\"inlineStr\"><is><t>id</t></is></c>@ spans=\"1:2\"@4294967295@1e308";
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, to| {
        format!(
            "<Relationships><Relationship Id='a' Type='{KINDS}/{kind}' Target='{to}'/></Relationships>"
        )
    };
    let sheets = "<sheets><sheet name='a' sheetId='1' r:id='a'/></sheets><calcPr/>";
    let styles =
        "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='22'/></cellXfs></styleSheet>";
    let rows = text(bytes, &words(WORDS));
    let parts = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/a.xml")),
        ("xl/workbook.xml", format!("<workbook xmlns:r='{KINDS}'>{sheets}</workbook>")),
        ("xl/styles.xml", styles.to_owned()),
        ("xl/worksheets/a.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    let parts = parts.into_iter().map(|(name, xml)| Ok((name.to_owned(), xml.into_bytes())));
    let Ok(sheets) = Sheet::all(&archive::in_memory(parts).unwrap(), None) else { return };
    for sheet in sheets.iter().filter(|sheet| sheet.rows.len() < 1000) {
        let filled = sheet.with_column(1, false, &vec![Some("7".to_owned()); sheet.rows.len()]);
        Sheet::all(&filled, None).unwrap();
    }
}
