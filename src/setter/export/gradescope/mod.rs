//! Writes a problem or set as a Gradescope autograder, whose `setup.sh` installs on Ubuntu what
//! grading needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::checks;
use super::parts::{self, files_of};
use super::staging::for_each;
use crate::base::archive::Writer;
use crate::base::files::{entries, shown};
use crate::base::text::{shell_word, some_of};
use crate::judge::Judge;
use crate::problem::{Case, Problem, Problems};
use crate::program::Source;
use crate::program::unit::Framework;
use crate::runner::Runner;

const RUN_AUTOGRADER: &str = include_str!("run_autograder");

/// Writes the zip at `out`, and returns warnings.
pub fn write(problems: &Problems, runner: &Runner, out: &Path) -> Result<Vec<String>> {
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "the autograder holds this minos, and Gradescope runs Linux on x86-64; export on such a machine"
    );
    let (root, mut needed, mut folders) = (parts::root_of(problems), BTreeMap::new(), Vec::new());
    let mut warnings = for_each(problems, |_, problem, warnings| {
        let cases = checks::cases(problem, warnings)?;
        if cases.iter().filter_map(Case::unit_test).any(|test| test.tests.answer.is_some()) {
            let lack = "the autograder lacks Maven, Gradle and the build file's dependencies";
            warnings
                .push(format!("{lack}; have setup.sh install your tool and run the tests once"));
        }
        needed.extend(needed_files(problem, runner, &cases, &root, out)?);
        folders.push(parts::place(&problem.root, &root)?);
        for path in problem.allow_read.iter().filter(|path| !path.starts_with(&root)) {
            let path = shown(path);
            warnings.push(format!("{path} is not in the autograder; have setup.sh install it"));
        }
        Ok(())
    })?;
    if problems.members.iter().any(|member| member.problem.late.is_some()) {
        warnings.push("the autograder takes nothing off for [late]; set that in Gradescope".into());
    }
    let mut all = problems.members.iter().map(|member| &member.problem);
    if all.any(|problem| !problem.rubrics.is_empty() || !problem.set_rubrics.is_empty()) {
        warnings.push("the autograder leaves out each [[rubric]]; mark those in Gradescope".into());
    }
    let minos = env::current_exe().context("cannot find the minos executable")?;

    let mut zip = Writer::create(out)?;
    zip.add("setup.sh", setup_script(problems, &mut warnings).as_bytes(), true)?;
    zip.add("run_autograder", RUN_AUTOGRADER.as_bytes(), true)?;
    zip.add_path("minos", &minos)?;
    for (name, library) in loaded_libraries() {
        zip.add_path(&format!("lib/{name}"), &library)?;
    }
    if folders != [PathBuf::new()] {
        let mut set = toml::toml! { format = 1 };
        if let Some(file) = &problems.members[0].problem.set_file {
            set = parts::read_config(file, &folders)?;
        }
        set.insert("problems".to_owned(), parts::globs(&folders));
        zip.add("problem/judge.toml", set.to_string().as_bytes(), false)?;
    }
    for (name, path) in needed {
        zip.add_path(&format!("problem/{}", name.to_string_lossy()), &path)?;
    }
    zip.finish()?;
    Ok(warnings)
}

/// The shared libraries of this process, by the name that each is asked for. A static build has
/// none. Otherwise `setup.sh` turns to them where Gradescope's own are too old.
fn loaded_libraries() -> BTreeMap<String, PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let library = |line: &str| {
        let path = PathBuf::from(&line[line.find('/')?..]);
        let (stem, version) = path.file_name()?.to_str()?.split_once(".so.")?;
        Some((format!("{stem}.so.{}", version.split('.').next()?), path))
    };
    maps.lines().filter_map(library).collect()
}

/// What judging needs, by its place below `root`. That folder may hold much else, such
/// as a class's submissions.
fn needed_files(
    problem: &Problem,
    runner: &Runner,
    cases: &[Case],
    root: &Path,
    out: &Path,
) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let folder = parts::place(&problem.root, root)?;
    let mut paths = BTreeSet::new();
    if problem.policy.owns_folder {
        let out = std::path::absolute(out)?;
        let is_junk = |path: &Path| path.file_name().is_some_and(crate::base::text::is_junk);
        paths.extend(entries(&problem.root).filter(|path| *path != out && !is_junk(path)));
    } else if problem.config_file.is_none() {
        return Ok([(folder.join("cases"), problem.cases_dir.clone())].into());
    } else {
        let statements = problem.about.statements.iter().map(|statement| &statement.path);
        paths.extend([&problem.cases_dir].into_iter().chain(statements).cloned());
        paths.extend(problem.own_programs().flat_map(|source| files_of(source, root)));
        paths.extend(problem.allow_read.iter().filter(|path| path.starts_with(root)).cloned());
        paths.extend(problem.assignment.driver.clone());
        paths.extend(cases.iter().flat_map(Case::files).map(Path::to_owned));
        paths.retain(|path| {
            !problem.root.starts_with(path) && (path.exists() || *path != problem.cases_dir)
        });
        // Grading runs the reference to list unit tests, and the validator to find a failing input.
        let judge = Judge::new(problem, runner, &[])?;
        for tool in problem.referees().chain(&problem.reference).chain(&problem.validators) {
            paths.extend(parts::below(root, parts::helpers(&judge, tool, cases, root, false)?)?);
        }
    }
    let own = problem.config_file.iter().filter(|&file| Some(file) != problem.set_file.as_ref());
    let own = own.filter(|_| !problem.policy.owns_folder);
    let mut files = BTreeMap::from_iter(own.map(|file| (folder.join("judge.toml"), file.clone())));
    for path in &paths {
        let name = parts::place(path, root)?;
        if !path.ancestors().skip(1).any(|folder| paths.contains(folder)) {
            files.insert(name, path.clone());
        }
    }
    Ok(files)
}

