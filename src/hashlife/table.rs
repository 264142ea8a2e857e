//! The hash table of nodes. It gives equal keys the same small id, until the collector frees them.
//!
//! The table and its hash are written by hand because looking up nodes is most of HashLife's work.
//! Each key is stored once, in a record that its id indexes directly, and the memory for each is
//! known exactly. The hash costs one multiplication for each word of the key.

/// The id of a node. The id 0 stands for the empty square of any size, whose key is all zeros.
pub type Id = u32;

/// The value in a node's `result` while the future of its middle has not been computed.
pub const UNKNOWN: Id = Id::MAX;
/// The bit of a tag that the collector sets on the nodes that are needed.
const MARK: u8 = 0x80;
/// The number of buckets at first. It doubles as the table fills.
const FIRST_BUCKETS: usize = 1 << 10;

/// The contents of a node: a leaf's cells, or a branch's quarters.
pub trait Key: Copy + Default + Eq {
    /// A bit that is set in every id of this kind of key. It keeps a branch of four leaves from
    /// being equal to a branch of four branches with the same indices.
    const KIND: Id;
    /// The memory that a node of this kind takes outside its table.
    const MEMO_BYTES: usize;

    /// Returns the key as the words to hash.
    fn words(&self) -> impl Iterator<Item = u64>;
}

/// The storage of one node.
pub struct NodeRecord<K> {
    pub key: K,
    /// The id of the node that this branch's middle becomes when it is advanced, or [`UNKNOWN`].
    /// Leaves do not use it.
    pub result: Id,
    /// The next record in the same bucket or, if this record is free, the next free record. 0 ends
    /// the list.
    next: Id,
}

/// All the nodes of one kind, in buckets that are chained through their records.
pub struct Table<K> {
    pub records: Vec<NodeRecord<K>>,
    /// A byte for each record: its node's level, or 0 if the record is free, together with the
    /// [`MARK`].
    tags: Vec<u8>,
    /// The first record of each bucket. The number of buckets is a power of two.
    buckets: Vec<Id>,
    /// The first free record, or 0 if there is none.
    free: Id,
    /// The number of records that are in use.
    live: usize,
    /// The most records that the memory budget allows.
    capacity: usize,
}

impl<K: Key> Table<K> {
    /// The memory for one node: its record, its tag, up to two buckets, its number while it is
    /// copied to or from a tree, and what is remembered of it elsewhere.
    const BYTES_PER_KEY: usize =
        size_of::<NodeRecord<K>>() + 1 + 3 * size_of::<Id>() + K::MEMO_BYTES;

    /// Returns an empty table that will take no more than `bytes`.
    pub fn within(bytes: usize) -> Self {
        let capacity = (bytes / Self::BYTES_PER_KEY).min(UNKNOWN as usize / 2);
        // All the records are reserved at once, because growing would briefly take twice the
        // memory. Pages that are never touched cost nothing.
        let mut records = Vec::new();
        let _ = records.try_reserve_exact(capacity);
        records.push(NodeRecord { key: K::default(), result: 0, next: 0 });
        Self { records, tags: vec![0], buckets: vec![0; FIRST_BUCKETS], free: 0, live: 0, capacity }
    }

    /// Returns the percentage of the capacity that is in use.
    pub fn percent_full(&self) -> usize {
        100 * self.live / self.capacity.max(1)
    }

    /// Returns whether `keys` more keys fit within the capacity.
    #[inline]
    pub fn has_room_for(&self, keys: usize) -> bool {
        self.live + keys < self.capacity
    }

    /// Returns the index of a node's record.
    #[inline]
    pub fn index_of(id: Id) -> usize {
        (id & !K::KIND) as usize
    }

    /// Returns the contents of the node `id`.
    #[inline]
    pub fn key(&self, id: Id) -> &K {
        &self.records[Self::index_of(id)].key
    }

    /// Hashes `key` by multiplication, and takes the top bits of the hash as its bucket.
    #[inline]
    fn bucket_of(&self, key: &K) -> usize {
        /// 2^64 divided by the golden ratio, which spreads similar keys evenly.
        const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
        let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(GOLDEN_RATIO);
        (key.words().fold(0, mix) >> (self.buckets.len().leading_zeros() + 1)) as usize
    }

    /// Returns the id of `key`, and adds it as a node of `level` if it is not there. The caller
    /// must have made sure of room.
    #[inline]
    pub fn find_or_add(&mut self, key: K, level: u8) -> Id {
        if key == K::default() {
            return 0;
        }
        let bucket = self.bucket_of(&key);
        let mut id = self.buckets[bucket];
        while id != 0 {
            let record = &self.records[id as usize];
            if record.key == key {
                return id | K::KIND;
            }
            id = record.next;
        }
        self.add(key, level, bucket) | K::KIND
    }

    /// Puts a key that is not in the table into a record of `bucket`, and returns the record's
    /// index.
    fn add(&mut self, key: K, level: u8, bucket: usize) -> Id {
        let record = NodeRecord { key, result: UNKNOWN, next: self.buckets[bucket] };
        let mut id = self.free;
        if id == 0 {
            id = self.records.len() as Id;
            self.records.push(record);
            self.tags.push(level);
        } else {
            self.free = std::mem::replace(&mut self.records[id as usize], record).next;
            self.tags[id as usize] = level;
        }
        self.buckets[bucket] = id;
        self.live += 1;
        if 2 * self.live > self.buckets.len() && self.buckets.len() < self.capacity {
            let length = 2 * self.buckets.len();
            // The old buckets are freed first, so that the old and the new never take memory
            // together.
            self.buckets = Vec::new();
            self.buckets = vec![0; length];
            self.link_all();
        }
        id
    }

    /// Marks a node as needed. Returns `true` if it was not marked before and is not the empty
    /// node.
    pub fn mark(&mut self, id: Id) -> bool {
        let tag = &mut self.tags[Self::index_of(id)];
        id != 0 && std::mem::replace(tag, *tag | MARK) & MARK == 0
    }

    /// Returns whether a node will survive the collection under way. The empty node always does.
    pub fn is_marked(&self, id: Id) -> bool {
        id == 0 || self.tags[Self::index_of(id)] & MARK != 0
    }

    /// Frees every node that is not marked, and clears the marks.
    pub fn free_unmarked(&mut self) {
        for tag in &mut self.tags {
            *tag = if *tag & MARK == 0 { 0 } else { *tag & !MARK };
        }
        self.buckets.fill(0);
        self.link_all();
    }

    /// Rebuilds the chains of the buckets, which must be empty, and the list of free records.
    fn link_all(&mut self) {
        self.free = 0;
        self.live = 0;
        for id in (1..self.records.len()).rev() {
            let first = if self.tags[id] == 0 {
                &mut self.free
            } else {
                self.live += 1;
                let bucket = self.bucket_of(&self.records[id].key);
                &mut self.buckets[bucket]
            };
            self.records[id].next = std::mem::replace(first, id as Id);
        }
    }

    /// Makes some nodes forget the future of their middle, because that future is about to be
    /// freed. `should_forget` selects them, given the table and each node's index.
    pub fn forget_results(&mut self, should_forget: impl Fn(&Self, Id) -> bool) {
        for id in 1..self.records.len() {
            if should_forget(self, id as Id) {
                self.records[id].result = UNKNOWN;
            }
        }
    }
}
