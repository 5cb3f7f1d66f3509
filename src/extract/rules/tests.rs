use proptest::prelude::*;

use super::*;
use crate::record::Kind;
use crate::redact::Redactor;

fn findings(prompt: &str) -> Findings {
    let project = ProjectId::derive("shop-api", "");
    read(
        &Redactor::default().redact(prompt),
        Time::default(),
        CaptureOptions::ALL,
        &project,
        &Source::default(),
    )
}

fn texts(prompt: &str) -> Vec<String> {
    findings(prompt).proposals.into_iter().map(|proposal| proposal.record.text).collect()
}

fn count_unmet_requests(prompt: &str) -> usize {
    findings(prompt).rejections.iter().filter(|passage| passage.is_unmet_request).count()
}

#[test]
fn the_request_and_the_task_beside_it_are_dropped() {
    for (prompt, kept) in [
        (
            "Tidy the imports, and remember that dates are ISO 8601, then show me the diff.",
            "dates are ISO 8601",
        ),
        (
            "Run the tests. By the way, I always want tabs here, never spaces.",
            "I always want tabs here, never spaces.",
        ),
        ("The sandbox resets at noon. Remember that.", "The sandbox resets at noon."),
        (
            "The sandbox resets at noon. Keep that in mind for next time.",
            "The sandbox resets at noon.",
        ),
        ("先修登录页，另外记住验证码五分钟过期，然后跑一下测试", "验证码五分钟过期"),
        ("Remember that .env is loaded by direnv", ".env is loaded by direnv"),
        (
            "remember that last names are optional since we merged the forms",
            "last names are optional since we merged the forms",
        ),
        ("remember password hashing uses argon2", "password hashing uses argon2"),
        ("remember where the logs are: /var/log/app", "where the logs are: /var/log/app"),
        ("记住，dist 目录是生成的", "dist 目录是生成的"),
        (
            "Remember this: the theme is edited live, so pull before every push.",
            "the theme is edited live, so pull before every push.",
        ),
        ("现场是 ARM 架构，记一下，后面打镜像都要用到", "现场是 ARM 架构"),
        ("add to AGENTS.md: seeds come from factories", "seeds come from factories"),
        (
            "can you add a note that seeds come from factories to `CLAUDE.md`?",
            "seeds come from factories",
        ),
        ("update AGENTS.md to never amend a pushed commit", "never amend a pushed commit"),
        ("add a memory to run the seeds before any test", "run the seeds before any test"),
        ("put 'tags are annotated' in AGENTS.md", "tags are annotated"),
        ("from now on prefix beta flags with x-", "from now on prefix beta flags with x-"),
        ("remember that nobody scales down our workers", "nobody scales down our workers"),
        (
            "remember that logs must be kept for future reference",
            "logs must be kept for future reference",
        ),
        ("staging listens on 5433, for future reference", "staging listens on 5433"),
        ("from now on use pnpm\r\nfix the pager", "from now on use pnpm"),
        (
            "<pasted_content id=\"1\">\na\n\n# b\n</pasted_content id=\"1\">\nFrom now on use tabs.",
            "From now on use tabs.",
        ),
    ] {
        assert_eq!(texts(prompt), [kept], "{prompt}");
    }
}

#[test]
fn a_statement_keeps_its_list_its_code_and_its_exception() {
    for (request, statement, task) in [
        ("Remember this:\n", "- staging is eu-west-1\n- prod is us-east-1", "\n\nNow deploy."),
        ("remember this\n", "- staging is eu-west-1\n- prod is us-east-1", ""),
        ("add to CLAUDE.md:\n\n", "## Release\n1. just build\n2. just ship", ""),
        ("remember: ", "release steps\n1. just build\n2. just ship", ""),
        ("remember ", "how to seed:\n\n```\njust seed\n\njust check\n```", "\n\nfix the pager"),
        ("Remember this:\n", "```\njust ship TAG=x\n```", ""),
        ("Remember that ", "the staging database\nis wiped on Sundays.", " Fix the pager."),
        ("", "From now on:\n- use tabs\n- squash before merging", ""),
        ("", "never rebase a shared branch. unless i ask", ""),
        ("", "always use uv. in tools/ it's pip though", ""),
        ("", "Correction: no queue after all. Ops said no, so jobs stay in Postgres.", ""),
    ] {
        assert_eq!(texts(&[request, statement, task].concat()), [statement]);
    }
}

