//! The faults that contest data most often misses.

use super::{holes, mutate};
use crate::support::Folder;

const SOLUTION: &str = "#include <stdio.h>
int n, seen[10];
int main(void) {
    scanf(\"%d\", &n);
    seen[n] = n << 16;
    printf(\"%lld\", 1LL * seen[n] * n * n * n * n % 1000000007);
}
";

#[test]
fn small_cases_miss_a_lost_widening_a_lost_modulus_and_a_short_array() {
    let folder = Folder::new();
    let config = "format = 1\nreference = 'a.c'";
    folder.write("judge.toml", config).write("a.c", SOLUTION).case("1", "2\n", "2097152\n");
    folder.write("gen.sh", "echo 9");
    let found = holes(mutate(&folder, &["--generator", "gen.sh"]).exits(1).says("bounds checks"));
    for (part, verdict) in [(", 1 * seen[n]", "WA"), ("* n * n);", "WA"), ("seen[9];", "RE")] {
        let hole = found.iter().find(|hole| hole["after"].as_str().unwrap().contains(part));
        assert_eq!(hole.expect(part)["proof"]["verdict"], verdict);
    }
    let undecided = "a.c:2  int n, seen[10];  →  int n, seen[9];";
    folder.minos(&["verify", "-v", "--mutate"]).exits(0).says(undecided);
}

#[test]
fn a_solution_that_the_driver_includes_is_mutated_under_its_own_name() {
    let folder = Folder::new();
    let config = "format = 1\nreference = 'right/mine.c'\n[submission]\ndriver = 'driver'";
    let driver =
        "#include <stdio.h>\n#include \"solution.c\"\nint main(void) { printf(\"%d\", last(7)); }";
    folder.write("judge.toml", config).write("driver/main.c", driver).case("1", "", "7");
    folder.write("right/mine.c", "int last(int n) { return n % 10; }");
    let mutants = &mutate(&folder, &[]).json()["mutants"];
    assert_eq!(mutants["survivors"][0]["file"], "right/mine.c");
    assert_eq!(mutants["survivors"][0]["after"], "int last(int n) { return n; }");
}
