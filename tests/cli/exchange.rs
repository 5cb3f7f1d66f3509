use serde_json::json;

use crate::support::{TestHome, field, write};

#[test]
#[cfg(unix)]
fn an_export_reads_back_into_another_store_whole_and_only_once() {
    let (from, to) = (TestHome::new(), TestHome::new());
    for (home, name) in
        [(&from, "git@git.example:acme/shop"), (&to, "https://git.example/acme/shop")]
    {
        home.git_in(&home.project, &["init", "-q"]);
        home.git_in(&home.project, &["remote", "add", "origin", name]);
    }
    from.remember("Carts are in Redis", &["--key", "carts", "--tag", "a,b"]);
    from.remember(
        "Carts are in Postgres,\nsince May",
        &["--key", "carts", "--pin", "--importance", "5", "--type", "decision"],
    );
    from.remember("Be brief", &["--global"]);
    from.remember("Another client's", &["--project", "/srv/other"]);
    let everything = ["--all-projects", "--status", "all"];
    let file = to.home.join("all.jsonl");
    from.ok(&[&["export", "jsonl", "-o", file.to_str().unwrap()], &everything[..]].concat());
    assert_eq!(to.json(&["import", "--mine", file.to_str().unwrap()])["added"], 4);
    assert_eq!(
        to.json(&[&["list"], &everything[..]].concat()),
        from.json(&[&["list"], &everything[..]].concat())
    );
    assert_eq!(to.texts(&[]), from.texts(&[]));
    let again = to.json(&["import", file.to_str().unwrap()]);
    assert_eq!((&again["duplicates"], &again["commit"]), (&4.into(), &json!(null)));

    to.ok(&["undo"]);
    assert_eq!(to.json(&["import", file.to_str().unwrap()])["removed_before"], 4);
    to.pipe(&["import", "-"], &from.ok(&["export", "markdown", "--all-projects"])).ok();
    assert_eq!((to.texts(&[]), to.texts(&["--type", "decision"]).len()), (from.texts(&[]), 1));
}

#[test]
fn markdown_is_split_into_items_and_paragraphs() {
    let home = TestHome::new();
    let notes = "# Notes\r\n\r\nRules:\r\n\r\n* Use pnpm\r\n  * even in CI\r\n* No default exports\r\n\r\nTo release:\r\n\r\n1. Tag\r\n2. Push\r\n\r\nSeed with\r\n\r\n```\r\nmake seed\r\n```\r\n";
    write(&home.project.join("NOTES.md"), format!("\u{FEFF}{notes}"));
    home.ok(&["import", "NOTES.md"]);
    assert_eq!(
        home.texts(&[]),
        [
            "No default exports",
            "Seed with\n\n```\nmake seed\n```",
            "To release:\n\n1. Tag\n2. Push",
            "Use pnpm\n* even in CI"
        ]
    );
}

#[test]
fn bad_lines_are_named_and_the_rest_is_imported() {
    let home = TestHome::new();
    let lines = "{\"Text\": \"one\", \"tags\": \"a, b\"}\r\n\r\n{broken\r\n{\"text\": \"x\", \"type\": \"rumour\"}\r\n{\"text\": \"two\", \"project\": \"unheard-of\"}";
    let report = home
        .pipe(&["import", "-", "--json"], lines)
        .fails(1, "line 4: type: expected one of")
        .json();
    assert_eq!(field(&report["refused"], "place"), ["line 3", "line 4"]);
    assert_eq!((home.texts(&["--tag", "B"]), &report["held"]), (vec!["one".to_owned()], &1.into()));
}

#[test]
fn the_log_of_a_large_import_names_its_first_memories_and_counts_the_rest() {
    let home = TestHome::new();
    home.import((0..25).map(|number| json!({"text": format!("Fact {number}")}))).ok();
    let (log, entries) = (home.ok(&["log"]), home.json(&["log"]));
    let [ids, texts] = ["id", "text"].map(|name| field(&entries[0]["changes"], name));
    let lines = ids.iter().zip(texts).map(|(id, text)| format!("\n  added      {id} {text}\n"));
    assert_eq!(lines.filter(|line| log.contains(line)).count(), 20, "{log}");
    assert_eq!((log.matches("  added").count(), log.matches("... and 5 more").count()), (20, 1));
}
