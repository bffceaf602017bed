//! Reads a Maven or Gradle build file where that tool cannot be asked, and finds the libraries that it
//! declares among those that this machine has.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use roxmltree::{Document, Node};

use crate::base::files::entries;
use crate::base::text;
use crate::base::text::paths::{extension_of, file_of};
use crate::base::text::pattern::regex;
use crate::program::source::tree::Tree;
use crate::program::unit::plan::tool_home;

/// The system's JUnit stands in for these groups.
const JUNIT_GROUPS: [&str; 4] = ["junit", "org.junit", "org.hamcrest", "org.opentest4j"];
pub const BUILD_FILES: [&str; 4] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml"];
pub const DEBIAN_REPOSITORY: &str = "/usr/share/maven-repo";
const JUPITER: &str = "org.junit.jupiter";
const PLATFORM: &str = "org.junit.platform";

regex! {
    /// A dependency in Gradle's short form, in its long form, or in a catalogue of versions.
    GRADLE_DEPENDENCY = r#"(?m)^[^/#\n]*?(?:[iI]mplementation|[cC]ompile|[cC]ompileOnly|[rR]untimeOnly|api|Processor|module *=)[ (]*(?:group *[:=] *)?["']([\w.-]+)(?::|["'], *name *[:=] *["'])([\w.-]+)(?:(?::|["'], *version *[:=] *["'])([\w.-]+))?"#
}
regex!(PROPERTY = r"\$\{([^}]+)\}");
regex!(LOCAL_REPOSITORY = r"(?s)<!--.*?-->|<localRepository>\s*(.*?)\s*<");
regex! {
    /// The words by which a Gradle script chooses among the tests, or changes how they run.
    GRADLE_SETTING = r#"(?m)^[^/\n]*?\b((?:in|ex)clude(?:[A-Z]\w+|[ (]+["'])|systemPropert\w+|jvmArgs|environment\b|enableAssertions|useTestNG|apply[ (]+from)"#
}
regex!(
    SUREFIRE_PROPERTY =
        r"^(test|groups|excludedGroups|argLine|enableAssertions|surefire\.(in|ex)clude.*)$"
);
regex! {
    /// Surefire's settings that change only how it starts the tests and reports them.
    IDLE_SETTING = r"(?i)report|fork|ClassLoader|ModulePath|StackTrace|Summary|useFile|Output|FailureIgnore|failIfNo"
}

/// The build files of the project in the folder `top`.
pub fn build_files(files: &Tree, top: &str) -> Tree {
    let names = BUILD_FILES.iter().map(|name| format!("{top}{name}"));
    names.filter_map(|name| Some((name.clone(), files.get(&name)?.clone()))).collect()
}

/// The folder in which Maven keeps what it fetches.
pub fn maven_repository() -> PathBuf {
    let home = env::home_dir().unwrap_or_default();
    let settings = text::decode(&fs::read(home.join(".m2/settings.xml")).unwrap_or_default());
    let stated = LOCAL_REPOSITORY.captures_iter(&settings).find_map(|found| found.get(1));
    home.join(stated.map_or(".m2/repository", |it| it.as_str().trim_start_matches("${user.home}/")))
}

pub fn gradle_home() -> PathBuf {
    tool_home("GRADLE_USER_HOME", ".gradle")
}

/// Names a setting of the project in `top` that may decide which tests run, or how.
pub fn setting_for_tests(files: &Tree, top: &str) -> Option<String> {
    let name = format!("{top}pom.xml");
    let Some(pom) = files.get(&name) else {
        let mut scripts = files.iter().filter(|it| file_of(it.0).starts_with("build.gradle"));
        return scripts.find_map(|(name, file)| {
            let word = GRADLE_SETTING.captures(file.text())?.get(1)?.as_str();
            Some(format!("{name} has `{}`", word.trim_end_matches([' ', '(', '"', '\''])))
        });
    };
    let pom = text::decode(&pom.bytes);
    let document = Document::parse(pom.trim_start()).ok()?;
    let is_surefire = |it: Node| it.children().any(|it| it.text() == Some("maven-surefire-plugin"));
    let is_setting = |node: &Node| match (node.parent_element(), node.tag_name().name()) {
        (Some(above), tag) if node.is_element() => match above.tag_name().name() {
            "project" => ["parent", "modules"].contains(&tag),
            "properties" => SUREFIRE_PROPERTY.is_match(tag),
            "configuration" => above.ancestors().any(is_surefire) && !IDLE_SETTING.is_match(tag),
            _ => false,
        },
        _ => false,
    };
    let setting = document.descendants().find(is_setting)?;
    Some(format!("{name} has `<{}>`", setting.tag_name().name()))
}

