//! A corpus as a program uses it. No test opens a socket: crawls take their answers from a function.

mod changes;
mod crawls;
mod dates;
mod edits;
mod file;
mod history;
mod migration;
mod model;
mod reading;
mod sites;
mod study;
mod warc;
mod words;
