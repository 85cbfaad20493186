//! Load and run dataspace conformance test kits.
