//! The `ytt` command: reads its arguments into `Settings`, and hands them to one of `commands`.

mod arguments;
mod commands;
mod console;
mod inputs;
mod interrupt;
mod memory;
mod outputs;
mod settings;
mod shard;

use std::{env, process::ExitCode};

use console::Stop;
use settings::Settings;

fn main() -> ExitCode {
    memory::prepare();
    let mut settings = Settings::default();
    match commands::run(&env::args_os().collect::<Vec<_>>(), &mut settings) {
        Ok(()) | Err(Stop::BrokenPipe) => ExitCode::SUCCESS,
        Err(Stop::Failed(diagnostics)) => {
            console::report(&diagnostics, &settings);
            ExitCode::FAILURE
        }
        Err(Stop::Signalled(signal)) => ExitCode::from(128 + signal),
    }
}
