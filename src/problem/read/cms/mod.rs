//! Reads a CMS task in the `italy_yaml` layout into the problem model, with what task-maker adds to it.
//!
//! `task` has the keys, `plan` and `gen_toml` the tests, `scoring` the subtasks, and `programs` the rest.

mod gen_toml;
mod plan;
mod programs;
mod scoring;
mod task;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::case_keys::named_file;
use super::cases::{Overrides, read_other};
use super::resolve::Resolver;
use crate::base::files::shown;
use crate::base::text;
use crate::base::units::MIB;
use crate::compare::Rules;
use crate::problem::{
    Action, Aggregate, Case, CaseKind, Checker, CheckerScores, Content, Group, MANAGER_PIPES,
    Missing, Policy, Problem, Protocol, Referee, STUB_PIPES, Scoring, Settings, Statement, Suite,
    Unmade, UnmadeCase, UnmadeFiles, ValidatorArgs, Verbatim, about,
};
use crate::program::{Languages, Source};
use plan::{Call, Plan, Test};
use scoring::Rule;
use task::{LARGEST_FILE, Task};

pub use programs::{EXPECTED, Wish};
pub use scoring::{NAMES as SUBTASK_NAMES, codename};
pub use task::{CONTEST_FILE, TASK_FILES, contest_in};

const FOLDERS: [&str; 4] = ["input", "gen", "sol", "check"];
const GENERATORS: [&str; 2] = ["gen/generator", "gen/generatore"];
const VALIDATORS: [&str; 2] = ["gen/validator", "gen/valida"];
const DAY: f64 = 24.0 * 60.0 * 60.0;
const MOST_MIB: f64 = 1024.0 * 1024.0;
const REFEREE_TIME: Duration = Duration::from_secs(60);

/// Other tools have files called `task.yaml` too, so one of a task's folders must be there.
pub fn is_task(folder: &Path) -> bool {
    FOLDERS.iter().any(|name| folder.join(name).is_dir())
        && !folder.join("cases").is_dir()
        && task::keys_file(folder).is_some()
}

/// Tries each reader of a list of tests on `text`.
#[cfg(fuzzing)]
pub fn fuzz(text: &str) {
    for plan in [plan::read_gen(text), plan::read_cases_gen(text), gen_toml::read(text, "a")] {
        let Plan { tests, subtasks, .. } = plan.unwrap_or_default();
        assert!(subtasks.iter().flat_map(|it| &it.tests).all(|&test| test < tests.len()));
    }
}

pub fn read(
    root: &Path,
    languages: Languages,
    overrides: &Overrides,
) -> Result<(Problem, Option<Missing>)> {
    let task = Task::open(root, &overrides.allow_read)?;
    task.refuse_what_is_lacking()?;
    let mut problem = Problem::new(task.root.clone());
    problem.languages = languages.defining_eval();
    problem.name = task.keys.text("title nome").unwrap_or_else(|| task.name());
    (problem.config_file, problem.cases_dir) = (Some(task.keys.file.clone()), root.join("input"));
    problem.about.statements = task.statements()?;

    let (mut plan, place) = task.plan()?;
    let rule = scoring::settle(&task, &mut plan, &mut problem.warnings)?;
    let mut stated = task.settings(&mut problem)?;
    stated.validator_args = Arc::new(task.read_validators(&mut problem, &plan)?);
    let mut resolver = Resolver::new(stated, &overrides.settings)?;
    problem.settings = resolver.resolved();
    problem.groups = groups(&plan, rule, &problem.settings);
    let is_refereed = problem.referees().next().is_some();
    let shares = if is_refereed { CheckerScores::OutOf(1.0) } else { CheckerScores::Ignored };
    problem.scoring = scoring::parts(rule, &plan.subtasks, shares);
    task.allow_shared_code(&mut problem);
    task.read_solutions(&mut problem)?;
    problem.policy = task.policy(&problem);
    let mut unmade = task.read_cases(&mut problem, &plan, place)?;
    if let Some(other) = overrides.cases.as_ref().filter(|it| !it.is_folder(&problem.cases_dir)) {
        (unmade, problem.samples) = (None, Vec::new());
        problem.groups.iter_mut().for_each(|group| group.points = None);
        read_other(&mut problem, other, &mut resolver);
    }
    Ok((problem, unmade.map(Missing::Data)))
}

