//! Questions about a board that is too big to look at.
