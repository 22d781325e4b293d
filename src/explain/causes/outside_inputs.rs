//! Finds what a changed value takes from outside the plan's resources: a data source, a file, a variable or a module.
//!
//! [`OutsideInputs`] is a [`Hypothesis`] that makes the evaluator see a numbered hole in the place of each such input.
//! The holes in a result then tell which inputs went into it.

use std::cell::{OnceCell, RefCell};

use foldhash::{HashMap, HashSet};

use super::limits::MAX_NAMED_FILES;
use super::named_files::NamedFiles;
use crate::base::address::{Instance, Mode, Str};
use crate::base::compare::scalar_text;
use crate::base::providers;
use crate::base::value::{Gap, Location, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ObjectId};
use crate::explain::trace::Walker;
use crate::input::config::join_dir;
use crate::input::plan::{Plan, ResourceChange, StateResource};
use crate::redact::{Label, Secrets};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OutsideInput {
    /// A data source that returns something new. Without its old result, that is not `certain`.
    Data {
        address: Label,
        certain: bool,
    },
    File(Label),
    /// A file or a folder that a data source reads or packs, or a folder of which many files are read.
    Contents(Label),
    Variable(Label),
    /// An attribute of another object that changed outside Terraform, and stays so.
    Drift,
    /// An output of the call at this position in [`Watched::calls`].
    Module(usize),
    /// The result of the data source at this position in [`Watched::reads`].
    Read(usize),
}

/// The inputs that count besides data sources and files.
#[derive(Default)]
pub struct Watched<'a> {
    /// The names of root variables.
    pub variables: Vec<Str>,
    /// Where the module calls stand whose outputs count.
    pub calls: Vec<Location>,
    /// The data sources that an edit may give a new result.
    pub reads: Vec<&'a Instance>,
    /// The data sources that an edit is seen to give other arguments. These are no inputs.
    pub edited_reads: HashSet<&'a Instance>,
    /// By address, the objects that changed outside Terraform.
    pub drift: HashMap<&'a Str, &'a ResourceChange>,
    /// A data source that has no old result may have had one under another name.
    pub doubts_first_reads: bool,
    /// The files that go into a data source count too.
    pub follows_reads: bool,
}

pub struct OutsideInputs<'a> {
    plan: &'a Plan,
    secrets: &'a Secrets,
    watched: Watched<'a>,
    /// By the number of its hole.
    holes: RefCell<Vec<InputHole>>,
    /// By the path of each file that a data source writes, such as an archive, the paths that it is made from.
    archives: OnceCell<HashMap<Str, Vec<Str>>>,
}

struct InputHole {
    input: OutsideInput,
    /// Its value, where that can tell whether it is the cause.
    value: Option<Value>,
    /// For a data source, what goes into it.
    arguments: Value,
}

impl<'a> OutsideInputs<'a> {
    pub fn new(plan: &'a Plan, secrets: &'a Secrets, watched: Watched<'a>) -> Self {
        OutsideInputs { plan, secrets, watched, holes: RefCell::default(), archives: OnceCell::new() }
    }

    /// The inputs in `written` that can have turned `before` into `after`. If both are null, any can.
    pub fn behind(&self, written: &Value, [before, after]: [&Value; 2], walker: &mut Walker) -> Vec<OutsideInput> {
        let holes = self.holes.borrow();
        let (mut found, mut read_arguments) = (Vec::new(), Vec::new());
        for hole in walker.walk(written).supposed.iter().filter_map(|number| holes.get(*number as usize)) {
            let text = hole.value.as_ref().and_then(scalar_text);
            let [is_in_old, is_in_new] =
                [before, after].map(|side| text.as_ref().is_some_and(|it| shows(side, it.trim())));
            let is_cause = match hole.input {
                // Nothing says that this result is new, unless it turns up in the new value.
                OutsideInput::Data { certain: false, .. } => {
                    is_in_new && !is_in_old || before.is_null() && after.is_null()
                }
                _ => !(is_in_old && (is_in_new || after.has_hole())),
            };
            if is_cause && !found.contains(&hole.input) {
                found.push(hole.input.clone());
            }
            // A hash of a result shows on neither side, and is still made from the files behind that result.
            if !is_in_old {
                read_arguments.push(&hole.arguments);
            }
        }
        // Add the files that go into those data sources, also through further ones.
        let mut seen = HashSet::default();
        while let Some(arguments) = read_arguments.pop() {
            let numbers = walker.walk(arguments).supposed.into_iter().filter(|number| seen.insert(*number));
            for InputHole { input, arguments, .. } in numbers.filter_map(|number| holes.get(number as usize)) {
                if matches!(input, OutsideInput::File(_) | OutsideInput::Contents(_)) && !found.contains(input) {
                    found.push(input.clone());
                }
                read_arguments.push(arguments);
            }
        }
        found
    }

