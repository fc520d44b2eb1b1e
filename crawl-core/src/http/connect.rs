//! Opening a connection: directly or through a proxy, with TLS or without.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use hyper::Uri;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use rustls::ClientConfig;
use tower_service::Service;

use super::address::AddressGuard;
use super::stream::Stream;
use super::tls;

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub(super) struct Connector {
    direct: HttpsConnector<HttpConnector<AddressGuard>>,
    /// This connector has no guard, since the user's own proxy may well be at a private address.
    to_proxy: HttpsConnector<HttpConnector>,
    proxies: Option<Arc<Matcher>>,
    tls: Arc<ClientConfig>,
}

impl Connector {
    pub fn new(guard: AddressGuard, proxies: Option<Matcher>) -> io::Result<Self> {
        let tls = Arc::new(tls::config().map_err(io::Error::other)?);
        Ok(Self {
            direct: with_tls(HttpConnector::new_with_resolver(guard), &tls),
            to_proxy: with_tls(HttpConnector::new(), &tls),
            proxies: proxies.map(Arc::new),
            tls,
        })
    }

    pub fn proxy_for(&self, uri: &Uri) -> Option<Intercept> {
        self.proxies.as_ref()?.intercept(uri)
    }

    async fn connect(mut self, uri: Uri) -> Result<Stream, BoxedError> {
        let Some(proxy) = self.proxy_for(&uri) else {
            return Ok(Stream::to_site(self.direct.call(uri).await?));
        };
        if uri.scheme_str() == Some("http") {
            return Ok(Stream::to_proxy(self.to_proxy.call(proxy.uri().clone()).await?));
        }

        let mut tunnel = Tunnel::new(proxy.uri().clone(), self.to_proxy);
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let mut secure_tunnel = HttpsConnector::from((tunnel, self.tls));
        Ok(Stream::to_site(secure_tunnel.call(uri).await?))
    }
}

fn with_tls<R>(mut tcp: HttpConnector<R>, tls: &Arc<ClientConfig>) -> HttpsConnector<HttpConnector<R>> {
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    HttpsConnector::from((tcp, tls.clone()))
}

impl Service<Uri> for Connector {
    type Response = Stream;
    type Error = BoxedError;
    type Future = Pin<Box<dyn Future<Output = Result<Stream, BoxedError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxedError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        Box::pin(self.clone().connect(uri))
    }
}
