//! Writing pictures as the frames of an animated PNG, a piece at a time.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use png::{AnimationControl, FrameControl, chunk};

use super::palette::Colour;
use super::still::{begin_png, deflate, into_io_error};
use super::{Frame, Subject};
use crate::context::Context;
use crate::error::{IoContext, Result};

/// An animated PNG that loops. Its first frame is also its still picture.
pub struct Apng {
    chunks: png::Writer<File>,
    /// The same open file, for the chunks that write themselves.
    file: File,
    /// Where the count of frames is, which is known only in the end.
    count_at: u64,
    frames: u32,
    /// The size and delay of every frame, with the sequence number of the next chunk that needs one.
    control: FrameControl,
}

impl Apng {
    /// The caller has checked that the delay is less than 2^16 ms.
    pub fn new(
        mut file: File,
        frame: &Frame,
        colours: &[Colour],
        delay: Duration,
    ) -> io::Result<Self> {
        let control = FrameControl {
            width: frame.pixels().width as u32,
            height: frame.pixels().height as u32,
            delay_num: delay.as_millis() as u16,
            delay_den: 1000,
            ..FrameControl::default()
        };
        let chunks = begin_png(file.try_clone()?, frame, colours)?;
        let count_at = file.stream_position()?;
        write_count(&mut file, 0)?;
        Ok(Self { chunks, file, count_at, frames: 0, control })
    }

    pub fn add(
        &mut self,
        subject: Subject,
        frame: &Frame,
        name: &Path,
        context: &Context,
    ) -> Result<()> {
        self.control.encode(&mut self.file).map_err(into_io_error).or_cannot("write", name)?;
        self.control.sequence_number += 1;
        deflate(subject, frame, name, context, |data| {
            if self.frames == 0 {
                return self.chunks.write_chunk(chunk::IDAT, data);
            }
            let number = self.control.sequence_number.to_be_bytes();
            self.control.sequence_number += 1;
            self.chunks.write_chunk(chunk::fdAT, &[&number, data].concat())
        })?;
        self.frames += 1;
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.chunks.finish().map_err(into_io_error)?;
        self.file.seek(SeekFrom::Start(self.count_at))?;
        write_count(&mut self.file, self.frames)
    }
}

fn write_count(file: &mut File, num_frames: u32) -> io::Result<()> {
    const FOR_EVER: u32 = 0;
    AnimationControl { num_frames, num_plays: FOR_EVER }.encode(file).map_err(into_io_error)
}
