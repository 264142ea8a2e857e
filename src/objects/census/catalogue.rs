//! One thread's memory of the groups that it has judged, and its counts of their objects.

use std::collections::HashMap;

use super::apgcode::apgcode;
use super::effort::{RepeatEffort, repeat_of};
use super::rule_facts::RuleFacts;
use super::search::ObjectSearch;
use super::split::objects_in;
use super::totals::Totals;
use crate::cells::{Bitmap, Point, Rect};
use crate::context::Monitor;
use crate::error::Result;
use crate::objects::figure::{Figure, ShapeHashing};
use crate::objects::repeat::Repeat;

/// About how much memory a table and the allocator spend on an entry, beyond its rows and its code.
const ENTRY_BYTES: usize = 256;

type ByShape<T> = HashMap<Bitmap, T, ShapeHashing>;

/// A group that repeats on an empty plane. Its places are counted from its top-left.
struct RepeatingGroup {
    /// The rectangle around every cell that lives during one period.
    range: Rect,
    /// The objects that the group splits into.
    members: Box<[GroupMember]>,
}

/// One object of a group. The record is kept small, since a group may have 100,000.
struct GroupMember {
    /// The position of the object's kind in the catalogue's `kinds`.
    kind: u32,
    /// The column of the object's first cell in reading order.
    first_column: u16,
    /// The x, y, width and height of the object.
    bounds: [u16; 4],
}

/// One kind of object in one phase and orientation, and how many of it have been counted.
struct ObjectKind {
    code: String,
    count: u64,
    /// Whether a search wants the places of this kind.
    is_sought: bool,
}

/// What a group does if it is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The group repeats, and stays within the walls while it does.
    Objects,
    /// The group repeats only because the walls stop some births.
    HeldByEdge,
    /// The group does not repeat.
    Unsettled,
}

/// One thread's cache for a census. It finds whether each group of nearby cells repeats, and counts
/// the objects in it. Each shape is stepped only once, until the cache outgrows its budget and
/// starts afresh.
pub struct Catalogue<'a> {
    rule_facts: &'a RuleFacts,
    totals: &'a Totals,
    search: Option<&'a ObjectSearch>,
    monitor: &'a dyn Monitor,
    /// The top-left of the current window on the board. Groups' places are counted from there.
    pub origin: Point,
    /// The shapes that have been judged, with `None` for a shape that does not repeat. Each
    /// [`RepeatEffort`] has a table of its own, so that no verdict depends on what was judged
    /// before.
    groups: [ByShape<Option<RepeatingGroup>>; 2],
    /// The position in `kinds` of each shape of a single object.
    kind_of: ByShape<u32>,
    kinds: Vec<ObjectKind>,
    /// About how much memory the tables take.
    bytes: usize,
    /// The bytes above which the catalogue is emptied.
    budget: usize,
}

impl<'a> Catalogue<'a> {
    /// Makes an empty catalogue that will take about `budget` bytes at most.
    pub fn new(
        rule_facts: &'a RuleFacts,
        budget: usize,
        totals: &'a Totals,
        search: Option<&'a ObjectSearch>,
        monitor: &'a dyn Monitor,
    ) -> Self {
        Self {
            rule_facts,
            totals,
            search,
            monitor,
            origin: Point::default(),
            groups: Default::default(),
            kind_of: ByShape::default(),
            kinds: Vec::new(),
            bytes: 0,
            budget,
        }
    }

