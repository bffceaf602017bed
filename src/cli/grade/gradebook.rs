//! Writing a class's `--out` folder, for `minos grade`, `minos report` and `minos mark`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::files::shown;
use crate::base::text::{Encoding, inert, shell_word, some_of};
use crate::base::units::count;
use crate::class::folder::{self, OutFolder, Scope, move_aside, page_of};
use crate::class::markbook::MarksFolder;
use crate::class::roster::{self, Adjustments, Given, Roster};
use crate::class::{marks, sent, warnings};
use crate::cli::report_flags::ReportFlags;
use crate::cli::{Exit, Terminal};
use crate::report::class;
use crate::report::style::{self, DIM, Table, paint};
use crate::result::class::{Class, FEEDBACK, Student};

#[derive(clap::Args)]
#[group(skip)]
pub struct RosterFlags {
    /// A gradebook's export, or any CSV or .xlsx with a column of ids; a copy in DIR gets the grades, in later runs too
    #[arg(long, value_name = "FILE", requires = "out")]
    roster: Option<PathBuf>,
    /// The roster's column for the grades [default: the one named like the problem, or a new one]
    #[arg(long, value_name = "HEADER", requires = "out")]
    column: Option<String>,
    /// The roster's column of ids [default: those called id, username, email and the like]
    #[arg(long, value_name = "HEADER", requires = "out")]
    id_column: Option<String>,
    /// The roster's column of teams, whose members all get the team's grade [default: Group, for Moodle]
    #[arg(long, value_name = "HEADER", requires = "out")]
    team_column: Option<String>,
    /// A CSV or .xlsx with the column id, and any of points (added), score (replaces), extension (days), comment and a rubric's name
    #[arg(long, value_name = "FILE", requires = "out")]
    adjust: Option<PathBuf>,
    /// The problem's `encoding`, which holds for these files too.
    #[arg(skip)]
    pub encoding: Option<Encoding>,
}

impl RosterFlags {
    /// The teacher's own files.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.roster.iter().chain(&self.adjust)
    }
}

pub struct Gradebook {
    pub folder: OutFolder,
    /// The result of the last run in this folder.
    earlier: Option<Class>,
    roster: Option<Roster>,
    /// The teacher's own file, if `--roster` gave it to this run.
    original: Option<PathBuf>,
    /// The adjustments of `--adjust`.
    given: Option<Adjustments>,
    /// The adjustments that an earlier run in this folder was given.
    kept: Adjustments,
}

impl RosterFlags {
    /// The roster of `--roster`, or else the one that the folder keeps, with the flags of both.
    fn roster(&self, folder: Option<&OutFolder>, earlier: Option<&Class>) -> Result<Option<Given>> {
        let kept = folder.map_or(Ok(None), |folder| kept_roster(folder, earlier));
        let mut roster = match &self.roster {
            None => kept?,
            Some(path) => {
                let mut given = Given { encoding: self.encoding, ..Given::read(path)? };
                kept.iter().flatten().for_each(|kept| given.inherit(kept));
                Some(given)
            }
        };
        roster.iter_mut().for_each(|given| given.encoding = self.encoding.or(given.encoding));
        let asked = [&self.column, &self.id_column, &self.team_column];
        ensure!(
            roster.is_some() || asked.iter().all(|it| it.is_none()),
            "--column, --id-column and --team-column name columns of a roster; give it with --roster"
        );
        for (column, asked) in roster.iter_mut().flat_map(|it| &mut it.columns).zip(asked) {
            *column = asked.clone().or(column.take());
        }
        Ok(roster)
    }
}

/// A folder that was filled from a roster and does not keep it has its filled copy instead.
fn kept_roster(folder: &OutFolder, earlier: Option<&Class>) -> Result<Option<Given>> {
    let filled = filled_rosters(folder);
    match (folder.roster()?, earlier.filter(|it| it.roster.is_some() && it.is_whole())) {
        (None, Some(earlier)) if !filled.is_empty() => {
            let recover = |name: &String| {
                Given::recover(&Given::read(&folder.root.join(name)).ok()?, earlier)
            };
            filled.iter().find_map(recover).map(Some).with_context(|| {
                format!(
                    "{} was graded with a roster that cannot be told from its filled copy; give \
                     --roster and its flags once more, and they will be kept",
                    shown(&folder.root)
                )
            })
        }
        (kept, _) => Ok(kept),
    }
}

