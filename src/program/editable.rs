//! A program's source, to be built again with one file changed.

use std::path::Path;

use anyhow::{Result, bail};

use super::plan::{Plan, Recipe};
use super::tree::File;
use super::{Builder, Built, Role, Source};

pub struct Editable(Box<Recipe>);

impl Editable {
    /// The name and text of each source file in the program's language, headers left out.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let Recipe { language, tree, sources, .. } = &*self.0;
        // A compiled language says which files it takes; any script may be imported.
        let is_code = move |name: &String| match language.traits.main {
            Some(_) if !language.compile.iter().any(|word| word == "{entry}") => {
                sources.contains(name)
            }
            _ => language.owns(Path::new(name)),
        };
        tree.iter()
            .filter(move |(name, _)| is_code(name))
            .map(|(name, file)| (name.as_str(), file.text()))
    }
}

impl Builder<'_> {
    /// Fails for an executable or a command.
    pub fn editable(&self, source: &Source) -> Result<Editable> {
        match self.plan(source, Role::Tool)? {
            Plan::Build(recipe) if !recipe.language.name.is_empty() => Ok(Editable(recipe)),
            _ => bail!("it has no source in a known language"),
        }
    }

    /// Builds the program with the file `name` holding `text`, or as it is.
    pub fn build_edited(&self, program: &Editable, edit: Option<(&str, String)>) -> Result<Built> {
        let mut recipe = Recipe::clone(&program.0);
        recipe.tree.extend(edit.map(|(name, text)| (name.to_owned(), File::source(text))));
        let name = recipe.entry().to_owned();
        self.finish(self.job(recipe)?, name)
    }
}
