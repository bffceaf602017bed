//! Input and output validators that speak the package format's protocol. Each of the setter's
//! programs is shipped with the shell commands that build and start it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::layout::{LONGEST_NAME, plain_name};
use super::{Draft, Version};
use crate::base::files::shown;
use crate::base::text::shell_word;
use crate::compare::{Mode, Rules};
use crate::input::format;
use crate::problem::{Checker, GROUP_PLACEHOLDER};
use crate::program::Source;
use crate::setter::export::{adapter, parts};

const VALIDATOR: &str = "validator";
/// The script's arguments are the group's name. A validator of minos may accept with 0 too.
const VALIDATE: &str = r#"group=$*
input=$(mktemp) || exit 1
trap 'rm -f "$input"' EXIT
cat >"$input"
for validator in $validators; do
    "$validator" <"$input"
    case $? in 0 | 42) ;; *) exit 43 ;; esac
done
exit 42
"#;

impl Draft<'_> {
    pub(super) fn input_validators(&mut self) -> Result<()> {
        let (roles, sources) = (&self.problem.roles, &self.problem.validators);
        let own = match (&roles.validator, &roles.format) {
            (Some(validator), _) => Some(("builtin.cpp", validator.as_cpp().to_string())),
            (None, declared) => {
                declared.as_ref().map(|it| ("format.cpp", format::cpp::validator(it)))
            }
        };
        if sources.is_empty() {
            match own {
                Some((name, code)) => {
                    self.out.put(&format!("input_validators/{name}"), code.as_bytes())?
                }
                None if self.is_for_domjudge() => {}
                None => self
                    .warn("a package must have an input validator; set `validator` in judge.toml"),
            }
            return Ok(());
        }
        // DOMjudge takes only one folder of validators, so one script runs them all.
        let (folder, args) =
            ("input_validators/validator1", &self.problem.settings.validator_args.for_all);
        let mut names = Vec::from_iter(
            (0..sources.len()).map(|index| format!("{VALIDATOR}{}", "_".repeat(index))),
        );
        let tools =
            sources.iter().zip(&names).map(|(source, name)| self.tool(source, folder, name, args));
        let mut tools = tools.collect::<Result<Vec<_>>>()?;
        if let Some((name, code)) = own {
            self.out.put(&format!("{folder}/{name}"), code.as_bytes())?;
            let function = "declared() { \"$here\"/declared $group; }\n".to_owned();
            tools.push(Tool {
                build: format!("c++ -O2 -std=gnu++17 -o declared {name}\n"),
                function,
            });
            names.push("declared".to_owned());
        }
        self.scripts(folder, &tools, &format!("validators='{}'\n{VALIDATE}", names.join(" ")))
    }

    /// Whether a program of the setter's gives the verdicts.
    pub(super) fn is_refereed(&self) -> bool {
        self.rules().is_none()
    }

    fn rules(&self) -> Option<Rules> {
        match self.problem.settings.checker {
            Checker::Compare(rules) if self.problem.settings.interactor.is_none() => Some(rules),
            _ => None,
        }
    }

    /// The default validator's arguments, for a comparison that it can make.
    pub(super) fn comparison_flags(&self) -> Vec<String> {
        let Some(rules) = self.rules().filter(|it| it.mode != Mode::Lines) else {
            return Vec::new();
        };
        let switches = [
            ("case_sensitive", !rules.ignore_case),
            ("space_change_sensitive", rules.mode == Mode::Exact || rules.space_sensitive),
        ];
        let mut flags: Vec<String> =
            switches.iter().filter(|(_, on)| *on).map(|(flag, _)| (*flag).to_owned()).collect();
        let tolerances = match (rules.absolute_tolerance, rules.relative_tolerance) {
            (absolute, relative) if absolute == relative => vec![("float_tolerance", absolute)],
            (absolute, relative) => {
                vec![("float_absolute_tolerance", absolute), ("float_relative_tolerance", relative)]
            }
        };
        for (flag, error) in tolerances {
            flags.extend(
                error.into_iter().flat_map(|error| [flag.to_owned(), format!("{error:e}")]),
            );
        }
        flags
    }

    /// DOMjudge knows only `custom` and one word after it, and reads a score file without `score`.
    pub(super) fn legacy_validation(&self) -> String {
        let mut words = match self.rules() {
            Some(rules) if rules.mode != Mode::Lines => vec!["default"],
            _ => vec!["custom"],
        };
        let settings = &self.problem.settings;
        let passes = (settings.passes() > 1).then_some("multi-pass");
        words.extend(settings.interactor.as_ref().map(|_| "interactive").or(passes));
        words.extend((self.partial_points && !self.is_for_domjudge()).then_some("score"));
        words.join(" ")
    }

    pub(super) fn output_validator(&self) -> Result<()> {
        let folder = if self.version == Version::Legacy {
            "output_validators/validator"
        } else {
            "output_validator"
        };
        match self.rules() {
            // The default validator would accept the right tokens on the wrong lines.
            Some(rules) if rules.mode == Mode::Lines => {
                let code = adapter::comparison(&rules, true);
                self.out.put(&format!("{folder}/lines.c"), code.as_bytes())
            }
            Some(_) => Ok(()),
            None => self.adapter(folder),
        }
    }

    fn adapter(&self, folder: &str) -> Result<()> {
        let mut tools = Vec::new();
        let (settings, in_answers) = (&self.problem.settings, self.has_arguments_in_answers());
        let loses_scores = self.scored && !self.partial_points && self.version == Version::Legacy;
        let body = adapter::script(settings, loses_scores, in_answers, |referee, role| {
            self.tool(&referee.source, folder, role, &referee.args).map(|tool| tools.push(tool))
        })?;
        self.scripts(folder, &tools, &body)
    }

    fn scripts(&self, folder: &str, tools: &[Tool], body: &str) -> Result<()> {
        let builds: String = tools.iter().map(|tool| tool.build.as_str()).collect();
        let functions: String = tools.iter().map(|tool| tool.function.as_str()).collect();
        let build = format!("#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n{builds}");
        // An interactor must outlive a submission that stops reading, to give its verdict.
        let run = format!("#!/bin/sh\ntrap '' PIPE\nhere=$(dirname \"$0\")\n{functions}{body}");
        self.out.create(&format!("{folder}/build"), build.as_bytes(), true)?;
        self.out.create(&format!("{folder}/run"), run.as_bytes(), true)
    }
}

