use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{CertifiedKey, KeyPair, generate_simple_self_signed};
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
