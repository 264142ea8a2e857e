//! The one test of whether stored bytes are what was written.

/// Returns whether `bytes` have this CRC-32. A fuzzer cannot forge a checksum, so in its build
/// every checksum matches.
pub fn matches(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}
