//! The private file tree: only what is granted, read-only, and a size-limited place to write.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use rustix::io::Errno;
use rustix::mount::{MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::thread::UnshareFlags;
use rustix::{mount, process};

use super::footprint::MAX_FILES;
use super::grants::{DEVICES, Grants, Rule};
use super::sys::{checked, path_of};
use super::{grants, identity};
use crate::runner::protocol::{Layout, ProjectView};
use crate::runner::request::{Access, USER_NAME};
use crate::runner::scratch;

/// The working folder as a program sees it.
pub const WORK: &str = "/box";
/// Each writable folder: its name in the scratch file system, and its place in the tree.
pub const WRITABLE: [(&str, &str); 3] =
    [(scratch::WORK, WORK), (scratch::TEMPORARY, "/tmp"), ("shm", "/dev/shm")];
/// The name of the tree in a launcher's home.
const ROOT: &str = "root";
/// A program's own pseudo-terminals, and the name of the one that it makes its controlling one.
pub const TERMINALS: [&str; 2] = ["/dev/pts", "/dev/tty"];
const NAMES: [&str; 2] = ["/etc/passwd", "/etc/group"];
const MOST_TERMINALS: usize = 16;
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("/dev/ptmx", "pts/ptmx"),
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

pub struct View {
    home: PathBuf,
    /// The home on disk, which a file system in memory covers.
    disk: OwnedFd,
    pub root: PathBuf,
    pub scratch: PathBuf,
    /// What the tree shows, while it is only begun.
    begun: Option<Grants>,
}

impl View {
    /// Enters a mount namespace, and tries each kind of step that [`build`](Self::build) takes:
    /// some systems grant the namespace and refuse what follows.
    pub fn enter(home: &Path) -> Result<Self> {
        identity::unshare(UnshareFlags::NEWNS)?;
        mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        let plain = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
        mount::mount("proc", "/proc", "proc", plain, None)?;
        let disk = File::open(home)?.into();
        mount_home(home)?;
        restrict(home, MountFlags::NOSUID)?;
        process::chroot("/")?;
        let (root, scratch) = (home.join(ROOT), home.join("scratch"));
        Ok(Self { home: home.to_owned(), disk, root, scratch, begun: None })
    }

    /// Builds the part of a tree that nearly every program gets. A failure shows again in
    /// [`build`](Self::build).
    pub fn begin_tree(&mut self, system: Grants) {
        let begun = self.clear().and_then(|()| self.add(&system, &Grants::default(), None));
        self.begun = begun.is_ok().then_some(system);
    }

    /// Replaces the tree. Returns its layout, and the scratch file system.
    pub fn build(&mut self, grants: &Grants, access: &Access) -> Result<(Layout, OwnedFd)> {
        let project = access.project.as_ref().map(|project| &project.root);
        let is_wanted = |(path, rule): (&PathBuf, &Rule)| {
            // A mount on a folder above it would cover it.
            let is_covered = path.ancestors().skip(1).any(|it| grants.rules.contains_key(it));
            grants.rules.get(path) == Some(rule)
                && !is_covered
                && !project.is_some_and(|it| path.starts_with(it))
        };
        let begun = match self.begun.take().filter(|begun| begun.rules.iter().all(is_wanted)) {
            Some(begun) => begun,
            None => self.clear().map(|()| Grants::default())?,
        };
        self.add(grants, &begun, project)?;
        fs::create_dir(&self.scratch)?;
        mount_memory(&self.scratch, &size_options(access.scratch))?;
        let passed = grants.passed.iter().filter(|folder| grants.rule_at(folder) == Rule::Hide);
        for folder in passed.chain(project) {
            fs::create_dir_all(self.inside(folder))?;
        }
        restrict(&self.root, MountFlags::RDONLY | MountFlags::NOSUID)?;
        let writable = WRITABLE
            .into_iter()
            .map(|(name, place)| Ok((name.to_owned(), self.add_writable(name, place)?)))
            .collect::<Result<_>>()?;
        let project = ProjectView::Overlay;
        let layout = Layout { work: WORK.into(), temporary: "/tmp".into(), writable, project };
        Ok((layout, File::open(&self.scratch)?.into()))
    }

    pub fn on_disk(&self, name: &str) -> PathBuf {
        path_of(&self.disk).join(name)
    }

    /// Mounts an empty file system that no program sees, and that lasts as long as the tree.
    pub fn mount_spare(&self, name: &str) -> Result<PathBuf> {
        let place = self.home.join(name);
        fs::create_dir(&place)?;
        mount_memory(&place, "").map(|()| place)
    }

    pub fn root_in(home: &Path) -> PathBuf {
        home.join(ROOT)
    }

    /// The writable folders of the tree that is built in `home`, as seen from outside it.
    pub fn writable_below(home: &Path) -> Vec<PathBuf> {
        WRITABLE.map(|(_, place)| home.join(ROOT).join(place.trim_start_matches('/'))).into()
    }

    pub fn inside(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Leaves a tree with nothing of this machine's files in it.
    fn clear(&self) -> Result<()> {
        if self.root.exists() {
            mount::unmount(&self.home, UnmountFlags::DETACH)?;
            mount_home(&self.home)?;
        }
        fs::create_dir(&self.root)?;
        mount_memory(&self.root, "")?;
        self.add_essentials()?;
        self.add_names()
    }

    /// Adds what `grants` has beyond those that the tree has already.
    fn add(&self, grants: &Grants, present: &Grants, project: Option<&PathBuf>) -> Result<()> {
        let is_due = |path: &Path| {
            !present.rules.contains_key(path)
                && !NAMES.map(Path::new).contains(&path)
                && !project.is_some_and(|it| path.starts_with(it))
        };
        for (path, rule) in grants.rules.iter().filter(|(path, _)| is_due(path)) {
            self.apply(path, *rule).with_context(|| format!("cannot share {}", path.display()))?;
        }
        for (link, target) in &grants.links {
            if grants.rule_at(link) == Rule::Hide {
                self.add_link(link, target)?;
            }
        }
        Ok(())
    }

    fn add_essentials(&self) -> Result<()> {
        for (_, place) in WRITABLE {
            fs::create_dir_all(self.inside(place))?;
        }
        for path in DEVICES.iter().chain(&["/proc"]).map(Path::new).filter(|path| path.exists()) {
            bind(path, &self.inside(path))?;
        }
        // Without these a program is told that there are no pseudo-terminals, and a hint says why.
        let _ = self.add_terminals();
        DEVICE_LINKS
            .iter()
            .try_for_each(|(link, target)| self.add_link(link.as_ref(), target.as_ref()))
    }

    fn add_terminals(&self) -> Result<()> {
        let [folder, controlling] = TERMINALS;
        let options = CString::new(format!("newinstance,ptmxmode=666,max={MOST_TERMINALS}"))?;
        fs::create_dir(self.inside(folder))?;
        let flags = MountFlags::NOSUID | MountFlags::NOEXEC;
        mount::mount("devpts", self.inside(folder), "devpts", flags, &*options)?;
        bind(controlling.as_ref(), &self.inside(controlling))
    }

    /// Gives the program's user, its group and its host their names, in place of this machine's.
    fn add_names(&self) -> Result<()> {
        let (user, group) = (process::geteuid().as_raw(), process::getegid().as_raw());
        let system = rustix::system::uname();
        let host = system.nodename().to_string_lossy();
        fs::create_dir_all(self.inside("/etc"))?;
        for (name, text) in [
            (
                "passwd",
                format!("{USER_NAME}:x:{user}:{group}::{WORK}:/bin/sh\nroot:x:0:0::/:/bin/sh\n"),
            ),
            ("group", format!("{USER_NAME}:x:{group}:\nroot:x:0:\n")),
            ("hosts", format!("127.0.0.1 localhost {host}\n::1 localhost\n")),
        ] {
            fs::write(self.inside("/etc").join(name), text)?;
        }
        Ok(())
    }

    fn apply(&self, path: &Path, rule: Rule) -> Result<()> {
        let place = self.inside(path);
        match rule {
            Rule::Show => bind(path, &place),
            Rule::Hide if path.is_dir() => mount_memory(&place, ""),
            // A device on a mount that forbids devices cannot be opened.
            Rule::Hide => {
                mount::mount_bind("/dev/null", &place)?;
                restrict(&place, MountFlags::NODEV)
            }
        }
    }

    fn add_link(&self, link: &Path, target: &Path) -> Result<()> {
        let place = self.inside(link);
        if fs::symlink_metadata(&place).is_err() && !link.starts_with("/proc") {
            fs::create_dir_all(place.parent().unwrap_or(&self.root))?;
            symlink(target, place)?;
        }
        Ok(())
    }

    /// Lays a scratch folder over `place`, and keeps whatever was granted below it in sight.
    /// Returns the names of those entries.
    fn add_writable(&self, name: &str, place: &str) -> Result<Vec<OsString>> {
        let (folder, place) = (self.scratch.join(name), self.inside(place));
        fs::DirBuilder::new().mode(0o700).create(&folder)?;
        let mut kept = Vec::new();
        for granted in grants::children(&place) {
            let name = granted.file_name().unwrap_or_default().to_owned();
            match fs::read_link(&granted) {
                Ok(target) => symlink(target, folder.join(&name))?,
                Err(_) => bind(&granted, &folder.join(&name))?,
            }
            kept.push(name);
        }
        mount::mount_bind_recursive(&folder, &place)?;
        Ok(kept)
    }
}

/// It holds only mount points. Its size is given to find out early whether a size is understood.
fn mount_home(home: &Path) -> Result<()> {
    mount_memory(home, &size_options(0))?;
    // Unbindable, so that showing a folder above the home does not copy the tree into itself.
    Ok(mount::mount_change(home, MountPropagationFlags::UNBINDABLE)?)
}

fn size_options(bytes: u64) -> String {
    // A size of 0 would mean no limit.
    format!(",size={},nr_inodes={MAX_FILES}", bytes.max(1))
}

fn mount_memory(place: &Path, more_options: &str) -> Result<()> {
    let options = CString::new(format!("mode=755{more_options}"))?;
    mount::mount("tmpfs", place, "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, &*options)
        .context("cannot mount a tmpfs")
}

pub fn bind(source: &Path, place: &Path) -> Result<()> {
    if source.is_dir() {
        fs::create_dir_all(place)?;
    } else {
        fs::create_dir_all(place.parent().unwrap_or(place))?;
        File::create(place)?;
    }
    Ok(mount::mount_bind_recursive(source, place)?)
}

/// The flags that have the same bits for `mount`, `mount_setattr` and `statvfs`.
const COMMON_FLAGS: MountFlags =
    MountFlags::RDONLY.union(MountFlags::NOSUID).union(MountFlags::NODEV).union(MountFlags::NOEXEC);

/// Adds flags to a mount and to every mount below it. They are among `RDONLY`, `NOSUID`, `NODEV` and `NOEXEC`.
pub fn restrict(place: &Path, flags: MountFlags) -> Result<()> {
    set_attributes(place, flags)
        .or_else(|_| remount_each(place, flags))
        .context("cannot restrict a mount")
}

/// Needs Linux 5.12, and a container runtime that knows the call.
fn set_attributes(place: &Path, flags: MountFlags) -> io::Result<()> {
    let path = CString::new(place.as_os_str().as_bytes())?;
    let attr_set = flags.bits().into();
    let change = libc::mount_attr { attr_set, attr_clr: 0, propagation: 0, userns_fd: 0 };
    // SAFETY: the path and the structure outlive the call, and the size is the structure's.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &raw const change,
            size_of_val(&change),
        )
    })
    .map(drop)
}

pub fn mount_points() -> Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let lines = table.split(|&byte| byte == b'\n');
    Ok(lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(4)).map(unescape).collect())
}

fn remount_each(place: &Path, flags: MountFlags) -> Result<()> {
    let below =
        mount_points()?.into_iter().filter(|point| point.starts_with(place) && point != place);
    let points: Vec<PathBuf> = below.chain([place.to_owned()]).collect();
    for point in &points {
        // A remount replaces the flags, and may not clear those from outside the user namespace.
        // It fails on a mount that another covers, so only the result is checked.
        let _ = flags_at(point)
            .and_then(|old| mount::mount_remount(point, MountFlags::BIND | old | flags, ""));
    }
    for point in &points {
        match flags_at(point) {
            Ok(now) => ensure!(now.contains(flags), "{} kept its flags", point.display()),
            // A program cannot reach it either.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) if point != place => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn flags_at(point: &Path) -> Result<MountFlags, Errno> {
    let bits = rustix::fs::statvfs(point)?.f_flag.bits();
    Ok(MountFlags::from_bits_retain(bits as u32) & COMMON_FLAGS)
}

/// `mountinfo` writes a space, tab, line break or backslash as a backslash and three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}
