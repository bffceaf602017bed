//! What the shipped data must hold to fail solutions that nobody has seen.

use std::collections::HashSet;
use std::fs;

use super::plain::{self, ENTRY, EXIT, Grid, cells, is_inner, neighbours};
use crate::support::{Ran, have, minos_in, repository};

/// Each input's group and mazes.
fn inputs() -> Vec<(String, Vec<Grid>)> {
    let files = walkdir::WalkDir::new(repository("cases")).into_iter().map(Result::unwrap);
    let inputs = files.filter(|file| file.path().extension().is_some_and(|own| own == "in"));
    let read = |file: walkdir::DirEntry| {
        let group = file.path().parent().unwrap().file_name().unwrap().to_string_lossy();
        (group.into_owned(), plain::grids(&fs::read_to_string(file.path()).unwrap()))
    };
    inputs.map(read).collect()
}

/// The mazes that remain when a teacher drops these groups, with their answers.
fn mazes_without(dropped: &[&str]) -> Vec<(Grid, Option<u32>)> {
    let kept = inputs().into_iter().filter(|(group, _)| !dropped.contains(&group.as_str()));
    kept.flat_map(|(_, grids)| grids).map(|grid| (grid, grid.steps())).collect()
}

#[test]
fn the_cases_are_current_right_and_small() {
    let mut check = minos_in(&repository(""));
    check.args(["generate", "--check"]);
    Ran::of(check).exits(0);
    let mut bytes = 0;
    for file in walkdir::WalkDir::new(repository("cases")).into_iter().map(Result::unwrap) {
        bytes += file.metadata().unwrap().len();
        if file.path().extension().is_some_and(|own| own == "in") {
            let grids = plain::grids(&fs::read_to_string(file.path()).unwrap());
            let answer = fs::read_to_string(file.path().with_extension("ans")).unwrap();
            assert!(plain::answers(&grids) == answer, "{file:?}");
        }
    }
    assert!(bytes < 1_000_000);
    assert_eq!(inputs().iter().map(|(_, grids)| grids.len()).max(), Some(2000));
}

#[test]
fn the_right_solutions_that_verify_leaves_out_pass() {
    for (tool, file) in [("javac", "Bfs.java"), ("node", "relax.js"), ("go", "waves.go")] {
        if have(tool) {
            let mut judge = minos_in(&repository("solutions"));
            judge.args(["judge", file, "--filter", "*/01", "--time-limit", "20s"]);
            Ran::of(judge).exits(0);
        }
    }
}

#[test]
fn the_disputed_rules_each_keep_to_one_group() {
    assert!(mazes_without(&["open-border"]).iter().all(|(grid, _)| grid.is_walled()));
    assert!(mazes_without(&["unsolvable"]).iter().all(|(_, steps)| steps.is_some()));
}

#[test]
fn every_possible_answer_occurs() {
    for (dropped, longest) in [(&["unsolvable"][..], 60), (&["unsolvable", "open-border"], 40)] {
        let answers: HashSet<_> = mazes_without(dropped).iter().map(|(_, steps)| *steps).collect();
        assert_eq!(answers, (16..=longest).step_by(2).map(Some).collect());
    }
}

#[test]
fn misreading_any_one_cell_changes_an_answer() {
    let all = mazes_without(&[]);
    let walled = mazes_without(&["open-border"]);
    for cell in cells().filter(|cell| ![ENTRY, EXIT].contains(cell)) {
        let mazes = if is_inner(cell) { &walled } else { &all };
        for open in [true, false] {
            let misread = mazes.iter().filter(|(grid, _)| grid.is_open(cell) != open);
            let mut telling =
                misread.filter(|(grid, steps)| grid.with(cell, open).steps() != *steps);
            assert!(telling.next().is_some(), "{cell:?} taken as open: {open}");
        }
    }
}

/// Near the border some steps are never needed, since a shortest route cannot touch itself.
#[test]
fn forgetting_any_one_step_that_a_route_can_need_changes_an_answer() {
    let mazes = mazes_without(&[]);
    let routes: Vec<_> = (mazes.iter())
        .map(|(grid, _)| {
            minos_judge::maze::parse(&grid.text()).unwrap()[0].route().unwrap_or_default()
        })
        .collect();
    let steps = cells().flat_map(|from| neighbours(from).into_iter().map(move |to| (from, to)));
    let mut unneeded = Vec::new();
    for (from, to) in steps.filter(|&(_, to)| cells().any(|cell| cell == to)) {
        let step = [from, to].map(|(row, column)| (row as usize, column as usize));
        let allowed = |cell| {
            neighbours(cell).into_iter().filter(|&next| (cell, next) != (from, to)).collect()
        };
        let needs_it = |((grid, steps), route): (&(Grid, Option<u32>), &Vec<_>)| {
            route.windows(2).any(|pair| pair == step) && grid.steps_by(allowed) != *steps
        };
        let in_core =
            |(row, column): plain::Cell| (2..8).contains(&row) && (2..8).contains(&column);
        let onward = !is_inner(from) && !is_inner(to) && along_border(to) > along_border(from);
        let can_be_needed = in_core(from) || in_core(to) || (onward && to != ENTRY && from != EXIT);
        if can_be_needed && !mazes.iter().zip(&routes).any(needs_it) {
            unneeded.push((from, to));
        }
    }
    assert_eq!(unneeded, []);
}

/// How far a border cell is from the entry, along its side of the border.
fn along_border((row, column): plain::Cell) -> i32 {
    if column == 0 || (row == 9 && column < 9) { row + column + 1 } else { row + column - 1 }
}
