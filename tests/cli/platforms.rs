//! What differs between systems. Under Windows, every test's home has a space and Chinese in its name.

use std::fs;

use serde_json::json;

use crate::support::log::{self, Log};
use crate::support::{TestHome, field};

#[test]
fn a_store_is_created_whole_and_a_long_path_is_a_project_like_any_other() {
    let home = TestHome::empty();
    assert_eq!(home.json(&["init"])["created"], true);
    let deep = home.home.join(["a rather long folder"; 14].join("/")).join("订单 服务");
    fs::create_dir_all(&deep).unwrap();
    let frames = Log::new("a", &deep).say("Remember that the port is 5433").frames().concat();
    log::write(&home.dsh_home.join("sessions/--a--/a/session.v4.jsonl.zstd"), &frames, log::HOUR);
    home.sync();
    let listed = home.json(&["list", "--project", deep.to_str().unwrap()]);
    assert_eq!(field(&listed, "project_name"), ["订单-服务"]);
    home.assert_sound();
    assert_eq!(home.json(&["doctor"])["problems"], json!([]));
}

#[test]
fn a_purge_erases_packs_and_indexes_that_it_has_had_open() {
    let home = TestHome::new();
    let batch =
        |name: &str| Vec::from_iter((0..300).map(|at| json!({"text": format!("{name} {at}")})));
    home.import(batch("zebra")).ok();
    home.import(batch("okapi")).ok();
    home.learn("a", &["Remember that the walrus sleeps"]);
    home.pipe(&["purge", "--text", "-", "--yes"], "zebra").ok();
    home.ok(&["purge", &home.id_of("walrus"), "--yes"]);
    ["zebra", "walrus"].iter().for_each(|word| home.assert_no_trace_of(word));
    assert_eq!(fs::read_dir(home.root.join(".git/objects/pack")).unwrap().count(), 2);
    home.assert_sound();
}

#[test]
fn a_skill_cannot_have_the_name_of_a_device() {
    let home = TestHome::new();
    home.pipe(&["skill", "add", "aux", "--description", "Seed it"], "Run it").fails(3, "name");
}

#[test]
#[cfg(target_os = "linux")]
fn a_push_renames_what_windows_or_macos_could_not_hold() {
    let home = TestHome::new();
    TestHome::share(&[&home]);
    for (name, text) in [("Notes", "One"), ("notes", "Two"), ("why?", "Three"), ("con", "Four")] {
        home.write(&format!("handbook/{name}.md"), text);
    }
    let ids = || ["One", "Two", "Three", "Four"].map(|text| home.id_of(text));
    let before = ids();
    assert!(home.ok(&["push", "--yes"]).contains("handbook/notes-2.md"));
    let pushed = home.git(&["ls-files", "handbook"]).replace("handbook/", "");
    assert_eq!((pushed.as_str(), ids()), ("Notes.md\nmy-con.md\nnotes-2.md\nwhy-.md", before));
    assert_eq!(home.json(&["push", "--yes"])["renamed"], json!([]));
    home.assert_sound();
}

#[cfg(windows)]
mod windows {
    use std::os::windows::fs::OpenOptionsExt;
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use super::*;
    use crate::support::{Output, write};

    #[test]
    fn letter_case_slashes_and_the_long_prefix_name_one_folder_even_when_it_has_gone() {
        let home = TestHome::new();
        let folder = home.home.join(r"Code\Billing").to_str().unwrap().to_owned();
        fs::create_dir_all(&folder).unwrap();
        home.remember("Amounts are in cents", &["--project", &folder]);
        let spellings =
            [folder.to_uppercase(), folder.replace('\\', "/"), format!(r"\\?\{folder}")];
        for _ in ["there", "gone"] {
            for spelling in &spellings {
                assert_eq!(home.texts(&["--project", spelling]).len(), 1, "{spelling}");
            }
            fs::remove_dir(&folder).ok();
        }
        home.ok(&["config", "set", "exclude", &folder.to_uppercase()]);
        Log::new("a", format!(r"{folder}\Src")).say("never force push").save(&home.dsh_home);
        assert_eq!(home.sync()["added"], 0);
    }

