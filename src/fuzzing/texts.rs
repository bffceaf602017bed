//! What must hold of the readers of answers, rosters, sources and programs' messages.

use crate::base::text::natural_order;
use crate::base::units::{parse_size, parse_time};
use crate::class::roster::sheet::Sheet;
use crate::class::time::{Hints, Order, Time};
use crate::compare::{Mode, Rules, compare, updated_pattern};
use crate::input::shrink;
use crate::judge::diagnose::{compiler, traceback};
use crate::judge::{Fault, protocol};
use crate::program::lexer::Syntax;
use crate::program::{SourceMap, own_main};

/// Lets each of the highest bytes stand for a word that a fuzzer would be slow to find.
pub fn expand(bytes: &[u8], words: &[&str]) -> Vec<u8> {
    let word = |byte: u8| words.get(usize::from(u8::MAX - byte)).map(|word| word.as_bytes());
    bytes.chunks(1).flat_map(|byte| word(byte[0]).unwrap_or(byte)).copied().collect()
}

pub fn text(bytes: &[u8], words: &[&str]) -> String {
    String::from_utf8_lossy(&expand(bytes, words)).into_owned()
}

pub fn words(list: &str) -> Vec<&str> {
    list.split('@').collect()
}

/// A text fits itself, and an output fits the pattern that blessing makes of it.
pub fn checkers(bytes: &[u8]) {
    let bytes = expand(bytes, &words("[..]@\n...\n@[literal] @{\"a\":@1e400@-0.5@\\ud800"));
    let mut parts = bytes.splitn(2, |&byte| byte == b'|');
    let [answer, output] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let rules = |mode| Rules { mode, ..Rules::default() };
    for rules in [Mode::Pattern, Mode::Contains, Mode::Json].map(rules) {
        // An answer that is not JSON is an error.
        let Ok(found) = compare(&rules, answer, output) else { continue };
        assert!(!found.is_some_and(|found| found.message.contains(char::is_control)));
        let is_quoted = rules.mode == Mode::Pattern && text(answer, &[]).contains("[literal]");
        assert!(is_quoted || compare(&rules, answer, answer).unwrap().is_none());
    }
    let blessed = updated_pattern(&rules(Mode::Pattern), answer, output);
    assert!(compare(&rules(Mode::Pattern), &blessed[..], output).unwrap().is_none());
}

/// Times and sizes are positive, a date reads the same once written out, and names have one order.
pub fn values(bytes: &[u8]) {
    let text =
        text(bytes, &words("2026-03-02@13:05@March@ pm@MiB@1e308@points @partially correct (@é"));
    assert!(parse_time(&text).iter().all(|time| !time.is_zero()));
    assert!(parse_size(&text).iter().all(|&size| size > 0));
    if let Ok(time) = Time::read(&text, &[Order::DayMonth], &Hints::default()) {
        assert_eq!(Time::plain(&time.to_string()), Some(time));
    }
    for code in [0, 1, 7, 16, 66] {
        let reply = protocol::Reply { code, stdout: &text, stderr: &text };
        drop((protocol::testlib(&reply, 100.0), protocol::cms(&reply, 100.0)));
    }
    if let Some((a, b)) = text.split_once('|') {
        assert_eq!(natural_order(a, b), natural_order(b, a).reverse());
    }
}

/// A roster that gets no grade stays as it was, and one that gets grades keeps every byte's place.
pub fn sheets(bytes: &[u8]) {
    let bytes = expand(bytes, &words("\r\n@\"\"@\u{feff}@é@sep=;\n"));
    let Ok(sheet) = Sheet::parse(&bytes, None, |_| 0) else { return };
    let kept = sheet.with_column(1, false, &vec![None; sheet.rows.len()]);
    if sheet.worksheet().is_some() {
        return assert_eq!(Sheet::all(&kept, None).is_ok(), Sheet::all(&bytes, None).is_ok());
    }
    assert!(!bytes.is_ascii() || kept == bytes);
    let filled = sheet.with_column(1, true, &vec![Some("1,5".to_owned()); sheet.rows.len()]);
    let mut rest = filled.iter();
    assert!(kept.iter().all(|byte| rest.any(|other| other == byte)));
}

/// Where a source is changed before it is built, every line keeps its number.
pub fn rewrites(bytes: &[u8]) {
    const WORDS: &str = "int main(@main@) {@def t(@void t(@\n    @class T @\"\"\"@/*@*/@é";
    let source = text(bytes, &words(WORDS));
    let changed =
        [own_main::renamed(&source, Syntax::C, "other"), own_main::without_class(&source, "T")];
    for changed in changed {
        assert_eq!(changed.matches('\n').count(), source.matches('\n').count());
    }
}

/// A program chooses what it prints, and nothing that it prints may stop the search for a cause.
pub fn tracebacks(bytes: &[u8]) {
    const WORDS: &str = "Traceback (most recent call last):\n@  File \"a.py\", line @a.py:@a.py(@\
        IndexError: @Exception in thread \"main\" @\tat @thread 'main' panicked at @panic: @\
        goroutine 1 [running]:\n@: runtime error: @==1==ERROR: AddressSanitizer: @    #0 0x1 in @\
        : error: @Caused by: @\nmemcheck: fault\n@Invalid read of size 4\n@   at 0x1: f (a.py:@é";
    let printed = text(bytes, &words(WORDS));
    let source_map = SourceMap::of("a.py", "raise IndexError\nb\n");
    drop((traceback::find(&printed, &source_map), compiler::first_error(&printed, &source_map)));
    if let Ok(Some(fault)) = Fault::read(printed.as_bytes(), None) {
        fault.report.lines().for_each(|line| _ = source_map.place_in(line));
    }
    for report in compiler::reports(&printed) {
        drop(report.finding(Default::default(), crate::result::Verdict::Re));
    }
}

/// Any source has an outline whose edits can be made, and any output of a driver can be read.
pub fn outlines(bytes: &[u8]) {
    const WORDS: &str = "int f(int a) {@}@if (a < b) @else @for (i = 0; i < n; i++) @do @while (@)@;@\
        case 1:@#define N 10\n@def f(a):\n@\n    @return a[0]@printf(\"%d\", a);@é@0 0 2\n";
    let source = text(bytes, &words(WORDS));
    ["a.c", "a.py"].into_iter().for_each(|name| crate::fix::make_every_edit(name, &source));
}

/// What shrinking returns is the input, or something that was seen to fail.
pub fn shrinking(bytes: &[u8]) {
    let input = expand(bytes, &words("3\n1 2 3\n@-@170141183460469231731687303715884105727@\r\n"));
    let (mut failed, mut tries) = (vec![input.clone()], 0);
    let shrunk = shrink::generic(&input, &mut |candidate| {
        tries += 1;
        let fails = tries < 100 && tries % 3 == 0;
        failed.extend(fails.then(|| candidate.to_vec()));
        Ok(fails)
    });
    assert!(failed.contains(&shrunk.unwrap()));
}
