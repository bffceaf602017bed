//! Works out which files are whose.
//!
//! It first steps into the folders that lie above the students: a wrapper around the whole class,
//! and its sections. Only names decide, and where they allow two readings `--layout` must say
//! which. Canvas's names are only words and numbers, so they count only where the whole download
//! fits them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::claims::Claims;
use super::listing::{CLASS_ROOM, Item, Listing, is_junk};
use super::names::{self, Label, is_program_part, stem};
use crate::base::archive::Kind;
use crate::base::text::{self, some_of};
use crate::base::units::{GIB, KIB};
use crate::program::Languages;
use crate::result::class::{Person, System};

const LARGEST_NOTES: u64 = 256 * KIB;

/// What a download is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Auto,
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Plain,
    Sections,
    Top,
}

impl Layout {
    /// Returns the system, with an example of the names that it gives.
    fn system(self) -> Option<(System, &'static str)> {
        Some(match self {
            Self::Canvas => (System::Canvas, "name_1234_5678_main.c"),
            Self::Moodle => (System::Moodle, "Name_77_assignsubmission_file"),
            Self::Blackboard => (System::Blackboard, "Lab_s01_attempt_2025-03-01-10-00-00_main.c"),
            Self::Brightspace => (System::Brightspace, "1234-567 - Name - Sep 20, 2024 1035 PM"),
            Self::Auto | Self::Plain | Self::Sections | Self::Top => return None,
        })
    }
}

/// What one student sent, not yet read.
#[derive(Default)]
pub struct Submission {
    pub who: Person,
    pub late: bool,
    /// This is Canvas's id of the last file, or the time of the attempt as a number.
    sequence: u64,
    /// The time of the attempt, as its name has it.
    time: String,
    /// Why it is not known which of several attempts is the last.
    pub(super) doubt: Option<String>,
    /// Each item has its path within the submission, and its label's sequence.
    pub(super) items: Vec<(Item, u64)>,
    pub(super) notes: Vec<String>,
}

/// Divides the listing's items among the students, who are returned in order of id.
pub fn students(
    listing: &mut Listing,
    layout: Option<Layout>,
    claims: &Claims,
    languages: &Languages,
    warnings: &mut Vec<String>,
) -> Result<Vec<Submission>> {
    let mut tops: BTreeMap<String, Vec<Item>> = BTreeMap::new();
    for item in std::mem::take(&mut listing.items) {
        tops.entry(item.path[0].clone()).or_default().push(item);
    }
    let layout = layout.filter(|layout| !matches!(layout, Layout::Sections | Layout::Top));
    let mut labels = match layout.map(Layout::system) {
        None => names::parse_all(tops.keys().map(String::as_str)),
        Some(stated) => tops.keys().map(|top| names::parse_as(top, stated?.0)).collect(),
    };
    warnings.extend(check_canvas_labels(&mut labels, &tops, claims, languages, layout.is_some())?);
    if let (Some((system, example)), Some(top)) =
        (layout.and_then(Layout::system), tops.keys().next())
        && labels.iter().all(Option::is_none)
    {
        bail!(
            "--layout: {system:?} gives names such as `{example}`, and this download has `{top}`"
        );
    }
    name_blackboard_authors(&mut labels, &tops, listing);
    // Blackboard holds whole attempts, of which the last counts. So does Brightspace.
    let mut attempts: HashMap<String, BTreeSet<(u64, String)>> = HashMap::new();
    for label in labels.iter().flatten().filter(|label| !label.time.is_empty()) {
        attempts.entry(label.id.clone()).or_default().insert((label.sequence, label.time.clone()));
    }
    let plain_ids = plain_ids(&tops, languages);

    let mut by_id: HashMap<String, Submission> = HashMap::new();
    for ((items, label), plain) in tops.into_values().zip(labels).zip(plain_ids) {
        let who = match &label {
            Some(Label { id, name, system, .. }) => {
                let name = if name.is_empty() { id } else { name };
                Person { id: id.clone(), name: name.clone(), system: Some(*system) }
            }
            None => Person { id: plain.clone(), name: plain, system: None },
        };
        let empty = Submission { who: who.clone(), ..Submission::default() };
        let submission = by_id.entry(who.id.clone()).or_insert(empty);
        match (label, attempts.get(&who.id)) {
            (Some(label), Some(times)) if label.sequence == 0 && times.len() > 1 => {
                submission.doubt = Some(format!(
                    "the time `{}` cannot be read, so the last attempt is not known; download the \
                     class with the site's language set to English",
                    label.time
                ));
            }
            (Some(label), Some(times)) if times.last().is_some_and(|it| it.0 > label.sequence) => {
                submission.notes = vec![format!("graded the last of {} attempts", times.len())];
            }
            (label, _) => submission.add(items, label),
        }
    }
    let mut all: Vec<Submission> = by_id.into_values().collect();
    all.sort_by(|one, other| text::natural_order(&one.who.id, &other.who.id));
    Ok(all)
}