    /// The same inputs, with the folder in the place of many files from it.
    pub(super) fn grouped_by_folder(&self, mut inputs: Vec<OutsideInput>) -> Vec<OutsideInput> {
        let path =
            |input: &'_ OutsideInput| if let OutsideInput::File(path) = input { Some(path.to_string()) } else { None };
        let files: Vec<String> = inputs.iter().filter_map(path).collect();
        if files.len() <= MAX_NAMED_FILES {
            return inputs;
        }
        let mut folders = files[0].rmatch_indices('/').map(|(at, _)| &files[0][..=at]);
        if let Some(folder) = folders.find(|folder| files.iter().all(|file| file.starts_with(folder))) {
            inputs.retain(|input| !matches!(input, OutsideInput::File(_)));
            inputs.push(OutsideInput::Contents(self.secrets.label(&folder.into())));
        }
        inputs
    }

    fn hole(&self, input: OutsideInput, value: Option<&Value>) -> Value {
        self.add(InputHole { input, value: value.cloned(), arguments: Value::NULL })
    }

    fn add(&self, input: InputHole) -> Value {
        let mut holes = self.holes.borrow_mut();
        holes.push(input);
        Gap::Supposed(holes.len() as u64 - 1).into()
    }

    fn contents(&self, path: &str) -> Value {
        self.hole(OutsideInput::Contents(self.secrets.label(&join_dir(path, ""))), None)
    }

    /// The arguments of a data source, and the files that it reads by itself.
    fn arguments(&self, evaluator: &mut Evaluator, read: &StateResource) -> Value {
        if !self.watched.follows_reads {
            return Value::NULL;
        }
        let (named, files) = (NamedFiles::new(&read.instance, &read.values), evaluator.context().files);
        // Most of the words of a command are no files.
        let exists = |path: &str| {
            files.is_some_and(|files| files.read(path, ".").is_some() || files.list(path, "*", ".").is_some())
        };
        let is_file = |path: &&Str| !named.runs_program || exists(path) && &*join_dir(path, "") != ".";
        let contents = named.paths.iter().filter(is_file).map(|path| self.contents(path));
        Value::tuple(contents.chain(evaluator.arguments(&read.instance)))
    }

    /// A file, and what it is made from if a data source writes it.
    fn file(&self, path: &str) -> Value {
        let path = join_dir(path, "");
        let archives = self.archives.get_or_init(|| {
            let mut archives = HashMap::default();
            for read in self.plan.state.iter().filter(|one| one.instance.resource.mode == Mode::Data) {
                if let Some(output) = providers::about(&read.instance.resource).written_file(&read.values) {
                    archives.insert(join_dir(output, ""), NamedFiles::new(&read.instance, &read.values).paths);
                }
            }
            archives
        });
        let own = self.hole(OutsideInput::File(self.secrets.label(&path)), None);
        match archives.get(&path) {
            Some(sources) => Value::derived(&Vec::from_iter(sources.iter().map(|it| self.contents(it)).chain([own]))),
            None => own,
        }
    }

