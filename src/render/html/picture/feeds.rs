//! The picture of a plan that only creates: which modules give values to which.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use maud::{Markup, html};

use super::graph::{Arrow, Picture, PictureNode, split_address};
use crate::base::text::counted;
use crate::base::value::ChangeId;
use crate::redact::sentence::Sentence;
use crate::render::html::category::Category;
use crate::render::html::groups::ROOT_MODULE;
use crate::render::html::review::Review;
use crate::render::html::words::{link, sentence};
use crate::report::{Fan, Tally};

const MAX_NODES: usize = 24;
const MAX_EDGES: usize = 48;
const MAX_LISTED: usize = 300;
/// Past this many arrows, the search for them ends, and the page says that there are more.
const MAX_SUPPLIES: usize = 100_000;
/// Up to this many resources of the root module get a box each. So do all of a plan's only module.
const MAX_ROOT_RESOURCES: usize = 8;

/// All instances of a module, or of a resource.
struct InstanceGroup<'a> {
    name: &'a str,
    is_module: bool,
    first: ChangeId,
    tally: Tally,
}

/// What one part gives to another.
#[derive(Default)]
struct Supply<'a> {
    resources: BTreeSet<&'a str>,
    certain: bool,
}

type Supplies<'a> = BTreeMap<(usize, usize), Supply<'a>>;

pub fn feeds(review: &Review) -> Markup {
    let (parts, part_of) = parts(review);
    let supplies = supplies(review, &part_of);
    let graph = graph(review, &parts, &supplies);
    let (nodes, edges) = (parts.len() - graph.nodes.len(), supplies.len() - graph.edges.len());
    let at_least = if supplies.len() > MAX_SUPPLIES { "at least " } else { "" };
    let name = |index: usize| link(review.anchors.change(parts[index].first), parts[index].name);
    html! {
        (graph.legend("gives values to"))
        (graph.draw("What feeds what, by module. The list below says the same."))
        @if nodes + edges > 0 {
            p.remark { "Not drawn: " (nodes) " of the boxes and " (at_least) (counted(edges, "arrow")) "." }
        }
        @if !supplies.is_empty() {
            details.list {
                summary { "What feeds what as a list" }
                ul {
                    @for (&(from, to), supply) in supplies.iter().take(MAX_LISTED) {
                        li {
                            (name(from)) @if supply.certain { " feeds " } @else { " probably feeds " } (name(to))
                            @if parts[from].is_module { span.muted { " with " (sentence(&list(&supply.resources))) } }
                        }
                    }
                    @if supplies.len() > MAX_LISTED { li { "and " (at_least) (supplies.len() - MAX_LISTED) " more" } }
                }
            }
        }
    }
}

fn parts<'a>(review: &Review<'a>) -> (Vec<InstanceGroup<'a>>, HashMap<ChangeId, usize>) {
    let report = review.report;
    let mut module_of: HashMap<&str, &str> = HashMap::default();
    for (id, cause) in report.causes.iter() {
        module_of.entry(&cause.declaration).or_insert_with(|| split_address(&cause.declaration, report.change(id)).0);
    }
    let modules: HashSet<_> = module_of.values().collect();
    let root_resources = module_of.values().filter(|module| module.is_empty()).count();

    let (mut parts, mut positions, mut part_of) = (Vec::new(), HashMap::default(), HashMap::default());
    for (id, cause) in report.causes.iter() {
        let (name, is_module) = match module_of[&*cause.declaration] {
            _ if modules.len() == 1 => (&*cause.declaration, false),
            "" if root_resources <= MAX_ROOT_RESOURCES => (&*cause.declaration, false),
            "" => (ROOT_MODULE, true),
            module => (module, true),
        };
        let position = *positions.entry(name).or_insert(parts.len());
        if position == parts.len() {
            parts.push(InstanceGroup { name, is_module, first: id, tally: Tally::default() });
        }
        parts[position].tally.add(Tally::of(&cause.action));
        part_of.insert(id, position);
    }
    (parts, part_of)
}

fn supplies<'a>(review: &Review<'a>, part_of: &HashMap<ChangeId, usize>) -> Supplies<'a> {
    let users_of = |fan: &Fan| {
        let mut users =
            Vec::from_iter(fan.feeds().filter_map(|it| Some((*part_of.get(&it.to.as_change()?)?, it.certain))));
        users.sort_unstable();
        users.dedup();
        users
    };
    let (mut supplies, mut bundle_users, mut followed) = (Supplies::new(), HashMap::default(), HashSet::default());
    for (id, cause) in review.report.causes.iter() {
        let from = part_of[&id];
        let resource = LazyCell::new(|| split_address(&cause.declaration, review.report.change(id)).1);
        for fan in review.flow.downstream(id, &[]) {
            let users: &Vec<_> = match fan.bundle() {
                None => &users_of(&fan),
                Some(bundle) if followed.insert((from, *resource, bundle)) => {
                    bundle_users.entry(bundle).or_insert_with(|| users_of(&fan))
                }
                Some(_) => continue,
            };
            for &(to, certain) in users.iter().filter(|(to, _)| *to != from) {
                let supply = supplies.entry((from, to)).or_default();
                supply.resources.insert(*resource);
                supply.certain |= certain;
            }
        }
        if supplies.len() > MAX_SUPPLIES {
            break;
        }
    }
    supplies
}

/// Keeps the best connected parts, and the widest supplies between them.
fn graph(review: &Review, parts: &[InstanceGroup], supplies: &Supplies) -> Picture {
    let mut degrees = vec![0; parts.len()];
    supplies.keys().flat_map(|(from, to)| [from, to]).for_each(|part| degrees[*part] += 1);
    let mut kept: Vec<usize> = (0..parts.len()).collect();
    kept.sort_by_key(|part| Reverse(degrees[*part]));
    kept.truncate(MAX_NODES);

    let node_of = |part: usize| kept.iter().position(|one| *one == part);
    let mut widest: Vec<_> = supplies.iter().collect();
    widest.sort_by_key(|(_, supply)| Reverse(supply.resources.len()));
    let edges = widest.into_iter().filter_map(|(&(from, to), supply)| {
        Some(Arrow { from: node_of(from)?, to: node_of(to)?, certain: supply.certain, is_minor: false })
    });
    let nodes = kept.iter().map(|&part| {
        let given = supplies.range((part, 0)..(part + 1, 0)).flat_map(|(_, supply)| &supply.resources);
        node(review, &parts[part], &given.copied().collect())
    });
    Picture { nodes: nodes.collect(), edges: edges.take(MAX_EDGES).collect() }
}

fn node(review: &Review, part: &InstanceGroup, given: &BTreeSet<&str>) -> PictureNode {
    let category = if part.tally.creates > 0 { Category::Create } else { Category::Read };
    let change = review.report.change(part.first);
    let (place, name) = if part.is_module { ("", part.name) } else { split_address(part.name, change) };
    let detail = if part.is_module && !given.is_empty() { format!("gives {}", list(given)) } else { String::new() };
    PictureNode {
        category: Some(category),
        verb: format!("{} {}", category.symbol(), part.tally),
        place: place.into(),
        name: name.into(),
        description: format!("{}: {}  {detail}", part.name, part.tally),
        access: String::new(),
        detail,
        target: review.anchors.change(part.first).map(String::from),
        is_idle: false,
        row: None,
    }
}

fn list(resources: &BTreeSet<&str>) -> Sentence {
    Sentence::list(resources.iter().map(Sentence::of_code))
}
