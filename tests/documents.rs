//! The OpenAPI documents as a reference.
