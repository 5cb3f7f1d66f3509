//! What is known about English and Chinese, each piece once.
//!
//! [`Authored`] says which parts of a message a person typed, and [`Prose`] which of those are
//! their own sentences rather than code or a paste. [`sentences`] and [`clauses`] cut text up,
//! [`sides`] says what a clause denies, and [`terms`] gives what is compared and indexed;
//! [`vocabulary`] says how much a word tells. Wording is matched by [`Phrase`]s. Two [`Claim`]s may
//! [`Clash`].

mod authorship;
mod claim;
mod clash;
mod elements;
mod errors;
mod negation;
mod pasted;
mod phrase;
mod prose;
mod quotations;
mod sentences;
pub mod shell;
mod snippet;
pub mod stance;
mod terms;
pub mod vocabulary;

pub use authorship::{Authored, parse_question_replies};
pub use claim::Claim;
pub use clash::{Clash, Naming};
pub use elements::{inside, without_elements};
pub use errors::{error_lines, error_signature, reason_for_failure, steady_words};
pub use negation::{Side, sides};
pub use phrase::Phrase;
pub(crate) use phrase::phrases;
pub use prose::{BlockKind, Prose, QUESTION, Sentence};
pub use quotations::quotations;
pub use sentences::{clauses, sentences};
pub use snippet::{Wanted, snippet};
pub use terms::{Form, bare_words, each_term, is_unspaced, term_set};
