//! Runs the examples of both tables. Their tokens are made at run time, so that no file holds one.

use proptest::prelude::*;

use super::*;

/// Fills each `{alphabet:length}` with seeded random characters: `a` letters and digits, `l`
/// letters, `h` hex, `u` upper case and digits, `d` digits.
fn expand(template: &str, rng: &mut fastrand::Rng) -> String {
    static HOLE: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"\{([alhud]):(\d+)\}").unwrap());
    let filled = HOLE.replace_all(template, |hole: &regex::Captures| {
        let pick = |_| match &hole[1] {
            "a" => rng.alphanumeric(),
            "l" => rng.alphabetic(),
            "h" => rng.digit(16),
            "u" => rng.digit(36).to_ascii_uppercase(),
            _ => rng.digit(10),
        };
        (0..hole[2].parse().unwrap()).map(pick).collect::<String>()
    });
    filled.into_owned()
}

fn redact(text: &str) -> String {
    Redactor::default().redact(text).0
}

#[test]
fn every_token_is_found_whatever_it_touches() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let surroundings = [
        ("", ""),
        ("用这个", "试试"),
        ("\x1b[32m", "\x1b[0m"),
        ("a\\n", "\\nb"),
        ("(", ")."),
        ("x%3D", " "),
    ];
    for token in TOKENS {
        for (prefix, (before, after)) in
            token.prefixes.iter().flat_map(|it| surroundings.map(|around| (it, around)))
        {
            let text = format!("{before}{prefix}{}{after}", expand(token.example, rng));
            assert_eq!(redact(&text), format!("{before}{MASK}{after}"), "{}: {text}", token.kind);
            let placeholder = format!("{prefix}{}", "x".repeat(token.min_body + 4));
            assert_eq!(redact(&placeholder), placeholder);
        }
    }
}

#[test]
fn every_rule_finds_its_examples_and_leaves_its_look_alikes() {
    let rng = &mut fastrand::Rng::with_seed(2);
    let marked = regex::Regex::new("(?s)«.*?»").unwrap();
    let mut wrong = Vec::new();
    for rule in &RULES {
        assert!(!rule.finds.is_empty() && !rule.leaves.is_empty(), "{} lacks examples", rule.kind);
        for example in rule.finds.iter().chain(rule.leaves).map(|template| expand(template, rng)) {
            let expected =
                marked.replace_all(&example, if rule.kind == HOME_PATH { "~" } else { MASK });
            let redacted = redact(&example.replace(['«', '»'], ""));
            if redacted != expected || redact(&redacted) != redacted {
                wrong
                    .push(format!("{example:?} became {redacted:?}, then {:?}", redact(&redacted)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn hashes_and_names_that_start_like_tokens_stay() {
    let rng = &mut fastrand::Rng::with_seed(3);
    for template in [
        "commit {h:40}, sha256:{h:64}, id {h:8}-{h:4}-{h:4}-{h:4}-{h:12}",
        "\"integrity\": \"sha512-{a:86}==\"",
        "task-runner-configuration-2027 sk-learn-compatible-estimator-v2 npm_config_registry hf_hub_download",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{a:43} build",
    ] {
        let text = expand(template, rng);
        assert_eq!(redact(&text), text);
    }
}

#[test]
fn the_users_own_patterns_and_home_are_added() {
    let redactor = Redactor::new(
        vec![Regex::new(r"ACME-\d{4}|[A-Z]{8}").unwrap()],
        Path::new("/srv/people/sam"),
    );
    let redacted = redactor.redact("ACME-1234 in /srv/people/sam/a, not /srv/people/sammy");
    assert_eq!(&*redacted, "[REDACTED] in ~/a, not /srv/people/sammy");
    assert_eq!(redactor.secret_in(&redacted), None);
}

#[test]
fn a_stream_is_redacted_as_one_text_wherever_its_pieces_end() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let block = expand(
        "密码是 {a:9}7 ghp_{a:36}\n-----BEGIN PRIVATE KEY-----\n{a:64}\n{a:64}\n/home/sam/a\n",
        rng,
    );
    let long_secret = expand("TOKEN={a:1200000}\n", rng);
    let text = [block.repeat(15_000), long_secret, block.repeat(15_000)].concat();
    let mut output = Vec::new();
    Redactor::default().filter(text.as_bytes(), &mut output).unwrap();
    assert!(output == redact(&text).into_bytes());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_jumble_of_triggers_makes_a_rule_panic(
        text in r#"(password|token|key|密码|是|://|@|:|=|"|'|\\|\n| |-----BEGIN|-----END| PRIVATE KEY-----|/home/|\\Users\\|C:|\$\{|\}|<|>|sk-|\.G|aB3|\x1b\[|-p|mysql|,|\.|“|\(){0,14}"#
    ) {
        let mut streamed = Vec::new();
        Redactor::default().filter(text.as_bytes(), &mut streamed).unwrap();
        prop_assert_eq!(String::from_utf8_lossy(&streamed), redact(&text));
    }
}
