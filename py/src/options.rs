//! The crawler's options, from Python's values.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use linkweave::crawl_core::{self, Forecast, OptionRange, Options};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::defaults::default_settings;
use crate::error::{exception, refusal};

/// The options that a call gave. The others are not set.
#[pyclass(frozen, from_py_object, module = "linkweave._native")]
#[derive(Clone)]
pub struct Request(Options);

#[derive(FromPyObject)]
enum Cookies {
    File(PathBuf),
    Pairs(Vec<(String, String)>),
}

#[pymethods]
impl Request {
    #[new]
    fn new(values: &Bound<'_, PyDict>, cookies: Option<Cookies>, warc: Option<PathBuf>) -> PyResult<Self> {
        let mut options = match cookies {
            None => Options::new(),
            Some(Cookies::File(path)) => Options::new().cookies_file(path),
            Some(Cookies::Pairs(pairs)) => Options::new().cookies(pairs),
        };
        if let Some(path) = warc {
            options = options.warc(path);
        }
        for (name, value) in values {
            options = set_option(options, &name.to_string(), &value)?;
        }
        Ok(Self(options))
    }

    /// Fails for a value that is out of range.
    fn check(&self) -> PyResult<()> {
        self.0.check().map_err(bad_option)
    }

    /// For a web archive, how long its pages take, in words.
    fn pace(&self) -> Option<String> {
        let settings = self.0.settings().ok()?;
        Some(Forecast::new(&settings)?.pace()?.to_string())
    }
}

impl Request {
    /// Fails for a value that is out of range.
    pub fn convert(self) -> PyResult<Options> {
        self.check()?;
        Ok(self.0)
    }
}

fn set_option(options: Options, name: &str, value: &Bound<'_, PyAny>) -> PyResult<Options> {
    Ok(match name {
        "depth" => options.depth(number(value, OptionRange::DEPTH)?),
        "delay" => options.delay(seconds(value, OptionRange::DELAY)?),
        "per_host" => options.per_host(number(value, OptionRange::PER_HOST)?),
        "concurrency" => options.concurrency(number(value, OptionRange::CONCURRENCY)?),
        "max_pages" => options.max_pages(number(value, OptionRange::MAX_PAGES)?),
        "max_total" => options.max_total(number(value, OptionRange::MAX_TOTAL)?),
        "retries" => options.retries(number(value, OptionRange::RETRIES)?),
        "timeout" => options.timeout(seconds(value, OptionRange::TIMEOUT)?),
        "max_bytes" => options.max_bytes(max_bytes(value)?),
        "robots" => options.robots(typed(name, value, "True or False")?),
        "user_agent" => options.user_agent(typed::<Option<String>>(name, value, "a text")?.as_deref()),
        "allow_hosts" => options.allow_hosts(typed::<Vec<String>>(name, value, "a host or a list of hosts")?),
        "browser" => {
            let rendering: String = typed(name, value, r#""never", "auto" or "always""#)?;
            options.browser(rendering.parse().map_err(bad_option)?)
        }
        "archive" | "at" | "window" | "chromium" if value.is_none() => options,
        "archive" => {
            let archive: String = typed(name, value, r#""wayback", "arquivo", "commoncrawl" or a server's URL"#)?;
            options.archive(archive.parse().map_err(bad_option)?)
        }
        "at" => options.at(UNIX_EPOCH + Duration::from_millis(typed(name, value, "a date")?)),
        "window" => options.window(number(value, OptionRange::WINDOW)?),
        "chromium" => options.chromium(typed::<PathBuf>(name, value, "the path of a program")?),
        _ => {
            let names: Vec<String> = default_settings(value.py())?.keys().extract()?;
            let names = names.join(", ");
            let message =
                format!("there is no option '{name}'; the crawler's are {names}, and help() shows the call's own");
            return Err(PyTypeError::new_err(message));
        }
    })
}

fn number<'py, T: FromPyObjectOwned<'py>>(value: &Bound<'py, PyAny>, range: OptionRange) -> PyResult<T> {
    value
        .extract()
        .map_err(|_| bad_option(range.error_for(format!("{value:?}"))))
}

pub fn max_bytes(value: &Bound<'_, PyAny>) -> PyResult<usize> {
    let bytes: usize = number(value, OptionRange::MAX_BYTES)?;
    OptionRange::MAX_BYTES.check(bytes as f64).map_err(bad_option)?;
    Ok(bytes)
}

fn seconds(value: &Bound<'_, PyAny>, range: OptionRange) -> PyResult<Duration> {
    Duration::try_from_secs_f64(number(value, range)?).map_err(|_| bad_option(range.error_for(format!("{value:?}"))))
}

/// A value of the type that an option has, which `wanted` puts into words.
fn typed<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>, wanted: &str) -> PyResult<T> {
    value
        .extract()
        .map_err(|_| refusal(&format!("{name} must be {wanted}, not {value:?}")))
}

fn bad_option(error: impl Into<crawl_core::Error>) -> PyErr {
    exception(error.into().into())
}
