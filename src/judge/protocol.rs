//! Reads the verdict of a checker or interactor from its exit status and what it wrote.
//!
//! An `Err` says how it broke its protocol, in words that follow its name.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::classify::{self, Ruling};
use crate::base::text;
use crate::base::units::{KIB, MIB};
use crate::problem::Protocol;
use crate::result::{Points, Verdict};

const LONGEST_MESSAGE: usize = 1000;
const FEEDBACK_READ: u64 = 16 * KIB;
/// What the Kattis specification gives as the typical `validation_output`.
const FEEDBACK_SEARCHED: u64 = 8 * MIB;

/// The exit statuses with which testlib rejects an output or fails.
pub const TESTLIB_FAILURES: [i32; 5] = [1, 2, 3, 4, 8];
/// How testlib's message starts with those statuses.
const FAILURE_WORDS: [&str; 4] =
    ["wrong answer ", "wrong output format ", "unexpected eof ", "FAIL "];
const PARTIAL: &str = "partially correct (";

/// CMS's stock messages, which a checker asks for as `translate:NAME`.
const STOCK_MESSAGES: [(&str, &str); 3] = [
    ("success", "the output is correct"),
    ("partial", "the output is partly correct"),
    ("wrong", "the output is not correct"),
];
/// How a checker of no protocol that minos has may start to say that an output is wrong.
const REJECTIONS: [&str; 5] = ["wa", "wrong", "incorrect", "fail", "rejected"];

/// How a checker or interactor ended by itself.
pub struct Reply<'a> {
    pub code: i32,
    /// The start of a checker's standard output. An interactor's goes to the program.
    pub stdout: &'a str,
    pub stderr: &'a str,
}

impl Reply<'_> {
    /// The protocol that the reply plainly belongs to, whichever one the problem states.
    pub fn apparent_protocol(&self) -> Option<Protocol> {
        let has_line = |words| last_line_starting(self.stderr, words).is_some();
        let has_share = number(first_line(self.stdout)).is_some_and(|it| (0.0..=1.0).contains(&it));
        match self.code {
            42 | 43 if !self.stderr.contains(PARTIAL) => Some(Protocol::Kattis),
            0 if has_line("ok ") => Some(Protocol::Testlib),
            0 if has_share || self.stderr.starts_with("translate:") => Some(Protocol::Cms),
            7 if has_line("points ") => Some(Protocol::Testlib),
            1.. if FAILURE_WORDS.into_iter().any(has_line) => Some(Protocol::Testlib),
            _ => None,
        }
    }

    /// Why an exit status of 0 cannot be taken for testlib's acceptance. Checkers of other systems
    /// always exit so, and print their verdict.
    fn doubt_of_acceptance(&self) -> Option<String> {
        let rejects = |line: &&str| {
            let word = line.split(|letter: char| !letter.is_alphanumeric()).next();
            REJECTIONS.iter().any(|it| word.is_some_and(|word| word.eq_ignore_ascii_case(it)))
        };
        match self.apparent_protocol() {
            _ if self.code != 0 => None,
            Some(Protocol::Testlib) => None,
            Some(_) => Some("printed its verdict and exited with status 0".to_owned()),
            None => [self.stdout, self.stderr].map(first_line).into_iter().find(rejects).map(|line| {
                let line = one_line(line);
                format!("said {line:?}, but exited with status 0, which accepts; exit with 1 to reject")
            }),
        }
    }
}

/// `expected` are messages to look for in `judgemessage.txt`.
pub fn kattis(
    code: i32,
    feedback: &Path,
    stderr: &str,
    expected: &[String],
) -> Result<Ruling, String> {
    let read_up_to = |name, limit| {
        let mut bytes = Vec::new();
        open_plain(&feedback.join(name))?.take(limit).read_to_end(&mut bytes).ok()?;
        Some(text::decode(&bytes))
    };
    let read = |name| read_up_to(name, FEEDBACK_READ).map(|text| one_line(&text));
    let [for_judges, for_team] =
        ["judgemessage.txt", "teammessage.txt"].map(|name| read(name).unwrap_or_default());
    let message = match (for_judges.as_str(), for_team.as_str()) {
        ("", "") if code == 43 => one_line(stderr),
        ("", only) | (only, "") => only.to_owned(),
        (judges, team) if judges == team => for_judges,
        (judges, team) => format!("{judges}; {team}"),
    };
    let limit = if expected.is_empty() { 0 } else { FEEDBACK_SEARCHED };
    let whole = read_up_to("judgemessage.txt", limit).unwrap_or_default();
    let rejection = Ruling {
        team_message: Some(for_team).filter(|for_team| *for_team != message),
        found_messages: Some(expected.iter().filter(|it| whole.contains(*it)).cloned().collect()),
        ..Ruling::new(Verdict::Wa, message)
    };
    let number = |name| {
        let parse = |text: String| {
            number(&text).ok_or_else(|| format!("wrote {text:?} in {name}, which is not a score"))
        };
        read(name).map(parse).transpose()
    };
    match code {
        42 => {
            let points = match (number("score.txt")?, number("score_multiplier.txt")?) {
                (Some(_), Some(_)) => {
                    return Err("wrote both score.txt and score_multiplier.txt".to_owned());
                }
                (score, share) => score.map(Points::Score).or(share.map(Points::Share)),
            };
            Ok(Ruling { verdict: Verdict::Ac, points, ..rejection })
        }
        43 => Ok(rejection),
        _ => Err(format!(
            "exited with status {code}, where the Kattis protocol has 42 to accept and 43 to reject"
        )),
    }
}