    /// Finds whether a group of nearby cells repeats when left alone. If it does, those of its
    /// objects whose first cell lies in `counted` are counted. It fails only on a request to stop.
    #[inline(always)]
    pub fn judge(
        &mut self,
        group: &Figure,
        effort: RepeatEffort,
        walls: Option<Rect>,
        counted: Rect,
    ) -> Result<Verdict> {
        let repeating = match self.groups[effort as usize].get(&group.shape) {
            Some(known) => known,
            None => {
                self.learn(&group.shape, effort)?;
                &self.groups[effort as usize][&group.shape]
            }
        };
        let Point { x, y } = group.corner;
        let is_clear_of_walls = |known: &&RepeatingGroup| {
            walls.is_none_or(|walls| walls.contains(known.range.shifted(x, y)))
        };
        let Some(repeating) = repeating.as_ref().filter(is_clear_of_walls) else {
            let repeat = walls.and_then(|_| repeat_of(group, effort, self.rule_facts, walls));
            let is_held = repeat.is_some_and(|repeat| !repeat.moves());
            return Ok(if is_held { Verdict::HeldByEdge } else { Verdict::Unsettled });
        };
        for &GroupMember { kind, first_column, bounds: [left, top, width, height] } in
            &repeating.members
        {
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

    /// Adds the catalogue's counts to the census's totals, and counts from zero again.
    pub fn move_counts_to_totals(&mut self) {
        for kind in self.kinds.iter_mut().filter(|kind| kind.count > 0) {
            self.totals.add_objects(kind.code.clone(), std::mem::take(&mut kind.count));
        }
    }

    /// Adds the catalogue's counts to the census's totals, and forgets everything.
    pub fn empty_into_totals(&mut self) {
        self.move_counts_to_totals();
        self.kinds.clear();
        for table in &mut self.groups {
            table.clear();
        }
        self.kind_of.clear();
        self.bytes = 0;
    }

    /// Steps a shape that has not been seen before, and records whether it repeats and what objects
    /// it has.
    #[cold]
    fn learn(&mut self, shape: &Bitmap, effort: RepeatEffort) -> Result<()> {
        self.check_not_stopped()?;
        if self.bytes > self.budget {
            self.empty_into_totals();
        }
        let group = Figure { corner: Point::default(), shape: shape.clone() };
        let repeating = match repeat_of(&group, effort, self.rule_facts, None) {
            Some(repeat) => self.take_apart(&group, repeat)?,
            None => None,
        };
        let member_bytes = repeating.as_ref().map_or(0, |known| size_of_val(&*known.members));
        self.bytes += ENTRY_BYTES + group.bytes() + member_bytes;
        self.groups[effort as usize].insert(group.shape, repeating);
        Ok(())
    }

    /// Splits a group that repeats into its objects. The result is `None` if one of them does not
    /// repeat by itself.
    fn take_apart(&mut self, group: &Figure, repeat: Repeat) -> Result<Option<RepeatingGroup>> {
        let objects = objects_in(group, repeat, self.rule_facts);
        let mut members = Vec::with_capacity(objects.len());
        for object in objects {
            let Rect { x, y, width, height } = object.bounds();
            let bounds = [x as u16, y as u16, width as u16, height as u16];
            let first_column = object.cells().next().map_or(x, |cell| cell.x) as u16;
            let Some(kind) = self.kind_of(object)? else { return Ok(None) };
            members.push(GroupMember { kind, first_column, bounds });
        }
        Ok(Some(RepeatingGroup { range: repeat.range, members: members.into() }))
    }

    /// Returns the number of `object` in the catalogue's list of kinds, and adds it if it is new.
    /// Returns `None` if the object does not repeat.
    fn kind_of(&mut self, object: Figure) -> Result<Option<u32>> {
        if let Some(&kind) = self.kind_of.get(&object.shape) {
            return Ok(Some(kind));
        }
        self.check_not_stopped()?;
        let Some(repeat) = repeat_of(&object, RepeatEffort::Full, self.rule_facts, None) else {
            return Ok(None);
        };
        let kind = self.kinds.len() as u32;
        let code = apgcode(&object, repeat, self.rule_facts);
        self.bytes += ENTRY_BYTES + object.bytes() + code.len();
        self.kind_of.insert(object.shape, kind);
        let is_sought = self.search.is_some_and(|search| search.wants(&code));
        self.kinds.push(ObjectKind { code, count: 0, is_sought });
        Ok(Some(kind))
    }

    /// Fails if the job has been asked to stop. It is called before any unknown shape is stepped,
    /// since that is where the time goes.
    fn check_not_stopped(&self) -> Result<()> {
        if self.monitor.stop_requested() { Err(super::cancellation()) } else { Ok(()) }
    }
}
