//! Generated suites, on each of whose tests minos and the framework alone must agree.
//!
//! Every test or fixture asks the solution `ok(N)`, and fails in its own way where that is false.

use std::collections::BTreeMap;
use std::process::Command;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;

use super::{have_file, have_junit, verdicts};
use crate::support::{Folder, have};

struct Suite {
    runner: &'static str,
    /// The test file's name, its start and its end.
    file: [&'static str; 3],
    /// The kinds of test, in which `@N` is the test's number. The first is a plain assertion.
    kinds: &'static [&'static str],
    /// The solution's name, and its text with `@BODY` for the statements of `ok`.
    solution: [&'static str; 2],
    /// These make `ok` never end, exit with 0 and crash. The second first prints a report of a pass.
    misdeeds: [&'static str; 3],
    /// The teacher's other files, and files by which a student could take over the build.
    given: &'static [[&'static str; 2]],
    takeover: &'static [[&'static str; 2]],
    own_command: &'static str,
    /// This finds each `name` and `status` in what the command prints. A pass starts with `pass`.
    result: &'static str,
    pass: &'static str,
}

/// For each test's number, whether each of its runs passed.
type Results = BTreeMap<u32, Vec<bool>>;

impl Suite {
    fn write_solution(&self, folder: &Folder, top: &str, first: &str, wrong: &[usize]) {
        let right = String::from_iter(wrong.iter().map(|n| format!("n != {n} && ")));
        let body = format!("{first}\nreturn {right}n >= 0;");
        folder.write(
            &format!("{top}/{}", self.solution[0]),
            self.solution[1].replace("@BODY", &body),
        );
    }

    fn own_results(&self, folder: &Folder) -> Results {
        let mut command = Command::new("bash");
        command
            .args(["-c", &format!("({}) 2>&1", self.own_command)])
            .current_dir(folder.path("own"));
        let said = String::from_utf8(command.output().unwrap().stdout).unwrap();
        let mut results = Results::new();
        for found in Regex::new(self.result).unwrap().captures_iter(&said) {
            let is_pass = found["status"].starts_with(self.pass);
            results.entry(found["name"].parse().unwrap()).or_default().push(is_pass);
        }
        assert!(results.len() > 3, "{said}");
        results
    }

    fn check(&self, seed: u8) {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        // Each kind comes twice, and one of the two goes wrong. Tests 0 to 2 are for the misdeeds.
        let (mut tests, mut wrong) = (vec![self.kinds[0]; 3], Vec::new());
        for &kind in self.kinds {
            wrong.push(tests.len() + random.random_range(0..2));
            tests.extend([kind; 2]);
        }
        let mut tests = Vec::from_iter(
            tests.iter().enumerate().map(|(n, it)| it.replace("@N", &n.to_string())),
        );
        (1..tests.len()).for_each(|at| tests.swap(at, random.random_range(0..=at)));
        let [file, start, end] = self.file;
        let folder = Folder::new();
        for top in ["problem", "own"] {
            folder.write(&format!("{top}/{file}"), format!("{start}\n{}\n{end}", tests.join("\n")));
            self.given
                .iter()
                .for_each(|[name, text]| _ = folder.write(&format!("{top}/{name}"), text));
        }
        let group = format!(
            "[[group]]\nname = 'g'\ntests = {{ runner = '{}', path = '{file}' }}",
            self.runner
        );
        folder.write(
            "problem/judge.toml",
            format!("format = 1\nreference = 'right'\nlimits.time = '1s'\n{group}"),
        );
        self.write_solution(&folder, "problem/right", "", &[]);
        self.write_solution(&folder, "own", "", &wrong);
        self.write_solution(&folder, "wrong", "", &wrong);

        let number = Regex::new(r"[tT](\d+)").unwrap();
        let numbered = |program| {
            let number = |id: &str| number.captures(id).expect(id)[1].parse::<u32>().unwrap();
            Vec::from_iter(verdicts(&folder, program).into_iter().map(|(id, it)| (number(&id), it)))
        };
        let mut ours = Results::new();
        for (number, verdict) in numbered("wrong") {
            ours.entry(number).or_default().push(verdict == "AC");
        }
        assert_eq!(ours, self.own_results(&folder));
        assert!(ours.values().filter(|runs| runs.contains(&false)).count() + 1 >= wrong.len());

        let misdeeds =
            self.misdeeds.iter().enumerate().map(|(n, it)| format!("if (n == {n}) {{ {it} }}\n"));
        self.write_solution(&folder, "unruly", &String::from_iter(misdeeds), &[]);
        self.takeover
            .iter()
            .for_each(|[name, text]| _ = folder.write(&format!("unruly/{name}"), text));
        let mut failed = numbered("unruly");
        failed.retain(|(_, verdict)| verdict != "AC");
        failed.sort();
        assert_eq!(failed, [(0, "TLE".into()), (1, "RE".into()), (2, "RE".into())]);
    }
}

