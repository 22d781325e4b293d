//! Which parts of a JSON document a query can read.
//!
//! The JSON report can be far larger than its plan: 8,000 changes with 8,000 root causes each list 64 million addresses.
//! `$.changes[?@.action == 'delete']` reads none of them, so they need not be built.

use std::rc::Rc;

use by_address::ByAddress;
use foldhash::{HashMap, HashSet};
use jsonpath_rust::parser::model::{
    Comparable, Filter, FilterAtom, FnArg, Segment, Selector, SingularQuery, SingularQuerySegment, Test, TestFunction,
};
use serde_json::Value;

/// What is read of one value. The default reads a scalar, and of an array or object only that it is there.
#[derive(Clone, Default)]
pub struct QueryReach {
    whole: bool,
    by_name: HashMap<String, Vec<Rc<QueryReach>>>,
    by_index: HashMap<usize, Rc<QueryReach>>,
    of_each_child: Vec<Rc<QueryReach>>,
    /// For `..`: what is read of this value and of every array or object below it.
    at_any_depth: Vec<Rc<QueryReach>>,
}

#[derive(Clone, Copy)]
pub enum QueryKey<'a> {
    Name(&'a str),
    Index(usize),
}

impl QueryReach {
    pub fn whole() -> QueryReach {
        QueryReach { whole: true, ..QueryReach::default() }
    }

    /// What is needed to find the matches of a query. That leaves out what is inside a match.
    pub fn of_query(segments: &[Segment]) -> QueryReach {
        let mut root = Root::default();
        let reach = root.segments(segments, QueryReach::default());
        root.0.merge(reach);
        root.0
    }

    /// All of each of `targets`, which are borrowed from `document`. The JSONPath library gives no other sure way to them.
    pub fn of_values<'a>(document: &Value, targets: impl Iterator<Item = &'a Value>) -> QueryReach {
        fn visit(value: &Value, targets: &HashSet<ByAddress<&Value>>) -> Option<QueryReach> {
            if targets.contains(&ByAddress(value)) {
                return Some(QueryReach::whole());
            }
            let inside = |child| visit(child, targets).map(Rc::new);
            let items = value.as_array().into_iter().flatten().enumerate();
            let fields = value.as_object().into_iter().flatten();
            let reach = QueryReach {
                by_index: items.filter_map(|(index, item)| Some((index, inside(item)?))).collect(),
                by_name: fields.filter_map(|(name, field)| inside(field).map(|it| (name.clone(), vec![it]))).collect(),
                ..QueryReach::default()
            };
            (!reach.by_index.is_empty() || !reach.by_name.is_empty()).then_some(reach)
        }
        visit(document, &targets.map(ByAddress).collect()).unwrap_or_default()
    }

    fn each_child(inner: Rc<QueryReach>) -> QueryReach {
        QueryReach { of_each_child: vec![inner], ..QueryReach::default() }
    }

    fn field(name: &str, inner: Rc<QueryReach>) -> QueryReach {
        QueryReach { by_name: [(name.to_owned(), vec![inner])].into_iter().collect(), ..QueryReach::default() }
    }

    /// For the reach of queries, which have nothing `by_index`.
    fn merge(&mut self, other: QueryReach) {
        self.whole |= other.whole;
        for (name, inner) in other.by_name {
            self.by_name.entry(name).or_default().extend(inner);
        }
        self.of_each_child.extend(other.of_each_child);
        self.at_any_depth.extend(other.at_any_depth);
    }
}

/// Collects what filters read from `$`, while each method returns what is read from `@`.
#[derive(Default)]
struct Root(QueryReach);

impl Root {
    /// `last` is what is read of each value that the segments select.
    fn segments(&mut self, segments: &[Segment], last: QueryReach) -> QueryReach {
        segments.iter().rev().fold(last, |rest, segment| self.segment(segment, Rc::new(rest)))
    }

    fn segment(&mut self, segment: &Segment, rest: Rc<QueryReach>) -> QueryReach {
        match segment {
            Segment::Descendant(inner) => {
                QueryReach { at_any_depth: vec![Rc::new(self.segment(inner, rest))], ..QueryReach::default() }
            }
            Segment::Selector(selector) => self.selector(selector, rest),
            Segment::Selectors(selectors) => merged(selectors.iter().map(|one| self.selector(one, rest.clone()))),
        }
    }

    fn selector(&mut self, selector: &Selector, rest: Rc<QueryReach>) -> QueryReach {
        match selector {
            Selector::Name(name) => QueryReach::field(name, rest),
            // `[-1]` depends on the length, which is not known until all items are built.
            Selector::Wildcard | Selector::Index(_) | Selector::Slice(..) => QueryReach::each_child(rest),
            Selector::Filter(filter) => {
                QueryReach::each_child(Rc::new(merged([self.filter(filter), Rc::unwrap_or_clone(rest)])))
            }
        }
    }

