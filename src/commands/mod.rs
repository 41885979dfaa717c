//! Every command: its name, its help, its flags, and the function that runs it.

pub mod about;
mod fmt;
mod render;

use std::ffi::OsStr;

use crate::{
    arguments::{Flag, Group, Settings, flags::*},
    console::Result,
};

pub type Run = fn(&Settings) -> Result;

pub struct Command {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub about: &'static str,
    pub examples: &'static str,
    pub groups: &'static [&'static Group],
    pub run: Run,
}

pub static ROOT: Command = Command {
    name: "ytt",
    aliases: &[],
    about: "Renders YAML templates, overlays and data values. An independent implementation of Carvel's ytt.",
    examples: "  ytt -f config/                                      Render a project
  ytt -f config/ --data-values-file prod.yml -v tag=2 Render it with other values
  ytt -f config/ --output-files out/                  Write a file for each template
  ytt -f config/ --data-values-inspect                Show the final data values
  helm template app | ytt -f - -f overlay.yml         Patch another tool's output",
    groups: &[&SOURCES, &TEMPLATES, &VALUES, &FORMAT, &RESULTS, &CHECKS, &MESSAGES, &HELP, &VERSION],
    run: render::run,
};

pub static SUBCOMMANDS: &[Command] = &[
    Command {
        name: "check",
        aliases: &[],
        about: "Run the whole pipeline for its errors, even if some values are not known yet",
        examples: "  ytt check -f config/ --data-values-file prod.yml
  ytt check -f config/ --data-value-unknown db.address",
        groups: &[&SOURCES, &TEMPLATES, &VALUES, &CHECKS, &MESSAGES, &HELP],
        run: render::check,
    },
    Command {
        name: "explain",
        aliases: &[],
        about: "Show a value with its history: the line that made it, and each overlay that changed it",
        examples: "  ytt explain spec.replicas -f config/
  ytt explain 'spec.template.spec.containers[name=app].image' -f config/ --kind Deployment
  ytt explain db.host -f config/ --data-values-file prod.yml --data-values-inspect",
        groups: &[&QUERY, &SOURCES, &TEMPLATES, &VALUES, &CHECKS, &MESSAGES, &HELP],
        run: render::explain,
    },
    Command {
        name: "batch",
        aliases: &[],
        about: "Compile once, and render for many sets of values on all cores",
        examples: r#"  ytt batch -f config/ --each clusters/ --output-dir out/
  ytt batch -f config/ --each clusters/ --check
  ytt batch -f config/ --each clusters/ --output-dir out/ --shard 2/8
  echo '{"id": 1, "values": {"replicas": 3}}' | ytt batch -f config/ --requests -"#,
        groups: &[&BATCH, &SOURCES, &TEMPLATES, &VALUES, &FORMAT, &CHECKS, &MESSAGES, &HELP],
        run: crate::batch::run,
    },
    Command {
        name: "fmt",
        aliases: &[],
        about: "Lay out YAML files and templates, changing nothing else",
        examples: "  ytt fmt -f app.yml
  ytt fmt -f config/ --check
  ytt fmt -f config/ --write",
        groups: &[&SOURCES, &FMT, &MESSAGES, &HELP],
        run: fmt::run,
    },
    Command {
        name: "template",
        aliases: &["t", "tpl"],
        about: "Render, exactly as ytt does with no command",
        examples: "  ytt template -f config/",
        groups: &[&SOURCES, &TEMPLATES, &VALUES, &FORMAT, &RESULTS, &CHECKS, &MESSAGES, &HELP],
        run: render::run,
    },
    Command {
        name: "completion",
        aliases: &[],
        about: "Print a completion script for a shell",
        examples: "  source <(ytt completion bash)
  ytt completion fish > ~/.config/fish/completions/ytt.fish",
        groups: &[&COMPLETION, &HELP],
        run: about::completion,
    },
    Command {
        name: "version",
        aliases: &[],
        about: "Print the version of ytt that this one matches, and its own",
        examples: "",
        groups: &[&HELP],
        run: about::version,
    },
    Command {
        name: "website",
        aliases: &[],
        about: "Not part of this implementation",
        examples: "",
        groups: &[&HELP],
        run: about::website,
    },
    Command {
        name: "help",
        aliases: &[],
        about: "Print help for a command",
        examples: "  ytt help fmt",
        groups: &[&TOPIC, &HELP],
        run: about::help,
    },
];

pub fn find(name: &str) -> Option<&'static Command> {
    SUBCOMMANDS.iter().find(|command| command.is_called(name.as_ref()))
}

impl Command {
    pub fn flags(&self) -> impl Iterator<Item = &'static Flag> {
        self.groups.iter().flat_map(|group| group.flags)
    }

    pub fn is_called(&self, word: &OsStr) -> bool {
        word == self.name || self.aliases.iter().any(|alias| word == *alias)
    }
}
