//! The code that a package adds to each submission: the driver, and what gives it named files.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::layout::plain_name;
use super::{Draft, Version};
use crate::program::{Driver, File, Tree};

const IN_C: &str = include_str!("programs/named_files.c");
const IN_PYTHON: &str = include_str!("programs/named_files.py");
/// The languages whose submissions get named files.
const WITH_FILES: [&str; 3] = ["c", "cpp", "python"];
/// What a Python solution is called beside the script that starts it.
pub const PYTHON_SOLUTION: &str = "solution.py";

impl Draft<'_> {
    pub(super) fn has_named_files(&self) -> bool {
        self.named_files.iter().any(|name| !name.is_empty())
    }

    /// Whether a solution that uses the problem's files can run in the package.
    pub(super) fn can_hold(&self, language: &str) -> bool {
        !self.has_named_files() || WITH_FILES.contains(&language) || language == "pypy"
    }

    pub(super) fn includes(&mut self) -> Result<()> {
        self.read_named_files()?;
        self.drivers = self.problem.assignment.drivers(&self.problem.languages)?;
        let mut included: Vec<(&str, Tree)> = Vec::new();
        for driver in &self.drivers {
            included.push((&driver.language, self.started_by_name(driver)?));
        }
        if self.has_named_files() {
            let has_no_driver = |name: &&str| self.drivers.iter().all(|it| it.language != *name);
            let others = WITH_FILES.into_iter().filter(has_no_driver);
            included.extend(others.map(|language| (language, Tree::new())));
            included.iter_mut().for_each(|(language, files)| self.add_named_files(language, files));
        }
        for (language, files) in included {
            let folder = format!("include/{}", super::language_code(language));
            self.put_tree(&folder, &files)?;
        }
        let wanted: Vec<String> = self.drivers.iter().flat_map(|it| it.wanted.clone()).collect();
        if !wanted.is_empty() {
            let names = wanted.join(" or ");
            self.warn(format!(
                "another system does not rename a submission, so it must be sent as {names}"
            ));
        }
        Ok(())
    }

    pub(super) fn put_tree(&self, folder: &str, files: &Tree) -> Result<()> {
        files
            .iter()
            .try_for_each(|(name, file)| self.out.put(&format!("{folder}/{name}"), &file.bytes[..]))
    }

    fn read_named_files(&mut self) -> Result<()> {
        let settings = &self.cases[0].settings;
        self.named_files = [&settings.invocation.input_file, &settings.expected.output_file]
            .map(|name| name.as_deref().unwrap_or(Path::new("")).display().to_string());
        if let Some(name) = self.named_files.iter().find(|name| plain_name(name) != **name) {
            bail!(
                "a package cannot name the file {name}; use only letters, digits, `_`, `.` and `-`"
            );
        }
        if self.has_named_files() {
            ensure!(
                self.problem.settings.interactor.is_none(),
                "a package's interactor talks over the standard streams; remove `input_file` and `output_file`"
            );
            self.warn(
                "a package has only the standard streams, so code in include/ gives C, C++ and \
                 Python their named files; the other system must let submissions write files, and \
                 other languages must use the streams",
            );
        }
        Ok(())
    }

    /// The name by which another system knows the script to start.
    fn main_file(&self, extension: &str) -> String {
        let is_module = extension == "py" && self.version == Version::Stable;
        format!("{}.{extension}", if is_module { "__main__" } else { "main" })
    }

    /// The driver's files, with its entry point where another system looks for it.
    fn started_by_name(&self, driver: &Driver) -> Result<Tree> {
        let (mut files, languages) = (driver.files.clone(), &self.problem.languages);
        let Some(start) = &driver.start else { return Ok(files) };
        let path = PathBuf::from(start);
        match driver.language.as_str() {
            "c" | "cpp" => {
                if let Some(source) = driver.wanted.iter().find(|it| languages.is_source(it)) {
                    bail!(
                        "the driver {start} includes {source}, which another system would compile \
                         a second time; declare the functions in the driver or a header instead"
                    );
                }
            }
            "go" | "csharp" => {}
            "java" => {
                let class = path.with_extension("").display().to_string().replace('/', ".");
                let main = format!(
                    "public class Main {{\n    public static void main(String[] args) throws \
                     Throwable {{\n        {class}.main(args);\n    }}\n}}\n"
                );
                files.entry("Main.java".to_owned()).or_insert(File::source(main));
            }
            _ => {
                let main = self.main_file(&path.extension().unwrap_or_default().to_string_lossy());
                let entry = files.remove(start);
                files.extend(entry.map(|entry| (main, entry)));
            }
        }
        Ok(files)
    }

    fn add_named_files(&self, language: &str, files: &mut Tree) {
        let [input, output] = self.named_files.each_ref().map(|name| json!(name));
        if language == "python" {
            let (main, renamed) = (self.main_file("py"), "driver_main.py");
            let entry = files.remove(&main).map(|entry| files.insert(renamed.to_owned(), entry));
            let entry = json!(entry.map_or("", |_| renamed));
            files.insert(
                main,
                File::source(format!("{IN_PYTHON}\n\nstart({input}, {output}, {entry})\n")),
            );
        } else if WITH_FILES.contains(&language) {
            let code = format!("#define INPUT_FILE {input}\n#define OUTPUT_FILE {output}\n{IN_C}");
            files.insert(format!("named_files.{language}"), File::source(code));
        }
    }
}
