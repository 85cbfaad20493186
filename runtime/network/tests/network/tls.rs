use std::path::PathBuf;
use std::sync::Arc;

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedKey, IsCa, KeyPair, date_time_ymd, generate_simple_self_signed,
};
use tempfile::TempDir;
use testlab_network::{Request, Transport};
use testlab_settings::Settings;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::support::*;

/// An https server that answers whether it was shown the client's certificate.
struct Site {
    url: String,
    files: TempDir,
}

impl Site {
    async fn start() -> Self {
        let [own, client] =
            ["127.0.0.1", "client.test"].map(|name| generate_simple_self_signed([name.to_owned()]).unwrap());
        let files = TempDir::new().unwrap();
        for (name, pem) in
            [("ca", own.cert.pem()), ("cert", client.cert.pem()), ("key", client.signing_key.serialize_pem())]
        {
            std::fs::write(files.path().join(name), pem).unwrap();
        }
        let acceptor = acceptor(&own, &client);
        let server = Server::conversing(move |stream| {
            let accepting = acceptor.accept(stream);
            async move {
                let Ok(stream) = accepting.await else { return };
                let shown = stream.get_ref().1.peer_certificates().is_some();
                let mut stream = BufReader::new(stream);
                while Seen::read(&mut stream).await.is_some() {
                    stream.write_all(&reply(200, &[], shown.to_string())).await.ok();
                }
            }
        });
        Self { url: format!("https://127.0.0.1:{}/", server.await.port), files }
    }

    fn file(&self, name: &str) -> Option<PathBuf> {
        Some(self.files.path().join(name))
    }
}

fn acceptor(own: &CertifiedKey<KeyPair>, client: &CertifiedKey<KeyPair>) -> TlsAcceptor {
    let mut clients = RootCertStore::empty();
    clients.add(client.cert.der().clone()).unwrap();
    let provider = Arc::new(aws_lc_rs::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(clients.into(), provider.clone())
        .allow_unauthenticated()
        .build()
        .unwrap();
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![own.cert.der().clone()], key);
    Arc::new(config.unwrap()).into()
}

#[tokio::test]
async fn a_certificate_is_trusted_only_through_ca_file() {
    let site = Site::start().await;
    let mut setup = Setup::open();
    setup.settings.ca_file = site.file("cert");
    let failure = failure(setup.start().get(STEP, &site.url).await, "TRANSPORT_FAILED");
    assert!(failure.message.contains("certificate"), "{failure}");

    let mut setup = Setup::open();
    setup.settings.ca_file = site.file("ca");
    assert_eq!(setup.start().get(STEP, &site.url).await, Ok(200));
}

#[tokio::test]
async fn the_client_certificate_is_shown_to_bindings_and_allowed_origins_only() {
    let site = Site::start().await;
    let setups = [
        (Setup::open().bind("sut.dtr.base_url", &site.url), "true"),
        (Setup::open().allow(&site.url), "true"),
        (Setup::open().written("base", &site.url), "false"),
    ];
    for (mut setup, shown) in setups {
        setup.settings.ca_file = site.file("ca");
        setup.settings.client_cert = site.file("cert");
        setup.settings.client_key = site.file("key");
        assert_eq!(setup.start().send(STEP, Request::get(&site.url)).await.unwrap().body, shown);
    }
}

#[tokio::test]
async fn an_unusable_file_names_its_setting() {
    let site = Site::start().await;
    let faulty = [
        ("ca_file", Settings { ca_file: site.file("absent"), ..Settings::default() }),
        ("ca_file", Settings { ca_file: site.file("key"), ..Settings::default() }),
        ("client_cert", Settings { client_cert: site.file("cert"), ..Settings::default() }),
        ("client_key", Settings { client_key: site.file("key"), ..Settings::default() }),
    ];
    for (name, settings) in faulty {
        let failure = Transport::new(&settings).err().unwrap();
        assert!(failure.message.starts_with(&format!("the setting `{name}`")), "{failure}");
    }
}

