//! Reads one student's files into memory within limits, opening the archives among them, and undoes
//! what uploading did to them: wrapper folders, earlier attempts and `.txt` endings.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::mem::take;

use super::claims::Claims;
use super::listing::{Item, Listing, Room};
use super::names::{self, is_set_aside};
use crate::base::archive::{self, DEEPEST_PATH, Kind};
use crate::base::text;
use crate::base::text::paths::{file_of, folder_of, has_extension};
use crate::base::units::{MIB, format_size};
use crate::program::{self, Languages, Origin, Tree};
use crate::result::class::ARCHIVE_CURE;

/// Why a submission cannot be judged.
#[derive(Debug)]
pub enum IntakeError {
    /// The fault is the student's, and the submission scores nothing.
    Refused(String),
    /// The program may be right, but minos cannot get at it, and so the grade is withheld.
    Unreadable(String),
}

#[derive(Clone)]
pub struct Upload {
    pub bytes: Vec<u8>,
    pub executable: bool,
    /// Canvas's file id, by which later uploads are known.
    pub sequence: u64,
}

/// Files by path, with `/` between its parts.
pub type Uploads = BTreeMap<String, Upload>;

#[derive(Default)]
pub struct Contents<Files = Tree> {
    pub files: Files,
    pub origin: Origin,
    /// The names of what was sent but not read.
    pub set_aside: Vec<String>,
    /// These archives are of a kind that minos does not open. Each has its upload's sequence.
    pub unopened: Vec<(String, u64)>,
    /// What was done to the submission that its author should know.
    pub notes: Vec<String>,
    /// These notes are shown to the teacher too.
    pub choices: Vec<String>,
}

pub type Unpacked = Contents<Uploads>;

impl<Files> Contents<Files> {
    pub fn note_choice(&mut self, choice: String) {
        self.notes.push(choice.clone());
        self.choices.push(choice);
    }
}

impl From<Unpacked> for Contents {
    fn from(Unpacked { files, mut origin, set_aside, unopened, notes, choices }: Unpacked) -> Self {
        origin.uploads = files.iter().map(|(path, file)| (path.clone(), file.sequence)).collect();
        let file =
            |(path, Upload { bytes, executable, .. })| (path, program::File { bytes, executable });
        Self {
            files: files.into_iter().map(file).collect(),
            origin,
            set_aside,
            unopened,
            notes,
            choices,
        }
    }
}

const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1024;

pub fn tidy(
    contents: &mut Unpacked,
    is_canvas: bool,
    claims: &Claims,
    languages: &Languages,
) -> Result<(), IntakeError> {
    if contents.files.is_empty() {
        return Err(IntakeError::Refused(nothing_usable(&contents.set_aside)));
    }
    check_paths(&contents.files)?;
    unwrap(contents, claims);
    drop_txt_endings(&mut contents.files, languages);
    if contents.files.len() > 1 || is_canvas {
        keep_last_copies(contents, is_canvas, claims, languages);
    }
    // A new name may clash too.
    check_paths(&contents.files)
}

/// Refuses what could not be written to a disk.
fn check_paths(files: &BTreeMap<String, Upload>) -> Result<(), IntakeError> {
    let fault = |path: &String| {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        if folders.clone().count() > DEEPEST_PATH {
            Some(format!("folders are nested more than the limit of {DEEPEST_PATH} deep"))
        } else if path.len() > LONGEST_PATH || path.split('/').any(|part| part.len() > LONGEST_NAME)
        {
            Some(format!("the name {} is too long", text::shorten(path, 60)))
        } else {
            folders
                .find(|folder| files.contains_key(*folder))
                .map(|name| format!("{name} is both a file and a folder"))
        }
    };
    files.keys().find_map(fault).map_or(Ok(()), |reason| Err(IntakeError::Refused(reason)))
}

