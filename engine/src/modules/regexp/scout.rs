//! Going ahead of a long search, a byte at a time, since the engines themselves cannot be stopped.

use regex_automata::{
    Input,
    hybrid::dfa::{Cache, DFA},
    nfa::thompson::{self, WhichCaptures},
};
use regex_syntax::hir::Hir;
use ytt_vm::{Result, Vm};

const BYTES_BETWEEN_CHECKS: usize = 256;

pub(super) struct Scout {
    automaton: DFA,
    states: Cache,
}

impl Scout {
    pub fn new(tree: &Hir) -> Option<Self> {
        let config = thompson::Config::new().which_captures(WhichCaptures::None);
        let machine = thompson::Compiler::new().configure(config).build_from_hir(tree).ok()?;
        let config = DFA::config().skip_cache_capacity_check(true);
        let automaton = DFA::builder().configure(config).build_from_nfa(machine).ok()?;
        Some(Self { states: automaton.create_cache(), automaton })
    }

    /// Reads as far as a search of `input` would, under the limits. If it returns false, that would find nothing.
    pub fn may_match(&mut self, vm: &Vm<'_>, input: &Input<'_>) -> Result<bool> {
        let Self { automaton, states } = self;
        let Ok(mut state) = automaton.start_state_forward(states, input) else { return Ok(true) };
        let mut has_matched = false;
        for chunk in input.haystack()[input.start()..].chunks(BYTES_BETWEEN_CHECKS) {
            vm.check_limits(0)?;
            for &byte in chunk {
                let Ok(next) = automaton.next_state(states, state, byte) else { return Ok(true) };
                state = next;
                has_matched |= state.is_match();
                if state.is_dead() || has_matched && input.get_earliest() {
                    return Ok(has_matched);
                }
            }
        }
        Ok(has_matched || automaton.next_eoi_state(states, state).map_or(true, |end| end.is_match()))
    }
}
