//! The HTTP API, durable jobs and the web page.
