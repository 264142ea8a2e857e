//! The input and output of the commands that advance a board: `step` and `settle`.

use std::path::{Path, PathBuf};

use super::{Invocation, standing, usage};
use lifeband::{Edge, Job, Result, RuleSpec, process};

#[derive(clap::Args)]
pub struct RouteFlags {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    pub input: PathBuf,

    /// Write the result here, and leave the input as it is; - is standard output
    #[arg(short, long)]
    pub output: Option<PathBuf>,

    /// Step under this rule; a board stepped in place must have it already
    #[arg(long, value_name = "R")]
    rule: Option<RuleSpec>,

    /// Step with this edge, such as dead, torus or grow; a board stepped in place must have it already
    #[arg(long, value_name = "E")]
    edge: Option<Edge>,
}

impl RouteFlags {
    /// The job, and the name to report it under, which it lacks if standard output carries the
    /// cells. `target` is the generation to reach, if that is known.
    pub fn open<'a>(
        &self,
        target: Option<u64>,
        invocation: &Invocation,
    ) -> Result<(Job<'a>, Option<&Path>)> {
        standing::stepping(None, target);
        let input = invocation.open_for(&self.input, self.output.as_deref())?;
        let can_stay = input.is_board_file() && invocation.flags.output_format.is_none();
        let job = Job::new(input).spec(self.rule).edge(self.edge);
        Ok(match &self.output {
            None if can_stay => {
                standing::stepping(Some(&self.input), target);
                (job.in_place(), Some(&self.input))
            }
            // Standard output has room for one of the two.
            None if invocation.flags.json => (job, Some(&self.input)),
            None => (job.output("-"), None),
            Some(path) if !process::is_stdout(path) => {
                invocation.note_if_replaced(path, &[&self.input]);
                (job.output(path), Some(path))
            }
            Some(_) if invocation.flags.json => {
                return Err(usage("--json and -o - both need standard output; give -o a file"));
            }
            Some(path) => (job.output(path), None),
        })
    }
}
