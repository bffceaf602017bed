//! The resource limits that a program starts with.

use rustix::process::{Resource, Rlimit, getrlimit};

use crate::base::units::{GIB, MIB};
use crate::runner::Bounds;

/// The upper end keeps threads starting: each reserves a stack of the limit's size.
const STACK_RANGE: (u64, u64) = (8 * MIB, 2 * GIB);
/// A limit of one byte also stops the kernel piping a dump to a crash reporter, which 0 does not.
const NO_CORE_DUMP: u64 = if cfg!(target_os = "linux") { 1 } else { 0 };

/// A limit that the program cannot raise, within what this process may give.
pub fn capped(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let value = Some(wanted.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    (resource, Rlimit { current: value, maximum: value })
}

pub fn for_run(bounds: &Bounds) -> [(Resource, Rlimit); 3] {
    // Programs raise the stack limit themselves and fail if they cannot, so its ceiling stays.
    let (_, stack) = capped(Resource::Stack, bounds.memory.clamp(STACK_RANGE.0, STACK_RANGE.1));
    [
        (Resource::Stack, Rlimit { maximum: getrlimit(Resource::Stack).maximum, ..stack }),
        capped(Resource::Core, NO_CORE_DUMP),
        // Counts whole seconds of one process, so it only matters if the launcher is held up.
        capped(Resource::Cpu, bounds.cpu.as_secs() + 3),
    ]
}
