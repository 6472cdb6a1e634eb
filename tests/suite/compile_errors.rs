//! What is outside the kernel language is refused at the user's token, with the remedy.

#[test]
fn compile_errors_say_what_to_do() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/refused/*.rs");
    cases.compile_fail("examples/refused/*.rs");
}
