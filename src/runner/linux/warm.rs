//! Warm starts: the runs of a Python script are forked from an interpreter that has started, and that
//! has not yet opened the script.
//!
//! The interpreter is started as a run would be, inside the same sandbox, and `warm.py` holds it. Its
//! first message is the microseconds and KiB that it took to start. A request has the three standard streams
//! and the script's arguments, each after a NUL. It answers with the id of the run, and at the end
//! with the run's wait status, microseconds and peak KiB.

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::io::retry_on_intr;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};
use rustix::process::{self, Pid, Signal, WaitOptions};

use crate::base::store::Input;
use crate::base::units::KIB;
use crate::runner::channel::wait_for;
use crate::runner::protocol::Job;
use crate::runner::sample::Ended;

const HOOK: &str = include_str!("warm.py");
const HOOK_FOLDER: &str = ".minos-warm";
const PATH_VARIABLE: &[u8] = b"PYTHONPATH=";
/// `warm.py` reads no more.
const LONGEST_REQUEST: usize = 1 << 16;
/// The interpreter has a run's limit on CPU time too, of at least three seconds, and its forks use
/// that up. So it is replaced long before.
const MOST_RUNS: usize = 250;
/// An interpreter that takes longer to start is given up, and runs start cold.
const PATIENCE: Duration = Duration::from_secs(10);

/// A launcher's interpreter, and what decides whether the next run is forked from one.
#[derive(Default)]
pub struct Warm {
    /// Whether a run can be kept from signalling the interpreter that it was forked from.
    pub(super) is_allowed: bool,
    /// There is none in a view of the project, which is mounted anew for each run.
    pub(super) temporary: Option<Temporary>,
    /// While there is one, the current run was forked from it.
    pub(super) interpreter: Option<Interpreter>,
    /// What it looked up as it started. That counts for each of its runs, even one that ends it.
    pub(super) seen_at_start: Vec<Input>,
    /// How the last run started, if it was a Python script's.
    last: Option<Start>,
    /// Whether no interpreter can serve that start.
    is_refused: bool,
}

impl Warm {
    /// A script's first run starts cold, so that a single run never pays for an interpreter.
    pub(super) fn takes(&mut self, job: &Job) -> bool {
        let start = Start::of(job).filter(|_| self.is_allowed && self.temporary.is_some());
        if start.is_none() || start != self.last {
            self.reset();
            self.last = start;
            return false;
        }
        if self.interpreter.as_ref().is_some_and(|it| it.runs >= MOST_RUNS) {
            self.end();
        }
        !self.is_refused
    }

    /// `spawn` starts a process with these words, variables and descriptors.
    pub(super) fn start(
        &mut self,
        env: &[&CStr],
        ruleset: Option<OwnedFd>,
        spawn: impl FnOnce(&[CString], &[&CStr], &[OwnedFd]) -> Option<Pid>,
    ) {
        self.end();
        if let (Some(start), Some(temporary)) = (&self.last, &self.temporary) {
            self.interpreter =
                Interpreter::start(start, env, temporary, ruleset, spawn).unwrap_or(None);
        }
    }

    /// Returns the process of a new run. Without one, this run and those like it start cold.
    pub(super) fn fork(&mut self, job: &Job, streams: &[OwnedFd; 3]) -> Option<Pid> {
        let leader = self.interpreter.as_mut().and_then(|it| it.fork(job, streams));
        if leader.is_none() {
            self.end();
            self.is_refused = true;
        }
        leader
    }

    pub(super) fn end(&mut self) {
        self.interpreter.take().into_iter().for_each(Interpreter::end);
        self.seen_at_start.clear();
    }

    pub(super) fn reset(&mut self) {
        self.end();
        (self.last, self.is_refused) = (None, false);
    }

    pub(super) fn pid(&self) -> Option<Pid> {
        self.interpreter.as_ref().map(|it| it.pid)
    }

    /// What the current run is charged for the start of the interpreter that it was forked from.
    pub fn start_up(&self) -> Duration {
        self.interpreter.as_ref().map(|it| it.start_up).unwrap_or_default()
    }

    /// Becomes readable when a run that was forked from an interpreter has ended.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.interpreter.as_ref().map(|it| it.socket.as_fd())
    }

    /// How such a run has ended, if it has. Its process is the interpreter's child and not the launcher's.
    pub fn ended(&self) -> Option<Ended> {
        let interpreter = self.interpreter.as_ref()?;
        let [status, microseconds, kib] = interpreter.receive(Duration::ZERO)?;
        let (cpu, peak_memory) =
            (Duration::from_micros(microseconds), interpreter.resident.max(kib * KIB));
        Some(Ended { status: status as i32, cpu, peak_memory })
    }

    /// Notes that a child has been reaped, and returns whether it was the interpreter.
    pub fn has_lost(&mut self, child: i32) -> bool {
        self.interpreter.take_if(|it| it.pid.as_raw_pid() == child).is_some()
    }
}

/// All that must be equal for two runs to be forked from one interpreter.
#[derive(PartialEq, Eq)]
struct Start {
    words: Vec<CString>,
    env: Vec<CString>,
    limits: (Duration, u64),
    in_dialogue: bool,
}

impl Start {
    fn of(job: &Job) -> Option<Self> {
        let words = job.argv.get(..=job.warm_args.filter(|_| job.probe.is_none())?)?;
        Some(Self {
            words: [&job.program, &job.folder].into_iter().chain(words).cloned().collect(),
            env: job.env.clone(),
            limits: (job.bounds.cpu, job.bounds.memory),
            in_dialogue: job.in_dialogue,
        })
    }

