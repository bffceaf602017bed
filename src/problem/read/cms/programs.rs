//! Finds a task's programs by their names: its tools, its graders and its solutions, with what
//! task-maker's `@check` comments expect of those.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::task::{LARGEST_FILE, Task};
use crate::base::files::{self, shown};
use crate::base::text::pattern::regex;
use crate::base::text::{self, paths};
use crate::problem::read::scratch;
use crate::problem::{Expectation, ExpectedScore, Problem, Scope, Solution};
use crate::program::{CommandLine, Languages, Source};
use crate::result::Verdict;

const OFFICIAL: [&str; 2] = ["solution", "soluzione"];
const GRADERS: [&str; 2] = ["grader", "stub"];
/// CMS gives the compiler the files in `sol` whose names end in one of these.
const HEADERS: [&str; 2] = [".h", "lib.pas"];

/// CMS ignores this key. An export keeps in it the [`Wish`]es of each file in `sol`.
pub const EXPECTED: &str = "expected_results";

/// An [`Expectation`] as a task stores it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wish {
    /// A glob for a subtask or for the ids of tests. It is empty for the whole task.
    pub on: String,
    pub permitted: BTreeSet<Verdict>,
    pub required: BTreeSet<Verdict>,
    pub first_failure_decides: bool,
    pub score: Option<[f64; 2]>,
}

regex!(CHECK = r"@check-([a-z-]+):(.*)");
regex!(PYTHON_2 = r"^#!.*\b(python2[.\d]*|pypy2?)\s");
regex!(
    WRITES_FIRST = r#"argv\[1\]\s*,\s*("w|O_WRONLY)|(ofstream \w+|OutputStream|Writer)\s*\(\s*arg(v\[1|s\[0)\]"#
);

