use std::sync::OnceLock;

use reqwest::cookie::{CookieStore, Jar};
use url::Url;

use crate::{Headers, Reply};

/// The cookies of one step.
#[derive(Debug, Default)]
pub struct Cookies(OnceLock<Jar>);

impl Cookies {
    pub(super) fn keep(&self, reply: &Reply, url: &Url) {
        for (_, cookie) in reply.headers.iter().filter(|(name, _)| name == "set-cookie") {
            self.0.get_or_init(Jar::default).add_cookie_str(cookie, url);
        }
    }

    /// A `Cookie` header that the step wrote itself is left as it is.
    pub(super) fn add_to(&self, headers: &mut Headers, url: &Url) {
        if let Some(cookies) = self.0.get().and_then(|jar| jar.cookies(url))
            && let Ok(cookies) = cookies.to_str()
            && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("cookie"))
        {
            headers.push(("Cookie".to_owned(), cookies.to_owned()));
        }
    }
}
