//! How much memory and how many files a process tree holds.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::grants::children;
use super::tree::Status;

/// The files and folders that a confined program may keep.
pub const MAX_FILES: u64 = 16_384;
/// Each level of a walk needs the whole path, which the system limits in length.
const MAX_DEPTH: usize = 64;

/// Resident memory, with pages that processes share counted once. Finding those is slow, so it
/// is skipped where the plain sum does not exceed `known_peak`, and the sum is then returned.
pub fn memory(processes: &[Status], known_peak: u64) -> u64 {
    let owners = || {
        processes
            .iter()
            .filter(|child| !processes.iter().any(|parent| child.borrows_memory_of(parent)))
    };
    let plain_sum = owners().map(|process| process.resident).sum();
    let segments = shared_segments(processes);
    if segments == 0 && (owners().count() == 1 || plain_sum <= known_peak) {
        return plain_sum;
    }
    segments + owners().map(|process| own_share(process).unwrap_or(process.resident)).sum::<u64>()
}

/// A process's proportional share of its pages, apart from shared segments and files.
fn own_share(process: &Status) -> Option<u64> {
    let summary = match fs::read_to_string(process.folder.join("smaps_rollup")) {
        Ok(summary) => summary,
        // It is hiding its figures; any other error means that it has ended.
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
        Err(_) => return Some(0),
    };
    let kib = |label: &str| {
        let line = summary.lines().find_map(|line| line.strip_prefix(label))?;
        line.trim().trim_end_matches(" kB").parse::<u64>().ok()
    };
    Some(kib("Pss:").unwrap_or(0).saturating_sub(kib("Pss_Shmem:").unwrap_or(0)) * 1024)
}

/// The whole size of anonymous shared mappings. Their pages stay in memory when a process drops
/// them from its resident set, or when the child that touched them ends.
fn shared_segments(processes: &[Status]) -> u64 {
    let mut sizes = HashMap::new();
    for process in processes {
        let maps = fs::read(process.folder.join("maps")).unwrap_or_default();
        let lines = maps.split(|&byte| byte == b'\n');
        let shared = lines.filter(|line| line.ends_with(b" /dev/zero (deleted)"));
        for (inode, size) in shared.filter_map(segment) {
            let largest = sizes.entry(inode).or_insert(0);
            *largest = size.max(*largest);
        }
    }
    sizes.values().sum()
}

/// The inode on a line of `maps`, and how far into it the mapping reaches.
fn segment(line: &[u8]) -> Option<(u64, u64)> {
    let fields: Vec<&str> =
        str::from_utf8(line).ok()?.split(['-', ' ']).filter(|field| !field.is_empty()).collect();
    let hex = |field: &str| u64::from_str_radix(field, 16).ok();
    let &[start, end, .., offset, _device, inode, _name, _deleted] = fields.as_slice() else {
        return None;
    };
    Some((inode.parse().ok()?, hex(offset)? + hex(end)? - hex(start)?))
}

/// The bytes in use on a file system of the sandbox's own.
pub fn used_on(file_system: &Path) -> u64 {
    rustix::fs::statvfs(file_system).map_or(0, |all| (all.f_blocks - all.f_bfree) * all.f_frsize)
}

/// The bytes of the files below `home`, with those that were removed but are still open.
/// `None` where there are too many to count.
pub fn used_below(home: &Path, processes: &[Status]) -> Option<u64> {
    let mut sizes = HashMap::new();
    for (seen, entry) in (0..).zip(walkdir::WalkDir::new(home).into_iter().flatten()) {
        if seen > MAX_FILES || entry.depth() > MAX_DEPTH {
            return None;
        }
        let file = fs::symlink_metadata(entry.path()).ok().filter(fs::Metadata::is_file);
        sizes.extend(file.map(|file| (file.ino(), file.blocks())));
    }
    for descriptor in processes.iter().flat_map(|process| children(&process.folder.join("fd"))) {
        if fs::read_link(&descriptor).is_ok_and(|target| target.starts_with(home)) {
            let file = fs::metadata(descriptor).ok().filter(fs::Metadata::is_file);
            sizes.extend(file.map(|file| (file.ino(), file.blocks())));
        }
    }
    Some(sizes.values().sum::<u64>() * 512)
}
