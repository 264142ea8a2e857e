//! Reading one commit of a board.
//!
//! | File | Holds |
//! |---|---|
//! | `open` | Finding a file's last commit, and the pin that protects it |
//! | `snapshot` | `Snapshot`, which looks up and reads the blocks of one commit |
//! | `drawn` | Cells that a scratch board holds in a compact form, in place of blocks |
//! | `rows` | Reading an area row by row, as exports do |
//! | `span` | A stretch of one row of cells |
//! | `window` | Reading rectangles into bitmaps |
//! | `parts` | Sharing out the live blocks of an area among threads |
//! | `mapping` | One memory mapping for several blocks |
//! | `area` | Checking a rectangle that a user asks for |
//! | `fingerprint` | A number that identifies a job's input |
//! | `usage` | Finding which pages are in use |
//! | `unfinished` | The blocks that an interrupted pass has written |
//! | `verify` | Checking a whole board for damage |

pub mod area;
pub mod drawn;
pub mod fingerprint;
pub mod mapping;
pub mod open;
pub mod parts;
pub mod rows;
pub mod snapshot;
pub mod span;
pub mod unfinished;
pub mod usage;
pub mod verify;
pub mod window;
