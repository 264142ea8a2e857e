//! The flags for snapshots and animations.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use lifeband::{Animation, Picture, Rect, SnapshotFiles, Step};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("recorded").args(["snapshot", "animate"]).multiple(true))]
pub struct RecordingFlags {
    /// Write snapshots to names like 'g{gen}.pbm' or 'frames/g{gen:06}.png', in any output format
    #[arg(long, value_name = "PATTERN", value_parser = SnapshotFiles::new)]
    pub snapshot: Option<SnapshotFiles>,

    /// Write an animation that loops, as a .gif or a .png
    ///
    /// It has the first generation, the last, and those of --snapshot-every. On the infinite plane
    /// it implies --fit, unless --rect is given.
    #[arg(long, value_name = "FILE")]
    pub animate: Option<PathBuf>,

    /// Take a snapshot or a frame only at generations that are multiples of N
    #[arg(long, value_name = "N", default_value = "1", requires = "recorded")]
    #[arg(value_parser = crate::count::positive)]
    snapshot_every: NonZeroU64,

    /// The part of the board that snapshots or an animation show
    ///
    /// With --animate it limits only pictures, so snapshots of cells beside an animation are whole.
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, requires = "recorded")]
    rect: Option<Rect>,

    /// How long each frame of the animation shows, such as 40ms or 1s [default: 100ms]
    #[arg(long, value_name = "TIME", requires = "animate")]
    #[arg(value_parser = humantime::parse_duration)]
    frame_delay: Option<Duration>,

    /// The width of pictures; the height keeps the proportions [default: about 1024 on the longer
    /// side]
    #[arg(long, value_name = "PIXELS", requires = "recorded")]
    #[arg(value_parser = crate::count::pixels)]
    width: Option<u32>,

    /// Colour them by what the next generation does: white survives, blue is born, orange dies
    #[arg(long, requires = "recorded")]
    two_bit: bool,

    /// On an endless board, fit their view closely to the life, even in a long job
    ///
    /// The view always holds all life. Fitting it steps a scratch copy first, so a long job
    /// otherwise shows every cell that life could reach.
    #[arg(long, requires = "recorded")]
    fit: bool,
}

impl RecordingFlags {
    /// Adds the snapshots, the animation and the settings of their pictures to `step`.
    pub fn add_to<'a>(&self, mut step: Step<'a>) -> Step<'a> {
        let every = self.snapshot_every.get();
        // The view of an animation must not crop the cells that are saved beside it.
        let (snapshot_rect, picture_rect) =
            if self.animate.is_some() { (None, self.rect) } else { (self.rect, None) };
        if let Some(files) = self.snapshot.clone() {
            step = step.snapshot_files(files.every(every).rect(snapshot_rect));
        }
        if let Some(path) = &self.animate {
            let mut animation = Animation::new(path).every(every);
            if let Some(delay) = self.frame_delay {
                animation = animation.delay(delay);
            }
            step = step.animate(animation);
        }
        if picture_rect.is_some() || self.width.is_some() || self.two_bit {
            let picture =
                Picture::default().rect(picture_rect).width(self.width).two_bit(self.two_bit);
            step = step.picture(picture);
        }
        if self.fit { step.fit_view() } else { step }
    }
}
