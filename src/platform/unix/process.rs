use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};

use nix::sys::signal::{SIGKILL, kill, raise};
use nix::sys::stat::{Mode, umask};
use nix::unistd::{Pid, getuid};

/// What any program needs of the environment. It holds no credential.
pub const BASIC_VARIABLES: &[&str] = &["HOME", "PATH", "TMPDIR", "LANG", "LC_*"];
/// Followed by an address, it opens the browser.
pub const OPENER: &[&str] = if cfg!(target_os = "macos") { &["open"] } else { &["xdg-open"] };
pub const DEFAULT_EDITOR: &str = "vi";
pub const SHELL: &str = "/bin/sh";

pub fn main(run: fn() -> ExitCode) -> ExitCode {
    // Everything that we or our libraries create is the owner's alone.
    umask(Mode::S_IRWXG | Mode::S_IRWXO);
    run()
}

/// Has a [`SHELL`] run a line of the user's, with a file as its argument.
pub fn pass_to_shell(shell: &mut Command, line: &str, file: &Path) {
    shell.arg("-c").arg(format!("{line} \"$@\"")).arg("editor").arg(file);
}

/// A command as an agent's hook has it.
pub fn hook_line(words: &[&str], _is_for_powershell: bool) -> String {
    shell_words::join(words)
}

/// Runs a command in our place. It returns only if that fails.
pub fn hand_over(command: &mut Command) -> io::Result<ExitStatus> {
    Err(command.exec())
}

/// In a process group of its own, so that it outlasts us and an agent does not wait for it.
pub fn detach(command: &mut Command) -> io::Result<Child> {
    command
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

pub fn is_running(id: i32) -> bool {
    kill(Pid::from_raw(id), None).is_ok()
}

/// At once, as a power cut would.
pub fn die() {
    raise(SIGKILL).ok();
}

pub fn user_number() -> u32 {
    getuid().as_raw()
}

/// A shell that leads a new process group, and runs a script once its input closes. That happens
/// when it is dropped, and however we end, SIGKILL included.
pub struct Watchdog(Child);

impl Watchdog {
    /// Starts a command that ends with the watchdog, with all that it has started.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // The group is there before the command is, so that there is no moment in which our death
        // would leave it running.
        let leader = Self::start("kill -s KILL 0", Path::new(""))?;
        Ok((command.process_group(leader.0.id().cast_signed()).spawn()?, leader))
    }

    /// One that removes a folder, where the system can.
    pub fn over_folder(folder: &Path) -> io::Result<Option<Self>> {
        Self::start(r#"rm -rf "$1""#, folder).map(Some)
    }

    fn start(script: &str, argument: &Path) -> io::Result<Self> {
        let mut shell = Command::new(SHELL);
        shell.env_clear().env("PATH", "/usr/bin:/bin").process_group(0);
        shell.args(["-c", &format!("trap '' INT HUP TERM; read -r _; {script}"), "watchdog"]);
        shell.arg(argument).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.0.wait().ok();
    }
}
