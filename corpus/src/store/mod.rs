//! The corpus's file. All the SQL is here, and none of the rules.

pub mod captures;
mod compression;
pub mod crawl_lock;
pub mod database;
mod db;
pub mod entities;
mod error;
mod file;
mod file_lock;
pub mod history;
pub mod imported;
pub mod index;
pub mod jobs;
pub mod migration;
mod occurrences;
pub mod pages;
pub mod patch;
pub mod state;
pub mod texts;
pub mod unsaved;
pub mod waiting;
pub mod words;

pub use db::Db;
pub use file::PATIENCE;
