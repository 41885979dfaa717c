//! `--fleet`: a template whose documents are jobs.

mod description;

use std::{collections::HashMap, path::Path, sync::Arc};

use description::Description;
use ytt_engine::{Diagnostic, Diagnostics, Format, Kind, Output, Program, Severity};
use ytt_files::Repository;

use super::{
    job::{Job, Project},
    roster::{Entry, Origin, Roster, is_covered, warn_of_no_jobs},
};
use crate::{
    console::{self, Result, input_error},
    inputs::{Reader, SharedInputs, SharedValues},
    settings::Settings,
    trees,
};

/// How many faults of a fleet are shown. A loop in its template can repeat one for every job.
const MOST_FAULTS: usize = 20;

/// The projects so far, by their `files` and `marks`.
type Projects = HashMap<(Vec<String>, Vec<String>), Arc<Project>>;

pub fn roster<'a>(path: &Path, reader: &mut Reader<'a>, settings: &'a Settings) -> Result<Roster> {
    let base = path.parent().unwrap_or(Path::new(""));
    let repository = Repository::new(base, &settings.links, settings.batch.output_directory.as_deref())?;
    let mut inputs = SharedInputs::new(repository, reader);
    let output = render(path, &mut inputs, settings)?;
    if output.document_count() == 0 {
        warn_of_no_jobs(format!("the fleet '{}' has no jobs", path.display()), settings)?;
    }
    let (mut entries, mut faults, mut projects) = (Vec::new(), Vec::new(), Projects::new());
    let add = |description: Result<Description, Diagnostics>| match description {
        Ok(description) => {
            let (id, location) = (description.id.clone(), description.location.clone());
            let job = is_covered(&id, &settings.batch).then(|| job(description, &mut inputs, &mut projects, settings));
            entries.push(Entry { place: id.clone(), id, origin: 0, location, job });
        }
        Err(errors) if faults.len() < MOST_FAULTS && !faults.contains(&errors[0]) => faults.extend(errors.0),
        Err(_) => {}
    };
    trees::with_large_stack(|| description::read_all(&output, settings.options.strict).for_each(add))?;
    faults.extend(overlaps(&entries).take(MOST_FAULTS));
    if !faults.is_empty() {
        return Err(Diagnostics(faults).into());
    }
    Ok(Roster { entries, origins: vec![Origin::Fleet(path.to_owned())] })
}

/// The template gets the flags' limits, but their values and marks are for the jobs.
fn render(path: &Path, inputs: &mut SharedInputs, settings: &Settings) -> Result<Output> {
    let template = match &ytt_files::find(path, &settings.links)?[..] {
        [template] if template.is_named() && crate::inputs::is_yaml(template.name()) => template.clone(),
        _ => {
            return Err(input_error(format!("expected --fleet '{}' to be a .yml or .yaml file", path.display())).into());
        }
    };
    let mut options = settings.options.clone();
    options.marks.clear();
    let program = Program::new(inputs.template_with_surroundings(&template)?, &options)?;
    let mut request = settings.request.clone();
    (request.format, request.excerpts) = (Format::ExactYaml, description::excerpts());
    let mut outcome = program.render(&request);
    console::log(&outcome.printed);
    // With no code in the file, a missing `---` is only a repeated key. It would lose a job, and remove its output.
    for repeated_key in outcome.diagnostics.0.iter_mut().filter(|it| is_repeated_key(it)) {
        repeated_key.severity = Severity::Error;
        outcome.output = None;
    }
    if outcome.output.is_some() {
        console::report(&outcome.diagnostics, settings);
    }
    Ok(outcome.into_result()?)
}

fn is_repeated_key(diagnostic: &Diagnostic) -> bool {
    diagnostic.kind == Kind::Syntax && diagnostic.details.iter().any(|detail| detail.label == "first")
}

/// A path that leads nowhere fails only the jobs that name it.
fn job(
    description: Description,
    inputs: &mut SharedInputs,
    projects: &mut Projects,
    settings: &Settings,
) -> Result<Job, Diagnostics> {
    let Description { files, values_files, values: written, marks, .. } = description;
    let mut values = Vec::new();
    for argument in &values_files.value {
        values.extend(inputs.values(argument).map_err(|errors| values_files.locate(errors))?);
    }
    values.extend(written.value.map(|written| SharedValues::lazy(|| Ok(written))));
    if files.value.is_empty() && settings.files.is_empty() && settings.bulk_in.is_none() {
        // It would render nothing, and so remove all of its output.
        return Err(files.locate(input_error("this job has no files").into()));
    }
    let key = (files.value.clone(), marks.value);
    let project = match projects.get(&key) {
        Some(project) => Arc::clone(project),
        None => {
            let groups = key.0.iter().map(|argument| inputs.files(argument)).collect::<Result<_, _>>();
            let marks = [&settings.options.marks[..], &key.1].concat();
            let project = Project::new(groups.map_err(|errors| files.locate(errors))?, marks);
            Arc::clone(projects.entry(key).or_insert(Arc::new(project)))
        }
    };
    Ok(Job { project: Some(project), values, values_location: written.location, ..Job::default() })
}

/// An error for each job whose id is that of another, in any letter case, or is inside it.
fn overlaps(entries: &[Entry]) -> impl Iterator<Item = Diagnostic> {
    let mut first_with = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        first_with.entry(entry.id.to_lowercase()).or_insert(index);
    }
    entries.iter().enumerate().filter_map(move |(index, entry)| {
        let id = entry.id.to_lowercase();
        let mut paths = id.match_indices('/').map(|(at, _)| &id[..at]).chain([id.as_str()]);
        let other = &entries[paths.find_map(|path| first_with.get(path).copied().filter(|first| *first != index))?];
        let line = other.location.as_ref().map(|it| format!(" at {}:{}", it.file, it.line.unwrap_or(1)));
        let message = format!(
            "the output of the job '{}' would overlap that of '{}'{}",
            entry.id,
            other.id,
            line.unwrap_or_default()
        );
        let mut error =
            input_error(message).hint("each id is a path of its own in the output, whatever its letter case");
        error.location = entry.location.clone();
        Some(error)
    })
}
