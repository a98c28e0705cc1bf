fn main() -> std::process::ExitCode {
    idaten::unstable::run_cli()
}
