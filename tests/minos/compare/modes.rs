//! What each checker lets pass.

use super::assert_verdicts;

#[test]
fn lines_ignores_only_what_is_at_the_ends() {
    assert_verdicts(
        &[],
        &[
            ("1 2\n3\n", "1 2\r\n3\r\n", "AC"),
            ("1 2\r\n3\r\n", "1 2\n3\n", "AC"),
            ("1 2\n3\n", "1 2\n3", "AC"),
            ("1 2\n3", "1 2 \t\n3 \n\n \n", "AC"),
            ("\n", "", "AC"),
            ("1 2\n", "1  2\n", "WA"),
            ("1 2\n", " 1 2\n", "WA"),
            ("1\n2\n", "1\n\n2\n", "WA"),
            ("1\n", "\n1\n", "WA"),
            ("1\n2\n", "1\n", "WA"),
            ("1\n", "1\n\n2\n", "WA"),
            ("1\n", "10\n", "WA"),
            ("1\n", "1\0\n", "WA"),
            ("1\n", "", "WA"),
            ("yes\n", "YES\n", "WA"),
        ],
    );
}

#[test]
fn exact_leaves_every_byte_alone() {
    assert_verdicts(
        &["--checker", "exact"],
        &[
            ("1\r\n", "1\r\n", "AC"),
            ("\u{feff}1", "\u{feff}1", "AC"),
            ("1\r\n", "1\n", "WA"),
            ("1\n", "1\r\n", "WA"),
            ("1\n", "1", "WA"),
            ("1\n", "1\n\n", "WA"),
        ],
    );
}

#[test]
fn tokens_ignores_white_space_but_not_where_it_splits() {
    assert_verdicts(
        &["--checker", "tokens"],
        &[
            ("1 2\n3\n", "\n 1\t2 \x0b\x0c3", "AC"),
            ("12 3\n", "1 23\n", "WA"),
            ("1 2\n", "1 2 3\n", "WA"),
            ("1\n", "1.0\n", "WA"),
        ],
    );
}

#[test]
fn letter_case_can_be_ignored() {
    assert_verdicts(&["--ignore-case"], &[("Yes\n", "yES \n", "AC"), ("Yes\n", "Yet\n", "WA")]);
}

#[test]
fn only_what_is_truly_within_a_tolerance_passes() {
    assert_verdicts(
        &["--tolerance", "0.1"],
        &[
            ("1.0", "1.1", "AC"),
            ("1.0", "0.9", "AC"),
            ("1.0", "1.1000000000000000000001", "WA"),
            ("0.3", "0.4", "AC"),
            ("-100", "-110", "AC"),
            ("100", "111", "WA"),
            ("0", "-0.0", "AC"),
            ("0.1", "-1e-999999999", "WA"),
            ("1e999", "1.05e999", "AC"),
            ("1e999", "2e999", "WA"),
            ("1e308", "inf", "WA"),
            ("inf", "1e999", "WA"),
            ("inf", "-inf", "WA"),
            ("inf", "inf", "AC"),
            ("1", "nan", "WA"),
            ("nan", "0", "WA"),
            ("1", "0x1", "WA"),
            ("1", "1,0", "WA"),
            ("x=1", "x=1.01", "WA"),
            ("area 1.5\n2\n", "area +15e-1 2.", "AC"),
        ],
    );
    assert_verdicts(
        &["--tolerance", "0"],
        &[("9007199254740993", "9007199254740992", "WA"), ("0.5", "5E-1", "AC")],
    );
}
