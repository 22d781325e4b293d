//! The `resolve` command: writes each plan again, for policy engines.

use std::fs;
use std::path::{self, Component, Path, PathBuf};
use std::process::ExitCode;

use super::args::ResolveArgs;
use super::error::Error;
use super::input::{self, Extra};
use super::rules::RulesUse;
use super::{leave_to_exit, output};
use crate::base::text::counted;
use crate::explain::analysis::Analysis;
use crate::explain::resolve::{ResolvedPlan, resolve};
use crate::explain::stacks::Gone;
use crate::redact::{Label, Secrets};
use crate::render;
use crate::review::RunMember;

/// How many addresses a notice names.
const NAMED: usize = 5;

pub fn run(args: &ResolveArgs) -> Result<ExitCode, Error> {
    if args.plans.no_explain {
        return Err(Error::Usage("`resolve` fills in what it explains: leave out --no-explain"));
    }
    let extra = Extra { keeps_text: true, rules: RulesUse::Masks, ..Extra::default() };
    let files = input::named_files(&args.plans)?;
    let (([members], masks), _) =
        input::read_runs(&args.plans, [&files], extra, |runs, options| (runs, options.masks.to_vec()))?;
    let analyses = members.iter().filter_map(|member| member.plan.as_ref().ok());
    let secrets = Secrets::new(analyses.map(|analysis| (&analysis.plan, &analysis.declared)), &masks);
    let labels = secrets.stack_labels(members.iter().filter_map(|member| member.label.as_deref()));
    let labels: Vec<_> = members.iter().map(|member| member.label.as_deref().map(|name| labels.of(name))).collect();
    let targets = targets(args, &labels)?;

    let mut code = ExitCode::SUCCESS;
    for ((RunMember { plan, .. }, label), target) in members.iter().zip(&labels).zip(&targets) {
        let prefix = label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
        let fault = match plan {
            Ok(analysis) if let Some(resolved) = resolve(analysis, &secrets, args.keep_secrets) => {
                write(&resolved, target.as_deref(), label.is_some())?;
                notices(analysis, &resolved, &secrets).iter().for_each(|text| output::tell("notice", &format!("{prefix}{text}")));
                if members.len() == 1 {
                    leave_to_exit(resolved);
                }
                continue;
            }
            Ok(_) => "a section of the plan has the wrong type. Pass the output of `terraform show -json PLANFILE` unchanged.".into(),
            Err(missing) if missing.kind == Gone::Excluded => continue,
            Err(missing) => missing.reason.as_ref().map_or("it has no plan, so no rule will see it.".into(), |reason| {
                secrets.label(&reason.into()).to_string()
            }),
        };
        // A stack that an engine never sees would pass its gate.
        output::tell("error", &format!("{prefix}{fault}"));
        code = ExitCode::FAILURE;
    }
    leave_to_exit(members);
    Ok(code)
}

/// Where each plan is written. None is stdout.
fn targets(args: &ResolveArgs, labels: &[Option<Label>]) -> Result<Vec<Option<PathBuf>>, Error> {
    let output = args.output.as_deref().filter(|path| *path != "-");
    let targets = match (output, labels) {
        (None, [_]) => vec![None],
        (Some(file), [None]) if !file.is_dir() => vec![Some(file.to_owned())],
        (None, _) => {
            return Err(Error::Usage(
                "there are several plans, and an engine reads one at a time: add --output DIRECTORY",
            ));
        }
        (Some(dir), _) => {
            let mut taken = std::collections::BTreeSet::new();
            let file = |label: &Option<Label>| {
                // A label may be a path from anywhere, and must not lead out of the directory.
                let names = Path::new(label.as_deref().unwrap_or(""))
                    .components()
                    .filter(|it| matches!(it, Component::Normal(_)));
                let folder = dir.join(names.collect::<PathBuf>());
                let files = (1..).map(|count| {
                    folder.join(if count == 1 { "plan.json".into() } else { format!("plan-{count}.json") })
                });
                files.into_iter().find(|file| taken.insert(file.clone()))
            };
            labels.iter().map(file).collect()
        }
    };
    let inputs: Vec<PathBuf> = args
        .plans
        .files
        .iter()
        .chain(args.plans.source.iter().filter(|it| it.is_file()))
        .map(|it| real_path(it))
        .collect();
    if targets
        .iter()
        .flatten()
        .map(|target| real_path(target))
        .any(|target| inputs.iter().any(|input| target.starts_with(input)))
    {
        return Err(Error::Usage("--output lies among the plans that are being read: choose a place outside them"));
    }
    Ok(targets)
}

/// With the links resolved in as much of it as exists.
fn real_path(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}

fn write(resolved: &ResolvedPlan, target: Option<&Path>, is_in_directory: bool) -> Result<(), Error> {
    if let Some(dir) = target.and_then(Path::parent).filter(|_| is_in_directory) {
        fs::create_dir_all(dir).map_err(|cause| Error::Output { name: dir.display().to_string(), cause })?;
    }
    output::write(target, |out| {
        resolved.json.write(&mut |piece| render::inert_json(piece, out)).and_then(|()| writeln!(out))
    })
}

fn notices(analysis: &Analysis, resolved: &ResolvedPlan, secrets: &Secrets) -> Vec<String> {
    let of_source = analysis.notices.iter().map(|notice| notice.clone().map(|text| secrets.name(&text)).to_string());
    let mut notices: Vec<String> = of_source.collect();
    let ResolvedPlan { filled, placeholders, open, masked, unreadable, .. } = resolved;
    if analysis.plan.errored {
        notices.push("Planning failed, so rules will see only a part of the changes.".into());
    }
    if !open.is_empty() {
        let remedy = match analysis.configuration.root().has_source_code {
            _ if !analysis.configuration.is_trusted() => " The source is not the plan's: pass the binary plan.",
            false => " Few can be filled in without the source: pass --source, or the binary plan.",
            true => "",
        };
        let (all, verb) =
            (counted(filled + open.len(), "unknown value"), if open.len() == 1 { "stays" } else { "stay" });
        let count = open.len();
        notices.push(format!(
            "Filled in {filled} of {all}. {count} {verb} unknown, which most rules take for absent: {}.{remedy}",
            listed(open)
        ));
    } else if *filled > 0 {
        let all = counted(*filled, "unknown value");
        notices.push(format!(
            "Filled in {all} that the configuration sets. Most values that a provider sets stay unknown."
        ));
    }
    if *placeholders > 0 {
        let used = counted(*placeholders, "placeholder");
        notices.push(format!("What only the apply can tell is written as {used}: see tfplan_explain.placeholders."));
    }
    if *masked > 0 {
        let resources = counted(*masked, "resource");
        notices.push(format!("Secrets are masked in {resources}. If a rule must read them, pass --keep-secrets."));
    }
    if !unreadable.is_empty() {
        let names = listed(unreadable);
        notices.push(format!("Trivy cannot parse a value of {names}, and will report nothing for this plan."));
    }
    notices
}

fn listed(labels: &[Label]) -> String {
    let named = Vec::from_iter(labels.iter().take(NAMED).map(|label| &**label)).join(", ");
    if labels.len() > NAMED { format!("{named} and {} more", labels.len() - NAMED) } else { named }
}
