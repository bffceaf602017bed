use std::fs;

use minos_judge::maze;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::plain::{self, ENTRY, EXIT, Grid};
use crate::support::{Folder, Ran, repository};

pub fn sample() -> String {
    fs::read_to_string(repository("cases/sample/01.in")).unwrap()
}

fn solve(input: impl Into<Vec<u8>>) -> Ran {
    let folder = Folder::new();
    Ran::with_stdin(folder.command(&["solve"]), input)
}

fn any_grid() -> impl Strategy<Value = Grid> {
    (0.5..0.9).prop_flat_map(|open| {
        prop::array::uniform10(prop::array::uniform10(prop::bool::weighted(open))).prop_map(Grid)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_solver_agrees_with_a_plain_search(grid in any_grid()) {
        let maze = maze::parse(&grid.text()).unwrap()[0];
        prop_assert_eq!(maze.steps(), grid.steps());
        prop_assert_eq!(maze.to_string(), grid.text());
        prop_assert_eq!(maze::parse(&grid.text().replace('\n', " ")), Ok(vec![maze]));
    }

    #[test]
    fn a_route_is_a_shortest_walk_on_open_cells(grid in any_grid()) {
        let route = maze::parse(&grid.text()).unwrap()[0].route();
        prop_assert_eq!(route.as_ref().map(|route| route.len() as u32 - 1), grid.steps());
        if let Some(route) = route {
            let route: Vec<_> = route.iter().map(|&(row, column)| (row as i32, column as i32)).collect();
            prop_assert_eq!((route[0], route[route.len() - 1]), (ENTRY, EXIT));
            for step in route.windows(2) {
                prop_assert!(grid.is_open(step[1]) && plain::neighbours(step[0]).contains(&step[1]));
            }
        }
    }

    #[test]
    fn a_lost_or_added_character_is_never_a_shifted_reading(
        grid in any_grid(), at in 0..220_usize, added in prop::option::of(any::<char>()),
    ) {
        let clean = grid.text().repeat(2);
        let mut text = clean.clone();
        match added {
            Some(character) => text.insert(at, character),
            None => drop(text.remove(at)),
        }
        prop_assert!(maze::parse(&text).is_err() || maze::parse(&text) == maze::parse(&clean));
    }
}

#[test]
fn pasted_forms_read_as_the_clean_one() {
    let clean = sample();
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let forms = [
        clean.trim_end().to_owned(),
        clean.replace('\n', ""),
        clean.replace('\n', " "),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n"),
        clean.replace('\n', " \t\n\u{a0}\u{3000}"),
        clean.replace('.', ". ").replace('#', "# "),
        format!("\n\n{}\n \n\u{feff}{}\n\n", &clean[..110], &clean[110..]),
        format!("{}\n{}", &clean[..55], &clean[55..]),
        windows.clone(),
    ];
    let little = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for form in forms.map(String::into_bytes).into_iter().chain([little, big]) {
        let ran = solve(form.clone());
        assert_eq!((&*ran.stdout, &*ran.stderr), ("16\n30\n", ""), "{}", form.escape_ascii());
    }
    let unmarked: Vec<u8> = clean.encode_utf16().flat_map(u16::to_be_bytes).collect();
    solve(unmarked).exits(2).says("UTF-16 with no byte order mark");
}

#[test]
fn a_long_input_reads_the_same_wherever_its_pieces_end() {
    for line_end in ["\n", "\r\n", "\u{3000}\n", ""] {
        let ran = solve(sample().replace('\n', line_end).repeat(1500));
        assert!(ran.exits(0).stdout == "16\n30\n".repeat(1500), "{line_end:?}");
    }
}

#[test]
fn a_fault_is_an_error_with_its_place_and_no_answer() {
    let clean = sample();
    let side_by_side = "#.########    #.########\n".repeat(10);
    let shifted =
        format!("{} {}#{}", &clean[..20], &clean[22..32], &clean[32..]).replace('\n', " ");
    let faults = [
        (clean.replacen("#........#", "#.......#", 1), "line 2, column 10: this row has 9 cells"),
        (clean.replacen("#........#", "#.........#", 1), "line 2, column 11: this row has 11"),
        (clean.replacen("#.######.#", "#.##x###.#", 1), "line 19, column 5: unexpected `x`"),
        (clean.replacen("...", "…", 1), "line 2, column 2: unexpected `…`"),
        (
            format!("2\n{clean}"),
            "line 1, column 1: unexpected `2`; a maze is made of `#` and `.`, with no count",
        ),
        (clean[..165].to_owned(), "line 11, column 1: the input ends after 5 rows"),
        (clean[11..].to_owned(), "line 11, column 1: the input ends after 9 rows"),
        (
            format!("{}\n{}", &clean[..99], &clean[99..].replacen("########.#", "#.########", 1)),
            "line 10, column 1: a blank line comes after 9 rows",
        ),
        (clean.replace('\n', "")[1..].to_owned(), "line 1, column 11: this line has 199 cells"),
        (shifted, "line 1, column 32: this row has 11 cells"),
        (side_by_side, "line 1, column 15: this line has 20 cells"),
    ];
    for (input, message) in faults {
        assert_eq!(solve(input).exits(2).says(message).stdout, "");
    }
}

#[test]
fn a_walled_door_gets_minus_one_and_a_warning() {
    let ran = solve(sample().replacen("########.#", "##########", 1));
    assert_eq!(ran.exits(0).stdout, "-1\n30\n");
    ran.says("the exit (row 9, column 8) of maze 1 is a wall");
}

#[test]
fn files_are_read_in_turn_and_named_in_errors() {
    let folder = Folder::new();
    folder.write("a", sample()).write("b", &sample()[110..]).write("half", &sample()[..55]);
    assert_eq!(folder.minos(&["solve", "a", "b"]).exits(0).stdout, "16\n30\n30\n");
    folder.minos(&["solve", "half", "half"]).exits(2).says("half: line 1, column 1");
    folder.minos(&["solve", "missing"]).exits(2).says("cannot read missing");
}

#[test]
fn draw_marks_each_cell_of_the_route() {
    let folder = Folder::new();
    let ran = folder.write("a", &sample()[110..]).minos(&["solve", "--draw", "a"]);
    let (caption, rows) = ran.exits(0).stdout.split_once('\n').unwrap();
    assert_eq!(caption, "maze 1: a shortest route takes 30 steps");
    assert_eq!(rows.split_whitespace().filter(|cell| !["#", "."].contains(cell)).count(), 31);
}
