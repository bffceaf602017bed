//! Finds programs that share code, for a person to review.
//!
//! Source code is reduced to `fingerprints`, and an `index` of them gives the pairs. These are
//! ranked across all exercises, and the first get their shared passages linked one to one, for
//! showing side by side. The longest stretch of matching phrases takes its lines first, then the
//! next longest takes those that are still free, and the details come last.

mod fingerprints;
mod index;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::intake::{self, Submission, Submissions};
use super::student::{self, Task};
use crate::base::digest::Digest;
use crate::base::files::shown;
use crate::base::units::MIB;
use crate::base::{parallel, text};
use crate::program::{Languages, Tree};
use crate::result::class::{Excerpt, ExcerptLine, Passage, Similar, SourceFile};
use fingerprints::{Fingerprints, Phrase, Starter, details, phrases};
use index::{Index, Likeness, Pair};

/// The pairs whose shared code is kept for showing.
const WITH_EXCERPTS: usize = 50;
/// At most this many bytes of a student's source code are compared.
const MOST_COMPARED: usize = MIB as usize;

/// The code that was handed out.
pub struct Handout {
    starter: Starter,
    digests: Vec<Digest>,
}

impl Handout {
    /// Drivers and unit tests count too, since a student's repository has copies of them.
    pub fn read(paths: &[PathBuf], tasks: &[Task], languages: &Languages) -> Result<Self> {
        let (mut all, mut digests) = (Vec::new(), Vec::new());
        for path in paths {
            let files = intake::read_program(path, languages)?;
            let found = sources(&files, languages);
            ensure!(!found.is_empty(), "--starter: {} holds no source code", shown(path));
            all.extend(found);
            digests.push(Digest::of(contents_of(&files)));
        }
        for problem in tasks.iter().map(|task| &task.member.problem) {
            let driver = problem.assignment.driver.iter();
            let driver = driver.flat_map(|path| intake::read_program(path, languages));
            all.extend(driver.flat_map(|files| sources(&files, languages)));
            let tests = problem.groups.iter().flat_map(|group| &group.tests);
            all.extend(tests.flat_map(|tests| sources(&tests.files, languages)));
        }
        Ok(Self { starter: Starter::new(&all), digests })
    }
}

/// The submissions of an earlier year, which are compared and never graded.
pub struct Archive<'a> {
    /// It stands before the ids, which an earlier student may share with a present one.
    pub name: String,
    pub submissions: Submissions<'a>,
}

/// A student of this year or of an earlier one.
struct Author<'a> {
    id: String,
    within: &'a Submissions<'a>,
    submission: &'a Submission,
}

impl Author<'_> {
    fn files(&self) -> Tree {
        self.within.contents(self.submission).unwrap_or_default().files
    }

    fn code(&self, task: &Task, files: &Tree) -> Vec<SourceFile> {
        let own = self.within.claims.files_for(task.member, files).unwrap_or_default();
        sources(&own, &task.member.problem.languages)
    }
}

/// A pair in one exercise.
struct Ranked {
    pair: Pair,
    task: usize,
    /// The number of exercises in which these two share unusual code, if that is several.
    recurs: usize,
    /// For a pair that recurs, this is the sum over those exercises.
    strength: f64,
}

