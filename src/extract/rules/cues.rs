//! The phrases that open a request to remember or to forget.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::language::phrases;

/// Every cue contains one of these.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "reme", "remb", "remm", "rmem", "rmb", "memor", "in mind", "forget", "note", " file", "scrap",
    "future", "next time", "later", "record", " down", " away", "save", "store", ".md", "s md",
    "e md", "rules", "instructions", "记", "忘", "存",
];

/// The names of an agent's persistent notes.
macro_rules! notes {
    () => {
        concat!(
            r"(?:(?:a|the|our|my|your|ur|this|project|project{'}s|repo|root|global|user|local",
            r"|personal|persistent|permanent|long[- ]term|user[- ]level) )*",
            r"(?:memory(?: file| bank)?|memories",
            r"|(?:your|ur|permanent|project|long[- ]term) (?:notes|rules|instructions)",
            r"|(?:agents?|claude|instructions) file",
            r"|[`@]?[\w~./]*(?:(?:claude|agents?)(?:\.local)?[. ]md|cursorrules)`?(?: file)?)",
        )
    };
}

phrases! {
    /// A cue that the statement may follow directly.
    pub REMEMBER after "^{lead}": [
        r"{ask}{lead}(?:always |do |/)?{remember}\b",
        concat!(
            r"(?:(?:so (?:that )?you know|heads[ -]up|note),? )?for (?:future (?:reference",
            r"|sessions?)|later sessions|next time)\b(?:,? (?:keep|make) a note)?",
        ),
        concat!(
            r"{ask}(?:(?:keep|bear) (?:that |this )?in mind|{dont} forget) (?:going forward",
            r"|from now on|for (?:the future|future \w+|next time))",
        ),
    ], finds ["remember x", "for future reference, x", "keep in mind going forward that x"],
       leaves ["i remember that", "do you remember", "keep in mind that x"];

    /// A cue that needs "that" or a colon before the statement.
    pub SAVE after "^{lead}": [
        concat!(
            r"{ask}(?:(?:jot|write|note) (?:{it} )?down|tuck {it} away",
            r"|(?:make|take|keep) a (?:mental |permanent )?note|(?:make|create|add|save) a memory",
            r"|(?:never|{dont} ever) forget|note for the future)\b",
        ),
        r"{ask}(?:save|store|record) {it}(?: for (?:later|next time|(?:the )?future\b)| ?:)",
        r"{ask}(?:save|store|record) {it} as an? (?:\w+ )?(?:rule|note|preference|memory)\b",
        r"(?:(?:one|another) thing|something|things) to (?:{remember}|store in [\w -]*memory)",
        r"(?:new memory|note to (?:your)?self(?: and to you)?|worth remembering) ?(?:[:,]| -|—)",
    ], finds ["make a note that x", "tuck this away: x", "new memory - x"],
       leaves ["save this file", "worth noting"];

    /// The same, with the name of the notes.
    pub WRITE_TO_NOTES after "^{lead}": [
        concat!(
            r"{ask}{lead}(?:save|store|add|put|commit|write|keep|record|note|append|document)",
            r"(?: {it})?(?: (?:as )?(?:a|an|one)(?: new| quick| short)? (?:rule|note|line|reminder",
            r"|instruction))?(?: down)? (?:to|in|into) ",
            notes!(),
        ),
        concat!(r"{ask}{lead}update ", notes!(), r"(?: to (?:say|note|state|mention))?"),
        concat!(r"(?:(?:a |new )(?:rule|note) for|under [\w ]{1,24} in) ", notes!()),
    ], finds ["add a rule to agents.md: x", "update claude.md to say that x"],
       leaves ["what is in claude.md"];

    pub REMEMBER_IN_CHINESE after "^{lead}": [
        concat!(
            r"(?:还有件事|有件事|有个事|有一点)?(?:(?:这|那)(?:条|个坑|个|点|一点|件事)?)?(?:你|请",
            r"|能不能|麻烦|帮我|给我|要|得|一定|务必|也|把|这条|这点|以后|千万|长期|全局| )*",
            r"(?:牢记|切记|谨记|记住了?|记着点?|记好了?|记牢|记一下|记下来?|备忘",
            r"|{remember} ?一?下|存一下供以后参考",
            r"|(?:存|记|写|加|保存|添加|记录)(?:到|进|入)(?:你的|项目的?|全局的?|长期| )*",
            r"(?:记忆|memory|(?:claude|agents)\.md) ?(?:里面?|中)?去?)",
        ),
        concat!(
            r"(?:帮我)?(?:在|往|给)? ?(?:记忆|(?:claude|agents)\.md) ?(?:里面?|中)?(?:加|写|记|补",
            r"|添加|补充|注明)(?:上|入|一?条|一句|一下)+(?:规则)?",
        ),
        r"(?:帮我)?更新一?下? ?你的 ?(?:记忆|memory)",
    ], finds ["顺便记住我们", "这条存到长期记忆里：x"], leaves ["加一个记住密码功能"];

    /// The first half of "add a note that S to AGENTS.md".
    pub ADD_NOTE: [
        r"^{lead}{ask}(?:add|put|write) an? (?:new )?(?:note|rule|line) (?:that|saying) ",
        r#"^{lead}{ask}(?:add|put|get) (?:"|“|')"#,
    ], finds ["add a note that x"], leaves ["add the routes"];
    pub INTO_NOTES: [
        concat!(r#"(?:"|”|')? (?:to|in|into) "#, notes!(), r"(?: please| pls| too)?{end}"),
    ], finds ["x to claude.md."], leaves ["x to the readme"];

    pub NOTES: [notes!()], finds ["add to claude.md"], leaves ["remember"];

    pub FORGET after "^{lead}": [
        concat!(
            r"{ask}forget (?:that|what i (?:said|told you) about",
            r"|the (?:rule|note|memory) (?:about|that|to)) ",
        ),
        r"{ask}(?:scrap|drop|delete|remove) (?:the|that|your) memory (?:about|that) ",
        r"{ask}scrap (?:the|my) rule about ",
        r"(?:请|帮我)?(?:忘掉|忘记|忘了)(?:我)?(?:之前|刚才)?(?:说的|说过的|那条)",
    ], finds ["forget that x", "忘掉之前说的x"],
       leaves ["forget that, do x", "don't forget that x"];
}

pub fn opens_with_cue(words: &str) -> bool {
    has_keyword(words)
        && [&FORGET, &REMEMBER, &SAVE, &WRITE_TO_NOTES, &REMEMBER_IN_CHINESE]
            .iter()
            .any(|cue| cue.is_in(words))
}

/// A prefilter that is `true` for every cue, so that most prompts compile no pattern.
pub fn has_keyword(text: &str) -> bool {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(KEYWORDS)
            .expect("the keywords are few and short")
    });
    FINDER.is_match(text)
}
