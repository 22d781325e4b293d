//! One rule about who can reach an object, and how its parts are read from text.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;

use crate::base::address::Str;
use crate::base::value::{Hole, Value};

pub const ALL_PORTS: RangeInclusive<u32> = 0..=65_535;

/// The protocols that have a type and a code in the place of a port.
pub const ICMP: [&str; 2] = ["icmp", "icmpv6"];
pub const ICMP_CODES: u32 = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TrafficRule {
    pub door: Door,
    pub source: RuleSource,
    /// It holds only for the machines with this tag or address, or for this role or path. A `*` in it is any text.
    /// None for all.
    pub scope: Option<Str>,
    pub denies: bool,
    /// Of the rules that match, the one with the lowest number decides, and a denial before its equals.
    pub priority: u32,
    /// Where it is written.
    pub argument: &'static str,
}

/// What a rule lets someone reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Door {
    /// A protocol in lower case, or None for all, with its ports. For ICMP, a port is `type * ICMP_CODES + code`.
    Ports(Option<Str>, RangeInclusive<u32>),
    /// The protocol or the ports are unknown or sensitive.
    UnreadPorts {
        /// None if it may be any.
        protocol: Option<Str>,
        /// What they all are, if the plan has that.
        text: Option<Str>,
    },
    /// The object as a whole, by an argument with this value.
    Public(&'static str, Str),
    /// The same, where the object is open that way by default, so that only a change of an existing one is news.
    Reopened(&'static str, Str),
    /// Whatever else makes the object public, once this argument no longer forbids that.
    Safeguard(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RuleSource {
    Addresses(Addresses),
    /// Another group, a tag, or a range that is surely small.
    Named(Str),
    /// A list of ranges whose id is known only after apply.
    NewList,
    /// It is unknown or sensitive. Holds what it is, if the plan has that.
    Unread(Option<Str>),
}

/// IPv4 addresses are numbered from 0, and IPv6 addresses from 2^32, by their first 64 bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Addresses {
    pub numbers: RangeInclusive<u128>,
    /// It has more public addresses than one organisation commonly has: more than a /16, or a /32 in IPv6.
    pub is_internet: bool,
    /// None if it is every address, and not written as a range.
    pub text: Option<Str>,
}

/// The argument that names the guarded object, that object's types, and the argument within which its name is unique.
pub struct RuleTarget {
    pub argument: &'static str,
    pub types: &'static str,
    pub within: Option<&'static str>,
}

const FIRST_V6: u128 = 1 << 32;
const PRIVATE: [&str; 9] = [
    "10.0.0.0/8",
    "172.16.0.0/12",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "198.18.0.0/15",
    "224.0.0.0/3",
    "fc00::/7",
    "fe80::/10",
    "ff00::/8",
];

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => FIRST_V6 + (address.to_bits() >> 64),
    }
}

impl RuleSource {
    pub fn anywhere() -> RuleSource {
        RuleSource::Addresses(Addresses { numbers: 0..=FIRST_V6 + u128::from(u64::MAX), is_internet: true, text: None })
    }

    /// The addresses of all of Azure's customers. A range that is not in use stands for them.
    pub(super) fn all_of_azure(text: Str) -> RuleSource {
        let first = FIRST_V6 + (1 << 63);
        RuleSource::Addresses(Addresses { numbers: first..=first + FIRST_V6, is_internet: true, text: Some(text) })
    }

    /// A range in CIDR notation, one address, or a name.
    pub(super) fn read(value: &Value) -> RuleSource {
        let Some(text) = readable(value) else {
            return if is_surely_small(value) {
                RuleSource::Named("one range".into())
            } else {
                RuleSource::Unread(hidden(value))
            };
        };
        match text.parse::<IpNet>() {
            Ok(range) => RuleSource::between(range.network(), range.broadcast(), Some(text)),
            Err(_) if ["*", "internet", "any", "0.0.0.0"].contains(&&*text.to_lowercase()) => RuleSource::anywhere(),
            Err(_) if text.starts_with("AzureCloud") => RuleSource::all_of_azure(text),
            Err(_) => RuleSource::Named(text),
        }
    }

    pub(super) fn is_internet(&self) -> bool {
        matches!(self, RuleSource::Addresses(addresses) if addresses.is_internet)
    }

    pub(super) fn between(first: IpAddr, last: IpAddr, text: Option<Str>) -> RuleSource {
        let is_within =
            |range: &&str| range.parse::<IpNet>().is_ok_and(|range| range.contains(&first) && range.contains(&last));
        let most: u128 = if first.is_ipv4() { 1 << 16 } else { 1 << 32 };
        let numbers = number(first)..=number(last);
        let is_internet = numbers.end().saturating_sub(*numbers.start()) >= most && !PRIVATE.iter().any(is_within);
        RuleSource::Addresses(Addresses { numbers, is_internet, text })
    }
}

impl Door {
    pub(super) const UNKNOWN_PORTS: Door = Door::UnreadPorts { protocol: None, text: None };

