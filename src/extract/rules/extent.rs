//! Finds where a statement ends: after its list, code block or exception, and before the next task
//! or statement.

use std::ops::Range;

use super::statement::{CONDITION, Delimiter, TEMPORARY};
use super::{cues, labels};
use crate::language::{BlockKind, Prose, QUESTION, Sentence, phrases};

/// How many bytes from a clause's start are matched against a phrase.
const MAX_LOOKAHEAD_BYTES: usize = 200;

phrases! {
    /// Opening words that add nothing to a statement.
    INTERJECTION: [
        concat!(
            r"^(?:(?:and|also|but|so|oh|ok|okay|btw|by the way|please|pls|hey|no,|no no|nope|fyi",
            r"|unrelated|ugh|yes|yeah)(?:[ ,:!]+|$)|(?:另外|还有|顺便|对了|不对|不是|好的)(?:，|,| |：|$)+",
            r"|另外)+",
        ),
    ], finds ["by the way, x"], leaves ["no default exports", "请求必须带签名"];

    /// At the start of a sentence: something to do now.
    TASK after "^{lead}": [
        r"{ask}{task}\b|[\w-]+ (?:the|it) [\w ]*now{end}",
        concat!(
            r"(?:先|现在|接着|继续)?(?:把|帮我|帮忙|给{c}+(?:加|补|写)|看看|看一?下|查一?下|修",
            r"|改一?下|跑|加一?个|写一?个|继续|重跑|重新|删)",
        ),
        r"(?:先|现在|接着)",
    ], finds ["fix the pager", "把函数拆开"], leaves ["the port is 5433"];

    /// At the start of a later clause: the sentence continues with a task.
    NEXT_TASK: [
        concat!(
            r"^(?:and |so |but )?(?:now|anyway|meanwhile|for now|right now|in the meantime",
            r"|after that)\b,? ?{lead}{ask}{task}\b",
        ),
        concat!(
            r"^{lead}{ask}(?:fix (?:it|this|that|the)|redo|revert|rerun|re-run|undo|go ahead",
            r"|go fix|carry on|continue|try again|start (?:with|by))\b",
        ),
        r"^(?:and |so )?(?:can|could) you\b",
        r"^(?:so|please) {lead}{task}\b",
        concat!(
            r"^(?:and )?{task} (?:it|this|that|these",
            r"|those)\b(?: (?:now|please|back|accordingly|again)|[.!]?$)",
        ),
        concat!(
            r"^(?:然后|现在|接着|接下来|顺便|顺手|另外|那|所以|你|再)+(?:把|帮|给|跑|改|修|加|写",
            r"|看|查|继续|去|重|提交|删)",
        ),
        r"^(?:帮我|继续|把(?:这|刚|现)|改一下|改回来|改过来|修一下|重写|重新)",
    ], finds ["now show me the diff", "然后跑一下"], leaves ["not npm", "use date-fns"];

    /// The same, unless the statement is a [`PROCEDURE`].
    NEXT_STEP: [
        r"^(?:and )?(?:then|next)\b,? {lead}{ask}{task}\b",
        r"^{c}{1,3}完(?:了|后|再)?(?:跑|提交|给我|告诉|再)",
    ], finds ["then push"], leaves ["then x"];
    PROCEDURE: [
        r"\b(?:before|after|when(?:ever)?|first|always|every|from now on)\b|^to |每次|先",
    ], finds ["first x"], leaves ["x is y"];

    RULE_OPENING: [r"^{lead}(?:always|never|{dont}|from now on|going forward|i prefer|we use)\b"],
        finds ["never push"], leaves ["is wiped on sundays"];

    HABITUAL: [
        r"\b(?:always|never|every|each|whenever|before \w+ing)\b",
    ], finds ["run it before pushing"], leaves ["run the tests"];

    /// A sentence that gives an exception to the previous one, or its reason.
    QUALIFICATION: [
        concat!(
            r"^(?:except|unless|but|however|only|apart from|other than|otherwise|instead|not ",
            r"|the (?:only |one )?exception)\b",
        ),
        r"\b(?:though|instead|is (?:fine|ok|okay)|are (?:fine|ok|okay)){end}",
        "^(?:除非|除了|但是?|不过|否则|不然|而是|只有)|(?:除外|例外)",
        r"^(?:because|since|it{'}?s |it |they |that{'}?s (?:why|because)|no exceptions)",
        r"^(?:\S+ ){1,3}(?:them|those)\b|^(?:因为|它)",
    ], finds ["unless i ask", "in apps/mobile it's yarn though", "leave them out"],
       leaves ["fix the migration"];

    /// A clause or sentence that names a scope and states nothing else.
    SCOPE_REMARK: [
        concat!(
            r"^[( ]*{lead}(?:(?:that|this|it|same|do that|do this) )?(?:(?:goes|applies|holds|is true) )?",
            r"(?:(?:(?:for|to|in|across) )?(?:all|every|any)(?: of)?(?: my| our)?(?: other)?",
            r" (?:{repo}s?|repositories|language)(?: (?:that )?(?:i|we) work on)?|everywhere",
            r"|globally|(?:whatever|regardless of|no matter)(?: the| which| what)? {repo}",
            r"|not just (?:in |for )?this {repo}){end}",
        ),
        concat!(
            r"^(?:这条|这个|对|适用于|不管|写)?(?:所有|任何|每个|哪个|啥)项目",
            r"(?:都)?(?:一样|适用|是|这样|通用|别这么写)?{end}",
        ),
    ], finds ["that goes for all my repos.", "in any repo", "所有项目都一样"],
       leaves ["and in every project, answer in english.", "所有项目都用中文回答。"];
}

