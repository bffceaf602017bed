//! Runs a program side by side with another build of it, whose output stands in for missing answers.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};

use super::RunCase;
use super::ratio::{self, Pair, Times};
use crate::base::sync::lock;
use crate::base::{files, interrupt, parallel};
use crate::compare::{Mode, Rules};
use crate::judge::{Data, Judge, Output, Trial};
use crate::problem::{Case, Channel, Checker, Problem, Settings, Status};
use crate::program::{Built, Program, Source};
use crate::result::{Against, CaseResult, Verdict};

/// What `--against` names. One word stands for the tool in a judged command, and several are a
/// command of their own.
pub fn source(text: &str, judged: &Source, problem: &Problem) -> Result<Source> {
    let words = words(text)?;
    let word = match &words[..] {
        [] => bail!("--against is empty; name the other program"),
        [word] => Path::new(word),
        _ => return Ok(Source::Command(words.into_iter().map(OsString::from).collect())),
    };
    let is_on_path = matches!(judged, Source::Command(_)) && !text.contains('/');
    ensure!(word.exists() || is_on_path, "--against names {text}, which does not exist");
    let path = if word.exists() { path::absolute(word)? } else { word.to_owned() };
    let Source::Command(command) = judged else { return Ok(problem.submission(path, None)) };
    let find =
        |is_it: &dyn Fn(&Path) -> bool| command.words.iter().position(|own| is_it(Path::new(own)));
    let is_shell = |own: &Path| {
        own.file_name().and_then(OsStr::to_str).is_some_and(|it| ["sh", "bash"].contains(&it))
    };
    let tool =
        find(&|own| own.file_name() == word.file_name() && !own.to_string_lossy().contains(' '))
            .or_else(|| {
                find(&|own| {
                    own.extension() == word.extension() && command.folder.join(own).is_file()
                })
            })
            .or(Some(0).filter(|_| word.extension().is_none() && find(&is_shell) != Some(0)));
    let mut command = command.clone();
    command.words[tool.with_context(|| {
        format!(
            "cannot tell which word of the command {text} takes the place of; give the whole \
             command, as in --against 'old/tool {{input}}'"
        )
    })?] = path.into();
    Ok(Source::Command(command))
}

fn words(text: &str) -> Result<Vec<String>> {
    match Path::new(text).exists() {
        true => Ok(vec![text.to_owned()]),
        false => shlex::split(text).context("--against has a quote that is never closed"),
    }
}

/// The other build.
pub struct Rival<'a> {
    judge: &'a Judge<'a>,
    program: Arc<Program>,
    /// What `--against` says, if the judged program is the problem's `command`.
    replaces: Option<&'a str>,
    /// By case id, the first times of the cases on which both programs did the same.
    pairs: Mutex<HashMap<String, Pair>>,
}

impl<'a> Rival<'a> {
    pub fn new(judge: &'a Judge<'a>, text: &'a str, judged: &Source) -> Result<Self> {
        let source = source(text, judged, judge.problem)?;
        let replaces = Some(text).filter(|_| judge.problem.command.as_ref() == Some(judged));
        let name = format!("{}, which --against names", source.name());
        let program = judge.build(&source)?.ready(&name)?.into();
        Ok(Self { judge, program, replaces, pairs: Mutex::default() })
    }

    /// The other build takes the tool's place in a case's own `command` too.
    fn program_for(&self, case: &Case) -> Result<Arc<Program>> {
        let (Some(text), Some(own)) = (self.replaces, &case.settings.invocation.command) else {
            return Ok(Arc::clone(&self.program));
        };
        ensure!(
            words(text)?.len() == 1,
            "{} has a `command` of its own, so --against must name only the tool's other build",
            case.id
        );
        self.judge.tool(&source(text, &Source::Command(own.clone()), self.judge.problem)?)
    }

    /// Runs the other program, and then this one.
    pub fn step(&self, case: &Case, run: RunCase) -> Result<CaseResult> {
        let (theirs, ours) = match case.missing_answer() {
            Some(_) => self.with_their_answers(case, run)?,
            None => {
                let theirs = self.judge.trial(&*self.program_for(case)?, &case.into(), None)?;
                (Some(theirs).filter(|it| it.verdict == Verdict::Ac), run(&case.into())?.0)
            }
        };
        if let Some(theirs) = theirs.filter(|_| ours.verdict == Verdict::Ac) {
            lock(&self.pairs).insert(case.id.clone(), [&ours, &theirs].map(Times::from));
        }
        Ok(ours)
    }

