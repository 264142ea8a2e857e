//! Compares the index with a `BTreeMap` that gets the same changes.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::cells::Rect;
use crate::cells::{Edge, Size};
use crate::error::Result;
use crate::files::ScratchDir;
use crate::files::Storage;
use crate::store::format::entry::{INLINE_BYTES, StoredCells};
use crate::store::format::pages::FreePages;
use crate::store::format::{entry::Extent, pages, twin};
use crate::store::index::{Index, NodeSink, Summary, update_index};
use crate::store::{Activity, Zones};
use crate::store::{BlockId, BlockRange, Entry, Grid, Only, PAGE};
use crate::testing::memory_directory;
use std::sync::Arc;

const SIDE: i64 = 40;

/// Reuses a node's pages as soon as it is retired, so one that is retired too early is lost.
struct ReusingSink<'a> {
    storage: &'a Storage,
    free: FreePages,
    in_use: BTreeSet<u64>,
}

impl NodeSink for ReusingSink<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<Extent> {
        let page = self.free.take_for_index(2);
        self.in_use.insert(page);
        self.storage.write_at(pages::offset(page), &twin::doubled(bytes))?;
        Ok(Extent { page, length: PAGE as u32, checksum: crc32fast::hash(bytes) })
    }

    fn retire(&mut self, node: &Extent) {
        assert!(self.in_use.remove(&node.page));
        self.free.release(twin::pages_of(node));
    }
}

/// Makes an entry of any encoded length: live or not, active or not, with counts or without.
fn random_entry(id: BlockId, grid: &Grid, random: &mut Rng) -> Entry {
    let activity = Activity {
        active: Zones(random.u64(..2)),
        swing: [random.i32(0..2); _],
        flips: [random.i32(0..2); _],
    };
    let blank = Entry::blank(id, grid).with_activity(activity);
    let stored = StoredCells::inline(&[1; INLINE_BYTES][random.usize(..INLINE_BYTES)..]).unwrap();
    let live =
        Entry { population: random.u32(1..9), bounds: Rect::new(1, 2, 3, 4), stored, ..blank };
    if random.u8(..8) == 0 { blank } else { live }
}

fn random_range(random: &mut Rng) -> BlockRange {
    let mut span = || {
        let start = random.i64(-SIDE - 2..SIDE);
        start..start + random.i64(0..2 * SIDE)
    };
    BlockRange { rows: span(), columns: span() }
}

#[test]
fn the_index_agrees_with_a_map_as_it_grows_to_three_levels_and_shrinks_to_nothing() {
    let directory = memory_directory();
    let mut random = Rng::with_seed(1);
    let storage = Arc::new(Storage::scratch(&ScratchDir::at(directory.path().into())).unwrap());
    let grid = crate::testing::grid(Size::default(), Size::new(64, 16), Edge::Grow);
    let mut sink =
        ReusingSink { storage: &storage, free: FreePages::all(), in_use: BTreeSet::new() };
    let mut index = Index::new(storage.clone(), grid, None);
    let mut model = BTreeMap::new();
    let everything = BlockRange { rows: -SIDE..SIDE, columns: -SIDE..SIDE };
    let mut highest_level = 0;

    for round in 1..=120 {
        let is_last = round % 40 == 0;
        let range =
            if is_last || round % 40 == 5 { everything.clone() } else { random_range(&mut random) };
        let rarity = if range == everything { 1 } else { [1, 1, 7, 300][random.usize(..4)] };
        let deletes = is_last || round % 40 > 5 && random.u32(..40) < round % 40;
        let mut changes = Vec::new();
        for id in range.iter().filter(|&id| everything.contains(id)) {
            if random.u32(..rarity) == 0 {
                changes.push(if deletes {
                    Entry::blank(id, &grid)
                } else {
                    random_entry(id, &grid, &mut random)
                });
            }
        }
        index = update_index(&index, &changes, &mut sink).unwrap();
        model.extend(changes.iter().map(|entry| (entry.id, *entry)));
        model.retain(|_, entry| !entry.is_blank());

        // This handle has an empty cache, so it reads every node from the file.
        let read = Index::new(storage.clone(), grid, index.root().cloned());
        let total = model.values().map(Summary::of).reduce(|a, b| a.followed_by(b).unwrap());
        assert_eq!(read.root().map(|root| Summary { level: 0, ..root.summary }), total);
        highest_level = highest_level.max(read.root().map_or(0, |root| root.summary.level));
        for only in [Only::All, Only::Live, Only::Active] {
            let range = random_range(&mut random);
            let is_wanted = |it: &&Entry| range.contains(it.id) && only.admits(&Summary::of(it));
            let found = read.entries(range.clone(), only).map(Result::unwrap);
            assert!(found.eq(model.values().filter(is_wanted).copied()), "round {round}");
        }
        for _ in 0..20 {
            let id = BlockId { row: random.i64(-SIDE..SIDE), column: random.i64(-SIDE..SIDE) };
            assert_eq!(read.get(id).unwrap().as_ref(), model.get(&id));
        }
        let mut reached = BTreeSet::new();
        let mut visit = |_, node: &Extent| {
            reached.insert(node.page);
            Ok(())
        };
        read.visit_extents(&mut visit).unwrap();
        assert_eq!(reached, sink.in_use, "round {round}");
        assert!(!is_last || read.root().is_none());
    }
    assert_eq!(highest_level, 2);
}
