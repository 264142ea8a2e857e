//! `lifeband render`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Exit, Job, info};
use crate::analysis::chosen_area;
use crate::analysis::picture::{Frame, Subject, Transition, write_png};
use crate::board::Store;
use crate::engine;
use crate::error::{Error, Result};
use crate::files::OutputFile;
use crate::geometry::Rect;

/// Draw a board, or a rectangle of it, as a PNG
///
/// Zoomed in, each cell is a crisp square. Zoomed out, colour is density: indigo for a trace of
/// life, blue to green for ash (about 3%), then yellow and white. A colour means the same density
/// in every picture.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeband render soup.board soup.png
  lifeband render soup.board detail.png --rect 5000,5000,320,180 --width 1920
  lifeband render data/gosper-gun.rle gun.png --two-bit")]
pub struct Args {
    /// A board, a file in any supported format, or - for standard input
    input: PathBuf,

    /// The PNG file to write, or - for standard output
    #[arg(value_name = "OUT.png")]
    output: PathBuf,

    /// Draw only this rectangle; it may cross the seam of a torus
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// The picture's width; its height keeps the proportions [default: about 1024 on the longer side]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,

    /// Colour each cell by what the next generation does: white survives, blue is born, orange dies
    #[arg(long)]
    two_bit: bool,
}

pub fn run(args: Args, job: &Job) -> Result<Exit> {
    let Args { input, output: path, rect, width, two_bit } = args;
    let refuse = |cause: &str| Error::usage(format_args!("{}: {cause}", path.display()));
    let is_piped = OutputFile::is_stdout(&path);
    job.protect_from(&path, &[&input])?;
    check_output(&path, job).map_err(refuse)?;

    let context = &job.context;
    let input = job.input(&input)?;
    let board = input.load(context)?;
    let output = OutputFile::create(&path)?;
    let mut view = chosen_area(&board, input.name(), rect, context.monitor())?;
    // The whole of an infinite board includes the births just outside its live cells.
    let may_widen = rect.is_none() && board.grid().topology().is_endless();
    let widened = if may_widen { board.info().surface().around(view.inflated(1)) } else { view };
    let transition = two_bit
        .then(|| {
            let advance = |next: &mut Store| engine::advance(next, 1, context);
            Transition::new(&board, widened, context, advance)
        })
        .transpose()?;
    if let Some(transition) = transition.as_ref().filter(|_| may_widen) {
        view = view.union(transition.changed_area());
    }

    let frame = Frame::for_png(view, width).map_err(|cause| refuse(&cause))?;
    let subject = transition.as_ref().map_or(Subject::Cells(&board), Subject::TwoBit);
    write_png(subject, &frame, output, context)?;
    if !is_piped {
        report(&path, &frame, job)?;
    }
    Ok(Exit::Done)
}

fn check_output(path: &Path, job: &Job) -> Result<(), &'static str> {
    let is_piped = OutputFile::is_stdout(path);
    let is_misnamed = path.extension().is_some_and(|it| !it.eq_ignore_ascii_case("png"));
    if is_misnamed || job.flags.output_format.is_some() {
        Err("render writes only PNG, so end the name with .png; `lifeband convert` writes the rest")
    } else if is_piped && io::stdout().is_terminal() {
        Err("a PNG is not sent to a terminal; name a file, or use `lifeband show`")
    } else if is_piped && job.flags.json {
        Err("the picture and --json cannot share standard output")
    } else {
        Ok(())
    }
}

fn report(path: &Path, frame: &Frame, job: &Job) -> Result<()> {
    let (view, pixels) = (frame.view(), frame.pixels());
    let scale = if frame.shows_every_cell() {
        format!("each cell is {} pixels", frame.cell_in_pixels())
    } else {
        format!("each pixel is {} cells", frame.pixel_in_cells())
    };
    let json = json!({
        "width": pixels.width,
        "height": pixels.height,
        "rect": info::rect_to_json(view),
        "cells_per_pixel": frame.cells_per_pixel(),
    });
    job.report(
        json,
        format_args!("{}: {pixels} pixels of rectangle {view}; {scale}", path.display()),
    )
}
