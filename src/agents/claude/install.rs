//! Claude Code: hooks in `settings.json`, and the MCP server in `.claude.json`.

use std::path::PathBuf;

use serde_json::json;

use super::{Claude, state_file};
use crate::agents::Agent;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::integrations::json_file::JsonFile;
use crate::integrations::{PRIVACY_NOTE, Plan, SERVER, hooks, text_of};

pub fn hooks_file(environment: &Environment) -> PathBuf {
    Claude.home(environment).join("settings.json")
}

pub fn install(environment: &Environment) -> Result<Plan> {
    let (mut plan, path) = (Plan::default(), state_file(environment));
    hooks::install(
        &mut plan,
        &hooks_file(environment),
        Claude.name(),
        environment,
        hooks::WindowsShell::GitBash,
    )?;

    let mut state = JsonFile::read(&path)?;
    let old = state.value()["mcpServers"][SERVER].take();
    if !old.is_null() && old["args"][0] != "mcp" {
        return Err(Error::ForeignFile {
            path,
            reason: format!("it has another MCP server named {SERVER}"),
        });
    }
    let mut new = if old["env"].is_object() { old.clone() } else { json!({"type": "stdio"}) };
    new["command"] = text_of(&plan.lasting_binary(environment)?)?.into();
    new["args"] = json!(["mcp", "--root", text_of(&environment.root)?]);
    new["env"]["DSH_HOME"] = text_of(&environment.dsh_home)?.into();
    if new != old {
        state.set(["mcpServers", SERVER], &new)?;
    }
    state.save(&mut plan);

    plan.note(
        "Claude Code has memory from its next session on. It asks before it first uses \
         each memory tool.",
    );
    if JsonFile::read(&hooks_file(environment))?.value()["disableAllHooks"] == true {
        plan.note(
            "Its settings have disableAllHooks, so it gets no brief or recall until you \
             take that out.",
        );
    }
    plan.note(PRIVACY_NOTE);
    Ok(plan)
}

pub fn uninstall(environment: &Environment) -> Result<Plan> {
    let (mut plan, mut state) = (Plan::default(), JsonFile::read(&state_file(environment))?);
    hooks::uninstall(&mut plan, &hooks_file(environment))?;
    if state.value()["mcpServers"][SERVER]["args"][0] == "mcp" {
        state.remove(["mcpServers", SERVER]);
    }
    state.save(&mut plan);
    Ok(plan)
}
