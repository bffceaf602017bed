//! What earlier runs of a problem's own programs gave, so that only what changed is run again.
//!
//! A key stands for all that a run depends on: minos, the sandbox, the builds, the settings and the
//! bytes of the data. There is one file for each problem in the cache, and losing it costs only time.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::keys::Keys;
use super::{Judge, Trial};
use crate::base::digest::Digest;
use crate::base::files;
use crate::problem::Problem;
use crate::program::{self, Program, Source};
use crate::result::{CaseResult, Verdict};

pub struct Records<'a> {
    judge: &'a Judge<'a>,
    keys: Keys<'a>,
    /// As JSON.
    entries: Mutex<HashMap<Digest, String>>,
    used: Mutex<HashSet<Digest>>,
    reused: AtomicUsize,
}

/// A run of a solution.
#[derive(Serialize, Deserialize)]
pub struct Recorded {
    pub result: CaseResult,
    /// False for a time-out that the machine's load may have caused.
    pub is_certain: bool,
    found_messages: Option<Vec<String>>,
}

impl From<CaseResult> for Recorded {
    fn from(result: CaseResult) -> Self {
        Self {
            is_certain: result.verdict != Verdict::Tle,
            found_messages: result.found_messages.clone(),
            result: CaseResult { detail: None, ..result },
        }
    }
}

impl<'a> Records<'a> {
    /// `outputs` are the files that this command writes, which are no part of the problem.
    pub fn open(judge: &'a Judge<'a>, outputs: &[PathBuf]) -> Self {
        let text = fs::read_to_string(path(judge.problem)).unwrap_or_default();
        let entry = |line: &str| {
            let (key, json) = line.split_once(' ')?;
            Some((Digest::parse(key)?, json.to_owned()))
        };
        Self {
            judge,
            keys: Keys::new(judge, outputs),
            entries: Mutex::new(text.lines().filter_map(entry).collect()),
            used: Mutex::default(),
            reused: AtomicUsize::new(0),
        }
    }

    pub fn exist(problem: &Problem) -> bool {
        path(problem).exists()
    }

    pub fn discard(problem: &Problem) {
        let _ = fs::remove_file(path(problem));
    }

    /// How many runs were not made, since their results were known.
    pub fn reused(&self) -> usize {
        self.reused.load(Ordering::Relaxed)
    }

    /// As [`Judge::trial`], without the details of a failure. A time-out is run again.
    pub fn trial(&self, program: &Program, trial: &Trial) -> Result<CaseResult> {
        let run = || self.judge.trial(program, trial, None).map(Recorded::from);
        Ok(self.run(program, trial, false, &run)?.result)
    }

    /// As [`Judge::overrun`]. With `any`, an earlier time-out will do even if it is not certain.
    pub fn overrun(
        &self,
        program: &Program,
        trial: &Trial,
        slack: f64,
        any: bool,
    ) -> Result<Recorded> {
        let run = || {
            let (result, is_certain) = self.judge.overrun(program, trial, slack)?;
            Ok(Recorded { is_certain, ..result.into() })
        };
        self.run(program, trial, any, &run)
    }

    /// Has this run made again next time.
    pub fn forget(&self, program: &Program, trial: &Trial) {
        if let Some(key) = self.keys.of_run(program, trial) {
            lock(&self.entries).remove(&key);
        }
    }

    /// What `tools` said of the trial's data when they were last asked `question`, or else what
    /// `ask` gives now. That is kept if it is `lasting`.
    pub fn ask<T: Serialize + DeserializeOwned>(
        &self,
        (tools, trial, question): (&[Source], &Trial, impl Hash),
        ask: impl FnOnce() -> Result<T>,
        lasting: impl FnOnce(&T) -> bool,
    ) -> Result<T> {
        let key = self.keys.of_question(tools, trial, Digest::of(question));
        if let Some(known) = self.recall(key) {
            self.reused.fetch_add(1, Ordering::Relaxed);
            return Ok(known);
        }
        let said = ask()?;
        self.keep(key.filter(|_| lasting(&said)), &said);
        Ok(said)
    }

    /// After a check of the whole problem, what it did not use is dropped.
    pub fn save(self, is_whole: bool) {
        if self.keys.has_data_changed() {
            return;
        }
        let (path, used) = (path(self.judge.problem), lock(&self.used));
        let entries = lock(&self.entries);
        let kept = entries.iter().filter(|(key, _)| !is_whole || used.contains(key));
        let text: String = kept.map(|(key, json)| format!("{key} {json}\n")).collect();
        files::write_in_cache(&path, text);
    }

    fn run(
        &self,
        program: &Program,
        trial: &Trial,
        any: bool,
        run: &dyn Fn() -> Result<Recorded>,
    ) -> Result<Recorded> {
        let key = self.keys.of_run(program, trial);
        let blank = trial.unmeasured(program.time_factor, Verdict::Skip, String::new());
        // A derived limit is not in the key, so that the runs which measured it count too.
        let holds = |Recorded { result, is_certain, .. }: &Recorded| {
            let limit = blank.time_limit_ms;
            // A program that watches the clock does less work on a busy machine, and so may pass.
            let most_wall =
                if trial.settings.interactor.is_some() { 2.0 * limit + 1000.0 } else { limit };
            (any || *is_certain)
                && match result.verdict {
                    Verdict::Tle => result.time_limit_ms == limit,
                    _ => result.cpu_ms <= limit && result.wall_ms <= most_wall,
                }
        };
        if let Some(mut known) = self.recall(key).filter(holds) {
            self.reused.fetch_add(1, Ordering::Relaxed);
            let CaseResult { id, group, also_in, time_limit_ms, .. } = blank;
            let found_messages = known.found_messages.take();
            known.result =
                CaseResult { id, group, also_in, time_limit_ms, found_messages, ..known.result };
            return Ok(known);
        }
        let made = run()?;
        self.keep(key.filter(|_| made.result.verdict != Verdict::Je), &made);
        Ok(made)
    }

    fn recall<T: DeserializeOwned>(&self, key: Option<Digest>) -> Option<T> {
        let json = lock(&self.entries).get(&key?)?.clone();
        lock(&self.used).extend(key);
        serde_json::from_str(&json).ok()
    }

    fn keep(&self, key: Option<Digest>, value: &impl Serialize) {
        if let Some((key, json)) = key.zip(serde_json::to_string(value).ok()) {
            lock(&self.used).insert(key);
            lock(&self.entries).insert(key, json);
        }
    }
}

fn path(problem: &Problem) -> PathBuf {
    let origin: &Path = &problem.origin;
    program::cache_dir().join("runs").join(Digest::of(origin).to_string())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
