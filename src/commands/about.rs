//! The commands that describe the program: help, version and completion.

use ytt_engine::{REFERENCE_VERSION, VERSION};

use super::{Command, ROOT, find};
use crate::{
    arguments::{Settings, description},
    console::{Result, input_error, log, print},
};

pub fn help(settings: &Settings) -> Result {
    match &settings.man_directory {
        Some(directory) => clap_mangen::generate_to(description(), directory)
            .map_err(|error| input_error(format!("Cannot write in '{}': {error}", directory.display())).into()),
        None => print_help(settings.topic.as_deref().and_then(find).unwrap_or(&ROOT)),
    }
}

pub fn print_help(command: &Command) -> Result {
    let mut root = description();
    root.build();
    let mut described = root.find_subcommand(command.name).cloned().unwrap_or(root);
    print(described.render_help().to_string().as_bytes())
}

/// Scripts parse standard output, so that has exactly the reference's form.
pub fn version(_: &Settings) -> Result {
    print(format!("ytt version {REFERENCE_VERSION}\n").as_bytes())?;
    log(format!("ytt in Rust {VERSION}\n").as_bytes());
    Ok(())
}

pub fn completion(settings: &Settings) -> Result {
    let Some(shell) = settings.shell else { return print_help(find("completion").unwrap_or(&ROOT)) };
    let (mut command, mut script) = (description(), Vec::new());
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
