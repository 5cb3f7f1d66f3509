//! Text between tags, which agents and front ends put into a user's message.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::Slice;

const MAX_TAG_BYTES: usize = 300;

struct Tag<'a> {
    span: Range<usize>,
    name: &'a str,
    is_closing: bool,
}

fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    text.match_indices('<').filter_map(|(start, _)| {
        let reach = text.slice(start + 1..start + MAX_TAG_BYTES);
        let length =
            reach.find(['>', '<', '\n']).filter(|&at| reach.slice(at..).starts_with('>'))?;
        let inner = reach.slice(..length);
        // A closing tag may repeat an attribute: `</pasted_content id="1f2e">`.
        let name =
            inner.trim_start_matches('/').split(' ').next().filter(|_| !inner.ends_with('/'))?;
        Some(Tag { span: start..start + length + 2, name, is_closing: inner.starts_with('/') })
    })
}

/// An element with its tags.
pub struct Element<'a> {
    pub name: &'a str,
    /// To the end of the text, if it is never closed.
    pub span: Range<usize>,
    pub is_closed: bool,
    pub starts_line: bool,
}

/// The outermost of the elements that are `wanted`, in order.
pub fn elements(text: &str, wanted: impl Fn(&Element) -> bool) -> Vec<Range<usize>> {
    let mut all: Vec<Element> = Vec::new();
    let mut open: HashMap<String, Vec<usize>> = HashMap::new();
    for Tag { span, name, is_closing } in tags(text) {
        let before = text.slice(..span.start);
        let of_this_name = open.entry(name.to_ascii_lowercase()).or_default();
        if is_closing {
            if let Some(at) = of_this_name.pop() {
                (all[at].span.end, all[at].is_closed) = (span.end, true);
            }
        } else if !before.ends_with('`') {
            let starts_line =
                before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
            of_this_name.push(all.len());
            all.push(Element { name, span: span.start..text.len(), is_closed: false, starts_line });
        }
    }
    let mut outermost: Vec<Range<usize>> = Vec::new();
    for element in all.into_iter().filter(wanted) {
        match outermost.last_mut().filter(|last| element.span.start < last.end) {
            Some(last) => last.end = last.end.max(element.span.end),
            None => outermost.push(element.span),
        }
    }
    outermost
}

/// The text without some elements.
pub fn without_elements(text: &str, wanted: impl Fn(&Element) -> bool) -> String {
    let (mut kept, mut copied) = (String::new(), 0);
    for span in elements(text, wanted) {
        kept.push_str(text.slice(copied..span.start));
        copied = span.end;
    }
    kept + text.slice(copied..)
}

impl Element<'_> {
    /// Whether it has one of some names. Within a line, a tag that is never closed is a person
    /// talking about it.
    pub fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name) && (self.is_closed || self.starts_line)
    }
}

/// What stands in the first element of this name.
pub fn inside<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elements_go_whole_and_other_brackets_stay() {
        for (text, kept) in [
            ("a <r>b <r>c</r> d</r> e", "a  e"),
            ("x < y, <b>bold</b> <r id=1>gone</r id=1> z", "x < y, <b>bold</b>  z"),
            ("a\n<r>never closed", "a\n"),
            ("we strip <r> tags\n<r>gone</r>", "we strip <r> tags\n"),
            ("a </r> <rr>b</rr>", "a </r> <rr>b</rr>"),
        ] {
            assert_eq!(without_elements(text, |element| element.is_one_of(&["r"])), kept);
        }
    }
}
