//! How much a forecast assumes.

use crate::base::compare::Standard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    /// Copies, pure data sources and the providers' tables.
    Certain,
    /// Also what providers usually do, and that their settings stay. Previews show these values.
    Likely,
    /// Also that other reads return what they did last time. Those results are compared and never shown,
    /// since the plan does not print them and nothing may mark a secret among them.
    Private,
    /// Also a made-up value for whatever will be new. This can show a difference, and nothing else.
    Sampled,
}

impl Level {
    pub const ALL: [Level; 4] = [Level::Certain, Level::Likely, Level::Private, Level::Sampled];

    pub fn standard(self) -> Standard {
        if self == Level::Certain { Standard::Proof } else { Standard::Likelihood }
    }
}
