//! Cuts the power at every write and sync of a job, and looks at what is left.
//!
//! `kill -9` tests no sync, because the page cache outlives it. So a job runs once while its
//! operations are recorded, and a model of the disk replays each beginning of that record.

mod disk;
mod jobs;
mod missing_syncs;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use self::disk::{Disk, Image, Loss, write_image};
use self::jobs::{BOARD, Job, STATS};
use crate::context::{Context, Silent};
use crate::error::ErrorKind;
use crate::files::recorder::{self, Event, FileOperation};
use crate::store::{Snapshot, has_signature};
use crate::testing::{Matrix, memory_directory};

const LOSSES: [Loss; 6] = [
    Loss::KeepAll,
    Loss::DropAll,
    Loss::KeepNewest,
    Loss::DropMembers,
    Loss::TearAll,
    Loss::GarbleAll,
];
const PAGE: usize = 4096;
const SLOTS: [usize; 2] = [PAGE, 10 * PAGE];

struct Simulation {
    job: Job,
    directory: tempfile::TempDir,
    context: Context,
}

impl Simulation {
    fn new(job: Job) -> Self {
        Self { job, directory: memory_directory(), context: Context::for_tests() }
    }

    fn path(&self) -> &Path {
        self.directory.path()
    }

    /// Records what the job does when it starts on `disk`.
    fn record(&self, disk: &mut Disk) -> Vec<Event> {
        disk.mount(self.path());
        let (result, events) = recorder::record(self.path(), None, || (self.job.run)(self.path()));
        result.unwrap();
        events
    }

    /// Cuts the power after each of `events`, in each of the ways that `losses` gives for that cut.
    fn cut_everywhere(
        &self,
        mut disk: Disk,
        events: &[Event],
        losses: impl Fn(u64) -> Vec<Loss>,
    ) -> Result<(), String> {
        let mut seen = Vec::new();
        for (cut, event) in (1..).zip(events) {
            disk.apply(event);
            let has_ended = cut == events.len() as u64;
            if has_ended {
                // More is asked of the files once the job has said that it is finished.
                seen.clear();
            }
            for loss in losses(cut) {
                // With little unsynced, most losses come to the same, or to that of an earlier cut.
                let image = disk.after(loss);
                if seen.contains(&image) {
                    continue;
                }
                let blame =
                    |fault| format!("{}: {loss:?} after operation {cut}: {fault}", self.job.name);
                self.recover(&image, has_ended).map_err(blame)?;
                seen.push(image);
            }
        }
        Ok(())
    }

    fn recover(&self, image: &Image, has_ended: bool) -> Result<(), String> {
        self.check_as_version_1(image).map_err(|fault| format!("to version 1, {fault}"))?;
        if image.get(OsStr::new(BOARD)).is_some_and(|bytes| !has_signature(bytes)) {
            return Err("it is not taken for a board".into());
        }
        write_image(image, self.path());
        self.check_and_retry(has_ended)
    }

    /// A release that knows only version 1 must refuse the file, or find a whole board in it.
    fn check_as_version_1(&self, image: &Image) -> Result<(), String> {
        let name = OsStr::new(BOARD);
        let (Some(old), Some(bytes)) = (self.job.before.get(name), image.get(name)) else {
            return Ok(());
        };
        let is_kept = |start: usize| bytes.get(start..start + 64) == old.get(start..start + 64);
        if old[8] != 1 || !is_kept(0) || !SLOTS.into_iter().any(is_kept) {
            return Ok(());
        }
        let mut bytes = bytes.clone();
        SLOTS
            .into_iter()
            .filter(|&slot| !is_kept(slot))
            .for_each(|slot| bytes[slot..][..PAGE].fill(0));
        write_image(&Image::from([(name.into(), bytes)]), self.path());
        self.check(false)
    }