fn filled_rosters(folder: &OutFolder) -> Vec<String> {
    folder.written().into_iter().filter(|name| !class::OWN_FILES.contains(&name.as_str())).collect()
}

impl Gradebook {
    /// Fails on a bad roster, adjustment, mark or folder, before any work is done.
    pub fn open(
        out: &Path,
        flags: &RosterFlags,
        scope: &Scope,
        terminal: &Terminal,
    ) -> Result<Self> {
        let open = || {
            let waiting =
                || terminal.note(&format!("waiting for another run that uses {}", shown(out)));
            OutFolder::open(out, waiting)
        };
        // A new folder is made only once the teacher's files are known to be good.
        let used = OutFolder::is_used(out).then(open).transpose()?;
        let earlier = used.as_ref().and_then(OutFolder::last_result);
        earlier.iter().try_for_each(|earlier| scope.protect(earlier, out))?;
        // Without their result, nothing says that the grades in a folder are not whole.
        ensure!(
            scope.is_whole || earlier.is_some() || !out.join("grades.csv").exists(),
            "{} holds a class's grades, and this run covers only some of the cases or students; \
             give it another --out",
            shown(out)
        );
        let read = |given: Given| {
            let which = match &flags.roster {
                Some(path) => shown(path),
                None => {
                    let name = inert(&given.name);
                    terminal.note(&format!(
                        "kept the last run's roster, {name} (--roster replaces it)"
                    ));
                    format!("that {} keeps, {name} (--roster replaces it)", shown(out))
                }
            };
            Roster::read(given, &scope.problem, &scope.students, &scope.deadlines)
                .with_context(|| format!("cannot use the roster {which}"))
        };
        let roster = flags.roster(used.as_ref(), earlier.as_ref())?.map(read).transpose()?;
        let read = |path| {
            roster::read_adjustments(
                path,
                flags.encoding,
                &scope.students,
                roster.as_ref(),
                &scope.rubrics,
            )
        };
        let (given, doubt) = flags.adjust.as_deref().map(read).transpose()?.unzip();
        doubt.flatten().inspect(|doubt| terminal.warn(doubt));
        let folder = used.map_or_else(open, Ok)?;
        MarksFolder::of(&folder.root).read(&scope.rubrics)?;
        let mut kept = folder.adjustments().or_else(|error| given.clone().ok_or(error))?;
        let unknown = roster::rematch(&mut kept, &scope.students, roster.as_ref());
        let is_dropped = |id: &&String| given.as_ref().is_some_and(|it| !it.contains_key(*id));
        let dropped: Vec<&String> = kept.keys().filter(is_dropped).collect();
        if !dropped.is_empty() {
            let ids = some_of(&dropped);
            terminal
                .warn(&format!("--adjust has no row for {ids}, so their earlier adjustments end"));
        }
        let mut unmarked = BTreeSet::new();
        for (id, now) in given.iter().flatten() {
            let earlier = kept.get(id).into_iter().flat_map(|it| it.rubrics.keys());
            unmarked.extend(earlier.filter(|name| !now.rubrics.contains_key(*name)));
        }
        if !unmarked.is_empty() {
            let names = some_of(&Vec::from_iter(unmarked));
            terminal.warn(&format!("--adjust lacks earlier marks for {names}, so those marks end"));
        }
        if given.is_none() && !kept.is_empty() {
            terminal.note(&format!(
                "kept the last run's adjustments for {} (--adjust replaces them)",
                count(kept.len(), "student")
            ));
            if !unknown.is_empty() {
                let ids = some_of(&unknown);
                terminal
                    .warn(&format!("the kept adjustments for {ids} are for nobody in this run"));
            }
        }
        let original = flags.roster.iter().flat_map(fs::canonicalize).next();
        Ok(Self { folder, earlier, roster, original, given, kept })
    }

