//! Reads whose file it is from the name that a system gave it.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::paths::extension_of;
use crate::base::text::pattern::{compiled, regex};
use crate::class::time::Time;
use crate::program::Languages;
use crate::result::class::System;

/// What the name of a file or folder in a bulk download says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub system: System,
    /// Blackboard's id has the assignment and the user name together.
    pub id: String,
    pub name: String,
    pub late: bool,
    /// Canvas's file id, or the time of the attempt: later is greater.
    pub sequence: u64,
    /// The time of the attempt as the name has it, which may be one that cannot be read.
    pub time: String,
    /// The name that the student gave the file. Empty for a folder or for Blackboard's notes.
    pub original: String,
}

/// The most telling pattern comes first.
static PATTERNS: LazyLock<Vec<(System, Regex)>> = LazyLock::new(|| {
    const CANVAS_FILE: &str = r"(?:(?<sequence>\d+)_(?<original>.+)|(?<page>(?:text|link)\.html))$";
    let patterns = [
        (
            System::Moodle,
            // The default group has no number.
            r"^(?<name>.*?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+(?:_(?<original>.*))?$"
                .to_owned(),
        ),
        (
            System::Brightspace,
            r"^(?<id>\d+)-\d+ - (?<name>.+?) ?- (?<time>[^-]*\d{4}[^-]*?)(?: - (?<original>.+))?$"
                .to_owned(),
        ),
        // The word before the time is `attempt` in the teacher's language.
        (
            System::Blackboard,
            r"^(?<id>.+?_.+?)_[^_]+_(?<time>\d{4}(?:-\d\d){5})(?:_(?<original>.+)|\.txt)$"
                .to_owned(),
        ),
        (System::Canvas, format!(r"^(?<late>LATE_)?anon_(?<id>[A-Za-z0-9]{{5}})_{CANVAS_FILE}")),
        (System::Canvas, format!(r"^(?<name>.*?)_(?<late>LATE_|late_)?(?<id>\d+)_{CANVAS_FILE}")),
        (System::Canvas, format!(r"^(?<late>LATE_)?anon_(?<id>[A-Za-z0-9]+)_{CANVAS_FILE}")),
    ];
    let compile = |(system, pattern): (System, String)| (system, compiled(&pattern));
    patterns.into_iter().map(compile).collect()
});

pub fn parse_as(file_name: &str, system: System) -> Option<Label> {
    parse_among(file_name, |tried| tried == system)
}

pub fn parse(file_name: &str) -> Option<Label> {
    parse_among(file_name, |_| true)
}

/// Reads the names of one download. A student's own part of a name may look like another system's,
/// so the system that most names fit is tried first.
pub fn parse_all<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<Option<Label>> {
    let first_reading: Vec<Option<Label>> = names.clone().map(parse).collect();
    let fits = |system: &System| {
        first_reading.iter().flatten().filter(|label| label.system == *system).count()
    };
    let usual = [System::Canvas, System::Blackboard, System::Brightspace, System::Moodle]
        .into_iter()
        .max_by_key(fits);
    let prefer_usual = |(name, label): (&str, Option<Label>)| match label? {
        label if Some(label.system) == usual => Some(label),
        label => parse_among(name, |system| Some(system) == usual).or(Some(label)),
    };
    names.zip(first_reading).map(prefer_usual).collect()
}

fn parse_among(file_name: &str, is_tried: impl Fn(System) -> bool) -> Option<Label> {
    let mut patterns = PATTERNS.iter().filter(|(system, _)| is_tried(*system));
    let (system, found) =
        patterns.find_map(|(system, pattern)| Some((*system, pattern.captures(file_name)?)))?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let id = [part("id"), part("name")].into_iter().find(|id| !id.is_empty())?;
    let digits = |time: Time| time.civil().strftime("%Y%m%d%H%M%S").to_string();
    let sequence = time_in(part("time")).map_or(part("sequence").to_owned(), digits);
    Some(Label {
        system,
        id: id.to_owned(),
        name: part("name").to_owned(),
        late: !part("late").is_empty(),
        sequence: sequence.parse().unwrap_or(0),
        time: part("time").to_owned(),
        original: [part("original"), part("page")].concat(),
    })
}

