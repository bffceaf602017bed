//! Judges the reference and the known solutions, and holds each to what is expected of it. The
//! scheduler stops a solution once its expectations need no more cases.

use std::collections::HashSet;
use std::sync::Mutex;

use anyhow::Result;

use super::context::{Findings, Subject};
use super::tools;
use crate::base::sync::lock;
use crate::base::units::format_number;
use crate::base::{parallel, text};
use crate::judge::retry::{CONCLUSIVE_SLACK, KNOWN_SLOW_SLACK};
use crate::judge::stop::StopRule;
use crate::judge::{Observe, Recorded, Schedule};
use crate::problem::{
    Acceptance, Case, Expectation, Problem, Scope, Scoring, Solution, folders_of,
};
use crate::program::{Built, Program, Role, Source};
use crate::result::verification::{GroupVerdict, Severity, SolutionResult};
use crate::result::{CaseResult, GroupResult, Judgement, Verdict};

pub struct Run {
    pub solution: Solution,
    pub built: Built,
    pub judgement: Judgement,
    /// Whether a filter left cases out.
    pub is_partial: bool,
}

pub fn check(subject: &Subject, findings: &mut Findings) -> Result<Vec<Run>> {
    let judge = subject.judge;
    let can_be_judged =
        |case: &&Case| subject.part.has_case(&case.id) && case.missing_answer().is_none();
    let cases: Vec<Case> = judge.problem.cases()?.iter().filter(can_be_judged).cloned().collect();
    let mut solutions = with_reference(judge.problem);
    if !solutions.iter().any(Solution::is_right) {
        findings.warning(
            "there is no reference or right solution, so the answers are unchecked".to_owned(),
        );
    }
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    solutions.retain(|solution| subject.part.has_solution(&solution.name));
    let has_right = solutions.iter().any(Solution::is_right);
    let builds = parallel::map(subject.jobs(), &solutions, |_, solution| {
        let role =
            if is_reference(judge.problem, solution) { Role::Tool } else { Role::Submission };
        Ok(tools::build_one(judge, &solution.source, role))
    })?;
    let mut entered = Vec::new();
    for (solution, built) in solutions.into_iter().zip(builds) {
        match built {
            // That was reported when the tools were built.
            Err(_) | Ok(Built::Failed(_)) if is_reference(judge.problem, &solution) => {}
            Err(error) => {
                tools::cannot_run(judge.problem, &solution.name, &solution.source, &error, findings)
            }
            Ok(built) => entered.push((solution, built)),
        }
    }
    findings.has_gap |= has_right && !entered.iter().any(|(solution, _)| solution.is_right());
    let runs = judge_all(subject, &cases, entered)?;
    for run in &runs {
        if is_reference(judge.problem, &run.solution) {
            run.report_as_reference(findings)
        } else {
            run.report(findings)
        }
        let is_rejected = run.failures().any(|case| case.verdict == Verdict::Wa);
        if let Some(why) = run.solution.may_differ_here
            && is_rejected
            && !run.shortfalls().is_empty()
        {
            findings.warning(format!("the likely cause of the WA of {}: {why}", run.solution.name));
        }
        if judge.problem.policy.verdicts_imply_scores && !run.is_partial {
            run.odd_score().into_iter().for_each(|warning| findings.warning(warning));
        }
        run.judgement.warnings.iter().for_each(|warning| findings.warning(warning.clone()));
    }
    Ok(runs)
}

fn is_reference(problem: &Problem, solution: &Solution) -> bool {
    problem.reference.as_ref() == Some(&solution.source) && solution.is_right()
}

fn with_reference(problem: &Problem) -> Vec<Solution> {
    let is_listed = problem.solutions.iter().any(|known| is_reference(problem, known));
    let reference = problem.reference.iter().filter(|_| !is_listed).map(|source| Solution {
        name: match source {
            // The known solutions are named from the problem's folder too.
            Source::Path { path, .. } => path
                .strip_prefix(&problem.root)
                .map_or(source.name(), |it| it.display().to_string()),
            Source::Command(_) => "reference".to_owned(),
        },
        source: source.clone(),
        expectations: vec![Expectation::of_run(Scope::default(), &[Verdict::Ac])],
        mistake: None,
        may_differ_here: None,
    });
    reference.chain(problem.solutions.iter().cloned()).collect()
}

