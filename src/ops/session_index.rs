//! Which session index is of use now, and telling the user once that there is one.

use super::Memory;
use crate::error::Result;
use crate::index::sessions::IndexFile;
use crate::local::Guarded;

/// In the local state: whether the user has yet to hear of the index. Unset until it is first filled.
const UNANNOUNCED: &str = "session-index.unannounced";

impl Memory {
    /// Its signature holds whatever decides, for a whole log, what may be indexed and where. When
    /// any of that changes, the index is built again.
    pub(super) fn session_index(&self) -> Result<IndexFile<'_>> {
        let (settings, projects) = (&self.settings, self.projects()?);
        let signature = serde_json::json!([
            self.redactor.signature(),
            settings.sessions_index,
            settings.exclude,
            settings.model_exclude,
            settings.capture_assistant,
            self.store.erasing_removals(&self.redactor)?,
            projects.merged_away().collect::<Vec<_>>(),
            projects.split_off().collect::<Vec<_>>(),
        ]);
        Ok(IndexFile::of(self.store.local(), &signature.to_string()))
    }

    /// What may no longer be indexed should not wait on disk for the next sync.
    pub(super) fn drop_stale_session_index(&self) -> Result<()> {
        let file = self.session_index()?;
        if !file.is_current()
            && let Some(_lock) = self.store.local().try_lock(Guarded::Sync)?
        {
            file.delete()?;
        }
        Ok(())
    }

    /// A store that has synced before it had an index was made by a release without one.
    pub(super) fn note_first_fill(&self, has_synced_before: bool) -> Result<()> {
        match self.store.local().get::<bool>(UNANNOUNCED) {
            None => self.store.local().put(UNANNOUNCED, &has_synced_before),
            Some(_) => Ok(()),
        }
    }

    /// True once, for the door that is to tell the user.
    pub fn take_index_announcement(&self) -> bool {
        let local = self.store.local();
        self.settings.sessions_index
            && local.get(UNANNOUNCED) == Some(true)
            && local.put(UNANNOUNCED, &false).is_ok()
    }
}
