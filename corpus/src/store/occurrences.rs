//! The SQL function `occurrences(index_words)`, which tells how often a row has the phrase that it matched.
//!
//! FTS5 gives those counts only to a function written against its C interface. Its own `bm25` ranks among all captures,
//! hidden ones too, and takes several times as long over a common word.

#![expect(unsafe_code, reason = "FTS5 has only a C interface for such a function")]

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use rusqlite::{Connection, ffi};

use super::error::SqlResult;
use crate::error::Error;

/// How often one capture has a phrase, in each column of the index. A count stops at 65,535.
#[derive(Debug, Clone, Copy, Default)]
pub struct Occurrences {
    pub title: u32,
    pub main: u32,
    pub aside: u32,
    /// How often the phrase is the ending of a word in the text.
    pub endings: u32,
}

impl Occurrences {
    /// Makes the SQL function's result, which has 16 bits for each column. The first column is in the lowest bits.
    fn pack(counts: [u16; 4]) -> i64 {
        let mut packed = 0;
        for count in counts.into_iter().rev() {
            packed = packed << 16 | i64::from(count);
        }
        packed
    }

    /// Reads the SQL function's result.
    pub(super) fn unpack(packed: i64) -> Self {
        let [title, main, aside, endings] = [0, 16, 32, 48].map(|shift| u32::from((packed >> shift) as u16));
        Self {
            title,
            main,
            aside,
            endings,
        }
    }
}

pub(super) fn register(connection: &Connection) -> SqlResult<()> {
    let mut api: *mut ffi::fts5_api = null_mut();
    connection.query_row(
        "SELECT fts5(?)",
        [((&raw mut api).cast::<std::ffi::c_void>(), c"fts5_api_ptr")],
        |_| Ok(()),
    )?;
    // SAFETY: `fts5()` has left null in `api`, or a pointer that is valid for as long as the connection. SQLite copies
    // the name, and the function takes no data of ours.
    let code = unsafe {
        let create = api.as_ref().and_then(|api| api.xCreateFunction);
        create.map(|create| create(api, c"occurrences".as_ptr(), null_mut(), Some(count), None))
    };
    match code {
        Some(ffi::SQLITE_OK) => Ok(()),
        _ => Err(Error::NoFullTextSearch.into()),
    }
}

unsafe extern "C" fn count(
    api: *const ffi::Fts5ExtensionApi,
    row: *mut ffi::Fts5Context,
    result: *mut ffi::sqlite3_context,
    _: c_int,
    _: *mut *mut ffi::sqlite3_value,
) {
    let mut counts = [0_u16; 4];
    let mut places = ffi::Fts5PhraseIter { a: null(), b: null() };
    let mut column = -1;
    let mut offset = 0;
    // SAFETY: SQLite keeps the three pointers valid during this call. `places` is advanced only after `first` has set it
    // up, and only until a negative column shows its end. A query with no phrase 0 gives an error code.
    unsafe {
        let (Some(first), Some(next)) = ((*api).xPhraseFirst, (*api).xPhraseNext) else {
            return;
        };
        let code = first(row, 0, &raw mut places, &raw mut column, &raw mut offset);
        if code != ffi::SQLITE_OK {
            return ffi::sqlite3_result_error_code(result, code);
        }
        while column >= 0 {
            if let Some(count) = counts.get_mut(column as usize) {
                *count = count.saturating_add(1);
            }
            next(row, &raw mut places, &raw mut column, &raw mut offset);
        }
        ffi::sqlite3_result_int64(result, Occurrences::pack(counts));
    }
}