impl Submission {
    /// Returns the time of submission, where the name has one.
    pub fn submitted(&self) -> Option<String> {
        Some(names::time_in(&self.time)?.to_string())
    }

    /// Canvas's id of the last file.
    pub fn upload(&self) -> Option<u64> {
        (self.who.system == Some(System::Canvas) && self.sequence > 0).then_some(self.sequence)
    }

    fn add(&mut self, items: Vec<Item>, label: Option<Label>) {
        self.sequence = self.sequence.max(label.as_ref().map_or(0, |label| label.sequence));
        self.time = label.as_ref().map(|label| label.time.clone()).unwrap_or_default();
        self.late |= label.as_ref().is_some_and(|label| label.late);
        for mut item in items {
            let is_folder = item.path.len() > 1 || item.kind == Kind::Folder;
            if item.kind == Kind::Link && !is_folder {
                item.escape = Some(format!("the link {}", item.name()));
            }
            match &label {
                _ if is_folder => drop(item.path.remove(0)),
                Some(label) => item.path[0].clone_from(&label.original),
                None => {}
            }
            // A system's prefix hides junk from the listing.
            if item.escape.is_some() || !(item.name().is_empty() || is_junk(item.name(), false)) {
                self.items.push((item, label.as_ref().map_or(0, |label| label.sequence)));
            }
        }
    }
}

/// Cuts the assignment from each Blackboard id.
fn name_blackboard_authors(
    labels: &mut [Option<Label>],
    tops: &BTreeMap<String, Vec<Item>>,
    listing: &Listing,
) {
    let mut authors: BTreeMap<String, Option<(String, String)>> = BTreeMap::new();
    for (label, items) in labels.iter().zip(tops.values()) {
        let Some(label) = label.as_ref().filter(|label| label.system == System::Blackboard) else {
            continue;
        };
        let author = authors.entry(label.id.clone()).or_default();
        if label.original.is_empty() && items[0].size <= LARGEST_NOTES {
            let notes = text::decode(&listing.read(&items[0]).unwrap_or_default());
            let stated = names::blackboard_author(&notes)
                .filter(|(_, user)| label.id.ends_with(&format!("_{user}")));
            *author =
                stated.map(|(name, user)| (name.to_owned(), user.to_owned())).or(author.take());
        }
    }
    // Both parts may hold underscores, so only the notes or a shared prefix can tell where to cut.
    let stated = authors.iter().find_map(|(both, author)| both.strip_suffix(&author.as_ref()?.1));
    let shared =
        names::common_prefix(&authors.keys().map(String::as_str).collect::<Vec<_>>(), &['_']);
    let assignment = stated.unwrap_or(shared);
    for label in labels.iter_mut().flatten().filter(|label| label.system == System::Blackboard) {
        let user = label.id.strip_prefix(assignment).filter(|_| !assignment.is_empty());
        let user = user.or(label.id.rsplit('_').next()).unwrap_or(&label.id).to_owned();
        (label.name, label.id) = authors[&label.id].clone().unwrap_or((String::new(), user));
    }
}

/// A folder's id is its name, and a file's is its name without the extension. An unknown ending, as
/// in `first.last`, stays in the id, unless the file is data that lies beside a program of its stem.
fn plain_ids(tops: &BTreeMap<String, Vec<Item>>, languages: &Languages) -> Vec<String> {
    let known = |top| names::without_known_extension(top, languages);
    let loose = tops.iter().filter(|(_, items)| items[0].is_loose());
    let stems: HashSet<&str> = loose.filter_map(|(top, _)| known(top)).collect();
    let mut ids = Vec::new();
    for (top, items) in tops {
        let is_data = items[0].kind == Kind::File { executable: false };
        let beside = top.rsplit_once('.').map(|it| it.0).filter(|it| is_data && stems.contains(it));
        ids.push(known(top).or(beside).filter(|_| items[0].is_loose()).unwrap_or(top).to_owned());
    }
    ids
}

