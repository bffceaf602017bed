use super::{Declared, format};
use crate::input::format::validate;

#[test]
fn a_fault_in_a_format_has_its_place_and_its_cure() {
    let table = [
        ("", "1:1 the format is empty"),
        ("n in 1..5\na[m] in 1..9", "2:3 `m` is used before it is read; declare it earlier"),
        ("n in 1..n", "1:9 `n` is used before it is read"),
        ("n in 1..", "1:9 expected a number or a name, found the end of the line"),
        ("n 1..5", "1:3 expected `in`, `of`"),
        ("n in 1..5 k in 1..5", "1:11 expected the end of the line, found `k`"),
        ("n in 1…5", "1:7 `…` has no meaning here"),
        ("n in 1..2n", "1:9 a letter follows this number"),
        ("n in 1..5, n in 1..5", "1:12 `n` is read twice"),
        ("repeat 2; x in 1..5", "1:1 this `repeat` is never closed"),
        ("x in 1..5; end", "1:12 this `end` closes no `repeat`"),
        ("repeat 2; x in 1..5; end; y in 1..x", "1:35 `x` is known only in its own `repeat`"),
        ("repeat until eof; x in 1..5; end; y in 1..5", "1:35 nothing can follow"),
        ("x in 0.0..1.0", "1:6 `x` has a bound with decimals"),
        ("x in 0..0.125 digits 2", "1:9 `0.125` has more than 2 decimals"),
        ("s of \"ab\"", "1:3 a word needs a length"),
        ("s[3] of \"z-a\"", "1:9 a range of letters runs backwards"),
        ("s[3] of \"ab", "1:9 this quote is never closed"),
        ("a[3] in 1..5, b in 1..a", "1:23 `a` is an array"),
        ("a[3][3] in 1..5", "1:1 `a` has too many sizes"),
        ("x in 1..5 | y in 1..5", "1:1 each alternative starts with fixed text"),
        ("n in 1..5; graph n 3 planar", "1:22 expected simple, loopless"),
        ("n in 5..1", "1:1 no value of `n` fits 5..1"),
        ("n in 0..3; repeat n; x in 5..1; end", "1:22 no value of `x` fits"),
        (
            "n in 2..5, m in 11..20; graph n m simple",
            "1:25 too many edges: such a graph on 5 vertices has at most 10",
        ),
        ("n in 2..50, m in n*n..9999; graph n m simple", "1:29 too many edges"),
        ("n in 9..20, m in 0..7; graph n m connected", "1:24 too few edges"),
        ("n in 5..9; a[n] in 1..4 distinct", "1:12 there are too few values"),
        ("n in 1..99; a[n+1] in 1..n distinct", "1:13 there are too few values"),
        (
            "t in 5..9; repeat t; n in 3..9; end; sum n <= 14",
            "1:38 even the smallest input is over `sum n`",
        ),
        ("a in 1..5, b in 6..9 where a > b", "1:28 `a > b` can never hold"),
        ("n in 1..1e12; a[n] in 1..9", "1:15 a size here can reach 1000000000000, past the limit"),
        ("repeat 1e4; a[1e4] in 1..9; end", "1:13 even the smallest input has more than 10000000"),
        ("a in 1..9 where a > 1 and a < 3 or a > 7", "1:27 `and` beside `or` is ambiguous"),
        ("n in 1..1e19", "1:1 `n` may not fit 64 bits"),
        ("n in 1..1e999", "1:9 `1e999` has too many digits"),
        (&format!("n in {}1", "(".repeat(9999)), "1:206 a line has at most 200 terms"),
    ];
    for (text, expected) in table {
        let error = Declared::parse(text).err().unwrap_or_else(|| panic!("{text} was accepted"));
        let ((line, column), message) = (error.place(text), &error.message);
        let said = format!("{line}:{column} {message}");
        assert!(said.starts_with(expected) && message.contains("; "), "{text}: {said}");
    }
}

