//! Where a step can lead, by the rules and against them.

use super::cells::{Cells, STRIDE, even_neighbours, odd_neighbours};

const ROW: i32 = STRIDE as i32;
const FIRST_COLUMN: Cells = Cells::rectangle((0, 0), (9, 0));
const LAST_COLUMN: Cells = Cells::rectangle((0, 9), (9, 9));

/// The ways in which a step off the grid can come back on to it.
pub const WRAPS: [fn(Cells) -> Cells; 5] = [
    // One array of 100 cells: a row's end touches the next row's start.
    |from| (from & LAST_COLUMN).offset(2) | (from & FIRST_COLUMN).offset(-2),
    // Indices modulo 10: of the column, the row, or both.
    Cells::across,
    Cells::over,
    |from| from.across() | from.over(),
    // Python's index -1.
    |from| (from & FIRST_COLUMN).offset(9) | from.offset(9 * ROW),
];

impl Cells {
    pub fn up(self) -> Self {
        self.offset(-ROW)
    }

    pub fn down(self) -> Self {
        self.offset(ROW)
    }

    pub fn left(self) -> Self {
        self.offset(-1)
    }

    pub fn right(self) -> Self {
        self.offset(1)
    }

    /// The cells one legal step away.
    pub fn around(self) -> Self {
        Self { even: even_neighbours(self.odd), odd: odd_neighbours(self.even) } & Self::ALL
    }

    pub fn diagonals(self) -> Self {
        let vertical = self.up() | self.down();
        vertical.left() | vertical.right()
    }

    pub fn around_but_up(self) -> Self {
        self.down() | self.left() | self.right()
    }

    pub fn around_but_left(self) -> Self {
        self.down() | self.up() | self.right()
    }

    fn across(self) -> Self {
        (self & LAST_COLUMN).offset(-9) | (self & FIRST_COLUMN).offset(9)
    }

    fn over(self) -> Self {
        self.offset(9 * ROW) | self.offset(-9 * ROW)
    }

    /// These cells, and all that they reach through `open`.
    pub fn flood(mut self, open: Self) -> Self {
        loop {
            let grown = self | (self.around() & open);
            if grown == self {
                return self;
            }
            self = grown;
        }
    }
}
