//! The package's own programs: the checker, interactor, validators and generators with their tests,
//! the graders that go with each solution, and the known solutions with what their tags expect.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use roxmltree::Node;

use super::descriptor::{Descriptor, all, attribute, first};
use super::testset::Test;
use super::windows;
use crate::base::files::{self, shown};
use crate::problem::names::unknown_name;
use crate::problem::{
    Case, Expectation, Problem, Protocol, Referee, Scope, Settings, Solution, Tested, ToolTest,
    ValidatorArgs,
};
use crate::program::{Build, Languages, Role, Source};
use crate::result::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};

/// The name in minos of the language of a type such as `cpp.g++17`, `java11` or `python.pypy3-64`.
/// It may be one that minos lacks.
pub fn language(kind: &str) -> Option<&str> {
    let family = kind.split(|letter: char| !letter.is_ascii_alphabetic()).next()?;
    match family {
        "" => None,
        "python" if kind.contains("python.2") || kind.contains("pypy2") => Some("python2"),
        "python" => Some("python3"),
        _ => Some(family),
    }
}

fn typed(path: PathBuf, node: Node) -> Source {
    let language = language(node.attribute("type").unwrap_or_default()).map(Into::into);
    Source::Path { path, build: Build { language, ..Build::default() } }
}

impl<'a> Descriptor<'a> {
    /// The program in the `<source>` of `owner`. Its Windows executable is never used.
    pub fn program(&self, owner: Node<'a, 'a>) -> Result<Source> {
        let source = self.element(owner, "source")?;
        Ok(typed(self.file(source)?, source))
    }

    /// The `checker` or the `interactor`.
    pub fn referee(&self, role: &str) -> Result<Option<Referee>> {
        let Some(node) = first(self.top, &format!("assets/{role}")) else { return Ok(None) };
        if let kind @ [_, ..] = attribute(node, "type").as_bytes()
            && kind != b"testlib"
        {
            let kind = attribute(node, "type");
            return Err(self.fault(
                node,
                format!("minos has no {role} of the type `{kind}`; use a testlib one"),
            ));
        }
        let source = self.program(node)?;
        if windows::uses_format(&source) {
            return Err(
                self.fault(node, format!("the {role} cannot run here: {}", windows::FORMAT))
            );
        }
        Ok(Some(Referee { source, protocol: Protocol::Testlib, args: Vec::new(), passes: 1 }))
    }

    /// Older packages have one, outside `<validators>`.
    pub fn validator_nodes(&self) -> Vec<Node<'a, 'a>> {
        [all(self.top, "assets/validators/validator"), all(self.top, "assets/validator")].concat()
    }

    /// The generator of a test, with its arguments. A command names it without its extension.
    pub fn generator(&self, test: &Test<'a>) -> Result<(Source, Vec<String>)> {
        let (name, args) = test.command.split_first().ok_or_else(|| {
            self.fault(test.node, "this test has no `cmd`; add it, or download a full package")
        })?;
        let is_named = |source: &Node<'a, 'a>| {
            let file = attribute(*source, "path").rsplit(['/', '\\']).next().unwrap_or_default();
            file == name || file.rsplit_once('.').is_some_and(|(stem, _)| stem == name)
        };
        let sources = all(self.top, "files/executables/executable/source");
        let source = sources.into_iter().find(is_named).ok_or_else(|| {
            let cure = "list its source there, or download a full package";
            self.fault(test.node, format!("the generator `{name}` is not in <executables>; {cure}"))
        })?;
        let generator = typed(self.file(source)?, source);
        if !self.portable.borrow().contains(&generator) && windows::uses_format(&generator) {
            let message = format!(
                "the generator `{name}` cannot run here: {}, or download a full package",
                windows::FORMAT
            );
            return Err(self.fault(source, message));
        }
        self.portable.borrow_mut().insert(generator.clone());
        Ok((generator, args.to_vec()))
    }

    /// A test that cannot be made is a gap, since no solution is judged on it.
    pub fn read_tool_tests(&self, problem: &mut Problem) {
        let tools = self.validator_nodes().into_iter().chain(first(self.top, "assets/checker"));
        for (tool, testset) in tools.filter_map(|tool| Some((tool, first(tool, "testset")?))) {
            let nodes = all(testset, "tests/test");
            let numbers = self.numbers(testset, nodes.len()).unwrap_or_else(|why| {
                problem.cannot_check(format!("{why:#}"));
                Vec::new()
            });
            for (node, number) in nodes.into_iter().zip(numbers) {
                let is_checker = tool.has_tag_name("checker");
                match self.tool_test(testset, node, number, is_checker, &problem.settings) {
                    Ok(test) => problem.tool_tests.tests.extend(test),
                    Err(why) => problem.cannot_check(format!("{why:#}")),
                }
            }
        }
    }

