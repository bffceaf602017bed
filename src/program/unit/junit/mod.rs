//! Compiles a solution with its JUnit tests, and runs them through a harness.

mod declared;
mod tool;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::declared::{BUILD_FILES, build_files};
use super::Answer;
use super::framework::glob_set;
use super::plan::Plan;
use crate::base::text::paths::{extension_of, folder_of};
use crate::base::text::{shell_line, shell_word};
use crate::program::build::builder::Builder;
use crate::program::build::inspect::code_in;
use crate::program::languages::Languages;
use crate::program::source::java;
use crate::program::source::tree::File;

const SYSTEM_JARS: &str = "/usr/share/java";
const JUNIT_4: [&str; 3] = ["junit4", "hamcrest", "hamcrest-core"];
const JUNIT_5: [&str; 9] = [
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "opentest4j",
    "apiguardian-api",
    "univocity-parsers",
];
const HARNESS: [(&str, &str); 6] = [
    ("Build", include_str!("Build.java")),
    ("Choice", include_str!("Choice.java")),
    ("Equality", include_str!("Equality.java")),
    ("Judge", include_str!("Judge.java")),
    ("Junit4", include_str!("Junit4.java")),
    ("Junit5", include_str!("Junit5.java")),
];
/// Neither the compiler nor most tests run long enough to gain from the optimising compiler.
const QUICK: &str = "java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss64m -Xmx1g";

/// The shared build leaves here the classes that the compiler loads, which then starts sooner.
const ARCHIVE: &str = "javac.jsa";

pub(super) fn consult(
    builder: &Builder,
    mut plan: Plan,
    is_reference: bool,
) -> Result<Option<Answer>> {
    let Some(top) = plan.project_folder(&BUILD_FILES) else { return Ok(None) };
    plan.solution.retain(|name, _| extension_of(name) != "class");
    solution_sources(&mut plan, Some(&top));
    tool::ask(builder, plan, &top, is_reference).map(Some)
}

pub(super) fn arrange(builder: &Builder, plan: &mut Plan) -> Result<()> {
    ensure!(
        !plan.framework.has_own_build,
        "minos compiles JUnit tests itself; remove `build`, or remove `runner` and add `run` and `report`"
    );
    let top = plan.project_folder(&BUILD_FILES);
    let answer = plan.tests.answer.clone().unwrap_or_default();
    let mut needed =
        Vec::from_iter(top.iter().flat_map(|top| build_files(&plan.given, top).into_keys()));
    let globs = glob_set(&plan.framework.build_files);
    let is_needed = |name: &&String| globs.is_match(name) && plan.given.contains_key(*name);
    needed.extend(answer.read.iter().filter(is_needed).cloned());
    // The names of the tests are no business of a submission's.
    plan.targets = if plan.lists { answer.targets.clone() } else { Vec::new() };
    let tests = plan.named_files(&["java"]);
    let mut java_files = plan.given.iter().filter(|(name, _)| java::is_java(name));
    let needs_5 = java_files.any(|(_, file)| file.text().contains("org.junit.jupiter"));
    let jars = libraries(builder, plan, &answer.jars, needs_5)?;
    let has_4 = jars
        .iter()
        .any(|jar| ["junit4", "junit-4", "standalone"].iter().any(|it| jar.contains(it)));
    let is_used =
        |name: &str| (name != "Junit4" || has_4 || !needs_5) && (name != "Junit5" || needs_5);
    let harness = Vec::from_iter(HARNESS.into_iter().filter(|(name, _)| is_used(name)));
    let own = solution_sources(plan, top.as_deref());

    let Plan { given, framework, shared_files, .. } = plan;
    shared_files.extend(jars.iter().filter_map(|jar| Some((jar.clone(), given.get(jar)?.clone()))));
    shared_files
        .extend(harness.iter().map(|(name, text)| (format!("{name}.java"), File::source(*text))));
    // The compiler finds a test's helpers beside it and below the top folder of its package, and the
    // classes that the teacher provides where a solution's are.
    let tops = tests.iter().flat_map(|name| {
        let depth = java::package_depth(given[name].text());
        [1, depth + 1].map(|up| Path::new(".").join(name).ancestors().nth(up).map(Path::to_owned))
    });
    let below = |folder: &str| format!("./{}src/{folder}", top.as_deref().unwrap_or_default());
    let tops = tops.flatten().map(|top| top.display().to_string()).chain([below("main/java")]);
    let source_path = Vec::from_iter(BTreeSet::from_iter(tops)).join(":");
    let libraries = jars.join(":");
    let places = vec![libraries.clone(), source_path];
    let arguments = [places, answer.options.to_vec(), tests, vec!["--".to_owned()], own].concat();
    framework.shared = Some(format!(
        "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:+IgnoreUnrecognizedVMOptions \
         -J-XX:ArchiveClassesAtExit={ARCHIVE} -XDstringConcat=inline -proc:none -nowarn -d . -cp {} *.java",
        shell_word(&libraries)
    ));
    // The build reads the build files, so that they count among what the tests need.
    framework.build = Some(format!(
        "cat /dev/null {} >/dev/null; exec {QUICK} -XX:+IgnoreUnrecognizedVMOptions -Xlog:disable \
         -XX:SharedArchiveFile={{shared}}/{ARCHIVE} -Dfile.encoding=UTF-8 -cp {{shared}} minos.Build {}",
        shell_line(&needed),
        shell_line(&arguments)
    ));
    let languages = Languages::default();
    let java = languages.named("java").context("there is no Java")?;
    let start =
        Vec::from_iter(java.run.iter().take_while(|word| *word != "-cp").cloned()).join(" ");
    let (for_tests, for_all) = (below("test/resources"), below("main/resources"));
    let classes = format!(":{libraries}:.build/tests:{for_tests}:.build/solution:{for_all}:.");
    let versions = harness.iter().filter(|(name, _)| name.starts_with("Junit"));
    let versions = versions.map(|(name, _)| format!(" minos.{name}"));
    framework.run = format!(
        "exec {start} -ea {} -cp {{shared}}{} minos.Judge{}",
        shell_line(&answer.flags),
        shell_word(&classes),
        String::from_iter(versions)
    );
    framework.env.extend(java.env.clone().into_iter().chain(answer.env));
    Ok(())
}

