//! Damages boards at random, and repairs their checksums so that the damage reaches the code behind
//! them. Whatever is then done with one must work, or be refused in words.
//!
//! `LIFEBAND_MUTANTS` sets how many are tried.

use std::fs;
use std::num::NonZeroU64;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use fastrand::Rng;

use crate::cells::{Edge, Point, Rect, Size};
use crate::context::{Context, Monitor, Silent};
use crate::edit::PlaceMode;
use crate::engine::{self, Request};
use crate::error::{ErrorKind, Result};
use crate::files::Replace;
use crate::formats::{Exporter, Format, Stream};
use crate::jobs::stats::{StatsFile, StatsWriter};
use crate::kernel;
use crate::rule::Rule;
use crate::store::format::entry::{Extent, StoredCells};
use crate::store::format::slot::{CommitSlot, SLOT_PAGES};
use crate::store::format::{codec, twin};
use crate::store::index::{IndexNode, NodeLink};
use crate::store::tests::{MIXED_BLOCK, golden, mixed_cells};
use crate::store::*;
use crate::testing::{Matrix, StopAfter, memory_directory};

const USUAL_MUTANTS: u64 = 1500;

/// A board file being damaged.
struct Mutant {
    bytes: Vec<u8>,
    random: Rng,
}

impl Mutant {
    /// Returns a number near `old`, or near a limit.
    fn number(&mut self, old: u64) -> u64 {
        let power =
            1u64 << [0, 3, 6, 12, 15, 16, 31, 32, 50, 54, 56, 60, 63][self.random.usize(..13)];
        let base = [old, old, old, 0, power, power.wrapping_neg()][self.random.usize(..6)];
        base.wrapping_add_signed(self.random.i64(-2..=2))
    }

    fn signed(&mut self, old: i64) -> i64 {
        self.number(old.cast_unsigned()).cast_signed()
    }

    /// Changes a bit or a number somewhere before the zeros that end `bytes`.
    fn scramble(&mut self, bytes: &mut [u8]) {
        let used = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let start = self.random.usize(..(used + 8).min(bytes.len()));
        let end = bytes.len().min(start + (1 << self.random.u8(..4)));
        if self.random.bool() {
            bytes[start] ^= 1 << self.random.u8(..8);
        } else {
            let number = self.number(crate::cells::bits::word_at(&bytes[start..end], 0));
            bytes[start..end].copy_from_slice(&number.to_le_bytes()[..end - start]);
        }
    }

    /// Returns the bytes of `extent`, if the file has them.
    fn read(&self, extent: &Extent) -> Option<Vec<u8>> {
        let start = self.bytes.get(usize::try_from(extent.page).ok()?.checked_mul(PAGE)?..)?;
        start.get(..extent.length as usize).filter(|bytes| !bytes.is_empty()).map(Vec::from)
    }

    fn write(&mut self, page: u64, bytes: &[u8]) {
        let place = self.bytes.iter_mut().skip(page as usize * PAGE);
        place.zip(bytes).for_each(|(old, new)| *old = *new);
    }

    /// Damages a record of notes or counts, and repairs its checksum.
    fn record(&mut self, extent: &mut Extent) {
        let Some(mut bytes) = self.read(extent) else { return };
        self.scramble(&mut bytes);
        self.write(extent.page, &twin::doubled(&bytes));
        extent.checksum = crc32fast::hash(&bytes);
    }

    /// Damages the bytes of a block. Half of the time, its entry is then made to agree with them.
    fn cells(&mut self, entry: &mut Entry) -> Option<()> {
        let mut bytes = match &entry.stored {
            StoredCells::Inline { length, packed } => packed[..usize::from(*length)].to_vec(),
            stored => self.read(&stored.extent()?)?,
        };
        self.scramble(Some(&mut bytes).filter(|bytes| !bytes.is_empty())?);
        let is_raw = matches!(entry.stored, StoredCells::Raw(_));
        if !is_raw && self.random.u8(..4) == 0 {
            bytes.resize(self.random.usize(1..bytes.len() + 3), 1);
        }
        if let StoredCells::Raw(extent) | StoredCells::Packed(extent, _) = &mut entry.stored {
            extent.length = bytes.len() as u32;
            extent.checksum = crc32fast::hash(&bytes);
            self.write(extent.page, &bytes);
        } else {
            entry.stored = StoredCells::inline(&bytes)?;
        }
        let cells = if is_raw { bytes } else { codec::unpack(&bytes, entry.shape.bytes)? };
        if self.random.bool() && cells.len() == entry.shape.bytes {
            (entry.population, entry.bounds) = kernel::survey(&cells, entry.shape.stride)?;
        }
        Some(())
    }

