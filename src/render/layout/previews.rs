//! Lays out an unknown value with its preview and its forecast. Its line always says `(known after apply)`.

use foldhash::HashSet;

use super::line::UNKNOWN;
use super::line::{Role, Shown};
use super::values::{Setting, UnknownForm};
use super::writer::{Layout, PreviewNote};
use crate::base::value::UnknownId;
use crate::explain::forecast::Forecast;
use crate::redact::{Attribute, Redacted, Text};
use crate::report::diff::{self, Diff, DiffAction, DiffNode, TextPiece, UnknownDiff};
use crate::report::{self, Origin, OriginKind, Source, words};

impl<'a> Layout<'a, '_> {
    /// In the folded diff, and in the full one.
    pub(super) fn forms(&self, diff: &Diff, pending: &UnknownDiff) -> [UnknownForm; 2] {
        let is_copy =
            pending.id.and_then(|id| self.report.origin(id)).is_some_and(|origin| origin.kind == OriginKind::Provider);
        let stays = self.report.forecast_of(diff).is_some_and(Forecast::is_same);
        let full = match &pending.preview {
            // With no hole in it, it would look like a known value in its place.
            Some(preview) if known_scalar(preview).is_some() => UnknownForm::OldValue,
            // Only a forecast may say that nothing changes.
            Some(preview) if preview.edit != DiffAction::Keep || stays => UnknownForm::Preview,
            _ => UnknownForm::OldValue,
        };
        match &pending.old {
            Some(old) if stays && !matches!(old.node, DiffNode::Scalar) => [UnknownForm::Brief, full],
            // The provider's copy repeats arguments that stand beside it.
            _ if stays || is_copy => [UnknownForm::OldValue, full],
            _ => [full; 2],
        }
    }

    pub(super) fn brief(&mut self, unknown: &Diff<'a>) {
        self.plain(UNKNOWN);
        self.origins(unknown.unknowns());
        self.outlook(unknown);
    }

    pub(super) fn preview(&mut self, unknown: &Diff<'a>, preview: &Diff<'a>, at: Setting) {
        let (report, id) = (self.report, unknown.unknowns().first().copied());
        let unnamed = id.and_then(|id| unnamed_sources(preview, report.origin(id)?));
        self.preview_note =
            Some(PreviewNote { id, unnamed, forecast: id.zip(report.forecast_of(unknown)), forces: unknown.forces });
        self.written = id.filter(|id| report.forecasts.expected.contains_key(id)).map(|id| {
            let mut written = HashSet::default();
            report
                .origin(id)
                .into_iter()
                .flat_map(|origin| &origin.preview)
                .for_each(|plain| add_known_text(plain, &mut written));
            written
        });
        self.in_preview = true;
        self.value(preview, at);
        (self.in_preview, self.written) = (false, None);
    }

    /// Ends the line with a comment, if it is in a preview and only a forecast gives this text.
    pub(super) fn mark_if_expected(&mut self, pieces: impl Iterator<Item = TextPiece<'a>>) {
        if let Some(written) = &self.written {
            let text: Option<String> =
                pieces.map(|piece| if let TextPiece::Literal(text) = piece { Some(text) } else { None }).collect();
            self.is_expected |= text.is_some_and(|text| !written.contains(text.trim()));
        }
    }

    pub(super) fn put_preview_note(&mut self, note: &PreviewNote<'a>) {
        let is_guess = note.id.and_then(|id| self.report.origin(id)).is_some_and(|origin| origin.preview_is_guess);
        self.put_comment(Role::Comment, if is_guess { "probable preview " } else { "preview " });
        self.put(Role::Comment, UNKNOWN);
        self.line.defines.extend(note.id);
        let shown = if note.unnamed.is_some() { Shown::Full } else { Shown::Always };
        self.only(shown, |layout| layout.origins(note.id.as_slice()));
        for sources in note.unnamed.iter().filter(|sources| !sources.is_empty()) {
            self.only(Shown::Folded, |layout| {
                layout.line.start_note();
                layout.put(Role::Origin, " Also from: ");
                layout.source_list(sources);
            });
        }
        self.forecast(note.forecast, note.forces, note.unnamed.is_none());
    }

    /// Ends the line of an unknown value with how it will come out, and whether it forces replacement.
    pub(super) fn outlook(&mut self, unknown: &Diff<'a>) {
        let forecast = self.report.forecast_of(unknown);
        let known = match &unknown.node {
            DiffNode::Unknown(pending) => pending.id.zip(pending.preview.as_deref().and_then(known_scalar)),
            _ => None,
        };
        let stays = forecast.is_some_and(Forecast::is_same);
        // The provider's copy repeats an argument that stands beside it.
        let known = known.filter(|(id, _)| !stays && !self.traced(&[*id]).is_empty());
        let Some((id, value)) = known else {
            let forecast = unknown.unknowns().first().copied().zip(forecast);
            self.forecast(forecast, unknown.forces && unknown.moved.is_none(), unknown.unknowns().len() == 1);
            if unknown.moved.is_some() {
                self.forces(unknown);
            }
            return;
        };
        let lead = match (self.report.forecasts.expected.get(&id).map(|expected| expected.certain), forecast) {
            (Some(false), Some(_)) => "expected to change to ",
            (_, Some(forecast)) if forecast.certain => &format!("{} to ", words::outcome(forecast)),
            (Some(true), _) => "will be ",
            (Some(false), _) => "expected to be ",
            (None, _) => "preview: ",
        };
        self.put_comment(Role::Comment, lead);
        self.scalar(Some(value), false);
        self.forces(unknown);
    }

    /// If `names_sources`, the line has named all sources of the value.
    fn forecast(&mut self, forecast: Option<(UnknownId, &Forecast)>, forces: bool, names_sources: bool) {
        let stays = forecast.filter(|(_, forecast)| forces && forecast.is_same());
        if let (Some((id, forecast)), None) = (forecast, stays)
            && let Some(text) = words::forecast(self.report, id, forecast, names_sources)
        {
            self.put_comment(Role::Comment, text);
        }
        if forces {
            self.put_comment(Role::Danger, "forces replacement");
        }
        if let Some((id, forecast)) = stays {
            self.put(Role::Comment, words::forces_but_stays(self.report, id, forecast));
            self.put(Role::Comment, words::reason(forecast));
        }
    }
}