/// A certificate for `host` that signs itself and calls itself an authority.
fn authority(host: &str, last_year: i32) -> CertifiedKey<KeyPair> {
    let (mut params, signing_key) = (CertificateParams::new([host.to_owned()]).unwrap(), KeyPair::generate().unwrap());
    (params.is_ca, params.not_after) = (IsCa::Ca(BasicConstraints::Unconstrained), date_time_ymd(last_year, 1, 1));
    CertifiedKey { cert: params.self_signed(&signing_key).unwrap(), signing_key }
}

/// Requests a server that shows `shown`, with `trusted` in `ca_file`. It sends `raw` and hangs up, or else speaks only HTTP/2.
async fn fetch(
    shown: &CertifiedKey<KeyPair>,
    trusted: &CertifiedKey<KeyPair>,
    raw: Option<&'static str>,
) -> Result<String, String> {
    let mut config = ServerConfig::clone(acceptor(shown, shown).config());
    config.alpn_protocols = raw.map_or_else(|| vec![b"h2".to_vec()], |_| Vec::new());
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let server = Server::conversing(move |stream| {
        let accepting = acceptor.accept(stream);
        async move {
            let Ok(stream) = accepting.await else { return };
            let mut stream = BufReader::new(stream);
            if let Some(raw) = raw {
                Seen::read(&mut stream).await;
                stream.write_all(raw.as_bytes()).await.ok();
                stream.flush().await.ok();
            } else {
                let answer = service_fn(async |_| http::Response::builder().body("over h2".to_owned()));
                http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), answer).await.ok();
            }
        }
    });
    let (url, files, mut setup) =
        (format!("https://127.0.0.1:{}/", server.await.port), TempDir::new().unwrap(), Setup::open());
    std::fs::write(setup.settings.ca_file.insert(files.path().join("ca")), trusted.cert.pem()).unwrap();
    let reply = setup.start().send(STEP, Request::get(url)).await.map_err(|failure| failure.message)?;
    Ok(String::from_utf8_lossy(&reply.body).into_owned())
}

#[tokio::test]
async fn a_self_signed_authority_serves_only_if_it_is_named_current_and_for_that_host() {
    let [good, other, expired, misnamed] =
        [("127.0.0.1", 3000), ("127.0.0.1", 3000), ("127.0.0.1", 2001), ("a.test", 3000)]
            .map(|(host, year)| authority(host, year));
    assert_eq!(fetch(&good, &good, None).await.unwrap(), "over h2");
    assert!(fetch(&other, &good, None).await.unwrap_err().contains("in the setting `ca_file`"));
    assert!(fetch(&expired, &expired, None).await.unwrap_err().contains("expired"));
    assert!(fetch(&misnamed, &misnamed, None).await.unwrap_err().contains("`subjectAltName`"));
}

#[tokio::test]
async fn only_a_reply_with_no_length_may_end_with_the_connection() {
    let own = authority("127.0.0.1", 3000);
    assert_eq!(fetch(&own, &own, Some("HTTP/1.0 200 OK\r\n\r\nok")).await.unwrap(), "ok");
    for cut in [
        "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nok",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n",
    ] {
        assert!(fetch(&own, &own, Some(cut)).await.is_err(), "{cut}");
    }
}

#[tokio::test]
async fn a_server_that_shares_no_suite_is_told_what_to_offer() {
    const HANDSHAKE_FAILURE: &[u8] = b"\x15\x03\x03\x00\x02\x02\x28";
    let server = Server::conversing(async |mut stream| {
        stream.write_all(HANDSHAKE_FAILURE).await.ok();
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.ok();
    });
    let url = format!("https://127.0.0.1:{}/", server.await.port);
    let failure = failure(Setup::open().start().get(STEP, url).await, "TRANSPORT_FAILED");
    assert!(failure.message.contains("if it has only CBC suites"), "{failure}");
}