    /// Damages one field of an entry, or the block's cells.
    fn entry(&mut self, entry: &mut Entry) {
        match self.random.u8(..14) {
            0 => entry.id.row = self.signed(entry.id.row),
            1 => entry.id.column = self.signed(entry.id.column),
            2 => entry.population = self.number(entry.population()) as u32,
            3 => entry.bounds.x = self.signed(entry.bounds.x) & 0xFFFF,
            4 => entry.bounds.height = self.number(entry.bounds.height) & 0xFFFF,
            5 => (entry.population, entry.bounds) = (1, Rect::new(0, 0, 1, 1)),
            6 => entry.activity.active = Zones(self.number(entry.activity.active.0)),
            7 => entry.activity.swing.fill(self.number(0) as i32),
            8 => entry.stored = entry.stored.moved_to(self.random.u64(10..40)),
            9 => entry.stored = entry.stored.moved_to(self.number(self.bytes.len() as u64 / 4096)),
            _ => _ = self.cells(entry),
        }
    }

    /// Damages something under `link`, and then updates the link to agree with it where that is
    /// possible.
    fn tree(&mut self, link: &mut NodeLink, grid: &Grid) -> Option<()> {
        let mut node = IndexNode::decode(&self.read(&link.extent)?, grid)?;
        let choice = self.random.u8(..10);
        match (&mut node, choice) {
            (_, 0 | 1) => {}
            (IndexNode::Branch(links), 2) => *self.random.choice(links.iter_mut())? = *link,
            (IndexNode::Branch(links), _) => {
                let child = self.random.choice(links.iter_mut())?;
                self.tree(child, grid)?;
            }
            (IndexNode::Leaf(entries), _) => {
                let entry = self.random.choice(entries.iter_mut())?;
                self.entry(entry);
                entries.sort_by_key(|entry| entry.id);
            }
        }
        let mut bytes = node.encode();
        if choice < 2 {
            self.scramble(&mut bytes);
        }
        self.write(link.extent.page, &twin::doubled(&bytes));
        link.extent.checksum = crc32fast::hash(&bytes);
        link.summary = IndexNode::decode(&bytes, grid)?.summary()?;
        Some(())
    }

    /// Damages one field of a slot, or something that the slot leads to.
    fn slot(&mut self, slot: &mut CommitSlot) {
        let grid = slot.header.grid;
        match (self.random.u8(..20), &mut slot.unfinished) {
            (0, _) => slot.sequence = self.number(slot.sequence),
            (1, _) => slot.pages = self.number(slot.pages),
            (2, _) => slot.facts.generation = self.number(slot.facts.generation),
            (3, _) => slot.facts.settled = KnownActivity::Counted,
            (4, _) => slot.notes.iter_mut().for_each(|notes| self.record(notes)),
            (5, Some(unfinished)) => unfinished.pass.depth = self.number(unfinished.pass.depth),
            (6, Some(unfinished)) => {
                unfinished.pass.cursor.band.start = self.signed(unfinished.pass.cursor.band.start)
            }
            (7, Some(unfinished)) => {
                unfinished.pass.cursor.band.end = self.signed(unfinished.pass.cursor.band.end)
            }
            (8, Some(unfinished)) => {
                unfinished.pass.cursor.column = self.signed(unfinished.pass.cursor.column)
            }
            (9, Some(unfinished)) => {
                unfinished.counts.iter_mut().for_each(|counts| self.record(counts))
            }
            (10..=13, Some(unfinished)) => {
                unfinished.root.iter_mut().for_each(|root| _ = self.tree(root, &grid))
            }
            _ => slot.root.iter_mut().for_each(|root| _ = self.tree(root, &grid)),
        }
    }

