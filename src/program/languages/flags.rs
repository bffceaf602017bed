//! Adds flags to a language: the user's own, those of `--debug`, and those that switch checks on.

use super::language::{Family, Language};

const DEBUG_C: &str = "-g -Og -fno-omit-frame-pointer -fsanitize=address,undefined \
    -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -Wall -Wextra -DLOCAL";
/// A trap needs no sanitizer's runtime.
const BOUNDS: &str = "-fsanitize=bounds -fsanitize-undefined-trap-on-error -D_GLIBCXX_ASSERTIONS";
const DEBUG_RUST: &str = "-C debug-assertions=on -C overflow-checks=on --cfg LOCAL";

/// These silence warnings, drop line numbers, or cannot go with a sanitizer.
const IN_THE_WAY: [&str; 4] = ["-w", "-s", "-static", "-Werror"];
/// The leak checker needs `ptrace`, and a leak fails no case.
const ASAN_OPTIONS: &str =
    "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1";

/// The checks that were found to work on this machine, for one language.
#[derive(Clone, Default)]
pub struct Choice {
    /// `None` where not even the warnings can be had.
    pub flags: Option<&'static [&'static str]>,
    pub why_no_sanitizers: Option<String>,
}

impl Language {
    /// A C or C++ `compile` line of the problem's gets them even if it has no `{flags}`.
    pub fn add_flags(&mut self, flags: &[String]) {
        let is_compiler =
            |word: &String| ["cc", "++", "clang"].iter().any(|name| word.contains(name));
        if !flags.is_empty()
            && self.traits.family == Family::C
            && !self.uses("flags")
            && self.compile.first().is_some_and(is_compiler)
        {
            self.flags.clear();
            self.compile.push("{flags}".to_owned());
        }
        self.flags.extend_from_slice(flags);
    }

    pub fn for_debugging(&mut self) {
        match self.traits.family {
            Family::C => self.add_checks(&[DEBUG_C], true),
            Family::Rust => self.add_flags(&words(&[DEBUG_RUST])),
            _ => {}
        }
    }

    /// Makes an index outside an array or a container a crash. Other languages check by themselves.
    pub fn check_bounds(&mut self) {
        if self.traits.family == Family::C {
            self.add_flags(&words(&[BOUNDS]));
        }
    }

    /// For C and C++. With `symbolize`, a sanitizer's stacks name lines and not only addresses.
    pub fn add_checks(&mut self, flags: &[&str], symbolize: bool) {
        for words in [&mut self.flags, &mut self.compile] {
            words.retain(|word| !IN_THE_WAY.contains(&word.as_str()));
        }
        self.add_flags(&words(flags));
        self.traits.keeps_warnings = true;
        let symbolize = format!("symbolize={}", u8::from(symbolize));
        self.env.insert("ASAN_OPTIONS".into(), format!("{ASAN_OPTIONS}:{symbolize}"));
        self.env.insert("UBSAN_OPTIONS".into(), format!("print_stacktrace=1:{symbolize}"));
    }
}

fn words(flags: &[&str]) -> Vec<String> {
    flags.iter().flat_map(|flags| flags.split_whitespace()).map(str::to_owned).collect()
}
