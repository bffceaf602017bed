//! Starts, confines and measures programs.

pub fn serve_if_launcher() -> Option<std::process::ExitCode> {
    None
}
