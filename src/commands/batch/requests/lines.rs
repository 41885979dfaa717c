//! The lines of a stream. A thread reads them, since a wait for it can be cancelled and a read cannot.

use std::{
    io::{self, BufRead, BufReader, Read},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
    vec,
};

use ytt_engine::Cancel;

use crate::console::{Result, input_error};

/// The longest request.
pub const MAX_LINE: usize = 64 << 20;
const BUFFER: usize = 64 << 10;
const POLL: Duration = Duration::from_millis(20);

pub struct Line {
    /// Counted from 1.
    pub number: u64,
    /// `None` if it is longer than `MAX_LINE`.
    pub text: Option<Vec<u8>>,
}

/// Skips blank lines.
pub struct Lines<'a> {
    chunks: Receiver<io::Result<Vec<Line>>>,
    chunk: vec::IntoIter<Line>,
    cancel: &'a Cancel,
    error: Option<io::Error>,
}

impl<'a> Lines<'a> {
    pub fn new(stream: impl Read + Send + 'static, cancel: &'a Cancel) -> Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(1);
        let read = move || {
            let (mut stream, mut number) = (BufReader::with_capacity(BUFFER, stream), 0);
            while let Some(chunk) = read_chunk(&mut stream, &mut number).transpose() {
                let failed = chunk.is_err();
                if sender.send(chunk).is_err() || failed {
                    break;
                }
            }
        };
        thread::Builder::new().spawn(read).map_err(|error| input_error(format!("cannot start a thread: {error}")))?;
        Ok(Self { chunks, chunk: Vec::new().into_iter(), cancel, error: None })
    }

    /// The error that ended the lines, if one did.
    pub fn finish(self) -> io::Result<()> {
        self.error.map_or(Ok(()), Err)
    }
}

impl Iterator for Lines<'_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        while self.chunk.len() == 0 && !self.cancel.is_cancelled() {
            match self.chunks.recv_timeout(POLL) {
                Ok(Ok(chunk)) => self.chunk = chunk.into_iter(),
                Ok(Err(error)) => self.error = Some(error),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.chunk.next()
    }
}

/// Waits for one line, and adds those that have already arrived. `None` at the end of the stream.
fn read_chunk(stream: &mut BufReader<impl Read>, number: &mut u64) -> io::Result<Option<Vec<Line>>> {
    let mut chunk = Vec::new();
    loop {
        let mut text = Vec::new();
        if stream.take(MAX_LINE as u64 + 1).read_until(b'\n', &mut text)? == 0 {
            return Ok(None);
        }
        *number += 1;
        if text.len() > MAX_LINE && !text.ends_with(b"\n") {
            stream.skip_until(b'\n')?;
            chunk.push(Line { number: *number, text: None });
        } else if !text.trim_ascii().is_empty() {
            chunk.push(Line { number: *number, text: Some(text) });
        }
        if !stream.buffer().contains(&b'\n') {
            return Ok(Some(chunk));
        }
    }
}

/// How many lines a file has, for the progress bar.
pub fn count(file: impl Read) -> Option<u64> {
    let (mut file, mut lines) = (BufReader::with_capacity(BUFFER, file), 0);
    while file.skip_until(b'\n').ok()? > 0 {
        lines += 1;
    }
    Some(lines)
}
