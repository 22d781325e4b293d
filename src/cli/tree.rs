//! Reads a directory of plans as the stacks of one run.

use std::path::{Path, PathBuf};

use super::archive::Archive;
use super::error::{Error, InputFault};
use super::explain::{Origin, Reading};
use super::folders::{self, Folder, own_name};
use super::found::{self, Content, Found};
use super::run_report::{Outcome, ends_with_path};
use super::same_run::record;
use super::site::Site;
use super::source_code::Place;
use crate::analysis::Analysis;
use crate::config::join_dir;
use crate::review::Member;
use crate::stacks::{Gone, Home, Missing, Tool};
use crate::threads;

/// What Terragrunt calls the plans that it writes to a directory.
const TERRAGRUNT_NAMES: [&str; 2] = ["tfplan.json", "tfplan.tfplan"];

/// With `is_named`, each label starts with `top`.
pub fn members(reading: &Reading, top: &Path, is_named: bool) -> Result<Vec<Member>, Error> {
    let prefix = if is_named { top.to_string_lossy().replace('\\', "/") } else { String::new() };
    let members = threads::each(folders::below(top), |folder| in_folder(reading, folder, &prefix));
    Ok(members.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn in_folder(reading: &Reading, mut folder: Folder, prefix: &str) -> Result<Vec<Member>, Error> {
    let mut all = found::plans(&folder);
    all.extend(
        folder.fault.take().map(|fault| Found { file: folder.dir.clone(), content: Content::Unreadable(fault) }),
    );
    let needs_names = all.len() > 1 || folder.path.is_empty();
    let member = |Found { file, content }| {
        let name = if needs_names && file != folder.dir { own_name(&file) } else { String::new() };
        let path = join_dir(&join_dir(prefix, &folder.path), &name);
        let site = site(reading, &[&path, &join_dir(prefix, &folder.path)], Some(&folder.dir));
        let plan = analysis(reading, &file, content, site.as_ref())?;
        let is_unit = plan.is_ok() && TERRAGRUNT_NAMES.iter().all(|name| folder.dir.join(name).is_file());
        let unknown = || Home { dir: None, tool: if is_unit { Tool::Terragrunt(None) } else { Tool::Terraform } };
        let top = || Some(folder.dir.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned());
        let label = (&*path == ".").then(top).flatten().unwrap_or_else(|| path.to_string());
        Ok(Member { label: Some(label), home: site.map_or_else(unknown, |site| site.home), plan })
    };
    all.into_iter().map(member).collect()
}

/// The stack that one of `paths`, or an end of it, names in the source tree, or the one in the plan's own folder.
fn site(reading: &Reading, paths: &[&str], own: Option<&Path>) -> Option<Site> {
    let tree = reading.args.source.as_deref();
    let ends = |path: &'_ str| -> Vec<String> {
        [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..])).map(String::from).collect()
    };
    let in_tree = || {
        let mut ends =
            paths.iter().flat_map(|path| ends(path)).filter(|end| !end.starts_with(['/']) && !end.starts_with(".."));
        ends.find_map(|end| Site::at(tree.unwrap_or(Path::new(".")), &end))
    };
    let beside = || Site::at(own?, ".");
    // One root module may have several plans, as for its workspaces.
    let whole = || Site::at(tree.unwrap_or(Path::new(".")), ".").filter(|site| site.unit.is_none());
    let found = (!reading.args.no_source).then(|| in_tree().or_else(beside).or_else(whole));
    found.flatten()
}

fn analysis(
    reading: &Reading,
    file: &Path,
    content: Content,
    site: Option<&Site>,
) -> Result<Result<Analysis, Missing>, Error> {
    let (plan, json_bytes, archive) = match content {
        Content::Json(plan, bytes, archive) => (*plan, bytes, archive),
        Content::Unreadable(fault) => return Ok(Err(unreadable(file, &fault))),
        Content::Binary(archive) => {
            let dirs: Vec<PathBuf> =
                file.parent().map(Path::to_owned).into_iter().chain(site.iter().flat_map(|it| it.workdirs())).collect();
            match reading.show(&archive, Some(file), &dirs) {
                Ok(mut shown) => (shown.plans.swap_remove(0), shown.bytes, Some(archive)),
                Err(_) if has_failed(&archive) => return Ok(Err(Missing::of(Gone::Failed))),
                Err(fault) => return Ok(Err(unreadable(file, &fault))),
            }
        }
    };
    let places = match (archive, site) {
        (Some(archive), _) => {
            vec![Place::Archive { planned_dir: site.and_then(|site| site.planned_dir(&archive)), archive, name: None }]
        }
        (None, Some(site)) => site.places(reading.named.is_none()),
        (None, None) => Vec::new(),
    };
    reading.analyse(plan, &Origin { file: Some(file), json_bytes, places: &places, site, is_one_of_many: true }).map(Ok)
}

fn has_failed(archive: &Archive) -> bool {
    record(archive, archive.bytes().len()).is_some_and(|record| record.is_errored())
}

fn unreadable(file: &Path, fault: &InputFault) -> Missing {
    let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
    Missing { reason: Some(format!("{name} {fault}")), ..Missing::of(Gone::Unreadable) }
}

/// Adds the units that have no plan, and drops the plans that an earlier run left behind.
pub fn apply_report(reading: &Reading, members: &mut Vec<Member>, outcomes: Vec<Outcome>) {
    let labels: Vec<String> = members.iter().map(|member| member.label.clone().unwrap_or_default()).collect();
    let is_taken = |label: &str| outcomes.iter().any(|outcome| outcome.name == label);
    for Outcome { name, missing } in &outcomes {
        let is_near = |label: &String| {
            let folder = join_dir(label, "..");
            !is_taken(label)
                && [&**label, &folder].iter().any(|it| ends_with_path(it, name) || ends_with_path(name, it))
        };
        let near =
            || Some(labels.iter().position(is_near)?).filter(|_| labels.iter().filter(|it| is_near(it)).count() == 1);
        match (labels.iter().position(|label| label == name).or_else(near).map(|at| &mut members[at]), missing) {
            (Some(member), None) if let Tool::Terraform = member.home.tool => member.home.tool = Tool::Terragrunt(None),
            (Some(_), None) => {}
            (Some(Member { plan: Ok(analysis), .. }), Some(it)) if it.kind == Gone::Failed && analysis.plan.errored => {
            }
            (Some(member), Some(missing)) => member.plan = Err(missing.clone()),
            (None, missing) => members.push(Member {
                label: Some(name.clone()),
                home: site(reading, &[name], None).map(|site| site.home).unwrap_or_default(),
                plan: Err(missing.clone().unwrap_or(Missing::of(Gone::NotFound))),
            }),
        }
    }
}
