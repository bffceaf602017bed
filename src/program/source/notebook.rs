//! Jupyter notebooks.
//!
//! A notebook is first the script `NAME.py` that its code cells make, so that all which looks at
//! source treats it as Python. The script's last line is a comment that carries the notebook. Only
//! for the build does it become a script that runs the cells through `notebook.py`.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::lexer::{self, Syntax};
use super::tree::{File, Tree, Unusable};
use crate::base::text::paths::{folder_of, has_extension, stem_of};
use crate::base::text::pattern::regex;

regex! {
    /// A magic, a shell command or a request for help, any of which only IPython understands.
    MAGIC = r"^\s*([%!?]|[\w., ]+=\s*[%!]|[\w.]+\?\??\s*$|get_ipython\(\)|pip3? install )"
}
regex! {
    /// A magic that changes nothing which is judged, and so needs no IPython.
    IDLE = r"^\s*([%!]?\s*(\S+ -m )?(pip3?|conda) |%(matplotlib|config|autoreload)\b|%(re)?load_ext autoreload|\?|[\w.]+\?)"
}
regex!(TIMED = r"^(\s*)%time\s+(\S.*)");
/// The cell magics whose cell is still Python.
const WRAPPERS: [&str; 4] = ["time", "timeit", "capture", "prun"];
const CARRIED: &str = "\n#minos-notebook ";

pub fn is_notebook(name: &str) -> bool {
    has_extension(Path::new(name), &["ipynb"])
}

/// Puts `NAME.py` in the place of each notebook. Where a script of that name is there already, it
/// stays unless `prefers_notebooks`. Returns the notebooks whose code is not their script's.
pub fn convert(tree: &mut Tree, prefers_notebooks: bool) -> Result<Vec<String>, Unusable> {
    let notebooks: Vec<String> = tree.keys().filter(|name| is_notebook(name)).cloned().collect();
    let tokens = |code: &str| lexer::spaced(&without_magics(code), Syntax::Script);
    let mut rivals = Vec::new();
    for name in notebooks {
        let file = tree.remove(&name);
        match file.as_ref().and_then(|file| Some((notebook_code(file.text())?, file.text()))) {
            Some((code, json)) => {
                let script = tree.get(&script_name(&name)).map(|script| tokens(script.text()));
                let is_rival = script.is_some_and(|script| script != tokens(&code));
                if !is_rival || prefers_notebooks {
                    // A line break in JSON lies outside every string.
                    let json = json.replace(['\n', '\r'], " ");
                    tree.insert(script_name(&name), File::source(code + CARRIED + &json));
                }
                rivals.extend(is_rival.then_some(name));
            }
            None if tree.keys().any(|other| other.ends_with(".py") || is_notebook(other)) => {}
            None => {
                let cure = "save it from Jupyter again, or send the code as a .py file";
                return Err(Unusable(format!("{name} is damaged or is no notebook; {cure}")));
            }
        }
    }
    Ok(rivals)
}

/// The name under which a file is built, which differs only for a notebook.
pub fn script_name(name: &str) -> String {
    match is_notebook(name) {
        true => format!("{}{}.py", folder_of(name), stem_of(name)),
        false => name.to_owned(),
    }
}

/// Returns the Python that the code cells make, or `None` for what is no notebook.
pub fn notebook_code(json: &str) -> Option<String> {
    Some(cells(json)?.iter().map(|cell| without_magics(cell)).collect())
}

fn cells(json: &str) -> Option<Vec<String>> {
    let notebook: Value = serde_json::from_str(json).ok()?;
    let cells = notebook["cells"].as_array()?.iter().filter(|cell| cell["cell_type"] == "code");
    let source = |cell: &Value| match &cell["source"] {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        text => text.as_str().unwrap_or_default().to_owned(),
    };
    Some(cells.map(|cell| source(cell).replace("\r\n", "\n")).collect())
}

