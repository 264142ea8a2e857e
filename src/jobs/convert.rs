//! Converting a file of any format to another.

use std::path::Path;

use super::streamed::StreamedJob;
use super::target::Target;
use super::{InputFile, Options};
use crate::cells::{Edge, Point, Rect, Size, Topology};
use crate::context::Context;
use crate::edit::{self, space};
use crate::engine;
use crate::error::{Cause, Error, Result};
use crate::formats::{Format, Importer, Reshape};
use crate::jobs::estimate::{Estimate, Estimator, Spread, Stepping, files, stepping};
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Info};

/// Converts a file, as `lifeband convert INPUT OUTPUT` does, and describes what it wrote.
///
/// The input's format is told by its content and the output's by its extension. The output appears
/// whole or not at all. Unless [forced](Options::force), it replaces only a file of the same
/// format, and never a board or the input.
pub fn convert(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Info> {
    Conversion::default().run(input, output, options)
}

/// A [conversion](convert) that also crops, resizes, or changes the rule or edge.
///
/// ```
/// use lifeband::{Conversion, Edge, Options, Size};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let output = directory.path().join("gun.board");
/// let onto_torus = Conversion::default().size(Size::new(512, 512)).edge(Edge::Torus);
/// let info = onto_torus.run("data/gosper-gun.rle", &output, &Options::default())?;
/// assert_eq!(info.population, 36);
/// # Ok::<(), lifeband::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Conversion {
    reshape: Reshape,
    two_bit: bool,
}

impl Conversion {
    /// Keeps only the cells in this rectangle, which may cross a seam. In a pattern format the
    /// cells then lie on the infinite plane, unless an edge or a size is given.
    pub fn rect(mut self, rect: impl Into<Option<Rect>>) -> Self {
        self.reshape.rect = rect.into();
        self
    }

    /// Centres the input on a board of this size. Live cells that do not fit are an error.
    pub fn size(mut self, size: impl Into<Option<Size>>) -> Self {
        self.reshape.size = size.into();
        self
    }

    /// Puts the input's top-left corner at this point of the output.
    pub fn at(mut self, at: impl Into<Option<Point>>) -> Self {
        self.reshape.at = at.into();
        self
    }

    /// Gives the output this rule, and any grid that it names. The cells keep their states, so a
    /// cell in a state that the rule lacks is an error.
    pub fn spec(mut self, spec: impl Into<Option<RuleSpec>>) -> Self {
        self.reshape.rule = spec.into();
        self
    }

    /// Gives the output this edge.
    pub fn edge(mut self, edge: impl Into<Option<Edge>>) -> Self {
        self.reshape.edge = edge.into();
        self
    }

    /// Sets whether to swap dead and alive, within the input's sides, its bounding box or the
    /// rectangle. Dying cells keep their states.
    pub fn invert(mut self, invert: bool) -> Self {
        self.reshape.invert = invert;
        self
    }

    /// Gives the output this generation.
    pub fn generation(mut self, generation: impl Into<Option<u64>>) -> Self {
        self.reshape.generation = generation.into();
        self
    }

    /// Sets whether to write each cell's two-bit code: 0 stays dead, 1 dies, 2 is born and 3
    /// survives. The output must then be JSON, CSV, `.npy`, plain bytes or PGM, and the rule must
    /// have two states.
    pub fn two_bit(self, two_bit: bool) -> Self {
        Self { two_bit, ..self }
    }

