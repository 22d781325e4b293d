//! Rewrites a rule's query so that it takes account of the values that are unknown or masked.
//!
//! In the document that a rule reads, such a value is an object with the one key [`HIDDEN`]. So where
//! `@.after.acl == 'public'` cannot be answered, `@.after[HIDDEN] || @.after.acl[HIDDEN]` holds. With `||` and that, the
//! filter finds all that may match. With `&&` and its negation, it finds all that surely does.

use jsonpath_rust::parser::model::{
    Comparable, Filter, FilterAtom, FnArg, Segment, Selector, SingularQuery, SingularQuerySegment, Test, TestFunction,
};

use crate::render::HIDDEN;

/// What a test of a hidden value is taken to give.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    Matches,
    DoesNotMatch,
}

/// The queries that together find all that `segments` may match.
pub fn possible(segments: &[Segment]) -> Vec<Vec<Segment>> {
    let whole = resolved(segments, Doubt::Matches);
    // Only the `before` and `after` of a change have marks, and a path such as `$.changes[*].after` leads there.
    let may_be_in_a_side = |at: &usize| *at >= 3 || whole[..=*at].iter().any(|it| matches!(it, Segment::Descendant(_)));
    let on_the_way = (0..whole.len()).filter(may_be_in_a_side);
    let mut all: Vec<_> = on_the_way.map(|at| hidden_before(&whole, at)).collect();
    all.push(whole);
    all
}

pub fn resolved(segments: &[Segment], doubt: Doubt) -> Vec<Segment> {
    let of_filter = |filter: &Filter| Selector::Filter(resolved_filter(filter, doubt));
    segments.iter().map(|segment| with_filters(segment, &of_filter)).collect()
}

fn resolved_filter(filter: &Filter, doubt: Doubt) -> Filter {
    let under =
        |is_negated: bool| if is_negated == (doubt == Doubt::Matches) { Doubt::DoesNotMatch } else { Doubt::Matches };
    let all = |parts: &[Filter]| parts.iter().map(|part| resolved_filter(part, doubt)).collect();
    let mut hidden = Vec::new();
    let own = match filter {
        Filter::Or(parts) => Filter::Or(all(parts)),
        Filter::And(parts) => Filter::And(all(parts)),
        Filter::Atom(FilterAtom::Filter { expr, not }) => {
            Filter::Atom(FilterAtom::filter(resolved_filter(expr, under(*not)), *not))
        }
        // That a value exists is known even if the value is not.
        Filter::Atom(FilterAtom::Test { expr, not }) if let Test::RelQuery(path) = &**expr => {
            add_path(path, &mut hidden);
            Filter::Atom(FilterAtom::test(Test::RelQuery(resolved(path, under(*not))), *not))
        }
        _ => {
            add_filter(filter, &mut hidden);
            filter.clone()
        }
    };
    let test = |path| Filter::Atom(FilterAtom::test(Test::RelQuery(path), doubt == Doubt::DoesNotMatch));
    let parts = std::iter::once(own).chain(hidden.into_iter().map(test)).collect();
    if doubt == Doubt::Matches { Filter::Or(parts) } else { Filter::And(parts) }
}

/// Adds the path of each mark that would leave the filter's result open.
fn add_filter(filter: &Filter, hidden: &mut Vec<Vec<Segment>>) {
    match filter {
        Filter::Or(parts) | Filter::And(parts) => parts.iter().for_each(|part| add_filter(part, hidden)),
        Filter::Atom(FilterAtom::Filter { expr, .. }) => add_filter(expr, hidden),
        Filter::Atom(FilterAtom::Test { expr, .. }) => add_test(expr, hidden),
        Filter::Atom(FilterAtom::Comparison(comparison)) => {
            let sides = <[&Comparable; 2]>::from(comparison.vals());
            let compares_two_values = sides.iter().all(|side| matches!(side, Comparable::SingularQuery(_)));
            for side in sides {
                match side {
                    Comparable::Function(function) => add_function(function, hidden),
                    Comparable::SingularQuery(SingularQuery::Current(steps)) => {
                        let path = Vec::from_iter(steps.iter().map(|step| match step {
                            SingularQuerySegment::Name(name) => Segment::name(name),
                            SingularQuerySegment::Index(index) => Segment::Selector(Selector::Index(*index)),
                        }));
                        if compares_two_values {
                            // Two collections may differ in a hidden value at any depth.
                            hidden.push([&path[..], &[Segment::Descendant(Segment::name(HIDDEN).into())]].concat());
                        }
                        add_test(&Test::RelQuery(path), hidden);
                    }
                    _ => {}
                }
            }
        }
    }
}

