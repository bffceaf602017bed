//! Tokens in parts, shared lines, earlier words, conditions across rounds, and paths.

use crate::support::Folder;

fn declared(format: &str, more: &str) -> Folder {
    let folder = Folder::new();
    let top = "format = 1\nseed = 1\nchecker = { kind = 'any' }";
    folder.write("judge.toml", format!("{top}\ninput_format = '''\n{format}\n'''\n{more}"));
    folder
}

/// A format, an input that meets it, and others with what is said of each.
type Row = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const ROWS: [Row; 11] = [
    (
        r#"h in 0..23 width 2 & ":" & m in 0..59 width 2, day in 1..31 & "th""#,
        "07:05 12th\n",
        &[
            ("7:05 12th\n", "h is `7`, but must be 2 digits"),
            ("07:60 12th\n", "m is 60, above its upper bound 59"),
            ("07: 05 12th\n", "expected m, found a space"),
            ("07:05 12 th\n", "expected `th`, found a space"),
        ],
    ),
    (
        r#"s[2] of "A-Z" & t[1..3] of "A-Z" & x in -9..9 digits 1"#,
        "ABC-1.5\n",
        &[("AB1\n", "the length of t is 0"), ("ABCDEF1\n", "expected x, found `F1`")],
    ),
    (
        r#"n in 0..9; repeat n on the same line; c one of "C" "C#" & k in 1..99; end; """#,
        "2 C#4 C12\n\n",
        &[
            ("2 C#4\nC12\n\n", "expected a space and then c"),
            ("1 C1\n", "line 2: expected the end"),
        ],
    ),
    (
        r#"n in 1..30; repeat n on one line; s[1..3] of "a-z" distinct; end"#,
        "2\nab a\n",
        &[("2\nab ab\n", "`s distinct` does not hold")],
    ),
    (
        r#"repeat 3; s[1..9] of "a-z "; end; repeat 2; q one of s distinct; end"#,
        "al b\ncy\ndi\ndi\nal b\n",
        &[
            ("al b\ncy\ndi\ndi\nal\n", "line 5: q is `al`, which is not one of s"),
            ("cy\ncy\ndi\ncy\ncy\n", "`q distinct` does not hold"),
        ],
    ),
    (
        r#"repeat 3; "-1 -1" | x in 0..9, y in 0..9; end"#,
        "1 2\n-1 -1\n0 0\n",
        &[("-1 2\n", "x is -1")],
    ),
    (
        "n in 2..30; repeat n as k; x in 0..999, r in 1..9 where i == k or abs(x[i] - x) > r[i] + r; end",
        "3\n0 1\n20 2\n10 7\n",
        &[(
            "3\n0 1\n20 2\n10 8\n",
            "line 4: `i == k or abs(x[i] - x) > r[i] + r` does not hold for i = 2",
        )],
    ),
    (
        "n in 2..30; a[n] in 1..1e9 where count(a, a[i]) <= 2; b[3] in 1..1e9 where count(a, b[i]) > 0",
        "3\n5 7 5\n7 7 5\n",
        &[("3\n5 5 5\n5 5 5\n", "line 2: `count"), ("2\n5 7\n5 6 7\n", "does not hold for i = 2")],
    ),
    (
        "n in 3..30; repeat n; c in 1..3; end; where different(c) == 3",
        "3\n3\n1\n2\n",
        &[("3\n3\n1\n3\n", "line 4: `different(c) == 3` does not hold")],
    ),
    (
        "n in 2..30, m in 1..60; graph n m directed path",
        "4 2\n2 4\n1 2\n",
        &[("4 2\n4 2\n1 2\n", "no path leads from 1 to 4")],
    ),
    (
        "n in 2..30, m in 1..60; graph n m strong from 0",
        "3 3\n0 2\n1 0\n2 1\n",
        &[("3 3\n0 2\n1 0\n1 2\n", "from 0 to 1"), ("3 3\n0 2\n0 1\n1 0\n", "from 2 to 0")],
    ),
];

#[test]
fn each_form_holds_an_input_to_its_promise() {
    for (format, valid, invalid) in ROWS {
        let folder = declared(format, "");
        folder.write("cases/0.in", valid).minos(&["generate"]).exits(0);
        for (input, fault) in invalid {
            folder.write("cases/0.in", input).minos(&["generate"]).exits(2).says(fault);
        }
    }
}

#[test]
fn each_form_gives_different_cases() {
    for (format, ..) in ROWS {
        let folder = declared(format, "[[group]]\nname = 'all'\ngenerate = [{ count = 9 }]");
        folder.minos(&["generate"]).exits(0).never_says("duplicates");
    }
}

#[test]
fn a_misused_form_is_refused_with_its_cure() {
    for (format, cure) in [
        ("a[3] in 1..9 & \":\"", "inside `repeat n on one line`"),
        ("h in 0..100 width 2", "give 1 to 18 digits that hold it"),
        ("repeat 2 on the same line; x in 1..9; end", "write `on one line`"),
        ("repeat until eof on one line; x in 1..9; end", "need a count"),
        ("a[3] in 1..9; x one of a", "where count(a, x) > 0"),
        ("c[3] one of \"a\" \"b\" where count(c, \"a\") > 0", "count(c[i] == \"a\")"),
        ("x in 1..9; where x > 1", "put it on the line above"),
    ] {
        declared(format, "").minos(&["generate"]).exits(2).says(cure);
    }
}

#[test]
fn shrinking_keeps_names_and_parts_in_step() {
    let format = r#"n in 1..20; repeat n; s[1..9] of "a-z" distinct; end
                    q in 1..20; repeat q on one line; h in 0..23 width 2 & "h", who one of s; end"#;
    let folder = Folder::new();
    folder.write("right.sh", "echo 0").write("wrong.sh", "grep -c '1[2-9]h [a-z][a-z]'; true");
    let flags = ["--input-format", format, "--tries", "99", "--seed", "1", "--report", "json"];
    let call = [&["stress", "wrong.sh", "--reference", "right.sh"], &flags[..]].concat();
    assert_eq!(folder.minos(&call).exits(1).json()["input"], "1\naa\n1\n12h aa\n");
}
