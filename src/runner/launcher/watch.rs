//! Supervises one run: starts it, stops it at its bounds, and leaves nothing running.

use std::ffi::CStr;
use std::fs::File;
use std::io::{Read, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, kill_process};

use super::meter::Meter;
use crate::runner::channel::{Channel, wait_for};
use crate::runner::os;
use crate::runner::os::Jail;
use crate::runner::outcome::{Exit, Outcome, Reading, Stop};
use crate::runner::protocol::{Event, Job, Message, Reply};
use crate::runner::sample::{Ended, Sample, TICK};

/// Sampling a large tree is slowed down to take at most a fifth of a core.
const TICK_PER_SAMPLE_TIME: u32 = 4;
const MAX_TICK: Duration = Duration::from_millis(50);

/// What waiting for a run's processes has told so far.
#[derive(Default)]
struct Reaped {
    exit: Option<Exit>,
    cpu: Duration,
    peak_memory: u64,
    none_left: bool,
}

impl Reaped {
    fn add(&mut self, Ended { status, cpu, peak_memory }: Ended, is_leader: bool) {
        self.cpu += cpu;
        self.peak_memory = self.peak_memory.max(peak_memory);
        if is_leader && self.exit.is_none() {
            self.exit = Some(match libc::WIFEXITED(status) {
                true => Exit::Code(libc::WEXITSTATUS(status)),
                false => Exit::Signal(libc::WTERMSIG(status)),
            });
        }
    }
}

/// Takes the three standard streams, and leaves in `streams` those that it held to the end.
pub fn run(
    jail: &mut Jail,
    job: &Job,
    env: &[&CStr],
    streams: &mut Vec<OwnedFd>,
    channel: &Channel,
    signals: &UnixStream,
) -> Result<Event> {
    let all = streams.first_chunk().context("too many files are open; lower --jobs")?;
    let started = Instant::now();
    let leader = match jail.spawn(job, env, all, signals.as_fd())? {
        Ok(leader) => leader,
        Err(errno) => {
            let outcome = Outcome::unmeasured(Exit::NotStarted(errno));
            return Ok(Event::Ended { outcome, starved: false, seen: jail.seen(job)? });
        }
    };
    let input = job.probe.filter(|_| !job.in_dialogue).and_then(|_| streams[0].try_clone().ok());
    // The outputs show when a pipe is full, but a dialogue must see a side close its streams.
    if job.in_dialogue {
        streams.clear();
    }
    let reaped = Reaped { cpu: jail.warm.start_up(), ..Reaped::default() };
    let mut watch = Watch {
        jail,
        job,
        leader,
        started,
        signals,
        outputs: streams.get(1..).unwrap_or_default(),
        meter: Meter::default(),
        reaped,
        starved: false,
        input: input.map(File::from),
        interrupted: None,
    };
    let stopped = watch.until_end(channel);
    let wall = started.elapsed();
    watch.end_all()?;
    let Watch { mut meter, reaped, starved, interrupted, .. } = watch;
    meter.cpu = meter.cpu.max(reaped.cpu);
    meter.peak_memory = meter.peak_memory.max(reaped.peak_memory);
    let outcome = Outcome {
        reading: interrupted.map(|(_, reading)| reading),
        stopped: interrupted
            .map(|(stop, _)| stop)
            .or(stopped?)
            .or_else(|| meter.passed(&job.bounds, Duration::ZERO)),
        cpu: meter.cpu,
        wall,
        idle: meter.idle,
        memory: meter.peak_memory,
        ..Outcome::unmeasured(reaped.exit.unwrap_or(Exit::Signal(libc::SIGKILL)))
    };
    Ok(Event::Ended { outcome, starved, seen: jail.seen(job)? })
}

struct Watch<'a> {
    jail: &'a mut Jail,
    job: &'a Job,
    leader: Pid,
    started: Instant,
    signals: &'a UnixStream,
    /// The writing ends of the program's output pipes.
    outputs: &'a [OwnedFd],
    meter: Meter,
    reaped: Reaped,
    starved: bool,
    /// The standard input of a run with a probe.
    input: Option<File>,
    /// Set once a run with a probe has passed a bound on time.
    interrupted: Option<(Stop, Reading)>,
}

