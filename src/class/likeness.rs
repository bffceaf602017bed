//! Compares the programs of a whole class.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::intake::{self, Submission, Submissions};
use crate::base::files::shown;
use crate::base::parallel;
use crate::class::similarity::{Fingerprints, Index, Starter};
use crate::program::Languages;
use crate::result::class::Similar;

/// The pairs whose shared code is kept for showing.
const WITH_EXCERPTS: usize = 50;

pub struct Likeness {
    pub similar: Vec<Similar>,
    /// Of every submission and the starter code.
    pub digest: String,
}

/// The code that was handed out.
pub struct Handout {
    starter: Starter,
    digest: blake3::Hasher,
}

impl Handout {
    pub fn read(paths: &[PathBuf], languages: &Languages) -> Result<Self> {
        let (mut sources, mut digest) = (Vec::new(), blake3::Hasher::new());
        for path in paths {
            let contents = intake::read_program(path, languages)?;
            let found = contents.sources(languages);
            ensure!(!found.is_empty(), "--starter: {} holds no source code", shown(path));
            sources.extend(found);
            digest.update(contents.digest().as_bytes());
        }
        Ok(Self { starter: Starter::new(&sources), digest })
    }
}

pub fn compare(
    submissions: &Submissions,
    handout: &Handout,
    languages: &Languages,
    jobs: usize,
) -> Result<Likeness> {
    let starter = &handout.starter;
    let read = |submission: &Submission| submissions.contents(submission).unwrap_or_default();
    let read_all = parallel::map(jobs, &submissions.all, |_, submission| {
        let contents = read(submission);
        Ok((Fingerprints::new(&contents.sources(languages), starter), contents.digest()))
    })?;
    let (programs, digests): (Vec<_>, Vec<_>) = read_all.into_iter().unzip();
    let mut digest = handout.digest.clone();
    for (submission, contents) in submissions.all.iter().zip(digests) {
        digest.update(submission.who.id.as_bytes()).update(contents.as_bytes());
    }

    let index = Index::new(&programs);
    let similar = parallel::map(jobs, &index.pairs(), |rank, pair| {
        let (a, b) = (&submissions.all[pair.a], &submissions.all[pair.b]);
        let excerpts = (rank < WITH_EXCERPTS).then(|| {
            let (a, b) = (read(a).sources(languages), read(b).sources(languages));
            [index.excerpts(&a, &b, starter), index.excerpts(&b, &a, starter)]
        });
        Ok(Similar {
            a: a.who.id.clone(),
            b: b.who.id.clone(),
            similarity: pair.similarity,
            excerpts,
        })
    })?;
    Ok(Likeness { similar, digest: digest.finalize().to_string() })
}
