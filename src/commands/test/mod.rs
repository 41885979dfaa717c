//! `ytt test`: finds the tests, runs each as a job of one batch, and reports them in order.

mod junit;
mod report;
mod suite;

use std::{
    convert::Infallible,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use regex_automata::{meta::Regex, util::syntax};
use ytt_engine::{Batch, Format, Outcome, Program, Renderer, Request, Task, Test};

use report::Report;
use suite::{Suite, TestFile};

use crate::{
    console::{Result, input_error},
    inputs::Reader,
    settings::Settings,
};

/// How one test ended; or a test file, if it fails before any of its tests can be found.
pub struct Verdict<'a> {
    file: &'a TestFile,
    function: Option<String>,
    outcome: Outcome,
    time: Duration,
}

impl Verdict<'_> {
    fn passed(&self) -> bool {
        self.outcome.output.is_some()
    }
}

pub fn run(settings: &Settings) -> Result {
    let pattern = settings.test.pattern.as_deref().map(compile_pattern).transpose()?;
    let mut reader = Reader::new(settings);
    let (project, suite) = (reader.files()?, Suite::find(settings)?);
    let program = Program::new(project, &settings.options)?.with_files(suite.files(), &[])?;
    let request = reader.request(Task::Render, Format::Yaml)?;

    let (mut report, mut tests) = (Report::new(settings), Vec::new());
    run_all(&program, &request, settings, suite.test_files.iter().map(|file| (file, None)).collect(), |listing| {
        let Some(output) = &listing.outcome.output else { return report.add(listing) };
        let is_wanted =
            |name: &&str| pattern.as_ref().is_none_or(|it| it.is_match(name) || it.is_match(&listing.file.origin));
        let names = String::from_utf8_lossy(output.stream());
        tests.extend(names.lines().filter(is_wanted).map(|name| (listing.file, Some(name.to_owned()))));
    });
    if tests.is_empty() && report.verdicts.is_empty() {
        return Err(match pattern {
            Some(_) => input_error("no test matches --run"),
            None => input_error("there are no tests")
                .hint("a test is a test_ function in a file whose name ends in _test.star"),
        }
        .into());
    }
    run_all(&program, &request, settings, tests, |verdict| report.add(verdict));

    if settings.test.update {
        suite.store_snapshots(&report.verdicts, pattern.is_none())?;
    }
    if let Some(path) = &settings.test.junit {
        junit::write(path, &report.verdicts, &reader.protected())?;
    }
    report.finish()
}

/// A job with no function lists its file's tests.
fn run_all<'a>(
    program: &Program,
    request: &Request,
    settings: &Settings,
    jobs: Vec<(&'a TestFile, Option<String>)>,
    mut deliver: impl FnMut(Verdict<'a>) + Send,
) {
    let work = |(file, function): (&'a TestFile, Option<String>), renderer: &Renderer| {
        let (mut request, start) = (renderer.request().clone(), Instant::now());
        request.task = match &function {
            Some(function) => {
                let mut test = Test::new(&file.path, function);
                test.accepts_snapshots = settings.test.update;
                Task::Test(test)
            }
            None => Task::ListTests(file.path.clone()),
        };
        Ok::<_, Infallible>(Verdict {
            file,
            function,
            outcome: renderer.program().render(&request),
            time: start.elapsed(),
        })
    };
    Batch::new(program, request).threads(settings.batch.threads).run_with(jobs, work, |Ok(verdict)| {
        deliver(verdict);
        ControlFlow::Continue(())
    });
}

fn compile_pattern(pattern: &str) -> Result<Regex> {
    let regex = Regex::builder().syntax(syntax::Config::new().unicode(false).utf8(false)).build(pattern);
    Ok(regex.map_err(|_| input_error("expected --run to be a regular expression, as in 'ingress|tls'"))?)
}
