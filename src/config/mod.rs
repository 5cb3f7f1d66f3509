//! Settings, kept in `$DSH_HOME/dsh-memory.toml`: outside the store, so that nothing in it can
//! change them.
//!
//! [`table`] declares each setting once. A [`SettingsFile`] is the user's text, which keeps its
//! comments when it is changed; [`Settings`] are its checked values. [`Pauses`] remembers when
//! `enabled` was off.

mod pauses;
pub mod purged;
mod table;
mod value;

use std::path::{Path, PathBuf};

pub use pauses::Pauses;
use serde::Serialize;
pub use table::Settings;
use table::{Declared, TABLE};
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};
pub use value::{Extractor, Folder, Span};

use crate::error::{Error, Malformed, Result};
use crate::files;

/// One setting as it stands.
#[derive(Debug, Serialize)]
pub struct Setting {
    pub key: &'static str,
    pub value: serde_json::Value,
    pub meaning: &'static str,
}

impl Settings {
    /// The extractor that is chosen, or else the one that was.
    pub fn extractor_when_on(&self) -> Extractor {
        let chosen = [self.sync_extractor, self.model_last_extractor];
        chosen.into_iter().find(|it| *it != Extractor::Rules).unwrap_or(Extractor::Dsh)
    }

    /// Who that one is, for the user.
    pub fn model_title(&self) -> String {
        match self.extractor_when_on() {
            Extractor::Openai => {
                let url = url::Url::parse(&self.model_base_url).ok();
                format!(
                    "{} ({})",
                    self.model_name,
                    url.as_ref().and_then(url::Url::host_str).unwrap_or("?")
                )
            }
            Extractor::Command => self.model_command.0.first().cloned().unwrap_or_default(),
            agent => crate::agents::named(&agent.to_string())
                .map_or(String::new(), |it| it.title().to_owned()),
        }
    }

    pub fn get(&self, key: &str) -> Result<Setting> {
        Ok(self.describe(declared(key)?))
    }

    pub fn list(&self) -> Vec<Setting> {
        TABLE.iter().map(|declared| self.describe(declared)).collect()
    }

    fn describe(&self, declared: &Declared) -> Setting {
        Setting { key: declared.key, value: (declared.get)(self), meaning: declared.meaning }
    }
}

pub struct SettingsFile {
    path: PathBuf,
    text: String,
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path)?.unwrap_or_default();
        let text = files::decode_strictly(&bytes)
            .map_err(|fault| Error::MalformedFile { path: path.to_owned(), fault })?;
        Ok(Self { path: path.to_owned(), text })
    }

    /// The file's values over the defaults. An unknown key is an error: a misspelt `exclude` must
    /// not pass.
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        self.apply(self.parse()?.as_table(), "", &mut settings)?;
        Ok(settings)
    }

    pub fn mentions(&self, key: &str) -> bool {
        self.parse().is_ok_and(|document| document.contains_key(key))
    }

    /// Changes one setting to what the user typed, and saves the file.
    pub fn set(&mut self, key: &str, typed: &str) -> Result<Setting> {
        let declared = declared(key)?;
        let mut settings = Settings::default();
        let bad = |reason| Error::BadSetting { key: declared.key.to_owned(), reason };
        (declared.set)(&mut settings, &typed.into()).map_err(bad)?;
        let setting = settings.describe(declared);
        let value = setting.value.serialize(toml_edit::ser::ValueSerializer::new());
        let mut value = value.map_err(|error| bad(error.to_string()))?;

        let mut document: DocumentMut = self.parse()?.into_mut();
        let slot = match declared.key.split_once('.') {
            Some((section, name)) => {
                &mut document.entry(section).or_insert(Item::Table(Table::new()))[name]
            }
            None => &mut document[declared.key],
        };
        if let Some(old) = slot.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *slot = Item::Value(value);
        self.text = document.to_string();
        files::write_output(&self.path, self.text.as_bytes())?;
        Ok(setting)
    }

    fn parse(&self) -> Result<Document<String>> {
        let document = Document::parse(self.text.clone());
        let document =
            document.map_err(|error| self.fault(error.span(), error.message().to_owned()))?;
        let is_section = |name: &str| {
            TABLE.iter().any(|it| it.key.split_once('.').is_some_and(|key| key.0 == name))
        };
        if let Some((name, item)) =
            document.iter().find(|(name, item)| is_section(name) && !item.is_table_like())
        {
            return Err(self.fault(item.span(), format!("{name} is a section, not a setting")));
        }
        Ok(document)
    }

    fn apply(&self, table: &dyn TableLike, prefix: &str, settings: &mut Settings) -> Result<()> {
        for (name, item) in table.iter() {
            let key = format!("{prefix}{name}");
            if let Some(section) = item.as_table_like() {
                self.apply(section, &format!("{key}."), settings)?;
                continue;
            }
            let declared =
                declared(&key).map_err(|unknown| self.fault(item.span(), unknown.to_string()))?;
            let value = item.as_value().ok_or_else(|| "expected one value".to_owned());
            value
                .and_then(|value| (declared.set)(settings, value))
                .map_err(|reason| self.fault(item.span(), format!("{key}: {reason}")))?;
        }
        Ok(())
    }

    fn fault(&self, span: Option<std::ops::Range<usize>>, reason: String) -> Error {
        let before = self.text.bytes().take(span.map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        Error::MalformedFile { path: self.path.clone(), fault: Malformed { line, reason } }
    }
}

fn declared(key: &str) -> Result<&'static Declared> {
    let wanted = key.trim().to_lowercase().replace('-', "_");
    TABLE
        .iter()
        .find(|declared| declared.key == wanted)
        .ok_or_else(|| Error::UnknownSetting(key.to_owned()))
}
