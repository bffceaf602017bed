//! Adds flags such as read-only to a mount and to every mount below it.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use rustix::io::Errno;
use rustix::mount::{self, MountFlags};

use super::sys::checked;

/// The flags that have the same bits for `mount`, `mount_setattr` and `statvfs`.
const COMMON_FLAGS: MountFlags =
    MountFlags::RDONLY.union(MountFlags::NOSUID).union(MountFlags::NODEV).union(MountFlags::NOEXEC);

/// `flags` are among `RDONLY`, `NOSUID`, `NODEV` and `NOEXEC`.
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

fn remount_each(place: &Path, flags: MountFlags) -> Result<()> {
    let table = fs::read("/proc/self/mountinfo")?;
    let lines = table.split(|&byte| byte == b'\n');
    let points = lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(4)).map(unescape);
    let below = points.filter(|point| point.starts_with(place) && point != place);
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
