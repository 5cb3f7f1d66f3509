//! Looks at a directory on disk: where its project begins, and what its repository is known by.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use git2::{Oid, Repository};

use crate::local::Alias;
use crate::platform;
use crate::record::Identity;
use crate::repo::git;
use crate::text;

/// Outside Git, one of these marks the top of a project.
const LANDMARKS: [&str; 8] =
    [".hg", ".svn", ".jj", "package.json", "Cargo.toml", "pyproject.toml", "go.mod", "pom.xml"];

/// How far below a folder its checkouts are looked for.
const MAX_DEPTH: usize = 5;

/// An absolute path without symlinks, as far as it exists.
pub fn canonical(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing =
        path.ancestors().find_map(|ancestor| Some((ancestor, fs::canonicalize(ancestor).ok()?)));
    let Some((ancestor, mut resolved)) = existing else { return platform::one_spelling(path) };
    for part in path.strip_prefix(ancestor).unwrap_or(&path).components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
    }
    platform::one_spelling(resolved)
}

/// The top of the project around a directory, if something marks it. The home directory and what
/// lies above it are never that: a dotfiles repository does not make one project of everything in
/// it.
pub fn top_of<'a>(directory: &'a Path, home: &Path) -> Option<&'a Path> {
    let ancestors = || directory.ancestors().take_while(|ancestor| !home.starts_with(ancestor));
    let is_shared = |folder: &Path| folder.components().count() <= 2;
    let is_marked = |folder: &&Path| {
        !is_shared(folder) && LANDMARKS.iter().any(|mark| folder.join(mark).exists())
    };
    ancestors().find(|folder| folder.join(".git").exists()).or_else(|| ancestors().find(is_marked))
}

/// What the project at `top` is known by now, and its linked worktrees. `known` is what it was
/// known by before.
pub fn observe(top: &Path, known: Option<&Alias>) -> (Alias, Vec<PathBuf>) {
    let plain = Alias { checkout: top.to_string_lossy().into_owned(), ..Alias::default() };
    let Some(repo) = top.join(".git").exists().then(|| git::open(top).ok()).flatten() else {
        return (plain, vec![]);
    };
    let common = canonical(repo.commondir());
    let repository = fs::metadata(&common).ok().map(|folder| {
        let birth = folder
            .created()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
            .unwrap_or_default();
        (platform::file_number(&common).unwrap_or_default(), birth.as_nanos() as u64)
    });
    let checkout = match common.parent() {
        Some(main) if repo.is_worktree() && common.ends_with(".git") => {
            main.to_string_lossy().into_owned()
        }
        _ if repo.is_worktree() => common.with_extension("").to_string_lossy().into_owned(),
        _ => plain.checkout,
    };
    // Walking to the root of a long history is slow, so it is done once for each repository.
    let is_there = |root: &String| root.parse().is_ok_and(|root| repo.find_commit(root).is_ok());
    let roots = known
        .filter(|known| known.repository == repository)
        .map(|known| known.identity.roots.clone());
    let roots = roots.filter(|roots| !roots.is_empty() && roots.iter().all(is_there));
    let roots = roots.unwrap_or_else(|| root_commit(&repo).iter().map(Oid::to_string).collect());

    let origin = repo.find_remote("origin").ok();
    let remotes = origin.and_then(|it| normalise_remote(it.url().ok()?, top)).into_iter().collect();
    let worktrees = repo.worktrees();
    let worktrees = worktrees.iter().flatten().flatten();
    let worktrees = worktrees
        .filter_map(|name| Some(canonical(repo.find_worktree(name).ok()?.path())))
        .collect();
    (
        Alias {
            checkout,
            identity: Identity { remotes, roots, merged_into: None },
            repository,
            ..Alias::default()
        },
        worktrees,
    )
}

pub fn has_gone(folder: &Path) -> bool {
    fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none())
}

/// The checkouts in a folder. Those inside another, such as its submodules, are not looked for.
pub fn repositories_in(folder: &Path) -> Vec<PathBuf> {
    let mut entries = walkdir::WalkDir::new(folder).max_depth(MAX_DEPTH).into_iter();
    let mut found = Vec::new();
    while let Some(entry) = entries.next() {
        let Some(entry) =
            entry.ok().filter(|entry| entry.depth() == 0 || entry.file_type().is_dir())
        else {
            continue;
        };
        let is_checkout = entry.path().join(".git").exists();
        found.extend(is_checkout.then(|| entry.path().to_owned()));
        if is_checkout || entry.file_name() == "node_modules" {
            entries.skip_current_dir();
        }
    }
    found
}

/// The commit at the end of the first parents. A shallow clone does not know it.
fn root_commit(repo: &Repository) -> Option<Oid> {
    let mut walk = repo.revwalk().ok().filter(|_| !repo.is_shallow())?;
    walk.simplify_first_parent().and_then(|()| walk.push_head()).ok()?;
    walk.last()?.ok()
}

/// `[user@]host[:port]/path` for every way of writing one remote. The user counts only where the
/// path starts in their home, and the port only if it is not the usual one.
pub fn normalise_remote(url: &str, top: &Path) -> Option<String> {
    let url = url.trim();
    let (user, host, path) = match (url.split_once("://"), url.split_once(':')) {
        // A drive's letter is no host.
        _ if Path::new(url).is_absolute() => return local_remote(Path::new(url)),
        (Some(("file", path)), _) => return local_remote(Path::new(path)),
        (Some((scheme, rest)), _) => {
            let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
            let (host, path) = rest.split_once('/')?;
            let is_in_home =
                scheme.contains("ssh") && path.starts_with("~/") && !user.contains(':');
            (if is_in_home { user } else { "" }, host, path)
        }
        (None, Some((login, path))) if !login.contains('/') => {
            let (user, host) = login.rsplit_once('@').unwrap_or(("", login));
            (if path.starts_with('/') { "" } else { user }, host, path)
        }
        _ => return local_remote(&top.join(url)),
    };
    let user = if matches!(user, "" | "git") { String::new() } else { format!("{user}@") };
    let host = host.strip_prefix("www.").or(host.strip_prefix("ssh.")).unwrap_or(host);
    let host =
        [":22", ":80", ":443"].iter().find_map(|port| host.strip_suffix(port)).unwrap_or(host);
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    let is_private = ["home/", "Users/", "root/", "~"].iter().any(|start| path.starts_with(start));
    let path = path.strip_suffix(".git").unwrap_or(path).to_lowercase();
    let path = if is_private { text::digest(path, 16) } else { path };
    Some(format!("{user}{}/{path}", host.to_lowercase()))
}

/// A bare repository on this machine is a remote like any other, but its path stays out of the
/// store. A checkout that was cloned is no origin: it is as likely a template.
fn local_remote(path: &Path) -> Option<String> {
    let path = canonical(path);
    let is_checkout = path.join(".git").exists()
        || path.ends_with(".git")
        || !path.exists() && path.extension().is_none();
    (!is_checkout)
        .then(|| format!("local/{}", text::digest(path.as_os_str().as_encoded_bytes(), 16)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_is_the_same_however_it_is_written() {
        for url in [
            "git@github.com:Acme/shop.git",
            concat!("https://ci:", "p@ss/word@github.com/acme/shop"),
            "ssh://git@ssh.github.com:443/acme/shop.git/",
            "https://github.com/acme/shop.git?token=abc",
        ] {
            assert_eq!(
                normalise_remote(url, Path::new("/")).as_deref(),
                Some("github.com/acme/shop"),
                "{url}"
            );
        }
    }
}
