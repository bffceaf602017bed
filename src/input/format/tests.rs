//! Tests of reading, generating and shrinking by a format.

use anyhow::Result;

use super::generate::{Generator, Guide, Hints, Lesson, Proposal, Series};
use super::{Declared, Format, shrink, validate};
use crate::base::rng::Rng;

/// Between them, these use all of the language.
const FORMATS: [&str; 36] = [
    "t in 1..10; repeat t; n in 2..300, k in 0..n-1; a[n] in -1e9..1e9; tree n, w in 1..1e9; end; sum n <= 300",
    "n in 1..40, m in 0..500; graph n m simple connected, w in -5..5",
    "n in 1..30, m in 0..900; graph n m simple directed from 0; graph n m acyclic; graph n m",
    "n in 1..99, m in 0..99; graph n m forest; tree n rooted ascending; p[n-1] parents",
    "n in 1..200; p[n] permutation; q[n] permutation from 0; a[n] in 1..250 distinct sorted",
    "n in 1..20, m in 1..20; repeat n; s[m] of \".#\" once \"ST\"; end",
    "s[0..50] of \"a-c\", w[1..3][1..4] of \"x-z\"; t[1..30] of \"a-z \" once \"!\"",
    "n in 1..50; repeat n; x in -1.5..1.0 digits 6, y in x..2 digits 6..6; end",
    "n in 1..30, q in 1..60; repeat q; \"1\", i in 1..n | \"2\", l in 1..n, r in l..n | \"x\"; end",
    "n in 1..25; repeat n; x in 1..5, y in 1..5 where distinct(x, y); end",
    "n in 2..60, d in 1..n; repeat d; v in 1..n distinct sorted, u in 1..n where u != v; end",
    "repeat until \"0\"; n in 0..9; name[1..8] of \"a-z\" distinct; end; repeat until eof; a[1..5] in 0..9; end",
    "n in 1..100; a[n] in 1..1000; repeat n; x in 0..500; end; sum a <= 1000; sum x <= 500",
    "n in 0..100, m in 0..100; repeat n; s[m] of \"ab\"; end; sum n*m <= 500",
    "a in -2^63..2^63-1, b in 1..1e18, c in 0..b/2 where c % 2 == 0; d[3] in -2^63..2^63-1",
    "n in 1..20; repeat n; k in 0..n, to[k] in 1..n distinct, c one of \"red\" \"blue\"; end",
    "n in 1..300; repeat n; s[1..300] of \"ab\" distinct; end; sum len(s) <= 300",
    "n in 1..40; a[n] in 1..50 distinct sorted descending; repeat n; x in 0..9 sorted descending, y in 0..9 where x > 0 or y > 0; end",
    "n in 2..200; a[n] in 1..n where a[i] != i and a[i] != a[i-1]; p[n] permutation where p[i] != i",
    "n in 1..30; repeat n as k; row[k] in 0..k; repeat k-1; x in 1..9 where x != k; end; end",
    "n in 1..200; a[n] in 1..1000 where sum(a) == 100; b[1..9] in 0..500; c in max(b)..100, d in 0..min(a)+len(b)",
    "n in 1..20; repeat n; s one of \"pea\" \"pea soup\" \"stew\", a[0..9] in 1..9, \"- >\", b in 1..9 where s != \"stew\" or b > 4; end",
    "n in 1..200; s[n] of \"()\" balanced; t[1..30] of \"[]{}x\" balanced, w[2][2..9] of \"<>\" balanced",
    "p in 2..1e18 prime, q in 1..p prime where q % 4 != 3; n in 1..25; a[n] in 1..100 prime distinct",
    "n in 1..50; repeat n as k; x in 0..99 where x != x[k-1] where k < n or sum(x) % 2 == 0; end; y in 0..x[n]",
    "s[2..40] of \"0-9\" where s[1] != \"0\" where count(s[i] == \"7\") <= 2; a in -9..9, b in 1..9 where gcd(a, b) == 1 and abs(a) > 1; sum b >= 2",
    "n in 1..40; repeat n on the same line; h in 0..23 width 2 & ':' & c one of 'C' 'C#' & x in -9..9; end; ''",
    "n in 2..40; repeat n; s[1..9] of 'a-z' distinct; end; repeat n; 'all' | to[2] one of s distinct; end",
    "n in 2..40, k in 1..3; repeat n as r; x in 1..999 where i == r or abs(x[i] - x) > k; end; where different(x) > 1",
    "n in 2..30, m in 1..99; graph n m acyclic path; graph n m reachable; graph n m simple strong",
    "k in 1..999, n in 0..200; repeat n; l in 0..k-1, r in l..k-1 where distinct(l..r); end",
    "n in 1..99; repeat n; y in 1..4, x in -500..500, w in 1..40 where distinct(y, x-w..x+w); end",
    "n in 1..99; repeat n; s in 0..50 digits 1 sorted, d in 1..9 where distinct(s..s+d/2); end",
    "n in 1..30, m in 1..30; repeat n; s[m] of '#.~' once 'SG' path through '.~'; end",
    "n in 1..20; repeat n; s[n] of '01' path through '1'; end; repeat n; t[1..9] of '.#' connected through '.'; end",
    "n in 1..40; repeat n; x in -1e7..1e7 digits 17, y in 0..n*1e5 digits 20..20 where distinct(x, y); end",
];

