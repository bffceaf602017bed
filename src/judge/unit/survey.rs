//! Finds by trying how a group's tests run: under which runner, with which names for the solution's
//! files, and with which of the teacher's.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use super::pass::{Ending, Pass, Refusal};
use super::process::{Launch, START};
use crate::base::files::shown;
use crate::base::interrupt;
use crate::base::store::Input;
use crate::base::text::some_of;
use crate::judge::Judge;
use crate::problem::Group;
use crate::program::Program;
use crate::program::unit::{Answer, Naming, Offer, Selects, Test, Tests};
use crate::result::Verdict;

/// The reference may take this long on all of a group's tests.
const GENEROUS: Duration = Duration::from_secs(120);
/// The runs that may be spent on finding the files that the tests need and do not read.
const MOST_PROBES: usize = 100;

/// What a run has shown, as it is kept in the cache.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    framework: String,
    naming: Naming,
    /// The teacher's files that the tests need.
    pub needed: BTreeSet<String>,
    pub listed: Vec<Test>,
    exits_cleanly: bool,
    pub answer: Option<Answer>,
}

impl Survey {
    /// One case stands for the tests of a program that cannot be built.
    pub fn of_nothing(tests: &Tests) -> Self {
        let framework = tests.framework().name.clone();
        Self { framework, listed: vec![Test::default()], ..Self::default() }
    }
}

pub struct Surveyor<'a> {
    pub judge: &'a Judge<'a>,
    pub group: &'a Group,
    /// The tests as they are stated.
    pub tests: &'a Tests,
    pub offer: &'a Offer,
    /// The paths of the solution's files in the problem's folder.
    pub in_place: &'a [String],
}

/// One run of all the tests.
struct Attempt {
    tests: Tests,
    pass: Pass,
    listed: Vec<Test>,
    /// The names of the solution's files, and the teacher's files that lay beside them.
    own: Vec<String>,
    given: Vec<String>,
}

impl Attempt {
    /// The first test or file that has not passed.
    fn failure(&self) -> Option<(&str, &Ending)> {
        let own = self.pass.endings().iter().find(|(_, ending)| ending.is_failure());
        let mut endings =
            self.listed.iter().flat_map(|it| Some((&*it.name, self.pass.result_of(it)?)));
        own.map(|(name, ending)| (&**name, ending)).or(endings.find(|(_, it)| !it.is_pass()))
    }

    fn passes(&self) -> bool {
        self.pass.refusal.is_none() && self.failure().is_none()
    }

    fn labels(&self) -> Vec<&str> {
        let mut labels = Vec::from_iter(self.listed.iter().map(|test| &*test.label));
        labels.sort_unstable();
        labels
    }

    /// The greatest is the attempt that came nearest to passing.
    fn merit(&self) -> impl Ord + use<> {
        let is_pass = |test: &&Test| self.pass.result_of(test).is_some_and(Ending::is_pass);
        let passed = self.listed.iter().filter(is_pass).count();
        (!self.pass.found().is_empty(), passed, Reverse(self.listed.len() - passed))
    }
}

