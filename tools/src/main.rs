fn main() -> std::process::ExitCode {
    idaten_lab::cli::main()
}