fn format(text: &str) -> Format {
    Format::clone(&Declared::parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}")).whole)
}

fn numbers(input: &[u8]) -> Vec<i64> {
    String::from_utf8_lossy(input).split_whitespace().map(|it| it.parse().unwrap()).collect()
}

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
        ("a in 1..9 where (a > 1 and a < 3 or a > 7)", "1:18 `and` beside `or` is ambiguous"),
        ("a in 1..9 where a != i", "1:17 `i` is used before it is read"),
        ("a[1e5] in 1..9; repeat 1e4; x in 1..9 where a[i] < x; end", "1:45 `i` runs only through"),
        ("a[3] in 1..9 where a[i] < count(a[i] > 1)", "1:20 a condition on each element cannot"),
        ("a[3] in 1..9 where count(a[i]) > 1", "1:26 this is no condition on each element"),
        ("n in 1..9, k in 1..max(n)", "1:24 `n` is one number"),
        ("repeat 2; repeat 2; x in 1..9; end; end; y in 1..max(x)", "1:54 `x` is known only in"),
        ("repeat 2 as k; x in 1..9; end; y in 1..k", "1:40 `k` is known only in"),
        ("c one of 'a' 'b' where c == 'z'", "1:26 `c` is text, and has no value"),
        ("a[1..3] in 1..9, b in 1..9", "1:1 `a` has no fixed length"),
        ("'a ', b in 1..9", "1:1 fixed text starts and ends"),
        ("s[4] of '(]' balanced", "1:9 these letters cannot be balanced"),
        ("s[5] of '()' balanced", "1:1 `len(s) % 2 == 0` can never hold"),
        ("p in 24..28 prime", "1:1 no prime value of `p` fits 24..28"),
        ("n in 1..5; a[n] in 1..9 where sum(a) == 46", "1:31 `sum(a) == 46` can never hold"),
        ("repeat 3; x in 1..9; end; sum x >= 28", "1:27 even the largest input is under `sum x`"),
        ("x in 0..1e18 digits 30", "1:1 `x` may not fit 64 bits"),
        ("a[2] in 0..1e15 digits 6 sorted", "1:26 `a` may not fit 64 bits, so it cannot be"),
        ("a[2] in 0..1e15 digits 6 distinct", "1:26 `a` may not fit 64 bits, so"),
        ("a[2] in 0..1e15 digits 6 where a[1] > 0", "1:32 `a` may not fit 64 bits, so"),
        ("x in 0..1e15 digits 6, y in x..9 digits 6", "1:29 `x` may not fit 64 bits, so"),
        ("s[3] of '.#' path through '.'", "1:1 `s` is no grid"),
        ("repeat 2; s[3] of '.#' path through 'x'; end", "1:37 a way cannot lead through"),
        ("repeat 9; l in 1..8 where distinct(l..l+1); end", "1:27 there are too few values"),
        ("repeat 2; l in 1..8 where distinct(l..9, l); end", "1:40 expected `)`"),
        ("n in 1..1e19", "1:1 `n` may not fit 64 bits"),
        ("n in 1..1e999", "1:9 `1e999` has too many digits"),
        (&format!("n in {}1", "(".repeat(9999)), "1:47 brackets nest at most 40 deep"),
        (&format!("n in {}1", "-".repeat(9999)), "1:206 a line has at most 200 terms"),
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
    let long = "x in -1..1000 digits 22";
    let twins = "repeat 2; x in 0..1e15 digits 6 distinct; end";
    let ranges = "repeat 3; y in 1..2, l in 1..9, r in 1..9 where distinct(y, l..r); end";
    let maze = "repeat 3; s[0..3] of '.#' once 'SG' path through '.'; end";
    let corners = "repeat 2; s[2] of '01' path through '1'; end";
    let region = "repeat 2; s[2] of '.#' connected through '.'; end";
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
        (long, "1000.0000000000000000000000\n", ""),
        (long, "-0.0000000000000000000001\n", ""),
        (long, "1000.0000000000000000000001\n", "line 1: x is 1000.0000000000000000000001, above"),
        (long, "1.000000000000000000000x\n", "line 1: x is `1.000000000000000000000x`"),
        (twins, "0.0001\n0.0002\n", ""),
        (twins, "10\n1\n", ""),
        (twins, "10\n10.000\n", "line 2: `x distinct` does not hold"),
        (ranges, "1 4 6\n1 1 3\n2 1 9\n", ""),
        (
            ranges,
            "1 4 6\n2 1 9\n1 1 4\n",
            "line 3: `distinct(y, l..r)` does not hold: the range meets that of line 1",
        ),
        (
            ranges,
            "1 1 9\n1 5 5\n2 1 9\n",
            "line 2: `distinct(y, l..r)` does not hold: the range meets",
        ),
        (
            ranges,
            "1 2 1\n1 5 5\n2 1 9\n",
            "line 1: `distinct(y, l..r)` does not hold: the range is empty",
        ),
        (maze, "S#G\n.#.\n...\n", ""),
        (
            maze,
            "S#G\n.#.\n..\n",
            "line 1: no way through '.' leads from row 1, column 1 of s to row 1, column 3",
        ),
        (maze, "S.\n\nG.\n", "line 3: no way through"),
        (corners, "10\n11\n", ""),
        (
            corners,
            "10\n01\n",
            "line 2: no way through '1' leads from row 1, column 1 of s to row 2, column 2",
        ),
        (corners, "01\n11\n", "line 1: row 1, column 1 of s must be one of '1'"),
        (corners, "11\n10\n", "line 2: no way through"),
        (region, "##\n##\n", ""),
        (region, "#.\n..\n", ""),
        (
            region,
            "#.\n.#\n",
            "line 2: no way through '.' leads from row 1, column 2 of s to row 2, column 1",
        ),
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
        ("a[3] in 1..3 where a[i] != i", "2 3 1\n", ""),
        ("a[3] in 1..3 where a[i] != i", "2 1 3\n", "line 1: `a[i] != i` does not hold for i = 3"),
        ("a[3] in 0..9 where a[i] > a[i-1]", "0 1 2\n", ""),
        (
            "a[3] in 0..9 where a[i] > a[i-1]",
            "0 1 1\n",
            "line 1: `a[i] > a[i-1]` does not hold for",
        ),
        ("i in 1..2; a[2] in 1..9 where a[i] == 5", "2\n1 5\n", ""),
        ("repeat 3 as k; repeat k-1; x in k; end; end", "2\n3\n3\n", ""),
        ("repeat 2 as k; x in 1..k; end", "2\n2\n", "line 1: x is 2, above its upper bound k = 1"),
        ("repeat 2e6 as k; repeat 0; x in 1; end; end", "", "line 1: more than 1000000 rounds"),
        (
            "a[2] in 1..9, c in max(a)..9",
            "3 7 6\n",
            "line 1: c is 6, below its lower bound max(a) = 7",
        ),
        ("a[2] in 0..1 digits 2 where sum(a) == 1 and min(a) > 0.2", "0.25 0.75\n", ""),
        ("a[2] in 1..9 where sum(a) == 9", "5 5\n", "line 1: `sum(a) == 9` does not hold"),
        ("repeat 2; repeat 2; x in 1..9; end; y in sum(x); end", "1\n2\n3\n4\n4\n8\n", ""),
        (
            "repeat 2 as k; x in 1..9 where x > x[k-1]; end",
            "2\n2\n",
            "line 2: `x > x[k-1]` does not",
        ),
        ("s[2] of '01' where s[1] != '0'", "01\n", "line 1: `s[1] != '0'` does not hold"),
        ("s[3] of 'ab' where count(s[i] == s[i+1]) == 1", "aab\n", ""),
        ("repeat 2; s[1] of '.#'; end; sum count(s[i] == '.') >= 1", "#\n#\n", "line 2: sum count"),
        ("s one of 'pea' 'pea soup', x in 1..9", "pea soup 1\n", ""),
        ("s one of 'pea soup'", "pea soups\n", "line 1: expected `pea soup`, found `pea`"),
        ("'go', x in 1..9 | 'go on'", "go on\n", ""),
        ("a[0..2] in 1..9, '->', b in 1..9", "-> 1\n", ""),
        ("a[0..2] in 1..9, '->', b in 1..9", "1 2 3 -> 1\n", "line 1: expected `->`, found `3`"),
        ("s[4] of '()[]' balanced", "([])\n", ""),
        ("s[4] of '()[]' balanced", "([)]\n", "line 1: s is not balanced: nothing matches `)`"),
        ("p in 1..4e18 prime", "2305843009213693951\n", ""),
        (
            "p in 1..4e18 prime",
            "3825123056546413051\n",
            "line 1: p is 3825123056546413051, which is not",
        ),
        ("p[2] in 1..9 prime", "2 1\n", "line 1: p[2] is 1, which is not prime"),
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

