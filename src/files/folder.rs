//! Making the folders that an output's name calls for.

use std::fs::{self, File};
use std::path::Path;

use super::sys;
use crate::error::{IoContext, Result};

/// Lists the folders of `path` that do not exist, from the innermost outwards.
pub fn missing_folders(path: &Path) -> impl Iterator<Item = &Path> {
    let is_missing = |folder: &&Path| *folder != "" && matches!(folder.try_exists(), Ok(false));
    path.ancestors().skip(1).take_while(is_missing)
}

/// Makes the missing folders of `path`, and syncs them so that they outlast a power loss as the
/// file in them will.
pub fn make_folders(path: &Path) -> Result<()> {
    let missing: Vec<&Path> = missing_folders(path).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir_all(folder).or_cannot("make the folder", folder)?;
        // Some file systems cannot sync a directory, and some directories cannot be read.
        let _ = File::open(folder.join("..")).and_then(|parent| sys::sync_all(&parent));
    }
    Ok(())
}
