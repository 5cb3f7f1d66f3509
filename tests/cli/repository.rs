//! What this repository itself may hold.

use std::path::Path;
use std::process::Command;

use dsh_memory::messages::Language;
use dsh_memory::redact::Redactor;

use crate::support::{Output, available};

fn git(arguments: &[&str]) -> Output {
    Output::of(Command::new("git").current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments), b"")
}

fn is_checkout() -> bool {
    available(Path::new(env!("CARGO_MANIFEST_DIR")).join(".git").exists(), "a Git checkout")
}

#[test]
fn private_files_are_ignored_and_none_is_tracked() {
    if !is_checkout() {
        return;
    }
    for path in [
        ".dsh/x",
        "a/storages/memory/x",
        "sessions/a/b",
        "a/.credentials.yaml",
        ".anonymous-user-id",
        "a/node_modules/x",
        "chromium-profile/Cookies",
        "a/debug.log",
        "a/session.v4.jsonl.zstd",
        "a/session.jsonl",
        ".env",
    ] {
        assert_eq!(git(&["check-ignore", "--no-index", path]).code, 0, "{path} is not ignored");
    }
    assert_eq!(git(&["ls-files", "--cached", "--ignored", "--exclude-standard"]).ok().stdout, "");
}

#[test]
fn no_tracked_file_holds_a_credential_or_a_users_path() {
    if !is_checkout() {
        return;
    }
    // The redactor's examples must look like what it removes. Still, no vendor's token may stand in
    // them whole.
    let examples = ["password", "assigned secret", "connection string", "private key"];
    let own_home = std::env::home_dir().unwrap().join("").display().to_string();
    for path in git(&["ls-files"]).ok().stdout.lines() {
        let Ok(text) = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path))
        else {
            continue;
        };
        assert!(!text.contains(env!("CARGO_MANIFEST_DIR")), "{path} names the checkout");
        let (redacted, mut kinds) = Redactor::default().redact_and_name(&text);
        if path.starts_with("src/redact/") {
            kinds.retain(|kind| !examples.iter().any(|example| kind.starts_with(example)));
            assert_eq!(kinds, [""; 0], "{path}");
        } else {
            let changed =
                text.lines().zip(redacted.lines()).find(|(line, redacted)| line != redacted);
            assert!(changed.is_none() && !text.contains(&own_home), "{path}: {changed:?}");
        }
    }
}

#[test]
fn a_module_uses_only_those_that_the_map_lists_after_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let map = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let listed = map
        .lines()
        .filter(|line| line.starts_with("//! - "))
        .flat_map(|line| line.split(':').next().unwrap().split('`').skip(1).step_by(2));
    let order: Vec<&str> = listed.collect();
    assert_eq!(order.len(), map.matches("pub mod ").count());
    let uses = regex::Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();
    for file in crate::support::files_under(&source) {
        let top = Path::new(file.strip_prefix(&source).unwrap().iter().next().unwrap())
            .file_stem()
            .unwrap();
        let (Some(own), text) =
            (order.iter().position(|name| top == *name), std::fs::read_to_string(&file).unwrap())
        else {
            continue;
        };
        for used in uses
            .captures_iter(&text)
            .flat_map(|it| it.get(1).or(it.get(2)).unwrap().as_str().split(','))
        {
            assert!(!order[..own].contains(&used.trim()), "{} uses {used}", file.display());
        }
    }
}

#[test]
fn there_is_one_manifest_so_that_installing_from_git_needs_no_package_name() {
    if is_checkout() {
        assert_eq!(git(&["ls-files", "*Cargo.toml"]).ok().stdout, "Cargo.toml\n");
    }
}

#[test]
fn every_message_that_a_page_names_is_in_both_catalogues() {
    let named = regex::Regex::new(r#"\b(?:t|text)\("([a-z-]+)"\)"#).unwrap();
    let pages = crate::support::files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/web"));
    let source: &str =
        pages.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect::<String>().leak();
    let ids: Vec<&str> =
        named.captures_iter(source).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(ids.len() > 100);
    for id in ids {
        assert_ne!(Language::Chinese.text(id), id);
    }
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let imports = regex::Regex::new(r"(?m)^use super::(?:\{([^}]*)\}|(\w+))").unwrap();
    let imported_by = |file: &Path| {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let names = imports
            .captures_iter(&text)
            .flat_map(|it| it.get(1).or(it.get(2)).unwrap().as_str().split(','));
        names.map(|name| file.with_file_name(format!("{}.rs", name.trim()))).collect::<Vec<_>>()
    };
    for file in crate::support::files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        for other in imported_by(&file) {
            assert!(!imported_by(&other).contains(&file), "{file:?} and {other:?}");
        }
    }
}
