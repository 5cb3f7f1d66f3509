//! When memories came into the store. Their own dates say when they were said, which may be long
//! before.

use std::collections::{BTreeMap, HashSet};

use chrono::NaiveDate;
use git2::Commit;

use super::history::time_of;
use super::{Store, layout};
use crate::error::Result;
use crate::repo::git::{self, Difference};
use crate::time;

impl Store {
    /// By local day, the [endings](ending) of the files that it added. One comparison of trees
    /// covers a day, however many commits that has.
    pub fn arrivals(&self, since: NaiveDate) -> Result<BTreeMap<NaiveDate, Vec<String>>> {
        let repo = git::open(&self.root)?;
        let day_of = |commit: &Commit| time::day(time_of(commit));
        let (mut arrivals, mut next) = (BTreeMap::<_, Vec<_>>::new(), Some(git::head(&repo)?));
        while let Some(last) = next.filter(|commit| day_of(commit) >= since) {
            let mut earlier = std::iter::successors(last.parent(0).ok(), |it| it.parent(0).ok());
            next = earlier.find(|commit| day_of(commit) != day_of(&last));
            let before = next.as_ref().map(Commit::tree_id);
            let mut files = git::differences(&repo, before, Some(last.tree_id()))?;
            files.retain(|file| layout::is_record(&file.path) && !file.path.contains("rollouts/"));
            let (old, new): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.old.is_some());
            let name = |file: &Difference| ending(&file.path).to_owned();
            let moved: HashSet<String> = old.into_iter().map(name).collect();
            let added = new.into_iter().map(name).filter(|name| !moved.contains(name));
            arrivals.entry(day_of(&last)).or_default().extend(added);
        }
        Ok(arrivals)
    }
}

/// The end of a file's name, which is its memory's id and stays when it is moved or reworded.
pub fn ending(path: &str) -> &str {
    path.rsplit('-').next().unwrap_or_default()
}