#[derive(Clone, Debug, PartialEq)]
struct Dependency {
    group: String,
    artifact: String,
    /// It is empty where a parent or a bill of materials states it.
    version: String,
}

impl Dependency {
    fn new(group: &str, artifact: &str, version: &str) -> Self {
        Self { group: group.into(), artifact: artifact.into(), version: version.into() }
    }

    fn is_junit(&self) -> bool {
        JUNIT_GROUPS.iter().any(|it| self.group == *it || self.group.starts_with("org.junit."))
    }

    /// The folders that may hold its versions: Maven's, Gradle's and Debian's.
    fn places(&self) -> [PathBuf; 3] {
        let nested = format!("{}/{}", self.group.replace('.', "/"), self.artifact);
        [
            maven_repository().join(&nested),
            gradle_home().join("caches/modules-2/files-2.1").join(&self.group).join(&self.artifact),
            Path::new(DEBIAN_REPOSITORY).join(&nested),
        ]
    }

    /// The stated version if the machine has it, and otherwise the newest that it has.
    fn find(&self) -> Option<Installed> {
        let installed = self.places().into_iter().flat_map(entries).filter_map(|folder| {
            let version = folder.file_name()?.to_str()?.to_owned();
            // Gradle keeps each file in a folder of its own.
            let file = |extension: &str| {
                let name = format!("{}-{version}.{extension}", self.artifact);
                let mut folders = [folder.clone()].into_iter().chain(entries(&folder));
                folders.find_map(|folder| folder.join(&name).canonicalize().ok())
            };
            Some(Installed { jar: file("jar")?, pom: file("pom"), version })
        });
        let rank = |it: &Installed| {
            let numbers = it.version.split(['.', '-']).map_while(|part| part.parse::<u64>().ok());
            (it.version == self.version, Vec::from_iter(numbers))
        };
        installed.max_by_key(rank)
    }
}

struct Installed {
    version: String,
    jar: PathBuf,
    pom: Option<PathBuf>,
}

/// The jars of all that the build files among `files` depend on, the nearest first. JUnit 5 is left
/// out unless the machine has all its parts in one version.
pub fn class_path(files: &Tree) -> Result<Vec<PathBuf>> {
    let mut waiting = VecDeque::new();
    for (name, file) in files {
        let text = text::decode(&file.bytes);
        let declared = match (file_of(name), extension_of(name)) {
            ("pom.xml", _) => in_pom(&text, true).with_context(|| format!("cannot read {name}"))?,
            ("libs.versions.toml", _) | (_, "gradle" | "kts") => in_gradle(&text),
            _ => continue,
        };
        if let Some(it) = declared.iter().find(|it| !it.is_junit() && it.find().is_none()) {
            bail!(
                "{name} needs {}:{}, which this machine lacks; run `mvn test` or `gradle test` once \
                 in that folder to fetch it",
                it.group,
                it.artifact
            );
        }
        waiting.extend(declared);
    }
    let mut found: Vec<(Dependency, PathBuf)> = Vec::new();
    while let Some(wanted) = waiting.pop_front() {
        let is_known = |it: &Dependency| it.group == wanted.group && it.artifact == wanted.artifact;
        if found.iter().any(|(it, _)| is_known(it)) {
            continue;
        }
        let Some(Installed { version, jar, pom }) = wanted.find() else { continue };
        let pom = pom.and_then(|pom| fs::read(pom).ok()).unwrap_or_default();
        waiting.extend(in_pom(&text::decode(&pom), false).unwrap_or_default());
        // The build tools add these two themselves.
        match &*wanted.artifact {
            "junit-jupiter-api" => {
                waiting.push_back(Dependency::new(JUPITER, "junit-jupiter-engine", &version));
            }
            "junit-platform-engine" => {
                waiting.push_back(Dependency::new(PLATFORM, "junit-platform-launcher", &version));
            }
            _ => {}
        }
        found.push((Dependency { version, ..wanted }, jar));
    }
    let version = |name| found.iter().find(|it| it.0.artifact == name).map(|it| &it.0.version);
    let are_alike = |one, other| version(one).is_some() && version(one) == version(other);
    if !are_alike("junit-jupiter-api", "junit-jupiter-engine")
        || !are_alike("junit-platform-engine", "junit-platform-launcher")
    {
        found.retain(|(it, _)| !it.group.starts_with("org.junit."));
    }
    Ok(found.into_iter().map(|(_, jar)| jar).collect())
}

