//! Putting values into the heap. What has a size that input decides is checked against the limits first.
#![allow(unsafe_code)]

use std::{
    alloc::{Layout, handle_alloc_error},
    ptr::NonNull,
    slice,
};

use super::{out_of_memory, span::ALIGN};
use crate::{Result, Vm};

/// Filling new memory is slow, since the system must supply each page.
const BYTES_BETWEEN_CHECKS: usize = 4 << 20;

const fn assert_fits_the_heap<T>() {
    assert!(!std::mem::needs_drop::<T>(), "the heap never drops");
    assert!(align_of::<T>() <= ALIGN);
}

impl<'v> Vm<'v> {
    #[inline(always)]
    pub fn alloc<T>(&self, value: T) -> &'v T {
        const { assert_fits_the_heap::<T>() };
        let place = self.allocate_or_abort(size_of::<T>()).cast();
        // SAFETY: the memory is new, aligned and large enough.
        unsafe {
            place.write(value);
            place.as_ref()
        }
    }

    #[inline]
    pub fn slice<T: Copy>(&self, items: &[T]) -> Result<&'v [T]> {
        if size_of_val(items) > BYTES_BETWEEN_CHECKS {
            return self.long_slice(items);
        }
        let place = self.allocate(size_of_val(items))?;
        // SAFETY: the memory is new, and large enough.
        Ok(unsafe { copy_to(place, items) })
    }

    #[cold]
    fn long_slice<T: Copy>(&self, items: &[T]) -> Result<&'v [T]> {
        Ok(self.slice_with(items.len(), |at| items[at])?)
    }

    /// As [`Vm::slice`], for memory that was asked for already, with [`Vm::ask_for_memory`].
    #[inline]
    pub fn reserved_slice<T: Copy>(&self, items: &[T]) -> &'v [T] {
        // SAFETY: as above.
        unsafe { copy_to(self.allocate_or_abort(size_of_val(items)), items) }
    }

    pub fn str(&self, text: &str) -> Result<&'v str> {
        // SAFETY: those are the bytes of a string.
        self.slice(text.as_bytes()).map(|bytes| unsafe { str::from_utf8_unchecked(bytes) })
    }

    /// A slice of `len` elements, each made from its index.
    #[inline(always)]
    pub fn slice_with<T>(&self, len: usize, mut make: impl FnMut(usize) -> T) -> Result<&'v mut [T]> {
        const { assert_fits_the_heap::<T>() };
        let start = self.allocate(len.saturating_mul(size_of::<T>()))?.cast::<T>();
        // SAFETY: the memory is new, aligned and large enough. If `make` calls a template, it is older than that call.
        unsafe {
            let mut filled = 0;
            loop {
                let end = len.min(filled + BYTES_BETWEEN_CHECKS / size_of::<T>().max(1));
                for at in filled..end {
                    start.add(at).write(make(at));
                }
                if end == len {
                    return Ok(slice::from_raw_parts_mut(start.as_ptr(), len));
                }
                self.check_limits(0)?;
                filled = end;
            }
        }
    }

    /// `size` new bytes, if the limits allow them.
    #[inline(always)]
    pub(super) fn allocate(&self, size: usize) -> Result<NonNull<u8>> {
        self.ask_for_memory(size)?;
        self.try_allocate(size).ok_or_else(|| out_of_memory(()))
    }

    /// For a size that is small, or was asked for. The limits see to it that the system has that much.
    #[inline(always)]
    pub(super) fn allocate_or_abort(&self, size: usize) -> NonNull<u8> {
        self.try_allocate(size).unwrap_or_else(|| handle_alloc_error(Layout::new::<u64>()))
    }

    #[inline(always)]
    fn try_allocate(&self, size: usize) -> Option<NonNull<u8>> {
        self.heap.space.allocate_in_window(size).or_else(|| self.allocate_elsewhere(size))
    }

    #[cold]
    #[inline(never)]
    fn allocate_elsewhere(&self, size: usize) -> Option<NonNull<u8>> {
        let size = size.checked_next_multiple_of(ALIGN)?;
        let start = self.heap.space.allocate_elsewhere(size, self.heap.young.get().start);
        self.heap.update_due();
        start
    }
}

/// # Safety
/// `place` must be new memory from the heap, with room for `items`.
#[inline(always)]
unsafe fn copy_to<'v, T: Copy>(place: NonNull<u8>, items: &[T]) -> &'v [T] {
    const { assert_fits_the_heap::<T>() };
    let start = place.cast::<T>().as_ptr();
    // SAFETY: as the caller promises.
    unsafe {
        start.copy_from_nonoverlapping(items.as_ptr(), items.len());
        slice::from_raw_parts(start, items.len())
    }
}
