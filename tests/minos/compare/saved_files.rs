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
