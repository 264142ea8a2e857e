//! Drives the real binary. One file per topic; `workspace` is the fixture that they share.

mod analysis;
mod animation;
mod batch;
mod boards;
#[cfg(target_os = "linux")]
mod clusters;
mod damage;
mod dry_run;
mod formats;
mod golden;
mod grids;
mod hashlife;
mod layout;
#[cfg(feature = "mpi")]
mod mpi;
mod names;
mod readers;
mod replacing;
mod resources;
mod rules;
mod safety;
#[cfg(target_os = "linux")]
mod scratch;
mod settle;
mod shell;
mod sizes;
mod slurm;
mod snapshots;
mod statistics;
mod step;
mod stopping;
mod view;
mod workspace;
