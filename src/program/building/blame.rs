//! Tells a fault in the problem's own `compile` or `run` command from a fault in the programs.

use anyhow::{Result, bail};

use super::builder::Builder;
use crate::base::text;
use crate::base::units::Limits;
use crate::program::plan::recipe::Recipe;
use crate::program::run::runnable::Built;

impl Builder<'_> {
    /// `failures` has what was said of each program in `language`, none of which ran to its end.
    /// Fails if the problem's commands say the same of a minimal program. That one fails is not
    /// enough, since the commands may need a function or a file that it lacks.
    pub fn check_commands(&self, language: &str, failures: &[String]) -> Result<()> {
        let language = self.languages.named(language);
        let Some(language) = language.filter(|language| language.has_own_commands) else {
            return Ok(());
        };
        let sample = Recipe::of_text(language, language.traits.sample.as_deref().unwrap_or(""));
        let said = match self.finish(self.job(sample)?, String::new())? {
            Built::Failed(failure) if failure.output.trim().is_empty() => failure.reason,
            Built::Failed(failure) => failure.output,
            Built::Ready(program) => {
                let limits = Limits::default();
                let (outcome, _) = self.run(&program.command(limits.memory), &program.read)?;
                if outcome.succeeded() {
                    return Ok(());
                }
                let stderr = String::from_utf8_lossy(&outcome.stderr_tail);
                format!("{}\n{}", program.without_cache_paths(&stderr), outcome.describe(&limits))
            }
        };
        // The minimal program's file or class is named `main`, and the others' may not be.
        let pieces =
            || said.lines().flat_map(|line| line.split("main")).flat_map(|it| it.split("Main"));
        if failures.iter().any(|failure| pieces().all(|piece| failure.contains(piece))) {
            bail!(
                "{} programs cannot be judged: the commands under [language.{}] in judge.toml \
                 fail in the same way on a minimal one: {}",
                language.traits.title,
                language.name,
                text::shorten(said.trim().lines().next().unwrap_or_default(), 200)
            );
        }
        Ok(())
    }
}
