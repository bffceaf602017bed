//! The `minos` binary.

fn main() -> std::process::ExitCode {
    minos_judge::main()
}