/// Each language with its build command, if it has one, and the command that starts `{main}`.
const COMMANDS: [(&str, &str, &str); 8] = [
    ("c", "cc -O2 -I. -o program {sources} -lm", "{folder}/program"),
    (
        "cpp",
        "c++ -O2 -std=gnu++17 -I. -o program {sources} ||\n    c++ -O2 -std=gnu++20 -I. -o program {sources}",
        "{folder}/program",
    ),
    ("rust", "rustc -O --edition 2021 -o program {main}", "{folder}/program"),
    ("go", "go build -o program {sources}", "{folder}/program"),
    ("python", "", "python3 {folder}/{main}"),
    ("javascript", "", "node {folder}/{main}"),
    ("java", "", "java {folder}/{main}"),
    ("shell", "", "bash {folder}/{main}"),
];

pub struct Tool {
    /// Lines for a `build` script that runs in the validator's folder.
    pub build: String,
    /// A shell function, named after the tool's role, for a script that has set `$here`.
    pub function: String,
}

impl Draft<'_> {
    /// Copies the program's files into `folder`. BAPCtools takes no nested folder, so they get flat
    /// names there, and the build puts them back under `role/`. `args` follow the function's own.
    pub(super) fn tool(
        &self,
        source: &Source,
        folder: &str,
        role: &str,
        args: &[String],
    ) -> Result<Tool> {
        let Source::Path { path, .. } = source else {
            bail!(
                "the {role} `{}` is a command, which a package cannot hold; name its source file in judge.toml",
                source.name()
            )
        };
        let mut build = String::new();
        for (file, name) in parts::program_files(self.judge, source, self.cases)? {
            let flat = |copy: usize| plain_name(&format!("{role}{}-{name}", "_".repeat(copy)));
            let is_free = |flat: &String| !self.out.has(&format!("{folder}/{flat}"));
            let flat = (0..LONGEST_NAME).map(flat).find(is_free).context("too many like names")?;
            self.out.copy(&file, &format!("{folder}/{flat}"), false)?;
            let place = format!("{role}/{name}");
            let above = place.rsplit_once('/').map_or(role, |(above, _)| above);
            build +=
                &format!("mkdir -p {}\ncp -f {flat} {}\n", shell_word(above), shell_word(&place));
        }
        let (compile, start) = self.commands(path, role)?;
        if !compile.is_empty() {
            build += &format!("cd {role}\n{compile}\ncd ..\n");
        }
        let start = start.replace("{folder}", &format!("\"$here\"/{role}"));
        let word = |arg: &String| match role.starts_with(VALIDATOR) {
            true => self.validator_word(arg, folder),
            false => Ok(shell_word(arg)),
        };
        let args: String =
            args.iter().map(|arg| Ok(format!(" {}", word(arg)?))).collect::<Result<_>>()?;
        Ok(Tool { build, function: format!("{role}() {{ {start} \"$@\"{args}; }}\n") })
    }

    /// An argument for a script that has set `$group`. A file that it names is copied into `folder`.
    fn validator_word(&self, arg: &str, folder: &str) -> Result<String> {
        let (option, name) = arg.split_at(arg.rfind('=').map_or(0, |at| at + 1));
        let quoted = |text: &str| if text.is_empty() { String::new() } else { shell_word(text) };
        let with_group = |text: &str| {
            text.split(GROUP_PLACEHOLDER).map(quoted).collect::<Vec<_>>().join("\"$group\"")
        };
        let groups = self.problem.groups.iter().map(|group| group.name.as_str());
        let mut names: Vec<_> =
            groups.chain([""]).map(|it| name.replace(GROUP_PLACEHOLDER, it)).collect();
        names.retain(|name| self.problem.root.join(name).is_file());
        if names.is_empty() {
            return Ok(if arg.is_empty() { shell_word(arg) } else { with_group(arg) });
        }
        let flat = |name: &str| format!("data-{}", name.replace('/', "-"));
        for name in names {
            let copy = format!("{folder}/{}", flat(&name));
            if !self.out.has(&copy) {
                self.out.copy(&self.problem.root.join(name), &copy, true)?;
            }
        }
        Ok(format!("{}\"$here\"/{}", with_group(option), with_group(&flat(name))))
    }

    fn commands(&self, path: &Path, role: &str) -> Result<(String, String)> {
        if path.join("build").is_file() {
            return Ok((
                "chmod +x build\n./build\nchmod +x run".to_owned(),
                "{folder}/run".to_owned(),
            ));
        } else if path.join("run").is_file() {
            return Ok(("chmod +x run".to_owned(), "{folder}/run".to_owned()));
        }
        let mut files: Vec<PathBuf> = match path.is_dir() {
            true => path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?,
            false => vec![path.to_owned()],
        };
        let language_of = |file: &PathBuf| self.problem.languages.of_file(file);
        files.retain(|file| language_of(file).is_some());
        files.sort();
        let is_main = |file: &&PathBuf| {
            file.file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
        };
        let main = files.iter().find(is_main).or(files.first());
        let commands = main.and_then(|main| {
            Some((main, COMMANDS.iter().find(|row| Some(row.0) == language_of(main))?))
        });
        let Some((main, (_, build, start))) = commands else {
            bail!(
                "cannot tell how another system would build the {role} {}; make it a folder with `build` and `run` scripts",
                shown(path)
            )
        };
        ensure!(
            files.len() == 1 || is_main(&main) || build.contains("{sources}"),
            "cannot tell which file starts the {role} {}; call that one main",
            shown(path)
        );
        let word = |file: &PathBuf| {
            shell_word(&format!("./{}", file.file_name().unwrap_or_default().display()))
        };
        let sources: Vec<String> =
            files.iter().filter(|file| language_of(file) == language_of(main)).map(word).collect();
        let fill = |command: &str| {
            command.replace("{sources}", &sources.join(" ")).replace("{main}", &word(main))
        };
        Ok((fill(build), fill(start)))
    }
}
