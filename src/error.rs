//! Everything that can go wrong, each with its cause and the user's next step.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the gate will not take a proposal. It never repeats the text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the {field} holds a secret ({kind})")]
    Secret { field: &'static str, kind: &'static str },
    #[error("the {field} is over the limit of {limit} characters")]
    TooLong { field: &'static str, limit: usize },
    #[error("there is no text to remember")]
    Empty,
    #[error(
        "a skill's name is at most 64 lower-case letters, digits and single hyphens, and \
         does not end in a hash"
    )]
    SkillName,
    #[error("a skill needs a description and a body")]
    IncompleteSkill,
    #[error("another skill here has that name")]
    SkillExists,
}

/// A fault in a file that a person wrote.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct Malformed {
    pub line: usize,
    pub reason: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("the store's Git repository failed: {}", .0.message())]
    Git(#[from] git2::Error),
    #[error("the search index failed: {0}")]
    Index(#[from] rusqlite::Error),
    #[error("cannot tell where the home directory is")]
    NoHome,
    #[error("{0} must be an absolute path")]
    RelativeVariable(&'static str),

    #[error("there is no store at {}", .0.display())]
    NoStore(PathBuf),
    #[error("{} is a dsh-git-memory store", .0.display())]
    NotAdopted(PathBuf),
    #[error("dsh-git-memory is syncing this store: {} is held", .0.display())]
    OldSyncRunning(PathBuf),
    #[error("{} is not empty and is not a memory store", .0.display())]
    NotAStore(PathBuf),
    #[error("the Git repository in {} is incomplete: {reason}", root.display())]
    IncompleteRepository { root: PathBuf, reason: String },
    #[error("{} is a symlink, and the store follows none", .0.display())]
    Symlink(PathBuf),
    #[error("{} belongs to another user", .0.display())]
    ForeignOwner(PathBuf),
    #[error("the store has format {0}, which this version does not know")]
    UnknownFormat(String),
    #[error("the store's repository is in the middle of {0}")]
    GitInProgress(&'static str),
    #[error("another program holds {}", .0.display())]
    GitLocked(PathBuf),
    #[error("{path} cannot be committed: {reason}")]
    Uncommittable { path: String, reason: String },

    #[error("{}, {fault}", path.display())]
    MalformedFile { path: PathBuf, fault: Malformed },
    #[error("there is no setting named {0}")]
    UnknownSetting(String),
    #[error("{key} cannot take that value: {reason}")]
    BadSetting { key: String, reason: String },

    #[error("no memory has the id {0}")]
    UnknownMemory(String),
    #[error("{prefix} matches several memories: {}", matches.join(", "))]
    AmbiguousMemory { prefix: String, matches: Vec<String> },
    #[error("memory {id} is {status}, so it cannot be {action}")]
    WrongStatus { id: String, status: String, action: &'static str },
    #[error("no memory or log comes from a session {0}, or several sessions start so")]
    NothingFromSession(String),
    #[error("{0} is not in the store: a purge has set it aside")]
    Unshared(String),
    #[error("memory {0} has changed since it was shown")]
    ChangedSinceShown(String),
    #[error("nothing was changed: this would retire {}", .0.join(", "))]
    WouldRetire(Vec<String>),
    #[error("nothing was changed: this system cannot hold {0} beside the other files")]
    UnportableName(String),
    #[error("the expiry date is in the past, or is no date")]
    PastExpiry,
    #[error("no memory here has that id or those words: {0}")]
    NoMatch(String),
    #[error("{name} could be any of {}", choices.join(", "))]
    AmbiguousProject { name: String, choices: Vec<String> },
    #[error("{0} is not the name, id or directory of exactly one project")]
    UnknownProject(String),
    #[error("nothing was changed: the editor failed ({0})")]
    EditorFailed(String),
    #[error("{source}")]
    EditKept { source: Box<Error>, draft: PathBuf },
    #[error("{} is over the limit of {} MiB", path.display(), limit >> 20)]
    FileTooLarge { path: PathBuf, limit: u64 },
    #[error("{0} is not a commit in the store's history")]
    UnknownCommit(String),
    #[error("there is no change to undo")]
    NothingToUndo { latest_sync: Option<String> },
    #[error("{0} is neither a log file nor the id of one session")]
    UnknownSession(String),
    #[error("cannot read {}: {reason}", log.display())]
    DamagedLog { log: PathBuf, reason: String },
    #[error("a fault in dsh-memory stopped it")]
    Panicked,
    #[error("there is no preview named {0}; it may have expired or been applied")]
    UnknownPreview(String),
    #[error("there is a preview named {0} already")]
    PreviewExists(String),
    #[error("there is a store at {} already", .0.display())]
    StoreExists(PathBuf),
    #[error("the store has no remote")]
    NoRemote,
    #[error("the remote has changes that this store lacks")]
    RemoteAhead,
    #[error("the remote still holds history that has been purged here")]
    RemoteUnpurged,
    #[error("the remote's history has been rewritten, and not by a purge; nothing was taken")]
    RemoteRewritten,
    #[error("nothing was changed, since a purge cannot keep {0}")]
    WouldBeLost(String),
    #[error("nothing was purged, since more has come to match than was shown")]
    PurgeHasGrown,
    #[error("commits or files from before a purge have been brought into the store by hand")]
    CrossedPurge,
    #[error(
        "this store and the remote have each been purged, and the text that was purged here is no longer known"
    )]
    UnknownPurgedText,
    #[error(
        "nothing was pushed, since {place} holds personal data ({kind}) that has not gone out before"
    )]
    PersonalDataWaits { kind: &'static str, place: String },
    #[error("nothing was pushed, since the history holds a secret: {0}")]
    SecretInHistory(String),
    #[error("{} is left as it is: {reason}", path.display())]
    ForeignFile { path: PathBuf, reason: String },
    #[error("{program} failed: {reason}")]
    ProgramFailed { program: String, reason: String },
    #[error("this machine has no systemd user session, launchd or crontab")]
    NoScheduler,
    #[error("cron cannot {0}")]
    BeyondCron(&'static str),
    #[error("memory is switched off, or this directory is excluded from it")]
    Unavailable,
    #[error("the request is not valid: {0}")]
    BadRequest(String),
    #[error("nothing was changed: {0} needs confirmation")]
    Unconfirmed(&'static str),
    #[error("only the user can approve what waits for review, and this is an agent's shell")]
    NotForAgents,
    #[error("no store of {tool} was found at {}", place.display())]
    NoForeignStore { tool: &'static str, place: PathBuf },
    #[error("no skill here has the name or id {0}")]
    UnknownSkill(String),
    #[error("the journal has no run {0}, or several that start so")]
    UnknownRun(String),
    #[error("nothing was exported: {id} {what}")]
    Unshareable { id: String, what: String },
    #[error("{} is not sound: {reason}", path.display())]
    Unverified { path: PathBuf, reason: String },
    #[error("nothing was saved: {0}")]
    Refused(#[from] Refusal),
}

impl Error {
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Unshareable { .. })
            || matches!(self, Self::EditKept { source, .. } if source.is_refusal())
    }

    /// What the user can do about it.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::Io { source, .. } if source.kind() == io::ErrorKind::StorageFull => {
                "free some space and try again"
            }
            Self::Io { .. } => "check the path and its permissions, then try again",
            Self::Git(_) => "check free space and permissions, and run `git fsck` in the store",
            Self::Index(_) => {
                "delete .git/dsh-memory/index.sqlite in the store; it rebuilds itself"
            }
            Self::NoHome => "set HOME or DSH_HOME",
            Self::RelativeVariable(_) => "set it to a path that starts with /",
            Self::NoStore(_) => {
                "run `dsh-memory setup`, or `dsh-memory init` to create only the store"
            }
            Self::NotAdopted(_) => {
                "run `dsh-memory init` to adopt it, with its history and records"
            }
            Self::OldSyncRunning(_) => {
                "wait for that sync to end, turn its schedule off, and try again"
            }
            Self::NotAStore(_) => "choose an empty or new folder with --root or DSH_MEMORY_ROOT",
            Self::IncompleteRepository { .. } => {
                "restore its .git folder from a backup, or move the folder aside and run \
                 `dsh-memory init`"
            }
            Self::Symlink(_) => {
                "use the real folder in its place; --root and DSH_MEMORY_ROOT can name any folder"
            }
            Self::ForeignOwner(_) => "run as that user, or choose a folder of your own with --root",
            Self::UnknownFormat(_) => "upgrade dsh-memory",
            Self::GitInProgress(_) => "finish or abort it with git in the store, then try again",
            Self::GitLocked(_) => {
                "let that git command finish; if none is running, delete that file"
            }
            Self::Uncommittable { .. } => "mend or delete that file in the store, then try again",
            Self::MalformedFile { .. } => "mend that line and try again",
            Self::UnknownSetting(_) | Self::BadSetting { .. } => {
                "`dsh-memory config` lists the settings"
            }
            Self::UnknownMemory(_) => {
                "`dsh-memory list --all-projects --status all` shows the ids; a skill is \
                 changed with `dsh-memory skill`"
            }
            Self::AmbiguousMemory { .. } => {
                "give more of the id, or the memory's path in the store"
            }
            Self::WrongStatus { .. } => {
                "a candidate takes approve or reject, a conflicted memory replace, \
                 coexist or reject, and an archived one `restore`"
            }
            Self::NothingFromSession(_) => "`dsh-memory show ID` names a memory's session",
            Self::ChangedSinceShown(_) => "look at it again, then repeat this",
            Self::UnportableName(_) => {
                "run `dsh-memory push` on the machine that has it, which renames it"
            }
            Self::PastExpiry => "choose a later one",
            Self::NoMatch(_) => {
                "`dsh-memory list --all-projects` shows the memories with their ids"
            }
            Self::WouldRetire(_) => "look at them, and agree if they no longer hold",
            Self::UnknownProject(_) | Self::AmbiguousProject { .. } => {
                "`dsh-memory projects` shows the names and ids; write a folder with a slash, as in ./shop"
            }
            Self::EditorFailed(_) => "set EDITOR, or give the new text with --text",
            Self::EditKept { source, draft } => {
                return format!("{}; what you wrote is in {}", source.hint(), draft.display());
            }
            Self::FileTooLarge { .. } => "split it into smaller files",
            Self::NothingToUndo { latest_sync: Some(commit) } => {
                return format!(
                    "a sync is undone only by name; for the latest, run `dsh-memory undo {commit}`"
                );
            }
            Self::UnknownCommit(_) | Self::NothingToUndo { .. } => {
                "`dsh-memory log` shows the history"
            }
            Self::UnknownSession(_) => {
                "give the path of a log, or a session's id as `dsh-memory show` prints it"
            }
            Self::DamagedLog { .. } => {
                "repair the log or move it away; the next sync reads what is left to read"
            }
            Self::Panicked => "nothing is lost; please report this",

            Self::UnknownPreview(_) => "`dsh-memory status` lists the previews",
            Self::PreviewExists(_) => "apply or discard that one, or choose another name",
            Self::StoreExists(_) => {
                "clone to another --root, or join the two with `dsh-memory remote` and \
                 `dsh-memory pull`"
            }
            Self::NoRemote => "set one with `dsh-memory remote URL`",
            Self::WouldBeLost(_) => {
                "apply, move or delete that with git in the store, then try again"
            }
            Self::PurgeHasGrown => "run it again, to see all that it takes",
            Self::CrossedPurge => "run `dsh-memory doctor --fix`, which keeps their changes",
            Self::UnknownPurgedText => {
                "clone the remote anew and purge the text there, after an `export` of what only this store has"
            }
            Self::PersonalDataWaits { .. } => "`dsh-memory push` names it all, and asks",
            Self::Unshared(_) => {
                "`dsh-memory review ID reject` erases it, and `approve` takes it in"
            }
            Self::RemoteAhead => "run `dsh-memory pull` first",
            Self::RemoteUnpurged => {
                "`dsh-memory push --force` replaces it; other machines follow at their next pull"
            }
            Self::RemoteRewritten => {
                "find out who rewrote it; to go on, point `dsh-memory remote` at an \
                 empty repository and push"
            }
            Self::SecretInHistory(_) => "rotate it, and run `dsh-memory purge --secrets`",
            Self::ForeignFile { .. } => "mend that file, then run this again",
            Self::ProgramFailed { .. } => "run it by hand to see what it needs",
            Self::NoScheduler => {
                "install cron, or run `dsh-memory sync --quiet` from a scheduler of your own"
            }
            Self::BeyondCron(_) => {
                "choose minutes that divide an hour or hours that divide a day, and \
                 paths without line breaks"
            }
            Self::Unavailable => "see `enabled` and `exclude` in `dsh-memory config`",
            Self::BadRequest(_) => "check the arguments",
            Self::NotForAgents => "run it in a terminal of your own, or use `dsh-memory ui`",
            Self::Unconfirmed(_) => "answer yes on a terminal, or pass --yes",
            Self::Refused(Refusal::Secret { .. }) => {
                "say where the secret is kept instead of what it is"
            }
            Self::Refused(Refusal::TooLong { .. }) => {
                "shorten it, or split it into several memories"
            }
            Self::Refused(Refusal::SkillName) => "choose a name such as release-checklist",
            Self::Refused(Refusal::IncompleteSkill) => "say when to use it, and give its steps",
            Self::Refused(Refusal::SkillExists) => {
                "choose another name, or remove that skill first"
            }
            Self::UnknownSkill(_) => "`dsh-memory skill list --all-projects` shows the skills",
            Self::NoForeignStore { .. } => {
                "if it lies elsewhere, set DSH_HOME, CLAUDE_CONFIG_DIR or CODEX_HOME"
            }
            Self::UnknownRun(_) => "`dsh-memory runs` shows the ids",
            Self::Unshareable { .. } => {
                "change that one, or name the memories and skills that you want"
            }
            Self::Unverified { .. } => {
                "do not rely on it; ask its sender for the file as it was exported"
            }
            Self::Refused(Refusal::Empty) => "give the statement as text",
        };
        hint.to_owned()
    }
}

/// Names the file and the action behind an I/O error.
pub trait At<T> {
    fn at(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::Io {
            action,
            path: path.as_ref().to_owned(),
            source: source.into(),
        })
    }
}
