//! `linkweave._native`: converts, calls and wraps. The package around it gives the public names.

#![expect(
    missing_debug_implementations,
    unnameable_types,
    reason = "only Python uses this crate's types"
)]

mod archives;
mod common_crawl;
mod convert;
mod corpus;
mod crawl;
mod defaults;
mod error;
mod join;
mod links;
mod measures;
mod memory;
mod network;
mod options;
mod pictures;
mod run;
mod scraper;
mod stream;
mod threads;
mod urls;
mod warc;
mod wording;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        archives::{Archives, archive_batches, is_archive},
        common_crawl::common_crawl_graph,
        convert::{
            check_not_among, check_output, is_delimited, is_table_name, printable, read_table, text_column,
            unused_name, write_batches, write_table, write_text,
        },
        corpus::{Changes, Corpus, Runs},
        crawl::{Crawl, resolve},
        defaults::{default_settings, other_defaults},
        join::{Counts, Entities, Join, Plan},
        links::{link_batches, link_columns, link_weights, parse_weight, undirected_rows},
        measures::{
            assortativity, betweenness, consensus, cores, explain, harmonic, hits, modularity_p_value, shortest_path,
        },
        network::{Network, NetworkBuilder},
        options::Request,
        pictures::{coloring, picture, value_colors},
        scraper::{extract, fill, refine, refine_as_scraped, scrape, scraped_graph, survey},
        stream::Stream,
        threads::set_threads,
        urls::{
            find_urls_in_column, find_urls_in_value, has_known_suffix, map_column, map_value, stems_of_column,
            stems_of_value,
        },
        warc::{WarcFiles, is_archive_name, warc_link_batches},
    };

    #[pymodule_export]
    const MAX_WEIGHT: f64 = linkweave::linkgraph::MAX_WEIGHT;

    #[pymodule_export]
    const PALETTE: [&str; 9] = linkweave::network::PALETTE;

    #[pymodule_export]
    const STATUS_COLORS: [(&str, &str); 4] = linkweave::network::STATUS_COLORS;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
