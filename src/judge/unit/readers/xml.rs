//! Reads the JUnit XML that a test command wrote.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Captures;
use roxmltree::{Document, Node, ParsingOptions};

use super::{Reader, ReportFile, Said};
use crate::base::text;
use crate::base::text::pattern::regex;
use crate::base::units::MIB;
use crate::judge::unit::pass::{Ending, Pass};
use crate::judge::workspace;
use crate::program::unit::Test;
use crate::result::Verdict;
use crate::runner::Cell;

/// This limits all the files of a report together.
const LARGEST: u64 = 32 * MIB;
pub const MOST_TESTS: usize = 100_000;
const MOST_NODES: u32 = 2_000_000;
const DEEPEST: usize = 100;
/// A suite's name is repeated in that of each of its tests, so it is cut to this length.
const LONGEST_SUITE: usize = 500;
/// What `status` or `result` says of a test that ran and has no fault.
const PASSES: [&str; 7] = ["", "run", "pass", "passed", "completed", "success", "ok"];
const FAILURES: [&str; 5] = ["fail", "failed", "failure", "error", "timeout"];

regex!(CHARACTER = "&#(x?)([0-9a-fA-F]+);");
regex!(PLAIN_DOCTYPE = r"<!DOCTYPE[^\[<>]*>");

pub struct JunitXml;

/// One `testcase`.
struct Run {
    /// The suites, the class and the name without its parameters.
    test: String,
    label: String,
    /// The name as the report has it.
    name: String,
    ending: Ending,
}

impl Reader for JunitXml {
    fn read(&self, Said { orders, files, .. }: &Said, pass: &mut Pass) -> Result<()> {
        let mut runs = Vec::new();
        for (name, xml) in *files {
            match xml.as_ref().map_err(String::clone).and_then(|xml| add(xml, &mut runs)) {
                Ok(()) => pass.is_complete = true,
                Err(why) => pass.damage = Some(format!("{} is malformed: {why}", name.display())),
            }
        }
        pass.is_complete &= pass.damage.is_none();
        let names = identities(&runs, &orders.tests.listed);
        for (name, Run { label, name: selector, ending, .. }) in names.into_iter().zip(runs) {
            pass.find(Test { name: name.clone(), label, selector, ..Test::default() });
            pass.end(name, ending);
        }
        Ok(())
    }
}

/// Reads each file of the report that is not empty. The report is a file or a folder of `.xml` files.
pub fn files(cell: &Cell, report: &Path) -> Vec<ReportFile> {
    let inside = cell.dir().join(report).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<PathBuf> = inside.map(|item| report.join(item.file_name())).collect();
    names.retain(|name| name.extension().is_some_and(|it| it.eq_ignore_ascii_case("xml")));
    names.sort();
    let (mut room, folder) = (LARGEST, format!("{}/", cell.inner_dir().display()));
    let read = |name: PathBuf| {
        let mut bytes = Vec::new();
        match workspace::written(cell, &name, room) {
            Ok(mut file) => file.read_to_end(&mut bytes).ok()?,
            Err(ruling) if ruling.verdict == Verdict::Ole => {
                return Some((name, Err(ruling.message)));
            }
            Err(_) => return None,
        };
        room = room.saturating_sub(bytes.len() as u64);
        let xml = text::decode(&bytes).replace(&folder, "");
        (!xml.trim().is_empty()).then_some((name, Ok(xml)))
    };
    names.into_iter().chain([report.to_owned()]).filter_map(read).collect()
}

/// A submission can write the report, so nothing in it may multiply: it has no entities of its own,
/// and its size and depth have limits. `room` is the number of tests that it may have.
pub fn parse(xml: &str, room: usize) -> Result<Document<'_>, String> {
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).map_err(|why| why.to_string())?;
    if document.descendants().any(|node| node.ancestors().nth(DEEPEST + 1).is_some()) {
        return Err(format!("it is nested more than {DEEPEST} deep"));
    }
    let is_test = |node: &Node| node.tag_name().name().eq_ignore_ascii_case("testcase");
    if document.descendants().filter(is_test).count() > room {
        return Err(format!("it has more than {MOST_TESTS} tests"));
    }
    Ok(document)
}

