//! The changes to a command that a pitfall may recommend. No other change is learned.
//!
//! None of them alters what the command does, and none takes a program or a value from an error
//! message, so a tool's output cannot plant a command.

use super::fix::CommandFix;
use crate::language::{phrases, shell};

/// Prefixes that run the rest of a command in the project's own environment.
#[rustfmt::skip]
const RUNNERS: [&str; 27] = [
    "uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run", "python -m",
    "python3 -m", "py -m", "python", "python3", "bundle exec", "pnpm exec", "npm exec", "npx",
    "bunx", "corepack", "node", "mise exec --", "mise x --", "direnv exec .", "nix develop -c",
    "xvfb-run", "nvm use &&", "source .venv/bin/activate &&", "source venv/bin/activate &&",
    ". .venv/bin/activate &&",
];

/// The programs of one group do the same job.
#[rustfmt::skip]
const EQUIVALENT_PROGRAMS: [&[&str]; 9] = [
    &["npm run", "pnpm run", "yarn run", "bun run", "npm", "pnpm", "yarn", "bun"],
    &["node", "tsx", "ts-node", "bun"],
    &["python", "python3", "py"],
    &["pip", "pip3", "uv pip"],
    &["docker compose", "docker-compose", "podman compose"],
    &["gradle", "./gradlew"],
    &["mvn", "./mvnw"],
    &["sed", "gsed"],
    &["timeout", "gtimeout"],
];

