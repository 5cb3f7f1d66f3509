//! A task for Windows' Task Scheduler, in the form that `schtasks /Create /XML` reads.

use maud::html;

const NAMESPACE: &str = "http://schemas.microsoft.com/windows/2004/02/mit/task";

/// It runs as the user, while they are logged on, also on a battery. The file must be UTF-16.
pub fn task(program: &str, arguments: &[String], seconds: u64) -> Vec<u8> {
    let arguments = Vec::from_iter(arguments.iter().map(|word| quoted(word))).join(" ");
    let task = html! {
        Task version="1.2" xmlns=(NAMESPACE) {
            Triggers { TimeTrigger {
                Repetition { Interval { "PT" (seconds) "S" } }
                StartBoundary { "2020-01-01T00:00:00" }
            } }
            Principals { Principal id="user" { LogonType { "InteractiveToken" } } }
            Settings {
                DisallowStartIfOnBatteries { "false" }
                StopIfGoingOnBatteries { "false" }
                StartWhenAvailable { "true" }
            }
            Actions Context="user" { Exec { Command { (quoted(program)) } Arguments { (arguments) } } }
        }
    };
    let file =
        format!("\u{FEFF}<?xml version=\"1.0\" encoding=\"UTF-16\"?>\r\n{}", task.into_string());
    file.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A path holds no quotation mark, and a backslash escapes only the closing one.
fn quoted(word: &str) -> String {
    let backslashes = word.len() - word.trim_end_matches('\\').len();
    format!("\"{word}{}\"", "\\".repeat(backslashes))
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_stay_text() {
        let file = super::task(r"C:\张 三\a.exe", &[r"HOME=D:\R&D\".to_owned()], 1800);
        let text = encoding_rs::UTF_8.decode(&file).0;
        assert!(text.contains(r"<Command>&quot;C:\张 三\a.exe&quot;</Command>"), "{text}");
        assert!(text.contains(r"&quot;HOME=D:\R&amp;D\\&quot;") && text.contains("PT1800S"));
    }
}
