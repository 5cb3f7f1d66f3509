//! Other copies of the store: [`remote`] reaches them, [`cloning`] starts a store from one, and
//! [`merge`] joins them. [`known`] matches their commits across a purge, after which some work
//! waits as [`unshared`]. [`outgoing`] says what personal data a push would send.

mod cloning;
mod known;
mod merge;
mod outgoing;
mod remote;
mod unshared;

pub use merge::{Rejected, merge_note};
pub use outgoing::Personal;
pub use remote::{Standing, address};
pub use unshared::Unshared;
