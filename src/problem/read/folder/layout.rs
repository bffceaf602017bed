//! What a file's name says about its role, in each layout that people save cases in.
//!
//! | Input | Answer |
//! |---|---|
//! | `NAME.in` | `NAME` with one of [`ANSWER_EXTENSIONS`] |
//! | `inputNAME.txt` | `NAME.txt` after one of [`ANSWER_PREFIXES`] |
//! | Any file in the first folder of a pair in [`SIDES`] | The file of its name in the second |
//! | `in1` or `in1.txt`, in a folder where one has an answer | Its name after one of [`SHORT_PREFIXES`] |
//! | `NAME`, with no extension | `NAME.a` |

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::text::paths::{extension_of, file_of, folder_of};
use crate::problem::folders_of;

/// Folders that hold only inputs, each with the folder of their answers.
const SIDES: [(&str, &str); 3] = [("in", "out"), ("input", "output"), ("inputs", "outputs")];
const ANSWER_EXTENSIONS: [&str; 4] = ["ans", "out", "expected", "a"];
const ANSWER_PREFIXES: [&str; 3] = ["expected_output", "expected", "output"];
/// Beside `ans1.txt`, the file `out1.txt` is what the program printed, so the first one counts.
const SHORT_PREFIXES: [&str; 2] = ["ans", "out"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    /// A name with no extension, such as Polygon's `01`: an input if something answers it.
    PossibleInput,
    Answer,
    Settings,
    Unknown,
}

/// A file's role, and the path without extension that it shares with the rest of its case.
pub struct Named {
    pub role: Role,
    pub key: String,
    /// How far above the file its side's folder is, which the key leaves out.
    pub side: Option<usize>,
}

/// Which folders hold one side of their cases, as `in/` and `out/` do.
pub struct Layout<'a> {
    inputs: HashSet<&'a str>,
    answers: HashSet<&'a str>,
    /// The folders above a pair of such folders.
    paired: HashSet<&'a str>,
    /// The files that are named like `in1` or `out1`.
    short: HashSet<&'a str>,
    /// The folders in which two of them are a pair.
    with_short: HashSet<&'a str>,
    /// The files in such folders that are part of no case.
    pub documents: HashSet<&'a str>,
}

impl<'a> Layout<'a> {
    pub fn of(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let is_short = |name: &&str| short_name(name).is_some();
        let short: HashSet<&str> = names.clone().filter(is_short).collect();
        let answered = short.iter().filter(|name| {
            short_name(name)
                .is_some_and(|(it, rest)| it != "in" && short.contains(&*beside(name, "in", rest)))
        });
        let with_short = answered.map(|name| folder_of(name)).collect();
        let sided =
            |folder: &&str| is_input_side(file_of(folder)) || is_answer_side(file_of(folder));
        let inside: Vec<&str> =
            names.filter(|name| folders_of(name).any(|folder| sided(&folder))).collect();
        // A folder that holds whole cases is a group that happens to have such a name.
        let plain: Vec<Named> = inside.iter().map(|name| by_name(name)).collect();
        let inputs: HashSet<&str> =
            plain.iter().filter(|file| file.may_be_input()).map(|file| file.key.as_str()).collect();
        let answered = plain.iter().filter(|file| {
            file.role == Role::Answer
                && (inputs.contains(file.key.as_str())
                    || input_key(&file.key).is_some_and(|key| inputs.contains(key.as_str())))
        });
        let groups: HashSet<&str> = answered.flat_map(|file| folders_of(&file.key)).collect();
        let sides = inside
            .iter()
            .flat_map(|name| folders_of(name))
            .filter(sided)
            .filter(|folder| !groups.contains(folder));
        let (inputs, mut answers): (HashSet<_>, HashSet<_>) =
            sides.partition(|folder| is_input_side(file_of(folder)));
        let above_inputs: HashSet<&str> = inputs.iter().map(|folder| folder_of(folder)).collect();
        answers.retain(|folder| above_inputs.contains(folder_of(folder)));
        let paired = answers.iter().map(|folder| folder_of(folder)).collect();
        Self { inputs, answers, paired, short, with_short, documents: HashSet::new() }
    }

    pub fn name(&self, name: &str) -> Named {
        let plain = by_name(name);
        let sides = folders_of(name)
            .filter(|folder| self.inputs.contains(folder) || self.answers.contains(folder));
        let Some(side) = sides.last() else { return self.short_role(name).unwrap_or(plain) };
        let lone_input =
            extension(name).eq_ignore_ascii_case("in") && !self.paired.contains(folder_of(side));
        if lone_input || self.documents.contains(name) {
            return plain;
        }
        let role = match plain.role {
            Role::Settings if !self.paired.contains(folder_of(side)) => return plain,
            Role::Settings => Role::Settings,
            _ if self.inputs.contains(side) => Role::Input,
            _ => Role::Answer,
        };
        let key = format!("{}{}", folder_of(side), &plain.key[side.len() + 1..]);
        Named { role, key, side: Some(name[side.len()..].matches('/').count()) }
    }

