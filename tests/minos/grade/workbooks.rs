//! Rosters and adjustments in `.xlsx` workbooks.

use calamine::{Data, Reader, Xlsx};

use super::{RIGHT, TWO_THIRDS, column, grade, problem, unzipped, zip};
use crate::support::Folder;

const FORMATS: &str = "http://schemas.openxmlformats.org";
/// The styles from 1 on are a date with a time, a percentage and a date.
const STYLES: &str = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="9"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;

/// A cell is text, a number, or `ATTRIBUTES>XML`. `|` parts the cells, and an empty one is absent.
fn sheet(rows: &[&str]) -> String {
    let mut xml = format!("<worksheet xmlns=\"{FORMATS}/spreadsheetml/2006/main\"><sheetData>");
    for (row, number) in rows.iter().zip(1..) {
        xml += &format!("<row r=\"{number}\" spans=\"1:2\">");
        for (cell, letter) in row.split('|').zip('A'..).filter(|(cell, _)| !cell.is_empty()) {
            let content = match cell.parse::<f64>() {
                Ok(_) => format!("><v>{cell}</v>"),
                Err(_) if cell.contains('>') => cell.to_owned(),
                Err(_) => format!("t=\"inlineStr\"><is><t>{cell}</t></is>"),
            };
            xml += &format!("<c r=\"{letter}{number}\" {content}</c>");
        }
        xml += "</row>";
    }
    xml + "</sheetData></worksheet>"
}

/// A sheet whose name starts with a dot is hidden.
fn workbook(sheets: &[(&str, &[&str])]) -> Vec<u8> {
    let kinds = format!("{FORMATS}/officeDocument/2006/relationships");
    let (mut listed, mut relations, mut parts) = (String::new(), String::new(), Vec::new());
    for ((name, rows), n) in sheets.iter().zip(1..) {
        let state = if name.starts_with('.') { "hidden" } else { "visible" };
        listed += &format!(r#"<sheet name="{name}" sheetId="{n}" state="{state}" r:id="r{n}"/>"#);
        relations += &format!(
            r#"<Relationship Id="r{n}" Type="{kinds}/worksheet" Target="worksheets/{n}.xml"/>"#
        );
        parts.push((format!("xl/worksheets/{n}.xml"), sheet(rows)));
    }
    let main =
        format!(r#"<Relationship Id="r" Type="{kinds}/officeDocument" Target="xl/workbook.xml"/>"#);
    let index = format!(
        r#"<workbook xmlns:r="{kinds}"><sheets>{listed}</sheets><calcPr calcId="1"/></workbook>"#
    );
    let others = [
        ("_rels/.rels", format!("<Relationships>{main}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>")),
        ("xl/workbook.xml", index),
        ("xl/styles.xml", STYLES.to_owned()),
    ];
    parts.extend(others.map(|(name, text)| (name.to_owned(), text)));
    zip(&Vec::from_iter(parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes()))))
}

fn class() -> Folder {
    let folder = problem();
    folder.write("class/20260001234.sh", RIGHT).write("class/007.sh", TWO_THIRDS);
    folder
}

fn filled(folder: &Folder, sheet: &str) -> Vec<Vec<Data>> {
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path("out/book.xlsx")).unwrap();
    book.worksheet_range(sheet).unwrap().rows().map(<[Data]>::to_vec).collect()
}

