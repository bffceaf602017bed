//! What must hold of each parser on any bytes. The crate in `fuzz` searches for bytes where it fails.

mod problems;
mod statements;
mod submissions;
mod texts;

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use crate::class::intake::names;
use crate::compare::{Extract, Mode, Rules, compare};
use crate::input::format::generate::Generator;
use crate::input::format::{self, Declared};
use crate::input::maze::read::{Reader, parse_bytes};
use crate::input::maze::{self, read::validate};
use crate::problem::{self, Case, SplitFile, Suite};
use crate::program::lexer::{Kind, Syntax, tokens};
use crate::result::class::System;
use texts::{expand, text};

pub type Check = fn(&[u8]);

pub const PARSERS: [(&str, Check); 30] = [
    ("mazes", mazes),
    ("comparison", comparison),
    ("cases", cases),
    ("split", split_files),
    ("names", submission_names),
    ("tokens", tokenizer),
    ("format", input_format),
    ("plans", plans),
    ("checkers", texts::checkers),
    ("values", texts::values),
    ("sheets", texts::sheets),
    ("rewrites", texts::rewrites),
    ("tracebacks", texts::tracebacks),
    ("outlines", texts::outlines),
    ("shrinking", texts::shrinking),
    ("settings", problems::settings),
    ("directives", problems::directives),
    ("placeholders", problems::placeholders),
    ("classroom", problems::classroom),
    ("tasks", problems::tasks),
    ("marks", problems::marks),
    ("rosters", problems::rosters),
    ("workbooks", problems::workbooks),
    ("markdown", statements::markdown),
    ("formulas", statements::formulas),
    ("latex", statements::latex),
    ("reports", submissions::reports),
    ("outputs", submissions::outputs),
    ("builds", submissions::builds),
    ("notebooks", submissions::notebooks),
];

/// Each subtask of a CMS task has only tests that its generator's list has.
fn plans(bytes: &[u8]) {
    let words = [
        "\n#ST: 1\n",
        "\n#STDEP: *\n",
        "\n: SUBTASK 1 a\n",
        "\n: GEN default g\n",
        "\n[subtask.a]\n",
    ];
    problem::cms::fuzz(&text(bytes, &words));
}

/// No cell is lost or moved, the fast path agrees with the slow one, and strict input is canonical.
fn mazes(bytes: &[u8]) {
    let rows = "#........#\n".repeat(8);
    let bytes = expand(bytes, &["#.########\n", "########.#\n", &rows, "..........", "\r\n"]);
    let whole = parse_bytes(&bytes);
    let (mut reader, mut found) = (Reader::default(), Vec::new());
    let fed = bytes.chunks(1).try_for_each(|byte| reader.feed(byte, &mut found));
    assert_eq!(whole, fed.and_then(|()| reader.finish()).map(|()| found));

    let written = whole.as_deref().map(maze::grid::input);
    if validate(&bytes).is_ok() {
        assert_eq!(written.as_ref(), Ok(&bytes));
    }
    let is_cell = |byte: &&u8| b"#.".contains(byte);
    if let Ok(written) = written {
        assert!(written.iter().filter(is_cell).eq(bytes.iter().filter(is_cell)));
    }
}

/// A text matches itself, what strict rules accept lax ones do, and how it arrives does not matter.
fn comparison(bytes: &[u8]) {
    let [split, flags, rest @ ..] = bytes else { return };
    let rest = expand(rest, &["1e308", "e-99999999999999999999", "0.000001", "inf", "nan"]);
    let mut parts = rest.splitn(3, |&byte| byte == b'|');
    let [common, answer, output] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let (answer, output) = ([common, answer].concat(), [common, output].concat());
    let (head, tail) = output.split_at(usize::from(*split).min(output.len()));

    let exact = Rules { mode: Mode::Exact, ignore_case: flags & 1 != 0, ..Rules::default() };
    let words = Rules { mode: Mode::Tokens, ..exact };
    let tolerance = Some([0.0, 1e-6, 0.5, 1e300][usize::from(flags >> 6)]);
    let absolute = Rules { absolute_tolerance: tolerance, ..words };
    let either = Rules { relative_tolerance: tolerance, ..absolute };
    let ever_laxer = [exact, Rules { mode: Mode::Lines, ..exact }, words, absolute, either];
    let accepted = ever_laxer.map(|rules| {
        assert!(compare(&rules, &answer[..], &answer[..]).unwrap().is_none());
        let found = compare(&rules, &answer[..], &output[..]).unwrap().map(|found| found.message);
        let piped = compare(&rules, &answer[..], head.chain(tail)).unwrap();
        assert_eq!(found, piped.map(|found| found.message));
        assert!(!found.as_ref().is_some_and(|message| message.contains(char::is_control)));
        found.is_none()
    });
    assert!(accepted.is_sorted(), "{accepted:?}");
    let same = answer == output || exact.ignore_case && answer.eq_ignore_ascii_case(&output);
    assert_eq!(accepted[0], same);
    let plain = |text: &[u8]| {
        let text = if exact.ignore_case { text.to_ascii_lowercase() } else { text.to_vec() };
        let tokens = text.split(|byte| b" \t\n\x0b\x0c\r".contains(byte));
        tokens.filter(|token| !token.is_empty()).map(<[u8]>::to_vec).collect::<Vec<_>>()
    };
    assert_eq!(accepted[2], plain(&answer) == plain(&output));
}

