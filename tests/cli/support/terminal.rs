//! The binary on a terminal of its own.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use nix::sys::termios::{LocalFlags, tcgetattr};

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        let pty = nix::pty::openpty(None, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        command.env("NO_COLOR", "1").env("TERM", "xterm");
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let (keyboard, (sender, screen)) = (File::from(pty.master), mpsc::channel());
        let (mut output, mut bytes) = (keyboard.try_clone().unwrap(), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                sender.send(bytes[..count].to_vec()).ok();
            }
        });
        Self { child, keyboard, screen, unread: String::new() }
    }

    /// Waits for some words, and returns all up to their end.
    #[track_caller]
    pub fn shows(&mut self, words: &str) -> String {
        loop {
            if let Some((before, after)) = self.unread.clone().split_once(words) {
                self.unread = after.to_owned();
                return format!("{before}{words}");
            }
            let bytes = self.screen.recv_timeout(PATIENCE);
            let bytes = bytes.unwrap_or_else(|_| panic!("no {words:?} in {:?}", self.unread));
            self.unread.push_str(&String::from_utf8_lossy(&bytes));
        }
    }

    /// Waits until single keys are read.
    pub fn press(&mut self, key: &str) {
        let started = Instant::now();
        while tcgetattr(&self.keyboard).unwrap().local_flags.contains(LocalFlags::ICANON) {
            assert!(started.elapsed() < PATIENCE, "{}", self.unread);
        }
        self.keyboard.write_all(key.as_bytes()).unwrap();
    }

    pub fn answer(&mut self, question: &str, line: &str) {
        self.shows(question);
        writeln!(self.keyboard, "{line}").unwrap();
    }

    pub fn succeeds(&mut self) -> bool {
        self.child.wait().unwrap().success()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
