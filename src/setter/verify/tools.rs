//! Checks the setter's own programs.
//!
//! Each is built first, so that a broken one is reported once. The validator must accept every
//! input and notice a damaged one. The checker or interactor must reject what is plainly wrong, and
//! survive it. Last, both get the data that a package has for testing them.

use std::collections::HashSet;
use std::io::{self, BufRead};
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};

use super::context::{Findings, Subject, error_unless, samples};
use crate::base::files::{self, shown};
use crate::base::parallel;
use crate::base::text::{self, Cleaned, some_of};
use crate::base::units::MIB;
use crate::judge::{Data, Judge, Records, TOOL_LIMITS, Trial};
use crate::problem::{
    Action, Case, Checker, Excerpt, Problem, Settings, Tested, ToolTest, ValidatorArgs,
};
use crate::program::{BuildFailure, Built, Role, Source};
use crate::result::Verdict;
use crate::result::verification::Severity;
use crate::runner::{Exit, Runner};

/// How many lines of a compiler's output a finding quotes.
const COMPILER_LINES: usize = 10;

/// Which kinds of program all build.
pub struct Usable {
    pub validators: bool,
    pub answer_validators: bool,
    /// Checkers and interactors.
    pub referees: bool,
    pub generators: bool,
    pub reference: bool,
}

/// Fills the cache with the programs of all the problems at once, which keeps every worker busy.
/// What fails here is reported when it is needed.
pub fn build_ahead(
    problems: &[(&Problem, &Excerpt)],
    runner: &Runner,
    progress: &(dyn Fn(&str, usize) + Sync),
) -> Result<()> {
    let judges = problems.iter().map(|(problem, _)| Judge::new(problem, runner, &[]));
    let judges = judges.collect::<Result<Vec<_>>>()?;
    let mut builds = Vec::new();
    for (judge, (problem, part)) in judges.iter().zip(problems) {
        let validators = problem.validators.iter().chain(&problem.tool_tests.answer_validators);
        let tools = validators.chain(problem.referees()).chain(&problem.reference);
        builds.extend(tools.map(|source| (judge, source, Role::Tool)));
        let solutions = problem.solutions.iter().filter(|known| {
            part.has_solution(&known.name) && Some(&known.source) != problem.reference.as_ref()
        });
        builds.extend(solutions.map(|known| (judge, &known.source, Role::Submission)));
    }
    judges.iter().for_each(|judge| judge.builder.expect(builds.len()));
    let build = |_, &(judge, source, role): &(&Judge, &Source, Role)| {
        progress("building", builds.len());
        let _ = judge.builder.build(source, role);
        Ok(())
    };
    parallel::map(runner.jobs(), &builds, build).map(drop)
}

pub fn build(subject: &Subject, findings: &mut Findings) -> Result<Usable> {
    let problem = subject.judge.problem;
    let settings = || subject.cases.iter().map(|case| &case.settings).chain([&problem.settings]);
    let checkers = settings().flat_map(|settings| settings.checker.programs());
    let interactors = settings().flat_map(|settings| &settings.interactor);
    let recipes = problem.groups.iter().flat_map(|group| &group.generate);
    let generators = recipes.filter_map(|recipe| recipe.generator.source());
    let mut all_build = |what, sources| all_build(subject, what, sources, findings);
    Ok(Usable {
        validators: all_build("validator", problem.validators.iter().collect())?,
        answer_validators: all_build(
            "validator",
            problem.tool_tests.answer_validators.iter().collect(),
        )?,
        referees: all_build("checker", checkers.map(|referee| &referee.source).collect())?
            & all_build("interactor", interactors.map(|referee| &referee.source).collect())?,
        generators: all_build("generator", generators.collect())?,
        reference: all_build("reference", problem.reference.iter().collect())?,
    })
}

fn all_build(
    subject: &Subject,
    what: &str,
    mut sources: Vec<&Source>,
    findings: &mut Findings,
) -> Result<bool> {
    let mut seen = HashSet::new();
    sources.retain(|source| seen.insert(*source));
    let builds = parallel::map(subject.jobs(), &sources, |_, source| {
        Ok(build_one(subject.judge, source, Role::Tool))
    })?;
    let mut all = true;
    for (source, built) in sources.into_iter().zip(builds) {
        let name = format!("the {what} {}", source.name());
        match built {
            Ok(Built::Ready(_)) => continue,
            Ok(Built::Failed(failure)) => {
                findings.error(format!("{name} does not build: {}", why(&failure)))
            }
            Err(error) => {
                cannot_run(subject.judge.problem, &name, source, &error, findings);
                findings.has_gap = true;
            }
        }
        all = false;
    }
    Ok(all)
}

