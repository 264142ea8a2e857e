//! The bytes of an input. They can be read from the start as often as need be, until the last
//! reading of a pipe begins.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Read, Seek};
use std::ops::Range;
use std::os::fd::AsFd;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::archive::ZipMember;
use super::pipe::{Pipe, copy_stream};
use super::unpack::{DamageReporter, Gzip, Zstd};
use crate::context::{Context, Monitor, Silent};
use crate::error::{Error, IoContext, Result};
use crate::files::Storage;
use crate::formats::Compression;
use crate::store;

/// How many bytes are decompressed at a time.
const BUFFER_BYTES: usize = 1 << 16;
/// The number of letters that messages show of a text that stands in for a file.
const MOST_NAME_LETTERS: usize = 64;

/// An input's bytes, and the way to unpack them.
pub struct InputBytes {
    /// What messages call the input.
    name: PathBuf,
    stored: StoredBytes,
    /// Whether `name` leads to the file that holds the stored bytes.
    is_named: bool,
    packing: Packing,
    /// Whether the caller has promised to read the cells only once more.
    is_read_once: bool,
}

/// Where an input's bytes are, as they are stored.
enum StoredBytes {
    /// A regular file, which is the input itself or a whole copy of it.
    File {
        file: File,
        length: u64,
    },
    Pipe(Box<Pipe>),
}

/// Whether the input's contents are compressed in the file, and how.
enum Packing {
    Plain,
    Gzip,
    Zstd { largest_window: u64 },
    Zip(ZipMember),
}

impl StoredBytes {
    /// Takes over a regular file, which messages call `name`.
    fn of_file(file: File, name: &Path) -> Result<Self> {
        let length = file.metadata().or_cannot("examine", name)?.len();
        Ok(Self::File { file, length })
    }

    /// Returns a regular file with all the bytes, for which a pipe is read to its end.
    fn into_file(self) -> Result<File> {
        match self {
            Self::File { file, .. } => Ok(file),
            Self::Pipe(pipe) => pipe.into_copy(),
        }
    }
}

