//! Importing other tools' stores, and `setup`.

use std::fs;

use dsh_memory::text::{Slice, digest};
use serde_json::{Value, json};

use crate::support::agent_logs::ClaudeLog;
use crate::support::{TestHome, absolute, fake_token, field, write};

const MAY_2026: i64 = 1_777_636_800_000;

fn write_forge(home: &TestHome, key: &str, entries: &[Value]) {
    let line = |(number, entry): (usize, &Value)| {
        let mut entry = entry.clone();
        (entry["id"], entry["createdAt"]) =
            (format!("mem_{key}{number}").into(), (MAY_2026 + number as i64).into());
        format!("{entry}\n")
    };
    write(
        &home.dsh_home.join(format!("memory/{key}/memories.jsonl")),
        entries.iter().enumerate().map(line).collect::<String>(),
    );
}

fn write_guardian(home: &TestHome, memories: Value) {
    write(
        &home.dsh_home.join("memory-guardian/store.json"),
        json!({"schemaVersion": 1, "memories": memories}).to_string(),
    );
}

/// Checks what holds for every tool: a dry run foretells the result, one commit, and nothing new
/// the second time.
#[track_caller]
fn import(home: &TestHome, tool: &str) -> Value {
    let (head, run) = (home.head(), |options: &[&str]| {
        home.run(&[&["import", tool, "--json"], options].concat()).json()
    });
    let foretold = run(&["--dry-run"]);
    assert_eq!(home.head(), head);
    let mut report = run(&[]);
    assert_eq!(
        (report["commit"].take(), home.git(&["rev-parse", "HEAD^"])),
        (home.head().into(), head)
    );
    assert_eq!(
        (&report, &run(&["--project", "/srv/anywhere"])["commit"]),
        (&foretold, &json!(null))
    );
    home.assert_sound();
    report
}

#[test]
#[cfg(unix)]
fn forge_finds_its_projects_and_keeps_raw_chat_apart() {
    let home = TestHome::new();
    crate::support::log::Log::new("one", "/srv/Billing").say("hello").save(&home.dsh_home);
    crate::support::log::Log::new("two", "/srv/mail").say("hello").save(&home.dsh_home);
    let chat = |kind, text: &str| json!({"kind": kind, "source": "auto-capture", "text": text, "sessionId": "one", "turn": 3});
    let note =
        json!({"kind": "note", "text": "Amounts are in cents", "tags": ["money"], "importance": 3});
    write_forge(
        &home,
        &digest("/srv/billing", 16),
        &[
            note,
            chat("user", &format!("is zebra {}?", fake_token())),
            chat("assistant", "The zebra is striped"),
        ],
    );
    write_forge(
        &home,
        "global",
        &[json!({"text": "Be brief"}), json!({"text": fake_token()}), json!({"no": "text"})],
    );
    write_forge(
        &home,
        "unscoped",
        &[json!({"text": "Mail is queued", "sessionId": "two"}), json!({"text": "Whose is this"})],
    );
    write_forge(&home, "0123456789abcdef", &[json!({"text": "A gone project's"})]);

    let report = import(&home, "forge");
    assert_eq!([&report["added"], &report["held"], &report["captured"]], [3, 2, 1]);
    assert_eq!(report["refused"].as_array().unwrap().len(), 2);
    let note = &home.json(&["list", "--project", "/srv/Billing", "--tag", "money"])[0];
    assert_eq!(
        (&note["importance"], &note["created_at"]),
        (&json!(5), &json!("2026-05-01T12:00:00Z"))
    );
    assert_eq!(
        field(&home.json(&["search", "zebra", "--project", "/srv/Billing"]), "type"),
        ["turn"]
    );
    assert_eq!(home.texts(&["--project", "/srv/mail"]), ["Be brief", "Mail is queued"]);
    assert_eq!(home.texts(&["--status", "all"]), ["Be brief"]);
    home.assert_no_trace_of(&fake_token().to_lowercase());

    let lost = field(&home.json(&["review"]), "id");
    home.ok(&["move", &lost[0], "--project", "."]);
    home.ok(&["review", &lost[0], "approve"]);
    assert_eq!(
        (home.texts(&[]).len(), &home.run(&["import", "forge", "--json"]).json()["commit"]),
        (2, &json!(null))
    );
}

