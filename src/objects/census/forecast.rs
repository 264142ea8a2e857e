//! Finding the objects that one generation does not show as one group.
//!
//! An oscillator may be in pieces, and the pieces may each look like an object: a glider between
//! two reflectors, or two sparkers that meet once in a hundred generations. Only the future tells.
//! So every group that has changed two generations on starts a [`Reaction`], and all are run side by
//! side. Those that come close are merged, and take in the quiet groups that they reach. One that
//! comes round to cells which are on the board now is a *compound*.

use super::atlas::Atlas;
use super::canvas::{Canvas, Canvases};
use super::fate::MAX_PERIOD;
use super::groups::{GroupFinder, LINK};
use super::patience::{Patience, REVIEW_EVERY};
use super::reaction::{Course, News, Reaction, Setting};
use crate::cells::{Point, Rect};
use crate::context::Monitor;
use crate::kernel;
use crate::objects::figure::Figure;

/// Different groups cannot affect each other before this generation.
const FIRST_MEETING: usize = 2;
/// One period for all the parts of an object to meet, and one to see it repeat.
const HORIZON: usize = 2 * MAX_PERIOD;
/// How often memory is added up, and the monitor is asked.
pub const CHECK_EVERY: usize = 16;
/// What a reaction takes besides its cells: its slot, its entries in lists, and heap overhead.
const SLOT_BYTES: usize = size_of::<Reaction>() + 96;

/// Why a forecast was not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Its reactions outgrew their memory.
    Crowded,
    Cancelled,
}

pub struct Forecast<'a> {
    setting: Setting<'a>,
    alive: &'a Canvas,
    /// Has the groups that are in no reaction. Their periods are 1 or 2.
    quiet: GroupFinder<'a>,
    /// `None` for one that is over, or part of another.
    reactions: Vec<Option<Reaction>>,
    atlas: Atlas,
    /// The reactions that are being stepped, each with the generation at which that may end.
    running: Vec<(usize, usize)>,
    generation: usize,
    compounds: Vec<Figure>,
    patience: Patience,
    plot: Rect,
    most_bytes: usize,
}

impl<'a> Forecast<'a> {
    /// For the live cells of the window around `plot`, in about `most_bytes` at most.
    pub fn new(
        canvases: &'a mut Canvases,
        plot: Rect,
        setting: Setting<'a>,
        most_bytes: usize,
    ) -> Result<Self, Halt> {
        let Canvases { alive, glue, later } = canvases;
        let alive = &*alive;
        glue.follow(alive, setting.laws);
        later.follow(glue, setting.laws);
        let mut quiet = GroupFinder::new(alive, glue, setting.limit);
        let (mut reactions, mut bytes) = (Vec::new(), 0);
        // The sides of the window cut through objects, which then seem to change.
        let inside =
            Rect::from_sides(3, 3, alive.size.width as i64 - 3, alive.size.height as i64 - 3);
        for (at, changed) in later.differences(alive, inside) {
            for place in 0..9 {
                let near = Point::new(at.x + place % 3 - 1, at.y + place / 3 - 1);
                quiet.take_at(near, changed, |group| {
                    let now = group.after(FIRST_MEETING, &setting.laws.stepper, setting.walls);
                    if !now.is_empty() {
                        let reaction = Reaction::new(group, now, FIRST_MEETING);
                        bytes += SLOT_BYTES + reaction.bytes();
                        reactions.push(Some(reaction));
                    }
                });
            }
            // They will grow, and it is cheaper to give up now than then.
            if bytes > most_bytes / 2 {
                return Err(Halt::Crowded);
            }
        }
        let running = (0..reactions.len()).map(|number| (number, 0)).collect();
        let (atlas, generation, compounds) = (Atlas::new(alive.size), FIRST_MEETING, Vec::new());
        let mut forecast = Self {
            setting,
            alive,
            quiet,
            reactions,
            atlas,
            running,
            generation,
            compounds,
            patience: Patience::new(alive.size, plot),
            plot,
            most_bytes,
        };
        (0..forecast.reactions.len()).for_each(|number| forecast.enter(number));
        Ok(forecast)
    }

    /// Sets of whole groups that reach into the plot and probably repeat together, the largest first.
    /// If two overlap, one holds the other.
    pub fn compounds(mut self, monitor: &dyn Monitor) -> Result<Vec<Figure>, Halt> {
        while !self.running.is_empty() && self.generation < HORIZON {
            kernel::accelerated(
                #[inline(always)]
                || self.take_generation(),
            );
            if self.generation.is_multiple_of(REVIEW_EVERY) {
                self.give_up_the_hopeless();
            }
            if self.generation.is_multiple_of(CHECK_EVERY) {
                if monitor.stop_requested() {
                    return Err(Halt::Cancelled);
                }
                if self.bytes() > self.most_bytes {
                    return Err(Halt::Crowded);
                }
            }
            if self.generation.is_power_of_two() && self.are_all_leaving() {
                break;
            }
        }
        self.compounds.retain(|it| it.bounds().intersection(self.plot).is_some());
        Ok(nested(self.compounds, Atlas::new(self.alive.size)))
    }

    fn give_up_the_hopeless(&mut self) {
        let Self { patience, reactions, atlas, running, quiet, .. } = self;
        patience.review(reactions.iter().flatten(), quiet);
        running.retain(|&(number, _)| {
            if reactions[number].take_if(|it| patience.has_run_out_for(it)).is_some() {
                atlas.enter(number, Rect::default());
            }
            reactions[number].is_some()
        });
    }

