//! Keeps one comment current on a pull request.
