//! A small assignment for each runner of unit tests. The benchmarks use them too.

use std::fs;
use std::path::Path;

pub const TESTS: usize = 20;

/// In these texts, `@N` stands for the number of a test or of a student.
pub struct Assignment {
    pub name: &'static str,
    runner: &'static str,
    /// The test file's name, its start, one test, and its end.
    tests: [&'static str; 4],
    pub solution: [&'static str; 2],
    /// The build file and any other file that every student has.
    given: &'static [[&'static str; 2]],
    pub own_command: &'static str,
}

const PYTHON: [&str; 2] = ["calc.py", "ID = @N\ndef twice(n):\n    return 2 * n\n"];
const JAVA: &str = "class Calc { int id = @N; static int twice(int n) { return 2 * n; } }";
const JUPITER: &str = "import org.junit.jupiter.api.*;\nclass CalcTest {\n";
const JUPITER_TEST: &str =
    "@Test void t@N() { Assertions.assertEquals(@N + @N, Calc.twice(@N)); }\n";
const CPP: [&str; 2] = ["calc.h", "// @N\ninline int twice(int n) { return 2 * n; }\n"];
const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>course</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version>
<configuration><forkCount>0</forkCount></configuration></plugin>
</plugins></build></project>";

pub const ASSIGNMENTS: [Assignment; 10] = [
    Assignment {
        name: "pytest",
        runner: "pytest",
        tests: ["test_calc.py", "from calc import twice\n", "def test_@N(): assert twice(@N) == @N + @N\n", ""],
        solution: PYTHON,
        given: &[],
        own_command: "$python -m pytest -q",
    },
    Assignment {
        name: "unittest",
        runner: "unittest",
        tests: [
            "test_calc.py",
            "import unittest\nfrom calc import twice\nclass T(unittest.TestCase):\n",
            "    def test_@N(self): self.assertEqual(twice(@N), @N + @N)\n",
            "",
        ],
        solution: PYTHON,
        given: &[],
        own_command: "$python -m unittest",
    },
    Assignment {
        name: "doctest",
        runner: "doctest",
        tests: ["calc.txt", ">>> from calc import twice\n", ">>> twice(@N) - @N\n@N\n", ""],
        solution: PYTHON,
        given: &[],
        own_command: "$python -m doctest calc.txt",
    },
    Assignment {
        name: "junit",
        runner: "junit",
        tests: ["CalcTest.java", JUPITER, JUPITER_TEST, "}"],
        solution: ["Calc.java", JAVA],
        given: &[],
        own_command: "jars=$(ls /usr/share/java/{junit-{jupiter-{api,engine,params},platform-{commons,console,engine,launcher,reporting}},opentest4j*,apiguardian-api,picocli}.jar | tr '\\n' :).
            javac -cp $jars *.java && java -cp $jars org.junit.platform.console.ConsoleLauncher -c CalcTest",
    },
    Assignment {
        name: "maven",
        runner: "junit",
        tests: [
            "src/test/java/CalcTest.java",
            "import org.junit.*;\npublic class CalcTest {\n",
            "@Test public void t@N() { Assert.assertEquals(@N + @N, Calc.twice(@N)); }\n",
            "}",
        ],
        solution: ["src/main/java/Calc.java", JAVA],
        given: &[["pom.xml", POM]],
        own_command: "mvn -o -q -Dmaven.repo.local=/usr/share/maven-repo test",
    },
    Assignment {
        name: "cargo",
        runner: "cargo",
        tests: ["tests/calc.rs", "", "#[test] fn t@N() { assert_eq!(calc::twice(@N), @N + @N); }\n", ""],
        solution: ["src/lib.rs", "// @N\npub fn twice(n: i32) -> i32 { 2 * n }\n"],
        given: &[["Cargo.toml", "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n"]],
        own_command: "env -u CARGO_TARGET_DIR cargo test --offline",
    },
    Assignment {
        name: "go",
        runner: "go",
        tests: [
            "calc_test.go",
            "package calc\nimport \"testing\"\n",
            "func Test@N(t *testing.T) { if Twice(@N) != @N+@N { t.Fail() } }\n",
            "",
        ],
        solution: ["calc.go", "package calc\nvar ID = @N\nfunc Twice(n int) int { return 2 * n }\n"],
        given: &[["go.mod", "module calc\ngo 1.18\n"]],
        own_command: "GOCACHE=$PWD/../../go-cache go test",
    },
    Assignment {
        name: "jest",
        runner: "jest",
        tests: ["calc.test.js", "const twice = require('./calc');\n", "test('@N', () => expect(twice(@N)).toBe(@N + @N));\n", ""],
        solution: ["calc.js", "// @N\nmodule.exports = (n) => 2 * n;\n"],
        given: &[["package.json", "{}"]],
        own_command: "jest --cacheDirectory ../../jest-cache",
    },
    Assignment {
        name: "gtest",
        runner: "gtest",
        tests: [
            "calc_test.cpp",
            "#include <gtest/gtest.h>\n#include \"calc.h\"\n",
            "TEST(Calc, T@N) { EXPECT_EQ(twice(@N), @N + @N); }\n",
            "",
        ],
        solution: CPP,
        given: &[],
        own_command: "g++ calc_test.cpp -lgtest_main -lgtest -pthread && ./a.out",
    },
    Assignment {
        name: "catch2",
        runner: "catch2",
        tests: [
            "calc_test.cpp",
            "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n#include \"calc.h\"\n",
            "TEST_CASE(\"t@N\") { REQUIRE(twice(@N) == @N + @N); }\n",
            "",
        ],
        solution: CPP,
        given: &[],
        own_command: "g++ calc_test.cpp && ./a.out",
    },
];

/// Writes the folders `problem` and `class` in `root`, and in `own` each student's files with the tests.
pub fn write(root: &Path, assignment: &Assignment, size: usize) {
    let Assignment { runner, tests: [file, start, test, end], solution, given, .. } = assignment;
    let put = |folder: &str, file: &str, text: &str| {
        let path = root.join(folder).join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let numbered = |text: &str, number: usize| text.replace("@N", &number.to_string());
    let tests = format!("{start}{}{end}", String::from_iter((0..TESTS).map(|n| numbered(test, n))));
    let put_tests = |folder: &str| {
        put(folder, file, &tests);
        given.iter().for_each(|[file, text]| put(folder, file, text));
    };
    let group =
        format!("[[group]]\nname = 'unit'\ntests = {{ runner = '{runner}', path = '{file}' }}");
    put("problem", "judge.toml", &format!("format = 1\nreference = 'right'\n{group}\n"));
    put("problem/right", solution[0], &numbered(solution[1], size));
    put_tests("problem");
    for student in 0..size {
        put_tests(&format!("own/s{student}"));
        for folder in ["own", "class"] {
            put(&format!("{folder}/s{student}"), solution[0], &numbered(solution[1], student));
        }
    }
}
