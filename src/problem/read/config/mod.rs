//! Reads `judge.toml` into the problem model.

pub mod classroom;
mod groups;
mod keys;
pub mod rubric;
mod submission;
mod unit_tests;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Unit};
use serde::Deserialize;
use toml::value::Offset;
use toml::{Spanned, Value};

use super::cases::{self, CaseSource, Overrides};
use super::checker_keys::interactor;
use super::directives::Directives;
use super::document::Document;
use super::glob::{GlobCases, check_answer_pattern};
use super::pieces::{check_split, has_answer_group};
use super::resolve::Resolver;
use super::walk::PathGlob;
use crate::compare::Extract;
use crate::input::builtin;
use crate::input::roles::Roles;
use crate::problem::names::{misspelt_placeholder, unknown_name};
use crate::problem::{
    Action, Credits, GROUP_PLACEHOLDER, Listing, Missing, Problem, Settings, Statement,
    ValidatorArgs, Verbatim, parse_command,
};
use crate::program::{Languages, Role, Source};
use crate::result::class::{Deadline, YEARS};
use keys::{CasesKeys, Order};

pub use keys::Config;

/// The JSON Schema of `judge.toml`.
#[cfg(test)]
pub fn config_schema() -> schemars::Schema {
    schemars::schema_for!(Config)
}

/// Reads the problem in `root` from its own file, over the defaults of its set. It has at least
/// one of the two.
pub fn read(
    root: &Path,
    own: Option<&Path>,
    set: Option<&Path>,
    overrides: &Overrides,
) -> Result<(Problem, Option<Missing>)> {
    let mut problem = Problem::new(root.to_owned());
    (problem.config_file, problem.set_file) = (own.or(set).map(Into::into), set.map(Into::into));
    problem.about.statements = Statement::find(root, "statement", &["md"]);
    let documents = set.map(|set| Document::read_for(set, root)).into_iter();
    let mut files = Vec::new();
    for document in documents.chain(own.map(Document::read)) {
        let document = document?;
        files.push((parse(&document)?, document));
    }
    let mut stated = Settings::default();
    for (config, document) in &files {
        stated = read_top(document, config, &stated, &mut problem)?;
    }
    // Unit tests are read below, and so need the flag now.
    problem.languages.encoding = overrides.encoding.or(problem.languages.encoding);
    if let Some((config, document)) = files.last().filter(|_| own.is_some()) {
        problem.rubrics = rubric::read(document, &config.rubric)?;
        problem.name = config.name.clone().unwrap_or(problem.name);
    }

    let nearest_first = || files.iter().rev();
    let table = nearest_first().find_map(|(config, file)| Some((config.cases.as_ref()?, file)));
    let source = match table {
        Some((keys, document)) => case_source(document, keys, root, &mut stated)?,
        None => CaseSource::Folder(root.join("cases")),
    };
    problem.cases_dir = source.folder();
    let other = overrides.cases.as_ref().filter(|other| !other.is_folder(&problem.cases_dir));
    if matches!(other.unwrap_or(&source), CaseSource::Glob(_) | CaseSource::Listed { .. }) {
        stated.verbatim = Verbatim::Input;
    }
    // Cases from a flag have answer files, unless they are a glob with no `--answer`.
    if other.is_some_and(|other| !matches!(other, CaseSource::Glob(it) if it.answer.is_none())) {
        stated.answer_lines = None;
    }
    let mut resolver = Resolver::new(stated, &overrides.settings)?;
    resolver.in_group_order = table.is_some_and(|(keys, _)| keys.order == Some(Order::Groups));
    if let Some((keys, document)) = table {
        resolver.directives = Directives::read(document, &keys.directives, root)?;
    }
    problem.settings = resolver.resolved();
    if let Some((config, document)) = nearest_first().find(|(config, _)| !config.group.is_empty()) {
        groups::read_bounds(document, &config.group, &mut problem)?;
        problem.groups = groups::read(document, &config.group, &problem, &mut resolver)?;
        if config.group.iter().any(|keys| keys.tests.is_some()) {
            let known = submission::reference_names(&problem);
            unit_tests::read(document, &config.group, &known, &mut problem)?;
        }
        for keys in &config.group {
            problem.warnings.extend(keys.case_keys().warnings(document)?);
        }
    }
    let list = table.and_then(|(keys, document)| Some((keys.list.as_ref()?, document)));
    if list.is_none() {
        cases::read_own(&mut problem, &source, &resolver);
    }
    unit_tests::add_files(&mut problem)?;
    if let [(of_set, document), (own, _)] = &files[..] {
        groups::check_set_secrets(document, &of_set.group, &own.group, &problem)?;
    }
    let mut missing = None;
    if let Some(other) = other {
        cases::read_other(&mut problem, &source.narrowed_to(other), &mut resolver);
    } else if let Some((key, document)) = list {
        missing = Some(Missing::List(listing(document, key, &mut problem, resolver)?));
    } else if problem.groups.iter().any(|group| group.tests.is_some()) {
        missing = Some(Missing::Tests(Box::new(move |problem, tests| {
            unit_tests::apply_weights(problem, &tests);
            resolver.tests = tests;
            cases::read_own(problem, &source, &resolver);
        })));
    }
    let showing = nearest_first()
        .find_map(|(config, file)| Some((config.show_failing_input.as_ref()?, file)));
    if let Some((key, document)) = showing.filter(|(key, _)| *key.get_ref()) {
        problem.shows_failing_input = problem.roles.format.is_some() && problem.reference.is_some();
        // A set's default is for those of its problems that can use it.
        let is_own =
            own.is_some() && files.last().is_some_and(|(it, _)| it.show_failing_input.is_some());
        if is_own && !problem.shows_failing_input {
            return Err(
                document.fault(key, "this needs an `input_format` and a `reference`; add them")
            );
        }
    }
    submission::apply(&mut problem)?;
    Ok((problem, missing))
}

