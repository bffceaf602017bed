//! `--problem` on a task or contest in the `italy_yaml` layout.

use std::os::unix::fs::symlink;

use super::score;
use crate::support::{Folder, have};

const STREAMS: &str = "infile: ''\noutfile: ''\n";
const DOUBLE: &str = "read n; echo $((n * 2))\n";

/// The folder `t` has a task whose answer is twice the input.
fn task(keys: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "t/task.yaml",
        format!("name: t\ntitle: Twice\ntime_limit: 5\nmemory_limit: 64\n{keys}"),
    );
    folder.write("t/sol/solution.sh", DOUBLE).write("t/gen/generator.sh", "echo \"$1\"\n");
    folder
}

/// The inputs are 1 to 4.
fn with_files(keys: &str) -> Folder {
    let folder = task(keys);
    for number in 0..4 {
        folder.write(&format!("t/input/input{number}.txt"), format!("{}\n", number + 1));
        folder.write(&format!("t/output/output{number}.txt"), format!("{}\n", 2 * number + 2));
    }
    folder
}

/// The score of a program that is wrong on just these inputs.
fn without(folder: &Folder, inputs: &str) -> String {
    folder.write(
        "a.sh",
        format!("read n; case $n in {inputs}) echo 0;; *) echo $((n * 2));; esac\n"),
    );
    score(folder, "t", "a.sh")
}

#[test]
fn gen_gives_the_subtasks_and_the_tests_are_made_outside_the_task() {
    let folder = task(STREAMS);
    let list =
        "# N\r\n#ST: 0\r\n#COPY: testo/a.txt\r\n\r\n# ST: 30\r\n2 # small\r\n3\r\n#ST: 70\r\n4\r\n";
    folder.write("t/gen/GEN", list).write("t/testo/a.txt", "1\n");
    folder.write("t/gen/valida.sh", "read n <\"$1\"; [ \"$n\" -le $(($2 + 1)) ] 2>/dev/null\n");
    assert_eq!(["1", "3", "4", "9"].map(|it| without(&folder, it)), ["100", "70", "30", "100"]);
    assert!(!folder.path("t/input").exists());
    folder.minos(&["verify", "-p", "t"]).exits(0);
    folder.write("t/gen/GEN", list.replace("3\r\n#", "5\r\n#"));
    folder.minos(&["verify", "-p", "t"]).exits(1).says("the input of subtask2/002 is invalid");
}

#[test]
fn stated_parameters_replace_gen_in_each_of_their_forms() {
    for (kind, parameters, expected) in [
        ("Sum", "5", "15"),
        ("GroupMin", "[[40, 1], [60, 3]]", "40"),
        ("GroupMin", "[[40, '00[01]'], [25.5, '002'], [10, '.*']]", "25.5"),
        (
            "GroupMul",
            "[{max_score: 7, testcases: ['000', '003']}, {max_score: 9, testcases: ['001']}]",
            "7",
        ),
    ] {
        let folder = with_files(&format!(
            "{STREAMS}n_input: 4\nscore_type: {kind}\nscore_type_parameters: {parameters}\n"
        ));
        folder.write("t/gen/GEN", "#ST: 100\n1\n2\n3\n4\n");
        assert_eq!(without(&folder, "2"), expected, "{parameters}");
    }
    assert_eq!(without(&with_files(&format!("{STREAMS}total_value: 60\n")), "2"), "45");
}

#[test]
fn files_are_the_default_and_spacing_within_a_line_is_free() {
    let folder = with_files("");
    folder.write("t/output/output0.txt", "2 x\ny\n");
    for (printed, expected) in
        [(" 2\\t x \\r\\ny\\n\\n", "25"), ("2 x y", "0"), ("2x\\ny", "0"), ("2 x\\n\\ny", "0")]
    {
        folder.write("a.sh", format!("[ -s input.txt ] && printf '{printed}' >output.txt\n"));
        assert_eq!(score(&folder, "t", "a.sh"), expected, "{printed}");
    }
    assert_eq!(score(&folder, "t", "t/sol/solution.sh"), "0");
    let flags = ["--input-file", "", "--output-file", "", "--filter", "003"];
    folder.minos(&[&["judge", "-p", "t", "t/sol/solution.sh"], &flags[..]].concat()).exits(0);
}

