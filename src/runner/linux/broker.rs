//! With no namespaces, makes a few file calls on a program's behalf.
//!
//! Landlock does not cover modes and times, so the broker changes them, and only inside the
//! launcher's home. There is no private `/tmp` either, so the files that `tmpfile`, `mkstemp` and
//! `sem_open` make in shared folders go to the program's own temporary folder.
//!
//! Every decision is made on the broker's own copy of the arguments. A call that it passes back
//! to the kernel is one that Landlock guards.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};

use super::{checked, path_of};
use crate::runner::channel::{Channel, wait_for};
use crate::runner::scratch;

const SHARED_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

enum Answer {
    Done,
    /// A file that was opened for the program, and whether it closes on `exec`.
    Opened(OwnedFd, bool),
    LeftToKernel,
}

/// Answers requests until the server has gone.
pub fn serve(listener: &OwnedFd, server: &Channel, home: &Path) -> io::Result<()> {
    loop {
        let mut fds = [PollFd::new(listener, PollFlags::IN), PollFd::new(server, PollFlags::IN)];
        wait_for(&mut fds, None)?;
        if !fds[1].revents().is_empty() {
            return Ok(());
        }
        if fds[0].revents().contains(PollFlags::IN) {
            // This fails when the caller was killed meanwhile, and then nobody waits for an answer.
            let _ = answer_one(listener, home);
        }
    }
}

fn answer_one(listener: &OwnedFd, home: &Path) -> io::Result<()> {
    // SAFETY: the structure is plain numbers, and the kernel wants it zeroed.
    let mut request: libc::seccomp_notif = unsafe { std::mem::zeroed() };
    control(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request)?;
    let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error: 0, flags: 0 };
    let answered = Call { request: &request, home }.answer().and_then(|answer| match answer {
        Answer::Done => Ok(0),
        Answer::Opened(file, close_on_exec) => {
            let mut gift = libc::seccomp_notif_addfd {
                id: request.id,
                flags: 0,
                srcfd: file.as_raw_fd() as u32,
                newfd: 0,
                newfd_flags: if close_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
            };
            control(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift)
        }
        Answer::LeftToKernel => {
            response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
            Ok(0)
        }
    });
    match answered {
        Ok(value) => response.val = value,
        Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    control(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response).map(drop)
}

fn control<T>(listener: &OwnedFd, request: libc::Ioctl, argument: &mut T) -> io::Result<i64> {
    // SAFETY: each caller passes the structure that its request reads or fills.
    checked(
        unsafe { libc::ioctl(listener.as_raw_fd(), request, std::ptr::from_mut(argument)) }.into(),
    )
}

struct Call<'a> {
    request: &'a libc::seccomp_notif,
    home: &'a Path,
}

impl Call<'_> {
    fn answer(&self) -> io::Result<Answer> {
        let [a, b, c, d, ..] = self.request.data.args;
        match libc::c_long::from(self.request.data.nr) {
            libc::SYS_fchmod => change_mode(&self.own_file(a, 0, false)?, b),
            libc::SYS_fchmodat => change_mode(&self.own_file(a, b, false)?, c),
            libc::SYS_utimensat => {
                let link_itself = d as i32 & libc::AT_SYMLINK_NOFOLLOW != 0;
                self.change_times(&self.own_file(a, b, link_itself)?, c)
            }
            libc::SYS_openat => self.open(b, c, d),
            libc::SYS_linkat => self.link(b, d),
            libc::SYS_unlinkat if c == 0 => self.unlink(b),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => change_mode(&self.own_file(libc::AT_FDCWD as u64, a, false)?, b),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => self.open(a, b, c),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => self.link(a, b),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink => self.unlink(a),
            _ => Ok(Answer::LeftToKernel),
        }
    }

    fn about_caller(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.request.pid).into()
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(self.about_caller("mem"))?.read_at(buffer, address)
    }

    fn path_at(&self, address: u64) -> io::Result<PathBuf> {
        let mut buffer = [0; libc::PATH_MAX as usize];
        let length = self.read(address, &mut buffer)?;
        let text = CStr::from_bytes_until_nul(&buffer[..length]).map_err(io::Error::other)?;
        Ok(OsStr::from_bytes(text.to_bytes()).into())
    }

    /// Pins the file that a descriptor and a path name, and refuses one outside the home.
    fn own_file(&self, folder: u64, path_address: u64, link_itself: bool) -> io::Result<OwnedFd> {
        let mut path = match folder as i32 {
            libc::AT_FDCWD => self.about_caller("cwd"),
            fd => self.about_caller(&format!("fd/{fd}")),
        };
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        if path_address != 0 {
            path.push(self.path_at(path_address)?);
            flags.set(OFlags::NOFOLLOW, link_itself);
        }
        let file = rustix::fs::open(path, flags, Mode::empty())?;
        let real = fs::read_link(path_of(&file))?;
        let is_own = real.starts_with(self.home) && real != self.home;
        is_own.then_some(file).ok_or_else(|| io::Error::from_raw_os_error(libc::EPERM))
    }

    fn change_times(&self, file: &OwnedFd, address: u64) -> io::Result<Answer> {
        let mut words = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW].map(i64::to_ne_bytes);
        if address != 0 {
            self.read(address, words.as_flattened_mut())?;
        }
        let [a, b, c, d] = words.map(i64::from_ne_bytes);
        let time = |tv_sec, tv_nsec| rustix::fs::Timespec { tv_sec, tv_nsec };
        let times =
            rustix::fs::Timestamps { last_access: time(a, b), last_modification: time(c, d) };
        rustix::fs::utimensat(CWD, path_of(file), &times, AtFlags::empty())?;
        Ok(Answer::Done)
    }

    /// The program's own stand-in for a shared folder, or for a file directly in one.
    fn stand_in(&self, address: u64) -> Option<PathBuf> {
        let path = self.path_at(address).ok()?;
        let is_shared =
            |folder: &Path| SHARED_FOLDERS.iter().any(|shared| folder == Path::new(shared));
        let own = self.home.join(scratch::TEMPORARY);
        match is_shared(&path) {
            true => Some(own),
            false => is_shared(path.parent()?).then_some(own.join(path.file_name()?)),
        }
    }

    fn open(&self, address: u64, flags: u64, mode: u64) -> io::Result<Answer> {
        let Some(path) = self.stand_in(address) else { return Ok(Answer::LeftToKernel) };
        let flags = OFlags::from_bits_retain(flags as u32);
        let own_flags = flags.difference(OFlags::PATH) | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let file =
            rustix::fs::open(path, own_flags, Mode::from_bits_truncate(mode as u32 & 0o777))?;
        Ok(Answer::Opened(file, flags.contains(OFlags::CLOEXEC)))
    }

    fn link(&self, from: u64, to: u64) -> io::Result<Answer> {
        match (self.stand_in(from), self.stand_in(to)) {
            (Some(from), Some(to)) => fs::hard_link(from, to).map(|()| Answer::Done),
            _ => Ok(Answer::LeftToKernel),
        }
    }

    fn unlink(&self, address: u64) -> io::Result<Answer> {
        match self.stand_in(address) {
            Some(path) => fs::remove_file(path).map(|()| Answer::Done),
            None => Ok(Answer::LeftToKernel),
        }
    }
}

fn change_mode(file: &OwnedFd, mode: u64) -> io::Result<Answer> {
    rustix::fs::chmod(path_of(file), Mode::from_bits_truncate(mode as u32 & 0o777))?;
    Ok(Answer::Done)
}
