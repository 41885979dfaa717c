//! `--diff`: what would change in an output directory, as a unified diff.
//!
//! Each version of a file is cut into resources. Those are paired by name, and only then compared line by line, so a hunk
//! can say which resource it is about and never pairs the lines of two.

mod mask;
mod resources;

use std::{
    fmt::Write,
    ops::AddAssign,
    time::{Duration, Instant},
};

use resources::Section;
use similar::{Algorithm, ChangeTag, DiffOp, DiffTag, capture_diff_slices_deadline, udiff::UnifiedHunkHeader};
use ytt_engine::{Diagnostic, Diagnostics, Kind, Severity};
use ytt_files::Change;

use crate::{
    console::{self, Result, Stop, printable},
    settings::Settings,
    trees,
};

const CONTEXT_LINES: usize = 3;
/// After this long on one file, its diff is still right but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(1);
const MOST_NAMES_IN_A_HUNK: usize = 10;

#[derive(Default)]
pub struct Diff {
    text: String,
    drift: Drift,
}

/// How many files differ.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Drift {
    added: usize,
    changed: usize,
    removed: usize,
}

/// One version of a file.
struct Lines<'a> {
    lines: Vec<&'a str>,
    /// The index of each resource's first line, and then the number of lines.
    starts: Vec<usize>,
    names: Vec<&'a str>,
}

impl Diff {
    pub fn of(changes: &[Change], settings: &Settings) -> Result<Self, Diagnostics> {
        let mut diff = Self::default();
        if !changes.is_empty() {
            trees::with_large_stack(|| {
                changes.iter().for_each(|change| diff.add(change, settings.request.show_values))
            })?;
        }
        Ok(diff)
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The exit code must tell of drift even if nobody reads the text, so a closed pipe is no reason to stop.
    pub fn print(self) -> Result<Drift> {
        match console::print(self.text.as_bytes()) {
            Ok(()) | Err(Stop::BrokenPipe) => Ok(self.drift),
            Err(stop) => Err(stop),
        }
    }

    fn add(&mut self, change: &Change, shows_secrets: bool) {
        let (old, new) = (change.old.as_deref(), change.new);
        match (old, new) {
            (None, _) => self.drift.added += 1,
            (_, None) => self.drift.removed += 1,
            _ => self.drift.changed += 1,
        }
        let path = printable(&super::directory::tidy(&change.path).to_string_lossy());
        let label = |content: Option<&[u8]>| if content.is_some() { &path } else { "/dev/null" };
        _ = write!(self.text, "--- {}\n+++ {}\n", label(old), label(new));
        let (Ok(old), Ok(new)) = (str::from_utf8(old.unwrap_or_default()), str::from_utf8(new.unwrap_or_default()))
        else {
            return self.text.push_str("Binary files differ\n");
        };
        let [old_resources, new_resources] = resources::read([old, new], shows_secrets);
        let hunks = hunks(&Lines::of(&old_resources), &Lines::of(&new_resources));
        if hunks.is_empty() && old != new {
            self.text.push_str("Only text that is masked differs\n");
        }
        self.text += &ytt_diagnostics::printable(&hunks);
    }
}

impl Drift {
    /// The summary, as an error, if any file differs.
    pub fn check(self) -> Result<(), Diagnostics> {
        let Self { added, changed, removed } = self;
        let message = format!("the output has drifted: {added} to add, {changed} to change, {removed} to remove");
        let error =
            Diagnostic::new(Severity::Error, Kind::Output, message).hint("to update it, run this without --diff");
        if self == Self::default() { Ok(()) } else { Err(error.into()) }
    }
}

impl AddAssign for Drift {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.changed += other.changed;
        self.removed += other.removed;
    }
}

impl<'a> Lines<'a> {
    fn of(resources: &'a [Section]) -> Self {
        let (mut lines, mut starts) = (Vec::new(), vec![0]);
        for resource in resources {
            lines.extend(resource.text.split_inclusive('\n'));
            starts.push(lines.len());
        }
        Self { lines, starts, names: resources.iter().map(|resource| resource.name.as_str()).collect() }
    }

    fn name_at(&self, line: usize) -> &'a str {
        self.names[self.starts.partition_point(|start| *start <= line) - 1]
    }
}

fn hunks(old: &Lines, new: &Lines) -> String {
    let mut text = String::new();
    for hunk in similar::group_diff_ops(compare(old, new), CONTEXT_LINES) {
        let (mut names, mut body) = (Vec::new(), String::new());
        for line in hunk.iter().flat_map(|step| step.iter_changes(&old.lines, &new.lines)) {
            let name = match line.tag() {
                ChangeTag::Equal => None,
                ChangeTag::Delete => line.old_index().map(|at| old.name_at(at)),
                ChangeTag::Insert => line.new_index().map(|at| new.name_at(at)),
            };
            if let Some(name) =
                name.filter(|it| !it.is_empty() && names.len() < MOST_NAMES_IN_A_HUNK && !names.contains(it))
            {
                names.push(name);
            }
            let ending = if line.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            _ = write!(body, "{}{}{ending}", line.tag(), line.value());
        }
        let header = format!("{} {}", UnifiedHunkHeader::new(&hunk), printable(&names.join(", ")));
        _ = write!(text, "{}\n{body}", header.trim_end());
    }
    text
}

/// The steps from the old lines to the new.
fn compare(old: &Lines, new: &Lines) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + PATIENCE);
    let diff = |old: &[&str], new: &[&str]| capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    // Pairs of runs of resources: namesakes one by one, and whatever lies between them as a whole.
    let mut pairs = Vec::new();
    for step in diff(&old.names, &new.names) {
        match step.as_tag_tuple() {
            (DiffTag::Equal, from, to) => pairs.extend(from.zip(to).map(|(from, to)| (from..from + 1, to..to + 1))),
            (_, from, to) => pairs.push((from, to)),
        }
    }
    let (mut steps, mut old_index, mut new_index) = (Vec::new(), 0, 0);
    for (from, to) in pairs {
        let old_lines = &old.lines[old.starts[from.start]..old.starts[from.end]];
        let new_lines = &new.lines[new.starts[to.start]..new.starts[to.end]];
        for step in diff(old_lines, new_lines) {
            let (old_len, new_len) = (step.old_range().len(), step.new_range().len());
            match (step.tag(), steps.last_mut()) {
                // Context is only cut correctly from a run of equal lines that is in one piece.
                (DiffTag::Equal, Some(DiffOp::Equal { len, .. })) => *len += old_len,
                (DiffTag::Equal, _) => steps.push(DiffOp::Equal { old_index, new_index, len: old_len }),
                (DiffTag::Delete, _) => steps.push(DiffOp::Delete { old_index, old_len, new_index }),
                (DiffTag::Insert, _) => steps.push(DiffOp::Insert { old_index, new_index, new_len }),
                (DiffTag::Replace, _) => steps.push(DiffOp::Replace { old_index, old_len, new_index, new_len }),
            }
            (old_index, new_index) = (old_index + old_len, new_index + new_len);
        }
    }
    steps
}