    fn short_role(&self, name: &str) -> Option<Named> {
        let (prefix, rest) =
            short_name(name).filter(|_| self.with_short.contains(folder_of(name)))?;
        let role = match prefix {
            "in" => Role::Input,
            "out" if self.short.contains(&*beside(name, "ans", rest)) => Role::Unknown,
            _ => Role::Answer,
        };
        Some(Named {
            role,
            key: without_extension(&beside(name, "in", rest)).to_owned(),
            side: None,
        })
    }
}

/// `in` and `1.txt` for `a/in1.txt`.
fn short_name(name: &str) -> Option<(&'static str, &str)> {
    let mut prefixes = ["in"].into_iter().chain(SHORT_PREFIXES);
    let (prefix, rest) = prefixes.find_map(|it| Some((it, file_of(name).strip_prefix(it)?)))?;
    let number = rest.strip_suffix(".txt").unwrap_or(rest).trim_start_matches(['-', '_']);
    number.bytes().all(|byte| byte.is_ascii_digit()).then_some((prefix, rest))
}

fn beside(name: &str, prefix: &str, rest: &str) -> String {
    format!("{}{prefix}{rest}", folder_of(name))
}

impl Named {
    fn may_be_input(&self) -> bool {
        matches!(self.role, Role::Input | Role::PossibleInput)
    }
}

fn by_name(name: &str) -> Named {
    let is = |text: &str, word: &str| text.eq_ignore_ascii_case(word);
    let is_answer = |text: &str| ANSWER_EXTENSIONS.iter().any(|word| is(text, word));
    // Notepad adds `.txt` to a name that has an extension already.
    let inner = extension(without_extension(name));
    let name = if is(extension(name), "txt") && (is(inner, "in") || is_answer(inner)) {
        without_extension(name)
    } else {
        name
    };
    let (key, extension) = (without_extension(name), extension(name));
    let role = match extension {
        "" => Role::PossibleInput,
        _ if is(extension, "in") => Role::Input,
        _ if is_answer(extension) => Role::Answer,
        _ if is(extension, "toml") => Role::Settings,
        _ if !is(extension, "txt") => Role::Unknown,
        _ if after(file_of(key), "input").is_some() => Role::Input,
        _ if input_key(key).is_some() => Role::Answer,
        _ => Role::Unknown,
    };
    Named { role, key: key.to_owned(), side: None }
}

/// `a/input01` for `a/output01`, with the capitals of the original.
pub fn input_key(answer_key: &str) -> Option<String> {
    let name = file_of(answer_key);
    let rest = ANSWER_PREFIXES.iter().find_map(|prefix| after(name, prefix))?;
    Some(format!("{}{}{rest}", folder_of(answer_key), with_capitals_of(name, "input")))
}

/// The folder's name for `NAME/input.txt`, and otherwise the key.
pub fn id_of<'a>(key: &'a str, input_name: &str) -> &'a str {
    match key.rsplit_once('/') {
        Some((folder, _)) if file_of(input_name).eq_ignore_ascii_case("input.txt") => folder,
        _ => key,
    }
}

/// Whether a name alone makes a file an input or an answer, as `readme.in` does.
fn names_its_role(name: &str) -> bool {
    matches!(by_name(name).role, Role::Input | Role::Answer)
}

/// Where the layout of `input` has its answer. `side` is as in [`Named`].
pub fn answer_to_input(input: &Path, side: Option<usize>) -> PathBuf {
    let path = input.to_string_lossy();
    let name = file_of(&path);
    if let Some(answer) = side.and_then(|side| answer_across(&path, side)) {
        answer
    } else if let Some((_, rest)) = short_name(name) {
        input.with_file_name(format!("ans{rest}"))
    } else if name.eq_ignore_ascii_case("input.txt") {
        input.with_file_name(with_capitals_of(name, "expected") + ".txt")
    } else {
        input.with_file_name(answer_beside(name, file_of(&by_name(&path).key)))
    }
}

/// The extension of `answer`, where it would suit a `NAME.in` too. Polygon's `01.a` does not.
pub fn answer_extension<'a>(input: Option<&Path>, answer: &'a Path) -> Option<&'a str> {
    let extension = answer.extension()?.to_str()?;
    let is_polygon = extension == "a" && input.and_then(Path::extension) != Some("in".as_ref());
    (ANSWER_EXTENSIONS.contains(&extension) && !is_polygon).then_some(extension)
}

/// Where the answer belongs for a case that has only the `NAME.toml` at `settings`.
pub fn answer_to_settings(settings: &Path, side: Option<usize>) -> PathBuf {
    let input = settings.with_extension("in");
    let across = side.and_then(|side| answer_across(&input.to_string_lossy(), side));
    across.unwrap_or_else(|| settings.with_extension("ans"))
}

