//! Drives the real binary. One file per topic; `workspace` is the fixture that they share.

mod analysis;
mod batch;
mod boards;
mod formats;
#[cfg(feature = "mpi")]
mod mpi;
mod step;
mod workspace;
