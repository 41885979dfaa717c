//! Prints `ytt.h`. `make header` saves it, and `make check-abi` compares it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = env!("CARGO_MANIFEST_DIR");
    let config = cbindgen::Config::from_file(format!("{root}/cbindgen.toml"))?;
    let header = cbindgen::Builder::new().with_config(config).with_src(format!("{root}/src/lib.rs")).generate()?;
    header.write(std::io::stdout());
    Ok(())
}
