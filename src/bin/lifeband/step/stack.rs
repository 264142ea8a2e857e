//! `lifeband step` on a stack, which is a NumPy array of many boards.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use super::Args;
use crate::{Invocation, dry_run, usage};
use lifeband::{Edge, Engine, Format, Input, Result, StackInfo, StackShape, StackStep};

/// Returns the shape of `input` if it is to be stepped as a stack. A stack of one stays a stack on
/// its way to a `.npy`, so that it keeps its shape. For any other job it is a single board.
pub fn shape_to_step(input: &Input, args: &Args) -> Result<Option<StackShape>> {
    let shape = input.stack_shape()?;
    if shape.is_none_or(|shape| shape.boards != 1) {
        return Ok(shape);
    }
    let flags = &args.job_flags;
    let output = flags.output.as_deref().unwrap_or(Path::new("-"));
    let stays_a_stack = input.output_format(output).is_ok_and(|format| format == Format::Npy)
        && flag_for_one_board(args).is_none()
        && flags.edge.is_none_or(|edge| matches!(edge, Edge::Dead | Edge::Torus));
    Ok(if stays_a_stack { shape } else { None })
}

/// Steps and reports the stack of `shape` that `input` holds. The job began at `started`.
pub fn run(
    input: &Input,
    shape: StackShape,
    args: &Args,
    started: Instant,
    invocation: &Invocation,
) -> Result<()> {
    let flags = &args.job_flags;
    if let Some(flag) = flag_for_one_board(args) {
        let name = flags.input.display();
        return Err(usage(format_args!(
            "{name}: it is a stack of {shape}, and {flag} is only for a single board"
        )));
    }
    // An array records no generation, so it is at generation 0.
    let generations = args.to.or(args.generations).unwrap_or(1);
    let step = StackStep::by(generations).spec(flags.rule).edge(flags.edge);
    let step = step.noise(args.noise).synchrony(args.synchrony).seed(args.seed);
    let (output, name) = flags.output_and_name(invocation)?;
    if args.dry_run {
        let (info, estimate) = step.estimate_file(input, output)?;
        return dry_run::report_with(to_json(&info), estimate, invocation).map(drop);
    }
    let info = step.run_file(input, output)?;
    let Some(name) = name else { return Ok(()) };
    let seconds = started.elapsed().as_secs_f64();
    let mut json = to_json(&info);
    json["seconds"] = seconds.into();
    let StackInfo { rule, edge, generation, population, .. } = info;
    invocation.report(
        json,
        format_args!(
            "{}: {shape} {edge}, {rule}, generation {generation}, population {population} \
             ({seconds:.2} s)",
            name.display()
        ),
    )
}

/// Returns the first flag that was given and means nothing for a stack. The flags that are not
/// listed here each require one that is.
fn flag_for_one_board(args: &Args) -> Option<&'static str> {
    let flags = [
        ("--stats", args.stats.is_some()),
        ("--snapshot", args.recording.snapshot.is_some()),
        ("--animate", args.recording.animate.is_some()),
        ("--until-stable", args.until_stable),
        ("--commit-every", args.commit_every.is_some()),
        ("--depth", args.depth.is_some()),
        ("--band-rows", args.band_rows.is_some()),
        ("--engine", args.engine != Engine::Auto),
        ("--mpi", args.mpi),
    ];
    flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
}

/// Returns the JSON keys that describe a stack.
fn to_json(info: &StackInfo) -> Value {
    json!({
        "boards": info.shape.boards,
        "width": info.shape.size.width,
        "height": info.shape.size.height,
        "generation": info.generation,
        "population": info.population,
        "rule": info.rule.to_string(),
        "states": info.rule.states(),
        "edge": info.edge.to_string(),
    })
}
