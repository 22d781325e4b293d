//! The attributes in which providers repeat an argument.

pub struct Echo {
    /// How the names start of the resource types that have it.
    pub type_prefix: &'static str,
    pub argument: &'static str,
    pub copy: &'static str,
    /// The copy is a map that also holds the provider's own defaults.
    pub merged: bool,
}

pub const ECHOES: [Echo; 6] = [
    Echo { type_prefix: "terraform_data", argument: "input", copy: "output", merged: false },
    Echo { type_prefix: "null_data_source", argument: "inputs", copy: "outputs", merged: false },
    Echo { type_prefix: "aws_", argument: "tags", copy: "tags_all", merged: true },
    Echo { type_prefix: "google_", argument: "labels", copy: "effective_labels", merged: true },
    Echo { type_prefix: "google_", argument: "labels", copy: "terraform_labels", merged: true },
    Echo { type_prefix: "google_", argument: "annotations", copy: "effective_annotations", merged: true },
];
