//! What the sandbox really enforces here, and how to get the rest.

use std::io;

use serde::{Deserialize, Serialize};

use crate::result::{SandboxLevel, SandboxStatus};

/// What a launcher found to work when it set itself up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enforced {
    pub namespaces: bool,
    pub landlock: bool,
    /// The kernel has Landlock, but was started without it.
    pub landlock_disabled: bool,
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
const NO_NAMESPACES_CURE: &str = "use a kernel or container runtime that has namespaces";
const NO_LANDLOCK_CURE: &str = "use Linux 5.13 or later, built with Landlock; a container's \
    runtime must let its calls through, which gVisor and Docker before 23 do not";
const DISABLED_LANDLOCK_CURE: &str = "add `landlock` to the kernel's `lsm=` list, and restart";
const OTHER_SYSTEM_CURE: &str = "use Linux, for example in a container or a virtual machine";
const SECCOMP_CURE: &str = "use Linux on x86-64 or Arm64, with seccomp filters enabled";
const SIGNALS_CURE: &str = "use Linux 6.12 or later, or allow user namespaces";
const PROCESS_LIMIT_CURE: &str = "allow user namespaces and run as an ordinary user, on Linux \
    5.14 or later; meanwhile a program with too many processes is stopped once it is seen";

impl Enforced {
    pub fn protects_files(self) -> bool {
        self.namespaces || self.landlock
    }

    /// `namespaces_error` is why they could not be set up.
    pub fn protections(self, namespaces_error: Option<&str>) -> Vec<Protection> {
        [
            ("file isolation", self.protects_files(), self.file_isolation_cure(namespaces_error)),
            ("network isolation", self.namespaces || self.seccomp, SECCOMP_CURE.into()),
            ("signal isolation", self.signals, SIGNALS_CURE.into()),
            ("system call filter", self.seccomp, SECCOMP_CURE.into()),
            ("Landlock", self.landlock, self.landlock_cure().into()),
            ("namespaces", self.namespaces, namespaces_cure(namespaces_error)),
            ("hard process limit", self.hard_process_limit, PROCESS_LIMIT_CURE.into()),
        ]
        .map(|(name, in_force, cure)| Protection { name, in_force, cure: on_this_system(cure) })
        .into()
    }

    /// Either namespaces or Landlock will do.
    pub fn file_isolation_cure(self, namespaces_error: Option<&str>) -> String {
        on_this_system(format!(
            "{}; or {}",
            namespaces_cure(namespaces_error),
            self.landlock_cure()
        ))
    }

    fn landlock_cure(self) -> &'static str {
        if self.landlock_disabled { DISABLED_LANDLOCK_CURE } else { NO_LANDLOCK_CURE }
    }

    pub fn status(self) -> SandboxStatus {
        let absent = self.protections(None).into_iter().filter(|protection| !protection.in_force);
        let missing: Vec<String> = absent.map(|protection| protection.name.to_owned()).collect();
        let level = if missing.is_empty() {
            SandboxLevel::Full
        } else if self == (Self { landlock_disabled: self.landlock_disabled, ..Self::default() }) {
            SandboxLevel::None
        } else {
            SandboxLevel::Partial
        };
        SandboxStatus { level, missing }
    }
}

fn namespaces_cure(error: Option<&str>) -> String {
    let Some(error) = error else { return NAMESPACES_CURE.to_owned() };
    // The error has crossed from the launcher as text.
    let is_unsupported = [libc::ENOSYS, libc::EINVAL]
        .iter()
        .any(|&number| error.ends_with(&io::Error::from_raw_os_error(number).to_string()));
    format!("{} (here, {error})", if is_unsupported { NO_NAMESPACES_CURE } else { NAMESPACES_CURE })
}

fn on_this_system(linux_cure: String) -> String {
    if cfg!(target_os = "linux") { linux_cure } else { OTHER_SYSTEM_CURE.to_owned() }
}