fn add_test(test: &Test, hidden: &mut Vec<Vec<Segment>>) {
    match test {
        Test::RelQuery(path) => {
            add_path(path, hidden);
            hidden.push(hidden_before(&unfiltered(path), path.len()));
            // What a filter within a function reads decides how many values that function gets.
            for (at, segment) in path.iter().enumerate() {
                let mut inner = Vec::new();
                filters_of(segment).for_each(|filter| add_filter(filter, &mut inner));
                hidden.extend(inner.into_iter().map(|rest| [unfiltered(&path[..=at]), rest].concat()));
            }
        }
        Test::Function(function) => add_function(function, hidden),
        Test::AbsQuery(_) => {}
    }
}

fn add_function(function: &TestFunction, hidden: &mut Vec<Vec<Segment>>) {
    let arguments = match function {
        TestFunction::Length(one) => vec![&**one],
        TestFunction::Value(one) | TestFunction::Count(one) => vec![one],
        TestFunction::Search(text, pattern) | TestFunction::Match(text, pattern) => vec![text, pattern],
        TestFunction::Custom(_, all) => all.iter().collect(),
    };
    if let TestFunction::Search(FnArg::Test(text), _) | TestFunction::Match(FnArg::Test(text), _) = function
        && let Test::RelQuery(path) = &**text
        && let Some(Segment::Selector(Selector::Name(_))) = path.last()
    {
        // A rule sees JSON text as its content, in which a search for text would never find anything.
        hidden.push([unfiltered(path), vec![Segment::Selector(Selector::Wildcard)]].concat());
    }
    for argument in arguments {
        match argument {
            FnArg::Literal(_) => {}
            FnArg::Test(test) => add_test(test, hidden),
            FnArg::Filter(filter) => add_filter(filter, hidden),
        }
    }
}

/// The marks on the values that a path leads through.
fn add_path(path: &[Segment], hidden: &mut Vec<Vec<Segment>>) {
    let path = unfiltered(path);
    hidden.extend((0..path.len()).map(|at| hidden_before(&path, at)));
}

/// The mark on the value to which segment `at` is applied. For `..`, that is every value below it too.
fn hidden_before(path: &[Segment], at: usize) -> Vec<Segment> {
    let mark = Segment::name(HIDDEN);
    let mark = if let Some(Segment::Descendant(_)) = path.get(at) { Segment::Descendant(mark.into()) } else { mark };
    [&path[..at], &[mark]].concat()
}

/// With `*` for each filter. Copying a filter into each path would double the query with each level of filters.
fn unfiltered(path: &[Segment]) -> Vec<Segment> {
    path.iter().map(|segment| with_filters(segment, &|_| Selector::Wildcard)).collect()
}

fn with_filters(segment: &Segment, replace: &dyn Fn(&Filter) -> Selector) -> Segment {
    let selector = |it: &Selector| if let Selector::Filter(filter) = it { replace(filter) } else { it.clone() };
    match segment {
        Segment::Descendant(inner) => Segment::Descendant(with_filters(inner, replace).into()),
        Segment::Selector(one) => Segment::Selector(selector(one)),
        Segment::Selectors(several) => Segment::Selectors(several.iter().map(selector).collect()),
    }
}

fn filters_of(segment: &Segment) -> impl Iterator<Item = &Filter> {
    selectors_of(segment).iter().filter_map(|it| if let Selector::Filter(filter) = it { Some(filter) } else { None })
}

fn selectors_of(segment: &Segment) -> &[Selector] {
    match segment {
        Segment::Descendant(inner) => selectors_of(inner),
        Segment::Selector(one) => std::slice::from_ref(one),
        Segment::Selectors(several) => several,
    }
}
