//! Gives each case that a reader found its groups and its settings: those of the problem, then of
//! its group, then of its own file, then of the flags.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow, ensure};

use super::case_keys::{self, CaseFile};
use super::directives::Directives;
use crate::problem::split::Origin;
use crate::problem::{
    Case, CaseKind, Channel, Comparison, IdPattern, Layer, Settings, Stderr, Suite, UnitTest,
};

/// The files of one case.
#[derive(Default)]
pub struct Found {
    pub id: String,
    pub input: Option<PathBuf>,
    pub answer: Option<PathBuf>,
    /// Where a missing answer belongs.
    pub new_answer: Option<PathBuf>,
    pub settings_file: Option<PathBuf>,
    /// The keys of this case alone. The last wins.
    pub layers: Vec<CaseFile>,
    pub origin: Option<Origin>,
    pub temporary: Option<Arc<Path>>,
}

impl Found {
    pub fn new(id: String) -> Self {
        Self { id, ..Self::default() }
    }

    /// The file need not exist.
    pub fn set_answer(&mut self, path: PathBuf) {
        let slot = if path.exists() { &mut self.answer } else { &mut self.new_answer };
        *slot = Some(path);
    }
}

pub struct GroupRule {
    pub name: String,
    /// Each pattern comes with the place where it is written.
    pub patterns: Vec<(IdPattern, String)>,
    /// The group's settings without the flags.
    pub stated: Settings,
}

/// Settings without the flags, and with them.
#[derive(Default)]
struct Level {
    stated: Settings,
    resolved: Arc<Settings>,
}

#[derive(Default)]
pub struct Resolver {
    flags: Layer,
    pub directives: Directives,
    /// The unit tests, each with the id of its case.
    pub tests: Vec<(String, UnitTest)>,
    problem: Level,
    groups: Vec<(String, Level)>,
    by_name: HashMap<String, usize>,
    /// Each pattern comes with its group's index and the place where it is written.
    patterns: Vec<(usize, IdPattern, String)>,
    /// Whether cases run group by group.
    pub in_group_order: bool,
    /// Whether a group's pattern that matches no case is a fault.
    pub patterns_must_match: bool,
}

/// `settings`, with the flags laid over them.
pub fn with_flags(settings: &Settings, flags: &Layer) -> Result<Settings> {
    let comparison = flags.comparison;
    ensure!(
        settings.interactor.is_none() || comparison == Comparison::default(),
        "the interactor judges this problem, so no output is compared; drop --checker, \
         --tolerance and --ignore-case"
    );
    ensure!(
        settings.mode().is_some()
            || comparison != Comparison { ignore_case: Some(true), ..Comparison::default() },
        "--ignore-case cannot change this problem's checker program; add --checker to replace it"
    );
    ensure!(
        settings.interactor.is_none()
            || [&flags.input_file, &flags.output_file]
                .iter()
                .all(|it| !matches!(it, Some(Some(_)))),
        "the program talks to an interactor through its standard streams; drop --input-file and \
         --output-file"
    );
    flags.over(settings).map_err(Error::msg)
}

impl Resolver {
    pub fn new(stated: Settings, flags: &Layer) -> Result<Self> {
        Ok(Self {
            flags: flags.clone(),
            problem: Level { resolved: Arc::new(with_flags(&stated, flags)?), stated },
            patterns_must_match: true,
            ..Self::default()
        })
    }

    /// The problem's settings without the flags.
    pub fn stated(&self) -> &Settings {
        &self.problem.stated
    }

    pub fn resolved(&self) -> Arc<Settings> {
        Arc::clone(&self.problem.resolved)
    }

    /// The settings of the problem and of each group.
    pub fn levels(&self) -> impl Iterator<Item = &Settings> {
        let groups = self.groups.iter().map(|(_, level)| level);
        groups.chain([&self.problem]).map(|level| &level.stated)
    }

    /// Returns the group's settings with the flags.
    pub fn add_group(&mut self, rule: GroupRule) -> Result<Arc<Settings>> {
        let GroupRule { name, patterns, stated } = rule;
        let (index, resolved) = (self.groups.len(), Arc::new(with_flags(&stated, &self.flags)?));
        self.patterns.extend(patterns.into_iter().map(|(pattern, place)| (index, pattern, place)));
        self.by_name.insert(name.clone(), index);
        self.groups.push((name, Level { stated, resolved: Arc::clone(&resolved) }));
        Ok(resolved)
    }