/// The similar pairs in the order in which to review them, and a digest of all that was compared.
pub fn compare(
    submissions: &Submissions,
    archives: &[Archive],
    tasks: &[Task],
    handout: &Handout,
    jobs: usize,
) -> Result<(Vec<Similar>, Digest)> {
    let starter = &handout.starter;
    let earlier = archives.iter().map(|it| (format!("{}/", it.name), &it.submissions));
    let mut authors = Vec::new();
    for (prefix, within) in [(String::new(), submissions)].into_iter().chain(earlier) {
        for submission in &within.all {
            authors.push(Author {
                id: format!("{prefix}{}", submission.who.id),
                within,
                submission,
            });
        }
    }
    let read_all = parallel::map(jobs, &authors, |_, author| {
        let files = author.files();
        let programs = tasks.iter().map(|it| Fingerprints::new(&author.code(it, &files), starter));
        Ok((Vec::from_iter(programs), Digest::of((&author.id, contents_of(&files)))))
    })?;
    let (programs, digests): (Vec<_>, Vec<_>) = read_all.into_iter().unzip();
    let index = |task: usize| Index::new(programs.iter().map(|programs| &programs[task]));
    let indexes = Vec::from_iter((0..tasks.len()).map(index));

    let present = submissions.all.len();
    let ranked = rank(&indexes, present);
    let (mut compared, mut is_shown) = (HashSet::new(), Vec::new());
    for Ranked { pair, task, .. } in &ranked {
        let has_room = compared.len() < WITH_EXCERPTS;
        is_shown.push(has_room && compared.insert((task, pair.likeness.programs)));
    }
    let similar = parallel::map(jobs, &ranked, |place, &Ranked { pair, task, recurs, .. }| {
        let both = [&authors[pair.a], &authors[pair.b]];
        let found = is_shown[place].then(|| {
            let [a, b] = both.map(|author| author.code(&tasks[task], &author.files()));
            find(&indexes[task], [&a[..], &b[..]], starter)
        });
        let (passages, excerpts) = found.unzip();
        Ok(Similar {
            a: both[0].id.clone(),
            b: both[1].id.clone(),
            problem: tasks[task].member.name.clone(),
            similarity: pair.likeness.similarity,
            recurs,
            usual: pair.likeness.is_usual,
            archived: pair.b >= present,
            passages: passages.unwrap_or_default(),
            excerpts,
        })
    })?;
    Ok((similar, Digest::of((&handout.digests, digests))))
}

/// The pairs that have one of the `present` students. Those that recur stand first, and those that
/// share a usual solution last.
fn rank(indexes: &[Index], present: usize) -> Vec<Ranked> {
    let mut all = Vec::new();
    let mut totals: HashMap<(usize, usize), (usize, f64)> = HashMap::new();
    for (task, index) in indexes.iter().enumerate() {
        for pair in index.pairs().into_iter().filter(|pair| pair.a < present) {
            let Likeness { strength, is_usual, .. } = pair.likeness;
            if !is_usual {
                let total = totals.entry((pair.a, pair.b)).or_default();
                *total = (total.0 + 1, total.1 + strength);
            }
            all.push(Ranked { pair, task, recurs: 0, strength });
        }
    }
    for ranked in all.iter_mut().filter(|it| !it.pair.likeness.is_usual) {
        if let total @ (2.., _) = totals[&(ranked.pair.a, ranked.pair.b)] {
            (ranked.recurs, ranked.strength) = total;
        }
    }
    all.sort_by(|one, other| {
        (one.pair.likeness.is_usual.cmp(&other.pair.likeness.is_usual))
            .then(other.recurs.cmp(&one.recurs))
            .then(other.strength.total_cmp(&one.strength))
            .then((one.pair.a, one.pair.b).cmp(&(other.pair.a, other.pair.b)))
    });
    all
}

/// The executable bits are left out, since copying a class to another machine may lose them.
fn contents_of(files: &Tree) -> Vec<(&String, &Vec<u8>)> {
    files.iter().map(|(path, file)| (path, &file.bytes)).collect()
}

fn sources(files: &Tree, languages: &Languages) -> Vec<SourceFile> {
    student::read_source(files, languages, MOST_COMPARED)
}

/// A detail that weighs less is an idiom, and marking it would mark everything.
const LEAST_MARKED_DETAIL: f64 = 0.4;
/// A phrase is looked for in this many of its places, which keeps the time linear.
const MOST_PLACES: usize = 16;
/// A blank line ends a passage of at least this many lines.
const PARAGRAPH: usize = 4;
const MOST_PASSAGES: usize = 100;
const CONTEXT_LINES: usize = 3;
const MOST_LINES: usize = 300;
const LONGEST_LINE: usize = 200;

struct Line<'a> {
    file: &'a str,
    number: usize,
    text: &'a str,
}

/// A line's index among all of a program's lines, for each of the two programs.
type Both = [usize; 2];

/// The first and the last line of a passage.
#[derive(Clone, Copy)]
struct Link {
    first: Both,
    last: Both,
}

/// A phrase with the indexes of its first and its last line.
struct Placed {
    hash: u64,
    first: usize,
    last: usize,
}

struct Linker<'a> {
    lines: [Vec<Line<'a>>; 2],
    is_taken: [Vec<bool>; 2],
    links: Vec<Link>,
}

