//! A pass over the records of a block.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType};

use super::surrogates;
use crate::error::Fault;
use crate::table::blocks::Block;
use crate::{Error, InputFault, Result};

pub(super) const MAX_DEPTH: usize = 100;

/// What a pass does with each record.
pub(super) trait Visitor {
    /// Reads one record, which is the only value of `parser`. `line` is its text.
    fn record(&mut self, parser: &mut Jiter<'_>, line: &[u8], number: u64) -> Result<(), JiterError>;

    /// The block will be read again from its start.
    fn restart(&mut self);
}

/// Shows `visitor` each record of a block. `error_at` makes the error for a line.
pub(super) fn visit(block: &Block, visitor: &mut impl Visitor, error_at: impl Fn(u64, Fault) -> Error) -> Result<()> {
    let Err((number, error)) = visit_lines(block.bytes(), block.first_line(), visitor) else {
        return Ok(());
    };
    let Ok(text) = str::from_utf8(block.bytes()) else {
        return Err(error_at(number, fault_of(&error)));
    };

    // A post that was cut short often ends in half an emoji, which the parser refuses.
    // The block is mended and read again.
    visitor.restart();
    let mended = surrogates::without_lone_surrogates(text);
    visit_lines(mended.as_bytes(), block.first_line(), visitor)
        .map_err(|(number, error)| error_at(number, fault_of(&error)))
}

/// An error comes with the number of its line.
fn visit_lines(text: &[u8], first_line: u64, visitor: &mut impl Visitor) -> Result<(), (u64, JiterError)> {
    let mut start = 0;
    // The parser's buffer for strings that have escapes.
    let mut tape = Vec::new();
    for (end, number) in memchr::memchr_iter(b'\n', text).zip(first_line..) {
        let line = text[start..end].trim_ascii();
        start = end + 1;
        // Files that were joined end to end keep their byte order marks.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if line.is_empty() {
            continue;
        }
        let mut parser = Jiter::with_tape(line, tape).with_allow_inf_nan();
        let outcome = visitor.record(&mut parser, line, number).and_then(|()| parser.finish());
        outcome.map_err(|error| (number, error))?;
        tape = parser.into_tape();
    }
    Ok(())
}

fn fault_of(error: &JiterError) -> Fault {
    use JsonErrorType::{EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue};

    match &error.error_type {
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
        ) => Fault::new(InputFault::Damaged, "the record stops before its end: it is truncated"),
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            let cause = format!("the record is nested past the limit of {MAX_DEPTH} levels");
            Fault::new(InputFault::LimitExceeded, cause)
        }
        other => {
            let cause = format!(
                "cannot read the JSON: {other}, at byte {} of the record",
                error.index + 1
            );
            Fault::new(InputFault::BadJson, cause)
        }
    }
}

/// An error at the parser's current position.
pub(super) fn failure(cause: JsonErrorType, parser: &Jiter<'_>) -> JiterError {
    JiterError {
        error_type: JiterErrorType::JsonError(cause),
        index: parser.current_index(),
    }
}

/// The depth of the values inside one at `depth`.
#[inline]
pub(super) fn deeper(depth: usize, parser: &Jiter<'_>) -> Result<usize, JiterError> {
    if depth < MAX_DEPTH {
        Ok(depth + 1)
    } else {
        Err(failure(JsonErrorType::RecursionLimitExceeded, parser))
    }
}
