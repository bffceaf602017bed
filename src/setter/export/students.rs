//! Writes the copy of a problem or set that students may have: nothing hidden, and no solution.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, Tag};
use toml::{Table, Value};
use walkdir::DirEntry;

use super::checks::require_planned;
use super::parts::{self, files_of};
use super::staging::{for_each, write_whole};
use crate::base::files::{self, shown};
use crate::base::text;
use crate::base::units::MIB;
use crate::judge::Judge;
use crate::problem::{self, Case, Filter, IdPattern, Problem, Problems};
use crate::runner::Runner;
use crate::setter::statement::{Reachable, markdown};

/// The keys that name the teacher's programs, or say how the hidden cases are made or work is marked.
const PRIVATE_KEYS: [&str; 10] = [
    "reference",
    "command",
    "validator",
    "solution",
    "seed",
    "input_format",
    "generate",
    "bounds",
    "show_failing_input",
    "rubric",
];

/// Writes a folder, or a zip if `out` ends so, and returns warnings.
pub fn write(problems: &Problems, runner: &Runner, out: &Path) -> Result<Vec<String>> {
    let root = parts::root_of(problems);
    let (mut paths, mut groups) = (BTreeSet::new(), BTreeMap::<_, HashSet<String>>::new());
    let (mut names, mut ids) = (Vec::new(), Vec::new());
    let warnings = for_each(problems, |_, problem, warnings| {
        let open = visible(problem, warnings)?;
        paths.extend(open_files(&Judge::new(problem, runner, &[])?, &open, &root, warnings)?);
        for config in problem.config_file.iter().chain(&problem.set_file) {
            let shown = open.iter().flat_map(Case::groups).map(str::to_owned);
            groups.entry(config.as_path()).or_default().extend(shown);
        }
        names.push(parts::place(&problem.root, &root)?);
        ids.extend(open.into_iter().map(|case| case.id));
        Ok(())
    })?;

    write_whole(out, |staging| {
        let target = |path: &Path| -> Result<PathBuf> {
            let target = staging.join(path);
            files::create_folder(target.parent().unwrap_or(&target))?;
            Ok(target)
        };
        for path in paths.iter().filter(|path| !groups.contains_key(path.as_path())) {
            let target = target(&parts::place(path, &root)?)?;
            if path.is_dir() {
                fs::create_dir_all(target)
            } else {
                fs::copy(path, target).map(drop)
            }
            .with_context(|| format!("cannot copy {}", shown(path)))?;
        }
        for (config, groups) in &groups {
            let table = public(parts::read_config(config, &names)?, groups, &ids);
            let place = parts::place(config, &root)?.with_file_name("judge.toml");
            files::write(&target(&place)?, table.to_string())?;
        }
        Ok(warnings)
    })
}

fn visible(problem: &Problem, warnings: &mut Vec<String>) -> Result<Vec<Case>> {
    ensure!(
        !problem.policy.owns_folder,
        "this export needs a judge.toml; of a package, hand out its statement and data/sample"
    );
    let mut cases = problem::select(problem, &Filter::default(), |it| warnings.push(it.into()))?;
    require_planned(problem, |case| !case.settings.hidden)?;
    if cases.iter().all(|case| !case.settings.hidden) {
        warnings.push(format!(
            "no group of {} has `hidden = true`, so students get every case",
            problem.name
        ));
    }
    // A file that holds a hidden test stays behind, with its visible ones.
    cases.retain(|case| !case.settings.hidden);
    ensure!(!cases.is_empty(), "every case is hidden; add a group without `hidden = true`");
    let (behind, cases): (Vec<_>, Vec<_>) = cases
        .into_iter()
        .partition(|case| case.unit_test().is_some_and(|it| it.tests.holds_secrets));
    if !behind.is_empty() {
        let why = format!(
            "left out {}, whose file also has hidden tests; give those a file of their own",
            text::some_of(&Vec::from_iter(behind.into_iter().map(|case| case.id)))
        );
        ensure!(!cases.is_empty(), why);
        warnings.push(why);
    }
    problem::require_answers(&cases)?;
    Ok(cases)
}

