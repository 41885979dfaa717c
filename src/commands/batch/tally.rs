//! What a batch tells its user on standard error: progress, each job's messages, and what failed.

use std::{
    collections::HashSet,
    io::{self, IsTerminal},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use ytt_engine::{Diagnostic, Diagnostics, Kind, Severity};

use crate::{
    console::{self, Result},
    settings::Settings,
};

/// How many failed jobs the summary names. Memory must not grow with the number of jobs.
const NAMED_FAILURES: usize = 20;
/// How many distinct warnings are remembered so as not to repeat them.
const REMEMBERED_WARNINGS: usize = 1000;

pub struct Tally<'a> {
    settings: &'a Settings,
    bar: Option<ProgressBar>,
    done: u64,
    failed: u64,
    failures: Vec<String>,
    warnings: HashSet<String>,
}

impl<'a> Tally<'a> {
    /// `total` is the number of jobs, where that is known.
    pub fn new(total: Option<u64>, with_bar: bool, settings: &'a Settings) -> Self {
        let bar = (with_bar && !settings.json_diagnostics && io::stderr().is_terminal()).then(|| progress_bar(total));
        Self { settings, bar, done: 0, failed: 0, failures: Vec::new(), warnings: HashSet::new() }
    }

    /// Counts a job. `failure` is its name, if it failed.
    pub fn count(&mut self, failure: Option<&str>) {
        self.done += 1;
        if let Some(name) = failure {
            self.failed += 1;
            self.failures.extend((self.failures.len() < NAMED_FAILURES).then(|| name.to_owned()));
        }
        if let Some(bar) = &self.bar {
            bar.inc(1);
        }
    }

    /// Shows what a job's templates printed.
    pub fn log(&self, printed: &[u8]) {
        if !printed.is_empty() {
            self.above_bar(|| console::log(printed));
        }
    }

    /// Shows a job's diagnostics, less the warnings that an earlier job had too.
    pub fn report(&mut self, job: &str, mut diagnostics: Diagnostics) {
        diagnostics.0.retain(|diagnostic| diagnostic.severity != Severity::Warning || self.is_new(diagnostic));
        if !diagnostics.is_empty() {
            let diagnostics = diagnostics.0.into_iter().map(|diagnostic| diagnostic.during(format!("Job {job}")));
            self.above_bar(|| console::report(&Diagnostics(diagnostics.collect()), self.settings));
        }
    }

    /// Fails unless every job was done and succeeded.
    pub fn finish(self, is_complete: bool) -> Result {
        let Self { done, failed, failures, .. } = &self;
        if *failed == 0 && is_complete {
            return Ok(());
        }
        let mut message = format!("{failed} of {done} jobs failed");
        if !failures.is_empty() {
            message += &format!(": {}", failures.join(", "));
        }
        if let more @ 1.. = failed - failures.len() as u64 {
            message += &format!(" and {more} more");
        }
        let (kind, start) = if is_complete { (Kind::Output, "") } else { (Kind::Cancelled, "stopped early; ") };
        Err(Diagnostic::new(Severity::Error, kind, format!("{start}{message}")).into())
    }

    fn is_new(&mut self, warning: &Diagnostic) -> bool {
        let text = warning.to_json();
        if self.warnings.len() < REMEMBERED_WARNINGS {
            self.warnings.insert(text)
        } else {
            !self.warnings.contains(&text)
        }
    }

    fn above_bar(&self, write: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

fn progress_bar(total: Option<u64>) -> ProgressBar {
    let layout = match total {
        Some(_) => "{wide_bar} {human_pos}/{human_len} jobs, {per_sec:0}, {eta} left",
        None => "{human_pos} jobs, {per_sec:0}",
    };
    let style = ProgressStyle::with_template(layout).expect("the layouts are valid");
    ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr()).with_style(style)
}
