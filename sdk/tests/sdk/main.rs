mod contracts;
mod host;
mod requests;
