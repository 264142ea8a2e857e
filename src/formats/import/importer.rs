//! An input in any format, and the ways to turn it into a board.

use std::path::Path;

use super::detect::detect;
use super::plan::ImportPlan;
use super::sink::{ReadOutcome, SpanReceiver};
use super::source::InputBytes;
use super::{CellSink, Heading, LiveColour, Reshape, Scanner};
use crate::cells::{Edge, Point, Rect, Size, Topology};
use crate::context::{Context, Monitor, Silent, Unit};
use crate::edit::{self, Filling};
use crate::error::{Error, Result};
use crate::formats::b0::{self, CellMeaning};
use crate::formats::{Compression, Format, apgcode, headerless, macrocell, rle};
use crate::hashlife::quadtree;
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Facts, Header, Info, Snapshot, Store};

/// The user's choices about how to read inputs.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The format to read. It overrides detection, except that a board is always read as a board.
    pub format: Option<Format>,
    /// The name of the array to take from a `.npz`.
    pub array: Option<String>,
    /// The colour of an image's live cells.
    pub alive: Option<LiveColour>,
    /// The size of a file that has no header.
    pub size: Option<Size>,
}

impl ReadOptions {
    /// Returns the format of the input `path`, if the options or its name say that it has no
    /// header.
    pub fn headerless_format(&self, path: &Path) -> Option<Format> {
        self.format.or_else(|| Format::of_name(path)).filter(|format| format.is_headerless())
    }
}

/// A file to read, or standard input, whose format is known.
pub struct Importer {
    source: InputBytes,
    format: Format,
    options: ReadOptions,
    /// The multi-state rule under which an array or a table is loaded, if it has been given one.
    array_rule: Option<Rule>,
}

/// The result of parsing a file. The board has the cells just as they are written, so under a B0
/// rule they may still have to be complemented.
struct Parsed {
    board: Store,
    plan: ImportPlan,
    heading: Heading,
}

/// When the cells of a file are changed as the user asks.
#[derive(Clone, Copy)]
enum ReshapeTime {
    /// They are changed on their way to the new board.
    WhileParsing,
    /// The new board gets them as they are, and the caller makes a changed copy of it.
    Afterwards,
}

/// A board that is to be copied with changes.
#[derive(Clone, Copy)]
struct CopySource<'a> {
    board: &'a Snapshot,
    /// The rectangle that a file gave an unbounded pattern, with its dead border. It may be empty.
    frame: Rect,
    meaning: CellMeaning,
}

impl<'a> CopySource<'a> {
    /// Describes a finished board, whose own rule says what its cells mean.
    fn of_board(board: &'a Snapshot) -> Self {
        Self { board, frame: Rect::default(), meaning: CellMeaning::under(board.header().rule) }
    }

    /// Plans a copy of this board, which messages call `name`, that is changed as `reshape` asks.
    /// Returns the plan, and the rectangle of this board that holds the cells to copy.
    fn plan_reshaping(
        self,
        name: &Path,
        reshape: &Reshape,
        context: &Context,
    ) -> Result<(ImportPlan, Rect)> {
        let CopySource { board: source, frame, meaning } = self;
        let Info { rule, generation, bbox, .. } = source.info();
        let topology = source.grid().topology();
        let heading = Heading { rule, grid: *topology, frame, generation, ..Heading::default() };
        let live = match reshape.rect {
            rect if reshape.invert => rect.unwrap_or(source.view().union(frame)),
            // The plan will refuse this rectangle. It is not searched first, because it could cover
            // very many copies of the board.
            Some(rect) if topology.overlaps_itself(rect) => rect,
            Some(rect) => source.bounds_in_window(rect, context)?,
            None => bbox.unwrap_or_default(),
        };
        let plan = ImportPlan::new(name, &heading, meaning, live, reshape)?;
        plan.check_fit(name, live, reshape)?;
        edit::check_states_fit(source, name, live, plan.header.rule, context)?;
        Ok((plan, live))
    }