fn answer_beside(input_name: &str, stem: &str) -> String {
    match input_name[stem.len()..].to_ascii_lowercase().as_str() {
        "" => format!("{stem}.a"),
        ".txt" => output_name(input_name),
        _ => format!("{stem}.ans"),
    }
}

/// The answer's path for an input that lies `side` levels below a folder of inputs.
fn answer_across(input: &str, side: usize) -> Option<PathBuf> {
    let mut parts: Vec<&str> = input.split('/').collect();
    let folder = parts.iter_mut().nth_back(side)?;
    *folder = answer_side(folder)?;
    let path = PathBuf::from(parts.join("/")).with_file_name(output_name(file_of(input)));
    Some(if extension(input) == "in" { path.with_extension("out") } else { path })
}

fn output_name(input_name: &str) -> String {
    let Some(rest) = after(input_name, "input") else { return input_name.to_owned() };
    format!("{}{rest}", with_capitals_of(input_name, "output"))
}

fn with_capitals_of(model: &str, word: &str) -> String {
    let capitals = model.bytes().take(2).take_while(u8::is_ascii_uppercase).count();
    let (start, rest) = word.split_at(if capitals == 2 { word.len() } else { capitals });
    start.to_ascii_uppercase() + rest
}

fn answer_side(folder: &str) -> Option<&'static str> {
    SIDES.iter().find(|(input, _)| folder.eq_ignore_ascii_case(input)).map(|&(_, out)| out)
}

fn is_input_side(folder: &str) -> bool {
    answer_side(folder).is_some()
}

fn is_answer_side(folder: &str) -> bool {
    SIDES.iter().any(|(_, out)| folder.eq_ignore_ascii_case(out))
}

/// Digits after a dot are part of the name, as in `test.1`.
pub fn extension(path: &str) -> &str {
    let extension = extension_of(path);
    if extension.bytes().all(|byte| byte.is_ascii_digit()) { "" } else { extension }
}

/// Removes what [`extension`] gives, and keeps the folders.
fn without_extension(path: &str) -> &str {
    match extension(path).len() {
        0 => path,
        length => &path[..path.len() - length - 1],
    }
}

pub fn after<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

const DOCUMENT_EXTENSIONS: &str = "md rst tex pdf png jpg jpeg svg gif desc hint interaction";
const TITLES: [&str; 4] = ["readme", "license", "licence", "makefile"];

/// Whether a file's name says that it is for people or for another tool.
pub fn is_document(name: &str) -> bool {
    let extension = extension(name);
    DOCUMENT_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
        || has_title(name)
}

fn has_title(name: &str) -> bool {
    TITLES.iter().any(|title| after(file_of(name), title).is_some())
}

/// The documents in a pair of folders such as `in/` and `out/` that are part of no case. There a case
/// may have any name: a converter is tested with `in/a.md` and `out/a.html`. A document is part of a case if no plain file
/// beside it has its name, and it or another with its extension has a partner in the other folder.
pub fn in_sides<'a>(
    layout: &Layout,
    names: impl Iterator<Item = &'a str> + Clone,
) -> HashSet<&'a str> {
    let looks_like_one = |name: &str| is_document(name) && !names_its_role(name);
    if !names.clone().any(looks_like_one) {
        return HashSet::new();
    }
    // Whether a file is an input, and the name of its case.
    let slot =
        |named: Named| (named.role == Role::Input, input_key(&named.key).unwrap_or(named.key));
    let (documents, plain): (Vec<_>, Vec<_>) = (names.map(|name| (name, layout.name(name))))
        .filter(|(_, named)| named.side.is_some() && named.role != Role::Settings)
        .map(|(name, named)| (name, slot(named)))
        .partition(|(name, _)| looks_like_one(name));
    let taken: HashSet<_> = plain.iter().map(|(_, slot)| slot).collect();
    let filled: HashSet<_> = documents.iter().chain(&plain).map(|(_, slot)| slot).collect();
    let has_partner =
        |(is_input, case): &(bool, String)| filled.contains(&(!is_input, case.clone()));
    let kinds: HashSet<_> = (documents.iter())
        .filter(|(name, slot)| !taken.contains(slot) && has_partner(slot) && !has_title(name))
        .map(|(name, slot)| (slot.0, extension(name)))
        .collect();
    let is_part_of_case = |name: &str, slot: &(bool, String)| {
        let is_like_others = !has_title(name) && kinds.contains(&(slot.0, extension(name)));
        !taken.contains(slot) && (has_partner(slot) || is_like_others)
    };
    let left_out = documents.iter().filter(|(name, slot)| !is_part_of_case(name, slot));
    left_out.map(|&(name, _)| name).collect()
}
