use super::{Blame, NotTraced, Outside};
use crate::base::value::ChangeId;
use crate::explain::samples::SamplePlan;
use crate::input::plan::Owner;

fn blame(sample: SamplePlan) -> Blame {
    sample.report().blame.unwrap()
}

/// The edited lines behind the change at this position in the plan, its outside causes, and any doubt.
fn causes(blame: &Blame, change: usize) -> (Vec<String>, Vec<Outside>, Option<NotTraced>) {
    let owner = Owner::Change(ChangeId(change));
    let lines = blame.edits_of(owner).map(|(edit, _)| format!("{}:{}", edit.file, edit.line));
    (lines.collect(), blame.outside_of(owner).cloned().collect(), blame.doubt(owner))
}

#[test]
fn one_update_goes_to_its_edit_and_another_to_a_commit_that_was_never_applied() {
    let sample = SamplePlan::new(
        r#"locals { size = "large" }
           resource "server" "db" { image = "v2" }
           resource "server" "web" { size = local.size }"#,
        r#"update server.db { image = "v1" -> "v2" }
           update server.web { size = "small" -> "large" }"#,
    );
    let blame = blame(sample.edited("main.tf", "small", "large"));
    assert_eq!(causes(&blame, 0), (vec![], vec![Outside::Unapplied], None));
    assert_eq!(causes(&blame, 1), (vec!["main.tf:1".into()], vec![], None));
}

#[test]
fn a_file_of_variables_is_found_among_hundreds() {
    let mut sample = SamplePlan::new(
        "variable \"size\" {}\nresource \"server\" \"web\" { size = var.size }",
        "variable size \"large\"\nupdate server.web { size = \"small\" -> \"large\" }",
    );
    for number in 0..200 {
        sample = sample.file(&format!("envs/a{number}.tfvars"), "size = \"tiny\"");
    }
    let sample = sample.file("envs/prod.tfvars", "size = \"large\"").edited("envs/prod.tfvars", "small", "large");
    assert_eq!(causes(&blame(sample), 0), (vec!["envs/prod.tfvars:1".into()], vec![], None));
}

#[test]
fn a_change_that_names_a_folder_with_too_many_files_is_not_called_unapplied() {
    let mut sample = SamplePlan::new(
        r#"resource "image" "app" { context = "app" }"#,
        r#"update image.app { context = "app", digest = "1" -> "2" }"#,
    );
    for number in 0..=super::limits::MAX_COMPARED_FILES {
        sample = sample.file(&format!("app/{number}.js"), "new");
    }
    assert_eq!(
        causes(&blame(sample.edited("app/0.js", "old", "new")), 0),
        (vec![], vec![], Some(NotTraced::UnreadSource))
    );
}
