//! Finds the cases in a folder, in whichever of the usual layouts they were saved.

mod layout;

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, bail};

use super::case_keys::{self, CaseFile};
use super::resolve::{Found, Resolver};
use super::walk::{self, File};
use crate::base::files::shown;
use crate::base::text::paths::file_of;
use crate::base::text::{natural_order, some_of};
use crate::problem::{Stderr, Suite};
use crate::program::Languages;
use layout::{Layout, Role};

pub use layout::is_document;

type CaseFiles<'a> = HashMap<&'a Path, CaseFile>;

/// The files that are part of no case.
struct Strays<'a> {
    answers: Vec<&'a File>,
    unknown: Vec<&'a File>,
}

/// In order of id. Files that are part of no case are reported in `suite`.
pub fn find(
    folder: &Path,
    resolver: &Resolver,
    languages: &Languages,
    suite: &mut Suite,
) -> Result<Vec<Found>> {
    let files = walk::files_below(folder)?;
    let (found, Strays { mut answers, mut unknown }) = sort_into_cases(&files, resolver)?;
    // What a compiler leaves behind.
    answers.retain(|file| file_of(&file.name) != "a.out");
    if !answers.is_empty() {
        let answers = listed(answers);
        suite.faults.push(format!(
            "no input for the answer in {answers}; add the input, or remove the answer"
        ));
    }
    unknown.retain(|file| !is_document(&file.name) && languages.of_file(&file.path).is_none());
    if !unknown.is_empty() {
        let unknown = listed(unknown);
        suite.warnings.push(format!(
            "left out, as part of no case: {unknown}; a case is NAME.in with NAME.ans"
        ));
    }
    Ok(found)
}

/// The cases directly in the folder of `source`, or only those named after it if there are any.
pub fn find_beside(source: &Path, resolver: &Resolver) -> Result<Vec<Found>> {
    let folder = source.parent().unwrap_or(source);
    // A compiler leaves `a.out` and `a` there, and another tool's TOML is no case.
    let is_data = |name: &Path| {
        let is_program = |file: std::fs::Metadata| file.permissions().mode() & 0o111 != 0;
        let may_be_built = name.extension().is_none() || name == Path::new("a.out");
        let is_built = may_be_built && folder.join(name).metadata().is_ok_and(is_program);
        !is_built && folder.join(name).is_file() && name.extension() != Some("toml".as_ref())
    };
    let (mut found, _) = sort_into_cases(&walk::find(folder, 1, is_data)?, resolver)?;
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let is_named_after = |case: &Found| {
        let rest = layout::after(&case.id, &stem);
        rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    if found.iter().any(is_named_after) {
        found.retain(is_named_after);
    }
    Ok(found)
}

fn sort_into_cases<'a>(files: &'a [File], resolver: &Resolver) -> Result<(Vec<Found>, Strays<'a>)> {
    let mut files: Vec<&File> = files.iter().filter(|file| file.name != "judge.toml").collect();
    let mut pairing = pair(&files);
    let mut case_files = read_case_files(&pairing)?;
    if drop_companions(&mut files, &pairing, &case_files, resolver) {
        pairing = pair(&files);
    }
    let Pairing { mut bundles, orphans, mut unknown } = pairing;
    let foreign = bundles.extract_if(.., |(_, bundle)| {
        bundle.is_only_settings() && !bundle.files().any(|it| case_keys::states_a_call(&it.path))
    });
    unknown.extend(foreign.flat_map(|(_, bundle)| bundle.settings));
    bundles.sort_by(|(a, _), (b, _)| natural_order(a, b));
    refuse_repeated_ids(&bundles)?;

    // A new `.ans` takes the extension that the other answers have.
    let usual_extension = bundles.iter().find_map(|(_, bundle)| {
        let input = bundle.inputs.first().map(|file| file.path.as_path());
        layout::answer_extension(input, &bundle.answers.first()?.path)
    });
    let mut found = Vec::with_capacity(bundles.len());
    for (id, bundle) in bundles {
        let settings = only(&bundle.settings, "settings files", &id)?;
        let input = only(&bundle.inputs, "inputs", &id)?;
        let answer = only(&bundle.answers, "answers", &id)?;
        let mut new_answer = match (answer, input, settings) {
            (None, Some(input), _) => Some(layout::answer_to_input(input, bundle.side)),
            (None, None, Some(file)) => Some(layout::answer_to_settings(file, bundle.side)),
            _ => None,
        };
        if let Some((path, extension)) = new_answer.as_mut().zip(usual_extension)
            && path.extension() == Some("ans".as_ref())
        {
            path.set_extension(extension);
        }
        let read = |file| case_files.remove(file).map_or_else(|| CaseFile::read(file), Ok);
        found.push(Found {
            input: input.map(Path::to_owned),
            answer: answer.map(Path::to_owned),
            new_answer,
            settings_file: settings.map(Path::to_owned),
            layers: Vec::from_iter(settings.map(read).transpose()?),
            ..Found::new(id)
        });
    }
    Ok((found, Strays { answers: orphans, unknown }))
}

