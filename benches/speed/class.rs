//! Grading a class: against compiling and running it bare, and at ten times its size.

use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use crate::bench::{Bench, ROOT};
use crate::race::{Cost, cost};

const STUDENTS: usize = 300;
/// Four right programs and a wrong one.
const SAMPLES: [&str; 5] = ["01", "02", "03", "15", "12"];
const CHECKED: &str = "-g -fsanitize=address,undefined -fuse-ld=gold";

pub fn class(bench: &Bench) {
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    let programs = write_class(&bench.path("class"), 0..STUDENTS);
    // The bare run is split around minos's, so that a drift in the machine's speed evens out.
    let (early, late) = programs.split_at(STUDENTS / 2);
    let mut failed = Vec::new();
    let mut bare = seconds(|| failed.extend(judge_bare(early, bench, jobs, "-O2", usize::MAX)));
    let first = grade(bench, "class --out out").seconds;
    bare += seconds(|| failed.extend(judge_bare(late, bench, jobs, "-O2", usize::MAX)));
    assert_eq!(failed.len(), STUDENTS / SAMPLES.len());
    // To find a cause, any judge must build a failing program with checks and run it once.
    let floor = bare + seconds(|| drop(judge_bare(&failed, bench, jobs, CHECKED, 1)));
    let second = grade(bench, "class --out out").seconds;
    write_class(&bench.path("compared"), 0..STUDENTS * 10);
    // A shard judges next to nobody, and still compares everybody.
    let compared = grade(bench, "compared --out part --shard 1/10000").seconds;

    println!("\n{STUDENTS} students, {} cases, {jobs} jobs", cases().len());
    println!("  compiling and running them bare   {bare:>8.2} s");
    println!("  minos grade                       {first:>8.2} s{:>8.2}", first / bare);
    println!("  the floor, with checked builds    {floor:>8.2} s{:>8.2}", floor / bare);
    println!("  a second run                      {second:>8.2} s   1/{:.0}", bare / second);
    println!("  similarity of ten times as many   {compared:>8.2} s");
}

/// A third of the class fails, by a wrong answer, a crash or an index out of bounds in turn.
pub fn explain(bench: &Bench) {
    const STUDENTS: usize = 150;
    let read = |path: &str| fs::read_to_string(format!("{ROOT}/{path}")).unwrap();
    let (right, wrong) = (read("solutions/bfs.c"), read("solutions/wrong/first_route.c"));
    let before_main = |fault: &str| {
        format!(
            "{right}\nint cells[4], *volatile none;\nvolatile int far = 1 << 28;\n__attribute__((constructor)) void fail(void) {{ {fault} }}\n"
        )
    };
    let failing = [wrong, before_main("*none = 1;"), before_main("cells[far] = 1;")];
    let grade_anew = |name: &str, flags: &str| {
        fs::create_dir(bench.path(name)).unwrap();
        for student in 0..STUDENTS {
            let source = if student % 3 == 0 { &failing[student / 3 % 3] } else { &right };
            let own = format!("{source}int {name}{student};\n");
            fs::write(bench.path(&format!("{name}/s{student}.c")), own).unwrap();
        }
        grade(bench, &format!("{name} --out {name}-out{flags}")).seconds
    };
    // The plain runs stand around the other, so that a drift in the machine's speed evens out.
    let early = grade_anew("early", " --no-explain");
    let explained = grade_anew("explained", "");
    let plain = f64::midpoint(early, grade_anew("late", " --no-explain"));
    let results = fs::read_to_string(bench.path("explained-out/results.json")).unwrap();
    assert!(results.contains("null pointer") && results.contains("out of bounds"));

    println!("\n{STUDENTS} students of whom a third fail, {} cases", cases().len());
    println!("  minos grade --no-explain          {plain:>8.2} s");
    println!("  minos grade                       {explained:>8.2} s{:>8.2}", explained / plain);
}

pub fn students(bench: &Bench) {
    println!("\nTen times the students");
    let mut usual = None;
    // Programs that no other part has had built.
    for numbers in [STUDENTS..STUDENTS * 2, STUDENTS * 2..STUDENTS * 12] {
        let size = numbers.len();
        write_class(&bench.path(&format!("class{size}")), numbers);
        let Cost { seconds, peak_mib } = grade(bench, &format!("class{size} --out out{size}"));
        let ratio = seconds / *usual.get_or_insert(seconds);
        println!("  {size:<34}{seconds:>8.2} s{ratio:>8.2}{peak_mib:>8.1} MiB at its peak");
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// No two programs are the same, so that each is compiled.
fn write_class(folder: &Path, students: Range<usize>) -> Vec<PathBuf> {
    fs::create_dir(folder).unwrap();
    let write = |student: usize| {
        let sample = format!(
            "{ROOT}/examples/class/submissions/sample-{}.c",
            SAMPLES[student % SAMPLES.len()]
        );
        let own: String =
            (0..10).map(|line| format!("int own{line} = {} % 7;\n", student * 10 + line)).collect();
        let path = folder.join(format!("s{student}.c"));
        fs::write(&path, fs::read_to_string(sample).unwrap() + &own).unwrap();
        path
    };
    students.map(write).collect()
}

fn cases() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(format!("{ROOT}/cases"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "in")).collect()
}

/// Returns the programs that fail one of the first so many cases.
fn judge_bare(
    programs: &[PathBuf],
    bench: &Bench,
    jobs: usize,
    flags: &str,
    most: usize,
) -> Vec<PathBuf> {
    let with_answer = |input: PathBuf| (fs::read(input.with_extension("ans")).unwrap(), input);
    let cases = Vec::from_iter(cases().into_iter().take(most).map(with_answer));
    let (next, failed) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = |worker: usize| {
        while let Some(program) = programs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let mut gcc = bench.command(&format!("gcc {flags} -w -o bare{worker}"));
            assert!(gcc.arg(program).arg("-lm").status().unwrap().success());
            let fails = |(answer, input): &&(Vec<u8>, PathBuf)| {
                let mut run = bench.command(&format!("./bare{worker}"));
                run.stdin(File::open(input).unwrap()).output().unwrap().stdout != *answer
            };
            if cases.iter().filter(fails).count() > 0 {
                failed.lock().unwrap().push(program.clone());
            }
        }
    };
    thread::scope(|scope| (0..jobs).for_each(|worker| drop(scope.spawn(move || work(worker)))));
    failed.into_inner().unwrap()
}

fn grade(bench: &Bench, words: &str) -> Cost {
    let mut minos = bench.command(&format!("minos grade {words} --problem"));
    minos.arg(ROOT);
    cost(minos)
}
