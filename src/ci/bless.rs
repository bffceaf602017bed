//! Makes a program's output the answer, where it differs or there is none.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::RunCase;
use crate::base::files;
use crate::base::sync::lock;
use crate::base::text::{Cleaned, cleaned};
use crate::compare::{self, Mode, Rules};
use crate::judge::{Data, Judge, Trial};
use crate::problem::{Action, Case, Channel, Checker, Problem, SplitFile};
use crate::result::{Blessed, CaseResult, Verdict};

const DIFFS_KEPT: usize = 200;

pub struct Blesser<'a> {
    judge: &'a Judge<'a>,
    /// By the path of an answer, the first case that has it. Only that one may change it.
    owners: HashMap<PathBuf, &'a str>,
    /// By case id.
    written: Mutex<HashMap<String, Vec<Blessed>>>,
    /// By case id, the answers that stand in a file with others. Each file is written once, at the end.
    inline: Mutex<HashMap<String, Vec<u8>>>,
}

/// One answer of a case, and the output that it is for.
struct Answer<'a> {
    /// `None` for the main output.
    channel: Option<&'a Channel>,
    path: PathBuf,
    output: &'a [u8],
}

/// A verdict, and why it keeps a case from being blessed.
type Refusal = (Verdict, String);

/// Fails where blessing one of the cases would do harm.
pub fn check(problem: &Problem, cases: &[Case]) -> Result<()> {
    problem.policy.allow(Action::Bless)?;
    for case in cases {
        ensure!(
            case.settings.interactor.is_none(),
            "cannot bless {}: an interactive case has no output to keep; leave it out with --filter",
            case.id
        );
        ensure!(
            case.settings.referees().all(|referee| referee.passes <= 1),
            "cannot bless {}: a case in several passes has no one output; leave it out with --filter",
            case.id
        );
    }
    Ok(())
}

impl<'a> Blesser<'a> {
    pub fn new(judge: &'a Judge<'a>) -> Result<Self> {
        let last_first = judge.problem.cases()?.iter().rev();
        let owners = last_first.map(|case| (case.answer_path(), case.id.as_str())).collect();
        Ok(Self { judge, owners, written: Mutex::default(), inline: Mutex::default() })
    }

    /// Runs with no answer, so that only a clean end is blessed. A case's answers are written all
    /// or none.
    pub fn step(&self, case: &Case, run: RunCase) -> Result<CaseResult> {
        let trial = Trial::from(case);
        // Its answer is the right one, which the program is known not to give yet.
        if case.settings.xfail.is_some() && case.missing_answer().is_none() {
            return Ok(run(&trial)?.0);
        }
        let (result, mut output) = run(&trial.unchecked())?;
        if result.verdict == Verdict::Re && trial.answer.is_some() {
            // A traceback that an answer already holds is no fault.
            return Ok(Some(run(&trial)?.0)
                .filter(|it| it.verdict == Verdict::Ac)
                .unwrap_or(result));
        } else if result.verdict != Verdict::Ac {
            return Ok(result);
        }
        let mut main = Vec::new();
        output.copy_to(0, &mut main)?;
        let mut answers = vec![Answer { channel: None, path: case.answer_path(), output: &main }];
        for ((channel, path), (_, output)) in case.more_answers.iter().zip(&output.more) {
            answers.push(Answer { channel: Some(channel), path: path.clone(), output });
        }
        let mut changes = Vec::new();
        for answer in answers {
            match self.new_version(case, &answer)? {
                Ok(new) => changes.extend(new.map(|new| (answer.path, new))),
                Err((verdict, why)) => {
                    let message = format!("not blessed, since {why}");
                    return Ok(CaseResult { verdict, message, ..result });
                }
            }
        }
        changes.iter().try_for_each(|(path, new)| self.write(case, path, new))?;
        Ok(result)
    }

