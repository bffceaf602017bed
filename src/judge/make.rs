//! The three steps that make a case: generate its input, validate it, and answer it. An input is
//! validated by the built-in rules, the declared format and the validators.
//!
//! `generate` writes the results to a case folder, a package's missing cases go to the cache, and
//! `stress` keeps them in memory. Each call runs its program. Only what was learnt from the candidates
//! for a case is remembered.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::trial::Opener;
use super::{Data, Judge, TOOL_LIMITS, Trial};
use crate::base::units::Limits;
use crate::base::{interrupt, parallel, text};
use crate::compare::{Mode, escaped_pattern};
use crate::input::format::generate::{Guide, Hints, Lesson, Proposal};
use crate::input::format::{self, Format, Reached};
use crate::problem::{Case, Channel, Checker, Generator, Group, Settings, Stderr};
use crate::program::lexer::{self, Kind, Syntax};
use crate::program::{Role, Source};
use crate::result::Verdict;
use crate::runner::{Cell, Exit, Stop};

/// A fault shows this many of the last lines of standard error.
const STDERR_LINES: usize = 12;
/// A fault shows this much of an input that is in no file.
const LONGEST_SHOWN: usize = 200;
const MOST_SAMPLES: usize = 20;
const LARGEST_SAMPLE: u64 = 4 << 10;
/// The rest of an answer does not steer the choice of inputs.
const LONGEST_STUDIED: usize = 64 << 10;

/// The outer `Err` means that the setter's program could not be run at all.
pub type Step<T = ()> = Result<Result<T, Fault>>;

/// What a right solution wrote to each channel that a case checks besides its main output.
pub type MoreAnswers = Vec<(Channel, Vec<u8>)>;

/// Why a setter's program did not do its part.
#[derive(Debug)]
pub struct Fault {
    what: String,
    stderr: String,
    /// Whether the program used up its time, as it probably would again.
    pub is_slow: bool,
}

impl Fault {
    pub fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), stderr: String::new(), is_slow: false }
    }

    /// Says what failed, how to make the same input again, and how standard error ended.
    pub fn describe(&self, origin: Option<&Origin>) -> String {
        let mut message = self.what.trim_end().to_owned();
        if let Some(origin) = origin {
            message += &format!("\n  command: {}\n  seed: {}", origin.describe(), origin.seed);
        }
        let lines: Vec<_> = self.stderr.trim_end().lines().collect();
        if !lines.is_empty() {
            message += "\n  standard error:";
            let last = &lines[lines.len().saturating_sub(STDERR_LINES)..];
            message.extend(last.iter().map(|line| format!("\n    {}", text::shorten(line, 200))));
        }
        message
    }

    /// Says what failed, and on which input.
    pub fn describe_on(&self, input: &[u8]) -> String {
        let input = text::shorten(String::from_utf8_lossy(input).trim_end(), LONGEST_SHOWN);
        format!("{}\n  input:\n    {}", self.describe(None), input.replace('\n', "\n    "))
    }
}

/// Where one generated input comes from.
#[derive(Clone)]
pub struct Origin<'a> {
    pub generator: &'a Generator,
    pub seed: u64,
    /// The input's number among the cases of its entry, or of its group's from the format, from 1.
    pub index: usize,
}

impl Origin<'_> {
    /// Gives the command, or the built-in generator's keys.
    pub fn describe(&self) -> String {
        match self.generator {
            Generator::Builtin(_, keys) => {
                let keys: Vec<_> =
                    keys.iter().map(|(key, value)| format!("{key} = {value}")).collect();
                format!("{{ {} }}", keys.join(", "))
            }
            Generator::Format { .. } => format!("case {} from the input format", self.index),
            Generator::Program { source, args } => {
                text::shell_line(&[vec![source.name()], self.fill_in(args)].concat())
            }
        }
    }

    /// Puts the values of `{seed}` and `{index}` into a generator's arguments.
    pub fn fill_in(&self, args: &[String]) -> Vec<String> {
        let (seed, index) = (self.seed.to_string(), self.index.to_string());
        args.iter().map(|arg| arg.replace("{seed}", &seed).replace("{index}", &index)).collect()
    }
}

