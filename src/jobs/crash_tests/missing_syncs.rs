//! Takes syncs out of a job's record. That the simulation then fails, in the expected way, shows
//! both that each sync is needed and that the simulation can tell.

use super::disk::Disk;
use super::jobs::{self, Job};
use super::{PAGE, SLOTS, Simulation, all_losses, board_write, kill_then_cut};
use crate::files::recorder::{Event, FileOperation};

const LOST_PAGES: &[&str] = &["is damaged", "rectangles are damaged", "truncated: it"];
const LOST_SLOTS: &[&str] = &["both commit slots are damaged", "not taken for a board"];
/// Only a slot with a second index is longer than this.
const CHECKPOINT_BYTES: usize = 400;

struct Record {
    simulation: Simulation,
    disk: Disk,
    events: Vec<Event>,
}

impl Record {
    fn of(job: Job) -> Self {
        let mut disk = Disk::holding(&job.before);
        let simulation = Simulation::new(job);
        Self { events: simulation.record(&mut disk), simulation, disk }
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.events.len()
    }

    fn syncs_board(&self, index: usize, rank: u64) -> bool {
        let event = &self.events[index];
        event.operation == FileOperation::Sync
            && (event.inode, event.rank) == (self.events[0].inode, rank)
    }

    fn writes_at(&self, index: usize, offset: usize) -> bool {
        board_write(&self.events, index).is_some_and(|(start, _)| start == offset)
    }

    /// Finds the leader's last sync of the board before event `index`.
    fn sync_before(&self, index: usize) -> usize {
        (0..index).rfind(|&index| self.syncs_board(index, 0)).unwrap()
    }

    /// Without the `missing` events, some power loss must cause one of `symptoms`.
    #[track_caller]
    fn assert_needed(&self, missing: &[usize], symptoms: &[&str]) {
        let kept = self.all().filter(|index| !missing.contains(index));
        let events: Vec<Event> = kept.map(|index| self.events[index].clone()).collect();
        let losses = |cut| if cut > missing[0] as u64 { all_losses(cut) } else { Vec::new() };
        let name = self.simulation.job.name;
        let Err(fault) = self.simulation.cut_everywhere(self.disk.clone(), &events, losses) else {
            panic!("{name}: nothing goes wrong without {missing:?}");
        };
        assert!(
            symptoms.iter().any(|symptom| fault.contains(symptom)),
            "without {missing:?}, {fault}"
        );
    }
}

#[test]
fn every_commit_needs_both_of_its_syncs() {
    for job in [jobs::step_mixed_blocks, jobs::give_space_back, jobs::place] {
        let record = Record::of(job());
        let commits = record.all().filter(|&index| record.writes_at(index, SLOTS[0]));
        let mut tried = 0;
        for first_slot in commits {
            let before = record.sync_before(first_slot);
            let unsynced = record.sync_before(before)..before;
            let writes: Vec<_> =
                unsynced.filter_map(|index| board_write(&record.events, index)).collect();
            // A checkpoint's damaged blocks are done again, and may cost no cell.
            let is_checkpoint =
                board_write(&record.events, first_slot).unwrap().1 > CHECKPOINT_BYTES;
            if writes.iter().any(|&(start, _)| start > SLOTS[1]) && !is_checkpoint {
                record.assert_needed(&[before], LOST_PAGES);
                tried += 1;
            } else if writes.iter().any(|&(start, _)| start == SLOTS[1]) {
                record.assert_needed(&[before], &[LOST_SLOTS, LOST_PAGES].concat());
            }
            assert!(record.syncs_board(first_slot + 1, 0));
            record.assert_needed(
                &[first_slot + 1],
                &[LOST_SLOTS, LOST_PAGES, &["the board is"]].concat(),
            );
        }
        assert!(tried > 0);
    }
}

#[test]
fn the_statistics_need_their_sync() {
    let record = Record::of(jobs::step_in_memory());
    let syncs_statistics = |&index: &usize| {
        record.events[index].operation == FileOperation::Sync && !record.syncs_board(index, 0)
    };
    record.assert_needed(&[record.all().rfind(syncs_statistics).unwrap()], &["the statistics are"]);
}

#[test]
fn an_upgrade_needs_each_of_its_syncs() {
    let record = Record::of(jobs::upgrade_for_long_notes());
    let signature = record.all().find(|&index| record.writes_at(index, 0)).unwrap();
    let after_slot = record.sync_before(signature);
    record.assert_needed(&[record.sync_before(after_slot)], LOST_PAGES);
    record.assert_needed(&[after_slot], LOST_SLOTS);
    // Until the signature is durable, an older release must find its pages as it left them.
    let reuses_a_page = |&index: &usize| {
        board_write(&record.events, index).is_some_and(|(_, length)| length >= PAGE)
    };
    let reuse = record.all().skip(signature).find(reuses_a_page).unwrap();
    let missing: Vec<usize> = (signature..reuse).filter(|&it| record.syncs_board(it, 0)).collect();
    record.assert_needed(&missing, &["to version 1"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_team_needs_the_sync_of_each_member() {
    let record = Record::of(jobs::step_as_a_team());
    for rank in [1, 2] {
        let syncs: Vec<usize> = record.all().filter(|&it| record.syncs_board(it, rank)).collect();
        record.assert_needed(&syncs, LOST_PAGES);
    }
}

#[test]
fn a_retry_needs_to_sync_the_slot_that_it_finds() {
    let skip_settling = |retry: &mut Vec<Event>| {
        let writes_a_page =
            |index: &usize| board_write(retry, *index).is_some_and(|(_, length)| length >= PAGE);
        let first_page = (0..retry.len()).find(writes_a_page);
        let board = retry[0].inode;
        let syncs_the_board =
            |it: &mut Event| it.operation == FileOperation::Sync && it.inode == board;
        retry.extract_if(..first_page.unwrap_or(0), syncs_the_board).for_each(drop);
    };
    let fault = kill_then_cut(&Simulation::new(jobs::step_in_memory()), skip_settling).unwrap_err();
    assert!(
        [LOST_PAGES, LOST_SLOTS].concat().iter().any(|symptom| fault.contains(symptom)),
        "{fault}"
    );
}
