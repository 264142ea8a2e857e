//! A window that slides over an input's bytes, with gzip, byte order marks and UTF-16 undone.
//!
//! Text is handled as bytes, because comments come in any encoding. LF, CRLF and a lone CR all end
//! a line, and no line has to fit in memory.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::Source;
use crate::context::{Monitor, Silent};
use crate::error::{Error, IoContext, Result};

/// How much of a line can be looked at in one piece. Lines of cells are streamed, and have no limit.
pub const LINE_LIMIT: usize = 4096;
const WINDOW_BYTES: usize = 1 << 17;

/// One reading of an input, from its start.
pub struct Scanner<'a> {
    source: &'a Source,
    stream: Box<dyn Read + 'a>,
    window: Box<[u8]>,
    /// The unread bytes of the window.
    start: usize,
    end: usize,
    /// How many bytes came before the window.
    passed: u64,
    at_end: bool,
}

impl<'a> Scanner<'a> {
    /// Starts to read `source`, and reports progress to `monitor`. A byte order mark is dropped, and
    /// UTF-16 that has one becomes UTF-8. All other bytes, such as a binary file's, pass unchanged.
    pub fn new(source: &'a Source, monitor: &'a dyn Monitor) -> Self {
        let stream = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source.read(monitor));
        let window = vec![0; WINDOW_BYTES].into();
        Self {
            source,
            stream: Box::new(stream),
            window,
            start: 0,
            end: 0,
            passed: 0,
            at_end: false,
        }
    }

    /// Another reading of the same input, for looking ahead.
    pub fn restarted(&self) -> Self {
        Self::new(self.source, &Silent)
    }

    /// The size of the input as it is stored.
    pub fn stored_bytes(&self) -> u64 {
        self.source.length()
    }

    /// The number of unread bytes, where that is known without reading them.
    pub fn remaining(&self) -> Option<u64> {
        let length = self.source.content_length()?;
        Some(length.saturating_sub(self.offset()))
    }

    /// The name for messages.
    pub fn name(&self) -> &'a Path {
        self.source.name()
    }

    pub fn is_in_archive(&self) -> bool {
        self.source.is_in_archive()
    }

    /// Returns whether the input was decoded as text, so that this scanner does not show its true
    /// bytes. Decoding always changes the first byte, because it drops the byte order mark.
    pub fn is_decoded(&self) -> Result<bool> {
        let mut first = Vec::new();
        self.source.read(&Silent).take(1).read_to_end(&mut first).or_cannot("read", self.name())?;
        Ok(first.first().copied() != self.restarted().peek()?)
    }

    /// The number of bytes that have been consumed.
    pub fn offset(&self) -> u64 {
        self.passed + self.start as u64
    }

    /// The unread bytes in the window: at least `count`, unless the input ends first.
    #[inline]
    pub fn fill(&mut self, count: usize) -> Result<&[u8]> {
        if self.end - self.start < count && !self.at_end {
            self.slide(count)?;
        }
        Ok(&self.window[self.start..self.end])
    }

    #[cold]
    fn slide(&mut self, count: usize) -> Result<()> {
        debug_assert!(count <= WINDOW_BYTES);
        self.window.copy_within(self.start..self.end, 0);
        (self.passed, self.start, self.end) = (self.offset(), 0, self.end - self.start);
        while self.end < count && !self.at_end {
            let read = self.stream.read(&mut self.window[self.end..]);
            let read = read.or_cannot("read", self.source.name())?;
            (self.end, self.at_end) = (self.end + read, read == 0);
        }
        Ok(())
    }

    /// Moves past `count` bytes that have been looked at.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        debug_assert!(count <= self.end - self.start);
        self.start += count;
    }

    /// Moves past `count` bytes, or to the end if that comes first.
    pub fn skip(&mut self, mut count: u64) -> Result<()> {
        while count > 0 && self.peek()?.is_some() {
            let piece = count.min((self.end - self.start) as u64);
            self.consume(piece as usize);
            count -= piece;
        }
        Ok(())
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.fill(1)?.first().copied())
    }

    /// Moves past `bytes`, if they come next.
    #[inline]
    pub fn eat(&mut self, bytes: &[u8]) -> Result<bool> {
        let found = self.fill(bytes.len())?.starts_with(bytes);
        self.consume(if found { bytes.len() } else { 0 });
        Ok(found)
    }

    /// Moves past the bytes that pass `test`, and shows the first that does not.
    #[inline]
    pub fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        while let Some(byte) = self.peek()? {
            if !test(byte) {
                return Ok(Some(byte));
            }
            self.consume(1);
        }
        Ok(None)
    }

    /// Shows the bytes that pass `test`, up to [`LINE_LIMIT`] of them.
    #[inline]
    pub fn peek_while(&mut self, test: impl Fn(u8) -> bool) -> Result<&[u8]> {
        let bytes = self.fill(LINE_LIMIT)?;
        let length = bytes.iter().take(LINE_LIMIT).take_while(|&&byte| test(byte)).count();
        Ok(&bytes[..length])
    }

    /// Shows the rest of the line, up to [`LINE_LIMIT`] bytes of it.
    #[inline]
    pub fn peek_line(&mut self) -> Result<&[u8]> {
        self.peek_while(|byte| !is_line_end(byte))
    }

    /// Moves to the next visible character, and shows its line from there. `None` is the end.
    pub fn next_text(&mut self) -> Result<Option<Vec<u8>>> {
        match self.skip_while(|byte| byte.is_ascii_whitespace())? {
            Some(_) => Ok(Some(self.peek_line()?.trim_ascii_end().to_vec())),
            None => Ok(None),
        }
    }

    /// Skips the lines that start with `comment_mark`, and then works like
    /// [`next_text`](Self::next_text).
    pub fn next_text_after_comments(&mut self, comment_mark: u8) -> Result<Option<Vec<u8>>> {
        while let Some(line) = self.next_text()? {
            if line.first() != Some(&comment_mark) {
                return Ok(Some(line));
            }
            self.skip_line()?;
        }
        Ok(None)
    }

    /// Moves to the start of the next line.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_while(|byte| !is_line_end(byte))?;
        self.eat(b"\r")?;
        self.eat(b"\n").map(drop)
    }

    /// Reads what is left of a packed input, because its checksum comes last.
    pub fn finish(mut self) -> Result<()> {
        if self.source.is_packed() {
            io::copy(&mut self.stream, &mut io::sink()).or_cannot("read", self.source.name())?;
        }
        Ok(())
    }

    /// An error about the file as a whole.
    pub fn file_error(&self, cause: impl Display) -> Error {
        Error::data(self.source.name(), cause)
    }

    /// An error about the current line.
    pub fn error(&self, cause: impl Display) -> Error {
        match self.locate() {
            Ok((line, _)) => self.file_error(format_args!("line {line}: {cause}")),
            Err(error) => error,
        }
    }

    /// An error about the next character, which is not one of those that `expected` describes.
    pub fn unexpected(&mut self, expected: impl Display) -> Error {
        let found = match self.fill(4).map(|bytes| bytes.utf8_chunks().next()) {
            Ok(None) => return self.error(format_args!("the file ends too soon: {expected}")),
            Ok(Some(chunk)) => match chunk.valid().chars().next() {
                Some(character) => format!("{character:?}"),
                None => format!("byte 0x{:02X}", chunk.invalid()[0]),
            },
            Err(error) => return error,
        };
        match self.locate() {
            Ok((line, character)) => self.file_error(format_args!(
                "line {line}, character {character}: unexpected {found}: {expected}"
            )),
            Err(error) => error,
        }
    }

    /// The current line and character, from 1. Reading the input again to find them spares every
    /// inner loop from counting.
    fn locate(&self) -> Result<(u64, u64)> {
        let (mut again, mut line, mut character, mut previous) = (self.restarted(), 1, 1, 0);
        loop {
            let left = self.offset().saturating_sub(again.offset());
            let bytes = again.fill(1)?;
            let count = left.min(bytes.len() as u64) as usize;
            if count == 0 {
                return Ok((line, character));
            }
            for &byte in &bytes[..count] {
                line += u64::from(byte == b'\r' || byte == b'\n' && previous != b'\r');
                character = if is_line_end(byte) { 1 } else { character + 1 };
                previous = byte;
            }
            again.consume(count);
        }
    }
}

pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether `byte` is white space within a line.
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// What follows `prefix`, whatever the case of its letters.
pub fn strip_prefix<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

/// Reads a number, which may have white space around it.
pub fn parse<T: FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

/// Text from a file, made fit for a message: short, in quotes, and free of control codes.
pub fn quote(text: &[u8]) -> String {
    const MOST: usize = 40;
    let ellipsis = if text.len() > MOST { "..." } else { "" };
    format!("{:?}{ellipsis}", String::from_utf8_lossy(&text[..text.len().min(MOST)]))
}
