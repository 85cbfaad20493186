mod annotated;
mod catalog;
mod exports;
mod plans;
mod posted;
mod rendering;
mod support;
