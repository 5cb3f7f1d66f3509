//! Codex: hooks in `hooks.json`, and the MCP server in `config.toml`.

use std::path::PathBuf;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use super::Codex;
use crate::agents::Agent;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::integrations::{PRIVACY_NOTE, Plan, SERVER, hooks, read_exactly, text_of};

const SERVERS: &str = "mcp_servers";

pub fn hooks_file(environment: &Environment) -> PathBuf {
    Codex.home(environment).join("hooks.json")
}

pub fn install(environment: &Environment) -> Result<Plan> {
    let (mut plan, mut config) = (Plan::default(), Config::read(environment)?);
    hooks::install(
        &mut plan,
        &hooks_file(environment),
        Codex.name(),
        environment,
        hooks::WindowsShell::PowerShell,
    )?;
    if config.server().is_some() && !config.has_ours() {
        return Err(config.refusal(format!("it has another MCP server named {SERVER}")));
    }
    let is_off = |name| {
        config.document.get("features").and_then(|it| it.get(name)?.as_bool()) == Some(false)
    };
    let are_hooks_off = is_off("hooks") || is_off("codex_hooks");

    if config.server().and_then(|server| server.get("enabled")?.as_bool()) == Some(false) {
        plan.note(format!(
            "Its config.toml has the MCP server {SERVER} disabled, so it gets no memory tools."
        ));
    }

    let mut unnamed = Table::new();
    unnamed.set_implicit(true);
    let misshapen = config.refusal(format!("its {SERVERS} does not have the usual shape"));
    let servers = config.document.entry(SERVERS).or_insert(Item::Table(unnamed));
    let new = if servers.is_inline_table() {
        value(InlineTable::new())
    } else {
        Item::Table(Table::new())
    };
    let server = servers.as_table_like_mut().map(|servers| servers.entry(SERVER).or_insert(new));
    let server = server
        .filter(|server| server.get("env").is_none_or(Item::is_table_like))
        .ok_or(misshapen)?;
    server["command"] = value(text_of(&plan.lasting_binary(environment)?)?);
    server["args"] = value(Array::from_iter(["mcp", "--root", text_of(&environment.root)?]));
    // Codex passes on only a few variables.
    server["env"]["DSH_HOME"] = value(text_of(&environment.dsh_home)?);
    config.save(&mut plan);

    plan.note(
        "One step is left for you: start Codex, open /hooks, and trust our two hooks. \
         Until then it skips them.",
    );
    if are_hooks_off {
        plan.note(
            "Its config.toml turns hooks off under [features], so it gets no brief or \
             recall until you take that out.",
        );
    }
    plan.note(PRIVACY_NOTE);
    Ok(plan)
}

pub fn uninstall(environment: &Environment) -> Result<Plan> {
    let (mut plan, mut config) = (Plan::default(), Config::read(environment)?);
    hooks::uninstall(&mut plan, &hooks_file(environment))?;
    if config.has_ours() {
        config.document[SERVERS].as_table_like_mut().and_then(|servers| servers.remove(SERVER));
        config.save(&mut plan);
    }
    Ok(plan)
}

struct Config {
    path: PathBuf,
    text: String,
    document: DocumentMut,
}

impl Config {
    fn read(environment: &Environment) -> Result<Self> {
        let path = Codex.home(environment).join("config.toml");
        let mut config = Self {
            text: read_exactly(&path)?.unwrap_or_default(),
            path,
            document: DocumentMut::new(),
        };
        let line_of =
            |at: usize| config.text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        let invalid = |error: toml_edit::TomlError| {
            config.refusal(format!(
                "it is not valid TOML (line {})",
                line_of(error.span().map_or(0, |span| span.start))
            ))
        };
        config.document = config.text.parse().map_err(invalid)?;
        Ok(config)
    }

    fn server(&self) -> Option<&Item> {
        self.document.get(SERVERS)?.get(SERVER)
    }

    fn has_ours(&self) -> bool {
        self.server().and_then(|server| server.get("args")?.get(0)?.as_str()) == Some("mcp")
    }

    fn refusal(&self, reason: String) -> Error {
        Error::ForeignFile { path: self.path.clone(), reason }
    }

    /// The library writes plain line ends and no byte order mark, whatever it read.
    fn save(self, plan: &mut Plan) {
        let (mark, mut text) = (
            if self.text.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" },
            self.document.to_string(),
        );
        if self.text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        plan.edit(
            &self.path,
            &self.text,
            (!text.is_empty() || self.path.is_symlink()).then(|| format!("{mark}{text}")),
        );
    }
}