/// Each file and folder that judging `open` needs, and the statement with its pictures.
fn open_files(
    judge: &Judge,
    open: &[Case],
    root: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let problem = judge.problem;
    let tools = open.iter().flat_map(|case| case.settings.referees()).map(|it| &it.source);
    let tools = HashSet::<_>::from_iter(tools);
    let referees: BTreeSet<PathBuf> = tools.iter().flat_map(|it| files_of(it, root)).collect();
    let real = |path: &Path| path.canonicalize().ok();
    let of_open: HashSet<&Path> = open.iter().flat_map(Case::files).collect();
    // Secrets are known by their real paths, since a link or a copied folder may lead to them.
    let hidden = problem.cases()?.iter().flat_map(Case::files).filter(|it| !of_open.contains(it));
    // A folder that hidden cases get may hold what visible ones get too.
    let hidden =
        hidden.filter(|path| !path.is_dir() || !of_open.iter().any(|it| it.starts_with(path)));
    let programs = problem.own_programs().flat_map(|source| files_of(source, root));
    let programs = Vec::from_iter(programs.filter(|path| !referees.contains(path)));
    let secrets: HashSet<PathBuf> =
        hidden.chain(programs.iter().map(|it| &**it)).filter_map(real).collect();
    let data: HashSet<&Path> = open.iter().flat_map(Case::data_files).collect();

    let mut wanted: BTreeSet<PathBuf> =
        referees.iter().chain(&problem.assignment.driver).cloned().collect();
    for tool in tools {
        wanted.extend(parts::below(root, parts::helpers(judge, tool, open, root, true)?)?);
    }
    let is_within = |path: &&PathBuf| path.starts_with(root) && !problem.root.starts_with(path);
    wanted.extend(problem.allow_read.iter().filter(is_within).cloned());
    let files = Reachable::of(problem)?;
    wanted.extend(problem.about.statements.iter().flat_map(|it| with_pictures(&it.path, &files)));
    let mut all = copied_files(judge, open, warnings)?;
    for path in &wanted {
        let is_own = |it: &DirEntry| it.depth() == 0 || !text::is_junk(it.file_name());
        all.extend(problem::walk(path, path, is_own)?.into_iter().map(|(path, _)| path));
    }
    for case in open {
        let tests = case.unit_test().into_iter().flat_map(|test| test.tests.origins.values());
        all.extend(
            case.data_files()
                .map(PathBuf::from)
                .chain(case.settings_file.iter().chain(tests).cloned()),
        );
    }

    let is_secret = |path: &PathBuf| {
        !data.contains(&**path)
            && real(path).is_some_and(|it| it.ancestors().any(|it| secrets.contains(it)))
    };
    let (left_out, kept): (Vec<_>, Vec<_>) = all.into_iter().partition(is_secret);
    let left_out = Vec::from_iter(left_out.iter().filter(|it| it.is_file()).map(|it| shown(it)));
    if !left_out.is_empty() {
        warnings.push(format!(
            "left out {}, as hidden or a program of yours; a visible case or its checker uses that, so try the copy",
            text::some_of(&left_out)
        ));
    }
    if !referees.is_empty() {
        let names = text::some_of(&Vec::from_iter(referees.iter().map(|path| shown(path))));
        warnings.push(format!("judging needs {names}; check that this gives no solution away"));
    }
    Ok(kept)
}

/// What `files` gives the visible cases, less what only hidden cases use.
fn copied_files(
    judge: &Judge,
    open: &[Case],
    warnings: &mut Vec<String>,
) -> Result<BTreeSet<PathBuf>> {
    let (mut copied, mut lists) = (BTreeSet::new(), HashSet::new());
    for case in open
        .iter()
        .filter(|case| lists.insert((&case.settings.invocation.files, !case.checks_output())))
    {
        let mut copies = judge.copies(&case.settings)?;
        // Unit tests have taken their share of the files already.
        copies.retain(|(path, _)| case.checks_output() || path.is_dir());
        copied.extend(copies.into_iter().map(|(path, _)| path));
    }
    if judge.hidden_files().is_none() {
        let hidden = judge.problem.cases()?.iter().filter(|case| case.settings.hidden);
        let named = &named_by(hidden, &copied) - &named_by(open.iter(), &copied);
        copied.retain(|path| !named.contains(path));
        let named = text::some_of(&Vec::from_iter(named.iter().map(|path| shown(path))));
        let done = if named.is_empty() { named } else { format!(", and left out only {named}") };
        warnings.push(format!(
            "with no run of a reference to watch, minos cannot see which of `files` only hidden cases use{done}; \
             list those in the hidden group's own `files`"
        ));
    }
    Ok(copied)
}

/// Those of `files` whose names are words in the arguments or the inputs of `cases`.
fn named_by<'a>(
    cases: impl Iterator<Item = &'a Case>,
    files: &BTreeSet<PathBuf>,
) -> BTreeSet<PathBuf> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for file in files.iter().filter(|file| file.is_file()) {
        by_name.entry(file.file_name().unwrap_or_default()).or_default().push(file);
    }
    let mut named = BTreeSet::new();
    for case in cases {
        let input = text::read(case.input(), MIB).unwrap_or_default();
        let texts = case.settings.invocation.args.iter().chain([&input]);
        let words =
            texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "/=,:\"'".contains(c)));
        named.extend(
            words
                .filter_map(|word| by_name.get(OsStr::new(word)))
                .flatten()
                .map(|it| it.to_path_buf()),
        );
    }
    named
}

fn with_pictures(statement: &Path, files: &Reachable) -> Vec<PathBuf> {
    let source = text::read(statement, 4 * MIB).unwrap_or_default();
    let picture = |(event, _)| match event {
        Event::Start(Tag::Image { dest_url, .. }) => files.picture(statement, &dest_url).ok(),
        _ => None,
    };
    let pictures = markdown::parse(&source).into_iter().filter_map(picture);
    pictures.map(|it| statement.with_file_name(it.name)).chain([statement.to_owned()]).collect()
}

/// A `judge.toml` with only these groups and cases, and without what is the teacher's alone.
fn public(mut config: Table, groups: &HashSet<String>, ids: &[String]) -> Table {
    let finds_a_case = |pattern: &Value| {
        let pattern = pattern.as_str().and_then(|text| IdPattern::new(text).ok());
        pattern.is_some_and(|pattern| ids.iter().any(|id| pattern.matches(id)))
    };
    let is_kept = |name: &Value| name.as_str().is_some_and(|name| groups.contains(name));
    config.retain(|key, _| !PRIVATE_KEYS.contains(&key));
    if let Some(Value::Array(tables)) = config.get_mut("group") {
        tables.retain(|group| {
            group.get("name").is_some_and(is_kept) && group.get("hidden") != Some(&true.into())
        });
        for group in tables.iter_mut().filter_map(Value::as_table_mut) {
            group.retain(|key, _| !PRIVATE_KEYS.contains(&key));
            if let Some(Value::Array(required)) = group.get_mut("requires") {
                required.retain(is_kept);
            }
            if let Some(Value::Array(patterns)) = group.get_mut("cases") {
                patterns.retain(finds_a_case);
            }
        }
    }
    config
}
