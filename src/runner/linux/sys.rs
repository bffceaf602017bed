//! Small wrappers of system calls.

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use rustix::fs::{MemfdFlags, SealFlags};

/// Makes `wait` see a child that has no exit signal, as a program has none until its `exec`.
pub const ANY_CHILD: i32 = libc::__WALL;
/// `libc` does not name this call on Arm64, which has it.
pub const SYS_RENAMEAT: libc::c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
pub const MAX_RSS_UNIT: u64 = 1024;

/// Stays right even if the file is replaced while minos runs.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub fn path_of(fd: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", fd.as_raw_fd()).into()
}

pub fn anonymous_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"input", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// `FUTURE_WRITE`, unlike `WRITE`, lets older kernels map the file shared for reading.
pub fn seal(file: &File) -> io::Result<()> {
    let fixed = SealFlags::GROW | SealFlags::SHRINK | SealFlags::SEAL;
    let seal = |write| rustix::fs::fcntl_add_seals(file, fixed | write);
    Ok(seal(SealFlags::FUTURE_WRITE).or_else(|_| seal(SealFlags::WRITE))?)
}

/// Fewer switches for a large output. A refusal only costs speed.
pub fn enlarge_pipe(pipe: &PipeReader) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// Closes the files and restores the signals that minos's own caller left open or ignored, so
/// that no program inherits them.
///
/// # Safety
///
/// Nothing in this process may own a descriptor above 2, or rely on a signal handler.
pub unsafe fn forget_caller() {
    const SIGNALS: i32 = 64;
    let default_action = [0_u64; 4];
    // SAFETY: the caller vouches for the descriptors. All zeros is the kernel's structure for the
    // default action.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) != 0 {
            (3..1024).for_each(|fd| _ = libc::close(fd));
        }
        // The raw call, since the C library will not touch the signals that it uses itself.
        for signal in 1..=SIGNALS {
            libc::syscall(
                libc::SYS_rt_sigaction,
                signal,
                &raw const default_action,
                0_usize,
                SIGNALS as usize / 8,
            );
        }
    }
}

/// Whether a copy of this process can serve as a launcher. It must have one thread, and no preloaded
/// library, which may fake the clock. Other processors than x86-64 would count the copy's memory as a
/// program's.
pub fn can_fork() -> bool {
    // The folder has a link for each thread, and two of its own.
    cfg!(target_arch = "x86_64")
        && std::env::var_os("LD_PRELOAD").is_none()
        && rustix::fs::stat("/proc/self/task").is_ok_and(|about| about.st_nlink == 3)
}

/// Blanks the command line that a forked launcher inherits. It may hold a secret seed, and a program
/// could read it in `/proc`. The name changes too, so that the launcher outlives `killall minos` and
/// cleans up.
///
/// # Safety
///
/// This process must have one thread.
pub unsafe fn hide_arguments_and_name() {
    unsafe extern "C" {
        static program_invocation_name: *mut u8;
    }
    let length = std::env::args_os().map(|word| word.len() + 1).sum();
    // SAFETY: the C library points this at the first argument, and the kernel lays the others out
    // right after it, each with a NUL.
    unsafe { program_invocation_name.write_bytes(0, length) };
    let _ = rustix::thread::set_name(c"launcher");
}

pub fn kernel_is_at_least(major: u32, minor: u32) -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(['.', '-']).map(|number| number.parse().unwrap_or(0));
    (numbers.next(), numbers.next()) >= (Some(major), Some(minor))
}

/// The result of a raw system call that returns -1 on failure.
pub fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