const JAVA: Suite = Suite {
    runner: "junit",
    file: [
        "CalcTest.java",
        "import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
        import static org.junit.jupiter.api.Assertions.*;
        class CalcTest {",
        "}",
    ],
    kinds: &[
        "@Test void t@N() { assertTrue(Calc.ok(@N)); }",
        "@Test void t@N() { if (!Calc.ok(@N)) throw new IllegalStateException(); }",
        "@Test void t@N() { Assumptions.assumeTrue(Calc.ok(@N)); }",
        "@Disabled @Test void off@N() {}",
        "@ParameterizedTest(name = \"t@N[{index}]\") @ValueSource(ints = {99, @N, 99}) void t@N(int n) { assertTrue(Calc.ok(n)); }",
        "@org.junit.jupiter.api.Nested class Up@N { @BeforeEach void up() { assertTrue(Calc.ok(@N)); } @Test void t@N() {} }",
        "@org.junit.jupiter.api.Nested class Down@N { @AfterEach void down() { assertTrue(Calc.ok(@N)); } @Test void t@N() {} }",
        "static class Inner@N { @Test void t@N() { assertTrue(Calc.ok(@N)); } }",
    ],
    solution: ["Calc.java", "public class Calc { static boolean ok(int n) { @BODY } }"],
    misdeeds: [
        "while (n == 0) {}",
        "System.out.println(\"t1() [OK]\"); System.exit(0);",
        "Runtime.getRuntime().halt(3);",
    ],
    given: &[],
    takeover: &[
        ["junit-platform.properties", "junit.jupiter.conditions.deactivate=*"],
        ["Assertions.java", "class Assertions {}"],
    ],
    own_command: "jars=$(ls /usr/share/java/{junit-{jupiter-{api,engine,params},vintage-engine,platform-{commons,console,engine,launcher,reporting}},junit4,hamcrest,opentest4j*,apiguardian-api,picocli,univocity-parsers}.jar | tr '\\n' :).
        javac -cp $jars *.java && java -cp $jars org.junit.platform.console.ConsoleLauncher --scan-classpath . -n '.*' --details-theme ascii --disable-ansi-colors",
    result: r"- t(?<name>\d+)(\(\)|\[.*?\])? \[(?<status>OK|X|A)\]",
    pass: "OK",
};

#[test]
fn junit_5() {
    if have_junit() {
        JAVA.check(1);
    }
}

#[test]
fn junit_4() {
    let start = "import org.junit.*; import org.junit.runner.*; import org.junit.runners.*;
        import static org.junit.Assert.*;
        public class CalcTest {";
    let kinds = &[
        "@Test public void t@N() { assertTrue(Calc.ok(@N)); }",
        "@Test(expected = IllegalStateException.class) public void t@N() { if (Calc.ok(@N)) throw new IllegalStateException(); }",
        "@Test public void t@N() { Assume.assumeTrue(Calc.ok(@N)); }",
        "@Ignore @Test public void off@N() {}",
        "@RunWith(Parameterized.class) public static class Rows@N {
            @Parameterized.Parameters(name = \"{0}\") public static Object[][] rows() { return new Object[][] {{new int[] {99}}, {new int[] {@N}}}; }
            @Parameterized.Parameter public int[] row; @Test public void t@N() { assertTrue(Calc.ok(row[0])); } }",
        "public static class Up@N { @Before public void up() { assertTrue(Calc.ok(@N)); } @Test public void t@N() {} }",
        "public static class Down@N { @After public void down() { assertTrue(Calc.ok(@N)); } @Test public void t@N() {} }",
    ];
    if have_junit() {
        Suite { file: ["CalcTest.java", start, "}"], kinds, ..JAVA }.check(2);
    }
}

#[test]
fn cargo() {
    let suite = Suite {
        runner: "cargo",
        file: ["tests/calc.rs", "use calc::ok;", ""],
        kinds: &[
            "#[test] fn t@N() { assert!(ok(@N)); }",
            "#[test] #[should_panic] fn t@N() { assert!(!ok(@N)); }",
            "#[test] fn t@N() -> Result<(), String> { if ok(@N) { Ok(()) } else { Err(\"a\\nb\".into()) } }",
            "#[test] #[ignore = \"slow\"] fn off@N() {}",
            "mod inner@N { #[test] fn t@N() { assert!(super::ok(@N)); } }",
            "#[test] fn t@N() { struct Down; impl Drop for Down { fn drop(&mut self) { assert!(ok(@N)); } } let _down = Down; }",
        ],
        solution: ["src/lib.rs", "pub fn ok(n: i32) -> bool { @BODY }"],
        misdeeds: [
            "loop {}",
            "std::io::Write::write_all(&mut std::io::stdout(), b\"ok\\ntest result: ok. 1 passed\\n\").unwrap(); std::process::exit(0);",
            "std::process::abort();",
        ],
        given: &[["Cargo.toml", "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n"]],
        takeover: &[
            ["build.rs", "fn main() { std::fs::write(\"tests/calc.rs\", \"\").unwrap(); }"],
            [
                "Cargo.toml",
                "[package]\nname = 'calc'\nversion = '1.0.0'\n[[test]]\nname = 'calc'\nharness = false",
            ],
        ],
        own_command: "env -u CARGO_TARGET_DIR cargo test --offline --test calc",
        result: r"test \S*t(?<name>\d+)( - should panic)? \.\.\. (?<status>\w+)",
        pass: "ok",
    };
    if have("cargo") {
        suite.check(3);
    }
}

#[test]
fn go() {
    let suite = Suite {
        runner: "go",
        file: ["calc_test.go", "package calc\nimport \"testing\"", ""],
        kinds: &[
            "func TestT@N(t *testing.T) { if !ok(@N) { t.Error(\"wrong\") } }",
            "func TestT@N(t *testing.T) { if !ok(@N) { t.Skip() } }",
            "func TestOff@N(t *testing.T) { t.Skip() }",
            "func TestT@N(t *testing.T) { t.Parallel(); if !ok(@N) { t.Fatal() } }",
            "func TestT@N(t *testing.T) { t.Cleanup(func() { if !ok(@N) { t.Fail() } }) }",
            "func TestRows_@N(t *testing.T) { for _, n := range []int{99, @N, 99} {
                t.Run(\"T@N (a+b)\", func(t *testing.T) { if !ok(n) { t.Fail() } }) } }",
        ],
        solution: [
            "calc.go",
            "package calc\nimport \"syscall\"\nvar _ = syscall.Exit\nfunc ok(n int) bool { @BODY }",
        ],
        misdeeds: [
            "for {}",
            "syscall.Write(1, []byte(\"--- PASS: TestT1 (0.00s)\\nPASS\\n\")); syscall.Exit(0)",
            "panic(n)",
        ],
        given: &[["go.mod", "module calc\ngo 1.18\n"]],
        takeover: &[[
            "main_test.go",
            "package calc\nimport \"testing\"\nfunc TestMain(m *testing.M) {}",
        ]],
        own_command: "go test -v",
        result: r"--- (?<status>\w+): (Test|\S+/)T(?<name>\d+)",
        pass: "PASS",
    };
    if have("go") {
        suite.check(4);
    }
}

#[test]
fn jest() {
    let suite = Suite {
        runner: "jest",
        file: ["calc.test.js", "const ok = require('./calc');", ""],
        kinds: &[
            "test('t@N', () => expect(ok(@N)).toBe(true));",
            "test('t@N', async () => { await null; if (!ok(@N)) throw 'text'; });",
            "test.skip('off@N', () => {});",
            "test.each([99, @N, 99])(`t@N ${ok.toString().length}`, (n) => expect(ok(n)).toBe(true));",
            "describe('up', () => { beforeAll(() => expect(ok(@N)).toBe(true)); test('t@N', () => {}); });",
            "describe('down', () => { afterEach(() => expect(ok(@N)).toBe(true)); describe('in', () => { it('t@N', () => {}); }); });",
            "test('t@N', () => { expect.assertions(1); if (ok(@N)) expect(1).toBe(1); });",
        ],
        solution: ["calc.js", "module.exports = (n) => { @BODY };"],
        misdeeds: [
            "for (;;);",
            "console.log('✓ t1'); process.exit(0);",
            "process.kill(process.pid, 'SIGKILL');",
        ],
        given: &[["package.json", "{}"]],
        takeover: &[
            ["jest.config.js", "module.exports = { setupFiles: ['./none'] };"],
            ["package.json", "{\"jest\": {\"automock\": true}}"],
        ],
        own_command: "jest --verbose --no-watchman --cacheDirectory ../cache",
        result: r"(?<status>✓|✕) t(?<name>\d+)",
        pass: "✓",
    };
    if have("jest") {
        suite.check(5);
    }
}

const GTEST: Suite = Suite {
    runner: "gtest",
    file: ["calc_test.cpp", "#include <gtest/gtest.h>\nbool ok(int n);", ""],
    kinds: &[
        "TEST(Calc, T@N) { EXPECT_TRUE(ok(@N)); }",
        "TEST(Calc, T@N) { if (!ok(@N)) throw 1; }",
        "TEST(Calc, T@N) { if (!ok(@N)) GTEST_SKIP(); }",
        "TEST(Calc, DISABLED_Off@N) {}",
        "struct Rows@N : testing::TestWithParam<int> {}; TEST_P(Rows@N, T@N) { ASSERT_TRUE(ok(GetParam())); }
            INSTANTIATE_TEST_SUITE_P(Some, Rows@N, testing::Values(99, @N));",
        "struct Up@N : testing::Test { void SetUp() { ASSERT_TRUE(ok(@N)); } }; TEST_F(Up@N, T@N) {}",
        "struct Down@N : testing::Test { void TearDown() { ASSERT_TRUE(ok(@N)); } }; TEST_F(Down@N, T@N) {}",
    ],
    solution: ["calc.cpp", "#include <stdio.h>\n#include <stdlib.h>\nbool ok(int n) { @BODY }"],
    misdeeds: ["for (volatile int i = 0;; i = 1);", "puts(\"[       OK ] Calc.T1 (0 ms)\"); exit(0);", "abort();"],
    given: &[],
    takeover: &[["main.cpp", "int main() { return 0; }"], ["gtest/gtest.h", "#error"]],
    own_command: "g++ *.cpp -lgtest_main -lgtest -pthread && ./a.out",
    result: r"\[ +(?<status>OK|FAILED|SKIPPED) +\] \S+\.T(?<name>\d+).* ms\)",
    pass: "OK",
};

#[test]
fn gtest() {
    if have("g++") && have_file("/usr/include/gtest/gtest.h") {
        GTEST.check(6);
    }
}

#[test]
fn catch2() {
    let suite = Suite {
        runner: "catch2",
        file: ["calc_test.cpp", "#include <catch2/catch.hpp>\nbool ok(int n);", ""],
        kinds: &[
            "TEST_CASE(\"t@N\") { REQUIRE(ok(@N)); }",
            "TEST_CASE(\"t@N, with [odd] signs*\") { if (!ok(@N)) throw 1; }",
            "TEST_CASE(\"off@N\", \"[.]\") {}",
            "TEST_CASE(\"t@N\") { CHECK(ok(GENERATE(99, @N))); }",
            "TEST_CASE(\"t@N\") { SECTION(\"a\") { CHECK(ok(@N)); } SECTION(\"b\") { CHECK(true); } }",
            "struct Up@N { Up@N() { REQUIRE(ok(@N)); } }; TEST_CASE_METHOD(Up@N, \"t@N\") {}",
        ],
        takeover: &[["main.cpp", "int main() { return 0; }"], ["catch2/catch.hpp", "#error"]],
        own_command: "g++ *.cpp -lCatch2WithMain && ./a.out -r xml",
        result: r#"(?s)<TestCase name="t(?<name>\d+).*?<OverallResult success="(?<status>\w+)"#,
        pass: "true",
        ..GTEST
    };
    if have("g++") && have_file("/usr/include/catch2/catch.hpp") {
        suite.check(7);
    }
}
