//! Capsules, recipes and OTLP.

use std::fs;
use std::io::{Cursor, Read, Write};

use dsh_memory::text::Slice;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use serde_json::{Value, json};

use crate::support::{Output, TestHome, fake_token, field};

#[track_caller]
fn export(home: &TestHome, arguments: &[&str]) -> Vec<u8> {
    home.ok(&[&["export"], arguments, &["-o", "exported"]].concat());
    fs::read(home.project.join("exported")).unwrap()
}

fn on_file(home: &TestHome, command: &str, bytes: &[u8]) -> Output {
    fs::write(home.project.join("given"), bytes).unwrap();
    home.run(&[command, "given", "--json"])
}

fn busy_home() -> TestHome {
    let home = TestHome::new();
    home.learn(
        "session-69f32b6f",
        &["Fix the walrus. Remember that the zebra tag goes out on Tuesdays."],
    );
    home.pipe(&["skill", "add", "release", "-d", "Cut a release"], "1. Tag\n2. Push").ok();
    home
}

#[test]
fn a_capsule_holds_no_id_path_or_text_unless_text_is_asked_for() {
    let home = busy_home();
    let id = home.remember("</script><img src=x> logs are in /var/log/shop", &[]);
    home.remember("Another client's okapi", &["--project", "/srv/other"]);
    home.remember("Call +1 415 555 0132", &[]);
    let run = field(&home.json(&["runs"]), "id").remove(0);
    let head = home.head();
    let never = [
        &id,
        &run,
        head.slice(..8),
        "shop",
        "69f32b6f",
        "okapi",
        "555 0132",
        "<img",
        home.home.to_str().unwrap(),
    ];

    let plain = String::from_utf8(export(&home, &["capsule"])).unwrap();
    let with_text = String::from_utf8(export(&home, &["capsule", "--include-text"])).unwrap();
    assert!(
        !plain.contains("zebra")
            && with_text.contains("zebra")
            && with_text.contains("logs are in [PATH]")
    );
    for word in never {
        assert!([&plain, &with_text].iter().all(|page| !page.contains(word)), "{word}");
    }
    assert_eq!(on_file(&home, "verify", with_text.as_bytes()).ok().json()["runs"], 5);
    assert_eq!(
        on_file(&home, "verify", &export(&home, &["capsule", run.slice(..8)])).ok().json()["runs"],
        1
    );
}

#[test]
fn any_changed_added_or_missing_byte_fails_verification() {
    let home = busy_home();
    let path = home.home.join("copy");
    let verify =
        |bytes: &[u8]| fs::write(&path, bytes).map(|()| dsh_memory::verify(&path)).unwrap();
    for kind in ["capsule", "recipe"] {
        let file = export(&home, &[kind]);
        assert_eq!(verify(&file).unwrap().kind, kind);
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 1;
            assert!(verify(&changed).is_err() && verify(&file[..at]).is_err(), "{kind}, byte {at}");
        }
        on_file(&home, "verify", &[&file[..], b"\n"].concat()).fails(1, "has changed");
    }
}

#[test]
fn a_recipe_is_reproducible_holds_no_quote_and_imports_through_the_gate() {
    let (from, again, to) = (busy_home(), busy_home(), TestHome::new());
    let recipe = export(&from, &["recipe"]);
    assert_eq!(recipe, export(&again, &["recipe"]));
    let entries = unpack(&recipe);
    let names: Vec<_> = entries.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["SHA256SUMS", "SKILL.md", "manifest.json", "skills/release/SKILL.md"]);
    for word in ["Remember that", "walrus", "69f32b6f", "shop-api"] {
        assert!(entries.iter().all(|(_, text)| !text.contains(word)), "{word}");
    }

    let report = on_file(&to, "import", &recipe).ok().json();
    assert_eq!((&report["added"], &report["held"]), (&json!(1), &json!(1)));
    assert_eq!((to.texts(&[]), to.texts(&["--global"])), (from.texts(&[]), vec![]));
    assert_eq!(field(&to.json(&["skill", "list"]), "status"), ["candidate"]);
    assert_eq!(on_file(&to, "import", &recipe).ok().json()["duplicates"], 2);
    to.ok(&["undo"]);
    assert_eq!((to.everything(), to.json(&["skill", "list"])), (vec![], json!([])));

    to.ok(&["config", "set", "redact.patterns", "zebra"]);
    on_file(&to, "import", &recipe).fails(3, "holds a secret");
}

