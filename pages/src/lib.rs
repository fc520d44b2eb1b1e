#![doc = include_str!("../README.md")]

mod archive_name;
#[cfg(feature = "archives")]
mod archives;
mod body;
mod capture;
mod content_type;
mod copies;
mod decode;
mod document;
mod elements;
mod error;
mod failure;
#[cfg(feature = "passages")]
mod language;
mod links;
mod markup;
mod outcome;
mod outline;
mod place;
mod reading;
mod refresh;
mod response;
mod route;
mod saved;
mod stand_in;
mod strings;
mod text;
mod urls;
mod wall;
#[cfg(feature = "warc")]
mod warc;
mod zone;

pub use archive_name::is_archive_name;
#[cfg(feature = "archives")]
pub use archives::{ArchiveFiles, ArchiveWarning, Damage, DamageCause, Faults, LeftOut, Report};
pub use body::{BodyDecoder, BodyEnd};
pub use capture::{Capture, Content, Source, Summary, is_in_the_future, milliseconds};
pub use copies::{Arrival, Candidate, counting_copy, is_refusal};
pub use document::Document;
pub use error::{Error, FileFault};
pub use failure::{Cause, Failure, Persistence};
pub use http::HeaderMap;
#[cfg(feature = "passages")]
pub use language::{
    Difference, Excerpt, Language, Passage, Phrase, Query, Terms, plain_words, sentences, word_endings,
};
pub use links::Link;
pub use linkweave_lru::Error as UrlError;
pub use outcome::Outcome;
pub use place::Place;
pub use reading::{http_failure, redirect_target};
pub use response::Response;
pub use route::{MAX_REDIRECTS, Route, Step};
pub use saved::read_saved_page;
#[cfg(feature = "readability")]
pub use text::texts_as_marked;
pub use text::{main_text, visible_text};
pub use url::Url;
pub use urls::{names_a_file, page_address, web_url, without_credentials};
pub use wall::{MANY_WALLS, Redirect, asks_for_a_login};
#[cfg(feature = "warc")]
pub use warc::{Record, RecordError, Warc, WarcFile, format_timestamp, parse_timestamp};
pub use zone::Zone;
pub use {http, url};
