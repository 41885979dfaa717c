//! The order of items that never move, so that inserting one, or finding one by its index, need not touch them all.

const SHORTEST_RUN: usize = 64;

/// Places, in runs about as long as there are runs.
pub(super) struct Order {
    /// Never empty, though each run may be.
    runs: Vec<Vec<usize>>,
    /// For each place, the run that it is in.
    run_of: Vec<usize>,
    /// What the runs started with.
    run_len: usize,
}

impl Order {
    /// Every place is below `end`.
    pub fn new(places: &[usize], end: usize) -> Self {
        let run_len = places.len().isqrt().max(SHORTEST_RUN);
        let runs = places.chunks(run_len).map(<[_]>::to_vec).chain([Vec::new()]).collect();
        let mut run_of = vec![0; end];
        places.iter().enumerate().for_each(|(index, &at)| run_of[at] = index / run_len);
        Self { runs, run_of, run_len }
    }

    /// The steps to charge for one operation.
    pub fn cost(&self) -> usize {
        self.run_len / 16
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().flatten().copied()
    }

    pub fn place_of(&self, mut index: usize) -> Option<usize> {
        self.runs.iter().find_map(|run| {
            run.get(index).copied().or_else(|| {
                index -= run.len();
                None
            })
        })
    }

    pub fn index_of(&self, at: usize) -> usize {
        let (run, offset) = self.locate(at);
        self.runs[..run].iter().map(Vec::len).sum::<usize>() + offset
    }

    pub fn remove(&mut self, at: usize) {
        let (run, offset) = self.locate(at);
        self.runs[run].remove(offset);
    }

    /// Puts the next new place in `spot`.
    pub fn add(&mut self, spot: Spot) {
        let (run, offset) = match spot {
            Spot::Before(at) => self.locate(at),
            Spot::After(at) => (self.run_of[at], self.locate(at).1 + 1),
            Spot::End => (self.runs.len() - 1, self.runs[self.runs.len() - 1].len()),
        };
        self.runs[run].insert(offset, self.run_of.len());
        self.run_of.push(run);
        if self.runs[run].len() > 4 * self.run_len {
            *self = Self::new(&Vec::from_iter(self.places()), self.run_of.len());
        }
    }

    fn locate(&self, at: usize) -> (usize, usize) {
        let run = self.run_of[at];
        (run, self.runs[run].iter().take_while(|&&other| other != at).count())
    }
}

/// Where a new item goes.
#[derive(Clone, Copy)]
pub(in crate::overlay) enum Spot {
    Before(usize),
    After(usize),
    End,
}