/// A solution that stopped early and falls short is judged on all cases, which may yet meet what
/// is expected of it.
fn judge_all(subject: &Subject, cases: &[Case], built: Vec<(Solution, Built)>) -> Result<Vec<Run>> {
    let pairs = Vec::from_iter(built.iter().map(|(solution, built)| (solution, built)));
    let judgements = judge_tracked(subject, cases, &pairs, true)?;
    let mut all = Vec::new();
    for ((solution, built), judgement) in built.into_iter().zip(judgements) {
        let mut run = Run { solution, built, judgement, is_partial: subject.part.cases.is_some() };
        let may_recover = !run.solution.is_right()
            && run.solution.expectations.iter().all(|it| it.first_failure_decides);
        if may_recover && run.has_stopped() && !run.shortfalls().is_empty() {
            let pair = (&run.solution, &run.built);
            run.judgement = judge_tracked(subject, cases, &[pair], false)?.remove(0);
        }
        if !run.shortfalls().is_empty() {
            run.forget_failures(subject, cases);
        }
        all.push(run);
    }
    Ok(all)
}

impl Run {
    /// A program may watch the clock, so what makes an error is looked at again each time.
    fn forget_failures(&self, subject: &Subject, cases: &[Case]) {
        let Built::Ready(program) = &self.built else { return };
        for (case, result) in cases.iter().zip(&self.judgement.cases) {
            if result.fails() || result.points.is_some() || !self.solution.is_right() {
                subject.records.forget(program, &case.into());
            }
        }
    }

    /// The cases that were left out after a failure.
    fn not_run(&self) -> impl Iterator<Item = &CaseResult> {
        let cases = self.judgement.cases.iter().filter(|_| self.judgement.verdict != Verdict::Ce);
        cases.filter(|case| case.verdict == Verdict::Skip && case.skip.is_none())
    }

    fn has_stopped(&self) -> bool {
        self.not_run().next().is_some()
    }

    fn has_skipped(&self) -> bool {
        self.judgement.verdict != Verdict::Ce
            && self.judgement.cases.iter().any(|case| case.verdict == Verdict::Skip)
    }

    fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.judgement.cases.iter().filter(|case| case.fails())
    }

    fn shortfalls(&self) -> Vec<String> {
        let unmet = |expected: &Expectation| match self.is_partial {
            true => expected.unmet_in_part(&self.judgement),
            false => expected.unmet(&self.judgement),
        };
        self.solution.expectations.iter().filter_map(unmet).collect()
    }

    fn only_caught_by(&self) -> Option<&str> {
        let mut failures = self.failures();
        let only = failures.next().filter(|_| failures.next().is_none())?;
        let is_one_of_many = self.judgement.cases.len() > 1 && only.verdict != Verdict::Je;
        (is_one_of_many && !self.solution.is_right() && !self.is_partial && !self.has_stopped())
            .then_some(&only.id)
    }

    /// A score that belies the verdict.
    fn odd_score(&self) -> Option<String> {
        let (name, Judgement { verdict, score, max_score, .. }) =
            (&self.solution.name, &self.judgement);
        let score = score.filter(|_| *max_score > 0.0 && !self.has_skipped())?;
        match (*verdict == Verdict::Ac, score >= *max_score) {
            (true, false) if self.solution.is_right() => Some(format!(
                "{name} is right, yet scores only {} of {}; check the checker's scores and `max_score`",
                format_number(score, 6),
                format_number(*max_score, 2)
            )),
            (false, true) if !self.solution.is_right() => Some(format!(
                "{name} gets {verdict}, yet earns full points; add a case that catches it to a group with points"
            )),
            _ => None,
        }
    }

    fn report(&self, findings: &mut Findings) {
        let name = &self.solution.name;
        for shortfall in self.shortfalls() {
            let blamed =
                self.failures().find(|case| shortfall.ends_with(&format!(" on {}", case.id)));
            let what = match (&self.built, blamed) {
                (Built::Failed(failure), _) if failure.reason.contains(&shortfall) => {
                    tools::why(failure)
                }
                (Built::Failed(failure), _) => {
                    let why = tools::why(failure);
                    format!("{shortfall}: {}", why.trim_start_matches("it does not compile: "))
                }
                (_, Some(case)) => format!("{shortfall}: {}", case.message),
                _ => shortfall,
            };
            findings.error(format!("{name}: {what}"));
        }
        if let Some(case) = self.only_caught_by() {
            findings.warning(format!("only one case, {case}, catches {name}; add more like it"));
        }
    }

    fn report_as_reference(&self, findings: &mut Findings) {
        let (wrong, failed): (Vec<_>, Vec<_>) =
            self.failures().partition(|case| case.verdict == Verdict::Wa);
        let disagreements = wrong.iter().map(|case| {
            format!(
                "the reference gets WA on {}, so it or the answer is wrong: {}",
                case.id, case.message
            )
        });
        findings.add_all(
            Severity::Error,
            "answers that the reference disagrees with",
            disagreements,
        );
        if let Some(first) = failed.first() {
            let ids: Vec<_> = failed.iter().map(|case| &case.id).collect();
            let (ids, verdict) = (text::some_of(&ids), first.verdict);
            findings.error(format!("the reference gets {verdict} on {ids}: {}", first.message));
        }
    }

    fn group_verdict(&self, group: &GroupResult) -> GroupVerdict {
        let folder = format!("{}/", group.name);
        let cases = self.judgement.cases.iter().filter(|case| {
            case.groups().any(|it| it == group.name) || case.id.starts_with(&folder)
        });
        GroupVerdict {
            name: group.name.clone(),
            verdict: if self.judgement.verdict == Verdict::Ce {
                Verdict::Ce
            } else {
                group.verdict
            },
            failed: cases.clone().filter(|case| case.fails()).count(),
            skipped: cases.filter(|case| case.verdict == Verdict::Skip).count(),
        }
    }

    pub fn to_result(&self, problem: &Problem) -> SolutionResult {
        let failure_settles_group = problem.groups.iter().any(|group| group.points.is_some())
            && problem.groups.iter().all(|group| group.scoring == Scoring::All);
        let is_settled = |case: &CaseResult| failure_settles(problem, &case.id, &case.group);
        let is_whole_score = failure_settles_group
            || !self.has_skipped()
            || self.has_stopped() && self.not_run().all(is_settled);
        let expected: Vec<_> =
            self.solution.expectations.iter().map(Expectation::describe).collect();
        SolutionResult {
            expected: expected.join(", "),
            verdict: self.judgement.verdict,
            as_expected: self.shortfalls().is_empty(),
            score: self.judgement.score.filter(|_| is_whole_score && !self.is_partial),
            language: self.judgement.language.clone(),
            entry: self.judgement.entry.clone().filter(|_| problem.assignment.driver.is_none()),
            only_caught_by: self.only_caught_by().map(str::to_owned),
            groups: self.judgement.groups.iter().map(|group| self.group_verdict(group)).collect(),
            name: self.solution.name.clone(),
        }
    }
}