    /// Damages a board of the current version, whose last commit is `slot`.
    fn version_2(&mut self, mut slot: CommitSlot) {
        let changes = self.random.u8(..4);
        (0..changes).for_each(|_| self.slot(&mut slot));
        let mut bytes = slot.encode();
        bytes.truncate(bytes.len() - 4);
        if changes == 0 {
            self.scramble(&mut bytes);
        }
        let bytes = FieldWriter(bytes).seal();
        SLOT_PAGES.into_iter().for_each(|page| self.write(page, &bytes));
    }

    /// Damages a version 1 board that has one page of table and no unfinished pass.
    fn version_1(&mut self) {
        let side = u64::from(self.bytes[PAGE + 80]) - 1;
        let part = |page, length| self.read(&Extent { page, length, checksum: 0 }).unwrap();
        let header = part(0, 60);
        let slot = part(1, 92);
        let directory = part(19 + side, 8);
        let table_page = 20 + u64::from(directory[0]);
        let mut parts = [header, slot, directory, part(table_page, PAGE as u32)];
        let chosen = self.random.usize(..parts.len());
        self.scramble(&mut parts[chosen]);

        let [header, mut slot, mut directory, table] = parts;
        directory[4..].copy_from_slice(&crc32fast::hash(&table).to_le_bytes());
        slot[84..88].copy_from_slice(&crc32fast::hash(&directory).to_le_bytes());
        let slot = FieldWriter(slot).seal();
        self.write(0, &FieldWriter(header).seal());
        SLOT_PAGES.into_iter().for_each(|page| self.write(page, &slot));
        self.write(19 + side, &directory);
        self.write(table_page, &table);
    }
}

/// Ends a job whose board has become a sound one that is merely enormous.
struct StopCountdown(AtomicI64);

impl Monitor for StopCountdown {
    fn stop_requested(&self) -> bool {
        self.0.fetch_sub(1, Relaxed) <= 0
    }
}

/// Steps the board. `way` chooses statistics (bit 0), thin bands (bit 1), or stopping once stable
/// (4).
fn step(board: &mut Store, generations: u64, way: u8, context: &Context) -> Result<()> {
    let target = board.info().generation.saturating_add(generations);
    let path = board.path().with_extension("csv");
    let _ = fs::remove_file(&path);
    let open = || StatsWriter::open(&StatsFile::new(&path), board, Arc::new(Silent));
    let mut stats = (way & 1 == 1).then(open).transpose()?;
    let request = Request {
        observers: stats.iter_mut().map(|stats| stats as _).collect(),
        band_rows: NonZeroU64::new((way & 2).into()),
        until_stable: way == 4,
        ..Request::to(target)?
    };
    engine::run(board, request, context).map(drop)
}

/// Makes the boards to damage. They have each edge and each kind of block, and some have a branch
/// in the index, notes or an unfinished pass.
fn originals(path: &Path, context: &Context) -> Vec<(Vec<u8>, Option<CommitSlot>)> {
    let soup =
        |width, height| Matrix::random(Size::new(width, height), 0.3, &mut Rng::with_seed(1));
    let mut boards = vec![(golden("v1-torus"), None)];
    for (cells, edge, block) in [
        (mixed_cells(), Edge::Torus, MIXED_BLOCK),
        (soup(70, 40), Edge::Grow, Size::new(64, 16)),
        (soup(9, 400), Edge::Dead, Size::new(64, 4)),
    ] {
        let destination = Destination::Named(path, Replace::IfIdle);
        let mut board = cells.to_board(destination, Rule::LIFE, edge, block).unwrap();
        let mut transaction = board.begin().unwrap();
        transaction.set_notes(&Notes { name: "a".into(), comments: vec!["b".into()] }).unwrap();
        transaction.commit(Facts::default()).unwrap();
        step(&mut board, PERIOD, 1, context).unwrap();
        boards.push((fs::read(path).unwrap(), Some(board.slot.clone())));
        let stopping = Context::with_exactly(1 << 20, 1, StopAfter::questions(1));
        step(&mut board, PERIOD, 3, &stopping).unwrap();
        assert!(board.unfinished_pass().is_some());
        boards.push((fs::read(path).unwrap(), Some(board.slot.clone())));
    }
    boards
}

