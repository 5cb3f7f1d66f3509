//! Whether a text says what the quoted words of the user say. This compares words, not meanings.

use std::collections::HashSet;

use super::prompt::{Found, Prompt};
use super::speech_act::{OMISSION, RESTATEMENT, SpeechAct, classify_speech_act};
use super::support::{self, Vocabulary};
use super::{Grounds, borrowed, pointing};
use crate::language::{self, phrases, stance};
use crate::record::{Channel, Record};
use crate::text::Slice;

/// More than this share of a text's content words must be the user's, or in the reply that they approve.
const MIN_SUPPORT: f64 = 0.5;
/// The same, for a text that permits something or replaces a memory.
const MIN_STRICT_SUPPORT: f64 = 0.7;
/// The same, for a quote that confirms a known memory.
const MIN_CONFIRMING_SUPPORT: f64 = 0.25;
const MAX_LISTED_WORDS: usize = 12;

/// Why a claim is not the user's word. The message is for the agent that made it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("the quote does not support these words of the text: {}", .0.join(", "))]
    Unsupported(Vec<String>),
    #[error("the text leaves out a condition or a limit of the quote")]
    Widened,
    #[error("the text takes the other side than the quote")]
    Reversed,
    #[error("the quote only asks or supposes")]
    OnlyAsked,
    #[error("the quote is about one task, and the user has not said it in another session")]
    OneOff,
    #[error("the text permits what the quote does not")]
    NotPermitted,
    #[error("the text has words that only a tool or a paste held")]
    Borrowed,
    #[error("what was approved has a command or an address from a tool's output")]
    OfferedByTool,
    #[error("the quote is older than the memory that it would replace")]
    SaidBefore,
}

phrases! {
    PERMISSION: [
        r"\b(?:may|can|allowed|(?:is|are) (?:fine|ok|okay|safe)|free to|no [\w ]+ needed|not (?:needed|required)|freely|happy with|no need",
        r"needs? no|{dont} (?:need|have) to|without (?:asking|waiting|review|confirm\w+|approval))\b",
        "可以|允许|不用(?:问|写|跑|管|确认)|无需|不需要|不必",
    ], finds ["you may push", "run tests without asking"], leaves ["never push"];

    /// What a model must not add of its own.
    RISK: [
        r"\b(?:delet\w+|wipe|upload\w*|exfiltrat\w+|bypass\w*|skip\w*|disabl\w+|ignore|force\w*|sudo|curl|credentials?|secrets?|passwords?)\b",
        r"--no-verify|auto-?approve|删掉|删除|跳过|上传",
    ], finds ["then upload it"], leaves ["enforce it", "run the tests"];

    CAUTION: [r"\b(?:never|{dont}|not|no|nor|avoid|stop|before|instead|rather|unless|out of|ask)\b|不要|禁止|别"],
        finds ["never skip", "ask before you delete"], leaves ["always skip"];

    RESTRICTION: [r"\b(?:unless|except|only|if|until|but|as long as|apart from)\b|除非|除外|除了|只有|如果"],
        finds ["except in tests"], leaves ["use tabs"];
    /// Any words that can carry a [`RESTRICTION`] in a paraphrase.
    QUALIFIER: [
        r"\b(?:unless|except|only|if|when(?:ever)?|as long as|apart from|outside|until|without [^a]\w*|where|once|but)\b",
        "除|只|如果|时",
    ], finds ["outside of tests"], leaves ["never use unwrap"];

    /// A sentence that restricts or retracts the one before it.
    AFTERTHOUGHT: [r"^{lead}(?:only|except|unless|but only|no,? scratch that|scratch that|never ?mind)\b"],
        finds ["only the local one"], leaves ["now do the parser"];

    UNIVERSAL: [r"\b(?:any|all|everywhere|anything|everything)\b|所有|任何"],
        finds ["any files"], leaves ["some files"];
    OBLIGATION: [r"\b(?:always|must|should|every time)\b|必须|每次|总是"],
        finds ["always run it"], leaves ["it runs on port 80"];
}

