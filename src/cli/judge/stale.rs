//! Keeps an earlier run's reports from speaking for a run that could not be made.

use crate::base::interrupt;
use crate::cli::report_flags::ReportFlags;
use crate::result::{Context, Judgement, Run};

/// Puts `error` in the place of each earlier report. A failure to do so would only hide it.
pub fn retract(reports: &ReportFlags, error: &anyhow::Error) {
    if !interrupt::requested() {
        let judgement = Judgement::impossible(format!("{error:#}"));
        let _ = reports.replace_earlier(&Run { context: Context::default(), judgement });
    }
}
