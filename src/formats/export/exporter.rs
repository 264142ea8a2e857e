//! Checks that a format and the disk can hold some cells, and calls the format's writer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use super::pattern::position_in_golly;
use super::{BoardPart, ExportScope, GollyPattern, RowWriter, StartMatrix, Stream};
use crate::cells::{Edge, Rect, Size, Topology};
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::files::OutputFile;
use crate::formats::descriptor::{CellLayout, FormatWriter, WriteFunction};
use crate::formats::{Compression, Format, WORST_GROWTH, b0, macrocell, rle};
use crate::hashlife::quadtree;
use crate::rule::Rule;
use crate::store::{Info, Snapshot};

/// Writes cells in one format. The caller chooses the format and opens the stream.
pub struct Exporter {
    /// The output's name, for messages and to tell whether it is compressed.
    path: PathBuf,
    format: Format,
    /// Makes sure that the warning about what the format loses is given only once.
    warning: Arc<Once>,
    /// Whether the output is a whole board or a crop.
    scope: ExportScope,
    /// Whether the format is only a default, which neither an option nor the name chose.
    has_default_format: bool,
}

impl Exporter {
    /// Returns an exporter of whole boards in `format`, for the output called `path`.
    pub fn new(path: &Path, format: Format) -> Self {
        Self {
            path: path.into(),
            format,
            warning: Arc::new(Once::new()),
            scope: ExportScope::Whole,
            has_default_format: false,
        }
    }

    /// Notes that nobody asked for the format, so RLE may give way to macrocell.
    pub fn by_default(self) -> Self {
        Self { has_default_format: true, ..self }
    }

    /// Returns an exporter like this one for another name. The two share one warning about what the
    /// format loses.
    pub fn with_path(&self, path: &Path) -> Self {
        Self { path: path.into(), warning: self.warning.clone(), ..*self }
    }

    /// Returns this exporter for a crop if `is_crop` is true, and else for a whole board.
    pub fn cropped_if(self, is_crop: bool) -> Self {
        let scope = if is_crop { ExportScope::Crop } else { ExportScope::Whole };
        Self { scope, ..self }
    }

    /// Returns the format in which the output is written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Returns whether the data goes to standard output, where nothing else may then be printed.
    fn is_stdout(&self) -> bool {
        OutputFile::is_stdout(&self.path)
    }

    /// Refuses now, before any long work, a rule and a grid that the format would misstate.
    pub fn check_can_hold(&self, rule: Rule, grid: Topology) -> Result<()> {
        self.check_can_hold_rule(rule)?;
        if self.format.descriptor().states_rule && self.scope == ExportScope::Whole {
            GollyPattern::check_grid(self.name(), rule, grid)?;
        }
        Ok(())
    }

    /// Refuses a rule whose cells the format cannot hold on any grid.
    pub fn check_can_hold_rule(&self, rule: Rule) -> Result<()> {
        if self.format == Format::Macrocell && !macrocell::suits(rule) {
            return Err(Error::refusal(
                self.name(),
                format_args!(
                    "Golly reads no macrocell under a Larger than Life or HROT rule such as {}; \
                     use .rle or .board",
                    rule.shortened()
                ),
            ));
        }
        if rule.states() == 2 || self.format.holds_states() {
            return Ok(());
        }
        let reason = format!(
            "{} cannot hold the {} states of the rule {}; use one of {}",
            self.format,
            rule.states(),
            rule.shortened(),
            Format::extensions_for_states()
        );
        let is_image = self.format.descriptor().layout == CellLayout::Matrix;
        let error = Error::refusal(self.name(), reason);
        Err(if is_image { error.because(Cause::StatesInImage) } else { error })
    }

    /// Returns what messages call the output.
    fn name(&self) -> &Path {
        if self.is_stdout() { Path::new("standard output") } else { &self.path }
    }

    /// Writes the cells of `rect`, or the whole board, atomically, in any format but a board's.
    pub fn export(
        &self,
        board: &Snapshot,
        rect: Option<Rect>,
        stream: Stream,
        context: &Context,
    ) -> Result<()> {
        self.check_can_hold_rule(board.header().rule)?;
        self.warning.call_once(|| self.warn_of_losses(&board.info(), context));
        let area = match rect {
            // A dead border means nothing on the infinite plane, so it is trimmed.
            Some(rect) if self.lists_live_cells() && board.grid().edge() == Edge::Grow => {
                board.bounds_within(rect, context)?
            }
            _ => rect.unwrap_or(board.view()),
        };
        self.write(BoardPart { board, next: None, area, context }, stream)
    }

