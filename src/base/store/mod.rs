//! The one store of builds and results, and its rule of reuse.
//!
//! A value is kept under a key, which is a digest of what was asked, and with the [`Inputs`] of
//! the work that gave it. Nobody lists those by hand: the runner reports the files that each run
//! saw to whatever work is [watched](watch) on its thread. A value is reused only if the key is the
//! same and every one of those files is as it was, or is still absent. Losing the store costs
//! only time.

mod disk;
mod inputs;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::digest::Digest;
use super::sync::{Memo, lock};
pub use disk::{Folder, cache_dir, has_room};
use inputs::{Dependency, Snapshot};
pub use inputs::{
    Input, Inputs, ORIGINAL, UNPACKED, Watcher, below_unpacked, distrust, is_watching, watch,
};

#[derive(Serialize, Deserialize)]
struct Record {
    inputs: Inputs,
    /// The value, as JSON.
    value: Vec<u8>,
}

/// A value, and whether it comes from an earlier command.
pub struct Remembered<T> {
    pub value: T,
    pub is_reused: bool,
}

/// The refusal of work that never refuses.
#[derive(Serialize, Deserialize)]
pub enum Never {}

#[derive(Default)]
pub struct Store {
    is_forced: AtomicBool,
    /// The keys that this command has kept, which even a forced command may reuse.
    own_keys: Mutex<HashSet<Digest>>,
    current: Mutex<Arc<Round>>,
    /// The inputs of each folder that this command has made or found.
    folders: Mutex<HashMap<PathBuf, Inputs>>,
}

/// What is known of the files since they were last allowed to change.
#[derive(Default)]
struct Round {
    snapshot: Snapshot,
    /// The state of each list of inputs that a record names, by the list's digest.
    stored: Memo<Digest, Option<Digest>>,
    /// What is kept of each list that a run has reported, by the digest of all of it.
    reported: Memo<Digest, Option<Dependency>>,
}

impl Store {
    /// From now on, nothing that an earlier command kept is reused.
    pub fn force(&self) {
        self.is_forced.store(true, Ordering::Relaxed);
    }

    /// Looks at every file anew, as a command must that outlives edits.
    pub fn refresh(&self) {
        *lock(&self.current) = Arc::default();
    }

    /// Leaves what this command writes out of the folders that runs have seen.
    pub fn ignore(&self, outputs: impl IntoIterator<Item = PathBuf>) {
        self.round().snapshot.ignore(outputs);
    }

