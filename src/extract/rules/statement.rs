//! The grammar of a complete statement. Text that matches no listed form is rejected.
//!
//! All functions take [`Prose::plain`](crate::language::Prose::plain) text: lower case, with
//! quotations and code masked.

use super::Rejection;
use crate::language::{self, Form, is_unspaced, phrases, vocabulary};
use crate::text::Slice;

const MIN_DELIMITED_WORDS: usize = 3;

phrases! {
    /// Words that give a statement's duration or scope, and none of its content.
    QUALIFIER: [
        r"\b(?:from (?:now|here) on(?: out)?|(?:going|moving) forward|in (?:the )?future|next time",
        r"always|never|ever|correction|change of plans?|(?:make sure|ensure|so) that",
        r"(?:this|that) (?:{repo}|team|machine|laptop|app|company|org|workspace|service|package",
        r"library|stack|host|server))\b",
        r"\[redacted\]|以后|今后|一律|永远|不要再?|别再?|这个 ?(?:项目|仓库|repo)",
    ], finds ["from now on", "in this repo"], leaves ["this file"];

    /// A reference to something outside the statement.
    REFERENCE: [
        r"\b(?:this|these|those)\b|\b(?:like|do|doing|for|with|of|about|on|in|to|from) that\b",
        r"\bthat(?: one| way| again| first|{end})|\bdo(?:ing)? (?:so|the same)\b",
        r"\bthe (?:above|former|latter|same (?:way|thing|approach)|(?:other|first|second) one)\b",
        r"\b(?:as above|(?:you|we) just|(?:option|approach|step|phase) (?:\d+|[a-c])\b)",
        r"\b(?:what|how) (?:you|we) did\b|#\d",
        r"这样|这么|那样|这种|这个|那个|这些|那些|上面的|刚才",
    ], finds ["do it that way", "check that first", "以后都这样"],
       leaves ["use tabs", "delete comments that repeat the code"];

    /// A pronoun with no noun before it.
    LEADING_PRONOUN: [
        concat!(
            r"^[^\w\x80-\xFF]*(?:(?:{dont}|i|we|you|to|stop|please|just|only|should|must|want) +)*",
            r"(?:(?:{verb}|\w+ing) +)?(?:(?:it|that|them|they|he|she)\b|它)",
        ),
    ], finds ["just call it directly", "it needs sudo"], leaves ["fix the bug if it recurs"];

    /// An adverbial clause before the main clause.
    pub CONDITION: [
        concat!(
            r"^{lead}(?:when(?:ever)?|if|before|after|unless|once|for|in|on|any ?time|every time",
            r"|each time|whatever|no matter|regardless)\b",
        ),
        r"(?:的时候|时|之前|之后|的话|里|中)(?:，|,| )*$|^(?:不管|无论|不论)",
    ], finds ["when you deploy,"], leaves ["fix the pager,"];

    /// An imperative with its object, or a prohibition without a verb.
    IMPERATIVE: [
        concat!(
            r"^(?:(?:please|only|just|always|never|ever|{dont}|make sure (?:you|to)) )*",
            r"(?:(?:{verb}|{task}) \S|(?:squash|rebase|amend|guess|force-push)\b)",
        ),
        r"^(?:please )?(?:always|never|{dont}|stop|quit) \S+ \S|^no (?:more )?\w",
    ], finds ["use pnpm", "always squash", "never vendor libgit", "no default exports"],
       leaves ["smoke tests", "always", "--skip-lint"];

    /// A finite verb that is rarely a noun.
    FINITE_VERB: [
        r"^(?:is|are|am|was|were|has|have|does|do|goes|go|must|should|can|cannot|will|may",
        r"\w+n{'}t|dont|doesnt|isnt|shouldnt|cant|wont|only|always|never)$",
        concat!(
            r"^(?:need|use|mean|run|live|come|get|stay|start|take|require|expect|accept|support",
            r"|own|belong|contain|hold|return|depend|happen|fail|break|work|listen|land|speak",
            r"|keep|expire|reset|restart|point|sit|cache|target|prefer|handle|manage)s?$",
        ),
    ], finds ["is", "doesn't", "lives"], leaves ["tests", "client", "comment"];

    /// After the conjunction "that", a word that can be a finite verb.
    POSSIBLE_VERB: [
        r"^(?:\w+(?:s|ed)|\w+{'}s|{verb}|{task}|could|would|had|did|came|went|got|ran|made|took",
        r"broke|left|lost|won|wrote|built|sent|kept|chose|began|became|found|said|paid|sold)$",
    ], finds ["bills", "moved", "came"], leaves ["staging"];

    /// A first word that opens a subordinate clause or a phrase, and no statement.
    SUBORDINATOR: [
        r"^(?:what|why|how|where|when|which|who|whether|if|and|or|but|so|to|about|with|of|me)\b",
    ], finds ["when the build took ages"], leaves ["staging is wiped"];

    pub TEMPORARY: [
        concat!(
            r"\b(?:for now|for the (?:moment|time being|rest of)|this (?:time|once)|just once",
            r"|(?:for|just|until|at \d+) today|tonight|tomorrow|temporarily|throwaway branch",
            r"|right now|until (?:we|i|you|it|the|this|that)|yet{end})\b",
        ),
        concat!(
            r"\b(?:for|in|on|during) this (?:one|task|demo|test|pr|mr|commit|change|fix|run",
            r"|experiment|prototype|session|chat|conversation|script|function|file|case|ticket",
            r"|quick|refactor\w*|migration|feature|review|branch|phase|step)\b",
        ),
        r"^(?:task|constraints|requirements|goal) ?:|^today\b|\w today{end}",
        "这次|这一次|本次|暂时|临时|今天|先别|先不|目前先|这回|待会|等会|这个任务|本任务|这轮",
    ], finds ["for now", "until we find the bug", "这次先别写"],
       leaves ["from now on", "next time", "from today on"];

    CHINESE_PREDICATE: [
        "是|要|用|不|别|都|在|会|有|只|得|从|归|放|走|需|必须|禁止|严禁|叫|按|由|先|写|加|跑|已经",
        "过期|默认|统一|一律|习惯|喜欢|返回|改|回答|回复",
    ], finds ["接口前缀是 /api"], leaves ["密码功能坏了"];
}

