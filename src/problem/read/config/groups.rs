//! The `[[group]]` tables, and the `input_format` that their `bounds` narrow.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use toml::{Spanned, Value};

use super::keys::{Config, GroupKeys, RecipeKeys};
use crate::input::format::Declared;
use crate::input::format::generate::Series;
use crate::problem::names::{find_circle, misspelt_placeholder, unknown_name};
use crate::problem::read::document::Document;
use crate::problem::read::resolve::{GroupRule, Resolver};
use crate::problem::read::walk::is_ignored;
use crate::problem::{Case, Generator, Group, IdPattern, Problem, Recipe, parse_command};

const MOST_GROUPS: usize = 1000;
const MOST_POINTS: f64 = 1e9;
const MOST_CASES: i64 = 200_000;

/// Also tells `resolver` which cases each group has, and their settings.
pub fn read(
    document: &Document,
    tables: &[GroupKeys],
    problem: &Problem,
    resolver: &mut Resolver,
) -> Result<Vec<Group>> {
    if let Some(excess) = tables.get(MOST_GROUPS) {
        return Err(document.fault(
            &excess.name,
            &format!("a problem has at most {MOST_GROUPS} groups; merge some"),
        ));
    }
    let mut names = HashSet::new();
    if let Some(repeated) = tables.iter().find(|keys| !names.insert(keys.name.get_ref())) {
        return Err(document.fault(
            &repeated.name,
            "an earlier group has this name; merge the two, or rename one",
        ));
    }
    check_requirements(document, tables, problem)?;
    tables.iter().map(|keys| group(document, keys, problem, resolver)).collect()
}

/// A problem's own groups replace those of its set, which must not show by accident the cases that
/// the set hides. `problem` has its cases.
pub fn check_set_secrets(
    set: &Document,
    of_set: &[GroupKeys],
    own: &[GroupKeys],
    problem: &Problem,
) -> Result<()> {
    for keys in of_set.iter().filter(|keys| keys.hidden == Some(true) && !own.is_empty()) {
        let name = keys.name.get_ref();
        if own.iter().any(|own| own.name.get_ref() == name && own.hidden.is_some()) {
            continue;
        }
        let patterns =
            Vec::from_iter(keys.cases.iter().flat_map(|it| IdPattern::new(it.get_ref())));
        let belongs = |case: &&Case| {
            case.groups().any(|it| it == name) || patterns.iter().any(|it| it.matches(&case.id))
        };
        let cases = problem.cases().unwrap_or_default();
        if let Some(case) = cases.iter().filter(belongs).find(|case| !case.settings.hidden) {
            let cure = format!(
                "the groups of {} replace these, and would show {}; give it a group `{name}` with `hidden = true`, or with `hidden = false`",
                problem.name, case.id
            );
            return Err(set.fault(&keys.name, &cure));
        }
    }
    Ok(())
}

fn group(
    document: &Document,
    keys: &GroupKeys,
    problem: &Problem,
    resolver: &mut Resolver,
) -> Result<Group> {
    let points = |&points: &f64| {
        (0.0..=MOST_POINTS)
            .contains(&points)
            .then_some(points)
            .ok_or("points are a number from 0 to 1e9")
    };
    let name = document.check(&keys.name, |name| folder_name(name))?;
    let mut stated = keys.case_keys().over(document, resolver.stated())?;
    stated.hidden = keys.hidden.unwrap_or_default();
    let pattern = |text: &Spanned<String>| {
        Ok((document.check(text, |text| IdPattern::new(text))?, document.place(text.span().start)))
    };
    let patterns: Vec<_> = keys.cases.iter().map(pattern).collect::<Result<_>>()?;
    let cases = patterns.iter().map(|(pattern, _)| pattern.clone()).collect();
    let settings = resolver.add_group(GroupRule { name: name.clone(), patterns, stated })?;
    let from_format = problem.roles.format.as_ref().map(|declared| Generator::Format {
        series: Arc::new(Series::new(Arc::clone(declared.of(&name)))),
        group: name.clone(),
    });
    Ok(Group {
        name,
        points: document.check_some(&keys.points, points)?,
        scoring: keys.scoring.unwrap_or_default(),
        requires: keys.requires.iter().map(|name| name.get_ref().clone()).collect(),
        cases,
        settings,
        tests: None,
        generate: keys
            .generate
            .iter()
            .map(|keys| recipe(document, keys, problem, from_format.as_ref()))
            .collect::<Result<_>>()?,
    })
}

fn folder_name(name: &str) -> Result<String, &'static str> {
    if name.is_empty() || name.contains(['/', '\\']) || name.contains(char::is_control) {
        Err("a group's name is that of one folder directly in the case folder, with no slash")
    } else if is_ignored(name.as_ref()) {
        Err("a folder with this name is skipped as hidden or temporary; choose another")
    } else {
        Ok(name.to_owned())
    }
}

