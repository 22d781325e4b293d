//! The edits between two versions of an argument.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::align::align;
use super::list::{EditId, Edits, Side, UndoneEdits};
use super::text::TextPatch;
use crate::base::address::Str;
use crate::base::value::digest::hash;
use crate::base::value::{Gap, Location};
use crate::input::config::references::constant;
use crate::input::config::{Argument, Call, Expr, SourceSpan, hcl};

pub enum Patch {
    Same(Expr),
    /// The base, then the head.
    Swap(EditId, Box<[Expr; 2]>),
    Text(TextPatch, Box<[Expr; 2]>),
    Object(Vec<(Expr, Presence, Patch)>),
    Tuple(Vec<(Presence, Patch)>),
    /// The head's call, without its arguments.
    Call(Call, Vec<Patch>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Both,
    Added(EditId),
    Removed(EditId),
}

/// An expression and where it stands.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    expr: &'a Expr,
    file: &'a Str,
    line: usize,
    span: Option<&'a SourceSpan>,
}

impl Presence {
    pub fn holds(self, undone: &UndoneEdits) -> bool {
        match self {
            Presence::Both => true,
            Presence::Added(edit) => !undone.has(edit),
            Presence::Removed(edit) => undone.has(edit),
        }
    }

    pub fn only_in(side: Side, edit: EditId) -> Presence {
        if side == Side::Head { Presence::Added(edit) } else { Presence::Removed(edit) }
    }
}

