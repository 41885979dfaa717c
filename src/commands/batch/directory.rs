//! Running the jobs of a fleet or of `--each`, and keeping the output directory equal to what they make.

use std::{ops::ControlFlow, path::Path};

use ytt_engine::{Batch, Cancel, Diagnostics, Ending, Output, Renderer, Severity};
use ytt_files::{Claim, Inputs, Made, OutputDirectory, Plan, Record};

use super::{
    job::{Job, Rendered},
    roster::{Entry, Origin, Roster, is_covered, is_picked},
    tally::Tally,
};
use crate::{
    console::{Result, input_error},
    inputs::Reader,
    outputs::{self, Diff, Split},
    settings::Settings,
};

/// What all the jobs of a run have in common.
pub struct Run<'a> {
    pub reader: &'a Reader<'a>,
    pub split: Option<&'a Split>,
    /// Each job has a directory, rather than one file.
    pub writes_directories: bool,
    pub cancel: &'a Cancel,
    pub settings: &'a Settings,
}

/// All that is left of a job once its output is stored, so that waiting for its turn to be reported takes little memory.
#[derive(Default)]
struct Report {
    id: String,
    has_failed: bool,
    diagnostics: Diagnostics,
    printed: Vec<u8>,
    diff: Diff,
}

impl<'a> Run<'a> {
    pub fn execute(&self, batch: Batch, roster: Roster) -> Result<(Ending, Tally<'a>)> {
        let (flags, inputs) = (&self.settings.batch, self.reader.protected());
        let record =
            flags.output_directory.as_ref().map(|path| self.open(path, &inputs, &roster)).transpose()?.flatten();
        let departed = || record.iter().flat_map(Record::departed);
        let is_any_picked =
            roster.entries.iter().map(|entry| &*entry.id).chain(departed()).any(|id| is_picked(id, flags));
        if !is_any_picked && !flags.only.is_empty() {
            let error = input_error("--only matches no job");
            return Err(error.hint("* stands for one name of an id and ** for several, as in '**/prod'").into());
        }
        let count = roster.entries.iter().filter(|entry| entry.job.is_some()).count();
        let mut tally = Tally::new(Some(count as u64), true, self.settings);
        if let Some(record) = record.as_ref().filter(|_| !self.settings.diff) {
            self.retire(record, record.departed_in_the_way(), &mut tally);
        }

        let jobs = roster.entries.into_iter().enumerate().filter(|(_, entry)| entry.job.is_some());
        let work = |(index, entry), renderer: &Renderer| {
            let report = Box::new(self.work(index, entry, renderer, record.as_ref()));
            if report.has_failed { Err(report) } else { Ok(report) }
        };
        let ending = batch.run_with(jobs, work, |(Ok(report) | Err(report))| {
            tally.count(report.has_failed.then_some(&report.id));
            report.tell(&mut tally)
        });

        if let Some(record) = record {
            if ending == Ending::Finished {
                self.retire(&record, record.departed(), &mut tally);
            }
            record.save()?;
        }
        Ok((ending, tally))
    }

