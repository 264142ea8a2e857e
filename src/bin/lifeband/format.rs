//! The values of `--input-format` and `--output-format`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use lifeband::Format;

/// Returns the parser of an input's format. Unlike `FromStr` alone, it lists the names for help and
/// completion.
pub fn input_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::all().map(value_of)).try_map(|name| name.parse::<Format>())
}

/// Returns the parser of an output's format. It lists only the formats that can be written, but
/// accepts the others too, so that the library can say why it refuses them.
pub fn output_parser() -> impl TypedValueParser<Value = Format> {
    let values = Format::all().map(|format| value_of(format).hide(format.is_read_only()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Format>())
}

/// Describes `format` to clap, with its names and its line of help.
fn value_of(format: Format) -> PossibleValue {
    let names = format.names();
    PossibleValue::new(names[0]).aliases(&names[1..]).help(format.summary())
}
