//! The launcher process.
//!
//! It is two processes. The supervisor enters the sandbox's namespaces, forks the server, and
//! removes the home folder when that ends. The server starts and watches programs. Both end when
//! minos closes the socket or dies.

mod meter;
mod watch;

use std::ffi::{CStr, CString, OsString};
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{io, panic};

use anyhow::{Context, Result};
use rustix::process::{Pid, WaitOptions};
use serde::Serialize;

use super::channel::{Channel, stay_awake_for};
use super::os::{Jail, Supervisor};
use super::protocol::{Confinement, Layout, Message, Reply, Setup};
use super::request::USER_NAME;
use super::{limits, os, scratch};

/// The only argument of a launcher.
const ARGUMENT: &str = "__launcher";

/// Serves as a launcher if this process was started as one. `main` must call this first.
pub fn serve_if_launcher() -> Option<ExitCode> {
    let wanted = std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT);
    wanted.then(|| if supervise().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Starts a launcher as this program's executable, with `channel` as its standard input.
pub fn execute(channel: Channel, confinement: Confinement) -> io::Result<Pid> {
    let is_passed_on =
        |(name, _): &(OsString, _)| confinement == Confinement::None || name == "LD_LIBRARY_PATH";
    let started = Command::new(os::own_executable()?)
        .arg(ARGUMENT)
        .env_clear()
        .envs(std::env::vars_os().filter(is_passed_on))
        .stdin(OwnedFd::from(channel))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    started.map(|child| Pid::from_child(&child))
}

/// Starts a launcher as a copy of this process where that is safe, which saves loading the executable
/// again. It keeps this process's memory alive, so it suits only a command that has just begun.
pub fn fork(channel: Channel, confinement: Confinement) -> io::Result<Pid> {
    if !os::can_fork() {
        return execute(channel, confinement);
    }
    let null = File::options().write(true).open("/dev/null")?;
    // SAFETY: with one thread, the child may go on as usual. It never returns, so it drops nothing
    // that owns a descriptor.
    unsafe {
        match libc::fork() {
            ..0 => Err(io::Error::last_os_error()),
            0 => {
                os::hide_arguments_and_name();
                let streams = [(channel.as_fd(), 0), (null.as_fd(), 1), (null.as_fd(), 2)];
                let is_set = streams.iter().all(|(fd, to)| libc::dup2(fd.as_raw_fd(), *to) >= 0);
                let served = is_set && panic::catch_unwind(supervise).is_ok_and(|it| it.is_ok());
                libc::_exit((!served).into())
            }
            child => Ok(Pid::from_raw_unchecked(child)),
        }
    }
}

fn supervise() -> Result<()> {
    // SAFETY: a new launcher uses no descriptor or signal handler from before.
    unsafe { os::forget_caller() };
    limits::forbid_core_dumps();
    let channel = Channel::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (setup, _): (Setup, _) = channel.receive()?;
    // Away from the terminal's signals and from a kill of minos's process group.
    rustix::process::setsid()?;
    let ended = fork_server(&channel, &setup);
    scratch::remove(Path::new(&setup.home));
    ended.or_else(|error| reply::<()>(&channel, Err(error), None))
}

fn fork_server(channel: &Channel, setup: &Setup) -> Result<()> {
    let signals = catch_signals()?;
    let supervisor = Supervisor::enter(setup)?;
    let (to_server, to_supervisor) = Channel::pair()?;
    // SAFETY: this process has one thread, so the child may go on as usual.
    let forked = unsafe { libc::fork() };
    anyhow::ensure!(forked >= 0, "cannot fork: {}", io::Error::last_os_error());
    let Some(server) = Pid::from_raw(forked) else {
        drop(to_server);
        let served = match supervisor.into_jail(to_supervisor) {
            Ok(jail) => serve(channel, setup, jail, &signals),
            Err(error) => reply::<()>(channel, Err(error), None),
        };
        // SAFETY: ends the forked child at once, leaving the clean-up to the supervisor.
        unsafe { libc::_exit(served.is_err().into()) }
    };
    drop(to_supervisor);
    supervisor.assist(&to_server, server);
    rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(server), WaitOptions::empty()))?;
    Ok(())
}

