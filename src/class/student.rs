//! Judges one student in each problem, unless the last result still stands, and makes one result of
//! that.
//! With `--find-fix`, the right programs of the class then lend their code to the failing ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::intake::{self, Contents, IntakeError, Submission, Submissions};
use super::sent;
use super::warnings::Wording;
use crate::base::digest::Digest;
use crate::base::store::Remembered;
use crate::base::sync::lock;
use crate::base::units::{KIB, count};
use crate::base::{interrupt, parallel, text};
use crate::ci::identity::{self, Identity};
use crate::fix::{self, Finder};
use crate::judge::score::Scheme;
use crate::judge::stop::AfterTimeout;
use crate::judge::{Judge, Key, Schedule, mistake};
use crate::problem::{Case, Member};
use crate::program::{
    Built, Languages, Origin, Program, Source, Tree, decode_source, notebook_code,
};
use crate::result::class::{Exercise, Person, SourceFile, Student};
use crate::result::{CaseResult, FailingInput, GroupResult, Judgement, Mistake, Verdict};

/// One student's outcome in each problem.
pub struct Judged {
    pub outcomes: Vec<Outcome>,
    program: String,
    code: String,
    source: Vec<SourceFile>,
    notes: Vec<String>,
    choices: Vec<String>,
}

/// A digest that is the same in every release. It leaves out the names, since a system renames a
/// file that is sent again.
fn digest(files: &Tree) -> String {
    let each: BTreeSet<Digest> = files.values().map(|it| Digest::of_bytes(&it.bytes)).collect();
    Digest::of_bytes(each.iter().map(Digest::to_string).collect::<String>().as_bytes()).to_string()
}

impl Judged {
    /// `copies` is the folder of results, where that is to keep the files for marking.
    pub fn of(
        graders: &[Grader],
        submissions: &Submissions,
        submission: &Submission,
        copies: Option<&Path>,
    ) -> Result<Self> {
        let contents = submissions.contents(submission);
        let outcome = |grader: &Grader| {
            let member = grader.task.member;
            match contents.as_ref().map(|it| (submissions.claims.files_for(member, &it.files), it))
            {
                Ok((Some(files), all)) => grader.grade(&submission.who, files, all.origin.clone()),
                Ok((None, _)) => grader.not_run(Verdict::Ns, &intake::not_sent(member)),
                Err(IntakeError::Refused(reason)) => grader.not_run(Verdict::Ce, reason),
                Err(IntakeError::Unreadable(reason)) => grader.not_run(Verdict::Je, reason),
            }
        };
        let outcomes = graders.iter().map(outcome).collect::<Result<_>>()?;
        let Contents { files, notes, choices, .. } = contents.unwrap_or_default();
        let (program, source) = (program_name(&files), shown_source(&files, submissions.languages));
        let code = digest(&files);
        if let Some(results) = copies {
            sent::keep(results, submissions, submission, &files, &code)?;
        }
        Ok(Self { outcomes, program, code, source, notes, choices })
    }

    /// Whether a last result stood, and nothing had to be run.
    pub fn is_reused(&self) -> bool {
        let reuses = || self.outcomes.iter().filter_map(|outcome| outcome.reused);
        reuses().next().is_some() && reuses().all(|reused| reused)
    }

    pub fn into_student(self, tasks: &[Task], submission: &Submission, page: String) -> Student {
        let Self { outcomes, program, code, source, mut notes, choices } = self;
        let (mut parts, mut would_pass) = (Vec::new(), BTreeMap::new());
        for (task, Outcome { judgement, would_pass: checkers, .. }) in tasks.iter().zip(outcomes) {
            notes.extend(skipped_note(&judgement.cases).map(|note| task.member.about(&note)));
            would_pass.extend((!checkers.is_empty()).then(|| (task.member.name.clone(), checkers)));
            parts.push((task.member.name.as_str(), judgement));
        }
        let (mut judgement, problems) = match parts[..] {
            [("", _)] => (parts.remove(0).1, Vec::new()),
            _ => joined(program, parts),
        };
        let who = submission.who.clone();
        judgement.warnings.extend(choices.iter().map(|it| format!("{}: {it}", who.label())));
        Student {
            who,
            late: submission.late,
            submitted: submission.submitted(),
            due: None,
            code: Some(code),
            upload: submission.upload(),
            marks: None,
            problems,
            would_pass,
            source,
            feedback: page,
            notes,
            judgement,
        }
    }
}

