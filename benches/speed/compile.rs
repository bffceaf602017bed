//! Judging programs that must first be compiled, against compiling and running them bare.
//!
//! `SUBMISSIONS=8 cargo bench --bench speed -- cpp` sets the size of the class, which is 30.

use std::{env, fs};

use crate::bench::Bench;
use crate::race::{entrant, race};

/// `ID` makes each program differ. Both count the distinct numbers.
const CPP: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    int n;
    cin >> n;
    vector<long long> all(n);
    for (auto &one : all) cin >> one;
    sort(all.begin(), all.end());
    map<long long, int> seen;
    for (auto one : all) seen[one + ID]++;
    cout << seen.size() << endl;
}
";
const JAVA: &str = "import java.util.*;
public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        List<Long> all = new ArrayList<>();
        for (int n = in.nextInt(); n > 0; n--) all.add(in.nextLong() + ID);
        all.sort((a, b) -> Long.compare(a, b));
        System.out.println(new HashSet<>(all).size());
    }
}
";
const BARE_CPP: &str = "g++ -O2 -std=gnu++17 $folder/main.cpp -o distinct/a && distinct/a";
/// Later builds of the same shell find the header that this makes.
const PRECOMPILE: &str = "mkdir -p header/bits && echo '#include <bits/stdc++.h>' >header/all.h &&
    g++ -O2 -std=gnu++17 header/all.h -o header/bits/stdc++.h.gch && export CPATH=header";
const BARE_JAVA: &str = "javac -d distinct $folder/Main.java && java -cp distinct Main";
const CHECK: &str = "<distinct/cases/1.in | cmp - distinct/cases/1.ans";

fn write(bench: &Bench, name: &str, text: &str) {
    let path = bench.path(&format!("distinct/{name}"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn write_problem(bench: &Bench) {
    write(bench, "judge.toml", "format = 1\n");
    write(bench, "cases/1.in", "4\n7 1 7 2\n");
    write(bench, "cases/1.ans", "3\n");
}

fn class(bench: &Bench, title: &str, file: &str, source: &str, bare: &str, floor: Option<&str>) {
    let size: usize = env::var("SUBMISSIONS").map_or(30, |size| size.parse().unwrap());
    write_problem(bench);
    for id in 0..size {
        write(bench, &format!("{title}/s{id}/{file}"), &source.replace("ID", &id.to_string()));
    }
    let each = |bare| format!("for folder in distinct/{title}/*; do {bare} {CHECK} || exit; done");
    let grade = format!(
        r#"rm -rf cold graded
        MINOS_CACHE_DIR=cold "$MINOS" grade distinct/{title} -p distinct --out graded -j1 --report json |
            python3 -c 'import json, sys; assert all(it["verdict"] == "AC" for it in json.load(sys.stdin)["students"])'"#
    );
    let mut entrants = vec![
        entrant("compiled and run bare", bench.shell(&each(bare))),
        entrant("minos grade", bench.shell(&grade)),
    ];
    let floor = floor.map(|once| bench.shell(&format!("{once} && {}", each(bare))));
    entrants.extend(floor.map(|it| entrant("bare, with a precompiled header", it)));
    race(&format!("{size} different {title} submissions, cold cache, one job"), 3, entrants);
}

pub fn cpp(bench: &Bench) {
    class(bench, "C++", "main.cpp", CPP, BARE_CPP, Some(PRECOMPILE));
}

pub fn java(bench: &Bench) {
    class(bench, "Java", "Main.java", JAVA, BARE_JAVA, None);
}

pub fn edit(bench: &Bench) {
    write_problem(bench);
    write(bench, "edited/template", CPP);
    let edit =
        r#"folder=distinct/edited; sed "s/ID/$$$RANDOM/" $folder/template >$folder/main.cpp"#;
    let judge =
        |cache: &str| format!(r#"{edit}; {cache} "$MINOS" judge $folder/main.cpp -p distinct"#);
    let entrants = [
        ("compiled and run bare", format!("{edit}; {BARE_CPP} {CHECK}")),
        ("minos judge, after an edit", judge("")),
        ("minos judge, the first time", judge("rm -rf cold; MINOS_CACHE_DIR=cold")),
    ];
    let entrants = entrants.iter().map(|(name, script)| entrant(name, bench.shell(script)));
    race("One C++ file with <bits/stdc++.h>", 9, entrants.collect());
}
