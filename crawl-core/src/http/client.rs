//! One HTTP request, under the address rule, a deadline and a size limit. No redirect is followed here.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Uri, Version};
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use linkweave_pages::{BodyDecoder, BodyEnd, Failure, Outcome, Response, without_credentials};
use percent_encoding::percent_decode_str;
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::address::Guard;
use super::connect::Connector;
use super::cookies::{Cookies, is_within, secret_scope};
use super::explain::{self, Target};
use super::head::MAX_HEADERS;
use super::kept_hosts::{IDLE_TIME, KeptHosts};
use crate::error::Error;
use crate::options::Options;
use crate::settings::Settings;

/// How long to wait for bytes that can hardly change the answer: an error's body, or what follows a compressed stream.
const SPARE_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Request {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// Whether cookies and the user's credentials may go with it.
    pub with_secrets: bool,
    /// Whether the connection need not stay open.
    pub is_last: bool,
}

impl Request {
    pub fn get(url: Url) -> Self {
        let accept = (
            header::ACCEPT,
            HeaderValue::from_static("text/html,application/xhtml+xml;q=0.9,*/*;q=0.8"),
        );
        Self {
            url,
            method: Method::GET,
            headers: HeaderMap::from_iter([accept]),
            body: None,
            with_secrets: true,
            is_last: false,
        }
    }
}

pub(crate) struct Client {
    pool: legacy::Client<Connector, Full<Bytes>>,
    connector: Connector,
    guard: Guard,
    user_agent: HeaderValue,
    pub timeout: Duration,
    pub max_bytes: usize,
    cookies: Mutex<Cookies>,
    /// User and password of start pages, each with the host that they are for.
    credentials: Vec<(String, HeaderValue)>,
    kept_hosts: Mutex<KeptHosts>,
}

impl Client {
    /// The proxy that requests to this address go through.
    pub fn proxy_for(&self, uri: &Uri) -> Option<Uri> {
        self.connector.proxy_for(uri).map(|proxy| proxy.uri().clone())
    }

