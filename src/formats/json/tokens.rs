//! Splits a bracketed array into brackets, separators and values, and checks that its brackets
//! match. Comments, and calls such as `array(..., dtype=uint8)` around a list, are passed over.
//! A call that may change the cells, such as `transpose(...)`, is refused.

use super::opening::{Opener, keeps_cells, value_length};
use crate::error::Result;
use crate::formats::import::{LINE_LIMIT, Scanner, is_blank, is_code_comment, is_line_end, quote};

/// The most brackets that may be open at once.
const MOST_OPEN_BRACKETS: usize = 32;

/// A piece of a bracketed array.
#[derive(Clone, Copy, PartialEq)]
pub enum ArrayToken {
    Open,
    Close,
    Comma,
    Semicolon,
    LineEnd,
    /// A value of this many bytes comes next. Unlike the other tokens, it is not yet consumed.
    Value(usize),
    FileEnd,
}

/// The brackets that are open at the place that has been reached.
#[derive(Default)]
pub struct Brackets {
    open: Vec<Opener>,
    /// The number of open brackets that are lists, and not calls.
    depth: usize,
    /// Whether a list has been seen inside another.
    is_nested: bool,
}

impl Brackets {
    /// Returns the number of lists that are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Returns the next token.
    #[inline]
    pub fn next_token(&mut self, scanner: &mut Scanner) -> Result<ArrayToken> {
        loop {
            let Some(byte) = scanner.skip_while(is_blank)? else { return Ok(ArrayToken::FileEnd) };
            let token = match byte {
                b',' => ArrayToken::Comma,
                b';' => ArrayToken::Semicolon,
                b'\n' | b'\r' => ArrayToken::LineEnd,
                b']' | b')' | b'}' => return self.close(byte, scanner),
                _ => match self.read_word(scanner)? {
                    Some(token) => return Ok(token),
                    None => continue,
                },
            };
            scanner.consume(1);
            return Ok(token);
        }
    }

    /// Reads a value or an opening bracket. Returns `None` after anything that is passed over.
    #[inline]
    fn read_word(&mut self, scanner: &mut Scanner) -> Result<Option<ArrayToken>> {
        let text = scanner.fill(LINE_LIMIT)?;
        // Most values are one digit, so that is tested first.
        if let [b'0'..=b'9', b',' | b' ' | b']', ..] = text {
            return Ok(Some(ArrayToken::Value(1)));
        }
        let text = &text[..text.len().min(LINE_LIMIT)];
        if is_code_comment(text) {
            scanner.skip_while(|byte| !is_line_end(byte))?;
            return Ok(None);
        }
        if let Some(opener) = Opener::at(text) {
            let name = &text[..opener.length - 1];
            if opener.is_call && !keeps_cells(name) {
                let name = quote(name);
                return Err(scanner.error(format_args!(
                    "the call of {name} may change the array; remove it, or save its result"
                )));
            }
            if self.open.len() == MOST_OPEN_BRACKETS {
                return Err(scanner.unexpected(format_args!(
                    "the array has more than {MOST_OPEN_BRACKETS} dimensions, expected 2"
                )));
            }
            scanner.consume(opener.length);
            self.open.push(opener);
            self.depth += usize::from(!opener.is_call);
            self.is_nested |= self.depth > 1;
            return Ok((!opener.is_call).then_some(ArrayToken::Open));
        }
        // A byte that nothing accepts, such as a form feed, is left for the reader to refuse.
        let length = value_length(text).max(1);
        // MATLAB continues a row after `...`. In nested lists it stands for what NumPy left out.
        if !self.is_nested && text[..length].ends_with(b"...") && ends_line(&text[length..]) {
            if length > "...".len() {
                return Ok(Some(ArrayToken::Value(length - "...".len())));
            }
            scanner.skip_line()?;
            return Ok(None);
        }
        Ok(Some(ArrayToken::Value(length)))
    }

    /// Consumes `closer`, which comes next, and the rest of any calls around the list that it ends.
    fn close(&mut self, closer: u8, scanner: &mut Scanner) -> Result<ArrayToken> {
        if self.open.pop_if(|opener| opener.closer == closer && !opener.is_call).is_none() {
            return Err(scanner.unexpected("it does not match the bracket that is open"));
        }
        scanner.consume(1);
        self.depth -= 1;
        while self.open.pop_if(|opener| opener.is_call).is_some() {
            skip_other_arguments(scanner)?;
        }
        Ok(ArrayToken::Close)
    }
}

/// Returns whether `text` has at most a comment before its line ends.
fn ends_line(text: &[u8]) -> bool {
    let blanks = text.iter().take_while(|&&byte| is_blank(byte)).count();
    text.get(blanks).copied().is_none_or(is_line_end) || is_code_comment(&text[blanks..])
}

/// Moves from the end of a call's first argument past its `)`.
fn skip_other_arguments(scanner: &mut Scanner) -> Result<()> {
    const EXPECTED: &str = "expected the ) that ends the call";
    if !matches!(scanner.skip_while(|byte| byte.is_ascii_whitespace())?, Some(b',' | b')')) {
        return Err(scanner.unexpected(EXPECTED));
    }
    let mut depth = 1_u64;
    while depth > 0 {
        match scanner.skip_while(|byte| !b"()[".contains(&byte))? {
            Some(b'(') => depth += 1,
            Some(b')') => depth -= 1,
            _ => return Err(scanner.unexpected(EXPECTED)),
        }
        scanner.consume(1);
    }
    Ok(())
}