fn nothing_usable(set_aside: &[String]) -> String {
    if set_aside.is_empty() {
        return "the submission holds no files".to_owned();
    }
    let sent = text::some_of(set_aside);
    format!("no source code was sent, only {sent}; send source files, loose or in a zip")
}

/// Removes the folders that hold everything, but for one that is named after an exercise.
pub fn unwrap(contents: &mut Unpacked, claims: &Claims) {
    let first = |contents: &Unpacked| contents.files.keys().next().cloned().unwrap_or_default();
    let wrapped = first(contents);
    contents.files = program::unwrapped(take(&mut contents.files), |file| &file.bytes);
    let wrapper = &wrapped[..wrapped.len() - first(contents).len()];
    contents.origin.folders = program::unwrapped_folders(&contents.origin.folders, wrapper);
    if let Some(exercise) = wrapper.split('/').rfind(|folder| claims.is_folder(folder)) {
        put_in(exercise, contents);
    }
}

fn put_in(folder: &str, Unpacked { files, origin, .. }: &mut Unpacked) {
    let inside = |path| format!("{folder}/{path}");
    *files = take(files).into_iter().map(|(path, file)| (inside(path), file)).collect();
    origin.folders = take(&mut origin.folders).into_iter().map(inside).collect();
}

/// Notepad saves `main.c` as `main.c.txt`. Such a file counts unless other source code is as recent.
fn drop_txt_endings(files: &mut BTreeMap<String, Upload>, languages: &Languages) {
    let sources = files.iter().filter(|(path, _)| languages.is_source(path));
    let latest = sources.map(|(_, file)| file.sequence).max();
    let rename = |(path, file): (String, Upload)| match path.strip_suffix(".txt") {
        Some(source) if languages.is_source(source) && Some(file.sequence) > latest => {
            (source.to_owned(), file)
        }
        _ => (path, file),
    };
    *files = take(files).into_iter().map(rename).collect();
}

/// Of `Main.java` and `Main-1.java`, keeps the later under the first name.
fn keep_last_copies(
    contents: &mut Unpacked,
    numbers_are_uploads: bool,
    claims: &Claims,
    languages: &Languages,
) {
    let mut copies: BTreeMap<String, Vec<(u64, u64, String)>> = BTreeMap::new();
    for (path, file) in contents.files.iter().filter(|(path, _)| languages.is_source(path)) {
        let (original, number) = original_of(path, &|it| claims.holds(it));
        copies.entry(original).or_default().push((file.sequence, number, path.clone()));
    }
    let referred_to = referred_to(contents);
    copies.retain(|original, copies| {
        !copies.iter().any(|(.., it)| it != original && referred_to.contains(file_of(it)))
    });
    for (original, mut copies) in copies {
        copies.sort();
        // `part-1.c` and `part-2.c` are two files, unless they were uploaded one after the other.
        let uploads: BTreeSet<u64> = copies.iter().map(|copy| copy.0).collect();
        let are_copies = copies.len() == 1
            || contents.files.contains_key(&original)
            || numbers_are_uploads && uploads.len() == copies.len();
        let Some((.., last)) = copies.pop().filter(|_| are_copies) else { continue };
        for (.., earlier) in copies {
            contents.files.remove(&earlier);
            contents.notes.push(superseded(&earlier, &last));
        }
        if let Some(file) = contents.files.remove(&last) {
            contents.files.insert(original, file);
        }
    }
}

/// A file's name without its copy number, and that number. One that a problem asks for, as in
/// `ex-1.c`, is part of the name.
fn original_of(path: &str, is_asked: &dyn Fn(&str) -> bool) -> (String, u64) {
    let Some((bare, number)) = names::without_copy_number(path) else { return (path.into(), 0) };
    if is_asked(&bare) {
        return (bare, number);
    }
    let extension = match path.rfind('.') {
        _ if path.ends_with(".tar.gz") => ".tar.gz",
        dot => dot.map_or("", |dot| &path[dot..]),
    };
    let ends = path.match_indices(['-', ' ', '(', '.']).map(|(at, _)| at);
    let shorter = ends.filter(|&end| end + extension.len() > bare.len());
    match shorter.map(|end| format!("{}{extension}", &path[..end])).find(|it| is_asked(it)) {
        Some(asked) if asked == path => (asked, 0),
        asked => (asked.unwrap_or(bare), number),
    }
}

