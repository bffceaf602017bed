//! Help, completions and the manual page.

use crate::support::{Folder, have};

const COMMANDS: [&str; 11] = [
    "judge",
    "solve",
    "generate",
    "stress",
    "verify",
    "grade",
    "report",
    "init",
    "export",
    "doctor",
    "completions",
];

#[test]
fn an_unknown_command_is_a_usage_error_with_a_suggestion() {
    Folder::new().minos(&["jduge"]).exits(2).says("'judge'");
}

#[test]
fn every_command_has_examples_and_a_section_in_the_manual() {
    let folder = Folder::new();
    let manual = folder.minos(&["completions", "man"]);
    for command in COMMANDS {
        folder
            .minos(&[command, "--help"])
            .exits(0)
            .says("Examples:")
            .says(&format!("  minos {command}"));
        manual.exits(0).says(&format!(".SH \"MINOS {}\"", command.to_uppercase()));
    }
}

#[test]
fn bash_completes_a_flag() {
    let folder = Folder::new();
    folder.write("minos.bash", &folder.minos(&["completions", "bash"]).exits(0).stdout);
    let script = "source minos.bash; COMP_WORDS=(minos judge --fail); COMP_CWORD=2; _minos minos --fail judge; echo $COMPREPLY";
    let output =
        std::process::Command::new("bash").args(["-c", script]).current_dir(folder.root()).output();
    assert_eq!(output.unwrap().stdout, b"--fail-fast\n");
}

#[test]
fn every_list_of_commands_says_what_each_is_for() {
    for args in [&["--help"][..], &["help"], &["completions", "zsh"]] {
        Folder::new().minos(args).exits(0).says("Grade a class").never_says("'grade:'");
    }
}

#[test]
fn one_end_of_file_ends_solve_at_a_keyboard() {
    let script = "import os, subprocess, sys\n\
        keyboard, terminal = os.openpty()\n\
        os.write(keyboard, b'\\x04')\n\
        sys.exit(subprocess.run([sys.argv[1], 'solve'], stdin=terminal, timeout=60).returncode)";
    if have("python3") {
        let mut python = std::process::Command::new("python3");
        assert!(
            python.args(["-c", script, env!("CARGO_BIN_EXE_minos")]).status().unwrap().success()
        );
    }
}
