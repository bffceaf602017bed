//! Finds out which problem or set is meant, and gives it to the reader of its format.

mod case_keys;
mod cases;
mod checker_keys;
pub mod cms;
mod config;
mod directives;
mod document;
mod folder;
mod glob;
mod kattis;
mod pieces;
mod polygon;
mod resolve;
mod scratch;
mod set;
mod walk;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Missing, Problem, Spec, Suite, Unread};
use crate::base::files::{self, shown};
use crate::program::Languages;
use config::classroom;
use set::{Folder, Set};

pub use case_keys::named_file;
pub use cases::{CaseSource, Overrides};
#[cfg(test)]
pub use config::config_schema;

const CONFIG_FILE: &str = "judge.toml";

type Reader = fn(&Path, Languages, &Overrides) -> Result<(Problem, Option<Missing>)>;

/// The file or folder that says what a problem is.
enum Definition {
    Config(PathBuf),
    /// The folder or zip of another system's package, with the reader of its format.
    Package(Reader, PathBuf),
    Classroom(PathBuf),
    Bare(PathBuf),
    Set {
        root: PathBuf,
        config_file: Option<PathBuf>,
    },
}

/// Reads the problem at `path`, or else the nearest one from the current folder upward. Where
/// there is none, the current folder is a problem with no configuration.
pub fn load(path: Option<&Path>, overrides: &Overrides) -> Result<Problem> {
    Ok(load_one(path, overrides)?.into_problems().members.remove(0).problem)
}

/// As [`load`], with what the problem still lacks.
pub fn load_one(path: Option<&Path>, overrides: &Overrides) -> Result<Spec> {
    read_alone(&locate(path)?, path.is_some(), overrides)
}

/// As [`load_one`], where a set gives all its problems.
pub fn load_all(path: Option<&Path>, overrides: &Overrides) -> Result<Spec> {
    let (spec, unread) = load_each(path, overrides)?;
    unread.into_iter().next().map_or(Ok(spec), |first| Err(first.error))
}

/// As [`load_all`], where a fault in one problem of a set does not keep the others from being read.
pub fn load_each(path: Option<&Path>, overrides: &Overrides) -> Result<(Spec, Vec<Unread>)> {
    let definition = locate(path)?;
    let Definition::Set { root, config_file } = &definition else {
        return Ok((read_alone(&definition, path.is_some(), overrides)?, Vec::new()));
    };
    ensure!(
        overrides.cases.is_none(),
        "{} is a set, whose problems have their own cases; name one with --problem, or drop --cases",
        shown(root)
    );
    let Set { name, folders, warnings, .. } = Set::read(root, config_file.as_deref(), is_problem)?;
    let (mut spec, mut unread) = (Spec::new(name, warnings), Vec::new());
    for (position, Folder { name, path, label, color }) in folders.into_iter().enumerate() {
        match locate(Some(&path)).and_then(|it| read(&it, config_file.as_deref(), overrides)) {
            Ok(mut read) => {
                (read.0.about.label, read.0.about.color) = (label, color);
                spec.add(name, read);
            }
            Err(error) => unread.push(Unread { position, name, error }),
        }
    }
    Ok((spec, unread))
}

fn read_alone(definition: &Definition, is_named: bool, overrides: &Overrides) -> Result<Spec> {
    let folder = match definition {
        Definition::Package(_, folder) | Definition::Bare(folder) if folder.is_dir() => folder,
        Definition::Config(file) | Definition::Package(_, file) | Definition::Bare(file) => {
            file.parent().unwrap_or(file)
        }
        Definition::Classroom(file) => classroom::root_of(file),
        Definition::Set { root, .. } => root,
    };
    let (problem, missing) = read(definition, set_file_above(folder).as_deref(), overrides)?;
    if !is_named && overrides.cases.is_none() {
        refuse_nearer_cases(folder, &problem)?;
    }
    let mut spec = Spec::new(String::new(), Vec::new());
    spec.add(String::new(), (problem, missing));
    Ok(spec)
}

/// Fails if the current folder has cases of its own, and `problem` was found in `root` above it.
/// Either may be meant, and a verdict on the other one would look like a right one.
fn refuse_nearer_cases(root: &Path, problem: &Problem) -> Result<()> {
    let here = std::env::current_dir()?;
    let own = here.join("cases");
    let used = crate::base::files::real(&problem.cases_dir);
    if here == root || !own.is_dir() || own.starts_with(&used) || used.starts_with(&here) {
        return Ok(());
    }
    let above = root.display();
    ensure!(
        cases::read_bare(&here, &Overrides::default())?.cases().is_ok_and(<[_]>::is_empty),
        "this folder has its own cases, and lies in the problem {above}; give `--problem .` for \
         these cases, or `--problem {above}` for that problem's"
    );
    Ok(())
}

