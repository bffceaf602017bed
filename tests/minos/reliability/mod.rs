//! minos killed, short of disk space, beside itself, and given more than it accepts.

mod full_disk;
mod jobs;
mod killed;
mod oversized;
mod together;

use std::process::Command;

/// `command` with `wrapper`'s words before it.
fn wrapped(wrapper: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    outer.current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => outer.env(name, value),
            None => outer.env_remove(name),
        };
    }
    outer
}
