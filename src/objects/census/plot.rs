//! The census of one rectangle of the board, a *plot*.
//!
//! A plot is read with a margin that holds the whole of any object with a cell in it. So
//! neighbouring plots see the same groups along their common side, and each counts only its own
//! cells of them, and the objects that start in it.
//!
//! Their forecasts may still differ, since each sees other things coming. A compound is therefore
//! taken only if every plot that it reaches into finds it. Otherwise one would count the whole, and
//! another the parts.

use super::canvas::Canvases;
use super::catalogue::Catalogue;
use super::claims::{Claim, Claims, Register};
use super::fate::MAX_SIDE;
use super::forecast::{Forecast, Halt};
use super::laws::Laws;
use super::ledger::Ledger;
use super::seam::Seams;
use super::totals::CellCounts;
use super::window::{LEAST_LIMIT, Window, live_bounds};
use crate::cells::{BoardCopy, Motion, Point, Rect, Size};
use crate::context::Monitor;
use crate::error::Result;
use crate::objects::figure::Figure;
use crate::store::{Part, Snapshot, WindowReader, live_parts};

/// The board is divided into plots of this size, which is two blocks by two. It depends neither on
/// memory nor on the rectangle that is asked for, so no verdict does.
const PLOT: Size = Size::new(1920, 2048);
/// A plot whose forecast needs more is quartered, and the largest compound in it is halved. That
/// ends at [`LEAST_LIMIT`], where a window is too small to be crowded.
const FORECAST_BYTES: usize = 3 << 20;
/// The most that counting a plot takes: three canvases, some blocks, and a forecast.
pub const PLOT_BYTES: u64 = 7 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Plot {
    /// Where it is stored. Past a seam it appears somewhere else, but has the same forecast.
    frame: Rect,
    /// The longest side of a compound.
    limit: u64,
}

/// What one thread counts with.
pub struct Surveyor<'a> {
    pub reader: WindowReader<'a>,
    pub canvases: Canvases,
    /// The area that the canvas of live cells holds, if it is as it was read.
    pub in_view: Option<Rect>,
    pub catalogue: Catalogue<'a>,
    pub register: &'a Register,
    pub laws: &'a Laws,
    pub monitor: &'a dyn Monitor,
}

impl Surveyor<'_> {
    fn look_around(&mut self, frame: Rect, limit: u64) -> Result<Window> {
        let window = Window::around(frame, limit, self.reader.board())?;
        if self.in_view.take() != Some(window.area) {
            self.canvases.alive.read(&mut self.reader, window.area)?;
        }
        self.in_view = Some(window.area);
        Ok(window)
    }
}

impl Plot {
    /// The plots in which `part` is the first of the live parts of `area`, each with what takes it
    /// to where it appears there.
    pub fn begun_by(part: &Part, board: &Snapshot, area: Rect) -> Result<Vec<(Self, Motion)>> {
        let motion = Motion::taking(part.block.shape.rect, part.orientation, part.corner);
        let mut plots = Vec::new();
        for tract in tracts_under(motion.inverse().apply(part.rect), board) {
            let Some(wanted) = motion.apply(tract).intersection(area) else { continue };
            let first = live_parts(board, wanted).next().transpose()?;
            if first.is_some_and(|it| (it.block.id, it.corner) == (part.block.id, part.corner)) {
                plots.push((Self::of(tract, board)?, motion));
            }
        }
        Ok(plots)
    }

    fn of(tract: Rect, board: &Snapshot) -> Result<Self> {
        Ok(Self { frame: live_bounds(board, tract)?, limit: MAX_SIDE })
    }

    /// Adds the objects that start here and in `area` to the catalogue, and accounts for each live
    /// cell that is in both. `motion` takes the plot to where it appears.
    pub fn count(self, motion: Motion, area: Rect, surveyor: &mut Surveyor) -> Result<CellCounts> {
        let mut cells = CellCounts::default();
        let shown = motion.apply(self.frame);
        let Some(core) = shown.intersection(area) else { return Ok(cells) };
        match self.survey(shown, surveyor) {
            Ok(Some((window, compounds))) => {
                let Surveyor { reader, canvases, in_view, catalogue, laws, .. } = surveyor;
                (catalogue.origin, *in_view) = (window.area.corner(), None);
                let seams = Seams::in_window(*reader.board().grid().topology(), window.area);
                let into_window = motion.shifted(-window.area.x, -window.area.y);
                let compounds = compounds.into_iter().map(|it| it.moved(into_window));
                let ledger = Ledger::new(window.local(core), seams, catalogue);
                ledger.count(canvases, compounds, window.setting(laws))
            }
            Ok(None) => {
                for quarter in self.quarters() {
                    cells.add(quarter.count(motion, area, surveyor)?);
                }
                Ok(cells)
            }
            // The damage may be far from the cells that were asked for.
            Err(error) if core != shown && !error.is_cancelled() => {
                Self { frame: motion.inverse().apply(core), ..self }.count(motion, area, surveyor)
            }
            Err(error) => Err(error),
        }
    }