    /// Copies the cells of this board to a new board, changed as `reshape` asks. If they are still
    /// to be complemented, that is a scratch board, and is not at `destination`.
    fn reshape_board(
        self,
        name: &Path,
        reshape: &Reshape,
        destination: Destination,
        context: &Context,
    ) -> Result<(Store, ImportPlan)> {
        let (plan, live) = self.plan_reshaping(name, reshape, context)?;
        let mut board = Store::create(plan.first_destination(destination), plan.header, context)?;
        let generation = reshape.generation.unwrap_or(self.board.info().generation);
        let filling =
            Filling { window: live, shift: plan.shift, is_negative: reshape.invert, generation };
        edit::fill_from(&mut board, self.board, filling, context)?;
        Ok((board, plan))
    }
}

/// Copies the cells of `rect`, which may cross seams, to a scratch board of that size. Messages
/// call `board` by `name`.
#[cfg(feature = "viewer")]
pub fn crop(board: &Snapshot, name: &Path, rect: Rect, context: &Context) -> Result<Snapshot> {
    let reshape = Reshape { rect: Some(rect), is_edge_unused: true, ..Reshape::default() };
    let source = CopySource::of_board(board);
    let (mut cropped, plan) =
        source.reshape_board(name, &reshape, Destination::Scratch, context)?;
    if let Some(area) = plan.complemented {
        cropped = b0::complement(&cropped, area, plan.header, Destination::Scratch, context)?;
    }
    Ok(cropped.into_snapshot())
}

impl Importer {
    /// Opens `path`, or standard input for `-`, and tells its format by content unless one is
    /// given. A board is always read as a board. A `path` that spells an apgcode is read as that
    /// code.
    pub fn open(path: &Path, options: &ReadOptions, context: &Context) -> Result<Self> {
        let new =
            |source, format| Self { source, format, options: options.clone(), array_rule: None };
        if let Some(code) = apgcode::in_name(path) {
            return Ok(new(InputBytes::of_text(code, context)?, Format::Apgcode));
        }
        let mut source = InputBytes::open_lazily(path, context)?;
        let headerless = options.headerless_format(path);
        if let (Some(format), Some(size)) = (headerless, options.size) {
            source = source.undo_false_compression(headerless::file_bytes(format, size))?;
        }
        let is_board = source.is_board()?;
        let format = match headerless {
            _ if is_board => Format::Board,
            Some(format) => format,
            None => {
                detect(&mut Scanner::new(&source, &Silent), options.format, Format::of_name(path))?
            }
        };
        if format == Format::Board && !is_board && source.is_packed() {
            // Opening the file as a board would give the same error, but only after unpacking all
            // of it.
            return Err(Error::data(source.name(), "not a board file"));
        }
        // A pipe is copied whole unless its reader can take it in one reading.
        let source = match format {
            Format::Npz => source.into_array(options.array.as_deref())?,
            _ if format.is_read_in_one_go() => source,
            _ => source.into_file()?,
        };
        Ok(new(source, format))
    }

    /// Makes an array or a table [load](Self::load) as the states of `rule`, if that has more than
    /// two. Other formats have their own rule, or hold only two states.
    pub fn take_states_of(&mut self, rule: Rule) {
        self.array_rule = (self.format.is_array() && rule.states() > 2).then_some(rule);
    }

    /// Returns the `Reshape` that loads the input as it is.
    fn unchanged(&self) -> Reshape {
        Reshape { rule: self.array_rule.map(RuleSpec::from), ..Reshape::default() }
    }

    /// Returns what messages call the input.
    pub fn name(&self) -> &Path {
        self.source.name()
    }

    /// Returns the format in which the input is read.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Returns the input's path, if it is a board file that can be opened and changed under that
    /// name.
    pub fn board_path(&self) -> Option<&Path> {
        if self.format == Format::Board { self.source.plain_path() } else { None }
    }

    /// Returns the size of the input as it is stored, or 0 if that is not known yet.
    pub fn stored_bytes(&self) -> u64 {
        self.source.length().unwrap_or(0)
    }

    /// Returns the compression that wraps the input, if there is one.
    pub fn compression(&self) -> Option<Compression> {
        self.source.compression()
    }

