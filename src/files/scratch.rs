//! Choosing the folder for a job's nameless temporary files.
//!
//! Scratch files can be as large as a board. The system's temporary folder is often memory, which a
//! scheduler counts against the job, so by default they go to the disk of the job's own files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::name::{follow_links, resolve_stdin};
use super::{OutputFile, sys};
use crate::error::{Cause, IoContext, Result};

/// A disk with less free space than this counts as full.
const LEAST_FREE_BYTES: u64 = 64 << 20;

/// Where a job's scratch files go. The choice is made anew for each file, because a board may
/// outlive the folder that it was read from.
#[derive(Clone, Debug, Default)]
pub struct ScratchDir {
    /// The folder that the user chose, which is used even if it is in memory or nearly full.
    chosen: Option<PathBuf>,
    /// The job's output, whose folder is tried first.
    output: Option<PathBuf>,
    /// The job's input, whose folder is tried second.
    input: Option<PathBuf>,
    /// The total bytes by which the scratch files have grown. Clones share this count.
    grown: Arc<AtomicU64>,
}

impl ScratchDir {
    /// Puts every scratch file in `folder`, even if that is in memory or nearly full.
    pub fn at(folder: PathBuf) -> Self {
        Self { chosen: Some(folder), ..Self::default() }
    }

    /// Returns a choice that puts every scratch file in the folder of `file`. Returns `None` for a
    /// pipe or a device, which has no folder.
    pub fn holding(file: &Path) -> Option<Self> {
        folder_of(&std::path::absolute(file).ok()?).map(Self::at)
    }

    /// Returns a copy of this choice that first tries the folder of the output at `path`. For `-`,
    /// that is the folder of any file that standard output is redirected to.
    pub fn beside_output(&self, path: &Path) -> Self {
        let path = if OutputFile::is_stdout(path) { Path::new("/dev/stdout") } else { path };
        Self { output: std::path::absolute(path).ok(), ..self.clone() }
    }

    /// Returns a copy of this choice that falls back on the folder of the input at `path`, if the
    /// output's folder cannot take scratch files.
    pub fn beside_input(&self, path: &Path) -> Self {
        Self { input: std::path::absolute(resolve_stdin(path)).ok(), ..self.clone() }
    }

    /// Creates a file that vanishes however the process ends, and says which folder it is in.
    pub fn create_file(&self) -> Result<(File, PathBuf)> {
        if let Some(folder) = &self.chosen {
            return create_in(folder.clone());
        }
        let mut last_resort = None;
        for folder in self.candidates() {
            let Ok((file, folder)) = create_in(folder) else { continue };
            let is_full = sys::free_space(&file).is_some_and(|free| free < LEAST_FREE_BYTES);
            if is_full {
                continue;
            }
            if !sys::is_in_memory(&file) {
                return Ok((file, folder));
            }
            last_resort.get_or_insert((file, folder));
        }
        match last_resort {
            Some(in_memory) => Ok(in_memory),
            None => create_in(std::env::temp_dir()),
        }
    }

    /// Returns the total size that all the scratch files so far have reached, whether or not they
    /// still exist.
    pub fn bytes_used(&self) -> u64 {
        self.grown.load(Relaxed)
    }

    /// Adds `bytes` to the total size that the job's scratch files have reached.
    pub(super) fn note_growth(&self, bytes: u64) {
        self.grown.fetch_add(bytes, Relaxed);
    }

    /// Lists the folders to try, from the best to the worst.
    fn candidates(&self) -> Vec<PathBuf> {
        let own_files = self.output.iter().chain(&self.input);
        let mut folders: Vec<PathBuf> = own_files.filter_map(|file| folder_of(file)).collect();
        folders.extend([std::env::temp_dir(), "/var/tmp".into(), ".".into()]);
        folders
    }
}

/// Returns the folder that holds a file, or will hold it. A pipe or a device has none.
fn folder_of(path: &Path) -> Option<PathBuf> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return None;
    }
    Some(follow_links(path).ok()?.parent()?.to_owned())
}

/// Creates a nameless file in `folder`, and returns both.
fn create_in(folder: PathBuf) -> Result<(File, PathBuf)> {
    let file = tempfile::tempfile_in(&folder)
        .or_cannot("create a scratch file", &folder)
        .map_err(|error| error.because(Cause::ScratchDirectory))?;
    Ok((file, folder))
}
