//! A purge of this store: its files, every ref, and what is left of the old history.

use git2::{Oid, Repository};

use super::epoch::{Epoch, Purge};
use super::erasure::{Erasure, Fate};
use super::intent::{self, FollowUp};
use super::rewrite::Rewriter;
use super::tombstones::{is_cut_off, is_purge};
use super::{CommitId, Operation, Reach, Store, Transaction, layout, message};
use crate::error::{Error, Result};
use crate::files;
use crate::gate::Removal;
use crate::record::{Selection, UNSHARED_REF};
use crate::redact::Redactor;
use crate::repo::{fault, git, packing};

impl Store {
    /// The lines of the removals that must leave nothing in a cache of the logs: purges and
    /// cut-offs. Once another machine has purged a text that this one cannot mask, any removed
    /// statement may hold it, and all count.
    pub fn erasing_removals(&self, redactor: &Redactor) -> Result<String> {
        let mut files = self.tombstone_files_where(|it| is_purge(it) || is_cut_off(it))?;
        if files
            .iter()
            .any(|(path, file)| is_purge(path) && Purge::read(file).is_unknown_to(redactor))
        {
            files = self.tombstone_files_where(|_| true)?;
        }
        Ok(files.into_values().map(|file| file + "\n").collect())
    }

    /// The user's refs whose history is not all a part of the branch's, and is of an earlier epoch.
    pub fn unpurged_refs(&self) -> Result<Vec<String>> {
        let repo = git::open(&self.root)?;
        let (head, mut names) = (git::head(&repo)?.id(), Vec::new());
        let epoch = Epoch::at(&repo, head)?;
        for reference in repo.references()? {
            let reference = reference?;
            let (name, tip) = (reference.name()?, reference.peel_to_commit()?.id());
            if name != UNSHARED_REF
                && !git::contains(&repo, head, tip)
                && Epoch::at(&repo, tip)? != epoch
            {
                names.push(name.to_owned());
            }
        }
        Ok(names)
    }

    /// Refuses if erasing the old history would take something of the user's with it.
    pub fn check_erasable(&self, erasure: &Erasure) -> Result<()> {
        let repo = git::open(&self.root)?;
        if !repo.worktrees()?.is_empty() {
            return Err(Error::WouldBeLost("a linked worktree of the store".to_owned()));
        }
        for reference in repo.references()? {
            let reference = reference?;
            let name = reference.name()?;
            let target =
                reference.peel_to_tag().map_or(reference.target(), |tag| Some(tag.target_id()));
            let short = name.splitn(3, '/').last().unwrap_or(name);
            let what = match name {
                _ if name.starts_with("refs/remotes/") || name == UNSHARED_REF => continue,
                // All but the newest live only in a reflog.
                "refs/stash" => "what is stashed".to_owned(),
                _ if name.starts_with("refs/notes/") => format!("the notes in {name}"),
                _ if target.is_none_or(|target| repo.find_commit(target).is_err()) => {
                    format!("{name}, which names no commit")
                }
                _ if erasure.blank(short) != short => {
                    format!("the ref {name}, whose name must go too")
                }
                _ => continue,
            };
            return Err(Error::WouldBeLost(what));
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Rewrites every ref, begins an epoch, and erases all that is left of the old history.
    pub fn erase(self, erasure: &Erasure, reach: Reach, mut purge: Purge) -> Result<CommitId> {
        let (store, repo) = (self.store, &self.repo);
        self.erase_loose_files(erasure)?;

        let odb = repo.odb()?;
        let _in_memory = odb.add_new_mempack_backend(i32::MAX)?;
        let rewriter = Rewriter::run(repo, erasure, None)?;
        let old = git::head(repo)?;
        let rewritten = repo.find_commit(rewriter.new_id(old.id()))?;
        let operation = Operation::Purge(reach.dropped.len() + reach.blanked.len());
        purge.removals.extend(reach.tombstones.into_iter().map(Removal::Tombstone));
        let (path, file) = purge.file(self.now);
        let mut tree = git2::build::TreeUpdateBuilder::new();
        tree.upsert(path, repo.blob(file.as_bytes())?, git2::FileMode::Blob)?;
        let tree = repo.find_tree(tree.create_updated(repo, &rewritten.tree()?)?)?;
        let message = message::in_epoch(operation.message(&[]), Epoch::of(repo, &tree).name(), &[]);
        let new = git::write_commit(repo, &tree, &[&rewritten], &message)?;

        let (branch, mut others) = (git::branch(repo)?, Vec::new());
        for reference in repo.references()? {
            let reference = reference?;
            if reference.name()? != branch && !reference.name()?.starts_with("refs/remotes/") {
                others.push((
                    reference.name()?.to_owned(),
                    rewriter.new_id(reference.peel_to_commit()?.id()),
                ));
            }
        }
        let tips: Vec<Oid> = others.iter().map(|(_, tip)| *tip).chain([new]).collect();
        packing::write_whole_pack(repo, &tips)?;
        fault::point()?;

        let on_disk = git::open(&store.root)?;
        // What is known of a remote would be untrue after a rewrite.
        let mut refs = git::remote_refs(repo)?;
        for (name, tip) in others {
            let target = retag(&on_disk, &name, tip, erasure)?;
            refs.push((name, Some(target)));
        }
        let follow_up = FollowUp { erase: Some(refs), cursors: None };
        drop(odb);
        git::without_packs(repo, || intent::publish(store, &on_disk, &old, new, &follow_up, None))?;
        Ok(CommitId(new))
    }

    fn erase_loose_files(&self, erasure: &Erasure) -> Result<()> {
        for (path, bytes) in self.store.loose_files()? {
            let place = self.store.root.join(&path);
            // An editor's swap file is no text, and of no use with a part cut out.
            let is_text = layout::covers(&Selection::All, &path, false)
                || files::decode_strictly(&bytes).is_ok();
            match erasure.file(&path, &bytes, self.now).0 {
                Fate::Kept => {}
                Fate::Blanked(bytes) if is_text => files::replace(&place, &bytes)?,
                Fate::Blanked(_) | Fate::Dropped => files::remove(&place)?,
            }
        }
        Ok(())
    }
}

/// What a ref is to name: the rewritten commit, or a tag of it with the old one's message.
fn retag(repo: &Repository, name: &str, commit: Oid, erasure: &Erasure) -> Result<Oid> {
    let Ok(tag) = repo.find_reference(name)?.peel_to_tag() else { return Ok(commit) };
    let said = String::from_utf8_lossy(tag.message_bytes().unwrap_or_default());
    let message = erasure.message(&said);
    if tag.target_id() == commit && message == said {
        return Ok(tag.id());
    }
    let tagger = tag.tagger().map_or_else(|| git2::Signature::now(git::NAME, git::EMAIL), Ok)?;
    Ok(repo.tag_annotation_create(
        tag.name()?,
        &repo.find_object(commit, None)?,
        &tagger,
        &message,
    )?)
}