fn read(
    definition: &Definition,
    set: Option<&Path>,
    overrides: &Overrides,
) -> Result<(Problem, Option<Missing>)> {
    let (mut problem, missing) = match definition {
        Definition::Config(file) => {
            config::read(file.parent().unwrap_or(file), Some(file), set, overrides)?
        }
        Definition::Classroom(file) => (classroom::read(file, overrides)?, None),
        Definition::Bare(folder) if set.is_some() => config::read(folder, None, set, overrides)?,
        Definition::Bare(folder) => {
            let mut problem = cases::read_bare(folder, overrides)?;
            let has_none = overrides.cases.is_none() && problem.cases().is_ok_and(<[_]>::is_empty);
            if let Some(refusal) = has_none.then(|| refusal(folder)).flatten() {
                problem.suite = Suite::unreadable(refusal);
            }
            (problem, None)
        }
        Definition::Package(reader, path) => {
            let (languages, late, credits) =
                set.map(config::for_packages).transpose()?.unwrap_or_default();
            let (mut problem, missing) = reader(path, languages, overrides)?;
            (problem.late, problem.about.credits) = (late, problem.about.credits.or(credits));
            (problem, missing)
        }
        Definition::Set { root, .. } => bail!(
            "{} is a set of problems, and this command takes one; name its folder with --problem",
            shown(root)
        ),
    };
    problem.set_file = set.map(Path::to_owned);
    problem.set_rubrics = set.map(config::rubric::of_set).transpose()?.unwrap_or_default();
    problem.languages.encoding = overrides.encoding.or(problem.languages.encoding);
    problem.allow_read.extend(overrides.allow_read.iter().cloned());
    problem.warnings.extend(overrides.settings.warning());
    Ok((problem, missing))
}

fn locate(path: Option<&Path>) -> Result<Definition> {
    let Some(path) = path else {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        return Ok(match here.ancestors().find_map(definition_in) {
            // One of the set's problems may have cases and no file of its own.
            Some(Definition::Set { root, .. }) if root != here && is_problem(&here) => {
                Definition::Bare(here)
            }
            nearest => nearest.unwrap_or(Definition::Bare(here)),
        });
    };
    let missing = || format!("cannot read the problem {}", shown(path));
    let real = path.canonicalize().with_context(missing)?;
    let is_known = definition_in(&real).is_some() || real.join("cases").is_dir();
    if let Some(refusal) = (!is_known).then(|| refusal(&real)).flatten() {
        bail!(refusal);
    }
    if !real.is_dir() {
        // A linked judge.toml describes the folder that holds the link.
        let named = std::path::absolute(path).with_context(missing)?;
        let folder = named.parent().unwrap_or(&named).canonicalize().with_context(missing)?;
        return Ok(definition_by(folder.join(named.file_name().unwrap_or_default())));
    }
    Ok(match definition_in(&real) {
        Some(definition) => definition,
        None if kattis::is_package(&real) => Definition::Package(kattis::read_folder, real),
        None if real.join(classroom::FILE).is_file() => {
            Definition::Classroom(real.join(classroom::FILE))
        }
        None if real.join("cases").is_dir() => Definition::Bare(real),
        None if real.join(polygon::FILE).is_file() => Definition::Package(polygon::read, real),
        None if cms::TASK_FILES.iter().any(|name| real.join(name).is_file()) => {
            Definition::Package(cms::read, real)
        }
        None => bail!(
            "{} holds no judge.toml, problem.yaml or cases folder; if it is a folder of cases, give it to --cases",
            shown(path)
        ),
    })
}

fn definition_in(folder: &Path) -> Option<Definition> {
    let has = |name: &str| folder.join(name).is_file();
    // A broken link counts, so that it is reported rather than passed over.
    let name = if folder.join(CONFIG_FILE).symlink_metadata().is_ok() {
        CONFIG_FILE
    } else if has("problem.yaml") && (folder.join("data").is_dir() || has(kattis::GENERATORS)) {
        "problem.yaml"
    } else if has(set::CONTEST_FILE) && !folder.join("cases").is_dir() {
        set::CONTEST_FILE
    } else if polygon::is_package(folder) {
        polygon::FILE
    } else if cms::is_task(folder) {
        return Some(Definition::Package(cms::read, folder.to_owned()));
    } else if !folder.join("cases").is_dir() && cms::contest_in(folder).is_some() {
        cms::CONTEST_FILE
    } else {
        return None;
    };
    Some(definition_by(folder.join(name)))
}

