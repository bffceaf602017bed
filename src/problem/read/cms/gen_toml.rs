//! The tests and subtasks of task-maker's `gen/gen.toml`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::plan::{self, Call, INPUT_PATH, MOST_SUBTASKS, Plan, Subtask, Test};
use crate::base::reachable;
use crate::problem::GROUP_PLACEHOLDER;

/// The tests are numbered in the order in which their tables are written, which the spans give.
#[derive(Deserialize)]
struct Tables {
    #[serde(default)]
    group: BTreeMap<Spanned<String>, Table>,
    subtask: BTreeMap<Spanned<String>, Table>,
}

fn in_order(tables: BTreeMap<Spanned<String>, Table>) -> Vec<(String, Table)> {
    let mut all = Vec::from_iter(tables);
    all.sort_by_key(|(name, _)| name.span().start);
    all.into_iter().map(|(name, table)| (name.into_inner(), table)).collect()
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn list<'a>(table: &'a Table, key: &str) -> Result<&'a [Value]> {
    let list = table.get(key).map(|it| it.as_array().with_context(|| format!("`{key}` is a list")));
    Ok(list.transpose()?.map_or(&[], Vec::as_slice))
}

/// The keys that hold for one test: its own, then its group's, and then the file's.
struct Scope<'a>(Vec<&'a Table>);

impl Scope<'_> {
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.iter().find_map(|table| table.get(key))
    }

    fn count(&self, key: &str, default: i64) -> Result<i64> {
        let count = self.get(key).map_or(Some(default), Value::as_integer);
        count.with_context(|| format!("`{key}` is a whole number"))
    }

    /// The program that the key `role` names, with `args` filled in for the test `number`.
    fn call(&self, role: &str, args: &Value, number: usize) -> Result<Call> {
        let words: Vec<String> = match args {
            Value::Array(words) => words.iter().map(text_of).collect(),
            other => text_of(other).split_whitespace().map(str::to_owned).collect(),
        };
        let fill = |word: String| match word.strip_prefix('$') {
            None => Ok(word),
            Some("#") => Ok(number.to_string()),
            Some("FILENAME#") => Ok(INPUT_PATH.to_owned()),
            Some("SUBTASK_NAME#") => Ok(GROUP_PLACEHOLDER.to_owned()),
            Some(name) => match self.get(name) {
                // task-maker writes a whole float with no decimals.
                Some(Value::Float(number)) => Ok(number.to_string()),
                Some(value) => Ok(text_of(value)),
                None => bail!("there is no constant `{name}`; define it"),
            },
        };
        let program = Some(format!("gen/{}", self.get(role).map_or(role.to_owned(), text_of)));
        Ok(Call { program, args: words.into_iter().map(fill).collect::<Result<_>>()? })
    }
}

#[derive(Default)]
struct Reader {
    plan: Plan,
    /// By the name of a group or subtask, its own tests and the names that it includes.
    groups: BTreeMap<String, (Vec<usize>, Vec<String>)>,
}

/// `task` is the task's name, which is part of the usual names of its samples.
pub fn read(text: &str, task: &str) -> Result<Plan> {
    let (top, Tables { group, subtask }): (Table, _) = (text.parse()?, toml::from_str(text)?);
    ensure!(subtask.len() <= MOST_SUBTASKS, "a task has at most {MOST_SUBTASKS} subtasks");
    let (mut reader, subtasks) = (Reader::default(), in_order(subtask));
    reader.samples(&top, task)?;
    for (name, table) in in_order(group).iter().chain(&subtasks) {
        reader.group(name, table, &top).with_context(|| format!("in `{name}`"))?;
    }
    let has_dependencies = reader.groups.values().any(|(_, included)| !included.is_empty());
    plan::check_dependent(subtasks.len(), has_dependencies)?;
    for (name, table) in &subtasks {
        let read = reader.subtask(name, table, &top).with_context(|| format!("in `{name}`"))?;
        reader.plan.subtasks.push(read);
    }
    Ok(reader.plan)
}

impl Reader {
    fn add(&mut self, test: Test, groups: &[String]) -> Result<()> {
        let number = self.plan.add(test)?;
        groups.iter().for_each(|name| self.groups.entry(name.clone()).or_default().0.push(number));
        Ok(())
    }

    fn samples(&mut self, top: &Table, task: &str) -> Result<()> {
        let samples = match top.get("samples") {
            Some(Value::Table(table)) => table.clone(),
            count => count.map(|it| ("num".to_owned(), it.clone())).into_iter().collect(),
        };
        let text = |key: &str, default: String| samples.get(key).map_or(default, text_of);
        let group = [text("group_name", "samples".to_owned())];
        let pattern = text("pattern", format!("statement/{task}.input$#.txt"));
        self.groups.entry(group[0].clone()).or_default();
        (0..Scope(vec![&samples]).count("num", 0)?).try_for_each(|index| {
            self.add(Test::Copy(pattern.replace("$#", &index.to_string())), &group)
        })
    }

    fn group(&mut self, name: &str, table: &Table, top: &Table) -> Result<()> {
        let included = list(table, "include")?.iter().map(text_of);
        self.groups.entry(name.to_owned()).or_default().1.extend(included);
        for path in list(table, "copy")? {
            self.add(Test::Copy(text_of(path)), &[name.to_owned()])?;
        }
        for test in list(table, "testcases")? {
            let own = test.as_table().cloned().unwrap_or_default();
            let further = own.get("group_name").map(text_of);
            let groups = Vec::from_iter([name.to_owned()].into_iter().chain(further));
            let (scope, args) = (Scope(vec![&own, table, top]), own.get("args").unwrap_or(test));
            for _ in 0..Scope(vec![&own, table]).count("repeat", 1)? {
                let call = scope.call("generator", args, self.plan.tests.len())?;
                self.add(Test::Run(call), &groups)?;
            }
        }
        Ok(())
    }

    fn subtask(&self, name: &str, table: &Table, top: &Table) -> Result<Subtask> {
        let included = |name: &str| match name {
            "*" => Vec::from_iter(self.groups.keys().map(String::as_str)),
            _ => self.groups.get(name).into_iter().flat_map(|it| &it.1).map(|it| &**it).collect(),
        };
        let mut subtask = Subtask { name: Some(name.to_owned()), ..Subtask::default() };
        for name in reachable([name], included).into_iter().filter(|name| *name != "*") {
            let unknown = || format!("`include` leads to `{name}`, which is no group");
            subtask.tests.extend(&self.groups.get(name).with_context(unknown)?.0);
        }
        let (scope, usual) = (Scope(vec![table, top]), Value::from("$FILENAME# $SUBTASK_NAME#"));
        subtask.validator =
            scope.call("validator", scope.get("validator_args").unwrap_or(&usual), 0)?;
        subtask.points = plan::points(&text_of(table.get("score").context("it has no `score`")?))?;
        Ok(subtask)
    }
}
