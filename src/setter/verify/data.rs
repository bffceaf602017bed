//! Checks the data: that there are cases, that each has an answer, that no two are the same, that
//! no constant output earns points, that they reach the bounds of the input format and are what the
//! plan gives, and that the generators follow their seeds.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;

use super::context::{Findings, Subject, error_unless};
use super::tools::submit;
use crate::base::digest::{Digest, Hasher};
use crate::base::files::shown;
use crate::base::{parallel, rng, text};
use crate::compare::Mode;
use crate::input::format::Format;
use crate::judge::Data;
use crate::judge::make::Origin;
use crate::problem::{self, Action, Case, Expected, Generator, Part, Verbatim};
use crate::result::Verdict;
use crate::result::verification::Severity;
use crate::setter::generate::{self, Difference, Options, cleaned_digest, duplicates};

pub fn check(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let (problem, cases) = (subject.judge.problem, subject.cases);
    if cases.is_empty() {
        findings.error(format!("there are no cases in {}", shown(&problem.cases_dir)));
        findings.is_incomplete |= problem.groups.iter().all(|group| group.generate.is_empty());
    }
    if let Err(missing) = problem::require_answers(cases) {
        findings.error(missing.to_string());
    }
    let digest = |case: &Case| match case.settings.verbatim {
        Verbatim::None => cleaned_digest(case.input()),
        _ => Digest::of_file(case.input()),
    };
    let digests = parallel::map(subject.jobs(), cases, |_, case| digest(case).map(Some))?;
    let describe = |same: Vec<usize>| {
        let ids: Vec<_> = same.iter().map(|&index| &cases[index].id).collect();
        format!("{} are duplicates, with the same input; keep one", text::some_of(&ids))
    };
    // A package repeats a case on purpose, by linking to it or copying it into another subtask.
    let is_repeat = |index: usize, same: &[usize]| {
        let is_alone_in_group =
            || same.iter().all(|&other| other == index || cases[other].group != cases[index].group);
        let is_scored = problem.scoring.len() > 1;
        problem.policy.allows_duplicates
            && (cases[index].input().is_symlink() || is_scored && is_alone_in_group())
    };
    let sets = duplicates(problem, cases.iter().zip(digests)).into_iter().filter_map(|same| {
        let same: Vec<usize> = same.iter().copied().filter(|&at| !is_repeat(at, &same)).collect();
        (same.len() > 1).then_some(same)
    });
    findings.add_all(
        error_unless(problem.policy.allows_duplicates),
        "sets of duplicates",
        sets.map(describe),
    );
    Ok(())
}

/// A longer answer is not one that a program would guess.
const LONGEST_CONSTANT: u64 = 4096;

/// Warns of each group whose points a program earns by printing one of its answers on every input.
pub fn check_constants(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let parts = &subject.judge.problem.scoring;
    let has_points = |part: &&Part| part.points.is_some_and(|points| points > 0.0) && !part.ignored;
    let mut scored = Vec::from_iter(parts.iter().skip(1).filter(has_points));
    if scored.is_empty() {
        scored.extend(parts.first());
    }
    for part in scored.into_iter().filter(|_| subject.part.cases.is_none()) {
        let is_needed = |group: &str| {
            let mut names = [&part.name].into_iter().chain(&part.requires);
            names.any(|name| Path::new(group).starts_with(name))
        };
        let all = subject.judge.problem.cases()?.iter();
        let cases = Vec::from_iter(all.filter(|case| case.groups().any(is_needed)));
        if let Some(output) = constant_that_passes(subject, &cases)? {
            let whose = match part.name.as_str() {
                "" => "every case".to_owned(),
                name => format!("the group {name}"),
            };
            findings.warning(format!(
                "a program that always prints `{}` passes {whose}; add a case with another answer",
                text::shorten(&output.split_whitespace().collect::<Vec<_>>().join(" "), 40)
            ));
        }
    }
    Ok(())
}

