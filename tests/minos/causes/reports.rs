//! A cause in each format.

use super::{c, problem};

#[test]
fn every_format_has_the_cause_and_its_line() {
    let folder = problem();
    folder.write("work/src/a.c", c("printf(\"<b>%d\\n\", 7 / (n - 3));"));
    let ran = |format| folder.minos(&["judge", "work", "--report", format]);
    for format in ["junit", "html", "markdown", "github"] {
        ran(format).exits(1).says("it divides by zero").says("a.c:6").says("7 / (n - 3)");
    }
    ran("html").never_says("<b>%d");
    ran("github").says("::error file=work/src/a.c,line=6,");
    let shown = folder.minos(&["judge", "work"]);
    shown
        .says("cause: it divides by zero")
        .says("at a.c:6 │ printf(")
        .never_says("(division by zero)");
}

#[test]
fn a_compile_error_is_annotated_on_its_line_and_comes_before_the_rest() {
    let folder = problem();
    folder.write("a.c", c("x = 1;\n y = 2;"));
    folder.minos(&["judge", "a.c", "--report", "github"]).says("::error file=a.c,line=6,");
    let shown = folder.minos(&["judge", "a.c"]).stdout;
    assert!(shown.find("at a.c:6").unwrap() < shown.find("compiler").unwrap(), "{shown}");
}

#[test]
fn a_hint_that_the_cause_repeats_is_not_shown_twice() {
    let shown = problem().write("a.sh", "echo The sum is 6").minos(&["judge", "a.sh"]).stdout;
    assert_eq!(shown.matches("among other text").count(), 1, "{shown}");
}
