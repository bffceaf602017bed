//! A program's output pipes take what a file would.

use super::MODES;
use crate::support::{Folder, have};

#[test]
fn node_loses_no_output_when_it_exits_at_once() {
    if !have("node") {
        return;
    }
    let folder = Folder::new();
    for size in [200_000, 20_000_000] {
        folder.case(&size.to_string(), size.to_string(), "x".repeat(size) + "\n");
    }
    let print = "console.log('x'.repeat(+require('fs').readFileSync(0, 'utf8'))); process.exit(0)";
    folder.write("out.js", print);
    folder.write("err.js", "console.error('x\\n'.repeat(2e6) + 'last words'); process.exit(1)");
    for mode in MODES {
        let judge = |file| folder.minos(&["judge", file, "--time-limit", "10s", "--sandbox", mode]);
        judge("out.js").exits(0);
        judge("err.js").exits(1).says("last words");
    }
}

#[test]
fn output_can_be_reopened_and_synced() {
    let folder = Folder::new();
    let script = "echo a; echo b >/dev/stdout; echo c | dd conv=fsync";
    folder.case("1", "", "a\nb\nc\n").minos(&["judge", "--", "sh", "-c", script]).exits(0);
}
