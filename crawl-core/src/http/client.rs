//! One HTTP request, under the address rule, a deadline and a size limit. No redirect is followed here.

use std::net::Ipv6Addr;
use std::sync::Mutex;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Uri, Version};
use hyper_util::client::legacy;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use linkweave_pages::{BodyDecoder, BodyEnd, Failure, Outcome, Response, without_credentials};
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::address::AddressGuard;
use super::connect::Connector;
use super::cookies::CookieJar;
use super::credentials::Credentials;
use super::explain::{self, Target};
use super::head::MAX_HEADERS;
use super::kept_hosts::{IDLE_TIME, KeptHosts};
use super::lock;
use crate::error::{Error, OptionError};
use crate::options::Options;
use crate::settings::Settings;

/// How long to wait for bytes that can hardly change the answer: an error's body, or what follows a compressed stream.
const GRACE_TIME: Duration = Duration::from_secs(2);
const ACCEPT: &str = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.8";
const ACCEPT_ENCODING: &str = "gzip, deflate, br";

pub(super) struct HttpRequest {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// Whether cookies and the user's credentials may be sent.
    pub with_secrets: bool,
    /// Whether the connection need not stay open afterwards.
    pub is_last: bool,
}

impl HttpRequest {
    pub fn get(url: Url) -> Self {
        Self {
            url,
            method: Method::GET,
            headers: HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(ACCEPT))]),
            body: None,
            with_secrets: true,
            is_last: false,
        }
    }
}

pub(super) struct Client {
    pub timeout: Duration,
    pub max_bytes: usize,
    pool: legacy::Client<Connector, Full<Bytes>>,
    connector: Connector,
    guard: AddressGuard,
    user_agent: HeaderValue,
    cookies: Mutex<CookieJar>,
    credentials: Credentials,
    kept_hosts: Mutex<KeptHosts>,
}

impl Client {
    pub fn new(options: &Options, settings: &Settings, start_pages: &[Url]) -> Result<Self, Error> {
        let user_agent = match HeaderValue::try_from(settings.user_agent()) {
            Ok(header) if !header.is_empty() => header,
            _ => return Err(OptionError::BadUserAgent.into()),
        };
        let mut allowed = options.vouched.clone();
        for host in &settings.allow_hosts {
            allowed.push(parse_allowed_host(host)?);
        }
        let guard = AddressGuard::new(allowed.iter().filter_map(Url::host_str), options.resolver.clone());

        let proxies = if options.ignores_proxies {
            None
        } else {
            Some(Matcher::from_env())
        };
        let connector = Connector::new(guard.clone(), proxies)?;
        let pool = legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIME)
            .http1_title_case_headers(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS)
            .http09_responses(true)
            .build(connector.clone());

