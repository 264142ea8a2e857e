//! An output in any format.

use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use super::pattern::position_in_golly;
use super::{Coverage, DEFLATE_FACTOR, GollyPattern, Picture, Stream};
use crate::cells::{Edge, Rect, Size, Surface};
use crate::context::Context;
use crate::edit::space;
use crate::error::{Cause, Error, Result};
use crate::files::{OutputFile, Replace};
use crate::formats::descriptor::{CellLayout, FormatWriter, WriteFunction};
use crate::formats::format::has_gzip_name;
use crate::formats::{Format, name, rle};
use crate::hashlife::quadtree;
use crate::rule::Rule;
use crate::store::{Info, Snapshot};

/// A file to write, or standard output, whose format is known.
pub struct Output {
    path: PathBuf,
    format: Format,
    replace: Replace,
    /// Says what the format loses.
    warning: Arc<Once>,
    coverage: Coverage,
    /// Whether nothing chose the format: neither an option nor a name.
    has_default_format: bool,
}

impl Output {
    /// The usual extension of each format that is written, for messages.
    pub const ENDINGS: &str =
        ".board, .rle, .mc, .cells, .lif, .pbm, .pgm, .png, .npy, .json or .csv";

    /// The format is `chosen`, or else the one of the extension, or else, for `-`, the one that
    /// suits an input in the format `like`. Refuses what cannot be written, before any work.
    pub fn new(path: &Path, chosen: Option<Format>, like: Format) -> Result<Self> {
        let is_stdout = OutputFile::is_stdout(path);
        let name = if is_stdout { Path::new("standard output") } else { path };
        let refuse = |cause: &str| Err(Error::usage(format!("{}: {cause}", name.display())));
        name::check_packing(path)?;
        let asked = chosen.or_else(|| Format::of_name(path));
        let format = match asked {
            Some(format) => format,
            None if is_stdout
                && (like == Format::Board || like == Format::Macrocell || like.is_read_only()) =>
            {
                Format::Rle
            }
            None if is_stdout => like,
            None => {
                let reason =
                    format!("its name does not tell the format; end it in {}", Self::ENDINGS);
                return Err(Error::refusal(name, reason).because(Cause::UnknownOutputFormat));
            }
        };
        if format.is_read_only() {
            return refuse(&format!("{format} is read but not written; use RLE (.rle)"));
        }
        if format == Format::Board && (is_stdout || has_gzip_name(path)) {
            return refuse("a board must be a plain file; use a name that ends in .board");
        }
        name::check_name(path, format)?;
        if format.descriptor().is_binary && is_stdout && io::stdout().is_terminal() {
            let reason = format!("{format} is binary, and is not sent to a terminal");
            return Err(Error::refusal(name, reason).because(Cause::BinaryToTerminal));
        }
        Ok(Self {
            path: path.into(),
            format,
            replace: Replace::IfIdle,
            warning: Arc::new(Once::new()),
            coverage: Coverage::Whole,
            has_default_format: asked.is_none(),
        })
    }

    /// The same format under another name. A warning that one of the two gives, the other spares.
    pub fn with_path(&self, path: &Path) -> Self {
        Self { path: path.into(), warning: self.warning.clone(), ..*self }
    }

    /// The same output, which may be for only part of a board.
    pub fn cropped_if(&self, is_crop: bool) -> Self {
        let coverage = if is_crop { Coverage::Crop } else { Coverage::Whole };
        Self { coverage, ..self.with_path(&self.path) }
    }

    /// The same output, where `replace` says what to do about a file that has its name.
    pub fn replacing(&self, replace: Replace) -> Self {
        Self { replace, ..self.with_path(&self.path) }
    }

    /// The format that it is written in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The name that it was given, which is `-` for standard output.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the data goes to standard output, where nothing else may then be printed.
    pub fn is_stdout(&self) -> bool {
        OutputFile::is_stdout(&self.path)
    }

