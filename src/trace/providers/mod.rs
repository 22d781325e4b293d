//! What we know of particular providers: attributes that they compute from the arguments alone.
//! To add one, write its predictor in a file here and list it in [`predictor`].

mod aws_iam_policy_document;

use crate::address::Step;
use crate::value::Value;

/// Takes the shape of a resource's arguments and gives the shape of one of its results, or None
/// where the holes in the arguments leave that open.
pub type Predictor = fn(&Value) -> Option<Value>;

pub fn predictor(type_name: &str, path: &[Step]) -> Option<Predictor> {
    let [Step::Key(attribute)] = path else { return None };
    match (type_name, &**attribute) {
        ("terraform_data", "output") => Some(|arguments| arguments.get("input").cloned()),
        ("aws_iam_policy_document", "json" | "minified_json") => Some(aws_iam_policy_document::json),
        _ => None,
    }
}

/// Whether an argument that refers to this attribute and to nothing else can be taken for a copy
/// of it, although plan JSON does not show the expression.
pub fn is_used_as_is(type_name: &str, path: &[Step]) -> bool {
    type_name == "aws_iam_policy_document" && predictor(type_name, path).is_some()
}

/// Whether its arguments take any value as it is, with no conversion to a declared type.
pub fn keeps_types(type_name: &str) -> bool {
    type_name == "terraform_data"
}
