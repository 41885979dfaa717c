//! All the jobs of a fleet or of `--each`, and which of them this run covers.

use std::path::PathBuf;

use glob::MatchOptions;
use ytt_engine::{Diagnostic, Diagnostics, Kind, Location, Severity};

use super::job::Job;
use crate::{
    console, outputs,
    settings::{BatchFlags, Settings},
};

#[derive(Default)]
pub struct Roster {
    pub entries: Vec<Entry>,
    pub origins: Vec<Origin>,
}

pub struct Entry {
    pub id: String,
    /// The file or directory that it writes, from the output directory.
    pub place: String,
    /// An index into [`Roster::origins`].
    pub origin: usize,
    /// Where a fleet describes it. That is the place for its errors that have none.
    pub location: Option<Location>,
    /// `None` if this run does not cover it.
    pub job: Option<Result<Job, Diagnostics>>,
}

/// Where some jobs come from.
pub enum Origin {
    Fleet(PathBuf),
    Directory(PathBuf),
    /// A directory of which only some files were named. No job can be said to have left it.
    PartOf(PathBuf),
}

/// The last job can leave like any other, but a slip can also empty a list, and then all of its output goes.
pub fn warn_of_no_jobs(message: String, settings: &Settings) -> Result<(), Diagnostics> {
    let warning = outputs::unless_fatal(Diagnostic::new(Severity::Warning, Kind::Input, message), settings)?;
    console::report(&warning.into(), settings);
    Ok(())
}

/// Whether `--only` picks the job: a pattern matches its id, or a directory above that.
pub fn is_picked(id: &str, flags: &BatchFlags) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let directories = id.match_indices('/').flat_map(|(at, _)| [&id[..at], &id[..=at]]);
    let mut paths = directories.chain([id]);
    flags.only.is_empty() || paths.any(|path| flags.only.iter().any(|glob| glob.matches_with(path, options)))
}

pub fn is_covered(id: &str, flags: &BatchFlags) -> bool {
    is_picked(id, flags) && flags.shard.holds(id.as_bytes())
}
