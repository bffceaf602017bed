use super::{configure, ids, judge, with_cases};

#[test]
fn a_filter_is_an_id_a_folder_a_glob_or_a_part_of_an_id() {
    let folder = with_cases("big/1 big/10 big/x/2 bigger/1 [odd]");
    let filters: [(&str, &[&str]); 6] = [
        ("big/1", &["big/1"]),
        ("big", &["big/1", "big/10", "big/x/2"]),
        ("big/x/", &["big/x/2"]),
        ("*/1", &["big/1", "bigger/1"]),
        ("ger", &["bigger/1"]),
        ("[odd]", &["[odd]"]),
    ];
    for (filter, chosen) in filters {
        assert_eq!(ids(&judge(&folder, &["--filter", filter]).exits(0).json()), chosen, "{filter}");
    }
    judge(&folder, &["--filter", "biggre"]).exits(2).says("did you mean `bigger`?");
    judge(&folder, &["--filter", "[x"]).exits(2).says("not a valid pattern");
}

#[test]
fn a_scored_group_with_no_cases_stops_a_whole_run() {
    let folder = with_cases("a/1");
    configure(&folder, "group = [{ name = 'a', points = 30 }, { name = 'b', points = 70 }]");
    judge(&folder, &[]).exits(2).says("the group `b` has no cases");
    judge(&folder, &["--cases", "cases"]).exits(2);
    judge(&folder, &["--filter", "a"]).exits(0).says("the group `b` has no cases");
}

#[test]
fn another_case_folder_is_scored_by_its_share_of_cases() {
    let folder = with_cases("a/1");
    configure(&folder, "group = [{ name = 'a', points = 30 }]");
    folder.write("more/1.in", "1\n").write("more/1.ans", "1\n");
    let result = judge(&folder, &["--cases", "more"]).exits(0).json();
    assert_eq!([&result["score"], &result["max_score"]], [100.0, 100.0]);
}

#[test]
fn a_hidden_case_stays_hidden_under_any_name() {
    let folder = with_cases("hid/1! open/1");
    configure(&folder, "[[group]]\nname = 'hid'\nhidden = true");
    std::os::unix::fs::symlink("cases/hid", folder.path("link")).unwrap();
    for cases in ["cases/hid", "./cases/open/../hid/", "link", "cases/h*/*.in"] {
        assert_eq!(
            judge(&folder, &["--cases", cases]).json()["cases"][0]["hidden"],
            true,
            "{cases}"
        );
    }
    assert!(judge(&folder, &["--cases", "cases/open"]).json()["cases"][0]["hidden"].is_null());
}