fn definition_by(file: PathBuf) -> Definition {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    let root = file.parent().unwrap_or(&file).to_owned();
    if file.ends_with("problem.yaml") {
        Definition::Package(kattis::read_folder, root)
    } else if file.ends_with(polygon::FILE) {
        Definition::Package(polygon::read, root)
    } else if cms::TASK_FILES.iter().any(|name| file.ends_with(name)) && cms::is_task(&root) {
        Definition::Package(cms::read, root)
    } else if extension == "json" {
        Definition::Classroom(file)
    } else if extension == "zip" || extension == "kpp" {
        let reader: Reader =
            if polygon::is_zipped_package(&file) { polygon::read } else { kattis::read_zip };
        Definition::Package(reader, file)
    } else if file.ends_with(set::CONTEST_FILE) || file.ends_with(cms::CONTEST_FILE) {
        let config_file = Some(root.join(CONFIG_FILE)).filter(|file| file.is_file());
        Definition::Set { root, config_file }
    } else if set::is_set_file(&file) {
        Definition::Set { root, config_file: Some(file) }
    } else {
        Definition::Config(file)
    }
}

fn is_problem(folder: &Path) -> bool {
    folder.join(CONFIG_FILE).is_file()
        || kattis::is_package(folder)
        || polygon::is_package(folder)
        || cms::is_task(folder)
        || folder.join("cases").is_dir()
}

/// A problem has its set's defaults also when it is judged alone.
fn set_file_above(folder: &Path) -> Option<PathBuf> {
    let mut files = folder.ancestors().skip(1).map(|above| above.join(CONFIG_FILE));
    files.find(|file| {
        let read = || Set::read(file.parent().unwrap_or(file), Some(file), is_problem);
        file.is_file()
            && set::is_set_file(file)
            // A fault in the set is reported by reading the problem with it.
            && read().map_or(true, |set| set.folders.iter().any(|found| found.path == folder))
    })
}

/// Each format has its name, the files that show it, of which `|` parts the alternatives, and the
/// way to judge on its tests all the same.
const FORMATS: [(&str, &[&str], &str); 5] = [
    (
        "tps",
        &["problem.json", "subtasks.json|solutions.json|gen/data"],
        "make its tests with `tps gen`, and give --cases tests",
    ),
    (
        "Library Checker",
        &["info.toml", "task.md|gen|verifier.cpp|checker.cpp|hash.json"],
        "make its tests with generate.py, and give --cases 'in/*.in' --answer 'out/{id}.out'",
    ),
    ("DMOJ", &["init.yml"], "unpack its tests, and give their folder to --cases"),
    ("Hydro", &["testdata", "problem.yaml|testdata/config.yaml"], "give --cases testdata"),
    (
        "Terry",
        &["task.yaml", "managers"],
        "it makes an input for each contestant, so it has no tests to judge on",
    ),
];

/// The error for a folder or file in one of these formats.
pub fn refusal(path: &Path) -> Option<String> {
    let has = |names: &&str| names.split('|').any(|name| path.join(name).exists());
    let known = FORMATS.iter().find(|(_, signs, _)| signs.iter().all(has));
    let entries = crate::base::files::entries(path);
    let (name, cure) = match known.filter(|_| !path.join("data").is_dir() || !has(&"problem.yaml"))
    {
        Some(&(name, _, cure)) => (name, cure),
        None if entries.chain([path.to_owned()]).any(|file| is_fps(&file)) => {
            ("FPS", "save its tests as NAME.in and NAME.ans, and give their folder to --cases")
        }
        None => return None,
    };
    Some(format!(
        "{} is a problem in the {name} format, which minos does not read; {cure}",
        shown(path)
    ))
}

/// Whether a file is the XML of the Free Problem Set format.
fn is_fps(file: &Path) -> bool {
    let mut head = Vec::new();
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("xml"))
        && file.is_file()
        && files::open(file).is_ok_and(|file| file.take(2048).read_to_end(&mut head).is_ok())
        && memchr::memmem::find(&head, b"<fps").is_some()
}