/// Like [`original_of`]. An archive may also be named as an exercise's folder is.
fn original_of_archive(path: &str, claims: &Claims) -> (String, u64) {
    original_of(path, &|it| claims.holds(it) || claims.is_folder(names::stem(file_of(it))))
}

/// The numbered files that another names in quotes, as in `#include "part-1.h"` or
/// `require("./part-1")`. Such a file is no copy, and its program would break if it were renamed.
fn referred_to(contents: &Unpacked) -> BTreeSet<String> {
    let numbered = contents
        .files
        .keys()
        .map(|path| file_of(path))
        .filter(|name| names::without_copy_number(name).is_some());
    let mut spellings: BTreeMap<&[u8], &str> = BTreeMap::new();
    for name in numbered {
        spellings.insert(name.as_bytes(), name);
        spellings.insert(name.rsplit_once('.').map_or(name, |(stem, _)| stem).as_bytes(), name);
    }
    if spellings.is_empty() {
        return BTreeSet::new();
    }
    let pieces =
        contents.files.values().flat_map(|file| file.bytes.split(|byte| b"\"'/".contains(byte)));
    pieces.filter_map(|piece| spellings.get(piece)).map(|&name| name.to_owned()).collect()
}

/// Of `code.zip` and `code-1.zip`, keeps the later.
fn latest_zips(
    mut zips: Vec<(String, Upload)>,
    claims: &Claims,
    notes: &mut Vec<String>,
) -> Vec<(String, Upload)> {
    let numbered = |path: &String| original_of_archive(path, claims);
    zips.sort_by_key(|(path, zip)| (zip.sequence, numbered(path).1));
    let mut latest = BTreeMap::new();
    for (path, zip) in zips {
        if let Some((earlier, _)) = latest.insert(numbered(&path).0, (path.clone(), zip)) {
            notes.push(superseded(&earlier, &path));
        }
    }
    latest.into_values().collect()
}

fn superseded(earlier: &str, later: &str) -> String {
    format!("ignored {earlier}, an earlier attempt than {later}")
}

pub const MOST_BYTES: u64 = 64 * MIB;
const MOST_FILES: usize = 2000;
const LONGEST_FOLDER: usize = 256;
const ARCHIVE_ROOM: Room = Room { entries: 50_000, bytes: 512 * MIB };
/// This limits how deep archives lie within archives.
const MOST_NESTING: usize = 4;

pub fn unpack(
    listing: &Listing,
    items: &[(Item, u64)],
    claims: &Claims,
    languages: &Languages,
) -> Result<Unpacked, IntakeError> {
    Reader { claims, languages, bytes: 0, files: 0 }.read(listing, items, 0)
}

struct Reader<'a> {
    claims: &'a Claims,
    languages: &'a Languages,
    bytes: u64,
    files: usize,
}

fn refuse_if(condition: bool, reason: impl FnOnce() -> String) -> Result<(), IntakeError> {
    if condition { Err(IntakeError::Refused(reason())) } else { Ok(()) }
}

