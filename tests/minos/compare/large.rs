//! Outputs far larger than any buffer.

use std::fs::File;
use std::io::{self, Read};

use super::first_case;
use crate::support::Folder;

const LENGTH: u64 = 40_000_000;

#[test]
fn one_huge_token_is_compared_to_its_last_byte_in_bounded_memory() {
    let folder = Folder::new();
    folder.case("1", "", "");
    let mut answer = File::create(folder.path("cases/1.ans")).unwrap();
    io::copy(&mut io::repeat(b'7').take(LENGTH), &mut answer).unwrap();
    let sevens = |length| format!("head -c {length} /dev/zero | tr '\\0' 7");
    let flags = ["--tolerance", "1e-6", "--time-limit", "30s"];
    assert_eq!(first_case(&folder, &flags, &["sh", "-c", &sevens(LENGTH)])["verdict"], "AC");

    let wrong = first_case(&folder, &flags, &["sh", "-c", &(sevens(LENGTH - 1) + "; echo 8")]);
    assert!(wrong["message"].as_str().unwrap().starts_with("line 1, column 40000000: "));
    assert!(wrong.to_string().len() < 2000);

    #[cfg(target_os = "linux")]
    {
        // Most of the peak is the unoptimised binary itself.
        let small = Folder::new();
        small.case("1", "", "7");
        let floor = peak_kib(&small, &flags, "echo 7; sleep 0.5");
        assert!(peak_kib(&folder, &flags, &sevens(LENGTH)) < floor + 16 * 1024);
    }
}

/// The peak resident memory of minos, read while it runs.
#[cfg(target_os = "linux")]
fn peak_kib(folder: &Folder, flags: &[&str], script: &str) -> u64 {
    let mut command =
        folder.command(&[&["judge", "-q"], flags, &["--", "sh", "-c", script]].concat());
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut peak = None;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let field = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = peak.max(field.and_then(|kib| kib.trim_end_matches("kB").trim().parse().ok()));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    peak.unwrap()
}

#[test]
fn a_huge_wrong_output_gets_a_short_diff() {
    let folder = Folder::new();
    folder.case("1", "", "1\n2\n");
    let ran = folder.minos(&["judge", "--time-limit", "30s", "--", "seq", "3000000"]);
    ran.exits(1).says("line 3, column 1: expected the end of the output, got 3");
    assert!(ran.stdout.lines().count() < 30);
}

#[test]
fn endless_output_is_stopped_whether_or_not_it_differs() {
    let folder = Folder::new();
    folder.case("1", "", "\n");
    for line in ["wrong", ""] {
        let case = first_case(&folder, &["--output-limit", "1MiB"], &["yes", line]);
        assert_eq!(case["verdict"], "OLE");
    }
}

#[test]
fn much_on_standard_error_does_no_harm() {
    let folder = Folder::new();
    folder.case("1", "", "16\n");
    let flags = ["--output-limit", "1MiB", "--time-limit", "30s"];
    let script = "head -c 20000000 /dev/zero >&2; echo 16";
    assert_eq!(first_case(&folder, &flags, &["sh", "-c", script])["verdict"], "AC");
}