    /// Returns whether the format leaves dead cells out, where others write a whole rectangle.
    pub fn lists_live_cells(&self) -> bool {
        self.format.descriptor().layout == CellLayout::LiveCells
    }

    /// Returns the format's writer. A board has none, because the store writes it.
    fn writer(&self) -> Option<&'static FormatWriter> {
        self.format.descriptor().writer.as_ref()
    }

    /// Returns the fewest bytes that a rectangle of `size` takes, whatever its cells are.
    pub fn least_bytes(&self, size: Size) -> u64 {
        let row_bytes = self.writer().map_or(0, |writer| (writer.least_row_bytes)(size.width));
        row_bytes.saturating_mul(size.height)
    }

    /// Returns whether the output goes to a pipe, a terminal or a device, and so takes no disk
    /// space.
    pub fn is_stream(&self) -> bool {
        OutputFile::is_stream(&self.path)
    }

    /// Returns the most bytes that `live_cells` anywhere in `area` can take in this output, under
    /// `rule`. The file's header is not counted.
    pub fn most_bytes(&self, area: Rect, live_cells: f64, rule: Rule) -> f64 {
        let plain = self.writer().map_or(0.0, |writer| match writer.for_states_of(rule) {
            Some(writer) => (writer.most_bytes)(area, live_cells, rule.states()),
            None => (writer.most_bytes)(area, live_cells),
        });
        if Compression::of_name(&self.path).is_some() { plain * WORST_GROWTH } else { plain }
    }

    /// Returns the most scratch space that writing `live_cells` anywhere in `area` can take, under
    /// `rule`.
    pub fn most_scratch_bytes(&self, area: Rect, live_cells: f64, rule: Rule) -> f64 {
        match self.writer() {
            Some(writer) if rule.states() == 2 => (writer.most_scratch_bytes)(area, live_cells),
            _ => 0.0,
        }
    }

    /// Returns how many bytes all of a small board takes in this output. No file is touched.
    pub fn bytes_for(&self, board: &Snapshot, context: &Context) -> Result<usize> {
        let part = BoardPart { board, next: None, area: board.view(), context };
        Stream::measure(&self.path, context, |stream| self.encode(self.format, part, stream))
    }

    /// Works like [`bytes_for`](Self::bytes_for), for one row of packed `cells` in a format that
    /// [can write rows](Self::can_write_rows).
    pub fn bytes_for_row(&self, cells: &[u8], context: &Context) -> Result<usize> {
        let row = Rect::new(0, 0, cells.len() as u64 * 8, 1);
        Stream::measure(&self.path, context, |stream| {
            self.start_rows(row.size(), stream)?.write(row, cells)
        })
    }

    /// Returns whether the format can be written from two-state rows, with no board behind them.
    pub fn can_write_rows(&self) -> bool {
        self.start_of_matrix().is_some()
    }

    /// Returns the function that starts a file, if the format is written row by row.
    fn start_of_matrix(&self) -> Option<StartMatrix> {
        match self.writer()?.write {
            WriteFunction::RowByRow(start) => Some(start),
            _ => None,
        }
    }

    /// Checks that the disk has room for a matrix of `size`, and starts it in `stream`. It panics
    /// unless the format [can write rows](Self::can_write_rows).
    pub fn start_rows<'a>(&self, size: Size, stream: &'a mut Stream) -> Result<RowWriter<'a>> {
        stream.require_space(self.least_bytes(size))?;
        RowWriter::new(self.start_of_matrix().expect("the format has rows"), size, stream)
    }

    /// Fails unless the format has room for four values in a cell.
    pub fn check_two_bit(&self) -> Result<()> {
        if self.writer().is_some_and(|writer| writer.holds_two_bit_codes) {
            return Ok(());
        }
        let reason = format_args!(
            "{} cannot hold two-bit codes; the formats json, csv, npy, bytes and pgm can",
            self.format
        );
        Err(Error::refusal(self.name(), reason).because(Cause::UnknownOutputFormat))
    }

    /// Writes each cell's two-bit code: the low bit from `board`, and the high bit from `next`,
    /// which is that board one generation on.
    pub fn export_two_bit(
        &self,
        board: &Snapshot,
        next: &Snapshot,
        rect: Option<Rect>,
        stream: Stream,
        context: &Context,
    ) -> Result<()> {
        self.check_two_bit()?;
        let area = rect.unwrap_or(board.view().union(next.view()));
        self.write(BoardPart { board, next: Some(next), area, context }, stream)
    }

    /// Checks that the disk has room for the cells, and then writes the file.
    fn write(&self, mut part: BoardPart, mut stream: Stream) -> Result<()> {
        if part.area.is_empty() {
            // Other programs refuse a matrix without cells, so an empty plane is one dead cell.
            let side = u64::from(!self.lists_live_cells());
            part.area = Rect::new(0, 0, side, side);
        }
        let format = self.format_for(&part);
        let advise = |error: Error| match part.board.grid().edge() {
            Edge::Grow if macrocell::suits(part.board.header().rule) => {
                error.noting("a macrocell file (.mc) may hold it in far less")
            }
            _ => error,
        };
        stream.require_space(self.least_bytes(part.area.size())).map_err(advise)?;
        if format != Format::Macrocell
            && let Some(tree) = quadtree::tree_of(part.board)
        {
            let name = if self.is_stdout() { &tree.name } else { &self.path };
            tree.check_expandable(part.area, name)?;
            // Every format takes at least two bytes, a count and a letter, for each live square of
            // 64 by 64 cells.
            stream.require_space(2 * tree.tiles_in(part.area)?).map_err(advise)?;
        }
        let info = part.board.info();
        if part.area.contains(info.bbox.unwrap_or_default()) {
            let cell_bytes = self.writer().map_or(0, |writer| writer.least_bytes_per_live_cell);
            let bytes = info.population.saturating_mul(cell_bytes);
            stream.require_space(bytes).map_err(advise)?;
        }
        self.encode(format, part, &mut stream)?;
        stream.finish()
    }

    /// Writes the cells to `stream` with the writer of `format`.
    pub(in crate::formats) fn encode(
        &self,
        format: Format,
        part: BoardPart,
        stream: &mut Stream,
    ) -> Result<()> {
        let Some(writer) = &format.descriptor().writer else {
            return Err(Error::refusal(self.name(), format_args!("{format} cannot be exported")));
        };
        let rule = part.board.header().rule;
        match writer.for_states_of(rule).map_or(&writer.write, |writer| &writer.write) {
            WriteFunction::HeldCells(write) => write(&part, stream),
            WriteFunction::RowByRow(start) => {
                let spell = start(part.area.size(), stream)?;
                part.for_each_piece(|piece| stream.buffer().map(|bytes| spell(&piece, bytes)))
            }
            WriteFunction::Golly(write) => {
                write(&GollyPattern::new(part, self.scope, self.name())?, stream)
            }
        }
    }

    /// Returns the format to write these cells in. If RLE is only the default, a pattern that lies
    /// too far out for RLE is written as macrocell.
    fn format_for(&self, part: &BoardPart) -> Format {
        let position = position_in_golly(part.area, part.board.info().topology(), self.scope);
        let fits_rle = rle::fits_golly(Rect::at(position, part.area.size()));
        let may_give_way = self.has_default_format && macrocell::suits(part.board.header().rule);
        if self.format == Format::Rle && may_give_way && !fits_rle {
            return Format::Macrocell;
        }
        self.format
    }

    /// Warns if the format cannot record the board's rule or edge.
    pub fn warn_of_losses(&self, info: &Info, context: &Context) {
        let Info { rule, edge, .. } = *info;
        if self.format.descriptor().states_rule {
            return;
        }
        let is_matrix = self.format.descriptor().layout == CellLayout::Matrix;
        let default_edge = if is_matrix { Edge::Dead } else { Edge::Grow };
        // Part of a board has no edge to lose.
        let loses_edge = edge != default_edge && self.scope == ExportScope::Whole;
        let lost = match (rule != Rule::LIFE, loses_edge) {
            (true, true) => format!("the rule {rule} and the edge {edge}"),
            (true, false) => format!("the rule {rule}"),
            (false, true) => format!("the edge {edge}"),
            (false, false) => return,
        };
        let name = self.name().display();
        let mut warning =
            format!("{name}: {} drops {lost}, which .rle and .board keep", self.format);
        if rule.is_relative() {
            let grid = if self.scope == ExportScope::Whole {
                info.topology()
            } else {
                Topology::default()
            };
            warning = format!("{warning}; {}", b0::how_to_read_back(rule, grid, info.generation));
        }
        context.monitor().warn(&warning);
    }
}