#[test]
fn a_recipe_refuses_credentials_and_absolute_paths() {
    let home = busy_home();
    let good = home.remember("The prefix is /api/v3", &[]);
    let bad = home.remember("Logs are in /var/log/shop", &[]);
    home.run(&["export", "recipe", "-o", "x.zip"])
        .fails(3, &format!("{bad} holds an absolute path"));
    home.write("handbook/note.md", format!("Deploy with {}", fake_token()));
    home.run(&["export", "recipe", "--global", "-o", "x.zip"]).fails(3, "holds a credential");
    assert!(!home.project.join("x.zip").exists());
    let chosen =
        on_file(&home, "verify", &export(&home, &["recipe", &good, "release"])).ok().json();
    assert_eq!((&chosen["memories"], &chosen["skills"]), (&json!(1), &json!(1)));
}

fn unpack(file: &[u8]) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let entry = |at| {
        let (mut entry, mut text) = (zip.by_index(at).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        (String::from_utf8_lossy(entry.name_raw()).into_owned(), text)
    };
    (0..4).map(entry).collect()
}

#[test]
fn import_checks_a_recipes_names_sizes_and_sums() {
    let (from, to) = (busy_home(), TestHome::new());
    let (entries, head) = (unpack(&export(&from, &["recipe"])), to.head());
    for (name, text, cause) in [
        ("../SKILL.md", "x".to_owned(), "no recipe has"),
        ("skills/extra/SKILL.md", "x".to_owned(), "do not match SHA256SUMS"),
        ("manifest.json", entries[2].1.replace("Tuesdays", "Saturdays"), "do not match SHA256SUMS"),
        ("SKILL.md", "x".repeat(9 << 20), "too large"),
    ] {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in
            entries.iter().filter(|entry| entry.0 != name).chain([&(name.to_owned(), text)])
        {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        on_file(&to, "import", &zip.finish().unwrap().into_inner()).fails(1, cause);
    }
    assert_eq!(to.head(), head);
}

/// Whether every field of `ours` is in `theirs`, with its value. Types generated from the protobuf
/// files drop a field that they do not know.
fn survives(ours: &Value, theirs: &Value) -> bool {
    match ours {
        Value::Object(fields) => fields.iter().all(|(name, value)| survives(value, &theirs[name])),
        Value::Array(items) => {
            items.iter().enumerate().all(|(at, item)| survives(item, &theirs[at]))
        }
        value => value == theirs,
    }
}

#[test]
fn otlp_is_what_opentelemetrys_own_definitions_read() {
    let home = busy_home();
    let id = home.remember("Carts are in Postgres", &[]);
    home.run(&["remember", &fake_token()]);
    let text = String::from_utf8(export(&home, &["otlp"])).unwrap();
    let (ours, request): (Value, ExportTraceServiceRequest) =
        (text.parse().unwrap(), serde_json::from_str(&text).unwrap());
    assert!(survives(&ours, &json!(request)), "{ours}\n{}", json!(request));

    let spans = &request.resource_spans[0].scope_spans[0].spans;
    let codes: Vec<_> = spans.iter().map(|span| span.status.as_ref().unwrap().code).collect();
    assert_eq!(codes, [2, 1, 1, 1]);
    assert!(spans.iter().all(|it| it.trace_id.len() == 16
        && it.span_id.len() == 8
        && it.start_time_unix_nano <= it.end_time_unix_nano));
    for word in field(&home.json(&["runs"]), "id").into_iter().chain([
        id,
        home.head(),
        "Postgres".to_owned(),
    ]) {
        assert!(!text.contains(&word), "{word}");
    }
}
