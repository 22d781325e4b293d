use super::limits::{MAX_FOLLOWED_NAMES, MAX_RENAME_CANDIDATES};
use super::{Cause, CauseKind, Causes, LinkKind, Note, OutsideInput, OwnCause};
use crate::base::value::ChangeId;
use crate::explain::samples::SamplePlan;

fn causes(source: &str, plan: &str) -> Causes {
    SamplePlan::new(source, plan).report().causes
}

#[track_caller]
fn at(causes: &Causes, position: usize) -> &Cause {
    causes.get(ChangeId(position)).unwrap()
}

/// Its kind, the kinds of its links, and the positions of its root causes.
fn outline(cause: &Cause) -> (CauseKind, Vec<LinkKind>, Vec<usize>) {
    (cause.kind, cause.links.iter().map(|link| link.kind).collect(), cause.roots.iter().map(|id| id.0).collect())
}

fn edited_paths(cause: &Cause) -> Vec<String> {
    let path =
        |edit: &OwnCause| if let OwnCause::Value { value, .. } = edit { Some(value.path.to_string()) } else { None };
    cause.edits.iter().filter_map(path).collect()
}

fn moved_blocks(causes: &Causes) -> Vec<String> {
    causes.moves.iter().flat_map(|moves| &moves.blocks).map(|block| format!("{} -> {}", block.from, block.to)).collect()
}

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn a_change_that_only_takes_a_value_is_a_consequence() {
    let causes = causes(
        r#"resource "terraform_data" "a" { input = "new" }
           resource "terraform_data" "b" { triggers_replace = terraform_data.a.output }
           resource "terraform_data" "c" { input = terraform_data.a.input }"#,
        r#"update terraform_data.a { input = "old" -> "new", output = "old" -> unknown }
           replace terraform_data.b { triggers_replace = forces("old" -> unknown) }
           update terraform_data.c { input = "old" -> "new" }"#,
    );
    assert_eq!(outline(at(&causes, 0)), (CauseKind::Edit, vec![], vec![0]));
    assert_eq!(outline(at(&causes, 1)), (CauseKind::Consequence, vec![LinkKind::UnknownValue], vec![0]));
    assert_eq!(outline(at(&causes, 2)), (CauseKind::Consequence, vec![LinkKind::ChangedValue], vec![0]));
}

#[test]
fn only_the_edited_entry_of_a_map_is_an_edit() {
    let causes = causes(
        r#"resource "example_a" "a" { name = "new" }
           resource "example_b" "b" { env = { taken = example_a.a.name, own = "2" } }"#,
        r#"update example_a.a { name = "old" -> "new" }
           update example_b.b { env = { taken = "old" -> "new", own = "1" -> "2", added_by_provider = "x" -> "y" } }"#,
    );
    assert_eq!(edited_paths(at(&causes, 1)), ["env.own"]);
    assert_eq!(outline(at(&causes, 1)), (CauseKind::Edit, vec![LinkKind::ChangedValue], vec![0, 1]));
}

