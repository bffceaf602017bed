// Breadth-first search on a bit set. Rows are 11 bits apart, so no shift wraps round an edge.
use std::io;

fn fewest_steps(rows: &[&str]) -> i32 {
    let cells = rows.join("#");
    let mut unseen = cells.bytes().rev().fold(0u128, |set, cell| set << 1 | u128::from(cell == b'.'));
    let (mut wave, exit) = (1u128 << 1, 1u128 << (9 * 11 + 8));
    let mut steps = 0;
    while wave != 0 {
        if wave & exit != 0 {
            return steps;
        }
        unseen &= !wave;
        wave = (wave << 1 | wave >> 1 | wave << 11 | wave >> 11) & unseen;
        steps += 1;
    }
    -1
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    for rows in input.split_whitespace().collect::<Vec<_>>().chunks(10) {
        println!("{}", fewest_steps(rows));
    }
    Ok(())
}
