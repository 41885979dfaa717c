//! Checks that reusing a base render is invisible: a job gives the same after many others as it does alone.

mod changes;

use std::{
    io::{self, Seek, Write},
    path::Path,
};

use fastrand::Rng;
use serde_json::{Value, json};
use ytt_engine::{Format, Outcome, Program, Request, Reusing, Task, Values};

use crate::{case::Case, tally::Tally};

/// Flags that a batch of requests does not take, each with whether a value follows it.
const LEFT_OUT: [(&str, bool); 4] =
    [("--output-files", true), ("--data-values-inspect", false), ("--data-values-schema-inspect", false), ("-o", true)];
const JOBS_FOR_A_GENERATED_PROGRAM: usize = 4;

/// Runs `count` jobs of each case below `folder` in one batch, and each in a process of its own.
pub fn compare_cases(folder: &Path, ours: &Path, seed: u64, count: u64) -> io::Result<Tally> {
    let mut tally = Tally::default();
    for case in Case::all_below(folder)? {
        let run = |first: &[&str], input: &str| {
            let mut stdin = tempfile::tempfile()?;
            stdin.write_all(input.as_bytes())?;
            stdin.rewind()?;
            case.command(ours).args(first).args(arguments_for_a_batch(&case)).stdin(stdin).output()
        };
        let inspected =
            run(&["--data-values-inspect", "--dangerous-data-values-disable-validation", "-o", "json"], "")?;
        let (values, mut random) =
            (serde_json::from_slice(&inspected.stdout).unwrap_or_default(), Rng::with_seed(seed));
        let jobs: Vec<_> =
            (0..count).map(|_| format!("{}\n", json!({"values": changes::job(&values, &mut random)}))).collect();

        let batch = |input: &str| {
            let done = run(&["batch", "--requests", "-"], input)?;
            let printed = String::from_utf8_lossy(&done.stderr).into_owned();
            let printed: String =
                printed.split_inclusive('\n').filter(|line| !line.starts_with("ytt: Error: ")).collect();
            io::Result::Ok((String::from_utf8_lossy(&done.stdout).into_owned(), printed))
        };
        let (answers, all_printed) = batch(&jobs.concat())?;
        let (mut answers, mut printed_alone) = (answers.split_inclusive('\n'), String::new());
        for (at, job) in jobs.iter().enumerate() {
            // Messages name a request by its line.
            let (alone, printed) = batch(&("\n".repeat(at) + job))?;
            printed_alone += &printed;
            if answers.next().unwrap_or_default() != alone {
                tally.differ += 1;
                println!("=== differs with reuse: --seed {seed}: {}, job {at}: {job}", case.name);
            } else if serde_json::from_str(&alone).is_ok_and(|answer: Value| answer.get("output").is_some()) {
                tally.succeeded += 1;
            } else {
                tally.failed += 1;
            }
        }
        // A project that does not compile says so once in each process.
        if all_printed != printed_alone && printed_alone != all_printed.repeat(jobs.len()) {
            tally.differ += 1;
            println!("=== prints differ with reuse: --seed {seed}: {}", case.name);
        }
    }
    Ok(tally)
}

fn arguments_for_a_batch(case: &Case) -> Vec<&str> {
    let (mut arguments, mut kept) = (case.arguments.iter().map(String::as_str), Vec::new());
    while let Some(argument) = arguments.next() {
        match LEFT_OUT.iter().find(|(flag, _)| argument.split('=').next() == Some(flag)) {
            Some((flag, true)) if *flag == argument => _ = arguments.next(),
            Some(_) => {}
            None => kept.push(argument),
        }
    }
    kept
}

/// The values of a job of a generated program that gives something else with reuse than without, if there is one.
pub fn job_that_differs(program: &Program, request: &Request) -> Option<String> {
    let mut inspect = request.clone();
    (inspect.task, inspect.format, inspect.reusing) = (Task::InspectValues, Format::Json, Reusing::Never);
    let inspected = program.render(&inspect).output.map(|output| output.into_stream()).unwrap_or_default();
    let values = serde_json::from_slice(&inspected).unwrap_or_default();

    let (program, mut random) = (program.with_values(request.values.clone()), Rng::with_seed(inspected.len() as u64));
    let render = |job: &str, reusing| {
        let mut request = request.clone();
        (request.values, request.reusing) = (vec![Values::documents("job", job)], reusing);
        let Outcome { output, diagnostics, printed, .. } = program.render(&request);
        (output.map(|output| output.into_stream()), diagnostics.to_string(), printed)
    };
    let changed = (0..JOBS_FOR_A_GENERATED_PROGRAM).map(|_| changes::job(&values, &mut random).to_string());
    let mut jobs = [String::new()].into_iter().chain(changed);
    jobs.find(|job| render(job, Reusing::AfterOneRender) != render(job, Reusing::Never))
}