impl Reader<'_> {
    fn read(
        &mut self,
        listing: &Listing,
        items: &[(Item, u64)],
        nesting: usize,
    ) -> Result<Unpacked, IntakeError> {
        let mut contents = Unpacked::default();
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
            } else if is_in_venv(&item.path) {
                continue;
            }
            let depth = item.path.len().saturating_sub(usize::from(item.kind != Kind::Folder));
            let folder: String = item.path[..depth].iter().map(|part| format!("{part}/")).collect();
            // A name that no disk would take is no folder that a build can need.
            if depth <= archive::DEEPEST_PATH
                && folder.len() < LONGEST_FOLDER
                && contents.origin.folders.len() < MOST_FILES
            {
                contents.origin.folders.insert(folder);
            }
            if item.kind == Kind::Folder {
                continue;
            } else if names::is_foreign_archive(item.name()) && item.kind != Kind::Link {
                contents.unopened.push((item.name().to_owned(), *sequence));
                continue;
            } else if is_set_aside(item.name())
                && !self.languages.is_source(item.name())
                && item.kind != Kind::Link
            {
                contents.set_aside.push(item.name().to_owned());
                continue;
            }
            let path = item.path.join("/");
            self.spend(item.size)?;
            let bytes = listing.read(item).map_err(|error| {
                match error.downcast_ref().map(io::Error::kind) {
                    Some(io::ErrorKind::Unsupported) => {
                        IntakeError::Unreadable(format!("{error:#}. {ARCHIVE_CURE}"))
                    }
                    _ if nesting == 0 => IntakeError::Unreadable(format!("{error:#}")),
                    _ => IntakeError::Refused(format!("{error:#}")),
                }
            })?;
            let file = Upload {
                bytes,
                executable: item.kind == Kind::File { executable: true },
                sequence: *sequence,
            };
            match item.kind {
                Kind::Link => links.push((path, file)),
                _ if names::is_archive(item.name()) => zips.push((path, file)),
                _ => contents.keep_later(path, file),
            }
        }
        for (path, link) in links {
            self.copy_link(&mut contents, path, &link)?;
        }
        for (path, zip) in latest_zips(zips, self.claims, &mut contents.notes) {
            self.open_zip(&mut contents, &path, zip, nesting + 1)?;
        }
        Ok(contents)
    }

    fn spend(&mut self, bytes: u64) -> Result<(), IntakeError> {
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
        contents: &mut Unpacked,
        path: String,
        link: &Upload,
    ) -> Result<(), IntakeError> {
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
        contents: &mut Unpacked,
        path: &str,
        zip: Upload,
        nesting: usize,
    ) -> Result<(), IntakeError> {
        refuse_if(nesting > MOST_NESTING, || {
            format!("archives are nested more than the limit of {MOST_NESTING} deep")
        })?;
        // A student may rename such an archive to get it past an upload form.
        if [&b"Rar!"[..], b"7z\xbc\xaf"].iter().any(|magic| zip.bytes.starts_with(magic)) {
            contents.unopened.push((path.to_owned(), zip.sequence));
            return Ok(());
        }
        let listing = match Listing::of_bytes(zip.bytes, ARCHIVE_ROOM) {
            Ok(listing) => listing,
            Err(error) if error.downcast_ref().and_then(io::Error::raw_os_error).is_some() => {
                return Err(IntakeError::Unreadable(format!("cannot open {path}: {error:#}")));
            }
            Err(error) if contents.has_source_since(zip.sequence, self.languages) => {
                contents.note_choice(format!("ignored {path}, which cannot be opened: {error:#}"));
                return Ok(());
            }
            Err(error) => {
                return Err(IntakeError::Refused(format!("cannot open {path}: {error:#}")));
            }
        };
        let items: Vec<_> = listing.items.iter().map(|item| (item.clone(), zip.sequence)).collect();
        contents.add_unzipped(path, self.read(&listing, &items, nesting)?, self.claims);
        Ok(())
    }
}

fn points_outside(name: &str) -> IntakeError {
    IntakeError::Refused(format!(
        "refused, since {} points outside the submission",
        text::shorten(name, 100)
    ))
}

impl Unpacked {
    /// Withholds the grade where the program may lie in an archive that was not opened.
    pub fn require_opened(&mut self, languages: &Languages) -> Result<(), IntakeError> {
        for (name, sequence) in std::mem::take(&mut self.unopened) {
            if !self.has_source_since(sequence, languages) {
                return Err(IntakeError::Unreadable(format!(
                    "{name} is a kind of archive that minos does not open. {ARCHIVE_CURE}"
                )));
            }
            self.note_choice(format!("ignored {name}, a kind of archive that minos does not open"));
        }
        Ok(())
    }