const MOST_READINGS: usize = 8;

/// A file at the top of the download, and how its name is read.
type Upload<'a> = (&'a Item, Label);

/// Corrects the Canvas labels, or removes them if this is no Canvas download. Returns warnings.
/// `is_stated` says that the teacher named the layout.
fn check_canvas_labels(
    labels: &mut [Option<Label>],
    tops: &BTreeMap<String, Vec<Item>>,
    claims: &Claims,
    languages: &Languages,
    is_stated: bool,
) -> Result<Option<String>> {
    let (mut places, mut uploads) = (Vec::new(), Vec::new());
    for (place, (label, items)) in labels.iter_mut().zip(tops.values()).enumerate() {
        let label = label.take_if(|label| label.system == System::Canvas);
        // A Canvas download is flat.
        if let Some(label) = label.filter(|_| items.iter().all(Item::is_loose)) {
            places.push(place);
            uploads.push((&items[0], label));
        }
    }
    if uploads.is_empty() || !is_stated && uploads.len() * 2 < labels.len() {
        return Ok(None);
    }
    let warning = choose_ids(&mut uploads);
    if !is_stated {
        let (example, name) = (uploads[0].0.name(), &uploads[0].1.name);
        if let Some(reason) = contradiction(&uploads) {
            return Ok(Some(format!(
                "names such as {example} look like Canvas's, but {reason}; took each file for one \
                 student (--layout says which it is)"
            )));
        }
        ensure!(
            !may_share_a_prefix(&uploads, claims, languages),
            "names such as {example} may be Canvas's, all from `{name}`, or each a student's; say \
             --layout canvas or --layout plain"
        );
    }
    for (place, (_, label)) in places.into_iter().zip(uploads) {
        labels[place] = Some(label);
    }
    Ok(warning)
}

/// Says why Canvas cannot have given these names.
fn contradiction(uploads: &[Upload]) -> Option<String> {
    let (mut names, mut files, mut repeats) = (HashMap::new(), HashSet::new(), 0);
    for (_, Label { id, name, sequence, .. }) in uploads {
        if *names.entry(id).or_insert(name) != name {
            return Some(format!("the id {id} has two names"));
        }
        let owner = if name.is_empty() { id } else { name };
        repeats += usize::from(*sequence > 0 && !files.insert((owner, sequence)));
    }
    // A stray copy in a large download proves nothing.
    if repeats * 10 > uploads.len() {
        return Some("the file ids repeat".to_owned());
    }
    let name = sole_name(uploads).filter(|name| names::is_coursework(name))?;
    (names.len() < uploads.len()).then(|| format!("`{name}` is no student's name"))
}

fn sole_name<'a>(uploads: &'a [Upload]) -> Option<&'a str> {
    let name = &uploads[0].1.name;
    (!name.is_empty() && uploads.iter().all(|it| it.1.name == *name)).then_some(name)
}

/// Whether the only sender's programs could as well be those of a class whose names start alike.
fn may_share_a_prefix(uploads: &[Upload], claims: &Claims, languages: &Languages) -> bool {
    let mut programs: HashMap<&str, HashSet<String>> = HashMap::new();
    for (_, Label { id, original, .. }) in
        uploads.iter().filter(|it| it.0.may_be_program(languages))
    {
        if names::is_program_part(original) || claims.is_exercise(original) {
            return false;
        }
        let original = names::without_copy_number(original).map_or(original.clone(), |it| it.0);
        programs.entry(id).or_default().insert(names::stem(&original).to_owned());
    }
    sole_name(uploads).is_some() && programs.values().any(|stems| stems.len() > 1)
}

/// Where a name has more than two numbers in a row, the id is the first that has three digits, or
/// as many as the shortest id that is certain. Returns a warning.
fn choose_ids(uploads: &mut [Upload]) -> Option<String> {
    let all: Vec<Vec<Label>> =
        uploads.iter().map(|(item, label)| readings(item.name(), label)).collect();
    let certain = all.iter().filter(|readings| readings.len() == 1).flatten();
    let owners: HashMap<&str, &str> = certain.map(|label| (&*label.id, &*label.name)).collect();
    let digits = owners.keys().map(|id| id.len()).fold(3, usize::min);
    let mut chosen = Vec::new();
    for ((item, label), readings) in uploads.iter_mut().zip(&all) {
        let owner = |reading: &Label| owners.get(&*reading.id).copied();
        let known = readings.iter().find(|reading| owner(reading) == Some(&reading.name));
        // A student's own file name must not claim another's id.
        let free = readings.iter().find(|it| owner(it).is_none() && it.id.len() >= digits);
        label.clone_from(known.or(free).unwrap_or(&readings[0]));
        if known.is_none() && (owners.is_empty() || *label != readings[0]) {
            chosen.push(format!("{} for {}", label.id, item.name()));
        }
    }
    (!chosen.is_empty()).then(|| {
        let chosen = text::some_of(&chosen);
        format!("some names hold several numbers that could be the Canvas id; took {chosen}")
    })
}

