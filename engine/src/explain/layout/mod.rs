//! Explanations as text for people, and as a document for programs.
//!
//! The value that was asked about is shown in full, as the output would show it. The data values behind it were not asked
//! for, and a harmless value can be worked out from a secret. So those are shown only as far as a message would show them,
//! or as the value gives them away already.

mod data;
mod text;

use foldhash::HashSet;
use ytt_vm::{Result, Vm};
use ytt_yaml::{Change, Item, Node, Pos};

use super::{
    Explanation,
    account::{Account, Role, Step},
    history::Event,
};
use crate::{
    path::key_text,
    project::Project,
    report::{Locator, Secrets, has_words},
    tree::each_item,
};

pub(crate) struct Layout<'a, 'v> {
    vm: &'a Vm<'v>,
    project: &'v Project,
    locator: Locator<'v>,
    secrets: Secrets<'v>,
    /// The text of each scalar that the value which is being explained has ever held.
    given_away: HashSet<String>,
    has_hidden: bool,
}

impl<'a, 'v> Layout<'a, 'v> {
    pub fn new(vm: &'a Vm<'v>, project: &'v Project, locator: Locator<'v>) -> Self {
        Self { vm, project, secrets: locator.secrets(), locator, given_away: HashSet::default(), has_hidden: false }
    }

    /// Notes what the value of an explanation gives away. Call it before any of that is laid out.
    fn begin(&mut self, explanation: &Explanation<'v>) -> Result<()> {
        self.given_away.clear();
        let (vm, account) = (self.vm, &explanation.accounts[0]);
        let mut give_away = |item: &Item<'v>| scalars_of(vm, item, |text| _ = self.given_away.insert(text));
        for Step { event, .. } in &account.steps {
            give_away(&Item::element(event.after.unwrap_or(Node::Null), Pos::NONE))?;
            event.each_new_item(vm, &mut give_away)?;
        }
        // A schema's defaults come with no event.
        each_item(vm, account.value().unwrap_or(Node::Null), 0, &mut give_away)
    }

    /// Whether a value of the account with that index may be shown.
    fn may_show(&mut self, account: usize, value: Node<'v>) -> Result<bool> {
        let mut is_public = true;
        if account > 0 && self.secrets.are_possible() {
            let vm = self.vm;
            let mut judge =
                |item: &Item<'v>| scalars_of(vm, item, |text| is_public = is_public && self.is_public(&text));
            judge(&Item::element(value, Pos::NONE))?;
            each_item(vm, value, 0, &mut judge)?;
        }
        self.has_hidden |= !is_public;
        Ok(is_public)
    }

    fn is_public(&mut self, text: &str) -> bool {
        let is_within = |shown: &String| self.vm.charge_bytes(shown.len()).is_ok() && has_words(shown.as_bytes(), text);
        self.given_away.contains(text)
            || self.secrets.is_public(text)
            || self.vm.charge(self.given_away.len()).is_ok() && self.given_away.iter().any(is_within)
    }

    /// The path of an account, without its library.
    fn path(&mut self, account: &Account<'v>) -> String {
        self.secrets.resolve_text(&account.path, &mut self.has_hidden)
    }

    /// The route to an account's library. A template can compute an alias from anything.
    fn library(&mut self, account: &Account<'v>) -> String {
        let word = |word: &str| {
            let (name, mark) = word.split_at(word.trim_end_matches(['@', '~']).len());
            let is_public = !self.secrets.are_possible() || self.is_public(name);
            format!("{}{mark}", if is_public { name } else { "<string>" })
        };
        account.library.split_inclusive(['@', '~']).map(word).collect()
    }

    fn verb(&self, event: &Event<'v>) -> &'static str {
        match event.change {
            Change::Set | Change::Added if self.project.is_schema(self.vm, event.pos.file) => "default",
            Change::Set => "set",
            Change::Added => "added",
            Change::Merged | Change::Edited => "merged",
            Change::Replaced => "replaced",
            Change::Removed => "removed",
        }
    }
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Tested => "tested",
        }
    }
}

/// Visits the text of the item's key and value, if they are scalars. Booleans and nulls are left out, as a message shows them.
fn scalars_of(vm: &Vm<'_>, item: &Item<'_>, mut visit: impl FnMut(String)) -> Result<()> {
    for node in [item.key, item.value] {
        if node.items().is_none() && !matches!(node, Node::Null | Node::Bool(_)) {
            vm.charge_bytes(node.as_bytes().map_or(0, <[_]>::len))?;
            visit(key_text(node));
        }
    }
    Ok(())
}
