//! Reading archive files.
#![cfg(feature = "archives")]

mod damage;
mod files;
mod formats;
mod revisits;
mod samples;
