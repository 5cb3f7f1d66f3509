//! Edits a JSON file of the user's, and leaves every other byte of it as it is.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::{Plan, Step, read_exactly};
use crate::error::{Error, Result};

pub struct JsonFile {
    path: PathBuf,
    byte_order_mark: &'static str,
    root: CstRootNode,
    object: CstObject,
    /// What has changed. The file's own lines are never shown, since they may hold anything.
    lines: Vec<String>,
}

impl JsonFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_exactly(path)?.unwrap_or_default();
        let (byte_order_mark, text) =
            text.strip_prefix('\u{FEFF}').map_or(("", &*text), |text| ("\u{FEFF}", text));
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let refuse = |reason| Error::ForeignFile { path: path.to_owned(), reason };
        // The parser that keeps the layout forgives more than an agent would.
        if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
            return Err(refuse(format!("it is not valid JSON (line {})", error.line())));
        }
        let root = CstRootNode::parse(text, &Default::default());
        let root = root.map_err(|error| {
            refuse(format!("it cannot be read (line {})", error.line_display()))
        })?;
        let object =
            root.object_value().ok_or_else(|| refuse("it is not a JSON object".to_owned()))?;
        Ok(Self { path: path.to_owned(), byte_order_mark, root, object, lines: Vec::new() })
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    pub fn set(&mut self, [section, name]: [&str; 2], value: &Value) -> Result<()> {
        let entries =
            self.object.object_value_or_create(section).ok_or_else(|| self.misshapen(section))?;
        match entries.get(name) {
            Some(entry) => entry.set_value(input(value)),
            None => drop(entries.append(name, input(value))),
        }
        self.lines.push(format!("+ {section}.{name}"));
        Ok(())
    }

    pub fn push(&mut self, [section, name]: [&str; 2], value: &Value, shown: &str) -> Result<()> {
        let items = self
            .object
            .object_value_or_create(section)
            .and_then(|it| it.array_value_or_create(name));
        items.ok_or_else(|| self.misshapen(section))?.append(input(value));
        self.lines.push(format!("+ {section}.{name}: {shown}"));
        Ok(())
    }

    /// Removes an entry, and its section if that leaves it empty.
    pub fn remove(&mut self, [section, name]: [&str; 2]) {
        let Some(entries) = self.object.object_value(section) else { return };
        let Some(entry) = entries.get(name) else { return };
        entry.remove();
        if let Some(it) = self.object.get(section).filter(|_| entries.properties().is_empty()) {
            it.remove();
        }
        self.lines.push(format!("- {section}.{name}"));
    }

    /// In a list of groups, removes some items of each group's list `inner`, and whatever that
    /// leaves empty.
    pub fn remove_nested(
        &mut self,
        [section, name]: [&str; 2],
        inner: &str,
        is_ours: impl Fn(&Value) -> bool,
    ) {
        let Some(groups) = self.object.object_value(section).and_then(|it| it.array_value(name))
        else {
            return;
        };
        let mut has_removed = false;
        for group in groups.elements() {
            let items = group
                .as_object()
                .and_then(|group| group.array_value(inner))
                .map(|it| it.elements())
                .unwrap_or_default();
            let (ours, others): (Vec<_>, Vec<_>) = items
                .into_iter()
                .partition(|it| it.to_serde_value().is_some_and(|it| is_ours(&it)));
            has_removed |= !ours.is_empty();
            if others.is_empty() && !ours.is_empty() {
                group.remove()
            } else {
                for it in ours {
                    it.remove();
                }
            }
        }
        if has_removed && groups.elements().is_empty() {
            self.remove([section, name]);
        } else if has_removed {
            self.lines.push(format!("- our entry in {section}.{name}"));
        }
    }

    /// A file that is left with nothing in it goes, unless it is a link into the user's dotfiles.
    pub fn save(self, plan: &mut Plan) {
        let text = format!("{}{}", self.byte_order_mark, self.root);
        if self.lines.is_empty() {
            {}
        } else if self.object.properties().is_empty() && !self.path.is_symlink() {
            plan.remove(self.path)
        } else {
            plan.steps.push(Step::Edit { path: self.path, text, lines: self.lines })
        }
    }

    fn misshapen(&self, section: &str) -> Error {
        Error::ForeignFile {
            path: self.path.clone(),
            reason: format!("its \"{section}\" does not have the usual shape"),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, it)| (name.clone(), input(it))).collect(),
        ),
    }
}
