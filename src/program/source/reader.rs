//! Reads the files of one program within the limits, with those outside it that it includes and may
//! read. Source as people save it is turned into what compilers take, and only copies are changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::lexer::{self, Syntax};
use super::naming::{self, imported, included};
use super::spec::Role;
use super::tree::{File, Tree, Unusable};
use crate::base::files::{self, shown};
use crate::base::text::paths::{self, has_extension, looks_like_case};
use crate::base::text::pattern::regex;
use crate::base::text::{self, Decoded, Encoding};
use crate::base::units::{MIB, format_size};
use crate::program::executable::{self, Kind, is_executable};
use crate::program::languages::{Language, Languages};

const MOST_FILES: usize = 5000;
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: u64 = 256 * MIB;
const LARGEST_SOURCE: u64 = 16 * MIB;
const DEEPEST: usize = 32;
/// Tools make these folders, which are often huge.
const GENERATED_FOLDERS: [&str; 4] = ["__pycache__", "venv", "CMakeFiles", "site-packages"];
/// Beside one of these, `target` is a build's. Elsewhere it may be a package of the program's.
const MANIFESTS: [&str; 3] = ["Cargo.toml", "pom.xml", "build.sbt"];

pub struct Reader<'a> {
    languages: &'a Languages,
    /// These files have been read so far.
    pub read: Vec<PathBuf>,
    /// These folders have been seen so far. Each is named from its program's, with a final `/`.
    pub folders: BTreeSet<String>,
    /// There is a warning for each source file whose encoding had to be guessed.
    pub warnings: Vec<String>,
    /// Where the guess touched more than comments, the file's name and its warning are here too.
    pub doubts: Vec<(String, String)>,
    bytes: u64,
}

