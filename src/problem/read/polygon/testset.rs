//! The tests of a `<testset>` as cases, how to make the files that the package lacks, and the
//! scoring that its groups give by their points and dependencies.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use roxmltree::Node;

use super::descriptor::{Descriptor, FILE, all, attribute, first};
use crate::base::digest::Digest;
use crate::base::files::shown;
use crate::problem::names::{find_circle, unknown_name};
use crate::problem::{
    Aggregate, Case, CheckerScores, Content, Generator, Group, Part, Problem, Recipe, Scoring,
    Settings, Suite, Unmade, UnmadeCase, UnmadeFiles,
};

const MOST_TESTS: u64 = 100_000;
const MOST_POINTS: f64 = 1e9;

pub struct Test<'a> {
    pub node: Node<'a, 'a>,
    /// With two digits or more.
    pub number: String,
    pub group: &'a str,
    pub points: f64,
    pub is_sample: bool,
    /// Neither need exist.
    pub input: PathBuf,
    pub answer: PathBuf,
    /// The generator's name and its arguments. Empty for a test that was written by hand.
    pub command: Vec<String>,
    /// The file that the generator writes, if it does not print the test.
    pub from_file: Option<&'a str>,
}

impl Test<'_> {
    pub fn id(&self) -> String {
        if self.group.is_empty() {
            self.number.clone()
        } else {
            format!("{}/{}", self.group, self.number)
        }
    }

    /// The same for two tests that have the same input.
    fn identity(&self) -> Option<Digest> {
        match self.command.is_empty() {
            true => Digest::of_file(&self.input).ok(),
            false => Some(Digest::of((&self.command, self.from_file))),
        }
    }
}

impl<'a> Descriptor<'a> {
    /// The one that submissions are judged on.
    pub fn main_testset(&self) -> Result<Node<'a, 'a>> {
        let judging = self.element(self.top, "judging")?;
        let named =
            all(judging, "testset").into_iter().find(|it| attribute(*it, "name") == "tests");
        named.map_or_else(|| self.element(judging, "testset"), Ok)
    }

    pub fn tests(&self, testset: Node<'a, 'a>) -> Result<Vec<Test<'a>>> {
        let mut nodes = all(testset, "tests/test");
        if nodes.is_empty() || first(testset, "test-count").is_some() {
            let count = self.number(testset, "test-count", "tests", MOST_TESTS)? as usize;
            if nodes.is_empty() {
                // Packages from other tools give only the count.
                nodes = vec![testset; count];
            } else if count != nodes.len() {
                let listed = nodes.len();
                return Err(self.fault(
                    self.element(testset, "test-count")?,
                    format!("<test-count> is {count}, and <tests> lists {listed}; make them agree"),
                ));
            }
        }
        if nodes.len() as u64 > MOST_TESTS {
            let message = format!("a testset has at most {MOST_TESTS} tests; merge some");
            return Err(self.fault(testset, message));
        }
        nodes.into_iter().zip(1..).map(|(node, number)| self.test(testset, node, number)).collect()
    }

    fn test(&self, testset: Node<'a, 'a>, node: Node<'a, 'a>, number: usize) -> Result<Test<'a>> {
        let command = match attribute(node, "method") {
            "" | "manual" => Vec::new(),
            "generated" => words(attribute(node, "cmd")),
            other => {
                let message = format!("the method {other:?} is unknown; use manual or generated");
                return Err(self.fault(node, message));
            }
        };
        Ok(Test {
            node,
            number: format!("{number:02}"),
            group: self.group_name(node, "group")?,
            points: self.points(node)?,
            is_sample: attribute(node, "sample") == "true",
            input: self.numbered(testset, "input-path-pattern", number)?,
            answer: self.numbered(testset, "answer-path-pattern", number)?,
            command,
            from_file: Some(attribute(node, "from-file")).filter(|name| !name.is_empty()),
        })
    }

    /// A group's name becomes a part of ids, and so of paths.
    fn group_name(&self, node: Node<'a, 'a>, key: &str) -> Result<&'a str> {
        let name = attribute(node, key);
        if name.starts_with('.') || name.contains(['/', '\\']) || name.contains(char::is_control) {
            let cure = "use no slash in it, and no dot at its start";
            return Err(self.fault(node, format!("{name:?} cannot name a group; {cure}")));
        }
        Ok(name)
    }

    pub fn points(&self, node: Node<'a, 'a>) -> Result<f64> {
        match attribute(node, "points") {
            "" => Ok(0.0),
            text => (text.parse().ok().filter(|points| (0.0..=MOST_POINTS).contains(points)))
                .ok_or_else(|| self.fault(node, "write `points` as a number from 0 to 1e9")),
        }
    }

    /// What the other testsets hold besides the judged tests. Pretests usually repeat some of those.
    pub fn unjudged_testsets(&self, judged: Node<'a, 'a>, tests: &[Test]) -> Vec<String> {
        let mut others = all(self.top, "judging/testset");
        others.retain(|other| *other != judged && first(*other, "tests/test").is_some());
        if others.is_empty() {
            return Vec::new();
        }
        let known: std::collections::HashSet<_> = tests.iter().filter_map(Test::identity).collect();
        let is_known = |test: &Test| test.identity().is_some_and(|it| known.contains(&it));
        others.retain(|other| !self.tests(*other).is_ok_and(|own| own.iter().all(is_known)));
        let gap = |other: Node<'a, 'a>| {
            let (name, judged) = (attribute(other, "name"), attribute(judged, "name"));
            self.about(
                other,
                format!("the testset `{name}` is not used; minos judges only `{judged}`"),
            )
        };
        others.into_iter().map(gap).collect()
    }
}

