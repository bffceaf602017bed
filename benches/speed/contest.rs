//! Verifies a real contest from cold, beside problemtools and BAPCtools, and then again.

use std::fs::{self, File};
use std::time::Instant;

use serde_json::Value;

use crate::bench::Bench;
use crate::peers::{ENVIRONMENT, INSTALL};

/// Names a folder of Kattis packages.
const VARIABLE: &str = "MINOS_BENCH_CONTEST";

/// Each tool gets a copy, since BAPCtools writes into packages and reads only the newest format.
const PREPARE: &str = r#"
mkdir round && cd round && mkdir tmp
cp -rL "$MINOS_BENCH_CONTEST" minos
[ -f minos/problems.yaml ] || for file in minos/*/problem.yaml; do
    echo "- id: $(basename "$(dirname "$file")")"
done >minos/problems.yaml
cp -r minos problemtools && cp -r minos bapctools && rm bapctools/problems.yaml
for file in bapctools/*/problem.yaml; do
    (cd "$(dirname "$file")" && "$PEERS/bin/bt" upgrade -B) >>upgrade.log 2>&1 || true
done
# problemtools asks for Java 21, and would skip every Java solution under an older one.
mkdir -p config/problemtools
echo "java: {compile: 'javac -encoding UTF-8 -d {path} {files}'}" >config/problemtools/languages.yaml
# The upgrade leaves a checker in a folder of its own, where BAPCtools does not find it.
for folder in bapctools/*/output_validator/*/; do
    [ ! -d "$folder" ] || { mv "$folder"* "$folder.." && rm -r "$folder"; }
done
"#;

const MINOS: &str =
    r#"MINOS_CACHE_DIR=$PWD/cache "$MINOS" verify -p minos -j$JOBS --report json=minos.json"#;
/// Both validate the inputs and hold each solution to its folder, under the limit that minos used.
const PEERS: [(&str, &str); 2] = [
    (
        "problemtools",
        "verifyproblem problemtools/$NAME -j$JOBS -t $LIMIT -p validators data submissions",
    ),
    (
        "BAPCtools",
        "cd bapctools/$NAME; bt validate -B -j$JOBS --input; bt run -B -j$JOBS -G -t $LIMIT; cd ../..",
    ),
];
/// What a peer prints when it gives up on a problem.
const REFUSALS: [&str; 4] = ["Failed to load problem", "FATAL", "Traceback", "is not a file"];

pub fn contest(bench: &Bench) {
    let Some(folder) = std::env::var_os(VARIABLE) else {
        return println!("\nA contest: skipped, since {VARIABLE} names none");
    };
    let jobs = std::thread::available_parallelism().unwrap().get();
    let shell = |script: &str| {
        let mut command = bench.shell(script);
        command
            .env("PEERS", ENVIRONMENT)
            .env("JOBS", jobs.to_string())
            .env(VARIABLE, fs::canonicalize(&folder).unwrap());
        command
    };
    assert!(shell(&format!("{INSTALL}{PREPARE}")).status().unwrap().success());
    // A real contest may have faults on this machine, so any status will do. The logs tell more.
    let logs = concat!(env!("CARGO_TARGET_TMPDIR"), "/contest-logs");
    fs::create_dir_all(logs).unwrap();
    let seconds = |name: &str, script: &str| {
        let log = File::create(format!("{logs}/{name}")).unwrap();
        let script = format!(
            r#"cd round; export TMPDIR=$PWD/tmp XDG_CONFIG_HOME=$PWD/config PATH="$PATH:$PEERS/bin"; {script}"#
        );
        let started = Instant::now();
        shell(&script).stderr(log.try_clone().unwrap()).stdout(log).status().unwrap();
        started.elapsed().as_secs_f64()
    };
    let (cold, again) = (seconds("minos", MINOS), seconds("minos-again", MINOS));
    let result: Value =
        serde_json::from_slice(&fs::read(bench.path("round/minos.json")).unwrap()).unwrap();
    let problems = result["problems"].as_array().unwrap();
    let peers = PEERS.map(|(name, script)| {
        let of_problem = |problem: &Value| {
            let limit = problem["timing"][0]["limit_ms"].as_f64()?;
            Some(format!("NAME={} LIMIT={}; {script}\n", problem["name"], limit / 1000.0))
        };
        // A problem with no solution has no limit, and nothing to time.
        let time = seconds(name, &problems.iter().filter_map(of_problem).collect::<String>());
        let log =
            String::from_utf8_lossy(&fs::read(format!("{logs}/{name}")).unwrap()).into_owned();
        if REFUSALS.iter().any(|it| log.contains(it)) {
            println!(
                "{name} may have stopped short, which makes its time too low; see {logs}/{name}"
            );
        }
        (name, time)
    });
    let cpu_ms = |problem: &Value, solution: &Value| {
        let script = format!(
            "cd round; MINOS_CACHE_DIR=$PWD/cache \"$MINOS\" judge -j$JOBS --report json \
             -p minos/{0} minos/{0}/submissions/{1}",
            problem["name"], solution["name"]
        );
        let run: Value = serde_json::from_slice(&shell(&script).output().unwrap().stdout).unwrap();
        run["cases"].as_array().unwrap().iter().map(|case| case["cpu_ms"].as_f64().unwrap()).sum()
    };
    // Any judge must run a solution that passes on every case, and a slow one to the limit once.
    let needed_ms = |problem: &Value| -> f64 {
        let of_solution = |solution: &Value| match solution["verdict"].as_str() {
            Some("AC") => cpu_ms(problem, solution),
            Some("TLE") => problem["timing"][0]["limit_ms"].as_f64().unwrap(),
            _ => 0.0,
        };
        problem["solutions"].as_array().unwrap().iter().map(of_solution).sum()
    };
    let floor = problems.iter().map(needed_ms).sum::<f64>() / 1000.0 / jobs as f64;
    let fastest = peers.iter().map(|&(_, time)| time).fold(f64::INFINITY, f64::min);
    println!("\nA contest of {} problems from cold, {jobs} jobs (logs in {logs})", problems.len());
    for (name, time) in
        peers.into_iter().chain([("minos", cold), ("the floor, with no building", floor)])
    {
        println!("  {name:<34}{time:>10.1} s {:>8.2}", time / fastest);
    }
    println!("  {:<34}{again:>10.1} s    1/{:.0} of the first", "minos again", cold / again);
}
