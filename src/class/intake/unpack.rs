//! Reads one student's files into memory, opening the zips among them, within limits.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::listing::{Item, Listing};
use super::{is_source, names};
use crate::base::archive::{self, Kind};
use crate::base::files::{self, shown};
use crate::base::text;
use crate::base::units::{MIB, format_size};
use crate::class::similarity::SourceFile;
use crate::program::Languages;

const MOST_BYTES: u64 = 64 * MIB;
const MOST_FILES: usize = 2000;
/// Entries of one zip, with its junk.
const MOST_ZIPPED: usize = 50_000;
/// Zips within zips.
const MOST_NESTING: usize = 4;

/// Source code of one student that is compared for similarity.
const MOST_COMPARED: usize = MIB as usize;

/// Documents, pictures, build products and archives that are not zips: never read.
const SET_ASIDE: &str = "pdf doc docx odt rtf pages ppt pptx xls xlsx htm html png jpg jpeg gif bmp heic \
    mp4 mov o obj pdb ilk idb class pyc rar 7z tar gz tgz bz2 xz";

/// Why a submission cannot be judged.
#[derive(Debug)]
pub enum Trouble {
    /// The student's fault, which scores nothing.
    Refused(String),
    /// A fault of the download or the disk, which withholds the grade.
    Unreadable(String),
}

impl Trouble {
    pub fn reason(&self) -> &str {
        let (Self::Refused(reason) | Self::Unreadable(reason)) = self;
        reason
    }
}

#[derive(Clone)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
    /// Canvas's file id, by which later uploads are known.
    pub sequence: u64,
}

/// One student's files.
#[derive(Default)]
pub struct Contents {
    /// By path, with `/` between its parts.
    pub files: BTreeMap<String, File>,
    /// The names of what was sent but not read.
    pub set_aside: Vec<String>,
    /// What was done to the submission that its author should know.
    pub notes: Vec<String>,
    /// What was guessed about it, which the teacher should know.
    pub guesses: Vec<String>,
}

pub fn is_set_aside(file_name: &str) -> bool {
    let extension = names::extension(file_name);
    SET_ASIDE.split(' ').any(|known| known == extension)
}

pub fn read(
    listing: &Listing,
    items: &[(Item, u64)],
    languages: &Languages,
) -> Result<Contents, Trouble> {
    Reader { languages, bytes: 0, files: 0 }.read(listing, items, 0)
}

struct Reader<'a> {
    languages: &'a Languages,
    bytes: u64,
    files: usize,
}

fn refuse_if(condition: bool, reason: impl FnOnce() -> String) -> Result<(), Trouble> {
    if condition { Err(Trouble::Refused(reason())) } else { Ok(()) }
}

impl Reader<'_> {
    fn read(
        &mut self,
        listing: &Listing,
        items: &[(Item, u64)],
        nesting: usize,
    ) -> Result<Contents, Trouble> {
        let mut contents = Contents::default();
        let (mut links, mut zips) = (Vec::new(), Vec::new());
        let marks = items.iter().filter(|(item, _)| item.name() == text::VENV_MARK);
        let venvs: HashSet<&[String]> =
            marks.map(|(item, _)| &item.path[..item.path.len() - 1]).collect();
        let is_in_venv = |path: &[String]| {
            (0..path.len())
                .any(|at| text::is_part_of_venv(&path[at]) && venvs.contains(&path[..at]))
        };
        for (item, sequence) in items {
            if let Some(name) = &item.escape {
                return Err(points_outside(name));
            } else if item.kind == Kind::Folder || is_in_venv(&item.path) {
                continue;
            } else if is_set_aside(item.name())
                && !is_source(item.name(), self.languages)
                && item.kind != Kind::Link
            {
                contents.set_aside.push(item.name().to_owned());
                continue;
            }
            let path = item.path.join("/");
            self.spend(item.size)?;
            let bytes = listing.read(item).map_err(|error| {
                let blame = if nesting == 0 { Trouble::Unreadable } else { Trouble::Refused };
                blame(format!("{error:#}"))
            })?;
            let file = File {
                bytes,
                executable: item.kind == Kind::File { executable: true },
                sequence: *sequence,
            };
            match item.kind {
                Kind::Link => links.push((path, file)),
                _ if names::extension(&path) == "zip" => zips.push((path, file)),
                _ => contents.keep_later(path, file),
            }
        }
        for (path, link) in links {
            self.copy_link(&mut contents, path, &link)?;
        }
        for (path, zip) in super::tidy::latest_zips(zips, &mut contents.notes) {
            self.open_zip(&mut contents, &path, zip, nesting + 1)?;
        }
        Ok(contents)
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Trouble> {
        (self.bytes, self.files) = (self.bytes.saturating_add(bytes), self.files + 1);
        refuse_if(self.files > MOST_FILES, || {
            format!("the submission has more than the limit of {MOST_FILES} files")
        })?;
        refuse_if(self.bytes > MOST_BYTES, || {
            format!("the submission unpacks to more than the limit of {}", format_size(MOST_BYTES))
        })
    }

    /// A link to another of the student's files becomes a copy, so that no link is ever written.
    fn copy_link(
        &mut self,
        contents: &mut Contents,
        path: String,
        link: &File,
    ) -> Result<(), Trouble> {
        let target = String::from_utf8_lossy(&link.bytes);
        let joined = format!("./{path}/../{target}");
        let inside = archive::enclosed(&joined).filter(|_| !target.starts_with('/'));
        let inside = inside.ok_or_else(|| points_outside(&format!("the link {path}")))?;
        if let Some(file) = contents.files.get(&inside.join("/")) {
            self.spend(file.bytes.len() as u64)?;
            contents.files.insert(path, file.clone());
        }
        Ok(())
    }

    fn open_zip(
        &mut self,
        contents: &mut Contents,
        path: &str,
        zip: File,
        nesting: usize,
    ) -> Result<(), Trouble> {
        refuse_if(nesting > MOST_NESTING, || {
            format!("zips are nested more than the limit of {MOST_NESTING} deep")
        })?;
        let has_source = || {
            (contents.files.iter()).any(|(path, file)| {
                file.sequence >= zip.sequence && is_source(path, self.languages)
            })
        };
        let listing = match Listing::of_bytes(zip.bytes, MOST_ZIPPED) {
            Ok(listing) => listing,
            Err(error) if has_source() => {
                contents.note_guess(format!("ignored {path}, which cannot be opened: {error:#}"));
                return Ok(());
            }
            Err(error) => return Err(Trouble::Refused(format!("cannot open {path}: {error:#}"))),
        };
        let items: Vec<_> = listing.items.iter().map(|item| (item.clone(), zip.sequence)).collect();
        contents.add_unzipped(path, self.read(&listing, &items, nesting)?);
        Ok(())
    }
}

