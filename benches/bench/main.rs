//! Measures the real binary beside a baseline that does the least the same job could. Run it with
//! `scripts/bench`.
//!
//! Arguments choose sections by name; without any, all run.

mod commands;
mod corpus;
mod doors;
mod fit;
mod measure;
mod past;
mod quality;
mod real;
mod retrieval;
mod store;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/mod.rs"]
mod support;
mod sync;

const SECTIONS: &[(&str, fn())] = &[
    ("sync", sync::sessions),
    ("agents", sync::other_agents),
    ("long-log", sync::long_log),
    ("redact", quality::redaction),
    ("rules", quality::rules),
    ("real", real::sessions),
    ("real-speed", past::real_sessions),
    ("real-recall", fit::score_real_recall),
    ("hook", past::hook_with_many_turns),
    ("fit", fit::fit),
    ("corrections", quality::corrections),
    ("recall", retrieval::recall),
    ("locomo", retrieval::locomo),
    ("chinese", retrieval::chinese),
    ("store", store::large_store),
    ("commands", commands::every_command),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == measure::COST_FLAG) {
        return measure::print_cost(&arguments[1..]);
    }
    let is_section = |argument: &&String| {
        !argument.starts_with('-') && real::folder().is_none_or(|it| it != **argument)
    };
    let chosen: Vec<&String> = arguments.iter().filter(is_section).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    assert!(
        chosen.iter().all(|name| names.contains(&name.as_str())),
        "the sections are {}",
        names.join(", ")
    );
    for (name, run) in
        SECTIONS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|it| it == name))
    {
        println!("\n## {name}");
        run();
    }
}