/// Splits a command as Windows does, where only double quotes join words. A generator seeds itself
/// from its arguments, so each must arrive as it did there.
fn words(command: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    for letter in command.chars() {
        match letter {
            '"' => (is_quoted, word) = (!is_quoted, word.or(Some(String::new()))),
            _ if letter.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    words
}

const MOST_GROUPS: usize = 1000;

impl<'a> Descriptor<'a> {
    /// The groups that have tests, in the order of their first ones. Where only an `each-test`
    /// group states points, its tests get equal shares.
    pub fn groups(
        &self,
        testset: Node<'a, 'a>,
        tests: &mut [Test<'a>],
        settings: &Arc<Settings>,
    ) -> Result<Vec<Group>> {
        let mut stated = HashMap::new();
        for node in all(testset, "groups/group") {
            let name = self.group_name(node, "name")?;
            if name.is_empty() || stated.insert(name, node).is_some() {
                return Err(self.fault(node, "give this group a `name` that no other has"));
            }
        }
        let mut seen = HashSet::new();
        let mut names: Vec<&str> = tests.iter().map(|test| test.group).collect();
        names.retain(|name| !name.is_empty() && seen.insert(*name));
        if names.len().max(stated.len()) > MOST_GROUPS {
            let message = format!("a problem has at most {MOST_GROUPS} groups; merge some");
            return Err(self.fault(testset, message));
        }
        self.check_dependencies(testset, &stated, &names)?;
        for node in all(testset, "groups/group") {
            if !seen.contains(attribute(node, "name")) && self.points(node)? > 0.0 {
                return Err(self.fault(node, "this group has points and no test; give it one"));
            }
        }
        let group = |name: &str| {
            let node = stated.get(name).copied();
            let scoring = node.map_or(Ok(Scoring::Each), |node| self.policy(node))?;
            let own = node.map_or(Ok(0.0), |node| self.points(node))?;
            let mut members: Vec<_> = tests.iter_mut().filter(|test| test.group == name).collect();
            let (sum, size) = (members.iter().map(|test| test.points).sum(), members.len() as f64);
            let is_stated = own > 0.0 && (scoring == Scoring::All || sum == 0.0);
            if is_stated && scoring == Scoring::Each {
                members.iter_mut().for_each(|test| test.points = own / size);
            }
            let requires = node.into_iter().flat_map(dependencies).map(|(name, _)| name);
            Ok(Group {
                name: name.to_owned(),
                points: Some(if is_stated { own } else { sum }),
                scoring,
                requires: requires.filter(|name| seen.contains(name)).map(Into::into).collect(),
                settings: Arc::clone(settings),
                ..Group::default()
            })
        };
        names.iter().copied().map(group).collect()
    }

    fn policy(&self, group: Node<'a, 'a>) -> Result<Scoring> {
        match attribute(group, "points-policy") {
            "complete-group" => Ok(Scoring::All),
            "each-test" | "" => Ok(Scoring::Each),
            other => Err(self.fault(
                group,
                unknown_name("points-policy", other, &["complete-group", "each-test"]),
            )),
        }
    }

    fn check_dependencies(
        &self,
        testset: Node<'a, 'a>,
        stated: &HashMap<&'a str, Node<'a, 'a>>,
        used: &[&str],
    ) -> Result<()> {
        let groups = all(testset, "groups/group");
        let names: Vec<&str> = groups.iter().map(|node| attribute(*node, "name")).collect();
        for (name, node) in groups.iter().copied().flat_map(dependencies) {
            if !stated.contains_key(name) && !used.contains(&name) {
                return Err(self.fault(node, unknown_name("group", name, &names)));
            }
        }
        let required = |name: &str| stated.get(name).copied().map(dependencies).unwrap_or_default();
        match find_circle(&names, &required) {
            Some(node) => Err(self.fault(
                node,
                format!(
                    "groups cannot depend on each other in a circle; remove this dependency on `{}`",
                    attribute(node, "group")
                ),
            )),
            None => Ok(()),
        }
    }
}

fn dependencies<'a>(group: Node<'a, 'a>) -> Vec<(&'a str, Node<'a, 'a>)> {
    let nodes = all(group, "dependencies/dependency").into_iter();
    nodes.map(|node| (attribute(node, "group"), node)).collect()
}

/// What a checker's points mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckerPoints {
    /// A percentage of the test's points.
    Percent,
    /// The score of the test, whose own points are full points.
    Absolute,
    /// The score of the test, in a package whose tests state no points.
    Unbounded,
}

impl CheckerPoints {
    /// The points that mean full points for `test`. With 0, any points are accepted.
    pub fn scale(self, test: &Test, groups: &[Group]) -> f64 {
        match groups.iter().find(|group| group.name == test.group) {
            _ if self == Self::Percent => 100.0,
            Some(group) if group.scoring == Scoring::All => group.points.unwrap_or(0.0),
            _ => test.points,
        }
    }
}

pub fn have_points(tests: &[Test], groups: &[Group]) -> bool {
    tests.iter().any(|test| test.points > 0.0) || groups.iter().any(|it| it.points > Some(0.0))
}

pub fn scoring(tests: &[Test], groups: &[Group], meaning: CheckerPoints) -> Vec<Part> {
    let shares = CheckerScores::OutOf(1.0);
    if !have_points(tests, groups) {
        let whole = match meaning {
            CheckerPoints::Unbounded => Part {
                case_worth: Some(0.0),
                checker_scores: CheckerScores::Free,
                ..Part::default()
            },
            _ => Part::share_of_cases(shares),
        };
        let row = |group: &Group| Part {
            name: group.name.clone(),
            case_worth: Some(0.0),
            transparent: true,
            ..Part::default()
        };
        return [whole].into_iter().chain(groups.iter().map(row)).collect();
    }
    let each_test = |name: &str| {
        let members = tests.iter().filter(|test| test.group == name);
        let worths: BTreeMap<_, _> = members.map(|test| (test.id(), test.points)).collect();
        let (name, cases) = (name.to_owned(), worths.len());
        Part {
            name,
            cases,
            case_worth: Some(0.0),
            worths,
            checker_scores: shares,
            ..Part::default()
        }
    };
    let part = |group: &Group| {
        let own = match group.scoring {
            Scoring::Each => each_test(&group.name),
            Scoring::All => Part {
                name: group.name.clone(),
                aggregate: Aggregate::Min,
                case_worth: group.points,
                checker_scores: match meaning {
                    CheckerPoints::Percent => shares,
                    _ => CheckerScores::Ignored,
                },
                ..Part::default()
            },
        };
        Part {
            points: group.points,
            requires: group.requires.clone(),
            inherits_shares: meaning == CheckerPoints::Percent,
            ..own
        }
    };
    [each_test("")].into_iter().chain(groups.iter().map(part)).collect()
}

impl<'a> Descriptor<'a> {
    /// The problem has its settings, groups and solutions.
    pub fn read_cases(
        &self,
        problem: &mut Problem,
        tests: &[Test<'a>],
        meaning: CheckerPoints,
    ) -> Result<Option<Unmade>> {
        let (mut cases, mut files, mut places) = (Vec::new(), UnmadeFiles::default(), Vec::new());
        for test in tests {
            let settings = Settings {
                hidden: !test.is_sample,
                max_score: Some(meaning.scale(test, &problem.groups)),
                ..Settings::clone(&problem.settings)
            };
            let input = Some(test.input.clone());
            let mut case = Case::new(test.id(), test.group.to_owned(), input, Arc::new(settings));
            case.answer = Some(test.answer.clone()).filter(|answer| answer.is_file());
            case.new_answer = Some(test.answer.clone());
            if let Some(unmade) = self.unmade(problem, test, &case)? {
                places.push(cases.len());
                files.cases.push(unmade);
            }
            cases.push(case);
        }
        problem.samples = tests.iter().filter(|test| test.is_sample).map(Test::id).collect();
        problem.suite = Suite { cases, ..Suite::default() };
        Ok(Unmade::of_cases(shown(&self.origin.join(FILE)), files, places))
    }

    /// A generated input gets a new answer, since a generator that does not take its randomness from
    /// testlib gives other data here than on Windows.
    fn unmade(
        &self,
        problem: &Problem,
        test: &Test<'a>,
        case: &Case,
    ) -> Result<Option<UnmadeCase>> {
        let generator = match test.input.is_file() {
            true => None,
            false if test.command.is_empty() => {
                return self.present(test.node, test.input.clone()).map(|_| None);
            }
            false => Some(self.generator(test)?),
        };
        let is_checked = case.settings.interactor.is_none() || case.settings.mode().is_none();
        let solution = problem.reference.clone().filter(|_| is_checked);
        if case.answer.is_none() && solution.is_none() && case.settings.interactor.is_none() {
            let answer = self.below(&test.answer);
            let message = format!(
                "the package lacks {answer}, and has no `main` solution that runs here to make \
                 it; tag another one `main`, or download a full package"
            );
            return Err(self.fault(test.node, message));
        }
        if generator.is_none() && (case.answer.is_some() || solution.is_none()) {
            return Ok(None);
        }
        let copy =
            generator.is_none().then(|| ("in".to_owned(), Content::CopyOf(test.input.clone())));
        Ok(Some(UnmadeCase {
            id: test.number.clone(),
            generator: generator.map(|(source, args)| (source, vec![args])),
            written: test.from_file.map(Into::into),
            given: copy.into_iter().collect(),
            solution,
            judged_by: Some(Arc::clone(&case.settings)),
        }))
    }

    /// The commands that print a test, each with one more argument, from which testlib takes another seed.
    pub fn reseeded(&self, tests: &[Test<'a>]) -> Vec<(Recipe, String)> {
        let mut seen = HashSet::new();
        let printed = tests.iter().filter(|test| test.from_file.is_none());
        let recipe = |test: &Test<'a>| {
            let (source, mut args) = self.generator(test).ok()?;
            args.push("{seed}".to_owned());
            let generator = Generator::Program { source, args };
            Some((Recipe { count: 1, generator }, test.group.to_owned()))
        };
        printed.filter(|test| seen.insert(&test.command)).filter_map(recipe).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_double_quotes_join_words() {
        let words = super::words(r#" gen  -s="a b" "" it's #1 a\b "#);
        assert_eq!(words, ["gen", "-s=a b", "", "it's", "#1", r"a\b"]);
    }
}
