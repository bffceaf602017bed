//! Several runs at once, on one cache and one output folder.

use std::fs;

use super::jobs::{BLESS, COURSEWORK, GENERATE, GRADE};

#[test]
fn they_all_succeed_and_leave_what_one_would() {
    for job in [GENERATE, BLESS, GRADE, COURSEWORK] {
        let (course, folder) = (job.course(), job.folder());
        let runs = [(); 3].map(|()| job.start(&folder));
        assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(0); 3]);
        course.assert_finished(&folder.path("out"));
        assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
    }
}