impl Watch<'_> {
    /// Returns when the first process ends, or with the reason why it must.
    fn until_end(&mut self, channel: &Channel) -> Result<Option<Stop>> {
        let tick = if self.job.is_build { MAX_TICK } else { TICK };
        let mut next_sample = self.started + tick;
        let mut bounds = self.job.bounds;
        loop {
            let watched =
                [channel.as_fd(), self.signals.as_fd()].into_iter().chain(self.jail.warm.fd());
            let mut fds =
                Vec::from_iter(watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)));
            wait_for(&mut fds, Some(next_sample.saturating_duration_since(Instant::now())))?;
            let has_request = !fds[0].revents().is_empty();
            self.reap()?;
            if self.reaped.exit.is_some() || self.reaped.none_left {
                return Ok(None);
            }
            if has_request {
                // Anything else is a request to stop, or means that minos has gone.
                let Ok((Message::Probe { charge }, _)) = channel.receive() else {
                    return Ok(Some(Stop::Asked));
                };
                self.meter.idle += charge;
            }
            let now = Instant::now();
            if has_request || now >= next_sample {
                let wall = now - self.started;
                let sample = self.sample(wall)?;
                if let Some(stop) = self.meter.passed(&bounds, wall).or(sample.excess) {
                    let (Some(probe), Stop::Cpu | Stop::Wall, None) =
                        (self.job.probe, stop, self.interrupted)
                    else {
                        return Ok(Some(stop));
                    };
                    let reading = interrupt(self.leader, probe.signal, self.input.as_ref());
                    self.interrupted = Some((stop, reading));
                    bounds.cpu += TIME_TO_ANSWER;
                    bounds.wall += TIME_TO_ANSWER;
                }
                if self.meter.is_starved(&self.job.bounds) {
                    self.starved = true;
                    return Ok(Some(Stop::Asked));
                }
                if has_request {
                    channel.send(&Reply::Ok(Event::Activity(sample.activity)), &[])?;
                }
                next_sample =
                    Instant::now() + (now.elapsed() * TICK_PER_SAMPLE_TIME).clamp(tick, MAX_TICK);
            }
        }
    }

    fn sample(&mut self, wall: Duration) -> Result<Sample> {
        // A pipe may fill or be drained while the processes are read, so it is tested twice.
        let was_excused = self.job.in_dialogue || self.waits_for_minos()?;
        // To measure several processes exactly is slow, and a build needs that only at its limit.
        let known_peak =
            if self.job.is_build { self.job.bounds.memory } else { self.meter.peak_memory };
        let sample = self.jail.sample(self.leader, known_peak)?;
        let excused = was_excused || self.waits_for_minos()?;
        self.meter.record(&sample, wall, self.reaped.cpu, excused);
        Ok(sample)
    }

    /// Whether an output pipe is full, as it is when minos is slow, starved or stopped.
    fn waits_for_minos(&self) -> io::Result<bool> {
        let mut fds: Vec<_> =
            self.outputs.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT)).collect();
        wait_for(&mut fds, Some(Duration::ZERO))?;
        Ok(fds.iter().any(|fd| fd.revents().is_empty()))
    }

    fn end_all(&mut self) -> Result<()> {
        while !self.reaped.none_left {
            self.jail.kill_all(self.leader);
            wait_for(&mut [PollFd::new(self.signals, PollFlags::IN)], Some(TICK))?;
            self.reap()?;
        }
        Ok(())
    }

    fn reap(&mut self) -> io::Result<()> {
        // The bytes only wake the launcher; having none to read is fine.
        let _ = (&mut self.signals).read(&mut [0; 256]);
        self.jail.warm.ended().into_iter().for_each(|ended| self.reaped.add(ended, true));
        self.reaped.none_left = match (self.reap_among(-1, 0)?, self.reaped.exit) {
            (true, Some(_)) => true,
            // An orphan gets the usual exit signal when it is adopted, so only the leader may lack it.
            (true, None) => self.reap_among(self.leader.as_raw_pid(), os::ANY_CHILD)?,
            (false, Some(_)) => self.jail.is_idle_and_warm()?,
            (false, None) => false,
        };
        Ok(())
    }

    /// Returns whether there are no more such children.
    fn reap_among(&mut self, whom: i32, kinds: i32) -> io::Result<bool> {
        loop {
            let mut status = 0;
            // SAFETY: `rusage` is plain numbers, for which zero is valid.
            let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
            // SAFETY: both pointers are to locals that outlive the call.
            let pid = unsafe {
                libc::wait4(whom, &raw mut status, libc::WNOHANG | kinds, &raw mut usage)
            };
            if pid == 0 {
                return Ok(false);
            }
            if pid < 0 {
                let error = io::Error::last_os_error();
                return if error.raw_os_error() == Some(libc::ECHILD) {
                    Ok(true)
                } else {
                    Err(error)
                };
            }
            if !self.jail.warm.has_lost(pid) {
                let cpu = duration(usage.ru_utime) + duration(usage.ru_stime);
                let peak_memory = usage.ru_maxrss as u64 * os::MAX_RSS_UNIT;
                self.reaped
                    .add(Ended { status, cpu, peak_memory }, pid == self.leader.as_raw_pid());
            }
        }
    }
}

fn duration(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}

/// The further time in which it may print its stack.
pub const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

/// Asks a program that has run out of time where it is. This notes how far it has read, and then
/// sends the signal. `input` shares the program's offset.
fn interrupt(leader: Pid, signal: i32, input: Option<&File>) -> Reading {
    let is_at_end = input.is_some_and(|mut file| {
        let length = file.metadata().map(|about| about.len());
        file.stream_position().is_ok_and(|offset| length.is_ok_and(|length| offset >= length))
    });
    let counts = fs::read_to_string(format!("/proc/{}/io", leader.as_raw_pid()));
    let calls = counts.ok().and_then(|counts| {
        counts.lines().find_map(|line| line.strip_prefix("syscr: "))?.parse().ok()
    });
    if let Some(signal) = Signal::from_named_raw(signal) {
        // It may have ended meanwhile.
        let _ = kill_process(leader, signal);
    }
    Reading { is_at_end, calls: calls.unwrap_or(0) }
}
