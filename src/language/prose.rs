//! Finds a user's own sentences in a prompt, among its Markdown, quotations and pasted text.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::elements::elements;
use super::pasted::{INTRODUCTION, OUR_OUTPUT, PRINTED, REPORT};
use super::{clauses, phrases, quotations, sentences};
use crate::text::{self, Slice};

phrases! {
    pub QUESTION: [
        concat!(
            r"^{lead}(?:(?:what|why|how|where|which|who)(?:{'}?s)? (?:is|are|was|were|do|does|did",
            r"|can|could|should|would|will|the|about|come|to|if|i|we|isn|doesn|don)\b|what{'}s)",
        ),
        concat!(
            r"^{lead}(?:do|does|did|is|are|was|were|should|shall|would|can|could|will|isn{'}?t",
            r"|didn{'}?t|doesn{'}?t|have|has) (?:you|u|we|i|there|they)\b",
        ),
        concat!(
            r"^{lead}(?:does|did|is|was|should|would|will|isn{'}?t|didn{'}?t|doesn{'}?t) (?:it",
            r"|this|that|the|my|our)\b",
        ),
        r"(?:吗|呢|是啥|来着)(?:。|，|,|$)|^为什么|为啥|要不要|是不是|能不能|有没有|啥区别",
        r"什么意思|怎么(?:办|回事|算|做|弄)|(?:\?|？)$",
    ], finds ["should we always wrap it", "你还记得吗"],
       leaves ["do not use npm", "when you deploy, tag it"];

    BULLET: [
        r"^\s*(?:[-*+] |• ?|\d{1,3}(?:[.)] |、))\s*",
    ], finds ["  - a", "2、a"], leaves ["-a", "3.5 is out"];

    /// In a line that ends in a colon: what follows is to be kept, and so is the user's own.
    KEEPING: [
        r"{remember}|memory|\bnotes?\b|in mind|\brules?\b|from now on|going forward",
        r"(?:claude|agents)\.md|记住|记一?下|记忆|以后|规则|规矩",
    ], finds ["remember the following:"], leaves ["the log:"];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Paragraph,
    List,
    Code,
    Heading,
    /// Markdown takes the lines after a quotation for part of it, though few who type them do.
    Quote,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: BlockKind,
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Sentence {
    pub span: Range<usize>,
    /// The number of its block.
    pub block: usize,
    pub starts_line: bool,
    pub is_listed: bool,
    pub is_question: bool,
    /// Whether it comes after a heading or a paste, whose end is not marked.
    pub may_be_pasted: bool,
}

pub struct Prose {
    text: String,
    /// The same bytes in lower case, with quotations and code blanked out. Offsets hold for both.
    plain: String,
    pub blocks: Vec<Block>,
    pub sentences: Vec<Sentence>,
}

/// How far a pasted text has come.
#[derive(Clone, Copy, PartialEq)]
enum Paste {
    None,
    Announced,
    /// It lasts to the end of its block at least.
    Begun,
    PerhapsOver,
}

impl Prose {
    pub fn read(prompt: &str) -> Self {
        let text = without_wrapped_text(&text::with_plain_spacing(prompt));
        let (blocks, code) = blocks_of(&text);
        let plain = quotations::blank_out(&text.to_ascii_lowercase(), &code);
        let mut prose = Self { text, plain, blocks, sentences: Vec::new() };
        let mut paste = Paste::None;
        for number in 0..prose.blocks.len() {
            paste = match (prose.blocks[number].kind, paste) {
                (BlockKind::Heading, _) => Paste::PerhapsOver,
                (BlockKind::Code | BlockKind::Quote, Paste::Announced) => Paste::None,
                (BlockKind::Code, _) => paste,
                _ => prose.read_block(number, paste),
            };
        }
        prose
    }

    /// As the user wrote it.
    pub fn text(&self, span: Range<usize>) -> &str {
        self.text.slice(span)
    }

    /// As phrases are matched against it.
    pub fn plain(&self, span: Range<usize>) -> &str {
        self.plain.slice(span)
    }

    pub fn clauses(&self, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        clauses(self.plain(span.clone()))
            .map(move |clause| span.start + clause.start..span.start + clause.end)
    }

    /// The sentences that are certainly the user's own, in one line.
    pub fn own_words(&self) -> String {
        let own = self.sentences.iter().filter(|sentence| !sentence.may_be_pasted);
        own.map(|sentence| self.text(sentence.span.clone())).collect::<Vec<_>>().join(" ")
    }

    /// The same, a line each, and all the rest of the prompt.
    pub fn own_and_pasted(&self) -> (String, String) {
        let (mut own, mut pasted, mut end) = (Vec::new(), String::new(), 0);
        for Sentence { span, .. } in self.sentences.iter().filter(|it| !it.may_be_pasted) {
            own.push(self.text(span.clone()));
            pasted.extend([self.text(end..span.start.max(end)), "\n"]);
            end = span.end;
        }
        (own.join("\n"), pasted + self.text.slice(end..))
    }

    fn read_block(&mut self, number: usize, mut paste: Paste) -> Paste {
        let block = self.blocks[number].span.clone();
        let mut start = block.start;
        while start < block.end {
            let rest = self.plain(start..block.end);
            let line = start..start + rest.find('\n').unwrap_or(rest.len());
            start = line.end + 1;
            let bullet = BULLET.find(self.plain(line.clone()));
            let words = line.start + bullet.as_ref().map_or(0, |bullet| bullet.end)..line.end;
            let is_ours = OUR_OUTPUT.is_in(self.text(line.clone()).trim());
            if is_ours || matches!(paste, Paste::Announced | Paste::Begun) {
                paste = Paste::Begun;
            } else if !PRINTED.is_in(self.text(words.clone()).trim()) {
                paste = self.read_line(words, number, bullet.is_some(), paste);
            }
        }
        if paste == Paste::Begun { Paste::PerhapsOver } else { paste }
    }

    fn read_line(
        &mut self,
        line: Range<usize>,
        block: usize,
        is_listed: bool,
        paste: Paste,
    ) -> Paste {
        let plain = self.plain.slice(line.clone());
        for (number, span) in sentences(plain).enumerate() {
            let words = plain.slice(span.clone());
            let is_for_keeping = |words: &str| KEEPING.is_in(words);
            // What follows "the README says" is the README's.
            if REPORT.find(words).is_some_and(|report| !is_for_keeping(words.slice(..report.start)))
            {
                match words.find([':', '：']) {
                    Some(_) if plain.trim_end().ends_with([':', '：']) => return Paste::Announced,
                    Some(_) => return Paste::Begun,
                    None => continue,
                }
            }
            self.sentences.push(Sentence {
                span: line.start + span.start..line.start + span.end,
                block,
                starts_line: number == 0,
                is_listed,
                is_question: QUESTION.is_in(words),
                may_be_pasted: paste == Paste::PerhapsOver,
            });
            let ends_in_colon = span.end == plain.trim_end().len() && words.ends_with([':', '：']);
            if ends_in_colon && INTRODUCTION.is_in(words) && !is_for_keeping(words) {
                return Paste::Announced;
            }
        }
        paste
    }
}

/// With an empty quotation, as long, in place of each element that starts a line or marks a paste.
/// Markdown would end the element at its first blank line.
fn without_wrapped_text(text: &str) -> String {
    let wrapped = elements(text, |element| {
        let is_paste = element.name.starts_with("pasted");
        element.starts_line && element.is_closed
            || is_paste && (element.starts_line || element.is_closed)
    });
    let mut bytes = text.as_bytes().to_vec();
    for span in wrapped {
        bytes[span.clone()].fill(b'\n');
        if let Some(start) = bytes[span].first_chunk_mut() {
            *start = *b"\n\n>\n";
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The outermost blocks, and where code stands at any depth.
fn blocks_of(text: &str) -> (Vec<Block>, Vec<Range<usize>>) {
    let (mut blocks, mut code, mut depth) = (Vec::new(), Vec::new(), 0);
    for (event, span) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                let kind = match tag {
                    Tag::List(_) => BlockKind::List,
                    Tag::CodeBlock(_) => BlockKind::Code,
                    Tag::Heading { .. } if text.slice(span.clone()).starts_with('#') => {
                        BlockKind::Heading
                    }
                    Tag::BlockQuote(_) => BlockKind::Quote,
                    _ => BlockKind::Paragraph,
                };
                if kind == BlockKind::Code {
                    code.push(span.clone());
                }
                if depth == 0 {
                    blocks.push(Block {
                        kind,
                        span: span.start..span.start + text.slice(span).trim_end().len(),
                    });
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            // One word may be a file that a request names.
            Event::Code(words) if words.contains(' ') => code.push(span),
            _ => {}
        }
    }
    (blocks, code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_words_leave_out_code_pastes_and_our_output() {
        for prompt in [
            "a.\n```\nx\n\ny\n```\nb.",
            "a.\n\n> x\nb.",
            "a. <pasted_content id=\"1\">\nx\n\n# y\n</pasted_content id=\"1\"> b.",
            "a. The wiki says x. b.",
            "a.\nWARN x\nb.",
            "a. b.\n\n# x\n\ny",
            "a. b.\nc71e94ab20d3  fact, active\n\nx",
        ] {
            assert_eq!(Prose::read(prompt).own_words(), "a. b.", "{prompt}");
        }
    }
}
