//! The cases under `data/`, and the folders that group them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::metadata::Metadata;
use super::validation::{Inherited, Validation};
use super::yaml::Keys;
use super::{Reader, entries, name_of};
use crate::base::text::some_of;
use crate::problem::discover::walk::files_below;
use crate::problem::package::InputArgs;
use crate::problem::{Case, Invocation, Referee, Settings, folders_of};

const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
const SHARED_KEYS: &str = "args input_validator_args output_validator_args input_validator_flags \
    output_validator_flags input_visualizer_args output_visualizer_args full_feedback";
const GROUP_KEYS: &str = "on_reject grading grader_flags accept_score reject_score range scoring \
    max_score score_aggregation require_pass static_validation_score static_validator_args";
/// Folders of `data/` that test the validators, and hold no cases.
const VALIDATOR_TESTS: [&str; 4] = ["invalid_", "valid_output", "bad", "fuzz"];

pub struct Data {
    pub cases: Vec<Case>,
    /// Every folder that has a case below it, by its path below `data/`.
    pub folders: BTreeMap<String, Folder>,
    pub input_args: HashMap<String, Arc<InputArgs>>,
    /// Those of `secret`.
    pub settings: Arc<Settings>,
}

pub struct Folder {
    pub keys: Keys,
    pub has_file: bool,
    /// At any depth.
    pub cases: usize,
    inherited: Inherited,
}

impl Reader {
    pub(super) fn data(&mut self, metadata: &Metadata, referees: &[Referee]) -> Result<Data> {
        let validation = Validation { metadata, referees };
        let outermost = validation.outermost()?;
        let files = self.data_files()?;
        let mut ids: Vec<&str> = files.keys().filter_map(|name| name.strip_suffix(".in")).collect();
        ids.sort_unstable_by(|a, b| a.split('/').cmp(b.split('/')));
        let folders = self.folders(&ids, &validation, &outermost)?;

        let (mut cases, mut input_args) = (Vec::with_capacity(ids.len()), HashMap::new());
        for id in ids {
            let file = |extension: &str| files.get(&format!("{id}.{extension}"));
            let mut inherited =
                folders[folders_of(id).next().unwrap_or_default()].inherited.clone();
            if let Some(path) =
                file("yaml").filter(|path| !GROUP_FILES.iter().any(|name| path.ends_with(name)))
            {
                let keys = self.yaml(path)?;
                self.warn_of_unknown(&keys, &format!("{SHARED_KEYS} hint description"));
                inherited = validation.inherit(&inherited, &keys)?;
            }
            let copied =
                file("files").map(|folder| entries(folder)).transpose()?.unwrap_or_default();
            let copied: Vec<_> =
                copied.into_iter().map(|path| (path.clone(), name_of(&path).into())).collect();
            let plain = inherited.args.is_empty() && copied.is_empty();
            input_args.insert(id.to_owned(), inherited.input_args);
            cases.push(Case {
                side: None,
                id: id.to_owned(),
                group: folders_of(id)
                    .find(|folder| folder.matches('/').count() < 2)
                    .unwrap_or_default()
                    .to_owned(),
                input: files[&format!("{id}.in")].clone(),
                answer: file("ans").cloned(),
                settings: inherited.settings,
                invocation: (!plain).then(|| {
                    Box::new(Invocation {
                        args: inherited.args,
                        files: copied,
                        ..Invocation::default()
                    })
                }),
            });
        }
        let settings = Arc::clone(
            &folders.get("secret").map_or(&outermost, |secret| &secret.inherited).settings,
        );
        Ok(Data { cases, folders, input_args, settings })
    }

    /// By path below `data/`. A `NAME.files` folder counts as one file.
    fn data_files(&mut self) -> Result<HashMap<String, PathBuf>> {
        let data = self.root.join("data");
        let mut files = HashMap::new();
        let mut strays = Vec::new();
        for file in files_below(&data)? {
            let top = file.name.split_once('/').map_or("", |(top, _)| top);
            if let Some((id, _)) = file.name.split_once(".files/") {
                files.insert(format!("{id}.files"), data.join(format!("{id}.files")));
            } else if top == "sample" || top == "secret" {
                files.insert(file.name, file.path);
            } else if file.name.ends_with(".in")
                && !VALIDATOR_TESTS.iter().any(|start| top.starts_with(start))
            {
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
        outermost: &Inherited,
    ) -> Result<BTreeMap<String, Folder>> {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        ids.iter()
            .flat_map(|id| folders_of(id))
            .for_each(|folder| *sizes.entry(folder).or_default() += 1);
        let mut folders: BTreeMap<String, Folder> = BTreeMap::new();
        // A folder sorts before those in it.
        for (name, cases) in sizes {
            let paths = GROUP_FILES.map(|file| self.root.join("data").join(name).join(file));
            let file = paths.iter().find(|path| path.is_file());
            let keys = self.yaml(file.unwrap_or(&paths[0]))?;
            self.warn_of_unknown(&keys, &format!("{SHARED_KEYS} {GROUP_KEYS}"));
            let parent = folders_of(name).next().and_then(|parent| folders.get(parent));
            let mut outer = parent.map_or(outermost, |parent| &parent.inherited).clone();
            if name == "secret" {
                Arc::make_mut(&mut outer.settings).hidden = true;
            }
            let inherited = validation.inherit(&outer, &keys)?;
            folders.insert(
                name.to_owned(),
                Folder { keys, has_file: file.is_some(), cases, inherited },
            );
        }
        Ok(folders)
    }
}
