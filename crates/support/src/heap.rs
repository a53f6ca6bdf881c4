//! Rust's heap on top of C's.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;

unsafe extern "C" {
    safe fn malloc(size: usize) -> *mut c_void;
    fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn free(block: *mut c_void);
}

/// What every `malloc` aligns its blocks to, at least.
const MALLOC_ALIGNMENT: usize = align_of::<usize>();

/// An allocator that calls `malloc`, so that Rust and C share one heap.
///
/// For a larger alignment than `malloc` gives, it asks for that much more, and keeps the address
/// of the whole block in the word before the aligned part.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heap;

// SAFETY: each block has the size and alignment that were asked for, and is freed only once.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= MALLOC_ALIGNMENT {
            return malloc(layout.size()).cast();
        }
        // A layout's size and alignment cannot overflow together.
        let block = malloc(layout.size() + layout.align());
        if block.is_null() {
            return block.cast();
        }
        let aligned = block.map_addr(|address| (address | (layout.align() - 1)) + 1);
        // SAFETY: both addresses are multiples of a word and differ, so a word lies between them.
        unsafe { aligned.cast::<*mut c_void>().sub(1).write(block) };
        aligned.cast()
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: `alloc` gave this address for this layout.
        unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                free(address.cast());
            } else {
                free(address.cast::<*mut c_void>().sub(1).read());
            }
        }
    }

    unsafe fn realloc(&self, address: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: `alloc` gave this address for this layout, and the caller has checked the size.
        unsafe {
            if layout.align() <= MALLOC_ALIGNMENT {
                return realloc(address.cast(), size).cast();
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(address, size.min(layout.size()));
                self.dealloc(address, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_keep_their_alignment_and_contents_as_they_grow() {
        for align in [1, 4, 8, 16, 32, 4096] {
            let [small, large] =
                [5, 9000].map(|size| Layout::from_size_align(size, align).unwrap());
            // SAFETY: each block is used within its size and freed with its layout.
            unsafe {
                let first = Heap.alloc(small);
                first.copy_from(b"hello".as_ptr(), 5);
                let second = Heap.realloc(first, small, large.size());
                assert_eq!((first.addr() % align, second.addr() % align), (0, 0));
                second.add(5).write_bytes(0xff, large.size() - 5);
                assert_eq!(core::slice::from_raw_parts(second, 5), b"hello");
                Heap.dealloc(second, large);
            }
        }
    }
}
