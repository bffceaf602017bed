//! The teacher's own file comes back with grades in it, and nothing else changed.

use std::fs;

use super::{RIGHT, TWO_THIRDS, grade, grades, problem, results};
use crate::support::Folder;

/// The first student scores 100 and the others 66.67.
pub fn class(names: &[&str]) -> Folder {
    let folder = problem();
    for (place, name) in names.iter().enumerate() {
        folder.write(&format!("class/{name}"), if place == 0 { RIGHT } else { TWO_THIRDS });
    }
    folder
}

pub fn fill_bytes(folder: &Folder, roster: &[u8], flags: &[&str]) -> Vec<u8> {
    folder.write("list.csv", roster);
    grade(folder, &[&["--roster", "list.csv"], flags].concat()).exits(0);
    assert_eq!(fs::read(folder.path("list.csv")).unwrap(), roster);
    fs::read(folder.path("out/list.csv")).unwrap()
}

/// `filled` has each addition that minos must make in square brackets.
#[track_caller]
pub fn assert_fills(folder: &Folder, filled: &str, flags: &[&str]) {
    let roster: String = filled.split(['[', ']']).step_by(2).collect();
    let written = String::from_utf8(fill_bytes(folder, roster.as_bytes(), flags)).unwrap();
    assert_eq!(written, filled.replace(['[', ']'], ""));
}

#[test]
fn any_csv_with_an_id_column() {
    let folder = class(&["s1.sh", "s2.sh"]);
    for filled in [
        "id[,Double]\ns2[,66.67]\ns1[,100]",
        "\"Name\",\"Student ID\",Grade,Note\r\n\"01, Student\",S1,[100],\"two\r\nlines\"\r\nStudent 02, s2 ,[66.67],5\" disk\r\n",
        "Spring term\n\nName;E-mail;Quiz[;Double]\n01, Student;s1@example.org;7,5[;100]\n\n02, Student;s2@example.org[;;66,67]\n",
        "login\tgrade[\tDouble]\rs1\t10[\t100]\rs2\t11[\t66.67]\r",
        "name,grade[,Double]\ns1,10[,100]\ns2,11[,66.67]\n",
        "sep=|\nNom|Matricule[|Double]\nA|s1[|100]\nB|s2[|66.67]\n",
    ] {
        assert_fills(&folder, filled, &[]);
    }
    assert_fills(&folder, "id,Lab 1,Lab 2\ns1,,[100]\ns2,,[66.67]\n", &["--column", "lab 2"]);
}

#[test]
fn accents_come_back_intact_in_every_encoding() {
    let folder = class(&["s1.sh", "s2.sh"]);
    let (before, after) = (
        "id,name,grade\ns1,Élève née à Zürich,\ns2,b,\n",
        "id,name,grade\ns1,Élève née à Zürich,100\ns2,b,66.67\n",
    );
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| encoding_rs::MACINTOSH.encode(text).0.into(),
    ];
    for encode in encodings {
        assert_eq!(fill_bytes(&folder, &encode(before), &[]), encode(after));
    }
    // Excel needs the mark to read UTF-8.
    assert_eq!(fill_bytes(&folder, before.as_bytes(), &[]), encodings[0](after));
}

#[test]
fn a_canvas_export_is_matched_by_id_alone_and_scaled() {
    let folder = class(&["samplea_11_1_a.sh", "samplea_12_2_a.sh", "sampleb_99_3_a.sh"]);
    let filled = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Double (8),Current Score\n\
        \x20   Points Possible,,,,,5,30,(read only)\n\
        \"Sample, A\",11,12,a1,X,,[30],1\n\"Sample, A\",12,11,a2,X,,[20],2\n\"Sample, B\",13,99,b,X,,,3\n";
    assert_fills(&folder, filled, &[]);
    let roster = results(&folder)["roster"].take();
    assert_eq!([&roster["absent"][0]["id"], &roster["unmatched"][0]["id"]], ["13", "99"]);
    assert_eq!(grades(&folder)["13"]["reason"], "sent nothing");

    let filled = "Student,ID,SIS User ID,Section,Exam (7)[,Double]\n    Points Possible,,,,5[,100]\nA,11,,X,[,100]\nB,14,,X,[,]\n";
    assert_fills(&folder, filled, &[]);
}