/// The spans of a prompt that make one memory.
#[derive(Clone)]
pub struct Passage {
    pub statement: Range<usize>,
    /// The sentences that contain the statement and its cue.
    pub evidence: Range<usize>,
    /// The words that may make the statement global.
    pub scope: Range<usize>,
}

impl Passage {
    /// For a statement that lies inside `sentence`.
    pub fn within(prose: &Prose, sentence: &Sentence, statement: Range<usize>) -> Self {
        let evidence = sentence.span.clone();
        Self { statement: trim_span(prose, statement), scope: evidence.clone(), evidence }
    }
}

/// Returns the statement that starts at offset `start`, in the sentence at `sentence_index`.
pub fn find_extent(
    prose: &Prose,
    sentence_index: usize,
    start: usize,
    delimiter: Delimiter,
) -> Passage {
    let first = &prose.sentences[sentence_index];
    let mut last = first;
    let mut end = find_statement_end(prose, start..first.span.end);
    let mut scope_end = end;
    // After a colon the paragraph is one statement, unless only a part of it may be global.
    let takes_paragraph = (delimiter == Delimiter::Colon || ends_in_colon(prose, &first.span))
        && !labels::names_global_scope(prose.plain(first.span.clone()));
    for next in &prose.sentences[sentence_index + 1..] {
        if end < last.span.end || !continues_statement(prose, last, next, takes_paragraph) {
            break;
        }
        end = find_statement_end(prose, next.span.clone());
        if scope_end == last.span.end && labels::names_global_scope(prose.plain(next.span.clone()))
        {
            scope_end = end;
        }
        last = next;
    }
    if end == last.span.end {
        end = find_attachment_end(prose, last, takes_paragraph).unwrap_or(end);
    }
    Passage {
        statement: trim_span(prose, start..end),
        evidence: first.span.start..end.max(last.span.end),
        scope: start..scope_end,
    }
}

/// Returns `true` if `sentence` is a paragraph of its own, directly above a list or a code block.
pub fn has_attachment(prose: &Prose, sentence: &Sentence) -> bool {
    prose.blocks[sentence.block].span == sentence.span
        && find_attachment_end(prose, sentence, true) > Some(sentence.span.end)
}

fn continues_statement(
    prose: &Prose,
    last: &Sentence,
    next: &Sentence,
    takes_paragraph: bool,
) -> bool {
    let words = prose.plain(next.span.clone());
    let is_adjacent =
        next.block == last.block && prose.text(last.span.end..next.span.start).trim().is_empty();
    if !is_adjacent || next.is_question || TEMPORARY.is_in(words) || NEXT_TASK.is_in(words) {
        return false;
    }
    if ends_in_colon(prose, &last.span) {
        return true;
    }
    if labels::names_global_scope(words) {
        return prose.clauses(next.span.clone()).all(|clause| {
            let clause = prose.plain(clause);
            SCOPE_REMARK.is_in(clause) || QUALIFICATION.is_in(clause)
        });
    }
    let is_wrapped_line = next.starts_line
        && !prose.plain(last.span.clone()).ends_with(['.', '!', '。', '！'])
        && prose.text(next.span.clone()).starts_with(char::is_lowercase)
        && !RULE_OPENING.is_in(words);
    let is_continuation =
        QUALIFICATION.is_in(words) || (is_wrapped_line || takes_paragraph) && !TASK.is_in(words);
    is_continuation && !cues::opens_with_cue(words)
}

