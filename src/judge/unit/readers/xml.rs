//! Reads the JUnit XML that a test command wrote.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex_lite::Captures;
use roxmltree::{Document, Node, ParsingOptions};

use super::{Reader, Said};
use crate::base::text;
use crate::base::units::MIB;
use crate::judge::unit::pass::{Ending, Pass};
use crate::judge::workspace;
use crate::program::pattern::regex;
use crate::program::unit::Test;
use crate::result::Verdict;
use crate::runner::Cell;

/// This limits all the files of a report together.
const LARGEST: u64 = 32 * MIB;
/// What `status` or `result` says of a test that ran and has no fault.
const PASSES: [&str; 7] = ["", "run", "pass", "passed", "completed", "success", "ok"];
const FAILURES: [&str; 5] = ["fail", "failed", "failure", "error", "timeout"];

regex!(CHARACTER = "&#(x?)([0-9a-fA-F]+);");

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
    /// The report is a file or a folder of `.xml` files.
    fn read(&self, Said { orders, cell, .. }: &Said, pass: &mut Pass) -> Result<()> {
        let report =
            orders.staged.report.as_deref().unwrap_or_default().replace("{key}", orders.key);
        let mut runs = Vec::new();
        for (name, xml) in files(cell, Path::new(&report)) {
            match xml.and_then(|xml| add(&xml, &mut runs)) {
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

/// The text of each file of the report that is not empty.
fn files(cell: &Cell, report: &Path) -> Vec<(PathBuf, Result<String, String>)> {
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

fn add(xml: &str, runs: &mut Vec<Run>) -> Result<(), String> {
    // Some writers pass on colour codes and other characters that XML forbids, raw or escaped.
    let is_legal = |c: char| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    let xml = xml.replace(|c| !is_legal(c), " ");
    let xml = CHARACTER.replace_all(xml.trim_start(), |found: &Captures| {
        let code = u32::from_str_radix(&found[2], if found[1].is_empty() { 10 } else { 16 });
        let is_kept = code.ok().and_then(char::from_u32).is_some_and(is_legal);
        if is_kept { found[0].to_owned() } else { " ".to_owned() }
    });
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&xml, options).map_err(|why| why.to_string())?;
    for case in below(document.root(), "testcase") {
        let (name, class) = (attribute(case, "name"), attribute(case, "classname"));
        let function = name.split('[').next().unwrap_or_default();
        let suites = case.ancestors().filter(|node| node.has_tag_name("testsuite"));
        let suites = Vec::from_iter(suites.map(|suite| attribute(suite, "name"))).join("|");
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