fn check_requirements(document: &Document, tables: &[GroupKeys], problem: &Problem) -> Result<()> {
    let by_name: HashMap<&str, &GroupKeys> =
        tables.iter().map(|keys| (keys.name.get_ref().as_str(), keys)).collect();
    let names: Vec<&str> = tables.iter().map(|keys| keys.name.get_ref().as_str()).collect();
    for required in tables.iter().flat_map(|keys| &keys.requires) {
        let name = required.get_ref();
        let is_folder = || folder_name(name).is_ok() && problem.cases_dir.join(name).is_dir();
        if !by_name.contains_key(name.as_str()) && !is_folder() {
            return Err(document.fault(required, &unknown_name("group", name, &names)));
        }
    }
    let required = |name: &str| {
        let required = by_name.get(name).into_iter().flat_map(|keys| &keys.requires);
        required.map(|name| (name.get_ref().as_str(), name)).collect()
    };
    match find_circle(&names, &required) {
        Some(required) => Err(document
            .fault(required, "groups cannot require each other in a circle; remove this one")),
        None => Ok(()),
    }
}

fn recipe(
    document: &Document,
    entry: &Spanned<RecipeKeys>,
    problem: &Problem,
    from_format: Option<&Generator>,
) -> Result<Recipe> {
    let mut keys = entry.get_ref().clone();
    let whole_number = |count: &Value| {
        let count = count.as_integer().filter(|count| (1..=MOST_CASES).contains(count));
        count
            .map(|count| count as usize)
            .ok_or_else(|| format!("`count` is a whole number from 1 to {MOST_CASES}"))
    };
    let count = keys.remove("count").map_or(Ok(1), |count| document.check(&count, whole_number))?;
    if let Some(generator) = from_format.filter(|_| keys.is_empty()) {
        return Ok(Recipe { count, generator: generator.clone() });
    }
    let generator = match (keys.remove("run"), &problem.roles.recipes) {
        (None, Some(recipes)) => {
            let options =
                keys.iter().map(|(key, value)| (key.clone(), value.get_ref().clone())).collect();
            let generator = recipes.generator(&options).map_err(|message| {
                let blamed = message.split('`').nth(1).and_then(|key| keys.get(key));
                document.fault_at(blamed.map_or(entry.span(), Spanned::span), &message)
            })?;
            Generator::Builtin(generator, options)
        }
        (run, _) => {
            if let Some((key, value)) = keys.first_key_value() {
                return Err(document.fault(value, &unknown_name("key", key, &["run", "count"])));
            }
            let run = run.ok_or_else(|| {
                document.fault(entry, "name the generator, like run = \"gen.py {seed}\", or declare an `input_format`")
            })?;
            let command = |run: &Value| {
                let text = run.as_str().ok_or("write the command as one string")?;
                misspelt_placeholder(text, &["seed", "index"])
                    .map_or_else(|| parse_command(text, document.folder_for(text)), Err)
            };
            let (source, args) = document.check(&run, command)?;
            Generator::Program { source, args }
        }
    };
    Ok(Recipe { count, generator })
}

pub fn read_format(document: &Document, config: &Config) -> Result<Option<Arc<Declared>>> {
    let Some(text) = &config.input_format else { return Ok(None) };
    if config.builtin.is_some() {
        return Err(document
            .fault(text, "a built-in problem has its own inputs; remove this, or `builtin`"));
    }
    let declared = Declared::parse(text.get_ref()).map_err(|error| {
        let (line, column) = error.place(text.get_ref());
        let at = document.within(text, error.at);
        let message =
            format!("{} (line {line}, column {column} of the input format)", error.message);
        document.fault_at(at..at + 1, &message)
    })?;
    Ok(Some(Arc::new(declared)))
}

pub fn read_bounds(document: &Document, groups: &[GroupKeys], problem: &mut Problem) -> Result<()> {
    for (group, table) in groups.iter().filter_map(|keys| Some((&keys.name, keys.bounds.as_ref()?)))
    {
        let Some(declared) = &mut problem.roles.format else {
            return Err(document.fault(
                table,
                "`bounds` narrow an `input_format`; add one at the top of the file",
            ));
        };
        let range = |value: &Value| match value {
            Value::String(range) => Ok(range.clone()),
            Value::Integer(only) => Ok(only.to_string()),
            _ => Err("write the range as text, like \"2..100\""),
        };
        let values: Vec<&Spanned<Value>> = table.get_ref().values().collect();
        let bounds = table
            .get_ref()
            .iter()
            .map(|(name, value)| Ok((name.as_str(), document.check(value, range)?)));
        let bounds: Vec<_> = bounds.collect::<Result<_>>()?;
        Arc::make_mut(declared).narrow(group.get_ref(), &bounds).map_err(|(index, message)| {
            document.fault_at(index.map_or(table.span(), |index| values[index].span()), &message)
        })?;
        let mut written = Vec::from_iter(values.iter().map(|value| value.span().start).zip(bounds));
        written.sort();
        let written = written.into_iter().map(|(_, (field, range))| (field.to_owned(), range));
        problem.about.bounds.insert(group.get_ref().clone(), written.collect());
    }
    Ok(())
}
