//! Black-box tests: the real binary, real sockets and real PostgreSQL.

mod harness;