    /// Refuses now, before any long work, a rule and a grid that the format would misstate.
    pub fn check_can_hold(&self, rule: Rule, grid: Surface) -> Result<()> {
        if self.format.descriptor().states_rule && self.coverage == Coverage::Whole {
            GollyPattern::check_grid(self.name(), rule, grid)?;
        }
        Ok(())
    }

    /// The name for messages.
    fn name(&self) -> &Path {
        if self.is_stdout() { Path::new("standard output") } else { &self.path }
    }

    /// Writes the cells of `rect`, or the whole board, atomically, in any format but a board's.
    pub fn export(&self, board: &Snapshot, rect: Option<Rect>, context: &Context) -> Result<()> {
        self.warning.call_once(|| self.warn_of_losses(&board.info(), context));
        let area = match rect {
            // Dead margins mean nothing on the infinite plane.
            Some(rect) if self.lists_live_cells() && board.grid().edge() == Edge::Grow => {
                board.bounds_within(rect, context)?
            }
            _ => rect.unwrap_or(board.view()),
        };
        self.write(Picture { board, next: None, area, context })
    }

    /// Whether the format leaves dead cells out, where others spell out a whole rectangle.
    pub fn lists_live_cells(&self) -> bool {
        self.format.descriptor().layout == CellLayout::LiveCells
    }

