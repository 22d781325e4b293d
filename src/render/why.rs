//! The view of `tfplan-explain why`: all that is upstream and downstream of one change or value.

use std::io::{self, Write};

use foldhash::HashSet;

use super::crossing;
use super::layout::{Layout, Role};
use super::terminal::Terminal;
use super::view::View;
use crate::base::address::{Step, Traversal};
use crate::base::paths::overlap;
use crate::explain::blame::{Definition, Dependents};
use crate::explain::causes::{Cause, CauseKind};
use crate::input::plan::{Action, Owner};
use crate::redact::sentence::Sentence;
use crate::report::words;
use crate::report::{self, BundleId, Fan, Feed, Flow, OriginKind, Report, Run, WhyAnswer, WhySubject};

/// A long chain stops moving to the right at this many characters.
const MAX_MARGIN: usize = 64;
const MAX_ROUTE: usize = 80;

pub fn why(
    reports: &[Report],
    report: &Report,
    answer: &WhyAnswer,
    view: &View,
    out: &mut impl Write,
) -> io::Result<()> {
    let flow = Flow::new(report);
    Terminal::new(report, view, out).print(|layout| {
        report.label.iter().for_each(|label| layout.prose(&[(Role::Strong, &format!("=== {label} ==="))]));
        let mut chain = Chain { report, flow: &flow, layout, seen: HashSet::default(), listed: HashSet::default() };
        match answer {
            WhyAnswer::Reach { reach, is_edit } => chain.reach(reach, *is_edit),
            WhyAnswer::Subjects(subjects) if let [subject] = &subjects[..] => {
                chain.subject(subject);
                chain.definitions(subject);
                chain.upstream(subject);
                chain.downstream(subject);
            }
            WhyAnswer::Subjects(subjects) => subjects.iter().for_each(|subject| chain.one_of_several(subject)),
        }
        crossing::sections(&Run::new(reports, true), report, &flow, answer, layout);
    })
}

struct Chain<'c, 'a, 's> {
    report: &'a Report,
    flow: &'c Flow<'a>,
    layout: &'c mut Layout<'a, 's>,
    /// What has been followed already. Two routes to one place are no cycle.
    seen: HashSet<(Owner, Vec<Step>)>,
    /// The long lists that have been printed already.
    listed: HashSet<BundleId>,
}

#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
}

