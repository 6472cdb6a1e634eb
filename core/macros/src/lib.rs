//! The procedural macros of zipwise.