/// Where any language is allowed, one that minos does not know is no fault of the program.
pub fn build_one(judge: &Judge, source: &Source, role: Role) -> Result<Built> {
    let built = match role {
        Role::Submission => judge.build(source)?,
        Role::Tool => judge.builder.build(source, role)?,
    };
    if matches!(built, Built::Failed(_)) && judge.problem.policy.allows_any_language {
        judge.builder.can_build(source).map_err(anyhow::Error::msg)?;
    }
    Ok(built)
}

/// A missing file is the problem's fault, and anything else this machine's.
pub fn cannot_run(
    problem: &Problem,
    name: &str,
    source: &Source,
    error: &anyhow::Error,
    findings: &mut Findings,
) {
    let message = format!("{name} cannot be run: {error:#}");
    match source {
        Source::Path { path, .. } if !path.exists() => findings.error(message),
        _ => findings.unbuildable(problem.policy.allows_any_language, message),
    }
}

pub fn why(failure: &BuildFailure) -> String {
    let output = failure.output.lines().take(COMPILER_LINES).map(|line| format!("\n  {line}"));
    failure.reason.clone() + &output.collect::<String>()
}

/// A larger input is not used as a sample to damage.
const LARGEST_SAMPLE: u64 = 16 * MIB;

/// `None` where an input has nothing that the damage applies to.
type Damage = fn(&[u8]) -> Option<Vec<u8>>;

const DAMAGES: [(&str, Damage); 9] = [
    ("an empty input", |_| Some(Vec::new())),
    ("random text", |_| Some(b"q7 ?x! zz\n@@ 3.f -\n".to_vec())),
    ("binary junk", |_| Some(vec![0xff, 0, 0x80, 1, 0xfe, 0x1b, 0, b'\n'])),
    ("an input cut off halfway", |input| {
        let half = input[..input.len() / 2].trim_ascii_end();
        Some(half[..half.len().checked_sub(1)?].to_vec())
    }),
    ("junk after the end", |input| Some([input, b"? junk !\n"].concat())),
    ("a word in place of a number", |input| replace(input, last_number(input)?, b"x")),
    ("a number far too large", |input| replace(input, last_number(input)?, &[b'9'; 400])),
    ("a space at the end of a line", |input| {
        let end = input.iter().position(|&byte| byte == b'\n')?;
        replace(input, end..end, b" ")
    }),
    ("blank lines at the end", |input| Some([input, b"\n\n"].concat())),
];

pub fn check_validator(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let Subject { judge, cases, progress, .. } = *subject;
    if !judge.has_validator() {
        // A unit test has no input, and is not among `cases`.
        if cases.is_empty() && judge.problem.cases()?.iter().any(|case| !case.checks_output()) {
            return Ok(());
        }
        let cure = if judge.problem.policy.allow(Action::Generate).is_err() {
            ""
        } else {
            "; add validator = \"validate.py\" to judge.toml"
        };
        findings.warning(format!(
            "there is no validator{}, so the inputs are unchecked{cure}",
            if findings.has_gap { " that runs here" } else { "" }
        ));
        return Ok(());
    }
    let reasons = parallel::map(subject.jobs(), cases, |_, case| {
        progress("validating", cases.len());
        Ok(subject
            .records
            .validate(Data::File(case.input()), case, false)
            .unwrap_or_else(|error| Some(format!("{error:#}"))))
    })?;
    let invalid = cases.iter().zip(&reasons).filter_map(|(case, reason)| {
        // The path of an input that was made in the cache tells nobody which case it is.
        let is_made = judge.problem.made.iter().any(|made| case.input().starts_with(&made.files));
        let input = if is_made { format!("of {}", case.id) } else { files::shown(case.input()) };
        Some(format!("the input {input} is invalid: {}", reason.as_ref()?))
    });
    findings.add_all(Severity::Error, "invalid inputs", invalid);
    // Whatever damage a format lets pass, the setter has declared valid.
    if judge.problem.roles.format.is_some() {
        return Ok(());
    }
    let valid = cases.iter().zip(&reasons).filter(|(_, reason)| reason.is_none());
    try_damaged(subject, &samples(valid.map(|(case, _)| case)), findings)
}

