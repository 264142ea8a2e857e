//! Tests the real `lifeband` binary against what the manual says. Each topic has a module.
//!
//! Five modules hold what the topics share. `workspace` runs the binary in a temporary folder, and
//! `shell` runs it from bash. `peak_memory` measures it, and `small_disk` makes it short of space.
//! Both of those use `intercept`, which pauses it at a system call.

mod analysis;
mod animation;
mod batch;
mod boards;
#[cfg(target_os = "linux")]
mod chance;
mod clusters;
mod damage;
mod dry_run;
mod formats;
mod golden;
mod grids;
mod hashlife;
#[cfg(target_os = "linux")]
mod intercept;
mod layout;
#[cfg(feature = "mpi")]
mod mpi;
mod names;
mod peak_memory;
mod plot;
mod readers;
mod replacing;
mod resources;
mod rules;
mod safety;
mod schedules;
#[cfg(target_os = "linux")]
mod scratch;
mod settle;
mod shell;
mod sizes;
mod slurm;
#[cfg(target_os = "linux")]
mod small_disk;
mod snapshots;
mod soups;
mod states;
mod statistics;
mod step;
mod stopping;
mod view;
mod workspace;