/// How long a solution may take over an answer. A tight limit must not cost the answer.
pub fn time_to_answer(settings: &Settings) -> Duration {
    settings.limits.time.max(TOOL_LIMITS.time)
}

/// A solution may take as much memory for an answer as any tool, for the same reason.
pub fn limits_to_answer(Settings { limits, .. }: &Settings, time: Duration) -> Limits {
    let (memory, output) =
        (limits.memory.max(TOOL_LIMITS.memory), limits.output.max(TOOL_LIMITS.output));
    Limits { time, memory, output }
}

impl<'a> Judge<'a> {
    pub fn generate(&self, origin: &Origin, input: &mut dyn Write) -> Step {
        match origin.generator {
            Generator::Builtin(generator, _) => generator.generate(origin.seed, input).map(Ok),
            Generator::Format { series, group } => {
                let own = self.problem.groups.iter().find(|it| it.name == *group);
                let settings = own.map_or(&self.problem.settings, |group| &group.settings);
                let guide = GroupGuide { judge: self, settings, group };
                match series.case(origin.seed, origin.index - 1, &guide)? {
                    Ok(made) => Ok(Ok(input.write_all(&made)?)),
                    Err(why) => Ok(Err(Fault::new(why))),
                }
            }
            Generator::Program { source, args } => {
                Ok(self.run_generator(source, &origin.fill_in(args), input)?.map(drop))
            }
        }
    }

    /// Returns the generator's cell, which holds any files that it wrote.
    pub(super) fn run_generator(
        &self,
        generator: &Source,
        args: &[String],
        printed: &mut dyn Write,
    ) -> Step<Cell<'a>> {
        let (outcome, cell) =
            self.run_tool_in_cell(&*self.tool(generator)?, args, None, printed)?;
        if outcome.succeeded() {
            return Ok(Ok(cell));
        }
        Ok(Err(Fault {
            what: format!("the generator {}", outcome.describe(&TOOL_LIMITS)),
            stderr: String::from_utf8_lossy(&outcome.stderr_tail).into_owned(),
            is_slow: matches!(outcome.stopped, Some(Stop::Cpu | Stop::Wall)),
        }))
    }

    /// Copies what `solution` prints within `time`, or what a testlib interactor writes for it.
    pub fn answer(
        &self,
        solution: &Source,
        trial: Trial,
        time: Duration,
        answer: &mut dyn Write,
    ) -> Step<MoreAnswers> {
        let (stated, limits) = (trial.settings, limits_to_answer(trial.settings, time));
        let settings = Settings { limits, checker: Checker::default(), ..trial.settings.clone() };
        let trial = Trial { settings: &settings, ..trial.unchecked() };
        let program = self.tool(solution)?;
        let (result, mut output) = self.observe(&program, &trial, true)?;
        if let Some(doubt) = program.doubt().filter(|_| !output.head.is_ascii()) {
            bail!("{doubt}. Its answers would rest on that guess");
        }
        let verdict = result.verdict;
        if verdict != Verdict::Ac {
            return Ok(Err(Fault {
                what: format!(
                    "the reference {} got {verdict}: {}",
                    solution.name(),
                    result.message
                ),
                stderr: result.detail.map(|detail| detail.stderr).unwrap_or_default(),
                is_slow: verdict == Verdict::Tle,
            }));
        }
        // What a solution prints is text, even where it looks like a pattern's wildcard.
        if stated.mode() == Some(Mode::Pattern) {
            let mut printed = Vec::new();
            output.copy_to(0, &mut printed)?;
            answer.write_all(&escaped_pattern(&printed))?;
            output.more.iter_mut().for_each(|(_, bytes)| *bytes = escaped_pattern(bytes));
        } else {
            output.copy_to(0, answer)?;
        }
        let checked = more_channels(&settings);
        output.more.retain(|(channel, _)| checked.contains(channel));
        Ok(Ok(output.more))
    }
}

