//! Fuzzes the viewer's handling of requests. No request may cause a server error.
//!
//! The first line of the input is the `Host` header. The rest is the part of the path that follows
//! the viewer's secret token.

#![no_main]

use std::sync::LazyLock;

use lifeband::Input;
use lifeband::fuzzing::FuzzedViewer;
use lifeband_fuzz::{OPTIONS, file_with};

/// A viewer of a board that is as large as a board can be: it has a glider at the origin, and one
/// cell in a far corner.
static VIEWER: LazyLock<FuzzedViewer> = LazyLock::new(|| {
    let pattern =
        b"#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n-1152921504606846976 1152921504606846975\n";
    FuzzedViewer::new(&Input::open(file_with(pattern), &OPTIONS).unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (host, path) = text.split_once('\n').unwrap_or(("localhost", text));
    assert!(VIEWER.status(host, path) < 500);
});
