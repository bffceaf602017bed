//! A declared input format, in each command that uses one.

mod export;
mod feedback;
#[cfg(target_os = "linux")]
mod forks;
mod generate;
mod language;
mod stress;

use crate::support::Folder;

const ARRAY: &str = "n in 1..300; a[n] in 0..1e9";

/// A C program that reads `ARRAY`, and prints its sum as `total` holds it.
fn summing(total: &str) -> String {
    format!(
        "#include <stdio.h>\nint main(void) {{\n    int n, a;\n    {total} sum = 0;\n    \
         if (scanf(\"%d\", &n) != 1) return 1;\n    while (n--) if (scanf(\"%d\", &a) == 1) sum += a;\n    \
         printf(\"%lld\\n\", (long long) sum);\n}}\n"
    )
}

/// The problem of summing an array, with `more` in its `judge.toml`.
fn problem(more: &str) -> Folder {
    let folder = Folder::new();
    let top = format!("format = 1\nseed = 1\nreference = 'right.c'\ninput_format = '{ARRAY}'");
    folder.write("judge.toml", format!("{top}\n{more}")).write("right.c", summing("long long"));
    folder
}
