use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

type Rows = Vec<Vec<i64>>;

fn shrunk(input: &str, fails: impl Fn(&str) -> bool) -> (String, usize) {
    assert!(fails(input));
    let mut tries = 0;
    let mut check = |bytes: &[u8]| {
        tries += 1;
        Ok(fails(std::str::from_utf8(bytes).unwrap()))
    };
    let result = generic(input.as_bytes(), &mut check).unwrap();
    (String::from_utf8(result).unwrap(), tries)
}

fn rows(text: &str) -> Rows {
    text.lines().map(|line| line.split_whitespace().flat_map(str::parse).collect()).collect()
}

fn shrunk_rows(input: &str, fails: impl Fn(&Rows) -> bool) -> String {
    shrunk(input, |text| fails(&rows(text))).0
}

/// `count` numbers below 100, of which the one at two thirds is 7000.
fn numbers(count: usize, separator: &str) -> String {
    let number = |at| if at == count * 2 / 3 { 7000 } else { at * 37 % 100 };
    (0..count).map(|at| number(at).to_string()).collect::<Vec<_>>().join(separator)
}

fn has_large(rows: &[Vec<i64>]) -> bool {
    rows.iter().flatten().any(|&number| number >= 500)
}

#[test]
fn a_counted_list_comes_down_to_one_in_any_layout_with_or_without_a_validator() {
    for (after_count, between) in [("\n", " "), ("\n", "\n"), (" ", " ")] {
        for validates in [true, false] {
            let fails = |rows: &Rows| {
                let all = rows.concat();
                let is_valid = all.first() == Some(&(all.len() as i64 - 1));
                (is_valid || !validates) && all.iter().skip(1).any(|&number| number >= 500)
            };
            let input = format!("60{after_count}{}\n", numbers(60, between));
            assert_eq!(shrunk_rows(&input, fails), format!("1{after_count}500\n"));
        }
    }
}

#[test]
fn a_long_list_takes_few_tries() {
    let input = format!("20000\n{}\n", numbers(20_000, " "));
    let (result, tries) = shrunk(&input, |text| has_large(rows(text).get(1..).unwrap()));
    assert_eq!(result, "1\n500\n");
    assert!(tries < 100, "{tries}");
}

#[test]
fn parallel_lists_and_matrices_lose_whole_columns() {
    let input = format!("3 9\n{0}\n{0}\n{0}\n", numbers(9, " "));
    let is_matrix = |rows: &Rows| matches!(rows[0][..], [n, m] if n == rows.len() as i64 - 1 && rows[1..].iter().all(|row| row.len() as i64 == m));
    assert_eq!(shrunk_rows(&input, |rows| is_matrix(rows) && has_large(&rows[1..])), "1 1\n500\n");

    let input = "3\n1 2 3\n4 5 900\n7 8 9\n";
    let is_square = |rows: &Rows| {
        rows[0] == [rows.len() as i64 - 1]
            && rows[1..].iter().all(|row| row.len() == rows.len() - 1)
    };
    assert!(shrunk_rows(input, |rows| is_square(rows) && has_large(&rows[1..])).starts_with("2\n"));
}

#[test]
fn test_cases_of_unequal_height_are_removed_whole() {
    let input = "3\n2\n1 1\n2 2\n3\n5 5\n6 800\n7 7\n1\n9 9\n";
    let is_valid = |rows: &Rows| {
        let mut rest = &rows[1..];
        for _ in 0..rows[0].first().copied().unwrap_or(0) {
            let Some(&[n]) = rest.first().map(Vec::as_slice) else { return false };
            let pairs =
                rest.get(1..=n as usize).filter(|pairs| pairs.iter().all(|pair| pair.len() == 2));
            let Some(pairs) = pairs else { return false };
            rest = &rest[1 + pairs.len()..];
        }
        rest.is_empty()
    };
    assert_eq!(shrunk_rows(input, |rows| is_valid(rows) && has_large(rows)), "1\n1\n0 500\n");
}

#[test]
fn a_graph_loses_edges_and_then_nodes() {
    let input = "9 5\n1 2\n2 3\n7 7\n8 9\n4 5\n";
    let fails = |rows: &Rows| {
        let (&[n, m], edges) = (&rows[0][..], &rows[1..]) else { return false };
        let is_edge =
            |edge: &Vec<i64>| edge.len() == 2 && edge.iter().all(|node| (1..=n).contains(node));
        edges.len() as i64 == m
            && edges.iter().all(is_edge)
            && edges.iter().any(|edge| edge[0] == edge[1])
    };
    assert_eq!(shrunk_rows(input, fails), "1 1\n1 1\n");
}

#[test]
fn a_query_follows_the_item_that_it_asks_about() {
    let fails = |rows: &Rows| {
        let [head, items, query] = &rows[..] else { return false };
        let &[from, to] = &query[..] else { return false };
        let asked = items.get((from as usize).wrapping_sub(1)..to as usize);
        *head == [items.len() as i64, 1] && asked.is_some_and(|asked| asked.contains(&700))
    };
    assert_eq!(shrunk_rows("7 1\n5 6 7 8 700 9 9\n2 6\n", fails), "1 1\n700\n1 1\n");
}

#[test]
fn grids_and_words_lose_characters() {
    let fails = |text: &str| {
        let grid: Vec<&str> = text.lines().skip(1).collect();
        let fits = |row: &&str| rows(text)[0] == [grid.len() as i64, row.len() as i64];
        grid.iter().all(fits) && text.contains('#')
    };
    assert_eq!(shrunk("3 5\n.....\n...#.\n.....\n", fails).0, "1 1\n#\n");
    assert_eq!(shrunk("one naïve line\r\nmore\r\n", |text| text.contains('ï')).0, "ï\r\n");
}

#[test]
fn a_spent_budget_gives_the_best_so_far_and_any_other_error_is_passed_on() {
    let mut tries = 0;
    let mut check = |_: &[u8]| {
        tries += 1;
        if tries > 1 { Err(Enough.into()) } else { Ok(true) }
    };
    assert_eq!(generic(b"a\nb\nc\nd\n", &mut check).unwrap(), b"a\nb\n");
    assert!(generic(b"a\nb\n", &mut |_| anyhow::bail!("the disk is full")).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_result_is_the_input_or_one_that_failed(input in "[0-4 \n\r\ta-]{0,60}", odds in 0u8..=255) {
        let fails = |bytes: &[u8]| bytes == input.as_bytes() || blake3::hash(bytes).as_bytes()[0] < odds;
        let result = generic(input.as_bytes(), &mut |bytes| Ok(fails(bytes))).unwrap();
        prop_assert!(fails(&result) && result.len() <= input.len());
    }
}