/// The first line of standard output is the score out of `full_points`, and the first line of
/// standard error is the message. Later lines that start with `ADMIN_MESSAGE:` are for the setter.
pub fn cms(reply: &Reply, full_points: f64) -> Result<Ruling, String> {
    let Reply { code, stdout, stderr } = *reply;
    if code != 0 {
        return Err(format!("exited with status {code}, where the CMS protocol has only 0"));
    }
    let printed = one_line(first_line(stdout));
    let score = number(&printed).ok_or_else(|| {
        format!("printed {printed:?}, where the CMS protocol has a share from 0 to 1")
    })?;
    let share = within(score, full_points)? / full_points;
    let said = first_line(stderr);
    let name = said.strip_prefix("translate:").map(str::trim);
    let stock = STOCK_MESSAGES.iter().find(|(known, _)| Some(*known) == name);
    let for_team = one_line(stock.map_or(said, |(_, message)| message));
    let notes = stderr.lines().skip(1).filter_map(|it| it.trim().strip_prefix("ADMIN_MESSAGE:"));
    let message = notes.fold(for_team.clone(), |all, note| format!("{all}; {}", note.trim()));
    let message = one_line(message.trim_start_matches("; "));
    Ok(Ruling {
        points: (share > 0.0 && share < 1.0).then_some(Points::Share(share)),
        team_message: Some(for_team).filter(|for_team| *for_team != message),
        ..Ruling::new(if share == 1.0 { Verdict::Ac } else { Verdict::Wa }, message)
    })
}

/// testlib's message follows whatever else the checker has printed, and may quote the output.
/// The exported `adapter.sh` has the same rules.
pub fn testlib(reply: &Reply, full_points: f64) -> Result<Ruling, String> {
    let Reply { code, stderr, .. } = *reply;
    let partial = |share: f64, message: &str| {
        let verdict = if share >= 1.0 { Verdict::Ac } else { Verdict::Wa };
        let points = Some(Points::Share(share.clamp(0.0, 1.0)));
        Ok(Ruling { points, ..Ruling::new(verdict, one_line(message)) })
    };
    // Where the message of a call other than `_pc` starts, if it has testlib's words.
    let start = match code {
        0 => last_line_starting(stderr, "ok "),
        7 => last_line_starting(stderr, "points ").or_else(|| stderr.find("points ")),
        _ if !TESTLIB_FAILURES.contains(&code) => None,
        _ => FAILURE_WORDS.iter().filter_map(|words| stderr.find(words)).min(),
    };
    if let Some((at, percent)) = percent(code, stderr)
        && start.is_none_or(|start| at < start || code == 0)
    {
        return partial(percent / 100.0, &stderr[at..]);
    }
    if let Some(doubt) = reply.doubt_of_acceptance() {
        return Err(doubt);
    }
    let message = &stderr[start.unwrap_or(0)..];
    let after = |words| one_line(message.strip_prefix(words).unwrap_or(message));
    match code {
        0 => Ok(Ruling::new(Verdict::Ac, after("ok"))),
        1 | 2 if classify::reports_uncaught_error(&stderr[..start.unwrap_or(stderr.len())]) => {
            Err("crashed".to_owned())
        }
        1 | 2 | 4 | 8 => Ok(Ruling::new(Verdict::Wa, after("wrong answer "))),
        3 => Err("reported a failure of its own".to_owned()),
        // With no scale, the points are the score itself.
        7 if full_points == 0.0 => Ok(Ruling {
            points: Some(Points::Score(points(&after("points "), f64::INFINITY)?)),
            ..Ruling::new(Verdict::Ac, one_line(message))
        }),
        7 => partial(points(&after("points "), full_points)? / full_points, message),
        _ => Err(format!("exited with status {code}, which the testlib protocol does not have")),
    }
}

/// The N of `_pc(N)`, and where its message starts. That exits with N, or with N + 50 in some
/// builds, so the status alone cannot tell it from another verdict.
fn percent(code: i32, stderr: &str) -> Option<(usize, f64)> {
    stderr.match_indices(PARTIAL).find_map(|(at, _)| {
        let percent = number(stderr[at + PARTIAL.len()..].split_once(')')?.0)?;
        let fits = [percent, percent + 50.0].iter().any(|status| status % 256.0 == f64::from(code));
        (fits || at == 0).then_some((at, percent))
    })
}

/// The number given to `quitp`, or to `quitpi` as its text.
fn points(message: &str, full_points: f64) -> Result<f64, String> {
    let word = message.split(' ').next().unwrap_or_default();
    let info = word.strip_prefix("points_info=");
    match number(info.unwrap_or(word)) {
        Some(points) => within(points, full_points),
        None if info.is_some() => {
            Err("gave `quitpi` no number; call `quitp` with the points".to_owned())
        }
        None => Err("exited with status 7 but gave no points".to_owned()),
    }
}

fn within(points: f64, full_points: f64) -> Result<f64, String> {
    (0.0..=full_points).contains(&points).then_some(points).ok_or_else(|| {
        format!(
            "gave {points} points, where full points are {full_points}; set `max_score` under [checker] to its scale"
        )
    })
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim()
}

fn last_line_starting(text: &str, start: &str) -> Option<usize> {
    let mut places = text.rmatch_indices(start).map(|(at, _)| at);
    places.find(|&at| at == 0 || text[..at].ends_with('\n'))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn one_line(text: &str) -> String {
    text::shorten(&text.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_MESSAGE)
}

/// Opens a file that a checker or interactor wrote, unless it is a link or a pipe.
pub fn open_plain(path: &Path) -> Option<File> {
    fs::symlink_metadata(path)
        .ok()
        .filter(fs::Metadata::is_file)
        .and_then(|_| File::open(path).ok())
}