/// A file of many cases is sound or has a line to blame, and blessing leaves a sound one sound.
fn split_files(bytes: &[u8]) {
    let bytes =
        expand(bytes, &["==\n", "== a\n", "--\n", ".\n", "\r\n", "\u{feff}", "==\n--\n.\n"]);
    let mut parts = bytes.splitn(2, |&byte| byte == b'|');
    let [saved, output] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let regex = Extract::new(r"(?s)^==\n(?<input>.*?)^--\n(?<answer>.*?)^\.\n").unwrap();
    let file = SplitFile::new(saved.to_vec(), &regex, usize::MAX);
    if let Some((at, _)) = file.stray() {
        return assert!(at < file.text.len());
    }
    if !file.parts.is_empty() && file.is_editable() && file.takes(0, output) {
        let Some(blessed) = file.with_answers(&[(0, output.to_vec())]) else { return };
        let again = SplitFile::new(blessed, &regex, usize::MAX);
        assert!(again.parts.len() == file.parts.len() && again.stray().is_none());
    }
}

/// No file serves twice, ids are distinct, and an answer written for a lone case is then found.
fn cases(bytes: &[u8]) {
    const WORDS: &str = "\n \n \n / / 1 2 a é .in .IN .ans .out .a .txt .toml .md .1 in/ out/ \
                         input/ output/ Input input output expected input.txt expected.txt";
    let words: Vec<&str> = WORDS.split(' ').collect();
    let listing: String =
        bytes.iter().map(|&byte| words[usize::from(byte) % words.len()]).collect();
    let folder = tempfile::tempdir().unwrap();
    let cases_dir = folder.path().canonicalize().unwrap().join("cases");
    fs::create_dir(&cases_dir).unwrap();
    let load = || problem::load(Some(folder.path()), &Default::default()).unwrap();
    let create = |path: &Path| fs::create_dir_all(path.parent()?).and(fs::write(path, "")).ok();
    for name in listing.lines().take(8) {
        create(&cases_dir.join(name.trim_start_matches('/')));
    }
    let problem = load();
    let Ok(Suite { cases, faults, .. }) = problem.suite() else { return };
    let (mut ids, mut files) = (HashSet::new(), HashSet::new());
    for case in cases {
        assert!(!case.id.is_empty() && ids.insert(&case.id), "{listing:?}");
        assert!(!case.has_input() || files.insert(case.input()), "{listing:?}");
        assert!(case.answer.iter().all(|answer| files.insert(answer)), "{listing:?}");
    }
    let [case @ Case { answer: None, .. }] = &cases[..] else { return };
    let answer = case.answer_path();
    assert!(answer.starts_with(&problem.cases_dir) && !answer.is_file(), "{listing:?}");
    if faults.is_empty() && create(&answer).is_some() {
        let again = load();
        let again = again.cases().unwrap_or_else(|error| panic!("{listing:?}: {error}"));
        let same = again.iter().find(|other| other.input() == case.input());
        assert_eq!(same.and_then(|same| same.answer.as_ref()), Some(&answer), "{listing:?}");
    }
}

