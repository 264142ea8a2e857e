//! Writes a JSON object whose last member is a list that may be very long.
//!
//! As `serde_json` values, the items of such a list could outgrow the memory budget. So they are
//! written one at a time.

use std::io::{self, Write};

use serde_json::Value;

/// Writes one line: `object`, which must not be empty, with a list of `items` added under `key`.
pub fn write(
    output: &mut dyn Write,
    object: &Value,
    key: &str,
    items: impl Iterator<Item = Value>,
) -> io::Result<()> {
    write_with(output, object, key, |output| {
        for (index, item) in items.enumerate() {
            let separator = if index == 0 { "" } else { "," };
            write!(output, "{separator}{item}")?;
        }
        Ok(())
    })
}

/// Works like [`write()`], but `write_items` writes the items and the commas between them.
pub fn write_with(
    output: &mut dyn Write,
    object: &Value,
    key: &str,
    write_items: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let text = object.to_string();
    let unclosed = text.strip_suffix('}').expect("a JSON object ends in a brace");
    write!(output, r#"{unclosed},"{key}":["#)?;
    write_items(output)?;
    writeln!(output, "]}}")
}
