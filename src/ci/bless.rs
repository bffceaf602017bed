//! Makes a program's output the answer, where it differs or there is none.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use similar::{Algorithm, ChangeTag};

use crate::base::files;
use crate::base::text::{Cleaned, shorten, visible};
use crate::compare::Mode;
use crate::judge::{Data, Judge, Trial};
use crate::problem::{Case, Checker, Problem};
use crate::program::Program;
use crate::result::Verdict;
use crate::result::{Blessed, CaseResult, DiffLine, Side};

const DIFFS_KEPT: usize = 200;
const DIFF_LINES: usize = 12;
/// Lines compared from the first that differs.
const DIFF_WINDOW: usize = 200;
const LONGEST_LINE: u64 = 4096;
const SHOWN_OF_A_LINE: usize = 100;

pub struct Blesser<'a> {
    /// A case whose answer shows how a new one should be named.
    model: Option<&'a Case>,
    /// By case id.
    written: Mutex<HashMap<String, Blessed>>,
}

impl<'a> Blesser<'a> {
    /// Fails, before anything is written, where blessing one of the cases would do harm.
    pub fn new(problem: &Problem, cases: &'a [Case]) -> Result<Self> {
        ensure!(
            !problem.package.as_ref().is_some_and(|package| package.origin.is_file()),
            "cannot bless the answers in a zip; unpack it first"
        );
        for case in cases {
            ensure!(
                case.settings.interactor.is_none(),
                "cannot bless {}: an interactive case has no output to keep; leave it out with --filter",
                case.id
            );
        }
        Ok(Self {
            model: cases.iter().find(|case| case.answer_extension().is_some()),
            written: Mutex::default(),
        })
    }

    /// Runs with no answer, so that the program ends by itself and only a clean end is blessed.
    pub fn step(&self, judge: &Judge, program: &Program, case: &Case) -> Result<CaseResult> {
        let mut output = Vec::new();
        let unchecked = Trial { answer: None, ..Trial::from(case) };
        let result = judge.trial(program, &unchecked, Some(&mut output))?;
        if result.verdict != Verdict::Ac {
            return Ok(result);
        }
        if case.answer.is_some() {
            match judge.check(&Trial::from(case), &output)? {
                (Verdict::Wa, _) => {}
                (verdict, message) => return Ok(CaseResult { verdict, message, ..result }),
            }
        }
        let mended = mended(judge.problem, case, &output)?;
        let answer = mended.as_ref().map_or(&output, |(answer, _)| answer);
        let against_itself = Trial { answer: Some(Data::Bytes(answer)), ..Trial::from(case) };
        let (verdict, why) = match judge.check(&against_itself, &output)? {
            (Verdict::Ac, _) if case.answer.as_deref().is_some_and(Path::is_symlink) => {
                (Verdict::Wa, "its answer is a link that others may share; make it a file".into())
            }
            (Verdict::Ac, _) => return self.write(case, &output).map(|()| result),
            (Verdict::Wa, _) if mended.is_some() => {
                let how = mended.map(|(_, how)| how).unwrap_or_default();
                (Verdict::Wa, format!("an answer is read without {how}; use --checker exact"))
            }
            (verdict, why) => (verdict, format!("it would fail even as its own answer: {why}")),
        };
        Ok(CaseResult { verdict, message: format!("not blessed, since {why}"), ..result })
    }

    fn write(&self, case: &Case, output: &[u8]) -> Result<()> {
        let path = case.answer_path_like(self.model);
        let written = || self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let wants_diff = written().len() < DIFFS_KEPT;
        let diff = if wants_diff { changes(case.answer.as_deref(), output)? } else { Vec::new() };
        path.parent().map_or(Ok(()), files::create_folder)?;
        files::write(&path, output)?;
        let (file, created) = (files::shown(&path), case.answer.is_none());
        written().insert(case.id.clone(), Blessed { id: case.id.clone(), file, created, diff });
        Ok(())
    }

    pub fn finish(self, cases: &[Case]) -> Vec<Blessed> {
        let mut written = self.written.into_inner().unwrap_or_else(PoisonError::into_inner);
        cases.iter().filter_map(|case| written.remove(&case.id)).collect()
    }
}

/// The output as it would be read back from an answer's file, with what that mends, if anything.
fn mended(problem: &Problem, case: &Case, output: &[u8]) -> Result<Option<(Vec<u8>, String)>> {
    let exact =
        matches!(&case.settings.checker, Checker::Compare(rules) if rules.mode == Mode::Exact);
    if exact || problem.verbatim {
        return Ok(None);
    }
    let (mut reader, mut answer) = (Cleaned::new(output), Vec::new());
    reader.read_to_end(&mut answer)?;
    Ok(reader.repairs().map(|how| (answer, how)))
}

/// The first lines that differ between an old answer and the output.
fn changes(answer: Option<&Path>, output: &[u8]) -> Result<Vec<DiffLine>> {
    let Some(answer) = answer else { return Ok(diff(&b""[..], output)?) };
    diff(Cleaned::new(files::open(answer)?), output)
        .with_context(|| format!("cannot read {}", files::shown(answer)))
}

fn diff(old: impl BufRead, new: impl BufRead) -> std::io::Result<Vec<DiffLine>> {
    let (mut old, mut new) = (lines(old).peekable(), lines(new).peekable());
    let mut same = 0;
    while matches!((old.peek(), new.peek()), (Some(Ok(a)), Some(Ok(b))) if a == b) {
        old.next();
        new.next();
        same += 1;
    }
    let old = old.take(DIFF_WINDOW).collect::<Result<Vec<_>, _>>()?;
    let new = new.take(DIFF_WINDOW).collect::<Result<Vec<_>, _>>()?;
    let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let changed =
        steps.iter().flat_map(|step| step.iter_changes(&old, &new)).filter_map(|change| {
            let (side, index) = match change.tag() {
                ChangeTag::Equal => return None,
                ChangeTag::Delete => (Side::Expected, change.old_index()?),
                ChangeTag::Insert => (Side::Actual, change.new_index()?),
            };
            let line = change.value_ref();
            let text = shorten(&visible(line.strip_suffix(b"\n").unwrap_or(line)), SHOWN_OF_A_LINE);
            Some(DiffLine { side, line: same + index as u64 + 1, text, mark: None })
        });
    // Each side gets half of the room, so that a long removal does not hide what replaced it.
    let mut room = [DIFF_LINES / 2; 2];
    let fits = |line: &DiffLine| {
        let room = &mut room[usize::from(line.side == Side::Actual)];
        std::mem::replace(room, room.saturating_sub(1)) > 0
    };
    Ok(changed.filter(fits).collect())
}

/// Each line with its line end, cut to a bounded length.
fn lines(mut text: impl BufRead) -> impl Iterator<Item = std::io::Result<Vec<u8>>> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let mut read = text.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        if read.is_ok() && !line.ends_with(b"\n") {
            read = text.skip_until(b'\n');
        }
        read.map(|_| Some(line).filter(|line| !line.is_empty())).transpose()
    })
}
