//! Redacts a stream of any size in bounded memory. Bytes that are not UTF-8 pass through unchanged.

use std::io::{self, Read, Write};

use rayon::prelude::*;

use super::{Finding, Redactor};

const PIECE_BYTES: usize = 1 << 20;
/// Each piece is scanned with this much of its neighbours, which is more than any rule needs to
/// recognise a secret.
const MARGIN: usize = 16 << 10;

impl Redactor {
    pub fn filter(&self, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
        let mut buffer = Vec::new();
        // The start of the buffer has been written already, and stays only as context.
        let mut written = 0;
        let mut wanted = 4 * PIECE_BYTES;
        loop {
            let is_last = input.by_ref().take(wanted as u64).read_to_end(&mut buffer)? < wanted;
            let settled = if is_last { buffer.len() } else { buffer.len() - MARGIN };
            let findings = self.find_in_pieces(&buffer);
            if !is_last
                && findings
                    .iter()
                    .any(|it| it.span.start < settled && it.span.end + MARGIN / 2 > buffer.len())
            {
                // A secret runs on past what has been read. Doubling keeps the scans linear in sum.
                wanted = buffer.len();
                continue;
            }
            for finding in findings.iter().filter(|it| it.span.start < settled) {
                if finding.span.end > written {
                    output.write_all(&buffer[written..finding.span.start.max(written)])?;
                    output.write_all(finding.replacement().as_bytes())?;
                    written = finding.span.end;
                }
            }
            output.write_all(&buffer[written..settled.max(written)])?;
            if is_last {
                return output.flush();
            }
            written = settled.max(written);
            buffer.drain(..written - MARGIN);
            (written, wanted) = (MARGIN, 4 * PIECE_BYTES);
        }
    }

    fn find_in_pieces(&self, text: &[u8]) -> Vec<Finding> {
        if text.len() <= PIECE_BYTES {
            return self.find(text);
        }
        let pieces = (0..text.len().div_ceil(PIECE_BYTES)).into_par_iter().map(|number| {
            let own = number * PIECE_BYTES..(number + 1) * PIECE_BYTES;
            let (start, end) = (own.start.saturating_sub(MARGIN), text.len().min(own.end + MARGIN));
            let mut findings = self.find(&text[start..end]);
            for it in &mut findings {
                it.span = start + it.span.start..start + it.span.end;
            }
            findings.retain(|finding| own.contains(&finding.span.start));
            let is_cut_off = end < text.len()
                && findings.last().is_some_and(|it| it.span.end + MARGIN / 2 > end);
            (!is_cut_off).then_some(findings)
        });
        match pieces.collect::<Option<Vec<_>>>() {
            Some(findings) => super::merge(findings.concat()),
            None => self.find(text),
        }
    }
}
