//! Processes, and memory that is kept outside a process.

use super::place::everywhere;

#[test]
fn processes_and_threads_are_bounded() {
    everywhere(|site| {
        site.blocks("processes", &[]);
        site.blocks("threads", &[]);
    });
}

#[test]
fn the_working_folder_has_a_size_limit() {
    everywhere(|site| site.blocks("files", &["--memory-limit", "1GiB"]));
}

#[test]
fn memory_cannot_be_hidden() {
    everywhere(|site| {
        let flags = ["--memory-limit", "32MiB"];
        for hiding_place in ["unlinked", "memfd", "segment"] {
            site.blocks(hiding_place, &flags);
        }
        assert_eq!(site.probe("mapping", &flags), "MLE");
        assert_eq!(site.probe("mapping", &[]), "AC");
    });
}