/// A damage may leave some inputs valid, so it counts only if it passes on every sample.
fn try_damaged(subject: &Subject, samples: &[&Case], findings: &mut Findings) -> Result<()> {
    let read = |case: &Case| {
        let bytes = files::read(case.input(), LARGEST_SAMPLE).ok()?;
        Some(if case.settings.has_verbatim_input() { bytes } else { text::cleaned(&bytes) })
    };
    let inputs: Vec<_> = samples.iter().filter_map(|&case| Some((case, read(case)?))).collect();
    let passes = parallel::map(subject.jobs(), &DAMAGES, |_, (_, damage)| {
        let mut passed = None;
        for (case, input) in &inputs {
            if let Some(damaged) = damage(input).filter(|damaged| damaged != input) {
                // A validator that chokes on an input has not accepted it.
                if !matches!(subject.records.validate(Data::Bytes(&damaged), case, true), Ok(None))
                {
                    return Ok(Some(false));
                }
                passed = Some(true);
            }
        }
        Ok(passed)
    })?;
    let accepted = DAMAGES.iter().zip(&passes).filter(|(_, passed)| **passed == Some(true));
    let accepted = accepted.map(|((name, _), _)| *name).collect::<Vec<_>>().join(", ");
    // A validator that was not run might have rejected them.
    if accepted.is_empty() || findings.has_gap {
        return Ok(());
    }
    if passes.contains(&Some(false)) {
        findings.warning(format!("the validator accepts damaged inputs: {accepted}"));
    } else {
        let message = "the validator accepts every damaged input, even an empty one and random \
                       text; to reject an input, exit with a status other than 0 and 42";
        findings
            .add(error_unless(subject.judge.problem.policy.allows_lax_tools), message.to_owned());
    }
    Ok(())
}

/// The last token that is all digits. The first is often a count, on which a validator may spend
/// all its time.
fn last_number(input: &[u8]) -> Option<Range<usize>> {
    let mut end = input.len();
    for token in input.rsplit(u8::is_ascii_whitespace) {
        if !token.is_empty() && token.iter().all(u8::is_ascii_digit) {
            return Some(end - token.len()..end);
        }
        end = end.saturating_sub(token.len() + 1);
    }
    None
}

fn replace(input: &[u8], part: Range<usize>, with: &[u8]) -> Option<Vec<u8>> {
    Some([input.get(..part.start)?, with, input.get(part.end..)?].concat())
}

/// A larger answer is not tried as an output.
const LARGEST_ANSWER: u64 = 16 * MIB;

const WRONG_OUTPUTS: [(&str, &[u8]); 3] = [
    ("empty output", b""),
    ("garbage output", b"q7 ?x! zz\n@@ 3.f -\n"),
    ("binary garbage as output", b"\xff\x01\x80\xfe\x1b\xc3\n"),
];

pub fn check_checker(subject: &Subject, findings: &mut Findings) -> Result<()> {
    let (mut asking, mut blank) = (Vec::new(), 0);
    for case in subject.cases {
        if case.settings.interactor.is_some() || has_content(case)? {
            asking.push(case);
        } else if case.answer.is_some() && case.settings.is_plain() {
            blank += 1;
        }
    }
    if blank > 0 && blank == subject.cases.len() && subject.part.cases.is_none() {
        let message = "every answer is empty, so a program that prints nothing may pass";
        let compares = matches!(subject.judge.problem.settings.checker, Checker::Compare(_));
        if compares {
            findings.error(message.to_owned());
        } else {
            // A checker that needs no answer is tried all the same.
            asking.extend(subject.cases);
        }
    }
    try_wrong_outputs(subject, &samples(asking), findings)?;
    try_answers(subject, findings)
}

fn has_content(case: &Case) -> Result<bool> {
    let Some(answer) = &case.answer else { return Ok(false) };
    Ok(!Cleaned::new(files::open(answer)?).fill_buf()?.trim_ascii().is_empty())
}

