//! From the options that name plans to their reports.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::archive::{self, Archive};
use super::args::{GateArgs, PlanArgs};
use super::documents::{self, Documents};
use super::error::{Error, InputFault};
use super::explain::{PlanLocation, PlanReader};
use super::read::{bytes, has_unit_file, text};
use super::rules::{FoundRules, RulesFinder, RulesUse};
use super::site::Site;
use super::source_code::{self, SourcePlace};
use super::{disk, output, run_report, tree};
use crate::base::threads;
use crate::explain::stacks::{Home, Tool};
use crate::forge;
use crate::gate::{Condition, RunRules};
use crate::input::plan::Plan;
use crate::report::diff::Schemas;
use crate::report::{Options, Report, Wanted};
use crate::review::{self, RunMember};

/// What one command adds to the options.
#[derive(Clone, Copy, Default)]
pub struct Extra<'a> {
    /// What `why` asks about.
    pub question: Option<&'a str>,
    /// Without `--base`, the first of these revisions that is at hand is the base.
    pub likely_bases: &'a [String],
    /// The plans are compared with others.
    pub compares_plans: bool,
    pub wanted: Wanted,
    /// `--fail-on stale-input` is given.
    pub gates_stale_inputs: bool,
    /// `--fail-on drift` is given.
    pub gates_drift: bool,
    /// Each plan keeps the JSON that it was read from.
    pub keeps_text: bool,
    pub rules: RulesUse,
}

impl Extra<'_> {
    /// `is_posted` if the output is for a pull request.
    pub fn for_gates(gates: &GateArgs, is_posted: bool) -> Self {
        let rules = RulesUse::Gates { is_posted, needs_base: gates.fail_on.contains(&Condition::ChangedRules) };
        let [gates_stale_inputs, gates_drift] =
            [Condition::StaleInput, Condition::Drift].map(|gate| gates.fail_on.contains(&gate));
        Extra { gates_stale_inputs, gates_drift, rules, ..Extra::default() }
    }
}

/// Reads and explains every plan that `args` names, and prints their notices on stderr.
pub fn reports(args: &PlanArgs, extra: Extra) -> Result<Vec<Report>, Error> {
    reports_and_rules(args, extra).map(|(reports, _)| reports)
}

/// The same, with what the gates need of `.tfplan-explain.toml`.
pub fn reports_and_rules(args: &PlanArgs, extra: Extra) -> Result<(Vec<Report>, RunRules), Error> {
    runs(args, [&named_files(args)?], extra).map(|[run]| run)
}

/// The plans that `args` names, or else stdin.
pub fn named_files(args: &PlanArgs) -> Result<Vec<PathBuf>, Error> {
    match &args.files[..] {
        [] if io::stdin().is_terminal() => Err(Error::NoInput),
        [] => Ok(vec![PathBuf::from("-")]),
        files => Ok(files.to_vec()),
    }
}

/// The same for the files of each run, in the place of those in `args`.
pub fn runs<const RUNS: usize>(
    args: &PlanArgs,
    files: [&[PathBuf]; RUNS],
    extra: Extra,
) -> Result<[(Vec<Report>, RunRules); RUNS], Error> {
    let (reports, rules) = read_runs(args, files, extra, review::reports)?;
    for report in reports.iter().flatten() {
        report.notices.iter().for_each(|notice| output::tell("notice", &format!("{}{notice}", report.prefix())));
    }
    let mut rules = rules.into_iter();
    Ok(reports.map(|reports| (reports, rules.next().unwrap_or_default())))
}