const SETUP: &str = include_str!("setup.sh");

/// Ubuntu's package for each command of a built-in language.
const PACKAGES: [(&str, &str); 16] = [
    ("bash", "bash"),
    ("fpc", "fp-compiler"),
    ("g++", "g++"),
    ("gcc", "gcc"),
    ("ghc", "ghc"),
    ("go", "golang-go"),
    ("java", "default-jdk-headless"),
    ("javac", "default-jdk-headless"),
    ("kotlinc", "kotlin"),
    ("mcs", "mono-mcs"),
    ("mono", "mono-runtime"),
    ("node", "nodejs"),
    ("pypy3", "pypy3"),
    ("python3", "python3"),
    ("ruby", "ruby"),
    ("rustc", "rustc"),
];
/// Every autograder gets these, since a script of the teacher's may call any of them.
const USUAL: [&str; 7] = ["gcc", "g++", "python3", "javac", "node", "go", "rustc"];
/// Only validators are written in this language, and grading runs none of those.
const VALIDATORS_ONLY: &str = "ctd";

fn setup_script(problems: &Problems, warnings: &mut Vec<String>) -> String {
    let problems = || problems.members.iter().map(|member| &member.problem);
    let mut named: BTreeSet<String> = problems().flat_map(named_commands).collect();
    named.extend(USUAL.map(String::from));
    let open = problems().filter(|problem| problem.assignment.languages.is_empty());
    let mut others: BTreeSet<String> = open.flat_map(|it| commands(it, |_| true)).collect();
    others.retain(|command| !named.contains(command));

    let package = |command: &str| PACKAGES.iter().find(|row| row.0 == command).map(|row| row.1);
    let unknown = Vec::from_iter(named.iter().filter(|command| package(command).is_none()));
    if !unknown.is_empty() {
        warnings.push(format!(
            "where Ubuntu lacks the command {}, setup.sh installs the package of that name; change it there if the package has another",
            some_of(&unknown)
        ));
    }
    let pairs = |commands: &BTreeSet<String>| {
        // A compiler such as `clang++` comes in the package of its C counterpart.
        let pair =
            |it: &String| format!("{it}:{}", package(it).unwrap_or(it.trim_end_matches('+')));
        Vec::from_iter(commands.iter().map(|command| shell_word(&pair(command)))).join(" ")
    };
    let needed = BTreeSet::from_iter(problems().flat_map(test_packages));
    SETUP
        .replace("languages=()", &format!("languages=({})", pairs(&named)))
        .replace("others=()", &format!("others=({})", pairs(&others)))
        .replace("needed=()", &format!("needed=({})", Vec::from_iter(needed).join(" ")))
}

/// The commands of the languages that are `wanted`.
fn commands(problem: &Problem, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let all = problem.languages.commands();
    all.filter(|(name, _)| *name != VALIDATORS_ONLY && wanted(name)).map(|it| it.1.into()).collect()
}

/// The commands of the languages that the problem names, sets up or has programs in, and those
/// that start its checkers.
fn named_commands(problem: &Problem) -> Vec<String> {
    let table = &problem.languages;
    let stated = problem.assignment.languages.iter().flat_map(|name| table.canonical_name(name));
    let mut names: BTreeSet<&str> = stated.chain(table.changed()).collect();
    let mut paths: Vec<&Path> = problem.assignment.driver.as_deref().into_iter().collect();
    for source in problem.own_programs() {
        match source {
            Source::Path { path, build } => {
                names.extend(build.language.iter().flat_map(|name| table.canonical_name(name)));
                paths.push(path);
            }
            Source::Command(words) => paths.extend(words.iter().map(Path::new)),
        }
    }
    let own = paths.into_iter().filter(|path| path.is_absolute());
    let files = own.flat_map(walkdir::WalkDir::new).flatten();
    names.extend(files.filter_map(|file| table.of_file(file.path())));
    let starters = problem.referees().filter_map(|source| match source {
        Source::Command(words) => words.first()?.to_str().filter(|word| !word.contains('/')),
        Source::Path { .. } => None,
    });
    let mut all = commands(problem, |name| names.contains(name));
    all.extend(starters.map(String::from));
    all
}

/// What the problem's tests and commands need, besides the compilers.
fn test_packages(problem: &Problem) -> Vec<&'static str> {
    let tests = problem.groups.iter().flat_map(|group| &group.tests);
    let names = Vec::from_iter(tests.flat_map(|tests| &tests.frameworks).map(|it| &it.name));
    let of_tests = Framework::table().iter().filter(|row| names.contains(&&row.name));
    let of_tests = of_tests.flat_map(|row| &row.packages).map(String::as_str);
    let checks_memory = problem.cases().unwrap_or_default().iter().any(|it| it.settings.memcheck);
    let others = [(problem.assignment.has_commands(), "make"), (checks_memory, "valgrind")];
    of_tests
        .chain(others.into_iter().filter_map(|(is_needed, it)| is_needed.then_some(it)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_language_has_its_packages() {
        for (name, command) in crate::program::Languages::default().commands() {
            assert!(name == VALIDATORS_ONLY || PACKAGES.iter().any(|it| it.0 == command), "{name}");
        }
    }
}
