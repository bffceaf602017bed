//! Moves what compilers make between their working folder and the cache.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use walkdir::WalkDir;

use crate::program::files::executable::is_executable;
use crate::program::files::{paths, tree};

pub const SHARED_CACHE: &str = ".shared-cache";

/// Gives the compiler a cache that it can add to, whose files are links to the shared ones.
pub fn mirror(shared: &Path, working: &Path) -> io::Result<()> {
    for item in WalkDir::new(shared) {
        let item = item?;
        let below = Path::new(SHARED_CACHE)
            .join(item.path().strip_prefix(shared).map_err(io::Error::other)?);
        if item.file_type().is_dir() {
            tree::create_folders(working, &below, 0o777)?;
        } else if item.depth() > 1 {
            symlink(item.path(), working.join(below))?;
        }
    }
    Ok(())
}

/// Copies what a build left. A link is never followed, and is kept only if it leads downward.
pub fn copy_out(from: &Path, to: &Path) -> io::Result<()> {
    let is_scratch = |item: &walkdir::DirEntry| {
        item.depth() == 1
            && [SHARED_CACHE, ".cache", ".config"].iter().any(|name| item.file_name() == *name)
    };
    for item in WalkDir::new(from).min_depth(1).into_iter().filter_entry(|item| !is_scratch(item)) {
        let item = item?;
        let below = item.path().strip_prefix(from).map_err(io::Error::other)?;
        let target = to.join(below);
        if item.file_type().is_dir() {
            tree::create_folders(to, below, 0o755)?;
        } else if item.file_type().is_file() {
            io::copy(&mut fs::File::open(item.path())?, &mut fs::File::create(&target)?)?;
            let runs = is_executable(item.path()) || below == Path::new("run");
            fs::set_permissions(target, Permissions::from_mode(if runs { 0o755 } else { 0o644 }))?;
        } else if let Some(link) =
            fs::read_link(item.path()).ok().filter(|link| paths::stays_inside(link))
        {
            symlink(link, target)?;
        }
    }
    Ok(())
}
