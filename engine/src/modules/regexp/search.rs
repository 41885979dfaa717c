//! The searches of one text, each by the quickest engine that a time limit can live with.
//!
//! The engines of `regex-automata` cannot be stopped, so they only get work that is sure to be short. A longer search
//! goes to a [`Scout`]. The groups of a long match, and a pattern that is too new or too large to have an engine, go to a
//! [`Simulation`].

use std::ops::Range;

use regex_automata::{Anchored, Input, meta::Regex, util::primitives::NonMaxUsize};
use smallvec::SmallVec;
use ytt_vm::{Result, Vm};

use super::{cache::Pattern, scout::Scout, simulation::Simulation, subject::is_boundary};

/// Work that takes some 20 ms at worst, in the units of [`Pattern::work_for`].
const SHORT: usize = 1 << 21;

/// Where a group starts or ends. A group's two slots are adjacent, and the whole match is group 0.
pub(super) type Slot = Option<NonMaxUsize>;

/// How much of a match the caller wants to know.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Existence,
    Bounds,
    Groups,
}

pub(super) struct Search<'a, 'v> {
    vm: &'a Vm<'v>,
    pattern: &'a Pattern,
    text: &'a [u8],
    wanted: Wanted,
    engine: Option<&'a Regex>,
    scout: Option<Scout>,
    simulation: Option<Simulation<'a>>,
    slots: SmallVec<[Slot; 16]>,
    /// The most work that may have been done since the limits were looked at.
    unchecked_work: usize,
}

impl<'a, 'v> Search<'a, 'v> {
    pub fn new(vm: &'a Vm<'v>, pattern: &'a Pattern, text: &'a [u8], wanted: Wanted) -> Result<Self> {
        let engine = pattern.engine_for(vm, text)?;
        let needs_scout = engine.is_some() && pattern.work_for(text.len()) > SHORT;
        let scout = needs_scout.then(|| Scout::new(&pattern.tree)).flatten();
        let slots = SmallVec::from_elem(None, if wanted == Wanted::Groups { pattern.slot_count } else { 2 });
        Ok(Self { vm, pattern, text, wanted, engine, scout, simulation: None, slots, unchecked_work: 0 })
    }

    /// Where a group of the last match is, if it took part.
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let slot = |at: usize| self.slots.get(at).copied().flatten().map(|offset| offset.get());
        Some(slot(number.checked_mul(2)?)?..slot(2 * number + 1)?)
    }

    /// Whether there is a match that starts at `from` or later.
    pub fn find(&mut self, from: usize) -> Result<bool> {
        let Some(from) = (from..=self.text.len()).find(|&at| is_boundary(self.text, at)) else { return Ok(false) };
        let rest = Input::new(self.text).range(from..);
        if let Some(has_matched) = self.find_if_short(&rest)? {
            return Ok(has_matched);
        }
        let Some(scout) = &mut self.scout else { return self.simulate(from, false) };
        let found = scout.find(self.vm, self.text, from, self.wanted == Wanted::Existence)?;
        let Some(found) = found else { return Ok(false) };
        if self.wanted != Wanted::Groups {
            self.slots.copy_from_slice(&[found.start, found.end].map(NonMaxUsize::new));
            return Ok(true);
        }
        match self.find_if_short(&rest.range(found.clone()).anchored(Anchored::Yes))? {
            Some(has_matched) => Ok(has_matched),
            None => self.simulate(found.start, true),
        }
    }

    fn find_if_short(&mut self, input: &Input<'_>) -> Result<Option<bool>> {
        let work = self.pattern.work_for(input.get_span().len());
        let Some(engine) = self.engine.filter(|_| work <= SHORT) else { return Ok(None) };
        self.note_work(work)?;
        if self.wanted == Wanted::Existence {
            return Ok(Some(engine.is_match(input.clone())));
        }
        self.slots.fill(None);
        Ok(Some(engine.search_slots(input, &mut self.slots).is_some()))
    }

    fn note_work(&mut self, work: usize) -> Result<()> {
        self.unchecked_work = self.unchecked_work.saturating_add(work);
        if self.unchecked_work > SHORT {
            self.unchecked_work = 0;
            self.vm.check_limits(0)?;
        }
        Ok(())
    }

    fn simulate(&mut self, from: usize, is_anchored: bool) -> Result<bool> {
        let simulation = match &mut self.simulation {
            Some(simulation) => simulation,
            none => none.insert(Simulation::new(self.vm, &self.pattern.tree)?),
        };
        simulation.find(self.vm, self.text, from, is_anchored, &mut self.slots)
    }
}

#[cfg(test)]
mod tests {
    use bumpalo::Bump;
    use ytt_vm::Limits;

    use super::{super::class::Alphabet, *};

    fn random_pattern(random: &mut fastrand::Rng, depth: usize) -> String {
        const LEAVES: [&str; 14] =
            ["a", "b", "é", "ab", ".", "[^a]", r"\w", "", "^", "$", r"\b", r"\B", "(?m:^)", "(?m:$)"];
        const COUNTS: [&str; 9] = ["*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{2,}?"];
        let (shape, count) = (random.usize(..5), COUNTS[random.usize(..COUNTS.len())]);
        if depth == 0 {
            return LEAVES[random.usize(..LEAVES.len())].into();
        }
        let [first, second] = [(); 2].map(|()| random_pattern(random, depth - 1));
        match shape {
            0 => format!("(?:{first}|{second})"),
            1 => format!("({first}){count}"),
            2 => format!("({first}){second}"),
            3 => format!("(?:{first}){count}{second}"),
            _ => first + &second,
        }
    }

    /// Which of them a template gets depends on what it has searched before.
    #[test]
    fn the_three_engines_agree() {
        ytt_vm::with_vm(&Bump::new(), Limits::NONE, |vm, _| compare_engines(vm));
    }

    fn compare_engines(vm: &Vm<'_>) {
        let random = &mut fastrand::Rng::with_seed(1);
        for round in 0..1500 {
            let source = random_pattern(random, 1 + round % 3);
            let text: String = (0..random.usize(..8)).map(|_| ['a', 'b', 'é', ' ', '\n'][random.usize(..5)]).collect();
            let alphabet = if text.is_ascii() { Alphabet::Ascii } else { Alphabet::Unicode };
            let pattern = Pattern::new(vm, source.as_bytes(), alphabet, true).unwrap();
            let mut search = Search::new(vm, &pattern, text.as_bytes(), Wanted::Groups).unwrap();
            let mut scout = Scout::new(&pattern.tree).unwrap();
            for from in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
                let right = search.find(from).unwrap().then(|| search.slots.clone());
                let bounds = right.as_ref().and(search.group(0));
                let simulated = search.simulate(from, false).unwrap().then(|| search.slots.clone());
                assert_eq!(simulated, right, "{source:?} in {text:?} from {from}");
                let scouted = scout.find(vm, text.as_bytes(), from, false).unwrap();
                assert_eq!(scouted, bounds, "{source:?} in {text:?} from {from}");
            }
        }
    }
}
