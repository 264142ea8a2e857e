//! A model of a disk, which tells what is durable from what has only been written.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use fastrand::Rng;

use crate::files::recorder::{Event, FileOperation};

const SECTOR: usize = 512;

/// The files of a directory, by name.
pub type Image = BTreeMap<OsString, Vec<u8>>;

/// What a power loss does with each operation that was not synced.
#[derive(Clone, Copy, Debug)]
pub enum Loss {
    /// All operations survive, which is also what a mere kill leaves.
    KeepAll,
    DropAll,
    /// Only the newest operation survives, as if it had reached the disk first.
    KeepNewest,
    /// All that the leader did survives, and nothing that a member of its team did.
    DropMembers,
    TearAll,
    /// Every byte that was being written is junk.
    GarbleAll,
    /// Each operation is kept, dropped or torn at random, from this seed.
    Random(u64),
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Dropped,
    Torn,
    Garbled,
}

#[derive(Clone, Default)]
pub struct Disk {
    /// The durable contents of each file that there has ever been.
    files: Vec<Vec<u8>>,
    names: BTreeMap<OsString, usize>,
    /// The operations that have not been synced, oldest first, each with its file and the rank that
    /// did it.
    pending: Vec<(usize, u64, FileOperation)>,
    by_inode: BTreeMap<u64, usize>,
}

impl Disk {
    /// Returns a disk on which `image` is durable.
    pub fn holding(image: &Image) -> Self {
        let names = image.keys().cloned().zip(0..).collect();
        Self { files: image.values().cloned().collect(), names, ..Self::default() }
    }

    /// Writes what a process would now see into `directory`, and follows those files from now on.
    pub fn mount(&mut self, directory: &Path) {
        write_image(&self.after(Loss::KeepAll), directory);
        // The writes of a member that has ended are with the server, where any sync reaches them.
        self.pending.iter_mut().for_each(|(_, rank, _)| *rank = 0);
        let inode = |name| fs::metadata(directory.join(name)).unwrap().ino();
        self.by_inode =
            self.visible_names().into_iter().map(|(name, file)| (inode(name), file)).collect();
    }

    pub fn apply(&mut self, Event { inode, rank, operation }: &Event) {
        if let FileOperation::Open(path) = operation {
            let known = self.visible_names().get(path.file_name().unwrap()).copied();
            self.by_inode.insert(*inode, known.unwrap_or(self.files.len()));
            if known.is_some() {
                return;
            }
            self.files.push(Vec::new());
        }
        let file = self.by_inode[inode];
        let is_naming = |operation: &FileOperation| {
            matches!(
                operation,
                FileOperation::Open(_) | FileOperation::Rename { .. } | FileOperation::Remove(_)
            )
        };
        let synced: Vec<_> = match operation {
            FileOperation::Sync => self
                .pending
                .extract_if(.., |(to, by, done)| (*to, *by) == (file, *rank) && !is_naming(done))
                .collect(),
            FileOperation::SyncDirectory => {
                self.pending.extract_if(.., |(_, _, done)| is_naming(done)).collect()
            }
            FileOperation::Refresh => return,
            _ => return self.pending.push((file, *rank, operation.clone())),
        };
        for (file, _, operation) in synced {
            self.carry_out(file, &operation, Fate::Kept, &mut Rng::with_seed(0));
        }
    }

    /// Returns the files that are found after the power comes back.
    pub fn after(&self, loss: Loss) -> Image {
        let mut disk = self.clone();
        let mut random = Rng::with_seed(if let Loss::Random(seed) = loss { seed } else { 0 });
        for (age, (file, rank, operation)) in self.pending.iter().rev().enumerate().rev() {
            let fate = match loss {
                Loss::KeepNewest if age > 0 => Fate::Dropped,
                Loss::DropMembers if *rank > 0 => Fate::Dropped,
                Loss::KeepAll | Loss::KeepNewest | Loss::DropMembers => Fate::Kept,
                Loss::DropAll => Fate::Dropped,
                Loss::TearAll => Fate::Torn,
                Loss::GarbleAll => Fate::Garbled,
                Loss::Random(_) => [Fate::Kept, Fate::Dropped, Fate::Torn][random.usize(..3)],
            };
            disk.carry_out(*file, operation, fate, &mut random);
        }
        disk.names.into_iter().map(|(name, file)| (name, disk.files[file].clone())).collect()
    }

    fn visible_names(&self) -> BTreeMap<OsString, usize> {
        let mut names = self.names.clone();
        self.pending.iter().for_each(|(file, _, operation)| rename(&mut names, *file, operation));
        names
    }

    fn carry_out(&mut self, file: usize, operation: &FileOperation, fate: Fate, random: &mut Rng) {
        if fate == Fate::Dropped {
            return;
        }
        rename(&mut self.names, file, operation);
        let contents = &mut self.files[file];
        match operation {
            FileOperation::SetLength(length) => contents.resize(*length as usize, 0),
            FileOperation::Write { offset, bytes } => {
                contents.resize(contents.len().max(*offset as usize + bytes.len()), 0);
                for (old, new) in
                    contents[*offset as usize..].chunks_mut(SECTOR).zip(bytes.chunks(SECTOR))
                {
                    let sector = match fate {
                        Fate::Torn => [Fate::Kept, Fate::Dropped, Fate::Garbled][random.usize(..3)],
                        whole => whole,
                    };
                    match sector {
                        Fate::Kept => old[..new.len()].copy_from_slice(new),
                        Fate::Dropped => {}
                        _ => random.fill(&mut old[..new.len()]),
                    }
                }
            }
            _ => {}
        }
    }
}

fn rename(names: &mut BTreeMap<OsString, usize>, file: usize, operation: &FileOperation) {
    let name = |path: &Path| path.file_name().unwrap().to_owned();
    match operation {
        FileOperation::Open(path) => _ = names.insert(name(path), file),
        FileOperation::Remove(path) => _ = names.remove(&name(path)),
        FileOperation::Rename { from, to } => {
            names.remove(&name(from));
            names.insert(name(to), file);
        }
        _ => {}
    }
}

pub fn read_image(directory: &Path) -> Image {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

/// Makes `directory` hold exactly `image`.
pub fn write_image(image: &Image, directory: &Path) {
    fs::read_dir(directory)
        .unwrap()
        .for_each(|entry| fs::remove_file(entry.unwrap().path()).unwrap());
    image.iter().for_each(|(name, contents)| fs::write(directory.join(name), contents).unwrap());
}
