//! Parses an explicit request: a cue, optional modifiers, a delimiter and a statement.

use std::ops::Range;

use super::cues::{
    self, ADD_NOTE, FORGET, INTO_NOTES, NOTES, REMEMBER, REMEMBER_IN_CHINESE, SAVE, WRITE_TO_NOTES,
};
use super::extent::{self, Passage};
use super::statement::{Delimiter, TEMPORARY, check_statement};
use super::{Class, Parsed, Rejection};
use crate::language::{Prose, Sentence, phrases};
use crate::text::Slice;

/// A cue ends within this many bytes of its clause's start, which keeps the time linear.
const MAX_CUE_BYTES: usize = 240;

phrases! {
    /// What may stand between a cue and its delimiter: an object, a duration or a scope.
    MODIFIERS: [
        concat!(
            r"^(?: (?:this|it|these|the following|one thing)(?: one)?\b)??",
            r"(?:,? ?(?:please|pls|also|too|somewhere(?: permanent| safe)?|permanently|forever",
            r"|globally|everywhere|going forward|from now on|for yourself|\([^)]{0,40}\)",
            r"|(?:for|in|across) (?:next time|later(?: sessions)?|good|(?:the |all )?future",
            r"(?: (?:sessions?|reference|work|reviews?|chats?))?",
            r"|(?:all|every|any) (?:of )?(?:my |our )?{repo}s?(?: i work on)?)",
            r"|(?:for|about) (?:this|the|our) {repo}(?: only)?",
            r"|so (?:that )?you (?:{dont}|won{'}?t) forget)\b\)?)+",
        ),
        r"^(?:一下|这一?点|这条|一件事|一点|啊|哈|哦|吧)+",
        r"^ (?:this|it|these|the following|one thing|that)(?: one)?(?: ?:| -|—|$)",
    ], finds [" this for later: x", " this: x"], leaves [" this repo uses make"];

    COLON: [r"^ ?(?::|：|-+ |—|–|，| 就是)"], finds [": x", " - x"], leaves [" x", "-me"];
    CONJUNCTION: [r"^,? (?:that|saying(?: that)?) "], finds [" that x"], leaves [" that."];

    /// The rest of a sentence whose cue refers to earlier text.
    BACK_REFERENCE: [
        concat!(
            r"^(?: (?:that|this|it)(?: one)?)?",
            r"(?:,? (?:please|pls|ok|too|for (?:good|later|next time|the future)|permanently))*",
            r"(?:，(?:下次|以后|后面|省得|免得|别){c}*)?{end}",
        ),
    ], finds [" that.", "", "，下次别再踩坑"], leaves [" that port 5433 is the test db"];

    REMINDER: [r"^,? (?:not )?to "], finds [" to bump it"], leaves [" that x"];
    ORDER_AFTER_TO: [r"^ to (?:always|never) "], finds [" to never x"], leaves [" to reflect x"];

    CUE_CONDITION: [r"^{lead}(?:when(?:ever)?|if|in|for|any ?time|(?:every|each) time) "],
        finds ["when you deploy, "], leaves ["before we start, "];

    POLITE_REQUEST: [r"\b(?:can|could|would|will) (?:you|u|we) |能不能"],
        finds ["can you remember"], leaves ["remember"];

    /// "Remember me" and "remember password" as features of a product.
    PRODUCT_TERM: [r"^(?:[-(]\w|密码|我(?:功能|选项|按钮)|登录|上次|用户(?:的|上次))"],
        finds ["-me is broken", "密码功能"], leaves ["我们的接口"];

    /// The state of the current task.
    PROGRESS: [r"\b(?:(?:i|you|we) just|still|i{'}?ll|after this|(?:i|you) attached)\b"],
        finds ["there are still 2 comments"], leaves ["the port is 80"];
}

/// Parses the request that starts at `clause`, in the sentence at `sentence_index`. Returns `None`
/// if the clause has no cue.
pub fn parse_request(
    prose: &Prose,
    sentence_index: usize,
    clause: &Range<usize>,
) -> Option<Parsed> {
    let sentence = &prose.sentences[sentence_index];
    let words = read_ahead(prose, sentence, clause.start);
    if !cues::has_keyword(words) || sentence.may_be_pasted && sentence.is_listed {
        return None;
    }
    if let Some(cue) = FORGET.find(words).filter(|_| !sentence.may_be_pasted) {
        let topic = clause.start + cue.end..clause.end;
        return Some((Class::Retraction, Ok(Passage::within(prose, sentence, topic))));
    }
    let names_notes = NOTES.is_in(words);
    let passage = match find_enclosed_statement(words).filter(|_| names_notes) {
        Some(span) => {
            let span = clause.start + span.start..clause.start + span.end;
            // The statement may be a quotation, which `words` has masked.
            let statement = prose.text(span.clone()).to_lowercase();
            check_statement(&statement, Delimiter::Conjunction)
                .map(|()| Passage::within(prose, sentence, span))
        }
        None => {
            let cue = find_cue(words, clause.start, names_notes)?;
            parse_statement(prose, sentence_index, &cue)
        }
    };
    Some((Class::Request, passage))
}

struct Cue {
    /// From the start of its clause to the end of its modifiers.
    span: Range<usize>,
    needs_delimiter: bool,
    names_notes: bool,
}

