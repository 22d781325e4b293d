//! What a comment keeps of its plans, so that a later run can tell what has changed.
//!
//! This is a stored format, which `docs/stored-formats.md` describes. Anyone may read it, so without a key nothing in it
//! depends on a secret.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine as _};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::comparison::Difference;
use super::model::Report;
use super::steps::{Name, steps, unseen_variables};
use crate::redact::DigestKey;
use crate::wording::hex;

const PREFIX: &str = "[//]: # (digests ";
const VERSION: &str = "1";
const MAX_INFLATED_BYTES: u64 = 32 << 20;
/// The digests of a step only name what differs. Those of the whole decide whether anything does.
const STEP_DIGEST_BYTES: usize = 4;
const WHOLE_DIGEST_BYTES: usize = 16;
/// A record keeps this many of the differences from the push before.
const KEPT_DIFFERENCES: usize = 20;
const KEPT_COMMITS: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// In Unix time, if Git had the commit.
    pub time: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub commit: Option<Commit>,
    /// The short ids of the commits that the comment was for before, the latest first.
    earlier: Vec<String>,
    /// Tells one key from another. None if the digests cover no secrets.
    key: Option<String>,
    whole: Digests,
    /// None if they did not fit.
    steps: Option<Vec<(Name, String, Digests)>>,
    pub since: Option<Since>,
}

/// Without secrets, and with them if there is a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Digests(String, Option<String>);

/// How a record differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Since {
    pub commit: Option<String>,
    pub is_same: bool,
    pub compares_secrets: bool,
    /// The first of them: each with its actions, and whether only a secret differs. Empty if they cannot be named.
    differences: Vec<(Name, [Option<String>; 2], bool)>,
    pub count: usize,
}

/// Why a comment gives no record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRecord {
    Absent,
    /// It is damaged, or from a later release.
    Unreadable,
}

impl Record {
    /// The reports must have been made with `key`.
    pub fn new(reports: &[Report], key: Option<&DigestKey>, commit: Option<Commit>) -> Record {
        let digests = |[public, private]: [&str; 2], bytes: usize| {
            Digests(hex(&Sha256::digest(public)[..bytes]), key.map(|key| hex(&key.sign(private.as_bytes())[..bytes])))
        };
        let is_named = reports.len() > 1;
        let mut whole = [String::new(), String::new()];
        let mut all = Vec::new();
        for (name, step) in steps(reports, is_named) {
            let texts = [false, true]
                .map(|it| format!("{}:{}{}:{}{}\n", name.0.len(), name.0, name.1.len(), name.1, step.text(it)));
            whole.iter_mut().zip(&texts).for_each(|(whole, text)| *whole += &hex(&Sha256::digest(text)));
            all.push((name, step.action, digests([&texts[0], &texts[1]], STEP_DIGEST_BYTES)));
        }
        whole[1].extend(unseen_variables(reports, is_named).values().map(|token| format!(" {token:x}")));
        Record {
            commit,
            earlier: Vec::new(),
            key: key.map(|key| hex(&key.sign(b"key")[..STEP_DIGEST_BYTES])),
            whole: digests([&whole[0], &whole[1]], WHOLE_DIGEST_BYTES),
            steps: Some(all),
            since: None,
        }
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub fn has_key_of(&self, other: &Record) -> bool {
        self.key == other.key
    }

    pub fn commit_id(&self) -> Option<&str> {
        self.commit.as_ref().map(|commit| &*commit.id)
    }

    pub fn was_for(&self, commit: &Commit) -> bool {
        self.earlier.iter().any(|id| commit.is(id))
    }

    /// Notes what has changed since `earlier`. A second run for one push keeps what the first has noted.
    pub fn follow(&mut self, earlier: &Record) {
        let last = earlier.commit_id().filter(|id| Some(*id) != self.commit_id()).and_then(|id| id.get(..7));
        self.earlier = last.map(String::from).into_iter().chain(earlier.earlier.clone()).take(KEPT_COMMITS).collect();
        let since = self.since(earlier, KEPT_DIFFERENCES);
        self.since =
            if since.is_same && self.commit_id() == earlier.commit_id() { earlier.since.clone() } else { Some(since) };
    }

    pub fn since(&self, earlier: &Record, named: usize) -> Since {
        let compares_secrets = self.has_key() && self.has_key_of(earlier);
        let differ = |a: &Digests, b: &Digests| a.0 != b.0 || compares_secrets && a.1 != b.1;
        let mut both: BTreeMap<&Name, [Option<(&String, &Digests)>; 2]> = BTreeMap::new();
        if let (Some(old), Some(new)) = (&earlier.steps, &self.steps) {
            for (side, steps) in [old, new].into_iter().enumerate() {
                steps.iter().for_each(|(name, action, it)| both.entry(name).or_default()[side] = Some((action, it)));
            }
        }
        let difference = |(name, sides): (&Name, [Option<(&String, &Digests)>; 2])| {
            let is_secret = match sides {
                [Some((_, old)), Some((_, new))] => differ(old, new).then_some(old.0 == new.0)?,
                _ => false,
            };
            Some(Difference::new(name.clone(), sides.map(|side| Some(side?.0.clone())), is_secret))
        };
        let mut all: Vec<Difference> = both.into_iter().filter_map(difference).collect();
        all.sort_by_key(|difference| difference.kind);
        Since {
            commit: earlier.commit_id().map(String::from),
            is_same: !differ(&self.whole, &earlier.whole),
            compares_secrets,
            count: all.len(),
            differences: all.into_iter().take(named).map(|it| (it.name, it.actions, it.is_secret)).collect(),
        }
    }

    /// A line of Markdown that renders as nothing. To fit, it leaves out first the steps and then the names of the
    /// differences. What is left takes some 400 bytes.
    pub fn line(&self, max_bytes: usize) -> String {
        let mut record = self.clone();
        if record.encoded().len() > max_bytes {
            record.steps = None;
        }
        if record.encoded().len() > max_bytes {
            record.since.iter_mut().for_each(|since| since.differences.clear());
        }
        record.encoded()
    }

    fn encoded(&self) -> String {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
        let json = serde_json::to_vec(self).expect("a record is plain data");
        let bytes = encoder.write_all(&json).and_then(|()| encoder.finish()).expect("memory takes any write");
        format!("{PREFIX}{VERSION} {})", BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }

    /// Only the last line counts, which never comes from a plan.
    pub fn read(comment: &str) -> Result<Record, NoRecord> {
        let line =
            comment.trim_end().lines().last().and_then(|line| line.strip_prefix(PREFIX)).ok_or(NoRecord::Absent)?;
        let decode = || {
            let (_, encoded) = line.strip_suffix(')')?.split_once(' ').filter(|(version, _)| *version == VERSION)?;
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?;
            let mut json = Vec::new();
            DeflateDecoder::new(&bytes[..]).take(MAX_INFLATED_BYTES).read_to_end(&mut json).ok()?;
            serde_json::from_slice::<Record>(&json).ok().filter(|record| record.commit_id().is_none_or(Commit::is_id))
        };
        decode().ok_or(NoRecord::Unreadable)
    }
}

impl Since {
    pub fn differences(&self) -> impl Iterator<Item = Difference<'static>> {
        self.differences.iter().cloned().map(|(name, actions, is_secret)| Difference::new(name, actions, is_secret))
    }
}

impl Commit {
    pub fn is_id(text: &str) -> bool {
        (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Either may be shortened.
    pub fn is(&self, id: &str) -> bool {
        Commit::is_id(id) && self.id.bytes().zip(id.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b))
    }
}
