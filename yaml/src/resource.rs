//! The fields by which people know a document or an array item, as Kubernetes has them.

use std::borrow::Cow;

use crate::{Node, write};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Resource<'a> {
    pub kind: Option<Cow<'a, [u8]>>,
    pub namespace: Option<Cow<'a, [u8]>>,
    pub name: Option<Cow<'a, [u8]>>,
}

impl<'a> Resource<'a> {
    /// `child` looks up a key, so that a caller can bring an index for wide maps.
    pub fn of_document(document: Node<'a>, child: impl Fn(Node<'a>, &'static str) -> Option<Node<'a>>) -> Self {
        let metadata = child(document, "metadata");
        let field = |parent: Option<Node<'a>>, key| text(child(parent?, key)?);
        Self {
            kind: field(Some(document), "kind"),
            namespace: field(metadata, "namespace"),
            name: field(metadata, "name"),
        }
    }

    /// The same for what may also be an array item, such as a container, whose `name` is at its top.
    pub fn of_item(item: Node<'a>, child: impl Fn(Node<'a>, &'static str) -> Option<Node<'a>>) -> Self {
        let resource = Self::of_document(item, &child);
        Self { name: resource.name.or_else(|| text(child(item, "name")?)), ..resource }
    }

    /// Whether it has each field that `wanted` has.
    pub fn fits(&self, wanted: &Self) -> bool {
        let fields = [(&self.kind, &wanted.kind), (&self.namespace, &wanted.namespace), (&self.name, &wanted.name)];
        fields.into_iter().all(|(own, wanted)| wanted.is_none() || own == wanted)
    }

    /// As in `Deployment shop/web`, with each field as `show` gives it. It is empty if there are none.
    pub fn label(&self, show: impl Fn(&[u8]) -> String) -> String {
        let place: Vec<_> = [&self.namespace, &self.name].into_iter().flatten().map(|field| show(field)).collect();
        let words = self.kind.as_deref().map(&show).into_iter().chain((!place.is_empty()).then(|| place.join("/")));
        words.collect::<Vec<_>>().join(" ")
    }
}

/// A name such as `404` is a name, even if it lacks its quotes.
fn text(node: Node<'_>) -> Option<Cow<'_, [u8]>> {
    match node {
        Node::Str(text) | Node::BigInt(text) => Some(text.get().into()),
        Node::Int(number) => Some(number.to_string().into_bytes().into()),
        Node::Bool(truth) => Some(truth.to_string().into_bytes().into()),
        Node::Float(number) => {
            let mut digits = Vec::new();
            write::float(&mut digits, number, b'g', None);
            Some(digits.into())
        }
        Node::Null | Node::Map(_) | Node::Array(_) | Node::Unknown(_) => None,
    }
}
