use super::{Coverage, DiskTrust, find};
use crate::base::compare::Verdict;
use crate::eval::Inventory;
use crate::explain::samples::SamplePlan;
use crate::redact::Secrets;

/// How the effects of the last change of two plans compare.
fn compare(samples: [SamplePlan; 2]) -> Verdict {
    compare_with_disk(samples, DiskTrust::Own)
}

fn compare_with_disk(samples: [SamplePlan; 2], disk: DiskTrust) -> Verdict {
    let [one, other] = samples.map(|sample| {
        let (analysis, secrets) = (sample.analysis(), Secrets::new([].into_iter(), &[]));
        let inventory = Inventory::new(&analysis.plan, &analysis.instances);
        let effects = find(analysis.configuration.context(&inventory), disk, &secrets, Coverage::Whole);
        effects.by_owner.into_values().next_back().unwrap().whole
    });
    one.compare(&other)
}

#[test]
fn a_script_counts_however_a_command_names_it() {
    for arguments in [
        r#"command = "sh ${path.module}/scripts/run.sh ${server.a.id}""#,
        "command = \"sh run.sh\"\nworking_dir = \"${path.module}/scripts\"",
        r#"command = "cd scripts && sh ./run.sh""#,
        r#"command = "sh ${abspath(path.module)}/scripts/run.sh""#,
        r#"command = "sh ${path.cwd}/scripts/run.sh""#,
        r#"command = "aws ssm send-command --parameters file://scripts/run.sh""#,
        r#"command = "cat scripts/*.sh""#,
        r#"command = "cp -r scripts/ out""#,
    ] {
        let source = format!(
            "resource \"server\" \"a\" {{}}\nresource \"server\" \"b\" {{\nprovisioner \"local-exec\" {{\n{arguments}\n}}\n}}"
        );
        let sample = |script| {
            SamplePlan::new(&source, "create server.a { id = unknown }\ncreate server.b {}")
                .file("scripts/run.sh", script)
        };
        assert_eq!(compare(["true", "true"].map(sample)), Verdict::Same, "{arguments}");
        assert_eq!(compare(["true", "false"].map(sample)), Verdict::Different, "{arguments}");
    }
}

#[test]
fn a_directory_that_a_command_names_and_that_may_have_been_edited_is_not_the_same() {
    let source = "resource \"server\" \"a\" {\nprovisioner \"local-exec\" { command = \"zip -r site.zip site\" }\n}";
    let sample = || SamplePlan::new(source, "create server.a {}").file("site/css/main.css", "");
    assert_eq!(compare([sample(), sample()]), Verdict::Same);
    assert_eq!(compare_with_disk([sample(), sample()], DiskTrust::InDoubt), Verdict::Open);
}

#[test]
fn the_default_of_an_optional_attribute_counts_where_the_value_may_be_null() {
    let source = "resource \"server\" \"a\" {}\nmodule \"m\" {\nsource = \"./m\"\nv = { n = server.a.id == \"a\" ? 1 : null }\n}";
    let sample = |default| {
        let module = format!(
            "variable \"v\" {{ type = object({{ n = optional(number, {default}) }}) }}\nresource \"server\" \"b\" {{ n = var.v.n }}"
        );
        SamplePlan::new(source, "create server.a { id = unknown }\ncreate module.m.server.b { n = unknown }")
            .file("m/main.tf", &module)
    };
    assert_eq!(compare([1, 2].map(sample)), Verdict::Different);
}
