//! Asks Maven or Gradle how the teacher's build file compiles and runs the tests. The tool runs once,
//! on the reference, so that no submission pays for starting it.
//!
//! `Witness.java` and `witness.gradle` leave notes, each a word, a space, a text and a NUL:
//!
//! | `path`, `compiled-with` | An entry of the tests' class path, or only of the compiler's |
//! | `flag`, `env`           | An argument or a variable of the JVM that runs the tests     |
//! | `options`               | The arguments of one start of the compiler                   |
//! | `runs`, `skips`         | A test's class, `#`, and its name                            |

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use roxmltree::Document;

use super::declared;
use crate::base::files::entries;
use crate::base::interrupt;
use crate::base::store::Input;
use crate::base::text::paths::{extension_of, file_of};
use crate::base::text::pattern::{ascii, regex};
use crate::base::text::{self, shell_line, shorten};
use crate::program::build::builder::Builder;
use crate::program::source::naming;
use crate::program::source::tree::{File, Tree};
use crate::program::unit::plan::Plan;
use crate::program::unit::{Answer, script};

const FILES: [(&str, &str); 3] = [
    ("ask.sh", include_str!("ask.sh")),
    ("Witness.java", include_str!("Witness.java")),
    ("witness.gradle", include_str!("witness.gradle")),
];
/// The harness takes this target to mean Surefire's default patterns for the names of classes.
const SUREFIRE_NAMES: &str = "surefire";
const LONGEST_REASON: usize = 600;

regex! {
    /// The options that decide what compiles and how it then behaves. The others name the tool's folders.
    KEPT_OPTION = r" ((--release|-source|-target|--add-exports)[ =]\S+|(-parameters|--enable-preview|-nowarn|-Werror|-Xlint|-proc:|-A)\S*)"
}
regex! {
    /// The flags that serve the tool itself, or that set what minos's limits do.
    DROPPED_FLAG = r"^(-Xm|-XX:|--(module|patch|add-(modules|reads))|-javaagent:.*(jacoco|witness\.jar)|-D(org\.(gradle|slf4j\.simpleLogger\.default)|surefire|maven|classworlds|guice|jansi|library\.jansi|localRepository|aether|env\.|sun\.|jdk\.(module|debug)|java\.(class|io\.tmp|security\.manager)|user\.(home|dir)|file\.encoding)|-Duser\.\w+=?$)"
}
regex! {
    /// The variables that the shell, `ask.sh` and the tools' own scripts set.
    DROPPED_VARIABLE = r"^(_|PWD|OLDPWD|SHLVL|LC_ALL|JAVA_TOOL_OPTIONS|JAVA_MAIN_CLASS\w*|(MINOS|MAVEN|GRADLE)_\w+)="
}
regex!(MAVEN_OPTIONS = r"Command line options:\s*\[DEBUG\]( .*)");
regex!(PROCESSOR_PATH = r" (?:-processorpath|--processor-path) (\S+)");
regex!(WRAPPED_GRADLE = r"(?m)^distributionUrl.*/(gradle-[\w.-]+)\.zip");

struct Tool {
    name: &'static str,
    /// The teacher's own command.
    command: &'static str,
    program: Option<PathBuf>,
    /// The folders that may hold its packages.
    packages: Vec<PathBuf>,
}

impl Tool {
    fn maven() -> Self {
        let packages = vec![declared::maven_repository(), declared::DEBIAN_REPOSITORY.into()];
        Self { name: "Maven", command: "mvn test", program: which::which("mvn").ok(), packages }
    }

    /// The Gradle that the project's wrapper has fetched, or else the one on the `PATH`.
    fn gradle(given: &Tree) -> Self {
        let home = declared::gradle_home();
        let wrappers = given.iter().filter(|it| file_of(it.0) == "gradle-wrapper.properties");
        let versions = wrappers.filter_map(|(_, file)| WRAPPED_GRADLE.captures(file.text()));
        let copies = versions.flat_map(|found| entries(home.join("wrapper/dists").join(&found[1])));
        let mut programs = copies.flat_map(entries).map(|it| it.join("bin/gradle"));
        let program = programs.find(|it| it.is_file()).or(which::which("gradle").ok());
        let packages = Some(home.join("caches")).filter(|it| it.join("modules-2").is_dir());
        Self { name: "Gradle", command: "gradle test", program, packages: Vec::from_iter(packages) }
    }
}

