//! Grading a class: against compiling and running it bare, and at ten times its size.

use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use crate::bench::{Bench, ROOT};
use crate::race::{Cost, cost};

const STUDENTS: usize = 300;
/// Four right programs and a wrong one.
const SAMPLES: [&str; 5] = ["01", "02", "03", "15", "12"];

pub fn class(bench: &Bench) {
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    let programs = write_class(&bench.path("class"), 0..STUDENTS);
    // The bare run is split around minos's, so that a drift in the machine's speed evens out.
    let (early, late) = programs.split_at(STUDENTS / 2);
    let mut bare = seconds(|| judge_bare(early, bench, jobs));
    let first = grade(bench, "class --out out").seconds;
    bare += seconds(|| judge_bare(late, bench, jobs));
    let second = grade(bench, "class --out out").seconds;
    write_class(&bench.path("compared"), 0..STUDENTS * 10);
    // A shard judges next to nobody, and still compares everybody.
    let compared = grade(bench, "compared --out part --shard 1/10000").seconds;

    println!("\n{STUDENTS} students, {} cases, {jobs} jobs", cases().len());
    println!("  compiling and running them bare   {bare:>8.2} s");
    println!("  minos grade                       {first:>8.2} s{:>8.2}", first / bare);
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

fn judge_bare(programs: &[PathBuf], bench: &Bench, jobs: usize) {
    let cases: Vec<_> = cases()
        .into_iter()
        .map(|input| (fs::read(input.with_extension("ans")).unwrap(), input))
        .collect();
    let (next, passed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = |worker: usize| {
        let executable = bench.path(&format!("bare{worker}"));
        while let Some(program) = programs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let mut gcc = bench.command("gcc");
            assert!(
                gcc.args(["-O2", "-w", "-o"])
                    .arg(&executable)
                    .arg(program)
                    .arg("-lm")
                    .status()
                    .unwrap()
                    .success()
            );
            for (answer, input) in &cases {
                let output = bench
                    .command(&format!("./bare{worker}"))
                    .stdin(File::open(input).unwrap())
                    .output()
                    .unwrap();
                passed.fetch_add(usize::from(output.stdout == *answer), Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| (0..jobs).for_each(|worker| drop(scope.spawn(move || work(worker)))));
    assert!(passed.into_inner() * 2 >= programs.len() * cases.len());
}

fn grade(bench: &Bench, words: &str) -> Cost {
    let mut minos = bench.command(&format!("minos grade {words} --problem"));
    minos.arg(ROOT);
    cost(minos)
}