impl InputBytes {
    /// Opens `path`, or standard input for `-`. A pipe is copied to a scratch file.
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        Self::open_lazily(path, context)?.into_file()
    }

    /// Works like [`open`](Self::open), but copies a pipe only as far as it is read.
    pub fn open_lazily(path: &Path, context: &Context) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { Path::new("standard input") } else { path };
        let stdin = || io::stdin().as_fd().try_clone_to_owned().map(File::from);
        let mut file = if is_stdin { stdin() } else { File::open(path) }.or_cannot("open", name)?;
        let kind = file.metadata().or_cannot("examine", name)?.file_type();
        let can_be_reread = kind.is_file() && file.stream_position().is_ok_and(|at| at == 0);
        let stored = if can_be_reread {
            StoredBytes::of_file(file, name)?
        } else {
            // A device such as /dev/zero never ends, and its start shows that it is no pattern.
            let is_endless = kind.is_char_device() && !file.is_terminal();
            let limit = if is_endless { BUFFER_BYTES as u64 } else { u64::MAX };
            StoredBytes::Pipe(Box::new(Pipe::new(file.take(limit), name, context)?))
        };
        let plain = Self::plain(name.into(), stored);
        let packing = match Compression::of_content(&plain.start(Compression::MAGIC_BYTES)?) {
            None => Packing::Plain,
            Some(Compression::Gzip) => Packing::Gzip,
            Some(zstd) => Packing::Zstd { largest_window: zstd.memory_to_read(context) },
        };
        Ok(Self { is_named: can_be_reread && !is_stdin, packing, ..plain })
    }

    /// Makes an input of text that was given in place of a file's name, such as an apgcode.
    /// Messages call it by its first letters.
    pub fn of_text(text: &str, context: &Context) -> Result<Self> {
        let name = PathBuf::from(match text.char_indices().nth(MOST_NAME_LETTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text.to_owned(),
        });
        let scratch = Storage::scratch(context.scratch_dir())?;
        let file = copy_stream(text.as_bytes(), &name, &scratch, 0)?;
        Ok(Self::plain(name, StoredBytes::File { file, length: text.len() as u64 }))
    }

    /// Makes an input whose `stored` bytes are not packed, and cannot be opened by its `name`.
    fn plain(name: PathBuf, stored: StoredBytes) -> Self {
        Self { name, stored, is_named: false, packing: Packing::Plain, is_read_once: false }
    }

    /// Copies the rest of a pipe to its scratch file, so that the input's length is known.
    pub fn into_file(self) -> Result<Self> {
        let stored = StoredBytes::of_file(self.stored.into_file()?, &self.name)?;
        Ok(Self { stored, ..self })
    }

    /// Narrows a `.npz` to the array that is called `wanted`, or else to its only array.
    pub fn into_array(self, wanted: Option<&str>) -> Result<Self> {
        if self.is_packed() {
            return Err(Error::data(&self.name, "it is a compressed zip archive; unpack it once"));
        }
        let file = self.stored.into_file()?;
        let length = file.metadata().or_cannot("examine", &self.name)?.len();
        let packing = Packing::Zip(ZipMember::of_npz(&file, length, &self.name, wanted)?);
        Ok(Self { stored: StoredBytes::File { file, length }, packing, ..self })
    }

    /// Corrects the guess that a file with no header is compressed, since one soup in 65,536 starts
    /// with gzip's two bytes. The guess was wrong if the file's start cannot be decompressed, and
    /// the file has just the `length` that its cells take.
    pub fn undo_false_compression(self, length: u128) -> Result<Self> {
        if !self.is_packed() || self.start(BUFFER_BYTES).is_ok() {
            return Ok(self);
        }
        let whole = self.into_file()?;
        if whole.length().map(u128::from) == Some(length) {
            return Ok(Self { packing: Packing::Plain, ..whole });
        }
        Ok(whole)
    }

    /// Returns the first `count` bytes of the contents, or all of them if there are fewer.
    pub fn start(&self, count: usize) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        let mut contents = self.read(&Silent).take(count as u64);
        contents.read_to_end(&mut start).or_cannot("read", &self.name)?;
        Ok(start)
    }

    /// Promises that the cells will be read only once more.
    pub fn read_once(&mut self) {
        self.is_read_once = true;
    }

    /// Keeps no more of a pipe's bytes, if its cells are [read only once](Self::read_once). The
    /// reader that has begun on them must be the only one to go on.
    pub fn stop_copying(&self) {
        if let StoredBytes::Pipe(pipe) = &self.stored
            && self.is_read_once
        {
            pipe.stop_copying();
        }
    }

    /// Returns what messages call the input.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Returns the length of the file as it is stored, in bytes. A pipe has none until it has been
    /// [copied](Self::into_file).
    pub fn length(&self) -> Option<u64> {
        match self.stored {
            StoredBytes::File { length, .. } => Some(length),
            StoredBytes::Pipe(_) => None,
        }
    }

    /// Returns the length of the unpacked contents, if that is known without reading them.
    pub fn content_length(&self) -> Option<u64> {
        match &self.packing {
            Packing::Plain => self.length(),
            Packing::Gzip | Packing::Zstd { .. } => None,
            Packing::Zip(member) => Some(member.length),
        }
    }

    /// Returns whether the input is a pipe that has not been [copied](Self::into_file) whole.
    pub fn is_pipe(&self) -> bool {
        matches!(self.stored, StoredBytes::Pipe(_))
    }

    /// Returns the compression that wraps the whole input, if there is one.
    pub fn compression(&self) -> Option<Compression> {
        match self.packing {
            Packing::Gzip => Some(Compression::Gzip),
            Packing::Zstd { .. } => Some(Compression::Zstd),
            Packing::Plain | Packing::Zip(_) => None,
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
        let StoredBytes::File { file, .. } = &self.stored else { return false };
        let identity = |found: io::Result<fs::Metadata>| {
            found.ok().map(|metadata| (metadata.dev(), metadata.ino()))
        };
        let of_path = identity(fs::metadata(path));
        of_path.is_some() && of_path == identity(file.metadata())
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
            Packing::Zstd { largest_window } => {
                let stored = BufReader::with_capacity(BUFFER_BYTES, stored(0));
                let decoder = Zstd::new(stored, *largest_window, name);
                Box::new(DamageReporter { decoder, kind: "zstd stream", name })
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
        let file = match (&self.stored, &self.packing) {
            (StoredBytes::File { file, .. }, Packing::Plain) => {
                file.try_clone().or_cannot("open", &self.name)?
            }
            _ => {
                let scratch = Storage::scratch(context.scratch_dir())?;
                copy_stream(self.read(&Silent), &self.name, &scratch, 0)?
            }
        };
        Ok(Storage::new(file, &self.name))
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
        let read = match &self.source.stored {
            StoredBytes::File { file, .. } => {
                file.read_at(buffer, self.offset).or_cannot("read", &self.source.name)
            }
            StoredBytes::Pipe(pipe) => pipe.read_at(buffer, self.offset),
        };
        let count = read.map_err(io::Error::other)?;
        self.offset += count as u64;
        self.monitor.advance(count as u64);
        Ok(count)
    }
}
