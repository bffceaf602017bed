use super::{big_result, minos};
use crate::support::Folder;

#[test]
fn reports_of_100_000_cases_stay_within_what_their_readers_take() {
    let folder = Folder::new();
    big_result(&folder, 100_000);
    let reports = "--report junit=r.xml --report markdown=r.md --report html=r.html";
    let ran = minos(&folder, &format!("report big.json {reports}"));
    ran.exits(1).says("90000 of 100000 cases passed");
    assert!(ran.stdout.lines().count() < 50);
    assert_eq!(folder.read("r.xml").matches("<testcase ").count(), 100_000);
    for (file, most) in [("r.xml", 30_000_000), ("r.md", 65_000), ("r.html", 15_000_000)] {
        assert!(folder.read(file).len() < most, "{file}");
    }
}