    /// Converts `input` to `output`, either of which may be `-`, and describes what it wrote.
    pub fn run(
        &self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Info> {
        let path = output.as_ref();
        let mut input = InputFile::open(input.as_ref(), &options.clone().scratch_beside(path))?;
        let context = input.options.context()?;
        let mut target = input.target_under(path, self.reshape.rule)?;
        target.reserve(&[&input])?;
        let reshape = self.reshape_for(&target);
        if self.two_bit {
            return write_two_bit(&input.file, &target, &reshape, &context);
        }
        input.file.read_once();
        match StreamedJob::plan(&input.file, &reshape, 0, Some(&target), &context)? {
            Some(streamed) => streamed.run(Some(&target)),
            None => write_reshaped(&input.file, target, &reshape, &context),
        }
    }

    /// Returns how the input is reshaped for `target`. A crop has no edge, unless it is written as
    /// a board, or is stepped as one for its two-bit codes.
    fn reshape_for(&self, target: &Target) -> Reshape {
        let is_stepped = self.two_bit && !keeps_the_board(&self.reshape);
        let is_edge_unused = self.reshape.is_only_a_crop() && !target.is_board() && !is_stepped;
        Reshape { is_edge_unused, ..self.reshape }
    }

    /// Estimates what [`run`](Self::run) would take. No file changes or appears. A board is not
    /// copied, but any other input has to be read whole.
    pub fn estimate(
        &self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Estimate> {
        // Refuse what the conversion itself would refuse.
        let path = output.as_ref();
        let mut input = InputFile::open(input.as_ref(), &options.clone().scratch_beside(path))?;
        let context = input.options.context()?;
        let target =
            input.target_under(path, self.reshape.rule)?.cropped_if(self.reshape.is_only_a_crop());
        target.check(&[&input.path])?;
        let exporter = target.exporter();
        if self.two_bit {
            exporter.check_two_bit()?;
        }
        let reshape = self.reshape_for(&target);
        reshape.check()?;
        if !self.two_bit {
            input.file.read_once();
            let streamed = StreamedJob::plan(&input.file, &reshape, 0, Some(&target), &context)?;
            if let Some(streamed) = streamed {
                return Ok(streamed.estimate(Some(&target))?.1);
            }
        }

        // Read the input, to learn what the converted board would be.
        let is_board = input.format() == Format::Board;
        let (cells, reading) = Estimate::by_doing(&context, || {
            if is_board {
                input.file.load(&context)
            } else {
                Ok(input.file.cut_out(&reshape, &context)?.0)
            }
        })?;
        let (header, info) = if is_board {
            input.file.describe_reshaped(&cells, &reshape, &context)?
        } else {
            (cells.header(), cells.info())
        };
        if self.two_bit {
            check_has_two_bit_codes(input.file.name(), info.rule)?;
        }
        exporter.check_can_hold(info.rule, info.topology())?;
        let is_inverted = self.reshape.invert || info.is_opposite_to(&cells.info());
        let spread = if is_board && is_inverted {
            Spread::filling(header, info.bbox.unwrap_or_default())
        } else {
            Spread::of_board(&cells, header, &info)?
        };
        let estimator = Estimator::new(&cells, spread, Some(path), &context);

        // On the infinite plane, the output may have a border of dead cells that the board does not
        // keep.
        let size = self.reshape.size.or(self.reshape.rect.map(Rect::size));
        let area = size.map(|size| Rect::at(estimator.view_after(0).corner(), size));
        // Add up the reading, the writing, and any scratch board and step between them.
        let generations = u64::from(self.two_bit);
        let mut estimate = estimator.overhead() + reading;
        estimate += files::export(&estimator, exporter, area, generations, 1)?;
        let is_reshaped_board = is_board && self.reshape != Reshape::default();
        if self.two_bit || (is_reshaped_board && !target.is_board()) {
            estimate += files::board_file(&estimator, 0);
        }
        if self.two_bit {
            estimate += stepping::step(&estimator, &Stepping::by(1))?;
        }
        Ok(estimate)
    }
}

/// Writes the cells of `input` to `target`, reshaped, and describes what it wrote.
fn write_reshaped(
    input: &Importer,
    target: Target,
    reshape: &Reshape,
    context: &Context,
) -> Result<Info> {
    if target.is_board() {
        let mut board = input.import(reshape, target.destination(), context)?;
        board.publish()?;
        return Ok(board.info());
    }
    // An output that cannot be created should fail before a long import, and not after it.
    target.check_can_create()?;
    if let Some(rule) = input.known_rule(reshape, context)? {
        target.exporter().check_can_hold_rule(rule)?;
    }
    let lists_live_cells = target.exporter().lists_live_cells();
    let is_crop = reshape.is_only_a_crop();
    let target = target.cropped_if(is_crop);
    let is_on_plane = is_crop && lists_live_cells;
    let mut reshape = *reshape;
    if is_on_plane && reshape.at.is_some() {
        // The infinite plane has room for the crop wherever the user puts it.
        reshape.edge = Some(Edge::Grow);
    }
    let (board, rect) = if reshape == Reshape::default() {
        (input.load(context)?, None)
    } else {
        input.cut_out(&reshape, context)?
    };
    target.write_cells(&board, rect, context)?;
    let info = board.info();
    if is_on_plane {
        let size = info.bbox.unwrap_or_default().size();
        return Ok(Info { size, edge: Edge::Grow, joining: Edge::Grow.into(), ..info });
    }
    let size = match rect {
        Some(rect) if !lists_live_cells => rect.size(),
        _ => info.size,
    };
    Ok(Info { size, ..info })
}

/// Writes each cell's two-bit code, for which a scratch copy is stepped by one generation.
fn write_two_bit(
    input: &Importer,
    target: &Target,
    reshape: &Reshape,
    context: &Context,
) -> Result<Info> {
    target.exporter().check_two_bit()?;
    reshape.check()?;
    let window = if keeps_the_board(reshape) { reshape.rect } else { None };
    if let Some(rect) = window {
        let size = rect.inflated(1).size();
        Topology::new(Edge::Dead, size).map_err(|reason| {
            Error::usage(format_args!(
                "the rectangle {rect} is too large for two-bit codes: {reason}"
            ))
        })?;
    }
    // Get the cells to show. A window also gets a ring of the cells around it.
    if input.board_path().is_some() {
        require_space_for_board(input, target, reshape, context)?;
    }

    let (mut board, mut area) = input.cut_out(reshape, context)?;
    let result = board.info();
    check_has_two_bit_codes(input.name(), result.rule)?;
    if let Some(rect) = window {
        // The ring lies outside the crop, so all of the input is needed. A pattern file is read
        // under the new rule again, since that rule says which states it may have, and whether its
        // cells are complemented.
        let whole = match input.format() {
            Format::Board => input.load(context)?,
            _ => input.cut_out(&Reshape { rule: reshape.rule, ..Reshape::default() }, context)?.0,
        };
        // A piece of a sphere can be relative where the whole is not.
        let rule = if whole.info().is_relative() { result.rule } else { result.rule.literal() };
        let range = rule.range();
        let with_ring = rect.inflated(range.into());
        edit::check_states_fit(&whole, input.name(), with_ring, rule, context)?;
        board = edit::excerpt(&whole, with_ring, rule, Edge::Dead, context)?;
        area = Some(Rect::at(Point::new(range.into(), range.into()), rect.size()));
    }
    // Step a copy by one generation, and write both generations as one code for each cell.
    let copied = space::to_copy(&board, board.view())?;
    let scratch_bytes =
        copied.saturating_add(space::to_step(copied, board.view().size(), result.rule));
    target.require_space(area.unwrap_or(board.view()).size(), scratch_bytes, context)?;
    let mut next = edit::copy(&board, Destination::Scratch, 0, context)?;
    engine::advance(&mut next, 1, context)?;
    target.exporter().export_two_bit(&board, &next, area, target.open_stream()?, context)?;
    let size = area.unwrap_or(board.view().union(next.view())).size();
    Ok(Info { size, ..result })
}

/// Returns whether two-bit codes come from the input's own grid. Any rectangle is then a window and
/// not a new board, so the cells around it decide what happens to its outermost cells.
fn keeps_the_board(reshape: &Reshape) -> bool {
    matches!(reshape, Reshape { size: None, at: None, edge: None, invert: false, .. })
        && reshape.rule.is_none_or(|spec| spec.edge().is_none())
}

/// Refuses two-bit codes for the input called `name` if its `rule` has more than two states.
fn check_has_two_bit_codes(name: &Path, rule: Rule) -> Result<()> {
    if rule.states() == 2 {
        return Ok(());
    }
    let reason = format_args!(
        "two-bit codes need two states, but the rule {rule} has {} states",
        rule.states()
    );
    Err(Error::refusal(name, reason).because(Cause::UnsupportedRule))
}

/// Fails early if the disk has no room for the two-bit codes of a board file. A board tells its
/// size before any cell is read, whereas other inputs must be imported first.
fn require_space_for_board(
    input: &Importer,
    target: &Target,
    reshape: &Reshape,
    context: &Context,
) -> Result<()> {
    let board = input.load(context)?;
    let kept = reshape.rect.map_or(Some(board.view()), |rect| rect.intersection(board.view()));
    let kept = kept.unwrap_or_default();
    let size =
        if keeps_the_board(reshape) { kept.size() } else { reshape.size.unwrap_or_default() };
    let rule = reshape.rule_of_copy(board.info().rule, reshape.edge.unwrap_or(board.info().edge));
    check_has_two_bit_codes(input.name(), rule)?;
    let copied = space::to_copy_under(rule, &board, kept)?;
    target.require_space(
        size,
        space::to_step(copied, size, rule).saturating_add(2 * copied),
        context,
    )
}
