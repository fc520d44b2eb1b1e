//! `linkweave._native`: converts, calls and wraps. The package around it gives the public names.

mod archives;
mod convert;
mod corpus;
mod crawl;
mod error;
mod join;
mod network;
mod run;
mod urls;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        archives::{Archives, is_archive},
        convert::write_table,
        corpus::{Corpus, Runs},
        crawl::{Crawl, default_settings, resolve},
        join::{Entities, Join},
        network::{Network, NetworkBuilder},
        run::set_threads,
        urls::{map_column, map_value, stems_of_column, stems_of_value},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
