//! Resources that are compiled with each solution, or lie beside it when it runs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use roxmltree::Node;

use super::descriptor::{Descriptor, all, attribute};
use super::programs::language;
use crate::base::files::{self, shown};
use crate::program::{Languages, Role, Source};

impl<'a> Descriptor<'a> {
    /// The resources that solutions get at `stage`, which is `compile` or `run`.
    pub fn solution_resources(&self, stage: &str) -> Vec<Node<'a, 'a>> {
        let has =
            |file, path, name| all(file, path).iter().any(|it| attribute(*it, "name") == name);
        let mut files = all(self.top, "files/resources/file");
        files.retain(|file| {
            has(*file, "assets/asset", "solution") && has(*file, "stages/stage", stage)
        });
        files
    }

    /// The files to copy into a solution's working folder, each with its name there.
    pub fn run_files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let named = |node| {
            let path = self.file(node)?;
            Ok((path.clone(), path.file_name().unwrap_or_default().into()))
        };
        self.solution_resources("run").into_iter().map(named).collect()
    }

    /// Fills `folder` as a driver, with a folder for each language, and returns those languages.
    pub fn write_driver(&self, folder: &Path, table: &Languages) -> Result<Vec<String>> {
        let resources = self.solution_resources("compile");
        let mut placed = Vec::new();
        for &node in &resources {
            placed.push((self.file(node)?, languages_of(node, &self.file(node)?, table)));
        }
        let mut all: Vec<&str> =
            placed.iter().flat_map(|(_, own)| own.iter().flatten()).copied().collect();
        all.sort_unstable();
        all.dedup();
        if all.is_empty() {
            all = vec!["c", "cpp"];
        }
        for (path, own) in &placed {
            // What a grader includes need not be marked as a resource for solutions.
            let included = Source::path(path).origins(table, Role::Submission);
            for name in own.as_ref().unwrap_or(&all) {
                files::create_folder(&folder.join(name))?;
                for file in &included {
                    fs::copy(file, folder.join(name).join(file.file_name().unwrap_or_default()))
                        .with_context(|| format!("cannot copy {}", shown(file)))?;
                }
            }
        }
        Ok(all.into_iter().map(Into::into).collect())
    }
}

/// By `for-types`, or else by its extension. `None` for a header that every grader gets.
fn languages_of<'t>(node: Node, path: &Path, table: &'t Languages) -> Option<Vec<&'t str>> {
    let types = node.attribute("for-types").unwrap_or_default().split([',', ';', ' ']);
    let named: Vec<&str> = types.filter_map(language).collect();
    match named.is_empty() {
        true => table.of_file(path).map(|name| vec![name]),
        false => Some(named.into_iter().filter_map(|name| table.canonical_name(name)).collect()),
    }
}
