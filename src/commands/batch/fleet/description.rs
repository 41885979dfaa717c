//! One document of a fleet, checked for its shape.

use bumpalo::Bump;
use ytt_engine::{Diagnostic, Diagnostics, Location, Output, Values};
use ytt_yaml::{Item, Node, read, write};

use crate::{commands::batch::job::WRITTEN_VALUES, console::input_error, trees};

const FIELDS: [&str; 5] = ["id", "files", "values_files", "values", "marks"];

pub struct Description {
    pub id: String,
    /// That of its id.
    pub location: Option<Location>,
    pub files: Located<Vec<String>>,
    pub values_files: Located<Vec<String>>,
    pub values: Located<Option<Values>>,
    pub marks: Located<Vec<String>>,
}

pub struct Located<T> {
    pub value: T,
    pub location: Option<Location>,
}

/// One document of the fleet's output, read back.
struct Document<'a> {
    output: &'a Output,
    index: usize,
    tree: Node<'a>,
}

/// What the fleet's render must note: the line of each field, and last that of the document.
pub fn excerpts() -> Vec<Vec<String>> {
    FIELDS.iter().map(|field| vec![field.to_string()]).chain([Vec::new()]).collect()
}

pub fn read_all(output: &Output, is_strict: bool) -> impl Iterator<Item = Result<Description, Diagnostics>> {
    let mut arena = Bump::new();
    (0..output.document_count()).map(move |index| {
        arena.reset();
        let text = String::from_utf8_lossy(output.document(index).unwrap_or_default());
        let plain = read::plain(&text, &arena, read::Options::default());
        let tree = plain.ok().and_then(|plain| plain.documents.first()).map_or(Node::Null, |document| document.value);
        Document { output, index, tree }.describe(is_strict)
    })
}

impl<T> Located<T> {
    pub fn locate(&self, mut errors: Diagnostics) -> Diagnostics {
        errors.0.iter_mut().for_each(|error| error.location.clone_from(&self.location));
        errors
    }
}

impl Document<'_> {
    fn describe(&self, is_strict: bool) -> Result<Description, Diagnostics> {
        let Node::Map(items) = self.tree else {
            let error = self.error("", format!("expected a job to be a map, but found {}", self.tree.type_name()));
            return Err(error.hint("each job is a document of its own, which starts with ---").into());
        };
        let mut keys = items.get().iter().map(|item| trees::text(item.key).unwrap_or(item.key.type_name()));
        if let Some(unknown) = keys.find(|key| !FIELDS.contains(key)) {
            let error = self.error("", format!("a job has no field '{unknown}'"));
            return Err(error.hint(format!("its fields are {}", FIELDS.join(", "))).into());
        }
        Ok(Description {
            id: self.id()?,
            location: self.location("id"),
            files: self.strings("files")?,
            values_files: self.strings("values_files")?,
            values: Located { value: self.values(is_strict)?, location: self.location("values") },
            marks: self.strings("marks")?,
        })
    }

    fn id(&self) -> Result<String, Diagnostics> {
        let id = match self.value("id") {
            Node::Null => {
                return Err(self
                    .error("id", "this job has no id")
                    .hint("an id is the job's path in the output")
                    .into());
            }
            id => trees::text(id).ok_or_else(|| self.wrong_type("id", "a string", id))?,
        };
        if ytt_files::is_plain_path(id) && !id.contains(|letter: char| letter == '\\' || letter.is_control()) {
            return Ok(id.to_owned());
        }
        let error = self.error("id", format!("the id '{id}' is not a plain path within the output directory"));
        Err(error.hint("put one / between names, and none at either end; no name can be ., .. or .git").into())
    }

    fn strings(&self, field: &str) -> Result<Located<Vec<String>>, Diagnostics> {
        let items = match self.value(field) {
            Node::Null => &[],
            Node::Array(items) => items.get(),
            other => return Err(self.wrong_type(field, "an array", other)),
        };
        let string = |item: &Item| {
            let text = trees::text(item.value).map(str::to_owned);
            text.ok_or_else(|| self.wrong_type(field, "an array of strings only", item.value))
        };
        Ok(Located { value: items.iter().map(string).collect::<Result<_, _>>()?, location: self.location(field) })
    }

    fn values(&self, is_strict: bool) -> Result<Option<Values>, Diagnostics> {
        let values = match self.value("values") {
            Node::Null => return Ok(None),
            values @ Node::Map(_) => Item::element(values, ytt_yaml::Pos::NONE),
            other => return Err(self.wrong_type("values", "a map", other)),
        };
        if has_bare_tag(&values) {
            let error =
                self.error("values", "one of these values starts with `!`, so YAML reads it as a tag with no value");
            return Err(error.hint("if it is a string, quote it").into());
        }
        let (mut text, unlimited) = (Vec::new(), &mut |_| true);
        let refuse = |message: String| Diagnostics::from(self.error("values", message));
        if !is_strict {
            write::exact_yaml(&mut text, &values, unlimited).map_err(|error| refuse(error.message))?;
            return Ok(Some(Values::documents(WRITTEN_VALUES, text)));
        }
        // Strict reading refuses many a plain scalar that the YAML writer leaves bare.
        write::exact_json(&mut text, &values, unlimited).map_err(|error| refuse(error.message))?;
        let values = Values::json(WRITTEN_VALUES, &String::from_utf8_lossy(&text));
        values.map(Some).map_err(|errors| refuse(errors[0].message.clone()))
    }

    fn value(&self, field: &str) -> Node<'_> {
        trees::field(self.tree, field).map_or(Node::Null, |item| item.value)
    }

    /// The line of a field, or that of the document if it has no such field.
    fn location(&self, field: &str) -> Option<Location> {
        let place = |path| self.output.excerpt(self.index, path)?.place.as_ref();
        let of_field = FIELDS.iter().position(|known| *known == field).and_then(place);
        of_field.or_else(|| place(FIELDS.len())).map(|(file, line)| Location::new(&**file, *line))
    }

    fn wrong_type(&self, field: &str, expected: &str, found: Node) -> Diagnostics {
        self.error(field, format!("expected a job's {field} to be {expected}, but found {}", found.type_name())).into()
    }

    fn error(&self, field: &str, message: impl Into<String>) -> Diagnostic {
        let mut error = input_error(message);
        error.location = self.location(field);
        error
    }
}

/// Whether a value was written as in `password: !Winter24`. The fleet's output spells out the empty string after such a
/// tag, so the job's render can no longer tell.
fn has_bare_tag(item: &Item) -> bool {
    let is_bare = item.meta().tag.is_some_and(|tag| tag != "!unknown") && trees::text(item.value) == Some("");
    is_bare || item.value.items().unwrap_or_default().iter().any(has_bare_tag)
}
