//! A slice in twelve bytes, so that an enum that holds one fits in sixteen.
#![allow(unsafe_code)]

use std::{fmt, marker::PhantomData, ops::Deref, ptr::NonNull};

/// A `&'a [T]` with a 32-bit length.
#[repr(C, packed(4))]
pub struct Slice<'a, T> {
    len: u32,
    start: NonNull<T>,
    borrow: PhantomData<&'a [T]>,
}

/// A string. Templates can make strings that are not UTF-8.
pub type Bytes<'a> = Slice<'a, u8>;

impl<'a, T> Slice<'a, T> {
    /// The limits on file size and on a single allocation keep every slice under 2³² elements.
    #[inline]
    pub const fn new(slice: &'a [T]) -> Self {
        debug_assert!(slice.len() <= u32::MAX as usize);
        // SAFETY: a reference is never null.
        let start = unsafe { NonNull::new_unchecked(slice.as_ptr().cast_mut()) };
        Self { len: slice.len() as u32, start, borrow: PhantomData }
    }

    /// The slice, for its whole lifetime rather than that of this handle.
    #[inline]
    pub const fn get(self) -> &'a [T] {
        // SAFETY: `start` came from a `&'a [T]` of at least `len` elements.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len as usize) }
    }
}

impl Bytes<'_> {
    /// Equality, with no call for short strings, which most keys are.
    #[inline(always)]
    pub fn same(self, other: Bytes<'_>) -> bool {
        fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
            a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
        }
        let (a, b) = (self.get(), other.get());
        match a.len() {
            len if len != b.len() => false,
            0 => true,
            len @ 1..4 => same_ends::<1>(a, b) && a[len / 2] == b[len / 2],
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => a.last() == b.last() && a == b,
        }
    }
}

// SAFETY: this is a shared slice, and takes the same bound as one.
unsafe impl<T: Sync> Send for Slice<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Slice<'_, T> {}

impl<T> Copy for Slice<'_, T> {}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Deref for Slice<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.get()
    }
}

impl<T: fmt::Debug> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
