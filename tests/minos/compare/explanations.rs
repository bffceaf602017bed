//! What a wrong answer tells its author.

use serde_json::json;

use super::judged;
use crate::support::Folder;

#[test]
fn the_message_names_the_place_and_both_sides() {
    for (answer, output, message) in [
        ("16\n22\n", "16\n30\n", "line 2, column 1: expected 22, got 30"),
        ("é 123\n", "é 124\n", "line 1, column 5: expected 123, got 124"),
        ("1 2\n", "1\t2\n", "line 1, column 2: expected a space, got a tab"),
        ("1 2\n", "1  2\n", "line 1, column 3: expected 2, got a space"),
        ("1 2\n", "1\u{a0}2\n", "line 1, column 2: expected 1, got 1\\u{a0}2"),
        ("1 2\n", "1\n", "line 1, column 2: expected 2, got the end of the line"),
        ("1\n2\n", "1\n", "line 2, column 1: expected 2, got the end of the output"),
        ("1\n2\n", "1", "line 2, column 1: expected 2, got the end of the output"),
        ("1\n", "1\n\n7\n", "line 3, column 1: expected the end of the output, got 7"),
        ("1\n", "", "line 1, column 1: expected 1, got no output"),
    ] {
        assert_eq!(judged(&[], answer, output)["message"], message);
    }
}

#[test]
fn a_difference_far_along_a_line_is_shown_and_marked() {
    let line = |middle| format!("{}{middle}{}\n", "a".repeat(499), "a".repeat(500));
    let case = judged(&[], line('b'), line('\t'));
    assert!(case["message"].as_str().unwrap().starts_with("line 1, column 500: "));
    for (index, shown) in [(0, 'b'), (1, '\\')] {
        let line = &case["detail"]["diff"][index];
        let text: Vec<char> = line["text"].as_str().unwrap().chars().collect();
        assert!(text.len() < 80);
        assert_eq!(text[line["mark"].as_u64().unwrap() as usize], shown);
    }
}

#[test]
fn a_missing_line_is_shown_as_missing() {
    assert_eq!(
        judged(&[], "a\nb\nc\nd\n", "a\nc\nd\n")["detail"]["diff"],
        json!([
            { "side": "both", "line": 1, "text": "a" },
            { "side": "expected", "line": 2, "text": "b" },
            { "side": "both", "line": 3, "text": "c" },
        ])
    );
}

#[test]
fn right_values_in_the_wrong_form_get_a_hint() {
    let many = "16\n30\n".repeat(20_000);
    for (answer, output, hint) in [
        ("16\n30\n", "Enter a maze:16\nEnter a maze:30\n", "prompts"),
        ("16\n30\n", "Case 1: 16\nCase 2: 30\n", "prompts"),
        ("16\n30\n", "16\n30\nPress any key\n", "prompts"),
        ("16\n30\n", "16 30 ", "one line"),
        ("16\n30\n", "1630", "one line"),
        (&many, &many.replace('\n', " "), "one line"),
        (&many, &many.replace('\n', ""), "one line"),
        ("16\n30\n", "16\r30\r", "carriage return"),
        ("Yes\nNo\n", "YES\nNO\n", "letter case"),
        ("0.50\n", "0.5\n", "decimals"),
        ("16\n", "\u{feff}16\n", "byte order mark"),
        ("a\n", "\u{430}\n", "U+0430"),
    ] {
        let case = judged(&[], answer, output);
        assert_eq!(case["verdict"], "WA");
        let given = case["detail"]["hint"].as_str().unwrap_or_default();
        assert!(given.contains(hint), "no {hint:?} in {given:?}");
    }
}

#[test]
fn wrong_values_get_no_hint() {
    for output in ["16 31\n", "Answer: 17\nAnswer: 30\n", "16\n30\n8\n", "16\n", "16\nNO\n"] {
        assert!(judged(&[], "16\n30\n", output)["detail"]["hint"].is_null(), "{output:?}");
    }
}

#[test]
fn escapes_and_broken_text_reach_no_report() {
    let folder = Folder::new();
    folder
        .case("1", "", "16\n")
        .write("output", b"\x1b[2J\x1b]0;title\x07\xff\xfe\0\n::error::x\n");
    let reports = ["json=r.json", "junit=r.xml", "html=r.html", "markdown=r.md", "csv=r.csv"];
    let flags: Vec<_> = reports.iter().flat_map(|report| ["--report", report]).collect();
    let ran = folder.minos(&[&["judge"], &flags[..], &["--", "cat", "output"]].concat());
    ran.exits(1).says("\\x1b[2J").says("\\xff").says("not UTF-8");
    let files = reports.map(|report| folder.read(report.split_once('=').unwrap().1));
    for text in files.iter().chain([&ran.stdout, &ran.stderr]) {
        assert!(!text.contains(['\x1b', '\x07', '\0']), "{text:?}");
    }
}
