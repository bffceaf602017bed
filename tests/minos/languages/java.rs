//! Java as it is really sent.

use super::{gets, judge, judge_source, sum};
use crate::support::have;

const ADDS: &str = "public static void main(String... args) {
    java.util.Scanner in = new java.util.Scanner(System.in);
    System.out.println(in.nextInt() + in.nextInt()); }";
const TRIES: &str = "public static void main(String[] args) { System.out.println(\"a test\"); }";

#[test]
fn a_package_and_a_name_unlike_the_file_leave_the_original_untouched() {
    if have("javac") {
        let source = format!(
            "/* public class Not {{}} */ package a.b;\r\npublic final class Sum {{ {ADDS} }}"
        );
        let folder = sum();
        gets("AC", &judge(folder.write("work/Main-1.java", &source), &["work/Main-1.java"]));
        assert_eq!(folder.read("work/Main-1.java"), source);
        assert_eq!(std::fs::read_dir(folder.path("work")).unwrap().count(), 1);
    }
}

#[test]
fn of_several_main_methods_the_one_that_is_the_program_runs() {
    let sources = [
        format!("class First {{ {TRIES} }} public class Sum {{ {ADDS} }} class Last {{ {TRIES} }}"),
        format!(
            "public class Outer {{ void main(int x) {{}} Object o = Outer.class; static class Inner {{ {ADDS} }} }}"
        ),
    ];
    for source in sources.iter().filter(|_| have("javac")) {
        gets("AC", &judge_source("answer.java", source));
    }
}

#[test]
fn a_project_folder_is_built_without_its_tests() {
    if have("javac") {
        let folder = sum();
        folder
            .write(
                "p/src/main/java/app/App.java",
                format!("package app; public class App {{ util.Help h; Extra e; {ADDS} }}"),
            )
            .write("p/src/main/java/app/Others.java", "package app; class Extra {}")
            .write("p/Help (1).java", format!("package util; public class Help {{ {TRIES} }}"))
            .write("p/src/test/java/AppTest.java", "import org.junit.Test; class AppTest {}");
        gets("AC", &judge(&folder, &["p"]));
    }
}

#[test]
fn a_class_with_no_main_is_a_compile_error() {
    if have("javac") {
        gets("CE", &judge_source("Main.java", "public class Main {}"))
            .says("public static void main");
    }
}

#[test]
fn two_scanners_are_named_as_the_cause() {
    if have("javac") {
        let source = "import java.util.*; class Main { public static void main(String[] args) {
            int a = new Scanner(System.in).nextInt(), b = new Scanner(System.in).nextInt(); } }";
        gets("RE", &judge_source("Main.java", source)).says("use one").never_says("past the end");
    }
}

#[test]
fn the_problems_own_class_may_be_the_one_that_starts() {
    if have("javac") {
        let folder = sum();
        let calls = "public class Check { public static void main(String[] args) throws Exception {
            System.out.println(Class.forName(\"Sum\").getMethod(\"add\").invoke(null)); } }";
        let mut javac = std::process::Command::new("javac");
        javac.arg("Check.java").current_dir(folder.write("own/Check.java", calls).path("own"));
        assert!(javac.status().unwrap().success());
        let run = format!("java -Xmx64m -cp {{dir}}:{} Check", folder.path("own").display());
        folder
            .write("judge.toml", format!("format = 1\n[language.java]\nrun = '{run}'\n"))
            .write("Sum.java", "public class Sum { public static int add() { return 42345; } }");
        gets("AC", &judge(&folder, &["Sum.java", "--allow-read", "own"]));
    }
}
