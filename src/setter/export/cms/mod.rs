//! Writes a problem as a CMS task in the `italy_yaml` layout, and a set as a contest of such tasks.
//!
//! `subtasks` finds the score type that gives the same scores, `referee` makes the one executable that
//! CMS takes as a checker or manager, and `sources` writes the graders and the known solutions.

mod draft;
mod referee;
mod sources;
mod subtasks;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::checks;
use super::staging::{Staging, answer_of, for_each, input_of, short_names, write_whole};
use crate::base::units::MIB;
use crate::judge::Judge;
use crate::problem::cms::{CONTEST_FILE, EXPECTED, SUBTASK_NAMES, statement_languages};
use crate::problem::{Problems, Protocol};
use crate::runner::Runner;
use crate::setter::statement::{self, Format, Medium};
use draft::{Draft, plain_name};
use sources::Graders;

/// With Java among them, CMS lets a manager start other processes, as an adapted interactor must.
const LANGUAGES: [&str; 4] = ["C11 / gcc", "C++20 / g++", "Java / JDK", "Python 3 / CPython"];
/// CMS rounds a score to no decimals unless it is told otherwise.
const DECIMALS: u32 = 2;

/// Writes `out` whole or not at all, and returns the warnings.
pub fn write(
    problems: &Problems,
    runner: &Runner,
    language: Option<&str>,
    out: &Path,
) -> Result<Vec<String>> {
    let mut names = short_names(problems, plain_name)?;
    write_whole(out, |root| {
        let warnings = for_each(problems, |place, problem, warnings| {
            let graders = Graders::of(problem)?;
            let name = graders.task_name.clone().unwrap_or_else(|| names[place].clone());
            ensure!(
                names.iter().enumerate().all(|(at, other)| at == place || *other != name),
                "its driver needs a task called `{name}`, as another problem is; rename one"
            );
            let is_alone = !problems.members[place].is_in_set();
            let folder = Staging::new(&root.join(if is_alone { "" } else { &name }));
            let cases = &checks::cases(problem, warnings)?;
            checks::System::Cms.admit(problem, cases, warnings)?;
            let (judge, settings) = (&Judge::new(problem, runner, &[])?, &*cases[0].settings);
            let mut draft = Draft { judge, cases, settings, folder, warnings };
            names[place] = name;
            draft.write(&names[place], &graders, language, is_alone)
        })?;
        if problems.is_set() {
            let name = plain_name(&problems.name);
            let keys = json!({
                "name": if name.is_empty() { "contest" } else { &name },
                "description": problems.name,
                "tasks": names,
                "users": [],
                "languages": LANGUAGES,
                "score_precision": DECIMALS,
                "token_mode": "disabled",
            });
            Staging::new(root).put(CONTEST_FILE, yaml(&keys).as_bytes())?;
        }
        Ok(warnings)
    })
}

/// Each value is written as JSON, which CMS's older version of YAML cannot take for another type.
fn yaml(keys: &Value) -> String {
    keys.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}\n")).collect()
}

impl Draft<'_> {
    fn write(
        &mut self,
        name: &str,
        graders: &Graders,
        language: Option<&str>,
        is_alone: bool,
    ) -> Result<()> {
        let (problem, settings) = (self.judge.problem, self.settings);
        let scoring = self.scoring()?;
        self.referee(scoring.takes_shares)?;
        for (number, case) in self.cases.iter().enumerate() {
            self.folder.put(&format!("input/input{number}.txt"), input_of(case)?)?;
            self.folder.put(&format!("output/output{number}.txt"), answer_of(case)?)?;
        }
        self.graders(graders)?;
        let expected = self.solutions(&scoring)?;
        let primary_language = self.statements(language)?;
        let file = |name: &Option<_>| {
            name.as_deref().map_or(String::new(), |it: &Path| it.display().to_string())
        };
        let mut keys = json!({
            "name": name,
            "title": statement::title(problem, language)?,
            "time_limit": settings.limits.time.as_secs_f64(),
            "memory_limit": settings.limits.memory.div_ceil(MIB),
            "infile": file(&settings.invocation.input_file),
            "outfile": file(&settings.expected.output_file),
            "n_input": self.cases.len(),
            "score_type": scoring.kind,
            "score_type_parameters": scoring.parameters,
            "score_precision": DECIMALS,
            "score_mode": scoring.mode,
            "public_testcases": "all",
            "token_mode": "disabled",
            "primary_language": primary_language,
        });
        if !scoring.names.is_empty() {
            keys[SUBTASK_NAMES] = json!(scoring.names);
        }
        if !expected.is_empty() {
            keys[EXPECTED] = json!(expected);
        }
        if let Some(interactor) = &settings.interactor {
            keys["user_io"] =
                json!(if settings.invocation.args.is_empty() { "std_io" } else { "fifo_io" });
            if is_alone && interactor.protocol != Protocol::Cms {
                let needs = "which CMS allows only in a contest that has Java among its languages";
                self.warnings
                    .push(format!("the manager starts the interactor as a process, {needs}"));
            }
        }
        self.folder.put("task.yaml", yaml(&keys).as_bytes())
    }

    /// Writes a PDF in each language, and returns the code of the primary one.
    fn statements(&mut self, chosen: Option<&str>) -> Result<String> {
        const CURE: &str = "add statement/statement.pdf, or import the task with --no-statement";
        let problem = self.judge.problem;
        let mut all = statement::languages(problem);
        all.sort_by_key(|language| Some(*language) != chosen);
        let mut written: Vec<(&str, &str, Vec<u8>)> = Vec::new();
        for &language in &all {
            let own = problem.about.statements.iter().filter(|it| it.language == language);
            let formats = Vec::from_iter(own.map(|it| Format::of(&it.path)));
            let code = language.split('-').next().unwrap_or(language);
            let named = statement_languages().find(|it| it.1 == code).unwrap_or(("other", "other"));
            let why_not = match formats.contains(&Format::Markdown) {
                _ if written.iter().any(|it| it.1 == named.1) => {
                    Some(format!("CMS has one name for it and another, `{}`", named.0))
                }
                true => statement::find_typst().err(),
                false if formats.contains(&Format::Pdf) => None,
                false => Some("it is neither Markdown nor PDF".to_owned()),
            };
            if let Some(why) = why_not {
                self.warnings.push(format!("the statement in `{language}` is left out: {why}"));
                continue;
            }
            let pdf = statement::render(self.judge, "", Some(language), Medium::Pdf)?;
            self.warnings.extend(pdf.warnings);
            written.push((named.0, named.1, pdf.bytes));
        }
        for (name, _, pdf) in &written {
            let name = if written.len() == 1 { "statement" } else { name };
            self.folder.put(&format!("statement/{name}.pdf"), &pdf[..])?;
        }
        if written.is_empty() {
            self.warnings.push(format!("the task has no statement as PDF; {CURE}"));
        }
        Ok(written.first().map_or("en", |it| it.1).to_owned())
    }
}
