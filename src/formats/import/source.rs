//! The bytes of an input, which can be read from the start as often as need be.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::unpack::{Blaming, Gzip, Member};
use crate::context::{Context, Monitor, Silent};
use crate::error::{Error, IoContext, Result};
use crate::files::Storage;
use crate::store;

pub const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];
const SPOOL_BYTES: usize = 1 << 16;
const MOST_NAME_LETTERS: usize = 64;

/// A regular file: the input itself, or a scratch copy of what came down a pipe.
pub struct Source {
    /// The name for messages.
    name: PathBuf,
    file: File,
    length: u64,
    /// Whether `name` leads to `file`.
    is_named: bool,
    packing: Packing,
}

/// How the contents lie in the file.
enum Packing {
    Plain,
    Gzip,
    Zip(Member),
}

impl Source {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { Path::new("standard input") } else { path };
        let stdin = || io::stdin().as_fd().try_clone_to_owned().map(File::from);
        let mut file = if is_stdin { stdin() } else { File::open(path) }.or_cannot("open", name)?;
        let kind = file.metadata().or_cannot("examine", name)?.file_type();
        let can_be_reread = kind.is_file() && file.stream_position().is_ok_and(|at| at == 0);
        if !can_be_reread {
            // A device such as /dev/zero never ends, and its start shows that it is no pattern.
            let is_endless = kind.is_char_device() && !file.is_terminal();
            let limit = if is_endless { SPOOL_BYTES as u64 } else { u64::MAX };
            file = spool(file.take(limit), name, context)?;
        }
        let length = file.metadata().or_cannot("examine", name)?.len();
        let mut start = [0; GZIP_MAGIC.len()];
        let is_gzipped = file.read_exact_at(&mut start, 0).is_ok() && start == GZIP_MAGIC;
        let packing = if is_gzipped { Packing::Gzip } else { Packing::Plain };
        Ok(Self { name: name.into(), file, length, is_named: can_be_reread && !is_stdin, packing })
    }

    /// Text that was given in place of a file's name. Messages call it by its start.
    pub fn of_text(text: &str, context: &Context) -> Result<Self> {
        let name = PathBuf::from(match text.char_indices().nth(MOST_NAME_LETTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text.to_owned(),
        });
        let file = spool(text.as_bytes(), &name, context)?;
        Ok(Self { name, file, length: text.len() as u64, is_named: false, packing: Packing::Plain })
    }

    /// The array of this `.npz` that is called `wanted`, or else its only one.
    pub fn into_array(self, wanted: Option<&str>) -> Result<Self> {
        if self.is_packed() {
            return Err(Error::data(&self.name, "it is a zip archive inside gzip; unpack it once"));
        }
        let member = Member::of_npz(&self.file, self.length, &self.name, wanted)?;
        Ok(Self { packing: Packing::Zip(member), ..self })
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// The bytes in the file as it is stored.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The bytes in its contents, where that is known without reading them.
    pub fn content_length(&self) -> Option<u64> {
        match &self.packing {
            Packing::Plain => Some(self.length),
            Packing::Gzip => None,
            Packing::Zip(member) => Some(member.length),
        }
    }

    /// Whether it is compressed or in an archive, and so has a checksum at its end.
    pub fn is_packed(&self) -> bool {
        !matches!(self.packing, Packing::Plain)
    }

    pub fn is_in_archive(&self) -> bool {
        matches!(self.packing, Packing::Zip(_))
    }

    /// Whether its contents are a board's, be their first page damaged.
    pub fn is_board(&self) -> Result<bool> {
        let mut start = Vec::new();
        match self.read(&Silent).take(store::SIGNATURE_BYTES as u64).read_to_end(&mut start) {
            Err(_) if store::has_signature(&start) => Ok(true),
            read => read.or_cannot("read", &self.name).map(|_| store::has_signature(&start)),
        }
    }

    /// The name under which other code can open the very bytes that [`read`](Self::read) gives.
    pub fn plain_path(&self) -> Option<&Path> {
        (self.is_named && !self.is_packed()).then_some(&self.name)
    }

    /// Whether `path` leads to this file.
    pub fn is_at(&self, path: &Path) -> bool {
        let identity = |found: io::Result<fs::Metadata>| found.ok().map(|it| (it.dev(), it.ino()));
        identity(fs::metadata(path)).is_some_and(|it| Some(it) == identity(self.file.metadata()))
    }

    /// The contents from the start, unpacked. `monitor` counts stored bytes.
    pub fn read<'a>(&'a self, monitor: &'a dyn Monitor) -> Box<dyn Read + 'a> {
        let (stored, name) = (|offset| Stored { source: self, offset, monitor }, &self.name);
        match &self.packing {
            Packing::Plain => Box::new(stored(0)),
            Packing::Gzip => {
                let decoder = Gzip::new(BufReader::with_capacity(SPOOL_BYTES, stored(0)));
                Box::new(Blaming { decoder, kind: "gzip stream", name })
            }
            Packing::Zip(member) => {
                let Range { start, end } = member.stored;
                let stored = BufReader::with_capacity(SPOOL_BYTES, stored(start).take(end - start));
                Box::new(Blaming { decoder: member.unpack(stored), kind: "zip archive", name })
            }
        }
    }

    /// The contents as a file that can be read at any place.
    pub fn unpack(&self, context: &Context) -> Result<Storage> {
        let file = match self.is_packed() {
            true => spool(self.read(&Silent), &self.name, context)?,
            false => self.file.try_clone().or_cannot("open", &self.name)?,
        };
        Ok(Storage::new(file, &self.name))
    }
}

/// Copies a stream to a scratch file. Zeros stay holes, as much of a board file may be.
fn spool(mut stream: impl Read, name: &Path, context: &Context) -> Result<File> {
    let scratch = Storage::scratch(context.scratch_dir())?;
    let (mut length, mut chunk) = (0, Vec::with_capacity(SPOOL_BYTES));
    loop {
        chunk.clear();
        stream.by_ref().take(SPOOL_BYTES as u64).read_to_end(&mut chunk).or_cannot("read", name)?;
        if chunk.iter().fold(0, |any, byte| any | byte) != 0 {
            scratch.write_at(length, &chunk)?;
        }
        length += chunk.len() as u64;
        if chunk.len() < SPOOL_BYTES {
            scratch.set_length(length)?;
            return scratch.file().try_clone().or_cannot("open", scratch.path());
        }
    }
}

/// Reads by position, so that several readers of one source do not disturb each other.
struct Stored<'a> {
    source: &'a Source,
    offset: u64,
    monitor: &'a dyn Monitor,
}

impl Read for Stored<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.file.read_at(buffer, self.offset);
        let count = read.or_cannot("read", &self.source.name).map_err(io::Error::other)?;
        self.offset += count as u64;
        self.monitor.advance(count as u64);
        Ok(count)
    }
}