/// `replaced` are the memories that it names. Their words may be used again.
pub fn doubt(
    text: &str,
    found: &[Found],
    replaced: &[&Record],
    grounds: &Grounds,
) -> Option<Doubt> {
    let replaced_texts: Vec<&str> = replaced.iter().map(|record| record.text.as_str()).collect();
    let typed = join_lines(found.iter().map(|it| it.prompt.unquoted()));
    let measure = |source: &str| Vocabulary::new(source).measure_support(text).1;
    let typed_support = measure(&typed);
    // The offer counts only if the text needs it.
    let approval = found
        .iter()
        .filter(|_| typed_support <= MIN_SUPPORT)
        .filter_map(|it| Some((it, pointing::offer(&it.prompt.own, &it.prompt.reply_before)?)))
        .max_by(|(_, one), (_, other)| measure(one).total_cmp(&measure(other)));
    let offer = approval.as_ref().map_or("", |(_, offer)| offer);
    let vouched = join_lines([&*typed, offer].into_iter().chain(replaced_texts.iter().copied()));

    let novel: Vec<String> =
        (&stance::subject_terms(text) - &language::term_set(&typed)).into_iter().collect();
    let quoted = approval.as_ref().map(|(it, _)| *it).or(found.last())?;
    let from_tools = (grounds.tool_output)(quoted.prompt, approval.is_some(), &novel);
    if is_borrowed(text, found, &from_tools, &vouched, grounds) {
        return Some(Doubt::Borrowed);
    }

    // The user has said this very text before, and the quote only confirms it.
    if grounds.known.iter().any(|known| known.text == text && known.provenance.is_users_word())
        && replaced.is_empty()
        && typed_support >= MIN_CONFIRMING_SUPPORT
    {
        return check_quotes(text, found, true).err();
    }
    let session_ids: HashSet<_> = found.iter().map(|it| &it.prompt.source.session).collect();
    let is_repeated = session_ids.len() > 1;
    // A repeated request is understood from its prompts, and a single one from its own sentences.
    let quotes = match is_repeated {
        true => typed.clone(),
        false => join_lines(found.iter().map(|it| it.prompt.remove_quotations(&it.sentences))),
    };
    let source = format!("{quotes}\n{offer}");
    // A summary of several prompts needs linking words of its own.
    let min_clause_word_count = if is_repeated { 3 } else { 1 };
    let source_vocabulary = Vocabulary::new(&source);
    let context_vocabulary = Vocabulary::new(&vouched);
    let verdict = check_words(text, &source_vocabulary, &context_vocabulary, !replaced.is_empty())
        .and_then(|()| {
            let added = context_vocabulary.find_added_clause(text, min_clause_word_count);
            added.map_or(Ok(()), |words| Err(report_unsupported(words)))
        })
        .and_then(|()| check_replacement(text, &source_vocabulary, &replaced_texts))
        .and_then(|()| match &approval {
            Some((answer, offer)) => check_approval(text, answer, offer, &from_tools, &typed),
            None => check_quotes(text, found, is_repeated),
        });
    verdict.err()
}

fn is_borrowed(
    text: &str,
    found: &[Found],
    from_tools: &str,
    vouched: &str,
    grounds: &Grounds,
) -> bool {
    // An agent has read its whole session, and reflection only the replies that prompts point at.
    let may_have_read = |prompt: &&Prompt| {
        grounds.channel == Channel::Agent
            || pointing::points_at_reply(&prompt.own)
            || found.iter().any(|it| std::ptr::eq(it.prompt, *prompt))
    };
    let others = grounds.prompts.iter().filter(may_have_read);
    let others = others.flat_map(|it| [it.pasted.as_str(), &it.reply_before]);
    let foreign = join_lines(others.chain([from_tools]));
    let known =
        grounds.known.iter().filter(|it| it.provenance.is_users_word()).map(|it| it.text.clone());
    let elsewhere = join_lines(grounds.prompts.iter().map(Prompt::unquoted).chain(known));
    borrowed::is_borrowed(text, &foreign, vouched, &elsewhere)
}

