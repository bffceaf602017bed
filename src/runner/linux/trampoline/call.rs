//! System calls as data, and the words through which a child reports on them.

use std::io;

use libc::c_long;
use rustix::process::Pid;

/// Where the child leaves the address of the call that failed, and its error.
pub const FAILED_CALL: usize = 0;
pub const FAILED_WITH: usize = 1;
/// Where the spawner keeps what it reads and writes.
pub const MESSAGE: usize = 2;
/// In the place of a call's number, makes the child a spawner on the two pipes that follow.
pub const SERVE: c_long = -1;

/// A system call's number and four arguments.
pub type Call = [usize; 5];

pub fn call<const N: usize>(number: c_long, arguments: [usize; N]) -> Call {
    let mut call = [number as usize, 0, 0, 0, 0];
    call[1..=N].copy_from_slice(&arguments);
    call
}

/// What `clone` returned to the parent.
pub fn child(result: isize) -> io::Result<Pid> {
    Pid::from_raw(result.max(0) as i32).ok_or_else(|| io::Error::from_raw_os_error(-result as i32))
}