/// A label is made of its name's own parts, and what a student calls a file never changes whose it is.
fn submission_names(bytes: &[u8]) {
    const WORDS: [&str; 6] = [
        "_assignsubmission_file_",
        "_attempt_2025-01-02-03-04-05",
        "LATE_",
        "anon_",
        "_1_2_",
        ".txt",
    ];
    let own = text(bytes, &WORDS).replace('\n', "");
    if let Some(label) = names::parse(&own) {
        assert!(!label.id.is_empty() && own.contains(&label.id));
        assert!(own.starts_with(&label.name) && own.ends_with(&label.original));
    }
    if let Some((plain, _)) = names::without_copy_number(&own) {
        assert!(plain.len() < own.len() && names::extension(&plain) == names::extension(&own));
    }
    for (system, id, start) in [
        (System::Canvas, "77", "sample_77_5_"),
        (System::Canvas, "a1B2c", "anon_a1B2c_5_"),
        (System::Moodle, "77", "Student 01_77_assignsubmission_file_"),
        (System::Blackboard, "Lab_s01", "Lab_s01_attempt_2025-01-01-00-00-00_"),
    ] {
        let class = ["a.c", "b.c", &format!("{own}.c")].map(|name| format!("{start}{name}"));
        let label = names::parse_all(class.iter().map(String::as_str)).pop().flatten().unwrap();
        assert_eq!((label.system, label.id.as_str()), (system, id), "{class:?}");
        assert_eq!(label.original, format!("{own}.c"));
    }
}

/// Tokens are in order, only spacing and comments lie between them, and each alone is itself.
fn tokenizer(bytes: &[u8]) {
    let text = text(bytes, &["\"\"\"", "'''", "r#\"", "R\"(", "/*", "*/", "é"]);
    for syntax in [
        Syntax::C,
        Syntax::Backticks,
        Syntax::Rust,
        Syntax::Script,
        Syntax::Pascal,
        Syntax::Haskell,
    ] {
        let mut end = 0;
        for token in tokens(&text, syntax) {
            assert_eq!(tokens(&text[end..token.range.start], syntax), []);
            end = token.range.end;
            let own = &text[token.range];
            assert!(token.kind == Kind::Quoted || !own.contains(char::is_whitespace));
            let alone = tokens(own, syntax).into_iter().map(|token| (token.kind, token.range));
            let starts_lifetime = own == "'" && syntax == Syntax::Rust;
            assert!(starts_lifetime || alone.eq([(token.kind, 0..own.len())]), "{own:?}");
        }
        assert_eq!(tokens(&text[end..], syntax), []);
    }
}

/// An error has a place in the text. Any bytes can be validated, and what is shrunk stays valid.
fn input_format(bytes: &[u8]) {
    const WORDS: &str = "n in 1..9;@m in 0..n;@ in @..@[n]@ of 'ab'@ once 'c'@ one of 'x' 'y'@repeat n;@\
        repeat until eof;@repeat until '0';@;end;@tree n@graph n m@ simple@ connected@ acyclic@ forest@\
         rooted@ ascending@ directed@ from 0@ permutation@ parents@ distinct@ sorted@ digits 2@ where @\
         as k@a[i]@a[i-1]@max(a)@sum(a)@count(@ != @ == @ or @ prime@ of '()' balanced@ 'x y'@\
         & @ width 2@ on one line;@ on the same line;@ one of @different(@;where @ path@ strong@\
        ;sum n >= @;sum n <= @min(@len(@9223372036854775807@1e18@ through @distinct(";
    let words: Vec<&str> = WORDS.split('@').collect();
    let mut parts = bytes.splitn(3, |&byte| byte == 0);
    let [text, bounds, input] =
        [(); 3].map(|()| self::text(parts.next().unwrap_or_default(), &words));
    let mut declared = match Declared::parse(&text) {
        Ok(declared) => declared,
        Err(error) => return assert!(error.place(&text).0 <= text.split('\n').count()),
    };
    drop(declared.narrow("small", &[("n", bounds)]));
    format::cpp::validator(&declared);
    let own = declared.of("small");
    drop(format::validate(own, input.as_bytes()));
    let Some(made) = Generator::new(own).sample(2, bytes.len() as u64) else { return };
    let mut tries = 0;
    drop(format::shrink(own, &made, &|| Ok(()), &mut |candidate| {
        assert!(format::validate(&declared.whole, candidate).is_ok(), "{text}");
        tries += 1;
        anyhow::ensure!(tries < 20);
        Ok(tries % 3 == 0)
    }));
}