/// The first case's answer, if every case takes it. Any single case does that, and so shows nothing.
fn constant_that_passes(subject: &Subject, cases: &[&Case]) -> Result<Option<String>> {
    let goes_by_output = |case: &&Case| {
        let settings = &case.settings;
        case.checks_output()
            && case.answer.is_some()
            && settings.expected == Expected::default()
            && settings.interactor.is_none()
            && settings.passes() == 1
            && settings.mode() != Some(Mode::Any)
    };
    let first = cases.first().filter(|_| cases.len() > 1 && cases.iter().all(goes_by_output));
    let output = first.and_then(|case| text::read(case.answer.as_ref()?, LONGEST_CONSTANT).ok());
    // That every answer is empty is a finding of its own.
    let Some(output) = output.filter(|it| !it.trim().is_empty()) else { return Ok(None) };
    for case in cases.iter().rev() {
        if !submit(subject, case, output.as_bytes()).is_ok_and(|it| it.0 == Verdict::Ac) {
            return Ok(None);
        }
    }
    Ok(Some(output))
}

/// Says which bounds of the input format no case reaches. A case that a filter leaves out may reach
/// any, so nothing is said of its groups or of the whole.
pub fn check_bounds(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let problem = subject.judge.problem;
    let Some(declared) = &problem.roles.format else { return Ok(()) };
    let left_out = problem.cases()?.iter().filter(|case| !subject.part.has_case(&case.id));
    let cut_groups: HashSet<&str> = left_out.flat_map(Case::groups).collect();
    let mut is_whole_covered = false;
    for name in problem.groups.iter().map(|group| group.name.as_str()) {
        let cases: Vec<&Case> =
            subject.cases.iter().filter(|case| case.groups().any(|it| it == name)).collect();
        let is_meant_small = name == "sample" && declared.narrowed(name).is_none();
        if cases.is_empty() || is_meant_small || cut_groups.contains(name) {
            continue;
        }
        report_unreached(
            subject,
            declared.of(name),
            &cases,
            &format!(" of the group {name}"),
            findings,
        )?;
        is_whole_covered |= declared.narrowed(name).is_none();
    }
    if !is_whole_covered && cut_groups.is_empty() && !subject.cases.is_empty() {
        report_unreached(subject, &declared.whole, &Vec::from_iter(subject.cases), "", findings)?;
    }
    Ok(())
}

/// An input that is invalid or unreadable is a finding of its own.
fn report_unreached(
    subject: &Subject,
    format: &Format,
    cases: &[&Case],
    whose: &str,
    findings: &mut Findings,
) -> Result<()> {
    let reached = parallel::map(subject.jobs(), cases, |_, case| {
        let read = subject.judge.read_by(format, Data::File(case.input()), &case.settings);
        Ok(read.ok().and_then(Result::ok))
    })?;
    let missed = format.unreached(&Vec::from_iter(reached.into_iter().flatten()));
    if !missed.is_empty() {
        findings.warning(format!("no case{whose} reaches these bounds: {}", missed.join(", ")));
    }
    Ok(())
}

/// How often a generator is run again with the same seed, and with other seeds.
const REPEATS: u64 = 2;

pub fn check_generators(
    subject: &Subject,
    extra: Option<&Generator>,
    findings: &mut Findings,
) -> Result<()> {
    let problem = subject.judge.problem;
    let planned = generate::origins(problem, problem.seed.unwrap_or(0))?;
    let has_own_data = problem.policy.allow(Action::CheckPlan).is_ok();
    let has_plan = has_own_data && (!planned.is_empty() || problem.cases_dir.exists());
    let origins: Vec<_> = (planned.into_iter().map(|(_, origin)| origin))
        .chain(extra.map(|generator| Origin { generator, seed: 1, index: 1 }))
        .filter(|origin| origin.index == 1 && origin.generator.source().is_some())
        .collect();
    let sources = origins.iter().filter_map(|origin| origin.generator.source());
    let commands = Vec::from_iter(origins.iter().map(|origin| (origin.describe(), origin.seed)));
    let key = subject.judge.key(("seeds", commands)).with_tools(sources);
    let try_all = || {
        let firsts =
            parallel::map(subject.jobs(), &origins, |_, it| generated_digest(subject, it))?;
        if !origins.is_empty() {
            wait_for_next_second();
        }
        let faults = parallel::map(subject.jobs(), &origins, |at, origin| {
            firsts[at].map_or(Ok(None), |first| try_seeds(subject, origin, first))
        })?;
        Ok((firsts.iter().all(Option::is_some), faults))
    };
    let is_sound =
        |(all_ran, faults): &(bool, Vec<Option<_>>)| *all_ran && faults.iter().all(Option::is_none);
    let (_, faults) = key.remember(try_all, is_sound)?.value;
    faults.into_iter().flatten().for_each(|(severity, message)| findings.add(severity, message));
    if has_plan { compare_with_plan(subject, findings) } else { Ok(()) }
}