    /// The value that is kept under `key`, or else that of `work`, which is kept if it `lasts`.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        work: impl FnOnce() -> Result<T>,
        lasts: impl FnOnce(&T) -> bool,
    ) -> Result<Remembered<T>> {
        if let Some(known) = self.recall(key) {
            return Ok(known);
        }
        Ok(Remembered { value: self.renew(key, work, lasts)?, is_reused: false })
    }

    /// The value that is kept under `key`, if its inputs have not changed.
    pub fn recall<T: DeserializeOwned>(&self, key: Digest) -> Option<Remembered<T>> {
        let is_own = lock(&self.own_keys).contains(&key);
        if self.is_forced.load(Ordering::Relaxed) && !is_own {
            return None;
        }
        let Record { inputs, value } = disk::read(key)?;
        let round = self.round();
        let holds = |Dependency { list, state }: &Dependency| {
            let stored = || round.snapshot.state_of(&disk::read::<Vec<Input>>(*list)?);
            round.stored.get(*list, stored) == Some(*state)
        };
        if !inputs.dependencies.iter().all(holds) {
            return None;
        }
        let value = serde_json::from_slice(&value).ok()?;
        inputs.report();
        Some(Remembered { value, is_reused: !is_own })
    }

    /// Does `work`, and puts its value in the place of what is kept under `key` if it `lasts`.
    pub fn renew<T: Serialize>(
        &self,
        key: Digest,
        work: impl FnOnce() -> Result<T>,
        lasts: impl FnOnce(&T) -> bool,
    ) -> Result<T> {
        let (value, inputs) = watch(work);
        let value = value?;
        // A program that an interruption stopped has no result worth keeping.
        super::interrupt::check()?;
        if inputs.is_doubtful || !lasts(&value) {
            self.forget(key);
        } else {
            disk::write(key, &Record { inputs, value: serde_json::to_vec(&value)? });
            lock(&self.own_keys).insert(key);
        }
        Ok(value)
    }

    pub fn forget(&self, key: Digest) {
        disk::remove(key);
    }

    /// The folder that is kept under `key`, or the reason why none could be made.
    pub fn find_folder<E: DeserializeOwned>(&self, key: Digest) -> Option<Result<Folder, E>> {
        let (known, inputs) = watch(|| self.recall::<Result<Digest, E>>(key));
        Some(match known?.value {
            Ok(name) => Ok(self.hold(disk::find_folder(name)?, inputs)),
            Err(refusal) => Err(refusal),
        })
    }

    /// As [`remember`](Self::remember), for work that ends in [`publish`](Self::publish) or in a
    /// refusal.
    pub fn folder<E: Serialize + DeserializeOwned>(
        &self,
        key: Digest,
        work: impl FnOnce() -> Result<Result<Folder, E>>,
    ) -> Result<Result<Folder, E>> {
        if let Some(known) = self.find_folder(key) {
            return Ok(known);
        }
        let outdated =
            disk::read::<Record>(key).map(|record| serde_json::from_slice(&record.value));
        if let Some(Ok(Ok::<_, E>(name))) = outdated {
            disk::evict_folder(name);
        }
        Ok(self.renew(key, || work().map(Made), |_| true)?.0)
    }

    /// The folder that is kept under `key`, or else a new one whose files `fill` writes.
    pub fn filled(&self, key: Digest, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Folder> {
        let Ok(folder) = self.folder::<Never>(key, || self.publish(fill).map(Ok))?;
        Ok(folder)
    }

    /// Makes a folder whose files `fill` writes. It stands for all that the watched work has seen.
    pub fn publish(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Folder> {
        let folder = disk::publish(fill)?;
        Ok(self.hold(folder, Inputs::so_far()))
    }

    /// Reports to the watched work that a run has seen these.
    pub fn report(&self, seen: impl IntoIterator<Item = Input>) {
        let cache = cache_dir();
        let (stored, mut list): (Vec<Input>, Vec<Input>) =
            seen.into_iter().partition(|input| input.path().starts_with(cache));
        // A folder of the store never changes, and stands for what it was made from.
        for input in stored {
            let folders = lock(&self.folders);
            input.path().ancestors().filter_map(|it| folders.get(it)).for_each(Inputs::report);
            list.extend(input.in_original(cache));
        }
        list.sort();
        list.dedup();
        let round = self.round();
        let dependency = round.reported.get(Digest::of(&list), || {
            let list = round.snapshot.condensed(&list);
            let name = Digest::of(&list);
            if disk::read::<Vec<Input>>(name).is_none() {
                disk::write(name, &list);
            }
            Some(Dependency { list: name, state: round.snapshot.state_of(&list)? })
        });
        match dependency {
            Some(dependency) => Inputs::of(dependency).report(),
            None => distrust(),
        }
    }

    /// Every path outside the store that the runs of [watched](watch) work found, and some at which
    /// nothing was. It is `None` unless all of those runs were recorded, and ended normally.
    pub fn paths_seen(&self, inputs: &Inputs) -> Option<BTreeSet<PathBuf>> {
        let mut paths = BTreeSet::new();
        for Dependency { list, .. } in &inputs.dependencies {
            for input in disk::read::<Vec<Input>>(*list)? {
                let (Input::Examined(path) | Input::Opened(path)) = input else { return None };
                paths.insert(path.into());
            }
        }
        (!inputs.is_doubtful).then_some(paths)
    }

    /// Does `work`, and returns the files below `root` that its recorded runs looked up.
    pub fn files_read<T>(&self, root: &Path, work: impl FnOnce() -> T) -> (T, BTreeSet<PathBuf>) {
        let (value, inputs) = watch(work);
        let lists = inputs.dependencies.iter().filter_map(|it| disk::read::<Vec<Input>>(it.list));
        let recorded = lists.flatten().filter(|input| !matches!(input, Input::Tree { .. }));
        let is_own = |path: &PathBuf| {
            path.strip_prefix(root).is_ok_and(|below| !below.iter().any(super::text::is_junk))
        };
        let paths = recorded.flat_map(|input| input.path().canonicalize());
        (value, paths.filter(|path| is_own(path) && path.is_file()).collect())
    }

    fn hold(&self, folder: Folder, inputs: Inputs) -> Folder {
        lock(&self.folders).insert(folder.files.clone(), inputs);
        folder
    }

    fn round(&self) -> Arc<Round> {
        Arc::clone(&lock(&self.current))
    }
}

/// The record of a folder holds its name.
struct Made<E>(Result<Folder, E>);

impl<E: Serialize> Serialize for Made<E> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.as_ref().map(|folder| folder.name).serialize(to)
    }
}
