//! The rows of the state: JSON values by key.

use std::time::Duration;

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub type SqlResult<T> = rusqlite::Result<T>;

/// Inside a transaction or outside one.
pub struct State<'a>(pub &'a Connection);

impl State<'_> {
    /// A value that cannot be read counts as missing.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> SqlResult<Option<T>> {
        let mut select = self.0.prepare_cached("SELECT value FROM state WHERE key = ?")?;
        let value: Option<String> = select.query_row([key], |row| row.get(0)).optional()?;
        Ok(value.and_then(|value| serde_json::from_str(&value).ok()))
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> SqlResult<()> {
        let json = serde_json::to_string(value)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        self.0
            .prepare_cached("REPLACE INTO state VALUES (?, ?, unixepoch())")?
            .execute((key, json))
            .map(drop)
    }

    pub fn update<T: Serialize + DeserializeOwned + Default>(
        &self,
        key: &str,
        change: impl FnOnce(&mut T),
    ) -> SqlResult<()> {
        let mut value = self.get(key)?.unwrap_or_default();
        change(&mut value);
        self.put(key, &value)
    }

    pub fn rename(&self, from: &str, to: &str) -> SqlResult<()> {
        self.0.execute("UPDATE OR REPLACE state SET key = ? WHERE key = ?", [to, from]).map(drop)
    }

    /// Removes the values whose keys start so, and that have not been saved for some time.
    pub fn remove_all(&self, prefix: &str, unsaved_for: Duration) -> SqlResult<()> {
        let sql = "DELETE FROM state WHERE key GLOB ?1 AND (?2 = 0 OR saved < unixepoch() - ?2)";
        self.0.execute(sql, (format!("{prefix}*"), unsaved_for.as_secs() as i64)).map(drop)
    }
}
