//! Collecting the innermost region.
//!
//! Most values die young, and marking the others again at each collection would be most of the work. So what survives a
//! collection becomes the region's *old generation*. It is then treated just as an outer region is: collections do not
//! look into it, and the write barrier remembers the places in it that change. Only now and then are the generations
//! joined again, for a *full* collection.
#![allow(unsafe_code)]

use super::{
    Region, Tracer,
    barrier::Remembered,
    pace::{Plan, Survey},
    region::Young,
    span::sort_and_join,
};

/// A collection looks at the time limit whenever it has looked into this many slices.
const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

/// What a region with an old generation has to know besides [`Young`].
#[derive(Clone, Copy)]
pub(super) struct Generations {
    /// Both generations together.
    whole: Young,
    /// How many entries of the side table are not young.
    older_held: usize,
    plan: Plan,
}

impl Region<'_, '_> {
    /// Frees what neither `roots` nor the VM's own roots lead to: of the young generation, or at times of both.
    ///
    /// # Safety
    /// The region must be the innermost. `roots` must trace every reference into it that a Rust variable or a running
    /// call holds, and every place in it that is set with no write barrier.
    #[cold]
    #[inline(never)]
    pub unsafe fn collect(&self, roots: &dyn Fn(&mut Tracer)) {
        let heap = &self.vm.heap;
        if self.generations.get().is_some_and(|it| it.plan.is_at_ceiling(heap.space.listed_bytes())) {
            self.join_generations();
        }
        // SAFETY: as the caller promises.
        let Some(mut survey) = (unsafe { self.mark_and_sweep(roots) }) else { return };
        let (whole, plan) = match self.generations.get() {
            None => (heap.young.get(), heap.pace.after_full(survey)),
            Some(Generations { whole, plan, .. }) => {
                survey.remembered = self.forget_own_places();
                (whole, heap.pace.after_young(plan, survey))
            }
        };
        self.promote_survivors(whole, plan);
        if plan.is_next_full() {
            self.join_generations();
        }
        heap.update_due();
    }

    /// As [`Region::collect`], but always of the whole region, which stays young.
    ///
    /// # Safety
    /// As for that.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn collect_all(&self, roots: &dyn Fn(&mut Tracer)) {
        let heap = &self.vm.heap;
        self.join_generations();
        // SAFETY: as the caller promises.
        let Some(survey) = (unsafe { self.mark_and_sweep(roots) }) else { return };
        heap.young.set(Young { due_at: heap.pace.only_full_due_at(survey), ..heap.young.get() });
        heap.update_due();
    }

    /// Makes all of the region young again.
    #[inline(always)]
    pub(super) fn join_generations(&self) {
        if let Some(Generations { whole, .. }) = self.generations.take() {
            self.vm.heap.young.update(|young| Young { due_at: young.due_at, ..whole });
            self.vm.tidy_remembered_if_long();
        }
    }

    /// Makes all that is in the region old. Call it right after a sweep, when all of that is listed.
    fn promote_survivors(&self, whole: Young, plan: Plan) {
        let heap = &self.vm.heap;
        self.generations.set(Some(Generations { whole, older_held: heap.held.count(), plan }));
        let young = Young::new(heap.space.listed(), self.vm.end_age(), plan.due_at, heap.remembered.borrow().len());
        heap.young.set(Young { region_opened_at: whole.region_opened_at, ..young });
    }

    /// Drops the places that were remembered only for the young generation's sake, since what they lead to is about to
    /// be old. Places in outer regions stay roots for a full collection. Returns the bytes that those take.
    fn forget_own_places(&self) -> usize {
        let (mut places, young) = (self.vm.heap.remembered.borrow_mut(), self.vm.heap.young.get());
        places.extract_if(young.first_remembered.., |place| place.age > young.region_opened_at).for_each(drop);
        (places.len() - young.first_remembered) * size_of::<Remembered>()
    }

    /// Collects the young memory, unless that is not possible now.
    ///
    /// # Safety
    /// As for [`Region::collect`].
    unsafe fn mark_and_sweep(&self, roots: &dyn Fn(&mut Tracer)) -> Option<Survey> {
        let (vm, heap, start) = (self.vm, &self.vm.heap, self.vm.heap.young.get().start);
        // The ways that wait at an undecided branch hold references too.
        if vm.is_in_doubt() {
            return None;
        }
        // An object's `to_node` could call back while an item is being changed.
        let builder = vm.builder.try_borrow().ok()?;
        let mut tracer = heap.tracer.borrow_mut();
        let tracer = &mut **tracer.get_or_insert_with(|| Box::new(Tracer::new()));
        let condemned = heap.space.bytes_since(start);

        self.condemn(tracer);
        vm.stack.clear_finished_calls();
        self.trace_remembered(tracer);
        builder.trace_since(self.building, tracer);
        roots(tracer);
        self.own_roots.inspect(|roots| roots(tracer));
        self.trace_onwards(tracer);

        heap.held.sweep(self.first_young_held());
        for &span in &tracer.young {
            // SAFETY: no root leads to a hole.
            let free = |hole| unsafe { self.free(hole) };
            tracer.marks.sweep(span, |reached| heap.space.keep(reached, start), free);
        }
        let (work, kept, in_use) = (tracer.work, heap.space.bytes_since(start), heap.space.listed_bytes());
        tracer.finish();
        Some(Survey { condemned, work, kept, in_use, remembered: 0 })
    }

    fn first_young_held(&self) -> usize {
        self.generations.get().map_or(self.older_held, |generations| generations.older_held)
    }

    fn condemn(&self, tracer: &mut Tracer) {
        let heap = &self.vm.heap;
        heap.space.blocks_after(tracer.marks.block_count(), |block| tracer.marks.add_block(block));
        tracer.young.extend(std::iter::from_fn(|| heap.space.unlist_last(heap.young.get().start)));
        tracer.young.reverse();
        sort_and_join(&mut tracer.young);
        tracer.young.iter().for_each(|&span| tracer.marks.condemn(span));
        heap.held.set_condemned(self.first_young_held(), true);
    }

    /// A place that is young itself was remembered for an inner region, or needlessly, and is no root.
    fn trace_remembered(&self, tracer: &mut Tracer) {
        let (mut places, first) = (self.vm.heap.remembered.borrow_mut(), self.vm.heap.young.get().first_remembered);
        places.extract_if(first.., |it| tracer.marks.is_condemned(it.place.addresses().0)).for_each(drop);
        // SAFETY: the rest are not young, so nothing has freed them since they were remembered.
        places[first..].iter().for_each(|it| unsafe { it.place.run(tracer) });
    }

    /// Marks all that the roots lead to.
    fn trace_onwards(&self, tracer: &mut Tracer) {
        let heap = &self.vm.heap;
        for steps in 1usize.. {
            if let Some(index) = tracer.held.pop() {
                heap.held.reach(index, tracer);
            } else if !tracer.step() {
                break;
            }
            // A limit that is met stays met, so the render ends soon after.
            if steps % STEPS_BETWEEN_CHECKS == 0 && self.vm.check_limits(0).is_err() {
                heap.held.set_condemned(self.first_young_held(), false);
                tracer.abandon();
            }
        }
        tracer.mark_opaque();
        heap.ropes.borrow_mut().keep_those_in_use(tracer);
        tracer.mark_opaque();
    }
}