    fn argv(&self) -> &[CString] {
        &self.words[2..]
    }
}

/// The temporary folder of a launcher's programs.
pub struct Temporary {
    /// Its path for the launcher.
    pub outer: PathBuf,
    /// Its path for a program.
    pub inner: PathBuf,
}

pub struct Interpreter {
    pid: Pid,
    /// What it took to start, which each run is charged.
    start_up: Duration,
    /// Its resident bytes. A fork maps the code that it shares only once it runs that.
    resident: u64,
    socket: OwnedFd,
    own_words: usize,
    runs: usize,
}

impl Interpreter {
    /// There is no interpreter where the process cannot serve, or where starting it prints something
    /// that each run should print.
    fn start(
        start: &Start,
        env: &[&CStr],
        temporary: &Temporary,
        ruleset: Option<OwnedFd>,
        spawn: impl FnOnce(&[CString], &[&CStr], &[OwnedFd]) -> Option<Pid>,
    ) -> io::Result<Option<Self>> {
        let folder = temporary.outer.join(HOOK_FOLDER);
        fs::create_dir(&folder)?;
        let started = (|| {
            let hook = folder.join("sitecustomize.py");
            fs::write(&hook, HOOK)?;
            let path = path_with(&temporary.inner.join(HOOK_FOLDER), env)?;
            let others = env.iter().filter(|it| !it.to_bytes().starts_with(PATH_VARIABLE));
            let env = Vec::from_iter(others.copied().chain([&*path]));

            // Python notes at its start whether each stream is a file or a pipe.
            let input: OwnedFd =
                if start.in_dialogue { io::pipe()?.0.into() } else { File::open(&hook)?.into() };
            let (printed, output) = io::pipe()?;
            let (socket, theirs) = net::socketpair(
                AddressFamily::UNIX,
                SocketType::SEQPACKET,
                SocketFlags::CLOEXEC,
                None,
            )?;
            let ruleset = ruleset.map_or_else(|| input.try_clone(), Ok)?;
            let fds = [input, output.try_clone()?.into(), output.into(), theirs, ruleset];
            let Some(pid) = spawn(start.argv(), &env, &fds) else { return Ok(None) };
            drop(fds);

            let (own_words, start_up) = (start.argv().len(), Duration::ZERO);
            let new = Self { pid, start_up, resident: 0, socket, own_words, runs: 0 };
            match (new.receive(PATIENCE), rustix::io::ioctl_fionread(&printed)) {
                (Some([microseconds, kib]), Ok(0)) => {
                    let start_up = Duration::from_micros(microseconds);
                    Ok(Some(Self { start_up, resident: kib * KIB, ..new }))
                }
                _ => {
                    new.end();
                    Ok(None)
                }
            }
        })();
        let _ = fs::remove_dir_all(folder);
        started
    }

    fn fork(&mut self, job: &Job, streams: &[OwnedFd; 3]) -> Option<Pid> {
        self.runs += 1;
        let mut request = b"run".to_vec();
        for argument in &job.argv[self.own_words..] {
            request.push(0);
            request.extend(argument.as_bytes());
        }
        (request.len() <= LONGEST_REQUEST).then_some(())?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut ancillary = net::SendAncillaryBuffer::new(&mut space);
        let fds = streams.each_ref().map(AsFd::as_fd);
        ancillary.push(net::SendAncillaryMessage::ScmRights(&fds));
        let bytes = [IoSlice::new(&request)];
        retry_on_intr(|| net::sendmsg(&self.socket, &bytes, &mut ancillary, SendFlags::NOSIGNAL))
            .ok()?;
        // The run may have begun, so only the interpreter's end can show that it has not.
        let [pid] = self.receive(Duration::MAX)?;
        Pid::from_raw(pid as i32)
    }

    /// Signals the interpreter, and any process of a run that is still in its group.
    pub fn kill(&mut self) {
        self.runs = MOST_RUNS;
        let _ = process::kill_process_group(self.pid, Signal::KILL);
    }

    /// Nothing else may have reaped it.
    fn end(mut self) {
        self.kill();
        let _ = retry_on_intr(|| process::waitpid(Some(self.pid), WaitOptions::empty()));
    }

    fn receive<const N: usize>(&self, patience: Duration) -> Option<[u64; N]> {
        let (started, mut message) = (Instant::now(), [0; 64]);
        loop {
            match net::recv(&self.socket, &mut message, RecvFlags::DONTWAIT) {
                Ok((length, _)) => {
                    let words = str::from_utf8(&message[..length]).ok()?.split(' ');
                    let numbers: Option<Vec<u64>> = words.map(|word| word.parse().ok()).collect();
                    return numbers?.try_into().ok();
                }
                Err(rustix::io::Errno::AGAIN) => {
                    let left =
                        patience.checked_sub(started.elapsed()).filter(|it| !it.is_zero())?;
                    wait_for(&mut [PollFd::new(&self.socket, PollFlags::IN)], Some(left)).ok()?;
                }
                Err(_) => return None,
            }
        }
    }
}

/// The variable that has Python look in `folder` before the folders that `env` names.
fn path_with(folder: &Path, env: &[&CStr]) -> io::Result<CString> {
    let others = env.iter().find_map(|it| it.to_bytes().strip_prefix(PATH_VARIABLE));
    let folders = Vec::from_iter([folder.as_os_str().as_bytes()].into_iter().chain(others));
    Ok(CString::new([PATH_VARIABLE, &folders.join(&b':')].concat())?)
}
