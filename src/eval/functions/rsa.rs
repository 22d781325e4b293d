//! `rsadecrypt`: PKCS #1 v1.5 decryption with a private key in PKCS #1, PKCS #8 or OpenSSH form.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use num_bigint::BigUint;

use super::arguments::{require, string};
use super::encoding::from_base64;
use super::limits::MAX_KEY_BITS;
use super::{CallResult, NoResult};
use crate::base::value::{Mark, Value, normalised};

/// The least number of random bytes before the message.
const MIN_PADDING: usize = 8;

struct PrivateKey {
    modulus: BigUint,
    exponent: BigUint,
}

/// What was worth encrypting is never shown, whether or not Terraform marks it.
pub fn rsadecrypt(arguments: &[Value]) -> CallResult {
    let (cipher, pem) = (from_base64(&arguments[0])?, string(&arguments[1])?);
    require(pem.contains("-----BEGIN "))?;
    let key = PrivateKey::parse(&pem).filter(|key| key.modulus.bits().max(key.exponent.bits()) <= MAX_KEY_BITS);
    let PrivateKey { modulus, exponent } = key.ok_or(NoResult::Unsure)?;
    let number = BigUint::from_bytes_be(&cipher);
    require(number < modulus)?;
    // The block is a zero, a two, the padding, a zero and the message. As a number it has lost the first zero.
    let block = number.modpow(&exponent, &modulus).to_bytes_be();
    require(block.len() + 1 == modulus.to_bytes_be().len() && block[0] == 2)?;
    let end = block.iter().position(|byte| *byte == 0).filter(|end| *end > MIN_PADDING).ok_or(NoResult::Fails)?;
    let message = str::from_utf8(&block[end + 1..]).map_err(|_| NoResult::Unsure)?;
    Ok(Value::String(normalised(message)).marked(Mark::CompareOnly))
}

impl PrivateKey {
    fn parse(pem: &str) -> Option<PrivateKey> {
        let (label, rest) = pem.split_once("-----BEGIN ")?.1.split_once("-----")?;
        let body: String = rest.split_once("-----END ")?.0.split_whitespace().collect();
        let bytes = BASE64_STANDARD.decode(body).ok()?;
        match label {
            "RSA PRIVATE KEY" => PrivateKey::from_pkcs1(&bytes),
            // A version, the algorithm and the key.
            "PRIVATE KEY" => PrivateKey::from_pkcs1(der_members(&bytes)?.get(2)?),
            "OPENSSH PRIVATE KEY" => PrivateKey::from_openssh(&bytes),
            _ => None,
        }
    }

    fn from_pkcs1(der: &[u8]) -> Option<PrivateKey> {
        let [_version, modulus, _public_exponent, exponent, ..] = der_members(der)?[..] else { return None };
        Some(PrivateKey { modulus: BigUint::from_bytes_be(modulus), exponent: BigUint::from_bytes_be(exponent) })
    }

    fn from_openssh(bytes: &[u8]) -> Option<PrivateKey> {
        let mut rest = bytes.strip_prefix(b"openssh-key-v1\0")?;
        let [b"none", _derivation, _options] = ssh_fields(&mut rest)? else { return None };
        // The number of keys comes next, and the private part starts with two numbers to check it by.
        let [_public, private] = ssh_fields(&mut rest.get(4..)?)?;
        let [b"ssh-rsa", modulus, _public_exponent, exponent] = ssh_fields(&mut private.get(8..)?)? else {
            return None;
        };
        Some(PrivateKey { modulus: BigUint::from_bytes_be(modulus), exponent: BigUint::from_bytes_be(exponent) })
    }
}

/// The contents of the members of a sequence in DER.
fn der_members(mut der: &[u8]) -> Option<Vec<&[u8]>> {
    let mut rest = der_content(&mut der)?;
    let mut members = Vec::new();
    while !rest.is_empty() {
        members.push(der_content(&mut rest)?);
    }
    Some(members)
}

/// Takes one tag, length and content from `rest`.
fn der_content<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, after) = match **rest {
        [_, length @ ..=0x7f, ref after @ ..] | [_, 0x81, length, ref after @ ..] => (length.into(), after),
        [_, 0x82, high, low, ref after @ ..] => (u16::from_be_bytes([high, low]).into(), after),
        _ => return None,
    };
    *rest = after;
    rest.split_off(..length)
}

/// Takes so many fields from `rest`, each of which starts with its length.
fn ssh_fields<'a, const N: usize>(rest: &mut &'a [u8]) -> Option<[&'a [u8]; N]> {
    let mut fields = [&[][..]; N];
    for field in &mut fields {
        let length = u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?);
        *field = rest.split_off(..usize::try_from(length).ok()?)?;
    }
    Some(fields)
}