/// The end of the lists and code blocks that belong to `last`, if that ends its paragraph.
fn find_attachment_end(prose: &Prose, last: &Sentence, takes_paragraph: bool) -> Option<usize> {
    let mut end = prose.blocks[last.block].span.end;
    if end != last.span.end {
        return None;
    }
    let is_finished = !takes_paragraph && prose.plain(last.span.clone()).ends_with(['.', '。']);
    let mut is_announced = ends_in_colon(prose, &last.span);
    for block in &prose.blocks[last.block + 1..] {
        let is_adjacent = prose.text(end..block.span.start).matches('\n').count() < 2;
        let is_attached = match block.kind {
            BlockKind::Code => is_announced || is_adjacent,
            BlockKind::List => is_announced || is_adjacent && !is_finished,
            BlockKind::Paragraph | BlockKind::Heading => is_announced,
            BlockKind::Quote => false,
        };
        if !is_attached {
            break;
        }
        end = block.span.end;
        is_announced = block.kind == BlockKind::Heading || ends_in_colon(prose, &block.span);
    }
    Some(end)
}

/// The offset in `span` at which a task, a question or a statement with its own scope begins.
fn find_statement_end(prose: &Prose, span: Range<usize>) -> usize {
    let is_procedure = PROCEDURE.is_in(prose.plain(span.clone()));
    let mut has_statement = false;
    let mut clauses = prose.clauses(span.clone()).peekable();
    while let Some(clause) = clauses.next() {
        let words = prose.plain(clause.clone());
        let rest = prose.plain(clause.start..span.end.min(clause.start + MAX_LOOKAHEAD_BYTES));
        let is_question =
            || rest.ends_with(['?', '？']) && QUESTION.is_in(words.trim_end_matches(['?', '？']));
        let is_next_task = || {
            NEXT_TASK.is_in(rest) && !HABITUAL.is_in(words)
                || !is_procedure && NEXT_STEP.is_in(rest)
        };
        let is_last = clauses.peek().is_none();
        let has_own_scope =
            || labels::names_global_scope(words) && !(is_last && SCOPE_REMARK.is_in(words));
        if has_statement && (is_question() || is_next_task() || has_own_scope()) {
            return clause.start;
        }
        has_statement = has_statement || clause.end - span.start > 12 && !CONDITION.is_in(words);
    }
    span.end
}

/// "Run the linter before each commit" begins like a task, and is none.
pub fn is_task(words: &str) -> bool {
    TASK.is_in(words) && !HABITUAL.is_in(words)
}

fn ends_in_colon(prose: &Prose, span: &Range<usize>) -> bool {
    prose.plain(span.clone()).ends_with([':', '：'])
}

/// Removes leading interjections, and punctuation at either end.
pub fn trim_span(prose: &Prose, span: Range<usize>) -> Range<usize> {
    let is_separator = |c: char| c.is_whitespace() || ",:;，：；、—–!！".contains(c);
    let text = prose.text(span.clone());
    let mut rest = text.trim_start_matches(is_separator);
    if !rest.contains("\n-") {
        rest = rest.strip_prefix("- ").or(rest.strip_prefix("-- ")).unwrap_or(rest);
    }
    let mut start = span.start + text.len() - rest.len();
    let is_trailing = |c: char| is_separator(c) || "?？".contains(c);
    rest = rest.trim_end_matches(is_trailing);
    let without_dash = [" -", " --", " <-"].iter().find_map(|dash| rest.strip_suffix(dash));
    let end = start + without_dash.unwrap_or(rest).trim_end_matches(is_trailing).len();
    start += INTERJECTION.find(prose.plain(start..span.end)).map_or(0, |words| words.end);
    start.min(end)..end
}