/// A first subtask with no points holds the samples, and all others are hidden.
fn groups(plan: &Plan, rule: Rule, settings: &Settings) -> Vec<Group> {
    let is_each = matches!(rule, Rule::Subtasks(Aggregate::Average));
    let group = |(index, subtask): (usize, &plan::Subtask)| Group {
        name: subtask.name.clone().unwrap_or_default(),
        points: Some(subtask.points),
        scoring: if is_each { Scoring::Each } else { Scoring::All },
        settings: Arc::new(Settings {
            hidden: index > 0 || subtask.points > 0.0,
            ..settings.clone()
        }),
        ..Group::default()
    };
    plan.subtasks.iter().enumerate().map(group).collect()
}

impl Task {
    fn refuse_what_is_lacking(&self) -> Result<()> {
        let has_outputs = self.keys.text("output_only_testcases").is_some_and(|it| !it.is_empty());
        if self.keys.is_set("output_only") || has_outputs {
            let key = if has_outputs { "output_only_testcases" } else { "output_only" };
            bail!(self.keys.fault(key, "minos judges programs, and no outputs that are handed in"));
        }
        if self.keys.number("num_processes", 255.0)? > Some(1.0) {
            bail!(self.keys.fault("num_processes", "minos runs one process against a manager"));
        }
        let controller =
            self.tool(&["check/controller", "cor/controller"], &Languages::default())?;
        if let Some(controller) = controller {
            bail!(
                "{} has {}, and minos runs only managers and checkers",
                shown(&self.root),
                controller.name()
            );
        }
        Ok(())
    }

    /// The plan, and the file that it is from.
    fn plan(&self) -> Result<(Plan, String)> {
        let name = self.name();
        type Reader<'a> = &'a dyn Fn(&str) -> Result<Plan>;
        let readers: [(&str, Reader); 3] = [
            ("gen/gen.toml", &|text| gen_toml::read(text, &name)),
            ("gen/cases.gen", &plan::read_cases_gen),
            ("gen/GEN", &plan::read_gen),
        ];
        for (name, read) in readers {
            if let Some(file) = self.file(name)? {
                let text = text::with_lf(&text::read(&file, LARGEST_FILE)?);
                return Ok((read(&text).with_context(|| shown(&file))?, shown(&file)));
            }
        }
        Ok((
            Plan { validator: plan::usual_validator(1), ..Plan::default() },
            shown(&self.keys.file),
        ))
    }

    /// Also gives the problem its graders.
    fn settings(&self, problem: &mut Problem) -> Result<Settings> {
        let keys = &self.keys;
        let mut settings = Settings { verbatim: Verbatim::All, ..Settings::default() };
        let time = keys.number("time_limit timeout", DAY)?;
        let memory = keys.number("memory_limit memlimit", MOST_MIB)?;
        if time.is_none() || memory.is_none() {
            let file = shown(&keys.file);
            problem.warnings.push(format!("{file} lacks a limit, so the default of minos applies"));
        }
        settings.limits.time = time.map_or(settings.limits.time, Duration::from_secs_f64);
        settings.limits.memory =
            memory.map_or(settings.limits.memory, |it| (it * MIB as f64) as u64);

        let referee = |source, args| Referee { source, protocol: Protocol::Cms, args, passes: 1 };
        let manager = self.tool(&["check/manager", "cor/manager"], &problem.languages)?;
        let graders = self.graders(manager.is_some());
        self.read_graders(problem, &graders)?;
        if let Some(manager) = manager {
            let uses_pipes = match keys.text("user_io").as_deref() {
                None => !graders.is_empty() && !self.is_task_makers(),
                Some("std_io") => false,
                Some("fifo_io") => true,
                Some(_) => bail!(keys.fault("user_io", "write std_io or fifo_io")),
            };
            let mut pipes = [MANAGER_PIPES, STUB_PIPES].map(|it| it.map(String::from).to_vec());
            if uses_pipes && programs::has_swapped_pipes(&graders) {
                pipes.iter_mut().for_each(|pair| pair.reverse());
            }
            let [managers, stubs] = pipes;
            settings.interactor = Some(referee(manager, managers));
            settings.invocation.args = if uses_pipes { stubs } else { Vec::new() };
            return Ok(settings);
        }
        settings.checker =
            match self.tool(&["check/checker", "cor/correttore"], &problem.languages)? {
                Some(checker) => Checker::Programs(vec![referee(checker, Vec::new())]),
                None => Checker::Compare(Rules { ignore_spacing: true, ..Rules::default() }),
            };
        settings.invocation.input_file = self.stream_file("infile", "input.txt")?;
        settings.expected.output_file = self.stream_file("outfile", "output.txt")?;
        Ok(settings)
    }

