//! The server: whom it answers, what it shows, and that no mark is lost.

use std::fs::File;
use std::io::{Cursor, Write};
use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{CONFIG, RIGHT, Server, WRONG, class, column, eventually, grade, graded, with_items};
use crate::support::{Folder, MINOS};

#[test]
fn only_the_printed_address_is_answered() {
    let folder = graded();
    let server = Server::start(&folder);
    let Server { host, secret, .. } = &server;
    assert!(host.starts_with("127.0.0.1:") && secret.len() == 32);
    assert_ne!(Server::start(&folder).secret, *secret);
    let (status, page) = server.send(&server.head("GET", ""), "");
    assert!(status == 200 && page.contains("default-src 'none'"), "{page}");
    assert_eq!(server.send(&format!("GET /{secret} HTTP/1.1\r\nHost: {host}"), "").0, 307);

    let change = json!([server.change("s1", with_items(&[]))]).to_string();
    let good = server.head("POST", "marks");
    let mut refused = vec![
        good.replace(secret, &secret[1..]),
        good.replace(&format!("/{secret}"), ""),
        good.replace(host, &host.replace("127.0.0.1", "example.test")),
        good.replace(host, "127.0.0.1"),
        format!("{good}\r\nHost: example.test"),
    ];
    let origins = ["null", "http://example.test", "http://127.0.0.1:1", &format!("https://{host}")];
    refused.extend(origins.map(|origin| format!("{good}\r\nOrigin: {origin}")));
    let paths = ["/", "/main.js", "/class", "/favicon.ico"];
    refused.extend(paths.map(|path| format!("GET {path} HTTP/1.1\r\nHost: {host}")));
    for head in refused {
        assert_eq!(server.send(&head, &change).0, 403, "{head}");
    }
    assert!(!folder.path("out/marks").exists());

    let key = server.key("s1");
    let outside = ["../judge.toml", "../../../class/s2.sh", "s2.sh"];
    let outside = outside.map(|name| format!("download?key={key}&name={name}"));
    for path in outside.iter().map(String::as_str).chain(["../judge.toml", "results.json"]) {
        assert!(server.send(&server.head("GET", path), "").0 >= 400, "{path}");
    }
    assert_eq!(server.send(&format!("{good}\r\nOrigin: http://{host}"), &change).0, 200);
}

#[test]
fn what_cannot_be_marked_is_refused_with_the_cure() {
    let folder = class();
    folder.minos(&["mark", "class", "--no-open"]).exits(2).says("minos grade --out");
    grade(&folder, &["--shard", "1/2"]).exits(0);
    folder.minos(&["mark", "out", "--no-open"]).exits(2).says("merge the shards");
    grade(&folder, &[]).exits(0);
    let server = Server::start(&folder);
    let port = server.host.rsplit(':').next().unwrap();
    folder.minos(&["mark", "out", "--no-open", "--port", port]).exits(2).says("another --port");
    for (marking, fault) in [
        (with_items(&["Unheard of"]), "has no item"),
        (json!({"rubrics": {"style": {"points": -1}}}), "at least 0"),
        (json!({"comments": [{"text": "x".repeat(10_001)}]}), "10000 characters"),
    ] {
        let (status, answer) = server.post("marks", &json!([server.change("s1", marking)]));
        assert!(status == 500 && answer.contains(fault), "{answer}");
    }
}

#[test]
fn marks_reach_every_file_also_if_the_server_is_killed_at_once() {
    let folder = Folder::new();
    folder.write("judge.toml", CONFIG).case("1", "1\n", "2\n");
    folder.write("class/Student A_71_assignsubmission_file/a.sh", RIGHT);
    folder.write("class/Student B_72_assignsubmission_file/b.sh", WRONG);
    let roster = "Identifier,Full name,Grade,Maximum Grade\nParticipant 71,Student A,,60\n\
        Participant 72,Student B,,60\n";
    grade(folder.write("roster.csv", roster), &["--roster", "roster.csv"]).exits(0);
    let mut server = Server::start(&folder);
    let mut marking = with_items(&["Unclear"]);
    marking["comments"] =
        json!([{"file": "a.sh", "lines": [1, 2], "quote": "read n", "text": "<b>Why</b> n?"}]);
    server.mark("71", marking);
    server.end(Signal::KILL);

    assert_eq!(column(&folder, "score"), "71=115 72=");
    assert_eq!(column(&folder, "comment"), "71=a.sh, lines 1 to 2: <b>Why</b> n? 72=");
    assert_eq!(folder.read("out/roster.csv"), roster.replace("A,,", "A,57.5,"));
    let page = folder.read("out/feedback/71.html");
    for wanted in ["115/120", "style: 15 of 20", "Unclear (-5)", "lines 1 to 2", "Why"] {
        assert!(page.contains(wanted), "no {wanted} in {page}");
    }
    assert!(!page.contains("<b>Why") && !page.contains("Untidy"));
    let mut zip =
        zip::ZipArchive::new(File::open(folder.path("out/feedback.zip")).unwrap()).unwrap();
    assert_eq!(std::io::read_to_string(zip.by_index(0).unwrap()).unwrap(), page);
    assert_eq!(Server::start(&folder).row("71")["score"], 115.0);
}

