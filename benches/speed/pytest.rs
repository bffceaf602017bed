//! Grading a class with 20 pytest tests, against bare pytest on each student.
//!
//! `STUDENTS=30 cargo bench --bench speed -- pytest` sets the size of the class, which is 300.

use std::{env, fs, thread};

use crate::bench::Bench;
use crate::race::cost;

const CONFIG: &str = "format = 1\nreference = 'right/calc.py'\n\
    [[group]]\nname = 'unit'\npoints = 100\nscoring = 'each'\ntests = 'test_calc.py'\n";

pub fn pytest(bench: &Bench) {
    let size: usize = env::var("STUDENTS").map_or(300, |size| size.parse().unwrap());
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    let write = |name: &str, text: &str| {
        let path = bench.path(&format!("unit/{name}"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let test = |n| format!("def test_{n}():\n    assert twice({n}) == {n} + {n}\n");
    let tests = format!("from calc import twice\n{}", (0..20).map(test).collect::<String>());
    write("judge.toml", CONFIG);
    write("test_calc.py", &tests);
    write("right/calc.py", "def twice(n):\n    return 2 * n\n");
    for student in 0..size + size / 4 {
        // No two programs are the same, and one in five fails two tests.
        let most = if student % 5 == 0 { 17 } else { 100 + student };
        let code = format!("ID = {student}\ndef twice(n):\n    return 2 * min(n, {most})\n");
        let class = if student < size { "class" } else { "small" };
        write(&format!("{class}/s{student}/calc.py"), &code);
        write(&format!("bare/{class}/s{student}/calc.py"), &code);
        write(&format!("bare/{class}/s{student}/test_calc.py"), &tests);
    }
    let each = r#"cd "$1" && "$0" -m pytest -q | grep -q passed"#;
    let bare = cost(bench.shell(&format!(
        "python=$(python3 -c 'import sys; print(sys.executable)'); \
         ls -d unit/bare/class/* | xargs -P{jobs} -n1 sh -c '{each}' \"$python\""
    )));
    let grade = |it| cost(bench.command(&format!("minos grade unit/{it} -p unit --out out-{it}")));
    let (first, second, small) = (grade("class"), grade("class"), grade("small"));
    let (bare, ratio) = (bare.seconds, first.seconds / second.seconds);
    println!("\n{size} students, 20 pytest tests, {jobs} jobs");
    println!("  bare pytest on each   {bare:>8.2} s");
    println!("  minos grade           {:>8.2} s{:>8.2}", first.seconds, first.seconds / bare);
    println!("  a second run          {:>8.2} s   1/{ratio:.0}", second.seconds);
    let (peak, quarter) = (first.peak_mib, small.peak_mib);
    println!("  peak memory           {peak:>8.1} MiB; {quarter:.1} MiB for a quarter as many");
}