impl<'a> Reader<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        let (read, folders, warnings, doubts) = Default::default();
        Self { languages, read, folders, warnings, doubts, bytes: 0 }
    }

    pub fn file(&mut self, path: &Path, known_source: bool) -> Result<File> {
        let is_source = known_source || self.is_source(path);
        let file = self.as_saved(path, is_source)?;
        Ok(self.cleaned(path, file, is_source))
    }

    fn as_saved(&mut self, path: &Path, is_source: bool) -> Result<File> {
        let size =
            fs::metadata(path).with_context(|| format!("cannot read {}", shown(path)))?.len();
        self.count(path, size, is_source)?;
        Ok(File { bytes: files::read(path, MOST_BYTES)?, executable: is_executable(path) })
    }

    /// Takes from files in memory what [`Self::folder`] would read of them.
    pub fn tree(&mut self, files: &Tree) -> Result<Tree> {
        let is_clutter = |folder: &str| {
            let mut above = folder.match_indices('/').map(|(end, _)| &folder[..end]);
            above.any(|path| {
                let has =
                    |file: &str| files.contains_key(&format!("{}{file}", paths::folder_of(path)));
                is_clutter_folder(paths::file_of(path), &has)
            })
        };
        let is_lone = files.len() == 1;
        let mut tree = Tree::new();
        for (name, file) in files.iter().filter(|(name, _)| is_lone || !is_clutter(name)) {
            self.folders.insert(paths::folder_of(name).to_owned());
            if !is_lone && is_clutter_name(paths::file_of(name)) {
                continue;
            }
            let path = Path::new(name);
            let is_source = self.is_source(path);
            self.count(path, file.bytes.len() as u64, is_source)?;
            tree.insert(name.clone(), self.cleaned(path, file.clone(), is_source));
        }
        Ok(tree)
    }

    fn is_source(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.languages.is_source(path) || naming::is_makefile(&name)
    }

    fn count(&mut self, path: &Path, size: u64, is_source: bool) -> Result<()> {
        self.read.push(path.to_owned());
        self.bytes += size;
        ensure!(
            self.read.len() <= MOST_FILES
                && self.bytes <= MOST_BYTES
                && (!is_source || size <= LARGEST_SOURCE || has_extension(path, &["ipynb"])),
            Unusable(format!(
                "the program is too large: the limits are {MOST_FILES} files, {} in all, and {} for one source file",
                format_size(MOST_BYTES),
                format_size(LARGEST_SOURCE)
            ))
        );
        Ok(())
    }

    /// Source is cleaned; anything else is kept byte for byte.
    fn cleaned(&mut self, path: &Path, File { bytes, executable }: File, is_source: bool) -> File {
        match executable::kind(&bytes) {
            Kind::Native => File { bytes, executable: true },
            // A script may carry a binary payload after its last command.
            Kind::Script(_) if bytes.starts_with(b"#!/") && bytes.contains(&0) => {
                File { bytes, executable: true }
            }
            Kind::Unusable(_) => File { bytes, executable },
            Kind::Other if !is_source => File { bytes, executable },
            Kind::Script(_) | Kind::Other => self.source(path, &bytes),
        }
    }

    /// Decodes and cleans a file that is known to be source.
    pub fn source(&mut self, path: &Path, bytes: &[u8]) -> File {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let decoded = decode_source(bytes, self.languages.encoding);
        if let Some(doubt) = decoded.doubt(&name) {
            let syntax =
                if path.extension().is_none() { Syntax::Script } else { Syntax::of_file(&name) };
            if encoding_matters(bytes, &decoded.text, syntax) {
                self.doubts.push((name.into_owned(), doubt.clone()));
            }
            self.warnings.push(doubt);
        }
        File::source(clean_text(&decoded.text))
    }

    /// A submission gets nothing that lies outside `folder` or that `hide` names.
    pub fn folder(&mut self, folder: &Path, role: Role, hide: &[PathBuf]) -> Result<Tree> {
        let found = self.list(folder, role, hide)?;
        found.into_iter().map(|(name, path)| Ok((name, self.file(&path, false)?))).collect()
    }

    /// A submission's files with their bytes as they are, for [`Self::tree`] to decode later.
    pub fn folder_as_saved(&mut self, folder: &Path, hide: &[PathBuf]) -> Result<Tree> {
        let found = self.list(folder, Role::Submission, hide)?;
        found.into_iter().map(|(name, path)| Ok((name, self.as_saved(&path, false)?))).collect()
    }

    /// The name and the path of each file in `folder`.
    fn list(
        &mut self,
        folder: &Path,
        role: Role,
        hide: &[PathBuf],
    ) -> Result<Vec<(String, PathBuf)>> {
        let root =
            fs::canonicalize(folder).with_context(|| format!("cannot read {}", shown(folder)))?;
        let hide = hide.iter().filter(|_| role == Role::Submission).flat_map(fs::canonicalize);
        let hidden: Vec<PathBuf> = hide.filter(|path| path.starts_with(&root)).collect();
        // A program in the problem's own folder may lie among the cases.
        let among_cases = hidden.contains(&root);
        let allowed = |real: &Path| {
            role == Role::Tool
                || real.strip_prefix(&root).is_ok_and(|below| {
                    let is_source = self.languages.is_source(below);
                    // A solution that the problem lists is hidden from others, not from itself.
                    let hides = |path: &PathBuf| {
                        *path != root && real.starts_with(path) && !(is_source && real == path)
                    };
                    (is_source || !(among_cases && looks_like_case(below)))
                        && !hidden.iter().any(hides)
                })
        };
        let wanted = |item: &DirEntry| {
            item.depth() == 0
                || (!is_clutter(item)
                    && fs::canonicalize(item.path()).is_ok_and(|real| allowed(&real)))
        };
        let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name();
        let mut found = Vec::new();
        for item in walk.into_iter().filter_entry(wanted) {
            match item {
                Ok(item)
                    if item.depth() > DEEPEST
                        || found.len() + self.folders.len() > MOST_ENTRIES =>
                {
                    bail!(Unusable(format!(
                        "the program is too large: the limits are {MOST_FILES} files, {MOST_ENTRIES} \
                         with the folders, and a depth of {DEEPEST}"
                    )))
                }
                Ok(item) if item.file_type().is_dir() && item.depth() > 0 => {
                    self.folders.insert(format!("{}/", item.path().strip_prefix(&root)?.display()));
                }
                Ok(item) if item.file_type().is_file() => found.push(item.into_path()),
                Err(error)
                    if error
                        .io_error()
                        .is_some_and(|e| e.kind() == io::ErrorKind::PermissionDenied) =>
                {
                    return Err(error)
                        .with_context(|| format!("cannot read all of {}", shown(folder)));
                }
                // A link may lead nowhere or in a circle.
                _ => {}
            }
        }
        let named =
            |path: PathBuf| Ok((path.strip_prefix(&root)?.to_string_lossy().into_owned(), path));
        found.into_iter().map(named).collect()
    }
}

pub fn is_clutter(item: &DirEntry) -> bool {
    let name = item.file_name().to_string_lossy();
    let has = |file: &str| item.path().with_file_name(file).is_file();
    is_clutter_name(&name)
        || (item.file_type().is_dir() && is_clutter_folder(&name, &has))
        || (text::is_part_of_venv(&name) && has(text::VENV_MARK))
}

fn is_clutter_name(name: &str) -> bool {
    text::is_junk(name.as_ref()) || name.starts_with('.')
}

/// `has` tells whether a file of some name lies beside the folder.
fn is_clutter_folder(name: &str, has: &dyn Fn(&str) -> bool) -> bool {
    is_clutter_name(name)
        || GENERATED_FOLDERS.contains(&name)
        || name.starts_with("cmake-build-")
        || (name == "target" && MANIFESTS.into_iter().any(has))
}

regex! {
    /// The comment on one of the first two lines that tells Python the encoding (PEP 263).
    CODING = r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)"
}

