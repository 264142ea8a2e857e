//! `lifeband census`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Exit, Invocation, info, json_list};
use lifeband::{CellCounts, Census, Found, ObjectCount, Rect, Result};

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
  lifeband census ash.board --find pentadecathlon
  lifeband step data/acorn.rle -n 5206 | lifeband census -")]
pub struct Args {
    /// A board, a file in any supported format, an apgcode, or - for standard input
    input: PathBuf,

    /// Count only the objects whose first cell, in reading order, lies in this rectangle
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// List where each object of this kind lies, in reading order
    ///
    /// Give a name such as glider, or an apgcode of any phase and orientation, such as xq4_153.
    #[arg(long, value_name = "CODE_OR_NAME")]
    find: Option<String>,

    /// List at most this many places, with a warning if there are more
    #[arg(long, value_name = "N", requires = "find", default_value_t = 100_000)]
    #[arg(value_parser = crate::count::of_items)]
    limit: usize,
}

/// Prints the census of the input or, with `--find`, the places of one kind of object.
pub fn run(args: Args, invocation: &Invocation) -> Result<Exit> {
    let board = invocation.open(&args.input)?.load()?;
    let to_json = |census: &Census| {
        let mut json = info::to_json(&board.info());
        json["rect"] = args.rect.map(info::rect_to_json).into();
        add_to_json(census, &mut json);
        json
    };
    let Some(object) = &args.find else {
        let census = board.census(args.rect)?;
        if invocation.flags.json {
            invocation.print(to_json(&census))?;
        } else {
            invocation.print(table(&census) + &summary(&census))?;
        }
        return Ok(Exit::Done);
    };
    let found = board.find(object, args.rect, args.limit)?;
    let Found { code, count, places, .. } = &found;
    if *count > places.len() as u64 {
        let listed = places.len();
        let warning = format!("listing the first {listed} of {count} {code}; --limit allows more");
        invocation.console.warn(&warning);
    }
    invocation.print_with(|output| {
        let mut output = BufWriter::new(output);
        if invocation.flags.json {
            write_json(to_json(&found.census), &found, &mut output)?;
        } else {
            write_places(&found, &mut output)?;
        }
        output.flush()
    })?;
    Ok(Exit::Done)
}

/// Writes `json` with the number of objects that were found, and the list of their places.
fn write_json(mut json: Value, found: &Found, output: &mut impl Write) -> io::Result<()> {
    json["found_total"] = found.count.into();
    let places = found.places.iter().map(|Rect { x, y, width, height }| {
        json!({ "code": found.code, "x": x, "y": y, "width": width, "height": height })
    });
    json_list::write(output, &json, "found", places)
}

/// Writes the places as text, each in the form that `--rect` takes, and then a summary.
fn write_places(found: &Found, output: &mut impl Write) -> io::Result<()> {
    let Found { code, count, places, census, .. } = found;
    if !places.is_empty() {
        writeln!(output, "x,y,width,height")?;
        for place in places {
            writeln!(output, "{place}")?;
        }
        writeln!(output)?;
    }
    writeln!(output, "found {count} of {code} among {}", summary(census))
}

/// Adds the objects and the cell counts of `census` to a JSON object.
fn add_to_json(census: &Census, json: &mut Value) {
    let object =
        |kind: &ObjectCount| json!({ "code": kind.code, "name": kind.name, "count": kind.count });
    json["objects"] = census.objects.iter().map(object).collect();
    json["total"] = census.total().into();
    json["unlisted"] = census.unlisted.into();
    json["cells"] = cells_to_json(&census.cells);
}

/// Returns the four counts of live cells as a JSON object.
pub fn cells_to_json(cells: &CellCounts) -> Value {
    json!({
        "in_objects": cells.in_objects,
        "unsettled": cells.unsettled,
        "held_by_edge": cells.held_by_edge,
        "too_large": cells.too_large,
    })
}

/// Returns a table with a row for each kind of object. The apgcodes are in the last column, since
/// they can be of any length.
fn table(census: &Census) -> String {
    if census.objects.is_empty() {
        return String::new();
    }
    let kinds = census.objects.iter().map(|object| (object.count, object.name));
    let columns = KindColumns::fitting(kinds, census.total());
    let mut table = format!("{}  apgcode\n", columns.headings());
    for ObjectCount { code, name, count, .. } in &census.objects {
        table += &format!("{}  {code}\n", columns.row(*count, *name));
    }
    table + "\n"
}

/// The first three columns of a table of objects: the count, the share and the name of each kind.
pub struct KindColumns {
    count_width: usize,
    name_width: usize,
    /// The number of objects that the shares are of.
    total: u64,
}

impl KindColumns {
    /// Returns columns that are wide enough for the count and the name of each of `kinds`.
    pub fn fitting(kinds: impl Iterator<Item = (u64, Option<&'static str>)>, total: u64) -> Self {
        let mut count_width = "count".len();
        let mut name_width = "name".len();
        for (count, name) in kinds {
            count_width = count_width.max(count.to_string().len());
            name_width = name_width.max(name.map_or(0, str::len));
        }
        Self { count_width, name_width, total }
    }

    /// Returns the start of the line of headings.
    pub fn headings(&self) -> String {
        self.line_up("count", "share", "name")
    }

    /// Returns the start of the row for one kind of object.
    pub fn row(&self, count: u64, name: Option<&str>) -> String {
        let share = format!("{:.3}%", count as f64 / self.total as f64 * 100.0);
        self.line_up(&count.to_string(), &share, name.unwrap_or("-"))
    }

    /// Pads each text to the width of its column.
    fn line_up(&self, count: &str, share: &str, name: &str) -> String {
        let Self { count_width, name_width, .. } = *self;
        format!("{count:>count_width$}  {share:>8}  {name:name_width$}")
    }
}

/// Returns the totals of a census in words, with a line for each reason why something is not
/// listed.
fn summary(census: &Census) -> String {
    let Census { objects, unlisted, cells, .. } = census;
    let mut lines = vec![format!(
        "{} of {}, in {} of {}",
        counted(census.total(), "object"),
        counted(objects.len() as u64, "kind"),
        cells.in_objects,
        counted(cells.population(), "live cell"),
    )];
    lines.extend(remarks(*unlisted, cells));
    lines.join("\n")
}

/// Returns the lines under a census's table that say what it leaves out: the `unlisted` objects,
/// and each class of `cells` that is in no object.
pub fn remarks(unlisted: u64, cells: &CellCounts) -> Vec<String> {
    let too_large = format!(
        "in groups over {} cells across or that wrap round the torus, too large to judge",
        Census::MAX_GROUP_SIDE
    );
    let remarks = [
        (unlisted, "object", "of further kinds, too many to list"),
        (cells.unsettled, "cell", "not settled"),
        (cells.too_large, "cell", &too_large),
        (cells.held_by_edge, "cell", "settled only because the dead edge stops births"),
    ];
    let remarks = remarks.into_iter().filter(|&(count, ..)| count > 0);
    remarks.map(|(count, noun, remark)| format!("{} {remark}", counted(count, noun))).collect()
}

/// Returns a count with its noun, which is plural unless the count is 1.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