#[test]
fn the_sheet_with_the_students_is_filled_and_all_else_stays() {
    let folder = class();
    let rows = [
        "id|name|grade|twice",
        "2.0260001234E10|Ann||><f>C2*2</f><v>0</v>",
        "7|Bo|s=\"2\"><v></v>",
        "9|Cy",
    ];
    let sheets = [("Notes", &["id|note", "5|none"][..]), (".Old", &rows), ("Class", &rows)];
    folder.write("book.xlsx", workbook(&sheets));
    grade(&folder, &["--roster", "book.xlsx"]).exits(0).says("Sent nothing\n  Cy (9)");
    let grades = Vec::from_iter(filled(&folder, "Class").iter().map(|row| row[2].clone()));
    assert_eq!(grades[1..], [Data::Float(100.0), Data::Float(66.67), Data::Empty]);
    let (before, after) = (unzipped(&folder, "book.xlsx"), unzipped(&folder, "out/book.xlsx"));
    let changed = before.keys().filter(|name| before[*name] != after[*name]);
    assert_eq!(Vec::from_iter(changed), ["xl/workbook.xml", "xl/worksheets/3.xml"]);
    let own = &after["xl/worksheets/3.xml"];
    assert!(own.contains("<v>100</v></c><c r=\"D2\" ><f>C2*2</f>") && own.contains("C3\" s=\"2\""));
    assert!(after["xl/workbook.xml"].contains("fullCalcOnLoad=\"1\""));

    grade(&folder, &["--column", "A <1> & 2"]).exits(0);
    let rows = filled(&folder, "Class");
    assert_eq!(
        [&rows[0][4], &rows[1][4]],
        [&Data::String("A <1> & 2".into()), &Data::Float(100.0)]
    );
    grade(&folder, &["--column", "twice"]).exits(2).says("D2 under `twice` holds a formula");
}

#[test]
fn dates_are_times_and_a_date_alone_stays_one() {
    let folder = class();
    let late = "[late]\ndue = 2026-03-01T12:10:00\nper_day = \"10%\"\n";
    folder.write("judge.toml", folder.read("judge.toml") + late);
    let roster = |time: &str| {
        let rows =
            ["id|submitted", &format!("20260001234|{time}"), "7|s=\"1\"><v>46082.5069444445</v>"];
        folder.write("book.xlsx", workbook(&[("A", &rows)]));
        grade(&folder, &["--roster", "book.xlsx"])
    };
    roster("s=\"1\"><v>46083</v>").exits(0);
    assert_eq!(column(&folder, "days_late"), "007=0 20260001234=1");
    roster("s=\"1\"><v>46082</v>").exits(0);
    assert_eq!(column(&folder, "days_late"), "007=0 20260001234=0");
    roster("s=\"3\"><v>46082</v>").exits(2).says("withheld");
}

#[test]
fn adjustments_take_saved_results_and_refuse_what_is_not_a_plain_number() {
    let folder = class();
    let adjust = |cell: &str| {
        let rows = ["id|points", &format!("20260001234|{cell}")];
        folder.write("a.xlsx", workbook(&[("List", &["id|name", "7|Bo"]), ("Marks", &rows)]));
        grade(&folder, &["--adjust", "a.xlsx"])
    };
    adjust("><f>0-9/8</f><v>-1.1250000000000002</v>").exits(0);
    assert_eq!(super::student(&folder, "20260001234")["score"], 98.875);
    adjust("><f>1+1</f>").exits(2).says("the cell B2 of the sheet Marks");
    adjust("t=\"e\"><f>1/0</f><v>#DIV/0!</v>").exits(2).says("the cell B2");
    adjust("s=\"2\"><v>0.1</v>").exits(2).says("`10%` under `points`");
    adjust("t=\"inlineStr\"><is><t>1.000</t></is>").exits(2).says("ambiguous");
}

#[test]
fn a_workbook_that_is_unclear_damaged_or_too_large_is_refused() {
    let folder = class();
    let rows = &["id", "7"][..];
    let far = "id|><v>1</v></c><c r=\"XFD9000\"><v>1</v>";
    let whole = workbook(&[("A", rows)]);
    for (file, reason) in [
        (workbook(&[("Mon", rows), ("Tue", rows)]), "Mon and Tue fit equally well"),
        (workbook(&[("A", &["id|><row><c><v>1</v></c></row>"])]), "of the sheet A is out of place"),
        (workbook(&[("A", &[far])]), "reaches XFD9000"),
        (workbook(&[("A", &[])]), "it is empty"),
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (zip(&[("content.xml", b"")]), "it is no .xlsx workbook"),
        (zip(&[("xl/workbook.xml", &vec![b' '; 65 << 20])]), "limit of 64 MiB"),
    ] {
        folder.write("book.xlsx", file);
        grade(&folder, &["--roster", "book.xlsx"]).exits(2).says("book.xlsx").says(reason);
    }
}
