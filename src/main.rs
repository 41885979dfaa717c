//! The `ytt` command: reads its arguments into `Settings`, and hands them to one of `commands`.

mod arguments;
mod batch;
mod commands;
mod console;
mod inputs;
mod interrupt;
mod memory;
mod outputs;

use std::process::ExitCode;

use console::Stop;

fn main() -> ExitCode {
    memory::prepare();
    let mut settings = arguments::Settings::default();
    let result = arguments::parse(std::env::args_os().collect(), &mut settings).and_then(|run| run(&settings));
    match result {
        Ok(()) | Err(Stop::Finished) => ExitCode::SUCCESS,
        Err(Stop::Failed(diagnostics)) => {
            console::report(&diagnostics, &settings);
            ExitCode::FAILURE
        }
        Err(Stop::Signalled(signal)) => ExitCode::from(128 + signal),
    }
}
