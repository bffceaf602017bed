use serde_json::{Value, json};

use super::{judge, minos, pairs, scripted};
use crate::support::Folder;

const GROUPS: &str = "format = 1
name = 'Parts'
group = [
    { name = 'a', points = 20 },
    { name = 'b', points = 30, scoring = 'each' },
    { name = 'c', points = 50, requires = ['b'] },
]";

fn problem() -> Folder {
    let folder = scripted(&[]);
    for id in ["a/1", "a/2", "a/10", "b/1", "b/2", "b/3", "c/1"] {
        folder.case(id, "echo ok", "ok\n");
    }
    folder.case("b/2", "exit 1", "ok\n").case("b/3", "echo no", "ok\n").write("judge.toml", GROUPS);
    folder
}

/// Runs every shard, and returns the names of their files, last first.
fn split(folder: &Folder, command: &str, count: usize) -> String {
    let run = |index| {
        let ran =
            minos(folder, &format!("{command} --shard {index}/{count} --report json={index}.json"));
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        format!("{index}.json ")
    };
    (1..=count).rev().map(run).collect()
}

fn without_figures(mut result: Value) -> Value {
    for case in result["cases"].as_array_mut().unwrap() {
        ["cpu_ms", "wall_ms", "memory_kib"].into_iter().for_each(|figure| case[figure] = json!(0));
    }
    result["input_files"] = Value::Null;
    result
}

#[track_caller]
fn assert_merges_like_one_run(folder: &Folder, command: &str, count: usize, exit: i32) {
    let single = minos(folder, &format!("{command} --report json")).exits(exit).json();
    let files = split(folder, command, count);
    let merged = minos(folder, &format!("report {files} --report json")).exits(exit).json();
    assert_eq!(without_figures(merged), without_figures(single), "{command}, {count} shards");
}

#[test]
fn merged_shards_equal_a_single_run() {
    let folder = problem();
    for count in [1, 3, 9] {
        assert_merges_like_one_run(&folder, "judge run.sh", count, 1);
    }
    assert_merges_like_one_run(&folder, "judge run.sh --filter a", 2, 0);
    assert_merges_like_one_run(&folder, "judge run.sh --fail-fast", 3, 1);
    assert_merges_like_one_run(&folder, "judge run.sh --repeat 2", 2, 1);
    folder.write("broken.c", "int main(");
    assert_merges_like_one_run(&folder, "judge broken.c", 9, 1);
}

#[test]
fn merged_shards_keep_the_comparison_with_a_baseline() {
    let folder = problem();
    judge(&folder, "--report json=base.json").exits(1);
    assert_merges_like_one_run(&folder, "judge run.sh --baseline base.json", 3, 0);
    folder.case("c/1", "echo no", "ok\n");
    assert_merges_like_one_run(&folder, "judge run.sh --baseline base.json", 3, 1);
}

#[test]
fn a_judge_error_in_one_shard_withholds_the_score() {
    let folder = scripted(&[("1", "echo ok"), ("2", "echo no")]);
    folder.write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'\n");
    folder.write("check.sh", "grep -q ok && exit 42; exit 1\n");
    judge(&folder, "--shard 1/2 --report json=1.json").exits(0);
    judge(&folder, "--shard 2/2 --report json=2.json").exits(2);
    let merged = minos(&folder, "report 1.json 2.json --report json").exits(2).json();
    assert_eq!((&merged["verdict"], &merged["score"]), (&json!("JE"), &Value::Null));
}

#[test]
fn shards_that_could_not_start_the_program_give_no_score() {
    let folder = problem();
    for k in 1..=2 {
        minos(&folder, &format!("judge --shard {k}/2 --report json={k}.json -- no-such-tool"))
            .exits(2);
    }
    let merged = minos(&folder, "report 1.json 2.json --report json").exits(2).json();
    assert_eq!((&merged["verdict"], &merged["score"]), (&json!("JE"), &Value::Null));
    assert!(merged["groups"][0]["score"].is_null(), "{merged}");
}

#[test]
fn cases_are_dealt_in_turn() {
    let result = judge(&problem(), "--shard 2/3 --report json").json();
    assert_eq!(pairs(&result["cases"], "id", "verdict"), ["a/2=AC", "b/2=RE"]);
    for bad in ["0/3", "4/3", "1", "1/0", "a/b"] {
        judge(&problem(), &format!("--shard {bad}")).exits(2).says("K/N");
    }
}

#[test]
fn shards_from_different_checkouts_merge() {
    let (here, there) = (problem(), problem());
    judge(&here, "--shard 1/2 --report json=1.json");
    here.write("2.json", judge(&there, "--shard 2/2 -j 1 --report json").stdout);
    minos(&here, "report 1.json 2.json").exits(1).says("score 30/100");
}

