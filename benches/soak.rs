//! Holds minos to its results under load and misfortune. It has two parts.
//!
//! `verdicts` runs a mix of right, wrong, crashing, sleeping and greedy programs many times in the
//! sandbox, with and without an interactor, and in a set whose problems each run them in another way.
//! Ten busy loops run beside it, and minos is stopped and continued as by Ctrl-Z. It fails on any
//! wrong verdict, or anything left behind.
//!
//! The other part puts each job that writes files, and a grading under each runner, through kills,
//! full disks and runs at once. Every runner must be installed, and Jest on the `PATH`.
//!
//! `cargo bench --bench soak [-- [RUNS] [NAME…]]` runs all, or `verdicts` and the jobs and runners named.

#[allow(dead_code, reason = "only the other benchmark runs the teacher's own commands")]
#[path = "../tests/minos/reliability/assignments.rs"]
mod assignments;
#[path = "../tests/minos/reliability/jobs.rs"]
mod jobs;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/minos/support/mod.rs"]
mod support;
#[path = "../tests/minos/reliability/trials.rs"]
mod trials;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/minos/judge/wrong/greedy.c");
const INTERACTOR: &str = include_str!("../tests/minos/judge/interactor.c");
/// The wall time limit is then 1.2 s.
const CONFIG: &str = "format = 1\n[limits]\ntime = '100ms'\nmemory = '16MiB'\noutput = '8MiB'\n";
/// The name that lingering children take.
const LINGERER: &str = "(m424242)";
const BUSY_LOOPS: usize = 10;
/// Longer than the wall time limit.
const PAUSE: Duration = Duration::from_millis(1500);
const STEP: Duration = Duration::from_millis(500);
const STEPS_BETWEEN_PAUSES: usize = 12;

/// Each input, its verdict, and how many of every 1,000 runs it makes.
type Mix = &'static [(&'static str, &'static str, usize)];

const PLAIN: Mix = &[
    ("nothing", "AC", 520),
    ("linger 424242", "AC", 60),
    ("sleep 5", "AC", 30),
    ("heap 8", "AC", 10),
    ("spin 50", "AC", 2),
    ("lines 4", "AC", 10),
    ("stderr 4", "AC", 5),
    ("wrong", "WA", 196),
    ("segv", "RE", 50),
    ("abort", "RE", 50),
    ("exit 3", "RE", 50),
    ("heap 64", "MLE", 10),
    ("flood 64", "OLE", 5),
    ("spin 60000", "TLE", 1),
    ("sleep 60000", "TLE", 1),
];
/// A tenth of the runs. `interactor.c` says what the numbers mean.
const INTERACTIVE: Mix = &[
    ("echo 10", "AC", 660),
    ("echo 1000", "AC", 5),
    ("drain 1", "AC", 50),
    ("echo 1 400", "AC", 2),
    ("echo 1 0 1500", "AC", 2),
    ("wrong", "WA", 200),
    ("segv", "RE", 75),
    ("spin 60000", "TLE", 2),
    ("sleep 60000", "TLE", 2),
    ("drain 0", "TLE", 2),
];

/// Another tenth, in the problems of a set. `WORK` says what the words mean.
const COURSEWORK: Mix =
    &[("nothing", "AC", 700), ("wrong", "WA", 200), ("exit", "RE", 95), ("spin", "TLE", 5)];
const WORK: &str = r#"work() {
    case $1 in exit) exit 3 ;; spin) for ((i = 0; i < 100000000; i++)); do :; done ;; esac
    echo done
}
"#;
/// Each problem of the set, with its keys and the last line of its program.
const EXERCISES: [(&str, &str, &str); 4] = [
    ("view", "workdir = '.'", "[ ! -e left ] && : >left || exit; read word; work $word"),
    ("driver", "submission.driver = 'main.sh'", ""),
    ("files", "input_file = 'in'\noutput_file = 'out'", "work $(<in) >out"),
    ("passes", "checker = { program = 'check.sh', passes = 2 }", "read word; work $word"),
];
/// Python's runs start warm, and none may find what an earlier one did.
const WORK_IN_PYTHON: &str = r#"import sys
assert not hasattr(sys, "left")
sys.left = word = input()
if word == "exit": sys.exit(3)
for _ in range(10**9 if word == "spin" else 0): pass
print("done")
"#;
const TWO_PASSES: &str =
    "cmp -s - $2 || exit 43\n[ -e $3/seen ] || cp $1 $3/nextpass.in\n: >$3/seen; exit 42";
