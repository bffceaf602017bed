//! The runners whose tests are compiled into programs: Cargo, Go, GoogleTest and Catch2.
//!
//! A script beside this file builds each kind, and `run.sh` runs them all. What every submission would
//! compile again is built once, from the teacher's files alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use super::plan::{Plan, tool_home};
use crate::base::text::paths::{extension_of, file_of, folder_of, stem_of};
use crate::base::text::pattern::regex;
use crate::base::text::{self, shell_line, shell_word};
use crate::program::build::builder::Builder;
use crate::program::build::compilation::Project;
use crate::program::source::naming::{included, words};
use crate::program::source::tree::{File, Tree};

const BUILD: &str = ".minos/build.sh";
const RUN: &str = ".minos/run.sh";
const COMMON: &str = include_str!("common.sh");
const DEPENDENCIES: [&str; 2] = ["dependencies", "dev-dependencies"];
const CPP_SOURCES: [&str; 4] = ["cpp", "cc", "cxx", "c"];
const CPP_HEADERS: [&str; 4] = ["h", "hpp", "hh", "hxx"];
/// The sources of a framework that the teacher has copied into the assignment.
const VENDORED: [&str; 4] =
    ["gtest-all.cc", "gmock-all.cc", "gtest_main.cc", "catch_amalgamated.cpp"];
/// GCC instantiates a precompiled header's templates again in each build, and GoogleTest's matchers
/// and death tests take a quarter of that build. A file that fails without them gets the whole header.
const LEAN_GTEST: &str = "#define GOOGLETEST_INCLUDE_GTEST_GTEST_DEATH_TEST_H_
#define GOOGLETEST_INCLUDE_GTEST_GTEST_MATCHERS_H_
#include <atomic>
namespace testing { namespace internal { class DefaultDeathTestFactory; } }
";

regex!(GO_TEST = r"(?m)^func (Test\w*\(\w+ \*testing\.T\b|Example\w*\(\)|Fuzz)");
regex!(RUST_EQUALITY = r"\bimpl\b[^{;]*\bPartialEq\b([^{;]*)");
regex!(CPP_EQUALITY = r"\boperator\s*==");
regex!(CATCH2_2 = r#"#\s*include\s*["<][^">]*\bcatch\.hpp"#);
regex!(GTEST_IN_FULL = r"DEATH|_EXIT|gmock|namespace\s+(::)?testing");
regex!(CPP_MAIN = r"\b(int|void)\s+main\s*\(");
regex!(
    CPP_FRAMEWORK =
        r#"#\s*include\s*["<][^">]*\b(gtest/|gmock/|catch2/|catch(_amalgamated)?\.hpp)"#
);

impl Plan<'_> {
    /// Has `script` build the tests of `arguments`, and with `prepared` first what all builds share.
    fn build_with(&mut self, script: &str, prepared: Option<&[String]>, arguments: &[String]) {
        let command =
            |step, shared, words| format!("sh {BUILD} {step} {shared} {}", shell_line(words));
        let shared = if prepared.is_some() { "{shared}" } else { "/dev/null" };
        self.framework.shared = prepared.map(|words| command("prepare", ".", words));
        self.framework.build = Some(command("build", shared, arguments));
        for files in [&mut self.given, &mut self.shared_files] {
            files.insert(BUILD.to_owned(), File::source(format!("{COMMON}{script}")));
        }
    }

    /// Has the build call each function whose name matches `names`, to see whether it is always true.
    fn try_equality(&mut self, names: &str) {
        self.given.insert(".minos/equality.c".to_owned(), File::source(include_str!("equality.c")));
        let build = self.framework.build.take().unwrap_or_default();
        self.framework.build = Some(format!("MINOS_EQUALITY={} {build}", shell_word(names)));
    }

    /// The text of the solution's and the teacher's files, without the framework's.
    fn code(&self, is_code: impl Fn(&str) -> bool) -> Vec<&str> {
        let files = self.solution.iter().chain(&self.given);
        let own = files.filter(|(name, _)| is_code(name) && !self.shared_files.contains_key(*name));
        own.map(|(_, file)| file.text()).collect()
    }

    /// Has one program run in each of `folders`.
    fn run_in(&mut self, folders: &[&str]) {
        let row = &mut self.framework;
        if row.has_own_run {
            row.env.insert("MINOS_RUN".to_owned(), row.run.replace("{test}", "").trim().to_owned());
        }
        let variable = |(number, &folder)| (format!("MINOS_FOLDER_{number}"), String::from(folder));
        row.env.extend(folders.iter().enumerate().map(variable));
        row.run = format!("exec sh {RUN} {} {{key}} {} {{test}}", row.name, folders.len());
        self.given.insert(RUN.to_owned(), File::source(include_str!("run.sh")));
    }

    /// Whether the problem's own commands take the place of the runner's build.
    fn is_built_by_problem(&mut self) -> Result<bool> {
        let row = &self.framework;
        ensure!(
            row.has_own_build == row.has_own_run,
            "give `tests` both `build` and `run`, which names the program that `build` makes, or neither"
        );
        if row.has_own_build {
            self.run_in(&[""]);
        }
        Ok(self.framework.has_own_build)
    }

    /// Lets the build read the packages that the teacher's own tool has fetched.
    fn use_packages(&mut self, folder: &Path, parts: &[&str]) {
        let row = &mut self.framework;
        row.read.extend(
            parts.iter().map(|part| folder.join(part).components().as_path().display().to_string()),
        );
        row.env.insert("MINOS_PACKAGES".to_owned(), folder.display().to_string());
    }
}