/// How the user marked the start of a statement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Delimiter {
    /// "Remember staging is wiped."
    None,
    /// "Remember that staging is wiped."
    Conjunction,
    /// "Remember: staging is wiped." The text may be telegraphic, or in any language.
    Colon,
}

/// Checks that `statement` is complete, and that it has the same meaning in another session.
pub fn check_statement(statement: &str, delimiter: Delimiter) -> Result<(), Rejection> {
    let first_sentence = language::sentences(statement).next().unwrap_or_default();
    let opening = statement.slice(first_sentence.clone());
    let has_content = count_content_words(&QUALIFIER.remove_from(statement)) > 0;
    // A list or a code block completes the label above it, and is the referent of "this".
    let is_label = !opening.ends_with(['.', '!', '。', '！']);
    let has_attachment = is_label && statement.slice(first_sentence.end..).contains('\n');
    if has_attachment && has_content {
        return Ok(());
    }
    let unqualified = QUALIFIER.remove_from(opening);
    let before_colon = unqualified.split(": ").next().filter(|_| opening.contains(": "));
    let unlabelled = unqualified.slice(before_colon.map_or(0, str::len)..);
    if REFERENCE.is_in(unlabelled) || LEADING_PRONOUN.is_in(unlabelled) {
        return Err(Rejection::ExternalReference);
    }
    let delimiter = if before_colon.is_some() { Delimiter::Colon } else { delimiter };
    let is_complete = match delimiter {
        Delimiter::Colon if count_words(opening) >= MIN_DELIMITED_WORDS => true,
        _ => has_main_clause(opening, delimiter),
    };
    if is_complete && has_content { Ok(()) } else { Err(Rejection::Incomplete) }
}

fn has_main_clause(sentence: &str, delimiter: Delimiter) -> bool {
    if sentence.contains(is_unspaced) {
        return CHINESE_PREDICATE.is_in(sentence) && count_words(sentence) >= 2;
    }
    let is_main_clause = |text: &str| IMPERATIVE.is_in(text) || is_declarative(text, delimiter);
    let after_condition = sentence.split_once(", ").filter(|_| CONDITION.is_in(sentence));
    is_main_clause(sentence) || after_condition.is_some_and(|(_, rest)| is_main_clause(rest))
}

/// Returns `true` if `clause` has a subject, a finite verb and a complement.
fn is_declarative(clause: &str, delimiter: Delimiter) -> bool {
    let words: Vec<&str> =
        clause.split_whitespace().map(|word| word.trim_end_matches([',', '.', '!'])).collect();
    let is_person = |word: &str| matches!(word.split(['\'', '’']).next(), Some("i" | "we" | "you"));
    let is_marked = delimiter != Delimiter::None;
    // After "that", a subject and an intransitive verb suffice: "remember that cron works".
    let min_word_count = if is_marked { 2 } else { 3 };
    if words.len() < min_word_count
        || SUBORDINATOR.is_in(clause) && !(is_marked && CONDITION.is_in(clause))
    {
        return false;
    }
    if is_person(words[0]) {
        return true;
    }
    // In "the bug we are on", the verb belongs to a relative clause.
    let opens_relative_clause =
        |word: &str| is_person(word) || ["that", "which", "where"].contains(&word);
    let is_verb = |word: &str| FINITE_VERB.is_in(word) || is_marked && POSSIBLE_VERB.is_in(word);
    words[..words.len() - usize::from(!is_marked)]
        .array_windows()
        .take_while(|[_, word]| is_marked || !opens_relative_clause(word))
        .any(|[previous, word]| is_verb(word) && !["the", "a", "an", "to"].contains(previous))
        || is_marked && words[0].ends_with('s')
}

/// Two characters of a script without spaces count as one word.
fn count_words(text: &str) -> usize {
    let is_word = |word: &&str| word.contains(|c: char| c.is_alphanumeric() || c == '_');
    let spaced_count = text.split(|c: char| c.is_whitespace() || is_unspaced(c)).filter(is_word);
    let is_character = |c: &char| is_unspaced(*c) || ('\u{E00}'..='\u{17FF}').contains(c);
    spaced_count.count() + text.chars().filter(is_character).count() / 2
}

/// A masked quotation counts as one word.
fn count_content_words(text: &str) -> usize {
    let mut half_count = if text.contains("__") { 2 } else { 0 };
    language::each_term(text, |term, form| match form {
        Form::Word if !vocabulary::is_filler(term) => half_count += 2,
        Form::Character if !term.starts_with(vocabulary::is_particle) => half_count += 1,
        Form::Pair if !term.starts_with(is_unspaced) => half_count += 1,
        _ => {}
    });
    half_count / 2
}
