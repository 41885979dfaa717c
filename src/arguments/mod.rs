//! From the command line to `Settings` and the command to run.

mod flag;
pub mod flags;
mod settings;
mod syntax;

use std::{ffi::OsString, slice};

use clap::{
    ArgMatches,
    error::{ContextKind, ErrorKind},
};
pub use flag::{Flag, Group};
pub use settings::Settings;

use crate::{
    commands::{self, Command, ROOT, Run, SUBCOMMANDS},
    console::{Result, Stop, input_error},
};

pub fn parse(arguments: Vec<OsString>, settings: &mut Settings) -> Result<Run> {
    read(&arguments, settings).inspect_err(|_| settings.json_diagnostics = asks_for_json(&arguments))
}

/// Whether the last `--diagnostics` says `json`, among arguments that could not be read as a whole.
fn asks_for_json(arguments: &[OsString]) -> bool {
    let form = |(at, word): (usize, &OsString)| match word.to_str()?.strip_prefix("--diagnostics")? {
        "" => Some(arguments.get(at + 1)? == "json"),
        rest => Some(rest.strip_prefix('=')? == "json"),
    };
    arguments.iter().enumerate().rev().find_map(form).unwrap_or(false)
}

fn read(arguments: &[OsString], settings: &mut Settings) -> Result<Run> {
    // Building every flag costs more than a small render. A failure is worth the full parser's suggestions.
    let matches = (parser(Some(arguments)).try_get_matches_from(arguments))
        .or_else(|_| parser(None).try_get_matches_from(arguments))
        .map_err(|error| usage_error(&error, arguments))?;
    let chosen = matches.subcommand().and_then(|(name, matches)| Some((commands::find(name)?, matches)));
    let command = chosen.map_or(&ROOT, |(command, _)| command);
    // Flags may stand on either side of the subcommand.
    apply(&matches, command, settings)?;
    if let Some((_, matches)) = chosen {
        apply(matches, command, settings)?;
    }
    if settings.help {
        commands::about::print_help(command)?;
        return Err(Stop::Finished);
    }
    Ok(if settings.version { commands::about::version } else { command.run })
}

/// With `only`, it leaves out the flags and subcommands that those arguments cannot mean.
fn parser(only: Option<&[OsString]>) -> clap::Command {
    let build = |command: &Command| {
        let flags = command.flags().filter(|flag| only.is_none_or(|arguments| flag.may_be_among(arguments)));
        skeleton(command).args(flags.map(Flag::parsed))
    };
    let is_mentioned = |command: &&Command| only.is_none_or(|all| all.iter().any(|word| command.is_called(word)));
    build(&ROOT).subcommands(SUBCOMMANDS.iter().filter(is_mentioned).map(build))
}

/// The whole command line, for help and completion.
pub fn description() -> clap::Command {
    let describe = |command: &Command| {
        let examples = (!command.examples.is_empty()).then(|| format!("Examples:\n{}", command.examples));
        let mut described = skeleton(command).about(command.about).after_help(examples.unwrap_or_default());
        for group in command.groups {
            described = described.args(group.flags.iter().map(|flag| flag.described().help_heading(group.heading)));
        }
        described
    };
    describe(&ROOT).subcommands(SUBCOMMANDS.iter().map(describe))
}

fn skeleton(command: &Command) -> clap::Command {
    clap::Command::new(command.name).aliases(command.aliases).disable_help_flag(true).disable_help_subcommand(true)
}

fn apply(matches: &ArgMatches, command: &Command, settings: &mut Settings) -> Result {
    for name in matches.ids().map(clap::Id::as_str) {
        let Some(flag) = command.flags().find(|flag| flag.name == name) else {
            return Err(input_error(format!("'ytt {}' does not take --{name}", command.name)).into());
        };
        for value in matches.get_raw(name).into_iter().flatten() {
            flag.apply(settings, value).map_err(input_error)?;
        }
    }
    Ok(())
}

/// Words the error afresh, since that of `clap` could repeat a secret.
fn usage_error(error: &clap::Error, arguments: &[OsString]) -> Stop {
    let context = |kinds: [ContextKind; 2]| kinds.into_iter().find_map(|kind| error.get(kind)).map(ToString::to_string);
    let culprit = context([ContextKind::InvalidArg, ContextKind::InvalidSubcommand]).unwrap_or_default();
    let is_stray = matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand);
    // The second word of a value that lacks its quotes, or a value that lacks its flag.
    let is_secret = |word: &OsString| {
        flags::VALUES.flags.iter().any(|flag| flag.is_secret() && flag.may_be_among(slice::from_ref(word)))
    };
    let may_be_secret = arguments.iter().take_while(|word| **word != *culprit).any(is_secret);
    let culprit = culprit.split_inclusive('=').next().unwrap_or_default();
    let suggestion = context([ContextKind::SuggestedArg, ContextKind::SuggestedSubcommand]);
    let is_misspelt_flag = suggestion.is_some() && culprit.starts_with("--");
    let mut diagnostic = match error.kind() {
        _ if is_stray && may_be_secret && !is_misspelt_flag => input_error(
            "an argument is neither a known flag nor a flag's value; it is not shown, as it may be a secret",
        )
        .hint("put quotes around a value that has spaces, as in -v 'key=two words'"),
        _ if is_stray && culprit.starts_with('-') => input_error(format!("unknown flag '{culprit}'")),
        _ if is_stray => input_error(format!("unexpected argument '{culprit}'")).hint("each input needs its own -f"),
        ErrorKind::InvalidValue => input_error(format!("expected a value in '{culprit}'")),
        kind => input_error(format!("cannot read the arguments: {kind}")),
    };
    if let Some(suggestion) = suggestion.filter(|_| is_misspelt_flag || !may_be_secret) {
        diagnostic.hints = vec![format!("did you mean '{suggestion}'?")];
    }
    diagnostic.hint("'ytt --help' lists the commands and flags").into()
}
