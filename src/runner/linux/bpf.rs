//! Assembles and installs a seccomp filter.
//!
//! The `seccompiler` crate allows one action for each filter and has no user notification, so
//! it would take several filters where this makes one.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
use libc::{BPF_JA, c_long, sock_filter};

use super::sys::checked;

/// `AUDIT_ARCH_*`, for the little-endian machines that the rules were written for.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};
// Offsets in `struct seccomp_data`.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

#[derive(Clone, Copy)]
pub enum Action {
    Allow,
    /// Returns this error without making the call. With 0, the call seems to succeed.
    Fail(i32),
    /// Asks the holder of the listener.
    Notify,
    Kill,
}

/// Holds when the low 32 bits of an argument, under a mask, have a value.
#[derive(Clone, Copy)]
pub struct Test {
    pub argument: u32,
    pub mask: u32,
    pub value: u32,
}

pub fn is(argument: u32, value: impl Into<i64>) -> Test {
    Test { argument, mask: u32::MAX, value: value.into() as u32 }
}

pub fn has(argument: u32, bits: i32) -> Test {
    Test { argument, mask: bits as u32, value: bits as u32 }
}

/// The rules of a call are tried in the order given, and the first that holds decides.
pub struct Filter {
    /// It checks the architecture, and loads the number of the call.
    start: [sock_filter; 4],
    rules: BTreeMap<u32, Vec<sock_filter>>,
    /// It decides the calls that no rule does.
    end: Vec<sock_filter>,
    notifies: bool,
}

impl Filter {
    /// `foreign` is for the calls of another architecture, whose numbers the rules do not fit.
    /// Fails on a machine for which there are no rules.
    pub fn new(foreign: Action) -> io::Result<Self> {
        let own = ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?;
        let start =
            [load(ARCHITECTURE_AT), jump(BPF_JEQ, own, 1, 0), decide(foreign), load(NUMBER_AT)];
        Ok(Self { start, rules: BTreeMap::new(), end: Vec::new(), notifies: false })
    }

    pub fn always(&mut self, calls: &[c_long], action: Action) {
        calls.iter().for_each(|&call| self.when_all(call, &[], action));
    }

    pub fn when(&mut self, call: c_long, test: Test, action: Action) {
        self.when_all(call, &[test], action);
    }

    pub fn when_all(&mut self, call: c_long, tests: &[Test], action: Action) {
        const TEST_LENGTH: u8 = 3;
        self.notifies |= matches!(action, Action::Notify);
        let code = self.rules.entry(call as u32).or_default();
        for (test, tests_left) in tests.iter().zip((0..tests.len() as u8).rev()) {
            code.extend([
                load(ARGUMENTS_AT + 8 * test.argument),
                statement(BPF_ALU | BPF_AND | BPF_K, test.mask),
                jump(BPF_JEQ, test.value, 0, tests_left * TEST_LENGTH + 1),
            ]);
        }
        code.push(decide(action));
        // A failed test goes on from here.
        code.extend((!tests.is_empty()).then(|| load(NUMBER_AT)));
    }

    /// Covers `first` and every higher number, where no other rule decides.
    pub fn refuse_from(&mut self, first: c_long, errno: i32) {
        self.end.extend([jump(BPF_JGE, first as u32, 0, 1), decide(Action::Fail(errno))]);
    }

    /// The kernel runs a new filter once for every call that it knows, so the calls are split into
    /// ranges, of which it goes through only one.
    fn code(&self) -> Vec<sock_filter> {
        const CALLS_IN_A_RANGE: usize = 8;
        let rules = Vec::from_iter(&self.rules);
        let (mut code, mut ranges) =
            (self.start.to_vec(), rules.chunks(CALLS_IN_A_RANGE).peekable());
        while let Some(range) = ranges.next() {
            let mut body = Vec::new();
            for (call, own) in range {
                body.push(jump(BPF_JEQ, **call, 0, own.len() as u8));
                body.extend_from_slice(own);
            }
            body.extend(self.end.iter().copied().chain([decide(Action::Allow)]));
            if let Some([(next, _), ..]) = ranges.peek() {
                let skip = statement(BPF_JMP | BPF_JA, body.len() as u32);
                code.extend([jump(BPF_JGE, **next, 0, 1), skip]);
            }
            code.extend(body);
        }
        code
    }