/// What the holes of the folded form leave for `From:` to name. `None` if it must stand whole.
fn unnamed_sources<'a>(preview: &Diff, origin: &'a Origin) -> Option<Vec<&'a Source>> {
    fn add<'a>(diff: &Diff<'a>, named: &mut HashSet<&'a Attribute>) {
        match &diff.node {
            _ if diff.edit == DiffAction::Keep || diff.fold.is_some() => {}
            DiffNode::Encoded(_, inner) => add(inner, named),
            DiffNode::Swap(sides) => add(&sides[1], named),
            DiffNode::Collection(all) => all.members.iter().for_each(|member| add(&member.diff, named)),
            DiffNode::Lines(text) if text.brief.is_some() => {}
            _ => {
                let pieces = diff.after.and_then(diff::as_text).into_iter().flat_map(diff::pieces);
                let holes =
                    pieces.filter_map(|piece| if let TextPiece::Hole(hole) = piece { Some(hole) } else { None });
                let whole = if let Some(Redacted::Hole(hole)) = diff.after { Some(&**hole) } else { None };
                named.extend(holes.chain(whole).filter(|hole| hole.sources.len() == 1).map(|hole| &hole.sources[0]));
            }
        }
    }
    let mut named = HashSet::default();
    add(preview, &mut named);
    let is_plain = origin.certain && origin.stop.is_none() && origin.functions.is_empty();
    let others: Vec<_> = origin.sources.iter().filter(|source| !named.contains(&source.attribute)).collect();
    let are_values = others.iter().all(|source| source.role == report::SourceRole::Value);
    (is_plain && are_values && others.len() < origin.sources.len()).then_some(others)
}

fn known_scalar<'a>(preview: &Diff<'a>) -> Option<&'a Redacted> {
    let is_known = |value: &&Redacted| {
        matches!(value, Redacted::Bool(_) | Redacted::Number(_)) || matches!(diff::as_text(value), Some(Text::Plain(_)))
    };
    if matches!(preview.node, DiffNode::Scalar) { preview.after.filter(is_known) } else { None }
}

/// The scalars and lines of a preview in which there is no hole.
fn add_known_text<'a>(preview: &'a Redacted, known: &mut HashSet<&'a str>) {
    match preview {
        Redacted::Bool(flag) => known.extend([if *flag { "true" } else { "false" }]),
        Redacted::Number(digits) => known.extend([&**digits]),
        _ => {}
    }
    for piece in diff::as_text(preview).into_iter().flat_map(diff::pieces) {
        if let TextPiece::Literal(text) = piece {
            known.extend(text.split('\n').map(str::trim));
        }
    }
    let children =
        preview.items().iter().chain(preview.entries().iter().map(|(_, child)| child)).chain(preview.content());
    children.for_each(|child| add_known_text(child, known));
}
