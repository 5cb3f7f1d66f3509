//! What users read on the dashboard, in the plugin and in notices: one Fluent catalogue for each
//! language, in `templates/messages`. The command line and commit messages are English.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const ENGLISH: &str = include_str!("../templates/messages/en.ftl");
const CHINESE: &str = include_str!("../templates/messages/zh.ftl");

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum Language {
    #[default]
    English,
    Chinese,
}

/// An enum whose variants the catalogue words. A variant's id is the prefix and its name in JSON.
/// Its fields are the arguments, and a single one without a name is `$value`.
pub trait Message: Serialize {
    const PREFIX: &str;

    fn in_language(&self, language: Language) -> String {
        let (id, arguments) = self.parts();
        language.format(&id, &arguments)
    }

    fn english(&self) -> String {
        self.in_language(Language::English)
    }

    /// Its id and its arguments.
    fn parts(&self) -> (String, Value) {
        let (name, fields) = match json!(self) {
            Value::Object(variant) => variant.into_iter().next().unwrap_or_default(),
            name => (name.as_str().unwrap_or_default().to_owned(), Value::Null),
        };
        (
            format!("{}-{name}", Self::PREFIX),
            if fields.is_object() { fields } else { json!({"value": fields}) },
        )
    }
}

impl From<String> for Language {
    fn from(tags: String) -> Self {
        Self::named(&tags)
    }
}

impl Language {
    /// From a tag, or a list of them with the preferred one first.
    pub fn named(tags: &str) -> Self {
        if tags.trim().to_lowercase().starts_with("zh") { Self::Chinese } else { Self::English }
    }

    /// A message that is plain text.
    pub fn text(self, id: &'static str) -> &'static str {
        let pattern = self.bundle().get_message(id).and_then(|message| message.value());
        match pattern.map(|pattern| self.bundle().format_pattern(pattern, None, &mut Vec::new())) {
            Some(std::borrow::Cow::Borrowed(text)) => text,
            _ => id,
        }
    }

    /// `arguments` is an object of strings and numbers. An unknown id stands for itself.
    pub fn format(self, id: &str, arguments: &Value) -> String {
        let Some(pattern) = self.bundle().get_message(id).and_then(|message| message.value())
        else {
            return id.to_owned();
        };
        let mut named = FluentArgs::new();
        for (name, value) in arguments.as_object().into_iter().flatten() {
            named.set(
                name,
                value.as_f64().map_or_else(|| FluentValue::from(value.as_str()), FluentValue::from),
            );
        }
        self.bundle().format_pattern(pattern, Some(&named), &mut Vec::new()).into_owned()
    }

    /// The messages whose ids start so, by the rest of their ids, with `{name}` where an argument
    /// belongs.
    pub fn templates(self, prefix: &str) -> Map<String, Value> {
        let names = ENGLISH.lines().filter_map(|line| line.strip_prefix(prefix)?.split(' ').next());
        let template =
            |name| self.format(&format!("{prefix}{name}"), &Value::Null).replace("{$", "{");
        names.map(|name| (name.to_owned(), template(name).into())).collect()
    }

    /// Reasons and problems are phrases, which start in lower case and have no full stop.
    pub fn sentence(self, mut phrase: String) -> String {
        let starts_with_word = phrase
            .split(' ')
            .next()
            .is_some_and(|first| first.bytes().all(|it| it.is_ascii_lowercase()));
        if let Some(initial) = phrase.get_mut(..1)
            && starts_with_word
        {
            initial.make_ascii_uppercase();
        }
        self.format("sentence", &json!({"phrase": phrase}))
    }

    fn bundle(self) -> &'static FluentBundle<FluentResource> {
        static BUNDLES: [LazyLock<FluentBundle<FluentResource>>; 2] =
            [LazyLock::new(|| load("en", ENGLISH)), LazyLock::new(|| load("zh", CHINESE))];
        &BUNDLES[self as usize]
    }
}

fn load(tag: &str, source: &str) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(Vec::from_iter(tag.parse()));
    // Its marks of direction would show in a terminal.
    bundle.set_use_isolating(false);
    // The key of a variant cannot hold a space.
    let as_key = bundle.add_function("KEY", |arguments, _| match arguments {
        [FluentValue::String(words)] => words.replace(' ', "-").into(),
        _ => FluentValue::Error,
    });
    as_key.expect("it is added once");
    let resource =
        FluentResource::try_new(source.to_owned()).expect("a test parses each catalogue");
    bundle.add_resource(resource).expect("no id stands twice");
    bundle
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_catalogues_have_the_same_messages() {
        let ids = |source: &'static str| {
            source.lines().filter_map(|line| Some(line.split_once(" = ")?.0)).collect::<Vec<_>>()
        };
        assert_eq!(ids(ENGLISH), ids(CHINESE));
        let counts = [Language::English, Language::Chinese]
            .map(|it| it.format("notice-learned", &json!({"count": 1})));
        assert_eq!(counts, ["Learned 1 memory.", "学到 1 条记忆。"]);
        assert_eq!(Language::English.templates("plugin-")["last-sync"], "Last sync: {time}");
        let held = Language::Chinese.format("hold-personal", &json!({"value": "email address"}));
        assert_eq!(held, "含有个人信息（邮箱地址）");
    }
}