pub fn parse(document: &Document) -> Result<Config> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<Spanned<i64>>,
    }
    // A later format has keys that this one lacks, so the version is checked before them.
    let Version { format } = document.parse()?;
    if let Some(format) = format.filter(|format| *format.get_ref() != 1) {
        return Err(document.fault(
            &format,
            "this minos reads only `format = 1`; a later format needs a newer minos",
        ));
    }
    let config: Config = document.parse()?;
    match config.format {
        Some(_) => Ok(config),
        None => Err(document
            .fault_at(0..0, "the key `format` is missing; begin the file with `format = 1`")),
    }
}

/// The languages, the deadline and the credits, which are all that a package takes from its set's file.
pub fn for_packages(set: &Path) -> Result<(Languages, Option<Deadline>, Credits)> {
    let document = Document::read(set)?;
    let (config, mut languages) = (parse(&document)?, Languages::default());
    configure(&mut languages, &document, &config)?;
    Ok((languages, read_late(&document, &config)?, credits(&document, &config)?))
}

fn configure(languages: &mut Languages, document: &Document, config: &Config) -> Result<()> {
    let encoding = document.check_some(&config.encoding, |label| label.parse())?;
    languages.encoding = encoding.or(languages.encoding);
    config.language.iter().try_for_each(|(name, language)| {
        document.check(name, |name| languages.configure(name, language.clone()))
    })
}

/// Lays the keys at the top of one file over `problem`, and returns its settings over `below`.
fn read_top(
    document: &Document,
    config: &Config,
    below: &Settings,
    problem: &mut Problem,
) -> Result<Settings> {
    let mut settings = config.case_keys().over(document, below)?;
    let command = settings.invocation.command.take().map(Source::Command);
    problem.command = command.or(problem.command.take());
    problem.warnings.extend(config.case_keys().warnings(document)?);
    if let Some(keys) = &config.interactor {
        settings.interactor =
            Some(interactor(document, &keys.program, keys.protocol, &keys.passes)?);
    }
    problem.seed = config.seed.or(problem.seed);
    let entry = config.submission.as_ref().and_then(|keys| keys.entry.clone());
    problem.entry = entry.or(problem.entry.take());
    problem.late = read_late(document, config)?.or(problem.late.take());
    problem.allow_read.extend(config.allow_read.iter().map(|path| document.path_to(path)));
    if let Some(statement) = &config.statement {
        problem.about.statements = Statement::with_translations(document.path_to(statement));
    }
    problem.about.credits = credits(document, config)?.or(problem.about.credits.clone());
    read_programs(document, config, problem)?;
    if let Some((source, args)) =
        document.check_some(&config.validator, |text| validator(text, document))?
    {
        problem.validators = vec![source];
        settings.validator_args = ValidatorArgs { for_all: args, ..Default::default() }.into();
    }
    if !config.solution.is_empty() {
        let solutions =
            config.solution.iter().map(|keys| submission::read_solutions(document, keys));
        problem.solutions = solutions.collect::<Result<_>>()?;
    }
    configure(&mut problem.languages, document, config)?;
    config.submission.iter().try_for_each(|keys| submission::read(document, keys, problem))?;
    Ok(settings)
}

fn credits(document: &Document, config: &Config) -> Result<Credits> {
    let authors = document.check_some(&config.author, |value| {
        let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let names = names.iter().map(|name| name.as_str().map(str::to_owned));
        names.collect::<Option<Vec<_>>>().ok_or("write a name in quotes, or a list of names")
    })?;
    let (source, license) = (config.source.clone(), config.license.clone());
    Ok(Credits { authors: authors.unwrap_or_default(), source, license })
}

