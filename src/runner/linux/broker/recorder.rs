//! Notes every path that a run looks up, whether or not anything is there.
//!
//! It also makes the entries of mirrored folders appear in the working folder. Each is linked when
//! it is first looked up, so a folder of any size costs nothing.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::caller::Caller;
use crate::base::store::Input;
use crate::base::text::paths::looks_like_case;
use crate::runner::os::grants::{self, MAX_LINKS};
use crate::runner::os::seccomp::{LOOKUPS, Lookup, Purpose};
use crate::runner::request::Mirror;

/// A run that looks up more paths counts as having seen all that it may read.
const MOST_PATHS: usize = 100_000;

/// What the server tells the recorder.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Holds for the runs that follow.
    Prepare { work: OsString, mirror: Mirror },
    /// The next run begins with no `execve`, since it is forked from an interpreter.
    Begin,
    /// The reply is what the run that has ended saw, or `None` where some of that was missed.
    Report,
    /// Nobody asks what the last run saw.
    Forget,
}

#[derive(Default)]
pub struct Recorder {
    /// Where the program's root lies in the paths that `/proc` gives.
    root: PathBuf,
    work: PathBuf,
    mirror: Mirror,
    run: Run,
}

#[derive(Default)]
struct Run {
    /// Until the first `execve`, the calls are the launcher's own.
    has_started: bool,
    has_gap: bool,
    seen: HashSet<Input>,
    /// The processes that have called `execve`, after which the kernel opens an interpreter itself.
    replaced: HashSet<u32>,
}

/// Whether this process may read the memory of its descendants, and let their calls go on.
pub fn is_possible() -> bool {
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let (probe, mut copy) = ([1], [0]);
    let own = super::caller::read_memory(std::process::id(), probe.as_ptr() as u64, &mut copy);
    super::super::sys::kernel_is_at_least(5, 5)
        && scope.trim().parse().unwrap_or(0) <= 1
        && own.is_ok()
}

impl Recorder {
    pub fn new(root: PathBuf) -> Self {
        Self { root, ..Self::default() }
    }

    pub fn prepare(&mut self, work: OsString, mirror: Mirror) {
        (self.work, self.mirror) = (work.into(), mirror);
    }

    pub fn begin(&mut self) {
        self.run.has_started = true;
    }

    pub fn report(&mut self) -> Option<Vec<Input>> {
        let Run { has_gap, seen, .. } = std::mem::take(&mut self.run);
        (!has_gap).then(|| seen.into_iter().collect())
    }

    pub fn note(&mut self, caller: &Caller) {
        let number = libc::c_long::from(caller.request.data.nr);
        let Some(lookup) = LOOKUPS.iter().find(|lookup| lookup.call == number) else { return };
        // The launcher's child is closed to the recorder, and the server knows what it starts.
        if self.run.has_started
            && let Err(error) = self.note_lookup(caller, lookup)
        {
            // The other errors are those of a bad argument, or of a caller that has been killed.
            self.run.has_gap |= error.kind() == io::ErrorKind::PermissionDenied;
        }
        if lookup.purpose == Purpose::Execute {
            self.run.has_started = true;
            self.run.replaced.insert(caller.request.pid);
        }
    }

    fn note_lookup(&mut self, caller: &Caller, lookup: &Lookup) -> io::Result<()> {
        let arguments = caller.request.data.args;
        if self.run.replaced.remove(&caller.request.pid) {
            let image = self.inner_path(&caller.in_proc("exe"))?;
            self.add(Input::Examined(image.into()));
        }
        let mut path = caller.path_at(arguments[lookup.path as usize])?;
        if path.is_relative() {
            let folder = if lookup.path == 0 { super::caller::CWD } else { arguments[0] };
            path = self.inner_path(&caller.locate(folder, Path::new("")))?.join(path);
        }
        let is_opened = lookup.purpose == Purpose::Open;
        let creates = is_opened && arguments[lookup.path as usize + 1] as i32 & libc::O_CREAT != 0;
        for _ in 0..MAX_LINKS {
            if !path.starts_with(&self.work) {
                self.add(if is_opened {
                    Input::Opened(path.into())
                } else {
                    Input::Examined(path.into())
                });
                break;
            }
            self.mirror_for(caller, &path, is_opened, creates);
            let Some(target) = self.through_first_link(caller, &path) else { break };
            path = target;
        }
        Ok(())
    }

    /// Links what a mirrored folder has under the first name of a path that the working folder lacks.
    fn mirror_for(&mut self, caller: &Caller, path: &Path, is_opened: bool, creates: bool) {
        let Mirror { folders, is_for_solution } = self.mirror.clone();
        let (Ok(below), [_, ..]) = (path.strip_prefix(&self.work), &folders[..]) else { return };
        let work = caller.locate(0, &self.work);
        if below.as_os_str().is_empty() && is_opened && !is_for_solution {
            for folder in folders {
                // A link fails where the name is taken already, and what is there then counts.
                for entry in grants::children(&folder) {
                    let _ = symlink(&entry, work.join(entry.file_name().unwrap_or_default()));
                }
                self.add(Input::Opened(folder.into()));
            }
            return;
        }
        let mut name = PathBuf::new();
        for part in below.components() {
            let Component::Normal(part) = part else { return };
            name.push(part);
            let link = work.join(&name);
            let mut originals = folders.iter().map(|folder| folder.join(&name));
            let found = link.symlink_metadata();
            if found.as_ref().is_ok_and(|found| found.is_dir()) {
                continue;
            } else if creates && name == below {
                // A mirrored folder is read-only, and the program may write its own file.
                if fs::read_link(&link).is_ok_and(|target| originals.any(|it| it == target)) {
                    let _ = fs::remove_file(link);
                }
            } else if found.is_err() && !(is_for_solution && looks_like_case(&name)) {
                for original in originals {
                    if original.exists() {
                        let _ = symlink(original, link);
                        break;
                    }
                    self.add(Input::Examined(original.into()));
                }
            }
            return;
        }
    }

    /// The same path with its first link resolved, or once it has left the working folder. `None`
    /// for one that names a file of the run's own.
    fn through_first_link(&self, caller: &Caller, path: &Path) -> Option<PathBuf> {
        let (mut place, mut rest) =
            (self.work.clone(), path.strip_prefix(&self.work).ok()?.components());
        let with_rest =
            |start: PathBuf, rest: std::path::Components| start.components().chain(rest).collect();
        while let Some(name) = rest.next() {
            if name == Component::ParentDir {
                place.pop();
                if !place.starts_with(&self.work) {
                    return Some(with_rest(place, rest));
                }
            } else if let Ok(target) = fs::read_link(caller.locate(0, &place.join(name))) {
                return Some(with_rest(place.join(target), rest));
            } else {
                place.push(name);
            }
        }
        None
    }

    /// What a link in `/proc` leads to, as the program would name it.
    fn inner_path(&self, link: &Path) -> io::Result<PathBuf> {
        let outer = fs::read_link(link)?;
        Ok(Path::new("/").join(outer.strip_prefix(&self.root).unwrap_or(&outer)))
    }

    fn add(&mut self, input: Input) {
        self.run.has_gap |= self.run.seen.len() >= MOST_PATHS;
        if !self.run.has_gap {
            self.run.seen.insert(input);
        }
    }
}
