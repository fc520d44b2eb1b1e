//! The syntax of URLs. Nothing here knows about any particular site.

pub(crate) mod ascii;
pub(crate) mod clean_tail;
pub(crate) mod labels;
pub(crate) mod names;
pub(crate) mod parse;
pub(crate) mod parts;
pub(crate) mod query;
pub(crate) mod scan;
pub(crate) mod session;
pub(crate) mod simd;