/// Returns the readings of the first row of numbers that holds two ids, which have no leading zero.
/// There is at least one.
fn readings(file_name: &str, first: &Label) -> Vec<Label> {
    let mut found = Vec::new();
    let mut next = Some(first.clone()).filter(|label| !label.name.is_empty());
    for _ in 0..MOST_READINGS {
        let Some(label) = next.take() else { break };
        if label.late {
            found.push(label);
            break;
        }
        let (before, rest) = file_name.split_at(label.name.len() + 1 + label.id.len());
        if !label.id.starts_with('0') && !rest.starts_with("_0") {
            found.push(label);
        }
        next = names::parse_as(rest, System::Canvas)
            .filter(|later| later.name.is_empty() || found.is_empty())
            .map(|later| Label { name: format!("{before}{}", later.name), ..later });
    }
    if found.is_empty() { vec![first.clone()] } else { found }
}

/// A class's zip inside a folder or another zip is read into memory.
const LARGEST_WRAPPED_ZIP: u64 = GIB;
const MOST_WRAPPERS: usize = 8;
/// These systems put a list of the submissions beside them.
const BRIGHTSPACE_INDEX: &str = "index.html";
const GRADESCOPE_INDEX: &str = "submission_metadata.yml";
/// A student's folder may hold this many files, whatever they are called.
const FEW_FILES: usize = 3;
/// A folder with more files and folders of source code than this is a class, not a program.
const MOST_PARTS: usize = 20;
/// These are the stems of the documents that a student sends with a program.
const PAPERS: [&str; 7] = ["readme", "report", "notes", "writeup", "input", "output", "license"];
/// These are the stems of the documents that a teacher keeps beside a class.
const RECORDS: [&str; 5] = ["grades", "gradebook", "marks", "roster", "rubric"];

pub struct Folders<'a> {
    pub layout: Option<Layout>,
    pub claims: &'a Claims,
    pub languages: &'a Languages,
    pub warnings: Vec<String>,
}

