//! `security/jwt/verify`.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use testlab_sdk::prelude::*;
use testlab_sdk::signatures;

/// Checks a JSON Web Token's signature against a key set, and its times. It outputs the header and the claims, for
/// checks of the issuer, the audience and the rest. It takes RS, PS and ES algorithms, ES256K and EdDSA.
#[derive(Deserialize, JsonSchema)]
pub struct VerifyJwt {
    /// The token. A leading `Bearer ` is dropped.
    token: Secret,
    /// The key set, as an object with `keys`. Give this or `jwks_url`.
    jwks: Option<Map<String, Value>>,
    /// Where to fetch the key set.
    jwks_url: Option<String>,
    /// By how many seconds the issuer's clock may differ.
    #[schemars(range(min = 0), extend("default" = 60))]
    leeway_s: Seconds,
    /// Takes a token that has no `exp`, and so never expires.
    #[serde(default)]
    allow_no_expiry: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Verified {
    /// The token's header.
    header: Map<String, Value>,
    /// Its claims.
    claims: Map<String, Value>,
}

impl Step for VerifyJwt {
    const ID: &str = "security/jwt/verify";
    type Output = Verified;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Http])
    }

    fn run(self) -> Result<Verified> {
        let keys = self.keys()?;
        let token = match self.token.trim().split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => token.trim_start(),
            _ => self.token.trim(),
        };
        let [header, claims, signature] = token.split('.').collect::<Vec<_>>()[..] else {
            return Err(Failure::sut("the token is no signed JWT, which has three parts with dots between them"));
        };
        let signed = &token[..header.len() + 1 + claims.len()];
        let verified = Verified { header: object(header, "header")?, claims: object(claims, "claims")? };
        check_signature(&verified.header, &keys, signed, &bytes(signature, "signature")?)?;
        self.check_times(&verified.claims)?;
        Ok(verified)
    }
}

impl VerifyJwt {
    fn keys(&self) -> Result<Vec<Value>> {
        let keys_of = |set: &Map<String, Value>| set.get("keys")?.as_array().cloned();
        match (&self.jwks, &self.jwks_url) {
            (Some(set), None) => keys_of(set).ok_or_else(|| Failure::authoring("`jwks` needs a list under `keys`")),
            (None, Some(url)) => {
                let reply = http::Request::get(url).send()?;
                let keys = reply.json().ok().filter(|_| reply.is_success()).as_ref().and_then(keys_of);
                keys.ok_or_else(|| Failure::sut(format!("{} answered {} and gave no key set", reply.url, reply.status)))
            }
            _ => Err(Failure::authoring("give either `jwks` or `jwks_url`")),
        }
    }

    fn check_times(&self, claims: &Map<String, Value>) -> Result<()> {
        let (now, leeway) = (clock::now().as_millisecond() as f64 / 1e3, self.leeway_s.0);
        let time = |name: &str| match claims.get(name) {
            Some(value) => {
                value.as_f64().map(Some).ok_or_else(|| Failure::sut(format!("the token's `{name}` is no number")))
            }
            None => Ok(None),
        };
        match time("exp")? {
            Some(expiry) if now >= expiry + leeway => {
                return Err(Failure::sut(format!("the token expired {:.0} s ago", now - expiry)));
            }
            None if !self.allow_no_expiry => {
                return Err(Failure::sut(
                    "the token has no `exp`, so it never expires; `allow_no_expiry: true` takes that",
                ));
            }
            _ => {}
        }
        for name in ["nbf", "iat"] {
            if let Some(start) = time(name)?.filter(|start| now + leeway < *start) {
                return Err(Failure::sut(format!("the token's `{name}` lies {:.0} s in the future", start - now)));
            }
        }
        Ok(())
    }
}

fn check_signature(header: &Map<String, Value>, keys: &[Value], signed: &str, signature: &[u8]) -> Result<()> {
    let algorithm =
        header.get("alg").and_then(Value::as_str).ok_or_else(|| Failure::sut("the token's header has no `alg`"))?;
    if header.contains_key("crit") {
        return Err(Failure::sut("the token's header has `crit`, and no such extension is understood here"));
    }
    let id = header.get("kid");
    let allows = |key: &Value, member: &str, wanted: &str| key.get(member).is_none_or(|value| value == wanted);
    let has_id = |key: &&Value| id.is_none() || key.get("kid").is_none_or(|own| Some(own) == id);
    let named: Vec<&Value> = keys.iter().filter(has_id).collect();
    for key in named.iter().filter(|key| allows(key, "use", "sig") && allows(key, "alg", algorithm)) {
        if signatures::verify(algorithm, key, signed.as_bytes(), signature)? {
            return Ok(());
        }
    }
    Err(Failure::sut(match id.filter(|_| named.is_empty()) {
        Some(id) => format!("the key set has no key with the token's `kid`, {id}"),
        None => format!("no key of the set verifies the token's {algorithm} signature"),
    }))
}

fn bytes(part: &str, name: &str) -> Result<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD
        .decode(part)
        .map_err(|_| Failure::sut(format!("the token's {name} is not unpadded base64url")))
}

fn object(part: &str, name: &str) -> Result<Map<String, Value>> {
    match testlab_sdk::contract::foreign_json::parse(&String::from_utf8_lossy(&bytes(part, name)?)) {
        Ok(Value::Object(members)) => Ok(members),
        _ => Err(Failure::sut(format!("the token's {name} is no JSON object"))),
    }
}
