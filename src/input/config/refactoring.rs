//! What `moved`, `import` and `removed` blocks ask for.

use super::{Accessor, Expr};
use crate::base::address::AddressParts;

/// Stands for a key that is computed or left out, and so may be any.
pub const ANY_KEY: &str = "[*]";

/// Its addresses start at the module that declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Refactoring {
    Move { from: AddressParts, to: AddressParts },
    Import(AddressParts),
    Removal { from: AddressParts, destroy: Option<bool> },
}

impl Refactoring {
    pub fn moving(from: &Expr, to: &Expr) -> Option<Refactoring> {
        let (mut from, mut to) = (parts(from, "")?, parts(to, "")?);
        // Two addresses without a key stand for all instances.
        if [&from, &to].iter().all(|parts| parts.last().is_some_and(String::is_empty)) {
            from.pop();
            to.pop();
        }
        Some(Refactoring::Move { from, to })
    }

    pub fn importing(to: &Expr) -> Option<Refactoring> {
        parts(to, "").map(Refactoring::Import)
    }

    pub fn removing(from: &Expr, destroy: Option<bool>) -> Option<Refactoring> {
        Some(Refactoring::Removal { from: parts(from, ANY_KEY)?, destroy })
    }
}

/// Whether an address is the one that a block names, or lies in it.
pub fn covers(named: &[String], address: &[String]) -> bool {
    named.len() <= address.len() && named.iter().zip(address).all(|(named, own)| named == own || named == ANY_KEY)
}

fn parts(expr: &Expr, missing_key: &str) -> Option<AddressParts> {
    let Expr::Traversal(root, accesses) = expr else { return None };
    let Expr::Name(first) = &**root else { return None };
    let (mut parts, mut name) = (AddressParts::new(), format!(".{first}"));
    for access in accesses {
        match access {
            Accessor::Attribute(step) if name.is_empty() || name == ".data" => name = format!("{name}.{step}"),
            Accessor::Attribute(step) => {
                parts.extend([format!("{}.{step}", std::mem::take(&mut name)), missing_key.into()])
            }
            _ => *parts.last_mut()? = access.as_step().map_or(ANY_KEY.into(), |key| key.to_string()),
        }
    }
    name.is_empty().then_some(parts)
}
