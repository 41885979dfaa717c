//! Reading a pattern in Go's RE2 syntax into the tree that `regex-automata` compiles.
//!
//! The two syntaxes give different meanings to the same text, so no pattern text is passed on.

use regex_syntax::hir::{Capture, ClassUnicode, Hir, Look, Repetition};
use ytt_diagnostics::quote;
use ytt_vm::{Error, Result, Vm, error, steps};
use ytt_yaml::MAX_DEPTH;

use super::class::{self, Alphabet, Classes};

/// The most that a count may be, and that counts inside each other may multiply to.
const MOST_REPEATS: u32 = 1000;
const LARGEST_SIZE: usize = 1 << 20;

pub(super) struct Translation {
    pub tree: Hir,
    pub names: Vec<(String, usize)>,
    pub size: usize,
    pub group_count: usize,
}

pub(super) fn translate(vm: &Vm<'_>, source: &[u8], alphabet: Alphabet) -> Result<Translation> {
    let source = str::from_utf8(source)
        .map_err(|cause| fault("invalid UTF-8", &quote::readable(&source[cause.valid_up_to()..])))?;
    let (classes, flags) = (Classes::new(alphabet), Flags::default());
    let mut parser = Parser { vm, source, rest: source, classes, flags, names: Vec::new(), group_count: 0, bytes: 0 };
    let Expression { tree, size, .. } = parser.alternatives(0)?;
    if !parser.rest.is_empty() {
        return Err(fault("unexpected )", source));
    }
    Ok(Translation { tree, names: parser.names, size, group_count: parser.group_count as usize })
}

#[cold]
pub(super) fn fault(cause: &str, text: &str) -> Error {
    let problem = error(format!("error parsing regexp: {cause}: {}", quote::string_as(text, format_args!("`{text}`"))));
    let is_look_around = ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| text.starts_with(start));
    if is_look_around {
        problem.hint("this syntax, RE2, has no look-ahead or look-behind").into()
    } else {
        problem.into()
    }
}

#[cold]
fn too_large() -> Error {
    error("error parsing regexp: expression too large").into()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignores_case: bool,
    is_multi_line: bool,
    dot_matches_line_feed: bool,
    is_ungreedy: bool,
}

struct Expression {
    tree: Hir,
    /// How many elements it has once its counted repetitions are written out.
    size: usize,
    /// The largest product of counts inside each other.
    repeats: u32,
    height: usize,
}

impl Expression {
    fn leaf(tree: Hir) -> Self {
        Self { tree, size: 1, repeats: 1, height: 1 }
    }

    fn joining(parts: Vec<Self>, join: fn(Vec<Hir>) -> Hir) -> Self {
        let size = parts.iter().map(|part| part.size).sum::<usize>().max(1);
        let repeats = parts.iter().map(|part| part.repeats).max().unwrap_or(1);
        let height = parts.iter().map(|part| part.height).max().unwrap_or(1);
        Self { tree: join(parts.into_iter().map(|part| part.tree).collect()), size, repeats, height }
    }
}

pub(super) struct Parser<'a, 'v> {
    pub vm: &'a Vm<'v>,
    source: &'a str,
    pub rest: &'a str,
    pub classes: Classes,
    pub flags: Flags,
    names: Vec<(String, usize)>,
    group_count: u32,
    /// About how much memory the tree takes.
    bytes: usize,
}