/// Under lazy judging, a solution may have this many narrow time-outs in the search for a clear one.
const MOST_NARROW: usize = 3;
/// Under lazy judging, a solution is given up after this many time-outs that are errors.
const MOST_FORBIDDEN: usize = 3;

/// Follows one solution through the cases.
struct Tracker<'a> {
    subject: &'a Subject<'a>,
    solution: &'a Solution,
    /// Whether a group may be left once the solution has failed in it.
    may_stop: bool,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// Whether the solution has had a conclusive time-out.
    is_slow: bool,
    /// How often it has timed out where it must not.
    forbidden: usize,
    /// The ids of the time-outs that load may have caused.
    narrow: HashSet<String>,
    /// The groups in which it has failed as expected, and how many cases have caught it.
    failed_groups: HashSet<String>,
    caught: usize,
    /// The groups in which a conclusive time-out makes the narrow ones moot.
    decided_groups: HashSet<String>,
}

fn judge_tracked(
    subject: &Subject,
    cases: &[Case],
    solutions: &[(&Solution, &Built)],
    may_stop: bool,
) -> Result<Vec<Judgement>> {
    let track =
        |&(solution, _): &_| Tracker { subject, solution, may_stop, seen: Mutex::default() };
    let trackers = Vec::from_iter(solutions.iter().map(track));
    let ready = solutions.iter().filter(|(_, built)| matches!(built, Built::Ready(_))).count();
    let advance = |_: &CaseResult| (subject.progress)("judging", cases.len() * ready);
    let schedules = trackers.iter().map(|tracker| Schedule {
        stop: Some(Box::new(tracker)),
        is_slow: tracker.is_too_slow(),
        step: Some(Box::new(|program, case, observe| tracker.run(program, case, observe))),
        revise: Some(Box::new(|program, case| tracker.confirm(program, case))),
        on_case: Some(&advance),
        ..Schedule::default()
    });
    let all = Vec::from_iter(solutions.iter().map(|&(_, built)| built).zip(schedules));
    subject.judge.run_all(&all, cases)
}

/// Whether the cases that follow a failure in this one's group cannot add to a package's score.
fn failure_settles(problem: &Problem, id: &str, group: &str) -> bool {
    let part = problem.scoring.iter().find(|part| part.name == group);
    folders_of(id).next() == Some(group)
        && part.is_some_and(|part| part.stop_on_reject && part.acceptance == Acceptance::All)
}

impl StopRule for &Tracker<'_> {
    /// A group is left at a failure, once it is known that more than one case catches the solution.
    fn skips(&self, _: usize, case: &Case) -> bool {
        let seen = lock(&self.seen);
        let is_left = seen.caught > 1 && case.groups().all(|it| seen.failed_groups.contains(it));
        case.checks_output() && (is_left || seen.forbidden >= MOST_FORBIDDEN)
    }

    fn is_sequential(&self) -> bool {
        self.stops_early()
    }
}

