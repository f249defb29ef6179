use drover_protocol::limits::LINE_BYTES;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

pub struct Line {
    pub text: String,
    /// It was over the limit, and this is its start.
    pub cut: bool,
}

/// Reads lines in bounded memory. A call of `next` that is dropped half-way loses nothing.
pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    cut: bool,
    pub ended: bool,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(64 * 1024, reader),
            line: Vec::new(),
            cut: false,
            ended: false,
        }
    }

    pub async fn next(&mut self) -> Option<Line> {
        loop {
            let chunk = self.reader.fill_buf().await.unwrap_or_default();
            let end = chunk.iter().position(|byte| *byte == b'\n');
            let length = end.unwrap_or(chunk.len());
            let kept = length.min(LINE_BYTES - self.line.len());
            self.line.extend_from_slice(&chunk[..kept]);
            (self.cut, self.ended) = (self.cut || kept < length, chunk.is_empty());
            self.reader.consume(length + usize::from(end.is_some()));
            if self.ended && self.line.is_empty() {
                return None;
            }
            if end.is_some() || self.ended {
                let text = String::from_utf8_lossy(&std::mem::take(&mut self.line))
                    .trim_end_matches('\r')
                    .to_owned();
                return Some(Line { text, cut: std::mem::take(&mut self.cut) });
            }
        }
    }
}
