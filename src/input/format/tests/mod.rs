mod generating;
mod reading;
mod shrinking;

use super::{Declared, Format};

/// Between them, these use all of the language.
const FORMATS: [&str; 18] = [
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
];

fn format(text: &str) -> Format {
    Format::clone(&Declared::parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}")).whole)
}

fn numbers(input: &[u8]) -> Vec<i64> {
    String::from_utf8_lossy(input).split_whitespace().map(|it| it.parse().unwrap()).collect()
}
