//! What cost precision in the analysis of a plan. `T` is text from the plan or its source: a `String`
//! until it is redacted, and a `Label` in a report.

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice<T = String> {
    /// There is no source, and nobody named a place for it.
    OnlyJson,
    /// `place` says where the source was looked for.
    NoSource {
        place: T,
    },
    /// The source is another plan's, and was not used.
    OtherSource {
        place: T,
    },
    /// Some modules are not there. Each of `problems` names a part of the source and what is wrong with it.
    IncompleteSource {
        place: T,
        problems: Vec<T>,
    },
    UnreadSource {
        place: T,
        problems: Vec<T>,
    },
    ChangedSource {
        place: T,
        problems: Vec<T>,
    },
    /// These files were edited after the plan was made, and were not used.
    EditedFiles {
        files: Vec<T>,
    },
    /// The binary plan at `place` should be the one that this JSON was made from, and is not.
    OtherRun {
        place: T,
    },
    /// A base was asked for, and the root module's directory is not at hand to compare it with.
    NoHead,
    /// The base at `place` was not used.
    UnreadBase {
        place: T,
        problems: Vec<T>,
    },
    /// Some of what a stack reads of the others could not be followed.
    UnreadUnit {
        problems: Vec<T>,
    },
    /// Some locals give other values than the plan has.
    StaleLocals,
    /// An unmarked secret passes through too many resources to follow.
    AllMasked,
}

impl<T> Notice<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Notice<U> {
        use Notice::*;
        let all = |texts: Vec<T>| texts.into_iter().map(&convert).collect();
        match self {
            OnlyJson => OnlyJson,
            NoSource { place } => NoSource { place: convert(place) },
            OtherSource { place } => OtherSource { place: convert(place) },
            IncompleteSource { place, problems } => IncompleteSource { place: convert(place), problems: all(problems) },
            UnreadSource { place, problems } => UnreadSource { place: convert(place), problems: all(problems) },
            ChangedSource { place, problems } => ChangedSource { place: convert(place), problems: all(problems) },
            EditedFiles { files } => EditedFiles { files: all(files) },
            OtherRun { place } => OtherRun { place: convert(place) },
            NoHead => NoHead,
            UnreadBase { place, problems } => UnreadBase { place: convert(place), problems: all(problems) },
            UnreadUnit { problems } => UnreadUnit { problems: all(problems) },
            StaleLocals => StaleLocals,
            AllMasked => AllMasked,
        }
    }
}
