//! Takes rows through a device in pieces, wherever they are and however long they take.

mod copy;
mod lane;
mod pace;
mod ring;
mod transfer;
mod trial;
mod walk;

pub(crate) use lane::{Access, Lane, Piece, Walk};
pub(crate) use pace::{Pace, Work};
