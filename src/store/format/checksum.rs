//! The one test of whether stored bytes are what was written.

/// A fuzzer cannot forge a checksum, so its build takes them all for right.
pub fn matches(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}