/// Tells the student why cases were not run, if any were not.
fn skipped_note(results: &[CaseResult]) -> Option<String> {
    let with = |verdict| results.iter().filter(|it| it.verdict == verdict && it.counts()).count();
    let skipped = with(Verdict::Skip);
    (with(Verdict::Tle) > 0 && skipped > 0).then(|| {
        let cases = count(skipped, "case");
        format!(
            "{cases} not run after a timeout in the same group, which leaves the score as it is"
        )
    })
}

pub type FindFailingInput = fn(&Judge, &Program) -> Result<Option<FailingInput>>;

pub struct Grader<'a> {
    judge: &'a Judge<'a>,
    pub task: &'a Task<'a>,
    cases: &'a [Case],
    scheme: Scheme,
    wording: Wording<'a>,
    identity: Identity,
    /// Stands for all that a result depends on, but for the submission and its compiler.
    conditions: Key<'a>,
    explain: bool,
    find_failing_input: FindFailingInput,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub judgement: Judgement,
    /// The looser checkers that would accept the program.
    pub would_pass: Vec<String>,
    /// Whether the last result stood. `None` where there was nothing to run.
    pub reused: Option<bool>,
}

impl<'a> Grader<'a> {
    /// Only results of the same `grading` are reused.
    pub fn new(
        judge: &'a Judge<'a>,
        task: &'a Task<'a>,
        grading: Digest,
        explain: bool,
        find_failing_input: FindFailingInput,
    ) -> Result<Self> {
        let (problem, cases) = (judge.problem, &task.cases[..]);
        judge.check_reference(cases)?;
        let identity = identity::of_problem(problem, cases)?;
        Ok(Self {
            judge,
            task,
            cases,
            scheme: Scheme::of(problem),
            wording: Wording::of(cases),
            conditions: conditions(judge, cases)?.with((grading, explain)),
            explain,
            find_failing_input,
            identity,
        })
    }

    /// What the shards of one run share in this problem.
    pub fn identity(&self) -> Identity {
        let (problem, name) = (self.judge.problem, &self.task.member.name);
        let mut identity = self.identity.clone();
        identity.extend(problem.entry.clone().map(|entry| ("--entry".to_owned(), entry)));
        let late = problem.late.as_ref().map(|late| late.to_string());
        identity.extend(late.map(|late| ("[late]".to_owned(), late)));
        let place = if name.is_empty() { String::new() } else { format!(" in {name}") };
        identity.into_iter().map(|(what, digest)| (what + &place, digest)).collect()
    }

    pub fn source(&self, files: Tree, origin: Origin) -> Source {
        let only = files.keys().next().filter(|_| files.len() == 1);
        let path = only.map_or("submission", String::as_str).to_owned();
        self.judge.problem.submission(path, None).with_files(files, origin)
    }

    pub fn grade(&self, who: &Person, files: Tree, origin: Origin) -> Result<Outcome> {
        let name = program_name(&files);
        let digest = Digest::of(&files);
        let source = self.source(files, origin);

        // What stops a fingerprint stops the build too, which says why.
        let fingerprint = self.judge.builder.fingerprint(&source).ok();
        let key = self.conditions.clone().with((&who.id, who.label(), digest, &fingerprint));
        let judge = || {
            let mut judgement = self.run(who, &source, name)?;
            let would_pass = self.wording.accepting(&judgement);
            // The outputs have served, and a class's would fill the memory.
            let details = judgement.cases.iter_mut().flat_map(|case| &mut case.detail);
            details.for_each(|detail| (detail.output, detail.evidence) = Default::default());
            let reused = (fingerprint.is_some() || judgement.reason.is_none()).then_some(false);
            Ok(Outcome { judgement, would_pass, reused })
        };
        // A judge error is not kept, so that it is tried again.
        let lasts = |it: &Outcome| fingerprint.is_some() && it.judgement.score.is_some();
        let Remembered { value, is_reused } = key.remember(judge, lasts)?;
        Ok(Outcome { reused: value.reused.map(|_| is_reused), ..value })
    }

