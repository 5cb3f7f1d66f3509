//! Whether quoted words can be the source of a memory: a rule, a correction or a statement can, and a
//! task, a question or a supposition cannot.

use crate::language::{QUESTION, phrases};

phrases! {
    /// The user names what the agent did or left undone, and wants the opposite.
    REPROACH: [
        r"\bwhy (?:(?:\w+n{'}?t|did|do|are|would|have) (?:you|u)|are we)\b|\bhow (?:come|many times)\b",
        r"\bwho (?:told|asked|said)\b|\b(?:sick|tired) of\b|\bagain\b|\bwtf\b|\btold you\b",
        r"\b(?:did|didn{'}?t|haven{'}?t) (?:you|u)\b|\bi (?:didn{'}?t|never) (?:ask|say|tell)",
        r"\byou(?:{'}?ve| just| always)? (?:\w+ed\b|keep|forgot|broke|ran|made|left|put|wrote|didn|never)",
        r"(?:^|, )you always \w|\b(?:didn{'}?t i (?:say|tell)|do you have to|is it so hard)\b|能不能别",
        "为什么|为啥|怎么又|怎么还|谁让你|你又|多少(?:遍|次)",
    ], finds ["why did you push to main?", "you pushed to main", "怎么又用 npm"],
       leaves ["push to main", "why is it slow?"];

    /// A reproach for something that the agent left undone.
    pub OMISSION: [
        r"\b(?:did|didn{'}?t|haven{'}?t) (?:you|u) (?:even|not|run|check|read|test|update)\b",
        r"\b(?:forg[eo]t|didn{'}?t|haven{'}?t|without|so hard|are (?:you|we) not)\b|没|忘",
    ], finds ["did you even run the linter?", "you forgot the changelog"],
       leaves ["you keep committing to main"];

    /// A reproach that also states the rule.
    pub RESTATEMENT: [
        r"\b(?:i (?:\w+ )?(?:told|asked|said)|tell you|told you (?:yesterday|before|already)|should",
        r"i say|need to|please|we use|use \w+ instead)\b",
    ], finds ["i told you to use pnpm"], leaves ["who told you to push?"];

    /// "Always" in a description of behaviour.
    DESCRIPTION: [r"^(?:the|it|this) [\w ]*\b(?:always|never) \w+s\b"],
        finds ["the export always returns 500"], leaves ["always squash"];

    /// Words that make a sentence general, or set it against what the agent did.
    GENERAL: [
        r"\b(?:always|never|ever|from now on|going forward|in (?:the )?future|next time|in general",
        r"every|each|any|all|when(?:ever)?|before|unless|only|by default|max|rule|policy|convention",
        r"should\w*|must|{dont}|not|no|stop|quit|avoid|prefer|rather|instead|wrong|{remember}|memory",
        r"in this {repo}|here|allowed|make sure|ensure|hates?|any ?more)\b",
        concat!(
            r"(?:(?m:^)|, |\band |\btry )(?:{lead}{ask})(?:use|keep|treat|name|follow|put|write|store|ask)",
            r" (?:[^ti]|t[^h]|the\b|i[^t])",
        ),
        "以后|今后|每次|一律|统一|永远|都|必须|禁止|不要|不能|别|不对|不是|除非|记住|记得|的话",
    ], finds ["never amend", "use pnpm for installs", "以后都用中文"],
       leaves ["run the tests", "use this branch", "push it"];

    PROHIBITION: [r"^{lead}(?:stop|quit|never|{dont})\b"],
        finds ["stop reformatting files you didn't change"], leaves ["you never run it"];

    IMPERATIVE: [
        r"^{lead}{ask}(?:{task}|{verb}|turn)\b",
        r"^{lead}(?:先|把|帮我|给我|去|跑|改|修|删|看|试)",
    ], finds ["can you rerun it", "先把缓存清一下"], leaves ["migrations live in db"];

    POLITE_REQUEST: [r"^{lead}(?:can|could|would|will) (?:you|u|we) (?:please )?(?:stop|not|always|never|quit)\b"],
        finds ["can you please stop apologizing?"], leaves ["can you explain rebase?"];

    SUPPOSITION: [
        r"\b(?:what if|suppose|if we ever|we might|maybe we|used to|just curious)\b|要不要|是否应该|假如",
    ], finds ["what if we drop it"], leaves ["use pnpm"];

    ONE_OFF: [
        r"\b(?:just for this (?:pr|one|commit|task)|this (?:once|time)|for now|for today)\b",
        r"\b(?:for|in|on) this (?:pr|one|commit|task|branch) only\b|\bfor this (?:ticket|task|pr)\b|仅此一次|这次先?|暂时",
    ], finds ["just this once, skip it", "for this pr only"], leaves ["for this repo, use tabs"];

    PERMANENT: [r"\b(?:from now on|going forward|in (?:the )?future|next time|always)\b|以后"],
        finds ["fine for now, but in future ask"], leaves ["for now"];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpeechAct {
    Rule,
    /// A complaint about what the agent did.
    Reproach,
    /// A fact or a preference.
    Statement,
    Task,
    Question,
    OneOff,
}

/// `sentences` are in lower case, one in each line.
pub fn classify_speech_act(sentences: &str) -> SpeechAct {
    let is_question = |sentence: &str| QUESTION.is_in(sentence) && !POLITE_REQUEST.is_in(sentence);
    if ONE_OFF.is_in(sentences) && !PERMANENT.is_in(sentences) {
        SpeechAct::OneOff
    } else if REPROACH.is_in(sentences) && !PROHIBITION.is_in(sentences) {
        SpeechAct::Reproach
    } else if SUPPOSITION.is_in(sentences) || sentences.lines().all(is_question) {
        SpeechAct::Question
    } else if GENERAL.is_in(sentences) && !DESCRIPTION.is_in(sentences) {
        SpeechAct::Rule
    } else if sentences.lines().any(|sentence| IMPERATIVE.is_in(sentence)) {
        SpeechAct::Task
    } else {
        SpeechAct::Statement
    }
}
