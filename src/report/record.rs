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

use super::comparison::{Difference, DifferenceKind};
use super::model::Report;
use super::steps::{StepName, steps};
use crate::base::compare::Fingerprint;
use crate::base::text::hex;
use crate::explain::effects::Hashes;
use crate::redact::DigestKey;

const PREFIX: &str = "[//]: # (digests ";
const VERSION: &str = "2";
/// Version 1 hashed other text, so only the names and the actions of its steps can be compared.
const VERSION_1: &str = "1";
const MAX_INFLATED_BYTES: u64 = 32 << 20;
/// The digests of a step only name what differs. Those of the whole decide whether anything does.
const STEP_DIGEST_BYTES: usize = 4;
const WHOLE_DIGEST_BYTES: usize = 32;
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
    steps: Option<Vec<(StepName, String, Digests)>>,
    pub since: Option<Since>,
    /// Its digests are of no use: it is of version 1, or someone may have edited it.
    #[serde(skip)]
    pub is_void: bool,
}

/// The digest without secrets, the keyed one with them, and flags for what was left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Digests(String, Option<String>, #[serde(default)] LeftOut);

/// Whether a part could not be read, and whether there is a secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct LeftOut(bool, bool);

/// The result of comparing two digests.
#[derive(Clone, Copy, PartialEq)]
enum Told {
    Same,
    Different,
    OtherSecret,
    /// These two are the same as far as they could be compared.
    Unread,
    SecretsNotCompared,
}

