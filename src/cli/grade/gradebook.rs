//! Writing a class's `--out` folder, for `minos grade` and for `minos report`.

use std::fs;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files::shown;
use crate::base::text::inert;
use crate::base::units::count;
use crate::class::folder::{OutFolder, page_of};
use crate::class::roster::{self, Adjustments, Headers, Roster};
use crate::class::{common_error, marks, wording};
use crate::cli::report_flags::ReportFlags;
use crate::cli::{Exit, Terminal};
use crate::report::class;
use crate::report::style::{self, DIM, paint};
use crate::report::table::Table;
use crate::result::class::{Class, FEEDBACK, Person};

#[derive(clap::Args)]
#[group(skip)]
pub struct RosterFlags {
    /// A gradebook's export, or any CSV with an id column; a copy in DIR gets the grades
    #[arg(long, value_name = "FILE", requires = "out")]
    roster: Option<PathBuf>,
    /// The roster's column for the grades [default: the one named like the problem, or a new one]
    #[arg(long, value_name = "HEADER", requires = "roster")]
    column: Option<String>,
    /// The roster's column of ids [default: those called id, username, email and the like]
    #[arg(long, value_name = "HEADER", requires = "roster")]
    id_column: Option<String>,
    /// The roster's column of teams, whose members all get the team's grade [default: Group, for Moodle]
    #[arg(long, value_name = "HEADER", requires = "roster")]
    team_column: Option<String>,
    /// A CSV with id and any of points (added), score (replaces), extension (days) and comment
    #[arg(long, value_name = "FILE", requires = "out")]
    adjust: Option<PathBuf>,
}

impl RosterFlags {
    /// The teacher's own files.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.roster.iter().chain(&self.adjust)
    }
}

pub struct Gradebook {
    pub folder: OutFolder,
    roster: Option<Roster>,
    /// `None` where none were given, now or to an earlier run in this folder.
    adjustments: Option<Adjustments>,
}

impl Gradebook {
    /// Fails on a bad roster, adjustment or folder, before any work is done.
    pub fn open(
        out: &Path,
        flags: &RosterFlags,
        problem: &str,
        students: &[Person],
        has_deadline: bool,
        terminal: &Terminal,
    ) -> Result<Self> {
        let asked = Headers {
            grade: flags.column.as_deref(),
            id: flags.id_column.as_deref(),
            team: flags.team_column.as_deref(),
        };
        let read = |path| Roster::read(path, asked, problem, students, has_deadline);
        let roster = flags.roster.as_deref().map(read).transpose()?;
        let read = |path| roster::read_adjustments(path, students, roster.as_ref());
        let mut adjustments = flags.adjust.as_deref().map(read).transpose()?;
        let waiting =
            || terminal.note(&format!("waiting for another run that uses {}", shown(out)));
        let folder = OutFolder::open(out, waiting)?;
        if adjustments.is_none() {
            adjustments = Some(folder.adjustments()?).filter(|kept| !kept.is_empty());
            if let Some(kept) = &adjustments {
                terminal.note(&format!(
                    "kept the last run's adjustments for {} (--adjust replaces them)",
                    count(kept.len(), "student")
                ));
            }
        }
        Ok(Self { folder, roster, adjustments })
    }

    /// Writes the folder and the reports, and prints the summary.
    pub fn publish(
        self,
        mut class: Class,
        reports: &ReportFlags,
        terminal: &Terminal,
    ) -> Result<Exit> {
        self.roster.iter().for_each(|roster| roster.inform(&mut class));
        // A saved result brings its own.
        let saved = Some(take(&mut class.adjustments)).filter(|saved| !saved.is_empty());
        if let Some(adjustments) = self.adjustments.or(saved) {
            self.folder.keep_adjustments(&adjustments)?;
            class.adjustments = adjustments;
        }
        marks::settle(&mut class);
        self.roster.iter().for_each(|roster| roster.warn(&mut class));
        wording::warn(&mut class);
        common_error::warn_first(&mut class);
        class.find_clusters();
        let mut pages = class::gradebook(&class)?;
        let mut written = vec![
            ("grades.csv".to_owned(), "a row for every student".to_owned()),
            ("index.html".to_owned(), "the class at a glance, for you".to_owned()),
            (format!("{FEEDBACK}/"), "a page for each student, to hand out".to_owned()),
        ];
        if pages.contains_key(class::FEEDBACK_ZIP) {
            written.push((class::FEEDBACK_ZIP.to_owned(), "the feedback, to upload".to_owned()));
        }
        let original = self.roster.as_ref().and_then(|roster| fs::canonicalize(&roster.path).ok());
        if let Some(roster) = &self.roster {
            let mut name =
                roster.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if pages.contains_key(&name.to_lowercase())
                || Some(self.folder.root.join(&name)) == original
            {
                name.insert_str(0, "filled-");
            }
            pages.insert(name.clone(), page_of(roster.filled(&class)));
            written
                .push((name, format!("your roster, with the grades {}", roster.describe(&class))));
        }
        // Another shard's pages may be in the same folder.
        let is_stale = |path: &Path| class.shard.is_none() && Some(path) != original.as_deref();
        let moved = self.folder.publish(&pages, is_stale)?;
        class.warnings.iter().chain(&moved).for_each(|warning| terminal.warn(warning));

        let mut table = Table::new("<<");
        for (name, what) in written {
            table.row([
                inert(&format!("{}/{name}", shown(&self.folder.root))),
                paint(DIM, inert(&what)),
            ]);
        }
        reports.emit(terminal, &class, || match terminal.quiet {
            true => class::headline(&class) + "\n",
            false => {
                format!("{}\n{}", class::terminal(&class), style::indent("  ", &table.to_string()))
            }
        })?;
        Ok(exit(&class))
    }
}

/// Shows a saved or merged result, and writes its folder if one is given.
pub fn present(
    class: Class,
    out: Option<&Path>,
    roster: &RosterFlags,
    reports: &ReportFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let people: Vec<Person> = class.students.iter().map(|student| student.who.clone()).collect();
    let gradebook = out
        .map(|out| {
            Gradebook::open(
                out,
                roster,
                &class.problem,
                &people,
                !class.deadlines.is_empty(),
                terminal,
            )
        })
        .transpose()?;
    reports.check::<Class>()?;
    if let Some(gradebook) = gradebook {
        return gradebook.publish(class, reports, terminal);
    }
    class.warnings.iter().for_each(|warning| terminal.warn(warning));
    reports.emit(terminal, &class, || class::terminal(&class))?;
    Ok(exit(&class))
}

fn exit(class: &Class) -> Exit {
    if class.has_judge_error() { Exit::Broken } else { Exit::Passed }
}
