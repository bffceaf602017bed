//! `minos export statement`, and what `minos verify` says of a statement.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::{INTERACTOR, PIXEL, add_problem, bytes, export, problem};
use crate::support::{Folder, have};

const SUBTASKS: &str =
    "input_format = 'n in 1..1e9'\nlimits = { time = '1.5s', memory = '1100MiB' }
    group = [
        { name = 'small', points = 30, bounds = { n = '1..2e5' } },
        { name = 'large', points = 70, hidden = true, requires = ['small'], limits.time = '4s' },
    ]";

/// The body of the page, which must be well-formed XML.
fn page(folder: &Folder, flags: &str) -> String {
    export(folder, format!("statement --out page.html {flags}").trim()).exits(0);
    let page = folder.read("page.html");
    std::fs::remove_file(folder.path("page.html")).unwrap();
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(&page, options).unwrap();
    page.split_once("<body>").unwrap().1.to_owned()
}

#[track_caller]
fn holds_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part} in {rest}")).1
    });
}

fn pdf_text(folder: &Folder, name: &str) -> String {
    let printed = Command::new("pdftotext").arg("-layout").arg(folder.path(name)).arg("-").output();
    String::from_utf8(printed.unwrap().stdout).unwrap()
}

#[test]
fn the_limits_subtasks_and_samples_come_from_the_problem() {
    let keys = format!("author = ['Ann', 'Bo']\nsource = 'Finals'\nlicense = 'cc0'\n{SUBTASKS}");
    let folder = problem(
        &keys,
        "# Echo\n\nPrint ($x^2$). ![A dot](a%20dot.png){width=4cm}\n\n## Notes\n\nEasy.\n",
    );
    folder
        .write("a dot.png", PIXEL)
        .case("sample/2", "7\r\n", "<7>\r\n")
        .case("large/2", "4242\n", "4242\n");
    let page = page(&folder, "");
    holds_in_order(
        &page,
        &[
            "<h1>Echo</h1>",
            "Time limit: 1.5–4 s",
            "Memory limit: 1100 MiB",
            "formula\">(<math><msup><mi>x</mi><mn>2</mn></msup></math>).</span>",
            "<img src=\"data:image/png;base64,iVBOR",
            "alt=\"A dot\" style=\"width: 25%\"",
            "<h2>Scoring</h2>",
            "small",
            ">30<",
            "<mn>5</mn>",
            "large",
            ">70<",
            "Time limit: 4 s. Requires: small",
            "<h2>Samples</h2>",
            "Sample input 1",
            "<code>1\n</code>",
            "Sample output 2",
            "<code>&lt;7&gt;\n</code>",
            "<h2>Notes</h2>",
            "Ann, Bo · Finals · cc0",
        ],
    );
    assert!(!page.contains("4242"));
}

#[test]
fn marks_place_the_samples_and_one_written_out_is_not_repeated() {
    let folder = problem(
        SUBTASKS,
        "{{subtasks}}\n\nFirst:\n\n{{nextsample}}\n\nThen[^a].\n\n[^a]: A note.\n",
    );
    folder.case("sample/2", "7\n", "7\n");
    holds_in_order(
        &page(&folder, ""),
        &["<table>", "First:", "input 1", "Then", "input 2", "A note."],
    );
    folder.write("statement.md", "## Example\n\n```\n7\n```\n");
    let page = page(&folder, "");
    assert_eq!((page.matches("<code>7\n").count(), page.matches("<code>1\n").count()), (1, 2));
}

#[test]
fn a_translation_has_its_own_title_and_words() {
    let folder = problem("name = 'Echo'", "Say it.\n");
    folder
        .write("statement.sv.md", "\u{feff}# Eko\r\n\r\nSäg det.\r\n")
        .write("statement.old.md", "![](gone.png)");
    holds_in_order(
        &page(&folder, "--lang sv"),
        &["lang=\"sv\"", "<h1>Eko</h1>", "Tidsgräns", "Säg det.", "Exempel"],
    );
    holds_in_order(&page(&folder, ""), &["<h1>Echo</h1>", "Say it."]);
    export(&folder, "statement --out x.html --lang de")
        .exits(2)
        .says("statement.de.md, or choose from en, sv");
    export(&folder, "statement --out x.txt").exits(2).says(".html or .pdf");
    export(&folder, "students --out handout").exits(0);
    assert!(
        folder.path("handout/statement.sv.md").exists()
            && !folder.path("handout/statement.old.md").exists()
    );
}

