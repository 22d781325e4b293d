//! Finds, among many statements, the few that may cover another, so that not every pair has to be compared.
//!
//! `arn:aws:s3:::logs/*` can only cover values that start with `arn:aws:s3:::logs/`. So each statement is listed under how
//! its values start, for its actions, its resources and its principals.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::cover::axis_of;
use super::statement::{Statement, StatementField};

/// A shorter list is not worth an index.
const MAX_UNINDEXED: usize = 16;

#[derive(Default)]
pub struct StatementList<'a> {
    /// In the order of the plan.
    pub all: Vec<&'a Statement>,
    by_axis: OnceLock<HashMap<&'a str, StatementsByStart>>,
}

#[derive(Default)]
struct StatementsByStart {
    /// Positions in the list, by the text before a value's first `*`, in lower case.
    positions: HashMap<String, Vec<usize>>,
    lengths: BTreeSet<usize>,
}

impl<'a> StatementList<'a> {
    /// Those that may apply to some request of `narrow`, in their order.
    pub fn that_may_cover(&self, narrow: &Statement) -> Vec<&'a Statement> {
        if self.all.len() <= MAX_UNINDEXED {
            return self.all.clone();
        }
        let axes = BTreeSet::from_iter(narrow.fields.iter().filter_map(axis_of));
        // Only a statement that matches on every axis counts, so the axis with the fewest matches will do.
        let matches = axes.into_iter().filter_map(|axis| self.matching(narrow, axis));
        let Some(fewest) = matches.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>()) else {
            return self.all.clone();
        };
        BTreeSet::from_iter(fewest.into_iter().flatten()).into_iter().map(|at| self.all[*at]).collect()
    }

    /// The lists for each start of each value that `narrow` has on one axis. None if it names what it leaves out there.
    fn matching(&self, narrow: &Statement, axis: &str) -> Option<Vec<&Vec<usize>>> {
        let fields = || narrow.fields.iter().filter(|field| axis_of(field) == Some(axis));
        if fields().any(StatementField::is_negated) {
            return None;
        }
        let Some(index) = self.by_axis.get_or_init(|| self.index()).get(axis) else { return Some(Vec::new()) };
        let mut lists = HashMap::default();
        for text in fields().flat_map(|field| &field.values).map(|value| value.key().to_lowercase()) {
            let starts = index.lengths.range(..=text.len()).filter_map(|length| text.get(..*length));
            lists.extend(starts.filter_map(|start| index.positions.get_key_value(start)));
        }
        Some(lists.into_values().collect())
    }

    fn index(&self) -> HashMap<&'a str, StatementsByStart> {
        let mut by_axis = HashMap::<_, StatementsByStart>::default();
        for (at, statement) in self.all.iter().enumerate() {
            for (axis, field) in statement.fields.iter().filter_map(|field| Some((axis_of(field)?, field))) {
                // `NotAction` covers what it does not name, and a rank covers the lower ones.
                let may_cover_any = field.is_negated() || statement.ranks.is_some() && axis == "Action";
                let starts = field.values.iter().map(|value| value.key().split('*').next().unwrap_or_default());
                let index = by_axis.entry(axis).or_default();
                for start in starts.filter(|_| !may_cover_any).chain(may_cover_any.then_some("")).map(str::to_lowercase)
                {
                    index.lengths.insert(start.len());
                    index.positions.entry(start).or_default().push(at);
                }
            }
        }
        by_axis
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

    use super::*;
    use crate::base::providers::policy::PolicyField;
    use crate::report::policies::cover::{ComparisonBudget, uncovered};
    use crate::report::policies::statement::{StatementEffect, StatementFields};
    use crate::report::policies::term::Term;

    fn statements() -> impl Strategy<Value = Statement> {
        let field = |names: &'static [&'static str], values: &'static [&'static str]| {
            (select(names), subsequence(values, 1..3))
        };
        let actions = field(
            &["Action", "Action", "Action", "NotAction"],
            &["s3:Get", "S3:GET", "s3:Put", "s3:G*", "ec2:*", "*:List", "é"],
        );
        let resources = field(
            &["Resource", "Resource", "Resource", "NotResource"],
            &["a", "a/b", "a/*", "a/b/*", "b?", "b*c", "B", "c"],
        );
        (actions, resources).prop_map(|(actions, resources)| {
            let mut fields = StatementFields::default();
            for (aspect, (name, values)) in [(PolicyField::Action, actions), (PolicyField::Resource, resources)] {
                fields.add(aspect, name, values.into_iter().map(Term::plain));
            }
            fields.statement(StatementEffect::Allow)
        })
    }

    #[test]
    fn the_statements_that_are_left_out_cover_nothing() {
        let config = Config { cases: 300, failure_persistence: None, ..Config::default() };
        let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        let left_out = Cell::new(0);
        let compare = |(narrow, all): (Statement, Vec<Statement>)| {
            let list = StatementList { all: all.iter().collect(), ..StatementList::default() };
            let (few, budget) = (list.that_may_cover(&narrow), ComparisonBudget(Cell::new(usize::MAX)));
            left_out.update(|count| count + all.len() - few.len());
            prop_assert_eq!(uncovered(&narrow, &few, &budget), uncovered(&narrow, &list.all, &budget));
            Ok(())
        };
        runner.run(&(statements(), prop::collection::vec(statements(), MAX_UNINDEXED + 1)), compare).unwrap();
        assert!(left_out.get() > 300);
    }
}
