#![expect(unsafe_code, reason = "job objects and inherited handles have no safe binding in std")]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::ptr::null;

use windows_sys::Win32::Foundation::{
    HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, STILL_ACTIVE, SetHandleInformation,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
    GetCurrentProcess, GetExitCodeProcess, OpenProcess, OpenThread,
    PROCESS_QUERY_LIMITED_INFORMATION, ResumeThread, THREAD_SUSPEND_RESUME, TerminateProcess,
};

/// Without `SystemRoot`, a program cannot use the network.
#[rustfmt::skip]
pub const BASIC_VARIABLES: &[&str] = &[
    "HOME", "PATH", "PATHEXT", "LANG", "LC_*", "SystemRoot", "SystemDrive", "windir", "ComSpec", "TEMP",
    "TMP", "USERPROFILE", "USERNAME", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "ProgramData",
    "ProgramFiles*", "CLAUDE_CODE_GIT_BASH_PATH",
];
/// No shell is needed, so an address stays text.
pub const OPENER: &[&str] = &["rundll32", "url.dll,FileProtocolHandler"];
pub const DEFAULT_EDITOR: &str = "notepad";
pub const SHELL: &str = "cmd.exe";

/// As Linux gives a main thread. Here it would have an eighth of that.
const STACK_BYTES: usize = 8 << 20;

pub fn main(run: fn() -> ExitCode) -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

/// The path goes through a variable, so that no sign in it means anything to the shell.
pub fn pass_to_shell(shell: &mut Command, line: &str, file: &Path) {
    shell.env("DSH_MEMORY_FILE", file).raw_arg(format!(r#"/d /s /c "{line} "%DSH_MEMORY_FILE%"""#));
}

/// With forward slashes, a line that needs no quotes means the same to Git Bash, `cmd` and
/// PowerShell. PowerShell only prints a quoted program, unless `&` stands before it.
pub fn hook_line(words: &[&str], is_for_powershell: bool) -> String {
    let words: Vec<String> = words.iter().map(|word| word.replace('\\', "/")).collect();
    let is_plain = |word: &String| word.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c));
    if is_for_powershell && !words.iter().all(is_plain) {
        let quoted = words.iter().map(|word| format!("'{}'", word.replace('\'', "''")));
        format!("& {}", Vec::from_iter(quoted).join(" "))
    } else {
        shell_words::join(words)
    }
}

/// No process can take another's place here.
pub fn hand_over(command: &mut Command) -> io::Result<ExitStatus> {
    command.status()
}

pub fn detach(command: &mut Command) -> io::Result<Child> {
    // A child inherits our own pipes too, and an agent would wait until they close.
    for stream in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: with a handle that is not valid, the call only fails.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // A job that lets no process leave it refuses the first.
    let outside_job = command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside_job.or_else(|_| command.creation_flags(flags).spawn())
}

pub fn is_running(id: i32) -> bool {
    let mut code = 0;
    // SAFETY: the handle is open while it is used.
    unsafe {
        let process = owned(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id.cast_unsigned()));
        process.is_ok_and(|it| GetExitCodeProcess(it.as_raw_handle(), &mut code) != 0)
            && code.cast_signed() == STILL_ACTIVE
    }
}

pub fn die() {
    // SAFETY: the handle of the current process is always valid.
    unsafe { TerminateProcess(GetCurrentProcess(), 137) };
}

/// Only launchd asks for it.
pub fn user_number() -> u32 {
    0
}

/// A job whose processes are ended when its handle closes. That happens when it is dropped, and
/// however we end.
pub struct Watchdog(OwnedHandle);

impl Watchdog {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the limits' true size is given.
        let job = unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
            checked(SetInformationJobObject(
                job.as_raw_handle(),
                kind,
                (&raw const limits).cast(),
                size,
            ))?;
            Self(job)
        };
        // Suspended, so that it starts nothing before it is in the job.
        let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let assigned =
            unsafe { AssignProcessToJobObject(job.0.as_raw_handle(), child.as_raw_handle()) };
        checked(assigned).and_then(|()| resume(child.id())).inspect_err(|_| drop(child.kill()))?;
        Ok((child, job))
    }

    pub fn over_folder(_: &Path) -> io::Result<Option<Self>> {
        Ok(None)
    }
}

/// `std` keeps no handle of a child's thread.
fn resume(process: u32) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the entry has its true size, and each handle is open while it is used.
    unsafe {
        let threads = owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        checked(Thread32First(threads.as_raw_handle(), &mut entry))?;
        while entry.th32OwnerProcessID != process {
            checked(Thread32Next(threads.as_raw_handle(), &mut entry))?;
        }
        let thread = owned(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        checked((ResumeThread(thread.as_raw_handle()) != u32::MAX).into())
    }
}

/// # Safety
///
/// `handle` must be what a call that opens one has just returned.
unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    checked((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

pub(super) fn checked(has_succeeded: i32) -> io::Result<()> {
    if has_succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
