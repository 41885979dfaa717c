//! `ytt batch`: many jobs, with each file compiled once.
//!
//! `fleet/`, `each.rs` and `requests/` each describe jobs, as the `Job` of `job.rs`. The first two make a `Roster` of them
//! all, which `directory.rs` runs into the output directory. Requests are answered one by one as they come.

mod directory;
mod each;
mod fleet;
mod job;
mod requests;
mod roster;
mod tally;

use directory::Run;
use ytt_engine::{Batch, Ending, Program, Task};

use crate::{
    console::{self, Result, input_error},
    inputs::Reader,
    interrupt::Interrupt,
    outputs::{self, OutputType, Split},
    settings::Settings,
};

pub fn run(settings: &Settings) -> Result {
    let flags = &settings.batch;
    check_flags(settings)?;
    let OutputType { format, schema: None } = OutputType::parse(&settings.output_types)? else {
        return Err(input_error("'ytt batch' does not export schemas").into());
    };
    let split = Split::new(settings, format)?;
    let writes_directories = flags.directory_per_job || split.is_some();
    let format = if writes_directories { outputs::file_format(format) } else { format };

    let mut reader = Reader::new(settings);
    let requests = flags.requests.as_deref().map(|path| requests::open(path, &mut reader)).transpose()?;
    let (files, mut options) = (reader.files()?, settings.options.clone());
    // A mark must match a file, so where jobs bring the files, the marks wait for them.
    let marks_wait = flags.fleet.is_some() || files.is_empty();
    let waiting_marks = if marks_wait { std::mem::take(&mut options.marks) } else { Vec::new() };
    let base = Program::new(files, &options)?;
    // A job's marks may yet change how a file is read.
    let base = if flags.fleet.is_some() { base } else { base.compiled()? };
    let mut request = reader.request(if settings.check { Task::Check } else { Task::Render }, format)?;
    request.excerpts = split.as_ref().map(Split::excerpts).unwrap_or_default();
    let roster = match &flags.fleet {
        Some(path) => fleet::roster(path, &mut reader, settings)?,
        None => {
            request.marks = waiting_marks;
            each::roster(&mut reader, writes_directories, settings)?
        }
    };

    let interrupt = Interrupt::listen()?;
    interrupt.abandon_stalled_readers();
    let cancel = &interrupt.cancel();
    request.cancel = Some(cancel.clone());
    let batch = Batch::new(&base, &request).threads(flags.threads).fail_fast(flags.fail_fast);
    let run = Run { reader: &reader, split: split.as_ref(), writes_directories, cancel, settings };
    let done = match requests {
        Some(input) => requests::run(batch, input, cancel, settings),
        None => run.execute(batch, roster),
    };
    if settings.debug {
        console::log(base.disassemble().as_bytes());
    }
    interrupt.overrule(done.and_then(|(ending, tally)| tally.finish(ending == Ending::Finished)))
}

fn check_flags(settings: &Settings) -> Result {
    let flags = &settings.batch;
    let sources = [flags.fleet.is_some(), !flags.each.is_empty(), flags.requests.is_some()];
    let shapes_files = flags.directory_per_job || settings.split || settings.split_pattern.is_some() || settings.diff;
    let has_directory = flags.output_directory.is_some();
    let message = match sources.into_iter().filter(|is_given| *is_given).count() {
        0 => "'ytt batch' needs jobs, from --fleet, --each or --requests",
        2.. => "--fleet, --each and --requests cannot be used together",
        _ if flags.requests.is_some() && (has_directory || shapes_files || !flags.only.is_empty()) => {
            "--requests answers each line on standard output, so it takes no --output-dir, --directory-per-job, --split, --diff or --only"
        }
        _ if settings.request.list_unused && !settings.check => "--unused needs --check",
        _ if settings.diff && settings.check => "--diff and --check cannot be used together",
        _ if flags.requests.is_none() && !has_directory && !settings.check => "the jobs need --output-dir, or --check",
        _ => return Ok(()),
    };
    Err(input_error(message).hint("'ytt batch --help' has examples").into())
}
