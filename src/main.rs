//! The `lifeband` command. See `cli` for how it reads arguments and reports results.

fn main() -> std::process::ExitCode {
    lifeband::run_command_line()
}
