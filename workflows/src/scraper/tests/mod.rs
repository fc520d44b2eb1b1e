//! Whole scrapes and fills on a simulated web, with no socket and no sleep.

mod copies;
mod corrections;
mod keeping;
mod resuming;
mod study;
mod url_lists;
mod web;
