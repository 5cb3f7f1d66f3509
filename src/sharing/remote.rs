//! Other copies of the store: bundles and remotes, reached through the user's own `git`, so that
//! their SSH and credential set-up just works. What is fetched lands in a repository of its own
//! until it has been checked.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use git2::{Oid, Repository};
use serde::{Deserialize, Serialize};

use super::known::Known;
use crate::error::{At, Error, Result};
use crate::platform;
use crate::repo::git;
use crate::store::epoch::Epoch;
use crate::store::{CommitId, Store};
use crate::text::Slice;
use crate::{environment, files};

const REMOTE: &str = "origin";
const STATE: &str = "remote";
pub(super) const QUARANTINE_PREFIX: &str = "incoming-";

#[rustfmt::skip]
const NETWORK_VARIABLES: &[&str] = &[
    "SSH_*", "GIT_SSH*", "GIT_ASKPASS", "GIT_SSL_*", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM", "GIT_TERMINAL_PROMPT", "SSL_CERT_*", "http_proxy", "https_proxy",
    "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY", "XDG_*", "DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS", "USER", "LOGNAME", "TERM", "GPG_TTY",
];

/// The remote as it was at the last exchange.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Exchanged {
    pub url: String,
    pub tip: Option<String>,

    /// Whether the user has agreed to pushes to this address.
    pub is_agreed: bool,
}

/// A remote's branch, fetched.
pub struct Fetched {
    pub(super) folder: tempfile::TempDir,
    pub(super) branch: String,
    /// `None` if the remote is empty.
    pub(super) tip: Option<Oid>,
}

/// How the remote stands to us.
#[derive(Debug, PartialEq)]
pub enum Standing {
    Same,
    /// It has nothing that we lack.
    Behind,
    /// It has nothing that we lack, but has history that we have purged.
    Unpurged,
    Ahead,
}

pub(super) fn run_git(folder: &Path, arguments: &[&dyn AsRef<OsStr>]) -> Result<Vec<u8>> {
    let mut command = environment::rebuilt_with("git", NETWORK_VARIABLES);
    for setting in [
        "core.hooksPath=/dev/null",
        "gc.auto=0",
        "maintenance.auto=false",
        "fetch.fsckObjects=true",
        "core.fsync=committed",
        "protocol.ext.allow=never",
    ] {
        command.args(["-c", setting]);
    }
    environment::output_of(
        command.arg("--git-dir").arg(folder).args(arguments.iter().map(|it| it.as_ref())),
        b"",
    )
}

/// Fetches every branch into a Git folder, and returns the one that holds the store, with its tip.
pub(super) fn fetch_into(folder: &Path, url: &str) -> Result<Option<(String, Oid)>> {
    let has_head = Path::new(url).is_file()
        && String::from_utf8_lossy(&run_git(folder, &[&"ls-remote", &"--", &url])?)
            .lines()
            .all(|it| it.ends_with("\tHEAD"));
    let refspec =
        if has_head { "+HEAD:refs/incoming/main" } else { "+refs/heads/*:refs/incoming/*" };
    run_git(
        folder,
        &[
            &"fetch",
            &"--quiet",
            &"--no-tags",
            &"--no-write-fetch-head",
            &"--no-recurse-submodules",
            &"--",
            &url,
            &refspec,
        ],
    )?;
    let repo = git::open(folder)?;
    let mut branches = Vec::new();
    for reference in repo.references_glob("refs/incoming/*")? {
        let mut reference = reference?;
        branches.push((
            reference.name()?.slice("refs/incoming/".len()..).to_owned(),
            reference.peel_to_commit()?.id(),
        ));
        reference.delete()?;
    }
    Ok(branches
        .into_iter()
        .min_by_key(|(name, _)| (name != "main", name != "master", name.clone())))
}

/// A path is made absolute, since `git` runs elsewhere later.
pub fn address(url: &str) -> Result<String> {
    let is_path = !url.contains(':') || Path::new(url).exists();
    Ok(if is_path {
        std::path::absolute(url).at("find", url)?.to_string_lossy().into_owned()
    } else {
        url.to_owned()
    })
}

impl Store {
    pub fn remote(&self) -> Result<Option<String>> {
        Ok(git::open(&self.root)?
            .find_remote(REMOTE)
            .ok()
            .and_then(|remote| Some(remote.url().ok()?.to_owned())))
    }

    pub fn set_remote(&self, url: &str) -> Result<()> {
        Ok(git::open(&self.root)?.config()?.set_str(&format!("remote.{REMOTE}.url"), url)?)
    }

    pub(super) fn exchanged(&self) -> Result<Exchanged> {
        let url = self.remote()?.ok_or(Error::NoRemote)?;
        let known = self.local.get::<Exchanged>(STATE).filter(|known| known.url == url);
        Ok(known.unwrap_or(Exchanged { url, ..Exchanged::default() }))
    }

