//! What the redactor removes and what the rules learn, on labelled sets.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::corpus::Corpus;
use crate::measure::{median, time};
use crate::support::scores::{self, json_lines, own_set};
use crate::support::{TestHome, shared};

/// Prints the share of cases that came out `true`. With `BENCH_MISSES` set, also those that did not
/// come out as `wanted`.
pub fn tally(name: &str, wanted: bool, cases: impl Iterator<Item = (bool, String)>) {
    let cases: Vec<_> = cases.collect();
    let count = cases.iter().filter(|(outcome, _)| *outcome).count();
    println!(
        "{name}: {count} of {} ({:.1}%)",
        cases.len(),
        100.0 * count as f64 / cases.len() as f64
    );
    let misses = cases
        .iter()
        .filter(|(outcome, _)| *outcome != wanted && std::env::var_os("BENCH_MISSES").is_some());
    misses.for_each(|(_, case)| println!("    {case}"));
}

/// `BENCH_SECRETS` may name JSON lines of `{text, secret}`; a line without `secret` is a
/// look-alike.
pub fn redaction() {
    let home = TestHome::empty();
    let filter = |text: &str, runs| {
        let input = home.home.join("input");
        fs::write(&input, text).unwrap();
        median(
            (0..runs)
                .map(|_| time(home.command(&["redact"]).stdin(File::open(&input).unwrap())))
                .collect(),
        )
    };
    println!(
        "start-up: {:.1} ms",
        filter("export DB_HOST=db # the password is in the vault\n", 21)
    );
    let code = Corpus::load().files.concat();
    println!(
        "source code, {} MB: {:.0} MB/s",
        code.len() / 1_000_000,
        code.len() as f64 / 1000.0 / filter(&code, 5)
    );
    let worst = [
        "password=",
        "password ",
        "密码",
        "mysql ",
        "://",
        "sk-",
        "-----BEGIN PRIVATE KEY-----",
        "key: \"",
        "/home/",
        "AKIA",
        "cookie: a=",
    ]
    .map(|trigger| (8000.0 / filter(&trigger.repeat(8_000_000 / trigger.len()), 1), trigger));
    let (speed, trigger) =
        worst.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
    println!(
        "nothing but {trigger:?}, the slowest of {} such inputs: {speed:.0} MB/s",
        worst.len()
    );

    let Some(set) = std::env::var_os("BENCH_SECRETS") else { return };
    let (secrets, look_alikes): (Vec<_>, Vec<_>) =
        json_lines(set.as_ref()).into_iter().partition(|it| it["secret"].is_string());
    let redact = |case: &Value| home.pipe(&["redact"], case["text"].as_str().unwrap()).ok().stdout;
    let outcome = |case: &Value, judge: &dyn Fn(&str) -> bool| {
        (judge(&redact(case)), format!("{:?} <- {}", redact(case), case["text"]))
    };
    tally(
        "secrets removed",
        true,
        secrets
            .iter()
            .map(|it| outcome(it, &|text| !text.contains(it["secret"].as_str().unwrap()))),
    );
    tally(
        "look-alikes touched",
        false,
        look_alikes.iter().map(|it| outcome(it, &|text| it["text"] != text)),
    );
}

/// `BENCH_PROMPTS` may name a set in the same format, to be measured instead.
pub fn rules() {
    let sets = std::env::var_os("BENCH_PROMPTS").map(|set| vec![PathBuf::from(set)]);
    for set in sets.unwrap_or_else(|| {
        shared("eval/prompts.jsonl").into_iter().chain([own_set("prompts")]).collect()
    }) {
        let scores = scores::learning(&set);
        print_name(&set);
        tally("  explicit requests learned", true, scores.explicit.into_iter());
        tally("  standing rules learned", true, scores.standing.into_iter());
        tally("  others learned", false, scores.others.into_iter());
        tally("  scope as labelled", true, scores.scopes.into_iter());
    }
}

/// `BENCH_PAIRS` may name a set in the same format, to be measured instead.
pub fn corrections() {
    let scores = scores::corrections(
        &std::env::var_os("BENCH_PAIRS").map_or(own_set("corrections"), PathBuf::from),
    );
    tally("corrections that retire the earlier memory", true, scores.retired.into_iter());
    tally("corrections that do, or that `review` asks about", true, scores.noticed.into_iter());
    tally("other statements that retire it", false, scores.wrongly_retired.into_iter());
    tally("other statements that `review` asks about", false, scores.needlessly_asked.into_iter());
}

/// With its folder, since two sets may have the same file name.
pub fn print_name(set: &Path) {
    let skipped = set.iter().count().saturating_sub(2);
    println!("{}", set.iter().skip(skipped).collect::<PathBuf>().display());
}
