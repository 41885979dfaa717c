//! Times each stage of a render on generated inputs: `cargo bench -p ytt-benches`.

mod engine;
mod inputs;
mod yaml;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};

criterion_group! {
    name = stages;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500));
    targets = yaml::read, engine::compile, engine::evaluate, engine::overlay, engine::schema, yaml::write
}
criterion_main!(stages);
