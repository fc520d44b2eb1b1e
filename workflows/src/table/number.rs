//! Numbers as spreadsheets write them.

use crate::job::quoted;

/// How to take a lone sign before three digits.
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
    let groups = || {
        text.trim()
            .split('.')
            .enumerate()
            .all(|(at, group)| if at == 0 { group.len() <= 3 && !matches!(group, "" | "0") } else { group.len() == 3 })
    };
    match decimals {
        Decimals::Comma if !text.contains(',') && groups() => parse_local(&text.replace('.', ""), true),
        _ => text.parse().or_else(|_| parse_local(text, decimals != Decimals::Unknown)),
    }
}

#[cold]
fn parse_local(text: &str, decimal_comma: bool) -> Result<f64, String> {
    let digits: String = text.chars().filter(|&c| !c.is_whitespace() && c != '\'').collect();
    let plain = match (digits.rfind(','), digits.rfind('.')) {
        (Some(comma), Some(dot)) if comma > dot => digits.replace('.', "").replace(',', "."),
        (Some(_), Some(_)) => digits.replace(',', ""),
        (Some(_), None)
            if digits.split(',').skip(1).map(str::len).eq([3]) && !decimal_comma && !digits.starts_with("0,") =>
        {
            return Err(format!(
                "the comma in {} may mark decimals or thousands: write it with a dot, or with neither",
                quoted(text)
            ));
        }
        (Some(_), None)
            if digits.matches(',').count() > 1 && digits.split(',').skip(1).all(|group| group.len() == 3) =>
        {
            digits.replace(',', "")
        }
        _ => digits.replace(',', "."),
    };
    plain.parse().map_err(|_| format!("{} is not a number", quoted(text)))
}

#[cfg(test)]
mod tests {
    use super::Decimals::*;
    use super::parse_number;

    #[test]
    fn reads_local_spellings_and_refuses_the_ambiguous_one() {
        for text in ["1234.5", " 1234,5 ", "1\u{202f}234,5", "1.234,5", "1,234.5", "1'234.5", "1.2345e3"] {
            assert_eq!(parse_number(text, Unknown), Ok(1234.5), "{text}");
        }
        assert_eq!(parse_number("1,234,567", Unknown), Ok(1_234_567.0));
        assert_eq!(parse_number("0,125", Unknown), Ok(0.125));
        assert_eq!(
            ["1,234", "1.234", "1.5", "0.125"].map(|text| parse_number(text, Comma).unwrap()),
            [1.234, 1234.0, 1.5, 0.125]
        );
        assert!(["1,234", "", "1,2,3", "many"].iter().all(|text| parse_number(text, Unknown).is_err()));
    }
}