/// The passages in the order of the first program, and the excerpts of each program. Starter code
/// and what most of the class shares are in no passage.
pub fn find(
    index: &Index,
    programs: [&[SourceFile]; 2],
    starter: &Starter,
) -> (Vec<[Passage; 2]>, [Vec<Excerpt>; 2]) {
    let lines = programs.map(lines_of);
    let is_taken = lines.each_ref().map(|lines| vec![false; lines.len()]);
    let mut linker = Linker { lines, is_taken, links: Vec::new() };
    let kinds: [(fn(&SourceFile) -> _, _, _); 2] =
        [(phrases, &index.phrases, 0.0), (details, &index.details, LEAST_MARKED_DETAIL)];
    for (cut, evidence, least) in kinds {
        let is_telling = |hash| !starter.hashes.contains(&hash) && evidence.weight(hash) > least;
        let [a, b] = programs.map(|files| placed(files, cut));
        let mut tails = Vec::new();
        for (i, j, length) in stretches(&a, &b, &is_telling) {
            let pairs = || a[i..i + length].iter().zip(&b[j..]);
            let mut steps = Vec::from_iter(pairs().map(|(a, b)| [a.first, b.first]));
            let (starts, ends) = (steps[length - 1], pairs().map(|(a, b)| [a.last, b.last]));
            steps.extend(ends.filter(|end| end[0] >= starts[0] && end[1] >= starts[1]));
            tails.extend(linker.walk(&steps));
        }
        tails.into_iter().for_each(|tail| _ = linker.walk(&[tail]));
    }
    let links = linker.joined();
    let passage = |link: &Link, side: usize| {
        let (first, last) = (&linker.lines[side][link.first[side]], link.last[side]);
        let last = linker.lines[side][last].number;
        Passage { file: first.file.to_owned(), first: first.number, last }
    };
    let passages = links.iter().map(|link| [passage(link, 0), passage(link, 1)]).collect();
    (passages, [0, 1].map(|side| excerpts(&linker.lines[side], &links, side)))
}

fn lines_of(files: &[SourceFile]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for SourceFile { name, text } in files {
        lines.extend(text.lines().zip(1..).map(|(text, number)| Line { file: name, number, text }));
    }
    lines
}

/// The phrases of all files in order, with one that matches nothing after each file.
fn placed(files: &[SourceFile], cut: fn(&SourceFile) -> Vec<Phrase>) -> Vec<Placed> {
    let (mut all, mut before) = (Vec::new(), 0);
    for file in files {
        let ends = Vec::from_iter(memchr::memchr_iter(b'\n', file.text.as_bytes()));
        let line = |byte: usize| before + ends.partition_point(|&end| end < byte);
        let place = |Phrase { hash, range }| Placed {
            hash,
            first: line(range.start),
            last: line(range.end - 1),
        };
        all.extend(cut(file).into_iter().map(place));
        all.push(Placed { hash: END_OF_FILE, first: before, last: before });
        before += file.text.lines().count();
    }
    all
}

const END_OF_FILE: u64 = u64::MAX;

/// The runs of phrases that both programs have, the longest first. Each is its start in `a`, its
/// start in `b` and its length.
fn stretches(
    a: &[Placed],
    b: &[Placed],
    is_telling: &dyn Fn(u64) -> bool,
) -> Vec<(usize, usize, usize)> {
    let counts = |hash: u64| hash != END_OF_FILE && is_telling(hash);
    let mut places: HashMap<u64, Vec<usize>> = HashMap::new();
    for (j, phrase) in b.iter().enumerate().filter(|(_, phrase)| counts(phrase.hash)) {
        let known = places.entry(phrase.hash).or_default();
        known.extend((known.len() < MOST_PLACES).then_some(j));
    }
    let (mut found, mut seen) = (Vec::new(), HashMap::<u64, usize>::new());
    for (i, phrase) in a.iter().enumerate() {
        let times = seen.entry(phrase.hash).or_default();
        *times += 1;
        for &j in places.get(&phrase.hash).into_iter().flatten().filter(|_| *times <= MOST_PLACES) {
            let matches = |(a, b): (&Placed, &Placed)| a.hash == b.hash && counts(a.hash);
            if i == 0 || j == 0 || !matches((&a[i - 1], &b[j - 1])) {
                found.push((
                    i,
                    j,
                    a[i..].iter().zip(&b[j..]).take_while(|&it| matches(it)).count(),
                ));
            }
        }
    }
    found.sort_by_key(|&(i, j, length)| (Reverse(length), i.abs_diff(j)));
    found
}