#[test]
fn the_flags_name_files_for_any_problem() {
    let folder = Folder::new();
    folder.case("1", "3\n", "3\n").write("a.sh", "cat in.txt >out.txt\n");
    folder.minos(&["judge", "a.sh", "--input-file", "in.txt", "--output-file", "out.txt"]).exits(0);
    folder.minos(&["judge", "a.sh", "--input-file", "in.txt"]).exits(1);
    folder.minos(&["judge", "a.sh", "--output-file", "../x"]).exits(2).says("working folder");
}

#[test]
fn a_checkers_share_counts_by_the_score_type() {
    for (kind, expected) in [("GroupMin", "50"), ("GroupMul", "25")] {
        let folder = with_files(&format!(
            "{STREAMS}n_input: 4\nscore_type: {kind}\nscore_type_parameters: [[100, 4]]\n"
        ));
        folder.write(
            "t/cor/correttore.sh",
            "if cmp -s \"$2\" \"$3\"; then echo 1; else echo 0.5; fi\n",
        );
        assert_eq!(without(&folder, "1|2"), expected);
    }
}

#[test]
fn task_makers_lists_give_dependencies_and_its_checks_are_held() {
    let lists = [
        ("GEN", "#ST: 30\n#STNAME: low\n1\n#ST: 70\n#STNAME: high\n#STDEP: low\n2\n"),
        (
            "cases.gen",
            ": GEN default gen/generator.sh N\n: CONSTRAINT $N < 9\n: SUBTASK 30 low\n1\n\
             : SUBTASK 70 high\n: STDEP *\n: RUN default '2'\n",
        ),
        (
            "gen.toml",
            "N = 1\nsamples = 0\n[subtask.low]\nscore = 30\ntestcases = ['$N']\n\
             [subtask.high]\nN = 2\nscore = 70\ninclude = ['low']\ntestcases = [{ args = ['$N'], repeat = 2 }]\n",
        ),
    ];
    for (name, list) in lists {
        let folder = task("");
        std::fs::rename(folder.path("t/task.yaml"), folder.path("t/task.yaml.orig")).unwrap();
        folder.write(&format!("t/gen/{name}"), list);
        assert_eq!(["1", "2"].map(|it| without(&folder, it)), ["0", "30"], "{name}");
        folder.write("t/sol/two.sh", "# @check-accepted: l*\n# @check-zero: high\necho 2\n");
        folder.minos(&["verify", "-p", "t"]).exits(0);
        folder.write("t/sol/two.sh", "# @check-accepted: high\necho 2\n");
        folder.minos(&["verify", "-p", "t"]).exits(1).says("sol/two.sh");
    }
}

#[test]
fn each_subtask_puts_all_its_tests_to_its_own_validator() {
    let cases_gen = ": GEN g gen/generator.sh\n: VAL a gen/small.sh\n: VAL b gen/odd.sh $INPUT 1\n\
        : SUBTASK 30 low\n@LOW\n: SUBTASK 70 high\n: VAL b\n: STDEP low\n@HIGH\n";
    let gen_toml = "samples = 0\n[subtask.low]\nscore = 30\nvalidator = 'small'\ntestcases = ['@LOW']\n\
        [subtask.high]\nscore = 70\nvalidator = 'odd'\nvalidator_args = '$FILENAME# 1'\n\
        include = ['low']\ntestcases = ['@HIGH']\n";
    for (name, list) in [("cases.gen", cases_gen), ("gen.toml", gen_toml)] {
        let folder = task(STREAMS);
        folder.write("t/gen/small.sh", "read n <\"$1\"; [ \"$n\" -lt 5 ] 2>/dev/null\n");
        folder.write("t/gen/odd.sh", "read n <\"$1\"; [ $((n % 2)) = \"$2\" ]\n");
        let verify = |low, high| {
            folder
                .write(&format!("t/gen/{name}"), list.replace("@LOW", low).replace("@HIGH", high));
            folder.minos(&["verify", "-p", "t"])
        };
        verify("3", "7").exits(0);
        verify("5", "7").exits(1).says("low/000 is invalid").says("small.sh");
        verify("3", "8").exits(1).says("high/001 is invalid").says("odd.sh");
        verify("2", "7").exits(1).says("low/000 is invalid").says("in the group high");
    }
}