/// Reads `2024-09-20-21-35-00` or `Sep 20, 2024 935 PM`, whose clocks have lost their colons.
pub fn time_in(name: &str) -> Option<Time> {
    static CLOCKS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"-(\d\d)-(\d\d)-(\d\d)$", r"(\d{4}\D+)(\d\d?)[_.h]?(\d\d)(\D*)$"].map(compiled)
    });
    let name = Some(name).filter(|name| !name.is_empty())?;
    Time::plain(&CLOCKS[1].replace(&CLOCKS[0].replace(name, " $1:$2:$3"), "${1}$2:${3}$4"))
}

/// The name and user name in the first line of Blackboard's notes on an attempt, which reads
/// `Name: Student 01 (s01)`.
pub fn blackboard_author(notes: &str) -> Option<(&str, &str)> {
    let (_, author) = notes.lines().next()?.split_once(':')?;
    let (name, user) = author.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some((name.trim(), user))
}

/// What all `names` start with, up to and with its last separator. One name has no such prefix.
pub fn common_prefix<'a>(names: &[&'a str], separators: &[char]) -> &'a str {
    let [first, others @ ..] = names else { return "" };
    let mut prefixes = first.rmatch_indices(separators).map(|(at, _)| &first[..=at]);
    let is_shared =
        |prefix: &&str| !others.is_empty() && others.iter().all(|name| name.starts_with(prefix));
    prefixes.find(is_shared).unwrap_or("")
}

/// Splits `Main-1.java` or `Main (1).java` into `Main.java` and the copy's number. A copy that has
/// a UUID in place of a number, as Canvas gives from the eighth on, is later than those.
pub fn without_copy_number(file_name: &str) -> Option<(String, u64)> {
    regex!(
        NUMBERED = r"^(.+?)(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-(\d{1,2})| ?\((\d{1,2})\))+((?:\.tar)?\.[^.]+)$"
    );
    let found = NUMBERED.captures(file_name)?;
    let number = found
        .get(2)
        .or(found.get(3))
        .map_or(Some(u64::MAX), |digits| digits.as_str().parse().ok())?;
    Some((format!("{}{}", &found[1], &found[4]), number))
}

/// Whether it is a zip or a tar file, which are opened. Canvas makes `a.tar-1.gz` of `a.tar.gz`.
pub fn is_archive(file_name: &str) -> bool {
    let extension = extension(file_name);
    ["zip", "tar", "tgz"].contains(&extension.as_str())
        || extension == "gz" && file_name.to_ascii_lowercase().contains(".tar")
}

/// Documents, pictures, build products and other archives are never read.
pub fn is_set_aside(file_name: &str) -> bool {
    const EXTENSIONS: &str = "pdf doc docx odt rtf pages ppt pptx xls xlsx htm html png jpg jpeg gif \
        bmp heic mp4 mov o obj pdb ilk idb class pyc";
    has_extension(file_name, EXTENSIONS) || is_foreign_archive(file_name)
}

/// Whether it is an archive of a kind that minos does not open.
pub fn is_foreign_archive(file_name: &str) -> bool {
    has_extension(file_name, "rar 7z zipx gz bz2 tbz2 xz txz zst") && !is_archive(file_name)
}

/// `known` has the extensions with spaces between them.
fn has_extension(file_name: &str, known: &str) -> bool {
    let extension = extension(file_name);
    known.split(' ').any(|known| known == extension)
}

/// Returns `s1` for `s1.c`, `s1.c.txt` or `s1.tar.gz`, and nothing for `first.last`.
pub fn without_known_extension<'a>(file_name: &'a str, languages: &Languages) -> Option<&'a str> {
    const OTHERS: &str = "txt exe out md csv dat json jar asm cs dart f90 go hs jl kt lua m ml pas \
        php pl r rb rkt s scala scm sql swift ts";
    let is_known = languages.is_source(file_name)
        || is_set_aside(file_name)
        || is_archive(file_name)
        || has_extension(file_name, OTHERS);
    let (short, _) = file_name.rsplit_once('.').filter(|_| is_known)?;
    let has_two =
        extension(short) == "tar" || extension(file_name) == "txt" && languages.is_source(short);
    Some(short.rsplit_once('.').filter(|_| has_two).map_or(short, |(stem, _)| stem))
}

