//! `--each`: a job for each values file, with its output at the same path in another directory.

use std::path::Path;

use ytt_engine::Values;
use ytt_files::{Source, without_extension};

use super::{
    job::Job,
    roster::{Entry, Origin, Roster, is_covered, warn_of_no_jobs},
};
use crate::{
    console::Result,
    inputs::{Reader, SharedValues, has_extension},
    settings::Settings,
};

pub fn roster(reader: &mut Reader, writes_directories: bool, settings: &Settings) -> Result<Roster> {
    let mut roster = Roster::default();
    for path in &settings.batch.each {
        let mut found = ytt_files::find(path, &settings.links)?;
        found.iter().for_each(|source| reader.protect(source.path()));
        found.retain(|source| source.is_named() || has_extension(source.name(), &["yml", "yaml", "json"]));
        let origin = match found.first().map(Source::is_named) {
            Some(true) => Origin::PartOf(path.parent().unwrap_or(Path::new("")).to_owned()),
            Some(false) => Origin::Directory(path.clone()),
            None => {
                warn_of_no_jobs(format!("'{}' holds no .yml, .yaml or .json file", path.display()), settings)?;
                Origin::Directory(path.clone())
            }
        };
        for source in found {
            let id = source.name().to_owned();
            let place = if writes_directories { without_extension(&id) } else { &id }.to_owned();
            let job = is_covered(&id, &settings.batch).then(|| Ok(job(source)));
            roster.entries.push(Entry { id, place, origin: roster.origins.len(), location: None, job });
        }
        roster.origins.push(origin);
    }
    Ok(roster)
}

fn job(source: Source) -> Job {
    let read = move || Ok(Values::documents(source.path().display().to_string(), source.read()?));
    Job { values: vec![SharedValues::lazy(read)], ..Job::default() }
}