#[test]
fn a_read_waits_for_the_depends_on_of_its_module() {
    let source = r#"resource "example_a" "a" { name = "new" }
                    module "m" {
                      source     = "./m"
                      depends_on = [example_a.a]
                    }"#;
    let plan = r#"update example_a.a { name = "old" -> "new" }
                  read module.m.data.example_z.z action_reason=read_because_dependency_pending { id = unknown }"#;
    let causes = SamplePlan::new(source, plan).file("m/main.tf", r#"data "example_z" "z" {}"#).report().causes;
    assert_eq!(outline(at(&causes, 1)), (CauseKind::Consequence, vec![LinkKind::DependsOn], vec![0]));
    assert_eq!((&*causes.depends_on_costs[0].holder, causes.depends_on_costs[0].changes), ("module.m", 1));
}

/// `b` has as many instances as `a`, which it reads through a chain of locals.
fn count_through_locals(locals: usize) -> Causes {
    let chain = repeated(locals, |at| format!("l{} = local.l{at}\n", at + 1));
    let source = format!(
        r#"resource "example_a" "a" {{ count = 2 }}
           resource "example_b" "b" {{ count = local.l{locals} }}
           locals {{
             l0 = length(example_a.a)
             {chain}
           }}"#
    );
    causes(
        &source,
        "no-op example_a.a[0] {}\n create example_a.a[1] {}\n no-op example_b.b[0] {}\n create example_b.b[1] {}",
    )
}

#[test]
fn a_new_instance_follows_from_the_instance_that_it_counts() {
    assert_eq!(outline(at(&count_through_locals(1), 3)), (CauseKind::Consequence, vec![LinkKind::Instances], vec![1]));
}

#[test]
fn a_count_that_is_too_far_from_its_resources_is_not_traced() {
    assert!(!at(&count_through_locals(MAX_FOLLOWED_NAMES), 3).is_fully_traced());
}

#[test]
fn a_file_is_named_as_the_input_of_an_edit() {
    let source = r#"resource "example_a" "a" { script = file("init.sh") }"#;
    let sample = SamplePlan::new(source, r#"update example_a.a { script = "old" -> "new" }"#).file("init.sh", "new");
    let causes = sample.report().causes;
    let [OwnCause::Value { inputs, .. }] = &at(&causes, 0).edits[..] else { panic!() };
    assert!(matches!(&inputs[..], [OutsideInput::File(name)] if &**name == "init.sh"));
}

#[test]
fn a_whole_resource_is_moved_with_one_block() {
    let plan = repeated(2, |at| {
        format!(
            "create example_a.new[{at}] {{ name = \"n{at}\" }}\n delete example_a.old[{at}] {{ name = \"n{at}\" }}\n"
        )
    });
    assert_eq!(
        moved_blocks(&causes(r#"resource "example_a" "new" { count = 2 }"#, &plan)),
        ["example_a.old -> example_a.new"]
    );
}

#[test]
fn a_destroy_that_was_not_compared_with_every_create_is_no_rename() {
    // `old[0]` is the only match of `exact`, but `vague` may be it too.
    let olds = repeated(MAX_RENAME_CANDIDATES + 1, |at| {
        format!("delete example_a.old[{at}] {{ kind = \"k\", name = \"n{at}\" }}\n")
    });
    let exact = format!(r#"{olds}create example_a.exact {{ kind = "k", name = "n0" }}"#);
    assert_eq!(moved_blocks(&causes("", &exact)), ["example_a.old[0] -> example_a.exact"]);
    let both = format!("{exact}\n create example_a.vague {{ kind = \"k\", name = unknown }}");
    assert_eq!(moved_blocks(&causes("", &both)), [""; 0]);
}

#[test]
fn shifted_instances_are_moved_to_keys() {
    let plan = r#"update example_a.a[0] { path = "out/a.txt" -> "out/b.txt" }
                  update example_a.a[1] { path = "out/b.txt" -> "out/c.txt" }
                  delete example_a.a[2] { path = "out/c.txt" }"#;
    let blocks = [r#"example_a.a[1] -> example_a.a["b"]"#, r#"example_a.a[2] -> example_a.a["c"]"#];
    assert_eq!(moved_blocks(&causes("", plan)), blocks);
}

#[test]
fn the_same_object_is_found_among_any_number_with_its_name() {
    let mut plan =
        repeated(300, |at| format!("delete helm_release.old[{at}] {{ name = \"app\", namespace = \"n{at}\" }}\n"));
    plan += r#"create helm_release.new { name = "app", namespace = "n299", chart = "other" }"#;
    let causes = causes("", &plan);
    let is_noted =
        |(_, cause): &(ChangeId, &Cause)| cause.outcome_notes.iter().any(|it| matches!(it, Note::SameObject { .. }));
    assert_eq!(Vec::from_iter(causes.iter().filter(is_noted).map(|(id, _)| id.0)), [299]);
}

#[test]
fn every_inline_block_that_fights_a_resource_is_noted() {
    let plan = repeated(300, |at| {
        format!(
            r#"update aws_route_table.t[{at}] {{ id = "t{at}", route = [{{ gateway_id = "g" }}] -> [] }}
               no-op aws_route.r[{at}] {{ route_table_id = "t{at}", gateway_id = "g" }}
            "#
        )
    });
    let causes = causes("", &plan);
    let notes = causes.iter().flat_map(|(_, cause)| &cause.outcome_notes);
    assert_eq!(notes.filter(|note| matches!(note, Note::FightsResource { by, .. } if by.len() == 1)).count(), 300);
}

#[test]
fn drift_in_a_long_list_is_undone_only_if_its_members_are() {
    let notes = |recorded: &str, actual: &str, planned: &str| {
        let plan = format!(
            "drift update example_a.a {{ list = [{recorded}] -> [{actual}] }}
             update example_a.a {{ list = [{actual}] -> [{planned}] }}"
        );
        at(&causes("", &plan), 0).notes.clone()
    };
    let [old, other] = ["a", "b"].map(|prefix| repeated(400, |at| format!("\"{prefix}{at}\",")));
    let drifted = format!("{old} \"outside\"");
    assert!(matches!(notes(&old, &drifted, &old)[..], [Note::UndoesDrift { .. }]));
    assert_eq!(notes(&old, &drifted, &format!("{drifted}, \"edited\"")), []);
    assert!(matches!(notes(&old, &other, &old)[..], [Note::NotTraced { .. }]));
}

#[test]
fn a_create_before_destroy_names_the_resource_that_forces_it() {
    let source = r#"resource "example_a" "a" { zone = "b" }
                    resource "example_b" "b" {
                      a = example_a.a.zone
                      lifecycle { create_before_destroy = true }
                    }"#;
    let causes = causes(source, "create,delete example_a.a { zone = forces(\"a\" -> \"b\") }\n no-op example_b.b {}");
    assert!(
        matches!(&at(&causes, 0).notes[..], [Note::ForcedCreateBeforeDestroy { by, .. }] if &**by == "example_b.b")
    );
}

#[test]
fn an_update_without_a_new_argument_is_the_providers() {
    let causes = causes(
        r#"resource "example_a" "a" { name = "n" }"#,
        r#"update example_a.a { name = "n", etag = "e" -> unknown }"#,
    );
    assert!(matches!(&at(&causes, 0).notes[..], [Note::OnlyProviderAsks { paths }] if paths.len() == 1));
}

/// An attachment is renamed, and takes its role from `role`.
fn renamed_attachment(role: &str, plan: &str) -> Vec<String> {
    let source = format!(
        r#"resource "example_role" "new" {{ path = "/ci/" }}
           resource "example_attachment" "new" {{
             policy = "read"
             role   = {role}
           }}"#
    );
    let attachments = r#"create example_attachment.new { policy = "read", role = unknown }
                         delete example_attachment.old { policy = "read", role = "r-1" }"#;
    moved_blocks(&causes(&source, &format!("{attachments}\n{plan}")))
}

#[test]
fn no_move_is_offered_for_an_object_that_would_be_replaced_all_the_same() {
    let replaced = r#"replace example_role.new { id = "r-1" -> unknown, path = forces("/" -> "/ci/") }"#;
    let created = r#"create example_role.new { id = unknown, path = "/ci/" }"#;
    for (role, plan) in [("example_role.new.id", replaced), ("example_role.new.id", created), ("uuid()", created)] {
        assert_eq!(renamed_attachment(role, plan), [""; 0], "{role} {plan}");
    }
}

#[test]
fn an_argument_from_another_renamed_object_is_known_once_both_are_moved() {
    let renamed = |id: &str| {
        let plan = format!(
            r#"create example_role.new {{ id = unknown, path = "/ci/" }}
               delete example_role.old {{ id = "{id}", path = "/ci/" }}"#
        );
        renamed_attachment("example_role.new.id", &plan)
    };
    let [attachment, role] = ["attachment", "role"].map(|it| format!("example_{it}.old -> example_{it}.new"));
    assert_eq!(renamed("r-1"), [&*attachment, &*role]);
    assert_eq!(renamed("r-2"), [role]);
}

#[test]
fn a_trigger_that_fired_comes_before_an_unknown_value() {
    let source = r#"resource "server" "a" {}
        resource "server" "b" {}
        resource "server" "c" {
          zone = server.a.zone
          lifecycle { replace_triggered_by = [server.b] }
        }"#;
    let plan = r#"update server.a { size = 1 -> 2, zone = "x" -> unknown }
        update server.b { size = 1 -> 2 }
        replace server.c action_reason=replace_by_triggers { zone = forces("x" -> unknown) }"#;
    assert_eq!(outline(at(&causes(source, plan), 2)).1, [LinkKind::ReplaceTriggeredBy, LinkKind::UnknownValue]);
}

#[test]
fn past_the_limit_on_root_causes_a_change_keeps_its_first_ones_and_is_not_fully_traced() {
    let source = r#"
        resource "thing" "a" {
          count = 1500
          size  = 2
        }
        locals { ids = join(",", thing.a[*].id) }
        resource "thing" "b" {
          count = 1000
          size  = 2
          input = local.ids
        }"#;
    let replaced =
        (0..1500).map(|at| format!("replace thing.a[{at}] {{ size = forces(1 -> 2), id = \"{at}\" -> unknown }}\n"));
    let updated = (0..1000).map(|at| format!("update thing.b[{at}] {{ size = 1 -> 2, input = \"old\" -> unknown }}\n"));
    let causes = causes(source, &String::from_iter(replaced.chain(updated)));
    let (whole, cut): (Vec<_>, Vec<_>) = (1500..2500).partition(|position| at(&causes, *position).is_fully_traced());
    assert!(!whole.is_empty() && cut.len() > 100);
    assert!(whole.into_iter().all(|own| outline(at(&causes, own)).2 == Vec::from_iter((0..1500).chain([own]))));
    assert!(cut.into_iter().all(|own| outline(at(&causes, own)).2.starts_with(&Vec::from_iter(0..200))));
}