/// A reference, and the string literals in its source.
struct Reference(fn(&[u8]) -> String, &'static [&'static str]);

const SILENT: Reference = Reference(|_| String::new(), &[]);

impl Guide for Reference {
    fn hints(&self) -> Hints {
        let mut hints = Hints::default();
        self.1.iter().for_each(|literal| hints.add_text(literal));
        hints
    }

    fn objection(&self, _: &[u8]) -> Result<Option<String>> {
        Ok(None)
    }

    fn study(
        &self,
        format: &Format,
        hints: &Hints,
        batch: &[Proposal],
    ) -> Result<Result<Vec<Result<Lesson, String>>, String>> {
        let mut ask = |input: &[u8]| Ok(Some(self.0(input).into_bytes()));
        let study = |it: &Proposal| it.study(format, hints, self.0(&it.input).as_bytes(), &mut ask);
        Ok(Ok(batch.iter().map(study).map(|lesson| Ok(lesson.unwrap())).collect()))
    }
}

fn guided(text: &str, count: usize, reference: &Reference) -> Vec<Vec<u8>> {
    let series = Series::new(format(text).into());
    (0..count).map(|index| series.case(1, index, reference).unwrap().expect(text)).collect()
}

fn cases(text: &str, count: usize) -> Vec<Vec<u8>> {
    guided(text, count, &SILENT)
}

