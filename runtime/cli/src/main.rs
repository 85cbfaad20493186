//! The testlab command.

fn main() {}
