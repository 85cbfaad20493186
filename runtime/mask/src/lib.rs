//! Keeps secrets out of every record.
