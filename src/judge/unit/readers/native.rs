//! Reads the results of Cargo's, Go's, GoogleTest's and Catch2's programs, which
//! `program/unit/native/run.sh` has run.
//!
//! A submission shares standard output with its tests, so no pass counts on the word of that alone.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::xml::{self, MOST_TESTS, attribute, below};
use super::{Reader, Said};
use crate::base::text::paths::stem_of;
use crate::base::text::pattern::regex;
use crate::judge::unit::pass::{Ending, Pass};
use crate::program::unit::Test;
use crate::result::Verdict;

/// Go's subtests are followed to this depth.
const DEEPEST_SUBTEST: usize = 32;

regex!(CARGO_COUNT = r"running (\d+) tests?\n");
regex!(CARGO_RECORD = r"(?m)^(ok|failed|ignored)[ :]");
regex!(CARGO_PANIC = r"(?s)thread '[^\n]* panicked at ([^\n]*?):\d+:\d+:\n(.*)");
regex!(GO_RESULT = r"--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)s\)$");
regex!(GO_TURN = r"=== (?:RUN|CONT|NAME|PAUSE) +(\S*)$");

/// What one program has left.
struct Run<'a> {
    /// The file or the package that it was built from.
    target: &'a str,
    output: &'a str,
    report: &'a str,
    listed: &'a [Test],
}

/// A test's name starts with its target and a colon. One with no selector stands for those it holds.
#[derive(Default)]
struct Results {
    endings: Vec<(Test, Ending)>,
    is_complete: bool,
}

impl Results {
    fn add(&mut self, [name, label, selector, file]: [&str; 4], ending: Ending) {
        let [name, label, selector, file] = [name, label, selector, file].map(str::to_owned);
        self.endings.push((Test { name, label, selector, file, ..Test::default() }, ending));
    }
}

pub struct Native(fn(&Run) -> Results);

pub const CARGO: Native = Native(cargo);
pub const GO: Native = Native(go);
pub const GTEST: Native = Native(gtest);
pub const CATCH2: Native = Native(catch2);

impl Reader for Native {
    fn read(&self, Said { orders, stdout, .. }: &Said, pass: &mut Pass) -> Result<()> {
        let (listed, targets) = (&orders.tests.listed, orders.targets);
        let known: HashSet<&str> = listed.iter().map(|test| &*test.name).collect();
        let (mut number, mut output, mut report) = (0, None, None);
        pass.is_complete = true;
        for section in stdout.split(&format!("\n{}\t", orders.key)).skip(1) {
            let (mark, text) = section.split_once('\n').unwrap_or((section, ""));
            let (kind, figure) = mark.split_once(' ').unwrap_or((mark, ""));
            if ["output", "refused"].contains(&kind) {
                number = figure.parse().unwrap_or(0);
            }
            let target = targets.get(number).map_or("", String::as_str);
            match (kind, output) {
                ("refused", _) => {
                    let ending =
                        Ending::failure(Verdict::Ce, "it does not compile with these tests", text);
                    pass.end(target.to_owned(), ending);
                }
                ("output", _) => (output, report) = (Some(text), None),
                ("report", _) => report = Some(text),
                ("status", Some(said)) => {
                    let read = |report| self.0(&Run { target, output: said, report, listed });
                    let Results { endings, is_complete } = report.map(read).unwrap_or_default();
                    output = None;
                    // A program that fails while its report has no failure has not told the truth.
                    if is_complete && figure != "0" && !endings.iter().any(|it| it.1.is_failure()) {
                        pass.is_complete = false;
                        continue;
                    }
                    pass.is_complete &= is_complete;
                    for (test, ending) in endings {
                        let name = test.name.clone();
                        if test.selector.is_empty() {
                            pass.end(name, ending);
                        } else if known.is_empty() || known.contains(&*name) {
                            pass.find(Test {
                                selector: format!("{number}:{}", test.selector),
                                ..test
                            });
                            pass.end(name, ending);
                        } else if ending.is_failure() && orders.wanted.len() == listed.len() {
                            // The submission has caused a run that the reference does not have.
                            let last = pass.found().last().map(|test| test.name.clone());
                            pass.end(last.unwrap_or_default(), ending);
                        }
                    }
                }
                _ => {}
            }
        }
        pass.is_complete &= output.is_none() && !stdout.is_empty();
        Ok(())
    }
}

