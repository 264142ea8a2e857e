//! [`KindList`], the counts of kinds of object in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::names::common_name;
use super::totals::ObjectCount;
use crate::rule::RuleTable;

/// The most kinds of object that are listed, which bounds memory under any rule.
pub const MOST_KINDS: usize = 20_000;
/// The most bytes that the codes of the listed kinds may take together.
pub const MOST_CODE_BYTES: usize = 2 << 20;

/// How many objects there are of each kind, with a note of type `N` about the kind. A list that
/// overflows drops its longest codes. Keeping the shortest, unlike the commonest, gives one result
/// in any order of arrival.
#[derive(Default, Serialize, Deserialize)]
pub struct KindList<N> {
    /// The count and the note of each listed kind. The key is the length of its code and then the
    /// code, so that short codes come first.
    kinds: BTreeMap<(usize, String), (u64, N)>,
    /// The total length of the codes in `kinds`.
    code_bytes: usize,
    /// The least key that there was no room for. No key from this one on is listed again.
    first_dropped: Option<(usize, String)>,
    /// The number of objects whose kinds are not listed.
    pub unlisted: u64,
}

impl<N: Default> KindList<N> {
    /// Adds `count` objects with this apgcode. If their kind is listed, `update` gets its note.
    pub fn add(&mut self, code: String, count: u64, update: impl FnOnce(&mut N)) {
        let Self { kinds, code_bytes, first_dropped, unlisted } = self;
        let key = (code.len(), code);
        if first_dropped.as_ref().is_some_and(|dropped| key >= *dropped) {
            *unlisted += count;
            return;
        }
        let (total, note) = kinds.entry(key).or_insert_with_key(|(length, _)| {
            *code_bytes += length;
            Default::default()
        });
        *total += count;
        update(note);
        while (kinds.len() > MOST_KINDS || *code_bytes > MOST_CODE_BYTES)
            && let Some((key, (count, _))) = kinds.pop_last()
        {
            *code_bytes -= key.0;
            *unlisted += count;
            *first_dropped = Some(key);
        }
    }

    /// Returns the listed kinds with their notes, the most frequent first, and with the common
    /// names that they have under `rule`.
    pub fn into_sorted(self, rule: RuleTable) -> Vec<(ObjectCount, N)> {
        let named = self.kinds.into_iter().map(|((_, code), (count, note))| {
            (ObjectCount { name: common_name(&code, rule), code, count }, note)
        });
        let mut kinds: Vec<_> = named.collect();
        kinds.sort_by_key(|(kind, _)| Reverse(kind.count));
        kinds
    }
}