#[test]
fn marks_that_came_while_no_server_ran_reach_the_grades_at_the_next_start() {
    let folder = graded();
    folder.write("out/marks/students/s2.toml", "format = 1\nid = \"s2\"\n[rubrics.style]\n");
    let _server = Server::start(&folder);
    eventually("the grade is written", || column(&folder, "score") == "s1= s2=20 s3=");
}

#[test]
fn a_change_of_points_reaches_all_who_have_the_item_and_the_later_change_holds() {
    let folder = graded();
    let server = Server::start(&folder);
    server.mark("s1", with_items(&["Unclear"])).mark("s2", with_items(&["Unclear", "Untidy"]));
    server.change_item(0, "points", json!(-19)).change_item(0, "text", json!("Obscure"));
    server.stop();
    // No mark falls below 0.
    assert_eq!(column(&folder, "style"), "s1=1 s2=0 s3=");
    grade(&folder, &[]).exits(0).never_says("warning");
    assert_eq!(column(&folder, "style"), "s1=1 s2=0 s3=");
    grade(folder.write("judge.toml", CONFIG.replace("-5", "-4")), &[]).exits(0);
    assert_eq!(column(&folder, "style"), "s1=16 s2=13.5 s3=");
    assert!(folder.read("out/feedback/s1.html").contains("Obscure (-4)"));

    grade(folder.write("judge.toml", CONFIG.replace("Untidy", "Messy")), &[])
        .exits(0)
        .says("`Untidy`");
    assert_eq!(column(&folder, "style"), "s1=15 s2=12.5 s3=");
    let server = Server::start(&folder);
    server.change_item(1, "removed", json!(true));
    server.stop();
    assert_eq!(column(&folder, "style"), "s1=15 s2=15 s3=");

    let renamed = CONFIG.replace("style", "manner");
    grade(folder.write("judge.toml", renamed), &[]).exits(0).says("the rubric `style`");
    grade(folder.write("judge.toml", CONFIG), &[]).exits(0);
    assert_eq!(column(&folder, "style"), "s1=15 s2=15 s3=");
}

#[test]
fn no_saved_mark_is_lost_among_two_servers_a_regrade_and_kills() {
    let folder = graded();
    std::thread::scope(|scope| {
        for id in ["s1", "s2"] {
            let folder = &folder;
            scope.spawn(move || {
                for round in 0..3 {
                    // Dropping the server kills it, just after its last answer.
                    let server = Server::start(folder);
                    let stored = &server.row(id)["marking"]["rubrics"]["style"]["points"];
                    assert_eq!(stored.as_f64().unwrap_or(0.0), f64::from(4 * round));
                    for points in 4 * round + 1..=4 * round + 4 {
                        server.mark(id, json!({"rubrics": {"style": {"points": points}}}));
                    }
                }
            });
        }
        (0..2).for_each(|_| _ = grade(&folder, &["--force"]).exits(0));
    });
    eventually("the last marks", || column(&folder, "style") == "s1=12 s2=12 s3=");
}

#[test]
fn a_change_that_meets_another_is_refused_whole() {
    let folder = graded();
    let (one, other) = (Server::start(&folder), Server::start(&folder));
    let stale = json!(["s2", "s3"].map(|id| one.change(id, with_items(&["Untidy"]))));
    let item = one.get("class")["items"][0].clone();
    other.mark("s3", with_items(&["Unclear"]));
    let (status, answer) = one.post("marks", &stale);
    assert!(status == 409 && answer.contains("Unclear"), "{answer}");
    assert!(!folder.path("out/marks/students/s2.toml").exists());

    other.change_item(0, "points", json!(-1));
    let mut after = item.clone();
    after["points"] = json!(-9);
    assert_eq!(one.post("item", &json!({"before": item, "after": after})).0, 409);
    // A change whose answer was lost may be sent again.
    let again = json!([one.change("s1", with_items(&[]))]);
    assert_eq!([one.post("marks", &again).0, one.post("marks", &again).0], [200, 200]);
    one.stop();
    other.stop();
    assert_eq!(column(&folder, "style"), "s1=20 s2= s3=19");
}