fn points_outside(name: &str) -> Trouble {
    Trouble::Refused(format!(
        "refused, since {} points outside the submission",
        text::shorten(name, 100)
    ))
}

impl Contents {
    pub fn of_file(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let file = File { bytes: files::read(path, MOST_BYTES)?, executable: false, sequence: 0 };
        Ok(Self { files: [(name, file)].into(), ..Self::default() })
    }

    pub(super) fn note_guess(&mut self, guess: String) {
        self.notes.push(guess.clone());
        self.guesses.push(guess);
    }

    fn keep_later(&mut self, path: String, file: File) {
        if self.files.get(&path).is_none_or(|earlier| earlier.sequence <= file.sequence) {
            self.files.insert(path, file);
        }
    }

    /// Lays a zip's files beside the others, or in a folder of their own if a name is taken. A
    /// program sent both loose and zipped is kept once.
    fn add_unzipped(&mut self, zip: &str, mut inner: Contents) {
        super::tidy::unwrap(&mut inner.files);
        let is_there = |(path, file): (&String, &File)| {
            self.files
                .iter()
                .any(|(other, loose)| other.ends_with(path) && loose.bytes == file.bytes)
        };
        if inner.files.iter().all(is_there) {
            inner.files.clear();
        }
        let beside = &zip[..zip.rfind('/').map_or(0, |at| at + 1)];
        let clashes = |(path, file): (&String, &File)| {
            let other = self.files.get(&format!("{beside}{path}"));
            other.is_some_and(|other| other.bytes != file.bytes && other.sequence == file.sequence)
        };
        let folder =
            if inner.files.iter().any(clashes) { format!("{zip}/") } else { beside.to_owned() };
        for (path, file) in inner.files {
            self.keep_later(format!("{folder}{path}"), file);
        }
        self.set_aside.extend(inner.set_aside);
        self.notes.extend(inner.notes);
        self.guesses.extend(inner.guesses);
    }

    /// The source code. The smallest files come first, so that padding cannot crowd it out.
    pub fn sources(&self, languages: &Languages) -> Vec<SourceFile> {
        let is_wanted = |(path, file): &(&String, &File)| {
            is_source(path, languages) || file.bytes.starts_with(b"#!")
        };
        let mut sources: Vec<_> = self.files.iter().filter(is_wanted).collect();
        sources.sort_by_key(|(_, file)| file.bytes.len());
        let mut room = MOST_COMPARED;
        let decode = |(path, file): (&String, &File)| {
            let bytes = &file.bytes[..file.bytes.len().min(room)];
            room -= bytes.len();
            SourceFile { name: path.clone(), text: text::decode(bytes) }
        };
        sources.into_iter().map(decode).collect()
    }

    /// Of the names and bytes.
    pub fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        for (path, file) in &self.files {
            hasher.update(blake3::hash(path.as_bytes()).as_bytes());
            hasher.update(blake3::hash(&file.bytes).as_bytes());
        }
        hasher.finalize()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        for (name, file) in &self.files {
            let path = folder.join(name);
            files::create_folder(path.parent().unwrap_or(folder))?;
            (archive::create(&path, file.executable)?.write_all(&file.bytes))
                .with_context(|| format!("cannot write {}", shown(&path)))?;
        }
        Ok(())
    }
}