pub(super) fn cargo(plan: &mut Plan) -> Result<()> {
    if plan.is_built_by_problem()? {
        return Ok(());
    }
    let top = plan.project_folder(&["Cargo.toml"]).context(
        "the tests need a Cargo.toml; put one beside their `tests` folder, or in the reference",
    )?;
    let (mut files, mut targets) = (Vec::new(), Vec::new());
    for file in plan.named_files(&["rs"]) {
        let parts = Vec::from_iter(file.strip_prefix(&top).unwrap_or_default().split('/'));
        let target = match parts[..] {
            ["tests", name] => stem_of(name),
            ["tests", name, "main.rs"] => name,
            ["src", ..] => "src/",
            _ => continue,
        };
        if !targets.iter().any(|known| known == target) {
            targets.push(target.to_owned());
            files.push(file);
        }
    }
    ensure!(!targets.is_empty(), "Cargo finds no tests there; put them in {top}tests");
    plan.solution.remove(&format!("{top}build.rs"));
    plan.run_in(&vec![&*top; files.len()]);
    plan.targets = files;

    let manifest = text::decode(&plan.given[&format!("{top}Cargo.toml")].bytes);
    let mut manifest: Table = manifest.parse().context("cannot read Cargo.toml")?;
    let tables = DEPENDENCIES.iter().filter_map(|key| manifest.get(*key)?.as_table());
    let needs = Vec::from_iter(tables.flat_map(Table::values));
    let is_local = |it: &&Value| it.get("path").is_some() || it.get("workspace").is_some();
    let is_shared = !needs.is_empty() && !needs.iter().any(is_local);
    if !needs.is_empty()
        || ["build-dependencies", "target"].iter().any(|it| manifest.contains_key(*it))
    {
        let home = tool_home("CARGO_HOME", ".cargo");
        plan.use_packages(&home, &["registry", "git"]);
        // Of the user's settings, which may hold secrets, a build gets only where packages come from.
        let settings = fs::read_to_string(home.join("config.toml")).unwrap_or_default();
        let mut settings: Table = settings.parse().unwrap_or_default();
        settings.retain(|key, _| key == "source");
        plan.framework.env.insert("MINOS_SOURCES".to_owned(), settings.to_string());
    }
    // A derived comparison is always true only of a type with one value, and so is left alone.
    let code = plan.code(|name| extension_of(name) == "rs");
    let headers = code.into_iter().flat_map(|code| RUST_EQUALITY.captures_iter(code));
    let types = headers.filter_map(|found| found.get(1)).flat_map(|rest| words(rest.as_str()));
    let types = BTreeSet::from_iter(types.filter(|word| word.starts_with(char::is_uppercase)));
    let types = Vec::from_iter(types).join("|");
    // The shared build is of an empty library with the same dependencies.
    manifest.retain(|key, _| {
        key.ends_with("dependencies") || ["package", "features", "profile", "target"].contains(&key)
    });
    if let Some(Value::Table(package)) = manifest.get_mut("package") {
        package.retain(|key, _| ["name", "version", "edition", "rust-version"].contains(&key));
    }
    let lock = plan.given.get(&format!("{top}Cargo.lock")).cloned();
    plan.shared_files.extend(lock.map(|lock| ("Cargo.lock".to_owned(), lock)));
    plan.shared_files.insert("Cargo.toml".to_owned(), File::source(manifest.to_string()));
    plan.shared_files.insert("src/lib.rs".to_owned(), File::source(""));
    targets.insert(0, top);
    plan.build_with(include_str!("cargo.sh"), is_shared.then_some(&[".".to_owned()]), &targets);
    if !types.is_empty() {
        plan.try_equality(&format!(r"::({types})\b.*>::eq$"));
    }
    Ok(())
}

