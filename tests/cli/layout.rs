//! The little that tests need to know of a board file's bytes, to aim their damage.

pub const PAGE: usize = 4096;
/// The pages of the commit slots.
pub const SLOTS: [usize; 2] = [1, 10];

/// Where the first index node of a new board starts. Its second copy is the next page.
pub fn first_node(board: &[u8]) -> usize {
    let is_node = |&at: &usize| {
        let (first, second) = board[at..][..2 * PAGE].split_at(PAGE);
        first == second && first != [0; PAGE]
    };
    ((SLOTS[1] + 1) * PAGE..).step_by(PAGE).find(is_node).unwrap()
}
