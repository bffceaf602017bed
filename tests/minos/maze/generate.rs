use std::collections::HashSet;

use super::plain::{self, Cell, Grid, neighbours};
use crate::support::{Folder, Ran};

fn run(flags: &str) -> Ran {
    let command = format!("generate --out - --seed 1 {flags}");
    Folder::new().minos(&command.split(' ').collect::<Vec<_>>())
}

fn generate(flags: &str) -> Vec<Grid> {
    plain::grids(&run(flags).exits(0).stdout)
}

fn solved_with(grid: &Grid, more: impl Fn(Cell) -> Vec<Cell>) -> bool {
    grid.steps_by(|cell| [neighbours(cell), more(cell)].concat()).is_some()
}

#[test]
fn a_seed_gives_the_same_bytes_for_ever() {
    let kinds = "mixed perfect loops scatter winding empty open-border wide unsolvable sealed";
    let digest = |kind| {
        let text = run(&format!("--kind {kind} --mazes 200")).stdout;
        format!("{kind} {}", &blake3::hash(text.as_bytes()).to_hex()[..12])
    };
    let digests: Vec<_> = kinds.split(' ').map(digest).collect();
    assert_eq!(
        digests,
        [
            "mixed 546285c5b03f",
            "perfect a6aa601664ac",
            "loops 8e79784c6bc1",
            "scatter fc58569795d0",
            "winding f6148b7b5404",
            "empty 25afca912db2",
            "open-border b9f006de4aa5",
            "wide be95876789db",
            "unsolvable 9885a03b02cf",
            "sealed 099428f69184"
        ]
    );
}

#[test]
fn answers_are_those_of_a_plain_search() {
    let folder = Folder::new();
    let kinds = "mixed,scatter,open-border,wide,unsolvable";
    folder
        .minos(&["generate", "--out", "out", "--count", "1", "--kind", kinds, "--mazes", "2500"])
        .exits(0);
    let file = |extension: &str| {
        let mut paths = folder.path("out").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let path = paths.find(|path| path.extension().is_some_and(|own| own == extension));
        std::fs::read_to_string(path.unwrap()).unwrap()
    };
    assert_eq!(file("ans").lines().count(), 2500);
    assert!(plain::answers(&plain::grids(&file("in"))) == file("ans"));
}

#[test]
fn mixed_is_solvable_and_walled_with_no_common_answer() {
    for mazes in [4, 20, 500] {
        let grids = generate(&format!("--mazes {mazes}"));
        assert!(grids.iter().all(Grid::is_walled));
        let answers: Vec<_> = grids.iter().map(|grid| grid.steps().unwrap()).collect();
        for answer in &answers {
            assert!(answers.iter().filter(|other| *other == answer).count() * 4 <= mazes);
        }
    }
}

#[test]
fn perfect_has_one_route_and_loops_has_unequal_ones() {
    for grid in generate("--kind perfect --mazes 200") {
        assert_eq!(grid.route_lengths().len(), 1, "{}", grid.text());
    }
    for grid in generate("--kind loops --mazes 200") {
        assert!(grid.route_lengths().iter().max() > grid.steps().as_ref(), "{}", grid.text());
    }
}

#[test]
fn winding_needs_both_up_and_left() {
    for grid in generate("--kind winding --mazes 200") {
        assert!(grid.steps().is_some());
        for banned in [0, 2] {
            let allowed = |cell| {
                let mut next = neighbours(cell);
                next.remove(banned);
                next
            };
            assert_eq!(grid.steps_by(allowed), None, "{}", grid.text());
        }
    }
}

#[test]
fn only_some_kinds_open_the_border() {
    assert!(
        generate("--kind perfect,loops,scatter,winding,empty,sealed --mazes 300")
            .iter()
            .all(Grid::is_walled)
    );
    let open = generate("--kind open-border,wide --mazes 200");
    assert!(open.iter().all(|grid| !grid.is_walled() && grid.steps().is_some()));
    let room = generate("--kind empty --mazes 1")[0];
    assert!(plain::cells().filter(|&cell| plain::is_inner(cell)).all(|cell| room.is_open(cell)));
}

#[test]
fn unsolvable_mazes_are_near_misses_that_illegal_steps_would_solve() {
    let grids = generate("--kind unsolvable --mazes 100");
    for grid in grids.iter().chain(&generate("--kind sealed --mazes 50")) {
        assert_eq!(grid.steps(), None);
        assert!(grid.is_open(plain::ENTRY) && grid.is_open(plain::EXIT));
        assert!(plain::cells().any(|cell| grid.with(cell, true).steps().is_some()));
    }
    let diagonal =
        |(r, c): Cell| vec![(r - 1, c - 1), (r - 1, c + 1), (r + 1, c - 1), (r + 1, c + 1)];
    let wrapped =
        |cell| neighbours(cell).iter().map(|(r, c)| ((r + 10) % 10, (c + 10) % 10)).collect();
    assert!(grids.iter().filter(|grid| solved_with(grid, diagonal)).count() >= 25);
    assert!(grids.iter().filter(|grid| solved_with(grid, wrapped)).count() >= 25);
}

#[test]
fn steps_gives_varied_mazes_with_just_that_answer() {
    let walled = (16..=40).step_by(2).map(|steps| ("mixed", steps));
    for (kind, steps) in walled.chain([16, 42, 60].map(|steps| ("open-border", steps))) {
        let grids = generate(&format!("--kind {kind} --steps {steps} --mazes 50"));
        assert!(grids.iter().all(|grid| grid.steps() == Some(steps)), "{kind} {steps}");
        assert!(grids.iter().collect::<HashSet<_>>().len() >= 40, "{kind} {steps}");
    }
    let answers: HashSet<_> =
        generate("--steps 19..25 --mazes 3").iter().map(Grid::steps).collect();
    assert_eq!(answers, HashSet::from([20, 22, 24].map(Some)));
}

#[test]
fn an_impossible_request_is_refused_with_the_reason() {
    let refusals = [
        ("--steps 17", "even number of steps"),
        ("--steps 0..15", "16 steps apart"),
        ("--steps 42", "longer than 40 steps"),
        ("--steps 62 --kind open-border", "longer than 60 steps"),
        ("--steps 18 --kind winding", "at least 20 steps"),
        ("--steps 18 --kind empty", "choose 16"),
        ("--steps 20 --kind unsolvable", "no route to measure"),
        ("--steps 30..20", "runs backwards"),
        ("--steps many", "must be a number"),
        ("--kind loop", "did you mean `loops`?"),
    ];
    for (flags, reason) in refusals {
        assert_eq!(run(flags).exits(2).says(reason).stdout, "");
    }
}
