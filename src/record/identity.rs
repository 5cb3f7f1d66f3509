//! What a repository is known by: the address of its origin, and its root commit.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::ProjectId;
use crate::text;

/// Format 1 gathered every remote and root that a project ever had. Now there is one of each.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// As `[user@]host[:port]/path`, without credentials.
    pub remotes: BTreeSet<String>,
    pub roots: BTreeSet<String>,
    /// The project that this one has become part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merged_into: Option<ProjectId>,
}

/// How one half of two identities compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Same,
    /// One host and path, reached with a user or a port and without.
    Alike,
    Different,
    Missing,
}

impl Identity {
    pub fn read(file: &str) -> Option<Self> {
        toml_edit::de::from_str(file).ok()
    }

    pub fn render(&self) -> String {
        toml_edit::ser::to_string_pretty(self).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.remotes.is_empty() && self.roots.is_empty()
    }

    pub fn compare_origin(&self, other: &Self) -> Half {
        let pairs =
            || self.remotes.iter().flat_map(|own| other.remotes.iter().map(move |it| (own, it)));
        if self.remotes.is_empty() || other.remotes.is_empty() {
            Half::Missing
        } else if pairs().any(|(one, other)| is_same(one, other)) {
            Half::Same
        } else if pairs()
            .any(|(one, other)| is_same(&plain(one), other) || is_same(one, &plain(other)))
        {
            Half::Alike
        } else {
            Half::Different
        }
    }

    pub fn compare_root(&self, other: &Self) -> Half {
        if self.roots.is_empty() || other.roots.is_empty() {
            Half::Missing
        } else if self.roots.is_disjoint(&other.roots) {
            Half::Different
        } else {
            Half::Same
        }
    }

    /// Whether it may be a clone of the other. That is enough to exclude it, though not to join it.
    pub fn may_be_clone_of(&self, other: &Self) -> bool {
        matches!(
            (self.compare_origin(other), self.compare_root(other)),
            (Half::Same, _)
                | (Half::Alike, Half::Same | Half::Missing)
                | (Half::Missing, Half::Same)
        )
    }

    /// Takes what a checkout has now. A shallow one does not know its root.
    pub fn follow(&mut self, seen: &Self) {
        if self.compare_origin(seen) != Half::Same || self.remotes.len() > 1 {
            self.remotes.clone_from(&seen.remotes);
        }
        if !seen.roots.is_empty() {
            self.roots.clone_from(&seen.roots);
        }
    }

    /// Takes a half that it lacks from a checkout, which also tells the origin from other remotes.
    /// False if it has learned nothing.
    pub fn complete(&mut self, seen: &Self) -> bool {
        let before = self.clone();
        if self.remotes.is_empty()
            || self.remotes.len() > 1 && self.compare_origin(seen) == Half::Same
        {
            self.remotes.clone_from(&seen.remotes);
        }
        if self.roots.is_empty() {
            self.roots.clone_from(&seen.roots);
        }
        *self != before
    }

    /// Puts a hash in the place of some addresses, by which they are still recognised.
    pub fn hide_addresses(&mut self, must_go: impl Fn(&str) -> bool) {
        let hide = |it: &String| if must_go(it) { hidden(it) } else { it.clone() };
        self.remotes = self.remotes.iter().map(hide).collect();
    }
}

const HIDDEN: &str = "hidden/";

fn hidden(address: &str) -> String {
    if address.starts_with(HIDDEN) {
        address.to_owned()
    } else {
        format!("{HIDDEN}{}", text::digest(address, 16))
    }
}

fn is_same(one: &str, other: &str) -> bool {
    one == other
        || one.starts_with(HIDDEN) != other.starts_with(HIDDEN) && hidden(one) == hidden(other)
}

/// Without its user and port.
fn plain(address: &str) -> String {
    let (login, path) = address.split_once('/').unwrap_or((address, ""));
    let host = login.rsplit('@').next().and_then(|host| host.split(':').next());
    format!("{}/{path}", host.unwrap_or(login))
}