/// The jars that the problem names come first, then those of its build file, and then the system's JUnit.
fn libraries(
    builder: &Builder,
    plan: &mut Plan,
    declared: &[String],
    needs_5: bool,
) -> Result<Vec<String>> {
    let text = |path: PathBuf| path.display().to_string();
    let is_library = |name: &&String| {
        let is_named = plan.tests.roots.contains(name) || plan.tests.stated.contains(*name);
        is_named || ["lib/", "libs/"].iter().any(|it| folder_of(name).ends_with(it))
    };
    let mut jars = Vec::from_iter(plan.given.keys().filter(is_library).cloned());
    jars.extend(code_in(&builder.reach.read, &builder.languages).into_iter().map(text));
    jars.retain(|name| extension_of(name) == "jar");
    plan.framework.read.extend(declared.iter().filter(|jar| jar.starts_with('/')).cloned());
    jars.extend_from_slice(declared);
    let (needed, package) = if needs_5 { (&JUNIT_5[..], "junit5") } else { (&[][..], "junit4") };
    let system = needed.iter().chain(&JUNIT_4);
    let system =
        Vec::from_iter(system.map(|name| Path::new(SYSTEM_JARS).join(format!("{name}.jar"))));
    ensure!(
        system[0].exists() || jars.iter().any(|jar| jar.contains("junit")),
        "the tests need JUnit; install it (Debian and Ubuntu: apt install {package}), or name \
         its jars in `allow_read`"
    );
    jars.extend(system.into_iter().filter(|jar| jar.exists()).map(text));
    Ok(jars)
}

/// Moves each of the solution's sources to the path of its class, and returns those to compile. There
/// are none where the problem's own commands for Java have compiled it.
fn solution_sources(plan: &mut Plan, top: Option<&str>) -> Vec<String> {
    let Plan { solution, given, .. } = plan;
    let is_compiled = solution.keys().any(|name| extension_of(name) == "class");
    solution.retain(|name, file| !java::is_java(name) || !(is_compiled || java::uses_junit(file)));
    let mut sources = Vec::from_iter(solution.keys().filter(|name| java::is_java(name)).cloned());
    if !sources.is_empty() {
        java::arrange(solution, &mut sources);
    }
    for name in sources.iter_mut().filter(|_| top.is_some()) {
        let moved = format!("{}src/main/java/{name}", top.unwrap_or_default());
        if let Some(file) = solution.remove(name) {
            solution.insert(moved.clone(), file);
        }
        *name = moved;
    }
    sources.retain(|name| !given.contains_key(name));
    sources
}

/// Reads the parts of `text` as a project's build files, and as what Maven or Gradle has left.
#[cfg(fuzzing)]
pub fn fuzz(text: &str) {
    let files = |names: &[&str]| {
        let parts = names.iter().zip(text.split('|'));
        parts.map(|(name, part)| ((*name).to_owned(), File::source(part))).collect()
    };
    for name in BUILD_FILES {
        let given = files(&[name]);
        drop((declared::setting_for_tests(&given, ""), declared::class_path(&given)));
    }
    let left = files(&[".minos/notes", ".minos/folder", ".minos/log", "TEST-a.xml", "b/a.class"]);
    let jars = tool::answer_in(&left, &left).map(|answer| answer.jars).unwrap_or_default();
    assert!(jars.iter().all(|jar| jar.ends_with(".jar")));
}
