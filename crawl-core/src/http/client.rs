//! One HTTP request, under the address rule, a deadline and a size limit. No redirect is followed here.

use std::error::Error as _;
use std::io;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use hashbrown::HashSet;
use hyper_util::client::proxy::matcher::Matcher;
use linkweave_pages::{Failure, Outcome, Response};
use percent_encoding::percent_decode_str;
use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::address::{Guard, Unresolved};
use super::cookies::{Cookies, is_within, secret_scope};
use crate::error::Error;
use crate::options::Options;
use crate::settings::Settings;

/// Connections stay open to this many hosts; more would run the process out of file descriptors.
const MAX_KEPT_HOSTS: usize = 128;
const ERROR_BODY_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Request {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// Whether cookies and the user's credentials may go with it.
    pub with_secrets: bool,
}

impl Request {
    pub fn get(url: Url) -> Self {
        let accept = (header::ACCEPT, HeaderValue::from_static("text/html,application/xhtml+xml;q=0.9,*/*;q=0.8"));
        Self { url, method: Method::GET, headers: HeaderMap::from_iter([accept]), body: None, with_secrets: true }
    }
}

pub(crate) struct Client {
    direct: reqwest::Client,
    /// Apart from the other, since the proxy itself may well be at a private address.
    proxied: OnceLock<reqwest::Result<reqwest::Client>>,
    proxies: Option<Matcher>,
    guard: Guard,
    user_agent: HeaderValue,
    pub timeout: Duration,
    pub max_bytes: usize,
    cookies: Mutex<Cookies>,
    /// User and password of start pages, each with the host that they are for.
    credentials: Vec<(String, String, Option<String>)>,
    kept_hosts: Mutex<HashSet<String>>,
}

impl Client {
    pub fn new(options: &Options, settings: &Settings, start_pages: &[Url]) -> Result<Self, Error> {
        // Fails only if the program has chosen a provider already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds everywhere in seconds")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (user_agent, allowed) = Self::check(settings)?;
        let guard =
            Guard::new(options.vouched.iter().chain(&allowed).filter_map(Url::host_str), options.lookup.clone());
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let with_user = options.vouched.iter().filter(|url| !url.username().is_empty() || url.password().is_some());
        Ok(Self {
            direct: builder().no_proxy().dns_resolver(guard.clone()).build().map_err(io::Error::other)?,
            proxied: OnceLock::new(),
            proxies: (!options.ignores_proxies).then(Matcher::from_env),
            guard,
            user_agent,
            timeout: Duration::from_secs_f64(settings.timeout),
            max_bytes: settings.max_bytes,
            cookies: Mutex::new(Cookies::read(&options.cookies, start_pages)?),
            credentials: with_user
                .map(|url| (secret_scope(url), decode(url.username()), url.password().map(decode)))
                .collect(),
            kept_hosts: Mutex::default(),
        })
    }

    /// The user agent and the allowed hosts, if they can be read.
    fn check(settings: &Settings) -> Result<(HeaderValue, Vec<Url>), Error> {
        let user_agent = HeaderValue::try_from(settings.user_agent()).ok().filter(|agent| !agent.is_empty());
        let user_agent =
            user_agent.ok_or_else(|| Error::BadOption("the user agent must be one line of text".into()))?;
        let allowed_host = |host: &String| {
            let address =
                host.parse::<std::net::Ipv6Addr>().map_or_else(|_| host.clone(), |address| format!("[{address}]"));
            linkweave_lru::parse(&if host.contains("://") { address } else { format!("http://{address}") })
                .map_err(|cause| Error::BadOption(format!("cannot read the allowed host {host:?}: {cause}")))
        };
        Ok((user_agent, settings.allow_hosts.iter().map(allowed_host).collect::<Result<_, _>>()?))
    }

    /// Fails for an address that is plainly private. One behind a name is refused when it is looked up.
    fn check_address(&self, url: &Url) -> Result<(), Failure> {
        if self.guard.permits(url) { Ok(()) } else { Err(private_address(url)) }
    }