#[test]
fn every_form_gives_thirty_different_cases_of_which_one_is_large() {
    for text in &FORMATS[18..] {
        let all = cases(text, 30);
        assert_eq!(all.iter().collect::<std::collections::HashSet<_>>().len(), 30, "{text}");
        assert!(all.iter().any(|case| case.len() > 40), "{text}");
    }
    let longest = |text| cases(text, 10).iter().map(|case| numbers(case)[0]).max();
    assert_eq!(longest("n in 2..5000; p[n] permutation where p[i] != i"), Some(5000));
    assert_eq!(longest("n in 1..5000; a[n] in 1..1e9 where sum(a) == 4000"), Some(4000));
    let apart = "n in 1..5000; repeat n; l in 1..1e4, r in l+1..1e9 where distinct(l..r); end";
    assert_eq!(longest(apart), Some(5000));
}

#[test]
fn a_draw_that_cannot_meet_a_count_over_a_long_list_is_given_up() {
    // Each try looks at the whole list, so to count it as one step would take many minutes.
    let text = "a[2000] in 1..1e9; repeat 9; u in 1..1e9, v in 1..1e9 where count(a[i] == u - v * v) > 9; end";
    assert!(Generator::new(&format(text)).case(2, 0, 1).is_none());
}

#[test]
fn cases_hold_the_literals_of_the_reference_and_near_misses() {
    let finds = |input: &[u8]| String::from_utf8_lossy(input).contains("walrus").to_string();
    let all = guided("s[1..60] of 'a-z'", 30, &Reference(finds, &["\"walrus\""]));
    let texts = Vec::from_iter(all.iter().map(|case| String::from_utf8_lossy(case)));
    assert!(texts.iter().filter(|text| text.contains("walrus")).count() >= 4);
    let is_near = |text: &str| ["wal", "rus"].iter().any(|half| text.contains(half));
    assert!(texts.iter().any(|text| !text.contains("walrus") && is_near(text)));
}

