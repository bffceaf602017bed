//! What must hold of the readers of what a submission is, and of what it writes.

use std::time::Duration;

use super::texts::{expand, text, words};
use crate::compare::{Mode, Rules};
use crate::judge::Pass;
use crate::judge::diagnose::outputs::Texts;
use crate::judge::readers::{Orders, Said};
use crate::mark::{Block, blocks};
use crate::program::unit::{Test, Tests};
use crate::program::{File, Tree, notebook};

/// What a runner says of the reference lists the tests. The same words from a submission then give
/// each test that passed a result, and any other words can be read.
pub fn reports(bytes: &[u8]) {
    const WORDS: &str = "\nK\tfound\t@\nK\tpass\t@\nK\tfail\t@\nK\tbegin\t@\nK\tdone\n@\
        \nK\toutput 0\n@\nK\treport\n@\nK\tstatus 0\n@\nK\tstatus 1\n@\nK\trefused 0\n@\
        running 1 test\n@\nok a::b\n@\nfailed b\n@\n---- b stdout ----\n@thread 'b' panicked at src/a:1:1:\n@\
        \n=== RUN T/a\n@\n--- PASS: T@\n--- FAIL: T@ (0.1s)\n@<testsuite name='s'>@</testsuite>@\
        <testcase status='run' name='@'/>@'><failure message='a'/></testcase>@&#x1b;@\
        <TestCase name='a'>@<OverallResult success='true'/></TestCase>@<Exception/>@é";
    const READERS: [&str; 6] = ["harness", "xml", "cargo", "go", "gtest", "catch2"];
    let [choice, bytes @ ..] = bytes else { return };
    let reader = crate::judge::reader_named(READERS[usize::from(*choice) % READERS.len()]).unwrap();
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let [first, second] = [(); 2].map(|()| text(parts.next().unwrap_or_default(), &words(WORDS)));
    let read = |stdout: &str, listed: &[Test]| {
        let tests = Tests { listed: listed.to_vec(), ..Tests::default() };
        let (targets, wanted) = (&["a".to_owned()], &Vec::from_iter(listed));
        let limit = Duration::from_secs(1);
        let orders = Orders { tests: &tests, targets, given: &[], wanted, key: "K", limit };
        let (files, mut pass) = (&[("a.xml".into(), Ok(stdout.to_owned()))], Pass::default());
        reader.read(&Said { orders: &orders, stdout, files }, &mut pass).ok().map(|()| pass)
    };
    let Some(reference) = read(&first, &[]) else { return };
    let listed = reference.found();
    let [again, other] = [first, second].map(|said| read(&said, listed));
    for test in listed {
        drop(other.as_ref().map(|pass| pass.result_of(test).cloned()));
        let passes = |pass: &Pass| pass.result_of(test).is_some_and(|ending| ending.is_pass());
        assert_eq!(passes(&reference), passes(again.as_ref().unwrap()), "{}", test.name);
    }
}

/// Any build file of a Java project can be read, and so can any notes that its tool leaves.
pub fn builds(bytes: &[u8]) {
    const WORDS: &str = "<project>@</project>@<dependencies><dependency>@</dependency></dependencies>@\
        <groupId>junit</groupId>@<artifactId>${a}</artifactId>@<properties><a>junit</a></properties>@\
        <configuration/>@testImplementation '@junit:junit:4@\0path a.jar@\0runs a#b@\0env @\0flag @\
        \0options -processorpath @<testcase classname='a' name='b'/>@é";
    crate::program::unit::fuzz_java_build(&text(bytes, &words(WORDS)));
}

/// Any two outputs can be compared in the search for a cause.
pub fn outputs(bytes: &[u8]) {
    const WORDS: &str = "2147483648@-9223372036854775808@170141183460469231731687303715884105727@\
        0.333333@1e308@nan@Enter a number: @[1, 2]@0x7ffc@é";
    let mut parts = bytes.splitn(3, |&byte| byte == b'|');
    let [answer, output, input] =
        [(); 3].map(|()| expand(parts.next().unwrap_or_default(), &words(WORDS)));
    for mode in [Mode::Lines, Mode::Tokens, Mode::Exact] {
        let texts = Texts::new(Rules { mode, ..Rules::default() }, &answer, &output);
        drop(texts.map(|texts| texts.likeness(&String::from_utf8_lossy(&input))));
    }
}

/// A notebook becomes a script that can be run, and the marking page shows all its lines of code.
pub fn notebooks(bytes: &[u8]) {
    const WORDS: &str =
        "\n%time @%%time\n@%%writefile a.py\n@\n!ls@\n    @\"\"\"@\\\n@x = !a@é@\r\n";
    let source = text(bytes, &words(WORDS));
    let cell = |source| serde_json::json!({ "cell_type": "code", "source": source });
    let json = serde_json::json!({ "cells": Vec::from_iter(source.split('|').map(cell)) });
    let mut tree = Tree::from([("a.ipynb".to_owned(), File::source(json.to_string()))]);
    notebook::convert(&mut tree, true).unwrap();
    notebook::make_runnable(&mut tree);
    assert_eq!(tree["a.ipynb"].text(), json.to_string());

    let lines = |block: &Block| if let Block::Code { lines } = block { lines.len() } else { 0 };
    let shown: usize = blocks("a.ipynb", json.to_string().as_bytes()).iter().map(lines).sum();
    assert!(shown >= notebook::notebook_code(&json.to_string()).unwrap().lines().count());
    drop(blocks("a.ipynb", source.as_bytes()));
}
