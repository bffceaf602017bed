//! A declared format against testlib, and a search by it. `TESTLIB` names the folder that holds `testlib.h`.

use std::fs;

use crate::bench::Bench;
use crate::race::{entrant, race};

/// With `argv[1]` it prints so many numbers, and with none it validates them.
const WITH_TESTLIB: &str = r#"#include "testlib.h"
int main(int argc, char **argv) {
    const int most = 1000000000;
    if (argc > 1) {
        registerGen(argc, argv, 1);
        int n = atoi(argv[1]);
        printf("%d\n", n);
        for (int i = 1; i <= n; i++) printf("%d%c", rnd.next(-most, most), i < n ? ' ' : '\n');
        return 0;
    }
    registerValidation(argc, argv);
    int n = inf.readInt(1, 10000000, "n");
    inf.readEoln();
    inf.readInts(n, -most, most, "a");
    inf.readEoln();
    inf.readEof();
}
"#;
/// The third case of a group is the first of uniform numbers.
const CASES: usize = 3;

/// A problem with cases of `count` numbers that need no answers. Gives the script that makes them.
fn problem(bench: &Bench, count: usize) -> String {
    let config = format!(
        "format = 1\nseed = 1\ninput_format = 'n in {count}; a[n] in -1e9..1e9'\n\
         checker = {{ kind = 'any' }}\n[[group]]\nname = 'all'\ngenerate = [{{ count = {CASES} }}]\n"
    );
    bench.run(&format!("mkdir -p n{count}"));
    fs::write(bench.path(&format!("n{count}/judge.toml")), config).unwrap();
    format!(r#"cd n{count} && rm -rf cases && "$MINOS" generate -q -j1"#)
}

pub fn format(bench: &Bench) {
    let [tenth, million] = [100_000, 1_000_000].map(|count| problem(bench, count));
    let minos = |name, script: &str| entrant(name, bench.shell(script));
    race(
        "Ten times the numbers from a format",
        9,
        vec![minos("100,000 in each case", &tenth), minos("1,000,000 in each case", &million)],
    );
    let Some(testlib) = std::env::var_os("TESTLIB") else {
        return println!("Set TESTLIB to the folder of testlib.h to compare with testlib.\n");
    };
    fs::write(bench.path("with_testlib.cpp"), WITH_TESTLIB).unwrap();
    let mut compile = bench.command("g++ -O2 with_testlib.cpp -o with_testlib -I");
    assert!(compile.arg(fs::canonicalize(testlib).unwrap()).status().unwrap().success());
    let both = format!(
        "for i in $(seq {CASES}); do ./with_testlib 1000000 $i >made$i && ./with_testlib <made$i || exit; done"
    );
    race(
        "Generating and validating three inputs of a million numbers",
        9,
        vec![entrant("testlib", bench.shell(&both)), minos("minos generate", &million)],
    );
    bench.run(
        "mkdir -p written/cases && for i in 1 2 3; do cp made$i written/cases/$i.in; done
        sed '/group/,$d' n1000000/judge.toml >written/judge.toml",
    );
    let validate = "for input in written/cases/*.in; do ./with_testlib <$input || exit; done";
    // With no cache, minos validates again what it has seen before.
    let again = r#"rm -rf cache/generate && "$MINOS" generate -q -j1 -p written"#;
    race(
        "Validating them alone",
        9,
        vec![entrant("testlib", bench.shell(validate)), minos("minos generate", again)],
    );
}

const SUMS: &str = r#"#include <iostream>
int main() {
    long long n, sum = 0, a;
    for (std::cin >> n; n-- && std::cin >> a;) sum += a;
    std::cout << sum << "\n";
}
"#;
const INPUTS: usize = 2000;

/// A search with two C++ programs, against launching both on as many inputs.
pub fn search(bench: &Bench) {
    fs::write(bench.path("sums.cpp"), SUMS).unwrap();
    bench.run(
        "g++ -O2 sums.cpp -o sums
        mkdir -p search && cp sums.cpp search/right.cpp
        (cat sums.cpp; echo '// another') >search/tried.cpp
        printf '3\n1 20 300\n' >sum.in && ./sums <sum.in >sum.ans",
    );
    let bare = bench.command(&format!("./bare ./sums{}", " sum.in".repeat(2 * INPUTS)));
    let stress = format!(
        r#"cd search && exec "$MINOS" stress tried.cpp --reference right.cpp --seed 1 -j1 \
        --tries {INPUTS} --input-format 'n in 1..10; a[n] in 1..1e9'"#
    );
    race(
        "A search of 2,000 small inputs in C++, one job",
        5,
        vec![
            entrant("launching both programs bare", bare),
            entrant("minos stress", bench.shell(&stress)),
        ],
    );
}