fn try_wrong_outputs(subject: &Subject, samples: &[&Case], findings: &mut Findings) -> Result<()> {
    for (name, output) in WRONG_OUTPUTS {
        let results =
            parallel::map(subject.jobs(), samples, |_, case| submit(subject, case, output))?;
        let first = |verdict| samples.iter().zip(&results).find(|(_, result)| result.0 == verdict);
        let referee =
            |case: &Case| if case.settings.interactor.is_some() { "interactor" } else { "checker" };
        if let Some((case, _)) = first(Verdict::Ac) {
            let message = format!("the {} accepts {name} on {}", referee(case), case.id);
            findings.add(error_unless(subject.judge.problem.policy.allows_lax_tools), message);
        }
        if let Some((case, (_, why))) = first(Verdict::Je) {
            let message = format!(
                "the {} fails on {name} for {}, which it must reject: {why}",
                referee(case),
                case.id
            );
            findings.add(error_unless(subject.judge.problem.policy.allows_lax_tools), message);
        }
    }
    Ok(())
}

/// The verdict and message for a program that prints `output` and reads nothing.
pub fn submit(subject: &Subject, case: &Case, output: &[u8]) -> Result<(Verdict, String)> {
    let question = (&[][..], &Trial::from(case), Records::about_output(output));
    let lasting = |(verdict, _): &(Verdict, String)| matches!(verdict, Verdict::Ac | Verdict::Wa);
    subject.records.ask(question, || submit_now(subject.judge, case, output), lasting)
}

fn submit_now(judge: &Judge, case: &Case, output: &[u8]) -> Result<(Verdict, String)> {
    if case.settings.interactor.is_none() && case.settings.passes() == 1 {
        return judge.check(&Trial::from(case), output);
    }
    let format: String = output.iter().map(|byte| format!("\\{byte:03o}")).collect();
    let printer =
        judge.tool(&Source::Command(["printf".into(), format.into()].into_iter().collect()))?;
    let result = judge.trial(&printer, &Trial::from(case), None)?;
    Ok((result.verdict, result.message))
}

/// A checker program may not look at the answer, in which case no solution would show it wrong.
fn try_answers(subject: &Subject, findings: &mut Findings) -> Result<()> {
    if !subject.judge.problem.policy.answers_are_outputs {
        return Ok(());
    }
    let rejected = parallel::map(subject.jobs(), subject.cases, |_, case| {
        let has_program = matches!(case.settings.checker, Checker::Programs(_));
        let has_one_output = case.settings.interactor.is_none() && case.settings.passes() == 1;
        let answer = case.answer.as_ref().filter(|_| has_program && has_one_output);
        let Some(Ok(answer)) = answer.map(|path| crate::base::text::read(path, LARGEST_ANSWER))
        else {
            return Ok(None);
        };
        (subject.progress)("checking the answers", subject.cases.len());
        let output = answer.replace("\r\n", "\n");
        let is_wrong =
            !output.trim().is_empty() && submit(subject, case, output.as_bytes())?.0 == Verdict::Wa;
        Ok(is_wrong.then_some(case.id.clone()))
    })?;
    let rejected: Vec<_> = rejected.into_iter().flatten().collect();
    if !rejected.is_empty() {
        // If it rejects them all, the answers are notes for the checker and not outputs.
        let severity =
            if rejected.len() < subject.cases.len() { Severity::Error } else { Severity::Warning };
        findings.add(
            severity,
            format!("the checker rejects the stored answer of {}", some_of(&rejected)),
        );
    }
    Ok(())
}

/// An answer validator finds the input under this name.
const INPUT_NAME: &str = "testcase.in";

pub fn check_tool_tests(subject: &Subject, usable: &Usable, findings: &mut Findings) -> Result<()> {
    let can_be_made = |test: &&ToolTest| match test.subject {
        Tested::Input => usable.validators,
        Tested::Answer(_) => usable.answer_validators && usable.referees,
        Tested::Output(_) => usable.referees,
    };
    let tests = subject.judge.problem.tool_tests.tests.iter();
    let mut tests: Vec<_> =
        tests.filter(|test| subject.part.has_case(&test.case.id)).filter(can_be_made).collect();
    for what in ["input", "answer"] {
        let unheard = tests.extract_if(.., |test| lacking_validator(subject, test) == Some(what));
        let ids: Vec<_> = unheard.filter(|test| !test.is_valid).map(|test| &test.case.id).collect();
        // Where a validator is there and cannot be run, that has been said.
        if !ids.is_empty() && subject.judge.problem.unchecked.is_empty() {
            findings.error(format!(
                "there is no validator of {what}s, so nothing can reject {}; add one",
                text::some_of(&ids)
            ));
        }
    }
    let faults = parallel::map(subject.jobs(), &tests, |_, test| {
        (subject.progress)("testing the validators", tests.len());
        Ok(fault(subject, test)
            .unwrap_or_else(|error| Some(format!("{}: {error:#}", test.case.id))))
    })?;
    findings.add_all(
        Severity::Error,
        "failed tests of the validators",
        faults.into_iter().flatten(),
    );
    Ok(())
}

