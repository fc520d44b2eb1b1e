//! Numbers as spreadsheets write them.

use crate::job::quoted;

/// Reads `1234.5`, `1234,5`, `1 234,5`, `1.234,5` or `1,234.5`. `1,234` could be either of two numbers,
/// and is refused unless the file is of a kind known to use the `decimal_comma`.
#[inline]
pub(crate) fn parse_number(text: &str, decimal_comma: bool) -> Result<f64, String> {
    text.parse().or_else(|_| parse_local(text, decimal_comma))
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
    use super::parse_number;

    #[test]
    fn reads_local_spellings_and_refuses_the_ambiguous_one() {
        for text in ["1234.5", " 1234,5 ", "1\u{202f}234,5", "1.234,5", "1,234.5", "1'234.5", "1.2345e3"] {
            assert_eq!(parse_number(text, false), Ok(1234.5), "{text}");
        }
        assert_eq!(parse_number("1,234,567", false), Ok(1_234_567.0));
        assert_eq!(parse_number("0,125", false), Ok(0.125));
        assert_eq!(parse_number("1,234", true), Ok(1.234));
        assert!(["1,234", "", "1,2,3", "many"].iter().all(|text| parse_number(text, false).is_err()));
    }
}
