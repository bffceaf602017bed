//! The checker or manager. CMS takes one executable and builds nothing, so what is compiled is linked
//! statically here, and a program of another protocol is packed into a script with its adapter.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::draft::Draft;
use crate::base::files;
use crate::base::text::shell_word;
use crate::base::units::{MIB, format_size};
use crate::compare::Rules;
use crate::problem::{Checker, Protocol, Referee};
use crate::program::{Built, File, Program, Source, Tree};
use crate::setter::export::staging::{answer_of, input_of, open};
use crate::setter::export::{adapter, parts};

const WRAPPER: &str = include_str!("wrapper.sh");
/// The script is read whole for each test, which bounds the files and answers that it can hold.
const LARGEST_PACKED: u64 = 32 * MIB;
const COMPILED: [&str; 6] = ["c", "cpp", "go", "haskell", "pascal", "rust"];
const INTERPRETERS: [(&str, &str); 4] =
    [("javascript", "node"), ("python", "python3"), ("ruby", "ruby"), ("shell", "bash")];

impl Draft<'_> {
    /// Unless `takes_shares`, a partial score makes the checker fail, which CMS reports to its admins.
    pub(super) fn referee(&self, takes_shares: bool) -> Result<()> {
        let settings = self.settings;
        let role = if settings.interactor.is_some() { "manager" } else { "checker" };
        let referees = Vec::from_iter(settings.referees());
        let is_native = |it: &Referee| {
            it.protocol == Protocol::Cms
                && (role == "manager"
                    || it.args.is_empty() && settings.max_score.unwrap_or(1.0) == 1.0)
        };
        let executable = match (&referees[..], &settings.checker) {
            ([], Checker::Compare(rules)) => return self.comparison(rules),
            ([only], _)
                if is_native(only)
                    && self.interpreter(&only.source).is_none()
                    && self.data_files(&only.source)?.is_empty() =>
            {
                files::read(&self.compiled(&only.source)?, 8 * LARGEST_PACKED)?
            }
            ([only], _) if is_native(only) && role == "manager" => {
                let mut script = Script::default();
                self.pack(&mut script, &Referee { args: Vec::new(), ..(*only).clone() }, role)?;
                script.finish("manager \"$@\"\n")
            }
            _ => {
                let mut script = Script::default();
                let pack = |referee: &Referee, role: &str| self.pack(&mut script, referee, role);
                let adapter = adapter::script(settings, !takes_shares, false, pack)?;
                if role == "manager" {
                    self.pack_answers(&mut script)?;
                }
                script.finish(&format!("role={role}\nadapter() (\n{adapter})\n{WRAPPER}"))
            }
        };
        self.folder.create(&format!("check/{role}"), &executable[..], true)
    }

    /// CMS's own comparison is none of the built-in ones, so each of those is a checker there.
    fn comparison(&self, rules: &Rules) -> Result<()> {
        if *rules == (Rules { ignore_spacing: true, ..Rules::default() }) {
            return Ok(());
        }
        let code = adapter::comparison(rules, false);
        self.folder.put("check/checker.c", code.as_bytes())?;
        let tree = Tree::from([("checker.c".to_owned(), File::source(code))]);
        let built =
            self.compiled(&Source::path("checker.c").with_files(tree, Default::default()))?;
        self.folder.create("check/checker", files::open(&built)?, true)
    }

    fn interpreter(&self, source: &Source) -> Option<&'static str> {
        let language = self.judge.tool(source).ok()?.language.clone()?;
        let language = if language == "pypy" { "python" } else { &language };
        INTERPRETERS.iter().find(|it| it.0 == language).map(|it| it.1)
    }

    /// The path of an executable that needs no library of this machine's.
    fn compiled(&self, source: &Source) -> Result<PathBuf> {
        let name = source.name();
        let Source::Path { path, build } = source else {
            bail!(
                "`{name}` is a command, which CMS cannot hold; name its source file in judge.toml"
            )
        };
        let language = match self.judge.problem.languages.of_file(path) {
            Some(language) if build.files.is_some() => Some(language.to_owned()),
            _ => self.judge.tool(source)?.language.clone(),
        };
        let source = match language.as_deref() {
            None if path.is_file() => return Ok(path.clone()),
            Some("c" | "cpp") => {
                source.clone().with_flags(&["-static", "-s"].map(String::from), false)
            }
            Some(language) if COMPILED.contains(&language) => source.clone(),
            _ => bail!(
                "CMS takes a checker or manager as one executable, which {name} cannot become; write \
                 it in C, C++, Python or another language that is compiled to one or needs no build"
            ),
        };
        let program = self.judge.tool(&source).context("CMS needs it linked statically")?;
        Ok(program.command(0).program)
    }

    /// A program's files. The data that its source names counts too, since it may open one only for an
    /// output that no run here has had.
    fn files_of(&self, source: &Source) -> Result<BTreeSet<(PathBuf, String)>> {
        let problem = self.judge.problem;
        let mut all = BTreeSet::from_iter(parts::program_files(self.judge, source, self.cases)?);
        let own = problem.files_of(source).into_iter().flat_map(|path| path.canonicalize());
        let folder = own.map(|path| path.with_file_name("")).next().unwrap_or_default();
        for path in parts::data_named(problem, source) {
            let name = path.strip_prefix(&folder).map(|it| it.display().to_string());
            all.extend(name.map(|name| (path.clone(), name)));
        }
        Ok(all)
    }

    /// The files that a compiled program needs when it runs.
    fn data_files(&self, source: &Source) -> Result<BTreeSet<(PathBuf, String)>> {
        let (problem, mut own) = (self.judge.problem, self.files_of(source)?);
        let itself = problem.files_of(source);
        own.retain(|(path, _)| !problem.languages.is_source(path) && !itself.contains(path));
        Ok(own)
    }

    /// Adds a program's files to the script, and a function called `role` that starts it.
    fn pack(&self, script: &mut Script, referee: &Referee, role: &str) -> Result<()> {
        let source = &referee.source;
        let (own, start) = match self.interpreter(source) {
            Some(interpreter) => {
                let built = Built::Ready(Program::clone(&*self.judge.tool(source)?));
                let entry = shell_word(built.entry().map_or("", |entry| &entry.file));
                let own = self.files_of(source)?;
                (own, format!("{interpreter} \"$here\"/{role}/{entry}"))
            }
            None => {
                let mut own = self.data_files(source)?;
                own.insert((self.compiled(source)?, ".program".to_owned()));
                (own, format!("\"$here\"/{role}/.program"))
            }
        };
        for (path, name) in own {
            let is_code = self.judge.problem.languages.is_source(&path);
            let unpack = script.embed(&read(open(&path, !is_code)?)?, &format!("{role}/{name}"))?;
            script.text += &unpack;
        }
        let args: String = referee.args.iter().map(|arg| format!(" {}", shell_word(arg))).collect();
        // A program finds its own files by their relative names, but CMS's own manager its input.
        let enter =
            if role == "manager" { String::new() } else { format!("cd \"$here\"/{role} && ") };
        script.text += &format!("{role}() ({enter}exec {start} \"$@\"{args})\n");
        Ok(())
    }

    /// CMS gives a manager no answer file, so the script finds the answer by the input's digest.
    fn pack_answers(&self, script: &mut Script) -> Result<()> {
        let mut answers = BTreeMap::new();
        for case in self.cases.iter().filter(|case| case.answer.is_some()) {
            let (input, answer) = (read(input_of(case)?)?, read(answer_of(case)?)?);
            let known =
                answers.entry(format!("{:x}", Sha256::digest(input))).or_insert(answer.clone());
            ensure!(
                *known == answer,
                "the case {} has the input of another and not its answer, and CMS gives a manager only \
                 the input; make them differ",
                case.id
            );
        }
        answers.retain(|_, answer| !answer.is_empty());
        if !answers.is_empty() {
            script.text += "case $(sha256sum <input.txt) in\n";
            for (digest, answer) in answers {
                let unpack = script.embed(&answer, "answer")?;
                script.text += &format!("{digest}*)\n{unpack};;\n");
            }
            script.text += "esac\n";
        }
        Ok(())
    }
}

