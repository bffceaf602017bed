//! Finds a launcher's descendants in `/proc`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::Pid;

use super::grants::children;

/// `PF_FORKNOEXEC`
const NOT_YET_EXECUTED: u64 = 0x40;

/// A process as `/proc/PID/stat` describes it.
pub struct Status {
    pub pid: i32,
    pub parent: i32,
    pub started: u64,
    pub cpu: Duration,
    pub children_cpu: Duration,
    pub threads: u64,
    pub resident: u64,
    pub address_space: u64,
    /// Its folder in `/proc`, or that of a live thread if the first one has ended.
    pub folder: PathBuf,
    state: u8,
    flags: u64,
}

impl Status {
    fn read(folder: PathBuf) -> Option<Self> {
        let mut buffer = [0; 1024];
        let length = File::open(folder.join("stat")).ok()?.read(&mut buffer).ok()?;
        // The name in brackets is the program's to choose, and may hold anything.
        let line = &buffer[..length];
        let text = |bytes| str::from_utf8(bytes).ok();
        let pid = text(line.split(|&byte| byte == b' ').next()?)?.parse().ok()?;
        let fields: Vec<&str> =
            text(line.rsplit(|&byte| byte == b')').next()?)?.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 2)?.parse::<u64>().ok();
        let ticks = |user, system| {
            let ticks = field(user)? + field(system)?;
            Some(Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()))
        };
        Some(Self {
            pid,
            state: *fields.get(1)?.as_bytes().first()?,
            parent: field(4)? as i32,
            flags: field(9)?,
            cpu: ticks(14, 15)?,
            children_cpu: ticks(16, 17)?,
            threads: field(20)?,
            started: field(22)?,
            address_space: field(23)?,
            resident: field(24)? * rustix::param::page_size() as u64,
            folder,
        })
    }

    fn thread_statuses(&self) -> impl Iterator<Item = Status> + use<> {
        children(Path::new(&format!("/proc/{}/task", self.pid))).filter_map(Self::read)
    }

    /// A process whose first thread has ended shows no memory of its own.
    fn through_live_thread(self) -> Self {
        let is_headless = self.state == b'Z' && self.threads > 1;
        match is_headless
            .then(|| self.thread_statuses().find(|thread| thread.state != b'Z'))
            .flatten()
        {
            Some(Self { resident, address_space, folder, .. }) => {
                Self { resident, address_space, folder, ..self }
            }
            None => self,
        }
    }

    /// The state of each thread, as a letter of proc_pid_stat(5), and its folder in `/proc`.
    /// A thread is read only when it is reached.
    pub fn thread_states(&self) -> impl Iterator<Item = (u8, PathBuf)> {
        let only = (self.threads <= 1).then(|| (self.state, self.folder.clone()));
        let each = only.is_none().then(|| self.thread_statuses()).into_iter().flatten();
        only.into_iter().chain(each.map(|thread| (thread.state, thread.folder)))
    }

    /// Whether this is a child of `vfork`, whose memory is still its parent's.
    pub fn borrows_memory_of(&self, parent: &Status) -> bool {
        self.parent == parent.pid
            && self.flags & NOT_YET_EXECUTED != 0
            && (self.address_space, self.resident) == (parent.address_space, parent.resident)
    }
}

/// Whether a process with one thread is running or waits for a core.
pub fn is_runnable(pid: Pid) -> bool {
    Status::read(format!("/proc/{}", pid.as_raw_pid()).into()).is_some_and(|it| it.state == b'R')
}

/// The launcher adopts orphans, so all of a run's processes descend from it.
#[derive(Default)]
pub struct Tree {
    /// Processes older than the launcher, by id and inode, so that each is read only once.
    older: HashSet<(i32, u64)>,
    launcher_started: Option<u64>,
}

impl Tree {
    pub fn descendants(&mut self) -> io::Result<Vec<Status>> {
        let own = || Status::read("/proc/self".into()).map_or(0, |own| own.started);
        let launcher_started = *self.launcher_started.get_or_insert_with(own);
        let launcher = rustix::process::getpid().as_raw_pid();
        let mut candidates = Vec::new();
        for entry in fs::read_dir("/proc")?.flatten() {
            let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok()) else {
                continue;
            };
            if pid == launcher || self.older.contains(&(pid, entry.ino())) {
                continue;
            }
            match Status::read(entry.path()) {
                Some(status) if status.started < launcher_started => {
                    _ = self.older.insert((pid, entry.ino()))
                }
                status => candidates.extend(status),
            }
        }
        let mut family = HashSet::from([launcher]);
        let mut found = Vec::new();
        loop {
            let before = found.len();
            let is_family =
                |status: &mut Status| family.contains(&status.parent) && family.insert(status.pid);
            found.extend(candidates.extract_if(.., is_family).map(Status::through_live_thread));
            if found.len() == before {
                return Ok(found);
            }
        }
    }
}
