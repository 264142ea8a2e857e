//! Drives the real binary. One file per topic; `workspace` is the fixture that they share.

#![allow(dead_code)]

mod analysis;
mod boards;
mod formats;
mod workspace;
