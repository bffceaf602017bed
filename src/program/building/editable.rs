//! A program's source, to be built again with one file changed.

use std::path::Path;

use anyhow::{Result, bail};

use super::builder::Builder;
use crate::program::files::tree::File;
use crate::program::languages::language::has_extension;
use crate::program::plan::planner::Plan;
use crate::program::plan::recipe::Recipe;
use crate::program::run::runnable::Built;
use crate::program::source::{Role, Source};

pub struct Editable {
    recipe: Box<Recipe>,
    is_folder: bool,
}

impl Editable {
    /// The same program with its indexes checked, where its language does not check them.
    pub fn with_bounds_checks(&self) -> Option<Self> {
        let mut recipe = self.recipe.clone();
        recipe.language.check_bounds();
        (recipe.language.flags != self.recipe.language.flags).then_some(Self { recipe, ..*self })
    }

    /// What the author calls a file, which a driver may know by another name.
    pub fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.recipe.renamed.get(name).map_or(name, String::as_str)
    }

    /// The name and text of each source file in the program's language, without headers, unless a
    /// driver may include the solution.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let Recipe { language, tree, sources, .. } = &*self.recipe;
        // Where the compiler is given only the entry point, any file may be a module of it.
        let has_modules =
            self.is_folder && !language.compile.iter().any(|word| word == "{sources}");
        let has_driver = !self.recipe.given.is_empty();
        let is_code = move |name: &String| {
            let path = Path::new(name);
            !self.recipe.given.contains(name)
                && (sources.contains(name)
                    || ((has_modules || has_driver) && language.owns(path))
                    || (has_driver && has_extension(path, &language.traits.headers)))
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
            Plan::Build(recipe) if !recipe.language.name.is_empty() => {
                let is_folder = matches!(source, Source::Path { path, .. } if path.is_dir());
                Ok(Editable { recipe, is_folder })
            }
            _ => bail!("it has no source in a known language"),
        }
    }

    /// Builds the program with the file `name` holding `text`, or as it is.
    pub fn build_edited(&self, program: &Editable, edit: Option<(&str, String)>) -> Result<Built> {
        let mut recipe = Recipe::clone(&program.recipe);
        recipe.tree.extend(edit.map(|(name, text)| (name.to_owned(), File::source(text))));
        let name = recipe.entry().to_owned();
        self.finish(self.job(recipe)?, name)
    }
}
