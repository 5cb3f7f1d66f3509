use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;

/// Of something new, before anything is written there. Our umask has seen to it.
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn is_own(path: &Path) -> io::Result<bool> {
    Ok(fs::symlink_metadata(path)?.uid() == geteuid().as_raw())
}

/// Something in the store that is not the owner's alone.
pub struct Exposed {
    pub path: PathBuf,
    private_mode: u32,
}

impl Exposed {
    /// `is_executable` is asked of a path within the store.
    pub fn under(root: &Path, is_executable: impl Fn(&Path) -> bool) -> Vec<Self> {
        let entries = walkdir::WalkDir::new(root).into_iter().flatten();
        let exposed = |entry: walkdir::DirEntry| {
            // What another process removes meanwhile needs no mode.
            let mode = fs::symlink_metadata(entry.path()).ok()?.mode() & 0o7777;
            let path = entry.path().strip_prefix(root).ok()?;
            let private_mode = if entry.file_type().is_dir() || is_executable(path) {
                0o700
            } else if path.starts_with(".git/hooks") {
                mode & 0o100 | 0o600
            } else if path.starts_with(".git/objects") {
                mode & 0o200 | 0o400
            } else {
                0o600
            };
            (mode != private_mode).then(|| Self { path: entry.path().to_owned(), private_mode })
        };
        entries.filter(|entry| !entry.path_is_symlink()).filter_map(exposed).collect()
    }

    pub fn protect(&self) -> io::Result<()> {
        fs::set_permissions(&self.path, Permissions::from_mode(self.private_mode))
    }
}