#[test]
fn an_interactive_sample_shows_who_says_what_and_not_its_input() {
    let folder = problem("interactor.program = 'talk.sh'", "Reply.\n");
    folder.write(
        "talk.sh",
        "echo ready; echo steady; read n; [ $n = ready ] && echo go && exit 42; exit 43",
    );
    folder.write("echo.sh", "read a; read b; echo $a; read c").write("cases/sample/1.in", "4242\n");
    let dialogue = page(&folder, "");
    holds_in_order(
        &dialogue,
        &["judge\"><code>ready\nsteady\n<", "program\"><code>ready\n<", "judge\"><code>go\n<"],
    );
    assert!(!dialogue.contains("4242"));
    export(&folder, "kattis --out package").exits(0);
    assert_eq!(folder.read("package/data/sample/1.interaction"), "<ready\n<steady\n>ready\n<go\n");
    for saved in [">mine\n", "<yours\r\n>mine\r\n", "<yours\r>mine\r"] {
        folder.write("cases/sample/1.interaction", saved);
        assert!(page(&folder, "").contains("program\"><code>mine\n<"));
    }
    folder.write("cases/sample/1.interaction", ">mine\nwhose\n");
    export(&folder, "statement --out x.html").exits(2).says("1.interaction:2");
}

#[test]
fn nothing_hidden_or_from_outside_gets_in() {
    let folder = Folder::new();
    add_problem(&folder, "p", "group = [{ name = 'sample', hidden = true }]", "sample/1");
    folder
        .write("outside.png", PIXEL)
        .write("outside.md", "Outside")
        .write("p/cases/sample/1.png", PIXEL);
    folder
        .write("p/nested.svg", "<svg><image href='../outside.png'/></svg>")
        .write("p/text.png", "4242");
    symlink("../outside.png", folder.path("p/link.png")).unwrap();
    symlink("cases/sample/1.in", folder.path("p/case.svg")).unwrap();
    let absolute = format!("![]({})", folder.path("outside.png").display());
    for (statement, why) in [
        ("![](../outside.png)", "outside the problem's folder"),
        ("![](%2E%2E/outside.png)", "outside the problem's folder"),
        ("<div><img\nsrc='link.png'></div>", "outside the problem's folder"),
        (&absolute, "not a path from the statement"),
        ("![](https://example.org/a.png)", "not a path from the statement"),
        ("![](cases/sample/1.png)", "never includes"),
        ("![][a]\n\n[a]: case.svg", "never includes"),
        ("![](nested.svg)", "refers to the file ../outside.png"),
        ("![](text.png)", "not a PNG"),
        ("$\\input{cases/sample/1.in}$", "does not render"),
        ("{{nextsample}}", "the problem has 0"),
    ] {
        folder.write("p/statement.md", statement);
        export(&folder, "statement -p p --out out.html").exits(2).says(why);
    }
    folder.write("p/statement.md", "Text.");
    assert!(!page(&folder, "-p p").contains("Sample"));
    symlink("../outside.md", folder.path("p/statement.sv.md")).unwrap();
    export(&folder, "statement -p p --lang sv --out out.html")
        .exits(2)
        .says("outside the problem's folder");
    assert!(!folder.path("out.html").exists());
}

const CODE: &str = "A vector<int> <script>alert(1)</script> <iframe src=\"echo.sh\"></iframe> <b>open\n\n\
    <!-- spoiler\n\nstill -->\n\n[link](javascript:alert(1)) x<sub>i</sub> $\\text{</math>}$ &#1;\n\n\
    ```{=typst}\n#read(\"/etc/hostname\")\n```\n\n#include \"echo.sh\" @preview\n";

