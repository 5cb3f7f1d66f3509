//! A sealed home in which the real binary runs, with an environment built from nothing.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use dsh_memory::repo::git;
use serde_json::Value;
use tempfile::TempDir;

use super::log::Log;

pub const BINARY: &str = env!("CARGO_BIN_EXE_dsh-memory");

pub struct TestHome {
    _folder: TempDir,
    pub home: PathBuf,
    pub dsh_home: PathBuf,
    pub root: PathBuf,
    /// The directory that commands run in: a project named `shop-api`.
    pub project: PathBuf,
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Starts a program with pipes for its input and output.
pub fn spawn(command: &mut Command) -> Child {
    // Now and then Wine cannot lay out a new process's memory, before any of its code has run.
    const WINE_FAILED: i32 = 1359;
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut tries = (0..5).map(|_| command.spawn());
    let is_final = |it: &std::io::Result<Child>| {
        !it.as_ref().is_err_and(|error| error.raw_os_error() == Some(WINE_FAILED))
    };
    tries.find(is_final).unwrap().unwrap()
}

impl Output {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = spawn(command.stderr(Stdio::piped()));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{self:#?}");
        self
    }

    /// Checks the exit status, the cause, and that a hint follows.
    #[track_caller]
    pub fn fails(self, code: i32, cause: &str) -> Self {
        assert!(
            self.code == code && self.stderr.contains(cause) && self.stderr.contains("\nhint: "),
            "{self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

impl TestHome {
    /// A home without a store.
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let home = match cfg!(windows) {
            true => folder.path().join("张 San"),
            false => folder.path().canonicalize().unwrap().join("user"),
        };
        let (dsh_home, project) = (home.join(".dsh"), home.join("code/shop-api"));
        fs::create_dir_all(&project).unwrap();
        Self { _folder: folder, root: dsh_home.join("storages/memory"), home, dsh_home, project }
    }

    pub fn new() -> Self {
        let home = Self::empty();
        home.ok(&["init"]);
        home
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("TZ", "UTC");
        if cfg!(windows) {
            let system = ["SystemRoot", "ComSpec", "PATHEXT", "TEMP", "TMP"];
            command.envs(system.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            command.env("USERPROFILE", &self.home);
        }
        command.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.project);
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Output {
        Output::of(&mut self.command(arguments), input.as_bytes())
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok().stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).ok().json()
    }

    #[track_caller]
    pub fn sync(&self) -> Value {
        self.json(&["sync"])
    }

    /// The texts of the memories that `list` shows with these options, sorted.
    #[track_caller]
    pub fn texts(&self, options: &[&str]) -> Vec<String> {
        let mut texts = field(&self.json(&[&["list"], options].concat()), "text");
        texts.sort();
        texts
    }

    /// Saves a statement, and returns its id.
    #[track_caller]
    pub fn remember(&self, text: &str, options: &[&str]) -> String {
        self.json(&[&["remember", text], options].concat())["id"].as_str().unwrap().to_owned()
    }

    /// Every memory as `status text`, sorted.
    #[track_caller]
    pub fn everything(&self) -> Vec<String> {
        let all = self.json(&["list", "--all-projects", "--status", "all"]);
        let mut lines: Vec<_> = field(&all, "status")
            .iter()
            .zip(field(&all, "text"))
            .map(|(status, text)| format!("{status} {text}"))
            .collect();
        lines.sort();
        lines
    }

    /// A field of the memory whose text has a word in it.
    #[track_caller]
    fn field_of(&self, word: &str, name: &str) -> String {
        let all = self.json(&["list", "--all-projects", "--status", "all"]);
        let at = field(&all, "text").iter().position(|text| text.contains(word));
        field(&all, name).swap_remove(at.unwrap_or_else(|| panic!("no {word} in {all}")))
    }

    #[track_caller]
    pub fn id_of(&self, word: &str) -> String {
        self.field_of(word, "id")
    }

    #[track_caller]
    pub fn path_of(&self, word: &str) -> String {
        self.field_of(word, "path")
    }

    /// Gives some homes one new, empty remote. Returns its path.
    pub fn share(homes: &[&Self]) -> PathBuf {
        homes[0].git_in(&homes[0].home, &["init", "-q", "--bare", "-b", "main", "remote.git"]);
        let remote = homes[0].home.join("remote.git");
        homes.iter().for_each(|home| drop(home.ok(&["remote", remote.to_str().unwrap()])));
        remote
    }

    #[track_caller]
    pub fn exchange(&self) {
        self.ok(&["pull"]);
        self.ok(&["push", "--yes"]);
    }

    pub fn import(&self, records: impl IntoIterator<Item = Value>) -> Output {
        self.pipe(
            &["import", "-", "--json"],
            &records.into_iter().map(|record| format!("{record}\n")).collect::<String>(),
        )
    }

    /// The texts that a prompt recalls.
    #[track_caller]
    pub fn recalled(&self, prompt: &str) -> Vec<String> {
        field(&self.json(&["recall", prompt])["records"], "text")
    }

    pub fn log(&self, id: &str) -> Log {
        Log::new(id, &self.project)
    }

    /// Writes a session with these prompts, and syncs.
    #[track_caller]
    pub fn learn(&self, id: &str, prompts: &[&str]) -> Value {
        let mut log = self.log(id);
        prompts.iter().for_each(|prompt| _ = log.say(prompt));
        log.save(&self.dsh_home);
        self.sync()
    }

    #[track_caller]
    pub fn git_in(&self, folder: &Path, arguments: &[&str]) -> String {
        let mut git = self.program("git");
        git.current_dir(folder)
            .args(["-c", "user.name=test", "-c", "user.email=test@localhost"])
            .args(arguments);
        Output::of(&mut git, b"").ok().stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_in(&self.root, arguments)
    }

    fn repo(&self) -> git2::Repository {
        git::open(&self.root).unwrap()
    }

    pub fn subjects(&self) -> String {
        field(&self.json(&["log", "--limit", "100000"]), "subject").join("\n")
    }

    /// Under Wine, `remove_dir_all` alone leaves Git's read-only objects.
    pub fn remove_store(&self) {
        if self.root.exists() {
            files_under(&self.root)
                .iter()
                .for_each(|file| dsh_memory::files::remove(file).unwrap());
            fs::remove_dir_all(&self.root).unwrap();
        }
    }

    pub fn head(&self) -> String {
        self.repo().refname_to_id("HEAD").unwrap().to_string()
    }

    /// Writes a file in the store, as an editor would.
    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        write(&self.root.join(path), text);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Checks that Git finds the store whole, and nothing uncommitted.
    #[track_caller]
    pub fn assert_sound(&self) {
        if cfg!(windows) {
            // There may be no `git`.
            let repo = self.repo();
            let tree = repo.head().unwrap().peel_to_tree().unwrap().id();
            let committed = git::differences(&repo, None, Some(tree)).unwrap();
            for file in &committed {
                let expected = file.new.map(|(blob, _)| blob);
                assert_eq!(git::hash_of(&self.root.join(&file.path)), expected, "{}", file.path);
            }
            let is_ours = |file: &&PathBuf| {
                file.starts_with(self.root.join(".git")) || file.ends_with(".last-sync")
            };
            let files = files_under(&self.root);
            return assert_eq!(files.len() - files.iter().filter(is_ours).count(), committed.len());
        }
        assert_eq!(self.git(&["status", "--porcelain"]), "");
        self.git(&["fsck", "--strict", "--no-dangling"]);
    }

    /// Every object in the repository and every file under the store, as text.
    pub fn every_byte(&self) -> String {
        let files = files_under(&self.root).into_iter().map(|file| {
            format!("{}\n{}", file.display(), String::from_utf8_lossy(&fs::read(&file).unwrap()))
        });
        files.chain([self.objects()]).collect()
    }

    #[track_caller]
    pub fn assert_no_trace_of(&self, word: &str) {
        let bytes = self.every_byte().to_lowercase();
        let around = |at: usize| {
            String::from_utf8_lossy(&bytes.as_bytes()[at.saturating_sub(200)..at + word.len()])
        };
        assert_eq!(bytes.find(word).map(around), None);
    }

    pub fn objects(&self) -> String {
        let (repo, mut text) = (self.repo(), String::new());
        let objects = repo.odb().unwrap();
        let read = |id: &git2::Oid| {
            text +=
                &format!("{id}\n{}\n", String::from_utf8_lossy(objects.read(*id).unwrap().data()));
            true
        };
        objects.foreach(read).unwrap();
        text
    }
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let mut files: Vec<_> =
        entries.filter(|it| it.file_type().is_file()).map(|it| it.path().to_owned()).collect();
    files.sort();
    files
}

/// One string field of each item of a JSON array.
#[track_caller]
pub fn field(items: &Value, name: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[name].as_str().unwrap().to_owned()).collect()
}
