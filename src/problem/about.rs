//! What a problem says of itself to people: its statements and its credits. No verdict depends on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The code of a language that nothing names.
pub const UNKNOWN_LANGUAGE: &str = "und";
/// A language has two letters unless it is one of these, so `statement.old.md` is no translation.
const LONGER_CODES: [&str; 3] = ["fil", "haw", "yue"];

#[derive(Clone, Debug, Default)]
pub struct About {
    /// The main statement comes first. A package may have one language in several formats.
    pub statements: Vec<Statement>,
    pub credits: Credits,
    /// The letter and the balloon's colour that a contest's list gives the problem.
    pub label: Option<String>,
    pub color: Option<String>,
    /// By the name of a group, each field that it narrows, with the range as it is written.
    pub bounds: BTreeMap<String, Vec<(String, String)>>,
    /// The value of each `{{name}}` in a package's statements.
    pub constants: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
pub struct Credits {
    pub authors: Vec<String>,
    pub source: Option<String>,
    pub license: Option<String>,
}

impl Credits {
    /// Takes from `defaults` whatever is not stated here.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            authors: if self.authors.is_empty() { defaults.authors } else { self.authors },
            source: self.source.or(defaults.source),
            license: self.license.or(defaults.license),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// A code such as `en` or `pt-BR`.
    pub language: String,
    pub path: PathBuf,
    /// The problem's name in this language, where a package states it apart from the text.
    pub title: Option<String>,
}

impl Statement {
    /// The files `STEM.EXTENSION` and `STEM.LANG.EXTENSION` in `folder`. The one that names no language
    /// comes first, then the English ones, and those of one language are in the order of `extensions`.
    pub fn find(folder: &Path, stem: &str, extensions: &[&str]) -> Vec<Self> {
        let mut found = Vec::new();
        for path in crate::base::files::entries(folder) {
            let (own_stem, language, extension) = parts_of(&path);
            let rank = extensions.iter().position(|known| *known == extension);
            if own_stem == stem && rank.is_some() && path.is_file() {
                let is_other = language.as_ref().is_some_and(|language| language != "en");
                found.push((is_other, language.clone().filter(|_| is_other), rank, language, path));
            }
        }
        found.sort();
        found.into_iter().map(|(.., path)| Self::at(path)).collect()
    }

    /// The file at `path`, which need not exist, and then its translations.
    pub fn with_translations(path: PathBuf) -> Vec<Self> {
        let (stem, _, extension) = parts_of(&path);
        let mut all = Self::find(path.parent().unwrap_or(&path), &stem, &[&extension]);
        all.retain(|other| other.path != path);
        all.insert(0, Self::at(path));
        all
    }

    /// A file that names no language is in English, unless it has an English translation.
    fn at(path: PathBuf) -> Self {
        let (stem, language, extension) = parts_of(&path);
        let is_translated = || path.with_file_name(format!("{stem}.en.{extension}")).is_file();
        let assumed = || if is_translated() { UNKNOWN_LANGUAGE } else { "en" }.to_owned();
        Self { language: language.unwrap_or_else(assumed), path, title: None }
    }
}

/// The stem, the language and the extension in a name such as `statement.pt-BR.md`.
fn parts_of(path: &Path) -> (String, Option<String>, String) {
    let [stem, extension] = [path.file_stem(), path.extension()]
        .map(|part| part.unwrap_or_default().to_string_lossy().into_owned());
    match stem.rsplit_once('.').filter(|(_, code)| is_language(code)) {
        Some((stem, code)) => (stem.to_owned(), Some(code.replace('_', "-")), extension),
        None => (stem, None, extension),
    }
}

fn is_language(code: &str) -> bool {
    let mut parts = code.split(['-', '_']);
    let first = parts.next().unwrap_or_default();
    (first.len() == 2 && first.bytes().all(|c| c.is_ascii_lowercase())
        || LONGER_CODES.contains(&first))
        && parts
            .all(|it| (2..=4).contains(&it.len()) && it.bytes().all(|c| c.is_ascii_alphanumeric()))
}

/// The languages in which CMS and Polygon take a statement, each by its English name and by its code.
pub fn statement_languages<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    "afrikaans:af arabic:ar armenian:hy azerbaijani:az belarusian:be bengali:bn bosnian:bs \
    bulgarian:bg catalan:ca chinese:zh croatian:hr czech:cs danish:da dutch:nl english:en \
    estonian:et filipino:fil finnish:fi french:fr georgian:ka german:de greek:el hebrew:he hindi:hi \
    hungarian:hu icelandic:is indonesian:id irish:ga italian:it japanese:ja kazakh:kk korean:ko \
    kyrgyz:ky latvian:lv lithuanian:lt luxembourgish:lb macedonian:mk malay:ms mongolian:mn \
    norwegian:no persian:fa polish:pl portuguese:pt romanian:ro russian:ru serbian:sr sinhala:si \
    slovak:sk slovene:sl spanish:es swedish:sv tajik:tg tamil:ta thai:th turkish:tr turkmen:tk \
    ukrainian:uk urdu:ur uzbek:uz vietnamese:vi"
        .split_whitespace()
        .filter_map(|pair| pair.split_once(':'))
}
