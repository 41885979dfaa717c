//! `explain`: why a value is what it is.
//!
//! The render that answers keeps two things that a plain one does not. Each item has a [`History`](ytt_yaml::History) of
//! what overlays did to it, and the VM follows each value back to the data values that it was worked out from.
//!
//! | File | Job |
//! | --- | --- |
//! | `selector.rs`, `subject.rs`, `suggest.rs` | The path that is asked about |
//! | `history.rs` | The events at one path of one document |
//! | `evaluations.rs` | The final data values of each library that ran, numbered so that the VM can name them |
//! | `account.rs` | From events to the data values that they read, and on to the events of those |
//! | `layout/` | The answer as text and as data, without the secrets that it need not show |

mod account;
mod evaluations;
mod history;
mod layout;
mod selector;
mod subject;
mod suggest;

use ytt_diagnostics::{Error, Kind, Problem, Result};
use ytt_vm::Vm;
use ytt_yaml::{Item, Resource};

use account::Account;
use evaluations::Evaluations;
pub(crate) use evaluations::Recorder;
pub(crate) use layout::Layout;
use selector::Target;
pub(crate) use subject::{LONGEST_SHOWN, Subject};

use crate::{Query, resource};

/// The story of one value in one document.
pub(crate) struct Explanation<'v> {
    document: Document<'v>,
    /// First that of the value, which has at least one step. Then those of the data values that any of them mentions.
    accounts: Vec<Account<'v>>,
}

/// A document that the path is looked for in.
#[derive(Clone)]
struct Document<'v> {
    item: Item<'v>,
    /// Among its like, counted from 1.
    number: usize,
    kind: Option<String>,
    name: Option<String>,
    /// If it holds data values, the route to their library. That of the root is empty.
    library: Option<&'v str>,
}

/// A query whose path has been read.
pub(crate) struct Question<'a> {
    query: &'a Query,
    target: Target<'a>,
}

impl<'a> Question<'a> {
    pub fn new(query: &'a Query) -> Result<Self> {
        Ok(Self { query, target: Target::parse(&query.path)? })
    }

    /// Whether the root library's data values are all that the answer needs.
    pub fn is_about_root_values(&self) -> bool {
        self.query.of_data_values && self.target.library.is_none()
    }

    /// An explanation for each value that the query selects, and that is or once was there. `given` has the root's data
    /// values if the question is about those, and otherwise the output.
    pub fn answer<'v>(&self, vm: &Vm<'v>, recorder: &Recorder<'v>, given: &[Item<'v>]) -> Result<Vec<Explanation<'v>>> {
        let evaluations = recorder.evaluations();
        let documents = self.documents(vm, &evaluations, given)?;
        let mut explanations: Vec<Explanation<'v>> = Vec::new();
        for document in &documents {
            for path in selector::expand(vm, document.item.value, &self.target.selectors)? {
                let (library, text) = (document.library.unwrap_or_default(), self.target.text_of(&path));
                let account = Account::of(vm, &document.item, &path, library, text)?;
                if !account.steps.is_empty() {
                    let accounts = account.with_data_values(vm, &evaluations)?;
                    explanations.push(Explanation { document: document.clone(), accounts });
                }
            }
        }
        if self.target.library.is_some() {
            explanations = without_repeats(explanations);
        }
        if explanations.is_empty() { Err(self.no_such_path(vm, &documents)) } else { Ok(explanations) }
    }

    fn documents<'v>(
        &self,
        vm: &Vm<'v>,
        evaluations: &Evaluations<'v>,
        given: &[Item<'v>],
    ) -> Result<Vec<Document<'v>>> {
        let of_values =
            |((library, item), number)| Document { item, number, kind: None, name: None, library: Some(library) };
        match self.target.library {
            Some(route) => Ok(evaluations.of_library(route)?.into_iter().zip(1..).map(of_values).collect()),
            None if self.query.of_data_values => {
                Ok(given.iter().map(|item| ("", *item)).zip(1..).map(of_values).collect())
            }
            None => self.selected_output(vm, given),
        }
    }

    fn selected_output<'v>(&self, vm: &Vm<'v>, output: &[Item<'v>]) -> Result<Vec<Document<'v>>> {
        let mut documents = Vec::new();
        for (&item, number) in output.iter().filter(|document| !document.is_empty_document()).zip(1..) {
            let Resource { kind, name, .. } = resource::of_document(vm, item.value);
            let [kind, name] = [kind, name].map(|field| Some(String::from_utf8_lossy(&field?).into_owned()));
            vm.count_memory_until_end([&kind, &name].into_iter().flatten().map(String::len).sum())?;
            documents.push(Document { item, number, kind, name, library: None });
        }
        let fits = |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        let is_selected = |it: &Document<'v>| fits(&self.query.kind, &it.kind) && fits(&self.query.name, &it.name);
        let (selected, others): (Vec<_>, Vec<_>) = documents.into_iter().partition(is_selected);
        if selected.is_empty() && !others.is_empty() { Err(self.no_such_document(&others)) } else { Ok(selected) }
    }

    #[cold]
    fn no_such_document(&self, documents: &[Document<'_>]) -> Error {
        let Query { kind, name, .. } = self.query;
        let wanted = [("kind", kind), ("name", name)]
            .map(|(label, text)| text.as_ref().map(|text| format!("the {label} \"{text}\"")));
        let wanted: Vec<String> = wanted.into_iter().flatten().collect();
        Problem::new(Kind::Input, format!("no document has {}", wanted.join(" and ")))
            .suggest_value(kind.as_deref().unwrap_or_default(), documents.iter().flat_map(|document| &document.kind))
            .suggest_value(name.as_deref().unwrap_or_default(), documents.iter().flat_map(|document| &document.name))
            .into()
    }

    #[cold]
    fn no_such_path<'v>(&self, vm: &Vm<'v>, documents: &[Document<'v>]) -> Error {
        let Target { library, path, ref selectors } = self.target;
        let is_data_value = self.query.of_data_values || library.is_some();
        let subject = if is_data_value { "there is no data value" } else { "no document has" };
        let problem = Problem::new(Kind::Input, format!("{subject} {}", self.query.path));
        let items: Vec<_> = documents.iter().map(|document| document.item).collect();
        let prefix = library.map(|route| format!("{route}:")).unwrap_or_default();
        let near = suggest::near_paths(vm, &items, path, selectors);
        near.iter().fold(problem, |problem, path| problem.hint(format!("did you mean {prefix}{path}?"))).into()
    }
}

/// A library is often evaluated again with the same values, as by `data_values()` and then `eval()`.
fn without_repeats(explanations: Vec<Explanation<'_>>) -> Vec<Explanation<'_>> {
    let mut latest = foldhash::HashMap::default();
    let mut kept: Vec<Explanation<'_>> = Vec::new();
    for explanation in explanations {
        let value = &explanation.accounts[0];
        let earlier = latest.entry((value.library, value.path.clone())).or_insert(kept.len());
        if !kept.get(*earlier).is_some_and(|earlier| Account::all_alike(&earlier.accounts, &explanation.accounts)) {
            *earlier = kept.len();
            kept.push(explanation);
        }
    }
    kept
}
