//! `minos judge --review`, which shows each changed output and asks whether to bless it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use anyhow::Result;

use crate::base::interrupt;
use crate::base::sync::lock;
use crate::ci::bless::Blesser;
use crate::ci::{RunCase, output};
use crate::judge::{Judge, Trial};
use crate::problem::Case;
use crate::program::Program;
use crate::report;
use crate::result::{CaseResult, Verdict};

const QUESTION: &str = "bless this output? [y]es, [n]o, [a]ll that remain, [q]uit: ";

#[derive(Default)]
pub struct Review {
    /// The ids of the cases whose output differs or has no answer.
    changed: Mutex<HashSet<String>>,
    /// The reply that holds for all remaining cases, once one is given.
    for_all: Mutex<Option<bool>>,
}

impl Review {
    /// Judges a case as usual, and notes whether there is an output to ask about.
    pub fn step(&self, case: &Case, run: RunCase) -> Result<CaseResult> {
        let is_new = case.missing_answer().is_some();
        let result = if is_new { output::show_output(case, run)? } else { run(&case.into())?.0 };
        if (is_new || result.verdict == Verdict::Wa) && case.settings.xfail.is_none() {
            lock(&self.changed).insert(case.id.clone());
        }
        Ok(result)
    }

    /// Gives the new result of a case that the user has blessed.
    pub fn revise(
        &self,
        (judge, blesser): (&Judge, &Blesser),
        program: &Program,
        case: &Case,
    ) -> Result<Option<CaseResult>> {
        let for_all = *lock(&self.for_all);
        if !lock(&self.changed).contains(&case.id) || for_all == Some(false) {
            return Ok(None);
        }
        let shown = OnceCell::new();
        let run = |trial: &Trial| {
            let (mut result, mut output) = judge.observe(program, trial, true)?;
            let digest = output.digest_for(case)?;
            if *shown.get_or_init(|| digest) != digest && result.verdict == Verdict::Ac {
                result.verdict = Verdict::Wa;
                result.message = "not blessed, since its output changes from run to run".into();
            }
            Ok((result, output))
        };
        // The run keeps the details of its first failures only, so the case runs again to be shown.
        if for_all.is_none() && !self.approves(&self.step(case, &run)?)? {
            return Ok(None);
        }
        blesser.step(case, &run).map(Some)
    }

    /// The end of standard input means to quit.
    fn approves(&self, result: &CaseResult) -> Result<bool> {
        write!(anstream::stderr(), "\n{}", report::terminal::for_review(result))?;
        loop {
            write!(io::stderr(), "{QUESTION}")?;
            let reply = read_line()?.map(|line| line.trim().to_lowercase());
            let for_all = match reply.as_deref() {
                Some("y" | "yes") => return Ok(true),
                Some("n" | "no") => return Ok(false),
                Some("a" | "all") => true,
                Some("q" | "quit") | None => false,
                Some(_) => continue,
            };
            return Ok(*lock(&self.for_all).insert(for_all));
        }
    }
}

/// Another thread waits for the line, so that Ctrl-C is noticed meanwhile.
fn read_line() -> Result<Option<String>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next().transpose()));
    loop {
        interrupt::check()?;
        if let Ok(line) = receiver.recv_timeout(Duration::from_millis(100)) {
            return Ok(line?);
        }
    }
}
