//! The `[checker]` table, and the program that it or `[interactor]` names.

use std::ops::Range;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;

use super::document::Document;
use crate::base::files::shown;
use crate::compare::{Extract, Mode};
use crate::problem::{Comparison, Layer, Protocol, Referee, check_tolerance, parse_command};
use crate::program::Source;

/// How an output is checked: by comparing it with the answer, or by a program.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    deny_unknown_fields,
    expecting = "a [checker] table, with a key such as `kind` or `program`"
)]
pub struct CheckerKeys {
    kind: Option<Mode>,
    /// The absolute or relative error allowed in numbers. Implies `tokens`.
    #[cfg_attr(test, schemars(with = "Option<f64>", range(min = 0)))]
    tolerance: Option<Spanned<f64>>,
    /// Whether upper and lower case are the same.
    ignore_case: Option<bool>,
    /// A regular expression. Only its matches are compared, in the output and the answer alike.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    extract: Option<Spanned<String>>,
    /// Pairs of a regular expression and what replaces its matches in the output.
    #[cfg_attr(test, schemars(with = "Option<Vec<[String; 2]>>"))]
    replace: Option<Vec<Spanned<toml::Value>>>,
    /// Whether the output's lines are sorted, after `replace`.
    sort: Option<bool>,
    /// A checker of your own, with any arguments.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    program: Option<Spanned<String>>,
    #[cfg_attr(test, schemars(with = "Option<Protocol>"))]
    protocol: Option<Spanned<Protocol>>,
    /// How many runs of the program the checker may ask for, by writing `nextpass.in`.
    #[cfg_attr(test, schemars(with = "Option<u32>"))]
    passes: Option<Spanned<i64>>,
    /// The score with which the checker or interactor means full points for a case. By default 1.
    #[cfg_attr(test, schemars(with = "Option<f64>"))]
    max_score: Option<Spanned<f64>>,
}

impl CheckerKeys {
    /// The key to point at where these do not go with the checker from further out.
    pub fn blamed(&self) -> Option<Range<usize>> {
        self.tolerance.as_ref().map(Spanned::span).or(self.extract.as_ref().map(Spanned::span))
    }

    pub fn layer(&self, document: &Document) -> Result<Layer> {
        let comparison = Comparison {
            kind: self.kind,
            tolerance: document.check_some(&self.tolerance, |&error| check_tolerance(error))?,
            ignore_case: self.ignore_case,
        };
        let checker = match (&self.program, &self.protocol) {
            (Some(program), _) if comparison != Comparison::default() || self.extract.is_some() => {
                let cure = "a checker program does its own comparing; remove `kind`, `tolerance`, \
                            `ignore_case` and `extract`, or this";
                return Err(document.fault(program, cure));
            }
            (Some(program), protocol) => Some(referee(
                document,
                program,
                protocol.as_ref().map(|it| *it.get_ref()),
                &self.passes,
            )?),
            (None, Some(protocol)) => {
                let cure = "a protocol is for a checker program; add `program`, or remove this";
                return Err(document.fault(protocol, cure));
            }
            (None, None) => {
                let refuse = |_: &i64| Err("only a checker program asks for passes; add `program`");
                document.check_some(&self.passes, refuse)?
            }
        };
        let positive = |&score: &f64| {
            (score.is_finite() && score > 0.0).then_some(score).ok_or("give a number above 0")
        };
        let extract = |regex: &String| (!regex.is_empty()).then(|| Extract::new(regex)).transpose();
        let pairs =
            |pairs: &Vec<_>| pairs.iter().map(|it| document.check(it, replacement)).collect();
        Ok(Layer {
            replace: self.replace.as_ref().map::<Result<_>, _>(pairs).transpose()?,
            sort: self.sort,
            comparison,
            checker,
            max_score: document.check_some(&self.max_score, positive)?,
            extract: document.check_some(&self.extract, extract)?,
            ..Layer::default()
        })
    }
}

fn replacement(pair: &toml::Value) -> Result<(Extract, String), String> {
    match pair.as_array().map(Vec::as_slice) {
        Some([toml::Value::String(regex), toml::Value::String(with)]) => {
            Ok((Extract::new(regex)?, with.clone()))
        }
        _ => Err("write a list of pairs, like replace = [['0x[0-9a-f]+', 'ADDR']]".to_owned()),
    }
}

pub fn interactor(
    document: &Document,
    program: &Spanned<String>,
    protocol: Option<Protocol>,
    passes: &Option<Spanned<i64>>,
) -> Result<Referee> {
    if protocol == Some(Protocol::Cms) {
        let cure = "the `cms` protocol is for checkers; an interactor speaks `kattis` or `testlib`";
        return Err(document.fault(program, cure));
    }
    referee(document, program, protocol, passes)
}

fn referee(
    document: &Document,
    program: &Spanned<String>,
    protocol: Option<Protocol>,
    passes: &Option<Spanned<i64>>,
) -> Result<Referee> {
    let (source, args) =
        document.check(program, |text| parse_command(text, document.folder_for(text)))?;
    if let Source::Path { path, .. } = &source
        && !path.exists()
    {
        let cure = format!("{} does not exist; paths are relative to this file", shown(path));
        return Err(document.fault(program, &cure));
    }
    let protocol = protocol.unwrap_or_default();
    let passes = document.check_some(passes, |&passes| match passes {
        2.. if protocol != Protocol::Kattis => Err("passes need the `kattis` protocol"),
        1..=100 => Ok(passes as usize),
        _ => Err("`passes` is a whole number from 1 to 100"),
    })?;
    Ok(Referee { source, protocol, args, passes: passes.unwrap_or(1) })
}
