//! What dsh-git-memory has left on a machine: its store, which `init` adopts in place, its switch
//! and its plugin.

use std::fs;
use std::path::Path;

use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::platform;
use crate::{files, yaml};

pub const SUBJECT: &str = "Adopt the dsh-git-memory store";

/// For a repository that has no file of our format.
pub fn is_old_store(root: &Path) -> bool {
    root.join("scripts/filter_session.py").symlink_metadata().is_ok()
}

/// What becomes of one of the old store's files that ours has a template for. `None` leaves it as
/// it is.
pub fn adopted_file(path: &str, theirs: &[u8], template: &str) -> Option<Vec<u8>> {
    match path {
        ".gitignore" => Some([theirs, b"\n", template.as_bytes()].concat()),
        "README.md" => Some(template.into()),
        _ => None,
    }
}

/// dsh-git-memory's lock is a JSON file that names its process.
pub fn refuse_running_sync(root: &Path) -> Result<()> {
    let lock = root.join(".sync/operation.lock");
    let pid = files::read_json::<serde_json::Value>(&lock)
        .and_then(|lock| lock.get("pid")?.as_i64()?.try_into().ok());
    match pid {
        Some(pid @ 1..) if platform::is_running(pid) => Err(Error::OldSyncRunning(lock)),
        _ => Ok(()),
    }
}

/// Whether dsh-git-memory's switch was off. DSH 0.2 renames the file that held it.
pub fn had_opted_out(environment: &Environment) -> bool {
    let read = |name| {
        yaml::parse(
            &fs::read_to_string(environment.dsh_home.join(name)).ok()?.replace("!!js", "!!str"),
        )
        .ok()
    };
    ["settings.yaml", "settings.yaml.imported"]
        .into_iter()
        .filter_map(read)
        .find_map(|it| it["memory"]["enabled"].as_bool())
        == Some(false)
}

/// A note for the user, if one of DSH's files still names the old plugin.
pub fn warning_about(file: &Path) -> Option<String> {
    let is_mention = |line: &str| {
        !line.trim_start().starts_with('#')
            && (line.contains("dsh-git-memory") || line.contains("dsh-memory-ui"))
    };
    fs::read_to_string(file).ok()?.lines().any(is_mention).then(|| {
        format!(
            "dsh-git-memory is still installed ({}). Two writers in one store get in each \
             other's way: remove it with `dsh plugin --profile PROFILE remove dsh-git-memory` or \
             delete its rows, and turn off its scheduled sync.",
            file.display()
        )
    })
}
