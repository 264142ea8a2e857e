//! Giving a new file the owner, mode and access control list (ACL) of the one that it stands in
//! for.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use super::sys;

/// The mode with which to create a file that will replace another. Whoever opens a file keeps that
/// access, so the file must be closed to others until it has the permissions of the old one.
pub const OWNER_ONLY: u32 = 0o600;

/// Gives `new` the owner, group, mode and ACL of the file at `old`, as far as this user may.
pub fn copy_permissions(old: &Path, new: &File) -> io::Result<()> {
    let wanted = fs::metadata(old)?;
    // Only root may give a file away, but anyone may keep a group that they belong to.
    let _ = fchown(new, None, Some(wanted.gid()));
    let _ = fchown(new, Some(wanted.uid()), None);
    // The ACL is copied before the mode. Under an ACL, the mode's group bits are a limit on the
    // ACL's entries. If the mode were set first, those bits would for a moment be the rights of the
    // file's group.
    sys::copy_acl(old, new)?;
    // Setting a mode may rewrite an NFSv4 ACL, and some file systems have only one mode.
    if new.metadata()?.permissions() != wanted.permissions() {
        new.set_permissions(wanted.permissions())?;
    }
    Ok(())
}
