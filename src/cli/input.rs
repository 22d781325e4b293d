//! From the options that name plans to their reports.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::archive::{self, Archive};
use super::args::PlanArgs;
use super::documents::{self, Documents};
use super::error::{Error, InputFault};
use super::read::{bytes, text};
use super::same_run::Search;
use super::source_code::{self, Place};
use super::{base, disk, engine, output};
use crate::address::Str;
use crate::analysis::{Analysis, analyse};
use crate::blame::Base;
use crate::diff::Schemas;
use crate::report::{Options, Report};
use crate::review;

/// What one command adds to the options.
#[derive(Clone, Copy, Default)]
pub struct Extra<'a> {
    /// What `why` asks about.
    pub question: Option<&'a str>,
    /// Without `--base`, the first of these revisions that is at hand is the base.
    pub likely_bases: &'a [String],
}

/// Reads and explains every plan that `args` names, and prints their notices on stderr.
pub fn reports(args: &PlanArgs, extra: Extra) -> Result<Vec<Report>, Error> {
    if args.files.is_empty() && io::stdin().is_terminal() {
        return Err(Error::NoInput);
    }
    let schemas = args.schemas.as_deref().map(|path| schemas(path).map_err(|fault| fault.of(path.display())));
    let schemas = schemas.transpose()?;
    let options =
        Options { explain: !args.no_explain, schemas: schemas.as_ref(), masks: &args.mask, question: extra.question };
    let named = args.source.as_deref().map(|path| Place::named(path).map_err(|fault| fault.of(path.display())));
    let named = named.transpose()?;

    let stdin = [PathBuf::from("-")];
    let files = if args.files.is_empty() { &stdin[..] } else { &args.files };
    let (mut analyses, mut labels) = (Vec::new(), Vec::new());
    for file in files {
        let file = Some(file.as_path()).filter(|file| *file != "-");
        let name = file.map_or("stdin".into(), Path::to_string_lossy).into_owned();
        let (documents, places) = read(file, args, named.as_ref()).map_err(|fault| fault.of(&name))?;
        if let Some(line) = documents.stray_line {
            output::tell(
                "notice",
                &format!("{name} has text that is not a plan, first at line {line}. It was ignored."),
            );
        }
        let count = documents.plans.len();
        let search = Search {
            own: places
                .iter()
                .find(|place| matches!(place, Place::Archive { name: None, .. }))
                .and_then(Place::archive),
            named: args.source.as_deref().zip(named.as_ref().and_then(Place::archive)),
            file,
            looks_around: !args.no_source,
            json_bytes: documents.bytes,
        };
        for (index, mut plan) in documents.plans.into_iter().enumerate() {
            if named.is_some() && plan.configuration.is_null() {
                output::tell(
                    "notice",
                    &format!("{name} has no `configuration` to match --source with, so it was not used."),
                );
            }
            let source = if args.no_source { None } else { source_code::find(&plan, &places) };
            let stale = search.complete(&mut plan);
            let dir = source.as_ref().and_then(|source| source.dir.clone());
            let (base, var_files) = previous_version(args, extra.likely_bases, dir.as_deref())?;
            let mut analysis = Analysis { base, var_files, ..analyse(plan, source) };
            analysis.notices.extend(stale);
            analyses.push(analysis);
            labels.push(match (files.len(), count) {
                (1, 1) => None,
                (_, 1) => Some(name.clone()),
                _ => Some(format!("{name} #{}", index + 1)),
            });
        }
    }
    let mut reports = review::reports(analyses, &options);
    for (report, label) in reports.iter_mut().zip(labels) {
        let prefix = label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
        report.notices.iter().for_each(|notice| output::tell("notice", &format!("{prefix}{notice}")));
        report.label = label;
    }
    Ok(reports)
}

/// The base of the root module in `dir`, and its files of variables.
fn previous_version(args: &PlanArgs, likely: &[String], dir: Option<&Path>) -> Result<(Option<Base>, Vec<Str>), Error> {
    let Some(dir) = dir else { return Ok((args.base.as_ref().map(|_| base::absent()), Vec::new())) };
    let base = match &args.base {
        Some(name) => Some(base::named(name, dir)?),
        None if args.no_explain => None,
        None => likely.iter().find_map(|revision| base::revision(revision, dir).ok()),
    };
    if base.is_none() && !likely.is_empty() && !args.no_explain {
        output::tell(
            "notice",
            "The pull request's base is not in this clone, so no edits are named. Fetch it, or pass --base.",
        );
    }
    Ok((base, base::var_files(&args.var_file, dir)?))
}

/// The plans in a file or on stdin, and the places where their source may be.
fn read(file: Option<&Path>, args: &PlanArgs, named: Option<&Place>) -> Result<(Documents, Vec<Place>), InputFault> {
    let bytes = bytes(file)?;
    if !archive::is_zip(&bytes) {
        let places = named.map_or_else(|| Place::near(file), |place| vec![place.clone()]);
        return Ok((documents::decode(&text(&bytes))?, places));
    }
    let archive = Archive::open(bytes)?;
    let dirs = match named {
        Some(Place::Directory { path, .. }) => vec![path.clone()],
        _ => disk::directories_near(file),
    };
    let planned_dir = source_code::planned_dir(&archive, &dirs);
    let workdir = planned_dir.as_ref().filter(|dir| disk::data_dir(dir).is_dir());
    let workdir = workdir.or_else(|| dirs.iter().find(|dir| disk::data_dir(dir).is_dir())).unwrap_or(&dirs[0]);
    let json = engine::show(&archive, file, args.engine.as_deref(), workdir)?;
    let place = Place::Archive { archive, name: None, planned_dir };
    Ok((documents::decode(&text(&json))?, vec![place]))
}

fn schemas(path: &Path) -> Result<Schemas, InputFault> {
    Schemas::parse(&text(&bytes(Some(path))?)).ok_or(InputFault::NotSchemas)
}