    /// The numbers in the names of `count` tests' files. Polygon keeps a test's number when an
    /// earlier one is deleted, and lists the tests in order without them.
    fn numbers(&self, testset: Node<'a, 'a>, count: usize) -> Result<Vec<usize>> {
        let input = |number| self.numbered(testset, "input-path-pattern", number);
        if (1..=count).all(|number| input(number).is_ok_and(|path| path.is_file())) {
            return Ok((1..=count).collect());
        }
        let folder = input(1)?.with_file_name("");
        let mut found = BTreeSet::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let numbers = name.split(|it: char| !it.is_ascii_digit()).flat_map(str::parse);
            found.extend(numbers.filter(|&it| input(it).is_ok_and(|path| path == entry.path())));
        }
        if found.len() != count {
            let (folder, found) = (self.below(&folder), found.len());
            let message = format!(
                "this lists {count} tests, and {folder} has the inputs of {found}, so none is run; download the package again"
            );
            return Err(self.fault(testset, message));
        }
        Ok(found.into_iter().collect())
    }

    /// `None` where Polygon expects the checker itself to fail, or to give points.
    fn tool_test(
        &self,
        testset: Node<'a, 'a>,
        node: Node<'a, 'a>,
        number: usize,
        is_checker: bool,
        settings: &Settings,
    ) -> Result<Option<ToolTest>> {
        let is_valid = match attribute(node, "verdict") {
            "valid" | "ok" => true,
            "invalid" | "wrong-answer" | "presentation-error" => false,
            _ => return Ok(None),
        };
        let file = |pattern| self.present(node, self.numbered(testset, pattern, number)?);
        let stated = ["testset", "group"].into_iter().filter(|key| node.has_attribute(*key));
        let for_all = stated.flat_map(|key| [format!("--{key}"), attribute(node, key).to_owned()]);
        let args = ValidatorArgs { for_all: for_all.collect(), ..ValidatorArgs::default() };
        let settings = Settings { validator_args: Arc::new(args), ..settings.clone() };
        let input = file("input-path-pattern")?;
        let mut case = Case::new(self.below(&input), String::new(), Some(input), settings.into());
        let subject = match is_checker {
            true => {
                case.answer = Some(file("answer-path-pattern")?);
                Tested::Output(file("output-path-pattern")?)
            }
            false => Tested::Input,
        };
        Ok(Some(ToolTest { case, subject, is_valid }))
    }

    /// The resources that solutions get at `stage`, which is `compile` or `run`.
    pub fn solution_resources(&self, stage: &str) -> Vec<Node<'a, 'a>> {
        let has =
            |file, path, name| all(file, path).iter().any(|it| attribute(*it, "name") == name);
        let mut files = all(self.top, "files/resources/file");
        files.retain(|file| {
            has(*file, "assets/asset", "solution") && has(*file, "stages/stage", stage)
        });
        files
    }

    /// The files to copy into a solution's working folder, each with its name there.
    pub fn run_files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let named = |node| {
            let path = self.file(node)?;
            Ok((path.clone(), path.file_name().unwrap_or_default().into()))
        };
        self.solution_resources("run").into_iter().map(named).collect()
    }

    /// Fills `folder` as a driver, with a folder for each language, and returns those languages.
    pub fn write_driver(&self, folder: &Path, table: &Languages) -> Result<Vec<String>> {
        let resources = self.solution_resources("compile");
        let mut placed = Vec::new();
        for &node in &resources {
            placed.push((self.file(node)?, languages_of(node, &self.file(node)?, table)));
        }
        let mut all: Vec<&str> =
            placed.iter().flat_map(|(_, own)| own.iter().flatten()).copied().collect();
        all.sort_unstable();
        all.dedup();
        if all.is_empty() {
            all = vec!["c", "cpp"];
        }
        for (path, own) in &placed {
            // What a grader includes need not be marked as a resource for solutions.
            let included = Source::path(path).origins(table, Role::Submission);
            for name in own.as_ref().unwrap_or(&all) {
                files::create_folder(&folder.join(name))?;
                for file in &included {
                    fs::copy(file, folder.join(name).join(file.file_name().unwrap_or_default()))
                        .with_context(|| format!("cannot copy {}", shown(file)))?;
                }
            }
        }
        Ok(all.into_iter().map(Into::into).collect())
    }
}

/// By `for-types`, or else by its extension. `None` for a header that every grader gets.
fn languages_of<'t>(node: Node, path: &Path, table: &'t Languages) -> Option<Vec<&'t str>> {
    let types = node.attribute("for-types").unwrap_or_default().split([',', ';', ' ']);
    let named: Vec<&str> = types.filter_map(language).collect();
    match named.is_empty() {
        true => table.of_file(path).map(|name| vec![name]),
        false => Some(named.into_iter().filter_map(|name| table.canonical_name(name)).collect()),
    }
}

const NOT_RUN: &str = "do-not-run";
const ANY_FAILURE: &[Verdict] = &[Wa, Tle, Mle, Ole, Re];
const TAGS: [(&str, &[Verdict]); 11] = [
    ("main", &[Ac]),
    ("accepted", &[Ac]),
    ("rejected", ANY_FAILURE),
    ("failed", ANY_FAILURE),
    ("wrong-answer", &[Wa]),
    ("presentation-error", &[Wa]),
    ("time-limit-exceeded", &[Tle]),
    ("memory-limit-exceeded", &[Mle]),
    ("runtime-error", &[Re]),
    ("time-limit-exceeded-or-accepted", &[Tle, Ac]),
    ("time-limit-exceeded-or-memory-limit-exceeded", &[Tle, Mle]),
];

