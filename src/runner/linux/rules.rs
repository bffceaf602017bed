//! Landlock rulesets.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

use super::grants::{self, Grants, Rule};

/// The newest interface whose rights are all accounted for here.
const NEWEST: ABI = ABI::V6;
/// The first interface that covers truncating a file.
pub const WITH_TRUNCATE: i64 = 3;
/// The first interface that covers signals.
pub const WITH_SIGNALS: i64 = 6;

/// The kernel's Landlock interface, or 0 where there is none.
pub fn version() -> i64 {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory and makes no ruleset.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_VERSION) }
        .max(0)
}

/// Allows only these paths, no TCP, and no signal or abstract socket that leads outside.
pub fn ruleset(readable: &[PathBuf], devices: &[PathBuf], writable: &[PathBuf]) -> Result<OwnedFd> {
    let usable = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate | AccessFs::IoctlDev;
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .handle_access(AccessNet::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(devices, usable))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(NEWEST)))?;
    Option::from(ruleset).context("Landlock is not enforced")
}

/// What to allow so that nothing hidden is included. Landlock can only allow, so a folder with
/// something hidden in it is replaced by its other entries.
pub fn readable(grants: &Grants) -> Vec<PathBuf> {
    let mut allowed = Vec::new();
    let shown = grants.rules.iter().filter(|(_, rule)| **rule == Rule::Show);
    let mut pending: Vec<PathBuf> = shown.map(|(path, _)| path.clone()).collect();
    while let Some(path) = pending.pop() {
        if has_rule_below(grants, &path) {
            let is_plain =
                |child: &PathBuf| !child.is_symlink() && !grants.rules.contains_key(child);
            pending.extend(grants::children(&path).filter(is_plain));
        } else {
            allowed.push(path);
        }
    }
    allowed
}

fn has_rule_below(grants: &Grants, folder: &Path) -> bool {
    let mut from_here = grants.rules.range(folder.to_owned()..).map(|(path, _)| path);
    from_here.find(|path| *path != folder).is_some_and(|path| path.starts_with(folder))
}
