//! What a forked child must leave alone.

/// A value that only the process that made it drops. In a child, its threads are gone and its file
/// is still the parent's.
pub struct OwnProcess<T> {
    /// `None` once it has been closed.
    pub value: Option<T>,
    process: u32,
}

impl<T> OwnProcess<T> {
    pub fn new(value: T) -> Self {
        Self { value: Some(value), process: std::process::id() }
    }
}

impl<T> Drop for OwnProcess<T> {
    fn drop(&mut self) {
        if std::process::id() != self.process {
            std::mem::forget(self.value.take());
        }
    }
}
