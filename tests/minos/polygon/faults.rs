//! Damaged packages, and those that use what minos lacks.

use super::{package, solutions};
use crate::support::Folder;

#[test]
fn a_fault_is_named_with_its_line_and_its_cure() {
    let circle = "each-test\"><dependencies><dependency group='large'/></dependencies></group>";
    let deep = format!("{}</problem>", "<a>".repeat(100_000));
    for (old, new, message) in [
        ("</testset>", "</test>", "line 26: this is not valid XML"),
        ("</problem>", "", "line 43: this is not valid XML"),
        ("</problem>", &deep, "is nested over 100 deep"),
        (">2000<", ">2 s<", "line 7: write <time-limit> as a number of milliseconds"),
        ("<memory-limit>268435456</memory-limit>", "", "line 6: <testset> has no <memory-limit>"),
        (">5<", ">6<", "line 9: <test-count> is 6, and <tests> lists 5"),
        ("%02d.a", "%s.a", "line 11: write the pattern with one number"),
        (">tests/%02d<", ">../%02d<", "line 10: the path \"../01\" leaves the package; put"),
        (">tests/%02d<", ">data/%02d<", "line 13: the package lacks data/01"),
        ("files/check.sh", "/bin/true", "line 36: the path \"/bin/true\" leaves the package"),
        ("solutions/main.sh", "..\\main.sh", "line 39: the path \"../main.sh\" leaves"),
        ("input-file=\"\"", "input-file='../in'", "line 5: `input-file` leaves the working folder"),
        ("each-test\"></group>", circle, "line 24: groups cannot depend on each other in a circle"),
        ("dependency group=\"small", "dependency group=\"smal", "did you mean `small`?"),
        ("complete-group", "best-test", "line 21: unknown points-policy `best-test`"),
        ("group=\"0\"", "group='../0'", "line 13: \"../0\" cannot name a group"),
        ("10.0", "-1", "line 14: write `points` as a number"),
        ("gen 500", "gin 500", "line 17: the generator `gin` is not in <executables>"),
        (
            "tag=\"main\"",
            "tag='accepted'",
            "line 14: the package lacks tests/02.a, and has no `main`",
        ),
        ("run-count=\"1\"", "run-count='2'", "line 5: minos cannot judge Polygon's run-twice"),
        ("</assets>", "<scorer/></assets>", "minos cannot run a <scorer>"),
        ("from-file=\"4\"", "from-file='9'", "wrote no file called 9"),
    ] {
        package(&[(old, new)]).minos(&["judge"]).exits(2).says("problem.xml").says(message);
    }
}

#[test]
fn a_link_may_not_lead_out_of_the_package() {
    let (folder, outside) = (package(&[]), Folder::new());
    std::os::unix::fs::symlink(outside.write("4", "4\n").path("4"), folder.path("tests/02.a"))
        .unwrap();
    folder.minos(&["verify"]).exits(2).says("line 11: tests/02.a leaves the package by a link");
    folder.minos(&["judge", "--allow-read", outside.root().to_str().unwrap()]).exits(0);
}

#[test]
fn what_is_not_checked_is_stated_and_gives_no_clean_pass() {
    let pretests = |command: &str| {
        format!(
            "<testset name='pretests'><input-path-pattern>pre/%d</input-path-pattern>\
             <answer-path-pattern>pre/%d.a</answer-path-pattern>\
             <tests><test cmd='{command}' method='generated'/></tests></testset></judging>"
        )
    };
    package(&[("</judging>", &pretests("gen 500"))]).minos(&["verify"]).exits(0);
    let old = "<solution tag='accepted'><source path='solutions/a.py' type='python.2'/></solution>";
    let listed = old.to_owned() + &solutions(&[("fast", "main.sh", ""), ("accepted", "a.c", "")]);
    let folder = package(&[("</judging>", &pretests("gen 7")), ("</solutions>", &listed)]);
    folder.write("solutions/a.py", "print input() * 2\n");
    folder.write("solutions/a.c", "main() { long long n; scanf(\"%I64d\", &n); }\n");
    let ran = folder.minos(&["verify"]);
    ran.exits(2).says("the testset `pretests` is not used").says("no language for `python.2`");
    ran.says("unknown tag `fast`").says("%I64d").never_says("Ready");
    folder.minos(&["judge"]).exits(0).says("the testset `pretests` is not used");
}
