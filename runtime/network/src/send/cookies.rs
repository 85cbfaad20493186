use std::sync::OnceLock;

use reqwest::cookie::{CookieStore, Jar};
use testlab_recording::Strand;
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
    pub(super) fn add_to(&self, headers: &mut Headers, url: &Url, strand: &Strand) {
        let is_written = || headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        let Some(jar) = self.0.get().filter(|_| !is_written()) else { return };
        let unexpired = jar.cookies(url).and_then(|cookies| Some(cookies.to_str().ok()?.to_owned()));
        headers.extend(strand.kept("cookie", unexpired).map(|cookies| ("Cookie".to_owned(), cookies)));
    }
}