/// The log gets a record as each test ends: a status, any message, and the name.
fn cargo(Run { target, output, report, .. }: &Run) -> Results {
    let told = output.split("\n---- ").skip(1).filter_map(|part| part.split_once(" stdout ----\n"));
    let told: HashMap<&str, &str> = told.collect();
    let starts = CARGO_RECORD.find_iter(report).map(|found| found.start());
    let starts = Vec::from_iter(starts.chain([report.len()]));
    let mut results = Results::default();
    if starts.len() > MOST_TESTS + 1 {
        return results;
    }
    for record in starts.windows(2).map(|ends| report[ends[0]..ends[1]].trim_end()) {
        let name = record.rsplit(' ').next().unwrap_or_default();
        let said = told.get(name).copied().unwrap_or_default();
        let said = said.split("\nfailures:\n").next().unwrap_or_default();
        let said = said.split("note: run with `RUST_BACKTRACE").next().unwrap_or_default();
        let ending = match (&record[..2], CARGO_PANIC.captures(said)) {
            ("ok", _) => Ending::new(Verdict::Ac, ""),
            ("ig", _) => Ending::skipped(),
            (_, Some(panic)) if panic[1].starts_with("src/") && !target.ends_with(&panic[1]) => {
                Ending::failure(Verdict::Re, &format!("it panicked: {}", &panic[2]), said)
            }
            (_, Some(panic)) => Ending::failure(Verdict::Wa, &panic[2], said),
            (_, None) => Ending::failure(Verdict::Wa, said, said),
        };
        let label = format!("{}::{name}", stem_of(target));
        results.add([&format!("{target}:{name}"), &label, name, target], ending);
    }
    let count = CARGO_COUNT.captures(output).and_then(|found| found[1].parse().ok());
    results.is_complete = count == Some(results.endings.len());
    results
}

/// A test with subtests is no case itself. Where several lines tell of one test, a pass is the weakest.
fn go(Run { target, output, listed, .. }: &Run) -> Results {
    let (mut order, mut ends) = (Vec::new(), HashMap::new());
    let (mut told, mut turn) = (HashMap::<&str, String>::new(), "");
    for line in output.lines() {
        if let Some(found) = GO_RESULT.captures(line) {
            let [status, name, seconds] =
                [1, 2, 3].map(|at| found.get(at).map_or("", |it| it.as_str()));
            order.extend((!ends.contains_key(name)).then_some(name));
            let end = ends.entry(name).or_insert((status, seconds));
            *end = if status == "PASS" { *end } else { (status, seconds) };
            turn = name;
        } else if let Some(name) = GO_TURN.captures(line).and_then(|found| found.get(1)) {
            turn = name.as_str();
        } else if !["PASS", "FAIL"].contains(&line) {
            told.entry(turn).or_default().extend([line.trim(), "\n"]);
        }
    }
    if order.len() > MOST_TESTS {
        return Results::default();
    }
    let parents: HashSet<&str> = order.iter().flat_map(|name| above(name)).collect();
    let failed = order.iter().filter(|name| ends[*name].0 == "FAIL");
    let explained: HashSet<&str> = failed.flat_map(|name| above(name)).collect();
    let known: HashSet<&str> = listed
        .iter()
        .filter_map(|test| test.name.strip_prefix(target)?.strip_prefix(':'))
        .collect();
    let mut absent = Vec::from_iter(listed.iter().filter_map(|test| test.name.split_once(':')));
    absent.retain(|(holder, name)| holder == target && !ends.contains_key(name));
    order.sort_by_key(|name| parents.contains(*name));
    let mut results = Results { is_complete: true, ..Results::default() };
    for name in order.into_iter().filter(|name| !explained.contains(*name)) {
        let ((status, seconds), said) = (ends[name], told.get(name).map_or("", String::as_str));
        let ending = match status {
            "PASS" => Ending::new(Verdict::Ac, ""),
            "SKIP" => Ending::skipped(),
            _ => Ending::failure(Verdict::Wa, said, said),
        };
        let is_holder = parents.contains(name)
            || !known.contains(name) && absent.iter().any(|it| above(it.1).any(|it| it == name));
        if is_holder {
            if !ending.is_pass() {
                results.add([&format!("{target}:{name}"), "", "", ""], ending);
            }
            continue;
        }
        // A subtest whose name holds the submission's values goes by its place among its siblings.
        let is_sibling =
            |it: &(&str, &str)| name.contains('/') && above(it.1).next() == above(name).next();
        let place = absent.iter().position(is_sibling).filter(|_| !known.contains(name));
        let name = place.map_or(name, |at| absent.remove(at).1);
        let parts = name.split('/').map(|part| format!("^{}$", regex::escape(part)));
        let label = format!("{}::{}", target.trim_matches(['.', '/']), name.replace('/', "::"));
        let file = if target.ends_with(".go") { target } else { "" };
        let selector = Vec::from_iter(parts).join("/");
        results.add([&format!("{target}:{name}"), &label, &selector, file], ending.timed(seconds));
    }
    results
}

