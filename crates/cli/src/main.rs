//! The `umavez` binary.

/// The system's allocator took a quarter of the gateway's time under load.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    umavez::main(umavez_profiles::ALL)
}