pub(super) fn go(plan: &mut Plan) -> Result<()> {
    if plan.is_built_by_problem()? {
        return Ok(());
    }
    let top = plan.project_folder(&["go.mod"]).unwrap_or_default();
    let module = plan.given.entry(format!("{top}go.mod"));
    if module.or_insert(File::source("module solution\ngo 1.18\n")).text().contains("require") {
        let usual = tool_home("GOPATH", "go").join("pkg/mod");
        plan.use_packages(&env::var_os("GOMODCACHE").map_or(usual, PathBuf::from), &[""]);
    }
    let mut named = plan.named_files(&["go"]);
    named.retain(|name| name.ends_with("_test.go"));
    let packages = Vec::from_iter(BTreeSet::from_iter(named.iter().map(|name| folder_of(name))));
    ensure!(!packages.is_empty(), "Go finds no tests there; their files' names end in _test.go");
    // Go would compile the tests of other groups into the same program.
    plan.given.retain(|name, file| {
        !name.ends_with("_test.go") || named.contains(name) || !GO_TEST.is_match(file.text())
    });
    let is_needed = |name: &str| {
        name.ends_with("_test.go") && packages.contains(&folder_of(name))
            || ["go.mod", "go.sum"].contains(&file_of(name))
            || name.starts_with(&format!("{top}vendor/"))
    };
    let needed = plan.given.iter().filter(|(name, _)| is_needed(name));
    plan.shared_files = needed.map(|(name, file)| (name.clone(), file.clone())).collect();
    plan.run_in(&packages);
    // Go does not say which of a package's files a test is in.
    let target = |package: &&str| {
        let own = Vec::from_iter(named.iter().filter(|it| folder_of(it) == *package));
        if let [only] = own[..] { only.clone() } else { format!("./{package}") }
    };
    plan.targets = packages.iter().map(target).collect();
    let below = packages.iter().map(|it| it.strip_prefix(&top).unwrap_or(it));
    let arguments = Vec::from_iter([&*top].into_iter().chain(below).map(String::from));
    plan.build_with(include_str!("go.sh"), Some(&arguments), &arguments);
    Ok(())
}

