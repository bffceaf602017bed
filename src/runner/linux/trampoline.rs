//! Starts a child that has almost no memory and makes a fixed list of system calls.
//!
//! The kernel starts a program's peak memory from that of the process it replaces. A child of
//! `vfork` or `fork` would bring megabytes of minos's code and data with it. So the calls between
//! `clone` and `exec` are written down as data, and on x86-64 the child inherits only that and
//! the one page of machine code that makes them. Elsewhere it is a plain `fork`.

use std::io;
use std::ptr::NonNull;

use libc::c_long;
use rustix::process::Pid;

use super::checked;

/// Above the kernel's usual limit on arguments and environment. Untouched pages cost nothing.
const SHARED_WORDS: usize = 1 << 20;
/// Where the child leaves the address of the call that failed, and its error.
const FAILED_CALL: usize = 0;
const FAILED_WITH: usize = 1;
const HEADER_WORDS: usize = 2;
/// The parent waits until the child has called `exec` or ended.
const CLONE_FLAGS: usize = (libc::CLONE_VFORK | libc::SIGCHLD) as usize;

/// A system call's number and four arguments.
pub type Call = [usize; 5];

pub fn call<const N: usize>(number: c_long, arguments: [usize; N]) -> Call {
    let mut call = [number as usize, 0, 0, 0, 0];
    call[1..=N].copy_from_slice(&arguments);
    call
}

pub struct Trampoline {
    /// Shared with the child, and never unmapped.
    words: NonNull<usize>,
    used: usize,
}

impl Trampoline {
    /// After this, the process must not `fork` in any other way.
    pub fn new() -> io::Result<Self> {
        #[cfg(target_arch = "x86_64")]
        machine::withhold_memory_from_children()?;
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        let bytes = SHARED_WORDS * size_of::<usize>();
        // SAFETY: asks for new memory, wherever the kernel likes.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
        let words = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED);
        Ok(Self { words: words.ok_or_else(io::Error::last_os_error)?, used: HEADER_WORDS })
    }

    fn memory(&mut self) -> &mut [usize] {
        // SAFETY: the mapping has this size, and a child uses it only while `run` is waiting.
        unsafe { std::slice::from_raw_parts_mut(self.words.as_ptr(), SHARED_WORDS) }
    }

    /// Copies `words` to where the next child can read them, and returns their address.
    pub fn share(&mut self, words: impl IntoIterator<Item = usize>) -> io::Result<usize> {
        let address = self.words.as_ptr() as usize + self.used * size_of::<usize>();
        for word in words {
            let used = std::mem::replace(&mut self.used, HEADER_WORDS);
            *self.memory().get_mut(used).ok_or(io::ErrorKind::ArgumentListTooLong)? = word;
            self.used = used + 1;
        }
        Ok(address)
    }

    /// As [`share`](Self::share), padded with zeros to a whole word.
    pub fn share_bytes(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.share(bytes.chunks(size_of::<usize>()).map(|chunk| {
            let mut word = [0; size_of::<usize>()];
            word[..chunk.len()].copy_from_slice(chunk);
            usize::from_ne_bytes(word)
        }))
    }

    /// Starts a child that makes `calls` until one fails. Returns the index and error of that one.
    ///
    /// # Safety
    ///
    /// The last call must be `execve`, and every pointer must come from `share`.
    pub unsafe fn run(&mut self, calls: &[Call]) -> io::Result<(Pid, Option<(usize, i32)>)> {
        let first = self.share(calls.iter().flatten().copied())?;
        self.used = HEADER_WORDS;
        self.memory()[FAILED_CALL] = 0;
        // SAFETY: the header and the calls lie in the shared mapping, and the caller vouches for
        // the calls. `execve` does not return unless it fails, so the child never passes the last.
        let pid = unsafe { machine::clone_and_call(self.words.as_ptr(), first as *const Call) }?;
        let (failed, errno) = (self.memory()[FAILED_CALL], self.memory()[FAILED_WITH] as i32);
        let pid = Pid::from_raw(pid).ok_or(io::ErrorKind::InvalidData)?;
        Ok((pid, (failed != 0).then(|| ((failed - first) / size_of::<Call>(), errno))))
    }
}

#[cfg(target_arch = "x86_64")]
mod machine {
    use super::{CLONE_FLAGS, Call, FAILED_CALL, FAILED_WITH, checked, io};

    const PAGE: usize = 4096;

    /// Uses no stack and calls nothing, since in the child there is nothing else.
    #[unsafe(naked)]
    unsafe extern "C" fn routine(header: *mut usize, calls: *const Call) -> isize {
        std::arch::naked_asm!(
            "mov r8, rdi",
            "mov r9, rsi",
            "mov edi, {flags}",
            "xor esi, esi",
            "mov eax, {clone}",
            "syscall",
            "test rax, rax",
            "jz 3f",
            "ret",
            "2:",
            "add r9, {call_size}",
            "3:",
            "mov rax, [r9]",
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
            "mov edi, 127",
            "mov eax, {exit}",
            "syscall",
            flags = const CLONE_FLAGS,
            clone = const libc::SYS_clone,
            exit = const libc::SYS_exit,
            call_size = const size_of::<Call>(),
            failed_call = const FAILED_CALL * 8,
            failed_with = const FAILED_WITH * 8,
        )
    }

    pub unsafe fn clone_and_call(header: *mut usize, calls: *const Call) -> io::Result<i32> {
        // SAFETY: as for `Trampoline::run`.
        match unsafe { routine(header, calls) } {
            errno @ ..0 => Err(io::Error::from_raw_os_error(-errno as i32)),
            pid => Ok(pid as i32),
        }
    }

    pub fn withhold_memory_from_children() -> io::Result<()> {
        let advise = |start: usize, end: usize, advice| {
            // SAFETY: these kinds of advice change only what a later child inherits.
            checked(unsafe { libc::madvise(start as *mut _, end - start, advice) }.into())
        };
        // SAFETY: it only returns the address of this thread's control block.
        let thread = unsafe { libc::pthread_self() } as usize;
        for line in String::from_utf8_lossy(&std::fs::read("/proc/self/maps")?).lines() {
            let mut bounds = line.split(['-', ' ']).map(|hex| usize::from_str_radix(hex, 16));
            if let (Some(Ok(start)), Some(Ok(end))) = (bounds.next(), bounds.next()) {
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
}

#[cfg(not(target_arch = "x86_64"))]
mod machine {
    use super::{CLONE_FLAGS, Call, FAILED_CALL, FAILED_WITH, checked, io};

    pub unsafe fn clone_and_call(header: *mut usize, mut call: *const Call) -> io::Result<i32> {
        // SAFETY: as for `Trampoline::run`. The child has its own copy of all but the header.
        unsafe {
            let pid = checked(libc::syscall(libc::SYS_clone, CLONE_FLAGS, 0_usize, 0_usize))?;
            while pid == 0 {
                let [number, a, b, c, d] = *call;
                if libc::syscall(number as libc::c_long, a, b, c, d) < 0 {
                    *header.add(FAILED_CALL) = call as usize;
                    *header.add(FAILED_WITH) = *libc::__errno_location() as usize;
                    libc::_exit(127);
                }
                call = call.add(1);
            }
            Ok(pid as i32)
        }
    }
}
