//! Whether a job's nodes are the same as the base's in all that any later step can see, positions and annotations too.

use std::ptr;

use ytt_vm::{Vm, is_same, steps};
use ytt_yaml::{Annotation, Argument, ArgumentValue, Item, MAX_DEPTH, Meta, Node};

/// Each method takes the job's side first. A limit that one meets stays met, so its answer no longer matters.
#[derive(Clone, Copy)]
pub(super) struct Comparer<'a, 'v> {
    vm: &'a Vm<'v>,
    compares_held_values: bool,
}

impl<'a, 'v> Comparer<'a, 'v> {
    /// To this one, an argument that the job holds equals nothing, since a function might yet change it.
    pub fn new(vm: &'a Vm<'v>) -> Self {
        Self { vm, compares_held_values: false }
    }

    /// For nodes that are about to be used.
    pub fn as_they_are_now(vm: &'a Vm<'v>) -> Self {
        Self { vm, compares_held_values: true }
    }

    pub fn items(self, job: &Item<'v>, base: &Item<'v>) -> bool {
        self.items_at(job, base, 0)
    }

    #[inline(always)]
    pub fn nodes(self, job: Node<'v>, base: Node<'v>) -> bool {
        self.nodes_at(&job, &base, 0)
    }

    #[inline(always)]
    fn items_at(self, job: &Item<'v>, base: &Item<'v>, depth: usize) -> bool {
        job.pos == base.pos
            && self.nodes_at(&job.key, &base.key, depth)
            && self.metas(job, base)
            && self.nodes_at(&job.value, &base.value, depth)
    }

    #[inline(always)]
    fn nodes_at(self, job: &Node<'v>, base: &Node<'v>, depth: usize) -> bool {
        match (job, base) {
            (Node::Str(job), Node::Str(base)) => ptr::eq(job.get(), base.get()) || job.same(*base),
            (Node::Null, Node::Null) => true,
            (Node::Map(job), Node::Map(base)) | (Node::Array(job), Node::Array(base)) => {
                ptr::eq(job.get(), base.get()) || self.collections(job.get(), base.get(), depth + 1)
            }
            _ => is_same(*job, *base),
        }
    }

    fn collections(self, job: &[Item<'v>], base: &[Item<'v>], depth: usize) -> bool {
        job.len() == base.len()
            && depth <= MAX_DEPTH
            && self.vm.charge(steps::to_glance_at(job.len())).is_ok()
            && job.iter().zip(base).all(|(job, base)| self.items_at(job, base, depth))
    }

    #[inline(always)]
    pub fn metas(self, job: &Item<'v>, base: &Item<'v>) -> bool {
        match (job.meta, base.meta) {
            (None, None) => true,
            (Some(job), Some(base)) => ptr::eq(job, base) || self.metas_with(job, base, |_| true),
            _ => false,
        }
    }

    /// Only the annotations that `counts` picks are compared.
    pub fn metas_with(self, job: &Meta<'v>, base: &Meta<'v>, counts: fn(&&Annotation<'v>) -> bool) -> bool {
        let plain_part = |meta: &Meta<'v>| {
            let Meta { tag, key_tag, spelling, key_spelling, is_bare_tag, syntax, keep_empty, reads_as, .. } = *meta;
            (tag, key_tag, spelling, key_spelling, is_bare_tag, syntax, keep_empty, reads_as)
        };
        let mut of_base = base.annotations.iter().filter(counts);
        let has_same_next = |job| of_base.next().is_some_and(|base| self.annotations(job, base));
        plain_part(job) == plain_part(base)
            && job.annotations.iter().filter(counts).all(has_same_next)
            && of_base.next().is_none()
    }

    fn annotations(self, job: &Annotation<'v>, base: &Annotation<'v>) -> bool {
        (job.pos, job.name, job.arguments.len()) == (base.pos, base.name, base.arguments.len())
            && job.arguments.iter().zip(base.arguments).all(|(job, base)| self.arguments(job, base))
    }

    fn arguments(self, job: &Argument<'v>, base: &Argument<'v>) -> bool {
        job.keyword == base.keyword
            && match (job.value, base.value) {
                (ArgumentValue::Scalar(job), ArgumentValue::Scalar(base)) => is_same(job, base),
                (ArgumentValue::Portable(job), ArgumentValue::Portable(base)) if job == base => true,
                (ArgumentValue::Held(_) | ArgumentValue::Portable(_), ArgumentValue::Portable(base)) => {
                    self.compares_held_values && self.vm.is_portable_form(base, self.vm.argument(job))
                }
                _ => false,
            }
    }
}