    fn has_source_since(&self, sequence: u64, languages: &Languages) -> bool {
        self.files.iter().any(|(path, file)| file.sequence >= sequence && languages.is_source(path))
    }

    fn keep_later(&mut self, path: String, file: Upload) {
        if self.files.get(&path).is_none_or(|earlier| earlier.sequence <= file.sequence) {
            self.files.insert(path, file);
        }
    }

    /// Lays a zip's files beside the others, or in a folder of their own if a name is taken. A
    /// program sent both loose and zipped is kept once.
    fn add_unzipped(&mut self, zip: &str, mut inner: Unpacked, claims: &Claims) {
        unwrap(&mut inner, claims);
        let name = file_of(zip);
        let bare = original_of_archive(name, claims).0;
        // An archive for each exercise stands for a folder for each.
        let exercise = [name, &bare].map(names::stem).into_iter().find(|it| claims.is_folder(it));
        let is_sorted = |path: &String| claims.is_exercise(path);
        if let Some(exercise) = exercise.filter(|_| !inner.files.keys().any(is_sorted)) {
            put_in(exercise, &mut inner);
        }
        let is_there = |(path, file): (&String, &Upload)| {
            self.files
                .iter()
                .any(|(other, loose)| other.ends_with(path) && loose.bytes == file.bytes)
        };
        if inner.files.iter().all(is_there) {
            inner.files.clear();
        }
        let beside = folder_of(zip);
        let clashes = |(path, file): (&String, &Upload)| {
            let other = self.files.get(&format!("{beside}{path}"));
            other.is_some_and(|other| other.bytes != file.bytes && other.sequence == file.sequence)
        };
        let folder =
            if inner.files.iter().any(clashes) { format!("{zip}/") } else { beside.to_owned() };
        for (path, file) in inner.files {
            self.keep_later(format!("{folder}{path}"), file);
        }
        self.origin.folders.extend(inner.origin.folders.iter().map(|it| format!("{folder}{it}")));
        self.set_aside.extend(inner.set_aside);
        self.unopened.extend(inner.unopened);
        self.notes.extend(inner.notes);
        self.choices.extend(inner.choices);
    }
}

const BUILD_PRODUCTS: [&str; 7] = ["o", "obj", "pdb", "ilk", "idb", "class", "pyc"];
const MOST_DOCUMENTS: usize = 200;
const ROOM: Room = Room { entries: 50_000, bytes: MOST_BYTES };

/// Files with their paths. What cannot be read, or lies past the limits, has no bytes.
#[derive(Default)]
pub struct Documents {
    pub files: Vec<(String, Option<Vec<u8>>)>,
    spent: u64,
}

impl Documents {
    pub(super) fn add(&mut self, listing: &Listing, item: &Item, within: &[&str]) {
        let (name, path) = (item.name(), item.path.join("/"));
        let is_archive = names::is_archive(name) && within.len() < MOST_NESTING;
        let is_document =
            names::is_set_aside(name) && !has_extension(name.as_ref(), &BUILD_PRODUCTS);
        let is_file = matches!(item.kind, Kind::File { .. }) && item.escape.is_none();
        if !is_file || !(is_archive || is_document) || self.files.len() == MOST_DOCUMENTS {
            return;
        }
        let fits = self.spent.saturating_add(item.size) <= MOST_BYTES;
        self.spent += if fits { item.size } else { 0 };
        let bytes = fits.then(|| listing.read(item).ok()).flatten();
        let place = [within, &[&path]].concat();
        if !is_archive {
            self.files.push((place.join("/"), bytes));
        } else if let Some(inner) = bytes.and_then(|bytes| Listing::of_bytes(bytes, ROOM).ok()) {
            inner.items.iter().for_each(|item| self.add(&inner, item, &place));
        }
    }
}