impl<'a> Placed<'a> {
    pub fn of(argument: &'a Argument) -> Option<Placed<'a>> {
        let Location { file, line } = argument.location.as_ref()?;
        Some(Placed { expr: &argument.expr, file, line: *line, span: argument.span.as_deref() })
    }

    fn is_override(&self) -> bool {
        self.file.rsplit('/').next().is_some_and(hcl::is_override)
    }

    fn lines(&self) -> RangeInclusive<usize> {
        self.line..=self.span.map_or(self.line, |span| span.last_line)
    }

    /// None if it is not known where they stand.
    fn parts(self, exprs: impl ExactSizeIterator<Item = &'a Expr>) -> Option<Vec<Placed<'a>>> {
        match self.span.filter(|span| span.last_line > span.first_line) {
            None => Some(exprs.map(|expr| Placed { expr, span: None, ..self }).collect()),
            Some(span) => (span.parts.len() == exprs.len()).then(|| {
                let place = |(expr, span): (_, &'a SourceSpan)| Placed {
                    expr,
                    line: span.first_line,
                    span: Some(span),
                    ..self
                };
                exprs.zip(&span.parts).map(place).collect()
            }),
        }
    }

    fn text(&self) -> Option<(&'a str, Location)> {
        let span = self.span.filter(|span| span.last_line > span.first_line)?;
        let (text, range) = span.text.as_ref()?;
        Some((text.get(range.clone())?, Location { file: self.file.clone(), line: span.first_line }))
    }

    /// For a member that `whole` has lost. If that has one line, it is the line that was edited.
    fn removed_from(self, whole: Placed, edits: &mut Edits) -> (Presence, Patch) {
        match whole.lines() {
            lines if lines.start() == lines.end() => {
                (Presence::Removed(edits.add(whole.file, Side::Head, lines)), Patch::Same(self.expr.clone()))
            }
            _ => self.alone(Side::Base, edits),
        }
    }

    /// For one that only this side has.
    pub fn alone(self, side: Side, edits: &mut Edits) -> (Presence, Patch) {
        (Presence::only_in(side, edits.add(self.file, side, self.lines())), Patch::Same(self.expr.clone()))
    }
}

impl Patch {
    pub fn new(base: Placed, head: Placed, edits: &mut Edits) -> Patch {
        if hash(base.expr) == hash(head.expr) {
            return Patch::Same(head.expr.clone());
        }
        let exprs = || Box::new([base.expr.clone(), head.expr.clone()]);
        // The line that counts again was there all along, and what is edited is the override that hid it.
        if base.is_override() && !head.is_override() {
            return Patch::Swap(edits.add(base.file, Side::Base, base.lines()), exprs());
        }
        Patch::of_parts(base, head, edits).unwrap_or_else(|| {
            let exprs = exprs();
            match base.text().zip(head.text()).filter(|(old, new)| old.0 != new.0) {
                Some((old, new)) => Patch::Text(TextPatch::new((old.0, &old.1), (new.0, &new.1), true, edits), exprs),
                None => Patch::Swap(edits.add(head.file, Side::Head, head.lines()), exprs),
            }
        })
    }

    fn of_parts(base: Placed, head: Placed, edits: &mut Edits) -> Option<Patch> {
        Some(match (base.expr, head.expr) {
            (Expr::Object(old), Expr::Object(new)) => {
                let positions = |entries: &[(Expr, Expr)]| {
                    let all: HashMap<u64, usize> =
                        entries.iter().zip(0..).map(|((key, _), at)| (hash(key), at)).collect();
                    (all.len() == entries.len()).then_some(all)
                };
                let (mut old_keys, _) = (positions(old)?, positions(new)?);
                let olds = base.parts(old.iter().map(|(_, value)| value))?;
                let news = head.parts(new.iter().map(|(_, value)| value))?;
                let mut members = Vec::new();
                for ((key, _), value) in new.iter().zip(news) {
                    let (presence, patch) = member(old_keys.remove(&hash(key)).map(|at| olds[at]), Some(value), edits)?;
                    members.push((key.clone(), presence, patch.folded()));
                }
                for ((key, _), value) in old.iter().zip(olds).filter(|((key, _), _)| old_keys.contains_key(&hash(key)))
                {
                    let (presence, patch) = value.removed_from(head, edits);
                    members.push((key.clone(), presence, patch));
                }
                Patch::Object(members)
            }
            (Expr::Tuple(old), Expr::Tuple(new)) => {
                let (olds, news) = (base.parts(old.iter())?, head.parts(new.iter())?);
                let pairs = align(old, new, hash, |expr| match expr {
                    Expr::Object(entries) => entries.iter().map(hash).collect(),
                    _ => Vec::new(),
                });
                let pair = |(i, j): (Option<usize>, Option<usize>)| match (i, j) {
                    (Some(i), None) => Some(olds[i].removed_from(head, edits)),
                    _ => member(i.map(|i| olds[i]), j.map(|j| news[j]), edits),
                };
                Patch::Tuple(pairs.into_iter().filter_map(pair).map(|(presence, it)| (presence, it.folded())).collect())
            }
            (Expr::Call(old), Expr::Call(new))
                if (&old.name, old.expand, old.arguments.len()) == (&new.name, new.expand, new.arguments.len()) =>
            {
                let pairs = base.parts(old.arguments.iter())?.into_iter().zip(head.parts(new.arguments.iter())?);
                let arguments = pairs.map(|(old, new)| Patch::new(old, new, edits)).collect();
                Patch::Call(Call { name: new.name.clone(), arguments: Vec::new(), expand: new.expand }, arguments)
            }
            _ => return None,
        })
    }

    /// Every trial evaluates a large table again, so its constant members are worked out here, once.
    fn folded(self) -> Patch {
        match self {
            Patch::Same(expr) => Patch::Same(constant(&expr).map_or(expr, Expr::Literal)),
            edited => edited,
        }
    }

    pub fn expr(&self, undone: &UndoneEdits) -> Expr {
        match self {
            Patch::Same(expr) => expr.clone(),
            Patch::Swap(edit, exprs) => exprs[usize::from(!undone.has(*edit))].clone(),
            Patch::Text(text, exprs) => match text.edits().filter(|edit| undone.has(*edit)).count() {
                0 => exprs[1].clone(),
                count if count == text.edits().count() => exprs[0].clone(),
                _ => hcl::parse_expression(&text.text(undone)).unwrap_or_else(|| Expr::Literal(Gap::Failed.into())),
            },
            Patch::Object(members) => {
                let present = members.iter().filter(|(_, presence, _)| presence.holds(undone));
                Expr::Object(present.map(|(key, _, value)| (key.clone(), value.expr(undone))).collect())
            }
            Patch::Tuple(members) => {
                let present = members.iter().filter(|(presence, _)| presence.holds(undone));
                Expr::Tuple(present.map(|(_, member)| member.expr(undone)).collect())
            }
            Patch::Call(call, arguments) => {
                let arguments = arguments.iter().map(|argument| argument.expr(undone)).collect();
                Expr::Call(Box::new(Call { arguments, ..call.clone() }))
            }
        }
    }
}

/// For an expression that either side may lack.
pub fn member(base: Option<Placed>, head: Option<Placed>, edits: &mut Edits) -> Option<(Presence, Patch)> {
    match (base, head) {
        (Some(base), Some(head)) => Some((Presence::Both, Patch::new(base, head, edits))),
        (Some(base), None) => Some(base.alone(Side::Base, edits)),
        (None, head) => Some(head?.alone(Side::Head, edits)),
    }
}
