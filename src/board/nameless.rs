//! Reading a board that has no name to open and lock, because it came down a pipe or gzipped.

use std::sync::Arc;

use super::changes::ChangeList;
use super::table::Table;
use super::{BoardFile, read_header, slot};
use crate::context::Monitor;
use crate::error::Result;
use crate::files::Storage;

impl BoardFile {
    /// Opens, for reading only, a board that nothing else is writing.
    pub fn open_nameless(storage: Storage, monitor: &dyn Monitor) -> Result<Self> {
        let storage = Arc::new(storage);
        let (header, layout) = read_header(&storage)?;
        let choice = slot::choose(&storage, &header, &layout)?;
        choice.warn_of_damage(storage.path(), monitor);
        let table = Table::open(storage.clone(), layout, choice.slot.directory)?;
        let changes = ChangeList::new(storage.clone(), layout);
        Ok(Self { staged: None, storage, header, layout, slot: choice.slot, table, changes })
    }
}