#[test]
fn a_moodle_worksheet_in_any_language() {
    let folder = class(&[
        "Student A_71_assignsubmission_file/a.sh",
        "Student B_72_assignsubmission_file/a.sh",
    ]);
    let english = "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (grade),Feedback comments\n\
        \"Participant 72\",Student B,Submitted,[66.67],100.00,Yes,-,\n\"Participant 71\",Student A,Submitted,[100],100.00,Yes,-,\n";
    let german = "\u{feff}ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Bewertung)\n\
        Teilnehmer/in71,Student A,Abgegeben,[10],\"10,00\",Ja,-\nTeilnehmer/in72,Student B,Abgegeben,[\"6,67\"],\"10,00\",Ja,-\n";
    // A participant's number is not a user's id.
    let gradebook =
        "First name,Last name,ID number[,Double]\nStudent,B,71[,66.67]\nStudent,A,72[,100]\n";
    [english, german, gradebook].iter().for_each(|filled| assert_fills(&folder, filled, &[]));
}

#[test]
fn ids_match_as_spreadsheets_rewrite_them() {
    let folder = class(&["007.sh", "12.sh"]);
    assert_fills(&folder, "id,grade\n7,[100]\n12.0,[66.67]\nTotal,\n", &[]);
    assert_eq!(grades(&folder).len(), 2);
}

#[test]
fn repositories_match_without_their_common_prefix() {
    let folder = class(&["lab-1-ant/a.sh", "lab-1-bee/a.sh"]);
    assert_fills(&folder, "identifier,github_username[,Double]\nA,Ant[,100]\nB,bee[,66.67]\n", &[]);
}

#[test]
fn it_never_guesses_between_two_people() {
    let folder = class(&["Sample A.sh", "s3.sh", "Sample C.sh", "nobody.sh", "s4.sh"]);
    let filled = "id,name,grade\ns1,Sample A,\ns2,\"A, Sample\",\ns3,Sample C,\ns4,Sample D,[66.67]\ns5,Sample E,\n";
    assert_fills(&folder, filled, &[]);
    let ran = grade(&folder, &["--roster", "list.csv"]);
    ran.says("Sample A is ambiguous").says("and so does Sample C").says("nobody matches nobody");
    assert_eq!(results(&folder)["roster"]["absent"].as_array().unwrap().len(), 1);
    ran.says("Sent nothing\n  Sample E (s5)");
}

#[test]
fn a_roster_that_cannot_be_used_fails_before_judging() {
    let folder = class(&["s1.sh"]);
    for (roster, cause) in [
        ("", "empty"),
        ("PK\x03\x04", "save it as CSV"),
        ("i\0d\0\n\0s\x001\0\n\0", "UTF-16 with no byte order mark"),
        ("a,b\n1,2\n", "header `id`"),
        ("id,x\ns1,\"a\n", "row 2"),
    ] {
        folder.write("list.csv", roster);
        grade(&folder, &["--roster", "list.csv"]).exits(2).says("list.csv").says(cause);
    }
    assert!(!folder.path("out").exists());
}

#[test]
fn a_roster_in_the_out_folder_is_left_as_it_is() {
    let folder = class(&["s1.sh"]);
    folder.write("out/list.csv", "id\ns1\n");
    grade(&folder, &["--roster", "out/list.csv"]).exits(0);
    assert_eq!(
        [folder.read("out/list.csv"), folder.read("out/filled-list.csv")],
        ["id\ns1\n", "id,Double\ns1,100\n"]
    );
}

#[test]
fn what_a_column_held_is_never_lost_in_silence() {
    let folder = class(&["hw-a.sh", "hw-b.sh", "tools.sh"]);
    let header = "Username,Double [Total Pts: 10 Score] |12\n";
    folder.write("list.csv", format!("{header}a,7\nb,EX\n"));
    grade(&folder, &["--roster", "list.csv", "--column", header[9..].trim(), "--filter", "1"])
        .exits(0)
        .says("replaces earlier grades: 7 for")
        .says("the roster excuses hw-b")
        .says("only the cases that match `1`");
    assert_eq!(folder.read("out/list.csv"), format!("{header}a,10\nb,EX\n"));
}