fn stem_of(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn is_header(path: &Path) -> bool {
    HEADERS.iter().any(|end| path.to_string_lossy().ends_with(end))
}

fn text_of(path: &Path) -> String {
    text::read(path, LARGEST_FILE).unwrap_or_default()
}

/// Many old tasks have scripts for Python 2, which cmsMake starts by their first line.
pub fn tool_at(path: PathBuf) -> Source {
    let interpreter = PYTHON_2.captures(&text_of(&path)).map(|found| found[1].to_owned());
    let mut choices = interpreter.into_iter().flat_map(|name| [name, "python2".to_owned()]);
    match choices.find(|name| which::which(name).is_ok()) {
        Some(name) => {
            let folder = path.with_file_name("");
            Source::Command(CommandLine { words: vec![name.into(), path.into()], folder })
        }
        None => Source::path(path),
    }
}

impl Task {
    /// The program at the first of `places`, each a path with no extension. Its source is preferred
    /// to an executable, which may be for another machine.
    pub fn tool(&self, places: &[&str], languages: &Languages) -> Result<Option<Source>> {
        for place in places {
            let (folder, stem) = place.rsplit_once('/').unwrap_or_default();
            let mut sources = self.files_in(folder);
            sources.retain(|path| stem_of(path) == stem && languages.of_file(path).is_some());
            if let [one, other, ..] = &sources[..] {
                bail!("there are both {} and {}; remove one", shown(one), shown(other));
            }
            if let Some(path) = sources.pop().map_or_else(|| self.file(place), |it| Ok(Some(it)))? {
                return Ok(Some(tool_at(path)));
            }
        }
        Ok(None)
    }

    /// Lets the tools read the code that they share with other tasks.
    pub fn allow_shared_code(&self, problem: &mut Problem) {
        let files = ["gen", "check", "cor"].into_iter().flat_map(|folder| self.files_in(folder));
        let mut shared = Vec::from_iter(files.filter_map(|path| self.outside(&path)));
        shared.retain(|real| problem.languages.is_source(real));
        if !shared.is_empty() {
            let names = text::some_of(&Vec::from_iter(shared.iter().map(|path| shown(path))));
            problem.warnings.push(format!(
                "links lead out of the task to {names}, which its programs may read"
            ));
        }
        problem.allow_read.extend(shared);
    }

    /// The graders, or for a task with a manager the stubs.
    pub fn graders(&self, has_manager: bool) -> Vec<PathBuf> {
        let mut files = self.files_in("sol");
        files.retain(|path| {
            stem_of(path) == GRADERS[usize::from(has_manager)]
                && path.extension().is_some()
                && !is_header(path)
        });
        files
    }

    /// Makes the graders the problem's driver, with a folder for each language.
    pub fn read_graders(&self, problem: &mut Problem, graders: &[PathBuf]) -> Result<()> {
        let mut headers = self.files_in("sol");
        headers.retain(|path| is_header(path));
        for grader in graders {
            let Some(language) = problem.languages.of_file(grader) else { continue };
            let driver = match &mut problem.assignment.driver {
                Some(driver) => driver,
                none => none.insert(scratch::new_folder(&mut problem.scratch)?),
            };
            let folder = driver.join(language);
            files::create_folder(&folder)?;
            let fits = |header: &&PathBuf| match language {
                "c" | "cpp" => header.extension().is_some_and(|it| it == "h"),
                _ => header.extension() == grader.extension(),
            };
            for file in headers.iter().filter(fits).chain([grader]) {
                fs::copy(file, folder.join(file.file_name().unwrap_or_default()))
                    .with_context(|| format!("cannot copy {}", shown(file)))?;
            }
            let extension = grader.extension().unwrap_or_default().display();
            problem.assignment.names.push(format!("{}.{extension}", self.name()));
        }
        Ok(())
    }

    /// Call it once the problem has its groups and its graders.
    pub fn read_solutions(&self, problem: &mut Problem) -> Result<()> {
        for path in self.files_in("sol") {
            let stem = stem_of(&path);
            let is_solution =
                !GRADERS.contains(&stem) && !stem.starts_with("template") && !is_header(&path);
            if !is_solution || problem.languages.of_file(&path).is_none() {
                continue;
            }
            let name = path.strip_prefix(&self.root)?.display().to_string();
            let stored = self.keys.get(EXPECTED).and_then(|all| all.get(paths::file_of(&name)));
            let stated = stored.map_or_else(|| checks(&text_of(&path), problem), wishes);
            let mut expectations = stated.unwrap_or_else(|error| {
                problem.cannot_check(format!("{name}: {error}"));
                Vec::new()
            });
            let mut source = problem.submission(&path, None);
            if OFFICIAL.contains(&stem) {
                expectations = vec![Expectation::of_run(Scope::default(), &[Verdict::Ac])];
            }
            // Of the official solutions in several languages, C++ is the likeliest to run here.
            let is_better = problem.reference.is_none() || name.ends_with(".cpp");
            if OFFICIAL.contains(&stem) && is_better {
                source = problem.as_reference(source);
                problem.reference = Some(source.clone());
            }
            problem.solutions.push(Solution::new(name, source, expectations));
        }
        Ok(())
    }
}

/// Whether the stubs write to their first pipe and read from their second. CMS's manual has the
/// other order, but a pipe there has no direction, and tasks of both kinds exist.
pub fn has_swapped_pipes(stubs: &[PathBuf]) -> bool {
    stubs.iter().any(|stub| WRITES_FIRST.is_match(&text_of(stub)))
}

fn wishes(stored: &Value) -> Result<Vec<Expectation>> {
    let wishes = Vec::<Wish>::deserialize(stored);
    let wishes = wishes.map_err(|why| anyhow!("`{EXPECTED}` cannot be read: {why}; mend it"))?;
    let read = |Wish { on, permitted, required, first_failure_decides, score }| {
        Ok(Expectation {
            scope: Scope::pattern(&on)?,
            score: score.map(|[low, high]| ExpectedScore::Between(low, high)),
            permitted,
            required,
            first_failure_decides,
            ..Expectation::default()
        })
    };
    wishes.into_iter().map(read).collect()
}

/// What the `@check` comments in a solution expect.
fn checks(source: &str, problem: &Problem) -> Result<Vec<Expectation>> {
    use Verdict::{Ac, Mle, Ole, Re, Tle, Wa};
    let mut all = Vec::new();
    for found in CHECK.captures_iter(source) {
        let required: &[Verdict] = match &found[1] {
            "accepted" => &[],
            "wrong-answer" | "partial-score" => &[Wa],
            "time-limit-exceeded" | "wall-time-limit-exceeded" => &[Tle],
            "memory-limit-exceeded" => &[Mle],
            // CMS tells neither too much memory nor too much output from a crash for certain.
            "runtime-error" => &[Re, Mle, Ole],
            "zero" => &[Wa, Tle, Mle, Ole, Re],
            other => bail!("there is no check called `@check-{other}`; mend or remove it"),
        };
        for pattern in found[2].split_whitespace().take_while(|word| *word != "*/") {
            if pattern == "*" && required.is_empty() {
                all.push(Expectation::of_run(Scope::default(), &[Ac]));
                continue;
            }
            let wanted = Scope::pattern(pattern).unwrap_or_else(|_| Scope::named(pattern));
            let mut groups = problem.groups.iter().filter(|it| wanted.covers(&it.name)).peekable();
            if groups.peek().is_none() && pattern != "*" {
                bail!("`@check-{}` names `{pattern}`, which is no subtask", &found[1]);
            }
            all.extend(groups.map(|group| {
                let points = group.points.filter(|&points| points > 0.0);
                let score = points.and_then(|points| match &found[1] {
                    "zero" => Some(ExpectedScore::Between(0.0, 0.0)),
                    "partial-score" => Some(ExpectedScore::Between(0.01, points - 0.01)),
                    _ => None,
                });
                Expectation {
                    scope: Scope::named(&group.name),
                    permitted: required.is_empty().then_some(Ac).into_iter().collect(),
                    required: required.iter().copied().collect(),
                    score,
                    ..Expectation::default()
                }
            }));
        }
    }
    Ok(all)
}
