//! Keeps a forked child from dropping values that belong to its parent.

/// A value that is dropped only by the process that made it. In a forked child, the value's threads
/// are gone and its file is still the parent's, so the child must not drop it.
pub struct OwnProcess<T> {
    /// The value, or `None` once it has been closed.
    pub value: Option<T>,
    /// The id of the process that made the value.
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
