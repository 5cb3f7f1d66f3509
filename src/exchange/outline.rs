//! Splits a Markdown document into statements, each with the headings and the introductory line
//! that apply to it. Without them, the items under "Do NOT" would read as instructions.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::language::{self, phrases, stance};
use crate::text::Slice;

phrases! {
    /// A label that says nothing about its items. Any other label is kept, in whatever language.
    GENERIC_LABEL: [
        concat!(
            r"^(?:(?:my|our|some|general|project|important|key|other|misc|coding|user) )*",
            r"(?:notes?|rules?|memory|memories|conventions?|guidelines?|instructions?|overview",
            r"|general|misc|facts?|preferences?|decisions?|procedures?|constraints?|observations?",
            r"|reusable knowledge|tips|[\w.]+\.md|笔记|规则|约定|记忆)$",
        ),
    ], finds ["project notes", "agents.md"], leaves ["do not", "testing", "verboten"];

    /// A title that qualifies the whole document, and does not only name it.
    QUALIFYING_TITLE: [
        r"\b(?:{dont}s?|not|never|avoid|forbidden|banned|prohibited|deprecated|anti-?patterns?",
        r"mistakes|bad|when|if|only|before|after)\b|❌|🚫|⛔",
    ], finds ["don'ts", "when releasing"], leaves ["shop"];

    FORWARD_REFERENCE: [r"\b(?:following|below|these)\b|以下|下列|如下"],
        finds ["never do the following."], leaves ["we use pnpm."];
}

/// A list item, a paragraph or a block quote, with the code that follows it.
pub struct Statement {
    pub span: Range<usize>,
    /// The nearest heading.
    pub heading: String,
    /// The headings and the introductory line that say something about it, outermost first.
    pub labels: Vec<String>,
    /// The latest HTML block before it for which the caller's predicate holds.
    pub marker: Option<Range<usize>>,
}

enum Block {
    Heading(HeadingLevel),
    Html,
    Code,
    Item,
    Text,
    ListEnd,
}

pub fn split_document(document: &str, is_marker: impl Fn(&str) -> bool) -> Vec<Statement> {
    let blocks = list_blocks(document);
    let mut statements: Vec<Statement> = Vec::new();
    let mut headings: Vec<(HeadingLevel, String)> = Vec::new();
    let mut title = None;
    let mut introduction = None;
    let mut marker = None;
    // Whether the last statement may take the next code block, or the next numbered item.
    let mut takes_code = false;
    let mut takes_steps = false;
    for (index, (block, span)) in blocks.iter().enumerate() {
        let text = document.slice(span.clone());
        let next = blocks.get(index + 1).map(|(block, span)| (block, document.slice(span.clone())));
        match block {
            Block::Heading(level) => {
                let label = strip_markup(text.lines().next().unwrap_or_default());
                if index == 0 && *level == HeadingLevel::H1 && !is_qualifying_title(&label) {
                    title = Some(label.clone());
                }
                headings.retain(|(outer, _)| outer < level);
                headings.push((*level, label));
                introduction = None;
                takes_code = false;
            }
            Block::Html if is_marker(text) => marker = Some(span.clone()),
            Block::Html => {}
            Block::ListEnd => (introduction, takes_steps) = (None, false),
            Block::Code | Block::Item
                if let Some(last) = statements.last_mut()
                    && if matches!(block, Block::Code) { takes_code } else { takes_steps } =>
            {
                last.span.end = span.end
            }
            Block::Code | Block::Item | Block::Text => {
                let labels = headings.iter().map(|(_, label)| label);
                let labels = labels.filter(|label| Some(*label) != title.as_ref());
                let labels = labels.chain(&introduction).filter(|label| !is_generic(label));
                let mut statement = Statement {
                    span: span.clone(),
                    heading: headings.last().map(|(_, label)| label.clone()).unwrap_or_default(),
                    labels: labels.cloned().collect(),
                    marker: marker.clone(),
                };
                if !matches!(block, Block::Item) {
                    introduction = None;
                }
                // Our own export has one whole memory in each item.
                let label_start = find_introduction(block, text, next).filter(|_| marker.is_none());
                let is_numbered = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
                takes_steps = label_start.is_some()
                    && matches!((block, next), (Block::Text, Some((Block::Item, item))) if is_numbered(item));
                if let Some(start) = label_start.filter(|_| !takes_steps) {
                    introduction = Some(strip_markup(&remove_bullet(text.slice(start..))));
                    statement.span.end = span.start + start;
                }
                takes_code = !statement.span.is_empty();
                if takes_code {
                    statements.push(statement);
                }
            }
        }
    }
    statements
}