    pub fn new(options: &Options, settings: &Settings, start_pages: &[Url]) -> Result<Self, Error> {
        let (user_agent, allowed) = Self::check(settings)?;
        let guard = Guard::new(
            options.vouched.iter().chain(&allowed).filter_map(Url::host_str),
            options.lookup.clone(),
        );
        let connector = Connector::new(guard.clone(), !options.ignores_proxies)?;
        let pool = legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIME)
            .http1_title_case_headers(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS)
            .http09_responses(true)
            .build(connector.clone());
        let credentials = options
            .vouched
            .iter()
            .filter_map(|url| Some((secret_scope(url), basic_credentials(url)?)));
        Ok(Self {
            pool,
            connector,
            guard,
            user_agent,
            timeout: Duration::from_secs_f64(settings.timeout),
            max_bytes: settings.max_bytes,
            cookies: Mutex::new(Cookies::read(&options.cookies, start_pages)?),
            credentials: credentials.collect(),
            kept_hosts: Mutex::new(KeptHosts::new(settings.per_host)),
        })
    }

    /// The user agent and the allowed hosts, if they can be read.
    fn check(settings: &Settings) -> Result<(HeaderValue, Vec<Url>), Error> {
        let user_agent = HeaderValue::try_from(settings.user_agent())
            .ok()
            .filter(|agent| !agent.is_empty());
        let user_agent =
            user_agent.ok_or_else(|| Error::BadOption("the user agent must be one line of text".into()))?;
        let allowed_host = |host: &String| {
            let address = host
                .parse::<std::net::Ipv6Addr>()
                .map_or_else(|_| host.clone(), |address| format!("[{address}]"));
            linkweave_lru::parse(&if host.contains("://") {
                address
            } else {
                format!("http://{address}")
            })
            .map_err(|cause| Error::BadOption(format!("cannot read the allowed host {host:?}: {cause}")))
        };
        Ok((
            user_agent,
            settings
                .allow_hosts
                .iter()
                .map(allowed_host)
                .collect::<Result<_, _>>()?,
        ))
    }

    /// `wanted` sees the status and the headers, and says how many bytes of the body to read at most.
    ///
    /// Once the headers have come, there is a response, whatever becomes of its body.
    pub async fn send(&self, request: Request, wanted: impl FnOnce(&Response) -> usize) -> Result<Response, Failure> {
        let url = request.url.clone();
        // An address behind a name is refused when it is looked up.
        if !self.guard.permits(&url) {
            return Err(explain::private_address(&url));
        }
        let outgoing = self.prepare(request)?;
        let target = Target {
            url: &url,
            is_proxied: self.connector.proxy_for(outgoing.uri()).is_some(),
        };
        let mut deadline = Instant::now() + self.timeout;
        let (head, body) = match timeout_at(deadline, self.pool.request(outgoing)).await {
            Ok(Ok(incoming)) => incoming.into_parts(),
            Ok(Err(error)) => return Err(target.failure(&error, error.is_connect())),
            Err(_) => return Err(explain::timeout(self.timeout)),
        };
        lock(&self.cookies).take_from(&url, &head.headers);
        let mut response = Response::from_head(head.status.as_u16(), head.headers);

        let limit = wanted(&response);
        if limit == 0 {
            return Ok(response);
        }
        if !head.status.is_success() {
            deadline = deadline.min(Instant::now() + SPARE_TIME);
        }
        let ends_by_closing =
            body.size_hint().exact().is_none() && !response.headers.contains_key(header::TRANSFER_ENCODING);
        let mut decoder = BodyDecoder::new(&response, limit);
        let end = match timeout_at(deadline, read_body(body, &mut decoder)).await {
            Ok(Ok(())) => BodyEnd::Clean,
            Ok(Err(error)) if ends_by_closing && explain::is_early_end(&error) => {
                BodyEnd::Unconfirmed(target.failure(&error, false))
            }
            Ok(Err(error)) => BodyEnd::Broken(target.failure(&error, false)),
            Err(_) => BodyEnd::Broken(explain::timeout(self.timeout)),
        };
        decoder.finish(end, &mut response);
        if head.version == Version::HTTP_09 && !is_bare_document(&response.body) {
            return Err(target.broke_off("it does not speak HTTP"));
        }
        Ok(response)
    }

    fn prepare(&self, request: Request) -> Result<hyper::Request<Full<Bytes>>, Failure> {
        let Request {
            url,
            method,
            mut headers,
            body,
            with_secrets,
            is_last,
        } = request;
        let url = without_credentials(url);
        let uri: Uri = url[..Position::AfterQuery].parse().map_err(|cause| {
            Failure::new(
                Outcome::Unreachable,
                format!("its address cannot be requested ({cause})"),
            )
        })?;
        headers.insert(header::USER_AGENT, self.user_agent.clone());
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip, deflate, br"));
        if with_secrets {
            if let Some(cookies) = lock(&self.cookies).header(&url) {
                headers.insert(header::COOKIE, cookies);
            }
            if let Some((_, credentials)) = self.credentials.iter().find(|(scope, _)| is_within(&url, scope)) {
                headers.insert(header::AUTHORIZATION, credentials.clone());
            }
        }
        // In a tunnel, the headers go to the site and not to the proxy.
        if url.scheme() == "http"
            && let Some(proxy) = self.connector.proxy_for(&uri)
            && let Some(credentials) = proxy.basic_auth()
        {
            headers.insert(header::PROXY_AUTHORIZATION, credentials.clone());
        }
        if !lock(&self.kept_hosts).keeps(&url[..Position::BeforePath], is_last, Instant::now().into_std()) {
            headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        let mut outgoing = hyper::Request::new(Full::from(body.unwrap_or_default()));
        *outgoing.method_mut() = method;
        *outgoing.uri_mut() = uri;
        *outgoing.headers_mut() = headers;
        Ok(outgoing)
    }
}

async fn read_body(mut body: Incoming, decoder: &mut BodyDecoder) -> hyper::Result<()> {
    let mut ended_at = None;
    while decoder.wants_more() {
        let frame = if decoder.has_ended() {
            // A server that gave too great a length may keep the connection open for ever.
            let deadline = *ended_at.get_or_insert_with(Instant::now) + SPARE_TIME;
            timeout_at(deadline, body.frame()).await.unwrap_or(None)
        } else {
            ended_at = None;
            body.frame().await
        };
        let Some(frame) = frame else { break };
        if let Some(bytes) = frame?.data_ref() {
            decoder.push(bytes);
        }
    }
    Ok(())
}

/// HTTP/0.9 has no status line, so any noise would pass for it. Only a page or a robots.txt does.
fn is_bare_document(body: &[u8]) -> bool {
    let start = body.trim_ascii_start();
    start.starts_with(b"<")
        || start
            .get(..11)
            .is_some_and(|word| word.eq_ignore_ascii_case(b"user-agent:"))
}

/// The `Authorization` for a URL that has a user or a password.
fn basic_credentials(url: &Url) -> Option<HeaderValue> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let pair: Vec<u8> = percent_decode_str(&pair).collect();
    let mut value = HeaderValue::try_from(format!("Basic {}", BASE64.encode(pair))).ok()?;
    value.set_sensitive(true);
    Some(value)
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
