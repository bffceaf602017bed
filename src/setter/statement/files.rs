//! The files of a statement. All reading goes through [`Reachable`], so that a statement holds nothing
//! hidden and nothing from outside its problem.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;

use crate::base::files::{self, shown};
use crate::base::text::{self, paths};
use crate::base::units::MIB;
use crate::problem::Problem;

const LARGEST_TEXT: u64 = 4 * MIB;
const LARGEST_PICTURE: u64 = 16 * MIB;
const LARGEST_FILE: u64 = 64 * MIB;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Latex,
    Pdf,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match path {
            _ if paths::has_extension(path, &["tex"]) => Self::Latex,
            _ if paths::has_extension(path, &["pdf"]) => Self::Pdf,
            _ => Self::Markdown,
        }
    }
}

#[derive(Clone)]
pub struct Picture {
    /// Its path from beside the statement.
    pub name: String,
    /// One of `png`, `jpeg`, `gif`, `webp` and `svg`, by what the file holds.
    pub kind: &'static str,
    pub bytes: Vec<u8>,
}

/// The problem's folder, less its cases and programs. Both go by their real paths.
pub struct Reachable {
    root: PathBuf,
    secrets: Vec<PathBuf>,
}

impl Reachable {
    pub fn of(problem: &Problem) -> Result<Self> {
        let root = problem.root.canonicalize()?;
        let mut secrets = problem.secret_paths();
        // All of an unpacked zip is one secret, which stands for the cases and programs within it.
        if secrets.iter().any(|secret| root.starts_with(secret)) {
            let programs = problem.own_programs().flat_map(|source| problem.files_of(source));
            let own = programs.chain(problem.policy.private.clone());
            secrets.extend(own.chain([problem.cases_dir.clone()]).flat_map(|it| it.canonicalize()));
            secrets.retain(|secret| !root.starts_with(secret));
        }
        Ok(Self { root, secrets })
    }

    /// The real path of a file that a statement may hold.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let name = shown(&paths::normal(path));
        let real = path.canonicalize().ok().with_context(|| format!("there is no file {name}"))?;
        ensure!(
            real.starts_with(&self.root),
            "{name} lies outside the problem's folder, or is a link that leads there; put a copy in the folder"
        );
        ensure!(
            !self.secrets.iter().any(|secret| real.starts_with(secret)),
            "{name} is among the problem's cases or programs, which a statement never includes"
        );
        Ok(real)
    }

    pub fn text(&self, path: &Path) -> Result<String> {
        Ok(text::with_lf(&text::read(&self.resolve(path)?, LARGEST_TEXT)?))
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        files::read(&self.resolve(path)?, LARGEST_FILE)
    }

    /// The picture that the statement at `statement` means by `address`.
    pub fn picture(&self, statement: &Path, address: &str) -> Result<Picture> {
        let name = percent_decode_str(address).decode_utf8_lossy().into_owned();
        ensure!(
            !name.contains("://") && !name.starts_with("data:") && !name.starts_with('/'),
            "the picture {} is not a path from the statement; save it beside the statement",
            text::shorten(&name, 80)
        );
        let real = self.resolve(&statement.with_file_name(&name))?;
        ensure!(real.is_file(), "the picture `{name}` is not a file");
        let bytes = files::read(&real, LARGEST_PICTURE)?;
        let kind = match &bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xff, 0xd8, 0xff, ..] => "jpeg",
            [b'G', b'I', b'F', b'8', ..] => "gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ => {
                check_svg(&bytes).map(|()| "svg").with_context(|| format!("the picture {name}"))?
            }
        };
        Ok(Picture { name, kind, bytes })
    }
}

/// An SVG file could bring in other files, and another system may show it with its scripts.
fn check_svg(bytes: &[u8]) -> Result<()> {
    let (text, options) = (text::decode(bytes), roxmltree::ParsingOptions::default());
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..options };
    let tree = roxmltree::Document::parse_with_options(&text, options).ok();
    let Some(tree) = tree.filter(|tree| tree.root_element().tag_name().name() == "svg") else {
        bail!("it is not a PNG, JPEG, GIF, WebP or SVG file; convert it");
    };
    for node in tree.descendants().filter(roxmltree::Node::is_element) {
        let tag = node.tag_name().name();
        let has_script = tag == "script" || node.attributes().any(|it| it.name().starts_with("on"));
        ensure!(!has_script, "it holds a script; remove that");
        let mut addresses = node.attributes().filter(|it| it.name() == "href" && tag != "a");
        let is_within = |to: &str| to.starts_with('#') || to.starts_with("data:image/");
        if let Some(other) = addresses.find(|it| !is_within(it.value())) {
            bail!("it refers to the file {}; embed that in it", text::shorten(other.value(), 80));
        }
    }
    Ok(())
}
