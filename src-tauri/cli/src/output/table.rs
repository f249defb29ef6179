use super::{Line, Out, dim};

const GUTTER: usize = 2;
/// A narrow terminal cuts no column to less than this.
const COLUMN_MIN: usize = 16;

/// Aligned columns. On a terminal the widest are cut to fit; elsewhere nothing is.
pub struct Table<const N: usize> {
    rows: Vec<[Line; N]>,
    right_aligned: [bool; N],
    fits_terminal: bool,
}

impl<const N: usize> Table<N> {
    /// A heading that starts with `>` aligns its column to the right.
    pub fn new(headings: [&str; N]) -> Self {
        Self {
            rows: vec![headings.map(|heading| dim(heading.trim_start_matches('>').to_uppercase()))],
            right_aligned: headings.map(|heading| heading.starts_with('>')),
            fits_terminal: true,
        }
    }

    /// For cells that are only of use whole.
    pub fn uncut(self) -> Self {
        Self { fits_terminal: false, ..self }
    }

    pub fn rows(mut self, rows: impl IntoIterator<Item = [Line; N]>) -> Self {
        self.rows.extend(rows);
        self
    }

    /// Prints `empty` in place of a table with no rows.
    pub fn print_or(self, out: &Out, empty: &str) {
        if self.rows.len() == 1 {
            return out.line(empty);
        }
        let columns = out.width.filter(|_| self.fits_terminal);
        self.lines(columns).for_each(|line| out.line(line));
    }

    fn lines(self, columns: Option<usize>) -> impl Iterator<Item = Line> {
        let mut widths: [usize; N] =
            std::array::from_fn(|column| self.rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
        let needed = widths.iter().sum::<usize>() + GUTTER * (N - 1);
        for _ in columns.unwrap_or(needed)..needed {
            if let Some(widest) = widths.iter_mut().max().filter(|widest| **widest > COLUMN_MIN) {
                *widest -= 1;
            }
        }
        self.rows.into_iter().map(move |row| {
            // Spaces are owed until a cell needs them, so that no line ends in any.
            let (mut line, mut owed) = (Line::default(), 0);
            for ((cell, width), right) in row.into_iter().zip(widths).zip(self.right_aligned) {
                let cell = cell.cut(width);
                let spare = width.saturating_sub(cell.width());
                owed += if right { spare } else { 0 };
                if cell.width() > 0 {
                    line = line + " ".repeat(std::mem::take(&mut owed)) + cell;
                }
                owed += GUTTER + if right { 0 } else { spare };
            }
            line
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(columns: Option<usize>) -> Vec<String> {
        let rows = [["日本", "$12.50", "A title that is rather long"], ["a", "$1.00", ""]];
        let table = Table::new(["name", ">cost", "title"]).rows(rows.map(|row| row.map(Line::from)));
        table.lines(columns).map(|line| line.plain()).collect()
    }

    #[test]
    fn columns_align_and_fit_the_terminal() {
        assert_eq!(
            lines(None),
            ["NAME    COST  TITLE", "日本  $12.50  A title that is rather long", "a      $1.00"]
        );
        assert_eq!(lines(Some(32))[1], "日本  $12.50  A title that is r…");
    }
}
