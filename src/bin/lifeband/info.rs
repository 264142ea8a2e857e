//! `lifeband info`, and the description of a board that other commands print too.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, Invocation};
use lifeband::{Info, Rect, Result};

/// Print the size, rule, generation and population of a board or pattern
///
/// On a board this reads only the last commit, so it is instant, and works while a job runs.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifeband info soup.board\n  lifeband info data/gosper-gun.rle --json"
)]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    input: PathBuf,
}

/// Prints the description of the input.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let info = invocation.open(&args.input)?.load()?.info();
    if invocation.flags.json {
        invocation.print(to_json(&info))?;
    } else {
        let Info { size, rule, generation, population, bbox, .. } = info;
        let states = match info.states() {
            2 => String::new(),
            states => format!("states      {states}\n"),
        };
        let edge = info.edge_in_full();
        let cells = match (info.is_relative(), info.holds_complement()) {
            (false, _) => "",
            (true, false) => "cells       relative to a dead background\n",
            (true, true) => "cells       relative to a live background\n",
        };
        let bbox = bbox.map_or("none".to_owned(), |bbox| bbox.to_string());
        invocation.print(format_args!(
            "size        {size}\nrule        {rule}\n{states}edge        {edge}\n{cells}\
             generation  {generation}\npopulation  {population}\nbbox        {bbox}"
        ))?;
    }
    Ok(Exit::Done)
}

/// Returns the JSON keys that describe a board. Most commands add keys of their own to them.
pub fn to_json(info: &Info) -> Value {
    let mut keys = json!({
        "width": info.size.width,
        "height": info.size.height,
        "generation": info.generation,
        "population": info.population,
        "rule": info.rule.to_string(),
        "states": info.states(),
        "edge": info.edge.to_string(),
        "grid": info.grid(),
        "bbox": info.bbox.map(rect_to_json),
    });
    if info.is_relative() {
        keys["background"] = json!(if info.holds_complement() { "alive" } else { "dead" });
    }
    keys
}

/// Returns a rectangle as `[x, y, width, height]`.
pub fn rect_to_json(rect: Rect) -> Value {
    json!([rect.x, rect.y, rect.width, rect.height])
}

/// Describes a board in a few words, for the line that ends a command.
pub fn summary(info: &Info) -> String {
    let Info { size, rule, generation, population, .. } = info;
    let edge = info.edge_in_full();
    format!("{size} {edge}, {rule}, generation {generation}, population {population}")
}
