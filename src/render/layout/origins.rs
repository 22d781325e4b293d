//! Says where an unknown value comes from, in words that keep a guess apart from a fact.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::line::{NO_SYMBOL, Role, Shown};
use super::writer::Layout;
use crate::base::value::UnknownId;
use crate::input::notice::Notice;
use crate::report::diff::DiffAction;
use crate::report::{self, Origin, OriginKind, Source};

/// The folded form names this many sources, and counts the rest.
const NAMED_SOURCES: usize = 3;

/// Most lines have so few origins and sources that these need no allocation.
type Few<T> = SmallVec<[T; 4]>;

impl<'a> Layout<'a, '_> {
    /// Continues the line with `From: ...`. A sensitive value may hold several unknowns.
    pub(super) fn origins(&mut self, ids: &[UnknownId]) {
        self.line.defines.extend(ids);
        let origins = self.traced(ids);
        if origins.is_empty() {
            return;
        }
        let sources = sources(&origins);
        let with_role = |role| sources.iter().copied().filter(|source| source.role == role).collect::<Few<_>>();
        let [values, deciders, branches] =
            [report::SourceRole::Value, report::SourceRole::Decides, report::SourceRole::Branch].map(with_role);
        let mut functions: Vec<&str> = origins.iter().flat_map(|origin| origin.functions.iter().copied()).collect();
        functions.sort_unstable();
        functions.dedup();
        let is_only_decided = values.is_empty() && branches.is_empty() && functions.is_empty();
        let stop = origins.iter().find_map(|origin| origin.stop.as_ref());

        let mut separator = match sources.len() + functions.len() {
            _ if origins.iter().all(|origin| origin.certain) => " From: ",
            0 => " From: ",
            _ if stop.is_some() => " Possibly from: ",
            1 => " Probably from: ",
            _ if origins.len() > 1 => " From some of: ",
            _ => " From one of: ",
        };
        if !sources.is_empty() || !functions.is_empty() || stop.is_some() {
            self.line.start_note();
        }
        let mut next = |layout: &mut Self| layout.put(Role::Origin, std::mem::replace(&mut separator, ", "));
        if !values.is_empty() {
            next(self);
            self.source_list(&values);
        }
        for function in functions {
            next(self);
            self.put_display(Role::Origin, format_args!("{function}()"));
        }
        if !branches.is_empty() {
            next(self);
            let is_hedged = values.is_empty() && origins.iter().any(|origin| !origin.certain);
            self.put(Role::Origin, if is_hedged || branches.len() == 1 { "" } else { "one of " });
            self.source_list(&branches);
            self.put(Role::Origin, if is_hedged || branches.len() > 1 { "" } else { " or another value" });
        }
        if !deciders.is_empty() {
            next(self);
            self.put(Role::Origin, if is_only_decided { "a choice that depends on " } else { "depending on " });
            self.source_list(&deciders);
        }
        if let Some(stop) = stop {
            next(self);
            match self.report.notices.contains(&Notice::OnlyJson) && stop.reason.contains("--source") {
                // The notice gives the remedy once for all.
                true => self.put_display(Role::Origin, format_args!("{} (not traced)", stop.at)),
                false => self.put_display(Role::Origin, format_args!("{} (not traced: {})", stop.at, stop.reason)),
            }
        }
    }

    pub(super) fn source_list(&mut self, sources: &[&'a Source]) {
        let list = |layout: &mut Self, sources: &[&'a Source], separator: &str| {
            for (index, source) in sources.iter().enumerate() {
                layout.put(Role::Origin, if index == 0 { separator } else { ", " });
                layout.put_display(Role::Source(&source.attribute), &source.attribute);
            }
        };
        let (named, rest) = sources.split_at(sources.len().min(NAMED_SOURCES));
        list(self, named, "");
        if !rest.is_empty() {
            self.only(Shown::Full, |layout| list(layout, rest, ", "));
            self.only(Shown::Folded, |layout| {
                layout.put_display(Role::Origin, format_args!(" and {} more", rest.len()))
            });
        }
    }

    /// In the full form, lines that say where the argument is written and how each source reaches it.
    pub(super) fn routes(&mut self, ids: &[UnknownId], depth: usize) {
        if ids.is_empty() {
            return;
        }
        self.only(Shown::Full, |layout| {
            let origins = layout.traced(ids);
            if let Some(location) = origins.iter().find_map(|origin| origin.location.as_ref()) {
                layout.begin(depth, NO_SYMBOL, DiffAction::Keep);
                layout.put_display(Role::Comment, format_args!("# set at {location}"));
                layout.end();
            }
            sources(&origins)
                .into_iter()
                .filter(|source| !source.via.is_empty())
                .for_each(|one| layout.route(one, depth));
        });
    }

    fn route(&mut self, source: &'a Source, depth: usize) {
        self.begin(depth, NO_SYMBOL, DiffAction::Keep);
        self.put(Role::Comment, "# via ");
        for hop in &source.via {
            self.put(Role::Comment, &hop.name);
            if let Some(location) = &hop.location {
                self.put_display(Role::Comment, format_args!(" ({location})"));
            }
            self.put(Role::Comment, " <- ");
        }
        self.put_display(Role::Source(&source.attribute), &source.attribute);
        self.end();
    }

    /// The origins that are not the provider's.
    pub(super) fn traced(&self, ids: &[UnknownId]) -> Few<&'a Origin> {
        ids.iter()
            .filter_map(|id| self.report.origin(*id))
            .filter(|origin| origin.kind != OriginKind::Provider)
            .collect()
    }
}

/// Each source once. One origin has no duplicates of its own.
fn sources<'a>(origins: &[&'a Origin]) -> Few<&'a Source> {
    let mut seen = HashSet::default();
    let all = origins.iter().flat_map(|origin| origin.sources.iter());
    all.filter(|source| origins.len() == 1 || seen.insert(&source.attribute)).collect()
}