    /// An empty name stands for the standard stream.
    fn stream_file(&self, key: &str, usual: &str) -> Result<Option<PathBuf>> {
        let is_usual = !self.keys.has(key) && !self.is_task_makers();
        let name = self.keys.text(key).or(is_usual.then(|| usual.to_owned()));
        named_file(&name.unwrap_or_default()).map_err(|cure| self.keys.fault(key, cure))
    }

    /// The program that a plan names, or else the one at the `usual` places.
    fn program(
        &self,
        call: &Call,
        usual: &[&str],
        languages: &Languages,
    ) -> Result<Option<Source>> {
        let Some(path) = &call.program else { return self.tool(usual, languages) };
        let siblings = self.files_in(path.rsplit_once('/').unwrap_or_default().0);
        let with_extension = siblings
            .into_iter()
            .find(|file| file.extension().is_some() && *file == self.root.join(path));
        with_extension
            .map_or_else(|| self.tool(&[path], languages), |it| Ok(Some(programs::tool_at(it))))
    }

    /// Gives the problem the validators of all subtasks, and returns which of them each one has.
    fn read_validators(&self, problem: &mut Problem, plan: &Plan) -> Result<ValidatorArgs> {
        let own =
            plan.subtasks.iter().map(|it| (it.name.clone().unwrap_or_default(), &it.validator));
        let of_others = plan.subtasks.last().map_or(&plan.validator, |it| &it.validator);
        let (mut args, mut places) = (ValidatorArgs::default(), HashMap::new());
        for (name, call) in own.chain([(String::new(), of_others)]) {
            let unknown = call.args.iter().find(|arg| arg.starts_with('$'));
            if let Some(unknown) = unknown.filter(|_| !name.is_empty()) {
                problem.cannot_check(format!(
                    "the validator of {name} is not run, since it asks for {unknown}"
                ));
            }
            let runs = unknown.is_none() && !call.args.is_empty();
            if runs && !places.contains_key(&call.program) {
                let found = self.program(call, &VALIDATORS, &problem.languages)?;
                places.insert(&call.program, found.as_ref().map(|_| problem.validators.len()));
                problem.validators.extend(found);
            }
            args.by_group
                .insert(name, (runs.then(|| places[&call.program]).flatten(), call.args.clone()));
        }
        Ok(if problem.validators.is_empty() { ValidatorArgs::default() } else { args })
    }

