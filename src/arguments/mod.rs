//! From the command line to `Settings` and the command to run.

mod flag;
pub mod flags;
mod syntax;
mod usage;

use std::ffi::{OsStr, OsString};

use clap::ArgMatches;
use flag::{Flag, Group};

use crate::{
    console::{Result, input_error},
    settings::Settings,
};

pub struct CommandLine {
    /// What runs if no subcommand is named.
    pub root: &'static Command,
    pub subcommands: &'static [Command],
}

pub struct Command {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub about: &'static str,
    pub examples: &'static str,
    pub groups: &'static [&'static Group],
    pub run: fn(&Settings) -> Result,
}

impl CommandLine {
    pub fn parse(&self, arguments: &[OsString], settings: &mut Settings) -> Result<&'static Command> {
        self.read(arguments, settings).inspect_err(|_| settings.json_diagnostics = usage::asks_for_json(arguments))
    }

    /// The whole command line, for help and completion.
    pub fn described(&self) -> clap::Command {
        self.root.described().subcommands(self.subcommands.iter().map(Command::described))
    }

    fn read(&self, arguments: &[OsString], settings: &mut Settings) -> Result<&'static Command> {
        // Building every flag costs more than a small render. A failure is worth the full parser's suggestions.
        let matches = (self.parser(Some(arguments)).try_get_matches_from(arguments))
            .or_else(|_| self.parser(None).try_get_matches_from(arguments))
            .map_err(|error| usage::error(&error, arguments))?;
        let chosen = matches.subcommand().and_then(|(name, matches)| Some((self.find(name)?, matches)));
        let command = chosen.map_or(self.root, |(command, _)| command);
        // Flags may stand on either side of the subcommand.
        command.apply(&matches, settings)?;
        if let Some((_, matches)) = chosen {
            command.apply(matches, settings)?;
        }
        Ok(command)
    }

    fn find(&self, name: &str) -> Option<&'static Command> {
        self.subcommands.iter().find(|command| command.name == name)
    }

    /// With `only`, it leaves out the flags and subcommands that those arguments cannot mean.
    fn parser(&self, only: Option<&[OsString]>) -> clap::Command {
        let build = |command: &Command| {
            let flags = command.flags().filter(|flag| only.is_none_or(|arguments| flag.may_be_among(arguments)));
            command.skeleton().args(flags.map(Flag::parsed))
        };
        let is_mentioned = |command: &&Command| only.is_none_or(|all| all.iter().any(|word| command.is_called(word)));
        build(self.root).subcommands(self.subcommands.iter().filter(is_mentioned).map(build))
    }
}

impl Command {
    fn flags(&self) -> impl Iterator<Item = &'static Flag> {
        self.groups.iter().flat_map(|group| group.flags)
    }

    fn is_called(&self, word: &OsStr) -> bool {
        word == self.name || self.aliases.iter().any(|alias| word == *alias)
    }

    fn skeleton(&self) -> clap::Command {
        clap::Command::new(self.name).aliases(self.aliases).disable_help_flag(true).disable_help_subcommand(true)
    }

    fn described(&self) -> clap::Command {
        let examples = (!self.examples.is_empty()).then(|| format!("Examples:\n{}", self.examples));
        let mut described = self.skeleton().about(self.about).after_help(examples.unwrap_or_default());
        for group in self.groups {
            described = described.args(group.flags.iter().map(|flag| flag.described().help_heading(group.heading)));
        }
        described
    }

    fn apply(&self, matches: &ArgMatches, settings: &mut Settings) -> Result {
        for name in matches.ids().map(clap::Id::as_str) {
            let Some(flag) = self.flags().find(|flag| flag.name == name) else {
                return Err(input_error(format!("'ytt {}' does not take --{name}", self.name)).into());
            };
            for value in matches.get_raw(name).into_iter().flatten() {
                flag.apply(settings, value).map_err(input_error)?;
            }
        }
        Ok(())
    }
}
