//! Each kernel gives what it can, and the cure for the rest. `imitate.c` stands in for them.

#![cfg(target_arch = "x86_64")]

use std::process::Command;

use serde_json::{Value, json};

use super::place::{Place, Site};
use crate::support::repository;

fn on_kernel(traits: &str, places: impl Fn(&Place) -> bool, test: impl Fn(&Site)) {
    for place in Place::all().into_iter().filter(places) {
        let mut site = Site::new(place);
        let mut gcc = Command::new("gcc");
        gcc.arg(repository("tests/minos/sandbox/imitate.c")).args(["-o", &site.path("imitate")]);
        assert!(gcc.status().unwrap().success());
        site.minos = format!("../imitate {traits} ../minos");
        site.case("1", "", "").folder.write("class/ann.sh", "true\n");
        test(&site);
    }
}

fn missing(site: &Site) -> Value {
    let ran = site.minos(&["judge", "--report", "json", "--", "true"]);
    ran.exits(0).json()["sandbox"]["missing"].clone()
}

const GRADE: &[&str] = &["grade", "../class", "--out", "../graded"];

#[test]
fn namespaces_alone_protect_files_before_linux_5_12() {
    on_kernel(
        "no-landlock,no-setattr",
        |place| place.has_namespaces(),
        |site| {
            let missing = missing(site);
            assert!(missing[0] == "Landlock" && missing[1] != "namespaces", "{missing}");
            site.minos(GRADE).exits(0);
            site.folder.write("shared data/notes", "open");
            let allowed = ["--allow-read", &site.path("shared data")];
            assert_eq!(site.probe(&format!("read {}/notes", allowed[1]), &allowed), "AC");
            site.blocks(&format!("append {}/notes", allowed[1]), &allowed);
            let answer = site.path("problem/cases/1.ans");
            site.blocks(&format!("read {answer}"), &["--allow-read", &site.path("problem")]);
        },
    );
}

#[test]
fn the_filter_is_installed_where_its_speed_flag_is_refused() {
    on_kernel(
        "no-spec-allow",
        |_| true,
        |site| {
            assert!(!missing(site).as_array().unwrap().contains(&json!("system call filter")));
        },
    );
}

#[test]
fn with_the_first_landlock_a_program_can_move_its_own_files_and_no_others() {
    on_kernel(
        "first-landlock",
        |_| true,
        |site| {
            assert_eq!(site.probe("tidy", &[]), "AC", "{:?}", site.place);
            let allowed = ["--allow-read", &site.path("home/diary")];
            for attempt in ["link", "move"] {
                site.blocks(&format!("{attempt} {}", allowed[1]), &allowed);
            }
        },
    );
}

#[test]
fn a_refusal_to_grade_names_the_cure_for_this_kernel() {
    let is_user = |place: &Place| *place == Place::User;
    on_kernel("denied-namespaces,disabled-landlock", is_user, |site| {
        site.minos(GRADE).exits(2).says("allow user namespaces").says("lsm=").never_says("5.13");
    });
    on_kernel("no-namespaces,no-landlock", is_user, |site| {
        site.minos(GRADE).exits(2).says("Linux 5.13").never_says("lsm=").never_says("sysctl");
    });
}