    /// Gives the problem its cases, and returns those whose files are still to be made.
    fn read_cases(
        &self,
        problem: &mut Problem,
        plan: &Plan,
        place: String,
    ) -> Result<Option<Unmade>> {
        let ungrouped = Arc::new(Settings { hidden: true, ..Settings::clone(&problem.settings) });
        let mut groups_of = vec![Vec::new(); plan.tests.len()];
        for (subtask, group) in plan.subtasks.iter().zip(&problem.groups) {
            subtask
                .tests
                .iter()
                .for_each(|&test| groups_of[test].push((subtask.tests.len(), group)));
        }
        let (mut cases, mut files, mut lacking) = (Vec::new(), UnmadeFiles::default(), Vec::new());
        let mut generators = HashMap::new();
        for ((number, test), mut groups) in plan.tests.iter().enumerate().zip(groups_of) {
            // The smallest subtask that has a test is the one that it was made for.
            let own =
                (0..groups.len()).min_by_key(|&at| groups[at].0).map(|at| groups.remove(at).1);
            let (input, answer) = (scoring::input_of(number), format!("output/output{number}.txt"));
            let group = own.map_or(String::new(), |group| group.name.clone());
            let id = format!("{group}/{}", codename(number)).trim_start_matches('/').to_owned();
            let settings = Arc::clone(own.map_or(&ungrouped, |group| &group.settings));
            let mut case = Case::new(id, group, Some(self.root.join(&input)), settings);
            case.also_in = groups.iter().map(|(_, group)| group.name.clone()).collect();
            (case.answer, case.new_answer) = (self.file(&answer)?, Some(self.root.join(&answer)));

            let lacks = |what: &str| format!("{place}: the test {} lacks {what}", codename(number));
            let (source, generator) = match (self.file(&input)?, test) {
                (Some(file), _) => (Some(file), None),
                (None, Test::Given) => bail!("{}; add it", lacks(&input)),
                (None, Test::Copy(path)) => {
                    (Some(self.file(path)?.with_context(|| lacks(path) + "; add it")?), None)
                }
                (None, Test::Run(call)) => {
                    if !generators.contains_key(&call.program) {
                        let found = self.program(call, &GENERATORS, &problem.languages)?;
                        let name = call.program.as_deref().unwrap_or(GENERATORS[0]);
                        let cure =
                            || format!("{}, and there is no {name} to make it", lacks(&input));
                        generators.insert(&call.program, found.with_context(cure)?);
                    }
                    (None, Some((generators[&call.program].clone(), vec![call.args.clone()])))
                }
            };
            source.iter().for_each(|file| case.kind = CaseKind::Input(file.clone()));
            // An input that is made gets a new answer, since a generator may give other data here.
            let needs_answer = case.settings.interactor.is_none()
                && (case.answer.is_none() || generator.is_some());
            let solution = problem.reference.clone().filter(|_| needs_answer);
            ensure!(
                !needs_answer || solution.is_some() || case.answer.is_some(),
                "{}, and there is no sol/solution to make it",
                lacks(&answer)
            );
            if generator.is_some() || solution.is_some() {
                lacking.push(number);
                files.cases.push(UnmadeCase {
                    id: codename(number),
                    generator,
                    written: None,
                    given: Vec::from_iter(source.map(|it| ("in".to_owned(), Content::CopyOf(it)))),
                    solution,
                    judged_by: Some(Arc::clone(&case.settings)),
                });
            }
            cases.push(case);
        }
        let visible = cases.iter().filter(|case| !case.settings.hidden);
        problem.samples = visible.map(|case| case.id.clone()).collect();
        problem.suite = Suite { cases, ..Suite::default() };
        Ok(Unmade::of_cases(place, files, lacking))
    }

    /// The PDFs that CMS would import, with the one in the primary language first.
    fn statements(&self) -> Result<Vec<Statement>> {
        let usual = if self.is_task_makers() { "en" } else { "it" };
        let primary = self.keys.text("primary_language").unwrap_or_else(|| usual.to_owned());
        let mut all = Vec::new();
        for folder in ["statement", "testo"] {
            for (name, code) in statement_languages().chain([(folder, primary.as_str())]) {
                let is_new = all.iter().all(|it: &Statement| it.language != code);
                let path = self.file(format!("{folder}/{name}.pdf"))?.filter(|_| is_new);
                all.extend(path.map(|path| Statement {
                    language: code.to_owned(),
                    path,
                    title: None,
                }));
            }
        }
        all.sort_by_key(|statement| statement.language != primary);
        Ok(all)
    }

    fn policy(&self, problem: &Problem) -> Policy {
        let private = ["input", "output", "gen", "sol", "check", "cor"];
        let mut policy = Policy {
            referee_time: REFEREE_TIME,
            verdicts_imply_scores: false,
            owns_folder: true,
            judges_lazily: false,
            private: private.map(|name| self.root.join(name)).into(),
            ..Policy::of_package()
        };
        let why = "a CMS task's missing tests are made in the cache when they are needed; check it \
            with `minos verify`";
        [Action::Generate, Action::CheckPlan].into_iter().for_each(|it| policy.refuse(it, why));
        let why =
            "a CMS task's tests are those that gen/GEN or task.yaml counts; change them there";
        [Action::Bless, Action::Save].into_iter().for_each(|it| policy.refuse(it, why));
        let multiplies = problem.scoring.iter().any(|part| part.aggregate == Aggregate::Product);
        if problem.settings.interactor.is_some() || multiplies && problem.settings.mode().is_none()
        {
            let why = "a Kattis package can hold neither a CMS manager nor the score type GroupMul";
            policy.refuse(Action::Export, why);
        }
        policy
    }
}

/// The name of a statement's file in each language, with the language's code.
pub fn statement_languages<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    about::statement_languages().chain([("other", "other")])
}
