//! How long to wait before trying again, and when to give up.

use std::time::{Duration, SystemTime};
use ureq::http::{HeaderMap, StatusCode};

use super::limits::{MAX_RETRIES, MAX_TOTAL_SECONDS};

/// What GitHub asks of a client that is limited without being told for how long.
const UNSTATED_LIMIT_SECONDS: u64 = 60;

/// Time in whole seconds, which tests replace.
pub trait Clock {
    fn unix_time(&self) -> u64;
    fn sleep(&self, seconds: u64);
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn unix_time(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
    }

    fn sleep(&self, seconds: u64) {
        std::thread::sleep(Duration::from_secs(seconds));
    }
}

/// One budget of retries and of time, shared by all the requests of a run.
pub(super) struct Retries<'a> {
    pub clock: &'a dyn Clock,
    count: u32,
    deadline: u64,
}

impl<'a> Retries<'a> {
    pub fn new(clock: &'a dyn Clock) -> Self {
        Self { clock, count: 0, deadline: clock.unix_time() + MAX_TOTAL_SECONDS }
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn seconds_left(&self) -> u64 {
        self.deadline.saturating_sub(self.clock.unix_time())
    }

    /// Waits as long as the server asked, or else twice as long each time. Returns false, at once, if that is over
    /// the budget: trying sooner than asked would only lengthen a ban.
    pub fn wait(&mut self, asked: Option<u64>) -> bool {
        let seconds = asked.unwrap_or(2 << self.count).max(1);
        if self.count == MAX_RETRIES || seconds >= self.seconds_left() {
            return false;
        }
        self.count += 1;
        self.clock.sleep(seconds);
        true
    }
}

/// For how many more seconds a rate limit lasts, if this refusal is one. GitHub uses 403 for both a rate limit and a
/// missing permission.
pub(super) fn rate_limit(status: StatusCode, headers: &HeaderMap, message: &str, now: u64) -> Option<u64> {
    let used_up = |prefix: &&str| number(headers, &format!("{prefix}-remaining")).is_none_or(|left| left == 0);
    let reset = ["x-ratelimit", "ratelimit"].into_iter().filter(used_up).find_map(|prefix| {
        let reset = number(headers, &format!("{prefix}-reset"))?;
        // The forges give a Unix time, which is rounded down; proxies give seconds from now under the same name.
        Some(if reset > 1_000_000_000 { reset.saturating_sub(now).saturating_add(1) } else { reset })
    });
    let asked = retry_after(headers).or(reset);
    let limited = status == StatusCode::TOO_MANY_REQUESTS
        || status == StatusCode::FORBIDDEN && (asked.is_some() || message.contains("rate limit"));
    limited.then(|| asked.unwrap_or(UNSTATED_LIMIT_SECONDS))
}

pub(super) fn retry_after(headers: &HeaderMap) -> Option<u64> {
    number(headers, "retry-after")
}

fn number(headers: &HeaderMap, name: &str) -> Option<u64> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}
