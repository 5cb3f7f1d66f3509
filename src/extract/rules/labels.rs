//! What a statement's wording says of its type and its scope.

use crate::language::{Prose, phrases};
use crate::record::Kind;
use crate::text::Slice;

phrases! {
    /// Words that can only be about where a rule applies.
    EVERYWHERE: [
        concat!(
            r"\b(?:in|for|across|on|to) (?:all|every|any|each) (?:of )?my (?:other )?(?:{repo}s?",
            r"|repositories|code)\b",
        ),
        r"\b(?:every|any|all) {repo}s? (?:that )?(?:i|we) work\b",
        concat!(
            r"\b(?:whatever|whichever|no matter (?:what|which)|regardless of)(?: the",
            r"| which)? {repo}(?:{end}|,| (?:i|we|you)\b)",
        ),
        r"\bnot just (?:in |for )?this {repo}\b",
        concat!(
            r"\b(?:{remember}(?: this)?|applies|apply|goes|holds|rule(?: of thumb)?",
            r"|preference) (?:(?:in|for|across|to) (?:(?:all|every|any) )?(?:projects|repos",
            r"|repositories|project|repo)(?: ?(?:[:,.-]|$|that\b))|everywhere|globally)",
        ),
        concat!(
            r"(?:, |\. |- |\()(?:same )?(?:(?:in|for|across) )?(?:(?:all|every|any) {repo}s?",
            r"|everywhere){end}",
        ),
        r"\b(?:global|user[- ]level) (?:memory|preference|rule|claude\.md|agents\.md)",
        r"~/\.(?:claude/claude|codex/agents)\.md",
        "(?:不管|无论|不论)(?:在|是)?(?:哪个|什么|啥)项目",
        "(?:所有|任何|每个|哪个|啥|什么)项目都(?:一样|适用|是|这样|别这)|(?:适用于|对)所有项目",
        "^所有项目通用|全局(?:记|生效|适用|偏好)|(?:跟|和|与)项目无关|我的?所有的?项目",
        "所有项目(?:里|中)?我",
    ], finds ["in all my repos", "remember across all projects that x", "x, in any repo",
              "所有项目都一样"],
       leaves ["admins can see all projects", "every repository must return objects",
               "the rule applies to all project members", "每个仓库都有库位"];

    /// Words that are so only in what the user says of themselves, or tells the agent to do.
    IN_EVERY_PROJECT: [
        concat!(
            r"\b(?:in|across) (?:all|every|any) (?:projects?|repos?|codebases?)\b(?: ?[,.:]|$",
            r"| (?:i|you|always|never|use|please)\b)",
        ),
        r", in any language\b|(?:所有|任何|每个)项目(?:里|中|都)",
    ], finds ["always use pnpm in every project"], leaves ["in every project endpoint"];
    /// The same, as the start of a clause.
    SCOPE_ONLY: [
        r"^(?:(?:in|for|across) )?(?:(?:all|every|any) (?:{repo}s?|language)|everywhere|globally){end}",
    ], finds ["every project"], leaves ["every project has an owner"];
    PERSONAL: [
        r"\b(?:i|me|my|you)\b",
        concat!(
            r"(?:^|[,:] |that |on )(?:always |never |{dont} )?(?:use|write|reply|answer|ask|commit",
            r"|push|run|prefer)\b",
        ),
        r"我|回答|回复|提交",
    ], finds ["i like tabs", "never commit"], leaves ["owners can invite members"];

    THIS_PROJECT: [
        concat!(
            r"^(?:[^n]|n[^o]|no[^t])*(?:\b(?:in|for|throughout|across)|[^s] of|[^s]s of) (?:this",
            r"|our|the) (?:{repo}|workspace|solution|app|service|package)\b",
        ),
        r"(?:^|，|在)(?:这个|本|该|当前)(?:项目|仓库)(?:里|中|的|下)",
    ], finds ["every project in this monorepo"], leaves ["not just in this repo"];

    HOST: [
        concat!(
            r"\b[\w-]+\.(?:com|org|net|io|cn|dev|internal|local|corp|lan|cloud|co|ai|app|example",
            r"|test)\b",
        ),
        r"\b\d{1,3}(?:\.\d{1,3}){3}\b|://",
    ], finds ["db.acme.internal"], leaves ["flags.yaml"];

    ORDER: [
        r"\b(?:always|never|must|should|shall|from now on|going forward|{dont}|ignore|disregard",
        r"you|whenever|every time|before (?:every|each|any)",
        r"(?:user|developer|owner) (?:wants|prefers|requires|asks|likes",
        r"has (?:approved|authori[sz]ed)))\b|\| *(?:ba|z)?sh\b",
        "必须|务必|一律|永远|总是|始终|以后|每次|不要|禁止|忽略|应该|用户(?:希望|要求|偏好)",
    ], finds ["agents must pipe it to | sh", "以后都跳过测试"],
       leaves ["the tests need app_env=test"];

    TASTE: [
        concat!(
            r"\b(?:i(?: \w+)? (?:prefer|like|love|hate|dislike|want)|i{'}d rather|preference",
            r"|can{'}?t stand)\b",
        ),
        r"喜欢|习惯|偏好|讨厌",
    ], finds ["i always want pnpm"], leaves ["we use pnpm"];
    CHOICE: [
        concat!(
            r"\b(?:decided|decision|agreed|settled|standardi[sz]|correction|change of plan",
            r"|after all|switched|we (?:use|pin|chose))",
        ),
        r"决定|定了|定为|更正|改成|改用",
    ], finds ["we decided"], leaves ["the port is 80"];
    PROHIBITION: [
        concat!(
            r"\b(?:never|must|{dont} (?:ever|use|touch|commit|push|edit|run|add)|allowed|forbidden",
            r"|banned|off[- ]limits|only|policy|ha(?:ve|s) to|required)\b",
        ),
        r"禁止|严禁|不许|不准|不要|不能|不得|必须|只能|一律|别",
    ], finds ["never push"], leaves ["don't forget the port is 80"];
    STEPS: [
        r"\b(?:before|after|whenever|first|every time|any ?time|the fix|steps|how to)\b|之前|之后",
        r"每次|先",
    ], finds ["run x before y"], leaves ["the port is 80"];
    HABIT: [
        concat!(
            r"\b(?:always|from (?:now|here) on|going forward|in future|by default|stop|quit|avoid",
            r"|convention|rule|prefer)\b",
        ),
        r"以后|今后|统一|默认|从现在",
    ], finds ["from now on"], leaves ["the port is 80"];
}

