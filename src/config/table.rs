//! Each setting's key, type, default and meaning.

use std::time::Duration;

use super::value::{Argv, Extractor, Folder, FromToml, Pattern, Span, Variable};
use crate::agents::AnyAgent;
use crate::agents::dsh::Dsh;

pub struct Declared {
    pub key: &'static str,
    pub meaning: &'static str,
    pub get: fn(&Settings) -> serde_json::Value,
    pub set: fn(&mut Settings, &toml_edit::Value) -> Result<(), String>,
}

macro_rules! settings {
    ($($key:literal $field:ident: $type:ty = $default:expr, $meaning:literal;)*) => {
        #[derive(Debug, Clone)]
        pub struct Settings {
            $(#[doc = $meaning] pub $field: $type,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        pub const TABLE: &[Declared] = &[$(Declared {
            key: $key,
            meaning: $meaning,
            get: |settings| serde_json::json!(settings.$field),
            set: |settings, value| FromToml::from_toml(value).map(|value| settings.$field = value),
        },)*];
    };
}

settings! {
    "enabled" enabled: bool = true,
        "Off: agents neither read nor write, sync does nothing, and what is said \
         meanwhile is never learned";
    "exclude" exclude: Vec<Folder> = vec![],
        "Directories, with their projects, in which nothing is learned, saved by an \
         agent or recalled";
    "redact.patterns" redact_patterns: Vec<Pattern> = vec![],
        "Regular expressions for your own secret formats, added to the built-in ones";
    "sync.share" sync_share: bool = false,
        "Pull before and push after each sync, once you have pushed by hand";
    "sync.idle" sync_idle: Span = Span(Duration::from_mins(10)),
        "How long a log must be quiet before it is read; 0 also reads sessions in use";
    "sync.sources" sync_sources: Vec<AnyAgent> = vec![&Dsh],
        "The agents whose logs are read: dsh, claude, codex. `install` adds its own";
    "sync.extractor" sync_extractor: Extractor = Extractor::Rules,
        "What reflects on your prompts besides the rules: dsh, claude, codex, openai or command";
    "capture.explicit" capture_explicit: bool = true,
        "Learn what you ask to have remembered";
    "capture.implied" capture_implied: bool = true,
        "Learn standing rules and decisions stated in passing";
    "capture.scripted" capture_scripted: bool = false,
        "Also learn from the prompts of claude -p, its SDK and codex exec, if you type \
         them yourself";
    "capture.turns" capture_turns: bool = false,
        "Keep the redacted text of each turn in the store, for good and on other machines";
    "capture.assistant" capture_assistant: bool = true,
        "Include the assistant's replies in captured turns and the session index";
    "sessions.index" sessions_index: bool = true,
        "Keep a local, redacted index of your sessions, to be searched; off deletes it";
    "model.last_extractor" model_last_extractor: Extractor = Extractor::Dsh,
        "The extractor that the switch in DSH's Settings brings back";
    "model.base_url" model_base_url: String = String::new(),
        "For openai: the endpoint, such as https://api.deepseek.com/v1";
    "model.name" model_name: String = String::new(),
        "For openai: the model";
    "model.api_key_env" model_api_key_env: Variable = Variable::default(),
        "For openai: the name of the variable that holds the key";
    "model.command" model_command: Argv = Argv::default(),
        "For command: the program and its arguments, as a JSON array";
    "model.env" model_env: Vec<Variable> = vec![],
        "For a program: the names of the variables that it is given";
    "model.exclude" model_exclude: Vec<Folder> = vec![],
        "Directories, with their projects, whose sessions no model or agent is given";
    "model.timeout" model_timeout: Span = Span(Duration::from_mins(5)),
        "How long one call may take";
    "model.request_tokens" model_request_tokens: usize = 24_000,
        "The size of one request. It shrinks by itself for a server with a small context";
    "model.max_tokens_per_run" model_max_tokens_per_run: usize = 200_000,
        "What one sync may spend, failed calls included";
    "model.max_tokens_per_day" model_max_tokens_per_day: usize = 500_000,
        "What all syncs of one day (in UTC) may spend";
    "recall.max_items" recall_max_items: usize = 4,
        "The most memories that one prompt recalls";
    "recall.max_chars" recall_max_chars: usize = 2000,
        "The size of the block that one prompt recalls, in characters";
    "brief.max_chars" brief_max_chars: usize = 6000,
        "The size of the block that a session starts with, in characters";
    "skills.root" skills_root: Vec<Folder> = vec![],
        "The folder, or folders, to which global skills are published, in place of \
         $DSH_HOME/skills";
    "journal.enabled" journal_enabled: bool = true,
        "Keep a record of runs, without any text; off adds nothing and deletes nothing";
}