    /// What an answer's file must hold for its output to pass. `None` where it passes already.
    fn new_version(
        &self,
        case: &Case,
        answer: &Answer,
    ) -> Result<Result<Option<Vec<u8>>, Refusal>> {
        let (trial, exists) = (Trial::from(case), answer.path.exists());
        let stored = match answer.channel {
            None if case.settings.mode() == Some(Mode::Any) => return Ok(Ok(None)),
            None => trial.answer,
            Some(_) if exists => Some(Data::File(&answer.path)),
            Some(channel) => (*channel == Channel::Stderr).then_some(Data::Bytes(b"")),
        };
        let refuse = |why: &str| Ok(Err((Verdict::Wa, why.to_owned())));
        match stored.map(|stored| self.check(&trial, answer, stored)).transpose()? {
            Some((Verdict::Ac, _)) => return Ok(Ok(None)),
            Some((Verdict::Je, why)) => return Ok(Err((Verdict::Je, why))),
            Some((_, why)) if matches!(stored, Some(Data::Captures(..))) => {
                let input = case.place();
                return refuse(&format!("its answer is in the lines of {input}; edit them: {why}"));
            }
            _ if case.is_temporary(&answer.path) && split_of(case).is_none() => {
                return refuse(
                    "its answer is a text that `cases.list` printed; change it at its source",
                );
            }
            _ if case.is_temporary(&answer.path) && case.main_file().is_symlink() => {
                return refuse("its file is a link that others may share; make it a file");
            }
            _ if answer.path.is_symlink() => {
                return refuse("its answer is a link that others may share; make it a file");
            }
            _ if self.owners.get(&case.answer_path()).is_some_and(|owner| *owner != case.id) => {
                return refuse("it shares its answer with an earlier case");
            }
            _ if case.settings.xfail.is_some() => return refuse("`xfail` says that it is wrong"),
            _ => {}
        }
        let extract = case.settings.extract.as_ref().filter(|_| answer.channel.is_none());
        let matches = extract.map(|extract| extract.matches(answer.output));
        let compared = matches.as_deref().unwrap_or(answer.output);
        let new = match rules(case, answer).map(|rules| (rules.mode, rules)) {
            Some((Mode::Contains, _)) if compared.trim_ascii().is_empty() => {
                return refuse("it is empty, and every output contains an empty answer");
            }
            Some((Mode::Pattern, _)) if extract.is_some() && compare::has_wildcards(compared) => {
                return refuse("what `extract` matches in it would be read as a wildcard");
            }
            Some((Mode::Pattern, rules)) if exists => {
                let mut old = Vec::new();
                (old_answer(case, &answer.path)?.read_to_end(&mut old))
                    .with_context(|| format!("cannot read {}", files::shown(&answer.path)))?;
                compare::updated_pattern(&rules, &old, answer.output)
            }
            Some((Mode::Pattern, _)) => compare::escaped_pattern(answer.output),
            _ => answer.output.to_vec(),
        };
        if let Some((file, index)) = split_of(case).filter(|_| case.is_temporary(&answer.path)) {
            return self.inline_version(&trial, answer, file, index, &new);
        }
        let mended = mended(case, &new)?;
        let as_read = mended.as_ref().map_or(&new, |(text, _)| text);
        match (self.check(&trial, answer, Data::Bytes(as_read))?, &mended) {
            ((Verdict::Ac, _), _) => Ok(Ok(Some(new))),
            ((Verdict::Wa, _), Some((_, how))) => {
                refuse(&format!("an answer is read without {how}; use --checker exact"))
            }
            ((verdict, why), _) => {
                Ok(Err((verdict, format!("it would fail even as its own answer: {why}"))))
            }
        }
    }

    /// The form of `new` that passes, and with which the file still holds the same cases.
    fn inline_version(
        &self,
        trial: &Trial,
        answer: &Answer,
        file: &SplitFile,
        index: usize,
        new: &[u8],
    ) -> Result<Result<Option<Vec<u8>>, Refusal>> {
        let refuse = |why: &str| Ok(Err((Verdict::Wa, why.to_owned())));
        if !file.is_editable() {
            return refuse("its file is UTF-16; save it as UTF-8");
        }
        let mut why = "it would change how `cases.split` divides its file";
        for form in
            file.forms(index, &cleaned(new)).into_iter().filter(|form| file.takes(index, form))
        {
            if self.check(trial, answer, Data::Bytes(&form))?.0 == Verdict::Ac {
                return Ok(Ok(Some(form)));
            }
            why = "its line ends are not those of an answer that `cases.split` captures";
        }
        refuse(why)
    }

