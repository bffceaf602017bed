//! What the sandbox really enforces here, and how to get the rest.

use serde::{Deserialize, Serialize};

use crate::result::{SandboxLevel, SandboxStatus};

/// What a launcher found to work when it set itself up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enforced {
    pub namespaces: bool,
    pub landlock: bool,
    pub seccomp: bool,
    pub signals: bool,
    pub hard_process_limit: bool,
}

pub struct Protection {
    pub name: &'static str,
    pub in_force: bool,
    pub cure: String,
}

const NAMESPACES_CURE: &str = "allow user namespaces: on Ubuntu, `sudo sysctl \
    kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere, a `user.max_user_namespaces` above \
    0; in Docker, `--privileged`";
const LANDLOCK_CURE: &str = "use Linux 5.13 or later, with `landlock` in the kernel's `lsm=` list";
const SECCOMP_CURE: &str = "use Linux on x86-64 or Arm64, with seccomp filters enabled";
const SIGNALS_CURE: &str = "use Linux 6.12 or later, or allow user namespaces";
const PROCESS_LIMIT_CURE: &str = "allow user namespaces and run as an ordinary user, on Linux \
    5.14 or later; meanwhile a program with too many processes is stopped once it is seen";

impl Enforced {
    pub fn protects_files(self) -> bool {
        self.namespaces || self.landlock
    }

    pub fn protections(self) -> Vec<Protection> {
        [
            ("file isolation", self.protects_files(), LANDLOCK_CURE),
            ("network isolation", self.namespaces || self.seccomp, SECCOMP_CURE),
            ("signal isolation", self.signals, SIGNALS_CURE),
            ("system call filter", self.seccomp, SECCOMP_CURE),
            ("Landlock", self.landlock, LANDLOCK_CURE),
            ("namespaces", self.namespaces, NAMESPACES_CURE),
            ("hard process limit", self.hard_process_limit, PROCESS_LIMIT_CURE),
        ]
        .map(|(name, in_force, cure)| Protection { name, in_force, cure: cure.to_owned() })
        .into()
    }

    pub fn status(self) -> SandboxStatus {
        let absent = self.protections().into_iter().filter(|protection| !protection.in_force);
        let missing: Vec<String> = absent.map(|protection| protection.name.to_owned()).collect();
        let level = if missing.is_empty() {
            SandboxLevel::Full
        } else if self == Self::default() {
            SandboxLevel::None
        } else {
            SandboxLevel::Partial
        };
        SandboxStatus { level, missing }
    }
}
