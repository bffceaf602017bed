//! Sets the sandbox up, first in the launcher's supervisor and then in its server.

use std::hash::{BuildHasher, RandomState};
use std::os::fd::AsFd;
use std::path::PathBuf;

use anyhow::Result;
use rustix::process;
use rustix::process::{DumpableBehavior, Pid};

use super::broker::recorder::Recorder;
use super::broker::{Folders, recorder};
use super::cores::Pinned;
use super::jail::Jail;
use super::trampoline::Trampoline;
use super::view::View;
use super::{broker, identity, loopback, rules, seccomp};
use crate::runner::channel::Channel;
use crate::runner::protection::Enforced;
use crate::runner::protocol::{Confinement, Setup};
use crate::runner::scratch;

pub struct Supervisor {
    confinement: Confinement,
    home: PathBuf,
    /// 0 where Landlock is not used.
    landlock_version: i64,
    landlock_disabled: bool,
    left_root: bool,
    in_user_namespace: bool,
    pinned: Option<Pinned>,
    records: bool,
}

impl Supervisor {
    pub fn enter(setup: &Setup) -> Result<Self> {
        let pinned = setup.core.and_then(|core| Pinned::to(core, None));
        let home = PathBuf::from(&setup.home);
        let namespaces = setup.confinement == Confinement::Namespaces;
        let landlock =
            if setup.confinement == Confinement::None { Ok(0) } else { rules::version() };
        let landlock_disabled =
            landlock.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::EOPNOTSUPP));
        let landlock_version = landlock.unwrap_or(0);
        let left_root =
            (namespaces || landlock_version > 0) && identity::leave_root(&home, random());
        let in_user_namespace = namespaces && identity::enter_namespaces()?;
        Ok(Self {
            confinement: setup.confinement,
            home,
            landlock_version,
            landlock_disabled,
            left_root,
            in_user_namespace,
            pinned,
            records: setup.is_recorder && recorder::is_possible(),
        })
    }

    /// In the supervisor: brings up the loopback while the server sets up the rest. Then it acts as
    /// the broker, if the server asks for one, until the server has gone.
    pub fn assist(&self, channel: &Channel, server: Pid) {
        let namespaces = self.confinement == Confinement::Namespaces;
        if namespaces {
            // minos waits for the server's first reply, and the two share a core.
            std::thread::yield_now();
            // Without it a program finds the network unreachable, and a hint says why.
            let _ = loopback::bring_up();
        }
        // A broker follows the programs that call it.
        self.pinned.iter().for_each(Pinned::release);
        if channel.send(&(), &[]).is_ok()
            && let Ok(((), fds)) = channel.receive()
            && let Some(listener) = fds.first()
        {
            let folders = match self.confinement {
                Confinement::Namespaces => {
                    Folders { writable: View::writable_below(&self.home), shared: None }
                }
                _ => Folders {
                    writable: [scratch::WORK, scratch::TEMPORARY, scratch::PROJECT]
                        .map(|it| self.home.join(it))
                        .into(),
                    shared: Some(self.home.join(scratch::TEMPORARY)),
                },
            };
            // On a failure the listener closes, and the calls that need it fail.
            let root = if namespaces { View::root_in(&self.home) } else { "/".into() };
            let recorder = self.records.then(|| Recorder::new(root));
            let _ = broker::serve(listener, (channel, server), &folders, recorder);
        }
    }

    /// In the server.
    pub fn into_jail(self, supervisor: Channel) -> Result<Jail> {
        process::set_child_subreaper(Some(process::getpid()))?;
        let hard_process_limit =
            self.left_root || self.in_user_namespace && identity::namespace_limits_processes();
        let allow_spawner =
            self.confinement == Confinement::None || self.landlock_version >= rules::WITH_SIGNALS;
        let view = (self.confinement == Confinement::Namespaces)
            .then(|| View::enter(&self.home))
            .transpose()?;
        let trampoline = Trampoline::new(allow_spawner)?;
        let mut jail = Jail::new(self.home.clone(), view, trampoline);
        jail.child_setup.cores = self.pinned.as_ref().map(Pinned::former_mask);
        jail.warm.is_allowed = allow_spawner;
        jail.enforced.hard_process_limit = hard_process_limit;
        jail.confined = self.confinement != Confinement::None;
        let has_broker = jail.confined && self.confine(&mut jail, &supervisor)?;
        if !jail.confined {
            jail.lacks_output_rules = seccomp::install_output_rules().is_err();
        }
        jail.records = has_broker && self.records;
        jail.supervisor = Some(supervisor);
        Ok(jail)
    }

    /// Returns whether the supervisor is to act as the broker.
    fn confine(&self, jail: &mut Jail, supervisor: &Channel) -> Result<bool> {
        let namespaces = jail.view.is_some();
        jail.child_setup.drop_capabilities = !self.left_root;
        jail.child_setup.group_password = random() | 1;
        // Nothing may read the password from the server's memory.
        process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        rustix::thread::set_no_new_privs(true)?;
        let filtered = seccomp::install(&seccomp::Protections {
            namespaces,
            landlock_version: self.landlock_version,
            group_password: jail.child_setup.group_password,
            records: self.records,
        });
        if let Ok(Some(listener)) = &filtered {
            supervisor.send(&(), &[listener.as_fd()])?;
            // In a PID namespace the parent has no id.
            jail.broker = process::getppid();
        }
        jail.enforced = Enforced {
            namespaces,
            landlock: self.landlock_version > 0,
            landlock_disabled: self.landlock_disabled,
            seccomp: filtered.is_ok(),
            signals: namespaces || self.left_root || self.landlock_version >= rules::WITH_SIGNALS,
            ..jail.enforced
        };
        Ok(matches!(filtered, Ok(Some(_))))
    }
}

fn random() -> u32 {
    RandomState::new().hash_one(std::process::id()) as u32
}
