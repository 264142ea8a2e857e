//! Memory for strips: one mapping, cut into equal buffers that are used again and again. It is
//! touched only as far as it is needed, and all of it goes back to the system at the end.

use std::slice::ChunksExactMut;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Pool<'m> {
    buffer_bytes: usize,
    shelf: Mutex<Shelf<'m>>,
}

struct Shelf<'m> {
    untouched: ChunksExactMut<'m, u8>,
    /// A stack, so that the next buffer is the one most likely to be in cache.
    returned: Vec<&'m mut [u8]>,
    lent: usize,
}

impl<'m> Pool<'m> {
    pub fn new(memory: &'m mut [u8], buffer_bytes: usize) -> Self {
        let untouched = memory.chunks_exact_mut(buffer_bytes);
        Self { buffer_bytes, shelf: Mutex::new(Shelf { untouched, returned: Vec::new(), lent: 0 }) }
    }

    pub fn buffer_bytes(&self) -> usize {
        self.buffer_bytes
    }

    /// The bytes that are in use, and those that have been, which still count as resident.
    pub fn bytes_lent_and_touched(&self) -> (usize, usize) {
        let shelf = self.shelf();
        (shelf.lent * self.buffer_bytes, (shelf.lent + shelf.returned.len()) * self.buffer_bytes)
    }

    /// A buffer of zeros. Callers plan within the pool's size, but a wrong plan must lose no work.
    #[cold]
    pub fn take(&self) -> &'m mut [u8] {
        let mut shelf = self.shelf();
        shelf.lent += 1;
        let buffer = shelf.returned.pop().or_else(|| shelf.untouched.next());
        drop(shelf);
        let buffer = buffer.unwrap_or_else(|| vec![0; self.buffer_bytes].leak());
        buffer.fill(0);
        buffer
    }

    pub fn give_back(&self, buffers: impl Iterator<Item = &'m mut [u8]>) {
        let mut shelf = self.shelf();
        for buffer in buffers {
            shelf.lent -= 1;
            shelf.returned.push(buffer);
        }
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf<'m>> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
