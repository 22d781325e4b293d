//! The markup of the review page. `tests/browser` tests what it does in a browser.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{cases, explain, explained, outcome, recorded_plan, stdout};

fn page(case: &str, arguments: &[&str]) -> String {
    explained(case, &[&["--format", "html"], arguments].concat())
}

/// All that stands between an `open` and the next `close`.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Vec<&'a str> {
    text.split(open).skip(1).map(|rest| rest.split_once(close).unwrap().0).collect()
}

fn main_of(page: &str) -> &str {
    between(page, "<main>", "</main>")[0]
}

fn assert_links_resolve(page: &str, name: &str) {
    let mut ids = BTreeSet::new();
    for id in between(main_of(page), " id=\"", "\"") {
        assert!(ids.insert(id), "{name}: {id} is there twice");
    }
    for href in between(main_of(page), " href=\"", "\"") {
        assert!(href.strip_prefix('#').is_some_and(|id| ids.contains(id)), "{name}: {href} leads nowhere");
    }
}

/// The x, y and width of each box of the picture.
fn boxes(page: &str) -> Vec<[usize; 3]> {
    let numbers = |rect: &str| ["x=\"", " y=\"", "width=\""].map(|name| between(rect, name, "\"")[0].parse().unwrap());
    between(page, "<rect ", ">").into_iter().map(numbers).collect()
}

#[test]
fn every_link_has_one_target_and_no_boxes_overlap() {
    for case in cases() {
        let page = page(&case, &[]);
        assert_links_resolve(&page, &case);
        let boxes = boxes(&page);
        for (index, [x, y, width]) in boxes.iter().enumerate() {
            let overlaps = |[x2, y2, width2]: &[usize; 3]| y == y2 && *x < x2 + width2 && *x2 < x + width;
            assert!(!boxes[..index].iter().any(overlaps), "{case}");
        }
    }
}

#[test]
fn what_is_left_out_is_not_linked() {
    let only = page("aws-replace-cascade", &["--only", "module.dns"]);
    assert_links_resolve(&only, "--only");
    assert!(only.contains("hidden by <code>--only</code>"));
    let summary = page("aws-replace-cascade", &["--summary"]);
    assert_links_resolve(&summary, "--summary");
    assert!(summary.contains("<svg") && !main_of(&summary).contains("<pre>"));
}

#[test]
fn several_plans_share_no_id() {
    let plan = "two-resources/plan.json";
    let page = stdout(&["--format", "html", "--no-source", plan, plan]);
    assert_links_resolve(&page, plan);
    assert_eq!(page.matches("<h1").count(), 3);
}

#[test]
fn the_policy_allows_only_the_pages_own_style_and_script() {
    let page = page("two-resources", &[]);
    let hash = |open, close| BASE64_STANDARD.encode(Sha256::digest(between(&page, open, close).concat()));
    let (style, script) = (hash("<style>", "</style>"), hash("<script type=\"module\">", "</script>"));
    assert!(page.contains(&format!("default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}';")));
}

#[test]
fn awkward_text_stays_text() {
    let page = page("awkward-text", &[]);
    assert!(page.contains("&lt;/pre&gt;&lt;/details&gt;&lt;h1&gt;Title"));
    for raw in ["<h1>Title", "<!--", "\u{1b}", "\u{202e}", "\u{200b}", "\0", "\r", "##[", "\n::"] {
        assert!(!page.contains(raw), "{raw:?}");
    }
}

#[test]
fn a_hole_links_to_its_source_by_way_of_a_deferred_read() {
    let page = page("aws-web-stack", &[]);
    let titles = between(&page, "<var>${<a href=\"#aws_s3_bucket.assets:arn\" title=\"", "\"");
    let through = "via module.app.data.aws_iam_policy_document.assets.json (modules/app/iam.tf:";
    assert!(titles.iter().any(|route| route.starts_with("set at modules/app/iam.tf:") && route.contains(through)));
}

#[test]
fn the_picture_groups_like_changes_and_shows_further_causes() {
    let page = page("aws-deferred-policy", &[]);
    assert!(page.contains("-/+ replace ×3"));
    assert!(page.contains("class=\"edge minor\""));
    assert!(page.contains("Why some values are known only after apply"));
}

#[test]
fn a_plan_that_only_creates_shows_what_feeds_what() {
    let page = page("aws-web-stack", &[]);
    assert!(page.contains(">module.network</a> feeds <a href=\"#module.app."));
    assert_eq!(boxes(&page).len(), 6);
}

#[test]
fn full_starts_unfolded_and_no_explain_has_no_picture() {
    let is_unfolded = |page: &str| between(page, "<input class=\"unfold-all\"", ">")[0].contains("checked");
    assert!(is_unfolded(&page("two-resources", &["--full"])));
    let plain = page("two-resources", &["--no-explain"]);
    assert!(!is_unfolded(&plain) && !plain.contains("<svg") && !main_of(&plain).contains("From:"));
}

#[test]
fn problems_stand_at_the_top() {
    let overview = |case| between(&page(case, &[]), "<section class=\"overview\">", "</section>")[0].to_owned();
    assert!(overview("errored-plan").contains("Planning failed."));
    assert!(overview("checks").contains("Check failed:"));
    assert!(overview("targeted-module").contains("This plan is incomplete"));
    assert!(overview("no-changes").contains("No changes."));
}

/// The page of `two-resources`, as if each resource had `count`, and the second took all ids of the first.
fn page_of_many(count: usize) -> String {
    let mut plan = recorded_plan("two-resources");
    let instances = |change: &Value| {
        let change = change.clone();
        (0..count).map(move |index| {
            let mut instance = change.clone();
            instance["address"] = json!(format!("{}[{index}]", change["address"].as_str().unwrap()));
            instance["index"] = json!(index);
            instance
        })
    };
    plan["resource_changes"] = plan["resource_changes"].as_array().unwrap().iter().flat_map(instances).collect();
    let resources = plan["configuration"]["root_module"]["resources"].as_array_mut().unwrap();
    resources.iter_mut().for_each(|resource| resource["count_expression"] = json!({ "constant_value": count }));
    resources[1]["expressions"]["input"] = json!({ "references": ["terraform_data.one"] });
    let source = tempfile::tempdir().unwrap();
    let block =
        |name, input| format!("resource \"terraform_data\" \"{name}\" {{\ncount = {count}\ninput = {input}\n}}\n");
    let blocks = [block("one", "local.text"), block("two", "sha1(jsonencode(terraform_data.one[*].id))")].concat();
    std::fs::write(source.path().join("main.tf"), blocks + "locals {\ntext = \"hello world\"\n}\n").unwrap();
    let arguments = ["--format", "html", "--source", source.path().to_str().unwrap(), "-"];
    outcome(explain().args(arguments).write_stdin(plan.to_string()), 0).0
}

#[test]
fn a_page_stays_bounded_when_everything_uses_everything() {
    let page = page_of_many(250);
    assert_links_resolve(&page, "many");
    assert!(page.contains("Too much to unfold") && page.contains("not listed here"));
    assert!(page.matches("<a href").count() < 250 * 250);
}
