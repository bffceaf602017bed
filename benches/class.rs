//! Times `minos grade` against compiling and running the same class bare.
//!
//! `cargo bench --bench class [-- STUDENTS]`

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Four right programs and a wrong one.
const SAMPLES: [&str; 5] = ["01", "02", "03", "15", "12"];
/// Students in the class that is only compared, for each one in the class that is judged.
const COMPARED_EACH: usize = 10;

fn main() {
    let students = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(300);
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let programs = write_class(&folder.join("class"), students);
    write_class(&folder.join("large"), students * COMPARED_EACH);

    // The bare run is split around minos's, so that a drift in the machine's speed evens out.
    let (early, late) = programs.split_at(students / 2);
    let mut bare = seconds(|| judge_bare(early, folder, jobs));
    let first = seconds(|| grade(folder, &["class", "--out", "out"]));
    bare += seconds(|| judge_bare(late, folder, jobs));
    let second = seconds(|| grade(folder, &["class", "--out", "out"]));
    // A shard judges next to nobody, and still compares everybody.
    let compared = seconds(|| grade(folder, &["large", "--out", "part", "--shard", "1/10000"]));

    println!("{students} students, {} cases, {jobs} jobs", cases().len());
    println!("bare        {bare:7.2} s");
    println!("first run   {first:7.2} s  {:.2} times bare (at most 1.3)", first / bare);
    println!(
        "second run  {second:7.2} s  1/{:.0} of the first, 1/{:.0} of bare (under 1/20)",
        first / second,
        bare / second
    );
    println!("similarity  {compared:7.2} s  over {} submissions", students * COMPARED_EACH);
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// No two programs are the same, so that each is compiled.
fn write_class(folder: &Path, students: usize) -> Vec<PathBuf> {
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
    (0..students).map(write).collect()
}

fn cases() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(format!("{ROOT}/cases"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "in")).collect()
}

fn judge_bare(programs: &[PathBuf], folder: &Path, jobs: usize) {
    let cases: Vec<_> = cases()
        .into_iter()
        .map(|input| (fs::read(input.with_extension("ans")).unwrap(), input))
        .collect();
    let (next, passed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = |worker: usize| {
        let executable = folder.join(format!("bare{worker}"));
        while let Some(program) = programs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let mut gcc = Command::new("gcc");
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
                let output =
                    Command::new(&executable).stdin(File::open(input).unwrap()).output().unwrap();
                passed.fetch_add(usize::from(output.stdout == *answer), Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| (0..jobs).for_each(|worker| drop(scope.spawn(move || work(worker)))));
    assert!(passed.into_inner() * 2 >= programs.len() * cases.len());
}

fn grade(folder: &Path, args: &[&str]) {
    let mut minos = Command::new(env!("CARGO_BIN_EXE_minos"));
    minos.args(["grade", "--quiet", "--problem", ROOT]).args(args).current_dir(folder);
    assert!(
        minos
            .env("MINOS_CACHE_DIR", folder.join("cache"))
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
}
