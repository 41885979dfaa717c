//! Cuts a project down for as long as the implementations differ on it in the same way.

use std::{
    io,
    ops::Range,
    time::{Duration, Instant},
};

use crate::{
    compare::{Comparison, Verdict},
    ours,
    project::Project,
    reference::Reference,
};

/// How many cuts share a process of the reference.
const CUTS_AT_ONCE: usize = 16;
/// After this long, what has been reached is small enough.
const PATIENCE: Duration = Duration::from_secs(8);

pub fn shrink(original: Comparison, reference: &mut Reference) -> io::Result<Comparison> {
    let mut smallest = original.clone();
    let deadline = Instant::now() + PATIENCE;
    for cuts_of in [runs_of_lines, pieces_of_lines, runs_of_lines] {
        // Working from the end keeps the earlier offsets good, so no cut is tried twice.
        let mut end = usize::MAX;
        while let Some((start, smaller)) = first_good_cut(&smallest, cuts_of, end, deadline, reference)? {
            (end, smallest) = (start, smaller);
        }
    }
    let confirmed = Comparison::alone(smallest.project, reference)?;
    Ok(if confirmed.verdict() == Verdict::Differs { confirmed } else { original })
}

/// Finds the last cut that starts no later than `end` and keeps the difference.
fn first_good_cut(
    current: &Comparison,
    cuts_of: fn(&str) -> Vec<Range<usize>>,
    end: usize,
    deadline: Instant,
    reference: &mut Reference,
) -> io::Result<Option<(usize, Comparison)>> {
    let text = current.project.text();
    let mut cuts = cuts_of(text);
    cuts.retain(|cut| cut.start <= end);
    cuts.sort_by_key(|cut| std::cmp::Reverse((cut.start, cut.end)));
    let mut candidates = cuts
        .into_iter()
        .take_while(|_| Instant::now() < deadline)
        .map(|cut| (cut.start, Project::new(&[&text[..cut.start], &text[cut.end..]].concat())))
        .filter(|(_, project)| !project.files().is_empty())
        .map(|(start, project)| (start, ours::run(&project), project))
        .filter(|(_, ours, _)| ours.ends_like(&current.ours));
    let at_once = if current.project.flags().next().is_some() { 1 } else { CUTS_AT_ONCE };
    loop {
        let (tried, projects): (Vec<_>, Vec<_>) =
            candidates.by_ref().take(at_once).map(|(start, ours, project)| ((start, ours), project)).unzip();
        if projects.is_empty() {
            return Ok(None);
        }
        for ((theirs, project), (start, ours)) in reference.run_all(&projects)?.into_iter().zip(projects).zip(tried) {
            let candidate = Comparison { project, ours, theirs };
            if candidate.theirs.ends_like(&current.theirs) && candidate.verdict() == Verdict::Differs {
                return Ok(Some((start, candidate)));
            }
        }
    }
}

/// Runs of lines. The flags that only work as a pair are kept, and so are the headings of files that have content.
fn runs_of_lines(text: &str) -> Vec<Range<usize>> {
    let lines = lines(text);
    let runs = [1, 2, 3, 4, 6, 10].into_iter().flat_map(|length| lines.windows(length));
    let is_whole = |cut: &Range<usize>| {
        let (removed, rest) = (&text[cut.clone()], &text[cut.end..]);
        let takes_heading = removed.starts_with("-- ") || removed.contains("\n-- ");
        let splits_pair = removed.contains("schema-inspect") || removed.contains("openapi-v3");
        !splits_pair && (!takes_heading || rest.starts_with("-- ") || rest.is_empty())
    };
    runs.map(|run| run[0].start..run[run.len() - 1].end).filter(is_whole).collect()
}

/// Short runs of words and punctuation, and what brackets hold, in the lines of files.
fn pieces_of_lines(text: &str) -> Vec<Range<usize>> {
    let mut cuts = Vec::new();
    for line in lines(text)
        .into_iter()
        .filter(|line| !text[line.clone()].starts_with("--") || text[line.clone()].starts_with("---"))
    {
        let (mut edges, mut open, mut in_word) = (Vec::new(), Vec::new(), false);
        for (offset, character) in text[line.clone()].char_indices() {
            let at = line.start + offset;
            if !(in_word && character.is_alphanumeric()) {
                edges.push(at);
            }
            in_word = character.is_alphanumeric();
            match character {
                '(' | '[' | '{' => open.push(at),
                ')' | ']' | '}' => {
                    cuts.extend(open.pop().map(|start| start + 1..at).filter(|inside| !inside.is_empty()))
                }
                _ => {}
            }
        }
        cuts.extend(
            [1, 2, 3, 5].into_iter().flat_map(|length| edges.windows(length + 1)).map(|run| run[0]..run[run.len() - 1]),
        );
    }
    cuts
}

fn lines(text: &str) -> Vec<Range<usize>> {
    let range = |end: &mut usize, line: &str| {
        *end += line.len();
        Some(*end - line.len()..*end)
    };
    text.split_inclusive('\n').scan(0, range).collect()
}
