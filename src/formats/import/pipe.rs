//! A pipe that can be read from its start again, because what it has given is kept in a scratch
//! file. The copy grows only as far as the pipe is read, and can be stopped for a last reading.

use std::fs::File;
use std::io::{self, Read, Take};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::context::Context;
use crate::error::{Error, IoContext, Result};
use crate::files::Storage;

/// How many bytes are copied at a time.
const BUFFER_BYTES: usize = 1 << 16;

/// A stream that gives each byte only once, with a copy of those that it has given.
pub struct Pipe {
    /// What messages call the pipe.
    name: PathBuf,
    copy: Storage,
    state: Mutex<PipeState>,
}

/// How far a pipe has been read and copied.
struct PipeState {
    stream: Take<File>,
    /// The number of bytes that the stream has given.
    position: u64,
    /// The number of those bytes that are in the copy. It lags once the copying has stopped.
    copied: u64,
    is_copying: bool,
}

impl Pipe {
    /// Takes over `stream`, which messages call `name`. Nothing is read yet.
    pub fn new(stream: Take<File>, name: &Path, context: &Context) -> Result<Self> {
        let state = PipeState { stream, position: 0, copied: 0, is_copying: true };
        let copy = Storage::scratch(context.scratch_dir())?;
        Ok(Self { name: name.into(), copy, state: Mutex::new(state) })
    }

    /// Reads some bytes from `offset`, which must not lie beyond those that have been read. Returns
    /// their number, which is 0 at the end.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let mut state = self.state.lock();
        if offset < state.copied {
            let count = (state.copied - offset).min(buffer.len() as u64) as usize;
            self.copy.read_at(offset, &mut buffer[..count])?;
            return Ok(count);
        }
        if offset != state.position {
            return Err(Error::refusal(&self.name, "it is a pipe, and has been read already"));
        }
        let count = loop {
            match state.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => break read.or_cannot("read", &self.name)?,
            }
        };
        if count == 0 && !buffer.is_empty() {
            // A terminal would wait for more after its end.
            state.stream.set_limit(0);
        }
        state.position += count as u64;
        if state.is_copying {
            self.copy.write_at(offset, &buffer[..count])?;
            state.copied = state.position;
        }
        Ok(count)
    }

    /// Keeps no more of the bytes that are read, so only one reader can go past those that are
    /// kept.
    pub fn stop_copying(&self) {
        self.state.lock().is_copying = false;
    }

    /// Reads the pipe to its end, and returns the whole copy. The copying must not have stopped.
    pub fn into_copy(self) -> Result<File> {
        let PipeState { stream, copied, .. } = self.state.into_inner();
        copy_stream(stream, &self.name, &self.copy, copied)
    }
}

/// Copies all of `stream`, which messages call `name`, to `scratch` from `offset` on, and returns
/// that file. Long stretches of zeros are left as holes, because much of a board file may be empty.
pub fn copy_stream(
    mut stream: impl Read,
    name: &Path,
    scratch: &Storage,
    mut offset: u64,
) -> Result<File> {
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    loop {
        buffer.clear();
        let mut piece = stream.by_ref().take(BUFFER_BYTES as u64);
        piece.read_to_end(&mut buffer).or_cannot("read", name)?;
        // Unlike a search that can end early, this compiles to vector instructions.
        let set_bits = buffer.iter().fold(0, |bits, byte| bits | byte);
        if set_bits != 0 {
            scratch.write_at(offset, &buffer)?;
        }
        offset += buffer.len() as u64;
        if buffer.len() < BUFFER_BYTES {
            scratch.set_length(offset)?;
            return scratch.file().try_clone().or_cannot("open", scratch.path());
        }
    }
}