#[test]
fn cases_lie_on_both_sides_of_a_step_and_have_a_rare_answer() {
    const STEP: i64 = 123_456_789_012_345;
    let compares = |input: &[u8]| if numbers(input)[0] < STEP { "low" } else { "high" }.to_owned();
    let all = guided("n in 1..1e18", 30, &Reference(compares, &[]));
    for side in [STEP - 1, STEP] {
        assert!(all.iter().any(|case| numbers(case) == [side]), "{side}");
    }
    let adds_up = |input: &[u8]| matches!(numbers(input)[..], [a, b, c] if a + b == c).to_string();
    let all = guided("a in 1..1e9, b in 1..1e9, c in 1..1e9", 30, &Reference(adds_up, &[]));
    assert!(all.iter().filter(|case| adds_up(case) == "true").count() >= 3);
}

#[test]
fn cases_differ_and_do_not_depend_on_the_order_of_asking() {
    let all = cases("n in 1..30", 20);
    assert_eq!(all.iter().collect::<std::collections::HashSet<_>>().len(), 20);
    let series = Series::new(format("n in 1..30").into());
    for index in [19, 3, 0] {
        assert_eq!(series.case(1, index, &SILENT).unwrap().as_ref(), Ok(&all[index]));
    }
}

/// If this fails, a seed gives other data. Raise `generate::VERSION`, and say so in the changelog.
#[test]
fn a_seed_gives_the_data_that_users_have_stored() {
    let mut hasher = blake3::Hasher::new();
    FORMATS.iter().flat_map(|text| cases(text, 24)).for_each(|case| _ = hasher.update(&case));
    assert_eq!(hasher.finalize().to_hex()[..16], *"409ad4be16b22c40");
}

#[test]
fn ten_cases_reach_every_bound() {
    for text in [FORMATS[0], FORMATS[1], FORMATS[4], FORMATS[7], FORMATS[8], FORMATS[12]] {
        let format = format(text);
        let reached: Vec<_> =
            cases(text, 10).iter().map(|it| validate(&format, it).unwrap()).collect();
        assert_eq!(format.unreached(&reached), [""; 0], "{text}");
    }
}

#[test]
fn ten_cases_have_the_shapes_that_break_programs() {
    type Has<'a> = &'a dyn Fn(&[i64]) -> bool;
    let most_edges_at_a_vertex =
        |it: &[i64]| (1..=it[0]).map(|v| it[1..].iter().filter(|&&end| end == v).count()).max();
    let rises = |it: &[i64]| it.len() > 99 && it[1..].is_sorted_by(|a, b| a < b);
    let falls = |it: &[i64]| it.len() > 99 && it[1..].is_sorted_by(|a, b| a > b);
    let overflows =
        |it: &[i64]| it.iter().try_fold(0_i64, |sum, &it| sum.checked_add(it)).is_none();
    let table: [(&str, &[Has]); 4] = [
        ("n in 1..99; a[n] in 0..1e18", &[&rises, &falls, &overflows, &|it| it[1..] == [0; 99]]),
        (
            "n in 2..99; tree n",
            &[&|it| it[0] == 99 && most_edges_at_a_vertex(it) == Some(2), &|it| {
                most_edges_at_a_vertex(it) == Some(98)
            }],
        ),
        (
            "n in 2..99, m in 0..300; graph n m simple",
            &[&|it| it[..2] == [25, 300], &|it| it[0] == 99 && it[1] <= 100],
        ),
        (
            "t in 1..50; repeat t; n in 1..999; a[n] in 0..0; end; sum n <= 999",
            &[&|it| it[..2] == [1, 999], &|it| it[0] == 50 && it.len() < 500],
        ),
    ];
    for (text, shapes) in table {
        let cases: Vec<_> = cases(text, 10).iter().map(|case| numbers(case)).collect();
        for (number, has) in shapes.iter().enumerate() {
            assert!(cases.iter().any(|case| has(case)), "{text} lacks shape {number}");
        }
    }
    let is_periodic =
        |it: &Vec<u8>| it[0] != it[1] && (2..7).any(|period| it[period..99] == it[..99 - period]);
    assert!(cases("s[99] of 'a-z'", 10).iter().any(is_periodic));
}

