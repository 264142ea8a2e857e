//! Cuts the power at every write and sync of a job, and looks at what is left.
//!
//! `kill -9` tests no sync, because the page cache outlives it. So a job runs once while its
//! operations are recorded, and a model of the disk replays each beginning of that record.

mod disk;
mod jobs;

use std::path::Path;

use self::disk::{Disk, Image, Loss, write_image};
use self::jobs::{BOARD, Job, STATS};
use crate::board::Snapshot;
use crate::context::{Context, Silent};
use crate::error::ErrorKind;
use crate::files::recorder::{self, Event, Operation};
use crate::testing::{Matrix, memory_directory};

const LOSSES: [Loss; 4] = [Loss::KeepAll, Loss::DropAll, Loss::KeepNewest, Loss::TearAll];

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

    /// What the job does when it starts on `disk`.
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
        for (cut, event) in (1..).zip(events) {
            disk.apply(event);
            for loss in losses(cut) {
                let has_ended = cut == events.len() as u64;
                let blame =
                    |fault| format!("{}: {loss:?} after operation {cut}: {fault}", self.job.name);
                self.recover(&disk.after(loss), has_ended).map_err(blame)?;
            }
        }
        Ok(())
    }

    fn recover(&self, image: &Image, has_ended: bool) -> Result<(), String> {
        write_image(image, self.path());
        self.check_and_retry(has_ended)
    }

    /// The board must be whole, and finished if the job said so. Then the retry must finish it.
    fn check_and_retry(&self, has_ended: bool) -> Result<(), String> {
        if has_ended || !self.job.before.is_empty() || self.path().join(BOARD).exists() {
            self.check(has_ended)?;
        }
        (self.job.run)(self.path()).map_err(|error| format!("the retry failed: {error}"))?;
        self.check(true).map_err(|fault| format!("after the retry, {fault}"))?;
        let files = std::fs::read_dir(self.path()).unwrap().count();
        if files == 1 + usize::from(self.job.csv.is_some()) {
            Ok(())
        } else {
            Err("the retry left a temporary file".into())
        }
    }

    fn check(&self, is_finished: bool) -> Result<(), String> {
        let Job { states, area, csv, .. } = &self.job;
        let board = Snapshot::open_locked(&self.path().join(BOARD), &Silent)
            .map_err(|error| error.to_string())?;
        board.verify(&self.context, drop).map_err(|error| error.to_string())?;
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

fn every_job() -> impl Iterator<Item = Simulation> {
    let steps =
        [jobs::step_in_memory(), jobs::step_in_bands(), jobs::grow(None), jobs::grow(Some(33))];
    steps.into_iter().chain([jobs::place(), jobs::new(false), jobs::new(true)]).map(Simulation::new)
}

fn all_losses(cut: u64) -> Vec<Loss> {
    LOSSES.into_iter().chain((0..3).map(|draw| Loss::Random(cut * 3 + draw))).collect()
}

#[test]
fn a_power_loss_at_any_moment_leaves_a_whole_generation_and_the_retry_finishes() {
    for simulation in every_job() {
        let mut disk = Disk::holding(&simulation.job.before);
        let events = simulation.record(&mut disk);
        println!("{}: {} operations", simulation.job.name, events.len());
        simulation.cut_everywhere(disk, &events, all_losses).unwrap();
    }
}

/// Kills the job wherever it is about to sync, which leaves the most that is visible but not
/// durable, and then cuts the power early in the retry. `alter` may tamper with the retry.
fn kill_then_cut(simulation: &Simulation, alter: impl Fn(&mut Vec<Event>)) -> Result<(), String> {
    let mut killed = Disk::holding(&simulation.job.before);
    for event in simulation.record(&mut killed).iter().take(45) {
        if matches!(event.operation, Operation::Sync | Operation::SyncDirectory) {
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
    every_job().for_each(|simulation| kill_then_cut(&simulation, |_| {}).unwrap());
}

#[test]
fn the_simulation_notices_any_sync_missing_from_a_commit() {
    let simulation = Simulation::new(jobs::step_in_memory());
    let mut disk = Disk::holding(&simulation.job.before);
    let events = simulation.record(&mut disk);
    // The last commit syncs the statistics, then the blocks, then the slot. These come backwards.
    let symptoms = ["the board is", "damaged", "the statistics are"];
    let syncs = (0..events.len()).rev().filter(|&index| events[index].operation == Operation::Sync);
    for (missing, symptom) in syncs.zip(symptoms) {
        let mut events = events.clone();
        events.remove(missing);
        let losses = |cut| if cut > missing as u64 { all_losses(cut) } else { Vec::new() };
        let fault = simulation.cut_everywhere(disk.clone(), &events, losses).unwrap_err();
        assert!(fault.contains(symptom), "{fault}");
    }
}

#[test]
fn the_simulation_notices_a_retry_that_trusts_an_unsynced_slot() {
    let skip_settling = |retry: &mut Vec<Event>| {
        let writes_a_block = |event: &Event| matches!(&event.operation, Operation::Write { bytes, .. } if bytes.len() >= 4096);
        let first_block = retry.iter().position(writes_a_block).unwrap_or(0);
        let board = retry[0].inode;
        let syncs_the_board = |it: &mut Event| it.operation == Operation::Sync && it.inode == board;
        retry.extract_if(..first_block, syncs_the_board).for_each(drop);
    };
    let fault = kill_then_cut(&Simulation::new(jobs::step_in_memory()), skip_settling).unwrap_err();
    assert!(fault.contains("damaged"), "{fault}");
}

#[test]
fn after_a_failed_write_or_sync_nothing_more_is_written_and_the_retry_finishes() {
    for simulation in every_job() {
        let (job, path) = (&simulation.job, simulation.path());
        let events = simulation.record(&mut Disk::holding(&job.before));
        for failing in 0..events.len() {
            write_image(&job.before, path);
            let (result, done) = recorder::record(path, Some(failing), || (job.run)(path));
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Io, "{} at {failing}", job.name);
            // Another thread may have had a block on its way, but no commit follows.
            assert!(
                done[failing..]
                    .iter()
                    .all(|event| matches!(event.operation, Operation::Write { .. })),
                "{} at {failing}",
                job.name
            );
            simulation.check_and_retry(false).unwrap();
        }
    }
}
