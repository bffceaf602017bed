//! The cases under `data/`, what each folder passes down to the folders and cases in it, and the
//! folders such as `invalid_input/` that test the validators.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::metadata::{Metadata, Version};
use super::reader::{Keys, Reader};
use crate::base::text::some_of;
use crate::compare::{Mode, Rules};
use crate::problem::read::resolve::with_flags;
use crate::problem::read::walk::files_below;
use crate::problem::{
    Case, Checker, Layer, Referee, Settings, Tested, ToolTest, ToolTests, ValidatorArgs, Verbatim,
    check_tolerance, folders_of,
};
use crate::program::Source;

const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const SHARED_KEYS: &str = "args input_validator_args output_validator_args input_validator_flags \
    output_validator_flags input_visualizer_args output_visualizer_args full_feedback \
    answer_validator_args";
const GROUP_KEYS: &str = "on_reject grading grader_flags accept_score reject_score range scoring \
    max_score score_aggregation require_pass static_validation_score static_validator_args";
/// Folders in which BAPCtools keeps inputs for commands of its own.
const OTHER_FOLDERS: [&str; 2] = ["fuzz", "testing_tool_test"];
const ANSWER_ARGS: &str = "answer_validator_args";

pub struct Data {
    pub cases: Vec<Found>,
    /// Every folder that has a case below it, by its path below `data/`.
    pub folders: BTreeMap<String, Folder>,
    /// Those of `secret`, without the flags.
    pub settings: Settings,
}

pub struct Found {
    pub case: Case,
    pub answer_args: ValidatorArgs,
}

pub struct Folder {
    pub keys: Keys,
    pub has_file: bool,
    /// At any depth.
    pub cases: usize,
    /// Without the flags, and with them.
    stated: Settings,
    resolved: Arc<Settings>,
    answer_args: ValidatorArgs,
}

/// Whether solutions are judged on the cases in this folder of `data/`.
pub fn is_judged(folder: &str) -> bool {
    folder == "sample" || folder == "secret"
}

/// Whether this folder of `data/` tests the validators. Older packages have the plural, or `bad`.
pub fn tests_tools(folder: &str) -> bool {
    let names = ["invalid_input", "invalid_answer", "invalid_output", "valid_output", "bad"];
    names.contains(&folder.trim_end_matches('s'))
}

impl Reader {
    /// The cases among `files` in the folders of `data/` that are `wanted`.
    pub(super) fn data(
        &mut self,
        files: &HashMap<String, PathBuf>,
        wanted: fn(&str) -> bool,
        metadata: &Metadata,
        referees: &[Referee],
        flags: &Layer,
    ) -> Result<Data> {
        let validation = Validation { metadata, referees };
        let outermost = validation.outermost()?;
        let mut ids: Vec<&str> = files.keys().filter_map(|name| name.strip_suffix(".in")).collect();
        ids.retain(|id| id.split_once('/').is_some_and(|(top, _)| wanted(top)));
        ids.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        let folders = self.folders(&ids, &validation, &outermost, flags)?;

        let mut cases = Vec::with_capacity(ids.len());
        for id in ids {
            let file = |extension: &str| files.get(&format!("{id}.{extension}"));
            let folder = &folders[folders_of(id).next().unwrap_or_default()];
            let own_file =
                file("yaml").filter(|path| !GROUP_FILES.iter().any(|name| path.ends_with(name)));
            let mut settings = Arc::clone(&folder.resolved);
            let mut answer_args = folder.answer_args.clone();
            if let Some(path) = own_file {
                let keys = self.yaml(path)?;
                read_args(&keys, ANSWER_ARGS, &mut answer_args)?;
                self.warn_of_unknown(&keys, &format!("{SHARED_KEYS} hint description"));
                settings =
                    Arc::new(with_flags(&validation.inherit(&folder.stated, &keys)?, flags)?);
            }
            if let Some(copied) = file("files") {
                let below = files_below(copied)?.into_iter().filter(|file| self.keeps(&file.path));
                let mut copies: Vec<_> = below.map(|file| (file.path, file.name.into())).collect();
                copies.sort();
                Arc::make_mut(&mut settings).invocation.files = copies;
            }
            let group = folders_of(id).find(|folder| folder.matches('/').count() < 2);
            let case = Case {
                answer: file("ans").cloned(),
                settings_file: own_file.cloned(),
                ..Case::new(
                    id.into(),
                    group.unwrap_or_default().into(),
                    file("in").cloned(),
                    settings,
                )
            };
            cases.push(Found { case, answer_args });
        }
        let settings = folders.get("secret").map_or(outermost, |secret| secret.stated.clone());
        Ok(Data { cases, folders, settings })
    }

