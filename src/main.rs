fn main() -> std::process::ExitCode {
    tfplan_explain::run()
}
