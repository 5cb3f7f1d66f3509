//! The latest commits that each project's chats were told of, for `/memory undo`.

use super::Local;
use crate::record::Scope;

const KEY: &str = "told";
const MAX_KEPT: usize = 200;

/// A scope's mark and a commit, oldest first.
type Told = Vec<(String, String)>;

impl Local {
    /// If this fails, the commit can still be undone by name.
    pub fn note_told(&self, scopes: &[Scope], commit: &str) {
        let note = |told: &mut Told| {
            told.extend(scopes.iter().map(|it| (it.mark().to_owned(), commit.to_owned())));
            told.drain(..told.len().saturating_sub(MAX_KEPT));
        };
        self.write(|state| state.update(KEY, note)).ok();
    }

    /// Takes the latest commit that was told in one of some scopes off their list.
    pub fn take_told(&self, scopes: &[Scope]) -> Option<String> {
        let is_theirs = |mark: &String| scopes.iter().any(|scope| scope.mark() == mark);
        let (_, commit) = self.get::<Told>(KEY)?.into_iter().rfind(|(mark, _)| is_theirs(mark))?;
        let take = |told: &mut Told| told.retain(|(mark, it)| !is_theirs(mark) || *it != commit);
        self.write(|state| state.update(KEY, take)).ok()?;
        Some(commit)
    }
}