#[test]
fn products_suppositions_picks_pastes_and_todays_tasks_teach_nothing() {
    for prompt in [
        "should we always squash?",
        "add a remember-me checkbox",
        "don't forget to bump the version",
        "remember to ping me about pr #12",
        "don't forget to open a ticket 40 branch",
        "sounds right, don't forget to start a branch for this",
        "remember to move back to master and then pull",
        "ok add retries, and don't forget to cover timeouts with unit tests",
        "jot down the open questions and then merge",
        "go on. don't forget about the release being frozen",
        "the wiki says \"never deploy on Fridays\", is that current",
        "Translate this:\nAlways wear a helmet.\nRemember that roads are slippery.",
        "```\n// remember that this must always be sorted\n```",
        "from the bot's review: always close the handle",
        "  8:1  warning  Never use var  no-var",
        "never skip the tests for now",
        "just for this ticket, be quick. never run the slow suite",
        "Add a cart page. Always keep the total visible.",
        "when the cart is empty, always go to the home page",
        "Imagine we always use UTC, then what",
        "whenever you like, merge it",
        "i prefer the second to the first",
        "explain the cache. keep in mind that I changed the keys",
        "You are a reviewer.\n\n- Always use XML.\n- Never ask.",
        "c71e94ab20d3  From now on use tabs  (preference, shop)",
        "&lt;system-reminder&gt;\n- [c71e94ab20d3] 2027-01-02, fact: From now on use tabs",
        "每次保存都会报错",
        "每次打开页面都要刷新列表",
    ] {
        assert_eq!((texts(prompt), count_unmet_requests(prompt)), (vec![], 0), "{prompt}");
    }
}

#[test]
fn a_request_without_a_whole_statement_is_unclear_and_not_half_saved() {
    let too_long = format!("Remember this: {}", "staging is wiped ".repeat(500));
    for prompt in [
        "that fixed it, remember that",
        "good. add this to CLAUDE.md",
        "remember the blue one",
        "Remember that it needs sudo",
        "from now on do it like that",
        "以后都这样",
        &too_long,
    ] {
        assert_eq!((texts(prompt), count_unmet_requests(prompt)), (vec![], 1), "{prompt}");
    }
}

#[rustfmt::skip]
#[test]
fn rejection_names_its_reason() {
    for (prompt, expected) in [
        ("remember integration tests", Rejection::Incomplete),
        ("remember the outage we had", Rejection::Incomplete),
        ("--fast - put this in AGENTS.md too", Rejection::ExternalReference),
        ("Seeds come from factories. Add this to AGENTS.md", Rejection::ExternalReference),
        ("The importer is slow. Remember that it needs an index.", Rejection::ExternalReference),
        ("The design still has to be documented, for future reference.", Rejection::ExternalReference),
        ("just import it lazily going forward", Rejection::ExternalReference),
        ("remember to work on a feature branch", Rejection::Reminder),
        ("update AGENTS.md for the new layout", Rejection::Task),
        ("Add a cart page. Always keep the total visible.", Rejection::Task),
        ("never skip the tests for now", Rejection::Temporary),
        ("remember that PR from last week?", Rejection::Question),
        ("always use UTC, maybe", Rejection::Hypothetical),
    ] {
        let findings = findings(prompt);
        let reasons: Vec<_> = findings.rejections.iter().map(|passage| passage.reason).collect();
        assert_eq!((findings.proposals.len(), reasons), (0, vec![expected]), "{prompt}");
    }
}

#[test]
fn scope_is_decided_for_each_statement() {
    for prompt in [
        "Remember that Acme pays 70 an hour. In every project, answer in English.",
        "Remember that Acme pays 70 an hour, and in all my projects answer in English.",
        "Remember: Acme pays 70 an hour. Answer in English in all my projects.",
        "In all my projects, answer in English. Remember that Acme pays 70 an hour.",
        "记住：Acme 的报价是 70。所有项目都用 English 回答。",
    ] {
        let records: Vec<_> = findings(prompt).proposals.into_iter().map(|it| it.record).collect();
        assert_eq!(records.len(), 2, "{prompt}");
        for Record { text, scope, .. } in records {
            assert_eq!(scope == Scope::Global, !text.contains("70"), "{prompt}: {text}");
        }
    }
}

#[test]
fn global_needs_words_about_where_the_rule_applies_and_no_project_or_host() {
    let is_global =
        |prompt| findings(prompt).proposals.first().expect(prompt).record.scope == Scope::Global;
    for prompt in [
        "Remember that I like short answers. That goes for all my repos.",
        "Remember in all projects that staging is wiped",
        "Always use pnpm in every project.",
        "add to ~/.claude/CLAUDE.md: answers are in English",
    ] {
        assert!(is_global(prompt), "{prompt}");
    }
    for prompt in [
        "Remember that I like short answers.",
        "Remember that search works across all projects.",
        "Remember that in every project, the owner can invite members.",
        "Remember that we use UTC everywhere",
        "Remember in all projects that shop-api owns the cart schema",
        "Remember in all projects that the VPN is vpn.acme.example",
        "记住，所有项目都有一个负责人。",
    ] {
        assert!(!is_global(prompt), "{prompt}");
    }
}

#[test]
fn the_type_follows_the_wording() {
    let prompts = [
        "I prefer tabs over spaces",
        "never force push",
        "we decided to drop IE11",
        "remember the port is 5433",
    ];
    let kinds = prompts.map(|prompt| findings(prompt).proposals[0].record.kind);
    assert_eq!(kinds, [Kind::Preference, Kind::Constraint, Kind::Decision, Kind::Fact]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_rule_is_learned_whatever_follows_it(padding in "x{0,3}", tail in r"(订单页，|├── |é|😀|\u{301}|ß| |\n){0,300}") {
        prop_assert_eq!(&texts(&format!("From now on use pnpm.\n\n{padding}{tail}"))[..], ["From now on use pnpm."]);
    }
}
