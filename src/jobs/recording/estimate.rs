//! Estimates the disk space and the time that a step's snapshots and animation take.

use std::num::NonZeroU64;

use super::Recording;
use super::camera::Camera;
use super::view::is_quick_to_fit;
use crate::cells::Size;
use crate::error::Result;
use crate::jobs::estimate::{Estimate, Estimator, Stepping, files, stepping};
use crate::render::LARGEST_USUAL_SIZE;
use crate::store::Info;

/// Returns how often a step of `generations` from `board` stops for a snapshot or a frame.
pub fn stops(recording: &Recording, board: &Info, generations: u64) -> Result<u64> {
    let snapshots = snapshot_count(recording, board, generations);
    Ok(snapshots.saturating_add(frame_count(recording, board, generations)?))
}

/// Estimates writing the snapshots and the animation, without the step that stops for them.
pub fn of_files(
    recording: &Recording,
    estimator: &Estimator,
    board: &Info,
    step: &Stepping,
) -> Result<Estimate> {
    let mut estimate = Estimate::default();
    let mut pictures = frame_count(recording, board, step.generations)?;
    if let Some(snapshots) = &recording.snapshots {
        let count = snapshot_count(recording, board, step.generations);
        if snapshots.draws() {
            pictures = pictures.saturating_add(count);
        } else {
            let exporter = snapshots.target.exporter();
            estimate +=
                files::export(estimator, exporter, snapshots.rect, step.generations, count)?;
        }
    }
    if pictures > 0 {
        estimate += of_pictures(recording, pictures, estimator, board, step)?;
    }
    Ok(estimate)
}

/// Estimates drawing `count` pictures, with any stepping that finds their view.
fn of_pictures(
    recording: &Recording,
    count: u64,
    estimator: &Estimator,
    board: &Info,
    step: &Stepping,
) -> Result<Estimate> {
    let picture = recording.pictures.picture.clone().unwrap_or_default();
    let stills = recording.stills();
    let chosen = picture.rect.or(stills.and_then(|stills| stills.rect));
    let reach = estimator.view_after(step.generations);
    let must_fit = recording.pictures.fit_view || recording.pictures.animation.is_some();
    let is_fitted =
        chosen.is_none() && board.joining.is_endless() && (must_fit || is_quick_to_fit(reach));

    let pixels: Size = match picture.width {
        None if is_fitted => LARGEST_USUAL_SIZE,
        _ => {
            Camera::new(chosen.unwrap_or(reach), &picture, "the pictures".as_ref())?.frame.pixels()
        }
    };
    let mut estimate = files::picture(estimator, pixels).times(count);
    if picture.two_bit {
        // Each picture steps its blocks once, in memory.
        estimate += stepping::step(estimator, &Stepping::by(1))?.without_disk().times(count);
    }
    if is_fitted {
        estimate += stepping::step(estimator, &Stepping { measures: None, ..*step })?;
    }
    Ok(estimate)
}

/// Returns how many snapshot files a step of `generations` from `board` writes.
fn snapshot_count(recording: &Recording, board: &Info, generations: u64) -> u64 {
    let Some(snapshots) = &recording.snapshots else { return 0 };
    multiples(snapshots.every, board.generation, generations)
}

/// Returns an upper limit on the frames of the animation in a step of `generations` from `board`.
fn frame_count(recording: &Recording, board: &Info, generations: u64) -> Result<u64> {
    let Some(animation) = &recording.pictures.animation else { return Ok(0) };
    // The first and the last generation have a frame, whatever they are.
    Ok(multiples(animation.interval()?, board.generation, generations).saturating_add(2))
}

/// Returns how many multiples of `every` there are from `start` to `generations` later, counting
/// both ends.
fn multiples(every: NonZeroU64, start: u64, generations: u64) -> u64 {
    let later = (start + generations) / every - start / every;
    later.saturating_add(u64::from(start % every == 0))
}