/// The names of the tests that hold a subtest of Go's, the outermost first.
fn above(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').take(DEEPEST_SUBTEST).map(|(at, _)| &name[..at])
}

/// A `testcase` with no name tells of a failure in the set-up or teardown of its suite, or of all.
fn gtest(Run { report, .. }: &Run) -> Results {
    let Ok(document) = xml::parse(report.trim(), MOST_TESTS) else { return Results::default() };
    let mut results = Results { is_complete: true, ..Results::default() };
    for case in below(document.root(), "testcase") {
        let (suite, name) =
            (xml::suite_name(case.parent().unwrap_or(case)), attribute(case, "name"));
        let ending = match below(case, "failure").next().map(|it| attribute(it, "message")) {
            Some(said) => {
                let message = said.split_once('\n').map_or(said, |(_, message)| message);
                let has_thrown = message.contains("exception") && message.contains("thrown in");
                Ending::failure(if has_thrown { Verdict::Re } else { Verdict::Wa }, message, said)
            }
            None if attribute(case, "status") == "run"
                && attribute(case, "result") != "skipped" =>
            {
                Ending::new(Verdict::Ac, "")
            }
            None => Ending::skipped(),
        };
        if name.is_empty() {
            results
                .add([if suite == "NonTestSuiteFailure" { "" } else { suite }, "", "", ""], ending);
            continue;
        }
        let function =
            name.rsplit_once('/').filter(|it| it.1.parse::<u32>().is_ok()).map_or(name, |it| it.0);
        let [id, label, selector] =
            [format!("{suite}:{name}"), format!("{suite}::{function}"), format!("{suite}.{name}")];
        let file = attribute(case, "file").trim_start_matches("./");
        results.add([&id, &label, &selector, file], ending.timed(attribute(case, "time")));
    }
    results
}

/// A test case is one test with all its sections. After a crash, Catch2 still ends its report.
fn catch2(Run { report, .. }: &Run) -> Results {
    let Ok(document) = xml::parse(report.trim(), MOST_TESTS) else { return Results::default() };
    let has_crashed = below(document.root(), "FatalErrorCondition").next().is_some();
    let mut results = Results { is_complete: !has_crashed, ..Results::default() };
    for case in below(document.root(), "TestCase") {
        let Some(overall) = case.children().find(|it| it.has_tag_name("OverallResult")) else {
            continue;
        };
        let text =
            |node, tag| below(node, tag).next().map(|it| it.text().unwrap_or_default().trim());
        let wrong = below(case, "Expression").find(|it| attribute(*it, "success") == "false");
        let ending = match text(case, "FatalErrorCondition").or(text(case, "Exception")) {
            _ if attribute(overall, "success") == "true" => match overall.attribute("skips") {
                None | Some("0") => Ending::new(Verdict::Ac, ""),
                Some(_) => Ending::skipped(),
            },
            Some(error) => Ending::failure(Verdict::Re, error, error),
            None => {
                let sides = wrong.and_then(|it| text(it, "Original").zip(text(it, "Expanded")));
                let told = sides.map(|(written, values)| format!("{written} fails as {values}"));
                let message = told.as_deref().or(text(case, "Failure")).unwrap_or_default();
                Ending::failure(Verdict::Wa, message, message)
            }
        };
        let (name, file) =
            (attribute(case, "name"), attribute(case, "filename").trim_start_matches("./"));
        let mut selector = String::new();
        for letter in name.chars() {
            selector
                .extend(letter.is_ascii_punctuation().then_some('\\').into_iter().chain([letter]));
        }
        // No colon or slash in a name is to make one test seem to hold another.
        let (id, label) = (format!("{}.", name.replace([':', '/'], "\t")), format!("::{name}"));
        results.add(
            [&id, &label, &selector, file],
            ending.timed(attribute(overall, "durationInSeconds")),
        );
    }
    results
}