    /// Returns the format's writer. A board has none, because the store writes it.
    fn writer(&self) -> Option<&'static FormatWriter> {
        self.format.descriptor().writer.as_ref()
    }

    /// Returns the fewest bytes that a rectangle of `size` takes, whatever its cells are.
    fn least_bytes(&self, size: Size) -> u64 {
        let row_bytes = self.writer().map_or(0, |writer| (writer.least_row_bytes)(size.width));
        row_bytes.saturating_mul(size.height)
    }

    /// Fails now unless there is room for a rectangle of `size`, and for the `scratch_bytes` that
    /// it will be written from.
    pub fn require_space(&self, size: Size, scratch_bytes: u64, context: &Context) -> Result<()> {
        space::require_scratch(scratch_bytes, context)?;
        if self.is_stream() {
            return Ok(());
        }
        let disk = |directory: &Path| directory.metadata().ok().map(|found| found.dev());
        let directory = Path::new(".").join(self.path.parent().unwrap_or(&self.path));
        let (_, scratch_folder) = context.scratch_dir().create_file()?;
        let taken = if disk(&directory) == disk(&scratch_folder) { scratch_bytes } else { 0 };
        Stream::create(&self.path, self.replace)?
            .require_space_beside(self.least_bytes(size), taken)
    }

    /// Whether it goes to a pipe, a terminal or a device, and so takes no disk space.
    pub fn is_stream(&self) -> bool {
        OutputFile::is_stream(&self.path)
    }

    /// The most that `live_cells` anywhere in `area` can take, without the file's heading.
    pub fn most_bytes(&self, area: Rect, live_cells: f64) -> f64 {
        let plain = self.writer().map_or(0.0, |writer| (writer.most_bytes)(area, live_cells));
        if has_gzip_name(&self.path) { plain * DEFLATE_FACTOR } else { plain }
    }

    /// The scratch space that writing those may take.
    pub fn most_scratch_bytes(&self, area: Rect, live_cells: f64) -> f64 {
        self.writer().map_or(0.0, |writer| (writer.most_scratch_bytes)(area, live_cells))
    }

    /// What all of a small board takes in this format. No file is touched.
    pub fn bytes_for(&self, board: &Snapshot, context: &Context) -> Result<usize> {
        let picture = Picture { board, next: None, area: board.view(), context };
        Stream::measure(&self.path, |stream| self.spell(self.format, picture, stream))
    }

    /// Fails unless the format has room for four values in a cell.
    pub fn check_two_bit(&self) -> Result<()> {
        if self.writer().is_some_and(|writer| writer.holds_two_bit_codes) {
            return Ok(());
        }
        Err(Error::usage(format_args!(
            "{}: {} cannot hold two-bit codes; use .json, .csv, .npy or .pgm",
            self.path.display(),
            self.format
        )))
    }

    /// Writes each cell's two-bit code: the low bit from `board`, and the high bit from `next`,
    /// which is that board one generation on.
    pub fn export_two_bit(
        &self,
        board: &Snapshot,
        next: &Snapshot,
        rect: Option<Rect>,
        context: &Context,
    ) -> Result<()> {
        self.check_two_bit()?;
        let area = rect.unwrap_or(board.view().union(next.view()));
        self.write(Picture { board, next: Some(next), area, context })
    }

    fn write(&self, mut picture: Picture) -> Result<()> {
        if picture.area.is_empty() {
            // Other programs refuse a matrix without cells, so an empty plane is one dead cell.
            let side = u64::from(!self.lists_live_cells());
            picture.area = Rect::new(0, 0, side, side);
        }
        let format = self.format_for(&picture);
        let mut stream = Stream::create(&self.path, self.replace)?;
        let advise = |error: Error| match picture.board.grid().edge() {
            Edge::Grow => error.noting("a macrocell file (.mc) may hold it in far less"),
            _ => error,
        };
        stream.require_space(self.least_bytes(picture.area.size())).map_err(advise)?;
        if let Some(tree) = quadtree::tree_of(picture.board).filter(|_| format != Format::Macrocell)
        {
            tree.check_expandable(
                picture.area,
                if self.is_stdout() { &tree.name } else { &self.path },
            )?;
            // No format gives a tile less than a count and a letter.
            stream.require_space(2 * tree.tiles_in(picture.area)?).map_err(advise)?;
        }
        let info = picture.board.info();
        if picture.area.contains(info.bbox.unwrap_or_default()) {
            let cell_bytes = self.writer().map_or(0, |writer| writer.least_bytes_per_live_cell);
            let bytes = info.population.saturating_mul(cell_bytes);
            stream.require_space(bytes).map_err(advise)?;
        }
        self.spell(format, picture, &mut stream)?;
        stream.finish()
    }

    fn spell(&self, format: Format, picture: Picture, stream: &mut Stream) -> Result<()> {
        let Some(writer) = &format.descriptor().writer else {
            return Err(Error::refusal(self.name(), format_args!("{format} cannot be exported")));
        };
        match writer.write {
            WriteFunction::TrueCells(write) => write(&picture, stream),
            WriteFunction::Golly(write) => {
                write(&GollyPattern::new(picture, self.coverage, self.name())?, stream)
            }
        }
    }

    /// Where RLE is only the default, a pattern that lies too far out for it goes as macrocell.
    fn format_for(&self, picture: &Picture) -> Format {
        let position =
            position_in_golly(picture.area, picture.board.info().surface(), self.coverage);
        let fits_rle = rle::fits_golly(Rect::at(position, picture.area.size()));
        if self.format == Format::Rle && self.has_default_format && !fits_rle {
            return Format::Macrocell;
        }
        self.format
    }

    fn warn_of_losses(&self, &Info { rule, edge, .. }: &Info, context: &Context) {
        if self.format.descriptor().states_rule {
            return;
        }
        let is_matrix = self.format.descriptor().layout == CellLayout::Matrix;
        let default_edge = if is_matrix { Edge::Dead } else { Edge::Grow };
        // Part of a board has no edge to lose.
        let loses_edge = edge != default_edge && self.coverage == Coverage::Whole;
        let lost = match (rule != Rule::LIFE, loses_edge) {
            (true, true) => format!("the rule {rule} and the edge {edge}"),
            (true, false) => format!("the rule {rule}"),
            (false, true) => format!("the edge {edge}"),
            (false, false) => return,
        };
        let name = self.name().display();
        let warning = format!("{name}: {} drops {lost}, which .rle and .board keep", self.format);
        context.monitor().warn(&warning);
    }
}
