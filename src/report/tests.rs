use super::{FindingKind, Report, Run, Topic, overview, words};
use crate::explain::samples::SamplePlan;

fn listed(report: &Report) -> Vec<String> {
    let line = |finding: &super::Finding| format!("{:?}: {}", finding.kind, words::finding(report, finding).headline);
    report.findings.iter().map(line).collect()
}

fn opened_and_replaced() -> SamplePlan {
    SamplePlan::new(
        r#"resource "aws_security_group_rule" "ssh" {
             type        = "ingress"
             cidr_blocks = ["0.0.0.0/0"]
           }
           resource "terraform_data" "job" { triggers_replace = "new" }"#,
        r#"update aws_security_group_rule.ssh { type = "ingress", cidr_blocks = ["10.0.0.0/8" -> "0.0.0.0/0"] }
           replace terraform_data.job { id = "1" -> unknown, triggers_replace = forces("old" -> "new") }"#,
    )
}

#[test]
fn the_worst_finding_comes_first() {
    let report = opened_and_replaced().json(|plan| plan["complete"] = false.into()).report();
    assert_eq!(
        listed(&report),
        [
            "Destroy: terraform_data.job is replaced",
            "Exposure: aws_security_group_rule.ssh opens all tcp ports to the internet, from 0.0.0.0/0.",
            "Incomplete: This plan is incomplete, as with -target: other changes may be pending.",
        ]
    );
}

#[test]
fn a_change_that_no_edit_causes_is_a_finding_only_with_a_base() {
    let is_outside = |report: &Report| report.findings.iter().any(|finding| finding.may_be(FindingKind::Outside));
    assert!(!is_outside(&opened_and_replaced().report()));
    let report = opened_and_replaced().edited("main.tf", "10.0.0.0/8", "0.0.0.0/0").report();
    assert!(listed(&report).contains(&"Outside: terraform_data.job (also planned without this pull request)".into()));
    assert!(listed(&report)[1].ends_with("from 0.0.0.0/0 (main.tf:3)."), "{:?}", listed(&report));
}

#[test]
fn a_policy_that_cannot_be_read_is_not_checked_for_grants() {
    let sample = SamplePlan::new(
        r#"resource "aws_iam_policy" "p" { policy = var.text }
           variable "text" { sensitive = true }"#,
        r#"update aws_iam_policy.p { policy = sensitive("a" -> "b") }"#,
    );
    let report = sample.report();
    let [finding] = report.findings[..] else { panic!("{:?}", listed(&report)) };
    assert_eq!((finding.kind, finding.question), (FindingKind::NotChecked, Some(FindingKind::Grant)));
    assert_eq!(report.address_of(&finding).map(|address| &**address), Some("aws_iam_policy.p"));
}

#[test]
fn the_sections_stand_by_harm() {
    let reports = [opened_and_replaced().report()];
    let run = Run::new(&reports, false);
    let topics: Vec<_> =
        overview(&run.rows[0], &super::words::Room::USUAL).iter().map(|section| section.topic).collect();
    assert_eq!(topics[..2], [Topic::Losses, Topic::Access]);
}

#[test]
fn three_like_changes_are_folded_and_two_are_not() {
    let sizes = |count: usize| {
        let line = |at| format!("update terraform_data.a[{at}] {{ input = 1 -> 2 }}\n");
        let source = format!("resource \"terraform_data\" \"a\" {{\n count = {count}\n input = 2\n}}");
        let report = SamplePlan::new(&source, &(0..count).map(line).collect::<String>()).report();
        let changes = report.shown_changes().map(|(id, change)| (crate::input::plan::Owner::Change(id), change));
        Vec::from_iter(report.alike(changes, false).iter().map(|group| group.members.len()))
    };
    assert_eq!((sizes(2), sizes(3)), (vec![1, 1], vec![3]));
}
