//! Keeps the repository small without `git gc`, and empties it of what a purge has left
//! unreachable.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use git2::{ObjectType, Oid, PackBuilder, Repository, Revwalk};

use super::{fault, git};
use crate::error::{At, Result};
use crate::files;

/// Objects spread evenly over 256 folders, so this many in a sample of 8 means some 250 in all.
const LOOSE_IN_SAMPLE: usize = 8;
const MAX_SMALL_PACKS: usize = 12;
/// libgit2 computes every delta anew, so a pack that has reached this many objects is left alone.
/// That bounds the pause.
const MAX_OBJECTS: usize = 8000;

struct Pack {
    index: PathBuf,
    objects: usize,
}

/// Writes the objects of some commits that others lack as one pack.
pub fn write_pack(repo: &Repository, tips: &[Oid], known: &[Oid]) -> Result<()> {
    let mut walk = repo.revwalk()?;
    tips.iter().try_for_each(|&tip| walk.push(tip))?;
    known.iter().try_for_each(|&known| walk.hide(known))?;
    let mut pack = repo.packbuilder()?;
    pack.insert_walk(&mut walk)?;
    finish(repo, pack).map(drop)
}

/// Writes all that some commits lead to as one pack, which [`erase_unreachable`] can then keep.
pub fn write_whole_pack(repo: &Repository, tips: &[Oid]) -> Result<()> {
    let mut walk = repo.revwalk()?;
    tips.iter().try_for_each(|&tip| walk.push(tip))?;
    finish(repo, gather(repo, walk)?.0).map(drop)
}

/// A pack, not yet written, of all that a walk leads to, and the ids of those objects.
fn gather<'a>(repo: &'a Repository, walk: Revwalk) -> Result<(PackBuilder<'a>, HashSet<Oid>)> {
    let (mut pack, mut all) = (repo.packbuilder()?, HashSet::default());
    for commit in walk {
        insert_commit(repo, commit?, &mut |id| all.insert(id), &mut pack)?;
    }
    Ok((pack, all))
}

/// Once enough has gathered, joins the loose objects and the smallest packs. Sizes double, so each
/// object is packed only a few times.
pub fn tidy(repo: &Repository) -> Result<()> {
    let mut packs = packs(repo);
    packs.retain(|pack| {
        pack.objects < MAX_OBJECTS / 2 && !pack.index.with_extension("keep").exists()
    });
    if loose(repo, 0..8).len() < LOOSE_IN_SAMPLE && packs.len() <= MAX_SMALL_PACKS {
        return Ok(());
    }
    let loose = loose(repo, 0..256);
    let mut wanted: HashSet<Oid> = loose.iter().map(|(id, _)| *id).collect();
    packs.sort_by_key(|pack| pack.objects);
    let (mut joined, mut left) = (Vec::new(), packs.len());
    for pack in packs {
        if (pack.objects <= wanted.len() * 3 / 2 || left > MAX_SMALL_PACKS / 2)
            && wanted.len() + pack.objects <= MAX_OBJECTS
        {
            wanted.extend(objects_in(&pack.index)?);
            joined.push(pack);
            left -= 1;
        }
    }

    let mut pack = repo.packbuilder()?;
    let mut commits = vec![git::head(repo)?.id()];
    let mut walk = repo.revwalk()?;
    walk.push(commits[0])?;
    commits.extend(walk.flatten().take(2 * MAX_OBJECTS));
    for commit in commits {
        insert_commit(repo, commit, &mut |id| wanted.remove(&id), &mut pack)?;
    }
    // What no commit of ours names may be the user's: a stash, or something staged.
    wanted.into_iter().try_for_each(|id| pack.insert_object(id, None))?;
    let kept = finish(repo, pack)?;
    remove(repo, &joined, &loose, kept.as_deref())
}

