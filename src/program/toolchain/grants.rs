//! Which files a program outside the system's folders needs: enough to run, and nothing private.

use std::fs;
use std::path::{Path, PathBuf};

use crate::program::files::paths;

const SYSTEM: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];
/// Any of these shows that the folder above `bin` holds one installation and nothing else.
const INSTALLATION_MARKS: [&str; 9] = [
    "pyvenv.cfg",
    "conda-meta",
    "lib/rustlib",
    "lib/modules",
    "lib/rt.jar",
    "lib/gcc",
    "lib/clang",
    "pkg/tool",
    "include/node",
];
/// Version managers keep each installation one or two folders below one of these.
const INSTALLATION_PARENTS: [&str; 4] = ["versions", "installs", "toolchains", "candidates"];
const MOST_LINKS: usize = 16;

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

/// Whether `folder` is a home folder or above one.
pub fn holds_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    let homes = ["/home", "/Users"].map(Path::new);
    home.is_some_and(|home| home.starts_with(folder))
        || Path::new("/root").starts_with(folder)
        || homes.iter().any(|&homes| folder == homes || folder.parent() == Some(homes))
}

/// What `executable` needs. No folder that holds one of `private` is given whole.
pub fn of(executable: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    let mut read = Vec::new();
    for name in names_of(executable).iter().filter(|name| !is_system(name)) {
        if !read.iter().any(|folder| name.starts_with(folder)) && !name.starts_with("/etc") {
            read.extend(around(name, private));
        }
    }
    read
}

/// The folders into which headers or packages are installed for a C compiler or Python. A folder's
/// time changes whenever an installer adds, replaces or removes an entry.
pub fn library_folders(executable: &Path) -> Vec<PathBuf> {
    let name = executable.file_name().unwrap_or_default().to_string_lossy();
    let prefixes = prefix_of(executable).into_iter().chain([Path::new("/usr/local")]);
    let below = |folder: PathBuf| {
        let items = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = items.map(|item| item.path()).collect();
        paths.sort();
        paths
    };
    match paths::unversioned(&name).trim_end_matches('-') {
        "gcc" | "g++" | "cc" | "c++" | "clang" | "clang++" => {
            let local = below("/usr/local/include".into());
            prefixes.map(|prefix| prefix.join("include")).chain(local).collect()
        }
        "python" | "pypy" => (prefixes.flat_map(|prefix| below(prefix.join("lib"))))
            .filter(|path| {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"py"))
            })
            .flat_map(|folder| ["site-packages", "dist-packages"].map(|name| folder.join(name)))
            .collect(),
        _ => Vec::new(),
    }
}

/// The path, each link on the way to the real file, and a virtual environment's base.
fn names_of(executable: &Path) -> Vec<PathBuf> {
    let follow =
        |link: &PathBuf| Some(paths::normal(&link.parent()?.join(fs::read_link(link).ok()?)));
    let mut names: Vec<_> =
        std::iter::successors(Some(executable.to_owned()), follow).take(MOST_LINKS).collect();
    names.extend(fs::canonicalize(executable));
    if let Some(prefix) = prefix_of(executable).filter(|prefix| !is_system(prefix))
        && let Ok(settings) = fs::read_to_string(prefix.join("pyvenv.cfg"))
        && let Some(base) = settings.lines().find_map(|line| line.strip_prefix("home = "))
    {
        names.extend(fs::canonicalize(Path::new(base.trim()).join("python3")));
    }
    names.dedup();
    names
}

fn prefix_of(executable: &Path) -> Option<&Path> {
    executable.parent().filter(|folder| folder.ends_with("bin"))?.parent()
}

fn around(executable: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    // Packages of these two managers load libraries from one another.
    if executable.starts_with("/nix/store") {
        return vec!["/nix/store".into()];
    }
    if let Some(cellar) = executable.ancestors().find(|folder| folder.ends_with("Cellar")) {
        return ["Cellar", "opt", "lib"].map(|name| cellar.with_file_name(name)).into();
    }
    let mut read = vec![executable.to_owned()];
    let Some(prefix) = prefix_of(executable) else { return read };
    let real = fs::canonicalize(prefix).unwrap_or_else(|_| prefix.to_owned());
    let shared = holds_home(&real)
        || real.ends_with(".local")
        || private.iter().any(|path| path.starts_with(&real))
        || std::env::current_dir().is_ok_and(|here| here.starts_with(&real));
    if !shared && is_installation(&real) {
        return vec![prefix.to_owned()];
    }
    read.extend(Some(prefix.join("pyvenv.cfg")).filter(|settings| settings.exists()));
    read.extend(libraries(prefix, executable));
    read
}

fn is_installation(prefix: &Path) -> bool {
    let is_parent = |folder: &Path| INSTALLATION_PARENTS.iter().any(|name| folder.ends_with(name));
    INSTALLATION_MARKS.iter().any(|mark| prefix.join(mark).exists())
        || prefix.ancestors().skip(1).take(2).any(is_parent)
        || prefix.parent() == Some(Path::new("/opt"))
}

/// In a prefix that holds other things too: shared libraries, and what is named after the tool.
fn libraries(prefix: &Path, executable: &Path) -> Vec<PathBuf> {
    let name = executable.file_name().unwrap_or_default().to_string_lossy();
    let stem = match name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)) {
        "g++" | "cc" | "c++" => "gcc",
        "rustc" => "rustlib",
        "" => &name,
        stem => stem,
    };
    let belongs = |item: &fs::DirEntry| {
        let name = item.file_name().to_string_lossy().into_owned();
        name.starts_with(stem)
            || (name.starts_with("lib") && name.contains(".so"))
            || (stem == "gcc" && name == "c++")
    };
    let folders = ["lib", "lib64", "libexec", "include"].map(|folder| prefix.join(folder));
    let items = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    items.filter(belongs).map(|item| item.path()).collect()
}
