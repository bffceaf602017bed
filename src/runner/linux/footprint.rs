//! How much memory and how many files a process tree holds.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::grants::children;
use super::tree::Status;
use crate::runner::scratch;

/// The files and folders that a confined program may keep.
pub const MAX_FILES: u64 = 16_384;
/// Each level of a walk needs the whole path, which the system limits in length.
const MAX_DEPTH: usize = 64;
/// A mapping can replace another of the same size, so an unchanged process is also read again.
const SEGMENTS_LAST: Duration = Duration::from_millis(100);

/// Resident memory, with pages that processes share counted once. Finding those is slow, so it
/// is skipped where the plain sum does not exceed `known_peak`, and the sum is then returned.
pub fn memory(processes: &[Status], segments: &mut Segments, known_peak: u64) -> u64 {
    let owners = || {
        processes
            .iter()
            .filter(|child| !processes.iter().any(|parent| child.borrows_memory_of(parent)))
    };
    let plain_sum = owners().map(|process| process.resident).sum();
    let segments = segments.bytes(processes);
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

/// The last reading of [`shared_segments`], which for a JVM takes longer than all the rest of a sample.
#[derive(Default)]
pub struct Segments {
    /// Each process's id and the size of its address space, which a new mapping changes.
    spaces: Vec<(i32, u64)>,
    read: Option<Instant>,
    bytes: u64,
}

impl Segments {
    fn bytes(&mut self, processes: &[Status]) -> u64 {
        let spaces = Vec::from_iter(processes.iter().map(|it| (it.pid, it.address_space)));
        if spaces != self.spaces || self.read.is_none_or(|read| read.elapsed() > SEGMENTS_LAST) {
            *self = Self { spaces, read: Some(Instant::now()), bytes: shared_segments(processes) };
        }
        self.bytes
    }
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

/// The bytes of the files in a launcher's home but for the project's copy, with those that were
/// removed but are still open. It is `None` where there are too many to count.
pub fn used_below(home: &Path, processes: &[Status]) -> Option<u64> {
    let (_, bytes) = measure(home, Some(&home.join(scratch::PROJECT)), MAX_FILES)?;
    Some(bytes + removed_below(home, processes))
}

/// How many entries lie below `top`, and their bytes. It is `None` past `most` entries.
fn measure(top: &Path, left_out: Option<&Path>, most: u64) -> Option<(u64, u64)> {
    let (mut sizes, mut count) = (HashMap::new(), 0);
    let walk = walkdir::WalkDir::new(top).into_iter();
    for entry in walk.filter_entry(|entry| Some(entry.path()) != left_out).flatten() {
        if count > most || entry.depth() > MAX_DEPTH {
            return None;
        }
        count += 1;
        let file = fs::symlink_metadata(entry.path()).ok().filter(fs::Metadata::is_file);
        sizes.extend(file.map(|file| (file.ino(), file.blocks())));
    }
    Some((count, sizes.values().sum::<u64>() * 512))
}

fn removed_below(top: &Path, processes: &[Status]) -> u64 {
    let mut sizes = HashMap::new();
    for descriptor in processes.iter().flat_map(|process| children(&process.folder.join("fd"))) {
        if fs::read_link(&descriptor).is_ok_and(|target| target.starts_with(top)) {
            let file = fs::metadata(descriptor).ok().filter(|it| it.is_file() && it.nlink() == 0);
            sizes.extend(file.map(|file| (file.ino(), file.blocks())));
        }
    }
    sizes.values().sum::<u64>() * 512
}

/// How much a run has added to the project's copy.
pub struct Growth {
    top: PathBuf,
    /// The entries and bytes of the fresh copy.
    start: Option<(u64, u64)>,
    /// A large copy is measured less often, so that a short run never waits for that.
    pause: Duration,
    measured: Instant,
    bytes: Option<u64>,
}

impl Growth {
    pub fn of(top: PathBuf) -> Self {
        Self { top, start: None, pause: Duration::ZERO, measured: Instant::now(), bytes: Some(0) }
    }

    /// Call it before each run.
    pub fn reset(&mut self) {
        if self.start.is_none() {
            self.start = self.measure(u64::MAX);
        }
        (self.measured, self.bytes) = (Instant::now(), Some(0));
    }

    /// It is `None` where the run has added too many files.
    pub fn bytes(&mut self) -> Option<u64> {
        if let Some((files, bytes)) = self.start.filter(|_| self.measured.elapsed() > self.pause) {
            self.bytes = self.measure(files + MAX_FILES).map(|now| now.1.saturating_sub(bytes));
        }
        self.bytes
    }

    /// The bytes that a run keeps open in the copy under no name.
    pub fn removed(&self, processes: &[Status]) -> u64 {
        removed_below(&self.top, processes)
    }

    fn measure(&mut self, most: u64) -> Option<(u64, u64)> {
        let started = Instant::now();
        let found = measure(&self.top, None, most);
        (self.pause, self.measured) = (started.elapsed() * 4, Instant::now());
        found
    }
}
