//! Numbers as spreadsheets write them.

use crate::job::quoted;

/// How to read a number whose only dot or comma comes before three digits. It may mark decimals or thousands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Decimals {
    /// `1.234` has decimals, and `1,234` is refused.
    Unknown,
    /// Both have decimals.
    EitherSign,
    /// `1,234` has decimals, and `1.234` is over a thousand.
    Comma,
}

/// Reads `1234.5`, `1234,5`, `1 234,5`, `1.234,5` or `1,234.5`.
#[inline]
pub(crate) fn parse_number(text: &str, decimals: Decimals) -> Result<f64, String> {
    if decimals == Decimals::Comma && !text.contains(',') && may_group_thousands(text, '.') {
        return parse_local(&text.replace('.', ""), decimals);
    }
    text.parse().or_else(|_| parse_local(text, decimals))
}

/// Whether the sign stands only where it could mark thousands, as in `1.234` and not in `1.5` or `0.125`.
fn may_group_thousands(text: &str, sign: char) -> bool {
    let mut groups = text.trim().split(sign);
    let first = groups.next().unwrap_or_default();
    first.len() <= 3 && !matches!(first, "" | "0") && groups.all(|group| group.len() == 3)
}

/// The dots and commas in a whole column of numbers. They check the guess that was made from its first rows.
#[derive(Debug, Default)]
pub(crate) struct Signs {
    has_comma: bool,
    has_decimal_dot: bool,
    /// The first row with a number like `1.234`, and that number.
    unclear_dot: Option<(u64, String)>,
    /// The first row with a number like `1,234`, and that number.
    unclear_comma: Option<(u64, String)>,
}

/// A number that may have been misread: its row, and the reason.
pub(crate) enum Doubt {
    /// Nothing in the column tells what its sign marks.
    Unsettled(u64, String),
    /// Other rows speak against the way in which it was read.
    Contradicted(u64, String),
}

impl Signs {
    /// Notes the signs in one number.
    pub fn note(&mut self, row: u64, text: &str) {
        match (text.matches('.').count(), text.matches(',').count()) {
            (1, 0) if may_group_thousands(text, '.') => {
                self.unclear_dot.get_or_insert_with(|| (row, quoted(text)));
            }
            (1, 0) => self.has_decimal_dot = true,
            (0, 1) if may_group_thousands(text, ',') => {
                self.has_comma = true;
                self.unclear_comma.get_or_insert_with(|| (row, quoted(text)));
            }
            (_, 0) => {}
            // Of two different signs, the last marks decimals.
            _ if text.rfind('.') > text.rfind(',') => self.has_decimal_dot = true,
            _ => self.has_comma = true,
        }
    }

    /// Takes over the signs of later rows.
    pub fn absorb(&mut self, later: &mut Self) {
        let later = std::mem::take(later);
        self.has_comma |= later.has_comma;
        self.has_decimal_dot |= later.has_decimal_dot;
        self.unclear_dot = self.unclear_dot.take().or(later.unclear_dot);
        self.unclear_comma = self.unclear_comma.take().or(later.unclear_comma);
    }

    /// The doubt that is left once the column has been read with these `decimals`.
    pub fn doubt(self, decimals: Decimals) -> Option<Doubt> {
        let unclear = |sign: &str, number: &str| format!("the {sign} in {number} may mark decimals or thousands");
        if self.has_decimal_dot
            && let Some((row, number)) = self.unclear_comma
        {
            return Some(Doubt::Contradicted(row, unclear("comma", &number)));
        }
        let (row, number) = self.unclear_dot?;
        let cause = unclear("dot", &number);
        match decimals {
            Decimals::Comma if self.has_decimal_dot => Some(Doubt::Contradicted(row, cause)),
            Decimals::EitherSign if self.has_comma => Some(Doubt::Contradicted(row, cause)),
            Decimals::EitherSign if !self.has_decimal_dot => Some(Doubt::Unsettled(row, cause)),
            _ => None,
        }
    }
}

/// Reads a number that has a decimal comma, or signs between its thousands.
#[cold]
fn parse_local(text: &str, decimals: Decimals) -> Result<f64, String> {
    let digits: String = text.chars().filter(|&c| !c.is_whitespace() && c != '\'').collect();
    let commas = digits.matches(',').count();
    let is_grouped_by_three = digits.split(',').skip(1).all(|group| group.len() == 3);
    let is_unclear = commas == 1 && is_grouped_by_three && !digits.starts_with("0,");

    let plain = match (digits.rfind(','), digits.rfind('.')) {
        (Some(comma), Some(dot)) if comma > dot => digits.replace('.', "").replace(',', "."),
        (Some(_), Some(_)) => digits.replace(',', ""),
        (Some(_), None) if is_unclear && decimals == Decimals::Unknown => {
            return Err(format!(
                "the comma in {} may mark decimals or thousands: write it with a dot, or with neither",
                quoted(text)
            ));
        }
        (Some(_), None) if commas > 1 && is_grouped_by_three => digits.replace(',', ""),
        _ => digits.replace(',', "."),
    };
    plain.parse().map_err(|_| format!("{} is not a number", quoted(text)))
}

#[cfg(test)]
mod tests {
    use super::Decimals::{Comma, Unknown};
    use super::parse_number;

    #[test]
    fn reads_local_spellings_and_refuses_the_ambiguous_one() {
        for text in [
            "1234.5",
            " 1234,5 ",
            "1\u{202f}234,5",
            "1.234,5",
            "1,234.5",
            "1'234.5",
            "1.2345e3",
        ] {
            assert_eq!(parse_number(text, Unknown), Ok(1234.5), "{text}");
        }
        assert_eq!(parse_number("1,234,567", Unknown), Ok(1_234_567.0));
        assert_eq!(parse_number("0,125", Unknown), Ok(0.125));
        assert_eq!(
            ["1,234", "1.234", "1.5", "0.125"].map(|text| parse_number(text, Comma).unwrap()),
            [1.234, 1234.0, 1.5, 0.125]
        );
        assert!(
            ["1,234", "", "1,2,3", "many"]
                .iter()
                .all(|text| parse_number(text, Unknown).is_err())
        );
    }
}