    /// By path below `data/`. A `NAME.files` folder counts as one file.
    pub(super) fn data_files(&mut self) -> Result<HashMap<String, PathBuf>> {
        let data = self.root.join("data");
        let mut files = HashMap::new();
        // The package's own files come last, and so replace those that were made.
        let made = self.made.as_deref().map(files_below).transpose()?.unwrap_or_default();
        let mut strays = Vec::new();
        for file in made.into_iter().chain(files_below(&data)?) {
            let top = file.name.split_once('/').map_or("", |(top, _)| top);
            if !self.keeps(&file.path) {
                continue;
            } else if let Some((id, _)) = file.name.split_once(".files/") {
                files.insert(format!("{id}.files"), data.join(format!("{id}.files")));
            } else if is_judged(top) || tests_tools(top) {
                files.insert(file.name, file.path);
            } else if file.name.ends_with(".in") && !OTHER_FOLDERS.contains(&top) {
                strays.push(file.name);
            }
        }
        self.warn_of_strays(strays, "only sample and secret hold cases");
        let declared: HashSet<&str> =
            files.keys().filter_map(|name| name.strip_suffix(".in")).collect();
        let is_orphan =
            |name: &&String| name.strip_suffix(".ans").is_some_and(|id| !declared.contains(id));
        self.warn_of_strays(
            files.keys().filter(is_orphan).cloned().collect(),
            "a case needs a .in file",
        );
        Ok(files)
    }

    fn warn_of_strays(&mut self, mut names: Vec<String>, why: &str) {
        names.sort_unstable();
        if !names.is_empty() {
            let place = self.shown(&self.root.join("data"));
            self.warn(format!("left out of {place}, since {why}: {}", some_of(&names)));
        }
    }

    fn folders(
        &mut self,
        ids: &[&str],
        validation: &Validation,
        outermost: &Settings,
        flags: &Layer,
    ) -> Result<BTreeMap<String, Folder>> {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        ids.iter()
            .flat_map(|id| folders_of(id))
            .for_each(|folder| *sizes.entry(folder).or_default() += 1);
        let mut folders: BTreeMap<String, Folder> = BTreeMap::new();
        // A folder sorts before those in it.
        for (name, cases) in sizes {
            let tops = [self.root.join("data")].into_iter().chain(self.made.clone());
            let paths: Vec<_> =
                tops.flat_map(|top| GROUP_FILES.map(|file| top.join(name).join(file))).collect();
            let file = paths.iter().find(|path| path.is_file());
            let keys = self.yaml(file.unwrap_or(&paths[0]))?;
            self.warn_of_unknown(&keys, &format!("{SHARED_KEYS} {GROUP_KEYS}"));
            let parent = folders_of(name).next().and_then(|parent| folders.get(parent));
            let mut outer = parent.map_or(outermost, |parent| &parent.stated).clone();
            let mut answer_args = parent.map(|it| it.answer_args.clone()).unwrap_or_default();
            read_args(&keys, ANSWER_ARGS, &mut answer_args)?;
            // The legacy format forbids showing an interactor's input, even of a sample.
            outer.hidden |= name == "secret"
                || (validation.metadata.version == Version::Legacy && outer.interactor.is_some());
            let stated = validation.inherit(&outer, &keys)?;
            let resolved = Arc::new(with_flags(&stated, flags)?);
            folders.insert(
                name.to_owned(),
                Folder { keys, has_file: file.is_some(), cases, stated, resolved, answer_args },
            );
        }
        Ok(folders)
    }
}