    /// Gives the class its times and adjustments, and keeps them for later runs. Returns whether
    /// there is any that the class did not bring itself.
    fn inform(&mut self, class: &mut Class) -> Result<bool> {
        let unchanged = folder::unchanged(self.earlier.as_ref(), class);
        if let Some(roster) = &mut self.roster {
            for Student { who, code, .. } in &class.students {
                // A roster from a filled copy has the times of the code that it was filled for.
                let is_older = self.original.is_none() && !unchanged.contains_key(&*who.id);
                let code = code.clone().map(|code| if is_older { String::new() } else { code });
                if let Some(code) = code {
                    roster.given.code.entry(who.id.clone()).or_insert(code);
                }
            }
            roster.inform(class);
            self.folder.keep_roster(&roster.given)?;
        }
        folder::keep_times(class, &unchanged);

        let (is_given, is_kept) = (self.given.is_some(), !self.kept.is_empty());
        folder::bind_scores(&mut self.kept, class, |id| unchanged.contains_key(id));
        let mut adjustments = match self.given.take() {
            Some(given) => folder::with_repeated_scores(given, &self.kept, &unchanged),
            None if is_kept => take(&mut self.kept),
            // A saved result brings its own.
            None => take(&mut class.adjustments),
        };
        folder::bind_scores(&mut adjustments, class, |_| true);
        if is_given || !adjustments.is_empty() {
            self.folder.keep_adjustments(&adjustments)?;
        }
        class.adjustments = adjustments;
        Ok(self.roster.is_some() || is_given || is_kept)
    }

    /// Gives the class the marks that the folder has by now. Returns whether they differ from those
    /// that the class brought.
    fn read_marks(&self, class: &mut Class, terminal: &Terminal) -> Result<bool> {
        let marks = MarksFolder::of(&self.folder.root);
        let own = take(&mut class.markbook);
        let earlier = self.earlier.as_ref().filter(|_| own.students.is_empty());
        let saved = earlier.map_or(&own, |earlier| &earlier.markbook);
        if earlier.is_some() && !marks.exists() && !saved.students.is_empty() {
            terminal.warn("marks/ was missing, so it is made again from the last run's result");
        }
        class.markbook = marks.open(&class.rubrics, saved)?;
        Ok(class.markbook != own)
    }

    /// Moves aside the files of the last run that hold grades which this run does not write again.
    /// `roster` is the name of the roster that it fills. Returns the warnings.
    fn set_aside(&self, class: &Class, roster: Option<&String>) -> Result<Vec<String>> {
        let Some(earlier) = self.earlier.as_ref().filter(|it| it.is_whole()) else {
            return Ok(Vec::new());
        };
        let missing = Scope::of(class).missing(earlier);
        let (mut names, mut reason) =
            (filled_rosters(&self.folder), "the roster is another".to_owned());
        if missing.is_empty() {
            names.retain(|name| Some(name) != roster);
        } else {
            names.extend(["grades.csv".to_owned(), "results.json".to_owned()]);
            reason = format!("this run lacks {}", some_of(&missing));
        }
        let paths = names.iter().map(|name| self.folder.root.join(name));
        let paths = paths.filter(|path| path.exists() && Some(path) != self.original.as_ref());
        let kept: Vec<String> = paths.map(|path| move_aside(&path)).collect::<Result<_>>()?;
        let warning = || format!("{reason}, so the last grades are kept as {}", some_of(&kept));
        Ok(Vec::from_iter((!kept.is_empty()).then(warning)))
    }