/// Returns the value of a success. For a failure, this checks that the error is fit to show to a
/// user.
#[track_caller]
fn worked<T>(result: Result<T>) -> Option<T> {
    let check = |error: &crate::Error| {
        let message = error.to_string();
        assert!(message.contains("mutant.") && !message.contains(char::is_control), "{message:?}");
        assert!(
            error.kind() != ErrorKind::Io || error.cause() == crate::Cause::NoSpace,
            "{message}"
        );
        assert_ne!(error.kind(), ErrorKind::TryAgain, "{message}");
    };
    result.inspect_err(check).ok()
}

/// Returns whether the board verifies, or `None` if it does not even open.
fn exercise(path: &Path, random: &mut Rng, context: &Context) -> Option<bool> {
    let board = worked(Snapshot::open(path, &Silent))?;
    let is_sound = worked(crate::store::verify(&board, context, drop)).is_some();
    let corner = board.info().bbox.unwrap_or_default().corner();
    let window = Rect::at(corner, Size::new(100, 1100));
    assert!(worked(board.read_rect(window)).is_some() || !is_sound);
    assert!(worked(crate::store::fingerprint(&board, &board.info(), None)).is_some() || !is_sound);
    if board.view().width.max(board.view().height) < 1 << 20 {
        let copy = path.with_extension("rle");
        let stream = Stream::create(&copy, crate::files::Replace::IfIdle, context).unwrap();
        let exported = Exporter::new(&copy, Format::Rle).export(&board, None, stream, context);
        assert!(worked(exported).is_some() || !is_sound);
    }
    assert!(
        worked(crate::edit::copy(&board, Destination::Scratch, 0, context)).is_some() || !is_sound
    );
    let copy = crate::edit::salvage(&board, Destination::Scratch, context, |_| Ok(())).unwrap();
    crate::store::verify(&copy, context, drop).unwrap();
    assert!(copy.info() == board.info() || !is_sound);
    drop(board);

    let change = |mut board: Store| match random.u8(..7) {
        5 => crate::store::tidy(&mut board),
        6 => {
            let dot = Matrix::picture("O");
            let dot = dot.to_board(Destination::Scratch, Rule::LIFE, Edge::Dead, MIXED_BLOCK)?;
            crate::edit::place(
                &mut board,
                &dot,
                Point::default(),
                Default::default(),
                PlaceMode::Copy,
                context,
            )
        }
        way => step(&mut board, [1, PERIOD, 13][random.usize(..3)], way, context),
    };
    worked(Store::open(path, context).and_then(change));
    // Whatever came of that, a sound board is still one.
    let after =
        Snapshot::open(path, &Silent).and_then(|board| crate::store::verify(&board, context, drop));
    if is_sound {
        after.unwrap()
    } else {
        _ = worked(after)
    }
    Some(is_sound)
}

#[test]
fn a_hostile_board_is_refused_or_handled_soundly() {
    let directory = memory_directory();
    let countdown = Arc::new(StopCountdown(i64::MAX.into()));
    let context = Context::with_exactly(4 << 20, 1, countdown.clone());
    let path = directory.path().join("mutant.board");
    let originals = originals(&path, &context);
    let count =
        std::env::var("LIFEBAND_MUTANTS").map_or(USUAL_MUTANTS, |text| text.parse().unwrap());

    let mut sound = 0;
    let mut damaged = 0;
    let mut failures = Vec::new();
    for seed in 0..count {
        let (bytes, slot) = originals[seed as usize % originals.len()].clone();
        let mut mutant = Mutant { bytes, random: Rng::with_seed(seed) };
        match slot {
            Some(slot) => mutant.version_2(slot),
            None => mutant.version_1(),
        }
        fs::write(&path, &mutant.bytes).unwrap();
        countdown.0.store(500, Relaxed);
        match catch_unwind(AssertUnwindSafe(|| exercise(&path, &mut mutant.random, &context))) {
            Ok(Some(true)) => sound += 1,
            Ok(Some(false)) => damaged += 1,
            Ok(None) => {}
            Err(_) => failures.push(seed),
        }
    }
    println!("of {count} mutants, {sound} were sound and {damaged} more opened");
    assert!(failures.is_empty(), "the mutants with these seeds failed: {failures:?}");
    assert!(sound > count / 10 && damaged > count / 10);
}