impl Judge<'_> {
    /// The samples that a person wrote, and the literals in the source of `reference`. Without a
    /// `judge.toml` or a group of samples, the first small cases stand for them.
    pub fn hints(&self, reference: Option<&Source>) -> Hints {
        let (problem, mut hints) = (self.problem, Hints::default());
        let is_written = |case: &&Case| {
            let is_generated =
                |group: &Group| group.name == case.group && !group.generate.is_empty();
            case.has_input()
                && Data::File(case.input()).size() <= LARGEST_SAMPLE
                && !problem.groups.iter().any(is_generated)
        };
        let is_sample = |case: &&Case| {
            ["sample", "samples"].contains(&case.group.as_str())
                || problem.samples.contains(&case.id)
                || (problem.config_file.is_none() && case.group.is_empty())
        };
        let samples =
            problem.cases().unwrap_or_default().iter().filter(is_sample).filter(is_written);
        for case in samples.take(MOST_SAMPLES) {
            let opener = self.input_opener(&Trial::from(case));
            hints.samples.extend(opener.head(Data::File(case.input()), LARGEST_SAMPLE));
        }
        let code = reference.and_then(|source| self.builder.editable(source, Role::Tool).ok());
        for (name, text) in code.iter().flat_map(|code| code.files()) {
            for token in lexer::tokens(text, Syntax::of_file(name)) {
                match token.kind {
                    Kind::Quoted => hints.add_text(&text[token.range]),
                    Kind::Number => hints.add_number(&text[token.range]),
                    Kind::Word | Kind::Symbol => {}
                }
            }
        }
        hints
    }
}

/// The problem's programs, as they guide the choice of a group's cases.
struct GroupGuide<'a> {
    judge: &'a Judge<'a>,
    settings: &'a Settings,
    group: &'a str,
}

impl GroupGuide<'_> {
    /// An interactive reference has no answer that is its own.
    fn reference(&self) -> Option<&Source> {
        self.judge.problem.reference.as_ref().filter(|_| self.settings.interactor.is_none())
    }

    /// The inner error is a validator's objection. Any failure of the reference is an error, since
    /// passing over a time-out would make the cases depend on the machine.
    fn answer(&self, input: &[u8]) -> Result<Result<Vec<u8>, String>> {
        if let Some(why) = self.objection(input)? {
            return Ok(Err(why));
        }
        let mut answer = Head::new(LONGEST_STUDIED);
        if let Some(reference) = self.reference() {
            let trial = Trial::new(self.settings, Data::Bytes(input), None);
            let ran =
                self.judge.answer(reference, trial, time_to_answer(self.settings), &mut answer)?;
            ran.map_err(|fault| anyhow!(fault.describe_on(input)))?;
        }
        Ok(Ok(answer.bytes))
    }
}

impl Guide for GroupGuide<'_> {
    fn hints(&self) -> Hints {
        self.judge.hints(self.judge.problem.reference.as_ref())
    }

    fn objection(&self, input: &[u8]) -> Result<Option<String>> {
        interrupt::check()?;
        self.judge.ask_validators(Data::Bytes(input), self.settings, &[self.group])
    }

    fn study(
        &self,
        format: &Format,
        hints: &Hints,
        batch: &[Proposal],
    ) -> Result<Result<Vec<Result<Lesson, String>>, String>> {
        let study = |_, proposal: &Proposal| match self.answer(&proposal.input)? {
            Ok(answer) => {
                proposal.study(format, hints, &answer, &mut |it| Ok(self.answer(it)?.ok())).map(Ok)
            }
            Err(why) => Ok(Err(why)),
        };
        let key =
            self.judge.key(("candidates", self.group, hints, batch)).with_settings(self.settings);
        let key =
            key.with_tools(self.reference().into_iter().chain(&self.judge.problem.validators));
        let studied =
            key.remember(|| parallel::map(self.judge.runner.jobs(), batch, study), |_| true);
        interrupt::check()?;
        Ok(studied.map(|it| it.value).map_err(|fault| format!("{fault:#}")))
    }
}

/// What a case with these settings checks besides its main output.
pub fn more_channels(settings: &Settings) -> Vec<Channel> {
    let expected = &settings.expected;
    let stderr = (expected.stderr == Stderr::Check).then_some(Channel::Stderr);
    let all = stderr.into_iter().chain(expected.outputs.iter().cloned().map(Channel::File));
    all.filter(|_| settings.interactor.is_none()).collect()
}

const LONGEST_COMPLAINT: usize = 300;