const UNIT_TEST: &str = r#". ./work.sh; fault='<failure/>'; [ "$(work $1)" = done ] && fault=
echo "<testsuite><testcase name='works'>$fault</testcase></testsuite>" >report.xml
"#;

/// What was seen of minos while it ran.
#[derive(Default)]
struct Observed {
    pauses: usize,
    /// In minos or in one of its launchers.
    most_descriptors: usize,
}

fn main() {
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let (numbers, names): (Vec<_>, Vec<_>) = words.partition(|word| word.parse::<usize>().is_ok());
    let runs: usize = numbers.first().map_or(10_000, |number| number.parse().unwrap());
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|it| it == name);
    if is_wanted("verdicts") {
        verdicts(runs);
    }
    for (name, job) in jobs::JOBS.iter().filter(|(name, _)| is_wanted(name)) {
        println!("\n{name}");
        trials::all(job, runs.div_ceil(1000) as u32);
    }
    for assignment in assignments::ASSIGNMENTS.iter().filter(|it| is_wanted(it.name)) {
        println!("\n{}", assignment.name);
        jobs::with_runner(assignment, |job| trials::all(job, runs.div_ceil(5000) as u32));
    }
}

fn verdicts(runs: usize) {
    let scratch = tempfile::tempdir().unwrap();
    let [plain, interactive, set, temporary] =
        ["plain", "interactive", "set", "temporary"].map(|name| scratch.path().join(name));
    let dialogues = runs.div_ceil(10);
    let each = runs.div_ceil(60);
    let expected = [
        write_cases(&plain, PLAIN, runs - dialogues - 6 * each),
        write_cases(&interactive, INTERACTIVE, dialogues),
        write_set(&set, each),
    ]
    .concat();
    fs::write(plain.join("judge.toml"), CONFIG).unwrap();
    let config = format!("{CONFIG}[interactor]\nprogram = 'interactor.c'\n");
    fs::write(interactive.join("judge.toml"), config).unwrap();
    fs::write(interactive.join("interactor.c"), INTERACTOR).unwrap();
    fs::create_dir(&temporary).unwrap();
    let mounts = || fs::read_to_string("/proc/self/mounts").unwrap();
    let (mounts_before, started) = (mounts(), Instant::now());

    let mut observed = Observed::default();
    let cases = beside_busy_loops(|| {
        let programs = [(&plain, PROGRAM), (&interactive, PROGRAM), (&set, "work")];
        programs.map(|(folder, program)| judge(folder, program, &temporary, &mut observed)).concat()
    });

    let pairs = cases.iter().zip(&expected);
    let wrong: Vec<_> = pairs.filter(|(case, (_, verdict))| case["verdict"] != *verdict).collect();
    let mut counts = BTreeMap::new();
    expected.iter().for_each(|(_, verdict)| *counts.entry(verdict).or_insert(0) += 1);
    let survivors = processes().filter(|process| read(process, "stat").contains(LINGERER)).count();
    let files_left = fs::read_dir(&temporary).unwrap().count();
    println!("{} runs in {:.0} s: {counts:?}", cases.len(), started.elapsed().as_secs_f64());
    println!("{dialogues} were interactive, and minos was stopped {} times", observed.pauses);
    println!("wrong verdicts: {}", wrong.len());
    for (case, (input, verdict)) in &wrong {
        println!("  {input}: {} instead of {verdict}: {}", case["verdict"], case["message"]);
    }
    println!("left behind: {survivors} processes, {files_left} temporary files");
    println!("most descriptors in minos or a launcher: {}", observed.most_descriptors);
    assert!(cases.len() == runs && wrong.is_empty());
    assert!(survivors == 0 && files_left == 0 && mounts() == mounts_before);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // A set keeps as many launchers as a job may have, and each takes about ten descriptors.
    assert!(observed.most_descriptors < 32 + 48 * cores);
}

