//! The patterns of `--only`.

use wildmatch::WildMatch;

/// Address patterns with `*` and `?`. A module or a resource also matches all that is in it.
#[derive(Debug, Default)]
pub struct Only(Vec<WildMatch>);

impl Only {
    pub fn new(patterns: &[String]) -> Only {
        Only(
            patterns
                .iter()
                .flat_map(|pattern| ["", ".*", "[*"].map(|rest| WildMatch::new(&format!("{pattern}{rest}"))))
                .collect(),
        )
    }

    pub fn admits_all(&self) -> bool {
        self.0.is_empty()
    }

    pub fn admits(&self, address: &str) -> bool {
        self.admits_all() || self.0.iter().any(|pattern| pattern.matches(address))
    }
}
