//! The commands that replace a user's files, and what they must leave however they end.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::string::FromUtf8Error;
use std::time::{Duration, Instant};

use super::assignments::{self, Assignment};
use crate::support::{Folder, Ran};

/// Contents by path.
pub type Files = BTreeMap<String, String>;

const GRADING: &str = "grade class --out out --time-limit 20s";

pub struct Job<'a> {
    arguments: &'static str,
    /// The folders that it cannot do without writing in: `out`, `cache` or `tmp`.
    pub places: &'static [&'static str],
    /// Fills a folder so that the job has files in `out` to replace.
    prepare: &'a (dyn Fn(&Folder) + Sync),
}

pub const JOBS: [(&str, Job); 13] = [
    ("generate", GENERATE),
    ("bless", BLESS),
    ("grade", GRADE),
    ("coursework", COURSEWORK),
    ("workdir", WORKDIR),
    ("warm", WARM),
    ("marks", MARKS),
    ("kattis", export("export kattis -p echo --out out/made")),
    ("domjudge", export("export domjudge -p echo --out out/made")),
    ("cms", export("export cms -p echo --out out/made")),
    ("students", export("export students -p echo --out out/made.zip")),
    ("gradescope", export("export gradescope -p echo --out out/made.zip")),
    ("statement", export("export statement -p echo --out out/made.html")),
];

const GENERATE: Job = Job {
    arguments: "generate --out out --count 20 --seed 2",
    places: &["out"],
    prepare: &|folder| {
        folder.minos(&["generate", "--out", "out", "--count", "10", "--seed", "1"]).exits(0);
    },
};

const BLESS: Job = Job {
    arguments: "judge count.sh --cases out --bless --time-limit 20s",
    places: &["out", "cache"],
    prepare: &|folder| {
        folder.write("count.sh", "read n; seq $n\n");
        for case in 0..8 {
            folder.write(&format!("out/{case}.in"), format!("{}\n", 3000 + case));
            folder.write(&format!("out/{case}.ans"), "old\n");
        }
    },
};

const GRADE: Job = Job {
    arguments: GRADING,
    places: &["out", "cache"],
    prepare: &|folder| {
        folder.case("a/1", "1\n", "2\n").case("b/1", "2\n", "4\n");
        run(folder.write("class/s1.sh", "echo 0\n"), GRADING).exits(0);
        for student in 1..=4 {
            folder.write(&format!("class/s{student}.sh"), format!("echo {student}\n"));
        }
    },
};

/// A set, of which one problem has unit tests, and the other a driver that writes a file in two
/// passes.
const COURSEWORK: Job = Job {
    arguments: GRADING,
    places: &["cache"],
    prepare: &|folder| {
        let unit = "[[group]]\nname = 'u'\ntests = { run = 'sh check.sh', report = 'r.xml' }";
        let check = "fault='<failure/>'; . ./f.sh; [ $(f) = 2 ] && fault=\n\
            echo \"<testsuite><testcase name='two'>$fault</testcase></testsuite>\" > r.xml\n";
        folder
            .write("judge.toml", "format = 1\nproblems = ['ex*']")
            .write("ex1/judge.toml", format!("format = 1\nreference = 'f.sh'\n{unit}"))
            .write("ex1/check.sh", check)
            .write(
                "ex2/judge.toml",
                "format = 1\nreference = 'f.sh'\nsubmission.driver = 'main.sh'\n\
                 output_file = 'f.out'\n[checker]\nprogram = 'check.sh'\npasses = 2",
            )
            .write("ex2/main.sh", "source ./f.sh\nf > f.out\n")
            .write(
                "ex2/check.sh",
                "cmp -s - $2 || exit 43\ngrep -q last $1 || echo last > $3/nextpass.in\nexit 42",
            )
            .write("ex2/cases/1.in", "")
            .write("ex2/cases/1.ans", "2\n");
        let write =
            |name: &str, value| _ = folder.write(name, format!("f() {{ echo {value}; }}\n"));
        for name in ["ex1/f.sh", "ex2/f.sh", "class/s1/ex1.sh", "class/s1/ex2.sh"] {
            write(name, 2);
        }
        run(folder, GRADING).exits(0);
        // The reference must be run again too.
        folder.write("ex1/check.sh", format!("{check}\n")).write("ex2/cases/1.in", "\n");
        for (name, value) in [("s1/ex1", 1), ("s2/ex1", 2), ("s2/ex2", 3)] {
            write(&format!("class/{name}.sh"), value);
        }
    },
};