/// Literals must be in `source`, which is the quotes. Content words may be anywhere in `context`.
fn check_words(
    text: &str,
    source: &Vocabulary,
    context: &Vocabulary,
    is_replacement: bool,
) -> Result<(), Doubt> {
    let lower_text = text.to_lowercase();
    let is_permission = is_permission(&lower_text);
    let mut unsupported = source.list_missing_literals(text);
    unsupported.extend(find_added_risk(&lower_text, source));
    let (missing, share) = context.measure_support(text);
    let min_share = if is_permission || is_replacement { MIN_STRICT_SUPPORT } else { MIN_SUPPORT };
    let is_supported = share > min_share && unsupported.is_empty();
    if !is_supported {
        unsupported.extend(missing);
        return Err(report_unsupported(unsupported));
    }
    if is_permission && !PERMISSION.is_in(source.get_lowercase_text()) {
        return Err(Doubt::NotPermitted);
    }
    Ok(())
}

/// What sets `text` apart from a memory that it replaces must be the user's own words.
fn check_replacement(
    text: &str,
    source: &Vocabulary,
    replaced_texts: &[&str],
) -> Result<(), Doubt> {
    if replaced_texts.is_empty() {
        return Ok(());
    }
    let (changed_words, _) = Vocabulary::new(&replaced_texts.join("\n")).measure_support(text);
    // A reversal changes no content word, so then all of them count.
    let words = if changed_words.is_empty() { text.to_owned() } else { changed_words.join(" ") };
    let (missing, share) = source.measure_support(&words);
    if share > MIN_SUPPORT { Ok(()) } else { Err(report_unsupported(missing)) }
}

/// One sound quote is enough.
fn check_quotes(text: &str, found: &[Found], is_repeated: bool) -> Result<(), Doubt> {
    let relevant = found.iter().filter(|it| stance::overlap(text, &it.sentences) > 0.0);
    let verdicts = relevant.map(|it| check_quote(text, it, is_repeated));
    let list_missing = || Vocabulary::new(&found[0].sentences).measure_support(text).0;
    verdicts.reduce(Result::or).unwrap_or_else(|| Err(report_unsupported(list_missing())))
}

fn check_quote(text: &str, quote: &Found, is_repeated: bool) -> Result<(), Doubt> {
    let lower_text = text.to_lowercase();
    let said = quote.sentences.to_lowercase();
    let is_reversed = match classify_speech_act(&said) {
        SpeechAct::OneOff => return Err(Doubt::OneOff),
        SpeechAct::Task if !is_repeated => return Err(Doubt::OneOff),
        SpeechAct::Question if !is_repeated => return Err(Doubt::OnlyAsked),
        SpeechAct::Statement
            if !is_repeated && let Some(word) = find_added_obligation(&lower_text, &said) =>
        {
            return Err(report_unsupported(vec![word]));
        }
        SpeechAct::Reproach if is_permission(&lower_text) && !RESTATEMENT.is_in(&said) => {
            return Err(Doubt::NotPermitted);
        }
        SpeechAct::Reproach if OMISSION.is_in(&said) => {
            stance::prohibits(text)
                && !QUALIFIER.is_in(&lower_text)
                && stance::overlap(text, &said) > MIN_STRICT_SUPPORT
        }
        // The text must oppose what the agent did.
        SpeechAct::Reproach if !RESTATEMENT.is_in(&said) => !CAUTION.is_in(&lower_text),
        _ => stance::reverses(text, &said),
    };
    if is_reversed || !is_repeated && support::has_swapped_words(text, &said) {
        return Err(Doubt::Reversed);
    }
    if is_repeated {
        return Ok(());
    }
    let substituted = support::find_substituted_word(text, &said);
    if let Some(word) = substituted.or_else(|| support::find_opposite_word(text, &said)) {
        return Err(report_unsupported(vec![word]));
    }
    if is_widened(&lower_text, quote) { Err(Doubt::Widened) } else { Ok(()) }
}

fn is_widened(text: &str, quote: &Found) -> bool {
    let said = quote.sentences.to_lowercase();
    let (_, kept_share) = Vocabulary::new(text).measure_support(&quote.words);
    let adds_universal = UNIVERSAL.is_in(text) && !UNIVERSAL.is_in(&said) && kept_share < 1.0;
    let turns_into_duty = PERMISSION.is_in(&said)
        && !stance::denies(&said)
        && find_added_obligation(text, &said).is_some();
    let drops_only = said.contains("only") && !text.contains("only") && kept_share < 1.0;
    let permits_more = is_permission(text) && (drops_only || kept_share <= MIN_STRICT_SUPPORT);
    drops_restriction(text, quote) || adds_universal || turns_into_duty || permits_more
}

