//! Finds what this machine's toolchains can do by trying each language on its minimal program. That
//! serves `minos doctor`, tells a fault in the problem's own commands from one in the programs, and
//! chooses the sanitizers with which a C or C++ program is built again to show why it fails.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::builder::Builder;
use super::compilation::{Compilation, Project};
use super::compiler::WARNINGS_FILE;
use super::detect::Detected;
use crate::base::units::Limits;
use crate::base::{parallel, sync, text};
use crate::program::languages::{Choice, Family, Language};
use crate::program::runnable::{Built, Program};
use crate::program::source::spec::{Role, Source};
use crate::program::source::tree::File;
use crate::program::toolchain;
use crate::runner::Command;

pub struct Toolchain {
    pub language: String,
    /// This is the compiler's path and version, or what is wrong and the cure.
    pub state: Result<(PathBuf, String), String>,
}

impl Builder<'_> {
    /// Builds and runs each language's sample in the sandbox, under the default limits.
    pub fn survey(&self) -> Result<Vec<Toolchain>> {
        let mut languages: Vec<&Language> = self.languages.iter().collect();
        languages.sort_by_key(|language| &language.name);
        parallel::map(self.runner.jobs(), &languages, |_, language| {
            let state = self.try_out(language).map_err(|error| format!("{error:#}"));
            Ok(Toolchain { language: language.name.clone(), state })
        })
    }

    fn try_out(&self, language: &Language) -> Result<(PathBuf, String)> {
        let Some(compilation) =
            self.sample(language)?.filter(|_| !language.traits.has_own_compiler)
        else {
            return self.identify(&self.compilation(Project::of_text(language, ""))?);
        };
        let identity = self.identify(&compilation)?;
        self.try_sample(compilation, "even a minimal program fails: ", "")?;
        Ok(identity)
    }

    /// Fails unless a sample builds and prints `ok`. `before` and `after` stand around a failure to build.
    fn try_sample(&self, sample: Compilation, before: &str, after: &str) -> Result<()> {
        let program = match self.finish(sample, String::new())? {
            Built::Ready(program) => program,
            Built::Failed(failure) => bail!("{before}{}{after}", failure.reason),
        };
        let limits = Limits::default();
        let (outcome, output) = self.run(program.command(limits.memory), &program.read)?;
        let said = String::from_utf8_lossy(&outcome.stderr_head);
        ensure!(
            outcome.succeeded() && output.trim_ascii() == b"ok",
            "even a minimal program {}: {}",
            outcome.describe(&limits),
            said.lines().next().unwrap_or("it did not print what it should")
        );
        Ok(())
    }

    fn identify(&self, compilation: &Compilation) -> Result<(PathBuf, String)> {
        let Some(tool) = compilation.compiler.as_ref().or(compilation.tools.first()) else {
            return Ok(Default::default());
        };
        let flag =
            compilation.project.language.traits.version_flag.as_deref().unwrap_or("--version");
        let command =
            Command { program: tool.path.clone(), args: vec![flag.into()], ..Command::default() };
        let (outcome, output) = self.run(command, &toolchain::read(&compilation.tools))?;
        let said = String::from_utf8_lossy(&[output, outcome.stderr_head].concat()).into_owned();
        let mut numbers = said
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .map(|number| number.trim_matches('.'));
        Ok((
            tool.path.clone(),
            numbers.find(|number| number.contains('.')).unwrap_or_default().to_owned(),
        ))
    }

    /// `failures` has what was said of each program in `language`, none of which ran to its end.
    /// Fails if the problem's commands say the same of a minimal program. That one fails is not
    /// enough, since the commands may need a function or a file that it lacks.
    pub fn check_commands(&self, language: &str, failures: &[String]) -> Result<()> {
        let language = self.languages.named(language);
        let Some(language) = language.filter(|language| language.has_own_commands) else {
            return Ok(());
        };
        let sample = Project::of_text(language, language.traits.sample.as_deref().unwrap_or(""));
        let said = match self.finish(self.compilation(sample)?, String::new())? {
            Built::Failed(failure) if failure.output.trim().is_empty() => failure.reason,
            Built::Failed(failure) => failure.output,
            Built::Ready(program) => {
                let limits = Limits::default();
                let (outcome, _) = self.run(program.command(limits.memory), &program.read)?;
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

/// `-Og` is the least at which gcc notices a variable that is set on only some paths.
const WARNINGS: &str = "-g1 -Og -pipe -Wno-error -Wuninitialized -Wmaybe-uninitialized \
    -Wreturn-type -Wformat -D_GLIBCXX_ASSERTIONS";
/// These are only the checks that explain failures, since each slows the compiler. A run goes on
/// after an overflow, which may be harmless.
const SANITIZERS: &str = "-fsanitize=address,bounds,null,return,vla-bound,integer-divide-by-zero,\
    signed-integer-overflow,shift-exponent \
    -fno-sanitize-recover=bounds,null,vla-bound,integer-divide-by-zero";
/// Fills unset variables with the byte 0xFE, so that their use shows in the output.
const PATTERN: &str = "-ftrivial-auto-var-init=pattern";
/// gold links the sanitizers in half the time.
const QUICK_LINK: &str = "-fuse-ld=gold -no-pie";
/// What is added to [`WARNINGS`]. The first with which the language's sample runs is used.
const CHOICES: [&[&str]; 5] =
    [&[SANITIZERS, PATTERN, QUICK_LINK], &[SANITIZERS, PATTERN], &[SANITIZERS], &[PATTERN], &[]];
const UNBUFFERED: &str = "#include <stdio.h>
#ifdef __cplusplus
#include <iostream>
static std::ostream &unbuffered_cout = (std::ios_base::Init(), std::cout << std::unitbuf);
#endif
__attribute__((constructor)) static void unbuffered(void) { setvbuf(stdout, 0, _IONBF, 0); }
";

/// A sanitizer names lines itself by reading every library's symbols, which can take a second.
fn addr2line() -> Option<PathBuf> {
    toolchain::in_system("addr2line").filter(|_| cfg!(target_os = "linux"))
}

fn with_checks(language: &Language, flags: &[&str]) -> Language {
    let mut language = language.clone();
    language.add_checks(&[&[WARNINGS], flags].concat(), addr2line().is_none());
    language
}

/// A Makefile may ignore `CFLAGS`, so the problem's own build command finds scripts in place of the
/// compilers. Each adds the checks and starts the real one.
fn intercept_compilers(project: &mut Project, flags: &[&str]) {
    const FOLDER: &str = ".minos-compilers";
    let script = format!(
        "#!/bin/sh\nPATH=${{PATH#*{FOLDER}:}}\nfor word; do\n  shift\n  \
         case $word in -w|-s|-static|-Werror*) ;; *) set -- \"$@\" \"$word\";; esac\ndone\n\
         exec \"${{0##*/}}\" \"$@\" {WARNINGS} {}\n",
        flags.join(" ")
    );
    for name in ["cc", "c++", "gcc", "g++", "clang", "clang++"] {
        if toolchain::in_system(name).is_some() {
            project.tree.insert(format!("{FOLDER}/{name}"), File::source(&script));
        }
    }
    let Language { compile, traits, .. } = &mut project.language;
    traits.needs.extend(compile.first().filter(|tool| !tool.contains('/')).cloned());
    let start = format!("export PATH=\"$PWD/{FOLDER}:$PATH\"; exec \"$@\"");
    compile.splice(..0, ["sh", "-c", &start, "sh"].map(String::from));
}

impl Builder<'_> {
    /// A C or C++ program built again with every check that works here. `unbuffered` makes it
    /// write its output at once, unless the problem's own command builds it.
    pub fn checked(&self, source: &Source, unbuffered: bool) -> Option<Program> {
        self.rebuilt(source, Role::Submission, |name| self.choice(name).flags, unbuffered)
    }

    /// A C or C++ program built again with the `flags` for its language's name.
    pub(super) fn rebuilt(
        &self,
        source: &Source,
        role: Role,
        flags: impl FnOnce(&str) -> Option<&'static [&'static str]>,
        unbuffered: bool,
    ) -> Option<Program> {
        let Ok(Detected::Project(mut project)) = self.detect(source, role) else { return None };
        let name = &project.language.name;
        self.languages.named(name).filter(|it| it.traits.family == Family::C)?;
        let flags = flags(name).filter(|_| !project.language.compile.is_empty())?;
        project.language = with_checks(&project.language, flags);
        if project.language.traits.family != Family::C {
            intercept_compilers(&mut project, flags);
        } else if unbuffered {
            let name = format!("minos-unbuffered.{}", project.language.extensions[0]);
            project.tree.insert(name.clone(), File::source(UNBUFFERED));
            project.sources.push(name);
        }
        match self.finish(self.compilation(*project).ok()?, source.name()).ok()? {
            Built::Ready(program) => Some(program),
            Built::Failed(_) => None,
        }
    }

    /// For each language that has sanitizers, why they cannot run here, if they cannot.
    pub fn sanitizers(&self) -> Vec<(String, Option<String>)> {
        let with = self.languages.iter().filter(|language| language.traits.family == Family::C);
        with.map(|it| (it.name.clone(), self.choice(&it.name).why_no_sanitizers)).collect()
    }

    pub(super) fn choice(&self, name: &str) -> Choice {
        // The lock is held throughout, so that many workers do not try the same at once.
        let mut known = sync::lock(&self.checks);
        let choose = || {
            let mut choice = Choice::default();
            for (language, flags) in self.languages.named(name).into_iter().cycle().zip(CHOICES) {
                match self.try_checks(&with_checks(language, flags)) {
                    Ok(()) => return Choice { flags: Some(flags), ..choice },
                    Err(error) if flags == [SANITIZERS] => {
                        choice.why_no_sanitizers = Some(format!("{error:#}"));
                    }
                    Err(_) => {}
                }
            }
            choice
        };
        known.entry(name.to_owned()).or_insert_with(choose).clone()
    }

    fn try_checks(&self, language: &Language) -> Result<()> {
        let Some(mut compilation) = self.sample(language)? else {
            bail!("it has no sample to try")
        };
        // A refusal is then the answer, and no sign of a broken compiler.
        compilation.project.language.traits.has_own_compiler = true;
        compilation.project.language.traits.retry.clear();
        let cure = "; install their runtimes (Debian and Ubuntu: they come with gcc; Fedora: dnf \
                    install libasan libubsan)";
        self.try_sample(compilation, "", cure).map_err(|why| anyhow!("with sanitizers, {why:#}"))
    }

    /// A sanitizer's stack as lines that name places, the innermost first.
    pub fn symbolized(&self, program: &Program, frames: &[&str]) -> String {
        // A frame names its executable and an address in that, like `(/folder/main+0x1a2b)`.
        let build = program.code.as_ref().map(|code| &code.build.files);
        let own = frames.iter().filter_map(|frame| {
            let (executable, address) =
                frame.split_once('(')?.1.split_once(')')?.0.rsplit_once('+')?;
            Path::new(executable).starts_with(build?).then_some((executable, address))
        });
        let (executables, addresses): (Vec<_>, Vec<_>) =
            own.map(|(it, at)| (it, at.into())).unzip();
        let Some(tool) = addr2line().filter(|_| !addresses.is_empty()) else {
            return frames.join("\n");
        };
        let args = [vec!["-i".into(), "-e".into(), executables[0].into()], addresses].concat();
        let ran = self.run(Command { program: tool, args, ..Command::default() }, &program.read);
        ran.map(|(_, lines)| String::from_utf8_lossy(&lines).into_owned()).unwrap_or_default()
    }
}

impl Program {
    /// What the compiler printed, for a build with checks.
    pub fn compiler_warnings(&self) -> String {
        let read = |files: &Path| std::fs::read_to_string(files.join(WARNINGS_FILE)).ok();
        self.code.as_ref().and_then(|code| read(&code.build.files)).unwrap_or_default()
    }
}

/// An optimiser removes an allocation that is never used, and with it the leak. Valgrind cannot run
/// a sanitizer's code, nor read the newest debugging format of every compiler.
const UNOPTIMISED: &str = "-O0 -fno-builtin -fno-sanitize=all -gdwarf-4";

impl Builder<'_> {
    /// Whether the program is in C or C++, or may be.
    pub fn manages_memory(&self, program: &Program) -> bool {
        let language = program.language.as_ref().and_then(|name| self.languages.named(name));
        language.is_none_or(|language| language.traits.family == Family::C)
    }

    /// The program built again without optimisation, or as it is if that cannot be done.
    pub fn unoptimised(&self, program: &Program) -> Program {
        let rebuilt = program.origin.as_deref().and_then(|(source, role)| {
            self.rebuilt(source, *role, |_| Some(&[UNOPTIMISED]), false)
        });
        rebuilt.unwrap_or_else(|| program.clone())
    }

    /// The program built again with sanitizers, if it can be built again.
    pub fn sanitized(&self, program: &Program) -> Result<Option<Program>> {
        let (Some((source, role)), Some(language)) = (program.origin.as_deref(), &program.language)
        else {
            return Ok(None);
        };
        let choice = self.choice(language);
        if let Some(why) = choice.why_no_sanitizers {
            bail!("`memcheck` needs the compiler's sanitizers, but {why}");
        }
        Ok(self.rebuilt(source, *role, |_| choice.flags, false))
    }

    /// The same command, run by `memcheck.sh`.
    pub fn under_valgrind(&self, program: &Program) -> Result<Program> {
        let valgrind = self.tools.find("valgrind").map_err(|_| {
            anyhow!(
                "`memcheck` needs Valgrind; install it (Debian and Ubuntu: apt install valgrind)"
            )
        })?;
        let mut program = program.clone();
        // How it fares there says nothing about the program that is judged.
        program.fingerprint += " under valgrind";
        program.read.extend(toolchain::read(std::slice::from_ref(&valgrind)));
        let launch = &mut program.launch;
        let script = ["-c", include_str!("memcheck.sh"), "sh"].map(OsString::from);
        let inner = launch.executable.replace("/bin/sh".into());
        launch
            .values
            .push(("memcheck", script.into_iter().chain([valgrind.path.into()]).collect()));
        launch.values.push(("checked", inner.into_iter().map(Into::into).collect()));
        launch.words.splice(..0, ["{memcheck}", "{stack_kib}", "{checked}"].map(String::from));
        (launch.arg0, launch.starts_warm) = (None, false);
        Ok(program)
    }
}