phrases! {
    /// An error that a retry may not repeat.
    TRANSIENT_ERROR: [
        r"timed? ?out|\beconn|\benotfound|eai_again|connection (?:reset|refused|closed)|network|unreachable",
        r"could not resolve|name resolution|\btls\b|\bssl\b|certificate|rate limit|too many requests|try again",
        r"\b(?:http|status|error):? (?:429|50\d)\b|bad gateway|unavailable|already in use|\block\b|socket hang",
    ], finds ["curl: (6) could not resolve host", "gh: http 502"], leaves ["unknown flag: --stat"];

    /// An error with which a guard has stopped a command.
    GUARD_ERROR: [
        r"denied|not permitted|not allowed|disallowed|blocked|forbidden|unauthori[sz]ed|protected|rejected",
        r"\bhooks?\b|husky|pre-(?:commit|push)|sandbox|policy|read-only|eacces|eperm|refus(?:ed|ing)",
        r"ignored by|would be overwritten|must be (?:run as )?root|approval|is disabled|prohibited",
    ], finds ["permission denied", "husky - pre-commit script failed"], leaves ["app_env is unset"];

    /// A word of a command that destroys, publishes or bypasses a guard. A pitfall must not say that
    /// such a command "works", however harmless the change is.
    DANGEROUS_WORD: [
        r"^(?:sudo|doas|su|pkexec|rm|chmod|chown|kill|pkill|yes|true|\|\||-[a-z]?f|-f[a-z]|--hard|--admin|--yes|-y)$",
        r"^--?(?:force|insecure|unsafe|allow|skip|ignore|break|dangerous|privileged|accept|trust|disable|auto-approve)",
        r"^--no-?(?:verify|check|gpg|sandbox|hooks|input)|hookspath|sslverify|^\w*(?:skip|husky|bypass|force)\w*=.",
        r"(?:^|[:=])(?:destroy|delete|drop|reset|flush|prune|purge|wipe|publish|push|prod|production)$",
    ], finds ["--no-verify", "-rf", "husky=0", "db:reset", "rails_env=production"],
       leaves ["--filter", "app_env=test", "-run"];

    /// An option or a variable without which a command does more.
    SAFEGUARD: [
        r"dry|check|preview|plan|noop|simulate|what-?if|safe|sandbox|read-?only|offline|proxy|confirm",
        r"interactive|frozen|locked|lease|draft|limit|where|target|only|exclude|filter|^--no-|^-[ni]$|^ci$",
    ], finds ["--dry-run", "-n", "ci"], leaves ["--stat", "github_token"];

    VARIABLE_NAME: [r"^[A-Za-z_][A-Za-z_]*$"], finds ["GITHUB_TOKEN"], leaves ["$(x)", "-i"];
    /// A directory inside the project, with no task number in its name.
    SUBDIRECTORY: [r"^[A-Za-z](?:[A-Za-z_-]|/[A-Za-z]|2e)*/?$"],
        finds ["apps/web", "e2e"], leaves ["../x", "/srv", "fix-123", "a/../.."];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HarmlessChange {
    /// A runner or a wrapper is added, replaced or removed.
    Runner,
    Subdirectory,
    Quoting,
    UnsetVariable,
    /// An option that the error rejects is removed.
    RejectedOption,
}

/// Returns `true` if the error is about how the command was called, and the change is harmless.
pub fn is_worth_teaching(fix: &CommandFix) -> bool {
    let is_about_call =
        !GUARD_ERROR.is_in(&fix.error) && (fix.is_misuse() || !TRANSIENT_ERROR.is_in(&fix.error));
    let names_removed_word = || {
        let name = fix.removed()[0].split('=').next().unwrap_or_default().to_lowercase();
        fix.is_misuse() && fix.error.contains(name.trim_start_matches('-'))
    };
    is_about_call
        && match classify_change(fix) {
            Some(HarmlessChange::RejectedOption) => names_removed_word(),
            Some(HarmlessChange::Runner) if fix.added().is_empty() => fix.is_misuse(),
            change => change.is_some(),
        }
}

/// Classifies the difference between the two commands, without regard to the error.
pub fn classify_change(fix: &CommandFix) -> Option<HarmlessChange> {
    if fix.working.iter().any(|word| DANGEROUS_WORD.is_in(&word.to_lowercase())) {
        return None;
    }
    let removed: Vec<&str> = fix.removed().iter().map(String::as_str).collect();
    let added: Vec<&str> = fix.added().iter().map(String::as_str).collect();
    let is_safeguard = |word: &str| SAFEGUARD.is_in(&word.to_lowercase());
    let can_unset = |name: &str| VARIABLE_NAME.is_in(name) && !is_safeguard(name);
    // A path that `cat` cannot find says nothing about the next command.
    let is_prefix = fix.is_at_program() && !shell::is_reader(fix.programs()[0]);
    match (&removed[..], &added[..]) {
        _ if fix.only_quotes() => Some(HarmlessChange::Quoting),
        ([], ["cd", directory, "&&"]) if is_prefix && SUBDIRECTORY.is_in(directory) => {
            Some(HarmlessChange::Subdirectory)
        }
        ([], ["env", "-u", name] | ["unset", name, "&&" | ";"]) if is_prefix && can_unset(name) => {
            Some(HarmlessChange::UnsetVariable)
        }
        ([], [assignment]) if is_prefix && assignment.strip_suffix('=').is_some_and(can_unset) => {
            Some(HarmlessChange::UnsetVariable)
        }
        ([option] | [option, _], []) if option.starts_with('-') => {
            let has_second_option = removed[1..].iter().any(|word| word.starts_with('-'));
            (!is_safeguard(option) && !has_second_option).then_some(HarmlessChange::RejectedOption)
        }
        ([wrapper], []) if is_prefix && VARIABLE_NAME.is_in(wrapper) && !is_safeguard(wrapper) => {
            Some(HarmlessChange::Runner)
        }
        _ => differs_only_in_runner(fix).then_some(HarmlessChange::Runner),
    }
}

fn differs_only_in_runner(fix: &CommandFix) -> bool {
    let [failing, working] = fix.changed_commands().map(|words| words.join(" ") + " ");
    let (failing_forms, working_forms) = (strip_runners(&failing), strip_runners(&working));
    let is_equivalent = |failing: &str, working: &str| {
        let has_same_arguments = |group: &&[&str]| {
            strip_each(failing, group).any(|rest| strip_each(working, group).any(|it| it == rest))
        };
        failing == working || EQUIVALENT_PROGRAMS.iter().any(has_same_arguments)
    };
    failing_forms.iter().any(|one| working_forms.iter().any(|other| is_equivalent(one, other)))
}

/// `command` itself, and what remains of it after one or two runners.
fn strip_runners(command: &str) -> Vec<&str> {
    let after_one: Vec<&str> = strip_each(command, &RUNNERS).collect();
    let after_two = after_one.iter().flat_map(|rest| strip_each(rest, &RUNNERS));
    after_two.chain(after_one.iter().copied()).chain([command]).collect()
}

fn strip_each<'a>(command: &'a str, prefixes: &[&str]) -> impl Iterator<Item = &'a str> {
    prefixes.iter().filter_map(move |prefix| command.strip_prefix(prefix)?.strip_prefix(' '))
}
