//! Makes of a program one that serves as a [`Forker`].

use std::sync::Arc;

use super::builder::Builder;
use super::compilation::Project;
use crate::program::languages::Languages;
use crate::program::runnable::Program;
use crate::runner::Forker;

/// The loader would split the library's own path at a space or a colon.
const LINK: &str = ".minos-forker.so";

impl Builder<'_> {
    /// There is one for a Python script, and for a program that takes no argument. Any other is taken
    /// to have an interpreter, whose start a fork would not spare.
    pub fn forking(&self, program: &Program) -> Option<Program> {
        let mut program = Some(program).filter(|it| it.doubt().is_none())?.clone();
        let (launch, language) = (&mut program.launch, program.language.as_deref());
        if matches!(language, Some("python" | "pypy")) {
            launch.words.pop_if(|last| last == "{entry}")?;
            launch.words.extend(["-c", "{forker}", "{entry}"].map(String::from));
            launch.values.push(("forker", vec![Forker::SCRIPT.into()]));
            launch.starts_warm = false;
            return Some(program);
        }
        program.command(0).args.is_empty().then_some(())?;
        let library = self.forker_library()?;
        program.links.push((LINK.into(), library.command(0).program));
        program.read.extend(library.read);
        program.held.push(Arc::into_inner(library.code?)?.build.into());
        // Each fork would otherwise look up the same functions again.
        let env = [("LD_PRELOAD", format!("./{LINK}")), ("LD_BIND_NOW", "1".to_owned())];
        program.launch.env.extend(env.map(|(name, value)| (name.to_owned(), value)));
        Some(program)
    }

    fn forker_library(&self) -> Option<Program> {
        let mut language = Languages::default().named("c")?.clone();
        language.flags = ["-O2", "-shared", "-fPIC"].map(String::from).into();
        language.compile.retain(|word| word != "-lm");
        let compilation = self.compilation(Project::of_text(&language, Forker::LIBRARY)).ok()?;
        self.finish(compilation, String::new()).ok()?.ready("").ok()
    }
}