/// `top` is the project's folder, and the solution's sources are in their places below it. Where the
/// tool cannot answer for the reference, a build file that may choose among the tests is refused.
pub(super) fn ask(builder: &Builder, plan: Plan, top: &str, is_reference: bool) -> Result<Answer> {
    let is_maven = plan.given.contains_key(&format!("{top}pom.xml"));
    let tool = if is_maven { Tool::maven() } else { Tool::gradle(&plan.given) };
    let given = plan.given.clone();
    let why = match run(builder, plan, top, &tool) {
        Ok(answer) => return Ok(answer),
        Err(why) => shorten(&format!("{why:#}"), LONGEST_REASON),
    };
    interrupt::check()?;
    let Tool { name, command, .. } = tool;
    let cure = format!("make `{command}` pass there with the reference");
    if let Some(setting) = declared::setting_for_tests(&given, top).filter(|_| is_reference) {
        bail!("{setting}, which only {name} can apply; {cure}. {name} could not be asked: {why}");
    }
    let jars = declared::class_path(&declared::build_files(&given, top))?
        .into_iter()
        .map(|it| it.display().to_string());
    Ok(Answer {
        warning: Some(format!(
            "of the build file, only the dependencies count, in the versions that this machine has; \
             for the rest, {cure}. {name} could not be asked: {why}"
        )),
        jars: jars.collect(),
        targets: Vec::from_iter(is_maven.then(|| SUREFIRE_NAMES.to_owned())),
        ..Answer::default()
    })
}

fn run(builder: &Builder, mut plan: Plan, top: &str, tool: &Tool) -> Result<Answer> {
    let program = tool.program.as_ref().context("it is not installed")?.canonicalize()?;
    let home = program.ancestors().nth(2).unwrap_or(&program);
    let packages = Vec::from_iter(tool.packages.iter().filter(|folder| folder.is_dir()).cloned());
    ensure!(!packages.is_empty() || tool.name == "Gradle", "it has fetched no packages yet");
    let text = |path: &PathBuf| path.display().to_string();
    let parts = ["bin", "boot", "conf", "lib"].map(|part| home.join(part));
    plan.framework.read.extend(parts.iter().chain(&packages).map(text));
    let (shell, _) = builder.shell(&plan)?;

    let (mut files, origins) = (plan.solution, &plan.tests.origins);
    // What the teacher's own run has left would pass for the results of this one.
    let outputs = ["target/", "build/"].map(|folder| format!("{top}{folder}"));
    plan.given.retain(|name, _| !outputs.iter().any(|folder| name.starts_with(folder)));
    naming::lay_over(&mut files, &plan.given);
    let pom = origins.get(&format!("{top}pom.xml"));
    let options = pom.map(|pom| pom.with_file_name(".mvn/maven.config"));
    if let Some(text) = options.as_ref().and_then(|path| fs::read_to_string(path).ok()) {
        files.insert(format!("{top}.mvn/maven.config"), File::source(text));
    }
    files.extend(FILES.map(|(name, text)| (format!(".minos/{name}"), File::source(text))));
    let words = [tool.name.to_owned(), text(&program), top.to_owned()].into_iter();
    let words = Vec::from_iter(words.chain(packages.iter().map(text)));
    let script = format!("pwd >.minos/folder; sh .minos/ask.sh {}", shell_line(&words));
    let step = script::Step { is_shared: true, is_recorded: true };
    let built = builder.run_script(&script.into(), &files, &shell, step)?;
    let opened = |path: &PathBuf| Input::Opened(path.into());
    builder.runner.store.report(origins.values().chain(&options).map(opened));
    let folder = built.map_err(|failure| {
        let lines = failure.output.lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("Picked up"));
        let said = Vec::from_iter(lines.take_while(|line| *line != "* Try:")).join(" ");
        anyhow!(if said.is_empty() { failure.reason } else { said })
    })?;
    let answer = answer_in(&script::left_by(&folder)?, &plan.given)?;
    Ok(Answer { read: script::read_by(&folder)?, ..answer })
}