/// Returns a socket that becomes readable when a child ends. Catching the other signals keeps
/// the launcher alive to clean up, and unlike ignoring them is not inherited by a program.
fn catch_signals() -> Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    reader.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(libc::SIGCHLD, writer)?;
    extern "C" fn pass_over(_: i32) {}
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGPIPE] {
        // In a forked launcher, `signal_hook` would take its handlers to be installed still.
        // SAFETY: an empty function is safe as a signal handler.
        unsafe { libc::signal(signal, pass_over as *const () as libc::sighandler_t) };
    }
    // SAFETY: a zeroed set is valid for `sigemptyset`, and both pointers outlive the calls.
    unsafe {
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&raw mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const none, std::ptr::null_mut());
    }
    Ok(reader)
}

fn serve(channel: &Channel, setup: &Setup, mut jail: Jail, signals: &UnixStream) -> Result<()> {
    reply(channel, Ok((jail.enforced(), jail.can_record())), None)?;
    if let Err(error) = jail.get_ready() {
        return reply::<()>(channel, Err(error), None);
    }
    let mut environment = Environment::default();
    while let Ok((request, mut fds)) = channel.wait().and_then(|()| channel.receive()) {
        match request {
            Message::Allow(access) => match jail.allow(&access) {
                Ok((layout, file_system)) => {
                    environment = Environment::base(setup.confinement, &layout);
                    reply(channel, Ok(layout), file_system)?;
                }
                Err(error) => reply::<()>(channel, Err(error), None)?,
            },
            Message::Move { core } => jail.move_to(core),
            Message::Renew => match jail.renew() {
                Ok(view) => reply(channel, Ok(()), view)?,
                Err(error) => reply::<()>(channel, Err(error), None)?,
            },
            Message::Run(job) => {
                let env = environment.with(&job.env);
                let ended = watch::run(&mut jail, &job, &env, &mut fds, channel, signals);
                // The pipes close after the reply, so that minos is woken only once.
                reply(channel, ended, None)?;
                drop(fds);
                if job.is_eager {
                    stay_awake_for(channel)?;
                }
            }
            // The run that these were meant for has ended.
            Message::Stop | Message::Probe { .. } => {}
        }
    }
    Ok(())
}

fn reply<T: Serialize>(channel: &Channel, result: Result<T>, fd: Option<OwnedFd>) -> Result<()> {
    let reply: Reply<T> = result.map_err(|error| format!("{error:#}"));
    channel.send(&reply, fd.as_ref().map(AsFd::as_fd).as_slice()).context("minos has gone")
}

const PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The variables that a program starts with, each as `NAME=VALUE`.
#[derive(Default)]
pub struct Environment(Vec<CString>);

impl Environment {
    /// A minimal one, or with no sandbox the caller's.
    pub fn base(confinement: Confinement, layout: &Layout) -> Self {
        let variables: Vec<(OsString, OsString)> = match confinement {
            Confinement::None => std::env::vars_os().collect(),
            _ => vec![
                ("PATH".into(), PATH.into()),
                ("LANG".into(), "C.UTF-8".into()),
                ("USER".into(), USER_NAME.into()),
                ("LOGNAME".into(), USER_NAME.into()),
                ("HOME".into(), layout.work.clone()),
                ("TMPDIR".into(), layout.temporary.clone()),
            ],
        };
        let joined = variables
            .iter()
            .map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes()].concat());
        Self(joined.filter_map(|bytes| CString::new(bytes).ok()).collect())
    }

    /// Of variables with one name, the last in `own` counts.
    pub fn with<'a>(&'a self, own: &'a [CString]) -> Vec<&'a CStr> {
        let mut all: Vec<&CStr> = self.0.iter().map(CString::as_c_str).collect();
        for variable in own {
            all.retain(|other| name(other) != name(variable));
            all.push(variable);
        }
        all
    }
}

fn name(variable: &CStr) -> Option<&[u8]> {
    variable.to_bytes().split(|&byte| byte == b'=').next()
}
