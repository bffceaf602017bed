//! A file that holds many cases, and how one's answer is changed with no other byte touched.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use regex::bytes::Captures;

use super::markers::{Marker, Markers};
use crate::base::text::cleaned;
use crate::compare::Extract;

/// A regular expression looks at most one character past either end of its match.
const CONTEXT: usize = 4;
/// The name of the group that matches the text between cases.
pub const IGNORE: &str = "ignore";

/// Where a case is written, if it has no file to itself.
#[derive(Clone, Debug)]
pub struct Origin {
    pub file: PathBuf,
    pub line: usize,
    /// The file as it was split, with the index of the case's match.
    pub part: Option<(Arc<SplitFile>, usize)>,
    /// What a program is told that the input is called, if minos wrote that file from a text.
    pub input_name: Option<PathBuf>,
}

#[derive(Debug)]
pub struct SplitFile {
    /// The bytes on the disk.
    pub saved: Vec<u8>,
    /// The regular expression sees this text, which has LF line ends and no byte order mark.
    pub text: Vec<u8>,
    regex: Extract,
    pub parts: Vec<Part>,
    /// An `ignore` group says what prose is, so no markers are then needed.
    markers: Option<Markers>,
}

/// Text that is in no case of its own, and may be meant as one.
pub enum Stray<'a> {
    /// The regular expression has an `ignore` group, which does not match this text.
    Unmatched,
    /// It has the markers of a case, of which this is the first, and lies between two matches.
    Between(&'a Marker),
    /// It has them, and lies within a group of the case before it.
    Within(&'a Marker),
    /// The cases have too few markers to tell whether it is prose.
    Unknown,
}

/// One match.
#[derive(Debug)]
pub struct Part {
    pub whole: Range<usize>,
    /// The named groups that took part in it.
    pub groups: Vec<(Arc<str>, Range<usize>)>,
}

impl Part {
    pub fn group(&self, name: &str) -> Option<Range<usize>> {
        self.groups.iter().find(|(own, _)| **own == *name).map(|(_, range)| range.clone())
    }

    fn is_case(&self) -> bool {
        !matches!(&self.groups[..], [(name, _)] if &**name == IGNORE)
    }

    fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.groups.iter().map(|(_, range)| range.clone())
    }
}

impl SplitFile {
    /// It finds at most `most` parts.
    pub fn new(saved: Vec<u8>, regex: &Extract, most: usize) -> Self {
        let text = cleaned(&saved);
        let parts = Vec::from_iter(parts(regex, &text, 0).take(most));
        let shapes = parts.iter().map(|part| (part.whole.clone(), part.ranges().collect()));
        let markers = Markers::of(&text, shapes).filter(|_| !regex.has_group(IGNORE));
        Self { saved, text, regex: regex.clone(), parts, markers }
    }

    /// The first sign that a case has been lost, with its offset in `text`.
    pub fn stray(&self) -> Option<(usize, Stray<'_>)> {
        let text = &self.text[..];
        let filled =
            |gap: Range<usize>| gap.into_iter().find(|&at| !text[at].is_ascii_whitespace());
        if self.regex.has_group(IGNORE) {
            let all = matches(&self.regex, text, 0).map(|part| part.whole);
            return gaps(all, text.len()).find_map(filled).map(|at| (at, Stray::Unmatched));
        }
        let gaps = || gaps(self.parts.iter().map(|part| part.whole.clone()), text.len());
        if let Some(markers) = &self.markers {
            if let Some(at) = gaps().find_map(|gap| markers.case_between(text, gap)) {
                return Some((at, Stray::Between(&markers.first)));
            }
            let mut groups = self.parts.iter().flat_map(Part::ranges);
            if let Some(at) = groups.find_map(|group| markers.case_within(text, group)) {
                return Some((at, Stray::Within(&markers.first)));
            }
        }
        let is_known = self.markers.as_ref().is_some_and(Markers::are_several);
        gaps().find_map(filled).filter(|_| !is_known).map(|at| (at, Stray::Unknown))
    }

    /// The forms in which `output` may stand as an answer, the one in the style of the old answer
    /// first. A capture may leave out the last line end.
    pub fn forms(&self, index: usize, output: &[u8]) -> Vec<Vec<u8>> {
        let Some(old) = self.parts[index].group("answer") else { return Vec::new() };
        let open = output.strip_suffix(b"\n").unwrap_or(output).to_vec();
        let closed = if output.is_empty() { Vec::new() } else { [&open[..], b"\n"].concat() };
        let is_closed = match self.text[old.clone()].last() {
            Some(&last) => last == b'\n',
            None => self.text[..old.start].ends_with(b"\n"),
        };
        if is_closed { vec![closed, open] } else { vec![open, closed] }
    }

    /// Whether this answer leaves the case and the next one as they are. It reads only those two, so
    /// that blessing a whole file takes linear time.
    pub fn takes(&self, index: usize, answer: &[u8]) -> bool {
        let Some(old) = self.parts[index].group("answer") else { return false };
        let from = index.checked_sub(1).map_or(0, |before| self.parts[before].whole.end);
        let start = from.saturating_sub(CONTEXT);
        let end = self.parts.get(index + 2).map_or(self.text.len(), |it| it.whole.end);
        let text = [&self.text[start..old.start], answer, &self.text[old.end..end]].concat();
        let placed = old.start - start..old.start - start + answer.len();
        if self.markers.as_ref().is_some_and(|it| it.case_within(&text, placed).is_some()) {
            return false;
        }
        let indices = index..self.parts.len().min(index + 2);
        let wanted = indices.map(|at| self.values(at, (at == index).then_some(answer)));
        parts(&self.regex, &text, from - start).take(2).map(|it| values(&it, &text)).eq(wanted)
    }

