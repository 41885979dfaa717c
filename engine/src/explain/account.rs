//! From the events of a value to the data values that they read, and on to the events of those.

use foldhash::{HashMap, HashSet};
use ytt_vm::{Reading, Result, Vm};
use ytt_yaml::{Item, Node, Pos};

use super::{
    evaluations::{DataValue, Evaluations},
    history::{self, Event},
    selector::{self, Selector},
};

/// About what an event or a mention takes once it is laid out, with its source line and values.
const BYTES_PER_LINE: usize = 1024;

/// All that happened to one value.
pub(super) struct Account<'v> {
    /// The route to the library, if it is a data value of a private one.
    pub library: &'v str,
    /// Its keys may be [quoted](ytt_diagnostics::quote).
    pub path: String,
    pub steps: Vec<Step<'v>>,
}

pub(super) struct Step<'v> {
    pub before: Option<Node<'v>>,
    pub event: Event<'v>,
    pub mentions: Vec<Mention>,
}

/// A data value that had a part in an event.
#[derive(PartialEq)]
pub(super) struct Mention {
    pub role: Role,
    /// The index of its account in the explanation.
    pub account: usize,
    /// The line that read it.
    pub pos: Pos,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It went into the value.
    Read,
    /// It chose the value, as a condition or a key does.
    Tested,
}

impl<'v> Account<'v> {
    /// It has no steps if the value was never there, and no mentions yet.
    pub fn of(
        vm: &Vm<'v>,
        document: &Item<'v>,
        selectors: &[Selector],
        library: &'v str,
        path: String,
    ) -> Result<Self> {
        let events = history::of(vm, document, selectors).map_err(|error| error.or_at(document.pos))?;
        vm.count_memory_until_end(events.len() * (BYTES_PER_LINE + path.len()))?;
        let befores = [None].into_iter().chain(events.iter().map(|event| event.after));
        let steps = befores.zip(&events).map(|(before, &event)| Step { before, event, mentions: Vec::new() }).collect();
        Ok(Self { library, path, steps })
    }

    pub fn value(&self) -> Option<Node<'v>> {
        self.steps.last()?.event.after
    }

    /// This, and then an account of each data value that it leads to. Each comes once, however often it is mentioned.
    pub fn with_data_values(self, vm: &Vm<'v>, evaluations: &Evaluations<'v>) -> Result<Vec<Self>> {
        let (mut accounts, mut account_of_input) = (vec![self], HashMap::default());
        let mut next = 0;
        while let Some(account) = accounts.get_mut(next) {
            let (mut steps, mut mentioned) = (std::mem::take(&mut account.steps), HashSet::default());
            for step in &mut steps {
                // A collection still holds what earlier events put into it.
                let holds_earlier = step.before.and(step.event.after).is_some_and(|value| value.items().is_some());
                for (role, Reading { input, pos }) in readings(vm, evaluations, &step.event)? {
                    if !mentioned.insert((input, pos)) && holds_earlier {
                        continue;
                    }
                    let account = *account_of_input.entry(input).or_insert(accounts.len());
                    if account == accounts.len() {
                        let DataValue { library, document, path } = evaluations.data_value(input);
                        accounts.push(Self::of(vm, &document, &path, library, selector::quoted_text(&path))?);
                    }
                    vm.count_memory_until_end(BYTES_PER_LINE + accounts[account].path.len())?;
                    step.mentions.push(Mention { role, account, pos });
                }
            }
            accounts[next].steps = steps;
            next += 1;
        }
        Ok(accounts)
    }

    /// Whether two explanations say the same.
    pub fn all_alike(first: &[Self], second: &[Self]) -> bool {
        let steps = |accounts: &'_ [Self]| accounts.iter().map(|account| account.steps.len()).collect::<Vec<_>>();
        let pairs = first.iter().flat_map(|account| &account.steps).zip(second.iter().flat_map(|it| &it.steps));
        steps(first) == steps(second)
            && pairs.into_iter().all(|(a, b)| Event::is_repeated((&a.event, &b.event)) && a.mentions == b.mentions)
    }
}

/// The data values that had a part in an event, or in anything new within its value. None says again what another says.
fn readings<'v>(vm: &Vm<'v>, evaluations: &Evaluations<'v>, event: &Event<'v>) -> Result<Vec<(Role, Reading)>> {
    let mut lineages = vec![event.lineage];
    event.each_new_item(vm, &mut |item| {
        lineages.push(item.history().lineage);
        Ok(())
    })?;
    let mut reads = vm.readings(lineages.iter().map(|lineage| lineage.reads))?;
    let mut tests = vm.readings(lineages.iter().map(|lineage| lineage.tests))?;

    // A map that was read whole stands for its parts. One that was only tested gives way to them, as the list that a loop
    // goes over does to the element that was used.
    let read: HashSet<u32> = reads.iter().map(|reading| reading.input).collect();
    let is_within_a_read = |input| evaluations.ancestors(input).any(|ancestor| read.contains(&ancestor));
    let containing: HashSet<u32> = reads.iter().chain(&tests).flat_map(|it| evaluations.ancestors(it.input)).collect();
    reads.retain(|reading| !is_within_a_read(reading.input));
    tests.retain(|reading| !is_within_a_read(reading.input) && !containing.contains(&reading.input));

    let with_role = |role, readings: Vec<Reading>| readings.into_iter().map(move |reading| (role, reading));
    let mut seen = HashSet::default();
    let all = with_role(Role::Read, reads).chain(with_role(Role::Tested, tests));
    Ok(all.filter(|(_, reading)| seen.insert(reading.input)).collect())
}
