//! Links a release build of the command to start sooner. A small render is mostly start-up.
//!
//! This is a build script because `cargo install` reads no other configuration from a package. It stands aside for
//! other targets, and for anyone who has chosen a linker or its options.

use std::{env, fs, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=link");
    let is_usual_target = ["HOST", "TARGET"].map(variable) == ["x86_64-unknown-linux-gnu"; 2];
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let is_customised = !variable("RUSTC_LINKER").is_empty() || flags.contains("link") || flags.contains("crt-static");
    if variable("PROFILE") == "release" && is_usual_target && !is_customised {
        link_statically();
        put_hot_functions_together();
    }
}

/// `-C target-feature=+crt-static` would rule out `libytt.so`. Instead, the shared libraries that `rustc` asks the
/// linker for are shadowed by scripts that name the static ones.
fn link_statically() {
    let Some(archives) =
        ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"].into_iter().map(find).collect::<Option<Vec<_>>>()
    else {
        return println!(
            "cargo::warning=glibc's static libraries are not installed, so ytt will start a little slower"
        );
    };
    for name in ["c", "m", "gcc_s", "dl", "pthread", "rt", "util"] {
        write(&format!("lib{name}.so"), &format!("GROUP ( \"{}\" )\n", archives.join("\" \"")));
    }
    pass_to_linker(&[&format!("-L{}", variable("OUT_DIR")), "-static", "-no-pie"]);
}

/// Code is paged in as it is first run, and what a render runs is otherwise spread over the whole binary.
/// A name that no longer exists does no harm.
fn put_hot_functions_together() {
    let section = |name| format!("  *(.text.{name}* .text.unlikely.{name}*)\n");
    let sections: String = include_str!("hot-functions.txt").lines().map(section).collect();
    let script = write("hot.ld", &format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n"));
    pass_to_linker(&["-T", &script]);
}

/// Where the C compiler has a library.
fn find(library: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={library}")).output().ok()?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned()).filter(|path| Path::new(path).is_absolute())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn write(name: &str, content: &str) -> String {
    let path = format!("{}/{name}", variable("OUT_DIR"));
    fs::write(&path, content).expect("the build directory can be written");
    path
}

fn pass_to_linker(arguments: &[&str]) {
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
}