    /// Adds `found`, which is in order of id, to `suite`. Ids start from `folder`.
    pub fn resolve(&self, found: Vec<Found>, folder: &Path, suite: &mut Suite) -> Result<()> {
        let mut unused = BTreeSet::from_iter(0..self.patterns.len());
        suite.cases.reserve_exact(found.len());
        let tests = self.tests.iter().map(|(id, test)| (Found::new(id.clone()), Some(test)));
        for (mut found, test) in found.into_iter().map(|found| (found, None)).chain(tests) {
            if let (Some(input), None) = (&found.input, &found.origin) {
                found.layers.splice(0..0, self.directives.in_file(input)?);
            }
            let own_folder = found.id.split_once('/').map(|(folder, _)| folder);
            let mut groups = Vec::from_iter(own_folder.and_then(|name| self.by_name.get(name)));
            for (number, (group, pattern, _)) in self.patterns.iter().enumerate() {
                if pattern.matches(&found.id) {
                    unused.remove(&number);
                    groups.extend(Some(group).filter(|group| !groups.contains(group)));
                }
            }
            let mut runs = self.runs(&found, own_folder, &groups)?;
            for case in &mut runs {
                case.more_answers = more_answers(case, &found, folder);
                case_keys::fill(case, &found.id)?;
            }
            if let Some(test) = test {
                for case in &mut runs {
                    case.kind = CaseKind::Unit(test.clone());
                    if test.listed().is_hidden {
                        Arc::make_mut(&mut case.settings).hidden = true;
                    }
                }
            }
            suite.cases.append(&mut runs);
        }
        suite.faults.extend(unused.into_iter().filter(|_| self.patterns_must_match && !suite.cases.is_empty()).map(|number| {
            let (_, pattern, place) = &self.patterns[number];
            format!(
                "{place}: `{pattern}` matches no case; ids are like `{}`, with no extension",
                suite.cases[0].id
            )
        }));
        if self.in_group_order {
            let place = |group: &str| self.by_name.get(group).copied().unwrap_or(usize::MAX);
            suite.cases.sort_by_cached_key(|case| case.groups().map(place).min());
        }
        Ok(())
    }

    /// One case for each set of its groups whose settings agree. The first keeps the id, and each
    /// other one is called `ID@GROUP`.
    fn runs(
        &self,
        found: &Found,
        own_folder: Option<&str>,
        groups: &[&usize],
    ) -> Result<Vec<Case>> {
        let case = |id, group: &str, settings| Case {
            answer: found.answer.clone(),
            new_answer: found.new_answer.clone(),
            settings_file: found.settings_file.clone(),
            origin: found.origin.clone(),
            temporary: found.temporary.clone(),
            ..Case::new(id, group.to_owned(), found.input.clone(), settings)
        };
        if groups.is_empty() {
            let settings = self.settings(&self.problem, found, self.problem.stated.hidden)?;
            return Ok(vec![case(found.id.clone(), own_folder.unwrap_or_default(), settings)]);
        }
        let groups = || groups.iter().map(|&&index| &self.groups[index]);
        let hidden = groups().any(|(_, level)| level.stated.hidden);
        let mut runs: Vec<Case> = Vec::with_capacity(1);
        for (name, level) in groups() {
            let settings = self.settings(level, found, hidden)?;
            // A leak costs the points of the group that asks for the check, and not its folder's.
            if let Some(folder) = own_folder.filter(|folder| folder != name)
                && (runs.is_empty() && settings.memcheck && !self.problem.stated.memcheck)
            {
                let plain = Settings { memcheck: false, hint: None, ..Settings::clone(&settings) };
                runs.push(case(found.id.clone(), folder, Arc::new(plain)));
            }
            if let Some(same) = runs.iter_mut().find(|run| run_alike(&run.settings, &settings)) {
                same.also_in.push(name.clone());
                if let Some(hint) = settings
                    .hint
                    .as_ref()
                    .filter(|it| Some(*it) != self.problem.stated.hint.as_ref())
                {
                    let all = Arc::make_mut(&mut same.settings).hint.get_or_insert_default();
                    if !all.contains(hint) {
                        *all = format!("{all}\n{hint}").trim_start().to_owned();
                    }
                }
            } else if runs.is_empty() {
                let mut first = case(found.id.clone(), own_folder.unwrap_or(name), settings);
                first.also_in.extend(Some(name.clone()).filter(|name| *name != first.group));
                runs.push(first);
            } else {
                runs.push(case(format!("{}@{name}", found.id), name, settings));
            }
        }
        Ok(runs)
    }

    fn settings(&self, level: &Level, found: &Found, hidden: bool) -> Result<Arc<Settings>> {
        if found.layers.is_empty() && hidden == level.stated.hidden {
            return Ok(Arc::clone(&level.resolved));
        }
        let stated = found.layers.iter().try_fold(level.stated.clone(), |below, own| {
            own.layer.over(&below).map_err(|cure| anyhow!("{}: {cure}", own.place))
        })?;
        Ok(Arc::new(with_flags(&Settings { hidden, ..stated }, &self.flags)?))
    }
}

/// Whether two settings differ at most in their hints, so that one run serves for both.
fn run_alike(one: &Settings, other: &Settings) -> bool {
    one == other
        || one.hint != other.hint && *one == Settings { hint: one.hint.clone(), ..other.clone() }
}

/// `NAME.err` and the files in `NAME.outputs`, where NAME is the id or else the answer's stem.
fn more_answers(case: &Case, found: &Found, folder: &Path) -> Vec<(Channel, PathBuf)> {
    let place = |extension: &str| {
        let by_id = folder.join(format!("{}.{extension}", found.id));
        let by_answer = case.answer_path().with_extension(extension);
        if !by_id.exists() && by_answer.exists() { by_answer } else { by_id }
    };
    let expected = &case.settings.expected;
    let stderr = (expected.stderr == Stderr::Check).then(|| (Channel::Stderr, place("err")));
    let file = |name: &PathBuf| (Channel::File(name.clone()), place("outputs").join(name));
    stderr.into_iter().chain(expected.outputs.iter().map(file)).collect()
}
