//! Turns a binary plan into JSON with `terraform show` or `tofu show`. Nothing else can read it.

use std::io::{self, Write};
use std::path::{self, Path};
use std::process::{Command, Output, Stdio};

use super::archive::Archive;
use super::disk;
use super::error::InputFault;
use super::read::text;
use crate::input::plan::Engine;

/// How much of the program's stderr is passed on.
const MAX_HEADLINES: usize = 3;
const MAX_HEADLINE_CHARS: usize = 200;

/// Runs `program`, or else the product that wrote `archive`, in `dir`. `file` is where the archive was read.
pub fn show(archive: &Archive, file: Option<&Path>, program: Option<&Path>, dir: &Path) -> Result<Vec<u8>, InputFault> {
    let program = program.unwrap_or(program_of(archive.engine()));
    // A pipe cannot be read twice, and a path such as `/dev/stdin` means something else to the child.
    let original = file.and_then(|file| file.canonicalize().ok()).filter(|file| file.is_file());
    let output = match original {
        Some(file) => run(program, Some(&file), dir),
        None => {
            let mut copy = tempfile::NamedTempFile::new()?;
            copy.write_all(&archive.bytes())?;
            run(program, Some(copy.path()), dir)
        }
    };
    let program = program.display().to_string();
    match output {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(InputFault::EngineFailed {
            program,
            dir: disk::describe(dir),
            why: headlines(&text(&output.stderr)).unwrap_or_else(|| output.status.to_string()),
            version: archive.version().map(|version| format!(" ({version})")).unwrap_or_default(),
        }),
        Err(cause) => Err(InputFault::NoEngine { program, cause }),
    }
}

/// The current state of the stack in `dir`, or else what went wrong.
pub fn show_state(engine: Engine, program: Option<&Path>, dir: &Path) -> Result<Vec<u8>, String> {
    let program = program.unwrap_or(program_of(engine));
    let why = match run(program, None, dir) {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => headlines(&text(&output.stderr)).unwrap_or_else(|| output.status.to_string()),
        Err(cause) => cause.to_string(),
    };
    Err(format!("`{} show -json` failed in {}: {why}", program.display(), disk::describe(dir)))
}

fn program_of(engine: Engine) -> &'static Path {
    Path::new(match engine {
        Engine::Terraform => "terraform",
        Engine::OpenTofu => "tofu",
    })
}

fn run(program: &Path, plan: Option<&Path>, dir: &Path) -> io::Result<Output> {
    // A relative path is meant from our directory, not from the child's.
    let program = if program.components().count() > 1 { path::absolute(program)? } else { program.to_owned() };
    let mut command = Command::new(program);
    command.args(["show", "-json"]).args(plan).current_dir(dir).env("CHECKPOINT_DISABLE", "1");
    command.stdin(Stdio::null()).output()
}

/// The first line of each error. The lines below it may quote source code or values.
fn headlines(stderr: &str) -> Option<String> {
    let plain = anstream::adapter::strip_str(stderr).to_string();
    let lines = || plain.lines().map(|line| line.trim_start_matches(['╷', '│']).trim()).filter(|line| !line.is_empty());
    let mut found: Vec<&str> = lines().filter_map(|line| line.strip_prefix("Error: ")).take(MAX_HEADLINES).collect();
    found.dedup();
    if found.is_empty() {
        // The program may be a version manager such as tfenv, whose errors have another form.
        found.extend(lines().next().filter(|line| !line.contains('=')));
    }
    let shorten = |line: &&str| line.trim_end_matches('.').chars().take(MAX_HEADLINE_CHARS).collect::<String>();
    (!found.is_empty()).then(|| found.iter().map(shorten).collect::<Vec<_>>().join("; "))
}
