//! What a render warns of while it runs. The engine collects the warnings at the end.

use std::cell::{Cell, RefCell};

use foldhash::HashSet;
use ytt_diagnostics::{Kind, Problem};
use ytt_yaml::{Ambiguity, FileId, Pos};

use crate::Vm;

#[derive(Default)]
pub(crate) struct Warnings {
    problems: RefCell<Vec<Problem>>,
    /// What has been warned of, so that a loop neither repeats a warning nor pays for wording it.
    topics: RefCell<HashSet<Topic>>,
    /// A schema says what the values mean that are being read.
    ignores_ambiguity: Cell<bool>,
    /// Some data value is ambiguous, so using a whole map of them has to look inside.
    has_ambiguous_values: Cell<bool>,
    effect_count: Cell<u64>,
}

#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Line(Pos),
    Ambiguity(Ambiguity, FileId),
}

impl Vm<'_> {
    /// Adds a warning about the line at `pos`, unless it has one.
    #[cold]
    pub fn warn_at(&self, pos: Pos, problem: impl FnOnce() -> Problem) {
        self.warn_once(Topic::Line(pos), || problem().at(pos));
    }

    /// Warns that the value at `pos` has lost one of its two readings. A file gets one warning of each kind.
    #[cold]
    pub fn warn_of(&self, ambiguity: Ambiguity, pos: Pos) {
        self.note_effect();
        if !self.warnings.ignores_ambiguity.get() {
            self.warn_once(Topic::Ambiguity(ambiguity, pos.file), || describe(ambiguity).at(pos));
        }
    }

    /// As [`Vm::warn_of`], for a value on `line` of a string that the call at `pos` has decoded.
    #[cold]
    pub fn warn_of_decoded(&self, ambiguity: Ambiguity, pos: Pos, line: u32) {
        let problem = || describe(ambiguity).at(pos).detail("value", format!("on line {line} of the decoded text"));
        self.warn_once(Topic::Ambiguity(ambiguity, pos.file), problem);
    }

    fn warn_once(&self, topic: Topic, problem: impl FnOnce() -> Problem) {
        self.note_effect();
        if !self.is_in_doubt() && self.warnings.topics.borrow_mut().insert(topic) {
            let warning = problem().warning();
            self.warnings.problems.borrow_mut().push(warning);
        }
    }

    /// Does `work` on values whose ambiguity is judged elsewhere.
    pub fn ignoring_ambiguity<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_ignoring = self.warnings.ignores_ambiguity.replace(true);
        let result = work();
        self.warnings.ignores_ambiguity.set(was_ignoring);
        result
    }

    /// Call this before making a [view](Vm::view) of items that have a spelling or a tag.
    pub fn expect_ambiguous_values(&self) {
        self.note_effect();
        self.warnings.has_ambiguous_values.set(true);
    }

    pub fn expects_ambiguous_values(&self) -> bool {
        self.warnings.has_ambiguous_values.get()
    }

    /// Says that the work at hand does more than give a result: it prints, say, or warns, if only of something again.
    pub fn note_effect(&self) {
        self.warnings.effect_count.update(|count| count + 1);
    }

    /// Work that leaves this as it was can be skipped by a render that knows its result.
    pub fn effect_count(&self) -> u64 {
        self.warnings.effect_count.get()
    }

    pub fn take_warnings(&self) -> Vec<Problem> {
        self.warnings.problems.take()
    }
}

/// The value may be a secret, so the message does not show it.
fn describe(ambiguity: Ambiguity) -> Problem {
    let (message, hint) = match ambiguity {
        Ambiguity::Word => (
            "this value is a boolean, because YAML reads yes, no, on, off, y and n so",
            "for a string, quote it; for a boolean, write true or false",
        ),
        Ambiguity::Number => (
            "this value is a number, so the template does not see it as it is written",
            "for a version or an id, quote it; for a number, write it with no extra zeros and no `e`",
        ),
        Ambiguity::Tag => (
            "the tag on this value is dropped, because Starlark and JSON have no tags",
            "for a string that starts with `!`, quote it; or else write the value without a tag",
        ),
    };
    Problem::new(Kind::Input, message).hint(hint)
}
