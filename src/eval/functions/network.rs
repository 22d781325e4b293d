//! Functions on IP networks.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::arguments::{integer, list_of, require, string, whole_number};
use super::{CallResult, NoResult};
use crate::base::value::Value;

/// `cidrsubnets` extends a prefix by no more than this.
const MAX_NEW_BITS: i64 = 32;

#[derive(Clone, Copy)]
struct Network {
    first: u128,
    host_bits: u32,
    /// Of an address: 32 or 128.
    bits: u32,
}

impl Network {
    fn parse(value: &Value) -> CallResult<Network> {
        let text = string(value)?;
        let (address, length) = text.split_once('/').ok_or(NoResult::Fails)?;
        let (address, bits) = if address.contains(':') {
            // Terraform allows more leading zeros than Rust does.
            (address.parse::<Ipv6Addr>().map_err(|_| NoResult::Unsure)?.to_bits(), Ipv6Addr::BITS)
        } else {
            let octets: Vec<u8> = address.split('.').map(decimal).collect::<CallResult<_>>()?;
            (u32::from_be_bytes(octets.try_into().map_err(|_| NoResult::Fails)?).into(), Ipv4Addr::BITS)
        };
        let host_bits = bits.checked_sub(decimal(length)?.into()).ok_or(NoResult::Fails)?;
        Ok(Network { first: address & !ones(host_bits), host_bits, bits })
    }

    fn address(self, address: u128) -> CallResult<String> {
        match Ipv6Addr::from_bits(address) {
            _ if self.bits == Ipv4Addr::BITS => Ok(Ipv4Addr::from_bits(address as u32).to_string()),
            mapped if mapped.to_ipv4_mapped().is_some() => Err(NoResult::Unsure),
            address => Ok(address.to_string()),
        }
    }

    fn subnet(self, first: u128, host_bits: u32) -> CallResult {
        Ok(format!("{}/{}", self.address(first)?, self.bits - host_bits).into())
    }

    /// The host bits that are left after extending the prefix.
    fn extended(self, new_bits: i64) -> CallResult<u32> {
        require(new_bits <= self.host_bits.into())?;
        u32::try_from(new_bits).map(|new_bits| self.host_bits - new_bits).map_err(|_| NoResult::Unsure)
    }
}

fn decimal(digits: &str) -> CallResult<u8> {
    require(!digits.starts_with('+'))?;
    digits.parse().or(Err(NoResult::Fails))
}

/// A number whose lowest `count` bits are set.
fn ones(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

fn ordinal(value: &Value) -> CallResult<i128> {
    whole_number(value)?.text().parse().map_err(|_| NoResult::Unsure)
}

/// The second argument is an address or a network.
pub fn cidrcontains(arguments: &[Value]) -> CallResult {
    let (outer, text) = (Network::parse(&arguments[0])?, string(&arguments[1])?);
    let length = match (text.contains('/'), text.contains(':')) {
        (true, _) => "",
        (false, true) => "/128",
        (false, false) => "/32",
    };
    let inner = Network::parse(&format!("{text}{length}").into())?;
    // An IPv4 address within IPv6 counts as either.
    outer.address(outer.first).and(inner.address(inner.first))?;
    require(outer.bits == inner.bits)?;
    Ok((inner.host_bits <= outer.host_bits && inner.first & !ones(outer.host_bits) == outer.first).into())
}

pub fn cidrhost(arguments: &[Value]) -> CallResult {
    let (network, number) = (Network::parse(&arguments[0])?, ordinal(&arguments[1])?);
    let last = ones(network.host_bits);
    // A negative number counts back from the end, where -1 is the last.
    let distance = if number < 0 { !number } else { number }.unsigned_abs();
    require(distance <= last)?;
    network.address(network.first | if number < 0 { last - distance } else { distance }).map(Value::from)
}

pub fn cidrnetmask(arguments: &[Value]) -> CallResult {
    let network = Network::parse(&arguments[0])?;
    require(network.bits == Ipv4Addr::BITS)?;
    network.address(!ones(network.host_bits)).map(Value::from)
}

pub fn cidrsubnet(arguments: &[Value]) -> CallResult {
    let network = Network::parse(&arguments[0])?;
    let host_bits = network.extended(integer(&arguments[1])?)?;
    let number = u128::try_from(ordinal(&arguments[2])?).map_err(|_| NoResult::Unsure)?;
    require(number <= ones(network.host_bits - host_bits))?;
    network.subnet(network.first | number.unbounded_shl(host_bits), host_bits)
}

pub fn cidrsubnets(arguments: &[Value]) -> CallResult {
    let network = Network::parse(&arguments[0])?;
    let mut free = Some(network.first);
    let subnets = arguments[1..].iter().map(|new_bits| {
        let new_bits = integer(new_bits)?;
        require((1..=MAX_NEW_BITS).contains(&new_bits))?;
        let host_bits = network.extended(new_bits)?;
        let first = free.and_then(|free| free.checked_next_multiple_of(1 << host_bits)).ok_or(NoResult::Fails)?;
        require(first <= network.first | ones(network.host_bits))?;
        free = first.checked_add(1 << host_bits);
        network.subnet(first, host_bits)
    });
    subnets.collect::<CallResult<Vec<_>>>().map(list_of)
}