#[test]
fn code_in_a_statement_stays_text() {
    let folder = problem("name = '<i>&'", CODE);
    let page = page(&folder, "");
    holds_in_order(
        &page,
        &[
            "&lt;i&gt;&amp;",
            "vector&lt;int&gt; &lt;script&gt;",
            "<strong>open</strong>",
            "x<sub>i</sub>",
        ],
    );
    assert!(
        ["<script", "<iframe", "javascript", "spoiler", "still"]
            .iter()
            .all(|it| !page.contains(it)),
        "{page}"
    );
    if have("typst") && have("pdftotext") {
        export(&folder, "statement --out a.pdf").exits(0);
        holds_in_order(
            &pdf_text(&folder, "a.pdf"),
            &["<i>&", "#read(\"/etc/hostname\")", "#include \"echo.sh\" @preview"],
        );
    }
}

#[test]
fn a_set_gives_a_booklet_with_the_same_bytes_each_time() {
    let folder = Folder::new();
    folder.write(
        "judge.toml",
        "format = 1\nname = 'Finals'\nauthor = 'Ann'\nproblems = ['two', 'one']",
    );
    add_problem(&folder, "two", SUBTASKS, "sample/1 small/1 large/1");
    add_problem(&folder, "one", "author = 'Bo'\ninteractor.program = 'talk.sh'", "sample/1");
    let formulas = r"$$\sum_{i=1}^n \left\lfloor \frac{a_i}{\sqrt[3]{2}} \right\rfloor \le \binom{n}{2} \pmod{p}$$
        $f'(x) = \begin{cases} \hat{x} & \text{if } x < 0 \\ \overline{y} \end{cases}$";
    folder.write(
        "two/statement.md",
        format!("# Second\n\n{formulas}\n\n![](a.png)\n\n1. One[^n]\n\n[^n]: Note"),
    );
    folder
        .write("two/a.png", PIXEL)
        .write("one/statement.md", "# First\n")
        .write("one/talk.sh", INTERACTOR);
    let order = [
        "Finals",
        "Second",
        "First",
        "Problem A",
        "Second",
        "Requires",
        "Ann",
        "Problem B",
        "First",
        "judge writes",
        "Bo",
    ];
    holds_in_order(&page(&folder, ""), &order);
    if have("typst") && have("pdftotext") {
        export(&folder, "statement --out a.pdf").exits(0);
        export(&folder, "statement --out b.pdf").exits(0);
        assert!(bytes(&folder, "a.pdf") == bytes(&folder, "b.pdf"));
        let text = pdf_text(&folder, "a.pdf");
        holds_in_order(&text, &order);
        assert_eq!(text.matches('\x0c').count(), 3);
        folder.write("one/statement.md", "\u{10fffd}");
        export(&folder, "statement --out c.pdf").exits(2).says("typst");
    }
    export(&folder, "statement --out a.html --lang sv")
        .exits(2)
        .says("two")
        .says("statement.sv.md");
}

#[test]
fn with_no_typst_the_error_and_the_doctor_give_the_cure() {
    let folder = problem("", "Text.");
    for words in [&["export", "statement", "--out", "a.pdf"][..], &["doctor"]] {
        let mut command = folder.command(words);
        command.env("PATH", folder.root());
        crate::support::Ran::of(command).says("conda-forge typst");
    }
    assert!(!folder.path("a.pdf").exists());
}

