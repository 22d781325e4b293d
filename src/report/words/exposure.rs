//! What is opened to the internet.

use std::mem::discriminant;

use super::edits::opening_lines;
use super::explanation::Explanation;
use crate::base::providers::conventions::holds_policy;
use crate::base::providers::exposure::{ICMP, ICMP_CODES};
use crate::explain::exposure::{Exposure, OpenedDoor, Opening};
use crate::redact::Label;
use crate::redact::sentence::Sentence;
use crate::report::model::Report;

pub fn exposure(report: &Report, exposure: &Exposure) -> Explanation {
    let subject = Sentence::of_code(report.change(exposure.change).object_name());
    let place = opening_lines(report, exposure.change);
    if exposure.openings.is_empty() {
        let arguments = Sentence::list(exposure.unread.iter().map(Sentence::of_code));
        let opens_some = report
            .exposures
            .iter()
            .skip(report.exposures.partition_point(|it| it.change < exposure.change))
            .take(1)
            .any(|it| !it.openings.is_empty());
        let what =
            if opens_some { " opens anything else to the internet: " } else { " opens something to the internet: " };
        let reason = match arguments {
            _ if exposure.unread.is_empty() => Sentence::of("there are too many rules to compare"),
            arguments => Sentence::of("part of ").then(arguments).words(" is known only after apply, or is sensitive"),
        };
        return Sentence::of("Cannot tell whether ")
            .then(subject)
            .words(what)
            .then(reason)
            .then(place)
            .words(".")
            .into();
    }
    let target = exposure.target.map(|id| Sentence::of_code(&report.change(id).address));
    // The doors that are opened to the same ranges are told together.
    let mut ranges: Vec<(&Opening, Vec<&Label>)> = Vec::new();
    for opening in &exposure.openings {
        match ranges.iter_mut().find(|(first, _)| (&first.door, &first.scope) == (&opening.door, &opening.scope)) {
            Some((_, all)) => all.extend(&opening.from),
            None => ranges.push((opening, Vec::from_iter(&opening.from))),
        }
    }
    let alike = ranges.chunk_by(|(a, own), (b, its)| {
        (own, &a.scope, discriminant(&a.door)) == (its, &b.scope, discriminant(&b.door))
    });
    let phrases = alike.map(|alike| opened(alike, target.clone()));
    let lead = if exposure.certain { " " } else { " probably " };
    let headline = subject.words(lead).then(Sentence::joined(phrases, ", and ")).then(place).words(".");
    let counts = exposure.counts.map(|(staying, new)| {
        let staying = if staying == 1 { "1 rule stays".into() } else { format!("{staying} rules stay") };
        let new = if new == 1 { "1 is new".into() } else { format!("{new} are new") };
        Sentence::of(format!("Rules move between resources: {staying}, {new}."))
    });
    Explanation { details: Vec::from_iter(counts), ..headline.into() }
}

/// `opens tcp/22, tcp/80 to the internet`. None of them is cut, since any may be the one that matters.
fn opened(alike: &[(&Opening, Vec<&Label>)], target: Option<Sentence>) -> Sentence {
    let (first, ranges) = &alike[0];
    let doors = Sentence::joined(alike.iter().map(|(opening, _)| door(&opening.door)), ", ");
    let of_target = target.clone().map(|target| Sentence::of(" of ").then(target)).unwrap_or_default();
    let text = match (&first.door, &ranges[..]) {
        (OpenedDoor::Safeguard(_), _) => Sentence::default()
            .strong("stops blocking public access")
            .then(of_target)
            .words(": ")
            .then(doors)
            .words(" off"),
        (OpenedDoor::Public(..), []) => {
            let text = target.map_or(Sentence::of("becomes "), |target| Sentence::of("makes ").then(target).words(" "));
            text.strong("public").words(": ").then(doors)
        }
        _ => {
            let text =
                Sentence::default().strong("opens").words(" ").then(doors).then(of_target).words(" to the internet");
            if ranges.is_empty() {
                text
            } else {
                text.words(", from ").then(Sentence::list(ranges.iter().map(Sentence::of_code)))
            }
        }
    };
    first.scope.iter().fold(text, |text, scope| text.words(", for ").code(scope))
}

fn door(door: &OpenedDoor) -> Sentence {
    match door {
        OpenedDoor::Ports(protocol, ports) => match (protocol.as_deref(), *ports.start(), *ports.end()) {
            (None, 0, 65_535..) => Sentence::of("all ports"),
            (Some(protocol @ ("tcp" | "udp")), 0..=1, 65_535..) => Sentence::of(format!("all {protocol} ports")),
            (Some(protocol), 0, 65_535..) => Sentence::of_code(protocol),
            (Some(protocol), first, last) if ICMP.contains(&protocol) => {
                let code = if first == last { format!(" code {}", first % ICMP_CODES) } else { String::new() };
                Sentence::of_code(format!("{protocol} type {}{code}", first / ICMP_CODES))
            }
            (protocol, first, last) if first == last => {
                Sentence::of_code(format!("{}/{first}", protocol.unwrap_or("any")))
            }
            (protocol, first, last) => Sentence::of_code(format!("{}/{first}-{last}", protocol.unwrap_or("any"))),
        },
        OpenedDoor::UnknownPorts => Sentence::of("ports that are unknown or sensitive"),
        OpenedDoor::Public(_, value) if value.is_empty() => Sentence::of("its endpoint"),
        OpenedDoor::Public(argument, value) if holds_policy(argument) || *argument == "action" => {
            Sentence::of("anyone has ").code(value)
        }
        OpenedDoor::Public(argument, value) => Sentence::of_code(format!("{argument} = {value}")),
        OpenedDoor::Safeguard(argument) => Sentence::of_code(argument),
    }
}
