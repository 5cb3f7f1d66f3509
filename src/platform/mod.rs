//! All that differs between Unix and Windows. The two folders give the same names, and their
//! comments say what each system needs. Locks are `std`'s own on both.

#[cfg_attr(unix, path = "unix/files.rs")]
#[cfg_attr(windows, path = "windows/files.rs")]
mod files;
pub mod names;
#[cfg_attr(unix, path = "unix/privacy.rs")]
#[cfg_attr(windows, path = "windows/privacy.rs")]
mod privacy;
#[cfg_attr(unix, path = "unix/process.rs")]
#[cfg_attr(windows, path = "windows/process.rs")]
mod process;
pub mod task_scheduler;

pub use files::*;
pub use privacy::*;
pub use process::*;

/// What a listing tells of a file, as far as Git's index has room for it. Times are seconds and
/// nanoseconds since 1970. What a system does not tell is 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stat {
    pub modified: (i64, i64),
    /// Of the last change of any kind.
    pub changed: (i64, i64),
    pub device: u64,
    pub inode: u64,
    pub user: u32,
    pub group: u32,
    pub is_executable: bool,
}
