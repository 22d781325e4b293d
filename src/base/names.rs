//! Names, such as the keys of objects and the types of resources: one copy of each, and finding one in a sorted list.

use std::cell::RefCell;

use foldhash::HashSet;

/// Text that is cheap to share. Plans repeat the same names many thousand times.
pub type Str = arcstr::ArcStr;

/// Up to this many entries, trying each is faster than a binary search.
const MAX_SCANNED: usize = 8;

thread_local! {
    /// A large plan has millions of names and a few hundred different ones. Derived decoders cannot pass a table down,
    /// so it lives here.
    static NAMES: RefCell<HashSet<Str>> = RefCell::default();
}

/// The one copy of this text, which is never freed. It is copied without a count, for which threads would contend.
pub fn shared(text: &str) -> Str {
    NAMES.with_borrow_mut(|names| {
        names.get(text).cloned().unwrap_or_else(|| {
            let name = Str::from(text);
            name.leak();
            names.insert(name.clone());
            name
        })
    })
}

/// What stands under `wanted` among entries that are sorted by name.
#[inline]
pub fn find<'a, Name: AsRef<str>, T>(entries: &'a [(Name, T)], wanted: &str) -> Option<&'a T> {
    let wanted = wanted.as_bytes();
    // Few names have the same first letter and the same length, which spares most calls to `memcmp`.
    let initial = |name: &Name| name.as_ref().bytes().next();
    let mut rest = entries;
    while rest.len() > MAX_SCANNED {
        let (lower, upper) = rest.split_at(rest.len() / 2);
        let order = initial(&upper[0].0).cmp(&wanted.first().copied());
        rest = if order.then_with(|| upper[0].0.as_ref().as_bytes().cmp(wanted)).is_le() { upper } else { lower };
    }
    let is_wanted = |name: &[u8]| name.len() == wanted.len() && name.first() == wanted.first() && name == wanted;
    rest.iter().find(|(name, _)| is_wanted(name.as_ref().as_bytes())).map(|(_, found)| found)
}
