//! Gives each URL in a table the entity that it belongs to.
//!
//! ```text
//! cargo run --example join -- URLS ENTITIES [OUTPUT]
//! ```
//!
//! With no output file, the joined table goes to standard output. With no argument at all, the example joins two small
//! tables in `examples/data/`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use linkweave::Job;
use linkweave::join::{Counts, Entities, EntityOptions, How, Join, JoinOptions};
use linkweave::table::{Input, Output};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/data");

    // The library never prints. A job collects its warnings, for the program to show.
    let job = Job::new();
    let outcome = match &arguments[..] {
        [] => join(&data.join("posts.csv"), &data.join("outlets.csv"), None, &job),
        [urls, entities] => join(urls, entities, None, &job),
        [urls, entities, output] => join(urls, entities, Some(output), &job),
        _ => {
            eprintln!("usage: join URLS ENTITIES [OUTPUT]");
            return ExitCode::FAILURE;
        }
    };

    for warning in job.take_warnings() {
        eprintln!("warning: {warning}");
    }
    match outcome {
        Ok(counts) => {
            eprintln!("{counts}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn join(urls: &Path, entities: &Path, output: Option<&Path>, job: &Job) -> linkweave::Result<Counts> {
    // The format of each file, and its column of prefixes or of URLs, are detected.
    let entities = Entities::read(Input::path(entities), &EntityOptions::new(), job)?;

    // A left join keeps the rows that match nothing, and the column `reason` says why they do not.
    let options = JoinOptions::new().how(How::Left).reason(true);
    let join = Join::new(entities, options, job)?;

    // The name of an output file tells its format, as in `joined.csv` or `joined.jsonl.gz`.
    let output = match output {
        Some(path) => Output::file(path)?,
        None => Output::stdout(),
    };
    join.write_to(Input::path(urls), output, job)
}