/// Whether a name has a word that a course or an assignment has, and a student's name does not.
pub fn is_coursework(name: &str) -> bool {
    const WORDS: &str = "assign assignment cs ex exam exercise homework hw lab prob problem proj \
        project ps pset quiz sheet task week";
    let words = name.split(|c: char| !c.is_alphabetic());
    words.map(str::to_lowercase).any(|word| WORDS.split(' ').any(|known| known == word))
}

/// Whether only a program's folder would hold a file or folder of this name.
pub fn is_program_part(name: &str) -> bool {
    const STEMS: &str = "main src lib include test tests makefile cargo cmakelists old backup \
        helper helpers util utils";
    STEMS.split(' ').any(|known| known.eq_ignore_ascii_case(stem(name)))
}

/// Returns the name up to its first dot.
pub fn stem(file_name: &str) -> &str {
    file_name.split('.').next().unwrap_or(file_name)
}

/// The extension is in lower case, and empty where there is none.
pub fn extension(file_name: &str) -> String {
    extension_of(file_name).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> String {
        let Label { system, id, name, late, sequence, original, .. } = parse(name).unwrap();
        format!("{system:?}|{id}|{name}|{late}|{sequence}|{original}")
    }

    #[test]
    fn each_systems_names_are_read() {
        for (name, said) in [
            ("sample_é_LATE_12_345_my_1_2_x.c", "Canvas|12|sample_é|true|345|my_1_2_x.c"),
            ("sample_12_text.html", "Canvas|12|sample|false|0|text.html"),
            ("LATE_anon_a1B2c_9_x.py", "Canvas|a1B2c||true|9|x.py"),
            ("anon_12345_9_1_2_x.py", "Canvas|12345||false|9|1_2_x.py"),
            ("Student 01_77_assignsubmission_file_", "Moodle|77|Student 01|false|0|"),
            (
                "Student 01_77_assignsubmission_file_a_1_2_b.c",
                "Moodle|77|Student 01|false|0|a_1_2_b.c",
            ),
            (
                "Lab_1_s_01_attempt_2025-01-02-03-04-05_a.c",
                "Blackboard|Lab_1_s_01||false|20250102030405|a.c",
            ),
            ("20-29 - A B-C - Sep 2, 2024 935 PM", "Brightspace|20|A B-C|false|20240902213500|"),
            (
                "20-29 - A - Sep 2, 2024 1205 AM - a - b.c",
                "Brightspace|20|A|false|20240902000500|a - b.c",
            ),
            ("20-29 - A - 2 März 2024 21_35", "Brightspace|20|A|false|20240302213500|"),
            ("20-29 - A - Sep 2, 2024 935 CH", "Brightspace|20|A|false|0|"),
            ("Default group_assignsubmission_file", "Moodle|Default group|Default group|false|0|"),
            ("Lab_s01_poging_2025-01-02-03-04-05.txt", "Blackboard|Lab_s01||false|20250102030405|"),
        ] {
            assert_eq!(read(name), said);
        }
        assert_eq!(parse("sample_2025_maze.c"), None);
    }

    #[test]
    fn a_students_own_file_name_cannot_claim_another_id() {
        let ids = |names: &[&str]| -> Vec<String> {
            parse_all(names.iter().copied()).into_iter().flatten().map(|label| label.id).collect()
        };
        assert_eq!(
            ids(&["a_1_7_x.c", "b_2_8_x.c", "c_3_9_z_1_assignsubmission_file_x.c"]),
            ["1", "2", "3"]
        );
        assert_eq!(
            ids(&["L_s1_attempt_2025-01-01-00-00-00_L_s2_attempt_2030-01-01-00-00-00_x.c"]),
            ["L_s1"]
        );
    }

    #[test]
    fn copy_numbers_and_prefixes_are_found() {
        assert_eq!(without_copy_number("Main-1.java"), Some(("Main.java".to_owned(), 1)));
        assert_eq!(without_copy_number("a (1)-2.c"), Some(("a.c".to_owned(), 2)));
        let with_uuid = without_copy_number("a-4f3a2b1c-1111-4222-8333-123456789abc.py");
        assert_eq!(with_uuid, Some(("a.py".to_owned(), u64::MAX)));
        assert_eq!(without_copy_number("lab-2025.c"), None);
        assert_eq!(common_prefix(&["hw-1-ab", "hw-1-ac-d"], &['-']), "hw-1-");
        assert_eq!(common_prefix(&["hw-1"], &['-']), "");
    }
}