/// Inserts those of a commit's objects that are wanted, each tree with its path. Versions of one
/// path make good deltas quickly, and libgit2's own walk leaves the paths of trees out.
fn insert_commit(
    repo: &Repository,
    id: Oid,
    take: &mut impl FnMut(Oid) -> bool,
    pack: &mut PackBuilder,
) -> Result<()> {
    if !take(id) {
        return Ok(());
    }
    pack.insert_object(id, None)?;
    let top = repo.find_commit(id)?.tree_id();
    let mut trees = Vec::from_iter(take(top).then(|| (top, String::new())));
    while let Some((id, path)) = trees.pop() {
        pack.insert_object(id, Some(&path))?;
        for entry in &repo.find_tree(id)? {
            match entry.kind() {
                Some(ObjectType::Tree) if take(entry.id()) => {
                    trees.push((entry.id(), format!("{path}/{}", entry.name().unwrap_or_default())))
                }
                Some(ObjectType::Blob) if take(entry.id()) => {
                    pack.insert_object(entry.id(), Some("file"))?
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// Leaves only what the refs lead to, in one pack, and nothing of what Git keeps beside them.
pub fn erase_unreachable(repo: &Repository) -> Result<()> {
    for name in [
        "logs",
        "ORIG_HEAD",
        "FETCH_HEAD",
        "AUTO_MERGE",
        "COMMIT_EDITMSG",
        "rr-cache",
        "lost-found",
        "objects/info/commit-graph",
        "objects/info/commit-graphs",
    ] {
        let path = repo.path().join(name);
        if path.is_dir() {
            fs::remove_dir_all(&path).at("remove", &path)
        } else {
            files::remove(&path)
        }?;
    }
    let (packs, loose) = (packs(repo), loose(repo, 0..256));
    let mut walk = repo.revwalk()?;
    walk.push_glob("*")?;
    let (mut pack, reachable) = gather(repo, walk)?;
    for reference in repo.references()? {
        let target = reference?.target().filter(|&target| repo.find_commit(target).is_err());
        target.into_iter().try_for_each(|tag| pack.insert_recursive(tag, None))?;
    }
    let is_exact = |it: &&Pack| {
        it.objects == pack.object_count()
            && objects_in(&it.index).is_ok_and(|ids| ids.iter().all(|id| reachable.contains(id)))
    };
    let kept = match packs.iter().find(is_exact) {
        Some(exact) => {
            // It holds the old packs open.
            drop(pack);
            exact.index.file_stem().map(|name| name.to_string_lossy().into_owned())
        }
        None => finish(repo, pack)?,
    };
    remove(repo, &packs, &loose, kept.as_deref())?;
    // Whatever else lies there is a draft that a crash left.
    let is_kept = |name: &std::ffi::OsStr| {
        kept.as_ref().is_some_and(|kept| name.to_string_lossy().contains(kept))
    };
    let entries = walkdir::WalkDir::new(repo.path().join("objects")).into_iter().flatten();
    entries
        .filter(|it| {
            it.file_type().is_file() && !is_kept(it.file_name()) && it.file_name() != "alternates"
        })
        .try_for_each(|it| files::remove(it.path()))
}

/// Returns the name of the pack, which is on disk by then.
fn finish(repo: &Repository, mut pack: PackBuilder) -> Result<Option<String>> {
    if pack.object_count() == 0 {
        return Ok(None);
    }
    pack.set_threads(0);
    // A copy of the store may lack its empty folders.
    let folder = repo.path().join("objects/pack");
    fs::create_dir_all(&folder).at("create", &folder)?;
    pack.write(&folder, 0o400)?;
    fault::point()?;
    Ok(pack.name()?.map(str::to_owned))
}

fn remove(
    repo: &Repository,
    packs: &[Pack],
    loose: &[(Oid, PathBuf)],
    kept: Option<&str>,
) -> Result<()> {
    files::remove(&repo.path().join("objects/pack/multi-pack-index"))?;
    let is_kept =
        |pack: &&Pack| kept.is_some_and(|kept| pack.index.to_string_lossy().contains(kept));
    let files = packs.iter().filter(|pack| !is_kept(pack)).flat_map(|pack| {
        ["idx", "pack", "rev", "bitmap", "mtimes", "keep"]
            .map(|kind| pack.index.with_extension(kind))
    });
    git::without_packs(repo, || files.into_iter().try_for_each(|file| files::remove(&file)))?;
    loose.iter().try_for_each(|(_, path)| files::remove(path))?;
    for folder in loose.iter().filter_map(|(_, path)| path.parent()) {
        fs::remove_dir(folder).ok();
    }
    Ok(())
}

fn loose(repo: &Repository, folders: std::ops::Range<u32>) -> Vec<(Oid, PathBuf)> {
    let in_folder = |folder: u32| {
        let entries = fs::read_dir(repo.path().join(format!("objects/{folder:02x}")))
            .into_iter()
            .flatten()
            .flatten();
        entries.filter_map(move |it| {
            Some((
                format!("{folder:02x}{}", it.file_name().to_str().filter(|name| name.len() == 38)?)
                    .parse()
                    .ok()?,
                it.path(),
            ))
        })
    };
    folders.flat_map(in_folder).collect()
}

/// A version 2 index has a header and a table of 1,032 bytes, then 28 bytes an object, the first 20
/// in a list of ids.
const INDEX_HEADER: usize = 1032;

fn packs(repo: &Repository) -> Vec<Pack> {
    let entries = fs::read_dir(repo.path().join("objects/pack")).into_iter().flatten().flatten();
    let indexes =
        entries.filter(|entry| entry.path().extension().is_some_and(|kind| kind == "idx"));
    indexes
        .filter_map(|it| {
            Some(Pack {
                objects: (it.metadata().ok()?.len() as usize).checked_sub(INDEX_HEADER + 40)? / 28,
                index: it.path(),
            })
        })
        .collect()
}

fn objects_in(index: &Path) -> Result<Vec<Oid>> {
    let bytes = fs::read(index).at("read", index)?;
    let ids = || -> Option<Vec<Oid>> {
        let count = u32::from_be_bytes(
            bytes.strip_prefix(b"\xfftOc\0\0\0\x02")?.get(1020..1024)?.try_into().ok()?,
        ) as usize;
        bytes
            .get(INDEX_HEADER..INDEX_HEADER + 20 * count)?
            .chunks(20)
            .map(|id| Oid::from_bytes(id).ok())
            .collect()
    };
    ids().ok_or(std::io::ErrorKind::InvalidData).at("read", index)
}