#[test]
fn verify_names_each_fault_of_each_statement() {
    let folder = problem(
        "input_format = 'n in 1..3'",
        "It costs \\$5 or $6, and $n \\le 9$.\n\n```\n$ a^2 $\n```\n",
    );
    folder.minos(&["verify"]).exits(0).says("0 warnings");
    folder.write("statement.de.md", "![](fehlt.png)\n\n$\\nichts$\n\n$\\frac{1}{2$\n\n$x^{2$\n");
    let ran = folder.minos(&["verify"]);
    ran.exits(1).says("statement.de.md:1: cannot show a picture: there is no file fehlt.png");
    ran.says("statement.de.md:3: the formula `\\nichts`")
        .says("statement.de.md:5")
        .says("statement.de.md:7");
    folder.write("statement.de.md", "## Beispiel\n\n```\n8 8\n```\n");
    folder.minos(&["verify"]).exits(0).says("not among the cases");
    std::fs::rename(folder.path("cases/sample"), folder.path("cases/other")).unwrap();
    folder.minos(&["verify"]).exits(0).says("no sample to show");
    folder
        .write("statement.md", "## Sample\n\nSee above.\n")
        .minos(&["verify"])
        .exits(1)
        .says("no sample to show");
}

#[test]
fn formulas_may_be_written_as_in_plain_tex() {
    let folder = problem(
        "",
        r"$ {n \choose k} $, $a \over {\rm bc}$, $\textrm{x y}$ and $ z$ cost $5 or $6, \$ 1 \$.",
    );
    let page = page(&folder, "");
    holds_in_order(
        &page,
        &[
            "<mfrac linethickness",
            "<mfrac><mi>a</mi>",
            "bc",
            "<mtext>x",
            "<mi>z</mi>",
            "cost $5 or $6, $ 1 $.",
        ],
    );
}

#[test]
fn latex_is_rendered_whole_or_refused() {
    if have("pandoc") {
        let folder = problem("name = 'Echo'\nstatement = 'a.tex'", "");
        let latex = r"\problemname{Echo}\begin{Input}One $n^2$.\end{Input}\illustration{0.3}{dot}{A dot}\strange{x}";
        folder.write("a.tex", latex).write("dot.png", PIXEL);
        let parts = [
            "<h1>Echo</h1>",
            "<h2>Input</h2>",
            "<msup>",
            "image/png",
            "width: 30%",
            "A dot",
            "Sample input 1",
        ];
        holds_in_order(&page(&folder, ""), &parts);
        export(&folder, "statement --out a.html").exits(0).says(r"\strange{x} is left out");
        folder.write("a.tex", r"\begin{tikzpicture}\node{a};\end{tikzpicture}");
        export(&folder, "statement --out b.html").exits(2).says("cannot render");
        folder.write("a.tex", r"\def\x{cases/large/1.in}\input\x");
        export(&folder, "statement --out b.html").exits(2);
    }
}

#[test]
fn a_sample_is_no_link_to_a_hidden_case() {
    let folder = problem(SUBTASKS, "Text.");
    folder.write("cases/sample/2.ans", "3\n");
    symlink("../large/1.in", folder.path("cases/sample/2.in")).unwrap();
    export(&folder, "statement --out a.html").exits(2).says("link to a hidden case");
    export(&folder, "kattis --out package --time-limit 1s").exits(2).says("link to a hidden case");
    std::fs::remove_dir_all(folder.path("cases/sample")).unwrap();
    symlink("large", folder.path("cases/sample")).unwrap();
    export(&folder, "statement --out a.html").exits(2).says("link to a hidden case");
}

#[test]
fn a_package_brings_its_titles_constants_and_shown_files() {
    let folder = Folder::new();
    let keys = "problem_format_version: 2025-09\nname: { sv: Eko }\ncredits: { authors: [{ name: Ann }] }\n";
    folder.write(
        "problem.yaml",
        format!("{keys}limits: {{ time_limit: 3 }}\nconstants: {{ most: 50 }}"),
    );
    folder
        .write("statement/problem.sv.md", "# Indata\n\nHögst {{most}}.")
        .write("data/sample/1.ans.statement", "shown");
    for name in ["sample/1.in", "sample/1.ans", "secret/1.in", "secret/1.ans"] {
        folder.write(&format!("data/{name}"), "1\n");
    }
    holds_in_order(
        &page(&folder, ""),
        &["<h1>Eko</h1>", "3 s", "<h2>Indata</h2>", "Högst 50.", "shown", "Ann"],
    );
}
