//! Floats, dates and times as text. The text is what `Display` and Arrow's casts give, but it takes much less time.

use arrow_array::cast::AsArray;
use arrow_array::{Array, Int64Array};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};
use chrono::{Datelike, NaiveDate};

/// From this size on, `zmij` may write a positive exponent.
const MAX_QUICK_FLOAT: f64 = 1e15;

/// Appends the fewest digits that read back as the number, with no exponent and no `.0`. NaN is left out.
#[inline]
pub(super) fn push_float(out: &mut Vec<u8>, number: f64) {
    if number.is_nan() {
        return;
    }
    let start = out.len();
    if number.abs() < MAX_QUICK_FLOAT {
        let mut buffer = zmij::Buffer::new();
        push_without_exponent(out, buffer.format_finite(number).as_bytes());
        // A number whose exact spelling has just one more decimal is halfway between two short ones. There, `zmij`
        // takes the even one and `Display` the greater.
        let is_halfway = out[start..].iter().nth_back(exact_decimals(number).wrapping_sub(1)) == Some(&b'.');
        if !is_halfway {
            return;
        }
    }
    out.truncate(start);
    out.extend_from_slice(number.to_string().as_bytes());
}

/// Appends a number such as `12.0`, `-0.5` or `1.5e-7` in plain decimals, with no `.0`.
#[inline]
fn push_without_exponent(out: &mut Vec<u8>, text: &[u8]) {
    let digit = |byte: u8| usize::from(byte - b'0');
    let (mantissa, exponent) = match *text {
        [ref whole @ .., b'.', b'0'] => return out.extend_from_slice(whole),
        [ref mantissa @ .., b'e', b'-', units] => (mantissa, digit(units)),
        [ref mantissa @ .., b'e', b'-', tens, units] => (mantissa, 10 * digit(tens) + digit(units)),
        [ref mantissa @ .., b'e', b'-', hundreds, tens, units] => {
            (mantissa, 100 * digit(hundreds) + 10 * digit(tens) + digit(units))
        }
        _ => return out.extend_from_slice(text),
    };
    let digits = mantissa.strip_prefix(b"-").unwrap_or(mantissa);
    if digits.len() < mantissa.len() {
        out.push(b'-');
    }
    out.extend_from_slice(b"0.");
    out.resize(out.len() + exponent - 1, b'0');
    out.push(digits[0]);
    out.extend_from_slice(digits.get(2..).unwrap_or_default());
}

/// How many decimals spell a normal float exactly, which is as many as it has bits after the point.
fn exact_decimals(number: f64) -> usize {
    const FRACTION_BITS: usize = 52;
    const EXPONENT_BIAS: usize = 1023;

    let bits = number.abs().to_bits();
    let exponent = (bits >> FRACTION_BITS) as usize;
    let lowest_bit = (bits | 1 << FRACTION_BITS).trailing_zeros() as usize;
    (EXPONENT_BIAS + FRACTION_BITS).saturating_sub(exponent + lowest_bit)
}

const SECONDS_PER_DAY: i64 = 86_400;
/// The days from 1970 whose years have four digits and no sign.
const PLAIN_DAYS: std::ops::RangeInclusive<i64> = -719_528..=2_932_896;

/// A column of dates, or of times in UTC or in no zone.
pub(super) struct Times {
    ticks: Int64Array,
    /// `None` for dates, whose ticks are days.
    ticks_per_second: Option<i64>,
    is_utc: bool,
}

impl Times {
    /// Returns `None` for any other column, and for one with a year outside 0 to 9999.
    pub fn of(array: &dyn Array) -> Option<Self> {
        let (ticks_per_second, zone) = match array.data_type() {
            DataType::Date32 => (None, None),
            DataType::Timestamp(TimeUnit::Second, zone) => (Some(1), zone.as_deref()),
            DataType::Timestamp(TimeUnit::Millisecond, zone) => (Some(1_000), zone.as_deref()),
            DataType::Timestamp(TimeUnit::Microsecond, zone) => (Some(1_000_000), zone.as_deref()),
            DataType::Timestamp(TimeUnit::Nanosecond, zone) => (Some(1_000_000_000), zone.as_deref()),
            _ => return None,
        };
        if !matches!(zone, None | Some("UTC" | "+00:00")) {
            return None;
        }
        let ticks: Int64Array = cast(array, &DataType::Int64).ok()?.as_primitive().clone();
        let ticks_per_day = ticks_per_second.map_or(1, |ticks| ticks * SECONDS_PER_DAY);
        let first = PLAIN_DAYS.start().saturating_mul(ticks_per_day);
        let last = PLAIN_DAYS.end().saturating_mul(ticks_per_day);
        let is_plain = ticks.iter().flatten().all(|tick| (first..=last).contains(&tick));
        is_plain.then_some(Self {
            ticks,
            ticks_per_second,
            is_utc: zone.is_some(),
        })
    }

