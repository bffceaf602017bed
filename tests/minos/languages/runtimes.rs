//! Each language adds by recursion 300,000 deep, within the default memory limit.

use super::{gets, judge, judge_source, sum};
use crate::support::{Folder, have};

fn recurses(tool: &str, language: &str, name: &str, source: &str) {
    if have(tool) {
        let folder = Folder::new();
        folder.case("deep", "300000 5\n", "300005\n").write(name, source);
        let ran = judge(&folder, &[name]);
        assert_eq!(gets("AC", &ran).json()["language"], language);
    }
}

const PYTHON: &str = "import sys\nsys.setrecursionlimit(10**6)\n\
    def add(a, b): return b if a == 0 else add(a - 1, b) + 1\n\
    a, b = map(int, input().split())\n";

#[test]
fn c_with_mathematics_and_threads() {
    let source = r#"#include <math.h>
        #include <pthread.h>
        #include <stdio.h>
        int a, b;
        int add(int a) { volatile char pad[100] = {1}; return a ? add(a - 1) + pad[0] : b; }
        void *work(void *unused) { printf("%.0f\n", pow(cbrt(add(a)), 3)); return 0; }
        int main() { pthread_t t; scanf("%d %d", &a, &b); pthread_create(&t, 0, work, 0); pthread_join(t, 0); }"#;
    recurses("gcc", "c", "a.c", source);
}

#[test]
fn cpp_with_the_whole_library() {
    let source = "#include <bits/stdc++.h>\nusing namespace std;
        int main() { int a, b; cin >> a >> b;
            function<int(int)> add = [&](int a) { return a ? add(a - 1) + 1 : b; };
            thread([&] { cout << add(a) << endl; }).join(); }";
    recurses("g++", "cpp", "a.cpp", source);
}

#[test]
fn rust() {
    let source = r#"fn add(a: u32, b: u32) -> u32 { if a == 0 { b } else { std::hint::black_box(&[add(a - 1, b); 20])[0] + 1 } }
        fn main() {
            let text = std::io::read_to_string(std::io::stdin()).unwrap();
            let n: Vec<u32> = text.split_whitespace().flat_map(str::parse).collect();
            println!("{}", add(n[0], n[1]));
        }"#;
    recurses("rustc", "rust", "my solution-2.rs", source);
}

#[test]
fn python() {
    recurses("python3", "python", "a.py", &format!("{PYTHON}print(add(a, b))\n"));
}

#[test]
fn pypy_by_its_first_line_or_by_the_flag() {
    let source = format!("{PYTHON}import __pypy__\nprint(add(a // 10, b) + a - a // 10)\n");
    recurses("pypy3", "pypy", "a.py", &format!("#!/usr/bin/env pypy3\n{source}"));
    if have("pypy3") {
        gets("AC", &judge(sum().write("a.py", source), &["a.py", "--language", "pypy"]));
    }
}

#[test]
fn java() {
    let source = "import java.util.*; public class Main {
        static int add(int a, int b) { return a == 0 ? b : add(a - 1, b) + 1; }
        public static void main(String[] args) throws Exception {
            java.io.File.createTempFile(\"scratch\", null).delete();
            byte[] large = new byte[150 << 20];
            Scanner in = new Scanner(System.in);
            System.out.println(add(in.nextInt(), in.nextInt()) + large[5]); } }";
    recurses("javac", "java", "Main.java", source);
}

#[test]
fn javascript_in_either_kind_of_module() {
    let body = "const add = (a, b) => a ? add(a - 1, b) + 1 : b;
        console.log(add(...fs.readFileSync('/dev/stdin', 'utf8').trim().split(' ').map(Number)));";
    recurses("node", "javascript", "a.js", &format!("const fs = require('fs');{body}"));
    recurses("node", "javascript", "a.mjs", &format!("import fs from 'fs';{body}"));
}

#[test]
fn go_under_a_name_that_it_would_refuse() {
    let source = "package main\nimport \"fmt\"
        func add(a, b int) int { if a == 0 { return b }; return add(a-1, b) + 1 }
        func main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(add(a, b)) }";
    recurses("go", "go", "sum_test.go", source);
}

#[test]
fn shell_with_the_usual_tools() {
    recurses("bash", "shell", "a.sh", "awk '{ print $1 + $2 }' | sort\n");
}

#[test]
fn old_c_and_cpp_as_courses_teach_them() {
    let body = "{ char s[99]; int a, b; gets(s); sscanf(s, \"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
    gets("AC", &judge_source("implicit.c", format!("main() {body}")));
    gets(
        "AC",
        &judge_source("void.c", format!("#include <stdio.h>\nvoid main(int n, char **v) {body}")),
    );
    gets("AC", &judge_source("OLD.CPP", format!("#include <cstdio>\nvoid main() {body}")));
}

#[test]
fn a_void_main_that_is_not_the_entry_point_is_left_alone() {
    let source = "#include <cstdio>\n// void main()
        namespace part { void main() { std::puts(\"42345\"); } }\nint main() { part::main(); return 3; }";
    gets("RE", &judge_source("a.cpp", source)).says("status 3");
}

#[test]
fn new_cpp() {
    let source = "#include <bit>\n#include <cstdio>\nint main() { std::printf(\"%d\\n\", 42342 + std::popcount(7u)); }";
    gets("AC", &judge_source("a.cpp", source));
}

#[test]
fn a_runtime_that_runs_out_of_heap_is_mle() {
    let java = "class A { public static void main(String[] a) { System.out.println(new long[1 << 28].length); } }";
    let node = "const all = []; for (;;) all.push({ n: all.length });";
    for (tool, name, source) in [("javac", "A.java", java), ("node", "a.js", node)] {
        if have(tool) {
            gets("MLE", &judge(sum().write(name, source), &[name, "--memory-limit", "128MiB"]));
        }
    }
}

#[test]
fn a_static_array_larger_than_the_machine_is_mle() {
    let source = "volatile int a[1000000][100000];\nint main() { for (int i = 0; i < 1000000; i++) a[i][0] = 1; }";
    gets("MLE", &judge_source("a.c", source));
}