/// The package's way of checking output, before any folder has its say.
pub struct Validation<'a> {
    pub metadata: &'a Metadata,
    pub referees: &'a [Referee],
}

impl Validation<'_> {
    pub fn outermost(&self) -> Result<Settings> {
        let limits = self.metadata.limits;
        let mut settings = Settings { limits, verbatim: Verbatim::All, ..Settings::default() };
        self.choose(&mut settings, None, Vec::new())
            .map_err(|cure| anyhow!("problem.yaml, `validator_flags`: {cure}"))?;
        Ok(settings)
    }

    /// `outer`, with what the keys of one folder or case change.
    pub fn inherit(&self, outer: &Settings, keys: &Keys) -> Result<Settings> {
        let mut inner = outer.clone();
        let present =
            |names: [&'static str; 2]| names.into_iter().find(|key| keys.get(key).is_some());
        if let Some(key) = present(["output_validator_args", "output_validator_flags"]) {
            let (name, args) = self.output_args(keys, key)?;
            self.choose(&mut inner, name.as_deref(), args)
                .map_err(|cure| keys.fault(key, &cure))?;
        }
        if let Some(key) = present(["input_validator_args", "input_validator_flags"]) {
            read_args(keys, key, Arc::make_mut(&mut inner.validator_args))?;
        }
        inner.hidden = keys.flag("full_feedback")?.map_or(inner.hidden, |full| !full);
        if let Some(args) = keys.words("args")? {
            Arc::make_mut(&mut inner.validator_args).last.clone_from(&args);
            inner.invocation.args = args;
        }
        Ok(inner)
    }

    /// A legacy group may name the one validator that applies to it.
    fn output_args(&self, keys: &Keys, key: &str) -> Result<(Option<String>, Vec<String>)> {
        if let Some((name, args)) =
            keys.words_by_name(key)?.and_then(|by_name| by_name.into_iter().next())
        {
            return Ok((Some(name).filter(|_| !self.referees.is_empty()), args));
        }
        let mut words = keys.words(key)?.unwrap_or_default();
        let names_one = |word: &String| {
            self.referees.len() > 1 && self.referees.iter().any(|referee| is_named(referee, word))
        };
        let name = if words.len() == 1 { words.pop_if(|word| names_one(word)) } else { None };
        Ok((name, words))
    }

    fn choose(
        &self,
        settings: &mut Settings,
        name: Option<&str>,
        own_args: Vec<String>,
    ) -> Result<(), String> {
        let args = [self.metadata.validator_flags.clone(), own_args].concat();
        if self.referees.is_empty() {
            settings.checker = Checker::Compare(default_validator(&args)?);
            return Ok(());
        }
        let chosen =
            self.referees.iter().filter(|referee| name.is_none_or(|name| is_named(referee, name)));
        let chosen: Vec<Referee> =
            chosen.map(|referee| Referee { args: args.clone(), ..referee.clone() }).collect();
        match chosen.first() {
            None => return Err("the package has no output validator of that name".to_owned()),
            Some(only) if self.metadata.is("interactive") => {
                settings.interactor = Some(only.clone())
            }
            Some(_) => settings.checker = Checker::Programs(chosen),
        }
        Ok(())
    }
}

/// Replaces `args` with those under `key`, if that is there.
fn read_args(keys: &Keys, key: &str, args: &mut ValidatorArgs) -> Result<()> {
    if keys.get(key).is_some() {
        (args.for_all, args.by_name) = match keys.words_by_name(key)? {
            Some(by_name) => (Vec::new(), by_name),
            None => (keys.words(key)?.unwrap_or_default(), Default::default()),
        };
    }
    Ok(())
}

fn is_named(referee: &Referee, name: &str) -> bool {
    let has_name =
        |path: &Path| [path.file_name(), path.file_stem()].contains(&Some(name.as_ref()));
    matches!(&referee.source, Source::Path { path, .. } if has_name(path))
}

