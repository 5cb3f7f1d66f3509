//! Keeps a panic, which is always a fault of ours, to the piece of work that met it.

use std::panic::{self, AssertUnwindSafe};

/// `None` if the work panicked. The caller names what was passed over.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Has a panic print only its place in the code. Its own message may quote text that was not
/// redacted yet.
pub fn print_only_places() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("dsh-memory panicked at {place}\n").as_bytes(),
        )
        .ok();
    }));
}

/// In a debug build, `DSH_MEMORY_FAULT=<stage>:<word>` has that stage panic on any text that holds
/// the word.
pub fn test_point(stage: &str, text: &str) {
    if cfg!(debug_assertions) {
        let fault = std::env::var("DSH_MEMORY_FAULT").unwrap_or_default();
        assert!(
            !fault.split_once(':').is_some_and(|(name, word)| name == stage && text.contains(word)),
            "{text}"
        );
    }
}
