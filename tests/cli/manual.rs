//! The manual and the help say what is true.

use std::fs;
use std::path::{Path, PathBuf};

use dsh_memory::environment::find_program;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::home::BINARY;
use crate::support::{Output, TestHome, files_under};

fn pages() -> Vec<(PathBuf, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = files_under(&top.join("docs"));
    paths.retain(|path| path.extension().is_some_and(|it| it == "md"));
    paths.extend(["README.md", "README.zh.md"].map(|name| top.join(name)));
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The `sh` blocks of a page, and the commands of its `console` blocks.
fn script_of(page: &str) -> String {
    let events: Vec<_> = Parser::new(page).collect();
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))), Event::Text(code)] => {
            match &**kind {
                "sh" => Some(code.to_string()),
                "console" => Some(
                    code.lines()
                        .filter_map(|line| line.strip_prefix("$ "))
                        .flat_map(|it| [it, "\n"])
                        .collect(),
                ),
                _ => None,
            }
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

#[test]
fn each_pages_commands_run_in_order() {
    for (path, page) in pages() {
        let home = TestHome::new();
        home.remember("Staging is wiped on Sundays", &[]);
        // Nothing else is on the path, so that no real agent or scheduler is found.
        let bin = home.home.join("bin");
        fs::create_dir(&bin).unwrap();
        for program in ["git", "mkdir", "rm"]
            .map(|name| find_program(name).unwrap())
            .into_iter()
            .chain([BINARY.into()])
        {
            std::os::unix::fs::symlink(&program, bin.join(program.file_name().unwrap())).unwrap();
        }
        let output = Output::of(
            home.program("/bin/sh").env("PATH", bin).args(["-exc", &script_of(&page)]),
            b"",
        );
        assert_eq!(output.code, 0, "{}: {}", path.display(), output.stderr);
    }
}

#[test]
fn every_link_leads_somewhere() {
    let anchor =
        |heading: &str| heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    for (path, page) in pages() {
        for event in Parser::new(&page) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, section) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target =
                fs::read(if file.is_empty() { path.clone() } else { path.with_file_name(file) });
            let has_section = |text: &str| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            let is_there = target.is_ok_and(|bytes| {
                section.is_empty() || has_section(&String::from_utf8_lossy(&bytes))
            });
            assert!(is_there, "{}: {dest_url}", path.display());
        }
    }
}

#[test]
fn every_command_has_an_example_a_man_page_a_completion_and_a_line_in_the_manual() {
    let home = TestHome::empty();
    let (help, completions) = (home.ok(&["--help"]), home.ok(&["completions", "bash"]));
    let listed = help
        .split("Options:")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<&str> = listed.filter(|name| !name.is_empty()).collect();
    assert_eq!((commands[0], commands.len() > 40), ("setup", true));
    home.ok(&["man", "man1"]);
    let manual = pages().into_iter().find(|(path, _)| path.ends_with("commands.md")).unwrap().1;
    for command in commands {
        let help = home.ok(&[command, "--help"]);
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, it)| it.contains(&format!("dsh-memory {command}"))),
            "{help}"
        );
        assert!(
            home.project.join(format!("man1/dsh-memory-{command}.1")).exists()
                && completions.contains(command)
        );
        assert!(
            manual.contains(&format!("`{command}")) || manual.contains(&format!("|{command}")),
            "{command}"
        );
    }
}

#[test]
fn every_setting_is_in_the_manual() {
    let manual = pages().into_iter().find(|(path, _)| path.ends_with("settings.md")).unwrap().1;
    for key in crate::support::field(&TestHome::empty().json(&["config"]), "key") {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}
