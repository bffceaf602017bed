//! A maze's exact text, read and written eight bytes at a time.

use super::Maze;
use super::cells::{Cells, SIDE, STRIDE};

/// Ten rows, each with its line feed.
pub const LENGTH: usize = SIDE * STRIDE;

const WORDS: usize = LENGTH.div_ceil(8);
const WALL_TO_OPEN: u64 = (b'#' ^ b'.') as u64;
/// A maze of walls alone.
const WALLS: [u64; WORDS] = words(b'#', b'\n');
/// A one in each byte that is a cell.
const CELL_BYTES: [u64; WORDS] = words(1, 0);

const fn words(cell: u8, line_end: u8) -> [u64; WORDS] {
    let (mut words, mut at) = ([0; WORDS], 0);
    while at < LENGTH {
        let byte = if at % STRIDE == SIDE { line_end } else { cell };
        words[at / 8] |= (byte as u64) << (at % 8 * 8);
        at += 1;
    }
    words
}

/// Moves the lowest bits of bytes 0, 2, 4 and 6 to the lowest four bits.
fn gather(bytes: u64) -> u64 {
    (bytes & 0x0001_0001_0001_0001).wrapping_mul(0x1000_2000_4000_8000) >> 60
}

/// The reverse of [`gather`].
fn spread(bits: u64) -> u64 {
    ((bits & 0xf) * 0x0000_2000_4000_8001) & 0x0001_0001_0001_0001
}

impl Maze {
    /// `None` unless every byte is as [`to_block`](Self::to_block) writes it.
    pub(super) fn from_block(block: &[u8; LENGTH]) -> Option<Self> {
        let mut padded = [0; WORDS * 8];
        padded[..LENGTH].copy_from_slice(block);
        let (mut open, mut faults) = (Cells::NONE, 0);
        for (index, bytes) in padded.as_chunks::<8>().0.iter().enumerate() {
            let changes = u64::from_le_bytes(*bytes) ^ WALLS[index];
            let open_bytes = changes & CELL_BYTES[index];
            faults |= changes ^ (open_bytes * WALL_TO_OPEN);
            open.even |= gather(open_bytes) << (4 * index);
            open.odd |= gather(open_bytes >> 8) << (4 * index);
        }
        (faults == 0).then_some(Self { open })
    }

    pub(super) fn to_block(self) -> [u8; LENGTH] {
        let mut block = [0; LENGTH];
        for (index, bytes) in block.chunks_mut(8).enumerate() {
            let [even, odd] = [self.open.even, self.open.odd].map(|word| word >> (4 * index));
            let word = WALLS[index] ^ ((spread(even) | spread(odd) << 8) * WALL_TO_OPEN);
            bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
        }
        block
    }
}