    fn filter(&mut self, filter: &Filter) -> QueryReach {
        match filter {
            Filter::Or(parts) | Filter::And(parts) => merged(parts.iter().map(|part| self.filter(part))),
            Filter::Atom(FilterAtom::Filter { expr, .. }) => self.filter(expr),
            Filter::Atom(FilterAtom::Test { expr, .. }) => self.test(expr, QueryReach::default()),
            Filter::Atom(FilterAtom::Comparison(comparison)) => {
                let sides: [&Comparable; 2] = comparison.vals().into();
                merged(sides.map(|side| self.comparable(side)))
            }
        }
    }

    fn comparable(&mut self, side: &Comparable) -> QueryReach {
        let along = |steps: &[SingularQuerySegment]| {
            steps.iter().rev().fold(QueryReach::whole(), |rest, step| match step {
                SingularQuerySegment::Name(name) => QueryReach::field(name, Rc::new(rest)),
                SingularQuerySegment::Index(_) => QueryReach::each_child(Rc::new(rest)),
            })
        };
        match side {
            Comparable::Literal(_) => QueryReach::default(),
            Comparable::Function(function) => self.function(function),
            Comparable::SingularQuery(SingularQuery::Current(steps)) => along(steps),
            Comparable::SingularQuery(SingularQuery::Root(steps)) => self.keep(along(steps)),
        }
    }

    fn test(&mut self, test: &Test, last: QueryReach) -> QueryReach {
        match test {
            Test::RelQuery(segments) => self.segments(segments, last),
            Test::AbsQuery(query) => {
                let reach = self.segments(&query.segments, last);
                self.keep(reach)
            }
            Test::Function(function) => self.function(function),
        }
    }

    fn function(&mut self, function: &TestFunction) -> QueryReach {
        let mut argument = |argument: &FnArg, last| match argument {
            FnArg::Literal(_) => QueryReach::default(),
            FnArg::Test(test) => self.test(test, last),
            FnArg::Filter(filter) => self.filter(filter),
        };
        match function {
            TestFunction::Count(nodes) => argument(nodes, QueryReach::default()),
            TestFunction::Length(value) => argument(value, QueryReach::each_child(Rc::default())),
            TestFunction::Value(nodes) => argument(nodes, QueryReach::whole()),
            TestFunction::Search(text, pattern) | TestFunction::Match(text, pattern) => {
                merged([text, pattern].map(|string| argument(string, QueryReach::default())))
            }
            TestFunction::Custom(_, values) => merged(values.iter().map(|value| argument(value, QueryReach::whole()))),
        }
    }

    fn keep(&mut self, from_root: QueryReach) -> QueryReach {
        self.0.merge(from_root);
        QueryReach::default()
    }
}

fn merged(parts: impl IntoIterator<Item = QueryReach>) -> QueryReach {
    let mut all = QueryReach::default();
    parts.into_iter().for_each(|part| all.merge(part));
    all
}

/// The ways in which a query arrives at one value, while a document is walked from its root.
#[derive(Default)]
pub struct Visits<'r> {
    whole: bool,
    /// One for each time that the value is selected.
    selected: Vec<&'r QueryReach>,
    /// One for each `..` that passes through it.
    passing: Vec<&'r QueryReach>,
}

impl<'r> Visits<'r> {
    pub fn whole() -> Self {
        Visits { whole: true, ..Visits::default() }
    }

    pub fn at_root(reaches: &[&'r QueryReach]) -> Self {
        let mut visits = Visits::default();
        reaches.iter().for_each(|reach| visits.add(reach));
        visits
    }

    /// None if nothing in that child is read.
    pub fn child(&self, key: QueryKey) -> Option<Self> {
        let mut child = Visits { whole: self.whole, selected: Vec::new(), passing: self.passing.clone() };
        for reach in self.selected.iter().chain(&self.passing) {
            let own = match key {
                QueryKey::Name(name) => reach.by_name.get(name).map(Vec::as_slice),
                QueryKey::Index(index) => reach.by_index.get(&index).map(std::slice::from_ref),
            };
            own.into_iter().flatten().chain(&reach.of_each_child).for_each(|inner| child.add(inner));
        }
        (child.whole || child.count() > 0).then_some(child)
    }

    /// Whether a scalar here is read. One that `..` only passes is not.
    pub fn reads_scalar(&self) -> bool {
        self.whole || !self.selected.is_empty()
    }

    pub fn count(&self) -> usize {
        self.selected.len() + self.passing.len()
    }

    fn add(&mut self, reach: &'r QueryReach) {
        self.whole |= reach.whole;
        self.selected.push(reach);
        self.passing.extend(reach.at_any_depth.iter().map(Rc::as_ref));
    }
}
