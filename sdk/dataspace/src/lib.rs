//! Connector management, policies and JSON-LD for testlab steps.
