//! The one way out: policy, grants, credentials and the HTTP client.
