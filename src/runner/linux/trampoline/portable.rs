//! A plain `fork`, where there is no machine code for the processor.

use std::io;

use super::call::{Call, FAILED_CALL, FAILED_WITH};

pub const CAN_SERVE: bool = false;

/// Returns the child, or an error number negated.
pub unsafe fn clone_and_call(header: *mut usize, mut call: *const Call, flags: i32) -> isize {
    // SAFETY: as for `Trampoline::run`. The child has its own copy of all but the header.
    unsafe {
        let pid = libc::syscall(libc::SYS_clone, flags as usize, 0_usize, 0_usize);
        while pid == 0 {
            let [number, a, b, c, d] = *call;
            if libc::syscall(number as libc::c_long, a, b, c, d) < 0 {
                *header.add(FAILED_CALL) = call as usize;
                *header.add(FAILED_WITH) = *libc::__errno_location() as usize;
                libc::_exit(127);
            }
            call = call.add(1);
        }
        if pid < 0 { -(*libc::__errno_location() as isize) } else { pid as isize }
    }
}

/// The child runs ordinary code, so it needs all of it.
///
/// # Safety
///
/// As for `Trampoline::withhold_memory`.
pub unsafe fn withhold_memory_from_children(_shared: usize) -> io::Result<()> {
    Ok(())
}
