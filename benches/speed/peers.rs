//! Other judges, installed from PyPI, on the same cases.

use std::fs;

use crate::bench::Bench;
use crate::race::{Entrant, entrant};

pub const ENVIRONMENT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/peers");

pub const INSTALL: &str = r#"
set -e
[ -x "$PEERS/bin/pip" ] || python3 -m venv "$PEERS"
"$PEERS/bin/pip" install -q setuptools online-judge-tools problemtools bapctools
"#;

/// With `tokens`, a package uses each judge's own default validator.
const PROBLEM: &str = r#"
format = 1
builtin = "maze"
statement = "statement.tex"
checker.kind = "tokens"
solution = [{ path = "bfs.c" }]
"#;

/// Gives each judge the cases as it wants them. The `pypi.json` tells online-judge-tools that it
/// has just looked for an update, so that it does not.
const PREPARE: &str = r#"
mkdir -p test xdg/online-judge-tools
for input in cases/*.in; do
    name=${input#cases/}
    cp "$input" test && cp "${input%.in}.ans" "test/${name%.in}.out"
done
seen="{\"time\": $(date +%s), \"version\": \"0\"}"
echo "{\"online-judge-tools\": $seen, \"online-judge-api-client\": $seen}" >xdg/online-judge-tools/pypi.json
cp -r cases bfs.c source
echo '\problemname{source}' >source/statement.tex
"$MINOS" export kattis -p source --format legacy --out legacy
"$MINOS" export kattis -p source --format 2025-09 --out contest/current
"#;

/// Each runs the C solution once on every case in `cases`, one at a time.
pub fn entrants(bench: &Bench) -> Vec<Entrant> {
    let shell = |script: &str| {
        let mut command = bench.shell(&format!(r#"PATH="$PEERS/bin:$PATH"; {script}"#));
        command.env("PEERS", ENVIRONMENT).env("XDG_CACHE_HOME", bench.path("xdg"));
        command
    };
    fs::create_dir(bench.path("source")).unwrap();
    fs::write(bench.path("source/judge.toml"), PROBLEM).unwrap();
    let prepared = shell(&format!("{INSTALL}{PREPARE}")).output().unwrap();
    assert!(prepared.status.success(), "{}", String::from_utf8_lossy(&prepared.stderr));
    vec![
        entrant("online-judge-tools", shell("oj test -c ./bfs --gnu-time none")),
        entrant("problemtools", shell("verifyproblem legacy -p submissions -t 2")),
        entrant(
            "BAPCtools",
            shell("cd contest/current && bt run -j1 --no-generate submissions/accepted/bfs.c"),
        ),
    ]
}
