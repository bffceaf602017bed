//! Everything that only Linux has. `macos.rs` offers the same names with no sandbox.
//!
//! The sandbox is built in three steps, the costly ones least often:
//!
//! 1. For each launcher: give up root ([`identity`]), enter namespaces where they work, and
//!    install the system call filter ([`seccomp`]), which programs inherit.
//! 2. For each program: work out what it may read ([`grants`]), and build a file tree with only
//!    that in it ([`view`]), a view of the project if it runs in one ([`overlay`]), and a Landlock
//!    ruleset ([`rules`]).
//! 3. For each run: enter the tree and the ruleset, and set resource limits ([`spawn`]). A run of
//!    a Python script may instead be forked from an interpreter that has done so ([`warm`]).
//!
//! With no namespaces there is no private tree. Landlock alone guards files, and [`broker`]
//! handles the calls that Landlock does not cover. In a recorder, the broker also hears of every
//! path that a program looks up.

mod activity;
mod bpf;
mod broker;
mod changes;
mod cores;
mod footprint;
mod grants;
mod identity;
mod jail;
mod loopback;
mod overlay;
mod rules;
mod seccomp;
mod spawn;
mod supervisor;
mod sys;
mod trampoline;
mod tree;
mod view;
mod warm;

pub use changes::Changes;
pub use cores::{cores, move_to, on_this_core};
pub use jail::Jail;
pub use supervisor::Supervisor;
pub use sys::{
    ANY_CHILD, MAX_RSS_UNIT, anonymous_file, can_fork, enlarge_pipe, forget_caller,
    hide_arguments_and_name, own_executable, path_of, seal,
};
