//! Steps and names that need the host's help: cursors, preconditions and tokens.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self as algorithms, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use testlab_events::Verdict;

use crate::kit::{Kit, get, with};
use crate::network::Reply;

#[tokio::test]
async fn a_loop_follows_a_cursor_to_its_end_and_no_further_than_its_bound() {
    let play = async |more: Value| {
        let page = with(get("page"), "with.url", "http://sut.test/page${{ each.item }}");
        let mut with = json!({"steps": [page], "next": "paging.cursor", "collect": "result"});
        with.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let kit = Kit::of_steps([json!({"id": "all", "uses": "labs/flow/follow_cursor", "with": with})]);
        kit.network.script("/page", [Reply::Json(200, json!({"result": [1, 2], "paging": {"cursor": "2"}}))]);
        kit.network.script("/page2", [Reply::Json(200, json!({"result": [3], "paging": {}}))]);
        kit.play().await
    };
    let all = json!({"iterations": 2, "values": [[1, 2], [3]], "items": [1, 2, 3]});
    assert_eq!(play(json!({})).await.step("all").output.as_deref(), Some(&all));
    let until = json!({"until": {"path": "result", "operator": "contains", "value": 2}});
    assert_eq!(play(until).await.step("all").output.as_ref().unwrap()["items"], json!([1, 2]));
    assert!(play(json!({"next": "paging.cursr"})).await.step("all").doubt().unwrap().contains("did you mean `cursor`"));
    assert!(play(json!({"max_rounds": 1})).await.failure("all").message.contains("raise `max_rounds`"));
    assert!(play(json!({"next": "pagign.cursor"})).await.failure("all").message.contains("did you mean `paging`"));
}

#[tokio::test]
async fn every_test_reads_the_returns_of_a_precondition() {
    let read = with(get("read"), "with.url", "http://sut.test/${{ preconditions.login.body.user }}");
    let mut kit = Kit::of_tests([json!({"execution": [read]}), json!({"execution": [read]})]);
    kit.manifest["preconditions"] = json!([with(get("login"), "returns", json!({"body.user": {"type": "string"}}))]);
    kit.network.script("/login", [Reply::Json(200, json!({"user": "ann"}))]);
    kit.options.jobs = 2.try_into().unwrap();
    assert_eq!(kit.play().await.result.verdict, Verdict::Passed);
    assert_eq!(kit.network.paths(), ["/login", "/ann", "/ann"]);
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

type Sign = Box<dyn Fn(&[u8]) -> Vec<u8>>;

/// A new key, as a JSON Web Key, and what signs with it.
fn issuer(algorithm: &str) -> (Value, Sign) {
    let on_curve = |curve: &str, algorithm| -> (Value, Sign) {
        let pair = EcdsaKeyPair::generate(algorithm).unwrap();
        let point = &pair.public_key().as_ref()[1..];
        let (x, y) = point.split_at(point.len() / 2);
        let key = json!({"kty": "EC", "crv": curve, "x": encode(x), "y": encode(y)});
        (key, Box::new(move |message| pair.sign(&SystemRandom::new(), message).unwrap().as_ref().to_vec()))
    };
    match algorithm {
        "ES256" => on_curve("P-256", &algorithms::ECDSA_P256_SHA256_FIXED_SIGNING),
        "ES512" => on_curve("P-521", &algorithms::ECDSA_P521_SHA512_FIXED_SIGNING),
        "ES256K" => on_curve("secp256k1", &algorithms::ECDSA_P256K1_SHA256_FIXED_SIGNING),
        "EdDSA" => {
            let pair = Ed25519KeyPair::generate().unwrap();
            (
                json!({"kty": "OKP", "crv": "Ed25519", "x": encode(pair.public_key())}),
                Box::new(move |it| pair.sign(it).as_ref().to_vec()),
            )
        }
        _ => {
            let pair = RsaKeyPair::generate(aws_lc_rs::rsa::KeySize::Rsa2048).unwrap();
            // In DER the modulus follows two headers, with a zero in front.
            let (n, e) = (pair.public_key().as_ref()[8..265].to_vec(), [1, 0, 1]);
            let padding =
                if algorithm == "PS256" { &algorithms::RSA_PSS_SHA256 } else { &algorithms::RSA_PKCS1_SHA256 };
            let sign = move |message: &[u8]| {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(padding, &SystemRandom::new(), message, &mut signature).unwrap();
                signature
            };
            (json!({"kty": "RSA", "n": encode(n), "e": encode(e)}), Box::new(sign))
        }
    }
}

fn token(header: Value, claims: Value, sign: &Sign) -> String {
    let signed = format!("{}.{}", encode(header.to_string()), encode(claims.to_string()));
    format!("{signed}.{}", encode(sign(signed.as_bytes())))
}

/// The claims, or why the step failed.
async fn verify(token: &str, keys: Value) -> Result<Value, String> {
    let with = json!({"token": format!("Bearer {token}"), "jwks_url": "http://sut.test/jwks"});
    let kit = Kit::of_steps([json!({"id": "jwt", "uses": "security/jwt/verify", "with": with})]);
    kit.network.script("/jwks", [Reply::Typed("application/jwk-set+json", json!({"keys": keys}))]);
    let played = kit.play().await;
    assert!(!format!("{:?}", played.entries).contains(token));
    played
        .step("jwt")
        .output
        .as_ref()
        .map(|output| output["claims"].clone())
        .ok_or_else(|| played.failure("jwt").message.clone())
}

const FAR_FUTURE: u64 = 99_999_999_999;

#[tokio::test]
async fn a_token_verifies_with_its_own_key_only() {
    let claims = json!({"sub": "ann", "exp": FAR_FUTURE});
    for algorithm in ["RS256", "PS256", "ES256", "ES512", "ES256K", "EdDSA"] {
        let ((key, sign), (other, _)) = (issuer(algorithm), issuer(algorithm));
        let token = token(json!({"alg": algorithm}), claims.clone(), &sign);
        assert_eq!(verify(&token, json!([{"kty": "oct"}, other, key])).await, Ok(claims.clone()), "{algorithm}");
        assert!(verify(&token, json!([other])).await.unwrap_err().contains("no key of the set"), "{algorithm}");
    }
}

#[tokio::test]
async fn a_token_that_is_unsigned_or_out_of_its_time_fails() {
    let (key, sign) = issuer("ES256");
    let (key, signed, lasting) = (with(key, "kid", "k1"), json!({"alg": "ES256"}), json!({"exp": FAR_FUTURE}));
    for (header, claims, cause) in [
        (json!({"alg": "none"}), lasting.clone(), "cannot verify the algorithm `none`"),
        (json!({"alg": "HS256"}), lasting.clone(), "cannot verify the algorithm `HS256`"),
        (json!({"alg": "ES256", "kid": "k2"}), lasting.clone(), "no key with the token's `kid`"),
        (json!({"alg": "ES256", "crit": ["b64"]}), lasting, "`crit`"),
        (signed.clone(), json!({"exp": 1}), "expired"),
        (signed.clone(), json!({}), "never expires"),
        (signed.clone(), json!({"exp": "soon"}), "no number"),
        (signed, json!({"exp": FAR_FUTURE, "nbf": FAR_FUTURE}), "`nbf`"),
    ] {
        let message = verify(&token(header, claims, &sign), json!([key])).await.unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert!(verify("only.two-parts", json!([key])).await.unwrap_err().contains("three parts"));
}
