//! The machine code that a child runs, and keeping all other memory from it.

use std::io;

use super::call::{Call, FAILED_CALL, FAILED_WITH, MESSAGE, SERVE};
use crate::runner::os::sys::checked;

pub const CAN_SERVE: bool = true;
/// A child borrows the spawner's memory until `exec`, and has the spawner's parent.
const SPAWN_FLAGS: i32 = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT;
const PAGE: usize = 4096;

/// Uses no stack and calls nothing, since in the child there is nothing else.
#[unsafe(naked)]
unsafe extern "C" fn routine(header: *mut usize, calls: *const Call, flags: i32) -> isize {
    std::arch::naked_asm!(
        "mov r8, rdi",
        "mov r9, rsi",
        "mov edi, edx",
        "xor esi, esi",
        "mov eax, {clone}",
        "syscall",
        "test rax, rax",
        "jz 3f",
        "ret",
        // Makes each call in turn, until one fails.
        "2:",
        "add r9, {call_size}",
        "3:",
        "mov rax, [r9]",
        "cmp rax, {serve}",
        "je 5f",
        "mov rdi, [r9 + 8]",
        "mov rsi, [r9 + 16]",
        "mov rdx, [r9 + 24]",
        "mov r10, [r9 + 32]",
        "syscall",
        "test rax, rax",
        "jns 2b",
        "neg rax",
        "mov [r8 + {failed_call}], r9",
        "mov [r8 + {failed_with}], rax",
        "4:",
        "mov edi, 127",
        "mov eax, {exit}",
        "syscall",
        // The spawner. Its own call is soon overwritten, so the pipes go into registers.
        "5:",
        "mov r12, [r9 + 8]",
        "mov r13, [r9 + 16]",
        "6:",
        "mov rdi, r12",
        "lea rsi, [r8 + {message}]",
        "mov edx, 8",
        "mov eax, {read}",
        "syscall",
        "cmp rax, 8",
        "jne 4b",
        "mov r9, [r8 + {message}]",
        "mov edi, {spawn_flags}",
        "xor esi, esi",
        "mov eax, {clone}",
        "syscall",
        "test rax, rax",
        "jz 3b",
        "mov [r8 + {message}], rax",
        "mov rdi, r13",
        "lea rsi, [r8 + {message}]",
        "mov edx, 8",
        "mov eax, {write}",
        "syscall",
        "jmp 6b",
        serve = const SERVE,
        spawn_flags = const SPAWN_FLAGS,
        message = const MESSAGE * 8,
        read = const libc::SYS_read,
        write = const libc::SYS_write,
        clone = const libc::SYS_clone,
        exit = const libc::SYS_exit,
        call_size = const size_of::<Call>(),
        failed_call = const FAILED_CALL * 8,
        failed_with = const FAILED_WITH * 8,
    )
}

/// Returns the child, or an error number negated.
pub unsafe fn clone_and_call(header: *mut usize, calls: *const Call, flags: i32) -> isize {
    // SAFETY: as for `Trampoline::run`.
    unsafe { routine(header, calls, flags) }
}

/// `shared` is an address in the one mapping that they keep.
///
/// # Safety
///
/// As for `Trampoline::withhold_memory`.
pub unsafe fn withhold_memory_from_children(shared: usize) -> io::Result<()> {
    let advise = |start: usize, end: usize, advice| {
        // SAFETY: these kinds of advice change only what a later child inherits.
        checked(unsafe { libc::madvise(start as *mut _, end - start, advice) }.into())
    };
    // SAFETY: it only returns the address of this thread's control block.
    let thread = unsafe { libc::pthread_self() } as usize;
    for line in String::from_utf8_lossy(&std::fs::read("/proc/self/maps")?).lines() {
        let mut bounds = line.split(['-', ' ']).map(|hex| usize::from_str_radix(hex, 16));
        if let (Some(Ok(start)), Some(Ok(end))) = (bounds.next(), bounds.next())
            && !(start..end).contains(&shared)
        {
            // The kernel writes to the thread's `rseq` area, which lies by its control block,
            // so that must still exist in the child, if only blank.
            let is_written = start < thread + PAGE && thread - PAGE < end;
            if !is_written || advise(start, end, libc::MADV_WIPEONFORK).is_err() {
                // Only the kernel's own mappings refuse, and they are tiny.
                let _ = advise(start, end, libc::MADV_DONTFORK);
            }
        }
    }
    // Two pages, since the routine may lie across a boundary.
    let page = routine as *const () as usize / PAGE * PAGE;
    advise(page, page + 2 * PAGE, libc::MADV_DOFORK).map(drop)
}