#[test]
fn reports_in_the_folder_of_a_program_do_not_make_it_another() {
    let folder = problem();
    folder.write("tool/main.sh", "echo ok");
    for index in 1..=2 {
        minos(&folder, &format!("judge tool --shard {index}/2 --report json=tool/{index}.json"));
    }
    minos(&folder, "report tool/1.json tool/2.json").exits(0);
    minos(&folder, "report tool/1.json tool/2.json --out results").exits(2).says("for a class");
}

#[test]
fn a_missing_or_repeated_shard_is_refused() {
    let folder = problem();
    split(&folder, "judge run.sh", 3);
    judge(&folder, "--report json=whole.json");
    judge(&folder, "--shard 2/2 --report json=half.json");
    for (files, said) in [
        ("1.json 3.json", "missing shard 2/3"),
        ("1.json", "missing shard 2/3, 3/3"),
        ("1.json 2.json 2.json 3.json", "2/3 is repeated"),
        ("1.json half.json 3.json", "half.json is shard 2/2"),
        ("1.json 2.json 3.json whole.json", "whole.json is a whole run"),
    ] {
        minos(&folder, &format!("report {files} --report html=out.html")).exits(2).says(said);
        assert!(!folder.path("out.html").exists());
    }
    let mut damaged: Value = serde_json::from_str(&folder.read("2.json")).unwrap();
    damaged["cases"].as_array_mut().unwrap().pop();
    folder.write("2.json", damaged.to_string());
    minos(&folder, "report 1.json 2.json 3.json").exits(2).says("2.json is damaged");
}

#[test]
fn a_shard_of_another_run_is_refused() {
    for (file, text, flags, said) in [
        ("run.sh", "echo ok".to_owned(), "", "another program"),
        ("notes.txt", String::new(), "--debug", "another program"),
        ("cases/a/1.ans", "other".to_owned(), "", "another set of cases"),
        ("notes.txt", String::new(), "--filter b", "another set of cases"),
        ("cases/a/1.toml", "exit = 1".to_owned(), "", "another set of cases"),
        ("judge.toml", GROUPS.replace("20", "25"), "", "another scoring"),
        ("notes.txt", String::new(), "--time-limit 9s", "another limit or checker"),
        ("notes.txt", String::new(), "--ignore-case", "another limit or checker"),
    ] {
        let folder = problem();
        judge(&folder, "--shard 1/2 --report json=1.json");
        judge(folder.write(file, text), &format!("--shard 2/2 --report json=2.json {flags}"));
        minos(&folder, "report 1.json 2.json").exits(2).says("2.json is foreign").says(said);
    }
}

#[test]
fn every_file_of_a_program_counts_as_the_program() {
    for (program, part) in [
        ("main.c", "own.h"),
        ("-- sh app/main.sh app", "app/part.sh"),
        ("--allow-read app run.sh", "app/part.sh"),
    ] {
        let folder = problem();
        folder.write("main.c", "#include \"own.h\"\nint main(void) {}").write("own.h", "");
        folder.write("app/main.sh", "echo ok").write("app/part.sh", "");
        let shard =
            |k| minos(&folder, &format!("judge --shard {k}/2 --report json={k}.json {program}"));
        shard(1);
        folder.write("app/notes.txt", "no part of the program");
        shard(2);
        minos(&folder, "report 1.json 2.json").never_says("foreign").says("cases passed");
        folder.write(part, "\n");
        shard(2);
        minos(&folder, "report 1.json 2.json").exits(2).says("2.json is foreign");
    }
}

#[test]
fn a_file_that_the_checker_opens_counts_in_the_shards_that_opened_it() {
    let folder = scripted(&[("1", "echo a"), ("2", "echo b"), ("3", "echo b")]);
    folder.write("judge.toml", "format = 1\n[checker]\nprogram = 'check.sh'\n");
    folder
        .write("check.sh", "exit $(cat data/$(cat))\n")
        .write("data/a", "42")
        .write("data/b", "42");
    let shard = |k| judge(&folder, &format!("--shard {k}/3 --report json={k}.json"));
    shard(1).exits(0);
    if !folder.read("1.json").contains("\"full\"") {
        return;
    }
    shard(2);
    shard(3);
    minos(&folder, "report 1.json 2.json 3.json").exits(0);
    folder.write("data/b", "43");
    shard(3);
    minos(&folder, "report 1.json 2.json 3.json").exits(2).says("version of the file data/b");
}
