//! Runs pytest, unittest and doctest through `harness.py`.

use anyhow::{Context, Result};

use super::plan::Plan;
use crate::base::text::paths::file_of;
use crate::base::text::shell_line;
use crate::program::build::builder::Builder;
use crate::program::source::tree::File;

/// Python would compile a script anew in each run, which takes as long as many a group's tests.
const COMPILE: &str = "import py_compile
py_compile.compile('harness.py', 'harness.pyc', '<harness>', doraise=True)";
/// The harness finds here a starter whose docstrings are the tests of the file that it is named like.
const STARTERS: &str = ".minos/starters";

/// The harness runs with the solution's own Python, or else the problem's.
pub(super) fn arrange(builder: &Builder, plan: &mut Plan) -> Result<()> {
    let (languages, row) = (&builder.languages, &mut plan.framework);
    let own = plan.program.language.as_deref().and_then(|name| languages.named(name));
    let own = own.filter(|language| language.owns("a.py"));
    let language = own.or(languages.named("python")).context("there is no Python")?;
    let start = |script: &str| {
        let words = language.run.iter().skip(1).flat_map(|word| match word.as_str() {
            "{flags}" => language.flags.clone(),
            "{entry}" => vec![script.to_owned()],
            _ => vec![word.clone()],
        });
        Vec::from_iter(words)
    };
    let how = if plan.tests.is_plain_path { "tried" } else { "named" };
    row.shared = Some(format!("exec {{tool}} {}", shell_line(&start("compile.py"))));
    plan.arguments = [start("{shared}/harness.pyc"), vec![row.name.clone(), how.into()]].concat();
    // Every submission's run has the same command and the same folders, so that one interpreter, which
    // has imported the framework and nothing of any submission, can serve a class.
    plan.starts_warm = language.starts_warm(&language.env);
    row.tools = vec![language.run[0].clone()];
    row.env.extend(language.env.clone());
    // The working folder is the home folder, in which Python would look for more packages.
    row.env.insert("PYTHONNOUSERSITE".to_owned(), "1".to_owned());
    let files = [("compile.py", COMPILE), ("harness.py", include_str!("harness.py"))];
    plan.shared_files = files.map(|(name, text)| (name.to_owned(), File::source(text))).into();
    for root in plan.tests.roots.iter().filter(|_| row.name == "doctest") {
        let known = &plan.tests.naming.known;
        if known.iter().any(|own| own.ends_with(".py") && file_of(own) == file_of(root))
            && let Some(starter) = plan.given.remove(root)
        {
            plan.given.insert(format!("{STARTERS}/{root}"), starter);
        }
    }
    Ok(())
}
