//! How the source is evaluated for effects, where that differs from how it is for previews.

use super::files::DiskTrust;
use crate::base::address::{Mode, Str};
use crate::base::value::{Formula, Gap, Value};
use crate::eval::{Evaluator, Hypothesis, Input, ObjectId};

/// The functions whose results stand in stored digests. Any other call stands there as its name and its arguments, even
/// in a later release that can evaluate it, so that the same plan keeps its digest. So this list never changes.
const FOLDED: &str = "abs alltrue anytrue base64decode base64encode base64sha256 base64sha512 basename bcrypt ceil chomp \
    chunklist cidrhost cidrnetmask cidrsubnet cidrsubnets coalesce coalescelist compact concat contains csvdecode dirname \
    distinct element endswith ephemeralasnull flatten floor format formatdate formatlist indent index issensitive join \
    jsondecode jsonencode keys length list log lookup lower map matchkeys max md5 merge min nonsensitive one parseint pow \
    range regex regexall replace reverse sensitive setintersection setproduct setsubtract setunion sha1 sha256 sha512 \
    signum slice sort split startswith strcontains strrev substr sum templatestring textdecodebase64 textencodebase64 \
    timeadd timecmp timestamp title tobool tolist tomap tonumber toset tostring transpose trim trimprefix trimspace \
    trimsuffix upper urlencode uuid uuidv5 values yamldecode yamlencode zipmap";

pub struct StableEvaluation {
    pub disk: DiskTrust,
    /// It reads the settings of providers.
    pub is_for_settings: bool,
}

impl Hypothesis for StableEvaluation {
    /// A token that a data source hands to a provider is a new one in every plan, so what counts is where it is read.
    fn object<'a>(&self, evaluator: &mut Evaluator<'a>, member: ObjectId, planned: Option<Value>) -> Option<Value> {
        let (ObjectId::State(position), Some(result)) = (member, &planned) else { return planned };
        let read = &evaluator.context().inventory.plan.state[position];
        if !self.is_for_settings || read.instance.resource.mode != Mode::Data || !result.has_secret() {
            return planned;
        }
        let arguments = evaluator.arguments(&read.instance).unwrap_or_else(|| Gap::Failed.into());
        let attribute = |(name, value): &(Str, Value)| {
            let operands = [
                Value::String(read.instance.resource.type_name.clone()),
                Value::String(name.clone()),
                arguments.clone(),
            ];
            let source = Value::from(Gap::External(name.clone())).computed_by(|| Formula::operator("read", operands));
            (name.clone(), if value.mark().is_some() { source.marked(value.mark()) } else { value.clone() })
        };
        Some(Value::object(result.entries().iter().map(attribute)))
    }

    fn input(&self, input: Input) -> Option<Value> {
        static NAMES: std::sync::LazyLock<foldhash::HashSet<&str>> =
            std::sync::LazyLock::new(|| FOLDED.split_whitespace().collect());
        match input {
            // It is asked only about a file that is not found, which may have been there when this was planned.
            Input::Function("fileexists", _) if self.disk != DiskTrust::Own => {
                Some(Gap::Unevaluated("a file".into()).into())
            }
            Input::Function(name, arguments) if !NAMES.contains(name) => Some(Value::unseen(name, arguments)),
            _ => None,
        }
    }
}