impl Judge<'_> {
    pub fn has_validator(&self) -> bool {
        let roles = &self.problem.roles;
        roles.validator.is_some() || roles.format.is_some() || !self.problem.validators.is_empty()
    }

    /// Reads an input as a program would get it. The inner error says why it is invalid.
    pub fn read_by(
        &self,
        format: &Format,
        input: Data,
        settings: &Settings,
    ) -> Result<Result<Reached, String>> {
        let opener = self.input_opener(&Trial::new(settings, input, None));
        Ok(format::validate(format, &opener.head(input, TOOL_LIMITS.output)?))
    }

    /// A group's format is narrower than the whole one, and so stands for it too.
    fn against_format(
        &self,
        input: Data,
        settings: &Settings,
        groups: &[&str],
    ) -> Result<Option<String>> {
        let Some(declared) = &self.problem.roles.format else { return Ok(None) };
        let whole = || Ok(self.read_by(&declared.whole, input, settings)?.err());
        let mut narrowed =
            groups.iter().filter_map(|name| Some((name, declared.narrowed(name)?))).peekable();
        if narrowed.peek().is_none() {
            return whole();
        }
        for (group, format) in narrowed {
            if let Err(why) = self.read_by(format, input, settings)? {
                return Ok(whole()?.or(Some(format!("in the group {group}, {why}"))));
            }
        }
        Ok(None)
    }

    /// Why the input would be invalid in the place of the case's own, if it would.
    pub fn validate_case(&self, input: Data, case: &Case) -> Result<Option<String>> {
        self.validate(input, &case.settings, &case.groups().collect::<Vec<_>>())
    }

    /// Why the input is invalid for one of `groups`, if it is. The name of no group is empty.
    pub fn validate(
        &self,
        input: Data,
        settings: &Settings,
        groups: &[&str],
    ) -> Result<Option<String>> {
        if let Some(builtin) = &self.problem.roles.validator
            && let Err(why) = builtin.validate(&Opener::VERBATIM.head(input, TOOL_LIMITS.output)?)
        {
            return Ok(Some(why));
        }
        match self.against_format(input, settings, groups)? {
            None => self.ask_validators(input, settings, groups),
            why => Ok(why),
        }
    }

    /// As [`validate`](Self::validate), by the setter's programs alone.
    fn ask_validators(
        &self,
        input: Data,
        settings: &Settings,
        groups: &[&str],
    ) -> Result<Option<String>> {
        let by_group = settings.validator_args.name_the_group();
        for (place, source) in self.problem.validators.iter().enumerate() {
            for group in groups.iter().take(if by_group { usize::MAX } else { 1 }) {
                if let Some(args) = settings.validator_args.in_group(place, source, group)
                    && let Some(why) = self.ask_validator(source, input, settings, &args)?
                {
                    let is_named = by_group && !group.is_empty();
                    return Ok(Some(if is_named {
                        format!("in the group {group}, {why}")
                    } else {
                        why
                    }));
                }
            }
        }
        Ok(None)
    }

    fn ask_validator(
        &self,
        source: &Source,
        input: Data,
        settings: &Settings,
        args: &[String],
    ) -> Result<Option<String>> {
        let validator = self.tool(source)?;
        let mut said = Head::new(4 * LONGEST_COMPLAINT);
        let outcome = self.run_tool(&validator, args, Some((input, settings)), &mut said)?;
        let ending = outcome.describe(&TOOL_LIMITS);
        if outcome.stopped.is_some() || matches!(outcome.exit, Exit::NotStarted(_)) {
            bail!("the validator {} {ending}", validator.name);
        }
        let is_valid = outcome.exit == Exit::Code(42)
            || outcome.exit == Exit::Code(0) && self.problem.policy.zero_is_valid;
        let complaint = || last_line(&outcome.stderr_tail).or_else(|| last_line(&said.bytes));
        Ok((!is_valid).then(|| format!("{}: {}", validator.name, complaint().unwrap_or(ending))))
    }
}

fn last_line(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    text.lines()
        .map(str::trim)
        .rfind(|line| !line.is_empty())
        .map(|line| text::shorten(line, LONGEST_COMPLAINT))
}

pub struct Head {
    pub bytes: Vec<u8>,
    limit: usize,
}

impl Head {
    pub fn new(limit: usize) -> Self {
        Self { bytes: Vec::new(), limit }
    }
}

impl Write for Head {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.extend_from_slice(&bytes[..bytes.len().min(self.limit - self.bytes.len())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