    fn run(&self, who: &Person, source: &Source, name: String) -> Result<Judgement> {
        let built = match self.judge.build(source) {
            Ok(built) => built,
            Err(error) => {
                return self.judge.not_run(&name, self.cases, Verdict::Je, &format!("{error:#}"));
            }
        };
        let stop = Box::new(AfterTimeout::new(&self.scheme));
        let schedule = Schedule { stop: Some(stop), ..Schedule::default() };
        let mut judgement = self.judge.run(&built, self.cases, schedule)?;
        judgement.program = match built.entry().filter(|entry| entry.candidate.is_some()) {
            Some(entry) => format!("{name} (entry point {})", entry.file),
            None => name,
        };
        // Among a class's warnings, those about this one program need its author's name.
        for warning in built.warnings() {
            judgement.warnings.retain(|other| *other != warning);
            judgement.warnings.push(format!("{}: {warning}", who.label()));
        }
        match mistake::name(self.judge, self.cases, &judgement) {
            Ok(mistake) => judgement.mistake = mistake,
            Err(error) => judgement.warnings.push(format!("cannot name mistakes: {error:#}")),
        }
        let has_failed = judgement.failures().any(|case| case.verdict != Verdict::Je);
        if let (Built::Ready(program), true) =
            (&built, has_failed && self.judge.problem.shows_failing_input)
        {
            match (self.find_failing_input)(self.judge, program) {
                Ok(found) => judgement.failing_inputs.extend(found),
                Err(error) => {
                    judgement.warnings.push(format!("cannot search for a failing input: {error:#}"))
                }
            }
        }
        if self.explain {
            self.judge.diagnose(source, &built, self.cases, &mut judgement);
        }
        Ok(judgement)
    }

    fn not_run(&self, verdict: Verdict, reason: &str) -> Result<Outcome> {
        let judgement = self.judge.not_run("", self.cases, verdict, reason)?;
        Ok(Outcome { judgement, would_pass: Vec::new(), reused: None })
    }
}

/// All that a result depends on, but for the submission and its compiler.
fn conditions<'a>(judge: &'a Judge, cases: &[Case]) -> Result<Key<'a>> {
    let problem = judge.problem;
    let known = problem.solutions.iter().filter(|solution| solution.mistake.is_some());
    let mistakes = Vec::from_iter(known.clone().map(|solution| &solution.mistake));
    let key = judge.key(("grade", mistakes, serde_json::to_string(&Scheme::of(problem))?));
    // The search for a failing input runs the reference and the validators.
    let searching = problem.reference.iter().chain(&problem.validators);
    let searching = searching.filter(|_| problem.shows_failing_input);
    let key = key.with(problem.shows_failing_input).with_cases(cases);
    Ok(key.with_tools(known.map(|solution| &solution.source).chain(searching)))
}

/// A problem to grade, with the cases that count.
pub struct Task<'a> {
    pub member: &'a Member,
    pub cases: Vec<Case>,
}

/// The results of a set's problems as one, with a group for each and the total as its score.
/// There is at least one.
pub fn joined(program: String, parts: Vec<(&str, Judgement)>) -> (Judgement, Vec<Exercise>) {
    let all = || parts.iter().map(|(_, judgement)| judgement);
    let listed = |part: fn(&Judgement) -> Option<&String>, between: &str| {
        let named = parts.iter().filter_map(|(name, it)| Some(format!("{name}: {}", part(it)?)));
        Some(named.collect::<Vec<_>>().join(between)).filter(|text| !text.is_empty())
    };
    let first = &parts[0].1;
    let reason = match all().all(|it| it.reason == first.reason) {
        true => first.reason.clone(),
        false if all().all(|it| it.reason.is_some()) => listed(|it| it.reason.as_ref(), "; "),
        false => None,
    };
    let mistake = listed(|it| Some(&it.mistake.as_ref()?.name), "; ")
        .zip(listed(|it| Some(&it.mistake.as_ref()?.evidence), "; "));
    let language = all().find_map(|it| it.language.clone());
    let mut whole = Judgement {
        verdict: Verdict::of_run(all().map(|it| it.verdict)),
        score: all().map(|it| it.score).sum::<Option<f64>>().map(rounded),
        max_score: rounded(all().map(|it| it.max_score).sum()),
        sandbox: all()
            .map(|it| &it.sandbox)
            .min_by_key(|it| it.level)
            .unwrap_or(&first.sandbox)
            .clone(),
        program,
        language: language.filter(|one| all().flat_map(|it| &it.language).all(|it| it == one)),
        reason,
        compiler_output: listed(|it| it.compiler_output.as_ref(), "\n"),
        cause: all().find_map(|it| it.cause.clone()),
        fix: all().find_map(|it| it.fix.clone()),
        mistake: mistake.map(|(name, evidence)| Mistake { name, evidence }),
        ..Judgement::default()
    };
    let mut exercises = Vec::new();
    for (name, part) in parts {
        whole.groups.push(GroupResult {
            name: name.to_owned(),
            verdict: part.verdict,
            score: part.score,
            max_score: Some(part.max_score),
            passed: part.passed(),
            total: part.counted(),
            note: part.reason.clone(),
        });
        whole.warnings.extend(part.warnings.iter().map(|warning| format!("{name}: {warning}")));
        let named = |it| FailingInput { problem: Some(name.to_owned()), ..it };
        whole.failing_inputs.extend(part.failing_inputs.into_iter().map(named));
        whole.cases.extend(part.cases.into_iter().map(|case| CaseResult {
            id: format!("{name}/{}", case.id),
            group: name.to_owned(),
            also_in: Vec::new(),
            ..case
        }));
        let Judgement { verdict, score, max_score, language, entry, reason, groups, fix, .. } =
            part;
        let name = name.to_owned();
        exercises.push(Exercise {
            name,
            verdict,
            score,
            max_score,
            language,
            entry,
            reason,
            groups,
            fix,
        });
    }
    (whole, exercises)
}