    /// Returns whether the input is a pipe that has not been copied, and so is best read only once.
    pub fn is_pipe(&self) -> bool {
        self.source.is_pipe()
    }

    /// Promises that the cells will be read only once more, so that a pipe needs no copy.
    pub fn read_once(&mut self) {
        self.source.read_once();
    }

    /// Returns the header of the board that [`import`](Self::import) would make, if that board is
    /// just what [`read_rows`](Self::read_rows) gives. No cell is read.
    pub fn header_for_rows(&self, reshape: &Reshape) -> Result<Option<Header>> {
        let Some(read_size) = self.format.descriptor().read_size else { return Ok(None) };
        if *reshape != (Reshape { rule: reshape.rule, edge: reshape.edge, ..Reshape::default() }) {
            return Ok(None);
        }
        let Some(size) = read_size(&mut self.scanner(&Silent), &self.options)? else {
            return Ok(None);
        };
        let heading = Heading::of_matrix(size, self.name())?;
        let area = Rect::at(Point::default(), size);
        let meaning = heading.meaning(self.format);
        let plan = ImportPlan::new(self.name(), &heading, meaning, area, reshape)?;
        let is_in_place = plan.view == area && plan.shift == Point::default();
        Ok((is_in_place && plan.complemented.is_none()).then_some(plan.header))
    }

    /// Reads an input that has a [header for rows](Self::header_for_rows) as two-state cells, and
    /// gives `receiver` the live ones in reading order. If only a `part` is wanted, the whole is
    /// taken to be read later, and so no warning is given yet.
    pub fn read_rows(
        &self,
        part: Option<Rect>,
        context: &Context,
        receiver: SpanReceiver,
    ) -> Result<()> {
        let reshape = Reshape { rect: part, ..Reshape::default() };
        let mut no_board = None;
        let destination = Destination::Scratch;
        let sink =
            CellSink::new(self.name(), self.format, &reshape, destination, &mut no_board, context);
        let heading = self.read_into(&mut sink.handing_on_to(&mut |span| receiver(span)))?;
        if part.is_none() {
            self.pass_on_warnings(&heading, context);
        }
        Ok(())
    }

    /// Starts to read the input's bytes from their start, and reports progress to `monitor`.
    pub(in crate::formats) fn scanner<'a>(&'a self, monitor: &'a dyn Monitor) -> Scanner<'a> {
        if self.format.is_headerless() {
            Scanner::undecoded(&self.source, monitor)
        } else {
            Scanner::new(&self.source, monitor)
        }
    }

    /// Returns whether `path` leads to this input.
    pub fn is_at(&self, path: &Path) -> bool {
        self.source.is_at(path)
    }

    /// Returns the input's cells for reading. A board is opened at its last commit, and any other
    /// format is imported to a scratch board.
    pub fn load(&self, context: &Context) -> Result<Snapshot> {
        match self.format {
            Format::Board => self.open_board(context),
            _ => Ok(self.import(&self.unchanged(), Destination::Scratch, context)?.into_snapshot()),
        }
    }

    /// Returns the input's cells for reading, as [`load`](Self::load) does, but keeps any dead
    /// border that the file puts around the pattern as part of the board.
    pub fn load_with_margins(&self, context: &Context) -> Result<Snapshot> {
        if self.format == Format::Board {
            return self.load(context);
        }
        let (board, plan) = self.build(&self.unchanged(), Destination::Scratch, context)?;
        let board = board.into_snapshot();
        if plan.view == board.view() {
            return Ok(board);
        }
        let size = plan.view.size();
        if Topology::new(Edge::Dead, size).is_err() {
            context.monitor().warn(&format!(
                "{}: its box of {size} is too large for a board, so only the rectangle around its \
                 live cells is used",
                self.name().display()
            ));
            return Ok(board);
        }
        let framed =
            Reshape { rect: Some(plan.view), edge: Some(Edge::Dead), ..Reshape::default() };
        let (framed_board, _) = CopySource::of_board(&board).reshape_board(
            self.name(),
            &framed,
            Destination::Scratch,
            context,
        )?;
        Ok(framed_board.into_snapshot())
    }