impl Surveyor<'_> {
    /// The tests as `survey` has settled them.
    pub fn settled(&self, survey: &Survey) -> Result<Tests> {
        let mut tests = self.with_only(&survey.needed)?;
        tests.frameworks.retain(|framework| framework.name == survey.framework);
        (tests.naming, tests.listed) = (survey.naming.clone(), survey.listed.clone());
        (tests.exits_cleanly, tests.answer) = (survey.exits_cleanly, survey.answer.clone());
        Ok(tests)
    }

    fn with_only(&self, kept: &BTreeSet<String>) -> Result<Tests> {
        self.tests.with_only(kept, self.offer, &self.judge.problem.languages)
    }

    /// Lists the tests by the run of a program that may be wrong, which gets every file.
    pub fn by_stand_in(&self, program: &Program) -> Result<Survey> {
        let (best, _) = self.choose(program, false)?;
        let Attempt { tests, listed, given, .. } = best;
        let (framework, needed) = (tests.framework().name.clone(), given.into_iter().collect());
        let Tests { naming, answer, .. } = tests;
        Ok(Survey { framework, naming, needed, listed, exits_cleanly: false, answer })
    }

    /// Fails unless the reference passes, both among all the files and as a submission will be run.
    pub fn by_reference(&self, program: &Program) -> Result<Survey> {
        let (best, missing) = self.choose(program, true)?;
        if !best.passes() {
            return Err(self.fault(&best, program, missing));
        }
        let is_read = |name: &String| best.pass.files_read.contains(name);
        let (mut read, unread): (Vec<_>, Vec<_>) = best.given.iter().cloned().partition(is_read);
        read.extend(best.listed.iter().map(|test| test.file.clone()));
        let survey = |needed: &[String]| -> Result<Survey> {
            let mut survey = Survey {
                framework: best.tests.framework().name.clone(),
                needed: needed.iter().cloned().collect(),
                listed: best.listed.clone(),
                exits_cleanly: best.pass.exited_cleanly,
                answer: best.tests.answer.clone(),
                ..Survey::default()
            };
            let known = best.own.iter().filter(|name| !name.ends_with('/')).cloned().collect();
            survey.naming = self.judge.builder.naming_after(&self.settled(&survey)?, known);
            Ok(survey)
        };
        let mut probes = 0;
        let mut works = |needed: &[String]| {
            probes += 1;
            ensure!(
                probes <= MOST_PROBES,
                "the tests of the group `{}` need files that they do not read, or do not always \
                 pass; name those files in the group's `files`",
                self.group.name
            );
            let tests = Tests { listed: Vec::new(), ..self.settled(&survey(needed)?)? };
            let attempt = self.attempt(program, tests, true)?;
            Ok(attempt.passes() && attempt.labels() == best.labels())
        };
        let unread =
            Vec::from_iter(unread.into_iter().filter(|it| !self.tests.stated.contains(it)));
        if !unread.is_empty() && !works(&read)? {
            // All of them together would hand out too much, and a flaky test would blame any one.
            read.extend(fewest(&read, &unread, &mut works)?);
            ensure!(
                works(&read)?,
                "the reference does not always pass the tests of the group `{}`; mend them",
                self.group.name
            );
        }
        let survey = survey(&read)?;
        let tests = self.settled(&survey)?;
        self.prove_selection(program, &tests)?;
        self.judge.runner.store.report(tests.origins.values().map(|it| Input::Opened(it.into())));
        Ok(survey)
    }

    /// The first attempt that passes, or else the best. Also returns the cure for a missing runner.
    fn choose(&self, program: &Program, is_reference: bool) -> Result<(Attempt, Option<String>)> {
        let all = self.offer.files.keys().chain(self.tests.files.keys()).cloned().collect();
        let (all, builder) = (self.with_only(&all)?, &self.judge.builder);
        let (mut best, mut missing, mut unfit) = (None::<Attempt>, None, None);
        for framework in &all.frameworks {
            let tests = Tests { frameworks: vec![framework.clone()], ..all.clone() };
            let namings = match best.as_ref().filter(|it| it.passes()) {
                Some(passed) => vec![passed.tests.naming.clone()],
                None => builder.namings(&tests, self.in_place.to_vec()),
            };
            let mut tried = HashSet::new();
            for naming in namings {
                let tests = Tests { naming, ..tests.clone() };
                if !tried.insert(builder.names_for(program, &tests)?) {
                    continue;
                }
                let mut attempt = match self.attempt(program, tests, is_reference) {
                    Err(error) if all.frameworks.len() > 1 && error.is::<Unavailable>() => {
                        interrupt::check()?;
                        missing.get_or_insert(format!("{error:#}"));
                        break;
                    }
                    attempt => attempt?,
                };
                if let Some(passed) = best.take_if(|it| it.passes()) {
                    let is_same = attempt.passes() && attempt.labels() == passed.labels();
                    return Ok((if is_same { attempt } else { passed }, None));
                }
                match attempt.pass.refusal.take() {
                    Some(Refusal::Missing(cure)) => missing = missing.or(Some(cure)),
                    Some(Refusal::Unfit(why)) => unfit = unfit.or(Some(why)),
                    None if attempt.passes() && !attempt.pass.has_lighter_runner => {
                        return Ok((attempt, None));
                    }
                    None if attempt.passes() => best = Some(attempt),
                    None => {
                        if best.as_ref().is_none_or(|best| attempt.merit() > best.merit()) {
                            best = Some(attempt);
                        }
                        continue;
                    }
                }
                break;
            }
        }
        match (best, missing) {
            (Some(best), missing) if missing.is_none() || !best.pass.found().is_empty() => {
                Ok((best, missing))
            }
            (_, missing) => bail!(
                "no runner can run the tests of the group `{}`; {}",
                self.group.name,
                missing.or(unfit).unwrap_or_default()
            ),
        }
    }

    fn attempt(&self, program: &Program, mut tests: Tests, is_reference: bool) -> Result<Attempt> {
        if tests.answer.is_none() {
            tests.answer = self.judge.builder.consult(program, &tests, is_reference)?;
        }
        let (mut pass, mut own, mut given) = (Pass::default(), Vec::new(), Vec::new());
        match self
            .judge
            .builder
            .stage(program, &tests, true)
            .map_err(|why| anyhow!(Unavailable(why)))?
        {
            Err(failure) => {
                let ending = Ending::new(Verdict::Ce, &failure.reason);
                pass.end(String::new(), Ending { trace: failure.output, ..ending });
                given.extend(tests.files.keys().cloned());
            }
            Ok(staged) => {
                let is_shared = tests.framework().selects == Selects::None;
                let spare = if is_reference && !is_shared { GENEROUS } else { START };
                let (settings, limit) = (&*self.group.settings, self.limit(program));
                let launch = Launch { staged: &staged, tests: &tests, settings, limit, spare };
                let run = || self.judge.launch(&launch, &[]);
                pass = self.judge.retries.unless_starved(run(), run)?;
                pass.files_read.extend(staged.read);
                (own, given) = (staged.own, staged.given);
            }
        }
        let is_read = |name: &&String| pass.files_read.contains(*name);
        let is_code = |name: &&String| {
            self.offer.files.contains_key(*name)
                && self.judge.problem.languages.of_file(Path::new(name)).is_some()
        };
        let others = Vec::from_iter(given.iter().filter(is_read).filter(is_code));
        if is_reference && !own.iter().any(|name| is_read(&name)) && !others.is_empty() {
            // Every submission would get those files, and pass by them.
            let message = format!("the tests never read it, and use {}", some_of(&others));
            let is_unread = !pass.endings().iter().any(|(_, ending)| ending.is_failure());
            if is_unread {
                pass.end(String::new(), Ending::new(Verdict::Wa, &message));
            }
        }
        Ok(Attempt { listed: list(&pass), tests, pass, own, given })
    }

    fn limit(&self, program: &Program) -> Duration {
        self.group.settings.limits.time.mul_f64(program.time_factor)
    }

    /// A command whose `{test}` does not work would cost a submission every test for one crash.
    fn prove_selection(&self, program: &Program, tests: &Tests) -> Result<()> {
        let framework = tests.framework();
        if let (true, Selects::One, [first, _, ..]) =
            (framework.is_command(), framework.selects, &tests.listed[..])
            && let Ok(staged) = self.judge.builder.stage(program, tests, false)?
        {
            let (settings, limit) = (&*self.group.settings, self.limit(program));
            let launch = Launch { staged: &staged, tests, settings, limit, spare: GENEROUS };
            ensure!(
                self.judge.launch(&launch, &[first])?.result_of(first).is_some_and(Ending::is_pass),
                "the reference does not pass `{}` when that name stands for {{test}} in the `run` of \
                 the group `{}`; mend the command",
                first.selector,
                self.group.name
            );
        }
        Ok(())
    }

    fn fault(&self, attempt: &Attempt, program: &Program, missing: Option<String>) -> Error {
        let none = Ending::new(Verdict::Re, "");
        let (name, ending) = attempt.failure().unwrap_or(("", &none));
        let own = name.split("::").next().unwrap_or_default();
        let file = attempt.tests.origins.get(own).or(self.tests.named_paths().next());
        let file = file.map_or("judge.toml".to_owned(), |path| shown(path));
        let Ending { verdict, message, trace, printed, .. } = ending;
        let is_empty = name.is_empty()
            && attempt.pass.is_complete
            && attempt.pass.endings().iter().all(|it| it.1.was_skipped);
        let message = if is_empty { "no test was found, or all were skipped" } else { message };
        let cure = match verdict {
            Verdict::Ce => "; code that a solution needs goes in `driver`",
            Verdict::Tle | Verdict::Mle | Verdict::Ole => ", or raise the group's `limits`",
            _ => "",
        };
        let test = attempt.listed.iter().find(|test| test.name == name);
        let others = some_of(&Vec::from_iter(&self.offer.other_solutions));
        let others =
            (!others.is_empty() && matches!(verdict, Verdict::Ce | Verdict::Re)).then(|| {
                format!("name {others} in `files` if it is no solution and the tests need it")
            });
        anyhow!(
            "{file}: the reference {} gets {verdict} on {}: {message}\n{printed}{trace}\n\
             mend the test or the reference{cure}{}",
            program.name,
            test.map(|it| &*it.label)
                .or(Some(name))
                .filter(|it| !it.is_empty())
                .unwrap_or("its tests"),
            String::from_iter(others.iter().chain(&missing).map(|cure| format!(", or {cure}")))
        )
    }
}

