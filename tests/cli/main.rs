//! Drives the real binary. One file per topic; `workspace` is the fixture that they share.

mod analysis;
mod batch;
mod boards;
mod formats;
mod golden;
#[cfg(feature = "mpi")]
mod mpi;
mod names;
mod resources;
mod shell;
mod slurm;
mod snapshots;
mod statistics;
mod step;
mod stopping;
mod workspace;
