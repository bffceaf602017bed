//! Compares the programs of a whole class.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::fingerprint::{Fingerprints, SourceFile, Starter};
use super::index::Index;
use crate::base::digest::Digest;
use crate::base::files::shown;
use crate::base::units::MIB;
use crate::base::{parallel, text};
use crate::class::intake::{self, Submission, Submissions};
use crate::program::{Languages, Tree};
use crate::result::class::Similar;

/// The pairs whose shared code is kept for showing.
const WITH_EXCERPTS: usize = 50;
/// Of one student's source code.
const MOST_COMPARED: usize = MIB as usize;

/// The code that was handed out.
pub struct Handout {
    starter: Starter,
    digests: Vec<Digest>,
}

impl Handout {
    pub fn read(paths: &[PathBuf], languages: &Languages) -> Result<Self> {
        let (mut all, mut digests) = (Vec::new(), Vec::new());
        for path in paths {
            let files = intake::read_program(path, languages)?;
            let found = sources(&files, languages);
            ensure!(!found.is_empty(), "--starter: {} holds no source code", shown(path));
            all.extend(found);
            digests.push(Digest::of(contents_of(&files)));
        }
        Ok(Self { starter: Starter::new(&all), digests })
    }
}

/// The similar pairs, and a digest of every submission and the starter code.
pub fn compare(
    submissions: &Submissions,
    handout: &Handout,
    languages: &Languages,
    jobs: usize,
) -> Result<(Vec<Similar>, Digest)> {
    let starter = &handout.starter;
    let read = |submission: &Submission| submissions.contents(submission).unwrap_or_default().files;
    let read_all = parallel::map(jobs, &submissions.all, |_, submission| {
        let files = read(submission);
        let digest = Digest::of((&submission.who.id, contents_of(&files)));
        Ok((Fingerprints::new(&sources(&files, languages), starter), digest))
    })?;
    let (programs, digests): (Vec<_>, Vec<_>) = read_all.into_iter().unzip();

    let index = Index::new(&programs);
    let pairs = index.pairs();
    let mut distinct = (0..pairs.len()).filter(|&rank| !pairs[rank].is_repeat);
    let end_of_excerpts = distinct.nth(WITH_EXCERPTS).unwrap_or(pairs.len());
    let similar = parallel::map(jobs, &pairs, |rank, pair| {
        let (a, b) = (&submissions.all[pair.a], &submissions.all[pair.b]);
        let excerpts = (rank < end_of_excerpts && !pair.is_repeat).then(|| {
            let (a, b) = (sources(&read(a), languages), sources(&read(b), languages));
            [index.excerpts(&a, &b, starter), index.excerpts(&b, &a, starter)]
        });
        let (a, b) = (a.who.id.clone(), b.who.id.clone());
        Ok(Similar { a, b, similarity: pair.similarity, excerpts })
    })?;
    Ok((similar, Digest::of((&handout.digests, digests))))
}

/// Without the run bits, which copying a class to another machine may lose.
fn contents_of(files: &Tree) -> Vec<(&String, &Vec<u8>)> {
    files.iter().map(|(path, file)| (path, &file.bytes)).collect()
}

/// The source code. The smallest files come first, so that padding cannot crowd it out.
fn sources(files: &Tree, languages: &Languages) -> Vec<SourceFile> {
    let mut sources = contents_of(files);
    sources
        .retain(|(path, bytes)| languages.is_source(Path::new(path)) || bytes.starts_with(b"#!"));
    sources.sort_by_key(|(_, bytes)| bytes.len());
    let mut room = MOST_COMPARED;
    let decode = |(path, bytes): (&String, &Vec<u8>)| {
        let bytes = &bytes[..bytes.len().min(room)];
        room -= bytes.len();
        SourceFile { name: path.clone(), text: text::decode(bytes) }
    };
    sources.into_iter().map(decode).collect()
}
