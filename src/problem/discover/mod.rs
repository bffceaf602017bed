//! Finds the cases in a folder, in whichever layout they were saved.

mod invocation;
mod layout;
mod notes;
mod pair;
pub mod walk;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::{Case, Invocation, Problem, Side, Survey};
use crate::base::files::shown;
use crate::base::text::{natural_order, some_of};
pub use notes::is_note;
use pair::{Bundle, Pairing, pair};
use walk::File;

type Invocations<'a> = HashMap<&'a Path, Invocation>;

pub fn survey(problem: &Problem) -> Result<Survey> {
    let files = walk::files_below(&problem.cases_dir)?;
    let mut files: Vec<&File> = files.iter().filter(|file| file.name != "judge.toml").collect();
    let mut pairing = pair(&files);
    let mut invocations = read_invocations(&pairing)?;
    if drop_fixtures(&mut files, &pairing, &invocations) {
        pairing = pair(&files);
    }
    let Pairing { mut bundles, orphans, mut unknown } = pairing;
    let foreign = bundles.extract_if(.., |(_, bundle)| {
        bundle.is_only_settings()
            && !bundle.files().any(|file| invocation::has_known_key(&file.path))
    });
    unknown.extend(foreign.flat_map(|(_, bundle)| bundle.invocations));
    bundles.sort_unstable_by(|(a, _), (b, _)| natural_order(a, b));
    refuse_repeated_ids(&bundles)?;

    let settings: HashMap<&str, _> =
        problem.groups.iter().map(|group| (group.name.as_str(), &group.settings)).collect();
    let mut cases = Vec::with_capacity(bundles.len());
    for (id, bundle) in bundles {
        let group = id.split_once('/').map_or("", |(group, _)| group).to_owned();
        let invocation = only(&bundle.invocations, "settings files", &id)?;
        let side = match invocation.filter(|_| bundle.inputs.is_empty()) {
            Some(file) => Some(Side::Fixed(layout::answer_to_settings(file, bundle.side))),
            None => bundle.side.map(Side::Across),
        };
        let read = |file| invocations.remove(file).map_or_else(|| invocation::read(file), Ok);
        cases.push(Case {
            input: only(&bundle.inputs, "inputs", &id)?
                .unwrap_or(Path::new("/dev/null"))
                .to_owned(),
            answer: only(&bundle.answers, "answers", &id)?.map(Path::to_owned),
            side,
            invocation: invocation.map(read).transpose()?.map(Box::new),
            settings: Arc::clone(
                settings.get(group.as_str()).copied().unwrap_or(&problem.settings),
            ),
            id,
            group,
        });
    }
    let mut survey = Survey { cases, ..Survey::default() };
    report_strays(problem, orphans, unknown, &mut survey);
    Ok(survey)
}

/// Passes over a fault in a `NAME.toml` that is alone, since it may prove to be a copied file.
fn read_invocations<'a>(pairing: &Pairing<'a>) -> Result<Invocations<'a>> {
    let files = pairing.bundles.iter().flat_map(|(_, bundle)| {
        bundle.invocations.iter().map(|file| (file.path.as_path(), bundle.is_only_settings()))
    });
    let mut paths: Vec<(&Path, bool)> = files.collect();
    // So that the same fault is reported each time.
    paths.sort_unstable_by_key(|(path, _)| path.as_os_str());
    let read = |(path, is_alone)| match invocation::read(path) {
        Err(_) if is_alone => None,
        read => Some(read.map(|invocation| (path, invocation))),
    };
    paths.into_iter().filter_map(read).collect()
}

/// Removes the files that cases only copy into their working folders, whatever they are called.
/// Returns whether there were any.
fn drop_fixtures(files: &mut Vec<&File>, pairing: &Pairing, invocations: &Invocations) -> bool {
    let copied = invocations.values().flat_map(|invocation| &invocation.files);
    let fixtures: HashSet<&Path> = copied.map(|(source, _)| source.as_path()).collect();
    if fixtures.is_empty() {
        return false;
    }
    let bundles = pairing.bundles.iter().map(|(_, bundle)| bundle);
    let whole = bundles.filter(|bundle| {
        bundle.inputs.len() <= 1
            && bundle.answers.len() + bundle.invocations.len() > 0
            && !bundle.is_only_settings()
    });
    let needed: HashSet<&str> =
        whole.flat_map(Bundle::files).map(|file| file.name.as_str()).collect();
    let before = files.len();
    files.retain(|file| {
        needed.contains(file.name.as_str())
            || !file.path.ancestors().any(|path| fixtures.contains(path))
    });
    files.len() < before
}

impl<'a> Bundle<'a> {
    fn files(&self) -> impl Iterator<Item = &'a File> {
        self.inputs.iter().chain(&self.answers).chain(&self.invocations).copied()
    }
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

fn report_strays(
    problem: &Problem,
    mut orphans: Vec<&File>,
    mut unknown: Vec<&File>,
    survey: &mut Survey,
) {
    // What a compiler leaves behind.
    orphans.retain(|file| layout::last(&file.name) != "a.out");
    if !orphans.is_empty() {
        let orphans = listed(orphans);
        survey.faults.push(format!(
            "no input for the answer in {orphans}; add the input, or remove the answer"
        ));
    }
    unknown.retain(|file| !is_note(&file.name) && problem.languages.of_file(&file.path).is_none());
    if !unknown.is_empty() {
        let unknown = listed(unknown);
        survey.warnings.push(format!(
            "left out, as part of no case: {unknown}; a case is NAME.in with NAME.ans"
        ));
    }
}

fn listed(mut files: Vec<&File>) -> String {
    files.sort_unstable_by(|a, b| natural_order(&a.name, &b.name));
    some_of(&files.iter().map(|file| shown(&file.path)).collect::<Vec<_>>())
}