    /// Creates a board with the input's cells, changed as `reshape` asks. The board is committed,
    /// but not yet published under its name.
    pub fn import(
        &self,
        reshape: &Reshape,
        destination: Destination,
        context: &Context,
    ) -> Result<Store> {
        Ok(self.build(reshape, destination, context)?.0)
    }

    /// Imports the input to a scratch board, and also returns the rectangle of that board that
    /// `reshape` asks for, if any. A board on the infinite plane has no size, so it cannot record
    /// that rectangle itself.
    pub fn cut_out(
        &self,
        reshape: &Reshape,
        context: &Context,
    ) -> Result<(Snapshot, Option<Rect>)> {
        let (board, plan) = self.build(reshape, Destination::Scratch, context)?;
        let is_chosen = reshape.rect.is_some() || reshape.size.is_some();
        let rect = is_chosen.then(|| plan.view.union(board.view()));
        Ok((board.into_snapshot(), rect))
    }

    /// Returns the rule that the input will have after `reshape`, if that is known without reading
    /// its cells.
    pub fn known_rule(&self, reshape: &Reshape, context: &Context) -> Result<Option<Rule>> {
        if let Some(spec) = reshape.rule {
            return Ok(Some(spec.rule));
        }
        if let Some(path) = self.board_path() {
            return Ok(Some(Snapshot::open(path, &Silent)?.header().rule));
        }
        let read_rule = match self.format {
            Format::Rle => rle::read_rule,
            Format::Macrocell => macrocell::read_rule,
            _ => return Ok(None),
        };
        let mut board = None;
        let sink = CellSink::new(
            self.name(),
            self.format,
            reshape,
            Destination::Scratch,
            &mut board,
            context,
        );
        read_rule(&mut self.scanner(&Silent), &sink).map(Some)
    }

    /// Opens an input that is a board. A piped or compressed board is opened from a scratch copy.
    fn open_board(&self, context: &Context) -> Result<Snapshot> {
        match self.board_path() {
            Some(path) => Snapshot::open(path, context.monitor()),
            None => Snapshot::open_nameless(self.source.unpack(context)?, context.monitor()),
        }
    }

    /// Creates the new board from an input in any format, and returns it with the plan that it
    /// follows.
    fn build(
        &self,
        reshape: &Reshape,
        destination: Destination,
        context: &Context,
    ) -> Result<(Store, ImportPlan)> {
        reshape.check()?;
        let (mut board, plan) = if self.format == Format::Board {
            let source = self.open_board(context)?;
            CopySource::of_board(&source).reshape_board(
                self.name(),
                reshape,
                destination,
                context,
            )?
        } else {
            self.build_from_pattern(reshape, destination, context)?
        };
        if let Some(area) = plan.complemented {
            board = b0::complement(&board, area, plan.header, destination, context)?;
        }
        board.storage().stand_in_for(self.name());
        Ok((board, plan))
    }

    /// Creates the new board from a pattern file, which is any input that is not a board. Returns
    /// the board, with the plan that says where the cells lie on it, and whether they are still to
    /// be complemented.
    fn build_from_pattern(
        &self,
        reshape: &Reshape,
        destination: Destination,
        context: &Context,
    ) -> Result<(Store, ImportPlan)> {
        if !reshape.invert
            && let Some(parsed) =
                self.parse(reshape, ReshapeTime::WhileParsing, destination, context)?
        {
            return Ok((parsed.board, parsed.plan));
        }
        self.parse_and_then_reshape(reshape, destination, context)
    }

    /// Parses the whole file to a scratch board, and then reshapes that board. Inverting, and
    /// cropping across a seam, need this because they must have all of the cells at hand.
    fn parse_and_then_reshape(
        &self,
        reshape: &Reshape,
        destination: Destination,
        context: &Context,
    ) -> Result<(Store, ImportPlan)> {
        let whole = self.parse(reshape, ReshapeTime::Afterwards, Destination::Scratch, context)?;
        let whole = whole.expect("with no rectangle, none crosses a seam");
        let meaning = whole.heading.meaning(self.format);
        let source = CopySource { board: &whole.board, frame: whole.plan.view, meaning };
        source.reshape_board(self.name(), reshape, destination, context)
    }