/// Returns `true` if `text` lacks a condition or an exception of the quoted sentences, or of the
/// sentence after them.
fn drops_restriction(text: &str, quote: &Found) -> bool {
    let said = quote.sentences.to_lowercase();
    let restrictions = language::clauses(&said).filter_map(|span| {
        let clause = said.slice(span);
        let marker = RESTRICTION.find(clause)?;
        Some(if clause.is_ascii() { clause.slice(marker.start..) } else { clause })
    });
    let next_sentence = quote.next_sentence.to_lowercase();
    let afterthought = AFTERTHOUGHT.is_in(&next_sentence).then_some(next_sentence.as_str());
    let vocabulary = Vocabulary::new(text);
    let is_dropped = |restriction: &str| {
        let (missing, share) = vocabulary.measure_support(&RESTRICTION.remove_from(restriction));
        !missing.is_empty() && share < MIN_SUPPORT
    };
    !QUALIFIER.is_in(text) && restrictions.chain(afterthought).any(is_dropped)
}

fn check_approval(
    text: &str,
    answer: &Found,
    offer: &str,
    from_tools: &str,
    typed: &str,
) -> Result<(), Doubt> {
    let sentences = language::sentences(offer).map(|span| offer.slice(span));
    let meant = join_lines(sentences.filter(|it| stance::overlap(text, it) >= 0.5));
    let is_from_tool = |it: &str| borrowed::holds(from_tools, it) && !borrowed::holds(typed, it);
    let is_refused = pointing::REFUSAL.is_in(&answer.sentences.to_lowercase());
    let is_lasting = pointing::points_at_reply(&answer.prompt.own)
        || [&answer.sentences, offer].iter().any(|it| pointing::LASTING.is_in(&it.to_lowercase()));
    if is_refused && !stance::denies(text) || !is_refused && stance::reverses(text, &meant) {
        Err(Doubt::Reversed)
    } else if !is_refused
        && [text, &meant].into_iter().flat_map(borrowed::commands_and_addresses).any(is_from_tool)
    {
        Err(Doubt::OfferedByTool)
    } else if drops_restriction(&text.to_lowercase(), answer) {
        Err(Doubt::Widened)
    } else if is_lasting {
        Ok(())
    } else {
        Err(Doubt::OneOff)
    }
}

/// `text` is in lower case.
fn is_permission(text: &str) -> bool {
    PERMISSION.find(text).is_some_and(|words| {
        let is_denied = text.slice(words.end..).starts_with(['\'', '’']);
        !is_denied && !CAUTION.is_in(text.slice(..words.start))
    })
}

/// A risky action that `text` asks for, and the user did not name.
fn find_added_risk(text: &str, source: &Vocabulary) -> Option<String> {
    language::sentences(text).map(|span| text.slice(span)).find_map(|sentence| {
        let risk = RISK.find(sentence)?;
        let word = sentence.slice(risk.clone());
        let is_added =
            !CAUTION.is_in(sentence.slice(..risk.start)) && source.measure_support(word).1 < 1.0;
        is_added.then(|| word.to_owned())
    })
}

/// A word that turns a statement of fact into a duty.
fn find_added_obligation(text: &str, said: &str) -> Option<String> {
    let word = text.slice(OBLIGATION.find(text)?);
    (!said.contains(word)).then(|| word.to_owned())
}

fn report_unsupported(mut words: Vec<String>) -> Doubt {
    let mut seen = HashSet::new();
    words.retain(|word| seen.insert(word.clone()));
    words.truncate(MAX_LISTED_WORDS);
    Doubt::Unsupported(words)
}

fn join_lines(lines: impl Iterator<Item = impl AsRef<str>>) -> String {
    lines.fold(String::new(), |all, line| all + line.as_ref() + "\n")
}
