//! Our two hooks in an agent's JSON settings. Claude Code and Codex share their shape.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::json_file::JsonFile;
use super::{Plan, check_binary, text_of};
use crate::environment::Environment;
use crate::error::Result;
use crate::problem::Problem;
use crate::{files, platform};

const EVENTS: [&str; 2] = ["SessionStart", "UserPromptSubmit"];
const TIMEOUT_SECONDS: u32 = 10;

/// The one in which an agent runs its hooks there.
#[derive(PartialEq)]
pub enum WindowsShell {
    GitBash,
    PowerShell,
}

pub fn install(
    plan: &mut Plan,
    path: &Path,
    name: &str,
    environment: &Environment,
    shell: WindowsShell,
) -> Result<()> {
    let binary = plan.lasting_binary(environment)?;
    let (dsh_home, root) = (text_of(&environment.dsh_home)?, text_of(&environment.root)?);
    let words = [text_of(&binary)?, "hook", name, "--dsh-home", dsh_home, "--root", root];
    let command = platform::hook_line(&words, shell == WindowsShell::PowerShell);
    let mut file = JsonFile::read(path)?;
    for event in EVENTS {
        // One that is as it should be stays in its place: Codex trusts a hook by its place and
        // content.
        if ours_in(&file.value(), event).ne([command.as_str()]) {
            remove(&mut file, event);
            let hook = json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]});
            file.push(["hooks", event], &hook, &command)?;
        }
    }
    file.save(plan);
    Ok(())
}

pub fn uninstall(plan: &mut Plan, path: &Path) -> Result<()> {
    let mut file = JsonFile::read(path)?;
    for event in EVENTS {
        remove(&mut file, event);
    }
    file.save(plan);
    Ok(())
}

pub fn fault(integration: &str, path: &Path) -> Option<Problem> {
    check_binary(integration, &installed_binary(path)?)
}

/// The binary that our hooks in a file run.
pub fn installed_binary(path: &Path) -> Option<PathBuf> {
    let settings = files::read_json(path)?;
    EVENTS.iter().flat_map(|event| ours_in(&settings, event)).find_map(binary_of)
}

fn remove(file: &mut JsonFile, event: &str) {
    file.remove_nested(["hooks", event], "hooks", |hook| {
        hook["command"].as_str().and_then(binary_of).is_some()
    });
}

fn ours_in<'a>(settings: &'a Value, event: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let groups = settings["hooks"][event].as_array().into_iter().flatten();
    let hooks = groups.flat_map(|group| group["hooks"].as_array().into_iter().flatten());
    hooks.filter_map(|hook| hook["command"].as_str()).filter(|command| binary_of(command).is_some())
}

/// The binary that a command runs, if it is a hook that `install` wrote.
fn binary_of(command: &str) -> Option<PathBuf> {
    let from_powershell = command.strip_prefix("& ").map(|rest| rest.replace("''", r"'\''"));
    match &shell_words::split(from_powershell.as_deref().unwrap_or(command)).ok()?[..] {
        [binary, hook, _, flag, _, _, _] if hook == "hook" && flag == "--dsh-home" => {
            Some(binary.into())
        }
        _ => None,
    }
}