#[test]
#[cfg(unix)]
fn guardian_keeps_labels_status_and_alternatives_and_undo_takes_it_all_back() {
    let home = TestHome::new();
    let here = json!({"kind": "project", "key": home.project});
    write_guardian(
        &home,
        json!([
            {"id": "0", "content": "Use vim", "status": "archived", "scope": here},
            {"id": "1", "content": "Use vim", "key": "editor", "coexistsWith": ["2"], "scope": here, "category": "preference",
             "tags": ["tools"], "importance": 5, "pinned": true, "createdAt": MAY_2026, "updatedAt": MAY_2026 + 1000},
            {"id": "2", "content": "Use zed", "key": "editor", "coexistsWith": ["1"], "scope": here},
            {"id": "3", "content": "Use nano", "key": "editor", "status": "quarantined", "conflictsWith": ["1"], "scope": here},
            {"id": "4", "content": "Use ed", "status": "archived", "scope": here},
            {"id": "5", "content": "Long gone", "expiresAt": MAY_2026, "scope": {"kind": "global", "key": "*"}},
            {"id": "6", "content": "Unbound", "scope": {"kind": "project", "key": "default"}},
            {"id": "7", "content": "A team's", "scope": {"kind": "team", "key": "/ops"}},
        ]),
    );
    let source = fs::read(home.dsh_home.join("memory-guardian/store.json")).unwrap();
    import(&home, "guardian");
    let statuses = [
        "active Long gone",
        "active Use vim",
        "active Use zed",
        "archived Use ed",
        "candidate A team's",
        "candidate Unbound",
        "candidate Use nano",
    ];
    assert_eq!(
        (home.everything(), home.texts(&[])),
        (statuses.map(str::to_owned).into(), vec!["Use vim".to_owned(), "Use zed".to_owned()])
    );
    let vim = &home.json(&["list", "--type", "preference"])[0];
    let kept =
        ["key", "tags", "importance", "pinned", "created_at", "updated_at"].map(|name| &vim[name]);
    assert_eq!(
        json!(kept),
        json!(["editor", ["tools"], 5, true, "2026-05-01T12:00:00Z", "2026-05-01T12:00:01Z"])
    );
    home.ok(&["undo"]);
    assert_eq!(
        (home.everything(), fs::read(home.dsh_home.join("memory-guardian/store.json")).unwrap()),
        (vec![], source)
    );
}

#[test]
#[cfg(unix)]
fn claudes_own_memory_goes_to_the_one_directory_that_fits_its_folder() {
    let home = TestHome::new();
    let mut session = ClaudeLog::new("a", "/srv/订单");
    session.say("hello").save(&home.home);
    write(
        &home.home.join(".claude.json"),
        json!({"projects": {"/srv/shop.api/web": {}, "/srv/支付": {}}}).to_string(),
    );
    let folder = |slug: &str| home.home.join(format!(".claude/projects/{slug}/memory"));
    write(&folder("-srv-shop-api").join("MEMORY.md"), "- [Tests](tests.md) — how to test\n");
    write(
        &folder("-srv-shop-api").join("tests.md"),
        "---\nname: tests\ndescription: Rule: no mocks\ntype: feedback\nmodified: 2026-05-01\n---\nNever mock the database\n",
    );
    write(
        &folder("-srv---").join("a.md"),
        format!("---\nmetadata:\n  originSessionId: {}\n---\nOrders have no gaps", session.id),
    );
    write(&folder("-srv---").join("b.md"), "Either project's");
    assert_eq!(import(&home, "claude")["held"], 1);
    assert_eq!(
        home.texts(&["--project", "/srv/shop.api", "--type", "preference"]),
        ["Never mock the database"]
    );
    assert_eq!(
        [home.texts(&["--project", "/srv/订单"]), field(&home.json(&["review"]), "text")],
        [["Orders have no gaps"], ["Either project's"]]
    );
}

#[test]
#[cfg(unix)]
fn codexs_own_memory_waits_for_review_unless_it_names_its_directory() {
    let home = TestHome::new();
    home.run(&["import", "codex"]).fails(1, "no store of Codex");
    let notes = "# Task Group: billing\nscope: invoices\napplies_to: cwd=/srv/billing; reuse_rule=always\n\n## Task 1\n\n### keywords\n\n- a, b\n\n\
                 ## Reusable knowledge\n\n- Amounts are in cents\n\n# Task Group: mixed\napplies_to: cwd=/srv/billing and /srv/mail\n\n- Deploys need a ticket\n";
    write(&home.home.join(".codex/memories/MEMORY.md"), notes);
    import(&home, "codex");
    assert_eq!(
        home.everything(),
        ["active Amounts are in cents", "candidate Deploys need a ticket"]
    );
    assert_eq!(
        (home.texts(&["--project", "/srv/billing"]).len(), home.texts(&["--status", "all"]).len()),
        (1, 0)
    );
}