    /// `ports` is `22`, `80-443`, or nothing for all. A protocol without ports has all.
    pub(super) fn read(protocol: &Value, ports: &[&Value]) -> Door {
        let texts: Option<Vec<Str>> = ports.iter().map(|port| readable(port)).collect();
        let unread = |name| Door::unread(name, protocol, ports);
        let Some(protocol) = readable(protocol) else { return unread(None) };
        let protocol = match &*protocol.to_lowercase() {
            "-1" | "all" => return Door::Ports(None, ALL_PORTS),
            "*" => None,
            "" | "6" | "tcp" => Some("tcp".into()),
            "17" | "udp" => Some("udp".into()),
            "132" | "sctp" => Some("sctp".into()),
            "1" => return Door::Ports(Some(ICMP[0].into()), ALL_PORTS),
            "58" => return Door::Ports(Some(ICMP[1].into()), ALL_PORTS),
            other => return Door::Ports(Some(other.into()), ALL_PORTS),
        };
        let Some(texts) = texts else { return unread(protocol) };
        let numbers: Vec<u32> =
            texts.iter().flat_map(|text| text.split('-')).filter_map(|it| it.trim().parse().ok()).collect();
        match (numbers.first(), numbers.last()) {
            (Some(first), Some(last)) => Door::Ports(protocol, *first..=*last),
            _ => Door::Ports(protocol, ALL_PORTS),
        }
    }

    /// The same for AWS, whose first and last port are the type and the code for ICMP. Either is -1 for all.
    pub(super) fn read_range(protocol: &Value, ports: [&Value; 2]) -> Door {
        let door = Door::read(protocol, &ports);
        let Door::Ports(Some(name), _) = &door else { return door };
        if !ICMP.contains(&&**name) {
            return door;
        }
        let [Some(kind), Some(code)] = ports.map(readable) else {
            return Door::unread(Some(name.clone()), protocol, &ports);
        };
        let numbers = match [kind, code].map(|text| text.parse::<u8>().map(u32::from)) {
            [Ok(kind), Ok(code)] => kind * ICMP_CODES + code..=kind * ICMP_CODES + code,
            [Ok(kind), Err(_)] => kind * ICMP_CODES..=(kind + 1) * ICMP_CODES - 1,
            _ => ALL_PORTS,
        };
        Door::Ports(Some(name.clone()), numbers)
    }

    fn unread(name: Option<Str>, protocol: &Value, ports: &[&Value]) -> Door {
        let parts: Option<Vec<Str>> = [protocol].iter().chain(ports).map(|part| hidden(part)).collect();
        Door::UnreadPorts { protocol: name, text: parts.map(|parts| parts.join(" ").into()) }
    }
}

impl TrafficRule {
    pub(super) fn allow(argument: &'static str, door: Door, source: RuleSource) -> TrafficRule {
        TrafficRule { door, source, scope: None, denies: false, priority: 1, argument }
    }

    /// Whether it is about the internet, or may be.
    pub fn may_reach_internet(&self) -> bool {
        self.source.is_internet() || matches!(self.source, RuleSource::Unread(_))
    }

    pub fn is_readable(&self) -> bool {
        !matches!(self.source, RuleSource::Unread(_)) && !matches!(self.door, Door::UnreadPorts { .. })
    }

    /// Whether part of it is only known after apply, so that it cannot be shown to equal another.
    pub fn has_unknown_part(&self) -> bool {
        self.source == RuleSource::Unread(None) || matches!(self.door, Door::UnreadPorts { text: None, .. })
    }

    /// Whether this rule lets in all that `other` may let in, whatever the unread ports of that one turn out to be.
    pub fn allows_any_ports_of(&self, other: &TrafficRule) -> bool {
        let (Door::Ports(own, ports), Door::UnreadPorts { protocol, .. }) = (&self.door, &other.door) else {
            return false;
        };
        let (RuleSource::Addresses(range), RuleSource::Addresses(its)) = (&self.source, &other.source) else {
            return false;
        };
        !self.denies
            && *ports == ALL_PORTS
            && (own.is_none() || own == protocol)
            && [its.numbers.start(), its.numbers.end()].iter().all(|end| range.numbers.contains(end))
            && (self.scope.is_none() || self.scope == other.scope)
    }

    /// The same rule wherever it is written.
    pub fn effect(&self) -> TrafficRule {
        TrafficRule { argument: "", ..self.clone() }
    }
}

/// The text of a value that may be shown. Null is the empty text.
pub(super) fn readable(value: &Value) -> Option<Str> {
    if value.has_secret() { None } else { hidden(value) }
}

/// The text of a value, even of a sensitive one. It is only ever compared.
fn hidden(value: &Value) -> Option<Str> {
    match value.unmarked() {
        _ if value.has_hole() => None,
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.text().into()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        // A sensitive list or block, which cannot be shown to stay.
        other => other.is_empty().then(Str::default),
    }
}

/// Such as `"${aws_eip.office.public_ip}/32"`.
fn is_surely_small(value: &Value) -> bool {
    let Some(Hole::Template(parts)) = value.as_hole() else { return false };
    let length = parts.last().and_then(|end| end.as_str()?.rsplit_once('/')?.1.parse::<u8>().ok());
    length.is_some_and(|length| length >= 32)
}

/// Each member of a list, or the value itself. What is unknown or sensitive as a whole stands as one member.
pub(super) fn members(value: &Value) -> Vec<&Value> {
    match value {
        Value::Sequence(items) => items.iter().collect(),
        _ if value.unmarked().is_empty() => Vec::new(),
        _ => vec![value],
    }
}

/// An argument of a block. If the block is unknown or sensitive as a whole, so is the argument.
pub(super) fn part<'a>(block: &'a Value, name: &str) -> &'a Value {
    if block.is_null() || matches!(block, Value::Object(_)) { block.field(name) } else { block }
}

/// A block or a set with a hole in it is itself a hole, but its other parts can be read.
pub(super) fn with_plain_collections(value: &Value) -> Value {
    match value.as_hole() {
        Some(Hole::Block(arguments)) => with_plain_collections(arguments),
        Some(Hole::Unordered(members)) => Value::tuple(members.iter().map(with_plain_collections)),
        _ if value.has_hole() => value.map_children(with_plain_collections),
        _ => value.clone(),
    }
}