/// The cases lie in one file, and the tool spoils the project that it runs in.
const WORKDIR: Job = Job {
    arguments: "judge -p out --bless --time-limit 20s",
    places: &["out", "tmp"],
    prepare: &|folder| {
        let keys = r"format = 1
            command = 'bash tool.sh'
            workdir = '.'
            cases = { input = '*.t', split = '(?s)^== (?<input>\d+\n)(?<answer>.*?)^end$' }";
        let cases: String = (1000..1008).map(|n| format!("== {n}\nold\nend\n")).collect();
        let tool = "read n; seq $n; cat notes.md; echo more >> notes.md; echo new > new.txt\n";
        folder.write("out/judge.toml", keys).write("out/all.t", cases).write("out/tool.sh", tool);
    },
};

/// Each student has enough cases for Python to start warm.
const WARM: Job = Job {
    arguments: GRADING,
    places: &["cache"],
    prepare: &|folder| {
        (0..12).for_each(|n| _ = folder.case(&n.to_string(), format!("{n}\n"), format!("{n}\n")));
        folder.write("class/s1.py", "print(input())\n").write("class/s2.py", "print(input()[0])\n");
    },
};

/// An item's points have changed, which rewrites a file of the marks, the grades and the roster.
const MARKS: Job = Job {
    arguments: GRADING,
    places: &["out"],
    prepare: &|folder| {
        let keys = |points| {
            let items = format!("items = [{{ text = 'Unclear', points = {points} }}]");
            format!("format = 1\n[[rubric]]\nname = 'style'\npoints = 20\n{items}")
        };
        folder.case("1", "1\n", "1\n").write("judge.toml", keys(-5));
        folder.write("class/s1.sh", "cat\n").write("class/s2.sh", "echo 2\n");
        folder.write("roster.csv", "id,grade,feedback\ns1,,\ns2,,\n");
        let marks =
            "format = 1\nid = 's1'\nrubrics.style.items = ['Unclear']\n[[comments]]\ntext = 'Hm'";
        run(folder, &format!("{GRADING} --roster roster.csv")).exits(0);
        run(folder.write("out/marks/students/s1.toml", marks), GRADING).exits(0);
        folder.write("judge.toml", keys(-7)).write("class/s2.sh", "echo 1\n");
    },
};

