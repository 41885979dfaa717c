//! Makes one small edit at a time to real projects, and compares what the two commands make of each.

mod edit;

use std::{collections::BTreeMap, io, ops::Range, path::Path};

use fastrand::Rng;

use edit::Edit;

use crate::{
    case::Case,
    compare::{Comparison, Verdict},
    outcome::Outcome,
    tally::Tally,
};

/// A case is picked less often the larger it is, since the reference's time grows with it. Below this it hardly does.
const SMALL_CASE: usize = 30_000;
const LINES_SHOWN: usize = 6;

pub struct Edits<'a> {
    pub cases: &'a Path,
    pub ours: &'a Path,
    pub reference: &'a Path,
    pub seed: u64,
}

impl Edits<'_> {
    pub fn compare(&self, numbers: Range<u64>, reasons: &mut BTreeMap<&'static str, u64>) -> io::Result<Tally> {
        let mut cases = Case::all_below(self.cases)?;
        cases.retain(|case| !case.writes_files());
        let mut tally = Tally::default();
        for number in numbers {
            let (case, file, edit) = pick(&cases, &mut Rng::with_seed(self.seed << 32 | number));
            let (path, original) = &case.files[file];
            let text = edit.apply(original);
            let [ours, theirs] = case.run_edited(file, &text, [self.ours, self.reference])?;
            let comparison = Comparison { project: case.as_project(file, &text), ours, theirs };
            if tally.count(&comparison, reasons) == Verdict::Differs {
                println!("=== differs: --seed {} --only {number}: {} {} {edit}", self.seed, case.name, path.display());
                show_difference(&comparison);
            }
        }
        Ok(tally)
    }
}

/// A case, the index of one of its files, and an edit of that.
fn pick<'a>(cases: &'a [Case], random: &mut Rng) -> (&'a Case, usize, Edit) {
    let size = |case: &Case| case.files.iter().map(|(_, text)| text.len()).sum::<usize>();
    let case = &cases[weighted(cases.iter().map(|case| 1.0 / size(case).max(SMALL_CASE) as f64), random)];
    loop {
        let file = weighted(case.files.iter().map(|(_, text)| (text.len() as f64).sqrt()), random);
        if let Some(edit) = Edit::random(&case.files[file].1, random) {
            return (case, file, edit);
        }
    }
}

/// An index, each as likely as its weight says.
fn weighted(mut weights: impl Iterator<Item = f64> + Clone, random: &mut Rng) -> usize {
    let mut left = random.f64() * weights.clone().sum::<f64>();
    let is_reached = |weight| {
        left -= weight;
        left < 0.0
    };
    weights.position(is_reached).unwrap_or(0)
}

/// Real outputs are long, so this starts at the first line that differs.
fn show_difference(Comparison { ours, theirs, .. }: &Comparison) {
    let (our_text, their_text) = (ours.to_string(), theirs.to_string());
    let both_print = matches!((ours, theirs), (Outcome::Printed(_), Outcome::Printed(_)));
    let shared = our_text.lines().zip(their_text.lines()).take_while(|(one, other)| both_print && one == other).count();
    for (name, outcome, text) in [("the reference", theirs, their_text.as_str()), ("ours", ours, our_text.as_str())] {
        let count = if both_print || !matches!(outcome, Outcome::Printed(_)) { LINES_SHOWN } else { 1 };
        let lines: Vec<&str> = text.lines().skip(shared.saturating_sub(1)).take(count).collect();
        println!(">>> {name}: {}", lines.join("\n    "));
    }
}
