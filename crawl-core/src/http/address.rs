//! The rule that keeps a crawl out of the network it runs in.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use hashbrown::HashSet;
use hyper_util::client::legacy::connect::dns::Name;
use tower_service::Service;
use url::{Host, Url};

use crate::options::Lookup;

#[derive(Debug)]
struct SystemLookup;

impl Lookup for SystemLookup {
    fn addresses(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect())
    }
}

/// Why a name gave no address to connect to.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unresolved {
    #[error("the name is that of a private address")]
    Private,
    #[error("the name is unknown")]
    Unknown,
}

/// Refuses private addresses, but for the hosts allowed. As the client's resolver, it checks the very
/// addresses that are connected to, so a name cannot change its answer in between.
#[derive(Debug, Clone)]
pub(super) struct Guard {
    allowed: Arc<HashSet<String>>,
    lookup: Arc<dyn Lookup>,
}

impl Guard {
    pub fn new<'a>(allowed: impl Iterator<Item = &'a str>, lookup: Option<Arc<dyn Lookup>>) -> Self {
        let allowed = Arc::new(allowed.map(|host| host.trim_end_matches('.').to_owned()).collect());
        Self {
            allowed,
            lookup: lookup.unwrap_or_else(|| Arc::new(SystemLookup)),
        }
    }

    /// What can be told with no lookup, which is all that can be told behind a proxy.
    pub fn permits(&self, url: &Url) -> bool {
        self.is_allowed(url.host_str().unwrap_or_default())
            || match url.host() {
                Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() != Some("localhost"),
                Some(Host::Ipv4(address)) => is_public(address.into()),
                Some(Host::Ipv6(address)) => is_public(address.into()),
                None => false,
            }
    }

    fn is_allowed(&self, host: &str) -> bool {
        self.allowed.contains(host.trim_end_matches('.'))
    }

    fn addresses(&self, name: &str) -> Result<Vec<IpAddr>, Unresolved> {
        let mut addresses = self
            .lookup
            .addresses(name)
            .ok()
            .filter(|found| !found.is_empty())
            .ok_or(Unresolved::Unknown)?;
        addresses.retain(|&address| self.is_allowed(name) || is_public(address));
        if addresses.is_empty() {
            Err(Unresolved::Private)
        } else {
            Ok(addresses)
        }
    }
}

impl Service<Name> for Guard {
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
            let sockets: Vec<_> = addresses
                .into_iter()
                .map(|address| SocketAddr::new(address, 0))
                .collect();
            Ok(sockets.into_iter())
        })
    }
}

/// False for the ranges of IANA's special-purpose registries that do not lead to the open internet.
fn is_public(address: IpAddr) -> bool {
    let embedded = |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18 | 19, ..]
        ),
        IpAddr::V6(address) => match address.segments() {
            // Mapped, NAT64 and 6to4 addresses carry an IPv4 one.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                embedded(high, low)
            }
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_addresses_are_judged_however_they_are_spelt() {
        let guard = Guard::new(["192.168.0.7"].into_iter(), None);
        let permits = |host: &str| guard.permits(&Url::parse(&format!("http://{host}/")).unwrap());
        let private = "localhost LOCALHOST. a.localhost 127.1 2130706433 0x7f.0.0.1 0.0.0.0 10.0.0.1 172.31.0.1 192.168.0.8 169.254.0.1 \
                       100.64.0.1 [::] [::1] [::ffff:10.0.0.1] [64:ff9b::7f00:1] [2002:a00:1::] [fe80::1] [fd00::1]";
        assert_eq!(private.split_whitespace().find(|host| permits(host)), None);
        let public = "a.example localhost.example 192.168.0.7 172.32.0.1 203.0.113.1 [2001:db8::1]";
        assert_eq!(public.split_whitespace().find(|host| !permits(host)), None);
    }
}
