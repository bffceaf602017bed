//! The precompiled header and the archive of javac's classes.

use std::fs;
use std::path::PathBuf;

use super::{gets, judging, sum, write_script};
use crate::support::{Folder, Ran, have};

/// A problem whose `g++` finds a small `<bits/stdc++.h>` first. The header notes which file it was
/// read for, which a precompiled one keeps.
fn with_small_header() -> Folder {
    let folder = sum();
    let header = "#include <cstdio>\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n\
        #ifndef READ_IN\n#define READ_IN\nconst int extra = EXTRA;\nconst char read_in[] = __BASE_FILE__;\n#endif\n";
    folder.write("gcc/include/c++/bits/stdc++.h", header);
    let include = folder.path("gcc/include/c++");
    let compiler =
        format!("#!/bin/sh\nPATH=${{PATH#*:}} exec g++ -isystem '{}' \"$@\"\n", include.display());
    write_script(&folder, "gcc/bin/g++", &compiler);
    folder.write("gcc/lib/gcc/mark", "");
    folder
}

fn judge(folder: &Folder, args: &[&str], cache_size: &str) -> Ran {
    let mut minos = judging(folder, &[args, &["--no-explain"]].concat());
    let path = format!("{}:{}", folder.path("gcc/bin").display(), std::env::var("PATH").unwrap());
    minos.env("MINOS_CACHE_DIR", folder.path("cache")).env("MINOS_CACHE_SIZE", cache_size);
    minos.env("PATH", path);
    Ran::of(minos)
}

fn cached(folder: &Folder, extension: &str) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(folder.path("cache")).into_iter().flatten();
    all.map(|item| item.into_path())
        .filter(|path| path.extension() == Some(extension.as_ref()))
        .collect()
}

#[test]
fn a_header_is_precompiled_for_a_second_build_and_changes_no_result() {
    let folder = with_small_header();
    let edits = std::cell::Cell::new(0);
    let run = |before: &str, flags: &[&str], cache_size: &str| {
        let source = format!(
            "{before}#include <bits/stdc++.h>\n#include <bits/stdc++.h>\n\
             int main() {{ std::printf(\"%s:%d\", read_in, extra); }} // {}",
            edits.replace(edits.get() + 1)
        );
        judge(folder.write("a.cpp", source), &[&["a.cpp"], flags].concat(), cache_size)
    };
    run("", &[], "1GiB").says("got a.cpp:0");
    run("", &[], "100MiB").says("got a.cpp:0");
    assert_eq!(cached(&folder, "gch").len(), 0);
    run("", &[], "1GiB").says("got main.cpp:0");
    run("#define EXTRA 1\n", &[], "1GiB").says("got a.cpp:1");
    run("", &["--flags=-DEXTRA=2"], "1GiB").says("got a.cpp:2");

    folder.write("b.cpp", "#include <bits/stdc++.h>\nint extra;");
    gets("CE", &judge(&folder, &["b.cpp"], "1GiB")).says("from b.cpp:1").never_says("main.cpp");

    let [header] = &cached(&folder, "gch")[..] else { panic!("one set of flags was used twice") };
    let mut bytes = fs::read(header).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].fill(0);
    fs::write(header, bytes).unwrap();
    run("", &[], "1GiB").says("got a.cpp:0");
}

#[test]
fn javac_gets_an_archive_that_holds_nothing_of_a_submission() {
    if !have("javac") {
        return;
    }
    let folder = sum();
    for (answer, verdict, archives) in [("1", "WA", 0), ("42345", "AC", 1)] {
        let source = format!(
            "class Zebra {{ public static void main(String[] a) {{ System.out.print({answer}); }} }}"
        );
        gets(verdict, &judge(folder.write("A.java", source), &["A.java"], "1GiB"));
        assert_eq!(cached(&folder, "jsa").len(), archives);
    }
    let archive = fs::read(&cached(&folder, "jsa")[0]).unwrap();
    assert!(!String::from_utf8_lossy(&archive).contains("Zebra"));
}
