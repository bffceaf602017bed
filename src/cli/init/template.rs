//! The problems that `minos init` starts from, built into the binary.

/// A path below the problem's folder, and its text.
pub type File = (&'static str, String);

macro_rules! embed {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        vec![$(($name, include_str!(concat!("../../../", $folder, $name)).to_owned())),+]
    };
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Template {
    /// The built-in maze, with solutions in C and Python
    #[default]
    Maze,
    /// A generator, a validator and subtasks, in Python
    Basic,
    /// A declared input format, in place of a generator and a validator
    Format,
    /// Many right answers, and a program that checks them
    Checker,
    /// A maze explored blind, by talking to an interactor
    Interactive,
    /// The test suite of a command-line tool
    Suite,
    /// An assignment with hidden cases, a deadline, a roster and two submissions to grade
    Class,
}

impl Template {
    /// The configuration comes last, so that a folder is a problem only once it is whole.
    pub fn files(self) -> Vec<File> {
        match self {
            Self::Maze => with_own_solutions_only(embed!("":
                "statement.md", "cases/sample/01.in", "cases/sample/01.ans",
                "cases/rooms/extremes.in", "cases/open-border/extremes.in", "solutions/bfs.c", "solutions/bfs.py",
                "solutions/wrong/counts_cells.py", "solutions/wrong/diagonal.py",
                "solutions/wrong/empty_queue.py", "solutions/wrong/first_maze_only.c",
                "solutions/wrong/first_route.c", "solutions/wrong/inner_only.c",
                "solutions/wrong/stale_answer.c", "solutions/wrong/zero_is_unvisited.c",
                "judge.toml",
            )),
            Self::Basic => embed!("templates/basic/":
                "statement.md", "gen.py", "validate.py", "cases/sample/01.in",
                "cases/sample/01.ans", "solutions/two_ends.py", "solutions/wrong/below_budget.py",
                "solutions/wrong/every_pair.py", "judge.toml",
            ),
            Self::Format => embed!("templates/format/":
                "statement.md", "cases/sample/01.in", "cases/sample/01.ans",
                "solutions/two_searches.py", "solutions/wrong/from_town_one.py", "judge.toml",
            ),
            Self::Checker => embed!("templates/checker/":
                "statement.md", "gen.py", "validate.py", "check.py", "cases/sample/01.in",
                "cases/sample/01.ans", "cases/sample/02.in", "cases/sample/02.ans",
                "solutions/every_other.py", "solutions/most_left.py",
                "solutions/wrong/alphabetical.py", "judge.toml",
            ),
            Self::Interactive => embed!("templates/interactive/":
                "statement.md", "gen.py", "validate.py", "interact.py", "cases/sample/01.in",
                "solutions/explore.py", "solutions/wrong/hand_on_wall.py", "judge.toml",
            ),
            Self::Class => with_submissions(embed!("templates/class/":
                "statement.md", "gen.py", "validate.py", "roster.csv", "adjust.csv",
                "cases/sample/01.in", "cases/sample/01.ans", "cases/sample/02.in",
                "cases/sample/02.ans", "cases/repeats/01.in", "cases/repeats/01.ans",
                "cases/repeats/02.in", "cases/repeats/02.ans", "solutions/distinct.py",
                "solutions/wrong/keeps_repeats.py", "judge.toml",
            )),
            Self::Suite => embed!("templates/suite/":
                "calc.py", "tests/ok/sums.calc", "tests/ok/sums.out", "tests/errors/word.calc",
                "tests/errors/word.out", "tests/errors/word.err", "judge.toml",
            ),
        }
    }
}

/// Adds a copy of each solution as a student's submission.
fn with_submissions(files: Vec<File>) -> Vec<File> {
    let solutions = files.iter().filter(|(name, _)| name.starts_with("solutions/"));
    let names = ["submissions/s01.py", "submissions/s02.py"].into_iter();
    names.zip(solutions.map(|(_, code)| code.clone())).chain(files.iter().cloned()).collect()
}

/// Drops each `[[solution]]` whose file is not among `files`. The shipped maze has solutions in
/// every language, and a new problem should not need every compiler.
fn with_own_solutions_only(mut files: Vec<File>) -> Vec<File> {
    let paths: Vec<_> = files.iter().map(|(name, _)| format!("path = \"{name}\"")).collect();
    let is_kept = |table: &&str| {
        !table.contains("[[solution]]") || paths.iter().any(|path| table.contains(path))
    };
    if let Some((_, config)) = files.last_mut() {
        *config =
            config.trim_end().split("\n\n").filter(is_kept).collect::<Vec<_>>().join("\n\n") + "\n";
    }
    files
}
