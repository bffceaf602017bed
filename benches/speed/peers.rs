//! Other judges, installed from PyPI, on the same cases.

use crate::bench::Bench;
use crate::race::{Entrant, entrant};

const ENVIRONMENT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/peers");

/// Each runs the C solution once on every case in `cases`, one at a time.
pub fn entrants(bench: &Bench) -> Vec<Entrant> {
    bench.run(&format!(
        r#"set -e
        [ -x '{ENVIRONMENT}/bin/pip' ] || python3 -m venv '{ENVIRONMENT}'
        '{ENVIRONMENT}/bin/pip' install -q setuptools online-judge-tools problemtools bapctools
        mkdir source && cp -r cases source/cases && cp bfs.c source
        printf 'format = 1\nbuiltin = "maze"\n[[solution]]\npath = "bfs.c"\nexpect = "AC"\n' >source/judge.toml
        "$MINOS" export kattis -q -p source --format legacy --out legacy
        "$MINOS" export kattis -q -p source --format 2025-09 --out contest/current"#
    ));
    let peer = |name, script: &str| {
        entrant(name, bench.shell(&format!("PATH='{ENVIRONMENT}/bin':$PATH; {script}")))
    };
    vec![
        peer("online-judge-tools", "oj test -c ./bfs -d cases -f %s.%e --gnu-time none"),
        peer("problemtools", "verifyproblem legacy -p submissions -t 2"),
        peer(
            "BAPCtools",
            "cd contest/current && bt run -j1 --no-generate submissions/accepted/bfs.c",
        ),
    ]
}
