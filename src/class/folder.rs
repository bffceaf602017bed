//! The `--out` folder, and what a run takes over from the last one in it.
//!
//! One run has the folder at a time. It never costs a file that a person made, and never replaces a
//! whole class's grades by a part of them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::intake::Layout;
use super::roster::{Adjustments, Given};
use crate::base::digest::{Digest, Hasher};
use crate::base::files::{self, AtomicFile, TEMPORARY_PREFIX, shown};
use crate::base::ledger::Ledger;
use crate::base::rng;
use crate::base::text::{Encoding, some_of};
use crate::base::units::GIB;
use crate::result::class::{Adjustment, Class, Deadline, FEEDBACK, Person, Student};
use crate::result::rubric::Rubric;

/// minos keeps its own files in this part of the folder.
pub(super) const STATE: &str = ".minos";
const ADJUSTMENTS: &str = "adjustments.json";
const FLAGS: &str = "flags.json";
const ROSTER: &str = "roster";
/// A new word is written here after each run, by which `minos mark` notices a regrade.
const GRADED: &str = "graded";
const LEDGER: &str = "written";
/// Earlier releases kept the ledger as JSON, with whole BLAKE3 hashes.
const JSON_LEDGER: &str = "written.json";

/// Writes a file's bytes, the same each time. A class's files together would fill the memory.
pub type Page<'a> = Box<dyn Fn(&mut dyn Write) -> Result<()> + 'a>;

pub fn page_of(bytes: Vec<u8>) -> Page<'static> {
    Box::new(move |out| Ok(out.write_all(&bytes)?))
}

/// These flags say how the submissions are read, so a later run in the folder needs the same.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct KeptFlags {
    pub entry: Option<String>,
    pub layout: Option<Layout>,
    pub encoding: Option<Encoding>,
}

impl KeptFlags {
    /// The file is replaced in one step, so reading it needs no lock.
    pub fn read(root: &Path) -> Result<Self> {
        read_kept(
            &root.join(STATE).join(FLAGS),
            "remove it, and give any --entry, --layout and --encoding again",
        )
    }

    pub fn keep(&self, folder: &OutFolder) -> Result<()> {
        if *self == Self::read(&folder.root)? {
            return Ok(());
        }
        files::write_synced(&folder.state().join(FLAGS), serde_json::to_vec(self)?)
    }
}

/// A file that does not exist holds the default.
fn read_kept<T: Default + DeserializeOwned>(path: &Path, cure: &str) -> Result<T> {
    let Some(json) = path.exists().then(|| files::read(path, GIB)).transpose()? else {
        return Ok(T::default());
    };
    serde_json::from_slice(&json).with_context(|| format!("{} is damaged; {cure}", shown(path)))
}

/// The folder is locked until this is dropped.
pub struct OutFolder {
    pub root: PathBuf,
    _lock: File,
}

impl OutFolder {
    /// Creates the folder if need be. `on_wait` is called if another run has it.
    pub fn open(root: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        files::create_folder(root)?;
        let root = fs::canonicalize(root)?;
        files::create_folder(&root.join(STATE))?;
        let path = root.join(STATE).join("lock");
        let lock = File::create(&path).with_context(|| format!("cannot write {}", shown(&path)))?;
        files::wait_for_lock(&lock, false, on_wait)?;
        let folder = Self { root, _lock: lock };
        folder.sweep();
        Ok(folder)
    }

    /// Whether some run has written into `root`.
    pub fn is_used(root: &Path) -> bool {
        root.join(STATE).is_dir()
    }

    /// The result of the last run, where it is still there and can be read.
    pub fn last_result(&self) -> Option<Class> {
        let mut class = read_result(&self.root).ok()?;
        // Everyone has the same cases, and a second copy of a class's would fill the memory.
        class.students.iter_mut().skip(1).for_each(|it| it.judgement.cases = Vec::new());
        Some(class)
    }

    /// Says that a run has written its result.
    pub fn note_grading(&self) -> Result<()> {
        files::write(&self.state().join(GRADED), Digest::of(rng::fresh_seed()).to_string())
    }

    /// The roster that the last run was given.
    pub fn roster(&self) -> Result<Option<Given>> {
        let path = self.state().join(ROSTER);
        let read = || Given::from_stored(&files::read(&path, GIB)?);
        let read = path.exists().then(read).transpose();
        read.with_context(|| format!("{} is damaged; give --roster again", shown(&path)))
    }

    pub fn keep_roster(&self, roster: &Given) -> Result<()> {
        files::write_synced(&self.state().join(ROSTER), roster.stored()?)
    }

    /// The files that earlier runs wrote, but for the students' pages.
    pub fn written(&self) -> Vec<String> {
        let names = self.ledger().files.into_keys().filter(|name| !name.starts_with(FEEDBACK));
        names.map(|name| name.to_string_lossy().into_owned()).collect()
    }

