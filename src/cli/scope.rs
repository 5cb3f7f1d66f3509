//! The options that choose a scope.

use std::path::{Path, PathBuf};

use crate::environment::expand_tilde;
use crate::error::Result;
use crate::ops::{Memory, Target, projects};

/// The value of `--project`.
pub fn project(memory: &Memory, given: &Path) -> Result<Target> {
    projects::target_named(memory, &expand_tilde(given, &memory.environment.home))
}

#[derive(clap::Args)]
#[group(id = "scope", multiple = false)]
pub struct Reading {
    /// A directory, or the name of a project; with the global scope [default: the current directory]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Only what holds in every project
    #[arg(long)]
    global: bool,
    /// Every project
    #[arg(long)]
    all_projects: bool,
}

impl Reading {
    /// For commands that look at every project unless they are told otherwise.
    pub fn target_or_all(&self, memory: &Memory) -> Result<Target> {
        if self.global || self.project.is_some() { self.target(memory) } else { Ok(Target::All) }
    }

    pub fn target(&self, memory: &Memory) -> Result<Target> {
        match &self.project {
            _ if self.all_projects => Ok(Target::All),
            _ if self.global => Ok(Target::Global),
            Some(given) => project(memory, given),
            None => Ok(Target::Project(".".into())),
        }
    }
}

#[derive(clap::Args)]
#[group(id = "scope", multiple = false)]
pub struct Writing {
    /// A directory, or the name of a project [default: the current directory]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Every project
    #[arg(long)]
    global: bool,
}

impl Writing {
    pub fn is_given(&self) -> bool {
        self.global || self.project.is_some()
    }

    pub fn target(&self, memory: &Memory) -> Result<Target> {
        Reading { project: self.project.clone(), global: self.global, all_projects: false }
            .target(memory)
    }
}