fn default_validator(args: &[String]) -> Result<Rules, String> {
    let mut rules = Rules { mode: Mode::Tokens, ignore_case: true, ..Rules::default() };
    let mut args = args.iter().flat_map(|arg| arg.split_whitespace());
    while let Some(flag) = args.next() {
        let mut set = |tolerances: &mut [&mut Option<f64>]| {
            if tolerances.iter().any(|tolerance| tolerance.is_some()) {
                return Err(format!(
                    "`{flag}` gives a tolerance a second time, which the format forbids; keep one, among problem.yaml's `validator_flags` and the group's own"
                ));
            }
            let number = args.next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN);
            let number =
                check_tolerance(number).map_err(|cure| format!("after `{flag}`, {cure}"))?;
            tolerances.iter_mut().for_each(|tolerance| **tolerance = Some(number));
            Ok(())
        };
        let (absolute, relative) = (&mut rules.absolute_tolerance, &mut rules.relative_tolerance);
        match flag {
            "case_sensitive" => rules.ignore_case = false,
            "space_change_sensitive" => rules.space_sensitive = true,
            "float_absolute_tolerance" => set(&mut [absolute])?,
            "float_relative_tolerance" => set(&mut [relative])?,
            "float_tolerance" => set(&mut [absolute, relative])?,
            _ => {
                return Err(format!(
                    "the default validator has no flag `{flag}`; it has case_sensitive, space_change_sensitive, float_tolerance, float_absolute_tolerance and float_relative_tolerance"
                ));
            }
        }
    }
    Ok(rules)
}

/// With these, an output validator holds an answer to its exact form, as in BAPCtools.
const STRICT: [&str; 2] = ["case_sensitive", "space_change_sensitive"];

impl Reader {
    /// `cases` are those that solutions are judged on, and `tests` those of the folders above.
    pub(super) fn tool_tests(
        &mut self,
        metadata: &Metadata,
        files: &HashMap<String, PathBuf>,
        cases: &[Found],
        tests: Vec<Found>,
    ) -> Result<ToolTests> {
        let answer_validators = self.validators(&["answer_validators"])?;
        let has_one_output = !metadata.is("interactive") && !metadata.is("multi-pass");
        let output_of = |id: &str| files.get(&format!("{id}.out")).cloned();
        let mut all = Vec::new();
        for Found { case, answer_args } in cases {
            let answer = Some(Tested::Answer(answer_args.clone()))
                .filter(|_| has_one_output && !answer_validators.is_empty());
            let output = output_of(&case.id).filter(|_| has_one_output).map(Tested::Output);
            let subjects = answer.into_iter().chain(output).filter(|_| case.answer.is_some());
            all.extend(subjects.map(|it| ToolTest {
                case: case.clone(),
                subject: it,
                is_valid: true,
            }));
        }
        for Found { mut case, answer_args } in tests {
            let folder = case.id.split('/').next().unwrap_or_default().trim_end_matches('s');
            let is_valid = folder == "valid_output";
            let subject = match (folder, &case.answer, output_of(&case.id)) {
                ("invalid_input", ..) | ("bad", None, _) => Ok(Tested::Input),
                _ if !has_one_output => Err("the problem is interactive or multi-pass"),
                (_, None, _) => Err("it has no .ans file"),
                ("invalid_answer" | "bad", ..) => Ok(Tested::Answer(answer_args)),
                (.., output) => output.map(Tested::Output).ok_or("it has no .out file"),
            };
            if let (Ok(Tested::Answer(_)), Checker::Programs(checkers)) =
                (&subject, &mut Arc::make_mut(&mut case.settings).checker)
            {
                checkers.iter_mut().for_each(|it| _ = it.args.splice(..0, STRICT.map(Into::into)));
            }
            match subject {
                Ok(subject) => all.push(ToolTest { case, subject, is_valid }),
                Err(why) => self.warn(format!("{} is left out: {why}", self.shown(case.input()))),
            }
        }
        Ok(ToolTests { answer_validators, tests: all })
    }
}
