//! Writes the result to stdout or to a file, and messages to stderr.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anstream::AutoStream;
use clap::ColorChoice;
use regex::bytes::Regex;

use super::args::{Destination, PlanArgs};
use super::error::Error;
use super::{disk, folders};
use crate::base::threads::locked;
use crate::redact::without_matches;
use crate::render::View;
use crate::render::escape::printable;

const BUFFER_BYTES: usize = 64 << 10;

static MASKS: Mutex<Vec<Regex>> = Mutex::new(Vec::new());

/// How text is shown where it goes.
pub fn view(args: &Destination) -> View {
    let size = if args.output.is_none() { terminal_size::terminal_size_of(io::stdout()) } else { None };
    let screen = size.map(|(columns, rows)| (columns.0.into(), rows.0.into()));
    View { color: wants_color(args), screen, ..View::default() }
}

fn wants_color(args: &Destination) -> bool {
    match args.color {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => args.output.is_none() && AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
    }
}

/// Runs `render` on the file, or on stdout. A reader that leaves early, as `head` does, is no error.
pub fn write(file: Option<&Path>, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        render(&mut out).and_then(|()| out.flush())
    };
    let file = file.filter(|path| *path != "-");
    let written = match file {
        None => stdout().and_then(|mut out| buffered(&mut out)),
        Some(path) => replace(path, buffered),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Output { name: file.map_or("stdout".into(), |path| path.display().to_string()), cause })
        }
        _ => Ok(()),
    }
}

fn stdout() -> io::Result<impl Write> {
    cfg_select! {
        // `io::Stdout` would search all output for line ends, which takes a twentieth of the time for JSON.
        unix => std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(File::from),
        // This passes colors on, and turns them on in a Windows console.
        _ => Ok(AutoStream::always(io::stdout().lock())),
    }
}

/// Writes beside `path` and then renames, so that no reader ever sees half of the output.
fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Devices and pipes cannot be replaced, and `/dev/stdout` may lead to a file that the shell holds open.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) || path.starts_with("/dev/stdout") {
        return write(&mut File::options().append(true).open(path)?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft = tempfile::Builder::new().make_in(disk::parent(&target), |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    write(draft.as_file_mut())?;
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Has `--mask` apply to the messages that follow. They name files and arguments, and so come from no report.
pub fn mask_messages(patterns: &[Regex]) {
    *locked(&MASKS) = patterns.to_vec();
}

/// Prints one line on stderr. If even that fails, there is nobody left to tell.
pub fn tell(kind: &str, message: &str) {
    let message = without_matches(message, &locked(&MASKS));
    tell_redacted(kind, &message);
}

/// The same for a message whose names have been masked already.
pub fn tell_redacted(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

pub fn refuse_to_overwrite(plans: &PlanArgs, destination: &Destination) -> Result<(), Error> {
    let Some(output) = destination.output.as_ref().and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    let is_read = |input: PathBuf| input == output || output.starts_with(input) && folders::is_named_a_plan(&output);
    if plans.files.iter().any(|file| file.canonicalize().is_ok_and(is_read)) {
        return Err(Error::Usage("--output names a plan that is being read: choose another file"));
    }
    Ok(())
}