impl Folders<'_> {
    /// Leaves the students at the top of the listing, and returns the warnings.
    pub fn step_in(mut self, listing: &mut Listing) -> Result<Vec<String>> {
        self.drop_strays(&mut listing.items);
        for _ in 0..MOST_WRAPPERS {
            if self.layout == Some(Layout::Top) || !self.unwrap(listing)? {
                break;
            }
        }
        if !matches!(self.layout, Some(Layout::Plain | Layout::Top)) {
            self.flatten_sections(&mut listing.items)?;
        }
        Ok(self.warnings)
    }

    /// Steps into the only folder or archive if it holds the class, and returns whether it did.
    fn unwrap(&mut self, listing: &mut Listing) -> Result<bool> {
        let is_paper = |item: &&Item| {
            item.path.len() == 1
                && item.kind == Kind::File { executable: false }
                && !item.may_be_program(self.languages)
        };
        let (papers, rest): (Vec<&Item>, Vec<&Item>) = listing.items.iter().partition(is_paper);
        let Some(only) = only_name(rest.iter().copied()) else { return Ok(false) };
        let is_the_courses = names::parse(only).is_some_and(|label| {
            label.system == System::Canvas && names::is_coursework(&label.name)
        });
        if rest[0].is_labelled() && !is_the_courses || papers.iter().any(|it| it.is_labelled()) {
            return Ok(false);
        }
        let zip = match open_only_zip(&rest, listing) {
            Err(error) if is_called_submissions(only) => return Err(error),
            zip => zip.unwrap_or(None),
        };
        let items = zip.as_ref().map_or_else(|| below(rest), |zip| zip.items.clone());
        if !self.is_class(only, &items)? {
            return Ok(false);
        }
        let ignored =
            |it: &Item| format!("ignored {}, which lies beside the class's folder", it.name());
        self.warnings.extend(papers.into_iter().map(ignored));
        if let Some(zip) = zip {
            *listing = zip;
        }
        listing.items = items;
        self.drop_strays(&mut listing.items);
        Ok(true)
    }

    /// Whether the lone `folder`, which holds `items`, is the class and not its only student.
    fn is_class(&mut self, folder: &str, items: &[Item]) -> Result<bool> {
        let tops = |items: &mut dyn Iterator<Item = &Item>| -> BTreeSet<String> {
            items.filter_map(|item| item.path.first().cloned()).collect()
        };
        let mut all = tops(&mut items.iter());
        let programs = || items.iter().filter(|item| item.may_be_program(self.languages));
        if all.is_empty() || all.iter().any(|top| self.claims.is_exercise(top)) {
            return Ok(false);
        } else if all.contains(GRADESCOPE_INDEX)
            || programs().any(Item::is_labelled)
            || all.len() == 1 && items[0].is_labelled()
        {
            return Ok(true);
        } else if all.len() == 1 {
            return self.is_class(folder, &below(items));
        }
        let code = tops(&mut programs());
        if is_called_submissions(folder) || code.len() > MOST_PARTS {
            return Ok(true);
        }
        all.retain(|top| !PAPERS.contains(&stem(top).to_lowercase().as_str()));
        // An entry such as `*.py` fits every student's file, and so tells nothing.
        let has_one_entry = code.iter().filter(|top| self.claims.holds(top)).count() == 1;
        let is_part = |top: &String| self.is_part(top) || has_one_entry && self.claims.holds(top);
        let has_part = all.iter().any(is_part);
        let others = all.iter().filter(|top| !is_part(top) && (!has_part || code.contains(*top)));
        let others: BTreeSet<&str> = others.map(|top| stem(top)).collect();
        let is_packed = |item: &Item| !item.is_loose() || names::is_archive(item.name());
        let is_id = |it: &&str| it.contains(char::is_numeric) && !names::is_coursework(it);
        if others.len() < 2 {
            let cure = "if it is a class, give the folder that holds the students' files";
            self.warnings.push(format!("took {folder} for one student's program; {cure}"));
            return Ok(false);
        }
        let are_students = others.iter().all(is_id)
            || tops(&mut programs().filter(|item| is_packed(item))).len() > 1;
        ensure!(
            are_students && !has_part || self.layout.is_some(),
            "{folder} holds {}, which may be a class or one student's program; say --layout plain \
             if they are students, or --layout top if {folder} is one",
            some_of(&Vec::from_iter(&all))
        );
        Ok(true)
    }

    /// Whether a file or folder of this name is part of a program, and so is not a student.
    fn is_part(&self, name: &str) -> bool {
        let is_header =
            self.languages.is_source(name) && self.languages.of_file(Path::new(name)).is_none();
        is_program_part(name) || is_header
    }

    /// Steps into the folders at the top if they are sections. A name that occurs in two of them
    /// gets that of its section before it.
    fn flatten_sections(&mut self, items: &mut Vec<Item>) -> Result<()> {
        let programs = || items.iter().filter(|item| item.may_be_program(self.languages));
        let is_stated = self.layout == Some(Layout::Sections);
        if let Some(item) = programs().find(|item| item.path.len() < 2 || item.is_labelled()) {
            ensure!(!is_stated, "--layout sections: {} lies in no section", item.path.join("/"));
            return Ok(());
        }
        let mut members: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for item in programs() {
            members.entry(&item.path[0]).or_default().insert(&item.path[1]);
        }
        let inner = || members.values().flatten().copied();
        let mut ids = BTreeSet::new();
        let mut repeated: BTreeSet<String> = (inner().map(|name| self.id_of(name)))
            .filter(|id| !ids.insert(*id))
            .map(str::to_owned)
            .collect();
        let are_downloads = inner().all(|name| names::parse(name).is_some());
        let sections: Vec<String> = members.keys().map(|&section| section.to_owned()).collect();
        if !is_stated {
            let loose = |it: &&Item| it.path.len() == 2 && !names::is_archive(it.name());
            let has_loose = programs().any(|item| loose(&item));
            let is_asked = inner().any(|it| self.claims.is_exercise(it))
                || ids.iter().any(|id| self.claims.is_exercise(id))
                || programs().filter(loose).any(|item| self.claims.holds(item.name()));
            // Students' own folders may be named after their section, and hold files of one name.
            let are_called_so = sections.iter().all(|name| is_called_section(name))
                && !inner().any(|name| self.is_part(name))
                && !(has_loose && repeated.len() * 2 >= ids.len());
            let has_several =
                |it: &&BTreeSet<&str>| it.len() > 1 && !it.iter().any(|name| self.is_part(name));
            let have_own_names = members.values().filter(has_several).count() * 2 >= sections.len()
                && repeated.len() * 3 < ids.len();
            // A class has many folders with few files in each, and sections are the other way round.
            let are_full = inner().count() >= sections.len() * sections.len().min(FEW_FILES + 1);
            let may_be = are_called_so || have_own_names && (are_full || !has_loose);
            if sections.len() < 2 || !are_downloads && (is_asked || !may_be) {
                return Ok(());
            }
            ensure!(
                are_downloads || are_called_so,
                "{} may be students, or sections in which {} is a student's; say --layout plain \
                 if they are students, or --layout sections",
                some_of(&sections),
                inner().next().unwrap_or_default()
            );
            let cure = "if they are students, say --layout plain";
            self.warnings.push(format!("took {} for sections; {cure}", some_of(&sections)));
        }
        repeated.retain(|_| !are_downloads);
        let is_inside =
            |it: &mut Item| it.path.first().is_some_and(|top| sections.binary_search(top).is_ok());
        let mut inside: Vec<Item> = items.extract_if(.., is_inside).collect();
        for item in &mut inside {
            if item.path.get(1).is_some_and(|name| repeated.contains(self.id_of(name))) {
                item.path[1] = format!("{}-{}", item.path[0], item.path[1]);
            }
        }
        items.retain(|item| item.kind != Kind::Folder || item.escape.is_some());
        items.extend(below(&inside));
        self.drop_strays(items);
        Ok(())
    }

    fn id_of<'a>(&self, name: &'a str) -> &'a str {
        names::without_known_extension(name, self.languages).unwrap_or(name)
    }

    /// Removes the files that are nobody's.
    fn drop_strays(&mut self, items: &mut Vec<Item>) {
        const NOTES: [&str; 5] =
            ["readme", "readme.md", "readme.txt", BRIGHTSPACE_INDEX, GRADESCOPE_INDEX];
        let is_stray = |item: &mut Item| {
            item.path.is_empty()
                || item.path.len() == 1 && NOTES.contains(&item.name().to_lowercase().as_str())
        };
        for name in items.extract_if(.., is_stray).filter_map(|item| item.escape) {
            let name = text::shorten(&name, 100);
            self.warnings.push(format!("ignored {name}, which points outside the submissions"));
        }
        let is_the_teachers = |item: &mut Item| {
            let name = item.name().to_lowercase();
            let is_document = names::is_set_aside(&name) || names::extension(&name) == "csv";
            item.is_loose()
                && (["makefile", "cmakelists.txt"].contains(&name.as_str())
                    || is_document && RECORDS.contains(&stem(&name)))
        };
        let ignored = |item: Item| format!("ignored {}, which is no student's", item.name());
        self.warnings.extend(items.extract_if(.., is_the_teachers).map(ignored));
    }
}

