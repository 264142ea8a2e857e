//! Keeps file names, which may hold any bytes, from steering a terminal or forging a line.

use std::ffi::OsStr;
use std::fmt::Display;

/// Returns `text` as one line, with its control codes spelled out.
pub fn printable(text: impl Display) -> String {
    let mut line = String::new();
    for character in text.to_string().chars() {
        if is_hidden(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// Quotes `word` so that a shell reads it back as the same bytes, and [`printable`] leaves it
/// alone.
pub fn shell_word(word: &OsStr) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=:,+".contains(letter);
    match word.to_str().filter(|word| !word.contains(is_hidden)) {
        Some(word) if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
        Some(word) => format!("'{}'", word.replace('\'', r"'\''")),
        None => {
            // Three octal digits cannot swallow the next character, as hex does in some shells.
            let spell = |&byte: &u8| match char::from(byte) {
                letter if letter.is_ascii() && is_plain(letter) => letter.to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("$'{}'", word.as_encoded_bytes().iter().map(spell).collect::<String>())
        }
    }
}

/// Returns whether a character is a control code, or one of Unicode's own ways to break a line or
/// reverse its direction.
fn is_hidden(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
