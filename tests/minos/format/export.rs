//! The validator of a Kattis export.

use std::fs::File;
use std::process::Command;

use crate::support::{Folder, have};

const CONFIG: &str = r#"format = 1
seed = 1
reference = "lines.sh"
input_format = '''
n in 3..6, m in 0..n*n, x in -1.5..2^40 digits 2, p[n] permutation
graph n m simple connected, w in 1..3
tree n rooted
graph n 2 acyclic from 0
repeat 2; g[n] of '."' once "S"; end
repeat n
    "1", a in 1..9 distinct, b in 1..2 where a != b or b > 1 | "2", s[0..3] of "a-c", up[2] parents
end
repeat until "0"; k in 1..9 sorted descending, c[1..2] in 1..k; end
sum w <= 20
'''
[[group]]
name = "all"
bounds = { n = "3..5" }
generate = [{ count = 12 }]
"#;

const WITH_LISTS: &str = r#"format = 1
seed = 1
reference = "lines.sh"
input_format = '''
n in 2..4, a[n] in 1..6 where a[i] != i and a[i] != a[i-1] and sum(a) % 3 != 1
c in max(a)..9, d in 1..min(a)+len(a), p in 1..4e18 prime, q[2] in 1..46 prime where gcd(c, d) < 3
repeat n as k
    x in 0..k+3, b[0..2] in 1..4, "2 3", s one of "1" "1 2" "4" where abs(x - x[k-1]) < 3 and (s != "4" or x > 0)
end
"1", y in 0..sum(x) | "1 0", z in x[n]..6
w[2..5] of "()1" balanced, t[2..3] of "0-4" where t[1] != "0" where count(t[i] == t[i+1]) < 2
sum x >= 2
'''
[[group]]
name = "all"
generate = [{ count = 12 }]
"#;

const WITH_PARTS: &str = r#"format = 1
seed = 1
reference = "lines.sh"
input_format = '''
n in 2..4, h in 0..23 width 2 & m in 0..40 width 2 & "." & x in -3..3 digits 1 & s[0..2] of "12"
repeat n on one line; name[1..2] of "1-3" distinct; end
repeat 2 on the same line; "4", a one of name | b in 0..30 & c one of "." "S" "S."; end
""
pair[2] one of name distinct, v[n] in 1..4 where count(v, v[i]) <= 2 and different(v) > 1
repeat 3 as k; y in 1..6 where i == k or y[i] != y + 1; end
where count(v, y[3]) > 0
graph n n directed path
graph n n+1 reachable
graph n n+2 strong
'''
[[group]]
name = "all"
generate = [{ count = 12 }]
"#;

const WITH_WAYS: &str = r#"format = 1
seed = 1
reference = "lines.sh"
input_format = '''
n in 2..4, x in -2..1000 digits 18..20
repeat n; s[2..n] of "0-4" once "S6" path through "014"; end
repeat n; t[n] of "0-4" path through "13"; end
repeat n; u[1..n] of "0-4" connected through "23"; end
repeat n; z in 0..3 digits 19 distinct; end
repeat n; y in 1..2, l in 0..40, r in 0..66 where distinct(y, l..r); end
'''
[[group]]
name = "all"
generate = [{ count = 12 }]
"#;

#[test]
fn the_exported_validator_agrees_on_grids_ranges_and_long_decimals() {
    agrees_on_damaged_inputs(WITH_WAYS);
}

#[test]
fn the_exported_validator_agrees_on_parts_names_shared_lines_and_paths() {
    agrees_on_damaged_inputs(WITH_PARTS);
}

#[test]
fn the_exported_validator_agrees_with_minos_on_damaged_inputs() {
    agrees_on_damaged_inputs(CONFIG);
}

#[test]
fn the_exported_validator_agrees_on_lists_rounds_primes_and_brackets() {
    agrees_on_damaged_inputs(WITH_LISTS);
}

fn agrees_on_damaged_inputs(config: &str) {
    if !have("g++") {
        return;
    }
    let folder = Folder::new();
    folder
        .write("judge.toml", config)
        .write("lines.sh", "wc -l")
        .write("statement.md", "# Lines\n");
    folder.minos(&["generate"]).exits(0);
    folder.minos(&["export", "kattis", "--out", "package"]).exits(0).never_says("input validator");
    let source = folder.path("package/input_validators/format.cpp");
    let built = Command::new("g++")
        .arg("-std=gnu++11")
        .arg(source)
        .arg("-o")
        .arg(folder.path("check"))
        .status();
    assert!(built.unwrap().success());
    let accepts = |name: &str| {
        let input = File::open(folder.path(name)).unwrap();
        let code = Command::new(folder.path("check"))
            .arg("all")
            .stdin(input)
            .output()
            .unwrap()
            .status
            .code();
        assert!(matches!(code, Some(42 | 43)), "{name}");
        code == Some(42)
    };
    let mut verdicts = Vec::new();
    for number in 1..=12 {
        let name = format!("cases/all/{number:02}.in");
        assert!(accepts(&name), "{name}");
        // `verify` lists at most 20 invalid inputs, so each batch has fewer.
        let (input, mut batch) = (folder.read(&name).into_bytes(), Vec::new());
        for damage in 0..19 {
            let (mut damaged, turn) = (input.clone(), number * 19 + damage);
            let places: Vec<usize> =
                (0..input.len()).filter(|&at| turn % 4 == 0 || input[at] > b' ').collect();
            damaged[places[turn * 37 % places.len()]] = b"1230 6S\n4."[turn % 10];
            let name = format!("damaged/all/{damage}.in");
            folder.write(&name, damaged);
            batch.push((accepts(&name), name));
        }
        let said = folder.minos(&["verify", "--cases", "damaged", "--report", "json"]).stdout;
        for (is_accepted, name) in batch {
            assert_eq!(
                is_accepted,
                !said.contains(&format!("{name} is invalid")),
                "{}",
                folder.read(&name)
            );
            verdicts.push(is_accepted);
        }
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}
