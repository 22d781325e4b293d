//! The `cycles` command.

use std::path::Path;
use std::process::ExitCode;

use super::args::{CyclesArgs, CyclesFormat};
use super::disk::{self, Directory};
use super::error::Error;
use super::gates::TRIPPED;
use super::output;
use crate::explain::cycles;
use crate::input::config::graph::module_prefix;
use crate::input::config::load::load;
use crate::render;

pub fn run(args: &CyclesArgs) -> Result<ExitCode, Error> {
    let dir = args.dir.as_deref().unwrap_or(Path::new("."));
    // Terraform does not read `.tofu` files, but a project that has some is OpenTofu's.
    let loaded = load(&mut Directory::new(dir, true));
    let fail = |fault: String| Err(Error::Source { name: disk::describe(dir), fault });
    if loaded.missing.iter().any(Vec::is_empty) {
        return fail("holds no .tf file. Name the directory of a root module.".into());
    } else if let Some(fault) = loaded.faults.first() {
        return fail(format!("cannot be checked, since {fault}. Correct it; `terraform validate` says more."));
    } else if loaded.is_too_large {
        return fail("calls too many modules. Check that no module calls itself.".into());
    }
    let notice = |calls: &Vec<_>| {
        let address = module_prefix(calls);
        let address = address.trim_end_matches('.');
        format!("{address} is not installed, so cycles through it are not found. Run `terraform init`.")
    };
    let (found, notices) = (cycles::find(&loaded.root), Vec::from_iter(loaded.missing.iter().map(notice)));
    output::write(None, |out| match args.format {
        CyclesFormat::Text => render::cycles::text(&found, out),
        CyclesFormat::Json => render::cycles::json(&found, &notices, out),
    })?;
    notices.iter().for_each(|notice| output::tell("notice", notice));
    Ok(if found.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(TRIPPED) })
}