    fn ledger(&self) -> Ledger {
        let mut ledger = Ledger::read(&self.state().join(LEDGER)).unwrap_or_default();
        let json = fs::read(self.state().join(JSON_LEDGER)).unwrap_or_default();
        let older: BTreeMap<PathBuf, Vec<String>> =
            serde_json::from_slice(&json).unwrap_or_default();
        for (name, hashes) in older {
            let digests = hashes.iter().filter_map(|hash| Digest::parse(hash.get(..32)?));
            digests.for_each(|digest| ledger.add(&name, digest));
        }
        ledger
    }

    /// Names the grading that this folder holds. Results are reused only within one, so that a forced
    /// run, which starts another, is resumed as one after an interruption.
    pub fn grading(&self, is_new: bool) -> Result<Digest> {
        let path = self.state().join("grading");
        let kept = fs::read_to_string(&path).ok().and_then(|text| Digest::parse(&text));
        if let Some(grading) = kept.filter(|_| !is_new) {
            return Ok(grading);
        }
        let grading = Digest::of(rng::fresh_seed());
        files::write(&path, grading.to_string()).map(|()| grading)
    }

    fn state(&self) -> PathBuf {
        self.root.join(STATE)
    }

    /// Returns the last run's adjustments. They are a person's work, so damage is an error.
    pub fn adjustments(&self) -> Result<Adjustments> {
        read_kept(&self.state().join(ADJUSTMENTS), "give --adjust again")
    }

    pub fn keep_adjustments(&self, adjustments: &Adjustments) -> Result<()> {
        files::write_synced(&self.state().join(ADJUSTMENTS), serde_json::to_vec(adjustments)?)
    }

    /// Removes what a killed run left.
    fn sweep(&self) {
        let folders = [self.root.clone(), self.root.join(FEEDBACK), self.state()];
        for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX) {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }

    /// Writes `pages` by name, and removes the earlier ones for which `is_stale` holds. A file
    /// that a person made or edited is moved aside instead, and the result says so.
    pub fn publish(
        &self,
        pages: &BTreeMap<String, Page>,
        is_stale: impl Fn(&Path) -> bool,
    ) -> Result<Vec<String>> {
        let (ledger_path, mut ledger) = (self.state().join(LEDGER), self.ledger());
        let mut new = BTreeMap::new();
        for (name, page) in pages {
            let mut hasher = BufWriter::new(Hasher::default());
            page(&mut hasher)?;
            hasher.flush()?;
            ledger.add(name.as_ref(), hasher.get_ref().digest());
            new.insert(Path::new(name), (page, hasher.get_ref().digest()));
        }
        files::write_synced(&ledger_path, ledger.to_string())?;
        let _ = fs::remove_file(self.state().join(JSON_LEDGER));
        files::create_folder(&self.root.join(FEEDBACK))?;

        let mut warnings = Vec::new();
        for (name, ours) in &mut ledger.files {
            let path = self.root.join(name);
            let present = path.is_file().then(|| Digest::of_file(&path).ok());
            let is_ours = present.is_none_or(|it| it.is_some_and(|it| ours.contains(&it)));
            if let Some(&(page, digest)) = new.get(name.as_path()) {
                if !is_ours {
                    let kept = move_aside(&path)?;
                    warnings.push(format!(
                        "{} was not as minos left it, so it is kept as {kept}",
                        shown(&path)
                    ));
                }
                *ours = vec![digest];
                if present != Some(Some(digest)) {
                    let mut file = AtomicFile::create(&path)?;
                    page(&mut file)?;
                    // A student's page can be made again from results.json.
                    if !name.starts_with(FEEDBACK) {
                        file.sync()?;
                    }
                    file.commit()?;
                }
            } else if is_ours && is_stale(&path) {
                let _ = fs::remove_file(&path);
                ours.clear();
            }
        }
        files::write_synced(&ledger_path, ledger.to_string())?;
        Ok(warnings)
    }
}

/// The result in the folder `root`. It is replaced in one step, so reading it needs no lock.
pub fn read_result(root: &Path) -> Result<Class> {
    let path = root.join("results.json");
    serde_json::from_reader(BufReader::new(files::open(&path)?))
        .with_context(|| format!("{} is damaged; grade the class again", shown(&path)))
}

/// A word that changes with each run in the folder `root`, but not with its marks.
pub fn last_grading(root: &Path) -> String {
    fs::read_to_string(root.join(STATE).join(GRADED)).unwrap_or_default()
}

/// Renames a file so that nothing replaces it, and returns the new name to show.
pub fn move_aside(path: &Path) -> Result<String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let mut names = (1..).map(|number| path.with_extension(format!("kept-{number}.{extension}")));
    let kept = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(path, &kept).with_context(|| format!("cannot move {} aside", shown(path)))?;
    Ok(shown(&kept))
}

/// This stands for code that is not the student's present code, or for none.
const OTHER_CODE: &str = "none";