    /// The file's bytes with these answers, which are in the order of their cases. It is `None` if
    /// the file would not split into the same cases again.
    pub fn with_answers(&self, answers: &[(usize, Vec<u8>)]) -> Option<Vec<u8>> {
        let (mut new, mut copied) = (Vec::new(), 0);
        let mut offsets = self.saved_offsets().enumerate().peekable();
        let mut saved = |at: usize| {
            while offsets.next_if(|(offset, _)| *offset < at).is_some() {}
            offsets.peek().map(|(_, saved)| *saved)
        };
        for (index, answer) in answers {
            let old = self.parts[*index].group("answer")?;
            let (start, end) = (saved(old.start)?, saved(old.end)?);
            let line_end = self.line_end_near(start);
            new.extend_from_slice(self.saved.get(copied..start)?);
            new.extend(Vec::from_iter(answer.split(|&byte| byte == b'\n')).join(line_end));
            copied = end;
        }
        new.extend_from_slice(self.saved.get(copied..)?);
        let (again, mut answers) =
            (Self::new(new, &self.regex, usize::MAX), answers.iter().peekable());
        let wanted = (0..self.parts.len())
            .map(|at| self.values(at, answers.next_if(|it| it.0 == at).map(|it| &it.1[..])));
        let is_same = again.parts.iter().map(|it| values(it, &again.text)).eq(wanted);
        // The markers come from all the cases, so a new answer may cast doubt on another case.
        let is_doubtful = again.stray().is_some() && self.stray().is_none();
        (is_same && !is_doubtful).then_some(again.saved)
    }

    /// Whether cleaning only left bytes out, which is not so for UTF-16.
    pub fn is_editable(&self) -> bool {
        self.saved_offsets().nth(self.text.len()) == Some(self.saved.len())
    }

    /// For each offset in `text`, and for its end, the offset in `saved`.
    fn saved_offsets(&self) -> impl Iterator<Item = usize> {
        let mark = "\u{feff}".as_bytes();
        let is_marked = self.saved.starts_with(mark) && !self.text.starts_with(mark);
        let mut text = self.text.iter();
        std::iter::successors(Some(if is_marked { mark.len() } else { 0 }), move |&at| {
            match (text.next()?, self.saved.get(at..)?) {
                (b'\n', [b'\r', b'\n', ..]) => Some(at + 2),
                (b'\n', [b'\r', ..]) => Some(at + 1),
                (byte, saved) => (saved.first() == Some(byte)).then_some(at + 1),
            }
        })
    }

    fn line_end_near(&self, at: usize) -> &'static [u8] {
        let next = memchr::memchr(b'\n', &self.saved[at..]).map(|end| at + end);
        match next.or_else(|| memchr::memrchr(b'\n', &self.saved)) {
            Some(end) if self.saved[..end].ends_with(b"\r") && self.saved != self.text => b"\r\n",
            None if self.text.contains(&b'\n') => b"\r",
            _ => b"\n",
        }
    }

    fn values(&self, index: usize, answer: Option<&[u8]>) -> Values {
        let mut values = values(&self.parts[index], &self.text);
        for (_, value) in values.iter_mut().filter(|(name, _)| &**name == "answer") {
            answer.inspect(|answer| *value = answer.to_vec());
        }
        values
    }
}

type Values = Vec<(Arc<str>, Vec<u8>)>;

fn values(part: &Part, text: &[u8]) -> Values {
    part.groups.iter().map(|(name, at)| (Arc::clone(name), text[at.clone()].to_vec())).collect()
}

/// What lies before, between and after `ranges`, in a text of this `length`.
fn gaps(
    ranges: impl Iterator<Item = Range<usize>>,
    length: usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let all = ranges.chain(std::iter::once(length..length));
    all.map(move |range| std::mem::replace(&mut end, range.end)..range.start)
}

fn parts<'a>(regex: &'a Extract, text: &'a [u8], from: usize) -> impl Iterator<Item = Part> {
    matches(regex, text, from).filter(Part::is_case)
}

/// The matches that are not empty.
fn matches<'a>(regex: &'a Extract, text: &'a [u8], mut from: usize) -> impl Iterator<Item = Part> {
    let regex = regex.regex();
    let names = Vec::from_iter(regex.capture_names().flatten().map(Arc::<str>::from));
    let next = move || {
        let found = regex.captures_at(text, Some(from).filter(|&from| from <= text.len())?)?;
        let whole = found.get(0)?.range();
        from = whole.end + usize::from(whole.is_empty());
        Some((whole, found))
    };
    let part = move |(whole, found): (Range<usize>, Captures)| {
        let group = |name: &Arc<str>| Some((Arc::clone(name), found.name(name)?.range()));
        Part { whole, groups: names.iter().filter_map(group).collect() }
    };
    std::iter::from_fn(next).filter(|(whole, _)| !whole.is_empty()).map(part)
}