fn read_programs(document: &Document, config: &Config, problem: &mut Problem) -> Result<()> {
    let program = |key| document.check_some(key, |text: &String| whole_program(text, document));
    if let Some(format) = groups::read_format(document, config)? {
        problem.roles = Roles { format: Some(format), ..Roles::default() };
    }
    let builtin = document.check_some(&config.builtin, |name| find_builtin(name))?;
    if let Some(solver) = builtin.as_ref().and_then(|roles| roles.solver.as_ref()) {
        let minos = std::env::current_exe().context("cannot find the minos executable")?;
        let args = solver.reference_args().iter().map(Into::into);
        problem.reference = Some(Source::Command([minos.into()].into_iter().chain(args).collect()));
    }
    if let Some(roles) = builtin {
        problem.roles = roles;
    }
    problem.reference = program(&config.reference)?.or(problem.reference.take());
    Ok(())
}

fn find_builtin(name: &str) -> Result<Roles, String> {
    let found = builtin::ALL.iter().find(|(own, _)| *own == name).map(|(_, roles)| roles.clone());
    let names = Vec::from_iter(builtin::ALL.iter().map(|(name, _)| *name));
    found.ok_or_else(|| unknown_name("built-in problem", name, &names))
}

/// A program that is given no further arguments. Its file need not exist until it is run, so
/// that a copy for students can leave it out.
fn whole_program(text: &str, document: &Document) -> Result<Source, String> {
    match parse_command(text, document.folder_for(text))? {
        (Source::Command(words), args) => Ok(Source::Command(
            words.words.into_iter().chain(args.into_iter().map(Into::into)).collect(),
        )),
        (source, args) if args.is_empty() => Ok(source),
        (Source::Path { path, .. }, _) if path.exists() => {
            Err("this program takes no arguments; give only its path".to_owned())
        }
        _ => Ok(Source::path(document.path_to(text))),
    }
}

/// As with [`whole_program`], its file need not exist.
fn validator(text: &str, document: &Document) -> Result<(Source, Vec<String>), String> {
    if let Some(misspelt) = misspelt_placeholder(text, &["group"]) {
        return Err(misspelt);
    }
    let (source, args) = parse_command(text, document.folder_for(text))?;
    match source {
        Source::Command(words) if words.iter().any(|word| word == GROUP_PLACEHOLDER) => {
            Err("put {group} after the last file that this command names".to_owned())
        }
        source => Ok((source, args)),
    }
}

/// The program of `cases.list`, and how what it prints becomes the problem's cases.
fn listing(
    document: &Document,
    key: &Spanned<String>,
    problem: &mut Problem,
    resolver: Resolver,
) -> Result<Listing> {
    if problem.groups.iter().any(|group| group.tests.is_some()) {
        return Err(document.fault(key, "a problem with unit tests cannot also list its cases"));
    }
    let folder = document.folder_for(key.get_ref());
    let (source, args) = document.check(key, |text| parse_command(text, folder))?;
    let why = "`cases.list` gives the cases; write their answers with `minos judge --bless`";
    problem.policy.refuse(Action::Generate, why);
    let mut named = problem.files_of(&source);
    named.extend(args.iter().map(|arg| folder.join(arg)).filter(|path| path.is_file()));
    let place = document.place(key.span().start);
    let printer = format!("{place}: the output of `{}`", key.get_ref());
    let add = move |problem: &mut Problem, printed| {
        let root = problem.root.clone();
        cases::read_own(problem, &CaseSource::Listed { root, printed, source: printer }, &resolver);
        // What the list is made from holds the answers, unless it is an input or the tool itself.
        let cases = problem.cases().unwrap_or_default();
        let own = cases.iter().filter_map(|case| case.settings.invocation.command.clone());
        let commands: HashSet<_> =
            own.map(Source::Command).chain(problem.command.clone()).collect();
        let tools = commands.iter().flat_map(|it| it.origins(&problem.languages, Role::Submission));
        let needed: HashSet<_> = tools
            .chain(cases.iter().map(|it| it.input().into()))
            .flat_map(|it| it.canonicalize())
            .collect();
        named.retain(|file| file.canonicalize().is_ok_and(|real| !needed.contains(&real)));
        problem.policy.private.extend(named);
    };
    Ok(Listing { source, args, place, add: Box::new(add) })
}