#[test]
fn an_input_is_held_to_every_byte_and_bound() {
    let pair = "n in 1..3, k in 0..n-1; a[n] in -5..5";
    let table = [
        (pair, "2 1\n-5 5\n", ""),
        (pair, "2 2\n0 0\n", "line 1: k is 2, above its upper bound n-1 = 1"),
        (pair, "2 1\n0 -6\n", "line 2: a[2] is -6, below its lower bound -5"),
        (pair, "99999999999999999999999 0\n", "line 1: n is 99999999999999999999999, above"),
        (
            pair,
            "1 0\n0",
            "line 2: expected the end of the line after a, found the end of the input",
        ),
        (pair, "1 0 \n0\n", "line 1: expected the end of the line after k, found a space"),
        (pair, "1 0\n0 0\n", "line 2: expected the end of the line after a, found one more value"),
        (pair, "2 0\n0\n", "line 2: expected a space and then a[2], found the end of the line"),
        (pair, "1  0\n0\n", "line 1: expected k, found a space"),
        (pair, " 1 0\n0\n", "line 1: expected n, found a space"),
        (pair, "1\t0\n0\n", "line 1: expected a space and then k, found a tab"),
        (
            pair,
            "1 0\r\n0\r\n",
            "line 1: expected the end of the line after k, found a carriage return",
        ),
        (pair, "1 0\n0\n\n", "line 3: expected the end of the input, found an empty line"),
        (pair, "01 0\n0\n", "line 1: n is `01`, but must be an integer"),
        (pair, "+1 0\n0\n", "line 1: n is `+1`"),
        (pair, "1 -0\n0\n", "line 1: k is `-0`"),
        ("k in 0..2, a[k] in 1..2; b[k] in 1..2", "0\n\n", ""),
        ("repeat 2; l in 1..9 distinct, r in l..9; end", "1 2\n2 2\n", ""),
        ("end in 1..2; sum in 1..2 # names", "1\n2\n", ""),
        ("x in 0..1 digits 2, y in x..1 digits 3", "0.5 0.500\n", ""),
        ("x in 0..1 digits 2, y in x..1 digits 3", "0.5 0.499\n", "line 1: y is 0.499, below"),
        ("x in 0..1 digits 2", "0.125\n", "line 1: x is `0.125`, but must be a number with 0 to 2"),
        ("x in 0..1 digits 2..2", "0.5\n", "line 1: x is `0.5`"),
        ("x in 0..1 digits 2", "1.\n", "line 1: x is `1.`"),
        ("a[3] in 1..9 sorted", "1 3 2\n", "line 1: a[3] is 2, after 3, but must be sorted"),
        ("p[3] permutation", "1 3 1\n", "line 1: p[1] and p[3] are both 1"),
        (
            "a[3] in 1..9 sorted descending",
            "3 3 4\n",
            "line 1: a[3] is 4, after 3, but must be sorted d",
        ),
        ("a in 0..1, b in 0..1 where a > 0 or b > 0", "0 1\n", ""),
        (
            "a in 0..1, b in 0..1 where a > 0 or b > 0",
            "0 0\n",
            "line 1: `a > 0 or b > 0` does not hold",
        ),
        ("p[2] parents", "1 3\n", "line 1: p[2] is 3, above its upper bound 2"),
        ("repeat 2; x in 1..9 sorted; end", "2\n1\n", "line 2: x is 1, after 2"),
        ("repeat 2; repeat 1; x in 1..9 sorted distinct; end; end", "2\n1\n", ""),
        (
            "repeat 2; s[1] of 'ab' distinct; end",
            "a\na\n",
            "line 2: `s distinct` does not hold: line 1",
        ),
        ("s[1..3] of 'a-c+-'", "a-d\n", "line 1: letter 3 of s is `d`"),
        ("s[1..3] of 'a-c'", "abca\n", "line 1: the length of s is 4, above its upper bound 3"),
        ("repeat 2; s[2] of '.' once 'S'; end", ".S\nS.\n", "line 1: s has `S` 2 times"),
        ("'add', x in 1..9\n| 'pop'", "push 1\n", "line 1: expected `add` or `pop`, found `push`"),
        ("repeat until '0'; x in 1..9; end", "3\n", "line 2: expected the last line `0`"),
        (
            "repeat until eof; n in 1..9; end; sum n <= 9",
            "5\n5\n1\n",
            "line 2: sum n is 11, above its upper bound 9",
        ),
        ("tree 4", "1 2\n2 3\n3 1\n", "line 3: the edge 3 1 closes a cycle"),
        ("tree 3 rooted", "1 2\n3 2\n", "line 2: the edge 3 2 must lead away from the root"),
        (
            "tree 2 from 0",
            "1 2\n",
            "line 1: the edge's second vertex is 2, above its upper bound 1",
        ),
        ("graph 3 2", "1 1\n1 1\n", ""),
        ("graph 3 2 simple", "1 2\n2 1\n", "line 2: the edge 2 1 is there twice"),
        ("graph 3 2 simple directed", "1 2\n2 1\n", ""),
        ("graph 3 1 simple", "2 2\n", "line 1: the edge 2 2 is a loop"),
        (
            "graph 3 2 connected",
            "1 2\n2 1\n",
            "line 1: the graph is not connected: no path joins 1 and 3",
        ),
        ("graph 3 3 acyclic", "1 2\n2 3\n1 3\n", ""),
        ("graph 99 3 acyclic", "1 20\n20 30\n30 1\n", "line 1: the graph has a cycle"),
        ("n in 0..1e8; repeat n; repeat n; repeat 0; x in 1..2; end; end; end", "100000000\n", ""),
    ];
    for (text, input, expected) in table {
        let said = validate(&format(text), input.as_bytes()).err().unwrap_or_default();
        assert!(
            said.starts_with(expected) && said.is_empty() == expected.is_empty(),
            "{text}: {input:?}: {said}"
        );
    }
}