impl<'a> Parser<'a, '_> {
    pub fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|c| self.rest = &self.rest[c.len_utf8()..])
    }

    /// What has been read since `start` was the rest.
    pub fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    /// Charges for making a class or a node, and for keeping it.
    pub fn account(&mut self, class: &ClassUnicode) -> Result<()> {
        const BYTES_PER_NODE: usize = 256;
        self.bytes += BYTES_PER_NODE + size_of_val(class.ranges());
        self.vm.charge_holding(8 + class.ranges().len() + steps::to_scan(self.classes.take_work()), self.bytes)
    }

    fn alternatives(&mut self, depth: usize) -> Result<Expression> {
        let mut choices = vec![self.sequence(depth)?];
        while self.take("|") {
            self.account(&ClassUnicode::empty())?;
            choices.push(self.sequence(depth)?);
        }
        self.bounded(Expression::joining(choices, Hir::alternation))
    }

    fn bounded(&self, expression: Expression) -> Result<Expression> {
        match expression {
            Expression { size: LARGEST_SIZE.., .. } => Err(too_large()),
            _ if expression.height > MAX_DEPTH => Err(fault("expression nests too deeply", self.source)),
            _ => Ok(expression),
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Expression> {
        let mut parts = Vec::new();
        // Where the repetition operator that was just read starts.
        let mut last_operator = None;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let start = self.rest;
            self.account(&ClassUnicode::empty())?;
            let Some(counts) = self.counts() else {
                last_operator = None;
                self.atoms(&mut parts, depth)?;
                continue;
            };
            let is_greedy = self.take("?") == self.flags.is_ungreedy;
            if let Some(first) = last_operator.replace(start) {
                return Err(fault("invalid nested repetition operator", self.since(first)));
            }
            let repeated = self.repeat(parts.pop(), counts, is_greedy, self.since(start))?;
            parts.push(repeated);
        }
        Ok(Expression::joining(parts, Hir::concat))
    }

    /// The least and the most of a repetition operator. A brace that starts none is a literal.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        for (operator, counts) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.take(operator) {
                return Some(counts);
            }
        }
        let inner = self.rest.strip_prefix('{')?;
        let (inner, after) = inner.split_at(inner.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let count = |digits: &str| {
            let is_count = digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9')) && !digits.contains(',');
            is_count.then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let counts = match inner.split_once(',') {
            None => (count(inner)?, count(inner)),
            Some((least, "")) => (count(least)?, None),
            Some((least, most)) => (count(least)?, Some(count(most)?)),
        };
        self.rest = after.strip_prefix('}')?;
        Some(counts)
    }

    fn repeat(
        &self,
        part: Option<Expression>,
        (min, max): (u32, Option<u32>),
        greedy: bool,
        operator: &str,
    ) -> Result<Expression> {
        let copies = max.unwrap_or(min.max(1));
        let repeats = copies.saturating_mul(part.as_ref().map_or(1, |part| part.repeats)).max(1);
        if min > copies || repeats > MOST_REPEATS {
            return Err(fault("invalid repeat count", operator));
        }
        let part = part.ok_or_else(|| fault("missing argument to repetition operator", operator))?;
        let tree = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(part.tree) });
        self.bounded(Expression { tree, size: 1 + part.size * copies as usize, repeats, height: part.height + 1 })
    }

    /// Adds what comes next to `parts`: nothing for flags, several for `\Q…\E`, and otherwise one.
    fn atoms(&mut self, parts: &mut Vec<Expression>, depth: usize) -> Result<()> {
        if let Some(word) = self.word() {
            self.vm.charge(word.len())?;
            parts.push(Expression { size: word.len(), ..Expression::leaf(Hir::literal(word.as_bytes())) });
        } else if self.rest.starts_with('(') {
            parts.extend(self.group(depth)?);
        } else if self.take(r"\Q") {
            let quoted;
            (quoted, self.rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            for c in quoted.chars() {
                parts.push(self.class(self.with_cases(class::range(c..=c)))?);
            }
        } else if let Some(look) = self.anchor() {
            parts.push(Expression::leaf(Hir::look(look)));
        } else {
            let class = self.one_character()?;
            parts.push(self.class(class)?);
        }
        Ok(())
    }

    /// A run of characters that stand for themselves. Its last one is left, since a count may follow.
    fn word(&mut self) -> Option<&'a str> {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_/:@= ".contains(byte);
        let length = self.rest.bytes().take_while(|byte| !self.flags.ignores_case && is_plain(byte)).count();
        let word;
        (word, self.rest) = self.rest.split_at(length.saturating_sub(1));
        Some(word).filter(|word| !word.is_empty())
    }

    fn class(&mut self, class: ClassUnicode) -> Result<Expression> {
        self.account(&class)?;
        Ok(Expression::leaf(self.classes.tree(class)))
    }

    fn anchor(&mut self) -> Option<Look> {
        let (start, end) =
            if self.flags.is_multi_line { (Look::StartLF, Look::EndLF) } else { (Look::Start, Look::End) };
        let anchors = [
            ("^", start),
            ("$", end),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        anchors.into_iter().find(|(text, _)| self.take(text)).map(|(_, look)| look)
    }

    /// What matches one character.
    fn one_character(&mut self) -> Result<ClassUnicode> {
        if self.take(".") {
            let mut class =
                if self.flags.dot_matches_line_feed { ClassUnicode::empty() } else { class::range('\n'..='\n') };
            class.negate();
            Ok(class)
        } else if self.rest.starts_with('[') {
            self.bracketed()
        } else if let Some(class) = self.named_class()? {
            Ok(class)
        } else {
            let code = self.character()?;
            Ok(self.with_cases(class::codes(code, code)))
        }
    }

    /// `None` for `(?flags)`, which holds until the group around it ends.
    fn group(&mut self, depth: usize) -> Result<Option<Expression>> {
        let (start, outer_flags) = (self.rest, self.flags);
        if depth >= MAX_DEPTH {
            return Err(fault("expression nests too deeply", self.source));
        }
        let number = self.group_count + 1;
        let mut captures = true;
        if self.take("(?P<") || self.take("(?<") {
            let name = self.group_name(start)?;
            self.names.push((name.to_owned(), number as usize));
        } else if self.take("(?") {
            captures = false;
            if self.read_flags(start)? == ')' {
                return Ok(None);
            }
        } else {
            self.take("(");
        }
        self.group_count += u32::from(captures);
        let inner = self.alternatives(depth + 1)?;
        if !self.take(")") {
            return Err(fault("missing closing )", self.source));
        }
        self.flags = outer_flags;
        if !captures {
            return Ok(Some(inner));
        }
        let tree = Hir::capture(Capture { index: number, name: None, sub: Box::new(inner.tree) });
        Ok(Some(Expression { tree, size: inner.size + 2, height: inner.height + 1, ..inner }))
    }

    fn group_name(&mut self, start: &'a str) -> Result<&'a str> {
        let (name, rest) = self.rest.split_once('>').ok_or_else(|| fault("invalid named capture", start))?;
        self.rest = rest;
        let is_valid = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_valid { Ok(name) } else { Err(fault("invalid named capture", self.since(start))) }
    }

    /// Returns what ends them: `:` or `)`.
    fn read_flags(&mut self, start: &'a str) -> Result<char> {
        let (mut value, mut wants_flag) = (true, false);
        loop {
            let next = self.next();
            match next {
                Some('i') => self.flags.ignores_case = value,
                Some('m') => self.flags.is_multi_line = value,
                Some('s') => self.flags.dot_matches_line_feed = value,
                Some('U') => self.flags.is_ungreedy = value,
                Some('-') if value => value = false,
                Some(end @ (':' | ')')) if !wants_flag => return Ok(end),
                _ => return Err(fault("invalid or unsupported Perl syntax", self.since(start))),
            }
            wants_flag = next == Some('-');
        }
    }
}
