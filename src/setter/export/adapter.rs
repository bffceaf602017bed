//! The code that an export adds to judge an output: the shell script that makes a checker or
//! interactor of any protocol speak that of Kattis, and the built-in comparisons in C.

use std::path::PathBuf;

use anyhow::Result;

use super::parts;
use crate::base::text;
use crate::base::units::MIB;
use crate::compare::{Mode, Rules};
use crate::judge::Judge;
use crate::problem::{Case, Checker, Protocol, Referee, Settings};

const ADAPTER: &str = include_str!("adapter.sh");
/// testlib's calls, its messages as a script writes them, and the Kattis protocol's files.
const SCORING_WORDS: [&str; 8] = [
    "quitp",
    "echo points ",
    "_pc(",
    "\"points ",
    "'points ",
    "partially correct",
    "score.txt",
    "score_multiplier.txt",
];

/// `ship` gets each program with its role, and must give the script a shell function of that name.
/// With `loses_scores` the other system takes no partial score, so that the script fails on one. With
/// `args_in_answer` the script's arguments are the first line of the answer.
pub fn script(
    settings: &Settings,
    loses_scores: bool,
    args_in_answer: bool,
    mut ship: impl FnMut(&Referee, &str) -> Result<()>,
) -> Result<String> {
    let checker = match &settings.checker {
        Checker::Programs(programs) => programs.first(),
        Checker::Compare(_) => None,
    };
    let mut call = |referee: &Referee, role| {
        ship(referee, role).map(|()| format!("{} {role}", referee.protocol.name()))
    };
    let mut steps = Vec::new();
    match (&settings.interactor, checker) {
        (Some(interactor), Some(checker)) if interactor.protocol == Protocol::Testlib => {
            steps.push(call(interactor, "interactor")?);
            let check = call(checker, "checker")?;
            steps.push(format!("[ \"$status\" != 42 ] || {check} <\"$output\" >/dev/null"));
        }
        (Some(interactor), _) => steps.push(call(interactor, "interactor")?),
        (None, Some(checker)) => {
            let needs_file = checker.protocol != Protocol::Kattis;
            steps.extend(needs_file.then(|| "cat >\"$output\"".to_owned()));
            steps.push(call(checker, "checker")?);
        }
        (None, None) => {}
    }
    Ok(format!(
        "judge() {{\n    {}\n}}\nfull_points={} passes={} loses_scores={loses_scores} \
         args_in_answer={args_in_answer}\n{ADAPTER}",
        steps.join("\n    "),
        settings.max_score.unwrap_or(1.0),
        settings.passes(),
    ))
}

/// The source of a checker for Kattis, or else for CMS, that compares by `rules`.
pub fn comparison(rules: &Rules, is_for_kattis: bool) -> String {
    let switches = [
        ("KATTIS", is_for_kattis),
        ("TOKENS", rules.mode == Mode::Tokens),
        ("ANY_SPACING", rules.ignore_spacing),
        ("EXACT_SPACE", rules.mode == Mode::Exact || rules.space_sensitive),
        ("IGNORE_CASE", rules.ignore_case),
    ];
    let mut code =
        String::from_iter(switches.map(|(name, on)| format!("#define {name} {}\n", u8::from(on))));
    code += "// A tolerance is a whole number, and the power of ten by which that is multiplied.\n";
    for (name, tolerance) in
        [("ABSOLUTE", rules.absolute_tolerance), ("RELATIVE", rules.relative_tolerance)]
    {
        // The shortest text of a float is the number that the user typed.
        let typed = format!("{:e}", tolerance.map_or(-1.0, |it| it.min(f64::MAX)));
        let (digits, power) = typed.split_once('e').unwrap_or_default();
        let decimals = digits.split_once('.').map_or(0, |(_, after)| after.len());
        code += &format!("#define {name} {}, {power} - {decimals}\n", digits.replace('.', ""));
    }
    code + include_str!("compare.c")
}

/// Whether a checker or interactor has a scale, always gives a share as in CMS, or names a way to give
/// a score in its source. Where that is missed, the adapter fails on the first score.
pub fn gives_partial_points(judge: &Judge, settings: &Settings, cases: &[Case]) -> Result<bool> {
    let scores = |(file, name): &(PathBuf, String)| {
        let source = text::read(file, 4 * MIB).unwrap_or_default();
        !name.ends_with("testlib.h") && SCORING_WORDS.iter().any(|word| source.contains(word))
    };
    for referee in settings.referees() {
        if referee.protocol == Protocol::Cms
            || settings.max_score > Some(0.0)
            || parts::program_files(judge, &referee.source, cases)?.iter().any(scores)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