/// The formats are those above with some words swapped for others, so that most are odd.
#[test]
fn whatever_is_generated_or_shrunk_is_valid() {
    let words: Vec<&str> =
        FORMATS.iter().flat_map(|text| text.split_inclusive([' ', '.', '[', ']'])).collect();
    let (mut rng, mut made) = (Rng::new(1), 0);
    for round in 0..300 {
        let mut text: Vec<&str> =
            FORMATS[round % FORMATS.len()].split_inclusive([' ', '.', '[', ']']).collect();
        for _ in 0..(round / FORMATS.len()).min(1 + round % 2) {
            let at = rng.below(text.len());
            let kind = |word: &str| {
                (
                    word.starts_with(|it: char| it.is_ascii_digit()),
                    word.trim_matches(char::is_alphanumeric).to_owned(),
                )
            };
            let like: Vec<_> = words.iter().filter(|word| kind(word) == kind(text[at])).collect();
            text[at] = like[rng.below(like.len())];
        }
        let text = text.concat();
        let Ok(Declared { whole: format, .. }) = Declared::parse(&text) else { continue };
        let Some(input) = Generator::new(&format).sample(rng.below(3) as u8, rng.bits()) else {
            continue;
        };
        let mut tries = 0;
        let mut check = |candidate: &[u8]| {
            validate(&format, candidate).unwrap_or_else(|fault| panic!("{text}: {fault}"));
            tries += 1;
            anyhow::ensure!(tries < 40);
            Ok(rng.below(4) == 0)
        };
        drop((check(&input), shrink(&format, &input, &|| Ok(()), &mut check)));
        made += 1;
    }
    assert!(made > 100, "{made}");
}

type Fails<'a> = &'a dyn Fn(&[i64]) -> bool;

/// Shrinks the first few of the largest inputs that fail, from the bounds `large` to `small`.
fn shrunk(text: &str, fails: Fails) -> Vec<Vec<i64>> {
    let (large, any) = (format(&text.replace("1..200", "200")), format(text));
    let inputs = (0..200).filter_map(|seed| Generator::new(&large).sample(5, seed));
    let shrunk: Vec<_> = inputs
        .filter(|input| fails(&numbers(input)))
        .take(4)
        .map(|input| {
            numbers(&shrink(&any, &input, &|| Ok(()), &mut |it| Ok(fails(&numbers(it)))).unwrap())
        })
        .collect();
    assert_eq!(shrunk.len(), 4, "{text}");
    shrunk
}

/// Gives each vertex's distance from `start`, in a tree given as its size and its edges.
fn depths(tree: &[i64], start: i64) -> Vec<i64> {
    let (mut depths, mut open) = (vec![-1; tree[0] as usize + 1], vec![(start, 0)]);
    while let Some((vertex, depth)) = open.pop() {
        depths[vertex as usize] = depth;
        let neighbours = tree[1..]
            .chunks(2)
            .filter(|edge| edge.contains(&vertex))
            .map(|it| it[0] + it[1] - vertex);
        open.extend(neighbours.filter(|&it| depths[it as usize] < 0).map(|it| (it, depth + 1)));
    }
    depths
}