pub(super) fn cpp(builder: &Builder, plan: &mut Plan) -> Result<()> {
    plan.targets = vec![String::new()];
    if plan.is_built_by_problem()? {
        return Ok(());
    }
    let (sources, libraries) = share_framework(plan);
    let mut arguments = plan.named_files(&CPP_SOURCES);
    arguments.retain(|name| !plan.shared_files.contains_key(name));
    let code = solution_sources(plan, &arguments);
    arguments.extend(["--".to_owned()].into_iter().chain(code));

    let language = builder.languages.named("cpp").context("there is no C++")?;
    let mut compiler = vec![language.compile[0].clone()];
    match builder.languages.changed().contains(&"cpp") {
        true => compiler.extend(language.flags.iter().cloned()),
        false => compiler.extend(["-std=gnu++17", "-w", "-fmax-errors=20"].map(String::from)),
    }
    plan.framework.tools = vec![compiler[0].clone(), "ar".to_owned()];
    // A framework outside the system's folders is found by the full paths in the flags.
    let searched = builder.compilation(Project::of_text(language, ""))?.read;
    let searched = searched.iter().map(|folder| folder.display().to_string());
    let is_named = |folder: &String| compiler.iter().any(|flag| flag.contains(folder));
    plan.framework.read.extend(searched.filter(is_named));
    let search = |flag: &str, names: &mut dyn Iterator<Item = &String>| {
        let headers = names.filter(|name| CPP_HEADERS.contains(&extension_of(name)));
        let folders = headers.flat_map(|name| Path::new(name).ancestors().skip(1));
        let folders = BTreeSet::from_iter(folders.chain([Path::new("")]));
        shell_line(&Vec::from_iter(folders.iter().map(|it| format!("{flag}./{}", it.display()))))
    };
    let framework = search("-I", &mut plan.shared_files.keys());
    let framework = if sources.iter().any(|it| it.ends_with(".cc")) { &*framework } else { "" };
    // The linker looks in a library only for what comes before it.
    let linked = Vec::from_iter(compiler.iter().filter(|flag| flag.starts_with("-l")).cloned());
    let libraries = format!("{libraries} {}", shell_line(&linked));
    let compiler = format!("{} -pipe -pthread {framework}", shell_line(&compiler));
    // These come after the system's folders, so that a `queue.h` of one's own shadows nothing.
    let own = search("-idirafter", &mut plan.given.keys().chain(plan.solution.keys()));
    plan.run_in(&[""]);
    plan.build_with(include_str!("cpp.sh"), Some(&sources), &arguments);
    // The solution's folders are no part of the shared build's command, and so of its key.
    let row = &mut plan.framework;
    let with = |compiler: String, script: &Option<String>| {
        let settings = shell_line(&[
            format!("MINOS_COMPILER={compiler}"),
            format!("MINOS_LIBRARIES={libraries}"),
        ]);
        script.as_ref().map(|script| format!("env {settings} {script}"))
    };
    (row.build, row.shared) =
        (with(format!("{compiler} {own}"), &row.build), with(compiler, &row.shared));
    if plan.code(is_cpp).iter().any(|code| CPP_EQUALITY.is_match(code)) {
        plan.try_equality("operator==");
    }
    Ok(())
}

fn is_cpp(name: &str) -> bool {
    CPP_SOURCES.iter().chain(&CPP_HEADERS).any(|it| *it == extension_of(name))
}

