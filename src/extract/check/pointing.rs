//! Prompts that mean something only beside the reply before them.

use crate::language::{self, phrases};

phrases! {
    /// Words that stand for what the agent has just said or done.
    POINTER: [
        r"\b(?:that way|this way|like (?:that|this)|(?:do|doing|did) (?:that|this)|that (?:approach|workflow|format|style))\b",
        r"\b(?:{remember}|save|note|keep|write down) (?:that|this|it)(?: down| for \w+ \w+| in mind| please)?{end}",
        r"\b(?:option|approach|choice) #?(?:\d|[a-e]\b|one|two|three)|\bthe (?:first|second|third|last|latter|former)(?: one| option| approach|{end})",
        r"^{lead}(?:go with |use |do )?#?(?:\d|[a-e]){end}|这样|那样|这么做|第.{3}(?:个|种)|方案|记住{end}",
    ], finds ["always do it that way", "good, remember that", "yes, option 2", "以后都这样"],
       leaves ["remember that carts expire", "fix the first test", "run it"];

    ASSENT: [r"^(?:yes|yep|yeah|yup|ok|okay|sure|agreed?|correct|exactly|perfect|great|good|right|sounds good|lgtm|go ahead|do it)\b|^(?:好|对|是的|可以|行)"],
        finds ["yes please", "好的"], leaves ["yesterday it failed"];

    /// It is to hold beyond this task.
    pub LASTING: [r"\b(?:always|never|from now on|going forward|in (?:the )?future|next time|every|each|by default|the default|again|{remember})\b|以后|每次|记住|记下"],
        finds ["yes, always"], leaves ["yes"];

    pub REFUSAL: [r"^(?:no|nope|stop|wait|ugh)\b|\b(?:{dont}|never|stop|not)\b|\bwhy\b|不要|别|不对|为什么"],
        finds ["no, not that", "never do that again"], leaves ["yes, do that", "note that"];

    /// A reply that puts something to the user.
    OFFER: [r"\?|？|\b(?:options?|suggest|recommend|propose|i (?:can|could|would)|we (?:can|could)|let me know|shall i)\b|建议|方案"],
        finds ["want me to?", "i suggest tabs"], leaves ["the readme says to upload it."];
}

/// Whether a model needs the reply before a prompt to see what lasts in it.
pub fn points_at_reply(own_words: &str) -> bool {
    let words = own_words.to_lowercase();
    let is_short = words.split_whitespace().count() <= 8;
    words.lines().any(|line| POINTER.is_in(line))
        || is_short && LASTING.is_in(&words) && ASSENT.is_in(&words)
}

/// Whether `words` mean something else each time that they are said.
pub fn answers_reply(words: &str) -> bool {
    let is_bare_assent =
        ASSENT.is_in(&words.to_lowercase()) && words.split_whitespace().count() <= 3;
    is_bare_assent || points_at_reply(words)
}

/// What some words of the user's approve or refuse: the option that they pick, or else the reply.
/// `None` if they do not answer it.
pub fn offer<'a>(words: &str, reply: &'a str) -> Option<std::borrow::Cow<'a, str>> {
    let words = words.to_lowercase();
    let is_assent = ASSENT.is_in(&words) && OFFER.is_in(&reply.to_lowercase());
    if reply.is_empty() || !points_at_reply(&words) && !is_assent {
        return None;
    }
    let (introduction, options) = options_in(reply);
    Some(match pick_in(&words).filter(|_| options.len() > 1) {
        Some(number) => {
            options.get(number).map(|it| format!("{introduction}\n{it}")).unwrap_or_default().into()
        }
        None => reply.into(),
    })
}

/// Counted from 0.
fn pick_in(words: &str) -> Option<usize> {
    let bare = language::bare_words(words).0;
    let words: Vec<&str> = bare.split_whitespace().collect();
    let ordinals =
        [["first", "one", "former"], ["second", "two", "latter"], ["third", "three", "3rd"]];
    words.iter().enumerate().find_map(|(at, word)| {
        let is_labelled =
            at > 0 && ["option", "approach", "choice", "with"].contains(&words[at - 1]);
        let ordinal = ordinals
            .iter()
            .position(|it| it[0] == *word || it[2] == *word || is_labelled && it[1] == *word);
        let chinese = ["第一", "第二", "第三"].iter().position(|it| word.contains(it));
        ordinal.or(chinese).or(number_of(word.trim_start_matches("方案"))
            .filter(|_| is_labelled || at + 1 == words.len()))
    })
}

fn number_of(label: &str) -> Option<usize> {
    match label.to_ascii_lowercase().as_bytes() {
        [digit @ b'1'..=b'9'] => Some(usize::from(digit - b'1')),
        [letter @ b'a'..=b'e'] => Some(usize::from(letter - b'a')),
        _ => None,
    }
}

/// The sentence before the first numbered or lettered list, and the items of the last one, whether
/// on lines of their own or in a sentence.
fn options_in(reply: &str) -> (String, Vec<String>) {
    let mut introduction = String::new();
    let (mut options, mut previous): (Vec<String>, _) = (Vec::new(), "");
    for word in reply.split_whitespace() {
        let label = word.trim_matches(['*', '#', '(', '_']);
        let is_marked =
            label.ends_with(['.', ')', ':']) || previous.to_lowercase().ends_with("option");
        match number_of(label.trim_end_matches(['.', ')', ':', ',', '*'])).filter(|_| is_marked) {
            Some(0) => options = vec![String::new()],
            Some(number) if number == options.len() => options.push(String::new()),
            _ => {
                if options.is_empty() && previous.ends_with(['.', '!', '?']) {
                    introduction.clear();
                }
                options.last_mut().unwrap_or(&mut introduction).extend([word, " "]);
            }
        }
        previous = word;
    }
    (introduction, options)
}
