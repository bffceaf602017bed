//! Source files and executables in the state in which people save them.

use std::process::Command;

use super::{C, PYTHON, SHELL, gets, judge, judge_source, set_mode, sum};
use crate::support::{Folder, have};

fn variants(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "\r").into_bytes(),
        format!("{text}\x1a").into_bytes(),
    ]
}

#[test]
fn byte_order_marks_utf_16_and_any_line_ends_run() {
    for (name, text) in [("a.c", C), ("a.py", PYTHON), ("a.sh", SHELL)] {
        for bytes in variants(text) {
            gets("AC", &judge_source(name, bytes));
        }
    }
}

#[test]
fn utf_16_with_no_mark_is_named() {
    let bytes: Vec<u8> = C.encode_utf16().flat_map(u16::to_le_bytes).collect();
    gets("CE", &judge_source("a.c", bytes)).says("a.c holds NUL bytes").says("save it as UTF-8");
    gets("AC", &judge_source("a.c", format!("/* \0 */ {C}")));
}

#[test]
fn legacy_encodings_run_and_their_strings_come_out_as_utf_8() {
    let samples = [
        (encoding_rs::GBK, "走迷宫的最短路径是多少步"),
        (encoding_rs::WINDOWS_1252, "le café est très déçu à côté"),
        (encoding_rs::SHIFT_JIS, "迷路の最短経路をもとめる表"),
    ];
    for (encoding, words) in samples {
        let java = format!(
            "// {words}\nclass A {{ public static void main(String[] a) {{ System.out.println(\"{words}\"); }} }}"
        );
        let sources = [
            ("gcc", "a.c", format!("// {words}\nint main() {{ puts(\"{words}\"); }}")),
            ("python3", "a.py", format!("# {words}\nprint('{words}')")),
            ("python3", "b.py", format!("# -*- coding: {} -*-\nprint('{words}')", encoding.name())),
            ("javac", "A.java", java),
        ];
        for (_, name, source) in sources.iter().filter(|(tool, ..)| have(tool)) {
            let folder = Folder::new();
            folder.case("1", "\n", format!("{words}\n")).write(name, encoding.encode(source).0);
            gets("AC", &judge(&folder, &[name]));
        }
    }
}

#[test]
fn a_script_needs_no_extension_run_bit_or_unix_line_ends() {
    let awk = "#!/usr/bin/awk -f\n{ print $1 + $2 }\n".to_owned();
    for script in [format!("#!/usr/bin/env python3\n{PYTHON}"), format!("#!/bin/sh\n{SHELL}"), awk]
    {
        gets("AC", &judge_source("solve", script.replace('\n', "\r\n")));
    }
}

#[test]
fn an_executable_runs_with_or_without_its_run_bit() {
    let folder = sum();
    folder.write("a.c", C);
    assert!(Command::new("gcc").arg("a.c").current_dir(folder.root()).status().unwrap().success());
    for mode in [0o755, 0o700, 0o644] {
        set_mode(&folder, "a.out", mode);
        gets("AC", &judge(&folder, &["a.out"]));
    }
}

#[test]
fn any_file_name_will_do() {
    for name in ["./-O3 it's \"é\" 迷宫.c", "@flags.c", "a.C", "{entry}.c"] {
        gets("AC", &judge_source(name, C));
    }
}

#[test]
fn the_language_flag_overrides_the_extension() {
    let folder = sum();
    folder.write("answer.txt", PYTHON).write("really c.py", C);
    judge(&folder, &["answer.txt"]).exits(2).says("--language");
    gets("AC", &judge(&folder, &["answer.txt", "--language", "python3"]));
    gets("AC", &judge(&folder, &["really c.py", "--language", "C"]));
    judge(&folder, &["answer.txt", "--language", "cobol"]).exits(2).says("choose from c, cpp");
}

#[test]
fn an_encoding_that_is_guessed_from_one_word_is_named() {
    let (chinese, western) = (encoding_rs::GBK, encoding_rs::WINDOWS_1252);
    for (encoding, word) in
        [(chinese, "无解"), (chinese, "是"), (western, "£5"), (western, "naïve")]
    {
        let (folder, source) = (Folder::new(), format!("print(\"{word}\")\n"));
        folder.case("1", "\n", word).write("a.py", encoding.encode(&source).0);
        judge(&folder, &["a.py"]).says("a.py is not UTF-8 and was read as");
    }
    // The second byte of this character is a backslash.
    let source = "#include <stdio.h>\nint main() {\n// 診\nputs(\"ok\");\n}\n";
    let folder = Folder::new();
    folder.case("1", "\n", "ok\n").write("a.c", chinese.encode(source).0);
    judge(&folder, &["a.c"]).says("a.c is not UTF-8 and was read as");
}
