//! Inputs and answers that were saved on Windows.

use crate::support::Folder;

#[test]
fn they_are_judged_as_clean_files_with_one_warning() {
    let text = "\u{feff}3 é\r\n4\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let forms = [text[3..].into(), text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    let folder = Folder::new();
    for (index, saved) in forms.iter().enumerate() {
        folder.case(&format!("answer{index}"), "3 é\n4\n", saved);
        folder.case(&format!("input{index}"), saved, "3 é\n4\n");
    }
    // A CR that reached the program would show as an x.
    let ran = folder.minos(&["judge", "--report", "json", "--", "tr", "\\r", "x"]);
    assert_eq!(ran.exits(0).json()["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn binary_inputs_arrive_whole() {
    let folder = Folder::new();
    let arrays = [
        [65, 66, 67, 68, 69, 70, 71, 72],
        [10, 13, 10, 40, 50, 60, 70, 80],
        [0xfeff, 1, 2, 3, 4, 5, 6, 7],
    ];
    for (index, numbers) in arrays.into_iter().enumerate() {
        folder.case(&index.to_string(), numbers.map(u16::to_le_bytes).concat(), "16\n");
    }
    folder.minos(&["judge", "--", "wc", "-c"]).exits(0);
}

#[test]
fn utf_16_with_no_mark_is_named_as_the_cause() {
    let unmarked: Vec<u8> = "3 4\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (input, answer) in [(&unmarked[..], &b"3 4\n"[..]), (b"3 4\n", &unmarked)] {
        let folder = Folder::new();
        folder.case("1", input, answer);
        folder.minos(&["judge", "--", "cat"]).exits(1).says("UTF-16 with no byte order mark");
    }
}
