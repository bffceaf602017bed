//! The messages between minos and a launcher.

use std::ffi::{CString, OsString};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::request::{Access, Bounds, Probe};
use super::sample::Activity;
use crate::base::store::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Confinement {
    None,
    /// Landlock and seccomp.
    Filters,
    /// Those, inside namespaces.
    Namespaces,
}

/// The first message. The reply is an `Enforced`, and whether it can record.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub confinement: Confinement,
    /// An empty folder, which the launcher removes when it ends.
    pub home: OsString,
    /// The core on which it starts and watches runs.
    pub core: Option<usize>,
    /// Whether it is for programs that are recorded.
    pub is_recorder: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// The reply is a [`Layout`].
    Allow(Access),
    /// Changes the core on which it starts and watches runs. There is no reply.
    Move { core: usize },
    /// Makes a mounted view of the project fresh. The reply comes with a descriptor for it.
    Renew,
    /// Comes with the three standard streams. The reply is an `Event::Ended`.
    Run(Job),
    /// Adds `charge` to the idle time of a run in a dialogue. The reply is an `Event::Activity`,
    /// unless the run has ended.
    Probe { charge: Duration },
    /// Ends the run, if it is still going. There is no reply.
    Stop,
}

/// A launcher's own failure is the error, and is never confused with a program's.
pub type Reply<T> = Result<T, String>;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub program: CString,
    pub argv: Vec<CString>,
    /// The working folder as the program sees it.
    pub folder: CString,
    /// Only what differs from the launcher's base environment.
    pub env: Vec<CString>,
    pub bounds: Bounds,
    /// Whether the working folder may hold files that are not the program's doing.
    pub preloaded: bool,
    /// In a dialogue only minos sees both sides, so it decides which waits count as idle time.
    pub in_dialogue: bool,
    /// Whether minos asks what a recorded run has seen.
    pub is_watched: bool,
    pub probe: Option<Probe>,
    pub is_build: bool,
    /// Whether the launcher stays awake for the next request.
    pub is_eager: bool,
    pub warm_args: Option<usize>,
}

/// Where a program writes. It may come with a descriptor for a private file system, which then
/// stands in for the launcher's home.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    /// The working folder as the program sees it.
    pub work: OsString,
    pub temporary: OsString,
    /// Each writable folder by its name in the home, with the entries that belong to the sandbox.
    pub writable: Vec<(String, Vec<OsString>)>,
    /// How it would see a project.
    pub project: ProjectView,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProjectView {
    /// An overlay is mounted at the project's path.
    Overlay,
    /// The copy that minos keeps in the launcher's home is mounted there.
    MountedCopy,
    /// The program works in that copy where it lies.
    #[default]
    Copy,
}

/// What a launcher reports during a run.
#[derive(Serialize, Deserialize)]
pub enum Event {
    /// The answer to a probe.
    Activity(Activity),
    /// `starved` means that it was stopped within its bounds, because the machine hardly ran it.
    /// `seen` is there if the run was recorded.
    Ended { outcome: Outcome, starved: bool, seen: Option<Vec<Input>> },
}