#[test]
fn marking_goes_on_through_a_regrade_and_new_code_is_flagged() {
    let folder = graded();
    let server = Server::start(&folder);
    server.mark("s2", with_items(&["Unclear"]));
    // This is the lock that a regrade holds while it judges.
    let lock = File::open(folder.path("out/.minos/lock")).unwrap();
    lock.lock().unwrap();
    server.mark("s1", with_items(&[]));
    drop(lock);
    let for_old_code = json!([server.change("s3", with_items(&["Untidy"]))]);
    folder.write("class/s2.sh", RIGHT).write("class/s3.sh", RIGHT).write("class/s0.sh", WRONG);
    grade(&folder, &[]).exits(0).says("another look, for the new code of s2");
    assert_eq!(server.post("marks", &for_old_code).0, 200);

    let flagged = || ["s0", "s1", "s2", "s3"].map(|id| server.row(id)["outdated"] == true);
    assert_eq!(flagged(), [false, false, true, true]);
    server.mark("s2", with_items(&["Unclear"]));
    assert_eq!(flagged(), [false, false, false, true]);
    server.stop();
    assert_eq!(column(&folder, "score"), "s0= s1=120 s2=115 s3=117.5");
    assert!(
        column(&folder, "why").ends_with(
            "s2= s3=the code changed after it was marked, so the marks need another look"
        )
    );

    // Someone who is missing from one run has their marks in the next.
    std::fs::remove_file(folder.path("class/s1.sh")).unwrap();
    grade(&folder, &[]).exits(0).says("count for nothing, for s1");
    grade(folder.write("class/s1.sh", RIGHT), &["--force"]).exits(0);
    assert_eq!(column(&folder, "score"), "s0= s1=120 s2=115 s3=117.5");
}

#[test]
fn a_write_that_fails_changes_nothing_and_is_not_called_saved() {
    let folder = graded();
    // A limit on the size of files fails a write midway, as a full disk does.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" mark out --no-open", MINOS]);
    limited.current_dir(folder.root());
    let mut server = Server::of(limited);
    server.mark("s2", with_items(&["Unclear"]));
    let before = folder.read("out/marks/students/s2.toml");
    let long = json!({"comments": [{"text": "long ".repeat(1000)}]});
    let changes = json!([server.change("s1", with_items(&[])), server.change("s2", long)]);
    let (status, answer) = server.post("marks", &changes);
    assert!(
        status == 500 && answer.contains("cannot write out/marks/students/s2.toml"),
        "{answer}"
    );
    assert_eq!(folder.read("out/marks/students/s2.toml"), before);
    assert_eq!(server.row("s1")["marking"], json!({}));
    eventually("the page is told", || server.get("news")["gradebook"]["error"].is_string());
    assert_eq!(server.end(Signal::TERM), Some(2));

    Server::start(&folder).stop();
    assert_eq!(column(&folder, "style"), "s1= s2=15 s3=");
}

#[test]
fn every_file_can_be_reached_after_the_submissions_are_gone() {
    let folder = class();
    let notebook = json!({"cells": [
        {"cell_type": "markdown", "source": ["# My <i>plan</i>"]},
        {"cell_type": "code", "source": ["n = int(input())\n", "print(n * 2)  # twice"], "outputs": [
            {"output_type": "stream", "text": ["42\n"]},
            {"output_type": "display_data", "data": {"text/html": "<script>", "image/png": "AAAA"}},
        ]},
    ]});
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let padded = format!("{RIGHT}{}# the end\n", "# padding\n".repeat(8000));
    for (name, text) in [("main.sh", &*padded), ("report.pdf", "%PDF"), ("README.md", "Read me")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    folder.write("class/s4.zip", zip.finish().unwrap().into_inner());
    grade(folder.write("class/s5.ipynb", notebook.to_string()), &[]);
    std::fs::remove_dir_all(folder.path("class")).unwrap();

    let server = Server::start(&folder);
    let key = server.key("s4");
    let files = server.get(&format!("student?key={key}"))["files"].clone();
    let names = Vec::from_iter(files.as_array().unwrap().iter().map(|file| &file["name"]));
    assert_eq!(names, ["README.md", "main.sh", "s4.zip/report.pdf"]);
    assert!(server.get(&format!("file?key={key}&name=main.sh")).to_string().contains("the end"));
    let path = format!("download?key={key}&name=s4.zip/report.pdf");
    let (_, answer) = server.send(&server.head("GET", &path), "");
    assert!(answer.ends_with("%PDF") && answer.contains("disposition: attachment"), "{answer}");

    let cells = server.get(&format!("file?key={}&name=s5.ipynb", server.key("s5")));
    let kinds = Vec::from_iter(cells.as_array().unwrap().iter().map(|block| &block["kind"]));
    assert_eq!(kinds, ["prose", "code", "output", "picture"]);
    let last: &Value = cells[1]["lines"][1].as_array().unwrap().last().unwrap();
    assert_eq!(*last, json!(["remark", "# twice"]));
    assert!(!cells.to_string().contains("<script>"));
}
