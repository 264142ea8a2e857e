//! One thread's memory of the groups that it has judged, and its counts of their objects.

use std::collections::HashMap;

use super::apgcode::apgcode;
use super::fate::{Effort, cycle_of};
use super::laws::Laws;
use super::search::Search;
use super::split::objects_in;
use super::totals::Totals;
use crate::cells::{Bitmap, Point, Rect};
use crate::context::Monitor;
use crate::error::Result;
use crate::objects::figure::{Figure, ShapeHashing};
use crate::objects::repeat::Repeat;

/// About what a table and the allocator spend on an entry, beyond its rows and its code.
const ENTRY_BYTES: usize = 256;

type ByShape<T> = HashMap<Bitmap, T, ShapeHashing>;

/// A group that repeats on an empty plane. Places are counted from its top-left.
struct Settled {
    range: Rect,
    members: Box<[Member]>,
}

/// One object of a group. It is kept small, since a group may have 100,000.
struct Member {
    /// Its place in the list of kinds.
    kind: u32,
    /// The column of its first cell, which is in its top row.
    first_column: u16,
    /// Its x, y, width and height.
    bounds: [u16; 4],
}

/// An object in one phase and orientation.
struct Kind {
    code: String,
    count: u64,
    is_sought: bool,
}

/// What a group does if it is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It repeats, and stays within the walls while it does.
    Objects,
    /// It repeats only thanks to the walls.
    HeldByEdge,
    /// It does not repeat.
    Unsettled,
}

pub struct Catalogue<'a> {
    laws: &'a Laws,
    totals: &'a Totals,
    search: Option<&'a Search>,
    monitor: &'a dyn Monitor,
    /// The place on the board that groups are counted from.
    pub origin: Point,
    /// For each [`Effort`], so that no verdict depends on what came before.
    groups: [ByShape<Option<Settled>>; 2],
    kind_of: ByShape<u32>,
    kinds: Vec<Kind>,
    bytes: usize,
    budget: usize,
}

impl<'a> Catalogue<'a> {
    /// One that takes about `budget` bytes at most.
    pub fn new(
        laws: &'a Laws,
        budget: usize,
        totals: &'a Totals,
        search: Option<&'a Search>,
        monitor: &'a dyn Monitor,
    ) -> Self {
        let (origin, groups, kind_of, kinds) = Default::default();
        Self { laws, totals, search, monitor, origin, groups, kind_of, kinds, bytes: 0, budget }
    }

    /// Judges `group`, and counts those of its objects whose first cell lies in `counted`. It
    /// fails only on a request to stop.
    #[inline(always)]
    pub fn judge(
        &mut self,
        group: &Figure,
        effort: Effort,
        walls: Option<Rect>,
        counted: Rect,
    ) -> Result<Verdict> {
        let settled = match self.groups[effort as usize].get(&group.shape) {
            Some(known) => known,
            None => {
                self.learn(&group.shape, effort)?;
                &self.groups[effort as usize][&group.shape]
            }
        };
        let Point { x, y } = group.corner;
        let is_clear = |it: &&Settled| walls.is_none_or(|all| all.contains(it.range.shifted(x, y)));
        let Some(settled) = settled.as_ref().filter(is_clear) else {
            let cycle = walls.and_then(|_| cycle_of(group, effort, self.laws, walls));
            let is_held = cycle.is_some_and(|cycle| !cycle.moves());
            return Ok(if is_held { Verdict::HeldByEdge } else { Verdict::Unsettled });
        };
        for &Member { kind, first_column, bounds: [left, top, width, height] } in &settled.members {
            let is_counted = (counted.x..counted.right()).contains(&(x + i64::from(first_column)))
                && (counted.y..counted.bottom()).contains(&(y + i64::from(top)));
            let kind = &mut self.kinds[kind as usize];
            kind.count += u64::from(is_counted);
            if kind.is_sought
                && is_counted
                && let Some(search) = self.search
            {
                let bounds = Rect::new(left.into(), top.into(), width.into(), height.into());
                search.note(bounds.shifted(self.origin.x + x, self.origin.y + y));
            }
        }
        Ok(Verdict::Objects)
    }

    /// Hands over the counts, and forgets everything.
    pub fn empty_into_totals(&mut self) {
        for Kind { code, count, .. } in self.kinds.drain(..).filter(|kind| kind.count > 0) {
            self.totals.add_objects(code, count);
        }
        self.groups.iter_mut().for_each(HashMap::clear);
        self.kind_of.clear();
        self.bytes = 0;
    }

    #[cold]
    fn learn(&mut self, shape: &Bitmap, effort: Effort) -> Result<()> {
        self.heed_monitor()?;
        if self.bytes > self.budget {
            self.empty_into_totals();
        }
        let group = Figure { corner: Point::default(), shape: shape.clone() };
        let settled = match cycle_of(&group, effort, self.laws, None) {
            Some(cycle) => self.take_apart(&group, cycle)?,
            None => None,
        };
        let member_bytes = settled.as_ref().map_or(0, |it| size_of_val(&*it.members));
        self.bytes += ENTRY_BYTES + group.bytes() + member_bytes;
        self.groups[effort as usize].insert(group.shape, settled);
        Ok(())
    }

    /// `None` if some part does not repeat by itself.
    fn take_apart(&mut self, group: &Figure, cycle: Repeat) -> Result<Option<Settled>> {
        let objects = objects_in(group, cycle, self.laws);
        let mut members = Vec::with_capacity(objects.len());
        for object in objects {
            let Rect { x, y, width, height } = object.bounds();
            let bounds = [x as u16, y as u16, width as u16, height as u16];
            let first_column = object.cells().next().map_or(x, |cell| cell.x) as u16;
            let Some(kind) = self.kind_of(object)? else { return Ok(None) };
            members.push(Member { kind, first_column, bounds });
        }
        Ok(Some(Settled { range: cycle.range, members: members.into() }))
    }

    fn kind_of(&mut self, object: Figure) -> Result<Option<u32>> {
        if let Some(&kind) = self.kind_of.get(&object.shape) {
            return Ok(Some(kind));
        }
        self.heed_monitor()?;
        let Some(cycle) = cycle_of(&object, Effort::Full, self.laws, None) else { return Ok(None) };
        let (kind, code) = (self.kinds.len() as u32, apgcode(&object, cycle, self.laws));
        self.bytes += ENTRY_BYTES + object.bytes() + code.len();
        self.kind_of.insert(object.shape, kind);
        let is_sought = self.search.is_some_and(|search| search.wants(&code));
        self.kinds.push(Kind { code, count: 0, is_sought });
        Ok(Some(kind))
    }

    /// For before anything new is run, which is where the time goes.
    fn heed_monitor(&self) -> Result<()> {
        if self.monitor.stop_requested() { Err(super::cancellation()) } else { Ok(()) }
    }
}
