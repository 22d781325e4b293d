//! A line on stderr that says what is taking long. Only a terminal gets it.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::base::threads::locked;

const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(200);

/// What is being done, as the threads that read plans report it.
#[derive(Default)]
pub struct Progress(Mutex<ProgressCounts>);

#[derive(Default)]
struct ProgressCounts {
    shows_running: usize,
    plans_read: usize,
}

impl Progress {
    /// Shows the line while `work` runs, and clears it at the end.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        let (done, wait) = mpsc::channel::<()>();
        thread::scope(|scope| {
            // The work matters more than the line.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                let (mut pause, mut width) = (PATIENCE, 0);
                while wait.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                    (pause, width) = (REFRESH, draw(&locked(&self.0).text(), width));
                }
                draw("", width);
            });
            let result = work();
            drop(done);
            result
        })
    }

    pub fn showing<T>(&self, show: impl FnOnce() -> T) -> T {
        locked(&self.0).shows_running += 1;
        let result = show();
        locked(&self.0).shows_running -= 1;
        result
    }

    pub fn count_plan(&self) {
        locked(&self.0).plans_read += 1;
    }
}

impl ProgressCounts {
    fn text(&self) -> String {
        match (self.plans_read, self.shows_running) {
            (0, 1..) => "Running `show -json` on the binary plan...".into(),
            (0, 0) | (1, 0) => String::new(),
            (read, _) => format!("Explaining plans: {read} read..."),
        }
    }
}

/// Writes over a line of this width, and returns the new width.
fn draw(text: &str, width: usize) -> usize {
    if width + text.len() > 0 {
        let _ = write!(io::stderr(), "\r{text:width$}\r");
    }
    text.len()
}
