//! The stages behind the engine's API. A render cannot stop early, so each input is one on which its stage dominates.

use criterion::{BatchSize, Criterion, Throughput};
use ytt_engine::{File, Program, Request, Values};

use crate::inputs::{self, Generator, example};

/// From source to bytecode, reading included.
pub fn compile(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    let functions: String = inputs::starlark_functions(2000).lines().map(|line| format!("#@ {line}\n")).collect();
    for (name, source) in [("template", inputs::large_template()), ("starlark", functions)] {
        group.throughput(Throughput::BytesDecimal(source.len() as u64));
        group.bench_function(name, |bencher| {
            let files = || vec![File::new("input.yml", &*source)];
            bencher.iter_batched(files, inputs::compile, BatchSize::PerIteration);
        });
    }
}

pub fn evaluate(criterion: &mut Criterion) {
    const TURNS: u64 = 20_000;
    let program = inputs::compile(vec![
        File::new("tally.star", inputs::starlark_functions(1)),
        File::new("main.yml", format!("#@ load('tally.star', 'tally_0')\nzones: #@ tally_0({TURNS})")),
    ]);
    time_render(criterion, ("evaluate", "loop-turns"), TURNS, &program, &Request::default());

    let Generator { program, request } = Generator::controllers();
    let documents = inputs::render(&program, &request).document_count() as u64;
    time_render(criterion, ("evaluate", "documents"), documents, &program, &request);
}

/// The platform's overlays, over manifests that are already read.
pub fn overlay(criterion: &mut Criterion) {
    let program = inputs::compile(vec![
        example!("platform", "schema.yml"),
        example!("platform", "overlays/cluster.yml"),
        example!("platform", "overlays/deployments.yml"),
        File::new("vendored.yml", Generator::controllers().text()),
    ]);
    let mut request = Request::default();
    let values = include_str!("../../examples/platform/environments/production.yml");
    request.values.push(Values::documents("production.yml", values));
    let documents = inputs::render(&program, &request).document_count() as u64;
    time_render(criterion, ("overlay", "documents"), documents, &program, &request);
}

/// Reading values, checking their types, filling in defaults and running validations.
pub fn schema(criterion: &mut Criterion) {
    const ITEMS: usize = 2000;
    let program = inputs::compile(vec![example!("storefront", "schema.yml")]);
    let mut request = Request::default();
    request.values.push(Values::documents("values.yml", inputs::storefront_values(ITEMS)));
    time_render(criterion, ("schema", "array-items"), ITEMS as u64, &program, &request);
}

fn time_render(
    criterion: &mut Criterion,
    (stage, unit): (&str, &str),
    count: u64,
    program: &Program,
    request: &Request,
) {
    let mut group = criterion.benchmark_group(stage);
    group.throughput(Throughput::Elements(count));
    group.bench_function(unit, |bencher| bencher.iter(|| inputs::render(program, request)));
}
