use super::{Room, changes};
use crate::explain::samples::SamplePlan;
use crate::report::words::Explanation;

fn lines(entries: &[Explanation]) -> Vec<String> {
    let of_entry = |entry: &Explanation| {
        let below = entry.below.iter().map(|(depth, line)| format!("{}{line}", "  ".repeat(depth + 1)));
        let details = entry.details.iter().map(|line| format!("  {line}"));
        Vec::from_iter([entry.headline.to_string()].into_iter().chain(below).chain(details))
    };
    entries.iter().flat_map(of_entry).collect()
}

#[test]
fn a_shared_edit_is_one_entry_across_types_and_each_keeps_its_own_line() {
    let source = r#"locals { team = "shop" }
        resource "example_a" "one" { team = local.team }
        resource "example_a" "two" { team = local.team }
        resource "example_b" "one" { team = local.team }
        resource "example_b" "two" {
          team = local.team
          size = 2
        }"#;
    let plan = r#"update example_a.one { team = "web" -> "shop" }
        update example_a.two { team = "web" -> "shop" }
        update example_b.one { team = "web" -> "shop" }
        update example_b.two { team = "web" -> "shop", size = 1 -> 2 }"#;
    let base = source.replace("shop", "web").replace("size = 2", "size = 1");
    let report = SamplePlan::new(source, plan).base_file("main.tf", &base).report();
    assert_eq!(
        lines(&changes(&report, &Room::USUAL).others),
        [r#"4 resources: team "web" -> "shop" (main.tf:1)"#, "example_b.two: size 1 -> 2 (main.tf:7)"]
    );
}

#[test]
fn an_edit_among_hundreds_in_one_map_keeps_its_own_line() {
    let entries = |text: &str| String::from_iter((100..700).map(|number| text.replace('N', &number.to_string())));
    let source = format!(
        "locals {{ team = \"shop\" }}\nresource \"example_a\" \"one\" {{ team = local.team }}\n\
         resource \"example_a\" \"two\" {{\nteam = local.team\nsizes = {{\n{}}}\n}}",
        entries("kN = \"new\"\n")
    );
    let plan = format!(
        "update example_a.one {{ team = \"web\" -> \"shop\" }}\n\
         update example_a.two {{ team = \"web\" -> \"shop\", sizes = {{ {} }} }}",
        entries("kN = \"old\" -> \"new\", ")
    );
    let base = source.replace("shop", "web").replace("new", "old");
    let told =
        lines(&changes(&SamplePlan::new(&source, &plan).base_file("main.tf", &base).report(), &Room::USUAL).others);
    assert_eq!(told[0], r#"example_a.one, example_a.two: team "web" -> "shop" (main.tf:1)"#);
    assert!(told[1].ends_with("(main.tf:6, main.tf:7, main.tf:8, main.tf:9 and 596 more)"), "{told:#?}");
}

#[test]
fn stored_data_is_named_however_little_room_there_is() {
    let source = r#"resource "example_net" "a" { range = "new" }
        resource "example_server" "a" { net = example_net.a.id }
        resource "example_disk" "a" { server = example_server.a.id }
        resource "example_disk_attachment" "a" { server = example_server.a.id }"#;
    let plan = r#"replace example_net.a { id = "n" -> unknown, range = forces("old" -> "new") }
        replace example_server.a { id = "s" -> unknown, net = forces("n" -> unknown) }
        replace example_disk.a { server = forces("s" -> unknown) }
        replace example_disk_attachment.a { server = forces("s" -> unknown) }
        delete example_alarm.a { name = "a" }"#;
    let report = SamplePlan::new(source, plan).report();
    let told = lines(&changes(&report, &Room { followers: 0, edits: 0, named: 1 }).losses);
    assert_eq!(told[0], r#"example_net.a is replaced: range "old" -> "new""#);
    assert!(
        told[1].starts_with(
            "  example_disk.a is replaced too, and any data in it is deleted: its server comes from example_server.a"
        ),
        "{told:#?}"
    );
    assert!(told.last().unwrap().starts_with("example_alarm.a is destroyed"), "{told:#?}");
}

#[test]
fn a_plan_that_only_changes_outputs_names_them() {
    let report = SamplePlan::new(r#"output "url" { value = "b" }"#, r#"output url "a" -> "b""#).report();
    assert_eq!(lines(&changes(&report, &Room::USUAL).others), ["Outputs that change: url"]);
}

#[test]
fn tags_come_after_other_values() {
    let plan = r#"update example_a.a { tags = { owner = "a" -> "b" } }
        update example_a.b { labels = { owner = "c" -> "d" }, protected = true -> false }"#;
    let source = r#"resource "example_a" "a" { tags = { owner = "b" } }
        resource "example_a" "b" {
          labels    = { owner = "d" }
          protected = false
        }"#;
    let lines = lines(&changes(&SamplePlan::new(source, plan).report(), &Room::USUAL).others);
    assert!(lines[0].starts_with("example_a.b: protected true -> false, labels.owner"), "{lines:?}");
}
