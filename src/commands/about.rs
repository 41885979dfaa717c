//! The commands that describe the program: help, version and completion.

use ytt_engine::{REFERENCE_VERSION, VERSION};

use super::{COMMAND_LINE, ROOT};
use crate::{
    console::{Result, input_error, log, print},
    settings::Settings,
};

pub fn help(settings: &Settings) -> Result {
    match &settings.man_directory {
        Some(directory) => clap_mangen::generate_to(COMMAND_LINE.described(), directory)
            .map_err(|error| input_error(format!("cannot write in '{}': {error}", directory.display())).into()),
        None => print_help(settings.topic.as_deref().unwrap_or(ROOT.name)),
    }
}

/// A name or alias that no subcommand has gives the help of the whole program.
pub fn print_help(name: &str) -> Result {
    let mut root = COMMAND_LINE.described();
    root.build();
    let mut described = root.find_subcommand(name).cloned().unwrap_or(root);
    print(described.render_help().to_string().as_bytes())
}

/// Scripts parse standard output, so that has exactly the reference's form.
pub fn version(_: &Settings) -> Result {
    print(format!("ytt version {REFERENCE_VERSION}\n").as_bytes())?;
    log(format!("ytt in Rust {VERSION}\n").as_bytes());
    Ok(())
}

pub fn completion(settings: &Settings) -> Result {
    let Some(shell) = settings.shell else { return print_help("completion") };
    let (mut command, mut script) = (COMMAND_LINE.described(), Vec::new());
    if settings.no_descriptions {
        command = without_descriptions(command);
    }
    clap_complete::generate(shell, &mut command, ROOT.name, &mut script);
    print(&script)
}

fn without_descriptions(command: clap::Command) -> clap::Command {
    command.about(None).mut_args(|flag| flag.help(None)).mut_subcommands(without_descriptions)
}

pub fn website(_: &Settings) -> Result {
    let error = input_error("'ytt website' is out of scope for this implementation");
    Err(error.hint("Carvel's playground is at https://carvel.dev/ytt/").into())
}