impl Tracker<'_> {
    fn problem(&self) -> &Problem {
        self.subject.judge.problem
    }

    fn requires(&self, verdict: Verdict) -> bool {
        self.solution.expectations.iter().any(|it| it.required.contains(&verdict))
    }

    fn is_too_slow(&self) -> bool {
        self.requires(Verdict::Tle)
    }

    fn must_be_in_time(&self, result: &CaseResult) -> bool {
        let solution = self.solution;
        let forbids = |it: &Expectation| {
            !it.first_failure_decides
                && !it.permitted.is_empty()
                && !it.permitted.contains(&Verdict::Tle)
                && it.covers(result)
        };
        solution.is_right() || solution.expectations.iter().any(forbids)
    }

    fn stops_early(&self) -> bool {
        let Self { solution, may_stop, .. } = self;
        let mut expectations = solution.expectations.iter();
        *may_stop
            && !solution.is_right()
            && expectations.all(|it| it.first_failure_decides && it.message.is_none())
            && (self.is_too_slow() || self.problem().policy.judges_lazily && !self.states_score())
    }

    /// Whether it expects a score that the cases after a failure might still change.
    fn states_score(&self) -> bool {
        self.solution.expectations.iter().any(|it| it.score.is_some())
            && !self.problem().scoring.iter().any(|part| part.stop_on_reject)
    }

    /// Whether, under lazy judging, nothing that follows this failure in its group matters.
    fn is_final(&self, result: &CaseResult) -> bool {
        let problem = self.problem();
        problem.policy.judges_lazily
            && result.fails()
            && match problem.scoring.len() {
                1 => self.requires(result.verdict),
                _ => failure_settles(problem, &result.id, &result.group),
            }
    }

    /// A solution that need not be right runs on past the limit, which spares most of its time-outs a
    /// second run. The narrow ones wait for [`confirm`](Self::confirm), since they may become moot.
    fn run(&self, program: &Program, case: &Case, observe: Observe) -> Result<CaseResult> {
        let (records, trial) = (self.subject.records, case.into());
        if !case.checks_output() {
            return Ok(observe(&trial, false)?.0);
        }
        let run = if self.solution.is_right() {
            Recorded::certain(records.trial(program, &trial)?)
        } else {
            let slack = if lock(&self.seen).is_slow { KNOWN_SLOW_SLACK } else { CONCLUSIVE_SLACK };
            records.overrun(program, &trial, slack, true)?
        };
        self.note(case, &run);
        Ok(run.result)
    }

    fn note(&self, case: &Case, run: &Recorded) {
        let (result, is_certain) = (&run.result, run.is_certain);
        let (timed_out, is_lazy) =
            (result.verdict == Verdict::Tle, self.problem().policy.judges_lazily);
        let mut seen = lock(&self.seen);
        seen.is_slow |= is_certain && result.cpu_ms >= CONCLUSIVE_SLACK * result.time_limit_ms;
        seen.narrow.extend((!is_certain).then(|| case.id.clone()));
        seen.decided_groups.extend(self.decides_group(run).then(|| case.group.clone()));
        if case.settings.xfail.is_some() {
            return;
        }
        if timed_out && is_lazy && is_certain && self.must_be_in_time(result) {
            seen.forbidden += 1;
        }
        if self.stops_early()
            && (self.is_final(result) || timed_out && self.is_too_slow())
            && (is_certain || !is_lazy || seen.narrow.len() >= MOST_NARROW)
        {
            // Under lazy judging, one time-out is enough.
            seen.caught += if timed_out && is_lazy { 2 } else { 1 };
            seen.failed_groups.extend(case.groups().map(str::to_owned));
        }
    }

    fn decides_group(&self, Recorded { result, is_certain, .. }: &Recorded) -> bool {
        *is_certain && result.verdict == Verdict::Tle && self.stops_early() && self.is_final(result)
    }

    /// Runs a narrow time-out again alone, unless a conclusive one in its group makes it moot.
    fn confirm(&self, program: &Program, case: &Case) -> Result<Option<CaseResult>> {
        let mut seen = lock(&self.seen);
        if !seen.narrow.contains(&case.id) || seen.decided_groups.contains(&case.group) {
            return Ok(None);
        }
        let again = || self.subject.records.overrun(program, &case.into(), CONCLUSIVE_SLACK, false);
        let run = self.subject.judge.runner.alone(again)?;
        seen.decided_groups.extend(self.decides_group(&run).then(|| case.group.clone()));
        Ok(Some(run.result))
    }
}
