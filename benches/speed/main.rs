//! Times minos against the least that each job could cost, and against other judges.
//!
//! `cargo bench --bench speed [-- NAME…]` runs every part, or those named.

#[path = "../../tests/minos/reliability/assignments.rs"]
mod assignments;
mod bench;
mod class;
mod compile;
mod contest;
mod deliver;
mod everything;
mod fix;
mod format;
mod marking;
mod peers;
mod pytest;
mod race;
mod release;
mod reuse;
mod runners;
mod suites;
mod warm;

use bench::Bench;
use race::{entrant, race, weigh};

type Part = fn(&Bench);

const PARTS: &[(&str, Part)] = &[
    ("cases", cases),
    ("start", start),
    ("output", output),
    ("solve", solve),
    ("generate", generate),
    ("release", release::release),
    ("again", reuse::again),
    ("crowded", reuse::crowded),
    ("slowdown", suites::slowdown),
    ("brief", suites::brief),
    ("copy", suites::copy),
    ("growth", growth),
    ("format", format::format),
    ("search", format::search),
    ("cpp", compile::cpp),
    ("java", compile::java),
    ("edit", compile::edit),
    ("class", class::class),
    ("explain", class::explain),
    ("fix", fix::fix),
    ("students", class::students),
    ("marking", marking::marking),
    ("python", warm::python),
    ("pytest", pytest::pytest),
    ("runners", runners::runners),
    ("peers", peers),
    ("contest", contest::contest),
    ("export", deliver::export),
    ("booklet", deliver::booklet),
    ("everything", everything::everything),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let bench = Bench::new();
    if wanted != ["runners"] && wanted != ["everything"] {
        bench.run(
            r#""$MINOS" generate -q --seed 1 --out cases --count 1000 --mazes 1
        "$MINOS" generate -q --seed 1 --out - --count 1 --mazes 1000000 >million"#,
        );
    }
    for &(name, part) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            part(&bench);
        }
    }
}

fn cases(bench: &Bench) {
    let judge = |name, flags| entrant(name, bench.command(&format!("minos judge ./bfs {flags}")));
    let bare = entrant("bare loop in C", bench.bare("cases"));
    let (off, full) = (
        judge("minos, no sandbox", "-j1 --sandbox off"),
        judge("minos, full sandbox", "-j1 --sandbox strict"),
    );
    race("1,000 one-maze cases, one job", 15, vec![bare, off, full]);
    race("The same, sandboxed", 15, vec![judge("one job", "-j1"), judge("two jobs", "-j2")]);
}

fn start(bench: &Bench) {
    bench.run(r#""$MINOS" generate -q --seed 1 --out one --count 1 --mazes 1"#);
    let launch = entrant("one bare launch", bench.command("./bfs"));
    let minos = entrant("minos judge bfs.c", bench.command("minos judge bfs.c --cases one"));
    race("One case with a cached build, whole process", 200, vec![launch, minos]);
}

/// Makes a case whose answer has this many megabytes, and returns the command that judges it.
fn large_case(bench: &Bench, megabytes: u32) -> String {
    let folder = format!("mb{megabytes}");
    bench.run(&format!(
        "mkdir -p {folder} && cd {folder} && echo {megabytes} >1.in && ../lines <1.in >1.ans"
    ));
    format!("minos judge ./lines --cases {folder} --output-limit 2GiB --time-limit 20s")
}

fn output(bench: &Bench) {
    let judge = large_case(bench, 100);
    let pipe = entrant("a pipe into cmp", bench.shell("./lines <mb100/1.in | cmp - mb100/1.ans"));
    race("100 MB of right output", 15, vec![pipe, entrant("minos", bench.command(&judge))]);
    weigh("minos", bench.command(&judge));
}

fn plain_c(bench: &Bench) -> race::Entrant {
    entrant("plain C with scanf solving them", bench.shell("exec ./bfs <million"))
}

fn solve(bench: &Bench) {
    let minos = entrant("minos solve", bench.shell(r#"exec "$MINOS" solve <million"#));
    race("Solving a million mazes", 5, vec![plain_c(bench), minos]);
    weigh("minos solve", bench.command("minos solve million"));
}

fn generate(bench: &Bench) {
    let generate = |jobs| {
        let script = format!(
            r#"rm -rf made; "$MINOS" generate --seed 1 --out made --count 500 --mazes 2000 -j{jobs}"#
        );
        entrant(&format!("minos generate -j{jobs}"), bench.shell(&script))
    };
    race(
        "Making a million mixed mazes with answers",
        5,
        vec![plain_c(bench), generate(1), generate(2)],
    );
}

fn growth(bench: &Bench) {
    bench.run(r#""$MINOS" generate -q --seed 1 --out tenfold --count 10000 --mazes 1"#);
    let judge = |folder| format!("minos judge ./bfs --cases {folder}");
    let pairs = [
        ("cases", [("1,000 cases", judge("cases")), ("10,000 cases", judge("tenfold"))]),
        ("bytes", [("100 MB", large_case(bench, 100)), ("1,000 MB", large_case(bench, 1000))]),
    ];
    for (what, sizes) in pairs {
        let entrants = sizes.iter().map(|(name, words)| entrant(name, bench.command(words)));
        race(&format!("Ten times the {what}"), 3, entrants.collect());
        sizes.iter().for_each(|(name, words)| weigh(name, bench.command(words)));
    }
}

fn peers(bench: &Bench) {
    let script = r#"for input in cases/*.in; do ./bfs <"$input" | cmp -s - "${input%.in}.ans" || exit; done"#;
    let mut entrants = vec![
        entrant("bare loop in C", bench.bare("cases")),
        entrant("minos, full sandbox", bench.command("minos judge ./bfs -j1 --sandbox strict")),
        entrant("a bash loop", bench.shell(script)),
    ];
    entrants.extend(peers::entrants(bench));
    race("1,000 one-maze cases, one job, beside other judges", 3, entrants);
}
