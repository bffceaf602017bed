//! The tests and subtasks that a task's `gen` folder describes, and the two formats of lines in
//! which it may do so: `GEN`, and task-maker's `cases.gen`.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};

use crate::base::reachable;
use crate::problem::GROUP_PLACEHOLDER;

pub const MOST_TESTS: usize = 100_000;
pub const MOST_SUBTASKS: usize = 10_000;
/// A subtask has the tests of all on which it depends, so dependencies multiply a task's size.
const MOST_DEPENDENT: usize = 100;
const MOST_POINTS: f64 = 1e9;
/// A validator is given the path of the input, which it also has on standard input.
pub const INPUT_PATH: &str = "/dev/stdin";

/// A program with its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// Its path from the task's folder, with or without an extension. `None` is the usual program.
    pub program: Option<String>,
    pub args: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// The input is a copy of the file at this path.
    Copy(String),
    Run(Call),
    /// The input must be in `input`.
    Given,
}

#[derive(Clone, Debug, Default)]
pub struct Subtask {
    pub name: Option<String>,
    pub points: f64,
    /// The numbers of its tests, with those that it takes from other subtasks.
    pub tests: BTreeSet<usize>,
    pub validator: Call,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub tests: Vec<Test>,
    pub subtasks: Vec<Subtask>,
    /// The validator of a test that is in no subtask.
    pub validator: Call,
}

