//! The values of `--input-format` and `--output-format`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use lifeband::Format;

/// Returns the parser of a format's name. Unlike `FromStr` alone, it lists the names for help and
/// completion.
pub fn parser() -> impl TypedValueParser<Value = Format> {
    let values = Format::all().map(|format| {
        let names = format.names();
        PossibleValue::new(names[0]).aliases(&names[1..]).help(format.summary())
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Format>())
}
