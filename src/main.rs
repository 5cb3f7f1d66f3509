use std::process::ExitCode;

fn main() -> ExitCode {
    dsh_memory::panics::print_only_places();
    dsh_memory::platform::main(dsh_memory::cli::run)
}