    #[test]
    fn the_home_is_redacted_however_it_is_written() {
        let home = TestHome::new();
        for text in [
            r"D:\People\张 San\a",
            "d:/People/张 San/a",
            r"D:\\People\\张 San\\a",
            "/d/People/张 San/a",
        ] {
            let mut redact = home.command(&["redact"]);
            let output =
                Output::of(redact.env("USERPROFILE", r"D:\People\张 San"), text.as_bytes());
            assert!(output.ok().stdout.starts_with('~'), "{text}");
        }
    }

    #[test]
    fn a_file_that_another_program_holds_for_a_moment_is_replaced() {
        let home = TestHome::new();
        let id = home.remember("Use pnpm", &[]);
        let only_reading = 1;
        let path = home.root.join(home.path_of("pnpm"));
        let held = fs::File::options().read(true).share_mode(only_reading).open(path).unwrap();
        std::thread::spawn(move || (std::thread::sleep(Duration::from_secs(2)), drop(held)));
        home.ok(&["edit", &id, "--text", "Use pnpm 9"]);
        assert_eq!(home.texts(&[]), ["Use pnpm 9"]);
        home.assert_sound();
    }

    #[test]
    fn hooks_are_written_for_each_agents_shell_and_found_again() {
        let home = TestHome::new();
        for (agent, file, start) in
            [("claude", ".claude/settings.json", ""), ("codex", ".codex/hooks.json", "& '")]
        {
            home.ok(&["install", agent]);
            let hooks: serde_json::Value =
                serde_json::from_slice(&fs::read(home.home.join(file)).unwrap()).unwrap();
            let line = hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
            assert!(
                line.starts_with(start) && line.contains("张 San/.dsh'") && !line.contains('\\'),
                "{line}"
            );
            assert!(home.ok(&["install", agent]).starts_with("Nothing needed"));
            assert_eq!(crate::install::problems(&home), "");
        }
    }

    fn use_shim(home: &TestHome, script: &str) -> std::process::Command {
        write(&home.home.join("bin/model.cmd"), format!("@echo off\r\n{script}\r\n"));
        home.ok(&["config", "set", "sync.extractor", "command"]);
        home.ok(&["config", "set", "model.command", r#"["model"]"#]);
        home.log("a").say("Put the carts in Postgres").save(&home.dsh_home);
        let mut sync = home.command(&["sync"]);
        sync.env("PATH", home.home.join("bin")).env("SOME_API_KEY", "k");
        sync
    }

    #[test]
    fn a_cmd_shim_is_found_and_gets_no_key() {
        let home = TestHome::new();
        let answer = json!({"memories": [{"text": "Carts are in Postgres", "quotes": ["Put the carts in Postgres"]}]});
        Output::of(
            &mut use_shim(&home, &format!("if defined SOME_API_KEY exit 1\r\necho {answer}")),
            b"",
        )
        .ok();
        assert_eq!(home.texts(&[]), ["Carts are in Postgres"]);
    }

    #[test]
    fn a_deadline_or_our_own_death_ends_the_whole_tree() {
        for is_killed in [false, true] {
            let home = TestHome::new();
            // The grandchild holds a file open for as long as it lives.
            let script = r#"%SystemRoot%\system32\ping.exe -n 99 127.0.0.1 >"%USERPROFILE%\alive""#;
            let mut sync = use_shim(&home, script);
            home.ok(&["config", "set", "model.timeout", if is_killed { "60s" } else { "3s" }]);
            let mut sync = crate::support::home::spawn(sync.stderr(Stdio::null()));
            let is_alive = || {
                let alone =
                    fs::File::options().read(true).share_mode(0).open(home.home.join("alive"));
                alone.is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound)
            };
            let wait_until = |wanted| {
                let started = Instant::now();
                while is_alive() != wanted {
                    assert!(started.elapsed() < Duration::from_secs(20), "{is_killed} {wanted}");
                    std::thread::sleep(Duration::from_millis(50));
                }
            };
            wait_until(true);
            if is_killed {
                sync.kill().unwrap();
            }
            assert!(!sync.wait().unwrap().success());
            wait_until(false);
        }
    }

    #[test]
    fn the_timer_is_a_task_whose_command_syncs() {
        let home = TestHome::new();
        let steps = home.json(&["install", "schedule", "--dry-run"])["steps"].clone();
        assert_eq!(steps[2]["argv"][0], "schtasks");
        let argv: Vec<String> = serde_json::from_value(steps[0]["argv"].clone()).unwrap();
        Output::of(home.program(&argv[0]).args(&argv[1..]), b"").ok();
        crate::hook::wait_for_sync(&home);
    }
}
