//! `lifeband place`.

use super::{Exit, Job};
use crate::error::{Error, Result};

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _job: &Job) -> Result<Exit> {
    Err(Error::usage("place is not built yet"))
}
