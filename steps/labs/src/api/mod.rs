//! The steps that call, check and stand in for what an OpenAPI file describes.

mod answer;
mod call;
mod calls;
mod conformance;
mod errors;
mod expect;
mod journal;
mod leaks;
mod media;
mod mock;
mod problem;
mod request;
mod response;
mod sweep;

pub use call::{ApiRequest, DataPlaneApiRequest};
pub use calls::ApiCalls;
pub use errors::ApiErrors;
pub use mock::{ApiMock, MOCK_TAG};
pub use response::ApiResponse;
pub use sweep::ApiSweep;
