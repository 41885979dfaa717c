//! Renders one program for many jobs, on many threads, and delivers the results in the order of the jobs.

mod pool;

use std::{num::NonZeroUsize, ops::ControlFlow, thread};

use crate::{Cancel, Outcome, Program, Request, Values};

/// Many renders of one program with one request, each with values of its own.
///
/// A job's values go after the request's last values document, as in [`Program::render_with`]. Jobs are taken from
/// their iterator only as results are delivered, so memory does not grow with their number. The iterator may block:
/// a result is delivered as soon as it and all before it are ready, without waiting for another job.
///
/// ```
/// use std::ops::ControlFlow;
/// use ytt_engine::{Batch, File, Options, Program, Request, Values};
///
/// let template = "#@ load('@ytt:data', 'data')\nhost: #@ data.values.tenant + '.example.com'";
/// let program = Program::compile(vec![File::new("app.yml", template)], &Options::default())?;
/// let jobs = ["a", "b"].map(|tenant| vec![Values::documents("job", format!("tenant: {tenant}"))]);
///
/// let mut hosts = Vec::new();
/// Batch::new(&program, &Request::default()).run(jobs, |outcome| {
///     hosts.extend(outcome.into_result().unwrap().into_stream());
///     ControlFlow::Continue(())
/// });
/// assert_eq!(hosts, b"host: a.example.com\nhost: b.example.com\n");
/// # Ok::<(), ytt_engine::Diagnostics>(())
/// ```
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    program: &'a Program,
    request: &'a Request,
    threads: Option<NonZeroUsize>,
    fail_fast: bool,
}

/// How a batch ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Every job was delivered, whether it succeeded or failed.
    Finished,
    /// A job failed under [`Batch::fail_fast`], or the receiver of the results asked for no more.
    Stopped,
    /// The request's [`Cancel`] was used.
    Cancelled,
}

/// Renders for one job of [`Batch::run_with`].
pub struct Renderer<'a> {
    program: &'a Program,
    request: &'a Request,
}

impl<'a> Batch<'a> {
    /// The request's limits apply to each job alone, and its [`Cancel`] to the whole batch.
    pub fn new(program: &'a Program, request: &'a Request) -> Self {
        Self { program, request, threads: None, fail_fast: false }
    }

    /// How many jobs run at once. The default, which 0 also gives, is one for each core.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: NonZeroUsize::new(count), ..self }
    }

    /// Whether to stop once a failed job has been delivered.
    pub fn fail_fast(self, fail_fast: bool) -> Self {
        Self { fail_fast, ..self }
    }

    /// Renders each job, and passes its outcome to `deliver`.
    ///
    /// The iterator and `deliver` are called on the batch's threads, each by one thread at a time. When the batch
    /// stops early, renders under way are cancelled and not delivered; it returns once the iterator is not blocked.
    pub fn run<Jobs>(self, jobs: Jobs, mut deliver: impl FnMut(Outcome) -> ControlFlow<()> + Send) -> Ending
    where
        Jobs: IntoIterator<Item = Vec<Values>, IntoIter: Send>,
    {
        let work = |values: Vec<Values>, renderer: &Renderer| {
            let outcome = renderer.render(&values);
            if outcome.output.is_some() { Ok(outcome) } else { Err(Box::new(outcome)) }
        };
        self.run_with(jobs, work, |result| deliver(result.unwrap_or_else(|failed| *failed)))
    }

    /// As [`Batch::run`], with `work` in place of the bare render, so that reading a job's values and encoding or
    /// storing its output run in parallel too. A job has failed if `work` returns `Err`.
    pub fn run_with<Jobs: IntoIterator<IntoIter: Send>, T: Send, E: Send>(
        self,
        jobs: Jobs,
        work: impl Fn(Jobs::Item, &Renderer) -> Result<T, E> + Sync,
        mut deliver: impl FnMut(Result<T, E>) -> ControlFlow<()> + Send,
    ) -> Ending {
        // Stopping this batch must not cancel other renders that share the caller's switch.
        let stop = Cancel::default();
        let request = Request { cancel: Some(stop.clone()), ..self.request.clone() };
        let sharing = (!request.values.is_empty()).then(|| self.program.for_jobs_of(&request));
        let renderer = Renderer { program: sharing.as_ref().unwrap_or(self.program), request: &request };
        let deliver = |result: Result<T, E>| {
            let is_last = self.fail_fast && result.is_err();
            deliver(result)?;
            if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let jobs = jobs.into_iter();
        let threads = self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let threads = threads.min(jobs.size_hint().1.unwrap_or(usize::MAX));
        let switches = pool::Switches { outer: self.request.cancel.as_ref(), stop: &stop };
        pool::run(threads, switches, jobs, |job| work(job, &renderer), deliver)
    }
}

impl Renderer<'_> {
    /// The batch's program, made ready for the values of its request. Derive a job's program from this one, so that it
    /// too costs only what the job changes.
    pub fn program(&self) -> &Program {
        self.program
    }

    /// The batch's request, with a switch that is thrown when the batch stops. A job that needs more than values of its
    /// own, such as files or another time limit, renders a changed clone of this with any program.
    pub fn request(&self) -> &Request {
        self.request
    }

    /// Renders the batch's request with a job's values.
    pub fn render(&self, values: &[Values]) -> Outcome {
        self.program.render_with(self.request, values)
    }
}