/// The start of a suite's name, in a time that does not depend on its length.
pub fn suite_name<'a>(suite: Node<'a, '_>) -> &'a str {
    let name = attribute(suite, "name");
    name.char_indices().nth(LONGEST_SUITE).map_or(name, |(end, _)| &name[..end])
}

fn add(xml: &str, runs: &mut Vec<Run>) -> Result<(), String> {
    // Some writers pass on colour codes and other characters that XML forbids, raw or escaped.
    let is_legal = |c: char| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    let xml = xml.replace(|c| !is_legal(c), " ");
    let xml = CHARACTER.replace_all(xml.trim_start(), |found: &Captures| {
        let code = u32::from_str_radix(&found[2], if found[1].is_empty() { 10 } else { 16 });
        let is_kept = code.ok().and_then(char::from_u32).is_some_and(is_legal);
        if is_kept { found[0].to_owned() } else { " ".to_owned() }
    });
    let xml = PLAIN_DOCTYPE.replace(&xml, "");
    let document = parse(&xml, MOST_TESTS - runs.len())?;
    for case in below(document.root(), "testcase") {
        let (name, class) = (attribute(case, "name"), attribute(case, "classname"));
        let function = name.split('[').next().unwrap_or_default();
        let suites = case.ancestors().filter(|node| node.has_tag_name("testsuite"));
        let suites =
            text::shorten(&Vec::from_iter(suites.map(suite_name)).join("|"), LONGEST_SUITE);
        let (test, ending) = (format!("{suites}|{class}|{function}"), ending(case));
        // pytest writes a second `testcase` for a test that fails and then errs in its teardown.
        let is_teardown = runs.last().is_some_and(|last| {
            (&last.test, &*last.name) == (&test, name)
                && ending.message.starts_with("failed on teardown")
                && last.ending.is_failure()
        });
        if !is_teardown {
            let (label, name) = (format!("{class}::{function}"), name.to_owned());
            runs.push(Run { test, label, name, ending });
        }
    }
    Ok(())
}

pub fn below<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| node.has_tag_name(tag))
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> &'a str {
    node.attribute(name).unwrap_or_default()
}

fn ending(case: Node) -> Ending {
    let child = |tag| case.children().find(|node| node.has_tag_name(tag));
    let states = ["status", "result"].map(|name| attribute(case, name).to_lowercase());
    let faults = [("failure", Verdict::Wa), ("error", Verdict::Re)];
    let ending = match faults.iter().find_map(|&(tag, verdict)| Some((child(tag)?, verdict))) {
        Some((fault, verdict)) => {
            let trace = fault.text().unwrap_or_default();
            Ending::failure(verdict, fault.attribute("message").unwrap_or(trace), trace)
        }
        None if states.iter().any(|state| FAILURES.contains(&&**state)) => {
            Ending::new(Verdict::Wa, "the test failed")
        }
        None if child("skipped").is_some() || states.iter().any(|it| !PASSES.contains(&&**it)) => {
            Ending::skipped()
        }
        None => Ending::new(Verdict::Ac, ""),
    };
    ending.timed(attribute(case, "time"))
}

/// The identity of each run. The runs of one test go by their names where those are the reference's
/// and tell them apart, so that some may be absent, and otherwise by their order.
fn identities(runs: &[Run], listed: &[Test]) -> Vec<String> {
    let mut known: HashMap<(&str, &str), Option<&str>> = HashMap::new();
    for Test { name, selector, .. } in listed {
        let test = name.rsplit_once('#').unwrap_or_default().0;
        known.entry((test, selector)).and_modify(|it| *it = None).or_insert(Some(name));
    }
    let by_name = |run: &Run| known.get(&(&*run.test, &*run.name)).copied().flatten();
    let varying = runs.iter().filter(|run| by_name(run).is_none());
    let varying: HashSet<&str> = varying.map(|run| &*run.test).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let identities = runs.iter().map(|run| {
        let number = counts.entry(&run.test).and_modify(|count| *count += 1).or_insert(1);
        let known = by_name(run).filter(|_| !varying.contains(&*run.test));
        known.map_or_else(|| format!("{}#{number}", run.test), str::to_owned)
    });
    identities.collect()
}
