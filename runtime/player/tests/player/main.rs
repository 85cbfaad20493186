//! The player by itself: real plans and the real built-in components, on a network that is a script.

mod kit;
mod network;

mod additions;
mod caveats;
mod control;
mod credentials;
mod criteria;
mod exact;
mod load;
mod nested;
mod phases;
mod steps;
