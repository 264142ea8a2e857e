//! Groups that have met, run together from the present generation on.

use super::fate::SHORT_PERIOD;
use super::laws::Laws;
use crate::cells::{Point, Rect, Size};
use crate::objects::figure::Figure;

/// How often a phase is noted to compare later ones with, after the first few.
const LANDMARK_EVERY: usize = 16;

/// What reactions are run under.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub laws: &'a Laws,
    /// The sides of a board with dead edges.
    pub walls: Option<Rect>,
    /// The largest object that is looked for.
    pub limit: Size,
}

pub struct Reaction {
    /// Its cells on the board, in generation 0.
    start: Figure,
    /// Its cells in `generation`.
    now: Figure,
    generation: usize,
    pub course: Course,
    is_one_group: bool,
}

/// What has become of a reaction since anything last joined it.
pub enum Course {
    Open {
        landmarks: Vec<Landmark>,
        /// When it last had half of its first cells alive. An oscillator keeps restoring most of
        /// itself, while a soup only destroys.
        last_sign: usize,
    },
    Travels {
        period: usize,
        shift: Point,
    },
    /// `envelope` has the cells of all its phases.
    Stays {
        period: usize,
        envelope: Figure,
        /// Whether it has come to rest as something that is not on the board.
        is_debris: bool,
    },
}

pub struct Landmark {
    fingerprint: u64,
    corner: Point,
    generation: usize,
}

/// What one generation brought.
pub enum News {
    Nothing,
    /// It died, grew too large or went too far.
    Over,
    /// It has come round. This is the phase that it would have in generation 0, had it always
    /// repeated, unless that is just a group which a glance will judge.
    Repeats(Option<Figure>),
}

impl Reaction {
    /// One group, left alone until `generation`.
    pub fn new(group: &Figure, now: Figure, generation: usize) -> Self {
        let course = Course::open(group, generation);
        Self { start: group.clone(), now, generation, course, is_one_group: true }
    }

    pub fn now(&self) -> &Figure {
        &self.now
    }

    /// The cells that it may have, for as long as it is not stepped.
    pub fn footprint(&self) -> &Figure {
        match &self.course {
            Course::Stays { envelope, .. } => envelope,
            _ => &self.now,
        }
    }

    pub fn bytes(&self) -> usize {
        let course = match &self.course {
            Course::Open { landmarks, .. } => landmarks.capacity() * size_of::<Landmark>(),
            Course::Travels { .. } => 0,
            Course::Stays { envelope, .. } => envelope.bytes(),
        };
        self.start.bytes() + self.now.bytes() + course
    }

    /// Takes in another that is at the same generation.
    pub fn absorb(&mut self, other: &Self) {
        let last_sign = self.last_sign().min(other.last_sign());
        self.start.add(&other.start);
        self.now.add(&other.now);
        (self.course, self.is_one_group) = (Course::open(&self.start, last_sign), false);
    }

    pub fn fits(&self, limit: Size) -> bool {
        self.start.fits(limit) && self.now.fits(limit)
    }

    /// Brings one that stays, and so need not be stepped with the rest, up to `generation`.
    pub fn catch_up(&mut self, generation: usize, Setting { laws, walls, .. }: Setting) {
        if let Course::Stays { period, .. } = self.course {
            (0..(generation - self.generation) % period)
                .for_each(|_| self.now.step(&laws.stepper, walls));
            self.generation = generation;
        }
    }

    /// Notes that what it has come round to is not on the board. A ship leaves, and is no debris.
    pub fn mark_as_new(&mut self) {
        if let Course::Stays { is_debris, .. } = &mut self.course {
            *is_debris = true;
        }
    }

    /// Debris stops being so when anything joins it, as an oscillator's passing still lifes do.
    pub fn is_debris(&self) -> bool {
        matches!(self.course, Course::Stays { is_debris: true, .. })
    }

    /// The generations since its last sign that it will repeat, unless it has come round.
    pub fn time_without_sign(&self) -> Option<usize> {
        matches!(self.course, Course::Open { .. }).then(|| self.generation - self.last_sign())
    }

    #[inline(always)]
    pub fn step(&mut self, setting: Setting) -> News {
        self.now.step(&setting.laws.stepper, setting.walls);
        self.generation += 1;
        let Self { start, now, generation, course, .. } = self;
        let has_left = now.corner.x.abs_diff(start.corner.x) > setting.limit.width
            || now.corner.y.abs_diff(start.corner.y) > setting.limit.height;
        if now.is_empty() || !now.fits(setting.limit) || has_left {
            return News::Over;
        }
        let Course::Open { landmarks, last_sign } = course else { return News::Nothing };
        let here = Landmark::of(now, *generation);
        if let Some(then) = landmarks.iter().rfind(|it| it.fingerprint == here.fingerprint) {
            let shift = Point::new(here.corner.x - then.corner.x, here.corner.y - then.corner.y);
            let period = here.generation - then.generation;
            return News::Repeats(self.come_round(period, shift, setting));
        }
        if generation.is_power_of_two() || generation.is_multiple_of(LANDMARK_EVERY) {
            landmarks.push(here);
        }
        if generation.is_multiple_of(2) && 2 * start.shared_with(now) >= start.population() {
            *last_sign = *generation;
        }
        News::Nothing
    }

    /// Rectangles that cover the way ahead of one that travels, as far as it would be followed.
    pub fn way_ahead(&self, limit: Size) -> Option<impl Iterator<Item = Rect>> {
        let Course::Travels { period, shift } = self.course else { return None };
        let pace = shift.x.unsigned_abs().max(shift.y.unsigned_abs());
        // No phase is further from this one, or the same one a period on, than light goes.
        let around = self.now.bounds().inflated(period.div_ceil(2) as u64 + 2);
        let laps = 8_u64.div_ceil(pace);
        let after = move |legs: u64| {
            around.shifted(shift.x * (legs * laps) as i64, shift.y * (legs * laps) as i64)
        };
        let legs = limit.width.max(limit.height).div_ceil(pace * laps);
        Some((0..legs).map(move |leg| after(leg).union(after(leg + 1))))
    }

    fn last_sign(&self) -> usize {
        match self.course {
            Course::Open { last_sign, .. } => last_sign,
            _ => self.generation,
        }
    }

    fn come_round(&mut self, period: usize, shift: Point, setting: Setting) -> Option<Figure> {
        let Setting { laws, walls, .. } = setting;
        self.course = if shift == Point::default() {
            let (mut envelope, mut phase) = (self.now.clone(), self.now.clone());
            for _ in 1..period {
                phase.step(&laws.stepper, walls);
                envelope.add(&phase);
            }
            Course::Stays { period, envelope, is_debris: false }
        } else {
            Course::Travels { period, shift }
        };
        if self.is_one_group && self.generation == period && period <= SHORT_PERIOD {
            return None;
        }
        // This has the sparks too, which died before they could meet the rest.
        let laps = self.generation.div_ceil(period);
        let mut first = self.now.after(laps * period - self.generation, &laws.stepper, walls);
        first.corner.x -= shift.x * laps as i64;
        first.corner.y -= shift.y * laps as i64;
        Some(first)
    }
}

impl Course {
    fn open(start: &Figure, last_sign: usize) -> Self {
        Self::Open { landmarks: vec![Landmark::of(start, 0)], last_sign }
    }
}

impl Landmark {
    #[inline(always)]
    fn of(figure: &Figure, generation: usize) -> Self {
        Self { fingerprint: figure.fingerprint(), corner: figure.corner, generation }
    }
}
