//! Tests the real `lifeband` binary against what the manual says. Each topic has a module.
//!
//! These modules hold what the topics share:
//!
//! | Module | Does |
//! |---|---|
//! | `workspace`, `shell` | Runs the binary in a temporary folder, directly or from bash |
//! | `intercept`, `seccomp` | Pauses it at a system call, or makes a call fail |
//! | `peak_memory`, `small_disk` | Measures its memory, or makes it short of space |
//! | `layout` | Finds the parts of a board file, in order to damage them |

mod analysis;
mod animation;
mod batch;
mod boards;
mod chance;
#[cfg(target_os = "linux")]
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
#[cfg(target_os = "linux")]
mod seccomp;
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
mod streaming;
mod view;
mod workspace;
