//! Finding compilers and interpreters, and `minos doctor`.

use std::process::Command;

use super::{C, PYTHON, gets, is_confined, judge, judging, sum, write_script};
use crate::support::{Folder, Ran};

/// With `bin` first on the PATH.
fn preferring(bin: &std::path::Path, mut command: Command) -> Ran {
    command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    Ran::of(command)
}

fn make_environment(folder: &Folder, name: &str) {
    let mut python = Command::new("python3");
    assert!(
        python
            .args(["-m", "venv", "--without-pip"])
            .arg(folder.path(name))
            .status()
            .unwrap()
            .success()
    );
    let version =
        std::fs::read_dir(folder.path(name).join("lib")).unwrap().next().unwrap().unwrap();
    std::fs::write(version.path().join("site-packages/installed.py"), PYTHON).unwrap();
}

#[test]
fn a_missing_compiler_is_exit_2_with_the_cure() {
    let folder = sum();
    let mut minos = judging(folder.write("a.c", C), &["a.c"]);
    minos.env("PATH", folder.root());
    Ran::of(minos).exits(2).says("`gcc` is not installed").says("install gcc");
}

#[test]
fn a_shim_is_asked_once_a_run_in_the_callers_folder() {
    let (folder, manager) = (sum(), Folder::new());
    make_environment(&manager, "real");
    let root = manager.root().display();
    write_script(
        &manager,
        "shims/python3",
        &format!("#!/bin/sh\npwd -P >>'{root}/log'\nexec '{root}/real/bin/python3' \"$@\"\n"),
    );
    folder.write("a.py", "import installed\n");
    let times_asked = |args: &[&str]| {
        gets("AC", &preferring(&manager.path("shims"), judging(&folder, args)));
        manager.read("log").lines().count()
    };
    assert_eq!(times_asked(&["a.py"]), 1);
    assert_eq!(times_asked(&["--", "sh", "-c", "python3 a.py"]), 2);
    let here = folder.root().canonicalize().unwrap();
    assert_eq!(manager.read("log").lines().next(), here.to_str());
}

#[test]
fn a_virtual_environment_in_the_problem_folder_opens_nothing_else() {
    let folder = sum();
    make_environment(&folder, ".");
    folder.write("a.py", "import installed\n").write("private.txt", "42345\n");
    gets("AC", &preferring(&folder.path("bin"), judging(&folder, &["a.py"])));
    gets("AC", &judge(&folder, &["--", "bin/python3", "a.py"]));
    folder.write("b.py", format!("print(open({:?}).read())", folder.path("private.txt")));
    let ran = preferring(&folder.path("bin"), judging(&folder, &["b.py"]));
    if is_confined(&ran) {
        gets("RE", &ran);
    }
}

#[test]
fn a_tool_in_a_personal_bin_folder_opens_nothing_beside_it() {
    let (folder, home) = (sum(), Folder::new());
    home.write(".cargo/credentials.toml", "42345\n");
    let script = format!("#!/bin/sh\ncat '{}'\n", home.path(".cargo/credentials.toml").display());
    write_script(&home, ".cargo/bin/peek", &script);
    let run = |args: &[&str]| preferring(&home.path(".cargo/bin"), judging(&folder, args));
    gets("AC", &run(&["--sandbox", "off", "--", "peek"]));
    let ran = run(&["--", "peek"]);
    if is_confined(&ran) {
        gets("RE", &ran).says("credentials.toml");
    }
}

#[test]
fn the_tool_under_test_is_never_swapped_for_the_systems() {
    let folder = Folder::new();
    folder.case("1", "2\n1\n", "1\n2\n").write("wrap.sh", "sort\n");
    folder.write("indirect.sh", "name=so\n${name}rt\n").write("own.sh", "order\n");
    write_script(&folder, "build/sort", "#!/bin/sh\necho broken\n");
    write_script(&folder, "build/order", "#!/bin/sh\necho broken\n");
    let programs: [&[&str]; 7] = [
        &["indirect.sh"],
        &["--", "sh", "wrap.sh"],
        &["--", "sh", "indirect.sh"],
        &["--", "sh", "own.sh"],
        &["--", "sort"],
        &["--sandbox", "off", "--", "sh", "wrap.sh"],
        &["wrap.sh"],
    ];
    for bin in [folder.path("build"), "build".into()] {
        for args in programs {
            gets("WA", &preferring(&bin, judging(&folder, args))).says("broken");
        }
    }
    let mut after_the_system = judging(&folder, &["--", "sh", "-c", "order >/dev/null; sort"]);
    after_the_system.env("PATH", format!("/usr/bin:/bin:{}", folder.path("build").display()));
    gets("AC", &Ran::of(after_the_system));
}

#[test]
fn a_first_line_cannot_choose_a_program_of_the_users() {
    let folder = sum();
    write_script(&folder, "bin/right", "#!/bin/sh\necho 42345\n");
    folder.write("a", format!("#!{}\n", folder.path("bin/right").display()));
    gets("CE", &preferring(&folder.path("bin"), judging(&folder, &["a"]))).says("a script for");
}

#[test]
fn doctor_lists_what_works_and_the_cure_for_the_rest() {
    let folder = Folder::new();
    write_script(&folder, "bin/javac", "#!/bin/sh\necho 'javac: half installed' >&2\nexit 1\n");
    // These take seconds to try.
    for slow in ["bin/kotlinc", "bin/ghc"] {
        write_script(&folder, slow, "#!/bin/sh\nexit 1\n");
    }
    let ran = preferring(&folder.path("bin"), folder.command(&["doctor", "--sandbox", "off"]));
    ran.exits(0).says("Sandbox: none").says("missing  file isolation").says("ok       c ");
    ran.says("missing  java\n").says("half installed").says("install a JDK");
}

#[test]
fn a_path_entry_may_hold_dots_and_links() {
    let (folder, tools) = (sum(), Folder::new());
    make_environment(&tools, "deep/env");
    tools.write("other/a", "").write("deep/inner/a", "");
    std::os::unix::fs::symlink("deep/inner", tools.path("link")).unwrap();
    std::os::unix::fs::symlink("other/../deep/env", tools.path("current")).unwrap();
    folder.write("a.py", "import installed\n");
    for bin in ["other/../deep/env/bin", "deep/./env/bin/", "link/../env/bin", "current/bin"] {
        for args in [&["a.py"][..], &["--", "python3", "a.py"]] {
            gets("AC", &preferring(&tools.path(bin), judging(&folder, args)));
        }
    }
}

#[test]
fn a_readable_path_may_hold_dots() {
    let (folder, shared) = (sum(), Folder::new());
    shared.write("lib/sum.h", C).write("other/a", "");
    let path = shared.path("other/../lib");
    folder.write("a.c", "#include <sum.h>\n");
    gets("AC", &judge(&folder, &["a.c", "--allow-read", path.to_str().unwrap()]));
}
