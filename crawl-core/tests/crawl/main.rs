//! `Crawl` on a simulated clock, with no socket and no sleep.
#![cfg(feature = "crawl")]

mod order;
mod redirects;
mod retries;
mod robots;
mod simulation;
mod tasks;
mod web;
