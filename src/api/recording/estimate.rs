//! What the snapshots and the animation of a step take.

use std::num::NonZeroU64;

use super::Recording;
use super::camera::Camera;
use super::view::is_quick_to_fit;
use crate::cells::Size;
use crate::error::Result;
use crate::jobs::estimate::{Estimate, Forecast, Stepping};
use crate::render::LARGEST_USUAL_SIZE;
use crate::store::Info;

impl Recording {
    /// How often a step of `generations` from `board` stops for a snapshot or a frame.
    pub fn stops(&self, board: &Info, generations: u64) -> Result<u64> {
        let snapshots = self.snapshot_count(board, generations);
        Ok(snapshots.saturating_add(self.frame_count(board, generations)?))
    }

    /// For the files alone, without the step that stops for them.
    pub fn estimate(&self, forecast: &Forecast, board: &Info, step: &Stepping) -> Result<Estimate> {
        let mut estimate = Estimate::default();
        let mut pictures = self.frame_count(board, step.generations)?;
        if let Some(snapshots) = &self.snapshots {
            let count = self.snapshot_count(board, step.generations);
            match &snapshots.output {
                Some(output) => {
                    estimate += forecast.export(output, snapshots.view, step.generations, count)?;
                }
                None => pictures = pictures.saturating_add(count),
            }
        }
        if pictures > 0 {
            estimate += self.estimate_pictures(pictures, forecast, board, step)?;
        }
        Ok(estimate)
    }

    fn estimate_pictures(
        &self,
        count: u64,
        forecast: &Forecast,
        board: &Info,
        step: &Stepping,
    ) -> Result<Estimate> {
        let picture = self.pictures.picture.clone().unwrap_or_default();
        let stills = self.snapshots.as_ref().filter(|snapshots| snapshots.draws());
        let chosen = picture.rect.or(stills.and_then(|stills| stills.view));
        let reach = forecast.view_after(step.generations);
        let must_fit = self.pictures.fit_view || self.pictures.animation.is_some();
        let is_fitted =
            chosen.is_none() && board.joining.is_endless() && (must_fit || is_quick_to_fit(reach));

        let pixels: Size = match picture.width {
            None if is_fitted => LARGEST_USUAL_SIZE,
            _ => Camera::new(chosen.unwrap_or(reach), &picture, "the pictures".as_ref())?
                .frame
                .pixels(),
        };
        let mut estimate = forecast.picture(pixels).times(count);
        if picture.two_bit {
            // Each picture steps a scratch copy once, and drops it.
            let transition = forecast.step(&Stepping::by(1))?;
            estimate += transition + transition.without_disk().times(count - 1);
        }
        if is_fitted {
            estimate += forecast.step(&Stepping { measures: None, ..*step })?;
        }
        Ok(estimate)
    }

    fn snapshot_count(&self, board: &Info, generations: u64) -> u64 {
        self.snapshots.as_ref().map_or(0, |it| multiples(it.every, board.generation, generations))
    }

    fn frame_count(&self, board: &Info, generations: u64) -> Result<u64> {
        let Some(animation) = &self.pictures.animation else { return Ok(0) };
        // The first and the last generation have a frame, whatever they are.
        Ok(multiples(animation.interval()?, board.generation, generations).saturating_add(2))
    }
}

/// How many multiples of `every` there are from `start` to `generations` later, with both ends.
pub fn multiples(every: NonZeroU64, start: u64, generations: u64) -> u64 {
    let later = (start + generations) / every - start / every;
    later.saturating_add(u64::from(start % every == 0))
}