#[test]
fn a_tree_or_permutation_of_200_comes_down_to_the_true_minimum() {
    let (tree, permutation) = ("n in 1..200; tree n", "n in 1..200; p[n] permutation");
    let height = |it: &[i64], start| depths(it, start).into_iter().max().unwrap();
    let farthest =
        |it: &[i64]| depths(it, 1).iter().position(|&depth| depth == height(it, 1)).unwrap() as i64;
    let degree = |it: &[i64], vertex| it[1..].iter().filter(|&&end| end == vertex).count();
    let cycle = |it: &[i64]| {
        std::iter::successors(Some(it[1]), |&at| (at != 1).then(|| it[at as usize])).count()
    };
    let longest_fall = |it: &[i64]| {
        let mut ends: Vec<i64> = Vec::new();
        for &value in &it[1..] {
            let at = ends.partition_point(|&end| end > value);
            ends.splice(at..ends.len().min(at + 1), [value]);
        }
        ends.len()
    };
    let table: [(&str, Fails, i64); 9] = [
        (tree, &|it| height(it, 1) != height(it, farthest(it)), 3),
        (tree, &|it| height(it, 1) >= 12, 13),
        (tree, &|it| (1..=it[0]).any(|vertex| degree(it, vertex) >= 7), 8),
        (tree, &|it| (1..=it[0]).filter(|&vertex| degree(it, vertex) >= 3).count() >= 3, 8),
        ("n in 1..200; tree n rooted", &|it| height(it, 1) >= 9 && degree(it, 1) >= 2, 11),
        (
            "n in 1..200; p[n-1] parents",
            &|it| it[1..].iter().filter(|&&up| up == it[it.len() - 1]).count() >= 9,
            10,
        ),
        (permutation, &|it| longest_fall(it) >= 9, 9),
        (permutation, &|it| cycle(it) >= 11, 11),
        (permutation, &|it| it[1..].windows(3).any(|w| w[1] < w[2] && w[2] < w[0]), 3),
    ];
    for (number, (text, fails, least)) in table.into_iter().enumerate() {
        for input in shrunk(text, fails) {
            assert_eq!(input[0], least, "row {number}: {input:?}");
        }
    }
}

#[test]
fn tests_and_edges_are_dropped_and_values_lowered() {
    let has_twins = |it: &[i64]| it.windows(2).any(|two| two[0] == two[1] && two[0] >= 1000);
    for input in shrunk("t in 1..5; repeat t; n in 1..200; a[n] in 0..1e9; end", &has_twins) {
        assert_eq!(input, [1, 2, 1000, 1000]);
    }
    let overflows = |it: &[i64]| it[1..].iter().sum::<i64>() > i32::MAX.into();
    for input in shrunk("n in 1..200; a[n] in 1..1e9", &overflows) {
        assert_eq!((input[0], input[1..].iter().sum()), (3, 1_i64 << 31));
    }
    for input in
        shrunk("n in 1..200, m in 0..400; graph n m simple connected", &|it| it[1] >= it[0] + 2)
    {
        assert_eq!(input[..2], [4, 6]);
    }
    let text = "n in 1..200; a[n] in 0..99; q in 1..50; repeat q; l in 1..n, r in l..n; end";
    let has_long_fall = |it: &[i64]| {
        let (values, queries) = (&it[..=it[0] as usize], &it[it[0] as usize + 2..]);
        queries.chunks(2).any(|ends| {
            ends[1] - ends[0] >= 2 && values[ends[0] as usize] > values[ends[1] as usize]
        })
    };
    for input in shrunk(text, &has_long_fall) {
        assert_eq!(input, [3, 1, 0, 0, 1, 1, 3]);
    }
}

#[test]
fn conditions_on_lists_and_primes_still_hold_as_an_input_comes_down() {
    let table: [(&str, Fails, &[i64]); 3] = [
        ("n in 1..200; a[n] in 1..n where a[i] != i", &|it| it[0] >= 3, &[3, 2, 1, 1]),
        ("n in 1..200; a[n] in 1..900 where sum(a) == 900", &|_| true, &[1, 900]),
        ("n in 1..200; a[n] in 1..1e6 prime", &|it| it[1..].iter().any(|&p| p > 90), &[1, 97]),
    ];
    for (text, fails, least) in table {
        shrunk(text, fails).iter().for_each(|input| assert_eq!(input, least, "{text}"));
    }
    let brackets = format("n in 1..99; s[n] of '()' balanced");
    let mut is_deep = |input: &[u8]| Ok(String::from_utf8_lossy(input).contains("((("));
    let small = shrink(&brackets, b"14\n()(((())()))()\n", &|| Ok(()), &mut is_deep);
    assert_eq!(small.unwrap(), b"6\n((()))\n");
}

#[test]
fn a_spent_budget_ends_the_work_though_no_candidate_is_valid() {
    let words = format("repeat 3; s[1..9] of 'a'; end");
    let ended = shrink(&words, b"a\na\na\n", &|| anyhow::bail!("spent"), &mut |_| Ok(true));
    assert!(ended.is_err());
}