#[test]
fn a_group_only_narrows_and_coverage_follows_it() {
    let mut declared =
        Declared::parse("n in 2..1000, k in 0..n; s[1..9] of 'a'; sum n <= 900").unwrap();
    let bounds = [("n", "2..20"), ("k", "0..10"), ("s", "2"), ("sum n", "20")];
    declared.narrow("small", &bounds.map(|(name, range)| (name, range.to_owned()))).unwrap();
    let small = declared.of("small").clone();
    let fault = |input: &str| validate(&small, input.as_bytes()).unwrap_err();
    assert_eq!(fault("21 0\naa\n"), "line 1: n is 21, above its upper bound 20");
    assert_eq!(fault("5 6\naa\n"), "line 1: k is 6, above its upper bound min(n, 10) = 5");
    let reached = [validate(&small, b"2 2\naa\n").unwrap()];
    assert_eq!(small.unreached(&reached), ["n = 20", "k = 0", "sum n = 20"]);
    let tight =
        format("t in 1..2; repeat t; n in 1..4, m in 0..99; graph n m simple; end; sum n <= 9");
    assert_eq!(tight.unreached(&[]), ["t = 1", "t = 2", "n = 1", "n = 4", "m = 0"]);
    for ((name, range), expected) in [
        (("m", "1..2"), "no bounds for `m`; name one of: n, k, s, sum n"),
        (("n", "2..2000"), "can only narrow `n`; stay within 2..1000"),
        (("n", "2..k"), "`k` is used before it is read"),
        (("n", "9..3"), "no input meets these bounds"),
    ] {
        let (_, message) = declared.narrow("other", &[(name, range.to_owned())]).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_group_lowers_every_sum_of_that_name() {
    let mut declared = Declared::parse(
        "repeat 1; n in 1..9; end; sum n <= 9; repeat 1; n in 1..9; end; sum n <= 8",
    )
    .unwrap();
    declared.narrow("small", &[("sum n", "3".to_owned())]).unwrap();
    assert!(validate(declared.of("small"), b"1\n2\n").is_ok());
    assert!(validate(declared.of("small"), b"1\n4\n").is_err());
}