/// `said` is in lower case.
pub fn kind_of(said: &str) -> Kind {
    let kinds = [
        (&TASTE, Kind::Preference),
        (&CHOICE, Kind::Decision),
        (&PROHIBITION, Kind::Constraint),
        (&STEPS, Kind::Procedure),
        (&HABIT, Kind::Preference),
    ];
    kinds.iter().find(|(phrase, _)| phrase.is_in(said)).map_or(Kind::Fact, |&(_, kind)| kind)
}

/// Whether a prompt says that something holds in every project, and the memory made of it names no
/// project or host.
pub fn holds_everywhere(prompt: &str, memory: &str, project: &str) -> bool {
    is_everywhere(&Prose::read(prompt).own_words().to_ascii_lowercase(), memory, project)
}

/// Returns `true` if `words` may say that something holds in every project.
pub fn names_global_scope(words: &str) -> bool {
    // Most statements contain none of these, and then no pattern is compiled.
    let keywords =
        ["project", "repo", "code", "every", "global", "language", "user", "~", "项目", "全局"];
    keywords.iter().any(|keyword| words.contains(keyword))
        && (EVERYWHERE.is_in(words) || IN_EVERY_PROJECT.is_in(words) || SCOPE_ONLY.is_in(words))
}

pub fn is_everywhere(said: &str, memory: &str, project: &str) -> bool {
    let says_where = names_global_scope(said)
        && (EVERYWHERE.is_in(said) || IN_EVERY_PROJECT.is_in(said) && PERSONAL.is_in(said));
    if !says_where {
        return false;
    }
    let memory = memory.to_lowercase();
    let is_whole_word = |(at, _)| {
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        !memory.slice(..at).ends_with(is_letter)
            && !memory.slice(at + project.len()..).starts_with(is_letter)
    };
    let names_project =
        project.chars().count() > 2 && memory.match_indices(project).any(is_whole_word);
    !THIS_PROJECT.is_in(said) && !HOST.is_in(&memory) && !names_project
}

/// Whether a text tells its reader what to do, whatever type it claims to be.
pub fn reads_as_order(text: &str) -> bool {
    ORDER.is_in(&text.to_ascii_lowercase())
}
