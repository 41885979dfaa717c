//! `--requests`: JSON Lines in, and an answer to each line out, in order and at once.

mod lines;
mod protocol;

use std::{
    fs,
    io::{self, IsTerminal, Read},
    ops::ControlFlow,
    path::Path,
};

use lines::Lines;
use protocol::Answer;
use ytt_engine::{Batch, Cancel, Ending, Renderer};

use super::tally::Tally;
use crate::{
    console::{self, Result, Stop, input_error},
    inputs::Reader,
    settings::Settings,
};

pub struct Input {
    stream: Box<dyn Read + Send>,
    /// How many lines there are, if that can be known and someone is watching.
    count: Option<u64>,
}

pub fn open(path: &Path, reader: &mut Reader) -> Result<Input> {
    if path.as_os_str() == "-" {
        return Ok(Input { stream: Box::new(reader.take_stdin()?), count: None });
    }
    let open = || -> Result<fs::File> {
        Ok(fs::File::open(path).map_err(|error| input_error(format!("cannot read '{}': {error}", path.display())))?)
    };
    let count = if io::stderr().is_terminal() && path.is_file() { lines::count(open()?) } else { None };
    Ok(Input { stream: Box::new(open()?), count })
}

pub fn run<'a>(batch: Batch, input: Input, cancel: &Cancel, settings: &'a Settings) -> Result<(Ending, Tally<'a>)> {
    let (shard, fail_fast) = (settings.batch.shard, settings.batch.fail_fast);
    // A bar would garble answers on the same terminal.
    let mut tally = Tally::new(input.count.filter(|_| shard.is_whole()), !io::stdout().is_terminal(), settings);
    let mut lines = Lines::new(input.stream, cancel)?;
    let mut written = Ok(());
    let work = |line, renderer: &Renderer| match protocol::answer(&line, renderer, settings) {
        Some(answer) if answer.failure.is_some() => Err(answer),
        answer => Ok(answer),
    };
    let ending = batch.run_with(&mut lines, work, |result| {
        let (Ok(Some(answer)) | Err(answer)) = result else { return ControlFlow::Continue(()) };
        let Answer { line, failure, printed } = answer;
        tally.log(&printed);
        tally.count(failure.as_deref());
        written = console::print(&line);
        if written.is_err() || (fail_fast && failure.is_some()) {
            // The other side may never send another line, or close the stream.
            cancel.cancel();
        }
        ControlFlow::Continue(())
    });
    lines.finish().map_err(|error| input_error(format!("cannot read the requests: {error}")))?;
    match written {
        Err(Stop::BrokenPipe) => Ok((Ending::Finished, tally)),
        written => written.map(|()| (ending, tally)),
    }
}