#[test]
fn a_grader_calls_the_solution_and_eval_is_defined() {
    if !(have("gcc") && have("python3")) {
        return;
    }
    let folder = with_files(STREAMS);
    let grader = "#include <stdio.h>\n#include \"t.h\"\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", f(n)); }";
    folder.write("t/sol/grader.c", grader).write("t/sol/t.h", "int f(int);\n");
    folder.write("t/sol/grader.py", "import t\nprint(t.f(int(input())))\n");
    folder.write(
        "a.c",
        "#include \"t.h\"\n#ifdef EVAL\nint f(int n) { return n < 4 ? 2 * n : 0; }\n#endif\n",
    );
    folder.write("b.py", "def f(n):\n    return 2 * n\n");
    assert_eq!(["a.c", "b.py"].map(|it| score(&folder, "t", it)), ["75", "100"]);
}

#[test]
fn a_manager_talks_through_pipes_in_either_order_or_through_the_streams() {
    if !have("gcc") {
        return;
    }
    let manager = |to: u8, from: u8| {
        format!(
            "read n; exec 3>\"${to}\" 4<\"${from}\"; echo \"$n\" >&3; exec 3>&-; read got <&4\n\
             if [ \"$got\" = $(($(cat input.txt) * 2)) ]; then echo 1; else echo 0.2; echo Nearly >&2; fi\n"
        )
    };
    for (first, second) in [(1, 2), (2, 1)] {
        let folder = with_files("");
        folder.write("t/check/manager.sh", manager(second, first));
        let stub = format!(
            "#include <stdio.h>\nint f(int);\nint main(int argc, char **argv) {{ int n;\n\
             FILE *in = fopen(argv[{first}], \"r\"), *out = fopen(argv[{second}], \"w\");\n\
             fscanf(in, \"%d\", &n); fprintf(out, \"%d\\n\", f(n)); }}\n"
        );
        folder.write("t/sol/stub.c", stub);
        folder.write("a.c", "#include <stdio.h>\nint f(int n) { puts(\"debug\"); fflush(stdout); return n > 1 ? 2 * n : 0; }");
        assert_eq!(score(&folder, "t", "a.c"), "80");
    }
    let folder = with_files("");
    folder.write("t/check/manager.sh", manager(2, 1));
    assert_eq!(without(&folder, "1|2"), "60");
    folder.minos(&["judge", "-p", "t", "a.sh"]).exits(1).says("Nearly");
    // In CMS a crash earns nothing, whatever the manager has said.
    folder.write("a.sh", "read n; echo 0; cat; sleep 0.3; exit 3\n");
    assert_eq!(score(&folder, "t", "a.sh"), "0");
}

#[test]
fn a_contest_is_a_set_also_with_its_keys_beside_the_folders() {
    let folder = with_files(STREAMS);
    folder.copy(&folder.path("t"), "old").write("contest.yaml", "name: day\nproblemi: [t, old]\n");
    std::fs::remove_file(folder.path("old/task.yaml")).unwrap();
    folder.write(
        "old.yaml",
        format!("nome_breve: old\nnome: Old\ntimeout: 5\nmemlimit: 64\n{STREAMS}"),
    );
    let result = folder.minos(&["verify", "--report", "json"]).exits(0).stdout.clone();
    assert!(result.contains("\"Twice\"") && result.contains("\"Old\""), "{result}");
    folder.write("contest.yaml", "name: day\ntasks: [t, gone]\n");
    folder.minos(&["verify"]).exits(2).says("contest.yaml").says("`gone`");
}

