//! The sandbox says truly how strong it is.

use serde_json::json;

use super::place::{Place, everywhere};
use crate::support::Folder;

#[test]
fn strict_refuses_whatever_is_less_than_full() {
    everywhere(|site| {
        site.case("1", "x\n", "x\n");
        let sandbox =
            site.minos(&["judge", "--report", "json", "--", "cat"]).exits(0).json()["sandbox"]
                .clone();
        let missing = sandbox["missing"].as_array().unwrap();
        assert_eq!(
            missing.contains(&json!("namespaces")),
            !site.place.has_namespaces(),
            "{:?}",
            site.place
        );
        assert_eq!(sandbox["level"], if missing.is_empty() { "full" } else { "partial" });
        let strict = site.minos(&["judge", "--sandbox", "strict", "--", "cat"]);
        match missing.first() {
            None => strict.exits(0),
            Some(name) => strict.exits(2).says(name.as_str().unwrap()).says("minos doctor"),
        };
        if matches!(site.place, Place::RootInDocker | Place::UserWithoutNamespaces) {
            assert_eq!(sandbox["level"], "partial");
        }
    });
}

#[test]
fn off_is_reported_as_none() {
    let folder = Folder::new();
    let ran = folder.case("1", "", "").minos(&[
        "judge",
        "--sandbox",
        "off",
        "--report",
        "json",
        "--",
        "cat",
    ]);
    assert_eq!(ran.exits(0).json()["sandbox"]["level"], "none");
}

#[test]
fn a_lost_launcher_is_a_judge_error_of_that_case_alone() {
    let folder = Folder::new();
    folder.case("1", "kill\n", "").case("2", "stay\n", "");
    let script = r#"read what; [ "$what" = stay ] || kill -KILL $PPID"#;
    let ran = folder.minos(&[
        "judge",
        "-j1",
        "--sandbox",
        "off",
        "--report",
        "json",
        "--",
        "sh",
        "-c",
        script,
    ]);
    let result = ran.exits(2).says("the sandbox failed").json();
    assert_eq!([&result["cases"][0]["verdict"], &result["cases"][1]["verdict"]], ["JE", "AC"]);
    assert!(result["score"].is_null());
}