    /// Refuses clashes, and waits for this run's turn. `None` under `--check`, which goes no further than the clashes.
    fn open<'i>(&self, path: &Path, inputs: &'i Inputs, roster: &Roster) -> Result<Option<Record<'i>>> {
        let mut directory = OutputDirectory::new(path, inputs)?;
        // Of all jobs, since other shards may write to the same directory.
        let places = roster.entries.iter().map(|entry| entry.place.as_str());
        if self.writes_directories { directory.check_subdirectories(places) } else { directory.check_files(places) }?;
        if self.settings.check {
            return Ok(None);
        }
        let (mut routes, mut listed) = (Vec::new(), Vec::new());
        for origin in &roster.origins {
            let route = match origin {
                Origin::Directory(path) | Origin::PartOf(path) => directory.route_to(path)?,
                // Where the file itself is a link, it is the link that stays the same from run to run.
                Origin::Fleet(path) => {
                    let name = path.file_name().unwrap_or_default().display();
                    format!("{}/{name}", directory.route_to(path.parent().unwrap_or(path))?)
                }
            };
            listed.extend((!matches!(origin, Origin::PartOf(_))).then(|| route.clone()));
            routes.push(route);
        }
        let claim =
            |it: &Entry| Claim { id: it.id.clone(), origin: routes[it.origin].clone(), place: it.place.clone() };
        if !self.settings.diff {
            let share = self.settings.batch.shard.name();
            directory = outputs::reserve(directory, share.as_deref(), self.cancel, self.settings)?;
        }
        Ok(Some(Record::open(directory, roster.entries.iter().map(claim).collect(), &listed)?))
    }

    fn work(&self, index: usize, entry: Entry, renderer: &Renderer, record: Option<&Record>) -> Report {
        let Entry { id, location, job, .. } = entry;
        let job = job.expect("only jobs that are covered are run");
        let Rendered { output, diagnostics, printed } =
            job.as_ref().map_or_else(|errors| errors.clone().into(), |job| job.render(renderer));
        let mut report = Report { id, has_failed: output.is_none(), diagnostics, printed, ..Report::default() };
        if let (Ok(job), Some(output), Some(record)) = (&job, &output, record) {
            let stored = self.store(index, job, output, record, &mut report);
            report.fail_unless(stored);
        }
        let errors = report.diagnostics.0.iter_mut().filter(|it| it.severity == Severity::Error);
        errors.for_each(|error| error.location = error.location.take().or_else(|| location.clone()));
        report
    }

    fn store(
        &self,
        index: usize,
        job: &Job,
        output: &Output,
        record: &Record,
        report: &mut Report,
    ) -> Result<(), Diagnostics> {
        if !self.writes_directories {
            if let Some(warning) = outputs::text_left_out(output, "--directory-per-job or --split") {
                report.diagnostics.0.push(outputs::unless_fatal(warning, self.settings)?);
            }
            return self.carry_out(record.plan(index, Made::File(output.stream()))?, record, report);
        }
        let path_of = |input: usize| match input.checked_sub(self.reader.source_count()) {
            Some(own) => job.path_of(own),
            None => self.reader.source(input),
        };
        let pieces = outputs::pieces(output, self.split)?;
        self.carry_out(record.plan(index, Made::Directory(&outputs::new_files(&pieces, path_of)))?, record, report)
    }

    /// Removes the output of departed jobs, of those that this run covers.
    fn retire<'i>(&self, record: &Record, ids: impl Iterator<Item = &'i str>, tally: &mut Tally) {
        for id in ids.filter(|id| is_covered(id, &self.settings.batch)).take_while(|_| !self.cancel.is_cancelled()) {
            let mut report = Report { id: id.to_owned(), ..Report::default() };
            let removed = record.plan_departure(id).and_then(|plan| self.carry_out(plan, record, &mut report));
            report.fail_unless(removed);
            if report.has_failed {
                tally.count(Some(id));
            }
            if report.tell(tally).is_break() {
                break;
            }
        }
    }

    fn carry_out(&self, mut plan: Plan, record: &Record, report: &mut Report) -> Result<(), Diagnostics> {
        for warning in plan.warnings.drain(..) {
            report.diagnostics.0.push(outputs::unless_fatal(warning, self.settings)?);
        }
        if self.settings.diff {
            report.diff = Diff::of(&record.changes(&plan)?, self.settings)?;
            return Ok(());
        }
        record.apply(plan)
    }
}

impl Report {
    fn fail_unless(&mut self, result: Result<(), Diagnostics>) {
        if let Err(errors) = result {
            self.has_failed = true;
            self.diagnostics.0.extend(errors.0);
        }
    }

    fn tell(self, tally: &mut Tally) -> ControlFlow<()> {
        tally.log(&self.printed);
        tally.report(&self.id, self.diagnostics);
        tally.show(self.diff)
    }
}
