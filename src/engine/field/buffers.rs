//! Memory for blocks: one mapping, cut into buffers that are used again and again. It is touched
//! only as far as it is needed, and all of it goes back to the system at the end.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::{MmapMut, MmapOptions};

use crate::error::{Error, ErrorKind, Result};
use crate::files;

pub struct Pool<'m> {
    /// A stack, so that the next buffer is the one most likely to be in cache.
    free: Mutex<Vec<&'m mut [u8]>>,
}

/// Room for a number of equal buffers.
pub struct Arena {
    memory: MmapMut,
    buffer_bytes: usize,
}

impl Arena {
    pub fn new(buffers: usize, buffer_bytes: usize) -> Result<Self> {
        files::return_free_memory();
        // A budget may be far more than a sparse board will ever touch, or than the machine has.
        let memory =
            MmapOptions::new().len(buffers * buffer_bytes).no_reserve_swap().map_anon().map_err(
                |cause| {
                    let size = files::human_bytes((buffers * buffer_bytes) as u64);
                    Error::new(
                        ErrorKind::Io,
                        format!("cannot get {size} of memory: {cause}; lower --memory"),
                    )
                },
            )?;
        files::prefer_huge_pages(&memory);
        Ok(Self { memory, buffer_bytes })
    }

    pub fn pool(&mut self) -> Pool<'_> {
        Pool { free: Mutex::new(self.memory.chunks_exact_mut(self.buffer_bytes).rev().collect()) }
    }
}

impl<'m> Pool<'m> {
    fn free(&self) -> MutexGuard<'_, Vec<&'m mut [u8]>> {
        self.free.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A buffer of `length` bytes that holds whatever it last held.
    pub fn take(&'m self, length: usize) -> Buffer<'m> {
        let bytes = self.free().pop().expect("a field checks its room before every sweep");
        Buffer { bytes, length, pool: self }
    }

    /// A copy of `cells`, or all dead cells.
    pub fn copy_of(&'m self, cells: Option<&[u8]>, length: usize) -> Buffer<'m> {
        let mut buffer = self.take(length);
        match cells {
            Some(cells) => buffer.copy_from_slice(cells),
            None => buffer.fill(0),
        }
        buffer
    }
}

/// Returns to its pool when dropped.
pub struct Buffer<'m> {
    bytes: &'m mut [u8],
    length: usize,
    pool: &'m Pool<'m>,
}

impl Deref for Buffer<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl DerefMut for Buffer<'_> {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.length]
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        self.pool.free().push(std::mem::take(&mut self.bytes));
    }
}