/// The top-level blocks, with the items in place of each list.
fn list_blocks(document: &str) -> Vec<(Block, Range<usize>)> {
    let mut blocks = Vec::new();
    let mut depth = 0;
    for (event, span) in Parser::new(document).into_offset_iter() {
        let block = match (&event, depth) {
            (Event::Start(Tag::Heading { level, .. }), 0) => Some(Block::Heading(*level)),
            (Event::Start(Tag::HtmlBlock), 0) => Some(Block::Html),
            (Event::Start(Tag::CodeBlock(_)), 0) => Some(Block::Code),
            (Event::Start(Tag::Paragraph | Tag::BlockQuote(_)), 0) => Some(Block::Text),
            (Event::Start(Tag::Item), 1) => Some(Block::Item),
            (Event::End(TagEnd::List(_)), 1) => Some(Block::ListEnd),
            _ => None,
        };
        blocks.extend(block.map(|block| (block, span)));
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    blocks
}

/// The offset in `text` of a last sentence that introduces the `next` block.
fn find_introduction(block: &Block, text: &str, next: Option<(&Block, &str)>) -> Option<usize> {
    let last_sentence = language::sentences(text).last()?;
    let ending = text.trim_end().trim_end_matches(['*', '_']);
    let ends_in_colon = ending.ends_with([':', '：']);
    let is_introduction = match (block, next) {
        (Block::Code, _) | (_, Some((Block::Code, _))) => false,
        (Block::Item, Some((Block::Item, _))) => ends_in_colon && text.trim().lines().count() == 1,
        (Block::Text, Some((Block::Item, _))) => {
            !ending.ends_with(['.', '!', '。', '！'])
                || FORWARD_REFERENCE.is_in(&text.slice(last_sentence.clone()).to_lowercase())
        }
        (Block::Text, _) => ends_in_colon,
        _ => false,
    };
    // A line break inside a paragraph does not end a sentence.
    let unwrapped = text.replace('\n', " ");
    let start = language::sentences(&unwrapped).last()?.start;
    is_introduction.then_some(if matches!(block, Block::Item) { 0 } else { start })
}

fn is_generic(label: &str) -> bool {
    label.is_empty() || GENERIC_LABEL.is_in(&label.to_lowercase())
}

fn is_qualifying_title(title: &str) -> bool {
    QUALIFYING_TITLE.is_in(&title.to_lowercase()) || stance::prohibits(title)
}

fn strip_markup(label: &str) -> String {
    let words: Vec<&str> = label.split_whitespace().collect();
    let plain = words.join(" ").replace("**", "");
    plain.trim_matches(['#', '*', '_', ' ', ':', '：', '.', '。']).to_owned()
}

/// The text of a list item, without its bullet and its indentation.
pub fn remove_bullet(item: &str) -> String {
    let item = item.trim();
    let after_number = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let bullets: &[&str] = if after_number.len() < item.len() {
        &[". ", ") "]
    } else {
        &["- [ ] ", "- [x] ", "- ", "* ", "+ ", "-\t", "*\t", "-\n"]
    };
    let Some(bullet) = bullets.iter().find(|bullet| after_number.starts_with(**bullet)) else {
        return item.to_owned();
    };
    let text = after_number.slice(bullet.len()..);
    let indentation = " ".repeat((item.len() - text.len()).min(4));
    text.trim_start().replace(&format!("\n{indentation}"), "\n")
}