fn is_called_submissions(name: &str) -> bool {
    name.to_lowercase().contains("submissions")
}

fn is_called_section(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| ["section", "sec"].contains(&word.to_lowercase().as_str()))
}

/// Returns the name at the top, if there is just one.
fn only_name<'a>(mut items: impl Iterator<Item = &'a Item>) -> Option<&'a str> {
    let first = items.next()?.path.first()?;
    items.all(|item| item.path.first() == Some(first)).then_some(first)
}

fn open_only_zip(items: &[&Item], listing: &Listing) -> Result<Option<Listing>> {
    let [zip @ Item { kind: Kind::File { .. }, .. }] = items else {
        return Ok(None);
    };
    let is_zip = zip.path.len() == 1 && names::is_archive(zip.name());
    let open = || Listing::of_bytes(listing.read(zip)?, CLASS_ROOM);
    let opened = (is_zip && zip.size <= LARGEST_WRAPPED_ZIP).then(open).transpose();
    opened.with_context(|| format!("cannot read {}", zip.name()))
}

/// Returns the items as they are seen from inside their top folder.
fn below<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<Item> {
    let inside = items.into_iter().filter(|item| item.path.len() > 1 || item.escape.is_some());
    let step_in = |mut item: Item| {
        item.path.drain(..item.path.len().min(1));
        item
    };
    inside.cloned().map(step_in).collect()
}