impl Linker<'_> {
    /// Makes passages of the free lines along `steps`, which are the lines of matching tokens. A
    /// stretch often runs a token into the next paragraph by chance, so a last passage of one line
    /// is returned, to be made once the other stretches have had their turn.
    fn walk(&mut self, steps: &[Both]) -> Option<Both> {
        let mut open: Option<Link> = None;
        for &step in steps {
            let is_free = |from: Both| {
                (0..2).all(|side| !self.is_taken[side][from[side]..=step[side]].contains(&true))
            };
            match &mut open {
                Some(link) if is_free(link.last) && !self.is_break(*link, step) => link.last = step,
                _ => {
                    self.take(open);
                    let is_free = (0..2).all(|side| !self.is_taken[side][step[side]]);
                    open = is_free.then_some(Link { first: step, last: step });
                }
            }
        }
        let tail = open.take_if(|link| link.first == link.last && link.first != steps[0]);
        self.take(open);
        tail.map(|link| link.first)
    }

    fn take(&mut self, link: Option<Link>) {
        if let Some(link @ Link { first, last }) = link {
            (0..2).for_each(|side| self.is_taken[side][first[side]..=last[side]].fill(true));
            self.links.push(link);
        }
    }

    /// The lines of one program after a passage and before `next`.
    fn between(&self, link: Link, next: Both, side: usize) -> &[Line<'_>] {
        self.lines[side].get(link.last[side] + 1..next[side]).unwrap_or_default()
    }

    /// Whether a new paragraph starts at `next`, so that a long copy is linked piece by piece.
    fn is_break(&self, link: Link, next: Both) -> bool {
        link.last[0] - link.first[0] + 1 >= PARAGRAPH
            && next[1] > link.last[1]
            && self.between(link, next, 0).iter().any(|line| line.text.trim().is_empty())
    }

    /// Joins the passages that follow each other in both programs, and keeps the longest.
    fn joined(&mut self) -> Vec<Link> {
        self.links.sort_by_key(|link| link.first);
        let mut joined: Vec<Link> = Vec::new();
        for &next in &self.links {
            let follows = |link: Link, side: usize| {
                let (from, to) = (link.last[side], next.first[side]);
                let is_filler = |line: &Line| !line.text.contains(char::is_alphanumeric);
                from < to
                    && self.lines[side][from].file == self.lines[side][to].file
                    && !self.is_taken[side][from + 1..to].contains(&true)
                    && self.between(link, next.first, side).iter().all(is_filler)
            };
            let goes_on = |link: Link| {
                follows(link, 0) && follows(link, 1) && !self.is_break(link, next.first)
            };
            match joined.last_mut() {
                Some(link) if goes_on(*link) => link.last = next.last,
                _ => joined.push(next),
            }
        }
        joined.sort_by_key(|link| Reverse(link.last[0] - link.first[0]));
        joined.truncate(MOST_PASSAGES);
        joined.sort_by_key(|link| link.first);
        joined
    }
}

/// The lines of one program's passages, with a few around them.
fn excerpts(lines: &[Line], links: &[Link], side: usize) -> Vec<Excerpt> {
    let (mut passages, mut shown) = (vec![None; lines.len()], HashSet::new());
    for (number, link) in links.iter().enumerate() {
        let (first, last) = (link.first[side], link.last[side]);
        passages[first..=last].fill(Some(number));
        let near = first.saturating_sub(CONTEXT_LINES)..lines.len().min(last + CONTEXT_LINES + 1);
        shown.extend(near.filter(|&at| lines[at].file == lines[first].file));
    }
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for at in (0..lines.len()).filter(|at| shown.contains(at)).take(MOST_LINES) {
        let Line { file, number, text } = lines[at];
        let text = text::shorten(&text.replace('\t', "    "), LONGEST_LINE);
        let line =
            ExcerptLine { number, text, shared: passages[at].is_some(), passage: passages[at] };
        match excerpts.last_mut().filter(|excerpt| excerpt.file == file) {
            Some(excerpt) => excerpt.lines.push(line),
            None => excerpts.push(Excerpt { file: file.to_owned(), lines: vec![line] }),
        }
    }
    excerpts
}
