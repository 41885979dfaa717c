//! Compiled patterns, kept from one call and one render to the next.
//!
//! Most patterns see a few short strings, and building an engine would take longer than searching those without one. So a
//! pattern gets its engine only when it has been given enough text.

use std::sync::{
    Arc, PoisonError, RwLock,
    atomic::{AtomicUsize, Ordering},
};

use foldhash::HashMap;
use regex_automata::meta::Regex;
use regex_syntax::hir::Hir;
use ytt_vm::{Result, Vm, steps};

use super::{class::Alphabet, parse, subject::Subject};

/// The bytes to search before a pattern is worth an engine.
const HOT: usize = 512;
/// Compiling this many bytes counts as one step.
const BYTES_BUILT_PER_STEP: usize = 32;
/// About what compiling takes for each element of a pattern.
const BYTES_PER_ELEMENT: usize = 128;
/// Building an engine cannot be stopped, so a pattern has none if it has more elements or needs more bytes than these.
const LARGEST_BUILT: usize = 16 << 10;
pub(super) const LARGEST_AUTOMATON: usize = 512 << 10;
const LARGEST_FOOTPRINT: usize = 8 << 20;
/// The memory in which an engine remembers states, on each thread that uses it.
const STATE_CACHE: usize = 512 << 10;
/// When either of these is passed, the cache is emptied.
const MOST_PATTERNS: usize = 256;
const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct RegexCache(RwLock<Patterns>);

#[derive(Default)]
struct Patterns {
    /// For each alphabet.
    by_source: [HashMap<Box<[u8]>, Arc<Pattern>>; 2],
    bytes: usize,
}

pub(super) struct Pattern {
    /// The name and the number of each named group.
    pub names: Vec<(String, usize)>,
    /// How many elements it has once its counted repetitions are written out.
    size: usize,
    /// Two for each group, and two for the whole match.
    pub slot_count: usize,
    pub tree: Hir,
    engine: Option<Regex>,
    /// How many bytes it has been given, unless an engine has been tried already.
    searched: Option<AtomicUsize>,
}

impl RegexCache {
    /// The pattern, ready to search `subject`.
    pub(super) fn compile(&self, vm: &Vm<'_>, source: &[u8], subject: &Subject<'_>) -> Result<Arc<Pattern>> {
        vm.charge_bytes(source.len())?;
        // An empty text takes a search too.
        let (alphabet, length) = (subject.alphabet, subject.searched.len() + 1);
        let patterns = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let is_hot = match patterns.by_source[alphabet as usize].get(source) {
            Some(pattern) if !pattern.gets_hot_with(length) => return Ok(Arc::clone(pattern)),
            known => known.is_some() || length >= HOT,
        };
        drop(patterns);
        let pattern = Arc::new(Pattern::new(vm, source, alphabet, is_hot)?);
        let mut patterns = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if patterns.bytes > MOST_BYTES || patterns.by_source.iter().map(HashMap::len).sum::<usize>() >= MOST_PATTERNS {
            *patterns = Patterns::default();
        }
        patterns.bytes += source.len() + pattern.bytes();
        patterns.by_source[alphabet as usize].insert(source.into(), Arc::clone(&pattern));
        drop(patterns);
        // The engine is not charged for, since the renders before this one decide whether it is built now.
        vm.check_limits(0).map(|()| pattern)
    }
}

impl Pattern {
    pub(super) fn new(vm: &Vm<'_>, source: &[u8], alphabet: Alphabet, is_hot: bool) -> Result<Self> {
        let parse::Translation { tree, names, size, group_count } = parse::translate(vm, source, alphabet)?;
        let bytes = size * BYTES_PER_ELEMENT;
        vm.ask_for_memory(bytes)?;
        vm.charge(bytes / BYTES_BUILT_PER_STEP)?;
        let engine = (is_hot && size <= LARGEST_BUILT).then(|| build(&tree, alphabet)).flatten();
        let (slot_count, searched) = (2 * (group_count + 1), (!is_hot).then(AtomicUsize::default));
        Ok(Self { names, size, slot_count, tree, engine, searched })
    }

    fn gets_hot_with(&self, length: usize) -> bool {
        self.searched.as_ref().is_some_and(|searched| searched.fetch_add(length, Ordering::Relaxed) + length >= HOT)
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.engine.as_ref().map_or(self.size * BYTES_PER_ELEMENT, footprint)
    }

    /// The most work that searching `length` bytes can be: each moves every state along, and copies the ends of its groups.
    pub fn work_for(&self, length: usize) -> usize {
        length.saturating_mul(self.size).saturating_mul(1 + self.slot_count / 8)
    }

    /// Charges for a search of `text`, and returns the engine for it, unless the pattern is too new or too large to have one.
    pub fn engine_for(&self, vm: &Vm<'_>, text: &[u8]) -> Result<Option<&Regex>> {
        let steps_per_word = (1 + self.size / 16).saturating_mul(1 + self.slot_count / 8);
        vm.charge(self.size + steps::to_scan(text.len().saturating_mul(steps_per_word)))?;
        Ok(self.engine.as_ref())
    }
}

/// About the memory that a pattern takes. Its tree takes as much again as its automata, and a search keeps the ends of every
/// group for every state.
fn footprint(engine: &Regex) -> usize {
    engine.memory_usage().saturating_mul(2 + engine.group_info().slot_len() / 2)
}

fn build(tree: &Hir, alphabet: Alphabet) -> Option<Regex> {
    let config = Regex::config()
        .utf8_empty(alphabet == Alphabet::Unicode)
        .nfa_size_limit(Some(LARGEST_AUTOMATON))
        .hybrid_cache_capacity(STATE_CACHE)
        .dfa(false);
    Regex::builder().configure(config).build_from_hir(tree).ok().filter(|engine| footprint(engine) <= LARGEST_FOOTPRINT)
}
