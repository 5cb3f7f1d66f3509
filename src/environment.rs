//! The process environment: read once into an [`Environment`], and rebuilt from an allow-list for
//! every child.

use std::env;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{At, Error, Result};
use crate::platform;

const OWN_PATHS: [&str; 4] = ["DSH_HOME", "DSH_MEMORY_ROOT", "CLAUDE_CONFIG_DIR", "CODEX_HOME"];

/// What an editor or a browser needs to find the user's terminal, desktop and its own settings.
#[rustfmt::skip]
const DESKTOP: &[&str] = &[
    "TERM*", "COLORTERM", "TMUX*", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS", "XDG_*", "SHELL", "USER", "LOGNAME", "TZ", "VSCODE_IPC_HOOK_CLI",
    "NVIM*", "VIMINIT", "BROWSER",
];

/// Where things are on this machine.
#[derive(Debug, Clone)]
pub struct Environment {
    pub home: PathBuf,
    pub dsh_home: PathBuf,
    pub config_home: PathBuf,
    /// The store.
    pub root: PathBuf,
}

impl Environment {
    /// Reads the environment; the arguments override their variables. An empty variable counts as
    /// unset.
    pub fn read(root: Option<&Path>, dsh_home: Option<&Path>) -> Result<Self> {
        let home = env::home_dir().ok_or(Error::NoHome)?;
        let variable = |name| match env::var_os(name).filter(|value| !value.is_empty()) {
            None => Ok(None),
            // A relative path would name another folder under cron than in the user's shell.
            Some(value) => match expand_tilde(Path::new(&value), &home) {
                path if path.is_absolute() => Ok(Some(path)),
                _ => Err(Error::RelativeVariable(name)),
            },
        };
        let given = |path: &Path| path::absolute(expand_tilde(path, &home)).at("find", path);
        let dsh_home = match dsh_home {
            Some(dsh_home) => given(dsh_home)?,
            None => variable("DSH_HOME")?.unwrap_or_else(|| home.join(".dsh")),
        };
        let root = match root {
            Some(root) => given(root)?,
            None => {
                variable("DSH_MEMORY_ROOT")?.unwrap_or_else(|| dsh_home.join("storages/memory"))
            }
        };
        let config_home =
            variable("XDG_CONFIG_HOME").ok().flatten().unwrap_or_else(|| home.join(".config"));
        // Without its trailing slash or dot, a root that is a symlink shows as one.
        Ok(Self { root: root.components().collect(), dsh_home, config_home, home })
    }

    /// The path in another program's variable, which its user may have set to a relative one.
    pub fn foreign_path(&self, variable: &str) -> Option<PathBuf> {
        path::absolute(expand_tilde(Path::new(&env::var_os(variable)?), &self.home)).ok()
    }

    pub fn settings_file(&self) -> PathBuf {
        self.dsh_home.join("dsh-memory.toml")
    }
}

pub fn expand_tilde(path: &Path, home: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest))
}

/// A command that inherits only paths and the locale, so that no credential reaches it.
pub fn rebuilt(program: impl AsRef<OsStr>) -> Command {
    rebuilt_with(program, &[""; 0])
}

/// As [`rebuilt`], and with these variables too. A name that ends in `*` stands for all that start
/// so.
pub fn rebuilt_with(program: impl AsRef<OsStr>, names: &[impl AsRef<str>]) -> Command {
    let basic = platform::BASIC_VARIABLES.iter().copied().chain(OWN_PATHS);
    let mut command = Command::new(program);
    command.env_clear();
    for name in basic.chain(names.iter().map(AsRef::as_ref)) {
        match name.strip_suffix('*') {
            // Looked up by name, since Windows ignores its letter case.
            None => command.envs(env::var_os(name).map(|value| (name, value))),
            Some(start) => command.envs(
                env::vars_os()
                    .filter(|(name, _)| name.as_encoded_bytes().starts_with(start.as_bytes())),
            ),
        };
    }
    command
}

pub fn browser(url: &str) -> Command {
    let mut command = rebuilt_with(platform::OPENER[0], DESKTOP);
    command.args(&platform::OPENER[1..]).arg(url);
    command
}

pub fn chosen_editor() -> Option<String> {
    ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| env::var(name).ok().filter(|it| !it.trim().is_empty()))
}

pub fn editor(file: &Path) -> Command {
    let mut shell = rebuilt_with(platform::SHELL, DESKTOP);
    // As in Git, the setting is a shell command, and the file its argument.
    let line = chosen_editor().unwrap_or(platform::DEFAULT_EDITOR.to_owned());
    platform::pass_to_shell(&mut shell, &line, file);
    shell
}

/// The program at an absolute path, or the first of this name on the `PATH`. On Windows it may be a
/// `.cmd` file, as npm writes them.
pub fn find_program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let folders = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|it| it.is_absolute())
        .collect::<Vec<_>>();
    match Path::new(&name).is_absolute() {
        true => which::which(name).ok(),
        false => which::which_in_global(name, env::join_paths(folders).ok()).ok()?.next(),
    }
}

/// Runs a command to its end with this input. Returns its output, or else what it said of its
/// failure.
pub fn output_of(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let failed = |reason: String| Error::ProgramFailed { program: program.clone(), reason };
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|error| failed(error.to_string()))?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output().map_err(|error| failed(error.to_string()))
    })?;
    let said = String::from_utf8_lossy(&output.stderr);
    match said.trim() {
        _ if output.status.success() => Ok(output.stdout),
        "" => Err(failed(output.status.to_string())),
        said => Err(failed(said.to_owned())),
    }
}

/// The path of the running binary.
pub fn binary() -> Result<PathBuf> {
    env::current_exe().at("find", "the dsh-memory binary")
}

/// Whether an agent's command tool runs us, with no person at a terminal.
pub fn is_agents_shell() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let of_any = [
        "CLAUDECODE",
        "AI_AGENT",
        "DSH_SHELL",
        "DSH_SESSION_ID",
        "CODEX_THREAD_ID",
        "CODEX_SANDBOX",
    ];
    // Codex gives a command a terminal if its model asks for one.
    is_set(&"CODEX_CI")
        || of_any.iter().any(is_set) && !std::io::IsTerminal::is_terminal(&std::io::stdin())
}
