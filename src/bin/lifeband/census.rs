//! `lifeband census`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, Job, info};
use lifeband::{Census, ObjectCount, Rect, Result};

/// Count the still lifes, oscillators and spaceships, most frequent first
///
/// Objects are listed by apgcode, as Catagolue knows them, and under B3/S23 with their common
/// names. Close neighbours that do not need each other count separately, so a traffic light is
/// four blinkers. Cells that have not settled, or whose group is too large to judge, are counted
/// as such.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband census ash.board
  lifeband census ash.board --rect 0,0,1000,1000 --json
  lifeband step data/acorn.rle -n 5206 | lifeband census -")]
pub struct Args {
    /// A board, a file in any supported format, or - for standard input
    input: PathBuf,

    /// Count only the objects whose first cell, in reading order, lies in this rectangle
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,
}

pub fn run(args: Args, job: &Job) -> Result<Exit> {
    let board = job.open(&args.input)?.load()?;
    let census = board.census(args.rect)?;
    if job.flags.json {
        let mut json = info::to_json(&board.info());
        json["rect"] = args.rect.map(info::rect_to_json).into();
        add_to_json(&census, &mut json);
        job.print(json)?;
    } else {
        job.print(table(&census) + &summary(&census))?;
    }
    Ok(Exit::Done)
}

fn add_to_json(census: &Census, json: &mut Value) {
    let object = |ObjectCount { code, name, count, .. }: &ObjectCount| json!({ "code": code, "name": name, "count": count });
    json["objects"] = census.objects.iter().map(object).collect();
    json["total"] = census.total().into();
    json["unlisted"] = census.unlisted.into();
    json["cells"] = json!({
        "in_objects": census.cells.in_objects,
        "unsettled": census.cells.unsettled,
        "held_by_edge": census.cells.held_by_edge,
        "too_large": census.cells.too_large,
    });
}

/// The codes come last, since they can be of any length.
fn table(census: &Census) -> String {
    let Some(commonest) = census.objects.first() else { return String::new() };
    let name_of = |object: &ObjectCount| object.name.unwrap_or("-");
    let count_width = commonest.count.to_string().len().max("count".len());
    let names = census.objects.iter().map(|object| name_of(object).len());
    let name_width = names.fold("name".len(), usize::max);
    let line = |count: &str, share: &str, name: &str, code: &str| {
        format!("{count:>count_width$}  {share:>8}  {name:name_width$}  {code}\n")
    };
    let total = census.total() as f64;
    let rows = census.objects.iter().map(|object @ ObjectCount { code, count, .. }| {
        let share = format!("{:.3}%", *count as f64 / total * 100.0);
        line(&count.to_string(), &share, name_of(object), code)
    });
    line("count", "share", "name", "apgcode") + &rows.collect::<String>() + "\n"
}

fn summary(census: &Census) -> String {
    let Census { objects, unlisted, cells, .. } = census;
    let mut lines = vec![format!(
        "{} of {}, in {} of {}",
        counted(census.total(), "object"),
        counted(objects.len() as u64, "kind"),
        cells.in_objects,
        counted(cells.population(), "live cell"),
    )];
    let too_large = format!(
        "in groups over {} cells across or that wrap round the torus, too large to judge",
        Census::MAX_GROUP_SIDE
    );
    let remarks = [
        (*unlisted, "object", "of further kinds, too many to list"),
        (cells.unsettled, "cell", "not settled"),
        (cells.too_large, "cell", &too_large),
        (cells.held_by_edge, "cell", "settled only because the dead edge stops births"),
    ];
    for (count, noun, remark) in remarks.into_iter().filter(|&(count, ..)| count > 0) {
        lines.push(format!("{} {remark}", counted(count, noun)));
    }
    lines.join("\n")
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