fn case_source(
    document: &Document,
    keys: &CasesKeys,
    root: &Path,
    settings: &mut Settings,
) -> Result<CaseSource> {
    settings.answer_lines = document.check_some(&keys.answer_lines, |regex| Extract::new(regex))?;
    if keys.list.is_some() {
        if let Some(key) =
            [&keys.input, &keys.dir, &keys.answer, &keys.split].into_iter().flatten().next()
        {
            return Err(document.fault(key, "`list` says what the cases are; remove it, or this"));
        }
        return Ok(CaseSource::Listed {
            root: root.to_owned(),
            printed: Vec::new(),
            source: String::new(),
        });
    }
    let Some(input) = &keys.input else {
        if let Some(key) =
            [&keys.answer, &keys.answer_lines, &keys.split].into_iter().flatten().next()
        {
            return Err(document.fault(key, "this goes with a glob, like input = \"tests/*.src\""));
        }
        let folder = keys.dir.as_ref().map_or("cases", |dir| dir.get_ref());
        return Ok(CaseSource::Folder(root.join(folder).components().collect()));
    };
    if let Some(dir) = &keys.dir {
        return Err(document.fault(dir, "`input` says where the cases are; remove it, or this"));
    }
    if let Some(answer) = keys.answer.as_ref().filter(|_| keys.answer_lines.is_some()) {
        return Err(document.fault(answer, "`answer_lines` gives the answer; remove it, or this"));
    }
    let split = document.check_some(&keys.split, |regex| check_split(regex))?;
    if let Some(key) = keys.answer.as_ref().or(keys.answer_lines.as_ref())
        && split.as_ref().is_some_and(has_answer_group)
    {
        return Err(document.fault(key, "`split` captures the answer; remove its group, or this"));
    }
    Ok(CaseSource::Glob(Box::new(GlobCases {
        split,
        inputs: document.check(input, |glob| PathGlob::new(glob, root))?,
        answer: document.check_some(&keys.answer, |pattern| check_answer_pattern(pattern))?,
        place: document.place(input.span().start),
        answer_place: document.place(keys.answer.as_ref().unwrap_or(input).span().start),
    })))
}

const LONGEST_GRACE: f64 = 365.0 * 86_400.0;

fn read_late(document: &Document, config: &Config) -> Result<Option<Deadline>> {
    let Some(keys) = &config.late else { return Ok(None) };
    let zone = document.check_some(&keys.zone, |name| zone(name))?;
    Ok(Some(Deadline {
        due: document.check(&keys.due, |value| due(value, zone.as_ref()))?,
        per_day: document.check(&keys.per_day, share)?,
        zone: zone.as_ref().and_then(TimeZone::iana_name).map(str::to_owned),
        grace: document.check_some(&keys.grace, grace)?.unwrap_or(0),
    }))
}

fn zone(name: &str) -> Result<TimeZone, &'static str> {
    let zone = TimeZone::get(name.trim()).ok().filter(|zone| zone.iana_name().is_some());
    zone.ok_or("this is no time zone; write one of the IANA names, such as \"Europe/Berlin\"")
}

/// A date with no time is due at its end.
fn due(value: &Value, zone: Option<&TimeZone>) -> Result<String, &'static str> {
    const UNREADABLE: &str = "this is no date; write it as 2026-03-01T23:59:00";
    let due = match value {
        Value::Datetime(due) => *due,
        Value::String(text) => text.trim().parse().map_err(|_| UNREADABLE)?,
        _ => return Err(UNREADABLE),
    };
    let time = due.time.map_or("23:59:59".to_owned(), |time| time.to_string());
    let civil = format!("{}T{time}", due.date.ok_or(UNREADABLE)?).parse::<DateTime>().ok();
    let civil = civil.filter(|civil| YEARS.contains(&civil.year())).ok_or(UNREADABLE)?;
    match due.offset {
        Some(Offset::Custom { minutes }) if minutes.abs() > 14 * 60 => Err(UNREADABLE),
        Some(offset) => Ok(format!("{civil}{offset}")),
        None if zone.is_some_and(|zone| zone.to_ambiguous_timestamp(civil).is_ambiguous()) => {
            Err("the zone's clocks skip this time or show it twice; add its offset, such as +02:00")
        }
        None => Ok(civil.to_string()),
    }
}

/// The grace period in seconds.
fn grace(value: &Value) -> Result<u32, &'static str> {
    let span = value.as_str().and_then(|text| text.trim().parse::<Span>().ok());
    let seconds =
        span.and_then(|it| it.total((Unit::Second, SpanRelativeTo::days_are_24_hours())).ok());
    let seconds = seconds.filter(|seconds| (0.0..=LONGEST_GRACE).contains(seconds));
    let seconds =
        seconds.ok_or("write a length of time with its unit, such as \"15m\" or \"2h\"")?;
    Ok(seconds.ceil() as u32)
}

fn share(per_day: &Value) -> Result<f64, &'static str> {
    let percent = per_day.as_str().and_then(|text| text.trim().strip_suffix('%'));
    let percent = percent.and_then(|number| number.trim().parse::<f64>().ok());
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    let percent = percent.ok_or("write a share from \"0%\" to \"100%\", such as \"10%\"")?;
    Ok(percent / 100.0)
}