impl<'a> Descriptor<'a> {
    /// Gives the problem its reference and known solutions. `graded` are the languages that have a
    /// grader, and `testset` is the name of the judged one.
    pub fn read_solutions(
        &self,
        problem: &mut Problem,
        testset: &str,
        graded: &[String],
    ) -> Result<()> {
        for node in all(self.top, "assets/solutions/solution") {
            let tag = attribute(node, "tag");
            if tag == NOT_RUN {
                continue;
            }
            let source = self.program(node)?;
            let Source::Path { path, build } = &source else { continue };
            let (name, table) = (self.below(path), &problem.languages);
            let language = match &build.language {
                Some(stated) => table.canonical_name(stated),
                None => table.of_file(path),
            };
            let kind = attribute(self.element(node, "source")?, "type");
            let gap = match self.expectations(node, problem, testset) {
                Ok(_) if language.is_none() => Err(format!("minos has no language for `{kind}`")),
                Ok(_) if windows::uses_format(&source) => Err(windows::FORMAT.into()),
                expectations => expectations,
            };
            let has_grader = language.is_some_and(|name| graded.iter().any(|it| it == name));
            let source = match (has_grader, tag) {
                (true, "main") => problem.as_reference(source),
                (true, _) => source.with_assignment(problem.assignment.clone()),
                (false, _) => source,
            };
            match gap {
                Ok(expectations) => {
                    if tag == "main" {
                        problem.reference.get_or_insert(source.clone());
                    }
                    let may_differ_here = windows::other_precision(kind, &source);
                    let solution = Solution::new(name, source, expectations);
                    problem.solutions.push(Solution { may_differ_here, ..solution });
                }
                Err(why) => {
                    problem.cannot_check(self.about(node, format!("{name} is not run: {why}")))
                }
            }
        }
        Ok(())
    }

    /// An extra tag takes the place of the solution's own in one group, or in a whole testset.
    fn expectations(
        &self,
        solution: Node<'a, 'a>,
        problem: &Problem,
        testset: &str,
    ) -> Result<Vec<Expectation>, String> {
        let mut extras = all(solution, "extra-tags/extra-tag");
        extras.retain(|extra| ["", testset].contains(&attribute(*extra, "testset")));
        let (on_all, by_group): (Vec<_>, Vec<_>) =
            extras.into_iter().partition(|extra| attribute(*extra, "group").is_empty());
        let own = expectation(on_all.first().copied().unwrap_or(solution), Scope::default())?;
        let mut of_groups = Vec::new();
        for group in &problem.groups {
            let extra = by_group.iter().find(|extra| attribute(**extra, "group") == group.name);
            let stated = extra.map(|extra| expectation(*extra, Scope::named(&group.name)));
            of_groups.push((group, stated.transpose()?));
        }
        let adds_verdicts = |extra: &Expectation| {
            extra.permitted.is_empty() || !extra.permitted.is_subset(&own.permitted)
        };
        let mut all = Vec::new();
        if of_groups.iter().flat_map(|(_, extra)| extra).any(adds_verdicts) {
            let unnamed = of_groups.iter().filter(|(_, extra)| extra.is_none());
            all.extend(unnamed.map(|(group, _)| Expectation {
                scope: Scope::named(&group.name),
                required: Default::default(),
                ..own.clone()
            }));
            if !own.required.is_empty() {
                let extras = of_groups.iter().flat_map(|(_, extra)| extra);
                let required = extras.flat_map(|it| &it.required).chain(&own.required).copied();
                all.push(Expectation { required: required.collect(), ..Expectation::default() });
            }
        } else {
            all.push(own);
        }
        all.extend(of_groups.into_iter().filter_map(|(_, extra)| extra));
        all.retain(|expectation| !expectation.is_empty());
        Ok(all)
    }
}

fn expectation(node: Node, scope: Scope) -> Result<Expectation, String> {
    match node.attribute("tag").unwrap_or_default() {
        NOT_RUN => Ok(Expectation { scope, ..Expectation::default() }),
        tag => match TAGS.iter().find(|(known, _)| *known == tag) {
            Some((_, verdicts)) => Ok(Expectation::of_run(scope, verdicts)),
            None => Err(unknown_name("tag", tag, &TAGS.map(|(known, _)| known))),
        },
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_type_begins_with_its_language() {
        let kinds = "cpp.gcc14-64-msys2-g++23 c.gcc java21 kotlin17 python.3 python.pypy3-64 \
            python.2 python.pypy2 pas.fpc go cpp.*";
        let names: Vec<_> = kinds.split(' ').flat_map(super::language).collect();
        assert_eq!(names.join(" "), "cpp c java kotlin python3 python3 python2 python2 pas go cpp");
        assert_eq!(super::language("*"), None);
    }
}