    /// The other program's result is given only if it came to an end by itself.
    fn with_their_answers(
        &self,
        case: &Case,
        run: RunCase,
    ) -> Result<(Option<CaseResult>, CaseResult)> {
        let (trial, mut settings) =
            (Trial::from(case).unchecked(), Settings::clone(&case.settings));
        // Only a run that fails tells its status.
        let stated = std::mem::take(&mut settings.expected.status);
        let (theirs, mut output) = self.judge.observe(
            &*self.program_for(case)?,
            &Trial { settings: &settings, ..trial },
            true,
        )?;
        let code = match (theirs.verdict, &theirs.detail) {
            (Verdict::Ac, _) => Some(0),
            (Verdict::Re, Some(detail)) => detail.evidence.status.and_then(|it| it.try_into().ok()),
            _ => None,
        };
        let Some(code): Option<u8> = code else {
            let (mut ours, name) = (run(&trial)?.0, &self.program.name);
            if ours.verdict == Verdict::Ac || theirs.verdict == Verdict::Je {
                ours.verdict =
                    if theirs.verdict == Verdict::Je { Verdict::Je } else { Verdict::Wa };
                ours.message =
                    format!("{name} gives no answer, but {}: {}", theirs.verdict, theirs.message);
            }
            return Ok((None, ours));
        };
        let is_open = stated == Status::default() || stated.accepts(code.into());
        settings.expected.status = if is_open { Status::Is(code) } else { stated };
        let mut main = Vec::new();
        output.copy_to(0, &mut main)?;
        let is_text = |mode| {
            matches!(mode, Mode::Pattern | Mode::Contains) || mode == Mode::Json && code != 0
        };
        if case.answer.is_none() && settings.mode().is_some_and(is_text) {
            settings.checker = Checker::Compare(Rules::default());
        }
        let folder = tempfile::tempdir()?;
        let more_answers = &more_answers(case, &output, folder.path())?;
        let answer = Trial::from(case).answer.or(Some(Data::Bytes(&main)));
        let ours = run(&Trial { settings: &settings, answer, more_answers, ..trial })?.0;
        Ok((Some(theirs), ours))
    }

    /// Times both programs on the cases where they agreed. It is `None` if there is no such case.
    pub fn time(
        self,
        program: &Program,
        cases: &[Case],
        limit: Option<f64>,
    ) -> Result<Option<Against>> {
        let mut first = std::mem::take(&mut *lock(&self.pairs));
        let timed = cases.iter().filter_map(|case| Some((case, first.remove(&case.id)?)));
        let (cases, first): (Vec<_>, Vec<_>) = timed.unzip();
        let round = |number: usize| {
            parallel::map(self.judge.runner.jobs(), &cases, |index, case| {
                let (mut pair, other) = (Pair::default(), self.program_for(case)?);
                // Whichever runs second finds warmer caches, so they take turns.
                for side in [number + index, number + index + 1].map(|turn| turn % 2) {
                    pair[side] = (&timed_run(self.judge, [program, &other][side], case)?).into();
                }
                Ok(pair)
            })
        };
        (!cases.is_empty())
            .then(|| ratio::paired(&self.program.name, first, limit, &round))
            .transpose()
    }
}

/// The case's own further answers, with the other program's files for those that it lacks.
fn more_answers(case: &Case, theirs: &Output, folder: &Path) -> Result<Vec<(Channel, PathBuf)>> {
    let mut all = case.more_answers.clone();
    for (index, ((_, path), (_, bytes))) in all.iter_mut().zip(&theirs.more).enumerate() {
        if !path.exists() {
            *path = folder.join(index.to_string());
            files::write(path, bytes)?;
        }
    }
    Ok(all)
}

/// Runs a case that has been judged once more, for its times alone.
pub(super) fn timed_run(judge: &Judge, program: &Program, case: &Case) -> Result<CaseResult> {
    interrupt::check()?;
    let result = match case.checks_output() {
        true => judge.trial(program, &Trial::from(case).unchecked(), None)?,
        false => judge.run_again(program, case)?,
    };
    ensure!(result.verdict != Verdict::Je, "cannot time {}: {}", case.id, result.message);
    Ok(result)
}