        Ok(Self {
            timeout: Duration::from_secs_f64(settings.timeout),
            max_bytes: settings.max_bytes,
            pool,
            connector,
            guard,
            user_agent,
            cookies: Mutex::new(CookieJar::new(&options.cookies, start_pages)?),
            credentials: Credentials::from_urls(&options.vouched),
            kept_hosts: Mutex::new(KeptHosts::new(settings.per_host)),
        })
    }

    /// The proxy that requests to this address go through.
    pub fn proxy_for(&self, uri: &Uri) -> Option<Uri> {
        self.connector.proxy_for(uri).map(|proxy| proxy.uri().clone())
    }

    /// Makes a request. `bytes_wanted` sees the status and the headers, and says how much of the body to read at most.
    ///
    /// Once the headers have come, there is a response, whatever becomes of its body.
    pub async fn send(
        &self,
        request: HttpRequest,
        bytes_wanted: impl FnOnce(&Response) -> usize,
    ) -> Result<Response, Failure> {
        let url = request.url.clone();
        // This catches literal addresses. A private address behind a name is refused when the name is looked up.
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
            Ok(Err(error)) if error.is_connect() => return Err(target.connect_failure(&error)),
            Ok(Err(error)) => return Err(target.read_failure(&error)),
            Err(_) => return Err(explain::timeout(self.timeout)),
        };
        lock(&self.cookies).store_from(&url, &head.headers);
        let mut response = Response::from_head(head.status.as_u16(), head.headers);

        let limit = bytes_wanted(&response);
        if limit == 0 {
            return Ok(response);
        }
        if !head.status.is_success() {
            deadline = deadline.min(Instant::now() + GRACE_TIME);
        }
        self.read_body(body, limit, deadline, target, &mut response).await;

        if head.version == Version::HTTP_09 && !is_bare_document(&response.body) {
            return Err(target.broke_off("it does not speak HTTP"));
        }
        Ok(response)
    }

    /// Puts up to `limit` decoded bytes into the response, and records there how the body ended.
    async fn read_body(
        &self,
        body: Incoming,
        limit: usize,
        deadline: Instant,
        target: Target<'_>,
        response: &mut Response,
    ) {
        let ends_by_closing =
            body.size_hint().exact().is_none() && !response.headers.contains_key(header::TRANSFER_ENCODING);
        let mut decoder = BodyDecoder::new(response, limit);
        let end = match timeout_at(deadline, feed(body, &mut decoder)).await {
            Ok(Ok(())) => BodyEnd::Clean,
            Ok(Err(error)) if ends_by_closing && explain::is_early_end(&error) => {
                BodyEnd::Unconfirmed(target.read_failure(&error))
            }
            Ok(Err(error)) => BodyEnd::Broken(target.read_failure(&error)),
            Err(_) => BodyEnd::Broken(explain::timeout(self.timeout)),
        };
        decoder.finish(end, response);
    }

    fn prepare(&self, request: HttpRequest) -> Result<hyper::Request<Full<Bytes>>, Failure> {
        let url = without_credentials(request.url);
        let uri: Uri = url[..Position::AfterQuery].parse().map_err(|cause| {
            Failure::new(
                Outcome::Unreachable,
                format!("its address cannot be requested ({cause})"),
            )
        })?;

        let mut headers = request.headers;
        headers.insert(header::USER_AGENT, self.user_agent.clone());
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static(ACCEPT_ENCODING));
        if request.with_secrets {
            self.add_secrets(&url, &mut headers);
        }
        // An https request goes through a tunnel, where the site and not the proxy would see this header.
        if url.scheme() == "http"
            && let Some(proxy) = self.connector.proxy_for(&uri)
            && let Some(credentials) = proxy.basic_auth()
        {
            headers.insert(header::PROXY_AUTHORIZATION, credentials.clone());
        }
        let origin = &url[..Position::BeforePath];
        let stays_open = lock(&self.kept_hosts).try_keep(origin, request.is_last, Instant::now().into_std());
        if !stays_open {
            headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        }

        let mut outgoing = hyper::Request::new(Full::from(request.body.unwrap_or_default()));
        *outgoing.method_mut() = request.method;
        *outgoing.uri_mut() = uri;
        *outgoing.headers_mut() = headers;
        Ok(outgoing)
    }

    fn add_secrets(&self, url: &Url, headers: &mut HeaderMap) {
        if let Some(cookies) = lock(&self.cookies).header(url) {
            headers.insert(header::COOKIE, cookies);
        }
        if let Some(credentials) = self.credentials.header(url) {
            headers.insert(header::AUTHORIZATION, credentials);
        }
    }
}

/// Reads an entry of `allow_hosts`, which may be a name, an address or a URL.
fn parse_allowed_host(host: &str) -> Result<Url, OptionError> {
    let url = if host.contains("://") {
        host.to_owned()
    } else if let Ok(address) = host.parse::<Ipv6Addr>() {
        format!("http://[{address}]")
    } else {
        format!("http://{host}")
    };
    linkweave_lru::parse(&url).map_err(|cause| OptionError::BadAllowedHost {
        host: host.to_owned(),
        reason: cause.to_string(),
    })
}

/// Gives a body to its decoder, until the body ends or the decoder wants no more.
async fn feed(mut body: Incoming, decoder: &mut BodyDecoder) -> hyper::Result<()> {
    let mut stream_ended_at = None;
    while decoder.wants_more() {
        let frame = if decoder.has_ended() {
            // A server that gave too great a length may keep the connection open for ever.
            let deadline = *stream_ended_at.get_or_insert_with(Instant::now) + GRACE_TIME;
            timeout_at(deadline, body.frame()).await.unwrap_or(None)
        } else {
            stream_ended_at = None;
            body.frame().await
        };
        let Some(frame) = frame else { break };
        if let Some(bytes) = frame?.data_ref() {
            decoder.push(bytes);
        }
    }
    Ok(())
}

/// HTTP/0.9 has no status line, so any noise would look like it. Only a page or a robots.txt is accepted.
fn is_bare_document(body: &[u8]) -> bool {
    const ROBOTS_START: &[u8] = b"user-agent:";

    let body = body.trim_ascii_start();
    let is_robots_txt = body
        .get(..ROBOTS_START.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(ROBOTS_START));
    body.starts_with(b"<") || is_robots_txt
}