impl<'c, 'a> Chain<'c, 'a, '_> {
    fn subject(&mut self, subject: &WhySubject) {
        let (change, outcomes) = (subject.owner.as_change(), &self.report.outcomes);
        let suffered = change.and_then(|id| outcomes.suffered_by(id));
        let detail = match self.action(subject.owner) {
            Action::NoOp if suffered.is_some() || self.report.is_stale() => Sentence::of("has no change in this plan"),
            Action::NoOp => Sentence::of("does not change"),
            _ if subject.path.is_empty() => self.own_part(subject.owner),
            _ if self.forces_replacement(subject) => {
                self.origin(subject.owner, &subject.path).words("; forces replacement")
            }
            _ => self.origin(subject.owner, &subject.path),
        };
        self.layout.begin_action("", self.action(subject.owner));
        self.layout.end_action(&format!("{}{}", subject.address, Traversal(&subject.path)), &detail);
        if !subject.path.is_empty() && self.cause(subject.owner).is_some_and(|cause| !cause.edits.is_empty()) {
            self.layout.sentence_line(
                "      ",
                Role::Origin,
                &Sentence::of("its resource: ").then(self.own_part(subject.owner)),
            );
        }
        if let Some(edits) = self.report.blame.as_ref().and_then(|blame| words::behind(blame, subject.owner)) {
            self.layout.sentence_line("      ", Role::Origin, &edits);
        }
        for note in self.cause(subject.owner).into_iter().flat_map(|cause| &cause.notes).map(words::note) {
            self.layout.sentence_line("      ", Role::Origin, &note.text);
            note.remedy.iter().for_each(|remedy| self.layout.sentence_line("      ", Role::Comment, remedy));
        }
        if let Some(failure) = change.and_then(|id| outcomes.failure_of(id)) {
            self.layout.explanation("    * ", &words::failure(self.report, failure));
        }
        if let Some(effect) = suffered {
            self.layout.explanation("    * ", &words::side_effects(self.report, &[effect])[0]);
        }
    }

    /// With what is upstream of it, which is shown once for all.
    fn one_of_several(&mut self, subject: &WhySubject) {
        self.subject(subject);
        if self.seen.insert((subject.owner, Vec::new())) {
            self.list(&self.flow.upstream(subject.owner, &[]), "", Direction::Up);
        }
        self.layout.blank();
    }

    fn reach(&mut self, reach: &Dependents, is_edit: bool) {
        let places = Sentence::list(reach.locations.iter().map(Sentence::of_code));
        let verb = match (is_edit, reach.owners.is_empty()) {
            _ if reach.is_unfollowed => {
                " sets no value in any change, but may matter in another way. If it is edited, pass --base to see how."
            }
            (true, _) => " is edited, which causes these changes:",
            (false, true) => " is not used by any change in this plan.",
            (false, false) => " is used by these changes:",
        };
        self.layout.sentence_line("", Role::Strong, &places.words(verb));
        let moved: HashSet<_> = reach.moved.iter().collect();
        for owner in &reach.owners {
            self.layout.begin_action("  ", self.action(*owner));
            let detail = if moved.contains(owner) { Sentence::of("moved or imported") } else { self.own_part(*owner) };
            self.layout.end_action(&self.report.address(*owner), &detail);
        }
    }

    fn definitions(&mut self, subject: &WhySubject) {
        if !subject.definitions.is_empty() {
            self.heading("Set at", None);
            self.definition_lines(&subject.definitions, "");
        }
    }

    fn definition_lines(&mut self, definitions: &[Definition], margin: &str) {
        for (index, Definition { name, location, remark, from }) in definitions.iter().enumerate() {
            let (fork, below) =
                if index + 1 == definitions.len() { (" └─ ", "    ") } else { (" ├─ ", " │  ") };
            let text = Sentence::of_code(name)
                .at(location.as_ref())
                .words(remark.map(|remark| format!(": {remark}")).unwrap_or_default());
            self.layout.sentence_line(&format!("{margin}{fork}"), Role::Plain, &text);
            self.definition_lines(from, &format!("{margin}{below}"));
        }
    }

    fn upstream(&mut self, subject: &WhySubject) {
        let path = if self.is_providers(subject.owner, &subject.path) { &[] } else { &subject.path[..] };
        self.seen.insert((subject.owner, path.to_vec()));
        let feeds = self.flow.upstream(subject.owner, path);
        let cause = self.cause(subject.owner);
        let is_untraced = self.origins(subject.owner, path).any(|origin| origin.stop.is_some())
            || path.is_empty() && cause.is_some_and(|cause| !cause.is_fully_traced());
        self.heading(
            "Upstream",
            feeds.is_empty().then_some(if is_untraced { "not traced" } else { "nothing in this plan" }),
        );
        self.list(&feeds, "", Direction::Up);
    }

    fn downstream(&mut self, subject: &WhySubject) {
        self.seen.clear();
        self.listed.clear();
        // A value that replaces its resource reaches whatever reads any part of that resource.
        let path = if self.forces_replacement(subject) { &[] } else { &subject.path[..] };
        let feeds = self.fed_by(subject.owner, path);
        let is_blind = self.report.unknowns.iter().any(|unknown| unknown.origin.stop.is_some());
        let caused = subject.owner.as_change().into_iter().flat_map(|id| self.report.outcomes.caused_by(id));
        let harmed: Vec<_> = caused.filter(|effect| effect.victim != effect.cause).collect();
        self.heading(
            "Downstream",
            (feeds.is_empty() && harmed.is_empty()).then_some(if is_blind {
                "nothing that could be traced"
            } else {
                "nothing in this plan"
            }),
        );
        words::side_effects(self.report, &harmed).iter().for_each(|entry| self.layout.explanation("  * ", entry));
        self.list(&feeds, "", Direction::Down);
    }

    /// `instead` stands in the place of an empty list.
    fn heading(&mut self, title: &str, instead: Option<&str>) {
        self.layout.blank();
        self.layout
            .prose(&[(Role::Strong, title), (Role::Plain, &instead.map_or(":".into(), |words| format!(": {words}.")))]);
    }

    fn list(&mut self, fans: &[Fan<'c, 'a>], margin: &str, direction: Direction) {
        for (at, fan) in fans.iter().enumerate() {
            let is_repeat = fan.bundle().is_some_and(|bundle| !self.listed.insert(bundle));
            let shown = if is_repeat { 1 } else { fan.count() };
            for (index, feed) in fan.feeds().take(shown).enumerate() {
                let is_last = at + 1 == fans.len() && index + 1 == shown;
                let (fork, below) = if is_last { (" └─ ", "    ") } else { (" ├─ ", " │  ") };
                let below = if margin.chars().count() < MAX_MARGIN { below } else { "" };
                let (lead, margin) = (&*format!("{margin}{fork}"), &*format!("{margin}{below}"));
                let repeat = || Sentence::of(format!("and {} more: see above", fan.count() - 1));
                match (direction, is_repeat) {
                    (Direction::Up, false) => self.hop_up(&feed, lead, margin),
                    (Direction::Down, false) => self.hop_down(&feed, lead, margin),
                    (Direction::Up, true) => {
                        self.hop(&feed, Owner::Change(feed.from), feed.source, &repeat(), (lead, margin), false)
                    }
                    (Direction::Down, true) => {
                        self.hop(&feed, feed.to, feed.attribute, &repeat(), (lead, margin), false)
                    }
                }
            }
        }
    }

    /// A value that the provider sets is unknown because its whole resource changes, so the chain
    /// goes on through everything that feeds that resource.
    fn hop_up(&mut self, feed: &Feed<'a>, lead: &str, margin: &str) {
        crate::base::stack::grow_if_low!(self.hop_up(feed, lead, margin));
        let owner = Owner::Change(feed.from);
        let is_whole = feed.summary.is_some() || self.is_providers(owner, feed.source);
        let path = if is_whole { &[] } else { feed.source };
        let next = self.flow.upstream(owner, path);
        let is_repeat = !next.is_empty() && !self.seen.insert((owner, path.to_vec()));
        let detail = match feed.unknown {
            _ if is_repeat => Sentence::of("see above"),
            Some(_) if !is_whole => self.origin(owner, feed.source),
            _ => self.own_part(owner),
        };
        self.hop(feed, owner, feed.source, &detail, (lead, margin), !next.is_empty() && !is_repeat);
        if !is_repeat {
            self.list(&next, margin, Direction::Up);
        }
    }

    fn hop_down(&mut self, feed: &Feed<'a>, lead: &str, margin: &str) {
        crate::base::stack::grow_if_low!(self.hop_down(feed, lead, margin));
        let next = self.fed_by(feed.to, &[]);
        let is_repeat = !next.is_empty() && !self.seen.insert((feed.to, Vec::new()));
        let detail = if is_repeat { Sentence::of("see above") } else { Sentence::default() };
        self.hop(feed, feed.to, feed.attribute, &detail, (lead, margin), !next.is_empty() && !is_repeat);
        if !is_repeat {
            self.list(&next, margin, Direction::Down);
        }
    }

    /// The far end of a feed, and under it the way that the value takes.
    fn hop(
        &mut self,
        feed: &Feed,
        owner: Owner,
        path: &[Step],
        detail: &Sentence,
        (lead, margin): (&str, &str),
        goes_on: bool,
    ) {
        self.layout.begin_action(lead, self.action(owner));
        self.layout.end_action(&format!("{}{}", self.report.address(owner), Traversal(path)), detail);
        let margin = format!("{margin}{}", if goes_on { " │    " } else { "      " });
        let hedge = match feed.role {
            _ if !feed.certain => "perhaps: ",
            report::SourceRole::Decides => "decides a condition or key: ",
            report::SourceRole::Branch => "in one branch of a condition: ",
            report::SourceRole::Value => "",
        };
        let name = |path: &[Step], whole: &str| match Traversal(path).to_string().trim_start_matches('.') {
            "" => whole.to_owned(),
            name => name.to_owned(),
        };
        let steps = feed.summary.map(|summary| vec![summary.clone()]).unwrap_or_else(|| {
            let taker = Sentence::of_code(name(feed.attribute, "value")).at(feed.location);
            let hops = feed.via.iter().map(|hop| Sentence::of("<- ").code(&hop.name).at(hop.location.as_ref()));
            let source = Sentence::of("<- ").code(name(feed.source, "some attribute"));
            [taker].into_iter().chain(hops).chain([source]).collect()
        });
        // A long route takes a line for each step.
        let is_long = steps.iter().map(|step| step.to_string().len()).sum::<usize>() > MAX_ROUTE;
        let mut lines = vec![Sentence::of(hedge)];
        for (at, step) in steps.into_iter().enumerate() {
            let start = if at > 0 && is_long { Sentence::of(" ") } else { lines.pop().unwrap_or_default() };
            lines.push(start.words(if at > 0 { " " } else { "" }).then(step));
        }
        lines.iter().for_each(|line| self.layout.sentence_line(&margin, Role::Comment, line));
    }

    fn action(&self, owner: Owner) -> &'a Action {
        match owner {
            Owner::Change(id) => &self.report.change(id).action,
            Owner::Output(index) => &self.report.outputs[index].action,
            Owner::Deferred(index) => &self.report.deferred[index].change.action,
            Owner::Drift(_) | Owner::Invocation(_) => &Action::NoOp,
        }
    }

    fn forces_replacement(&self, subject: &WhySubject) -> bool {
        subject.owner.as_change().is_some_and(|id| self.report.change(id).replace_paths.overlaps(&subject.path))
    }

    /// Only a resource change feeds anything.
    fn fed_by(&self, owner: Owner, path: &[Step]) -> Vec<Fan<'c, 'a>> {
        owner.as_change().map(|id| self.flow.downstream(id, path)).unwrap_or_default()
    }

    fn cause(&self, owner: Owner) -> Option<&'a Cause> {
        self.report.causes.get(owner.as_change()?)
    }

    /// The change's own part in what happens.
    fn own_part(&self, owner: Owner) -> Sentence {
        match self.cause(owner) {
            Some(cause) if cause.action == Action::Create => Sentence::of("new"),
            Some(cause) if cause.kind == CauseKind::Untraced => Sentence::of("cause not traced"),
            Some(cause) if cause.action.removes() || cause.edits.is_empty() => words::edits(cause),
            Some(cause) => words::with_forcing(cause, Sentence::of("edited: ").then(words::edits(cause))),
            None => Sentence::default(),
        }
    }

    fn origins(&self, owner: Owner, path: &[Step]) -> impl Iterator<Item = &'a report::Origin> {
        self.report
            .unknowns_of(owner)
            .iter()
            .filter(move |unknown| overlap(&unknown.path, path))
            .map(|unknown| &*unknown.origin)
    }

    fn is_providers(&self, owner: Owner, path: &[Step]) -> bool {
        let mut kinds = self.origins(owner, path).map(|origin| origin.kind).peekable();
        kinds.peek().is_some() && kinds.all(|kind| kind == OriginKind::Provider)
    }

    /// What a value is made of, besides the sources that the chain goes on to list.
    fn origin(&self, owner: Owner, path: &[Step]) -> Sentence {
        let origins: Vec<_> = self.origins(owner, path).collect();
        let known_after = Sentence::of("known after apply");
        match origins.iter().find_map(|origin| origin.stop.as_ref()) {
            _ if origins.is_empty() => Sentence::of("known when planning"),
            Some(stop) => known_after.words("; not traced past ").code(&stop.at).words(format!(": {}", stop.reason)),
            None if self.is_providers(owner, path) && origins.iter().all(|origin| origin.certain) => {
                known_after.words("; set by the provider")
            }
            None if self.is_providers(owner, path) => known_after.words("; probably set by the provider"),
            None => origins
                .iter()
                .flat_map(|origin| &origin.functions)
                .fold(known_after, |text, name| text.words("; from ").code(format!("{name}()"))),
        }
    }
}