/// What a run is about to grade.
pub struct Scope {
    pub problem: String,
    pub students: Vec<Person>,
    pub deadlines: BTreeMap<String, Deadline>,
    pub rubrics: Vec<Rubric>,
    /// Whether it is neither a shard nor a choice among the cases.
    pub is_whole: bool,
    /// The value of `--cases`.
    pub cases_from: Option<String>,
    /// In a set, each id starts with the name of its problem.
    pub cases: HashSet<String>,
}

impl Scope {
    pub fn of(class: &Class) -> Self {
        let cases = class.students.iter().take(1).flat_map(|it| &it.judgement.cases);
        Self {
            problem: class.problem.clone(),
            students: class.people(),
            deadlines: class.deadlines.clone(),
            rubrics: class.rubrics.clone(),
            is_whole: class.is_whole(),
            cases_from: class.cases_from.clone(),
            cases: cases.map(|case| case.id.clone()).collect(),
        }
    }

    /// Fails if this run would put a part of the grades in place of the `earlier` ones in `out`.
    pub fn protect(&self, earlier: &Class, out: &Path) -> Result<()> {
        let old = Self::of(earlier);
        let missing = self.missing(earlier);
        let has_no_newcomer = self.students.len() + missing.len() <= old.students.len();
        let loss = if !old.is_whole {
            return Ok(());
        } else if !self.is_whole {
            "covers only some of the cases or students".to_owned()
        } else if self.cases_from != old.cases_from && !old.cases.is_subset(&self.cases) {
            "lacks some of their cases, since --cases differs".to_owned()
        } else if has_no_newcomer && missing.len() > self.students.len() {
            format!("lacks most of the students, such as {}", some_of(&missing))
        } else {
            return Ok(());
        };
        bail!("{} holds a class's grades, and this run {loss}; give it another --out", shown(out))
    }

    /// The students of the `earlier` run who are not in this one.
    pub fn missing(&self, earlier: &Class) -> Vec<String> {
        let ids: HashSet<&String> = self.students.iter().map(|who| &who.id).collect();
        let missing = earlier.students.iter().filter(|it| !ids.contains(&it.who.id));
        missing.map(|student| student.who.label()).collect()
    }
}

/// Returns, by id, the `earlier` results of those in `class` whose code is still the same.
pub fn unchanged<'a>(earlier: Option<&'a Class>, class: &Class) -> HashMap<&'a str, &'a Student> {
    let now: HashMap<&str, &Student> = class.students.iter().map(|it| (&*it.who.id, it)).collect();
    let is_same = |old: &&Student| {
        now.get(&*old.who.id).is_some_and(|new| match old.code.as_ref().zip(new.code.as_ref()) {
            Some((old, new)) => old == new,
            // A result without a digest still has the source that the student's page shows.
            None => old.source == new.source,
        })
    };
    let old = earlier.iter().flat_map(|earlier| &earlier.students).filter(is_same);
    old.map(|student| (&*student.who.id, student)).collect()
}

/// Gives those whose time is not known the time that their unchanged code had in the last run.
pub fn keep_times(class: &mut Class, unchanged: &HashMap<&str, &Student>) {
    for student in class.students.iter_mut().filter(|it| it.submitted.is_none()) {
        if let Some(old) = unchanged.get(&*student.who.id) {
            student.submitted.clone_from(&old.submitted);
            student.due = student.due.take().or(old.due.clone());
        }
    }
}

/// A score or mark that `given` repeats in the very run that brings new code is still for the old code,
/// since the teacher has not yet been told of the new.
pub fn with_repeated_scores(
    mut given: Adjustments,
    kept: &Adjustments,
    unchanged: &HashMap<&str, &Student>,
) -> Adjustments {
    for (id, by_hand) in given.iter_mut().filter(|(id, _)| !unchanged.contains_key(id.as_str())) {
        let repeated = kept.get(id).filter(|old| old.score == by_hand.score);
        let repeated = repeated.filter(|old| old.score.is_some() || old.rubrics == by_hand.rubrics);
        by_hand.code = repeated.and_then(|old| old.code.clone());
    }
    given
}

/// Notes the code that each score or mark is for, where it does not say yet. `is_for_present_code` tells
/// that of a student's id.
pub fn bind_scores(
    adjustments: &mut Adjustments,
    class: &Class,
    is_for_present_code: impl Fn(&str) -> bool,
) {
    let code: HashMap<_, _> = class.students.iter().map(|it| (&it.who.id, &it.code)).collect();
    let is_for_code = |it: &Adjustment| it.score.is_some() || !it.rubrics.is_empty();
    for (id, by_hand) in
        adjustments.iter_mut().filter(|it| is_for_code(it.1) && it.1.code.is_none())
    {
        by_hand.code = match code.get(id) {
            Some(&code) if is_for_present_code(id) => code.clone(),
            _ => Some(OTHER_CODE.to_owned()),
        };
    }
}
