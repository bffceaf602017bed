//! Talks to a harness, which is minos's own code inside the runner's process.
//!
//! A harness reads a key, the seconds that a test may take, and then lines of a word and a name:
//!
//! | `file`  | Where to look for tests                                            |
//! | `given` | One of the teacher's files                                         |
//! | `test`  | A test to run. With no such line, all are run                      |
//! | `last`  | The last known run of a test. Any runs after it are to be run, too |
//!
//! It writes lines of the key, a kind, a name, the CPU seconds used and any texts, between tabs. A
//! name may stand for all the tests below it.
//!
//! | `found`                    | Its texts are a label, a file, a weight, and `hidden`           |
//! | `begin`, `closed`          | What is to blame if the process ends, and that nothing is       |
//! | `pass`, `wild`, `skip`     | `wild` is a pass with a value that equals everything            |
//! | `fail`, `error`, `unbuilt` | Their texts are a message, a trace, and what the test printed   |
//! |                            | and any share of its points that it has earned                  |
//! | `slow`                     | The test has overrun, and the harness ends the process          |
//! | `missing`, `unfit`         | The runner is not installed, or would pass over some tests      |
//! | `plain`                    | A later runner in the table would run the same tests            |
//! | `done`                     | The runner has come to its end                                  |

use anyhow::{Context, Result};

use super::{Orders, Reader, Said};
use crate::judge::unit::pass::{Ending, Pass, Refusal};
use crate::program::unit::Test;
use crate::result::Verdict;

pub struct Harness;

impl Reader for Harness {
    fn input(&self, Orders { targets, given, wanted, key, limit, .. }: &Orders) -> String {
        let mut input = format!("{key}\n{}\n", limit.as_secs_f64());
        input.extend(targets.iter().map(|target| format!("file {target}\n")));
        input.extend(given.iter().map(|name| format!("given {name}\n")));
        for Test { name, is_last_run, .. } in *wanted {
            input += &format!("test {name}\n");
            if *is_last_run {
                input += &format!("last {name}\n");
            }
        }
        input
    }

    fn arguments(&self, _: &Orders) -> Vec<String> {
        Vec::new()
    }

    fn read(&self, Said { orders, stdout, .. }: &Said, pass: &mut Pass) -> Result<()> {
        let lines = stdout.split('\n');
        for line in lines.filter_map(|line| line.strip_prefix(orders.key)?.strip_prefix('\t')) {
            let mut fields = line.split('\t').map(unescaped);
            let [kind, name, cpu, message, trace, printed, more] =
                [(); 7].map(|()| fields.next().unwrap_or_default());
            let ending = match &*kind {
                "pass" => Ending::new(Verdict::Ac, ""),
                "wild" => Ending { met_wildcard: true, ..Ending::new(Verdict::Ac, "") },
                "skip" => Ending::skipped(),
                "slow" if message.is_empty() => Ending::too_slow(orders.limit),
                "slow" => Ending::new(Verdict::Tle, &message),
                "fail" => Ending::new(Verdict::Wa, &message),
                "unbuilt" => Ending::new(Verdict::Ce, &message),
                "error" if message.contains("MemoryError") => Ending::new(Verdict::Mle, &message),
                "error" => Ending::new(Verdict::Re, &message),
                "found" => {
                    let (weight, is_hidden) = (weight(&printed, &name)?, more == "hidden");
                    let (label, file, selector) = (message, trace, name.clone());
                    pass.find(Test {
                        name,
                        label,
                        selector,
                        file,
                        weight,
                        is_hidden,
                        ..Test::default()
                    });
                    continue;
                }
                other => {
                    note(other, name, message, pass);
                    continue;
                }
            };
            // A teardown may fail an earlier test once the next has begun.
            if pass.open.as_ref().is_some_and(|open| *open == name || !pass.has_found(open)) {
                pass.open = None;
            }
            let share = more.parse().ok().filter(|share| (0.0..=1.0).contains(share));
            pass.end(name, Ending { share, trace, printed, ..ending }.timed(&cpu));
        }
        Ok(())
    }
}

fn note(kind: &str, name: String, message: String, pass: &mut Pass) {
    match kind {
        "begin" => pass.open = Some(name),
        "closed" => pass.open = None,
        "plain" => pass.has_lighter_runner = true,
        "missing" => pass.refusal = Some(Refusal::Missing(message)),
        "unfit" => pass.refusal = Some(Refusal::Unfit(message)),
        "done" => {
            pass.open = pass.open.take().filter(|open| pass.has_found(open));
            pass.is_complete = pass.open.is_none();
        }
        _ => {}
    }
}

fn weight(text: &str, test: &str) -> Result<Option<f64>> {
    let number = text.parse().ok().filter(|weight| (0.0..=1e9).contains(weight));
    let why = || format!("the test {test} has the weight {text}; give it a number from 0 to 1e9");
    (!text.is_empty()).then(|| number.with_context(why)).transpose()
}

fn unescaped(field: &str) -> String {
    let parts = field.split("\\\\").map(|part| part.replace("\\t", "\t").replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\")
}