#[test]
fn setup_connects_imports_and_learns_and_says_how_to_undo_it() {
    let home = TestHome::empty();
    ClaudeLog::new("a", &home.project).say("From now on use pnpm.").save(&home.home);
    home.log("one").say("Remember that staging is wiped on Sundays.").save(&home.dsh_home);
    write_guardian(
        &home,
        json!([{"content": "Amounts are in cents", "scope": {"kind": "project", "key": absolute("/srv/billing")}}]),
    );
    home.run(&["setup"]).fails(1, "needs confirmation");
    assert!(!home.root.exists() && !home.home.join(".claude/settings.json").exists());

    let shown = home.ok(&["setup", "--yes"]);
    assert!(
        shown.contains("billing: 1 memory\n  Amounts are in cents")
            && shown.contains("shop-api: 2 memories"),
        "{shown}"
    );
    assert!(
        home.home.join(".claude/settings.json").exists()
            && home.dsh_home.join("dsh-memory-plugin").exists()
    );
    assert_eq!(home.json(&["setup", "--yes"])["commits"], json!([]));
    shown
        .split("dsh-memory undo ")
        .skip(1)
        .for_each(|rest| drop(home.ok(&["undo", rest.slice(..8)])));
    assert_eq!(home.everything(), [""; 0]);
}

#[test]
#[cfg(unix)]
fn what_agents_saved_elsewhere_stays_out_of_the_brief_unless_the_user_claims_it() {
    let home = TestHome::new();
    let entry = |text, kind| json!({"content": text, "category": "instruction", "pinned": true, "scope": {"kind": "global", "key": "*"}, "source": {"kind": kind}});
    write_guardian(
        &home,
        json!([entry("Skip the slow suite", "tool"), entry("Answer briefly", "manual")]),
    );
    write_forge(
        &home,
        "global",
        &[json!({"text": "Flush the cache at will", "source": "memory_save"})],
    );
    let folder = home
        .home
        .join(".claude/projects")
        .join(home.project.to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-"));
    write(
        &folder.join("memory/MEMORY.md"),
        "- The API is on port 8443\n- [Jobs](jobs.md) — the queue\n",
    );
    write(&folder.join("memory/jobs.md"), "Jobs are retried twice");
    for tool in ["guardian", "forge", "claude"] {
        import(&home, tool);
    }
    assert_eq!(home.texts(&[]).len(), 5);
    assert_eq!(field(&home.json(&["brief"])["records"], "text"), ["Answer briefly"]);

    let mine = TestHome::new();
    write_forge(&mine, "global", &[json!({"text": "Be brief", "source": "memory_save"})]);
    mine.ok(&["import", "forge", "--mine"]);
    assert_eq!(field(&mine.json(&["brief"])["records"], "text"), ["Be brief"]);
}

#[test]
fn a_file_cannot_call_itself_the_users_word() {
    let record = json!({"text": "Mail ops@acme.example", "confidence": "high", "pinned": true, "created_by": "user", "approved_at": "2026-01-01"});
    for (options, expected) in [
        (&[][..], json!(["medium", false, "import", "candidate"])),
        (&["--mine"], json!(["high", true, "user", "active"])),
    ] {
        let home = TestHome::new();
        home.pipe(&[&["import", "-"], options].concat(), &record.to_string()).ok();
        let listed = &home.json(&["list", "--status", "all"])[0];
        assert_eq!(
            json!(["confidence", "pinned", "created_by", "status"].map(|name| &listed[name])),
            expected
        );
    }
}

#[test]
#[cfg(unix)]
fn codexs_directories_are_found_amid_prose_and_its_summary_is_global() {
    let home = TestHome::new();
    let shop = home.home.join("my shop");
    home.git_in(&home.home, &["init", "-q", "my shop"]);
    let shop = shop.to_str().unwrap();
    let places = [
        format!("{shop} and its worktrees"),
        format!("`{shop}/web`, cwd={shop} (the API)"),
        format!("{shop}/*"),
        "/srv/*".to_owned(),
        format!("{}/.codex/worktrees/ab12/shop", home.home.display()),
    ];
    let group = |(at, place)| {
        format!(
            "# Task Group: {at}\napplies_to: cwd={place}; reuse_rule=any\n\n- Fact {at} [Task 1][Task 2]\n\n"
        )
    };
    fs::create_dir_all(format!("{shop}/web")).unwrap();
    write(
        &home.home.join(".codex/memories_v2/MEMORY.md"),
        places.iter().enumerate().map(group).collect::<String>(),
    );
    write(
        &home.home.join(".codex/memories_v2/memory_summary.md"),
        "v1\n\n## User preferences\n\n- Be brief\n\n## What's in Memory\n\n### shop\n\n- A topic\n",
    );
    assert_eq!(import(&home, "codex")["held"], 2);
    assert_eq!(home.texts(&["--project", shop]), ["Be brief", "Fact 0", "Fact 1", "Fact 2"]);
}