fn read(file: impl Read) -> Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), 8 * LARGEST_PACKED);
    let length = file.take(most + 1).read_to_end(&mut bytes)? as u64;
    ensure!(length <= most, "a referee's file passes {}; make it smaller", format_size(most));
    Ok(bytes)
}

/// A shell script that unpacks its files into the folder `$here`.
#[derive(Default)]
struct Script {
    text: String,
    packed: u64,
}

impl Script {
    /// Returns the commands that write the file `name`.
    fn embed(&mut self, bytes: &[u8], name: &str) -> Result<String> {
        let mut zipped = GzEncoder::new(Vec::new(), Compression::default());
        zipped.write_all(bytes)?;
        let zipped = zipped.finish()?;
        self.packed += zipped.len() as u64;
        ensure!(
            self.packed <= LARGEST_PACKED,
            "the files of the checker or interactor, with any answers that an interactor needs, pass \
             the limit of {} when compressed; make them smaller",
            format_size(LARGEST_PACKED)
        );
        let lines: String = zipped.chunks(57).map(|chunk| STANDARD.encode(chunk) + "\n").collect();
        Ok(format!("unpack {} <<'.'\n{lines}.\n", shell_word(name)))
    }

    fn finish(self, body: &str) -> Vec<u8> {
        const START: &str = r#"#!/bin/sh
# minos wrote this file. It unpacks the problem's own programs, and runs them as CMS expects.
# CMS lets a manager write only in /dev/shm.
here=$(mktemp -d 2>/dev/null || mktemp -d /dev/shm/referee.XXXXXX) || exit 1
trap 'rm -rf "$here"' EXIT
unpack() {
    mkdir -p "$(dirname "$here/$1")" && base64 -d | gzip -d >"$here/$1" && chmod +x "$here/$1" || exit 1
}
"#;
        [START, &self.text, body].concat().into_bytes()
    }
}
