//! Writing the next commit of a board. `store` has the commit protocol, `transaction` collects the
//! changes, and `writer` puts blocks into free pages. `claim` notices a second writer, `trial`
//! makes commits that can be undone, and `tidy` gives space back.

pub mod claim;
pub mod store;
pub mod tidy;
pub mod transaction;
pub mod trial;
pub mod writer;

pub mod stop;
