//! `minos export kattis` on a set, and what it keeps of a statement.

use super::{PIXEL, add_problem, export, problem, score};
use crate::support::Folder;

#[test]
fn links_translations_pictures_and_credits_are_kept() {
    let keys = "author = ['Ann', 'Bo']\nsource = 'Finals'\nlicense = 'CC-BY-SA-4.0'
        group = [{ name = 'small', points = 30 }, { name = 'large', points = 70 }]";
    let folder = problem(
        keys,
        "# Echo\n\nSee [it](https://example.org/a#b)[^n] ~~now~~.\n\n[^n]: A *note*.\n",
    );
    folder
        .write("statement.sv.md", "# Eko\n\n<img src=img/a.png width=50%>\n")
        .write("img/a.png", PIXEL);
    export(&folder, "kattis --out old").exits(0);
    let english = folder.read("old/problem_statement/problem.en.tex");
    for part in
        [r"\href{https://example.org/a\#b}{it}\footnote{A \emph{note}.} \sout{now}", "large & 70"]
    {
        assert!(english.contains(part), "{english}");
    }
    let swedish = folder.read("old/problem_statement/problem.sv.tex");
    assert!(
        swedish.contains("{Eko}") && swedish.contains(r"[width=0.5\textwidth]{img/a.png}"),
        "{swedish}"
    );
    assert!(folder.path("old/problem_statement/img/a.png").is_file());
    export(&folder, "kattis --format 2025-09 --out new").exits(0);
    assert!(folder.read("new/statement/problem.sv.md").contains("| Grupp | Poäng |"));
    for (file, lines) in [
        ("old", ["name: Echo", "author: Ann, Bo", "source: Finals", "license: cc by-sa"]),
        ("new", ["sv: Eko", "- Bo", "source: Finals", "license: cc by-sa"]),
    ] {
        let keys = folder.read(&format!("{file}/problem.yaml")).replace('"', "");
        assert!(lines.iter().all(|line| keys.lines().any(|it| it.trim() == *line)), "{keys}");
    }
}

#[test]
fn what_a_package_would_lose_is_an_error() {
    let cited_often = format!("{}\n\n[^n]: {}\n", "a[^n] ".repeat(200), "word ".repeat(20_000));
    for (keys, statement, why) in [
        ("license = 'MIT'", "", "choose from unknown"),
        ("license = 'cc0'", "", "set `author` or `source`"),
        ("author = 3", "", "a list of names"),
        ("", "![](gone.png)", "there is no file gone.png"),
        ("", "![](a.svg)", "--format 2025-09"),
        ("", &cited_often, "its footnotes take more than 16 MiB"),
        ("statement = 'a.tex'", "", "never includes"),
    ] {
        let folder = problem(keys, statement);
        folder.write("a.svg", "<svg/>").write("a.tex", r"\verbatiminput{cases/large/1.in}");
        export(&folder, "kattis --out package").exits(2).says(why);
        assert!(!folder.path("package").exists());
    }
}

#[test]
fn a_set_gives_a_package_for_each_problem_or_nothing() {
    let folder = Folder::new();
    folder.write("set/judge.toml", "format = 1\nauthor = 'Ann'\nproblems = ['Two-Sum', 'ready']");
    add_problem(
        &folder,
        "set/Two-Sum",
        "group = [{ name = 'a', points = 30 }, { name = 'b', points = 70 }]",
        "a/1 b/1",
    );
    folder.write("set/ready/problem.yaml", "keywords: rare\nlimits: { time_limit: 1 }\n");
    for name in ["data/secret/1.in", "data/secret/1.ans", "attachments/tool.txt"] {
        folder.write(&format!("set/ready/{name}"), "1\n");
    }
    export(&folder, "kattis -p set --out out").exits(0);
    assert_eq!(score(&folder, "out/twosum", "tr 1 0"), 70.0);
    assert!(folder.read("out/twosum/problem.yaml").contains("author: Ann"));
    assert!(
        folder.read("out/ready/problem.yaml").contains("rare")
            && folder.path("out/ready/attachments/tool.txt").exists()
    );
    folder.minos(&["judge", "-p", "out", "--", "cat"]).exits(0).says("twosum").says("ready");
    std::os::unix::fs::symlink("../../judge.toml", folder.path("set/ready/attachments/more"))
        .unwrap();
    export(&folder, "kattis -p set --out again").exits(2).says("outside the package");
    assert!(!folder.path("again").exists());
}

#[test]
fn several_validators_share_a_folder_and_all_count() {
    if crate::support::have("c++") {
        let folder = problem("input_format = 'n in 1..3'\nvalidator = 'valid.sh'", "");
        folder.write("valid.sh", "! grep -q 2");
        export(&folder, "kattis --out package").exits(0);
        assert_eq!(folder.path("package/input_validators").read_dir().unwrap().count(), 1);
        folder.write("package/data/secret/large/1.in", "4\n");
        folder
            .minos(&["verify", "-p", "package"])
            .exits(1)
            .says("secret/small/1")
            .says("large/1.in is invalid");
    }
}

#[test]
fn no_export_passes_over_a_planned_case_that_is_missing() {
    let folder = Folder::new();
    let group = |name| {
        format!("[[group]]\nname = '{name}'\ngenerate = [{{ run = 'g.sh {{seed}}', count = 2 }}]\n")
    };
    let keys = format!(
        "format = 1\nreference = 'r.sh'\n{}{}hidden = true\n",
        group("sample"),
        group("big")
    );
    folder.write("judge.toml", keys).write("g.sh", "echo $1\n").write("r.sh", "cat\n");
    folder.write("statement.md", "# Echo\n").minos(&["generate"]).exits(0);
    let export = |system: &str, out: &str| folder.minos(&["export", system, "--out", out]);
    let remove = |id: &str| {
        for end in ["in", "ans"] {
            std::fs::remove_file(folder.path(&format!("cases/{id}.{end}"))).unwrap();
        }
    };
    remove("big/02");
    for system in ["kattis", "domjudge", "cms", "gradescope"] {
        export(system, "out").exits(2).says("big/02").says("minos generate");
    }
    export("students", "handout").exits(0);
    export("statement", "page.html").exits(0);
    remove("sample/01");
    for system in ["students", "statement"] {
        export(system, "out.html").exits(2).says("sample/01").says("minos generate");
    }
    assert!(!folder.path("out").exists() && !folder.path("out.html").exists());
}