/// How a record differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Since {
    pub commit: Option<String>,
    /// Nothing differs that could be compared.
    pub is_same: bool,
    /// False if there are secrets, and no key that both have.
    pub compares_secrets: bool,
    /// Some formulas could not be compared, as without source.
    #[serde(default)]
    pub lacks_source: bool,
    /// Only the names and the actions of the steps could be compared.
    #[serde(default)]
    pub lacks_digests: bool,
    /// The first of them: each with its actions, and whether only a secret differs. Empty if they cannot be named.
    differences: Vec<(StepName, [Option<String>; 2], bool)>,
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
    pub fn new(reports: &[Report], key: Option<&DigestKey>, commit: Option<Commit>) -> Record {
        let digests = |Fingerprint { hash, is_blind }: Fingerprint<Hashes>, bytes: usize| {
            let keyed = key.map(|key| hex(&hash.signed(key)[..bytes]));
            Digests(hex(&hash.public[..bytes]), keyed, LeftOut(is_blind, hash.has_secret()))
        };
        let is_named = reports.len() > 1 || reports.iter().all(|report| report.is_named);
        let (mut hashes, mut is_blind, mut all) = (Vec::new(), false, Vec::new());
        for (name, step) in steps(reports, is_named) {
            hashes.push(Hashes::of("step", &name.0, &[step.whole.hash]));
            is_blind |= step.whole.is_blind;
            all.push((name, step.action, digests(step.whole, STEP_DIGEST_BYTES)));
        }
        Record {
            commit,
            earlier: Vec::new(),
            key: key.map(|key| hex(&key.sign(b"key")[..STEP_DIGEST_BYTES])),
            whole: digests(Fingerprint { hash: Hashes::unordered("steps", &hashes), is_blind }, WHOLE_DIGEST_BYTES),
            steps: Some(all),
            since: None,
            is_void: false,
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
        let since = self.since(earlier);
        let is_second_run = since.is_same && !earlier.is_void && self.commit_id() == earlier.commit_id();
        self.since = if is_second_run { earlier.since.clone() } else { Some(since) };
    }

    fn since(&self, earlier: &Record) -> Since {
        let mut all = self.differences(earlier);
        all.retain(|difference| !difference.is_open());
        let told = self.tell(earlier, &earlier.whole, &self.whole);
        let [LeftOut(was_blind, had_secret), LeftOut(is_blind, has_secret)] = [earlier.whole.2, self.whole.2];
        Since {
            commit: earlier.commit_id().map(String::from),
            is_same: all.is_empty() && !matches!(told, Told::Different | Told::OtherSecret),
            compares_secrets: self.compares_secrets_with(earlier) || !had_secret && !has_secret,
            lacks_source: was_blind || is_blind,
            lacks_digests: earlier.is_void,
            count: all.len(),
            differences: all.into_iter().take(KEPT_DIFFERENCES).map(|it| (it.name, it.actions, it.is_secret)).collect(),
        }
    }

    /// Whether its public digests leave a secret out.
    pub fn has_secret(&self) -> bool {
        let LeftOut(_, has_secret) = self.whole.2;
        has_secret
    }

    /// Whether applying both is proven to do the same.
    pub fn is_same_as(&self, earlier: &Record) -> bool {
        self.tell(earlier, &earlier.whole, &self.whole) == Told::Same
    }

    /// The steps that are not proven to be the same. If `earlier` had no room for its steps, these are only the steps that
    /// could not be compared with any.
    pub fn differences(&self, earlier: &Record) -> Vec<Difference<'static>> {
        let mut both: BTreeMap<&StepName, [Option<(&String, &Digests)>; 2]> = BTreeMap::new();
        for (side, steps) in [earlier.steps.as_ref().or(self.steps.as_ref()), self.steps.as_ref()].iter().enumerate() {
            for (name, action, digests) in steps.iter().copied().flatten() {
                both.entry(name).or_default()[side] = Some((action, digests));
            }
        }
        let difference = |(name, sides): (&StepName, [Option<(&String, &Digests)>; 2])| {
            let told = match sides {
                [Some((was, old)), Some((now, new))] if was == now => self.tell(earlier, old, new),
                _ => Told::Different,
            };
            let is_secret = matches!(told, Told::OtherSecret | Told::SecretsNotCompared);
            let difference = Difference::new(name.clone(), sides.map(|side| Some(side?.0.clone())), is_secret);
            match told {
                Told::Same => None,
                Told::Different | Told::OtherSecret => Some(difference),
                Told::Unread | Told::SecretsNotCompared => {
                    Some(Difference { kind: DifferenceKind::CannotTell, ..difference })
                }
            }
        };
        let mut all: Vec<Difference> = both.into_iter().filter_map(difference).collect();
        all.sort_by_key(|difference| difference.kind);
        all
    }

    fn compares_secrets_with(&self, earlier: &Record) -> bool {
        self.has_key() && self.has_key_of(earlier)
    }

    /// With a key, the keyed digests decide alone: they stay the same when more is masked, as by a later release.
    fn tell(&self, earlier: &Record, old: &Digests, new: &Digests) -> Told {
        let (LeftOut(was_blind, had_secret), LeftOut(is_blind, has_secret)) = (old.2, new.2);
        let is_keyed = self.compares_secrets_with(earlier);
        let differs = if is_keyed { old.1 != new.1 } else { old.0 != new.0 };
        if earlier.is_void || was_blind != is_blind {
            Told::Unread
        } else if differs && old.0 == new.0 {
            Told::OtherSecret
        } else if differs {
            Told::Different
        } else if is_blind {
            Told::Unread
        } else if !is_keyed && (had_secret || has_secret) {
            Told::SecretsNotCompared
        } else {
            Told::Same
        }
    }

    /// A line of Markdown that renders as nothing. To fit, it leaves out first the steps and then the names of the
    /// differences. What is left takes some 500 bytes.
    pub fn line(&self, max_bytes: usize) -> String {
        if let Some(line) = self.encoded_within(max_bytes) {
            return line;
        }
        let mut record = Record { steps: None, ..self.clone() };
        record.encoded_within(max_bytes).unwrap_or_else(|| {
            record.since.iter_mut().for_each(|since| since.differences.clear());
            record.encoded_within(usize::MAX).expect("no line is that long")
        })
    }

    /// None if it takes more bytes. For a large plan that shows early, which spares compressing the rest.
    fn encoded_within(&self, max_bytes: usize) -> Option<String> {
        const PIECE_BYTES: usize = 64 << 10;
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
        for piece in serde_json::to_vec(self).expect("a record is plain data").chunks(PIECE_BYTES) {
            encoder.write_all(piece).expect("memory takes any write");
            if encoder.get_ref().len() > max_bytes {
                return None;
            }
        }
        let bytes = encoder.finish().expect("memory takes any write");
        Some(format!("{PREFIX}{VERSION} {})", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
            .filter(|line| line.len() <= max_bytes)
    }

    /// Only the last line counts, which never comes from a plan.
    pub fn read(comment: &str) -> Result<Record, NoRecord> {
        let line =
            comment.trim_end().lines().last().and_then(|line| line.strip_prefix(PREFIX)).ok_or(NoRecord::Absent)?;
        let decode = || {
            // A seal may follow.
            let mut words = line.strip_suffix(')')?.split(' ');
            let (version, encoded) = (words.next().filter(|it| [VERSION, VERSION_1].contains(it))?, words.next()?);
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?;
            let mut json = Vec::new();
            DeflateDecoder::new(&bytes[..]).take(MAX_INFLATED_BYTES).read_to_end(&mut json).ok()?;
            let record = Record { is_void: version == VERSION_1, ..serde_json::from_slice(&json).ok()? };
            record.commit_id().is_none_or(Commit::is_id).then_some(record)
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

    /// Either id may be a prefix of the full one.
    pub fn is(&self, id: &str) -> bool {
        Commit::is_id(id) && self.id.bytes().zip(id.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b))
    }
}