pub fn points(text: &str) -> Result<f64> {
    let points = text.trim().parse().ok().filter(|it| (0.0..=MOST_POINTS).contains(it));
    points.with_context(|| format!("`{}` is no score; write a number from 0", text.trim()))
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

/// The usual validator is told the input and the subtask's number.
pub fn usual_validator(number: usize) -> Call {
    Call { program: None, args: vec![INPUT_PATH.to_owned(), number.to_string()] }
}

impl Plan {
    pub fn add(&mut self, test: Test) -> Result<usize> {
        ensure!(self.tests.len() < MOST_TESTS, "a task has at most {MOST_TESTS} tests");
        self.tests.push(test);
        Ok(self.tests.len() - 1)
    }
}

/// A plan while its lines are read.
#[derive(Default)]
struct Reader {
    plan: Plan,
    /// Each subtask's index with the name of one whose tests it has too.
    dependencies: Vec<(usize, String)>,
    generators: HashMap<String, String>,
    validators: HashMap<String, Call>,
    /// The name of the generator that `: GEN` chose for the rest of the subtask.
    generator: Option<String>,
}

pub fn read_gen(text: &str) -> Result<Plan> {
    read(text, Reader::gen_line)
}

pub fn read_cases_gen(text: &str) -> Result<Plan> {
    read(text, Reader::cases_gen_line)
}

fn read(text: &str, read_line: fn(&mut Reader, &str, &str) -> Result<()>) -> Result<Plan> {
    let mut reader = Reader::default();
    reader.plan.validator = usual_validator(1);
    for (line, number) in text.lines().zip(1..) {
        let (code, comment) = line.split_once('#').unwrap_or((line, ""));
        read_line(&mut reader, code.trim(), comment.trim())
            .with_context(|| format!("line {number}"))?;
    }
    reader.finish()
}

/// The first generator or validator is the default, until one has that name.
fn define<T: Clone>(all: &mut HashMap<String, T>, name: String, tool: T) {
    all.entry("default".to_owned()).or_insert(tool.clone());
    all.insert(name, tool);
}

impl Reader {
    fn gen_line(&mut self, code: &str, comment: &str) -> Result<()> {
        let (word, rest) = comment.split_once(':').unwrap_or_default();
        let rest = rest.split('#').next().unwrap_or_default().trim();
        if !code.is_empty() {
            ensure!(
                !["ST", "COPY"].contains(&word),
                "it has both a test and `#{word}:`; give each a line of its own"
            );
            return self.test(Test::Run(Call { program: None, args: words(code) }));
        }
        match word {
            "ST" => self.open(rest, None, usual_validator(self.plan.subtasks.len() + 1))?,
            "STNAME" => self.subtask()?.name = Some(rest.to_owned()),
            "STDEP" => self.depend(rest)?,
            "COPY" => self.test(Test::Copy(rest.to_owned()))?,
            _ => {}
        }
        Ok(())
    }

    fn cases_gen_line(&mut self, code: &str, _comment: &str) -> Result<()> {
        let Some(command) = code.strip_prefix(':') else {
            let name = self.generator.clone().unwrap_or_else(|| "default".to_owned());
            return if code.is_empty() { Ok(()) } else { self.run(&name, code) };
        };
        let split = |text: &str| {
            let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text, ""));
            (word.trim().to_owned(), rest.trim().to_owned())
        };
        let (command, all) = split(command);
        let (first, rest) = split(&all);
        let (path, args) = split(&rest);
        match command.as_str() {
            "GEN" if rest.is_empty() => self.generator = Some(first),
            "GEN" => define(&mut self.generators, first, path),
            "VAL" if rest.is_empty() => {
                let number = self.plan.subtasks.len().saturating_sub(1);
                self.subtask()?.validator = self.validator(&first, number)?;
            }
            "VAL" => {
                let args = words(if args.is_empty() { "$INPUT $ST_NUM" } else { &args });
                define(&mut self.validators, first, Call { program: Some(path), args });
            }
            "SUBTASK" => {
                let number = self.plan.subtasks.len();
                let validator = self.validator("default", number).unwrap_or_default();
                let name = Some(rest.replace([' ', '\t'], "")).filter(|name| !name.is_empty());
                self.generator = None;
                self.open(&first, name, validator)?;
            }
            "STDEP" => self.depend(&all)?,
            "COPY" => self.test(Test::Copy(all))?,
            "RUN" => self.run(&first, &rest)?,
            // A constraint is on the generator's arguments, and changes no test.
            "CONSTRAINT" => {}
            _ => bail!("there is no command `{command}`; mend or remove the line"),
        }
        Ok(())
    }

    fn validator(&self, name: &str, subtask: usize) -> Result<Call> {
        let unknown = || format!("no line before it says `: VAL {name} PATH`; add one");
        let mut call = self.validators.get(name).with_context(unknown)?.clone();
        for arg in &mut call.args {
            *arg = match arg.as_str() {
                "$INPUT" => INPUT_PATH.to_owned(),
                "$ST_NUM" => subtask.to_string(),
                "$ST_NAME" => GROUP_PLACEHOLDER.to_owned(),
                _ => continue,
            };
        }
        Ok(call)
    }

    fn run(&mut self, name: &str, args: &str) -> Result<()> {
        let unknown = || format!("no line before it says `: GEN {name} PATH`; add one");
        let program = Some(self.generators.get(name).with_context(unknown)?.clone());
        let args = shlex::split(args).context("it has a quote that is never closed")?;
        self.test(Test::Run(Call { program, args }))
    }

    fn test(&mut self, test: Test) -> Result<()> {
        let number = self.plan.add(test)?;
        self.plan.subtasks.last_mut().map(|subtask| subtask.tests.insert(number));
        Ok(())
    }

    fn open(&mut self, score: &str, name: Option<String>, validator: Call) -> Result<()> {
        let Plan { tests, subtasks, .. } = &mut self.plan;
        ensure!(
            tests.is_empty() || !subtasks.is_empty(),
            "the tests before this first subtask are in none; start one above them"
        );
        ensure!(subtasks.len() < MOST_SUBTASKS, "a task has at most {MOST_SUBTASKS} subtasks");
        subtasks.push(Subtask { name, points: points(score)?, validator, ..Subtask::default() });
        Ok(())
    }

    fn subtask(&mut self) -> Result<&mut Subtask> {
        self.plan.subtasks.last_mut().context("it stands before the first subtask; move it there")
    }

    fn depend(&mut self, names: &str) -> Result<()> {
        self.subtask()?;
        let last = self.plan.subtasks.len() - 1;
        self.dependencies.extend(words(names).into_iter().map(|name| (last, name)));
        Ok(())
    }

    /// Gives each subtask the tests of those on which it depends, directly or through others.
    fn finish(mut self) -> Result<Plan> {
        let subtasks = &mut self.plan.subtasks;
        check_dependent(subtasks.len(), !self.dependencies.is_empty())?;
        let mut needs = vec![BTreeSet::new(); subtasks.len()];
        for (subtask, name) in &self.dependencies {
            let named = subtasks.iter().position(|it| it.name.as_ref() == Some(name));
            let range =
                if name == "*" { Some(0..subtasks.len()) } else { named.map(|it| it..it + 1) };
            needs[*subtask].extend(
                range.with_context(|| format!("STDEP names `{name}`, which is no subtask"))?,
            );
        }
        let own = Vec::from_iter(subtasks.iter().map(|subtask| subtask.tests.clone()));
        for (start, subtask) in subtasks.iter_mut().enumerate() {
            for other in reachable([start], |at| needs[at].iter().copied()) {
                subtask.tests.extend(&own[other]);
            }
        }
        Ok(self.plan)
    }
}

pub fn check_dependent(subtasks: usize, has_dependencies: bool) -> Result<()> {
    ensure!(
        !has_dependencies || subtasks <= MOST_DEPENDENT,
        "a task has at most {MOST_DEPENDENT} subtasks if one depends on another"
    );
    Ok(())
}
