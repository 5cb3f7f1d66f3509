//! Runs a model's program: in a private scratch directory, from a rebuilt environment, and never
//! past its deadline or our own life.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::platform::{self, Watchdog};

/// Sessions that began in such a directory are our own calls, and are never learned from.
const SCRATCH_PREFIX: &str = "dsh-memory-call-";

/// Whether an agent that works in this directory is answering a call of ours.
pub fn is_scratch(directory: &std::path::Path) -> bool {
    directory
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(SCRATCH_PREFIX.as_bytes()))
}
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub struct Scratch {
    folder: tempfile::TempDir,
    _watchdog: Option<Watchdog>,
    deadline: Instant,
}

pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// What to say if it did not succeed.
    pub failure: Option<String>,
}

impl Scratch {
    pub fn new(timeout: Duration) -> Result<Self, String> {
        let start = || {
            let folder = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir()?;
            platform::make_private(folder.path())?;
            let _watchdog = Watchdog::over_folder(folder.path())?;
            Ok(Self { folder, _watchdog, deadline: Instant::now() + timeout })
        };
        start().map_err(|error: io::Error| format!("no scratch directory could be made ({error})"))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a command that must succeed.
    pub fn run(&self, command: &mut Command, input: &str) -> Result<Output, String> {
        let mut output = self.try_run(command, input)?;
        output.failure.take().map_or(Ok(output), Err)
    }

    /// Whatever the command leaves running is ended.
    pub fn try_run(&self, command: &mut Command, input: &str) -> Result<Output, String> {
        let name = command.get_program().display().to_string();
        let not_started = |error| format!("{name} could not be started ({error})");
        command
            .current_dir(self.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (mut child, watchdog) = Watchdog::spawn(command).map_err(not_started)?;
        let (stdin, input) = (child.stdin.take(), input.to_owned());
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let (stdout, stderr) = (collect(child.stdout.take()), collect(child.stderr.take()));

        while child.try_wait().is_ok_and(|status| status.is_none())
            && Instant::now() < self.deadline
        {
            thread::sleep(Duration::from_millis(2));
        }
        let status = child.try_wait().ok().flatten();
        drop(watchdog);
        // The command itself may have left its group.
        child.kill().and_then(|()| child.wait()).ok();
        // A process that has left the group may still hold the pipes open.
        let [stdout, stderr] = [stdout, stderr]
            .map(|output| output.recv_timeout(Duration::from_secs(1)).unwrap_or_default());
        match status {
            None => Err(format!("{name} timed out (model.timeout)")),
            Some(_) if stdout.len() as u64 >= MAX_OUTPUT_BYTES => {
                Err(format!("{name} wrote more than 1 MiB"))
            }
            Some(status) => {
                let reason = stderr.trim().lines().last().unwrap_or("it gave no reason");
                let failure =
                    (!status.success()).then(|| format!("{name} failed ({status}): {reason}"));
                Ok(Output { stdout, stderr, failure })
            }
        }
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<String> {
    let (done, output) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(pipe) = pipe {
            pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).ok();
        }
        done.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    output
}