    #[inline(always)]
    fn take_generation(&mut self) {
        let room = Vec::with_capacity(self.running.len());
        let running = std::mem::replace(&mut self.running, room);
        for &(number, _) in &running {
            while self.meet_neighbours(number) {}
        }
        self.generation += 1;
        for (number, mut until) in running {
            if self.step(number, &mut until) {
                self.running.push((number, until));
            }
        }
    }

    /// Merges all that is close into one reaction, and says whether that must look round again.
    #[inline(always)]
    fn meet_neighbours(&mut self, number: usize) -> bool {
        let Some(reaction) = &self.reactions[number] else { return false };
        let (setting, generation) = (self.setting, self.generation);
        let reach = reaction.now().widened::<LINK>();
        let mut met = Vec::new();
        for other in self.atlas.near(reach.bounds()).filter(|&other| other != number) {
            let is_close = |it: &mut Reaction| {
                it.footprint().overlaps(&reach) && {
                    it.catch_up(generation, setting);
                    it.now().overlaps(&reach)
                }
            };
            met.extend(self.reactions[other].take_if(is_close).map(|it| (Some(other), it)));
        }
        let has_met_others = !met.is_empty();
        for (at, cells) in reach.words() {
            self.quiet.take_at(at, cells, |group| {
                let now = group.after(generation % 2, &setting.laws.stepper, setting.walls);
                met.push((None, Reaction::new(group, now, generation)));
            });
        }
        for (other, part) in met {
            other.inspect(|&other| self.enter(other));
            self.reactions[number].iter_mut().for_each(|reaction| reaction.absorb(&part));
            self.reactions[number].take_if(|reaction| !reaction.fits(setting.limit));
            self.enter(number);
        }
        has_met_others
    }

    /// Says whether the reaction needs to be stepped further.
    #[inline(always)]
    fn step(&mut self, number: usize, until: &mut usize) -> bool {
        let Some(reaction) = &mut self.reactions[number] else { return false };
        match reaction.step(self.setting) {
            News::Nothing => {}
            News::Over => self.reactions[number] = None,
            News::Repeats(first) => {
                match first {
                    Some(first) if !self.alive.has(&first) => reaction.mark_as_new(),
                    Some(first) if self.stands_alone(&first) => self.compounds.push(first),
                    _ => {}
                }
                *until = self.generation + self.time_to_meet_neighbours(number);
            }
        }
        self.enter(number);
        self.reactions[number].as_ref().is_some_and(|reaction| {
            !matches!(reaction.course, Course::Stays { .. }) || self.generation < *until
        })
    }

    /// For a reaction that stays: within how many generations it will meet another such, if ever.
    fn time_to_meet_neighbours(&self, number: usize) -> usize {
        let staying = |number: usize| match &self.reactions[number].as_ref()?.course {
            Course::Stays { period, envelope, .. } => Some((*period, envelope)),
            _ => None,
        };
        let Some((period, envelope)) = staying(number) else { return 0 };
        let reach = envelope.widened::<LINK>();
        let others = self.atlas.near(reach.bounds()).filter(|&other| other != number);
        let close = others.filter_map(staying).filter(|(_, envelope)| envelope.overlaps(&reach));
        close.map(|(other, _)| period * other + 1).max().unwrap_or(0)
    }

    /// Whether only ships are running, and have nothing in their way but each other.
    fn are_all_leaving(&self) -> bool {
        let is_clear = |area: Rect| {
            let mut near = self.atlas.near(area).filter_map(|other| self.reactions[other].as_ref());
            self.quiet.cells_in(area) == 0
                && near.all(|other| {
                    matches!(other.course, Course::Travels { .. })
                        || other.footprint().bounds().intersection(area).is_none()
                })
        };
        let mut running =
            self.running.iter().filter_map(|&(number, _)| self.reactions[number].as_ref());
        running.all(|it| it.way_ahead(self.setting.limit).is_some_and(|mut way| way.all(is_clear)))
    }

    /// Whether no other cell of the board is in a group with `figure`.
    fn stands_alone(&self, figure: &Figure) -> bool {
        let glue = |mut cells: Figure| {
            cells.add(&cells.after(1, &self.setting.laws.stepper, None));
            cells
        };
        // Far enough out that cutting there changes no cell within reach.
        let frame = figure.bounds().inflated(LINK as u64 + 3);
        let rest = Figure::from_words(frame, |at| self.alive.word_at(at) & !figure.word_at(at));
        !glue(figure.clone()).widened::<LINK>().overlaps(&glue(rest))
    }

    /// Brings the atlas up to date for one reaction.
    #[inline(always)]
    fn enter(&mut self, number: usize) {
        let area = self.reactions[number].as_ref().map(|reaction| reaction.footprint().bounds());
        self.atlas.enter(number, area.unwrap_or_default());
    }

    fn bytes(&self) -> usize {
        let reactions: usize = self.reactions.iter().flatten().map(Reaction::bytes).sum();
        let compounds: usize = self.compounds.iter().map(|it| size_of_val(it) + it.bytes()).sum();
        self.reactions.len() * SLOT_BYTES + reactions + compounds
    }
}

/// Sorts the largest first, and drops each that lies partly in an earlier one. Which of two such is
/// counted would depend on what else a plot sees. `atlas` is empty.
fn nested(mut compounds: Vec<Figure>, mut atlas: Atlas) -> Vec<Figure> {
    compounds.sort_by_cached_key(|it| std::cmp::Reverse(it.population()));
    let mut kept: Vec<Figure> = Vec::new();
    for compound in compounds {
        let all_or_none = [0, compound.population()];
        let is_nested = |other: usize| all_or_none.contains(&compound.shared_with(&kept[other]));
        if atlas.near(compound.bounds()).all(is_nested) {
            atlas.enter(kept.len(), compound.bounds());
            kept.push(compound);
        }
    }
    kept
}