    /// The board must be whole, and finished if the job said so. Then the retry must finish it.
    fn check_and_retry(&self, has_ended: bool) -> Result<(), String> {
        if has_ended || !self.job.before.is_empty() || self.path().join(BOARD).exists() {
            self.check(has_ended)?;
        }
        (self.job.run)(self.path()).map_err(|error| format!("the retry failed: {error}"))?;
        self.check(true).map_err(|fault| format!("after the retry, {fault}"))?;
        // Rows that a power loss has garbled are set aside on purpose.
        let is_expected =
            |name: &OsString| name == BOARD || name.to_string_lossy().starts_with(STATS);
        let mut names =
            std::fs::read_dir(self.path()).unwrap().map(|entry| entry.unwrap().file_name());
        names
            .find(|name| !is_expected(name))
            .map_or(Ok(()), |name| Err(format!("the retry left {name:?}")))
    }

    fn check(&self, is_finished: bool) -> Result<(), String> {
        let Job { states, area, csv, .. } = &self.job;
        let board =
            Snapshot::open(&self.path().join(BOARD), &Silent).map_err(|error| error.to_string())?;
        crate::store::verify(&board, &self.context, drop).map_err(|error| error.to_string())?;
        let state = (board.info().generation, Matrix::read(&board, *area));
        if !states[if is_finished { states.len() - 1 } else { 0 }..].contains(&state) {
            return Err(format!("the board is {state:?}"));
        }
        let found = std::fs::read_to_string(self.path().join(STATS)).ok();
        if is_finished && found != *csv {
            Err(format!("the statistics are {found:?}"))
        } else {
            Ok(())
        }
    }
}

/// Runs `test` on a simulation of each job. Each has its own thread, because most of the time goes
/// in the pauses with which a reader tries a damaged commit slot again.
fn for_every_job(test: fn(Simulation)) {
    let everywhere = [
        jobs::step_in_memory,
        jobs::step_in_bands,
        jobs::record_without_a_pass,
        jobs::step_mixed_blocks,
        || jobs::grow(None),
        || jobs::grow(Some(7)),
        jobs::step_generations,
        jobs::step_larger_than_life,
        jobs::step_b0_on_the_plane,
        jobs::step_by_chance,
        jobs::upgrade,
        jobs::upgrade_with_unfinished_pass,
        jobs::upgrade_for_long_notes,
        jobs::give_space_back,
        jobs::mend,
        jobs::place,
        || jobs::new(false),
        || jobs::new(true),
    ];
    let with_byte_locks =
        [jobs::step_beside_a_reader, jobs::upgrade_beside_a_reader, jobs::step_as_a_team];
    let with_byte_locks = with_byte_locks.into_iter().filter(|_| cfg!(target_os = "linux"));
    std::thread::scope(|scope| {
        for job in everywhere.into_iter().chain(with_byte_locks) {
            scope.spawn(move || test(Simulation::new(job())));
        }
    });
}

/// Returns the place and length of a write to the board, whose inode is that of a job's first
/// event.
fn board_write(events: &[Event], index: usize) -> Option<(usize, usize)> {
    match &events[index] {
        Event { inode, operation: FileOperation::Write { offset, bytes }, .. }
            if *inode == events[0].inode =>
        {
            Some((*offset as usize, bytes.len()))
        }
        _ => None,
    }
}

fn all_losses(cut: u64) -> Vec<Loss> {
    LOSSES.into_iter().chain((0..2).map(|draw| Loss::Random(cut * 2 + draw))).collect()
}

#[test]
fn a_power_loss_at_any_moment_leaves_a_whole_generation_and_the_retry_finishes() {
    for_every_job(|simulation| {
        let mut disk = Disk::holding(&simulation.job.before);
        let events = simulation.record(&mut disk);
        println!("{}: {} operations", simulation.job.name, events.len());
        simulation.cut_everywhere(disk, &events, all_losses).unwrap();
    });
}