/// Rounds away the error that adding fractions leaves in a score.
pub fn rounded(score: f64) -> f64 {
    (score * 1e6).round() / 1e6
}

const LONGEST_PROGRAM_NAME: usize = 120;
/// A student's page shows at most this many bytes of source code.
const MOST_SHOWN: usize = 64 * KIB as usize;

/// What reports call a program.
pub fn program_name(files: &Tree) -> String {
    let names: Vec<&str> = files.keys().map(String::as_str).collect();
    text::shorten(&names.join(", "), LONGEST_PROGRAM_NAME)
}

/// Reads at most `most` bytes, the smallest files first, so that padding cannot crowd out the rest.
pub fn read_source(files: &Tree, languages: &Languages, most: usize) -> Vec<SourceFile> {
    let mut sources: Vec<_> = files.iter().map(|(path, file)| (path, &file.bytes)).collect();
    sources.retain(|(path, bytes)| languages.is_source(path) || bytes.starts_with(b"#!"));
    sources.sort_by_key(|(_, bytes)| bytes.len());
    let mut room = most;
    let decode = |(path, bytes): (&String, &Vec<u8>)| {
        let text = decode_source(bytes, languages.encoding).text;
        let code = path.ends_with(".ipynb").then(|| notebook_code(&text)).flatten().unwrap_or(text);
        let end = (0..=code.len().min(room)).rfind(|&end| code.is_char_boundary(end)).unwrap_or(0);
        room -= end;
        let cut = if end < code.len() { "\n…" } else { "" };
        SourceFile { name: path.clone(), text: format!("{}{cut}", &code[..end]) }
    };
    sources.into_iter().map(decode).collect()
}

/// What a student's page shows, by name.
fn shown_source(files: &Tree, languages: &Languages) -> Vec<SourceFile> {
    let mut shown = read_source(files, languages, MOST_SHOWN);
    shown.sort_by(|one, other| text::natural_order(&one.name, &other.name));
    shown
}

/// At most so many right programs are read for each problem.
const MOST_RIGHT: usize = 200;

/// `judged` has the result of each of the `students`, in their order. `on_search` hears how many
/// searches there are, each time that one is done. An interruption ends them and keeps what was found.
pub fn find(
    problems: &[(&Judge, &Grader)],
    submissions: &Submissions,
    students: &[&Submission],
    judged: &mut [Judged],
    on_search: &(dyn Fn(usize) + Sync),
) -> Result<()> {
    let outcomes = judged.iter().flat_map(|judged| &judged.outcomes);
    let total = outcomes.filter(|outcome| fix::is_wanted(&outcome.judgement)).count();
    for (place, &(judge, grader)) in problems.iter().enumerate() {
        let source = |student: usize| {
            let contents = submissions.contents(students[student]).ok()?;
            let files = submissions.claims.files_for(grader.task.member, &contents.files)?;
            Some(grader.source(files, contents.origin))
        };
        let judgement = |student: usize| &judged[student].outcomes[place].judgement;
        let right = (0..students.len()).filter(|&it| judgement(it).verdict == Verdict::Ac);
        let right = Vec::from_iter(right.take(MOST_RIGHT).filter_map(source));
        let failing =
            Vec::from_iter((0..students.len()).filter(|&it| fix::is_wanted(judgement(it))));
        let (finder, found) =
            (Finder::new(judge, &grader.task.cases, &right), Mutex::new(Vec::new()));
        let jobs = (judge.runner.jobs() / failing.len().max(1)).max(1);
        let searched = parallel::map(judge.runner.jobs(), &failing, |_, &student| {
            let fix = source(student).map(|it| finder.find(&it, judgement(student), jobs, &|_| {}));
            lock(&found).extend(fix.map(|fix| (student, fix)));
            on_search(total);
            Ok(())
        });
        for (student, fix) in std::mem::take(&mut *lock(&found)) {
            fix::record(fix, &mut judged[student].outcomes[place].judgement);
        }
        if !interrupt::requested() {
            searched?;
        }
    }
    Ok(())
}