/// Reads and analyses the plans of each run, and hands them to `study`.
pub fn read_runs<const RUNS: usize, T>(
    args: &PlanArgs,
    files: [&[PathBuf]; RUNS],
    extra: Extra,
    study: impl FnOnce([Vec<RunMember>; RUNS], &Options) -> T,
) -> Result<(T, [RunRules; RUNS]), Error> {
    output::mask_messages(&args.mask);
    let schemas = args.schemas.as_deref().map(|path| schemas(path).map_err(|fault| fault.of(path.display())));
    let schemas = schemas.transpose()?;
    let named = args.source.as_deref().map(|path| SourcePlace::named(path).map_err(|fault| fault.of(path.display())));
    let named = named.transpose()?;
    let reader = PlanReader {
        args,
        named: named.as_ref(),
        likely_bases: extra.likely_bases,
        gates_stale_inputs: extra.gates_stale_inputs,
        rules: RulesFinder::new(args, extra.rules, forge::bases(&|name| std::env::var(name).ok())),
        keeps_text: extra.keeps_text,
        stack_files: Default::default(),
        base_stack_files: Default::default(),
        progress: Default::default(),
        notices: Default::default(),
    };
    let studied = reader.progress.during(|| {
        let (mut runs, mut rules) = (files.map(|_| Vec::new()), files.map(|_| RunRules::default()));
        let read = threads::each(files.to_vec(), |files| members(&reader, files));
        for (((run, rules), files), members) in runs.iter_mut().zip(&mut rules).zip(files).zip(read) {
            *run = members?;
            let found = run.iter().map(|member| reader.rules.of_stack(&reader.rules.start(member, files)));
            *rules = reader.rules.of_run(&found.collect::<Result<Vec<FoundRules>, _>>()?);
        }
        if let [old, new] = &mut runs[..] {
            note_shared_directories(old, new);
        }
        let masks: Vec<_> = rules.iter().flat_map(|rules| rules.masks.clone()).collect();
        output::mask_messages(&masks);
        let options = Options {
            explain: !args.no_explain,
            schemas: schemas.as_ref(),
            masks: &masks,
            compares_plans: extra.compares_plans,
            wanted: extra.wanted,
            gates_drift: extra.gates_drift || rules.iter().any(|rules| rules.gates_drift),
            question: extra.question,
            rules_edit: rules[0].edit.as_ref().filter(|_| matches!(extra.rules, RulesUse::Gates { .. })),
        };
        Ok((study(runs, &options), rules))
    });
    let mut notices = std::mem::take(&mut *threads::locked(&reader.notices));
    notices.sort();
    notices.dedup();
    notices.iter().for_each(|notice| output::tell("notice", notice));
    studied
}

fn note_shared_directories(old: &mut [RunMember], new: &mut [RunMember]) {
    let directory = |member: &RunMember| member.plan.as_ref().ok()?.configuration.dir()?.canonicalize().ok();
    let [olds, news] = [&*old, &*new].map(|members| BTreeSet::from_iter(members.iter().filter_map(directory)));
    for member in old.iter_mut().chain(new) {
        member.shares_directory = directory(member).is_some_and(|dir| olds.contains(&dir) && news.contains(&dir));
    }
}

/// The stacks in these files and directories. There is at least one, or else an error.
fn members(reader: &PlanReader, files: &[PathBuf]) -> Result<Vec<RunMember>, Error> {
    let args = reader.args;
    if files.iter().any(|path| path.is_dir()) && matches!(reader.named, Some(SourcePlace::Archive { .. })) {
        return Err(Error::Usage("with a directory of plans, --source takes the directory that holds the stacks"));
    }
    let outcomes = args.run_report.as_deref().map(|path| run_report::read(path).map_err(|it| it.of(path.display())));
    let outcomes = outcomes.transpose()?.unwrap_or_default();
    let read = |path: &PathBuf| match path {
        _ if !path.is_dir() => in_file(reader, Some(path.as_path()).filter(|it| *it != "-"), files.len() > 1),
        top => match tree::members(reader, top, files.len() > 1)? {
            none if none.is_empty() && outcomes.is_empty() => Err(InputFault::NoPlans.of(top.display())),
            members => Ok(members),
        },
    };
    let members = threads::each(files.iter().collect(), read).into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut members: Vec<RunMember> = members.into_iter().flatten().collect();
    tree::apply_report(reader, &mut members, outcomes);
    if let [top] = files
        && top.is_dir()
    {
        members.sort_by(|a, b| a.label.cmp(&b.label));
    }
    number_repeats(&mut members);
    Ok(members)
}

