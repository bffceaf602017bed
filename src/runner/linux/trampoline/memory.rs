//! The memory that the launcher shares with a child: a header, then calls and their arguments.

use std::io;
use std::ptr::NonNull;

use super::call::{Call, MESSAGE, call};
use super::machine;

/// Above the kernel's usual limit on arguments and environment. Untouched pages cost nothing.
const SHARED_WORDS: usize = 1 << 20;
const HEADER_WORDS: usize = MESSAGE + 1;

pub struct SharedMemory {
    /// Never unmapped.
    words: NonNull<usize>,
    used: usize,
}

impl SharedMemory {
    pub fn new() -> io::Result<Self> {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        let bytes = SHARED_WORDS * size_of::<usize>();
        // SAFETY: asks for new memory, wherever the kernel likes.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
        let words = NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED);
        Ok(Self { words: words.ok_or_else(io::Error::last_os_error)?, used: HEADER_WORDS })
    }

    /// Frees all that was shared.
    pub fn clear(&mut self) {
        self.used = HEADER_WORDS;
    }

    pub fn words(&mut self) -> &mut [usize] {
        // SAFETY: the mapping has this size, and a child uses it only while the launcher waits.
        unsafe { std::slice::from_raw_parts_mut(self.words.as_ptr(), SHARED_WORDS) }
    }

    /// Copies `words` to where the next child can read them, and returns their address.
    pub fn share(&mut self, words: impl IntoIterator<Item = usize>) -> io::Result<usize> {
        let address = self.words.as_ptr() as usize + self.used * size_of::<usize>();
        for word in words {
            let used = std::mem::replace(&mut self.used, HEADER_WORDS);
            *self.words().get_mut(used).ok_or(io::ErrorKind::ArgumentListTooLong)? = word;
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

    /// The call that blocks just these signals.
    pub fn signal_mask(&mut self, signals: usize) -> io::Result<Call> {
        let set = self.share([signals])?;
        Ok(call(libc::SYS_rt_sigprocmask, [libc::SIG_SETMASK as usize, set, 0, size_of::<u64>()]))
    }

    /// # Safety
    ///
    /// `calls` is the address of shared calls, the last of which does not return.
    pub unsafe fn clone_and_call(&mut self, calls: usize, flags: i32) -> isize {
        // SAFETY: the header lies in the shared mapping, and the caller vouches for the rest.
        unsafe { machine::clone_and_call(self.words.as_ptr(), calls as *const Call, flags) }
    }
}