#[test]
fn what_minos_lacks_or_cannot_read_is_named() {
    let threshold = "n_input: 4\nscore_type: GroupThreshold\nscore_type_parameters: [[1, 4, 1]]";
    for (keys, list, reason) in [
        ("output_only: True", "", "`output_only`"),
        ("num_processes: 2", "", "`num_processes`"),
        (threshold, "", "`score_type`"),
        ("time_limit: -1", "", "`time_limit`"),
        ("infile: ../x", "", "`infile`"),
        ("n_input: 5", "", "lacks input/input4.txt"),
        ("n_input: 3", "1\n2\n", "has 2 tests"),
        ("", "1\n#ST: many\n", "gen/GEN: line 2"),
        ("", "#ST: 50\n#ST: 50\n1\n", "has points and no test"),
        ("", "#ST: 1\n#STDEP: other\n1\n", "`other`"),
    ] {
        let folder = with_files(keys);
        folder.write("t/gen/GEN", list).write("a.sh", DOUBLE);
        folder.minos(&["judge", "-p", "t", "a.sh"]).exits(2).says(reason);
    }
    let folder = task("");
    folder.write("t/gen/GEN", "#COPY: link\n").write("outside", "1\n").write("a.sh", DOUBLE);
    symlink(folder.path("outside"), folder.path("t/link")).unwrap();
    folder.minos(&["judge", "-p", "t", "a.sh"]).exits(2).says("leads out of the task");
}

#[test]
fn a_folder_in_another_format_is_told_its_name() {
    for (format, files) in [
        ("tps", &["problem.json", "subtasks.json"][..]),
        ("Library Checker", &["info.toml", "gen/random.cpp"]),
        ("DMOJ", &["init.yml"]),
        ("Hydro", &["problem.yaml", "testdata/1.in"]),
        ("FPS", &["export.xml"]),
    ] {
        let folder = Folder::new();
        files.iter().for_each(|name| _ = folder.write(name, "<fps version=\"1.2\">"));
        folder.write("a.sh", DOUBLE);
        for args in [&["judge", "a.sh"][..], &["judge", "a.sh", "-p", "."], &["verify"]] {
            folder.minos(args).exits(2).says(&format!("in the {format} format"));
        }
        folder.write("own/1.in", "1\n").write("own/1.ans", "2\n");
        folder.minos(&["judge", "a.sh", "--cases", "own"]).exits(0);
    }
}

#[test]
fn a_generator_may_share_code_with_other_tasks_through_a_link() {
    if !have("python3") {
        return;
    }
    let folder = task(STREAMS);
    std::fs::remove_file(folder.path("t/gen/generator.sh")).unwrap();
    folder.write(
        "t/gen/generatore.py",
        "import common, sys\nprint(common.BASE + int(sys.argv[1]))\n",
    );
    folder.write("common.py", "BASE = 10\n").write("t/gen/GEN", "1\n2\n");
    symlink("../../common.py", folder.path("t/gen/common.py")).unwrap();
    assert_eq!(without(&folder, "11"), "50");
}

#[test]
fn a_pascal_unit_takes_the_name_of_the_task() {
    if !have("fpc") {
        return;
    }
    let folder = with_files(STREAMS);
    folder.write(
        "t/sol/grader.pas",
        "uses t;\nvar n: longint;\nbegin readln(n); writeln(f(n)); end.\n",
    );
    let function = "function f(n: longint): longint;";
    folder.write(
        "a.pas",
        format!(
            "unit t;\ninterface {function}\nimplementation {function} begin f := 2 * n end;\nend.\n"
        ),
    );
    assert_eq!(score(&folder, "t", "a.pas"), "100");
}