    /// How many commits the remote lacked at the last exchange, or would lack now.
    pub fn unpushed(&self) -> Result<usize> {
        let repo = git::open(&self.root)?;
        let mut commits = repo.revwalk()?;
        commits.push_head()?;
        // After a purge, the remote's tip is unknown here.
        if let Some(tip) = self.exchanged()?.tip.and_then(|tip| tip.parse().ok()) {
            commits.hide(tip).ok();
        }
        Ok(commits.count())
    }

    pub fn is_push_agreed(&self) -> Result<bool> {
        Ok(self.exchanged()?.is_agreed)
    }

    pub(super) fn note_exchange(&self, tip: Oid, has_pushed: bool) -> Result<()> {
        let old = self.exchanged()?;
        let new = Exchanged {
            tip: Some(tip.to_string()),
            is_agreed: old.is_agreed || has_pushed,
            url: old.url,
        };
        self.local.put(STATE, &new)
    }

    pub fn fetch(&self) -> Result<Fetched> {
        let (url, repo) = (self.exchanged()?.url, git::open_idle(&self.root)?);
        // The caller holds the lock for exchanges, so any other was left by a crash.
        self.local.remove_all_starting(QUARANTINE_PREFIX);
        let folder = tempfile::Builder::new()
            .prefix(QUARANTINE_PREFIX)
            .tempdir_in(self.local.folder())
            .at("write to", self.local.folder())?;
        Repository::init_bare(folder.path())?;
        let alternates = folder.path().join("objects/info/alternates");
        fs::write(&alternates, "../../../objects\n").at("write", &alternates)?;
        let (branch, tip) = fetch_into(folder.path(), &url)?.unzip();
        Ok(Fetched {
            folder,
            tip,
            branch: branch
                .unwrap_or(git::branch(&repo)?.trim_start_matches("refs/heads/").to_owned()),
        })
    }

    pub fn standing(&self, fetched: &Fetched) -> Result<(Standing, CommitId)> {
        let repo = git::open(&self.root)?;
        fetched.lend_to(&repo)?;
        let head = git::head(&repo)?.id();
        let standing = match fetched.tip {
            Some(tip) if tip == head => Standing::Same,
            Some(tip) if !git::contains(&repo, head, tip) => {
                let has_purged =
                    !Epoch::at(&repo, tip)?.beyond(&Epoch::at(&repo, head)?).is_empty();
                if !has_purged && Known::to(&repo, head)?.has(tip) {
                    Standing::Unpurged
                } else {
                    Standing::Ahead
                }
            }
            _ => Standing::Behind,
        };
        Ok((standing, CommitId(head)))
    }

    /// Pushes a commit, if the remote is still where it was when it was fetched.
    pub fn push(&self, fetched: &Fetched, commit: CommitId) -> Result<()> {
        let (repo, branch) = (git::open(&self.root)?, format!("refs/heads/{}", fetched.branch));
        if fetched.tip != Some(commit.0) {
            let lease = format!(
                "--force-with-lease={branch}:{}",
                fetched.tip.map(|tip| tip.to_string()).unwrap_or_default()
            );
            run_git(
                repo.path(),
                &[
                    &"push",
                    &"--quiet",
                    &"--no-verify",
                    &"--no-follow-tags",
                    &lease,
                    &"--",
                    &self.exchanged()?.url,
                    &format!("{commit}:{branch}"),
                ],
            )?;
        }
        self.note_exchange(commit.0, true)
    }

    /// Writes the history as a bundle, and proves it by fetching all of it into an empty
    /// repository.
    pub fn bundle(&self, file: &Path) -> Result<CommitId> {
        let (repo, file) =
            (git::open_idle(&self.root)?, std::path::absolute(file).at("find", file)?);
        let folder = file.parent().unwrap_or(&file);
        let scratch = tempfile::Builder::new()
            .prefix(".dsh-memory-backup")
            .tempdir_in(folder)
            .at("write to", folder)?;
        let (draft, proof) = (scratch.path().join("bundle"), scratch.path().join("proof"));
        run_git(
            repo.path(),
            &[&"bundle", &"create", &"--quiet", &draft, &"HEAD", &git::branch(&repo)?],
        )?;
        Repository::init_bare(&proof)?;
        let (_, tip) = fetch_into(&proof, &draft.to_string_lossy())?
            .ok_or_else(|| Error::NotAStore(file.clone()))?;
        platform::make_private(&draft)
            .and_then(|()| platform::flush(&draft))
            .and_then(|()| platform::rename(&draft, &file))
            .at("write", &file)?;
        files::flush_folder(folder).map(|()| CommitId(tip))
    }
}

impl Fetched {
    pub fn tip(&self) -> Option<CommitId> {
        self.tip.map(CommitId)
    }

    /// Lets a repository read what was fetched, in this process only.
    pub(super) fn lend_to(&self, repo: &Repository) -> Result<()> {
        Ok(repo.odb()?.add_disk_alternate(&self.folder.path().join("objects").to_string_lossy())?)
    }
}
