use std::process::Command;

use serde_json::{Value, json};

use super::{big_result, minos, mixed, on_mazes};
use crate::support::{Folder, have};

/// Opens `r.html` in a frame as narrow as a phone, and returns what a script in it evaluates to.
fn evaluate(folder: &Folder, script: &str) -> Value {
    let helpers = "const all = (selector) => [...document.querySelectorAll(selector)];
        const click = (selector) => all(selector)[0].click();
        const ids = () => all('#cases tbody tr').map((row) => row.cells[0].textContent);
        const search = (text) => {
            all('#search')[0].value = text;
            all('#search')[0].dispatchEvent(new Event('input'));
        };";
    let probe = format!(
        "<script>onerror = (error) => parent.document.title = error</script>
        <script>{helpers} parent.document.title = JSON.stringify({script})</script>"
    );
    let page = (folder.read("r.html") + &probe).replace('&', "&amp;").replace('"', "&quot;");
    folder.write(
        "frame.html",
        format!("<meta charset=utf-8><iframe width=360 srcdoc=\"{page}\"></iframe>"),
    );
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display()));
    let output = chromium.arg(folder.path("frame.html")).output().unwrap();
    let page = String::from_utf8_lossy(&output.stdout);
    let title = page.split("title>").nth(1).unwrap_or_else(|| panic!("{output:?}"));
    let title = title.trim_end_matches("</").replace("&lt;", "<").replace("&gt;", ">");
    serde_json::from_str(&title).unwrap_or_else(|_| panic!("{title}"))
}

#[test]
fn the_page_filters_by_verdict_and_keeps_output_as_text() {
    if !have("chromium") {
        return;
    }
    let folder = mixed();
    minos(&folder, "judge run.sh --report html=r.html").exits(1);
    let script = "{
        all: ids(),
        failing: (click('button[data-verdict=RE]'), ids()),
        explained: all('.explained:not([hidden])').map((card) => card.dataset.verdict),
        found: (click('button[data-verdict=\"\"]'), search('<I>'), ids()),
        obeyed: document.title == 'obeyed' || all('img, #cases i').length > 0,
        shown: all('pre').some((pre) => pre.textContent.includes('<img src=x>')),
    }";
    let crashed = "b/=<i>,%";
    let expected = json!({
        "all": ["a/1", "a/2", crashed], "failing": [crashed], "explained": ["RE"],
        "found": [crashed], "obeyed": false, "shown": true,
    });
    assert_eq!(evaluate(&folder, script), expected);
}

#[test]
fn mazes_and_charts_are_drawn_offline_and_fit_a_phone() {
    if !have("chromium") {
        return;
    }
    let folder = Folder::new();
    on_mazes(folder.write("zero.sh", "echo 0"), "zero.sh --filter sample --report html=r.html")
        .exits(1);
    let script = "{
        route: all('.maze polyline')[0].points.length,
        charts: all('.plot').map((plot) => plot.querySelectorAll('i').length == ids().length),
        outside: all('[src], [href]').length,
        overflows: document.documentElement.scrollWidth > innerWidth,
    }";
    let expected = json!({"route": 17, "charts": [true, true], "outside": 0, "overflows": false});
    assert_eq!(evaluate(&folder, script), expected);
}

#[test]
fn a_long_run_is_laid_out_a_page_at_a_time_and_filtered_whole() {
    if !have("chromium") {
        return;
    }
    let folder = Folder::new();
    big_result(&folder, 20_000);
    minos(&folder, "report big.json --report html=r.html").exits(1);
    let script = "[
        ids().length,
        (click('#more'), ids().length),
        (click('button[data-verdict=WA]'), all('#shown')[0].textContent),
        (search('19999'), ids()),
    ]";
    assert_eq!(evaluate(&folder, script), json!([500, 1000, "Showing 500 of 2000", ["a/19999"]]));
}
