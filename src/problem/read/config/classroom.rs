//! Reads GitHub Classroom's `autograding.json` as a problem with one group of unit tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{submission, unit_tests};
use crate::base::digest::Digest;
use crate::base::files::shown;
use crate::base::text;
use crate::base::text::pattern::{ascii, regex};
use crate::base::units::{GIB, MIB};
use crate::problem::read::cases::{self, CaseSource, Overrides};
use crate::problem::read::resolve::{GroupRule, Resolver};
use crate::problem::{Group, Problem, Scoring, Settings, UnitTest};
use crate::program::unit::{Comparison, Framework, Naming, Step, Test, Tests, files_in};

/// Where a repository keeps the file.
pub const FILE: &str = ".github/classroom/autograding.json";
const GROUP: &str = "tests";

regex! {
    /// A command that needs the network or the rights of root.
    OUTSIDE = r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:(?:ba)?sh\s+)?(sudo|apt|apt-get|curl|wget|docker|dotnet|yarn|(?:\./)?(?:gradlew?|mvnw?)|git clone|npm (?:i|ci)|(?:python3? -m )?(?:pip3?|pipenv|poetry|npm|gem|bundle|conda) install)(?:[\s;]|$)"
}
regex! {
    /// The path of a test, or of a file that says how to build or run tests.
    TEACHERS = r"(^|[/_.-])(__)?([Tt]ests?|[Ss]pecs?)(__)?([/_.A-Z0-9-]|$)|[a-z]Tests?\.|(^|/)(conftest\.py|pytest\.ini|[Mm]akefile|CMakeLists\.txt|Cargo\.toml|go\.mod|package\.json)$"
}

#[derive(Deserialize)]
struct Keys {
    tests: Vec<TestKeys>,
}

/// Classroom writes null or an empty string for what is not stated, and some numbers as strings.
#[derive(Deserialize)]
struct TestKeys {
    name: String,
    setup: Option<String>,
    run: String,
    input: Option<String>,
    output: Option<String>,
    comparison: Option<String>,
    #[serde(default)]
    timeout: Value,
    #[serde(default)]
    points: Value,
}

/// The folder of the repository whose tests `file` describes.
pub fn root_of(file: &Path) -> &Path {
    file.ancestors().nth(if file.ends_with(FILE) { 3 } else { 1 }).unwrap_or(file)
}

pub fn read(file: &Path, overrides: &Overrides) -> Result<Problem> {
    let keys: Keys = serde_json::from_str(&text::read(file, 4 * MIB)?)
        .with_context(|| format!("{} is not an autograding.json", shown(file)))?;
    ensure!(!keys.tests.is_empty(), "{} has no tests; add one", shown(file));
    ensure!(overrides.cases.is_none(), "{} has its own tests; drop --cases", shown(file));
    let mut problem = Problem::new(root_of(file).to_owned());
    problem.config_file = Some(file.to_owned());
    problem.languages.encoding = overrides.encoding;
    let mut tests = teachers_files(&problem)?;
    let mut ids = HashSet::new();
    for (number, keys) in keys.tests.iter().enumerate() {
        let place = || format!("{}, the test `{}`", shown(file), keys.name);
        tests.steps.push(step(keys, overrides.settings.time).with_context(place)?);
        let weight = figure(&keys.points, "points").with_context(place)?;
        let plain = keys.name.replace(|c: char| c == '/' || c.is_control(), "_");
        let mut labels = [plain.clone(), format!("{plain}[{}]", number + 1)].into_iter();
        let label = labels.find(|it| !it.is_empty() && ids.insert(it.clone())).unwrap_or_default();
        tests.listed.push(Test { name: number.to_string(), label, weight, ..Test::default() });
    }
    let commands = Vec::from_iter(tests.steps.iter().flat_map(|it| [&*it.setup, &*it.run]));
    tests.frameworks =
        vec![Framework { run: commands.join("\n"), has_own_run: true, ..Framework::command() }];

    let mut stated = Settings::default();
    stated.limits.time = tests.steps.iter().map(|step| step.time).max().unwrap_or_default();
    stated.limits.memory = 2 * GIB;
    let mut resolver = Resolver::new(stated.clone(), &overrides.settings)?;
    problem.settings = resolver.resolved();
    let (digest, tests) = (Digest::of((tests.digest(), &tests.steps)), Arc::new(tests));
    problem.groups.push(Group {
        name: GROUP.to_owned(),
        scoring: Scoring::Each,
        settings: resolver.add_group(GroupRule {
            name: GROUP.to_owned(),
            patterns: Vec::new(),
            stated,
        })?,
        tests: Some(Arc::clone(&tests)),
        ..Group::default()
    });
    submission::apply(&mut problem)?;
    let case = |(index, test): (usize, &Test)| {
        (format!("{GROUP}/{}", test.label), UnitTest { tests: Arc::clone(&tests), index, digest })
    };
    resolver.tests = tests.listed.iter().enumerate().map(case).collect();
    unit_tests::apply_weights(&mut problem, &resolver.tests);
    // No folder of the repository holds cases.
    cases::read_own(&mut problem, &CaseSource::Folder(file.with_extension("cases")), &resolver);
    Ok(problem)
}

/// The tests and build files replace a student's. The other sources are the starter, whose names a
/// submission's files take.
fn teachers_files(problem: &Problem) -> Result<Tests> {
    let (root, mut tests) = (&problem.root, Tests::default());
    let name = |path: &PathBuf| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let mut all = files_in(root);
    all.retain(|path| !path.iter().any(|part| part == "node_modules"));
    let (given, starter): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| TEACHERS.is_match(&name(it)));
    tests.add_named(&given, root, &problem.languages)?;
    let known = starter.iter().filter(|path| problem.languages.is_source(path)).map(name).collect();
    Ok(Tests { naming: Naming { known, ..Naming::default() }, ..tests })
}

/// `time` is what a flag puts in the place of `timeout`.
fn step(keys: &TestKeys, time: Option<Duration>) -> Result<Step> {
    let [setup, input, output] =
        [&keys.setup, &keys.input, &keys.output].map(|text| text.clone().unwrap_or_default());
    ensure!(!keys.run.trim().is_empty(), "`run` is empty; give it a command");
    if let Some(found) = [&setup, &keys.run].into_iter().find_map(|it| OUTSIDE.captures(it)) {
        bail!(
            "`{}` needs the network or root, and the sandbox has neither; install what it fetches on \
             this machine and remove that command, or for Maven, Gradle or Jest write a judge.toml \
             that names the runner",
            &found[1]
        );
    }
    let comparison = match keys.comparison.as_deref().unwrap_or_default() {
        "" | "included" => Comparison::Included,
        "exact" => Comparison::Exact,
        "regex" => Comparison::Regex,
        other => bail!("`{other}` is no comparison; write included, exact or regex"),
    };
    if let (Comparison::Regex, Err(why)) = (comparison, ascii(&output)) {
        bail!("minos cannot use the pattern in `output`: {why}; write it without that");
    }
    let minutes = figure(&keys.timeout, "timeout")?.filter(|&it| it > 0.0).unwrap_or(1.0);
    let time = time.unwrap_or(Duration::from_secs_f64(minutes * 60.0));
    Ok(Step { setup, run: keys.run.clone(), time, input, output, comparison })
}

fn figure(value: &Value, key: &str) -> Result<Option<f64>> {
    if value.is_null() || value == "" {
        return Ok(None);
    }
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    let number = number.filter(|number| (0.0..=1e6).contains(number));
    number.with_context(|| format!("`{key}` is a number from 0 to a million")).map(Some)
}
