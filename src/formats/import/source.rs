//! The bytes of an input, which can be read from the start as often as need be.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::archive::ZipMember;
use super::unpack::{DamageReporter, Gzip};
use crate::context::{Context, Monitor, Silent};
use crate::error::{Error, IoContext, Result};
use crate::files::Storage;
use crate::store;

/// The first bytes of a gzip file.
pub const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];
/// How many bytes are copied or decompressed at a time.
const BUFFER_BYTES: usize = 1 << 16;
/// The number of letters that messages show of a text that stands in for a file.
const MOST_NAME_LETTERS: usize = 64;

/// An input's bytes, held in a regular file. That is the input itself, or a scratch copy of what
/// came through a pipe.
pub struct InputBytes {
    /// What messages call the input.
    name: PathBuf,
    file: File,
    /// The length of `file` in bytes.
    length: u64,
    /// Whether `name` leads to `file`.
    is_named: bool,
    packing: Packing,
}

/// Whether the input's contents are compressed in the file, and how.
enum Packing {
    Plain,
    Gzip,
    Zip(ZipMember),
}

impl InputBytes {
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
            let limit = if is_endless { BUFFER_BYTES as u64 } else { u64::MAX };
            file = copy_to_scratch(file.take(limit), name, context)?;
        }
        let length = file.metadata().or_cannot("examine", name)?.len();
        let mut start = [0; GZIP_MAGIC.len()];
        let is_gzipped = file.read_exact_at(&mut start, 0).is_ok() && start == GZIP_MAGIC;
        let packing = if is_gzipped { Packing::Gzip } else { Packing::Plain };
        Ok(Self { name: name.into(), file, length, is_named: can_be_reread && !is_stdin, packing })
    }

    /// Makes an input of text that was given in place of a file's name, such as an apgcode.
    /// Messages call it by its first letters.
    pub fn of_text(text: &str, context: &Context) -> Result<Self> {
        let name = PathBuf::from(match text.char_indices().nth(MOST_NAME_LETTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text.to_owned(),
        });
        let file = copy_to_scratch(text.as_bytes(), &name, context)?;
        Ok(Self { name, file, length: text.len() as u64, is_named: false, packing: Packing::Plain })
    }

    /// Narrows a `.npz` to the array that is called `wanted`, or else to its only array.
    pub fn into_array(self, wanted: Option<&str>) -> Result<Self> {
        if self.is_packed() {
            return Err(Error::data(&self.name, "it is a zip archive inside gzip; unpack it once"));
        }
        let member = ZipMember::of_npz(&self.file, self.length, &self.name, wanted)?;
        Ok(Self { packing: Packing::Zip(member), ..self })
    }

    /// Returns what messages call the input.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Returns the length of the file as it is stored, in bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Returns the length of the unpacked contents, if that is known without reading them.
    pub fn content_length(&self) -> Option<u64> {
        match &self.packing {
            Packing::Plain => Some(self.length),
            Packing::Gzip => None,
            Packing::Zip(member) => Some(member.length),
        }
    }

    /// Returns whether the input is compressed or in an archive, and so has a checksum to verify.
    pub fn is_packed(&self) -> bool {
        !matches!(self.packing, Packing::Plain)
    }

    /// Returns whether the input is an array in a `.npz`.
    pub fn is_in_archive(&self) -> bool {
        matches!(self.packing, Packing::Zip(_))
    }

    /// Returns whether the contents are a board, even one whose first page is damaged.
    pub fn is_board(&self) -> Result<bool> {
        let mut start = Vec::new();
        match self.read(&Silent).take(store::SIGNATURE_BYTES as u64).read_to_end(&mut start) {
            Err(_) if store::has_signature(&start) => Ok(true),
            read => read.or_cannot("read", &self.name).map(|_| store::has_signature(&start)),
        }
    }

    /// Returns a path at which other code can open the same bytes that [`read`](Self::read) gives.
    /// A pipe or a compressed file has no such path.
    pub fn plain_path(&self) -> Option<&Path> {
        (self.is_named && !self.is_packed()).then_some(&self.name)
    }

    /// Returns whether `path` leads to this same file, under any name.
    pub fn is_at(&self, path: &Path) -> bool {
        let identity = |found: io::Result<fs::Metadata>| {
            found.ok().map(|metadata| (metadata.dev(), metadata.ino()))
        };
        let of_path = identity(fs::metadata(path));
        of_path.is_some() && of_path == identity(self.file.metadata())
    }

    /// Returns a reader of the unpacked contents from their start. Progress is reported to
    /// `monitor` in stored bytes.
    pub fn read<'a>(&'a self, monitor: &'a dyn Monitor) -> Box<dyn Read + 'a> {
        let stored = |offset| StoredReader { source: self, offset, monitor };
        let name = &self.name;
        match &self.packing {
            Packing::Plain => Box::new(stored(0)),
            Packing::Gzip => {
                let decoder = Gzip::new(BufReader::with_capacity(BUFFER_BYTES, stored(0)));
                Box::new(DamageReporter { decoder, kind: "gzip stream", name })
            }
            Packing::Zip(member) => {
                let Range { start, end } = member.stored;
                let stored =
                    BufReader::with_capacity(BUFFER_BYTES, stored(start).take(end - start));
                Box::new(DamageReporter {
                    decoder: member.unpack(stored),
                    kind: "zip archive",
                    name,
                })
            }
        }
    }

    /// Returns the contents as a file that can be read at any offset. Compressed contents are
    /// unpacked to a scratch file.
    pub fn unpack(&self, context: &Context) -> Result<Storage> {
        let file = if self.is_packed() {
            copy_to_scratch(self.read(&Silent), &self.name, context)?
        } else {
            self.file.try_clone().or_cannot("open", &self.name)?
        };
        Ok(Storage::new(file, &self.name))
    }
}

/// Copies a stream to a scratch file. Long stretches of zeros are left as holes, because much of a
/// board file may be empty.
fn copy_to_scratch(mut stream: impl Read, name: &Path, context: &Context) -> Result<File> {
    let scratch = Storage::scratch(context.scratch_dir())?;
    let mut length = 0;
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    loop {
        buffer.clear();
        stream
            .by_ref()
            .take(BUFFER_BYTES as u64)
            .read_to_end(&mut buffer)
            .or_cannot("read", name)?;
        if buffer.iter().fold(0, |any, byte| any | byte) != 0 {
            scratch.write_at(length, &buffer)?;
        }
        length += buffer.len() as u64;
        if buffer.len() < BUFFER_BYTES {
            scratch.set_length(length)?;
            return scratch.file().try_clone().or_cannot("open", scratch.path());
        }
    }
}

/// Reads an input's stored bytes. It keeps its own offset, so that several readers of one input do
/// not disturb each other.
struct StoredReader<'a> {
    source: &'a InputBytes,
    offset: u64,
    monitor: &'a dyn Monitor,
}

impl Read for StoredReader<'_> {
    /// Reads the next bytes of the input as they are stored, and reports them as progress.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.file.read_at(buffer, self.offset);
        let count = read.or_cannot("read", &self.source.name).map_err(io::Error::other)?;
        self.offset += count as u64;
        self.monitor.advance(count as u64);
        Ok(count)
    }
}