/// A runner that cannot be set up on this machine.
#[derive(Debug)]
struct Unavailable(Error);

impl std::fmt::Display for Unavailable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

/// The fewest of `more` with which `known` works, where it does with all and does not with none.
fn fewest(
    known: &[String],
    more: &[String],
    works: &mut impl FnMut(&[String]) -> Result<bool>,
) -> Result<Vec<String>> {
    if more.len() == 1 {
        return Ok(more.to_vec());
    }
    let (first, second) = more.split_at(more.len() / 2);
    let mut beside = |others: &[String], half: &[String]| {
        let known = [known, others].concat();
        if !others.is_empty() && works(&known)? {
            Ok(Vec::new())
        } else {
            fewest(&known, half, works)
        }
    };
    let of_second = beside(first, second)?;
    Ok([beside(&of_second, first)?, of_second].concat())
}

/// The tests that were not skipped. What could not be loaded counts as one, and so does nothing.
fn list(pass: &Pass) -> Vec<Test> {
    let is_skipped = |test: &&Test| pass.ending_of(&test.name).is_some_and(|it| it.was_skipped);
    let settled = |test: &Test| Test {
        has_wildcard: pass.ending_of(&test.name).is_some_and(|it| it.met_wildcard),
        is_last_run: Test::next_run(&test.name).is_some_and(|next| !pass.has_found(&next)),
        ..test.clone()
    };
    let mut listed = Vec::from_iter(pass.found().iter().filter(|it| !is_skipped(it)).map(settled));
    for (name, _) in pass.endings().iter().filter(|(_, ending)| ending.is_failure()) {
        if !pass.has_found(name) && !listed.iter().any(|test| test.name.starts_with(name)) {
            listed.push(Test { name: name.clone(), label: name.clone(), ..Test::default() });
        }
    }
    if listed.is_empty() {
        listed.push(Test::default());
    }
    listed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_files_that_are_needed_are_found() {
        let all = Vec::from_iter((0..40).map(|number| format!("{number:02}")));
        for needed in [&["00"][..], &["39"], &["03", "04", "27"]] {
            let mut works =
                |files: &[String]| Ok(needed.iter().all(|it| files.contains(&it.to_string())));
            assert_eq!(fewest(&[], &all, &mut works).unwrap(), needed);
        }
    }
}