    /// Describes the board that [`import`](Self::import) would make, without making it. `source` is
    /// this input's board. The population in the result is that of all of `source`, because only
    /// the blocks on the sides of a crop are read.
    pub fn describe_reshaped(
        &self,
        source: &Snapshot,
        reshape: &Reshape,
        context: &Context,
    ) -> Result<(Header, Info)> {
        let (plan, live) =
            CopySource::of_board(source).plan_reshaping(self.name(), reshape, context)?;
        let live = plan.complemented.unwrap_or(live.shifted(plan.shift.x, plan.shift.y));
        let topology = plan.header.grid.topology();
        let info = Info {
            size: topology.around(live).size(),
            rule: plan.header.rule,
            edge: topology.edge(),
            joining: topology.joining(),
            bbox: (!live.is_empty()).then_some(live),
            ..source.info()
        };
        Ok((plan.header, info))
    }

    /// Parses the file into a new board. If the file does not state its size correctly, the first
    /// reading only finds that size, and the file is read a second time.
    ///
    /// Returns `None` if the rectangle to keep crosses a seam. Cells that are still to be
    /// complemented go to a scratch board, and not to `destination`.
    fn parse(
        &self,
        reshape: &Reshape,
        time: ReshapeTime,
        destination: Destination,
        context: &Context,
    ) -> Result<Option<Parsed>> {
        let mut board = None;
        let mut sink = self.sink(reshape, time, destination, &mut board, context);
        let heading = self.read_into(&mut sink)?;
        let mut outcome = sink.finish(&heading)?;
        if let ReadOutcome::CrossesSeam = outcome {
            return Ok(None);
        }

        // Read again if the first reading only found where the cells lie.
        if let ReadOutcome::Measured(announced) = outcome {
            board = None;
            let mut sink = self.sink(reshape, time, destination, &mut board, context);
            sink.expect(&heading, announced)?;
            if self.read_into(&mut sink)? == heading {
                outcome = sink.finish(&heading)?;
            }
        }
        let (ReadOutcome::Painted(plan, tree), Some(mut board)) = (outcome, board) else {
            return Err(Error::data(self.name(), "the file changed while it was being read"));
        };
        // Commit any cells that came as a quadtree, and pass on the file's warnings.
        let generation = board.info().generation;
        if let Some(tree) = tree {
            let facts = Facts { generation, ..board.facts() };
            quadtree::commit_tree(&mut board, tree, facts)?;
        }
        self.pass_on_warnings(&heading, context);
        Ok(Some(Parsed { board, plan, heading }))
    }

    /// Returns the sink for one reading of the file, which puts the new board in `board`.
    fn sink<'a>(
        &'a self,
        reshape: &Reshape,
        time: ReshapeTime,
        destination: Destination<'a>,
        board: &'a mut Option<Store>,
        context: &'a Context,
    ) -> CellSink<'a> {
        let sink = CellSink::new(self.name(), self.format, reshape, destination, board, context);
        match time {
            ReshapeTime::WhileParsing => sink,
            ReshapeTime::Afterwards => sink.without_reshaping(),
        }
    }

    /// Gives the user the warnings that a reading of the file has left in `heading`.
    fn pass_on_warnings(&self, heading: &Heading, context: &Context) {
        let note_warnings = heading.notes.warnings();
        for warning in heading.warnings.iter().chain(&note_warnings) {
            context.monitor().warn(&format!("{}: {warning}", self.name().display()));
        }
    }

    /// Reads the file once from start to end, and gives its cells to `sink`.
    fn read_into(&self, sink: &mut CellSink) -> Result<Heading> {
        let monitor = sink.context().monitor();
        monitor.begin("reading", self.stored_bytes(), Unit::Bytes);
        let mut scanner = self.scanner(monitor);
        let read = self.format.descriptor().read.expect("a board is opened, not parsed");
        let heading = read(&mut scanner, sink, &self.options)?;
        scanner.finish()?;
        Ok(heading)
    }
}