    /// Appends a row's value in ISO 8601, or nothing for a null.
    #[inline]
    pub fn push(&self, out: &mut Vec<u8>, row: usize) {
        if self.ticks.is_null(row) {
            return;
        }
        let ticks = self.ticks.value(row);
        let Some(ticks_per_second) = self.ticks_per_second else {
            return push_date(out, ticks);
        };
        let seconds = ticks.div_euclid(ticks_per_second);
        push_date(out, seconds.div_euclid(SECONDS_PER_DAY));
        let second = seconds.rem_euclid(SECONDS_PER_DAY) as u32;
        push_digits::<2>(out, b"T", second / 3600);
        push_digits::<2>(out, b":", second / 60 % 60);
        push_digits::<2>(out, b":", second % 60);

        // A fraction of a second has 3, 6 or 9 digits.
        match (ticks.rem_euclid(ticks_per_second) * (1_000_000_000 / ticks_per_second)) as u32 {
            0 => {}
            nanoseconds if nanoseconds % 1_000_000 == 0 => push_digits::<3>(out, b".", nanoseconds / 1_000_000),
            nanoseconds if nanoseconds % 1_000 == 0 => push_digits::<6>(out, b".", nanoseconds / 1_000),
            nanoseconds => push_digits::<9>(out, b".", nanoseconds),
        }
        if self.is_utc {
            out.push(b'Z');
        }
    }
}

#[inline]
fn push_date(out: &mut Vec<u8>, days: i64) {
    let date = NaiveDate::from_epoch_days(days as i32).unwrap_or_default();
    push_digits::<4>(out, b"", date.year() as u32);
    push_digits::<2>(out, b"-", date.month());
    push_digits::<2>(out, b"-", date.day());
}

/// Appends a separator, and then a number with zeros before it.
#[inline(always)]
fn push_digits<const WIDTH: usize>(out: &mut Vec<u8>, separator: &[u8], mut number: u32) {
    let mut digits = [0; WIDTH];
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
    }
    out.extend_from_slice(separator);
    out.extend_from_slice(&digits);
}

#[cfg(test)]
mod tests {
    use super::super::as_text;
    use super::*;

    #[test]
    fn floats_are_spelt_as_display_spells_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut numbers = vec![
            0.0,
            f64::INFINITY,
            f64::MAX,
            f64::MIN_POSITIVE,
            5e-324,
            1e15,
            999_999_999_999_999.9,
        ];
        numbers.extend((-1074..1024).map(|power| 2f64.powi(power)));
        numbers.extend((-30..30).map(|power| 10f64.powi(power)));
        for _ in 0..20_000 {
            // Floats with few bits are the ones that fall halfway.
            let short = rng.u64(..) >> rng.u32(11..64);
            numbers.push(short as f64 * 2f64.powi(rng.i32(-70..0)));
            numbers.extend([f64::from_bits(rng.u64(..)), rng.f32().into(), rng.f64() * 1e-7]);
        }
        for number in numbers
            .into_iter()
            .filter(|number| !number.is_nan())
            .flat_map(|number| [number, -number])
        {
            let mut out = b"x".to_vec();
            push_float(&mut out, number);
            assert_eq!(String::from_utf8(out).unwrap(), format!("x{number}"));
        }
    }

    #[test]
    fn times_are_spelt_as_arrow_spells_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut types = vec![(DataType::Date32, 719_528)];
        for zone in [None, Some("UTC".into())] {
            types.push((DataType::Timestamp(TimeUnit::Second, zone.clone()), 6 * 10i64.pow(10)));
            types.push((
                DataType::Timestamp(TimeUnit::Millisecond, zone.clone()),
                6 * 10i64.pow(13),
            ));
            types.push((
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone()),
                6 * 10i64.pow(16),
            ));
            types.push((DataType::Timestamp(TimeUnit::Nanosecond, zone), i64::MAX));
        }
        for (data_type, most) in types {
            let mut ticks = vec![None, Some(-most), Some(most), Some(-1)];
            for round in [1, 1_000, 1_000_000, 1_000_000_000].repeat(200) {
                ticks.push(Some(rng.i64(-most..most) / round * round));
            }
            let array = cast(&Int64Array::from(ticks), &data_type).unwrap();
            let times = Times::of(&array).unwrap();
            for (row, expected) in as_text(&array).unwrap().iter().enumerate() {
                let mut out = Vec::new();
                times.push(&mut out, row);
                assert_eq!(String::from_utf8(out).unwrap(), expected);
            }
        }
        for days in [-719_529, 2_932_897] {
            assert!(Times::of(&arrow_array::Date32Array::from(vec![days])).is_none());
        }
    }
}