/// Gives the shared build the teacher's copy of the framework, if there is one, and a header that
/// includes it. Returns the sources to compile there, and the system's libraries to link with.
fn share_framework(plan: &mut Plan) -> (Vec<String>, &'static str) {
    let find = |file: &str| plan.given.keys().find(|name| file_of(name) == file).cloned();
    let is_installed = |header: &str| {
        ["/usr/include", "/usr/local/include"].iter().any(|it| Path::new(it).join(header).exists())
    };
    let mut sources = Vec::from_iter(VENDORED.into_iter().filter_map(find));
    let is_gtest = plan.framework.name == "gtest";
    sources.retain(|name| name.ends_with(".cc") == is_gtest);
    let copy = find("catch.hpp").or(find("catch_amalgamated.hpp")).filter(|_| !is_gtest);
    let (header, libraries) = match &copy {
        Some(copy) => (&**copy, ""),
        None if is_gtest && !sources.is_empty() => ("gtest/gtest.h", ""),
        None if is_gtest && is_installed("gmock/gmock.h") => {
            ("gtest/gtest.h", "-lgmock -lgtest_main -lgtest")
        }
        None if is_gtest => ("gtest/gtest.h", "-lgtest_main -lgtest"),
        None if plan.given.values().any(|it| CATCH2_2.is_match(it.text())) => {
            ("catch2/catch.hpp", "")
        }
        None => ("catch2/catch_test_macros.hpp", "-lCatch2Main -lCatch2"),
    };
    let is_part = |name: &String| {
        let is_googles =
            |part: &str| ["gtest", "gmock", "googletest", "googlemock"].contains(&part);
        Some(name) == copy.as_ref()
            || sources.contains(name)
            || (is_gtest && !sources.is_empty() && name.split('/').any(is_googles))
    };
    let parts = plan.given.iter().filter(|(name, _)| is_part(name));
    let mut shared = Tree::from_iter(parts.map(|(name, file)| (name.clone(), file.clone())));
    let include = format!("#include \"{header}\"\n");
    // Catch2 2 has no library, and its header holds its code.
    if file_of(header) == "catch.hpp" {
        let main = File::source(format!("#define CATCH_CONFIG_MAIN\n{include}"));
        shared.insert("framework.cpp".to_owned(), main);
        sources.push("framework.cpp".to_owned());
    }
    let needs_all = |(name, file): (&String, &File)| {
        !shared.contains_key(name) && is_cpp(name) && GTEST_IN_FULL.is_match(file.text())
    };
    if is_gtest && !plan.given.iter().any(needs_all) {
        shared.insert("lean.h".to_owned(), File::source(format!("{LEAN_GTEST}{include}")));
    }
    shared.insert("framework.h".to_owned(), File::source(include));
    plan.shared_files = shared;
    (sources, libraries)
}

/// The solution's sources that are compiled by themselves, and those of the teacher's that go with
/// a header beside the tests or the solution.
fn solution_sources(plan: &Plan, tests: &[String]) -> Vec<String> {
    let Plan { solution, given, shared_files, .. } = plan;
    let is_source = |name: &&String| CPP_SOURCES.contains(&extension_of(name));
    let including = solution.values().chain(tests.iter().map(|name| &given[name]));
    let inside = BTreeSet::from_iter(including.flat_map(|file| included(file.text(), false)));
    let mut own = Vec::from_iter(solution.keys().filter(is_source));
    own.retain(|name| {
        !given.contains_key(*name) && !CPP_FRAMEWORK.is_match(solution[*name].text())
    });
    // Beside the solution, a file with a `main` is the student's own way of trying it.
    let is_trial = |name: &&String| {
        CPP_MAIN.is_match(solution[*name].text()) && !plan.tests.naming.known.contains(name)
    };
    if !own.iter().all(is_trial) {
        own.retain(|name| !is_trial(name));
    }
    let homes = solution.keys().chain(tests).map(|name| folder_of(name));
    let homes = BTreeSet::from_iter(homes.chain(["src/", "lib/"]));
    let headers = given.keys().filter(|name| CPP_HEADERS.contains(&extension_of(name)));
    let headers = BTreeSet::from_iter(headers.map(|name| stem_of(name)));
    let provided = given.keys().filter(is_source).filter(|name| {
        let is_library = homes.contains(folder_of(name)) && headers.contains(stem_of(name));
        (is_library || plan.tests.stated.contains(*name))
            && !tests.contains(name)
            && !shared_files.contains_key(*name)
    });
    let is_apart = |name: &&String| inside.iter().all(|path| file_of(path) != file_of(name));
    own.into_iter().chain(provided).filter(is_apart).cloned().collect()
}
