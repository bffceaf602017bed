//! Turns an [`Access`] into the real paths that are shown and hidden.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::runner::request::Access;

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    "/etc/ssl/openssl.cnf",
    // Debian keeps the list of Haskell's libraries here.
    "/var/lib/ghc",
];
/// What runtimes read in `/etc`, by the start of its name. The rest may hold secrets.
const SYSTEM_SETTINGS: &[&str] = &[
    "alternatives",
    "crypto-policies",
    "fpc",
    "group",
    "java",
    "ld.so.",
    "ld-musl",
    "localtime",
    "mono",
    "nsswitch.conf",
    "passwd",
    "pypy",
    "python",
];
pub const DEVICES: [&str; 5] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// The sandbox has its own of these, so a grant of one stands for what is in it.
const REPLACED: [&str; 3] = ["/", "/tmp", "/dev/shm"];
/// The kernel's own limit.
pub const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Show,
    Hide,
}

#[derive(Clone, Default)]
pub struct Grants {
    /// Free of links, parents first. Each rule reverses the one above it.
    pub rules: BTreeMap<PathBuf, Rule>,
    /// The links on the way to what is shown, with their targets.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// The folders that such a way leaves by `..`, which must exist and may be empty.
    pub passed: BTreeSet<PathBuf>,
}

impl Grants {
    /// Adds what `access` shows and hides, and drops the rules that change nothing.
    pub fn with(mut self, access: &Access) -> Self {
        access.read.iter().for_each(|path| self.show(path));
        let hidden = access.hide.iter().filter_map(|path| fs::canonicalize(path).ok());
        let hidden = hidden.chain(access.project.iter().flat_map(|project| project.hide.clone()));
        self.rules.extend(hidden.map(|path| (path, Rule::Hide)));
        for (path, rule) in std::mem::take(&mut self.rules) {
            if self.rule_at(&path) != rule {
                self.rules.insert(path, rule);
            }
        }
        self
    }

    pub fn of_system() -> Self {
        let mut grants = Self::default();
        let settings = children(Path::new("/etc")).filter(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            SYSTEM_SETTINGS.iter().any(|start| name.starts_with(start)) && !name.ends_with('-')
        });
        SYSTEM.iter().map(PathBuf::from).chain(settings).for_each(|path| grants.show(&path));
        grants
    }

    pub fn rule_at(&self, path: &Path) -> Rule {
        path.ancestors().find_map(|folder| self.rules.get(folder)).copied().unwrap_or(Rule::Hide)
    }

    /// Whether a path, which may hold links, leads through what is shown.
    pub fn may_show(&self, path: &Path) -> bool {
        let is_on_a_way =
            |above: &Path| self.links.contains_key(above) || self.passed.contains(above);
        self.rule_at(path) == Rule::Show || path.ancestors().any(is_on_a_way)
    }

    fn show(&mut self, path: &Path) {
        let Some(real) = self.resolve(path) else { return };
        if REPLACED.iter().any(|replaced| real == Path::new(replaced)) {
            children(&real).filter(|child| !child.is_symlink()).for_each(|child| self.show(&child));
        } else if !(real.starts_with("/proc")
            || real.starts_with("/dev") && !real.starts_with("/dev/shm"))
        {
            self.rules.insert(real, Rule::Show);
        }
    }

    /// Follows links as the kernel does, and notes each one. `None` if the path leads nowhere.
    fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let mut rest = std::path::absolute(path).ok()?;
        let mut real = PathBuf::new();
        let mut followed = 0;
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else { return Some(real) };
            let mut after = components.as_path().to_owned();
            match component {
                Component::ParentDir => {
                    self.passed.insert(real.clone());
                    real.pop();
                }
                Component::CurDir => {}
                _ => real.push(component),
            }
            if fs::symlink_metadata(&real).ok()?.is_symlink() {
                followed += 1;
                let target = fs::read_link(&real).ok().filter(|_| followed <= MAX_LINKS)?;
                after = target.join(after);
                self.links.insert(real.clone(), target);
                real.pop();
            }
            rest = after;
        }
    }
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
