//! What every stage works with: addresses, values and how they compare, and what is known of providers.

pub mod address;
pub mod compare;
pub mod hashed;
pub mod names;
pub mod paths;
pub mod providers;
pub mod stack;
pub mod text;
pub mod threads;
pub mod value;
