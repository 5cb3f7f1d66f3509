//! The proxy for an address, chosen as curl does: the variable of its scheme comes before
//! `all_proxy`. The HTTP library would take them the other way round.

use ureq::{Proxy, ProxyBuilder};
use url::Url;

use crate::models::Host;

pub fn for_address(address: &Url, host: &dyn Host) -> Result<Option<Proxy>, String> {
    let variable = |name: &str| {
        let values = [name.to_owned(), name.to_uppercase()].map(|name| host.variable(&name));
        values.into_iter().flatten().find(|value| !value.trim().is_empty())
    };
    let named = variable(&format!("{}_proxy", address.scheme())).or_else(|| variable("all_proxy"));
    let is_local = matches!(address.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let Some(named) = named.filter(|_| !is_local) else { return Ok(None) };

    // Its text is not shown, since it may hold a password.
    let unusable = |_| "the proxy in the environment is no http, https or socks address".to_owned();
    let proxy = Proxy::new(named.trim()).map_err(unusable)?;
    let mut builder = Proxy::builder(proxy.protocol()).host(proxy.host()).port(proxy.port());
    builder = proxy.username().into_iter().fold(builder, ProxyBuilder::username);
    builder = proxy.password().into_iter().fold(builder, ProxyBuilder::password);
    for exception in variable("no_proxy").unwrap_or_default().split(',').map(str::trim) {
        builder = builder
            .no_proxy(exception)
            .no_proxy(&format!(".{}", exception.trim_start_matches('.')));
    }
    builder.build().map(Some).map_err(unusable)
}
