//! Streams the lines of a log, plain or in Zstandard frames, and says at which offsets reading
//! could resume.
//!
//! A line counts only once a boundary follows it: the end of its frame with a good checksum, or in
//! a plain file its own newline. What comes after the last boundary is a torn tail, and will be
//! written again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use zstd::zstd_safe::{self, DCtx, InBuffer, OutBuffer, ResetDirective};

use super::{Log, json};
use crate::platform;

const BUFFER_BYTES: usize = 256 << 10;
const MAX_LINE_BYTES: usize = 64 << 20;
/// Real logs shrink about tenfold. Past the floor, a thousandfold is a decompression bomb.
const MAX_RATIO: u64 = 1000;
const RATIO_FLOOR: u64 = 256 << 20;
const ANCHOR_BYTES: u64 = 256;

pub enum Piece<'a> {
    Line(&'a [u8]),
    Boundary(u64),
}

/// Whether to read on.
pub type Flow = Result<bool, String>;

/// A decoder and its buffers, reused from log to log: long logs are mostly tiny frames.
pub struct Lines {
    decoder: DCtx<'static>,
    input: Vec<u8>,
    /// The start of a line that has not ended yet, then what was decoded last.
    text: Vec<u8>,
}

impl Lines {
    pub fn new() -> Self {
        Self {
            decoder: DCtx::create(),
            input: vec![0; BUFFER_BYTES / 2],
            text: Vec::with_capacity(BUFFER_BYTES),
        }
    }

    /// Up to `count` lines, and fewer if they are long. Empty while the first is still being
    /// written.
    pub fn head(&mut self, log: &Log, count: usize) -> Result<Vec<Vec<u8>>, String> {
        let (mut head, mut bytes) = (Vec::new(), 0);
        self.read(log, 0, 4096 * count, |piece| {
            if let Piece::Line(line) = piece {
                head.push(line.to_vec());
                bytes += line.len();
            }
            Ok(head.len() < count && bytes < BUFFER_BYTES)
        })?;
        Ok(head)
    }

    /// Visits everything from `offset` on. Returns whether the log ends at a boundary.
    pub fn each(
        &mut self,
        log: &Log,
        offset: u64,
        visit: impl FnMut(Piece) -> Flow,
    ) -> Result<bool, String> {
        self.read(log, offset, BUFFER_BYTES, visit)
    }

    fn read(
        &mut self,
        log: &Log,
        offset: u64,
        step: usize,
        mut visit: impl FnMut(Piece) -> Flow,
    ) -> Result<bool, String> {
        // Opening a FIFO would wait for ever.
        if !log.is_regular {
            return Err("it is not a regular file".to_owned());
        }
        let mut file = File::open(&log.path).map_err(describe)?;
        file.seek(SeekFrom::Start(offset)).map_err(describe)?;
        let is_compressed = log.path.extension().is_some_and(|it| it == "zstd" || it == "zst");
        self.decoder.reset(ResetDirective::SessionOnly).map_err(|_| "the decoder failed")?;
        self.text.clear();
        let (mut position, mut boundary, mut decoded, mut frame_ended) = (offset, offset, 0, false);
        loop {
            let step = step.min(self.input.len());
            let length = file.read(&mut self.input[..step]).map_err(describe)?;
            if length == 0
                && log.path.extension().is_some_and(|it| it == "zst")
                && position > boundary
            {
                // Codex compresses a finished file whole, with whatever half line a crash had left
                // at its end.
                return if frame_ended {
                    visit(Piece::Boundary(position))
                } else {
                    Err("it is cut off".to_owned())
                };
            } else if length == 0 {
                return Ok(position == boundary && self.text.is_empty());
            }
            let mut input = InBuffer::around(&self.input[..length]);
            let mut has_more = true;
            while has_more {
                let searched = self.text.len();
                self.text.reserve(BUFFER_BYTES / 2);
                if is_compressed {
                    let hint = self.decoder.decompress_stream(
                        &mut OutBuffer::around_pos(&mut self.text, searched),
                        &mut input,
                    );
                    frame_ended = hint.map_err(|code| damaged_frame(boundary, code))? == 0;
                    has_more = input.pos() < length
                        || !frame_ended && self.text.len() == self.text.capacity();
                } else {
                    self.text.extend_from_slice(input.src);
                    has_more = false;
                }
                decoded += (self.text.len() - searched) as u64;

                let mut start = 0;
                for end in
                    memchr::memchr_iter(b'\n', &self.text[searched..]).map(|at| searched + at)
                {
                    let line = &self.text[start..end];
                    let line = line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).trim_ascii();
                    if !line.is_empty() && !visit(Piece::Line(line))? {
                        return Ok(false);
                    }
                    start = end + 1;
                    if !is_compressed {
                        boundary = position + start as u64 - searched as u64;
                        visit(Piece::Boundary(boundary))?;
                    }
                }
                self.text.drain(..start);
                if frame_ended && self.text.is_empty() {
                    boundary = position + input.pos() as u64;
                    visit(Piece::Boundary(boundary))?;
                }
                if self.text.len() > MAX_LINE_BYTES {
                    self.text = Vec::with_capacity(BUFFER_BYTES);
                    return Err(format!(
                        "a line is longer than the limit of {} MiB",
                        MAX_LINE_BYTES >> 20
                    ));
                } else if decoded > RATIO_FLOOR
                    && decoded / MAX_RATIO > position + length as u64 - offset
                {
                    return Err(format!(
                        "it expands to over {MAX_RATIO} times its size, as no real log does"
                    ));
                }
            }
            position += length as u64;
        }
    }
}

/// A hash of the bytes before an offset. If it holds, the file has only grown since.
pub fn anchor(log: &Log, offset: u64) -> Option<u64> {
    let mut bytes = vec![0; offset.min(ANCHOR_BYTES) as usize];
    let start = offset.saturating_sub(ANCHOR_BYTES);
    platform::read_exact_at(&File::open(&log.path).ok()?, &mut bytes, start).ok()?;
    Some(json::mark(bytes))
}

fn damaged_frame(start: u64, code: usize) -> String {
    format!(
        "the compressed frame at byte {start} is damaged ({})",
        zstd_safe::get_error_name(code).to_lowercase()
    )
}

fn describe(error: io::Error) -> String {
    error.to_string()
}
