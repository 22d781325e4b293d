//! Reads a directory of plans as the stacks of one run.

use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::disk;
use super::error::{Error, InputFault};
use super::explain::{PlanLocation, PlanReader};
use super::folders::{self, Folder, own_name};
use super::found::{self, PlanFile, PlanFileContent};
use super::read::has_unit_file;
use super::run_report::{UnitResult, ends_with_path};
use super::same_run::record;
use super::site::{Site, TERRAGRUNT_CACHE};
use super::source_code::SourcePlace;
use crate::base::address::Str;
use crate::base::threads;
use crate::explain::analysis::Analysis;
use crate::explain::stacks::{Gone, Home, Missing, Tool};
use crate::input::config::join_dir;
use crate::review::RunMember;

/// What Terragrunt calls the plans that it writes to a directory.
const TERRAGRUNT_NAMES: [&str; 2] = ["tfplan.json", "tfplan.tfplan"];

/// With `is_named`, each label starts with `top`.
pub fn members(reader: &PlanReader, top: &Path, is_named: bool) -> Result<Vec<RunMember>, Error> {
    let prefix = if is_named { top.to_string_lossy().replace('\\', "/") } else { String::new() };
    let members = threads::each(folders::below(top), |folder| in_folder(reader, folder, &prefix));
    Ok(members.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn in_folder(reader: &PlanReader, mut folder: Folder, prefix: &str) -> Result<Vec<RunMember>, Error> {
    let mut all = found::plans(&folder, reader.keeps_text);
    if let Some(fault) = folder.fault.take() {
        all.push(PlanFile { file: folder.dir.clone(), content: PlanFileContent::Unreadable(fault) });
    }
    let needs_names = all.len() > 1 || folder.path.is_empty();
    let member = |PlanFile { file, content }| {
        let name = if needs_names && file != folder.dir { own_name(&file) } else { String::new() };
        let path = join_dir(&join_dir(prefix, &folder.path), &name);
        let mut paths = vec![path.clone(), join_dir(prefix, &folder.path)];
        // The directory that was given may be that of one stack, as in `plans/prod --source live`.
        if folder.path.is_empty() && names_tree_of_stacks(reader) {
            paths.push(with_slashes(&folder.dir));
        }
        let site = site(reader, &Vec::from_iter(paths.iter().map(|path| &**path)), Some(&folder));
        let plan = analysis(reader, &file, content, site.as_ref())?;
        let is_unit = plan.is_ok() && is_from_terragrunt(&file);
        let tool = if is_unit { Tool::Terragrunt(None) } else { Tool::Terraform };
        let home = site.map_or(Home { dir: None, tool }, |site| site.home);
        // A plan at the top is labelled with the name of that directory.
        let is_named = path != ".";
        let top = || Some(folder.dir.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
        let label = if is_named { path.to_string() } else { top().unwrap_or(path.to_string()) };
        Ok(RunMember { label: Some(label), is_named, shares_directory: false, home, plan })
    };
    all.into_iter().map(member).collect()
}

/// The stack that one of `paths`, or an end of it, names in the source tree, or the one in the plan's own folder.
fn site(reader: &PlanReader, paths: &[&str], own: Option<&Folder>) -> Option<Site> {
    let tree = reader.args.source.as_deref();
    let beside = || Some(reader.site_at(&own?.dir, ".")?.within(&own?.path));
    // One root module may have several plans, as for its workspaces.
    let whole = || reader.site_at(tree.unwrap_or(Path::new(".")), ".").filter(|site| site.unit.is_none());
    if reader.args.no_source { None } else { in_tree(reader, paths).or_else(beside).or_else(whole) }
}

/// Whether `--source` names a directory that is no stack itself, so that the stacks must lie below it.
fn names_tree_of_stacks(reader: &PlanReader) -> bool {
    let is_tree = |dir: &PathBuf| dir.is_dir() && !has_unit_file(dir) && disk::module_files(dir, true).is_empty();
    reader.args.source.as_ref().is_some_and(is_tree)
}

fn with_slashes(dir: &Path) -> Str {
    join_dir(&dir.to_string_lossy().replace('\\', "/"), "")
}

/// The stack of a plan that is named as a file, by the same rules. For a plan that stands alone, `--source` may name the
/// root module itself, and then only a unit counts.
pub fn site_of_file(reader: &PlanReader, file: &Path, is_one_of_many: bool) -> Option<Site> {
    if reader.args.no_source {
        return None;
    }
    let dir: PathBuf = disk::parent(file).iter().take_while(|name| *name != TERRAGRUNT_CACHE).collect();
    let folder = with_slashes(&dir);
    let own_unit = || {
        let site = reader.site_at(&Path::new(".").join(&dir), ".").filter(|site| site.unit.is_some())?;
        let is_in_current_dir = dir.is_relative() && !folder.starts_with("..");
        Some(if is_one_of_many && is_in_current_dir { site.within(&folder) } else { site })
    };
    let named = || {
        let site = in_tree(reader, &[&join_dir(&folder, &own_name(file)), &folder])?;
        (is_one_of_many || site.unit.is_some() || names_tree_of_stacks(reader)).then_some(site)
    };
    match reader.args.source {
        None => own_unit().or_else(named),
        Some(_) if is_one_of_many => named().or_else(own_unit),
        Some(_) => named(),
    }
}

/// Whether the place of a plan shows that Terragrunt wrote it.
pub fn is_from_terragrunt(file: &Path) -> bool {
    file.iter().any(|name| name == TERRAGRUNT_CACHE)
        || TERRAGRUNT_NAMES.iter().all(|name| disk::parent(file).join(name).is_file())
}

fn in_tree(reader: &PlanReader, paths: &[&str]) -> Option<Site> {
    let tree = reader.args.source.as_deref().unwrap_or(Path::new("."));
    let ends =
        paths.iter().flat_map(|path| [*path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..])));
    ends.filter(|end| !end.starts_with('/') && !end.starts_with("..")).find_map(|end| reader.site_at(tree, end))
}

fn analysis(
    reader: &PlanReader,
    file: &Path,
    content: PlanFileContent,
    site: Option<&Site>,
) -> Result<Result<Analysis, Missing>, Error> {
    let (plan, json_bytes, archive) = match content {
        PlanFileContent::Json(plan, bytes, archive) => (*plan, bytes, archive),
        PlanFileContent::Unreadable(fault) => return Ok(Err(unreadable(file, &fault))),
        PlanFileContent::Binary(archive) => {
            let dirs: Vec<PathBuf> =
                file.parent().map(Path::to_owned).into_iter().chain(site.iter().flat_map(|it| it.workdirs())).collect();
            match reader.show(&archive, Some(file), &dirs) {
                Ok(mut shown) => (shown.plans.swap_remove(0), shown.bytes, Some(archive)),
                Err(_) if has_failed(&archive) => return Ok(Err(Missing::of(Gone::Failed))),
                Err(fault) => return Ok(Err(unreadable(file, &fault))),
            }
        }
    };
    let places = match (archive, site) {
        (Some(archive), _) => {
            let planned_dir = site.and_then(|site| site.planned_dir(&archive));
            vec![SourcePlace::Archive { archive, name: None, planned_dir }]
        }
        (None, Some(site)) => site.places(reader.named.is_none()),
        (None, None) => Vec::new(),
    };
    let location = PlanLocation { file: Some(file), json_bytes, places: &places, site, is_one_of_many: true };
    reader.analyse(plan, &location).map(Ok)
}

fn has_failed(archive: &Archive) -> bool {
    record(archive, archive.bytes().len()).is_some_and(|record| record.is_errored())
}

fn unreadable(file: &Path, fault: &InputFault) -> Missing {
    let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
    Missing { reason: Some(format!("{name} {fault}")), ..Missing::of(Gone::Unreadable) }
}

/// Adds the units that have no plan, and drops the plans that an earlier run left behind.
pub fn apply_report(reader: &PlanReader, members: &mut Vec<RunMember>, outcomes: Vec<UnitResult>) {
    let labels: Vec<String> = members.iter().map(|member| member.label.clone().unwrap_or_default()).collect();
    let is_taken = |label: &str| outcomes.iter().any(|outcome| outcome.name == label);
    for UnitResult { name, missing } in &outcomes {
        let is_near = |label: &String| {
            let folder = join_dir(label, "..");
            !is_taken(label)
                && [&**label, &folder].iter().any(|it| ends_with_path(it, name) || ends_with_path(name, it))
        };
        // The report may name a unit by a longer or a shorter path than its plan has. That counts if only one plan fits.
        let mut near = (0..labels.len()).filter(|at| is_near(&labels[*at]));
        let only_near = || if let (only, None) = (near.next(), near.next()) { only } else { None };
        match (labels.iter().position(|label| label == name).or_else(only_near).map(|at| &mut members[at]), missing) {
            (Some(member), None) if let Tool::Terraform = member.home.tool => member.home.tool = Tool::Terragrunt(None),
            (Some(_), None) => {}
            (Some(RunMember { plan: Ok(analysis), .. }), Some(it))
                if it.kind == Gone::Failed && analysis.plan.errored => {}
            (Some(member), Some(missing)) => member.plan = Err(missing.clone()),
            (None, missing) => members.push(RunMember {
                label: Some(name.clone()),
                is_named: true,
                shares_directory: false,
                home: site(reader, &[name], None).map(|site| site.home).unwrap_or_default(),
                plan: Err(missing.clone().unwrap_or(Missing::of(Gone::NotFound))),
            }),
        }
    }
}
