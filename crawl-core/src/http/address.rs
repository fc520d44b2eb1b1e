//! The rule that keeps a crawl out of the network it runs in.

use std::fmt;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use hashbrown::HashSet;
use hyper_util::client::legacy::connect::dns::Name;
use tower_service::Service;
use url::{Host, Url};

/// Turns a host's name into addresses, in place of the system. See [`Options::resolver`](crate::Options::resolver).
pub trait Resolver: fmt::Debug + Send + Sync {
    /// The addresses of a name. This may block.
    ///
    /// # Errors
    ///
    /// Any error means that the name is unknown. Its pages are then recorded as unreachable.
    fn addresses(&self, name: &str) -> io::Result<Vec<IpAddr>>;
}

#[derive(Debug)]
struct SystemResolver;

impl Resolver for SystemResolver {
    fn addresses(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect())
    }
}

/// Why a name gave no address to connect to.
#[derive(Debug, thiserror::Error)]
pub(super) enum ResolveError {
    #[error("the name is that of a private address")]
    Private,
    #[error("the name is unknown")]
    Unknown,
}

/// Refuses private addresses, except for the hosts that are allowed.
///
/// The guard is the HTTP client's resolver, so it checks the very addresses that are connected to. A name cannot change
/// its answer between the check and the connection.
#[derive(Debug, Clone)]
pub(super) struct AddressGuard {
    allowed: Arc<HashSet<String>>,
    resolver: Arc<dyn Resolver>,
}

impl AddressGuard {
    pub fn new<'a>(allowed: impl Iterator<Item = &'a str>, resolver: Option<Arc<dyn Resolver>>) -> Self {
        Self {
            allowed: Arc::new(allowed.map(|host| host.trim_end_matches('.').to_owned()).collect()),
            resolver: resolver.unwrap_or_else(|| Arc::new(SystemResolver)),
        }
    }

    /// Checks a URL as far as is possible with no lookup. Behind a proxy, this is the only check.
    pub fn permits(&self, url: &Url) -> bool {
        if self.is_allowed(url.host_str().unwrap_or_default()) {
            return true;
        }
        match url.host() {
            Some(Host::Domain(name)) => !is_localhost(name),
            Some(Host::Ipv4(address)) => is_public_v4(address),
            Some(Host::Ipv6(address)) => is_public_v6(address),
            None => false,
        }
    }

    fn is_allowed(&self, host: &str) -> bool {
        self.allowed.contains(host.trim_end_matches('.'))
    }

    fn addresses(&self, name: &str) -> Result<Vec<IpAddr>, ResolveError> {
        let mut addresses = self.resolver.addresses(name).unwrap_or_default();
        if addresses.is_empty() {
            return Err(ResolveError::Unknown);
        }
        if !self.is_allowed(name) {
            addresses.retain(|&address| is_public(address));
        }
        if addresses.is_empty() {
            return Err(ResolveError::Private);
        }
        Ok(addresses)
    }
}

impl Service<Name> for AddressGuard {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = Box<dyn std::error::Error + Send + Sync>;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Self::Error>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let guard = self.clone();
        Box::pin(async move {
            let addresses = tokio::task::spawn_blocking(move || guard.addresses(name.as_str())).await??;
            // hyper sets the port.
            let sockets: Vec<_> = addresses
                .into_iter()
                .map(|address| SocketAddr::new(address, 0))
                .collect();
            Ok(sockets.into_iter())
        })
    }
}

fn is_localhost(name: &str) -> bool {
    let name = name.trim_end_matches('.');
    name == "localhost" || name.ends_with(".localhost")
}

/// It is false for the ranges in IANA's special-purpose registries that do not lead to the open internet.
fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    match address.octets() {
        // "This network", and loopback.
        [0 | 127, ..] => false,
        // Private networks.
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] => false,
        // Carrier-grade NAT, and link-local addresses.
        [100, 64..=127, ..] | [169, 254, ..] => false,
        // Protocol assignments, and benchmarking.
        [192, 0, 0, _] | [198, 18 | 19, ..] => false,
        // Multicast, reserved and broadcast addresses.
        [224..=255, ..] => false,
        _ => true,
    }
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses carry an IPv4 address.
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        // Global unicast is 2000::/3.
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_addresses_are_judged_however_they_are_spelt() {
        let guard = AddressGuard::new(["192.168.0.7"].into_iter(), None);
        let permits = |host: &str| guard.permits(&Url::parse(&format!("http://{host}/")).unwrap());
        let private = "localhost LOCALHOST. a.localhost 127.1 2130706433 0x7f.0.0.1 0.0.0.0 10.0.0.1 172.31.0.1 \
                       192.168.0.8 169.254.0.1 100.64.0.1 [::] [::1] [::ffff:10.0.0.1] [64:ff9b::7f00:1] \
                       [2002:a00:1::] [fe80::1] [fd00::1]";
        assert_eq!(private.split_whitespace().find(|host| permits(host)), None);
        let public = "a.example localhost.example 192.168.0.7 172.32.0.1 203.0.113.1 [2001:db8::1]";
        assert_eq!(public.split_whitespace().find(|host| !permits(host)), None);
    }
}