fn in_gradle(text: &str) -> Vec<Dependency> {
    let dependency = |found: regex::Captures| {
        Dependency::new(&found[1], &found[2], found.get(3).map_or("", |it| it.as_str()))
    };
    let all = GRADLE_DEPENDENCY.captures_iter(text).map(dependency);
    all.filter(|it| !it.artifact.ends_with("-bom")).collect()
}

/// A library passes on only what it needs to run, while the project's own pom counts whole.
fn in_pom(text: &str, is_own: bool) -> Result<Vec<Dependency>> {
    fn below<'a>(node: Node<'a, 'a>, tag: &str) -> impl Iterator<Item = Node<'a, 'a>> {
        let parent = node.children().find(|it| it.has_tag_name(tag));
        parent.into_iter().flat_map(|it| it.children()).filter(Node::is_element)
    }
    fn value<'a>(node: Node<'a, 'a>, tag: &str) -> &'a str {
        let child = node.children().find(|it| it.has_tag_name(tag));
        child.and_then(|it| it.text()).unwrap_or_default().trim()
    }
    let document = Document::parse(text.trim_start())?;
    let project = document.root_element();
    let properties = below(project, "properties");
    let mut properties: BTreeMap<&str, &str> =
        properties.map(|it| (it.tag_name().name(), it.text().unwrap_or_default().trim())).collect();
    properties.insert("project.version", value(project, "version"));
    properties.insert("project.groupId", value(project, "groupId"));
    let filled = |node, tag| {
        let property = |found: &regex::Captures| *properties.get(&found[1]).unwrap_or(&"");
        PROPERTY.replace_all(value(node, tag), property).into_owned()
    };
    let is_needed = |node: &Node| {
        let is_passed_on = ["", "compile", "runtime"].contains(&value(*node, "scope"))
            && value(*node, "optional") != "true";
        value(*node, "type") != "pom" && (is_own || is_passed_on)
    };
    let dependency = |node| Dependency {
        group: filled(node, "groupId"),
        artifact: filled(node, "artifactId"),
        version: filled(node, "version"),
    };
    Ok(below(project, "dependencies").filter(is_needed).map(dependency).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradle_declares_dependencies_in_several_forms() {
        let text = r#"
            classpath "a.plugin:tool:1"
            testImplementation platform("org.junit:junit-bom:5.10.0")
            testImplementation("org.junit.jupiter:junit-jupiter")
            // implementation 'gone:gone:1'
            implementation 'com.x:lib-core:3.1'
            testCompile group: 'junit', name: 'junit', version: '4.12'
            guava = { module = "com.google:guava", version.ref = "guava" }"#;
        let expected = [
            ("org.junit.jupiter", "junit-jupiter", ""),
            ("com.x", "lib-core", "3.1"),
            ("junit", "junit", "4.12"),
            ("com.google", "guava", ""),
        ];
        assert_eq!(in_gradle(text), expected.map(|(a, b, c)| Dependency::new(a, b, c)));
    }

    #[test]
    fn a_library_does_not_pass_on_what_only_its_tests_need() {
        let pom = "<project xmlns='x'><properties><v>2</v></properties><dependencies>
            <dependency><groupId>a</groupId><artifactId>b</artifactId><version>${v}.1</version></dependency>
            <dependency><groupId>c</groupId><artifactId>d</artifactId><scope>test</scope></dependency>
            </dependencies></project>";
        assert_eq!(in_pom(pom, false).unwrap(), [Dependency::new("a", "b", "2.1")]);
        assert_eq!(in_pom(pom, true).unwrap().len(), 2);
    }
}
