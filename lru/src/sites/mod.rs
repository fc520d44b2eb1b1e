//! All that linkweave knows of particular sites. The facts are in `sites.toml`, which the build script compiles.
//!
//! A `Pattern` describes the form of a URL. A `Rule` leads from a URL of that form to the URL that it stands for. A
//! `Site` holds the patterns and rules of one domain, and `Known` finds the site of a host in the table.

mod known;
mod lead;
mod open;
mod pattern;
mod rule;
mod site;
mod slot;
mod table;
mod target;

pub(crate) use known::{Known, is_short_link, main_host, ruling_site};
pub(crate) use open::{MAX_STEPS, opened};
pub(crate) use pattern::Pattern;
pub(crate) use rule::{Action, Next};
pub(crate) use site::{Site, hashbang_of};
pub(crate) use slot::{SLOT_COUNT, slot_of};
pub use table::{SITES_DIGEST, is_known_site_name};
pub(crate) use table::{any_host, is_tracking, may_name_a_user};