    /// Allows what no rule covers. Returns the listener, if a rule needs one.
    pub fn install(self) -> io::Result<Option<OwnedFd>> {
        let mut code = self.code();
        let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
        let listener = if self.notifies { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
        let install = |flags: libc::c_ulong| {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            // SAFETY: the program points at `code`, which outlives the call.
            checked(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) })
        };
        // Without SPEC_ALLOW, kernels before 5.16 slow the program down against Spectre. gVisor
        // and kernels before 4.17 refuse the flag.
        let fast = listener | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // From Linux 5.19, a signal does not interrupt a call that the broker is answering.
        let steady = if self.notifies { libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV } else { 0 };
        let result =
            install(fast | steady).or_else(|_| install(fast)).or_else(|_| install(listener))?;
        // SAFETY: with NEW_LISTENER the result is a new descriptor that nothing else owns.
        Ok(self.notifies.then(|| unsafe { OwnedFd::from_raw_fd(result as i32) }))
    }
}

fn decide(action: Action) -> sock_filter {
    let value = match action {
        Action::Allow => libc::SECCOMP_RET_ALLOW,
        Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
        Action::Notify => libc::SECCOMP_RET_USER_NOTIF,
        Action::Kill => libc::SECCOMP_RET_KILL_PROCESS,
    };
    statement(BPF_RET | BPF_K, value)
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn jump(comparison: u32, k: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | comparison | BPF_K) as u16, jt: if_true, jf: if_false, k }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the code as the kernel would, on a call whose arguments are all `argument`.
    fn run(code: &[sock_filter], call: u32, argument: u32) -> u32 {
        let (mut value, mut next) = (0, 0);
        loop {
            let sock_filter { code: kind, jt, jf, k } = code[next];
            let branch = |holds| usize::from(if holds { jt } else { jf });
            next += 1;
            match u32::from(kind) {
                BPF_RET => return k,
                it if it == BPF_ALU | BPF_AND => value &= k,
                it if it == BPF_JMP | BPF_JA => next += k as usize,
                it if it == BPF_JMP | BPF_JEQ => next += branch(value == k),
                it if it == BPF_JMP | BPF_JGE => next += branch(value >= k),
                _ if k == NUMBER_AT => value = call,
                _ if k == ARCHITECTURE_AT => value = ARCHITECTURE.unwrap(),
                _ => value = argument,
            }
        }
    }

    #[test]
    fn the_first_rule_of_a_call_that_holds_decides_in_every_range() {
        let mut filter = Filter::new(Action::Kill).unwrap();
        for call in (0..90).rev().filter(|call| call % 3 != 0) {
            filter.when_all(call, &[has(0, 1), has(1, 2)], Action::Fail(1));
            filter.when(call, has(2, 1), Action::Fail(2));
        }
        filter.always(&Vec::from_iter((0..90).filter(|call| call % 3 == 1)), Action::Fail(3));
        filter.refuse_from(60, 4);
        let code = filter.code();
        for (call, argument) in (0..100).flat_map(|call| [0, 1, 2, 3].map(|it| (call, it))) {
            let action = match (if call < 90 { call % 3 } else { 0 }, argument) {
                (1 | 2, 3) => Action::Fail(1),
                (1 | 2, 1) => Action::Fail(2),
                (1, _) => Action::Fail(3),
                _ if call >= 60 => Action::Fail(4),
                _ => Action::Allow,
            };
            assert_eq!(run(&code, call, argument), decide(action).k, "{call} {argument}");
        }
    }
}