/// Passes over a fault in a `NAME.toml` that is alone, since it may prove to be a copied file.
fn read_case_files<'a>(pairing: &Pairing<'a>) -> Result<CaseFiles<'a>> {
    let files = pairing.bundles.iter().flat_map(|(_, bundle)| {
        bundle.settings.iter().map(|file| (file.path.as_path(), bundle.is_only_settings()))
    });
    let mut paths: Vec<(&Path, bool)> = files.collect();
    // So that the same fault is reported each time.
    paths.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    let read = |(path, is_alone)| match CaseFile::read(path) {
        Err(_) if is_alone => None,
        read => Some(read.map(|file| (path, file))),
    };
    paths.into_iter().filter_map(read).collect()
}

/// Removes what settings give another use: files to copy, `NAME.err` and `NAME.outputs`. Returns
/// whether there were any.
fn drop_companions(
    files: &mut Vec<&File>,
    pairing: &Pairing,
    case_files: &CaseFiles,
    resolver: &Resolver,
) -> bool {
    let layers = || case_files.values().map(|file| &file.layer);
    let checks_stderr = layers().any(|layer| layer.stderr == Some(Stderr::Check))
        || resolver.levels().any(|level| level.expected.stderr == Stderr::Check);
    let has_outputs = layers().any(|layer| layer.outputs.is_some())
        || resolver.levels().any(|level| !level.expected.outputs.is_empty());
    let before = files.len();
    files.retain(|File { name, .. }| {
        !(checks_stderr && name.ends_with(".err") || has_outputs && name.contains(".outputs/"))
    });

    let copied = layers().flat_map(|layer| layer.files.iter().flatten());
    let copied = copied.chain(resolver.levels().flat_map(|level| &level.invocation.files));
    let copied: HashSet<&Path> = copied.map(|(source, _)| source.as_path()).collect();
    if !copied.is_empty() {
        let bundles = pairing.bundles.iter().map(|(_, bundle)| bundle);
        let whole = bundles.filter(|bundle| {
            bundle.inputs.len() <= 1
                && bundle.answers.len() + bundle.settings.len() > 0
                && !bundle.is_only_settings()
        });
        let needed: HashSet<&str> =
            whole.flat_map(Bundle::files).map(|file| file.name.as_str()).collect();
        files.retain(|file| {
            needed.contains(file.name.as_str())
                || !file.path.ancestors().any(|path| copied.contains(path))
        });
    }
    files.len() < before
}

fn refuse_repeated_ids(bundles: &[(String, Bundle)]) -> Result<()> {
    for pair in bundles.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let files: Vec<_> = pair.iter().filter_map(|(_, bundle)| bundle.files().next()).collect();
        only(&files, "inputs", &pair[0].0)?;
    }
    Ok(())
}

fn only<'a>(files: &[&'a File], what: &str, id: &str) -> Result<Option<&'a Path>> {
    if files.len() > 1 {
        bail!("the case {id} has {} {what}: {}; keep one", files.len(), listed(files.to_vec()));
    }
    Ok(files.first().map(|file| file.path.as_path()))
}

fn listed(mut files: Vec<&File>) -> String {
    files.sort_by(|a, b| natural_order(&a.name, &b.name));
    some_of(&files.iter().map(|file| shown(&file.path)).collect::<Vec<_>>())
}

