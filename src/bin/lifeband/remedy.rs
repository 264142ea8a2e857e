//! The flag or command that helps against each cause of failure. The library names none, since its
//! other users have no flags.

use lifeband::Cause;

/// Returns the words that follow an error's own message, if a flag or a command can help. The same
/// words serve every command, so a flag that only some commands have is named with them.
pub fn for_cause(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::WouldReplace => "--force replaces it",
        Cause::OtherChance => {
            "`lifeband step` goes on with that --noise, --synchrony and --seed, and --force \
             with any"
        }
        Cause::MemoryBudget => "--memory sets the budget",
        Cause::OutOfMemory => "lower --memory",
        Cause::ScratchDirectory => "--scratch-dir chooses another place",
        Cause::DoesNotFit => {
            "`lifeband convert` makes room with a larger --size, or crops with --rect"
        }
        Cause::NeedsSize => "`lifeband convert` can give one with --size",
        Cause::NeedsInputSize => "give it with --size WxH",
        Cause::ChangeInPlace => "use -o, or `lifeband convert`",
        Cause::TooLarge => "`lifeband convert --rect` takes a part of it",
        Cause::GridTooLargeForGolly => "use a .board, or `lifeband convert --edge grow`",
        Cause::UnknownOutputFormat => "--output-format also chooses it",
        Cause::StatesInImage => "`lifeband render` draws a picture that shades the states",
        Cause::BinaryToTerminal => "name a file, redirect it, or use --output-format rle",
        Cause::TooManyFrames => "--snapshot-every sets that",
        Cause::NothingToDraw => {
            "--width, --two-bit and --fit are for --animate and snapshots to .png"
        }
        Cause::ClusterNeedsFile => "with --mpi, step a board in place, or give -o OUT.board",
        Cause::NoMpi => {
            "for --mpi, install Open MPI's headers and libclang, then run \
             `cargo install --locked --path . --features mpi` in lifeband's source"
        }
        Cause::UnknownInputFormat => {
            "if it is one of those, --input-format says which; a file with no header needs \
             --input-format bits or bytes, and --size"
        }
        Cause::PictureAsInput => {
            "`lifeband convert` writes a PNG with a pixel for each cell, and snapshots can be .pbm \
             or .rle"
        }
        Cause::UnclearColour => "say which cells live with --alive black or --alive white",
        Cause::StackAsBoard => {
            "only `lifeband step` takes a stack; for other commands, save one board of it with \
             NumPy"
        }
        Cause::StateBeyondRule => {
            "convert and step take another rule with --rule; for other commands, first convert to \
             a board whose rule has enough states"
        }
        Cause::EdgeUnsuitable => "--edge dead suits every rule and size",
        Cause::UnclearArray => "--array chooses one",
        Cause::UnclearRule => "in convert, step and settle, --rule gives the rule for its cells",
        Cause::B0UnlikeGolly => {
            "`lifeband convert` makes the two alike: --edge torus gives the true cells, and --edge \
             grow those that differ from the background"
        }
        Cause::NotABoard => "if it is in another format, `lifeband convert` makes a board of it",
        Cause::DamagedBlock => {
            "`lifeband verify` lists all damage, and `lifeband salvage` copies the rest"
        }
        Cause::DamagedBoard => "`lifeband salvage` copies the rest",
        Cause::FormatLimit => "`lifeband salvage` copies it",
        _ => return None,
    })
}