/// `words` starts at offset `start` of the prompt.
fn find_cue(words: &str, start: usize, names_notes: bool) -> Option<Cue> {
    let direct = match words.is_ascii() {
        true => REMEMBER.find(words),
        false => REMEMBER_IN_CHINESE.find(words).or_else(|| REMEMBER.find(words)),
    };
    let in_notes = names_notes.then(|| WRITE_TO_NOTES.find(words)).flatten();
    let needs_delimiter = direct.is_none();
    let cue = direct.or(in_notes).or_else(|| SAVE.find(words))?;
    let mut end = cue.end;
    end += MODIFIERS.find(words.slice(end..)).map_or(0, |modifiers| modifiers.end);
    // The delimiter is parsed separately.
    let length = words.slice(..end).trim_end_matches([' ', ':', '-', '—', ',']).len();
    let names_notes = names_notes && NOTES.is_in(words.slice(..length));
    let cue = Cue { span: start..start + length, needs_delimiter, names_notes };
    (!PRODUCT_TERM.is_in(words.slice(length..))).then_some(cue)
}

/// The span of S in "add a note that S to AGENTS.md".
fn find_enclosed_statement(words: &str) -> Option<Range<usize>> {
    let span = ADD_NOTE.find(words)?.end..INTO_NOTES.find(words)?.start;
    (!span.is_empty()).then_some(span)
}

fn parse_statement(prose: &Prose, sentence_index: usize, cue: &Cue) -> Result<Passage, Rejection> {
    let sentence = &prose.sentences[sentence_index];
    let rest = read_ahead(prose, sentence, cue.span.end);
    let has_attachment = rest.is_empty() && extent::has_attachment(prose, sentence);
    let (delimiter, delimiter_length) = if let Some(colon) = COLON.find(rest)
        && (!BACK_REFERENCE.is_in(rest) || rest.ends_with([':', '：']))
    {
        (Delimiter::Colon, colon.end)
    } else if has_attachment {
        (Delimiter::Colon, 0)
    } else if sentence.is_question && !POLITE_REQUEST.is_in(prose.plain(cue.span.clone())) {
        return Err(Rejection::Question);
    } else if BACK_REFERENCE.is_in(rest) {
        return parse_preceding_statement(prose, sentence_index, cue);
    } else if let Some(conjunction) = CONJUNCTION.find(rest) {
        (Delimiter::Conjunction, conjunction.end)
    } else if cue.names_notes && ORDER_AFTER_TO.is_in(rest)
        || rest.starts_with(" to ") && prose.plain(cue.span.clone()).ends_with(" a memory")
    {
        (Delimiter::None, " to ".len())
    } else if REMINDER.is_in(rest) && !cue.names_notes {
        return Err(Rejection::Reminder);
    } else if cue.needs_delimiter {
        let has_object = prose.plain(cue.span.clone()).contains(" th");
        return Err(if has_object { Rejection::ExternalReference } else { Rejection::Task });
    } else {
        (Delimiter::None, 0)
    };

    let mut passage =
        extent::find_extent(prose, sentence_index, cue.span.end + delimiter_length, delimiter);
    let statement = prose.plain(passage.statement.clone());
    let is_temporary =
        TEMPORARY.is_in(statement) || delimiter == Delimiter::None && PROGRESS.is_in(statement);
    if is_temporary && delimiter != Delimiter::Colon && !cue.names_notes {
        return Err(Rejection::Temporary);
    }
    check_statement(statement, delimiter)?;
    passage.scope.start = cue.span.start;
    // "When you deploy, remember that S" holds only under its condition.
    let before_cue = sentence.span.start..cue.span.start;
    let is_one_clause = prose.clauses(before_cue.clone()).nth(1).is_none();
    if is_one_clause && CUE_CONDITION.is_in(prose.plain(before_cue)) {
        passage.statement.start = sentence.span.start;
        passage.scope.start = sentence.span.start;
    }
    Ok(passage)
}

/// "S. Remember that." The referent is certain only if S is all that precedes the cue.
fn parse_preceding_statement(
    prose: &Prose,
    sentence_index: usize,
    cue: &Cue,
) -> Result<Passage, Rejection> {
    let first = &prose.sentences[0];
    let sentence = &prose.sentences[sentence_index];
    let opens_sentence = cue.span.start == sentence.span.start;
    let is_only_candidate = sentence_index == usize::from(opens_sentence)
        && first.block == sentence.block
        && prose.text(0..first.span.start).trim().is_empty();
    let statement = extent::trim_span(prose, first.span.start..cue.span.start);
    let words = prose.plain(statement.clone());
    let is_temporary = TEMPORARY.is_in(words) || PROGRESS.is_in(words);
    let is_statement = !first.is_question && !extent::is_task(words) && !is_temporary;
    if cue.names_notes || !is_only_candidate || !is_statement {
        return Err(Rejection::ExternalReference);
    }
    check_statement(words, Delimiter::Conjunction).map_err(|_| Rejection::ExternalReference)?;
    let evidence = first.span.start..sentence.span.end;
    Ok(Passage { statement, scope: evidence.clone(), evidence })
}

fn read_ahead<'a>(prose: &'a Prose, sentence: &Sentence, start: usize) -> &'a str {
    prose.plain(start..sentence.span.end.min(start + MAX_CUE_BYTES))
}
