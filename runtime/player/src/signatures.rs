//! Checks a JSON Web Signature against a JSON Web Key.

use aws_lc_rs::signature::{
    self as algorithms, RsaParameters, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm,
};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;
use testlab_contract::Failure;

/// The first byte of a point that is given by both its coordinates.
const UNCOMPRESSED: u8 = 4;

pub(crate) fn verify(algorithm: &str, key: &Value, message: &[u8], signature: &[u8]) -> Result<bool, Failure> {
    let member = |name: &str| BASE64_URL_SAFE_NO_PAD.decode(key[name].as_str()?.trim_end_matches('=')).ok();
    let rsa = |parameters: &RsaParameters| {
        let (n, e) = (member("n").filter(|_| key["kty"] == "RSA")?, member("e")?);
        // Some issuers write the modulus as a signed number, with a zero in front.
        let key = RsaPublicKeyComponents { n: n.strip_prefix(&[0]).unwrap_or(&n), e: &e[..] };
        key.verify(parameters, message, signature).ok()
    };
    let on_curve = |curve: &str, verifier: &'static dyn VerificationAlgorithm| {
        let x = member("x").filter(|_| key["crv"] == curve)?;
        let point = if curve == "Ed25519" { x } else { [vec![UNCOMPRESSED], x, member("y")?].concat() };
        UnparsedPublicKey::new(verifier, point).verify(message, signature).ok()
    };
    let verified = match algorithm {
        "RS256" => rsa(&algorithms::RSA_PKCS1_2048_8192_SHA256),
        "RS384" => rsa(&algorithms::RSA_PKCS1_2048_8192_SHA384),
        "RS512" => rsa(&algorithms::RSA_PKCS1_2048_8192_SHA512),
        "PS256" => rsa(&algorithms::RSA_PSS_2048_8192_SHA256),
        "PS384" => rsa(&algorithms::RSA_PSS_2048_8192_SHA384),
        "PS512" => rsa(&algorithms::RSA_PSS_2048_8192_SHA512),
        "ES256" => on_curve("P-256", &algorithms::ECDSA_P256_SHA256_FIXED),
        "ES384" => on_curve("P-384", &algorithms::ECDSA_P384_SHA384_FIXED),
        "ES512" => on_curve("P-521", &algorithms::ECDSA_P521_SHA512_FIXED),
        "ES256K" => on_curve("secp256k1", &algorithms::ECDSA_P256K1_SHA256_FIXED),
        "EdDSA" | "Ed25519" => on_curve("Ed25519", &algorithms::ED25519),
        _ => {
            let name = testlab_mask::truncate(algorithm, 40);
            let known = "RS256 to RS512, PS256 to PS512, ES256 to ES512, ES256K and EdDSA";
            return Err(Failure::sut(format!(
                "a public key cannot verify the algorithm `{name}`; those that it can are {known}"
            )));
        }
    };
    Ok(verified.is_some())
}
