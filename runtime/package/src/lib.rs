//! Package archives, digests, signatures, encryption and keys.
