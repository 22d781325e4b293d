//! Turns the lines of a layout into markup, and changes none of their text.
//!
//! Both forms of the diff are in the page, and the style sheet shows one. Neighbouring lines that
//! look alike share an element: the number of elements is what makes a large page slow to open.

use foldhash::HashSet;
use maud::{Markup, PreEscaped, html};

use super::anchors::Anchor;
use super::review::Review;
use super::routes::Routes;
use super::words::{escaped_content, visible};
use crate::base::value::UnknownId;
use crate::redact::{Attribute, Placeholder};
use crate::render::layout::{Line, Role, Shown};
use crate::report::diff::DiffAction;

/// The style sheet indents wrapped lines down to this depth.
const MAX_DEPTH: usize = 6;
/// Room for the lines of most entries.
const ENTRY_BYTES: usize = 8 << 10;

pub struct LineWriter<'r, 'a> {
    review: &'r Review<'a>,
    routes: &'r mut Routes<'a>,
    with_full: bool,
    heading: Option<String>,
    out: String,
    /// The look of the open element, if the next line may join it.
    run: Option<(DiffAction, Shown, usize)>,
    /// The unknown values to which the sources and holes now being written belong.
    current: Vec<UnknownId>,
    placed: HashSet<UnknownId>,
    has_folds: bool,
}

pub struct DiffMarkup {
    pub heading: Markup,
    /// The ids that have no line of their own.
    pub anchors: Markup,
    pub lines: Markup,
    pub has_folds: bool,
}

impl<'r, 'a> LineWriter<'r, 'a> {
    pub fn new(review: &'r Review<'a>, routes: &'r mut Routes<'a>, with_full: bool) -> Self {
        let (out, (current, placed)) = (String::with_capacity(ENTRY_BYTES), Default::default());
        LineWriter { review, routes, with_full, heading: None, out, run: None, current, placed, has_folds: false }
    }

    pub fn push(&mut self, line: &Line<'a>) {
        if self.heading.is_none() {
            self.spans(line);
            self.heading = Some(self.out.trim_start_matches([' ', '#']).into());
            self.out.clear();
            return;
        }
        if !line.defines.is_empty() {
            self.current.clone_from(&line.defines);
        }
        self.open(line);
        (0..line.depth).for_each(|_| self.out.push_str("    "));
        if !line.symbol.is_empty() {
            self.element("", line.symbol, " ");
        }
        self.spans(line);
        self.out.push('\n');
    }

    /// A link to one of `unknowns` that got no line of its own leads to the top of the entry.
    pub fn finish(mut self, unknowns: impl Iterator<Item = UnknownId>) -> DiffMarkup {
        self.close();
        let anchors = empty_anchors(&self.claim(unknowns));
        let heading = PreEscaped(self.heading.unwrap_or_default());
        DiffMarkup { heading, anchors, lines: PreEscaped(self.out), has_folds: self.has_folds }
    }

    /// The ids of `unknowns` that are not in the page yet.
    fn claim(&mut self, unknowns: impl Iterator<Item = UnknownId>) -> Vec<Anchor<'r>> {
        let anchors = &self.review.anchors;
        unknowns.filter_map(|id| anchors.unknown(id).filter(|_| self.placed.insert(id))).collect()
    }

    fn open(&mut self, line: &Line) {
        let ids = self.claim(line.defines.iter().copied());
        let edit = line.edit;
        let depth = line.depth.min(MAX_DEPTH);
        let run = ids.is_empty().then_some((edit, line.shown, depth));
        if run.is_some() && run == self.run {
            return;
        }
        self.close();
        self.run = run;
        let edit = match edit {
            DiffAction::Keep => "",
            DiffAction::Create => " add",
            DiffAction::Delete => " del",
            DiffAction::Update => " mod",
        };
        let form = self.form(line.shown);
        self.out.push_str("<span class=\"d");
        self.out.push(char::from(b"0123456"[depth]));
        self.out.push_str(edit);
        form.iter().for_each(|form| self.out.extend([" ", form]));
        ids.first().iter().for_each(|[entry, line]| self.out.extend(["\" id=\"", entry, line]));
        self.out.push_str("\">");
        if let [_, others @ ..] = &ids[..] {
            self.out.push_str(&empty_anchors(others).0);
        }
    }

    fn close(&mut self) {
        if !self.out.is_empty() {
            self.out.push_str("</span>");
        }
    }

    /// The class of what stands in only one form.
    fn form(&mut self, shown: Shown) -> Option<&'static str> {
        let class = match shown {
            Shown::Full => Some("full"),
            Shown::Folded if self.with_full => Some("brief"),
            Shown::Folded | Shown::Always => None,
        };
        self.has_folds |= class.is_some();
        class
    }

    fn spans(&mut self, line: &Line<'a>) {
        for span in line.spans().filter(|span| !span.text.is_empty()) {
            let text = span.text;
            let form = if span.shown == line.shown { None } else { self.form(span.shown) };
            // Nearly every line has one, so it is worth an element less.
            if let (Some(form), Role::Padding) = (form, span.role) {
                self.out.push_str("<s class=\"");
                self.out.push_str(form);
                self.element("\">", text, "</s>");
                continue;
            }
            form.iter().for_each(|form| self.out.extend(["<span class=\"", form, "\">"]));
            match span.role {
                Role::Plain => escaped_content(text, &mut self.out),
                Role::Padding => self.element("<s>", text, "</s>"),
                Role::Strong => self.element("<b>", text, "</b>"),
                Role::Comment => self.element("<i>", text, "</i>"),
                Role::Danger => self.element("<strong>", text, "</strong>"),
                Role::Changed => self.element("<mark>", text, "</mark>"),
                Role::Origin => self.element("<em>", text, "</em>"),
                Role::Source(attribute) => self.source(attribute, text),
                Role::Hole(hole) => self.hole(hole, text),
            }
            self.out.extend(form.map(|_| "</span>"));
        }
    }

    /// It is inlined so that the tags are copied as constants, since a large page has millions.
    #[inline(always)]
    fn element(&mut self, open: &str, text: &str, close: &str) {
        self.out.push_str(open);
        escaped_content(text, &mut self.out);
        self.out.push_str(close);
    }

    fn source(&mut self, attribute: &'a Attribute, text: &str) {
        let route = self.routes.describe(&self.current, attribute);
        let id = self.review.anchors.source(attribute);
        self.out.extend(id.map_or(["<em", "", "", ""], |[entry, line]| ["<a href=\"#", entry, line, "\""]));
        if let Some(route) = route {
            self.out.push_str(" title=\"");
            self.out.push_str(&route);
            self.out.push('"');
        }
        self.out.push('>');
        escaped_content(text, &mut self.out);
        self.out.push_str(if id.is_some() { "</a>" } else { "</em>" });
    }

    /// Links each source that the text of a hole names.
    fn hole(&mut self, hole: &'a Placeholder, mut text: &str) {
        self.out.push_str("<var>");
        for attribute in &hole.sources {
            let name = visible(attribute);
            let Some((before, after)) = text.split_once(&name) else { break };
            escaped_content(before, &mut self.out);
            self.source(attribute, &name);
            text = after;
        }
        escaped_content(text, &mut self.out);
        self.out.push_str("</var>");
    }
}

fn empty_anchors(ids: &[Anchor]) -> Markup {
    html! { @for [entry, line] in ids { a id={ (PreEscaped(entry)) (PreEscaped(line)) } {} } }
}