const fn export(arguments: &'static str) -> Job<'static> {
    let prepare = &|folder: &Folder| {
        let keys = "format = 1\nreference = 'right.py'\n[[group]]\nname = 'rest'\npoints = 9";
        folder.write("echo/judge.toml", keys).write("echo/right.py", "print(input())\n");
        folder.write("echo/statement.md", "Print $n$.\n");
        for id in ["sample/1", "rest/2", "rest/3"] {
            folder
                .write(&format!("echo/cases/{id}.in"), id)
                .write(&format!("echo/cases/{id}.ans"), id);
        }
    };
    Job { arguments, places: &["out"], prepare }
}

/// Gives `trial` the job of grading a right and a wrong student under a runner, from a cold cache.
pub fn with_runner(assignment: &Assignment, trial: impl FnOnce(&Job)) {
    let prepare = &|folder: &Folder| {
        assignments::write(folder.root(), assignment, 2);
        let wrong = format!("class/s1/{}", assignment.solution[0]);
        folder.write(&wrong, folder.read(&wrong).replace("2 * n", "n * n"));
    };
    let arguments = "grade class -p problem --out out --time-limit 20s";
    trial(&Job { arguments, places: &["cache"], prepare });
}

fn command(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(&arguments.split(' ').collect::<Vec<_>>());
    command.env("MINOS_CACHE_DIR", folder.path("cache")).env("TMPDIR", folder.path("tmp"));
    command
}

fn run(folder: &Folder, arguments: &str) -> Ran {
    Ran::of(command(folder, arguments))
}

impl Job<'_> {
    /// A folder that is ready for the job, with a file of the user's own in `out`.
    pub fn folder(&self) -> Folder {
        let folder = Folder::new();
        fs::create_dir(folder.path("tmp")).unwrap();
        (self.prepare)(folder.write("out/notes.md", "mine\n"));
        folder
    }

    pub fn command(&self, folder: &Folder) -> Command {
        command(folder, self.arguments)
    }

    /// Runs the job to its end. An export that another run has finished is not written again.
    pub fn finish(&self, folder: &Folder) {
        let ran = run(folder, self.arguments);
        if ran.code != Some(0) && self.is_export() {
            ran.exits(2).says("exists already");
        } else {
            ran.exits(0);
        }
    }

    fn is_export(&self) -> bool {
        self.arguments.starts_with("export")
    }

    pub fn start(&self, folder: &Folder) -> Child {
        self.command(folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// What `out` holds before and after a run that nothing disturbs.
    pub fn course(&self) -> Course {
        let folder = self.folder();
        let (before, started) = (files(&folder), Instant::now());
        run(&folder, self.arguments).exits(0);
        let (time, after) = (started.elapsed(), files(&folder));
        assert_ne!(before, after);
        Course { time, before, after, is_one_step: self.is_export(), folder }
    }
}

pub struct Course {
    pub time: Duration,
    before: Files,
    after: Files,
    /// Whether all the files must appear at once.
    is_one_step: bool,
    folder: Folder,
}

impl Course {
    /// About how many bytes of a disk a folder takes once the job is done.
    pub fn size_of(&self, place: &str) -> u64 {
        let entries = walkdir::WalkDir::new(self.folder.path(place)).into_iter().flatten();
        let files = entries.flat_map(|entry| entry.metadata()).filter(|it| it.is_file());
        files.map(|file| file.len().next_multiple_of(4096)).sum()
    }

    /// Each visible file is the old one or the new one, and only generated inputs may be missing.
    pub fn assert_whole(&self, folder: &Folder) {
        let found = files(folder);
        let visible = |files: &Files| files.keys().filter(|name| !is_hidden(name)).count();
        let counts = [visible(&self.before), visible(&self.after)];
        assert!(!self.is_one_step || counts.contains(&visible(&found)), "{:?}", found.keys());
        for (name, text) in found.iter().filter(|(name, _)| !is_hidden(name)) {
            let versions = [self.before.get(name), self.after.get(name)];
            assert!(versions.contains(&Some(text)), "{name} is neither old nor new:\n{text}");
        }
        for (name, old) in &self.before {
            let is_replaced_input = name.ends_with(".in") && self.after.get(name) != Some(old);
            let may_go = is_replaced_input || !self.after.contains_key(name);
            assert!(may_go || found.contains_key(name), "{name} is lost");
        }
    }

    /// The folder is as if nothing had gone wrong, with no file left over.
    pub fn assert_finished(&self, folder: &Folder) {
        let found = files(folder);
        assert_eq!(found.keys().collect::<Vec<_>>(), self.after.keys().collect::<Vec<_>>());
        assert_eq!(found, self.after);
    }
}

fn is_hidden(name: &str) -> bool {
    name.split('/').any(|part| part.starts_with('.'))
}

/// Reads every file in `out`. Of one with measured times in it, this gives only whether it is whole.
fn files(folder: &Folder) -> Files {
    let root = &folder.path("out");
    let read = |path: &Path| {
        let digest = |binary: FromUtf8Error| blake3::hash(binary.as_bytes()).to_string();
        let text = String::from_utf8(fs::read(path).unwrap()).unwrap_or_else(digest);
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("json") => serde_json::from_str::<serde_json::Value>(&text).is_ok().to_string(),
            Some("html") => text.trim_end().ends_with("</html>").to_string(),
            // The ledger holds the digests of those files, and the names of a grading are drawn.
            _ if ["written", "grading", "graded"]
                .iter()
                .any(|it| path.ends_with(format!(".minos/{it}"))) =>
            {
                text.lines().map(|line| format!("{}\n", &line[32..])).collect()
            }
            _ => text,
        }
    };
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    let named = entries.map(|entry| {
        let name = entry.path().strip_prefix(root).unwrap().to_str().unwrap().to_owned();
        (name, if entry.file_type().is_file() { read(entry.path()) } else { String::new() })
    });
    named.collect()
}