/// What the test is about, if the problem has no program that could object to it.
fn lacking_validator(subject: &Subject, test: &ToolTest) -> Option<&'static str> {
    let has_checker = matches!(test.case.settings.checker, Checker::Programs(_));
    let has_own = !subject.judge.problem.tool_tests.answer_validators.is_empty();
    match test.subject {
        Tested::Input if !subject.judge.has_validator() => Some("input"),
        Tested::Answer(_) if !has_own && !has_checker => Some("answer"),
        _ => None,
    }
}

fn fault(subject: &Subject, test: &ToolTest) -> Result<Option<String>> {
    let ToolTest { case, is_valid, .. } = test;
    let (what, objection) = match &test.subject {
        Tested::Input => ("input", subject.records.validate(Data::File(case.input()), case, true)?),
        Tested::Output(output) => ("output", ask_checker(subject, case, output)?),
        Tested::Answer(args) => {
            let has_checker = matches!(case.settings.checker, Checker::Programs(_));
            let objection = match ask_answer_validators(subject, case, args, *is_valid)? {
                None if !is_valid && has_checker => {
                    ask_checker(subject, case, &case.answer_path())?
                }
                objection => objection,
            };
            ("answer", objection)
        }
    };
    // The tool that might have rejected it was not run, which has been said.
    let is_unknown = !subject.judge.problem.unchecked.is_empty() && what != "output";
    Ok(match objection {
        Some(why) if *is_valid => Some(format!("the {what} of {} is invalid: {why}", case.id)),
        None if !is_valid && !is_unknown => Some(format!(
            "the {what} of {} is meant to be invalid, and is accepted; reject it, or remove the case",
            case.id
        )),
        _ => None,
    })
}

fn ask_checker(subject: &Subject, case: &Case, output: &Path) -> Result<Option<String>> {
    let mut output = files::read(output, TOOL_LIMITS.output)?;
    if !case.settings.has_verbatim_answer() {
        output = text::cleaned(&output);
    }
    match submit(subject, case, &output)? {
        (Verdict::Ac, _) => Ok(None),
        (Verdict::Je, why) => bail!("{why}"),
        (_, why) => Ok(Some(why)),
    }
}

fn ask_answer_validators(
    subject: &Subject,
    case: &Case,
    args: &ValidatorArgs,
    is_valid: bool,
) -> Result<Option<String>> {
    let validators = &subject.judge.problem.tool_tests.answer_validators;
    let ask = || {
        let mut objections = validators.iter().map(|source| ask_one(subject, source, case, args));
        objections.find_map(Result::transpose).transpose()
    };
    let question = (&validators[..], &Trial::from(case), ("answer", args));
    subject.records.ask(question, ask, |objection| objection.is_none() == is_valid)
}

fn ask_one(
    subject: &Subject,
    source: &Source,
    case: &Case,
    args: &ValidatorArgs,
) -> Result<Option<String>> {
    let (judge, answer) = (subject.judge, case.answer_path());
    let validator = judge.tool(source)?;
    let mut settings = Settings::clone(&case.settings);
    settings.invocation.files = vec![(case.input().to_owned(), INPUT_NAME.into())];
    // A grammar would take an argument for the file to check.
    let args = match validator.language.as_deref() {
        Some("checktestdata") => Vec::new(),
        _ => [vec![INPUT_NAME.to_owned()], args.of(source, &case.group)].concat(),
    };
    let given = Some((Data::File(&answer), &settings));
    let outcome = judge.run_tool(&validator, &args, given, &mut io::sink())?;
    let ending = outcome.describe(&TOOL_LIMITS);
    if outcome.stopped.is_some() {
        bail!("the validator {} {ending}, on {}", validator.name, shown(&answer));
    }
    let stderr = String::from_utf8_lossy(&outcome.stderr_tail);
    let complaint = stderr.trim().lines().last().map_or(ending, |line| text::shorten(line, 300));
    Ok((outcome.exit != Exit::Code(42)).then(|| format!("{}: {complaint}", validator.name)))
}
