//! The `anim` command.

fn main() -> std::process::ExitCode {
    anim::command_line()
}
