//! `generate --out`: mazes with no judge.toml.

use std::collections::HashMap;
use std::process::Stdio;

use super::{contents, generated, names};
use crate::support::{Folder, Ran};

fn generate(folder: &Folder, flags: &str) -> Ran {
    folder.minos(&format!("generate {flags}").split(' ').collect::<Vec<_>>())
}

#[test]
fn cases_of_any_size_are_the_same_with_any_jobs_and_on_standard_output() {
    for (count, mazes) in [(7, 1), (501, 3), (9, 5), (2, 4100)] {
        let folder = Folder::new();
        let shape = format!("--count {count} --mazes {mazes} --seed 3");
        generate(&folder, &format!("--out one -j1 {shape}")).exits(0);
        generate(&folder, &format!("--out many -j3 {shape}")).exits(0);
        let files = contents(&folder, "one");
        assert!(files == contents(&folder, "many"));

        let ending_in = |end| {
            files.iter().filter(move |(name, _)| name.ends_with(end)).map(|(_, text)| text.as_str())
        };
        assert_eq!(ending_in(".in").filter(|input| input.len() == 110 * mazes).count(), count);
        assert_eq!(
            ending_in(".ans").filter(|answer| answer.lines().count() == mazes).count(),
            count
        );
        let inputs: String = ending_in(".in").collect();
        assert!(generate(&folder, &format!("--out - {shape}")).stdout == inputs);
        let solved = Ran::with_stdin(folder.command(&["solve"]), inputs);
        assert!(solved.stdout == ending_in(".ans").collect::<String>());
    }
}

#[test]
fn answers_are_spread_even_over_cases_of_one_maze() {
    let folder = Folder::new();
    generate(&folder, "--out d --count 12 --seed 1").exits(0);
    let mut times: HashMap<String, usize> = HashMap::new();
    for (_, answer) in contents(&folder, "d").into_iter().filter(|(name, _)| name.ends_with(".ans"))
    {
        *times.entry(answer).or_default() += 1;
    }
    assert!(times.values().max() <= Some(&3) && times.len() >= 4);
}

#[test]
fn a_drawn_seed_is_printed_and_gives_the_same_mazes() {
    let folder = Folder::new();
    let first = generate(&folder, "--out - --mazes 3");
    let seed = first.stderr.split(['`', ' ']).skip_while(|word| *word != "--seed").nth(1).unwrap();
    assert_eq!(generate(&folder, &format!("--out - --mazes 3 --seed {seed}")).stdout, first.stdout);
}

#[test]
fn a_bad_request_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    for (flags, reason) in [
        ("--steps 17", "--steps"),
        ("--kind lops", "loops"),
        ("--count 0", "--count"),
        ("--count 1000001", "at most"),
        ("--check", "--seed"),
    ] {
        generate(&folder, &format!("--out d {flags}")).exits(2).says(reason);
    }
    generate(&folder, "--kind loops").exits(2).says("--out");
    folder.minos(&["generate"]).exits(2).says("minos init");
    assert!(contents(&folder, "").is_empty());
}

#[test]
fn a_second_run_removes_its_own_leftovers_and_keeps_a_persons_files() {
    let folder = Folder::new();
    folder.write("d/01.in", "mine");
    generate(&folder, "--out d --count 4 --seed 1").exits(0).says("d/01.in");
    generate(&folder, "--out d --count 2 --seed 2").exits(0);
    assert_eq!(names(&folder, "d"), ["01.in", "02.ans", "02.in"]);
    assert_eq!(folder.read("d/01.in"), "mine");
}

#[test]
fn the_two_forms_leave_each_others_files_alone() {
    let folder = generated(&[("a", 1)]);
    generate(&folder, "--out cases --count 1 --seed 1").exits(0);
    folder.minos(&["generate"]).exits(0);
    assert_eq!(names(&folder, "cases"), ["01.ans", "01.in", "a/01.ans", "a/01.in"]);
}

#[test]
fn it_stops_quietly_when_its_reader_goes() {
    let folder = Folder::new();
    let mut command =
        folder.command(&["generate", "--out", "-", "--mazes", "100000000", "--seed", "1", "-j1"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}