/// Makes each script that carries a notebook run its cells, and puts the notebook beside it for the
/// tests that open it. Returns whether a cell needs IPython.
pub fn make_runnable(tree: &mut Tree) -> bool {
    let (mut made, mut needs_ipython) = (Tree::new(), false);
    for (name, file) in tree.iter().filter(|(name, _)| name.ends_with(".py")) {
        let Some((_, json)) = file.text().rsplit_once(CARRIED) else { continue };
        let Some(cells) = cells(json) else { continue };
        let (mut line, mut listed) = (0, String::new());
        for cell in cells {
            let python = without_magics(&cell);
            let is_active = |start: &usize| !IDLE.is_match(&cell[*start..]);
            let is_needed = magic_lines(&cell).iter().any(is_active) || cell.contains("IPython");
            let (cell, text) = (Value::from(cell), Value::from(&*python));
            listed += &format!("({line}, {cell}, {text}, {}), ", u8::from(is_needed));
            line += python.matches('\n').count();
            needs_ipython |= is_needed;
        }
        let kernel = Value::from(include_str!("notebook.py"));
        let script = format!(
            "(lambda own: exec(compile({kernel}, '<kernel>', 'exec'), own) or own['run'])({{}})\
             (globals(), [{listed}])\n"
        );
        made.insert(name.clone(), File::source(script));
        made.insert(notebook_name(name), File::source(json));
    }
    tree.extend(made);
    needs_ipython
}

/// The notebook that a script may stand for.
pub fn notebook_name(script: &str) -> String {
    format!("{}{}.ipynb", folder_of(script), stem_of(script))
}

fn without_magics(cell: &str) -> String {
    let magic =
        cell.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    let writes_python = magic.is_some_and(|magic| magic.ends_with("file"))
        && cell.trim_start().lines().next().is_some_and(|line| line.trim_end().ends_with(".py"));
    if magic.is_some_and(|magic| !WRAPPERS.contains(&magic)) && !writes_python {
        return String::new();
    }
    let (magics, mut offset, mut code) = (magic_lines(cell), 0, String::new());
    for line in cell.split('\n') {
        let indent = &line[..line.len() - line.trim_start().len()];
        if !magics.contains(&offset) {
            code += line;
        } else if TIMED.is_match(line) {
            code += &TIMED.replace(line, "$1$2");
        } else if !indent.is_empty() {
            code += &format!("{indent}pass");
        }
        code.push('\n');
        offset += line.len() + 1;
    }
    code
}

/// Where the lines with a magic start. A `%` that continues a statement is an operator.
fn magic_lines(cell: &str) -> HashSet<usize> {
    let (mut found, mut depth, mut last_end, mut magic_end) = (HashSet::new(), 0usize, 0, 0);
    for token in lexer::tokens(cell, Syntax::Script) {
        let gap = &cell[last_end..token.range.start];
        let line_start =
            gap.rfind('\n').map(|at| last_end + at + 1).or((last_end == 0).then_some(0));
        last_end = token.range.end;
        if let Some(start) = line_start.filter(|&at| depth == 0 && !cell[..at].ends_with("\\\n")) {
            let line = cell[start..].lines().next().unwrap_or_default();
            if MAGIC.is_match(line) {
                found.insert(start);
                magic_end = start + line.len();
            }
        }
        match &cell[token.range.clone()] {
            _ if token.range.start < magic_end => {}
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn magics_go_and_operators_stay() {
        for (cell, code) in [
            ("%matplotlib inline\n!echo :(\nx = 1", "\n\nx = 1\n"),
            ("if x:\n    !ls\nfiles = !ls\nlen?", "if x:\n    pass\n\n\n"),
            ("x = (7\n% 4\n!= 3)", "x = (7\n% 4\n!= 3)\n"),
            ("s = '''\n%d\n'''", "s = '''\n%d\n'''\n"),
            ("%%time\n%time y = f(2)", "\ny = f(2)\n"),
            ("%%bash\nls -l", ""),
        ] {
            assert_eq!(without_magics(cell), code);
        }
    }
}