/// A generator that is seeded by the clock shows it only in another second.
fn wait_for_next_second() {
    // The coarse clock behind `time()` lags by a tick.
    const JUST_AFTER: Duration = Duration::from_millis(1020);
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    std::thread::sleep(JUST_AFTER - Duration::from_nanos(now.subsec_nanos().into()));
}

/// The digest of the input, unless the generator fails.
fn generated_digest(subject: &Subject, origin: &Origin) -> Result<Option<Digest>> {
    let mut hasher = Hasher::default();
    let made = subject.judge.generate(origin, &mut hasher)?;
    Ok(made.ok().map(|()| hasher.digest()))
}

/// `first` is what the generator made a moment ago.
fn try_seeds(
    subject: &Subject,
    origin: &Origin,
    first: Digest,
) -> Result<Option<(Severity, String)>> {
    // How many different inputs the seeds give, unless the generator fails.
    let variety = |seed_of: &dyn Fn(u64) -> u64| -> Result<Option<usize>> {
        let mut digests = HashSet::from([first]);
        for repeat in 0..REPEATS {
            let again = generated_digest(subject, &Origin { seed: seed_of(repeat), ..*origin })?;
            let Some(again) = again else { return Ok(None) };
            digests.insert(again);
        }
        Ok(Some(digests.len()))
    };
    let command = origin.describe();
    if variety(&|_| origin.seed)?.is_some_and(|inputs| inputs > 1) {
        let cure = "take all randomness from {seed}";
        let message = format!(
            "the generator is not deterministic: `{command}` gives another input each time; {cure}"
        );
        return Ok(Some((Severity::Error, message)));
    }
    let takes_seed = command != Origin { seed: origin.seed + 1, ..*origin }.describe();
    let other_seed = |repeat| rng::derive(origin.seed, "other", repeat) >> 33;
    let ignores_seed = takes_seed && variety(&other_seed)? == Some(1);
    let message = format!(
        "the generator ignores its seed: `{command}` gives the same input with other seeds"
    );
    Ok(ignores_seed.then_some((Severity::Warning, message)))
}

fn compare_with_plan(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let on_case = |total| (subject.progress)("generating", total);
    let options =
        Options { check: true, reuses_checks: true, jobs: subject.jobs(), on_case: &on_case };
    let summary = generate::update(subject.judge, &options)?;
    summary.upgrade_step().into_iter().for_each(|step| findings.warning(step));
    // What goes wrong with a stored input has been found by validating and judging it.
    let failures = summary.failures.iter().filter(|failure| !failure.on_stored_input);
    let failures = failures
        .map(|failure| format!("{} cannot be generated: {}", failure.case, failure.message));
    findings.add_all(Severity::Error, "cases that cannot be generated", failures);

    let (kept, stale): (Vec<_>, Vec<_>) =
        summary.differences.iter().partition(|(_, how)| how.is_kept());
    if !stale.is_empty() {
        let files: Vec<_> =
            stale.iter().map(|(path, how)| format!("{} {}", shown(path), how.in_words())).collect();
        findings.error(format!(
            "the data is not current; run `minos generate`: {}",
            crate::base::text::some_of(&files)
        ));
    }
    let kept = kept.iter().map(|(path, how)| {
        format!("{} {}; {}", shown(path), how.in_words(), Difference::CURE_FOR_KEPT)
    });
    findings.add_all(Severity::Error, "files that differ from the plan", kept);
    Ok(())
}