/// `settle` is not among the other jobs, because it turns a failure after its result into a
/// warning.
#[test]
fn a_power_loss_at_any_moment_of_settle_leaves_its_result_unchanged() {
    let simulation = Simulation::new(jobs::settle());
    let mut disk = Disk::holding(&simulation.job.before);
    let events = simulation.record(&mut disk);
    simulation
        .cut_everywhere(disk, &events, |cut| vec![Loss::KeepNewest, Loss::Random(cut)])
        .unwrap();
}

/// Kills the job wherever it is about to sync, which leaves the most that is visible but not
/// durable, and then cuts the power early in the retry. `alter` may tamper with the retry.
fn kill_then_cut(simulation: &Simulation, alter: impl Fn(&mut Vec<Event>)) -> Result<(), String> {
    let mut killed = Disk::holding(&simulation.job.before);
    for event in simulation.record(&mut killed).iter().take(45) {
        if matches!(event.operation, FileOperation::Sync | FileOperation::SyncDirectory) {
            let mut disk = killed.clone();
            let mut retry = simulation.record(&mut disk);
            alter(&mut retry);
            let early = |cut| {
                if cut < 16 || cut == retry.len() as u64 {
                    vec![Loss::KeepNewest, Loss::Random(cut)]
                } else {
                    Vec::new()
                }
            };
            simulation.cut_everywhere(disk, &retry, early)?;
        }
        killed.apply(event);
    }
    Ok(())
}

#[test]
fn a_kill_and_then_a_power_loss_during_the_retry_lose_nothing() {
    for_every_job(|simulation| kill_then_cut(&simulation, |_| {}).unwrap());
}

#[test]
#[cfg(target_os = "linux")]
fn the_jobs_do_what_they_are_there_for() {
    let events_of = |job: Job| {
        let mut disk = Disk::holding(&job.before);
        (Simulation::new(job).record(&mut disk), disk)
    };
    let (events, _) = events_of(jobs::step_beside_a_reader());
    let writes = (0..events.len()).filter_map(|index| board_write(&events, index));
    let blocks: Vec<_> = writes.filter(|&(_, length)| length == PAGE).collect();
    assert!((1..blocks.len()).any(|index| blocks[..index].contains(&blocks[index])), "no reuse");

    let (events, mut disk) = events_of(jobs::give_space_back());
    let length = |disk: &Disk| disk.after(Loss::KeepAll)[OsStr::new(BOARD)].len();
    let before = length(&disk);
    events.iter().for_each(|event| disk.apply(event));
    assert!(length(&disk) < before / 3);

    let (events, _) = events_of(jobs::step_as_a_team());
    let has_written = |rank| {
        (0..events.len())
            .any(|index| events[index].rank == rank && board_write(&events, index).is_some())
    };
    assert!((0..3).all(has_written));
}

#[test]
fn after_a_failed_write_or_sync_nothing_more_is_written_and_the_retry_finishes() {
    for_every_job(|simulation| {
        let job = &simulation.job;
        let path = simulation.path();
        let events = simulation.record(&mut Disk::holding(&job.before));
        let is_team = events.iter().any(|event| event.rank > 0);
        for failing in
            0..events.iter().filter(|event| event.operation != FileOperation::Refresh).count()
        {
            write_image(&job.before, path);
            let (result, done) = recorder::record(path, Some(failing), || (job.run)(path));
            let error = result.expect_err(job.name);
            assert_eq!(error.kind(), ErrorKind::Io, "{} at {failing}: {error}", job.name);
            let done: Vec<_> = done
                .into_iter()
                .filter(|event| event.operation != FileOperation::Refresh)
                .collect();
            // Another thread or rank may have had work on its way, but no commit follows.
            for index in failing..done.len() {
                let is_write = matches!(done[index].operation, FileOperation::Write { .. });
                let is_slot =
                    board_write(&done, index).is_some_and(|(offset, _)| SLOTS.contains(&offset));
                assert!((is_write || is_team) && !is_slot, "{} at {failing}", job.name);
            }
            simulation.check_and_retry(false).unwrap();
        }
    });
}
