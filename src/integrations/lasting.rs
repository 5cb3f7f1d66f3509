//! A path for hooks and timers that outlasts an upgrade. A package manager moves the binary with each
//! version, and may remove it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Plan, Step};
use crate::environment::{self, Environment};
use crate::error::{At, Result};
use crate::{files, platform};

const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Plan {
    /// A binary from an npm package is copied. Another may have a link on the `PATH`.
    pub fn lasting_binary(&mut self, environment: &Environment) -> Result<PathBuf> {
        let binary = environment::binary()?;
        if !is_packaged(&binary) {
            let is_link = |link: &PathBuf| same_file::is_same_file(link, &binary).unwrap_or(false);
            return Ok(environment::find_program("dsh-memory").filter(is_link).unwrap_or(binary));
        }
        let path = copy_path(environment);
        let is_planned = self.steps.iter().any(|step| matches!(step, Step::Copy { .. }));
        if !is_planned && files::read(&path)? != files::read(&binary)? {
            self.steps.insert(0, Step::Copy { path: path.clone() });
        }
        Ok(path)
    }
}

/// Whenever a newer package's binary runs, the copy follows. If that fails, the old one still works.
pub fn refresh(environment: &Environment) {
    let path = copy_path(environment);
    let numbers =
        |version: &str| Vec::from_iter(version.split('.').map(|it| it.parse::<u32>().ok()));
    let is_older = |version: String| numbers(&version) < numbers(VERSION);
    if environment::binary().is_ok_and(|it| is_packaged(&it))
        && fs::read_to_string(path.with_file_name("version")).is_ok_and(is_older)
    {
        copy_to(&path).ok();
    }
}

pub(super) fn copy_to(path: &Path) -> Result<()> {
    let (binary, [new, old]) =
        (environment::binary()?, ["new", "old"].map(|it| path.with_extension(it)));
    files::replace_durably(&new, &fs::read(&binary).at("read", &binary)?)?;
    platform::make_executable(&new).at("write", &new)?;
    // Windows lets a running program be renamed, but not replaced.
    let aside = |_| fs::rename(path, &old).and_then(|()| fs::rename(&new, path));
    fs::remove_file(&old).ok();
    fs::rename(&new, path).or_else(aside).at("write", path)?;
    files::replace(&path.with_file_name("version"), VERSION.as_bytes())
}

fn is_packaged(binary: &Path) -> bool {
    binary.iter().any(|part| part == "node_modules")
}

fn copy_path(environment: &Environment) -> PathBuf {
    environment.dsh_home.join("dsh-memory-bin").join(format!("dsh-memory{EXE_SUFFIX}"))
}