/// Decodes a source file. What a Python script says of its own encoding outranks `stated`.
pub fn decode_source(bytes: &[u8], stated: Option<Encoding>) -> Decoded {
    let declared = || {
        str::from_utf8(bytes).err()?;
        CODING.captures(&String::from_utf8_lossy(bytes))?[2].parse().ok()
    };
    // Editors write `coding: utf-8` whatever they then save.
    text::decode_as(bytes, declared().filter(|&it| it != Encoding::UTF_8).or(stated))
}

/// Whether another way to decode `bytes` than as `decoded` could give another program.
fn encoding_matters(bytes: &[u8], decoded: &str, syntax: Syntax) -> bool {
    let code = lexer::spaced(decoded, syntax);
    // The second byte of a character may be taken for a backslash, which continues a comment.
    let continues = |line: &str| line.ends_with('\\') && !line.is_ascii();
    !code.is_ascii()
        || code != lexer::spaced(&String::from_utf8_lossy(bytes), syntax)
        || decoded.lines().any(continues)
}

/// `source` with LF line ends, and without the Ctrl-Z with which DOS ended a file.
pub fn clean_text(source: &str) -> String {
    // A lone CR ends a line only in a file that has no other line ends.
    let source = match source.contains('\n') {
        true => source.replace("\r\r\n", "\n").replace("\r\n", "\n"),
        false => source.replace('\r', "\n"),
    };
    let source = source.trim_end_matches(['\x1a', '\0']);
    match source.contains("coding") {
        true => CODING.replace(source, "${1}utf-8").into_owned(),
        false => source.to_owned(),
    }
}

/// Where a program lies, and what it may bring along.
pub struct Home<'a> {
    pub folder: &'a Path,
    /// Whether it is one file there, rather than the whole folder.
    pub is_file: bool,
    pub role: Role,
    pub reach: &'a Reach,
}

/// Adds to `tree` what its files include. Where that lies above the home, the tree's top moves up, and
/// the path from the new top to the home is returned with it.
///
/// A submission brings only headers from its own folder or below, since others' programs may lie
/// beside it, and what it includes from where a compiler may read.
pub fn with_included(
    tree: Tree,
    home: &Home,
    language: &Language,
    reader: &mut Reader,
) -> Result<(Tree, String)> {
    let is_tool = home.role == Role::Tool;
    let mut found: BTreeMap<PathBuf, _> =
        tree.into_iter().map(|(name, file)| (home.folder.join(name), file)).collect();
    let mut unread: Vec<PathBuf> = found.keys().cloned().collect();
    while let Some(from) = unread.pop() {
        let text = found[&from].text();
        let folders = [from.with_file_name(""), home.folder.to_owned()];
        let mut named = included(text, is_tool && home.is_file);
        // Under a driver or unit tests the reference does not see its folder, and needs these.
        if is_tool && home.is_file && language.owns(&from) {
            named.extend(imported(&from.file_name().unwrap_or_default().to_string_lossy(), text));
        }
        for name in named.iter().filter(|name| !name.starts_with('/')) {
            let mut places = folders.iter().map(|folder| paths::normal(&folder.join(name)));
            let Some(path) = places.find(|path| path.is_file()) else { continue };
            let real = fs::canonicalize(&path)?;
            let is_own_header = home.is_file
                && real.starts_with(home.folder)
                && has_extension(&real, &language.traits.headers);
            if (is_tool || is_own_header || home.reach.allows(&real)) && !found.contains_key(&path)
            {
                found.insert(path.clone(), reader.file(&path, false)?);
                unread.push(path);
            }
        }
    }
    let holds_all = |folder: &&Path| found.keys().all(|path| path.starts_with(folder));
    let top = home.folder.ancestors().find(holds_all).unwrap_or(home.folder);
    let below = |path: &Path| path.strip_prefix(top).unwrap_or(path).to_string_lossy().into_owned();
    let prefix = Some(below(home.folder)).filter(|path| !path.is_empty()).map(|path| path + "/");
    let tree = found.into_iter().map(|(path, file)| (below(&path), file)).collect();
    Ok((tree, prefix.unwrap_or_default()))
}

#[derive(Default)]
pub struct Reach {
    pub read: Vec<PathBuf>,
    /// Real paths. The nearest rule above a file decides, and this one wins a tie.
    pub hide: Vec<PathBuf>,
    /// Links to make in a compiler's working folder: a relative name, and its target.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Whether the sandbox keeps no file from a program.
    is_open: bool,
    real_read: Vec<PathBuf>,
}

impl Reach {
    pub fn new(read: Vec<PathBuf>, hide: Vec<PathBuf>, is_open: bool) -> Self {
        let real_read = read.iter().flat_map(|path| path.canonicalize()).collect();
        Self { read, hide, links: Vec::new(), is_open, real_read }
    }

    pub fn allows(&self, real: &Path) -> bool {
        let rule = |above: &Path| match self.hide.iter().any(|path| path == above) {
            true => Some(false),
            false => self.real_read.iter().any(|path| path == above).then_some(true),
        };
        self.is_open || real.ancestors().find_map(rule) == Some(true)
    }
}
