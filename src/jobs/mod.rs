//! Whole jobs, from file to file.

pub mod estimate;