    /// Writes the folder and the reports, and prints the summary. A class that `is_saved` has its
    /// grades already, and they stand unless there is something new to settle them by.
    pub fn publish(
        mut self,
        mut class: Class,
        is_saved: bool,
        reports: &ReportFlags,
        terminal: &Terminal,
    ) -> Result<Exit> {
        let has_new_marks = self.read_marks(&mut class, terminal)?;
        if self.inform(&mut class)? || has_new_marks || !is_saved {
            marks::apply(&mut class);
        }
        self.roster.iter().for_each(|roster| roster.warn(&mut class));
        warnings::warn_of_wording(&mut class);
        warnings::warn_of_common_error(&mut class);
        class.find_clusters();
        self.earlier.iter().for_each(|earlier| class.note_changes(earlier));
        let mut pages = class::gradebook(&class)?;
        let mut written = vec![
            ("grades.csv".to_owned(), "a row for every student".to_owned()),
            ("index.html".to_owned(), "the class at a glance, for you".to_owned()),
            (format!("{FEEDBACK}/"), "a page for each student, to hand out".to_owned()),
        ];
        if pages.contains_key(class::FEEDBACK_ZIP) {
            written.push((class::FEEDBACK_ZIP.to_owned(), "the feedback, to upload".to_owned()));
        }
        let mut filled = None;
        if let Some(roster) = self.roster.as_mut().filter(|_| class.is_whole()) {
            let name = &mut roster.given.name;
            if pages.contains_key(&name.to_lowercase())
                || Some(self.folder.root.join(&name)) == self.original
            {
                // Later runs must spare the teacher's file too.
                name.insert_str(0, "filled-");
                self.folder.keep_roster(&roster.given)?;
            }
            let name = filled.insert(roster.given.name.clone());
            pages.insert(name.clone(), page_of(roster.filled(&class)));
            written.push((
                name.clone(),
                format!("your roster, with the grades {}", roster.describe(&class)),
            ));
        } else if self.roster.is_some() {
            terminal.note("the roster is not filled in, since this run covers only some of the cases or students");
        }
        let mut moved = self.set_aside(&class, filled.as_ref())?;
        // Another shard's pages may be in the same folder.
        let is_stale =
            |path: &Path| class.shard.is_none() && Some(path) != self.original.as_deref();
        moved.extend(self.folder.publish(&pages, is_stale)?);
        self.folder.note_grading()?;
        if class.shard.is_none() {
            sent::prune(&self.folder.root, &class.students);
        }
        warn(&class, terminal);
        moved.iter().for_each(|warning| terminal.warn(warning));
        let unmarked = class::summary::unmarked(&class);
        if unmarked > 0 && class.is_whole() {
            let (students, out) = (count(unmarked, "student"), shown(&self.folder.root));
            terminal.note(&format!("{students} to mark; run `minos mark {}`", shell_word(&out)));
        }

        let mut table = Table::new("<<");
        for (name, what) in written {
            table.row([
                inert(&format!("{}/{name}", shown(&self.folder.root))),
                paint(DIM, inert(&what)),
            ]);
        }
        reports.emit(terminal, &class, || match terminal.quiet {
            true => class::quiet(&class),
            false => {
                format!("{}\n{}", class::terminal(&class), style::indent("  ", &table.to_string()))
            }
        })?;
        Ok(exit(&class))
    }
}

/// Writes the folder `out` again from its own result, with the marks that it has by now.
pub fn update(out: &Path, terminal: &Terminal) -> Result<()> {
    ensure!(OutFolder::is_used(out), "{} has been moved or removed", shown(out));
    let folder = OutFolder::open(out, || ())?;
    let mut class = folder::read_result(&folder.root)?;
    class.markbook = MarksFolder::of(&folder.root).open(&class.rubrics, &class.markbook)?;
    let read = |given| Roster::read(given, &class.problem, &class.people(), &class.deadlines);
    let roster = kept_roster(&folder, Some(&class))?.map(read).transpose()?;
    marks::reapply(&mut class);
    roster.iter().for_each(|roster| roster.warn(&mut class));
    let mut pages = class::gradebook(&class)?;
    pages.extend(roster.map(|it| (it.given.name.clone(), page_of(it.filled(&class)))));
    folder.publish(&pages, |_| false)?.iter().for_each(|warning| terminal.warn(warning));
    Ok(())
}

/// Shows a saved or merged result, and writes its folder if one is given.
pub fn present(
    class: Class,
    out: Option<&Path>,
    roster: &RosterFlags,
    reports: &ReportFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let open = |out| Gradebook::open(out, roster, &Scope::of(&class), terminal);
    let gradebook = out.map(open).transpose()?;
    reports.check::<Class>()?;
    if let Some(gradebook) = gradebook {
        return gradebook.publish(class, true, reports, terminal);
    }
    warn(&class, terminal);
    reports.emit(terminal, &class, || class::terminal(&class))?;
    Ok(exit(&class))
}

/// Prints the class's warnings, and one for each reason for which grades are withheld.
fn warn(class: &Class, terminal: &Terminal) {
    class.warnings.iter().for_each(|warning| terminal.warn(warning));
    let mut by_doubt: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (doubt, who) in class.students.iter().filter_map(|it| Some((it.doubt()?, &it.who))) {
        by_doubt.entry(doubt).or_default().push(who.label());
    }
    for (doubt, students) in by_doubt {
        terminal.warn(&format!("the grade of {} is withheld: {doubt}", some_of(&students)));
    }
}

/// A shard fails only on a judge error, since the roster may come when the shards are merged.
fn exit(class: &Class) -> Exit {
    let fails = |student: &Student| {
        student.is_withheld() && (class.shard.is_none() || student.doubt().is_none())
    };
    if class.students.iter().any(fails) { Exit::Broken } else { Exit::Passed }
}