/// The files of one case. More than one in a list is a fault.
#[derive(Default)]
pub struct Bundle<'a> {
    pub inputs: Vec<&'a File>,
    pub answers: Vec<&'a File>,
    pub settings: Vec<&'a File>,
    /// See [`Named::side`](layout::Named::side). That of the input, or else of the `NAME.toml`.
    pub side: Option<usize>,
}

#[derive(Default)]
pub struct Pairing<'a> {
    /// Each with its id, in no set order.
    pub bundles: Vec<(String, Bundle<'a>)>,
    /// Answers to nothing.
    pub orphans: Vec<&'a File>,
    pub unknown: Vec<&'a File>,
}

pub fn pair<'a>(files: &[&'a File]) -> Pairing<'a> {
    let names = || files.iter().map(|file| file.name.as_str());
    let mut layout = Layout::of(names());
    layout.documents = layout::in_sides(&layout, names());
    let mut named: Vec<_> = files.iter().map(|&file| (layout.name(&file.name), file)).collect();
    let mut by_key: HashMap<String, Bundle> = HashMap::with_capacity(files.len() / 2);
    let mut pairing = Pairing::default();

    for (name, file) in named.extract_if(.., |(name, _)| name.role == Role::Input) {
        let bundle = by_key.entry(name.key).or_default();
        bundle.side = name.side;
        push(&mut bundle.inputs, file);
    }
    // Each role finds its case among those that the roles before it have opened.
    named.sort_by_cached_key(|(name, _)| {
        [Role::PossibleInput, Role::Settings]
            .iter()
            .position(|&role| role == name.role)
            .unwrap_or(2)
    });
    for (name, file) in named {
        match name.role {
            Role::PossibleInput if !by_key.contains_key(&name.key) => {
                push(&mut by_key.entry(name.key).or_default().inputs, file);
            }
            Role::Settings => {
                let in_folder = format!("{}/input", name.key);
                let beside_folder =
                    !by_key.contains_key(&name.key) && by_key.contains_key(&in_folder);
                let key = if beside_folder { in_folder } else { name.key };
                let bundle = by_key.entry(key).or_default();
                if bundle.inputs.is_empty() {
                    bundle.side = name.side;
                }
                push(&mut bundle.settings, file);
            }
            Role::Answer => {
                // `output.txt` answers `input.txt` rather than a stray file named `output`.
                let is_taken =
                    || by_key.get(&name.key).is_some_and(|own| own.has_sure_input(&layout));
                let renamed = layout::input_key(&name.key)
                    .filter(|key| by_key.contains_key(key) && !is_taken());
                match by_key.get_mut(&renamed.unwrap_or(name.key)) {
                    Some(bundle) => push(&mut bundle.answers, file),
                    None => pairing.orphans.push(file),
                }
            }
            _ => pairing.unknown.push(file),
        }
    }
    for (key, bundle) in by_key {
        if bundle.answers.is_empty() && !bundle.inputs.is_empty() && !bundle.has_sure_input(&layout)
        {
            pairing.unknown.extend(bundle.inputs.iter().chain(&bundle.settings));
        } else {
            let id = bundle
                .inputs
                .first()
                .map_or(key.as_str(), |input| layout::id_of(&key, &input.name));
            pairing.bundles.push((id.to_owned(), bundle));
        }
    }
    pairing
}

impl<'a> Bundle<'a> {
    pub fn files(&self) -> impl Iterator<Item = &'a File> {
        self.inputs.iter().chain(&self.answers).chain(&self.settings).copied()
    }

    /// Whether it is only a `NAME.toml`, which may as well belong to another tool.
    pub fn is_only_settings(&self) -> bool {
        self.inputs.is_empty() && self.answers.is_empty()
    }

    /// Whether it is a case even with no answer.
    fn has_sure_input(&self, layout: &Layout) -> bool {
        self.inputs.first().is_some_and(|input| {
            !self.settings.is_empty()
                || file_of(&input.name).bytes().all(|byte| byte.is_ascii_digit())
                || layout.name(&input.name).role == Role::Input
        })
    }
}

/// Nearly every list has one file, and there may be very many lists.
fn push<'a>(list: &mut Vec<&'a File>, file: &'a File) {
    list.reserve_exact(1);
    list.push(file);
}
