//! The folders that a program writes to, and emptying them of whatever it left there.

use std::ffi::{CStr, CString, OsString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{self, AtFlags, Dir, Mode, OFlags};
use rustix::io::Errno;

use super::protocol::{Layout, ProjectView};

/// Starts the name of every launcher's home.
pub const HOME_PREFIX: &str = "minos-launcher-";
/// The working folder's name in a launcher's home.
pub const WORK: &str = "work";
/// The temporary folder's name in a launcher's home.
pub const TEMPORARY: &str = "tmp";
/// The name of the project's copy in a launcher's home.
pub const PROJECT: &str = "project";

/// Changes this far apart get different times on any file system that keeps fractions of a second.
const CLOCK_GRAIN: Duration = Duration::from_millis(20);

pub struct Folder {
    fd: OwnedFd,
    kept: Vec<OsString>,
    /// Its change time when it was last seen empty, if any later change must alter that.
    empty_at: Option<Duration>,
}

impl Folder {
    /// The entries named in `kept` are never removed.
    pub fn open(path: &Path, kept: Vec<OsString>) -> io::Result<Self> {
        Ok(Self { fd: open_folder(fs::CWD, path)?, kept, empty_at: None })
    }

    pub fn entries(&self) -> io::Result<usize> {
        Ok(entries(self.fd.as_fd())?.len())
    }

    /// Most programs write nothing, and then this costs one system call.
    pub fn empty(&mut self) -> io::Result<()> {
        let status = fs::fstat(&self.fd)?;
        let changed = Duration::new(status.st_ctime as u64, status.st_ctime_nsec as u32);
        if self.empty_at == Some(changed) {
            return Ok(());
        }
        let is_old = UNIX_EPOCH.elapsed().is_ok_and(|now| now > changed + CLOCK_GRAIN);
        if Mode::from_raw_mode(status.st_mode) != Mode::RWXU {
            fs::fchmod(&self.fd, Mode::RWXU)?;
        }
        self.remove_entries()?;
        self.empty_at = (is_old && changed.subsec_nanos() != 0).then_some(changed);
        Ok(())
    }

    /// Lifts nested folders to the top rather than descend, so that no depth can exhaust the
    /// stack or the descriptors. It follows no link.
    fn remove_entries(&self) -> io::Result<()> {
        let top = self.fd.as_fd();
        let mut lifted = 0;
        loop {
            let mut names = entries(top)?;
            names.retain(|name| !self.kept.iter().any(|kept| kept.as_bytes() == name.as_bytes()));
            if names.is_empty() {
                return Ok(());
            }
            for name in names {
                if remove_unless_folder(top, &name)? {
                    continue;
                }
                let folder = open_folder(top, &name)?;
                for inner in entries(folder.as_fd())? {
                    if !remove_unless_folder(folder.as_fd(), &inner)? {
                        fs::renameat(&folder, &inner, top, unused_name(top, &mut lifted))?;
                    }
                }
                fs::unlinkat(top, &name, AtFlags::REMOVEDIR)?;
            }
        }
    }
}

/// Makes the writable folders directly in a launcher's home.
pub fn lay_out(home: &Path) -> io::Result<Layout> {
    let mut writable = Vec::new();
    for name in [WORK, TEMPORARY] {
        std::fs::create_dir_all(home.join(name))?;
        writable.push((name.to_owned(), Vec::new()));
    }
    std::fs::create_dir_all(home.join(PROJECT))?;
    let (work, temporary) = (home.join(WORK).into(), home.join(TEMPORARY).into());
    Ok(Layout { work, temporary, writable, project: ProjectView::Copy })
}

/// Removes a file, a link or a folder that a program may have made.
pub fn remove_entry(path: &Path) -> io::Result<()> {
    if !remove_unless_folder(fs::CWD, &CString::new(path.as_os_str().as_bytes())?)? {
        Folder::open(path, Vec::new())?.empty()?;
        std::fs::remove_dir(path)?;
    }
    Ok(())
}

/// Removes a folder of the launcher's own, as far as it can.
pub fn remove(home: &Path) {
    let _ = Folder::open(home, Vec::new()).and_then(|mut folder| folder.empty());
    let _ = std::fs::remove_dir(home);
}

fn open_folder(parent: BorrowedFd, name: impl rustix::path::Arg) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(fs::openat(parent, name, flags, Mode::empty())?)
}

fn entries(folder: BorrowedFd) -> io::Result<Vec<CString>> {
    let mut names = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        if ![c".", c".."].contains(&entry.file_name()) {
            names.push(entry.file_name().to_owned());
        }
    }
    Ok(names)
}

/// Returns false for a folder, which it makes writable.
fn remove_unless_folder(parent: BorrowedFd, name: &CStr) -> io::Result<bool> {
    match fs::unlinkat(parent, name, AtFlags::empty()) {
        Ok(()) => Ok(true),
        // macOS says PERM where Linux says ISDIR.
        Err(Errno::ISDIR | Errno::PERM) => {
            fs::chmodat(parent, name, Mode::RWXU, AtFlags::empty())?;
            Ok(false)
        }
        Err(error) => Err(error.into()),
    }
}

fn unused_name(folder: BorrowedFd, counter: &mut u64) -> String {
    loop {
        *counter += 1;
        let name = counter.to_string();
        if fs::statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW).is_err() {
            return name;
        }
    }
}