/// Plans of one input that would have one label get a number each.
fn number_repeats(members: &mut [RunMember]) {
    for same in members.chunk_by_mut(|a, b| a.label == b.label).filter(|same| same.len() > 1) {
        let labels = same.iter_mut().filter_map(|member| member.label.as_mut());
        labels.enumerate().for_each(|(at, label)| *label += &format!(" #{}", at + 1));
    }
}

fn in_file(reader: &PlanReader, file: Option<&Path>, is_named: bool) -> Result<Vec<RunMember>, Error> {
    let name = file.map_or("stdin".into(), Path::to_string_lossy).into_owned();
    let dirs = match reader.named {
        Some(SourcePlace::Directory { path, .. }) => vec![path.clone()],
        _ => disk::directories_near(file),
    };
    let unit_dir = dirs.iter().find(|dir| !reader.args.no_source && has_unit_file(dir));
    let site =
        || file.and_then(|file| tree::site_of_file(reader, file, is_named)).or_else(|| reader.site_at(unit_dir?, "."));
    let (documents, places) = read(reader, file, &dirs, site().as_ref()).map_err(|fault| fault.of(&name))?;
    if let Some(line) = documents.stray_line {
        reader.notice(format!("{name} has text that is not a plan, first at line {line}. It was ignored."));
    }
    let label = (is_named || documents.plans.len() > 1 || reader.args.run_report.is_some()).then(|| name.clone());
    let member = |plan: Plan| {
        if reader.named.is_some() && plan.configuration.is_null() {
            reader.notice(format!("{name} has no `configuration` to match --source with, so it was not used."));
        }
        let found = site();
        let found_dir = found.as_ref().and_then(|site| site.home.dir.clone());
        let site = found.filter(|site| site.unit.is_some());
        let (json_bytes, places) = (documents.bytes, &places[..]);
        let location = PlanLocation { file, json_bytes, places, site: site.as_ref(), is_one_of_many: false };
        let analysis = reader.analyse(plan, &location)?;
        // A notice that the plan's Terragrunt unit was not found matters only in a run of several, or to a gate.
        let is_gated = |dir: &PathBuf| reader.rules.of_stack(dir).is_ok_and(|it| it.has_gate(Condition::StaleInput));
        let needs_unit = || is_named || reader.gates_stale_inputs || dirs.iter().any(is_gated);
        let own = || match analysis.configuration.dir().and_then(disk::absolute).or(found_dir) {
            None if file.is_some_and(tree::is_from_terragrunt) && needs_unit() => {
                Home { dir: None, tool: Tool::Terragrunt(None) }
            }
            dir => Home { dir, tool: Tool::Terraform },
        };
        let home = site.map_or_else(own, |site| site.home);
        Ok(RunMember { label: label.clone(), is_named, shares_directory: false, home, plan: Ok(analysis) })
    };
    documents.plans.into_iter().map(member).collect()
}

/// The plans in a file or on stdin, and the places where their source may be.
fn read(
    reader: &PlanReader,
    file: Option<&Path>,
    dirs: &[PathBuf],
    site: Option<&Site>,
) -> Result<(Documents, Vec<SourcePlace>), InputFault> {
    let bytes = bytes(file)?;
    if !archive::is_zip(&bytes) {
        let given = reader.named.map_or_else(|| SourcePlace::near(file), |place| vec![place.clone()]);
        let places = site.iter().flat_map(|site| site.places(true)).chain(given).collect();
        return Ok((documents::decode(&text(&bytes), reader.keeps_text)?, places));
    }
    let archive = Archive::open(bytes)?;
    let planned_dir = source_code::planned_dir(&archive, dirs).or_else(|| site?.planned_dir(&archive));
    let of_site = site.iter().flat_map(|site| site.workdirs());
    let workdirs: Vec<PathBuf> = of_site.chain(planned_dir.clone()).chain(dirs.iter().cloned()).collect();
    Ok((reader.show(&archive, file, &workdirs)?, vec![SourcePlace::Archive { archive, name: None, planned_dir }]))
}

fn schemas(path: &Path) -> Result<Schemas, InputFault> {
    Schemas::parse(&text(&bytes(Some(path))?)).ok_or(InputFault::NotSchemas)
}