/// Reads what the tool's run has `left`.
pub(super) fn answer_in(left: &Tree, given: &Tree) -> Result<Answer> {
    let own = |name: &str| left.get(&format!(".minos/{name}")).map(|it| text::decode(&it.bytes));
    // A submission's run has another working folder.
    let folder = regex::escape(own("folder").unwrap_or_default().trim_end());
    let folder = ascii(&format!(r"([ =:]){folder}\b"))?;
    let relative =
        |text: Option<String>| folder.replace_all(&text.unwrap_or_default(), "$1.").into_owned();
    let notes =
        relative(left.get(".minos/notes").map(|it| String::from_utf8_lossy(&it.bytes).into()));
    let mut notes = Vec::from_iter(notes.split('\0').filter_map(|note| note.split_once(' ')));
    let (log, reported) = (relative(own("log")), surefire_tests(left)?);
    let compilations = MAVEN_OPTIONS.captures_iter(&log).filter_map(|found| found.get(1));
    notes.extend(compilations.map(|options| ("options", options.as_str())));
    notes.extend(reported.iter().map(|(kind, test)| (*kind, test.as_str())));
    let of = |kind: &str| {
        let mut known = HashSet::new();
        let texts = notes.iter().filter(|it| it.0 == kind).map(|it| it.1.to_owned());
        Vec::from_iter(texts.filter(|text| known.insert(text.clone())))
    };
    ensure!(!of("path").is_empty() && !of("runs").is_empty(), "it has run no test of JUnit's");

    let options = of("options");
    let processors = options.iter().filter_map(|words| PROCESSOR_PATH.captures(words)?.get(1));
    let processors = processors.flat_map(|paths| paths.as_str().split(':').map(str::to_owned));
    let mut jars = [of("path"), of("compiled-with"), processors.collect()].concat();
    let mut known = HashSet::new();
    jars.retain(|jar| {
        let is_kept = jar.strip_prefix("./").is_none_or(|name| given.contains_key(name));
        extension_of(jar) == "jar" && is_kept && known.insert(jar.clone())
    });
    let kept = |words: Option<&String>| {
        let words = format!(" {}", words.map_or("", String::as_str));
        String::from_iter(KEPT_OPTION.find_iter(&words).map(|option| option.as_str()))
    };
    let before = relative(own("environment"));
    let is_new =
        |it: &&String| !DROPPED_VARIABLE.is_match(it) && before.lines().all(|old| old != *it);
    let env = of("env");
    let env = env.iter().filter(is_new).filter_map(|variable| variable.split_once('='));
    Ok(Answer {
        jars: jars.iter().map(|jar| jar.trim_start_matches("./").to_owned()).collect(),
        options: [kept(options.first()), kept(options.last())],
        flags: of("flag").into_iter().filter(|flag| !DROPPED_FLAG.is_match(flag)).collect(),
        env: env.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        targets: targets(left, &of("runs"), &of("skips"))?,
        ..Answer::default()
    })
}

/// The tests in Surefire's reports, as notes.
fn surefire_tests(left: &Tree) -> Result<Vec<(&'static str, String)>> {
    let is_report = |name: &str| file_of(name).starts_with("TEST-") && name.ends_with(".xml");
    let mut tests = Vec::new();
    for (name, file) in left.iter().filter(|it| is_report(it.0) && left.contains_key(".minos/log"))
    {
        let text = text::decode(&file.bytes);
        let report = Document::parse(&text).with_context(|| format!("cannot read {name}"))?;
        for case in report.descendants().filter(|node| node.has_tag_name("testcase")) {
            let is_skipped = case.children().any(|node| node.has_tag_name("skipped"));
            let [class, name] = ["classname", "name"].map(|it| case.attribute(it).unwrap_or(""));
            tests.push((if is_skipped { "skips" } else { "runs" }, format!("{class}#{name}")));
        }
    }
    Ok(tests)
}

/// Names each class that the tool has compiled, and each test that it has come to.
fn targets(left: &Tree, runs: &[String], skips: &[String]) -> Result<Vec<String>> {
    let compiled = left.keys().filter_map(|name| name.strip_suffix(".class"));
    let compiled = Vec::from_iter(compiled.filter(|name| !name.starts_with(".minos/")));
    let names = compiled.iter().flat_map(|path| {
        let starts = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        starts.map(|name| name.replace('/', "."))
    });
    let names = BTreeSet::from_iter(names);
    for (class, _) in runs.iter().filter_map(|test| test.split_once('#')) {
        ensure!(names.contains(class), "its report has tests of `{class}`, which is no class");
    }
    let all = [("sees", &Vec::from_iter(names)[..]), ("runs", runs), ("skips", skips)];
    let lines = all.into_iter().flat_map(|(kind, all)| all.iter().map(move |it| (kind, it)));
    Ok(lines
        .map(|(kind, it)| format!("{kind} {}", it.lines().next().unwrap_or_default()))
        .collect())
}
