//! Points at which a test can have a change crash or fail. A release build has none.

use crate::error::Result;

/// `DSH_MEMORY_FAULT=crash:N` kills the process at its Nth point, and `fail:N` has the disk be full
/// there.
#[cfg(debug_assertions)]
pub fn point() -> Result<()> {
    use std::sync::atomic::{AtomicU32, Ordering};

    use crate::error::At;
    static PASSED: AtomicU32 = AtomicU32::new(0);
    let number = (PASSED.fetch_add(1, Ordering::SeqCst) + 1).to_string();
    match std::env::var("DSH_MEMORY_FAULT")
        .unwrap_or_default()
        .split_once(':')
        .filter(|(_, at)| *at == number)
    {
        Some((kind, _)) => {
            if kind == "crash" {
                crate::platform::die();
            }
            let full =
                std::io::Error::new(std::io::ErrorKind::StorageFull, "No space left on device");
            Err(full).at("write", "the store")
        }
        None => Ok(()),
    }
}

#[cfg(not(debug_assertions))]
pub fn point() -> Result<()> {
    Ok(())
}
