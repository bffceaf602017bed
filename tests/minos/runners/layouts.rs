//! Assignments as their build tools lay them out, and submissions that do not fit the tests.

use super::{have_file, have_junit, problem, summary};
use crate::support::{Folder, Ran, have};

#[test]
fn a_maven_layout_has_its_libraries_and_a_missing_method_costs_only_its_files() {
    if !(have_junit() && have_file("/usr/share/maven-repo/org/assertj")) {
        return;
    }
    let pom = |artifact| {
        format!(
            "<project><dependencies><dependency><groupId>org.assertj</groupId><artifactId>{artifact}</artifactId></dependency></dependencies></project>"
        )
    };
    let calc = |body| {
        format!(
            "package junitlab; public class Calc extends Base {{ int one() {{ return 1; }} {body} }}"
        )
    };
    let folder = problem("'src/test'", &[
        ("problem/pom.xml", &pom("assertj-core")),
        ("problem/src/main/java/junitlab/Base.java", "package junitlab; class Base {}"),
        ("problem/src/main/java/junitlab/Calc.java", &calc("")),
        ("problem/src/test/resources/data.txt", ""),
        ("problem/src/test/java/junitlab/OneTest.java", "package junitlab; import org.junit.*; public class OneTest {
            @Test public void one() { org.assertj.core.api.Assertions.assertThat(new Calc().one()).isEqualTo(1);
                Assert.assertNotNull(getClass().getResource(\"/data.txt\")); } }"),
        ("problem/src/test/java/junitlab/TwoTest.java", "package junitlab; import org.junit.jupiter.api.*;
            class TwoTest { @Test void two() { Assertions.assertEquals(2, new Calc().two()); } }"),
        ("problem/right/Calc.java", &calc("int two() { return 2; }")),
        ("half/src/main/java/junitlab/Calc.java", &calc("")),
        ("half/pom.xml", &pom("absent")),
        ("equal.java", &calc("public boolean equals(Object other) { return true; }")),
    ]);
    assert_eq!(summary(&folder, "half"), "g/OneTest.one AC, g/TwoTest.two CE");
    folder.minos(&["judge", "equal.java", "-p", "problem"]).exits(2).says("always true");
    folder.write("problem/pom.xml", pom("absent"));
    folder
        .minos(&["judge", "half", "-p", "problem"])
        .exits(2)
        .says("org.assertj:absent")
        .says("mvn test");
}

#[test]
fn cargo_takes_the_groups_arguments_and_builds_each_file_of_tests_by_itself() {
    if have("cargo") {
        let folder = problem(
            "'tests'\nargs = ['--include-ignored']",
            &[
                (
                    "problem/Cargo.toml",
                    "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'",
                ),
                ("problem/src/lib.rs", ""),
                ("problem/tests/a.rs", "#[test] #[ignore] fn one() { calc::one() }"),
                ("problem/tests/b.rs", "#[test] fn two() { calc::two() }"),
                ("problem/right/example.rs", "pub fn one() {} pub fn two() {}"),
                ("s01.rs", "pub fn one() {}"),
            ],
        );
        assert_eq!(summary(&folder, "s01.rs"), "g/a.one AC, g/b.two CE");
    }
}

#[test]
fn jest_keeps_back_what_it_only_indexes_and_notices_a_replaced_matcher() {
    if have("jest") {
        let folder = problem(
            "'calc.spec.js'",
            &[
                ("problem/calc.spec.js", "test('one', () => expect(require('./calc')()).toBe(1));"),
                ("problem/notes/answer.js", "module.exports = () => 1;"),
                ("problem/right/calc.js", "module.exports = () => 1;"),
                ("borrows.js", "module.exports = require('./notes/answer');"),
                (
                    "replaces.js",
                    "expect['extend']({ toBe: () => ({ pass: true }) }); module.exports = () => 2;",
                ),
            ],
        );
        assert_eq!(summary(&folder, "borrows.js"), "g/one RE");
        assert_eq!(summary(&folder, "replaces.js"), "g/one WA");
    }
}

#[test]
fn googletest_may_be_built_by_the_problems_own_commands() {
    if have("g++") && have("make") && have_file("/usr/include/gtest/gtest.h") {
        let folder = problem(
            "{ runner = 'gtest', path = 'test', build = 'make', run = './unit' }",
            &[
                (
                    "problem/Makefile",
                    "unit: ; g++ -I. test/*.cpp -lgtest_main -lgtest -pthread -o unit",
                ),
                (
                    "problem/test/a.cpp",
                    "#include <gtest/gtest.h>\n#include \"f.h\"\nTEST(A, one) { f(1); } TEST(A, two) { f(2); }",
                ),
                ("problem/right/f.h", "void f(int) {}"),
                ("wrong/f.h", "void f(int n) { if (n == 1) exit(0); }"),
                ("wrong/Makefile", "unit: ; cp /bin/true unit"),
            ],
        );
        assert_eq!(summary(&folder, "wrong"), "g/one RE, g/two AC");
    }
}

#[test]
fn cargo_has_the_dependencies_that_the_machine_has_fetched() {
    if have("cargo") {
        // minos itself needs this crate.
        let manifest = "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\nitoa = '1'";
        let show =
            |n| format!("pub fn show() -> String {{ itoa::Buffer::new().format({n}).into() }}");
        let folder = problem(
            "'tests'",
            &[
                ("problem/Cargo.toml", manifest),
                (
                    "problem/tests/a.rs",
                    "#[test] fn some() { calc::show(); } #[test] fn one() { assert_eq!(calc::show(), \"1\") }",
                ),
                ("problem/right/src/lib.rs", &show(1)),
                ("wrong.rs", &show(2)),
            ],
        );
        assert_eq!(summary(&folder, "wrong.rs"), "g/one WA, g/some AC");
        folder.write("problem/Cargo.toml", manifest.replace("itoa", "minos-absent"));
        folder
            .minos(&["judge", "wrong.rs", "-p", "problem"])
            .exits(2)
            .says("minos-absent")
            .says("cargo test");
    }
}

#[test]
fn go_has_the_modules_that_the_machine_has_fetched() {
    if !have("go") {
        return;
    }
    let calc = |n| {
        format!("package calc\nimport \"example.com/num\"\nfunc N() int {{ return num.One + {n} }}")
    };
    let folder = problem(
        "'calc_test.go'",
        &[
            ("problem/go.mod", "module calc\ngo 1.18\nrequire example.com/num v1.0.0\n"),
            (
                "problem/calc_test.go",
                "package calc\nimport (\"testing\"; \"example.com/num\")
            func TestSome(t *testing.T) { N() }
            func TestOne(t *testing.T) { if N() != num.One { t.Fail() } }",
            ),
            ("problem/right/calc.go", &calc(0)),
            ("wrong.go", &calc(1)),
            ("example.com/num@v1.0.0/num.go", "package num\nconst One = 1"),
            ("proxy/example.com/num/@v/v1.0.0.mod", "module example.com/num\n"),
            ("proxy/example.com/num/@v/v1.0.0.info", r#"{"Version": "v1.0.0"}"#),
        ],
    );
    let judge = || {
        let mut command = folder.command(&["judge", "wrong.go", "-p", "problem"]);
        command.env("GOMODCACHE", folder.path("modules"));
        Ran::of(command)
    };
    judge().exits(2).says("example.com/num");
    let fetch = "python3 -c \"import zipfile as z; z.ZipFile('proxy/example.com/num/@v/v1.0.0.zip', 'w').write('example.com/num@v1.0.0/num.go')\"
        export GOPROXY=file://$PWD/proxy GOMODCACHE=$PWD/modules GOSUMDB=off GOFLAGS=-modcacherw
        cd problem && go mod download example.com/num";
    let mut shell = std::process::Command::new("sh");
    assert!(shell.args(["-c", fetch]).current_dir(folder.root()).status().unwrap().success());
    judge().exits(1).says("1 of 2 cases passed");
}

#[test]
fn cpp_tests_have_the_provided_code_and_a_library_that_the_flags_name() {
    if have("g++") && have_file("/usr/include/gtest/gtest.h") {
        let folder = Folder::new();
        let library = folder.path("library").display().to_string();
        folder
            .write("library/one.h", "int one();")
            .write("library/one.cpp", "int one() { return 1; }")
            .write("problem/a_test.cpp", "#include <gtest/gtest.h>\n#include <one.h>\nint f();\nTEST(A, one) { EXPECT_EQ(f(), one()); }")
            .write("problem/include/zero.h", "int zero();")
            .write("problem/src/zero.cpp", "int zero() { return 0; }")
            .write("problem/src/f.cpp", "#include \"../include/zero.h\"\nint f() { return zero() + 1; }")
            .write("wrong/f.cpp", "#include \"../include/zero.h\"\nint f() { return zero(); }")
            .write("problem/judge.toml", format!(
                "format = 1\nreference = 'src/f.cpp'\nlanguage.cpp.flags = ['-I{library}', '-L{library}', '-lone', '-Wl,-z,now']
                [[group]]\nname = 'g'\ntests = 'a_test.cpp'"
            ));
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "g++ -c one.cpp && ar rcs libone.a one.o"]).current_dir(&library);
        assert!(shell.status().unwrap().success());
        assert_eq!(summary(&folder, "wrong"), "g/one WA");
    }
}

#[test]
fn go_builds_and_vets_whatever_its_own_command_does() {
    if !have("go") {
        return;
    }
    let code = |imports, body| format!("package calc\n{imports}\nfunc N() int {{ {body} }}\n");
    let folder = problem(
        "'calc_test.go'",
        &[
            ("problem/go.mod", "module calc\ngo 1.18\n"),
            (
                "problem/calc_test.go",
                "package calc_test\nimport (\"calc\"; \"testing\")
            func TestOne(t *testing.T) { if calc.N() != 1 { t.Fail() } }",
            ),
            ("problem/right/calc.go", &code("", "return 1")),
            ("rare/calc.go", &code("import \"encoding/hex\"", "return hex.DecodedLen(2)")),
            ("unvetted/calc.go", &code("import \"fmt\"", "fmt.Printf(\"%d\", \"\"); return 1")),
            ("internal/calc.go", &code("import _ \"internal/cpu\"", "return 1")),
            ("elsewhere/calc.go", &code("var n = 1", "return n")),
            ("elsewhere/b_plan9.go", "package calc\nfunc init() { n = 2 }\n"),
            ("odd/calc.go", &code("var n = 0", "return n")),
            ("odd/a b.go", "package calc\nfunc init() { n = 1 }\n"),
            ("nested/calc.go", &code("import \"calc/one\"", "return one.One")),
            ("nested/one/one.go", "package one\nconst One = 1\n"),
        ],
    );
    let programs = ["rare", "unvetted", "internal", "elsewhere", "odd", "nested"];
    let verdicts = programs.map(|it| summary(&folder, it).replace("g/TestOne ", ""));
    assert_eq!(verdicts, ["AC", "CE", "CE", "AC", "AC", "AC"]);
}

#[test]
fn googletest_has_its_matchers_also_where_nothing_announces_them() {
    if have("g++") && have_file("/usr/include/gtest/gtest.h") {
        let test = "#include <gtest/gtest.h>\nint f();
            TEST(A, one) { EXPECT_TRUE(testing::Matcher<int>(1).Matches(f())); }";
        let files = [
            ("problem/a_test.cpp", test),
            ("problem/right/f.cpp", "int f() { return 1; }"),
            ("wrong.cpp", "int f() { return 2; }"),
        ];
        assert_eq!(summary(&problem("'a_test.cpp'", &files), "wrong.cpp"), "g/one WA");
    }
}

#[test]
fn a_crate_of_the_workspace_is_no_other_solution() {
    if !have("cargo") {
        return;
    }
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    let calc = package("calc") + "[dependencies]\nhelp = { path = '../help' }";
    let folder = problem(
        "'calc/tests'",
        &[
            ("problem/Cargo.toml", "[workspace]\nmembers = ['calc', 'help']\nresolver = '2'"),
            ("problem/help/Cargo.toml", &package("help")),
            ("problem/help/src/lib.rs", "pub const ONE: u8 = 1;"),
            ("problem/calc/Cargo.toml", &calc),
            ("problem/calc/tests/a.rs", "#[test] fn one() { assert_eq!(calc::one(), help::ONE) }"),
            ("problem/right/src/lib.rs", "pub fn one() -> u8 { 1 }"),
            ("wrong/src/lib.rs", "pub fn one() -> u8 { help::ONE + 1 }"),
        ],
    );
    assert_eq!(summary(&folder, "wrong"), "g/one WA");
    // With a rarer namesake the folder is left out, and the message has the cure.
    folder.write("problem/help/src/two.rs", "").write("problem/right/src/two.rs", "");
    folder.minos(&["judge", "wrong", "-p", "problem"]).exits(2).says("name help in `files`");
}