/// Returns the input and the verdict of each case.
fn write_cases(problem: &Path, mix: Mix, runs: usize) -> Vec<(&'static str, &'static str)> {
    let deck: Vec<_> =
        mix.iter().flat_map(|&(input, verdict, count)| vec![(input, verdict); count]).collect();
    // Each kind comes once, so that a short soak has them all. After that, a step that shares no
    // factor with the deck's size deals every card, well mixed.
    let each_kind = mix.iter().map(|&(input, verdict, _)| (input, verdict));
    let dealt = (0..).map(|run| deck[run * 337 % deck.len()]);
    let cases: Vec<_> = each_kind.chain(dealt).take(runs).collect();
    let (folder, long_answer) = (problem.join("cases"), problem.join("long answer"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(&long_answer, ("x".repeat(0xFFFF) + "\n").repeat(4 * 16) + "done\n").unwrap();
    for (run, &(input, _)) in cases.iter().enumerate() {
        fs::write(folder.join(format!("{run}.in")), input).unwrap();
        let answer = folder.join(format!("{run}.ans"));
        match input {
            "lines 4" => fs::hard_link(&long_answer, answer).unwrap(),
            "wrong" => fs::write(answer, "other\n").unwrap(),
            _ => fs::write(answer, "done\n").unwrap(),
        }
    }
    cases
}

/// Six problems with `runs` cases each, and their programs in `work`.
fn write_set(set: &Path, runs: usize) -> Vec<(&'static str, &'static str)> {
    let write = |name: &str, text: &str| {
        fs::create_dir_all(set.join(name).parent().unwrap()).unwrap();
        fs::write(set.join(name), text).unwrap();
    };
    let problems = "problems = ['view', 'driver', 'files', 'passes', 'warm', 'unit']";
    write("judge.toml", &format!("format = 1\n{problems}\nlimits.time = '300ms'"));
    write("driver/main.sh", "source ./work.sh\nread word; work $word\n");
    write("passes/check.sh", TWO_PASSES);
    let mut expected = Vec::new();
    for (name, keys, last_line) in EXERCISES {
        write(&format!("{name}/judge.toml"), &format!("format = 1\n{keys}"));
        write(&format!("work/{name}/work.sh"), &format!("{WORK}{last_line}\n"));
        expected.extend(write_cases(&set.join(name), COURSEWORK, runs));
    }
    write("warm/judge.toml", "format = 1");
    write("work/warm/work.py", WORK_IN_PYTHON);
    expected.extend(write_cases(&set.join("warm"), COURSEWORK, runs));
    // A group of one test is one run.
    let mut keys = "format = 1\nreference = 'work.sh'\n".to_owned();
    for run in 0..runs {
        let (word, verdict) = if run % 4 == 1 { ("exit", "WA") } else { ("nothing", "AC") };
        let tests = format!("{{ run = 'bash test.sh {word}', report = 'report.xml' }}");
        keys += &format!("[[group]]\nname = 'g{run}'\ntests = {tests}\n");
        expected.push((word, verdict));
    }
    write("unit/judge.toml", &keys);
    write("unit/test.sh", UNIT_TEST);
    write("unit/work.sh", "work() { echo done; }\n");
    write("work/unit/work.sh", WORK);
    expected
}

fn beside_busy_loops<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..BUSY_LOOPS {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = scope.spawn(work).join();
        done.store(true, Ordering::Relaxed);
        result.unwrap()
    })
}

/// Returns the results of the cases.
fn judge(folder: &Path, program: &str, temporary: &Path, observed: &mut Observed) -> Vec<Value> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_minos"));
    command.args(["judge", program, "--sandbox", "strict", "--report", "json=result.json"]);
    command.env("TMPDIR", temporary).env("MINOS_CACHE_DIR", folder.with_file_name("cache"));
    command.current_dir(folder).process_group(0);
    let mut minos = command.stdout(Stdio::null()).spawn().unwrap();
    let is_minos = |process: &PathBuf| {
        fs::read_link(process.join("exe")).is_ok_and(|exe| exe == command.get_program())
    };
    let mut steps = 0;
    while minos.try_wait().unwrap().is_none() {
        let counts = processes()
            .filter(is_minos)
            .filter_map(|process| fs::read_dir(process.join("fd")).ok());
        observed.most_descriptors =
            counts.map(Iterator::count).fold(observed.most_descriptors, usize::max);
        if steps % STEPS_BETWEEN_PAUSES == 1 {
            kill_process_group(Pid::from_child(&minos), Signal::STOP).unwrap();
            thread::sleep(PAUSE);
            kill_process_group(Pid::from_child(&minos), Signal::CONT).unwrap();
            observed.pauses += 1;
        }
        steps += 1;
        thread::sleep(STEP);
    }
    assert_eq!(processes().filter(is_minos).count(), 0, "a launcher survived");
    let result: Value =
        serde_json::from_slice(&fs::read(folder.join("result.json")).unwrap()).unwrap();
    let problems =
        result["problems"].as_array().map_or(std::slice::from_ref(&result), Vec::as_slice);
    problems.iter().flat_map(|problem| problem["cases"].as_array().unwrap().clone()).collect()
}

fn processes() -> impl Iterator<Item = PathBuf> {
    fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path())
}

fn read(process: &Path, name: &str) -> String {
    fs::read_to_string(process.join(name)).unwrap_or_default()
}
