//! The rayon backend of zipwise.
