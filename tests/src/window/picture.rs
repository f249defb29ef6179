//! Turns the virtual screen's memory, an XWD file, into a PNG.

use std::io::Write;

use flate2::{Compression, Crc, write::ZlibEncoder};

/// The top left corner of the screen, which is where a window opens with no window manager.
pub(super) fn png(xwd: &[u8], width: u32, height: u32) -> Vec<u8> {
    let field = |index: usize| u32::from_be_bytes(xwd[index * 4..][..4].try_into().unwrap()) as usize;
    let (header_bytes, row_bytes, colours) = (field(0), field(12), field(19));
    let mut pixels = ZlibEncoder::new(Vec::new(), Compression::default());
    for row in xwd[header_bytes + colours * 12..].chunks(row_bytes).take(height as usize) {
        let rgb = row.chunks(4).take(width as usize).flat_map(|bgrx| [bgrx[2], bgrx[1], bgrx[0]]);
        let unfiltered: Vec<u8> = std::iter::once(0).chain(rgb).collect();
        pixels.write_all(&unfiltered).unwrap();
    }
    let eight_bit_rgb = [8, 2, 0, 0, 0];
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &eight_bit_rgb].concat();
    let chunks = [chunk(b"IHDR", &header), chunk(b"IDAT", &pixels.finish().unwrap()), chunk(b"IEND", &[])];
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunks.concat()].concat()
}

fn chunk(kind: &[u8], data: &[u8]) -> Vec<u8> {
    let mut crc = Crc::new();
    crc.update(kind);
    crc.update(data);
    [&(data.len() as u32).to_be_bytes(), kind, data, &crc.sum().to_be_bytes()].concat()
}
