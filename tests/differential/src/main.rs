//! Generates projects from a seed, renders each with this implementation and with the reference, and shrinks what differs.
//! With `--edits`, it makes small edits to real projects instead. With `--jobs`, it changes their values, and compares
//! this implementation with and without reuse.

mod case;
mod compare;
mod edits;
mod grammar;
mod intended;
mod ours;
mod outcome;
mod process;
mod project;
mod reference;
mod reuse;
mod shrink;
mod tally;

use std::{collections::BTreeMap, io, ops::Range, path::PathBuf, process::ExitCode};

use clap::{ArgAction, ArgMatches, Command, arg, value_parser};

use crate::{
    compare::{Comparison, Verdict},
    edits::Edits,
    grammar::Grammar,
    project::Project,
    reference::Reference,
    tally::Tally,
};

/// The rule that each kind of program starts from, and how many of them a round has. Those with flags need a process
/// each, so they are fewer. Error messages are compared only on request.
const KINDS: [(&str, u64); 16] = [
    ("scalars", 120),
    ("documents", 120),
    ("expressions", 160),
    ("statements", 80),
    ("modules", 120),
    ("templates", 80),
    ("reading-back", 60),
    ("text", 40),
    ("overlays", 65),
    ("schemas", 45),
    ("libraries", 25),
    ("mistakes", 70),
    ("values-flags", 6),
    ("openapi", 4),
    ("other-flags", 5),
    ("messages", 0),
];

/// How many programs share a process of the reference.
const PACK_SIZE: usize = 200;

fn command() -> Command {
    let number = || value_parser!(u64);
    Command::new("ytt-differential")
        .about("Compares this implementation with the reference on generated programs")
        .args([
            arg!(--reference <PATH> "The reference's ytt").required(true).value_parser(value_parser!(PathBuf)),
            arg!(--seed <N> "Selects the programs").default_value("1").value_parser(number()),
            arg!(--rounds <N> "Thousands of programs, of all kinds").default_value("25").value_parser(number()),
            arg!(--kind <KIND> "Only this kind").action(ArgAction::Append).value_parser(KINDS.map(|(kind, _)| kind)),
            arg!(--count <N> "This many of each kind, instead of rounds").value_parser(number()),
            arg!(--only <N> "Only the program with this number, shown whatever its outcome").value_parser(number()),
            arg!(--edits <FOLDER> "Edit the cases below this folder, instead of generating programs")
                .requires("ours")
                .value_parser(value_parser!(PathBuf)),
            arg!(--jobs <FOLDER> "Render the cases below this folder with changed values, with and without reuse")
                .requires("ours")
                .conflicts_with("edits")
                .value_parser(value_parser!(PathBuf)),
            arg!(--ours <PATH> "This implementation's ytt, for --edits and --jobs")
                .value_parser(value_parser!(PathBuf)),
            arg!(--verbose "Show every program and both outcomes"),
            arg!(--show <N> "Shrink and show this many differences of each kind")
                .default_value("3")
                .value_parser(number()),
        ])
}

struct Run {
    grammar: Grammar,
    reference: Reference,
    program: PathBuf,
    seed: u64,
    show: u64,
    shows_all: bool,
    reasons: BTreeMap<&'static str, u64>,
}

impl Run {
    fn compare(&mut self, kind: &str, numbers: Range<u64>) -> io::Result<Tally> {
        let mut tally = Tally::default();
        for pack in numbers.collect::<Vec<_>>().chunks(PACK_SIZE) {
            let generate = |number| Project::new(&self.grammar.generate(kind, self.seed << 32 | number));
            let comparisons = Comparison::all(pack.iter().map(generate).collect(), &mut self.reference)?;
            for (&number, comparison) in pack.iter().zip(comparisons) {
                if self.shows_all {
                    println!("=== {kind} {number}\n{comparison}");
                }
                if tally.count(&comparison, &mut self.reasons) == Verdict::Differs {
                    self.report(kind, number, comparison, tally.differ <= self.show)?;
                }
            }
        }
        Ok(tally)
    }

    fn report(&mut self, kind: &str, number: u64, comparison: Comparison, in_full: bool) -> io::Result<()> {
        let (program, seed) = (self.program.display(), self.seed);
        println!("=== differs: ytt-differential --reference {program} --seed {seed} --kind {kind} --only {number}");
        if in_full {
            println!("{}", shrink::shrink(comparison, &mut self.reference)?);
        }
        Ok(())
    }
}

/// Gives the number of programs that differ.
fn run(arguments: &ArgMatches) -> io::Result<u64> {
    let number = |name| arguments.get_one::<u64>(name).copied();
    let program = arguments.get_one::<PathBuf>("reference").expect("it is required").canonicalize()?;
    let mut run = Run {
        grammar: Grammar::load(),
        reference: Reference::new(program.clone()),
        program,
        seed: number("seed").unwrap_or_default(),
        show: number("show").unwrap_or_default(),
        shows_all: number("only").is_some() || arguments.get_flag("verbose"),
        reasons: BTreeMap::new(),
    };
    let is_wanted = |kind| arguments.get_many::<String>("kind").is_none_or(|mut kinds| kinds.any(|it| it == kind));
    let mut table = "kind          programs  both succeed  both fail  intended  differ  processes\n".to_owned();
    let (mut passed, mut differing) = (0, 0);
    let path = |name| arguments.get_one::<PathBuf>(name).map(|path| path.canonicalize()).transpose();
    let (edited, with_jobs) = (path("edits")?.zip(path("ours")?), path("jobs")?.zip(path("ours")?));
    let kinds = match (&edited, &with_jobs) {
        (Some(_), _) => &[("edits", 1000)][..],
        // So many for each case.
        (_, Some(_)) => &[("jobs", 50)],
        _ => &KINDS,
    };
    for &(kind, in_a_round) in kinds.iter().filter(|&(kind, _)| is_wanted(*kind)) {
        let count = number("count").unwrap_or(in_a_round * number("rounds").unwrap_or_default());
        let numbers = number("only").map_or(0..count, |only| only..only + 1);
        let Tally { succeeded, failed, intended, differ } = match (&edited, &with_jobs) {
            (Some((cases, ours)), _) => {
                Edits { cases, ours, reference: &run.program, seed: run.seed }.compare(numbers, &mut run.reasons)?
            }
            (_, Some((cases, ours))) => reuse::compare_cases(cases, ours, run.seed, count)?,
            _ => run.compare(kind, numbers)?,
        };
        let (programs, processes) =
            (succeeded + failed + intended + differ, std::mem::take(&mut run.reference.processes));
        if programs > 0 {
            table += &format!("{kind:13}{programs:9}{succeeded:14}{failed:11}{intended:10}{differ:8}{processes:11}\n");
        }
        passed += programs - differ;
        differing += differ;
    }
    println!("{table}");
    run.reasons.iter().for_each(|(reason, count)| println!("{count:7} intended: {reason}"));
    println!("{passed} passed, {differing} failed");
    Ok(differing)
}

fn main() -> ExitCode {
    match run(&command().get_matches()) {
        Ok(0) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("Cannot compare: {error}");
            ExitCode::from(2)
        }
    }
}