    /// An object, with a hole for each attribute that keeps a value from outside Terraform.
    fn with_drift(&self, planned: &Value, drift: &ResourceChange) -> Value {
        let attribute = |(name, value): &(Str, Value)| {
            let actual = drift.after.field(name);
            if drift.before.field(name).differs(actual) && value.same(actual) {
                (name.clone(), self.hole(OutsideInput::Drift, Some(value)))
            } else {
                (name.clone(), value.clone())
            }
        };
        Value::object(planned.entries().iter().map(attribute))
    }

    /// The result of a data source, with a hole for each part that is new or may be.
    /// `old` is None where the old result is not at hand. `hole` is given whether the result is certainly new.
    fn with_new_parts_as_holes(
        hole: &dyn Fn(bool, Option<&Value>) -> Value,
        new: &Value,
        old: Option<&Value>,
    ) -> Value {
        match (new.unmarked(), old.map(Value::unmarked)) {
            (_, Some(old)) if !new.differs(old) => new.clone(),
            (Value::Object(object), None | Some(Value::Object(_)))
                if old.is_none_or(|old| old.unmarked().entries().len() == object.len()) =>
            {
                object.map(object.kind(), |key, child| {
                    Self::with_new_parts_as_holes(hole, child, old.map(|old| old.unmarked().field(key)))
                })
            }
            (_, Some(_)) => hole(true, None),
            (Value::String(_), None) => hole(false, Some(new)),
            (other, None) => other.map_children(|child| Self::with_new_parts_as_holes(hole, child, None)),
        }
    }
}

impl Hypothesis for OutsideInputs<'_> {
    fn object<'a>(&self, evaluator: &mut Evaluator<'a>, member: ObjectId, planned: Option<Value>) -> Option<Value> {
        let result = planned.as_ref()?;
        let read = match member {
            ObjectId::State(at) if self.plan.state[at].instance.resource.mode == Mode::Data => &self.plan.state[at],
            ObjectId::Change(id) if let Some(drift) = self.watched.drift.get(&self.plan.change(id).address) => {
                return Some(self.with_drift(result, drift));
            }
            _ => return planned,
        };
        let old = self.plan.previous_read(&read.instance);
        // With the binary plan, a data source that has no old result is new itself.
        let is_new = old.is_none() && self.plan.options.is_some() && !self.watched.doubts_first_reads;
        if is_new || old.is_some_and(|old| !old.differs(result)) || self.watched.edited_reads.contains(&read.instance) {
            return planned;
        }
        let address = self.secrets.address(&read.instance.to_string().into());
        let watched = self.watched.reads.iter().position(|one| **one == read.instance);
        let arguments = self.arguments(evaluator, read);
        let hole = |certain, value: Option<&Value>| {
            let input =
                watched.map_or_else(|| OutsideInput::Data { address: address.clone(), certain }, OutsideInput::Read);
            self.add(InputHole { input, value: value.cloned(), arguments: arguments.clone() })
        };
        Some(Self::with_new_parts_as_holes(&hole, result, old))
    }

    fn input(&self, asked: Input) -> Option<Value> {
        match asked {
            Input::File(path) => Some(self.file(path)),
            Input::RootVariable(name) if self.watched.variables.contains(name) => {
                Some(self.hole(OutsideInput::Variable(self.secrets.address(name)), self.plan.variables.get(name)))
            }
            Input::Output(call) => {
                let position = self.watched.calls.iter().position(|at| Some(at) == call.location.as_ref())?;
                Some(self.hole(OutsideInput::Module(position), None))
            }
            _ => None,
        }
    }
}

/// Whether `text` stands in `value`. A short text must be all of it, since it may stand in a longer one by chance.
fn shows(value: &Value, text: &str) -> bool {
    match scalar_text(value) {
        Some(own) if text.len() > 2 => own.contains(text),
        Some(own) => !text.is_empty() && *own == *text,
        None => text.len() > 2 && value.unmarked().children().any(|child| shows(child, text)),
    }
}
