//! The names of files: taken apart without asking the file system, ordered, quoted and sifted.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Removes each `.`, and applies each `..` to the name before it.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            part => normal.push(part),
        }
    }
    normal
}

/// The way from the folder `from` to `path`. Both are absolute.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let (path, from) = (normal(path), normal(from));
    let shared = path.iter().zip(&from).take_while(|(a, b)| a == b).count();
    from.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
}

/// Whether a relative path stays at or below where it starts.
pub fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The folder of a name in a source tree, with its final `/`, or empty at the top.
pub fn folder_of(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

pub fn file_of(name: &str) -> &str {
    &name[folder_of(name).len()..]
}

pub fn stem_of(name: &str) -> &str {
    let file = file_of(name);
    file.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(file)
}

pub fn extension_of(name: &str) -> &str {
    file_of(name).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Removes a tool's version, so that `python3.11` gives `python`.
pub fn unversioned(tool: &str) -> &str {
    tool.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// Whether `path` has one of the `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[impl AsRef<str>]) -> bool {
    path.extension().is_some_and(|extension| {
        extensions.iter().any(|known| extension.eq_ignore_ascii_case(known.as_ref()))
    })
}

/// Whether a path has the shape of an input or an answer in any layout of cases.
pub fn looks_like_case(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    let starts =
        |part: &str| ["input", "output", "expected"].iter().any(|word| part.starts_with(word));
    has_extension(path, &["in", "ans", "out", "expected", "a"])
        || name.split('/').any(|part| starts(part) || part == "in" || part == "out")
}

/// The words of `text`, in lower case and without accents.
pub fn words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Puts 2 before 10. Only equal names compare equal.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    alphanumeric_sort::compare_str(a, b).then_with(|| a.cmp(b))
}

/// `word` as a POSIX shell must be given it.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:=@%+,".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The words as a shell would take them.
pub fn shell_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
}

/// `a, b and c`.
pub fn all_of(names: &[impl AsRef<str>]) -> String {
    match Vec::from_iter(names.iter().map(AsRef::as_ref)).split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, first)) => format!("{} and {last}", first.join(", ")),
        None => String::new(),
    }
}

/// As [`all_of`], but with only the first few names and how many more there are.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 5;
    let more = (names.len() > SHOWN).then(|| format!("{} more", names.len() - SHOWN));
    all_of(&Vec::from_iter(names.iter().take(SHOWN).map(AsRef::as_ref).chain(more.as_deref())))
}

/// Whether a file or folder is one that a system, an editor or a tool leaves beside people's work.
pub fn is_junk(file_name: &OsStr) -> bool {
    const NAMES: &str = "__macosx .ds_store thumbs.db desktop.ini .directory .git .gitignore \
        .gitattributes .gitkeep .hg .svn .idea .vs .vscode __pycache__ .ipynb_checkpoints \
        .mypy_cache .pytest_cache .ruff_cache";
    const STARTS: [&str; 5] = ["._", ".#", "~$", ".~lock.", crate::base::files::TEMPORARY_PREFIX];
    const ENDS: [&str; 5] = ["~", ".swp", ".swo", ".bak", ":zone.identifier"];
    let name = file_name.to_string_lossy().to_ascii_lowercase();
    NAMES.split(' ').any(|junk| junk == name)
        || STARTS.iter().any(|start| name.starts_with(start))
        || ENDS.iter().any(|end| name.ends_with(end))
        || (name.starts_with('#') && name.ends_with('#'))
}

/// The file that makes a folder a Python virtual environment, whatever the folder is called.
pub const VENV_MARK: &str = "pyvenv.cfg";

/// Whether an entry beside [`VENV_MARK`] is the environment's own. People keep their work there too.
pub fn is_part_of_venv(name: &str) -> bool {
    let own = [VENV_MARK, "bin", "etc", "include", "lib", "lib64", "scripts", "share"];
    own.iter().any(|own| own.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natural_order_is_total() {
        let parts = ["", "0", "1", "2", "10", "a", "-", "/", "é"];
        let mut names: Vec<String> = (0..parts.len().pow(3))
            .map(|n| [parts[n % 9], parts[n / 9 % 9], parts[n / 81]].concat())
            .collect();
        names.sort_by(|a, b| natural_order(a, b));
        for (index, a) in names.iter().enumerate() {
            for b in &names[index..] {
                assert!(natural_order(a, b).is_le(), "{a} {b}");
            }
        }
        assert!(natural_order("a/2", "a/10").is_lt());
    }

    #[test]
    fn a_shell_reads_back_the_word() {
        for word in ["", "a b", "it's", "$(x)", "~", "a/b.c", "*"] {
            assert_eq!(shlex::split(&shell_word(word)).unwrap(), [word]);
        }
    }
}