    fn check(&self, trial: &Trial, answer: &Answer, stored: Data) -> Result<Refusal> {
        let checked = match answer.channel {
            None => self.judge.check(&Trial { answer: Some(stored), ..*trial }, answer.output),
            Some(channel) => (self.judge.compare_channel(trial, channel, stored, answer.output))
                .map(|ruling| (ruling.verdict, ruling.message)),
        };
        match checked {
            // An answer that is not JSON is one to replace.
            Err(error) if trial.settings.mode() == Some(Mode::Json) => {
                Ok((Verdict::Wa, error.root_cause().to_string()))
            }
            checked => checked,
        }
    }

    fn write(&self, case: &Case, path: &Path, new: &[u8]) -> Result<()> {
        let created = !path.exists();
        let (mut diff, mut cut) = (Vec::new(), true);
        if lock(&self.written).len() < DIFFS_KEPT {
            let old = if created { Box::new(io::empty()) } else { old_answer(case, path)? };
            let mode = if case.settings.has_verbatim_answer() { Mode::Exact } else { Mode::Lines };
            (diff, cut) = compare::changes(mode, old, new)
                .with_context(|| format!("cannot read {}", files::shown(path)))?;
        }
        let file = if case.is_temporary(path) {
            lock(&self.inline).insert(case.id.clone(), new.to_vec());
            case.place()
        } else {
            path.parent().map_or(Ok(()), files::create_folder)?;
            files::write_synced(path, new)?;
            files::shown(path)
        };
        let blessed = Blessed { id: case.id.clone(), file, created, diff, cut };
        lock(&self.written).entry(case.id.clone()).or_default().push(blessed);
        Ok(())
    }

    /// Writes the files that hold many answers, and returns all that was blessed.
    pub fn finish(self, cases: &[Case]) -> Result<Vec<Blessed>> {
        let mut by_file: BTreeMap<&Path, (&SplitFile, Vec<_>)> = BTreeMap::new();
        for case in cases {
            if let Some(((file, index), new)) =
                split_of(case).zip(lock(&self.inline).remove(&case.id))
            {
                by_file.entry(case.main_file()).or_insert((file, Vec::new())).1.push((index, new));
            }
        }
        for (path, (file, mut answers)) in by_file {
            let failed =
                |why| format!("cannot bless {}: {why}; it is left as it was", files::shown(path));
            answers.sort();
            let new = (file.with_answers(&answers))
                .with_context(|| failed("the outputs would change how `cases.split` divides it"))?;
            // Another run may have blessed the same answers meanwhile.
            let now = files::read(path, file.saved.len().max(new.len()) as u64);
            ensure!(
                now.is_ok_and(|now| now == file.saved || now == new),
                failed("it was changed during the run")
            );
            files::write_synced(path, new)?;
        }
        let mut written = lock(&self.written);
        Ok(cases.iter().filter_map(|case| written.remove(&case.id)).flatten().collect())
    }
}

/// The file that a case is split from, with the index of its match.
fn split_of(case: &Case) -> Option<(&SplitFile, usize)> {
    case.origin.as_ref()?.part.as_ref().map(|(file, index)| (&**file, *index))
}

fn rules(case: &Case, answer: &Answer) -> Option<Rules> {
    match (answer.channel, &case.settings.checker) {
        (Some(channel), _) => Some(case.settings.rules_for(channel, false)),
        (None, Checker::Compare(rules)) => Some(*rules),
        (None, Checker::Programs(_)) => None,
    }
}

/// An answer's file, as the judge reads it.
fn old_answer(case: &Case, path: &Path) -> Result<Box<dyn BufRead>> {
    let file = files::open(path)?;
    Ok(match case.settings.has_verbatim_answer() {
        true => Box::new(BufReader::new(file)),
        false => Box::new(Cleaned::new(file)),
    })
}

/// An answer as it would be read back from its file, with what that mends, if anything.
fn mended(case: &Case, answer: &[u8]) -> Result<Option<(Vec<u8>, String)>> {
    if case.settings.has_verbatim_answer() {
        return Ok(None);
    }
    let (mut reader, mut text) = (Cleaned::new(answer), Vec::new());
    reader.read_to_end(&mut text)?;
    Ok(reader.repairs().map(|how| (text, how)))
}
