//! The parts of the rules for all profiles that `umavez contract` cannot test, since they take a bare
//! socket, a stored database, the OpenAPI documents or more than one API.

mod sockets;
mod spellings;
mod upgrade;
mod whole_gateway;