    /// `wanted` sees the status and the headers, and says how many bytes of the body to read at most.
    pub async fn send(&self, request: Request, wanted: impl FnOnce(&Response) -> usize) -> Result<Response, Failure> {
        self.check_address(&request.url)?;
        let url = request.url.clone();
        let proxy = |proxies: &Matcher| proxies.intercept(&url[..Position::BeforePath].parse().ok()?);
        let is_proxied = self.proxies.as_ref().and_then(proxy).is_some();
        let client = match is_proxied {
            true => {
                self.proxied.get_or_init(|| builder().build()).as_ref().map_err(|error| explain(error, &url, true))?
            }
            false => &self.direct,
        };
        let deadline = Instant::now() + self.timeout;
        let late = |_| {
            let message =
                format!("no whole answer in {} s; try later, or raise the timeout", self.timeout.as_secs_f64());
            Failure::new(Outcome::Timeout, message).momentary()
        };
        let failed = |error| explain(&error, &url, is_proxied);
        let mut incoming =
            timeout_at(deadline, self.prepare(client, request).send()).await.map_err(late)?.map_err(failed)?;
        let headers = std::mem::take(incoming.headers_mut());
        lock(&self.cookies).take_from(&url, &headers);
        let mut response = Response::from_head(incoming.status().as_u16(), headers);

        let limit = wanted(&response);
        if incoming.status().is_success() {
            timeout_at(deadline, read_body(&mut incoming, &mut response, limit))
                .await
                .map_err(late)?
                .map_err(failed)?;
            response.finish_decoding(limit)?;
        } else {
            // The status and the headers are the answer, and stand whatever becomes of the body.
            let _ = timeout_at(
                deadline.min(Instant::now() + ERROR_BODY_TIME),
                read_body(&mut incoming, &mut response, limit),
            )
            .await;
        }
        Ok(response)
    }

    fn prepare(&self, client: &reqwest::Client, request: Request) -> reqwest::RequestBuilder {
        let Request { url, method, mut headers, body, with_secrets } = request;
        headers.insert(header::USER_AGENT, self.user_agent.clone());
        headers
            .extend(lock(&self.cookies).header(&url).filter(|_| with_secrets).map(|cookies| (header::COOKIE, cookies)));
        let mut kept_hosts = lock(&self.kept_hosts);
        if kept_hosts.len() < MAX_KEPT_HOSTS {
            kept_hosts.insert(url[..Position::BeforePath].to_owned());
        } else if !kept_hosts.contains(&url[..Position::BeforePath]) {
            headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        let credentials = self.credentials.iter().find(|(scope, ..)| with_secrets && is_within(&url, scope));
        let outgoing =
            body.into_iter().fold(client.request(method, url).headers(headers), reqwest::RequestBuilder::body);
        credentials
            .into_iter()
            .fold(outgoing, |outgoing, (_, user, password)| outgoing.basic_auth(user, password.as_ref()))
    }
}

async fn read_body(incoming: &mut reqwest::Response, response: &mut Response, limit: usize) -> reqwest::Result<()> {
    while limit > 0 && !response.complete && response.body.len() <= limit {
        match incoming.chunk().await? {
            Some(chunk) => response.body.extend_from_slice(&chunk),
            None => response.complete = true,
        }
    }
    response.body.truncate(limit);
    Ok(())
}

fn builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .referer(false)
        .http1_title_case_headers()
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .pool_idle_timeout(Duration::from_secs(15))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn private_address(url: &Url) -> Failure {
    let host = url.host_str().unwrap_or_default();
    Failure::new(
        Outcome::PrivateAddress,
        format!(
            "not requested: {host} is a loopback, private or link-local address; name it in allow_hosts if you mean it"
        ),
    )
}

fn explain(error: &reqwest::Error, url: &Url, is_proxied: bool) -> Failure {
    // An io::Error hides the error that it wraps from `source`.
    let causes = std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => cause.source(),
    });
    let host = url.host_str().unwrap_or_default();
    let mut root = "no reason given".to_owned();
    for cause in causes {
        match (cause.downcast_ref(), cause.downcast_ref::<rustls::Error>()) {
            (Some(Unresolved::Private), _) => return private_address(url),
            (Some(Unresolved::Unknown), _) => {
                return Failure::new(
                    Outcome::Unreachable,
                    format!("the host {host} was not found: it is gone, or misspelt"),
                )
                .momentary();
            }
            (_, Some(fault)) => {
                return Failure::new(
                    Outcome::Tls,
                    format!("the secure connection to {host} cannot be trusted ({fault})"),
                );
            }
            _ => root = cause.to_string(),
        }
    }
    let through = if is_proxied { " through the proxy" } else { "" };
    let message = match error.is_connect() {
        true => format!("cannot connect to {host}{through}: it is down or gone ({root})"),
        false => format!("{host} broke off its answer{through}, or garbled it ({root})"),
    };
    Failure::new(Outcome::Unreachable, message).momentary()
}
