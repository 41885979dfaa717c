//! Links the command statically on Linux with glibc, where loading shared libraries takes longer than a small render.
//!
//! `-C target-feature=+crt-static` would do it, but `cargo install` reads no configuration from a package, and the flag
//! rules out the shared library. So the names that `rustc` asks the linker for are pointed at the static libraries.

use std::{env, fs, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native = variable("HOST") == variable("TARGET") && variable("TARGET").ends_with("-linux-gnu");
    let is_static_already = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("PROFILE") != "release" || !is_native || is_static_already {
        return;
    }
    let Some(archives) =
        ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"].map(find).into_iter().collect::<Option<Vec<_>>>()
    else {
        return println!(
            "cargo::warning=glibc's static libraries are not installed, so ytt will start a little slower"
        );
    };
    let directory = variable("OUT_DIR");
    for name in ["c", "m", "gcc_s", "dl", "pthread", "rt", "util"] {
        let script = format!("GROUP ( \"{}\" )\n", archives.join("\" \""));
        fs::write(Path::new(&directory).join(format!("lib{name}.so")), script).expect("OUT_DIR can be written");
    }
    for argument in [&format!("-L{directory}"), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// Where the C compiler has a library.
fn find(library: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={library}")).output().ok()?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned()).filter(|path| Path::new(path).is_absolute())
}