    /// Finds the compounds to count, and leaves the window around `shown` in view. `None` if it is
    /// crowded.
    fn survey(self, shown: Rect, surveyor: &mut Surveyor) -> Result<Option<(Window, Vec<Figure>)>> {
        let Some(found) = self.forecast(surveyor)? else { return Ok(None) };
        surveyor.register.note(self, Some(self.claims_among(&found).collect()));
        let mut agreed = Vec::new();
        for compound in found {
            if self.frame.contains(compound.bounds()) || is_agreed(&compound, surveyor)? {
                agreed.push(compound);
            }
        }
        // Groups have the full limit in every plot, however crowded.
        Ok(Some((surveyor.look_around(shown, MAX_SIDE)?, agreed)))
    }

    /// The compounds that reach into it, at their places on the board. `None` if it is crowded.
    fn forecast(self, surveyor: &mut Surveyor) -> Result<Option<Vec<Figure>>> {
        let window = surveyor.look_around(self.frame, self.limit)?;
        let most_bytes = if self.limit > LEAST_LIMIT { FORECAST_BYTES } else { usize::MAX };
        let (plot, setting) = (window.local(self.frame), window.setting(surveyor.laws));
        let forecast = Forecast::new(&mut surveyor.canvases, plot, setting, most_bytes);
        match forecast.and_then(|forecast| forecast.compounds(surveyor.monitor)) {
            Ok(compounds) => {
                let onto_board = Motion::default().shifted(window.area.x, window.area.y);
                Ok(Some(compounds.into_iter().map(|it| it.moved(onto_board)).collect()))
            }
            Err(Halt::Crowded) => Ok(None),
            Err(Halt::Cancelled) => Err(super::cancellation()),
        }
    }

    fn claims_among(self, found: &[Figure]) -> impl Iterator<Item = Claim> {
        found.iter().filter(move |it| !self.frame.contains(it.bounds())).map(Claim::to)
    }

    fn claims(self, surveyor: &mut Surveyor) -> Result<Claims> {
        if let Some(claims) = surveyor.register.recall(self) {
            return Ok(claims);
        }
        let claims: Claims = self.forecast(surveyor)?.map(|it| self.claims_among(&it).collect());
        surveyor.register.note(self, claims.clone());
        Ok(claims)
    }

    /// Whether `compound` crosses a side of this plot, or of a quarter, that does not find it.
    fn disputes(self, compound: &Figure, surveyor: &mut Surveyor) -> Result<bool> {
        let bounds = compound.bounds();
        if self.frame.intersection(bounds).is_none() {
            return Ok(false);
        }
        match self.claims(surveyor) {
            Ok(Some(claims)) => {
                Ok(!self.frame.contains(bounds) && !claims.contains(&Claim::to(compound)))
            }
            Ok(None) => self.quarters().try_fold(false, |is_disputed, quarter| {
                Ok(is_disputed || quarter.disputes(compound, surveyor)?)
            }),
            Err(error) if error.is_cancelled() => Err(error),
            // Damage is for the plot that counts there to report.
            Err(_) => Ok(false),
        }
    }

    fn quarters(self) -> impl Iterator<Item = Self> {
        let quarter = Size::new(self.frame.width.div_ceil(2), self.frame.height.div_ceil(2));
        self.frame.pieces(quarter).map(move |frame| Self { frame, limit: self.limit / 2 })
    }
}

/// Whether every plot that `compound` reaches into finds it, on either side of any seam.
fn is_agreed(compound: &Figure, surveyor: &mut Surveyor) -> Result<bool> {
    let board = surveyor.reader.board();
    for BoardCopy { area, motion } in board.grid().topology().copies_in(compound.bounds()) {
        let seen_there = compound.clone().moved(motion.inverse());
        for tract in tracts_under(area, board) {
            if Plot::of(tract, board)?.disputes(&seen_there, surveyor)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The rectangles that the board is divided into, as far as they hold `area`. A plot is the live
/// part of one.
fn tracts_under(area: Rect, board: &Snapshot) -> impl Iterator<Item = Rect> {
    let Point { x, y } = area.corner();
    let (left, top) = (x - x.rem_euclid(PLOT.width as i64), y - y.rem_euclid(PLOT.height as i64));
    let pieces = Rect::from_sides(left, top, area.right(), area.bottom()).pieces(PLOT);
    pieces.filter_map(|piece| Rect::at(piece.corner(), PLOT).intersection(board.grid().extent()))
}
