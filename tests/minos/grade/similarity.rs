//! Which pairs are listed.

use std::fs;

use super::{grade, results};
use crate::support::{Folder, repository};

fn sample(name: &str) -> String {
    fs::read_to_string(repository(&format!("examples/class/submissions/sample-{name}"))).unwrap()
}

/// The programs' grades do not matter here, so they fail at once on one empty case.
fn pairs(folder: &Folder, flags: &[&str]) -> Vec<String> {
    folder.case("1", "", "1\n");
    grade(folder, flags).exits(0);
    let pair = |pair: &serde_json::Value| {
        format!("{} {}", pair["a"].as_str().unwrap(), pair["b"].as_str().unwrap())
    };
    results(folder)["similar"].as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn a_copy_is_found_under_padding_junk_and_another_encoding() {
    let folder = Folder::new();
    let copy = sample("06.py")
        .replace("visited", "seen")
        .replace('\'', "\"")
        .replace('\n', "  # note\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{copy}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let padding: String = (0..2000).map(|number| format!("x = {number} + y[{number}]\n")).collect();
    folder.write("class/original.py", sample("06.py")).write("class/other.py", sample("10.py"));
    folder
        .write("class/copy/main.py", utf16)
        .write("class/copy/a.py", padding)
        .write("class/copy/junk.c", [0xff, 0, 7]);
    assert_eq!(pairs(&folder, &[]), ["copy original"]);
    assert!(folder.read("out/index.html").contains("class=\"shared\">    seen[0][1] = True"));
}

#[test]
fn starter_code_is_no_sign_of_copying() {
    let folder = Folder::new();
    let starter = sample("06.py") + &sample("10.py");
    folder
        .write("class/s1.py", starter.clone() + &sample("08.py"))
        .write("class/s2.py", starter.clone() + &sample("11.py"));
    folder.write("class/s3.py", &starter).write("handout/start.py", starter);
    assert_eq!(pairs(&folder, &[]).len(), 3);
    assert_eq!(pairs(&folder, &["--starter", "handout"]), [""; 0]);
    grade(&folder, &["--starter", "cases"]).exits(2).says("no source code");
}

#[test]
fn what_most_of_a_large_class_shares_is_no_sign_of_copying() {
    let folder = Folder::new();
    for student in 0..12 {
        let own = student.min(10) * 100;
        let own: String =
            (own..own + 12).map(|number| format!("x = [{number}] * ({number} + 1)\n")).collect();
        folder.write(&format!("class/s{student}.py"), sample("06.py") + &own);
    }
    assert_eq!(pairs(&folder, &[]), ["s10 s11"]);
}

#[test]
fn identical_files_are_listed_together_however_many_or_short() {
    for (text, copies, class) in
        [(sample("06.py"), 10, 19), (sample("06.py"), 20, 40), ("print(1)\n".to_owned(), 2, 3)]
    {
        let folder = Folder::new();
        for student in 0..class {
            let own = if student < copies { text.clone() } else { format!("echo {student}") };
            folder.write(&format!("class/s{student}.sh"), own);
        }
        assert_eq!(pairs(&folder, &[]).len(), copies * (copies - 1) / 2);
        let similar = results(&folder)["similar"].take();
        assert!(similar.as_array().unwrap().iter().all(|pair| pair["similarity"] == 1.0));
        let all: Vec<String> = (0..copies - 1).map(|student| format!("s{student}")).collect();
        grade(&folder, &[]).says(&format!("100%  {} and s{}\n\n", all.join(", "), copies - 1));
    }
}

#[test]
fn a_short_program_is_found_by_what_the_rest_of_the_class_lacks() {
    let folder = Folder::new();
    for student in 0..12 {
        let own = format!("n = int(input())\nprint('Result {student}:', n * 2)\n");
        folder.write(&format!("class/s{student}.py"), own);
    }
    let original = "n = int(input().strip())\nprint('Twice it is', n << 1, end='!')\n";
    let copy = "line = input().strip()\nk = int(line)\nprint(\"Twice it is\", k << 1, end='!')\n";
    folder.write("class/original.py", original).write("class/copy.py", copy);
    assert_eq!(pairs(&folder, &[]), ["copy original"]);
    assert!(folder.read("out/index.html").contains("class=\"shared\">print("));
}
