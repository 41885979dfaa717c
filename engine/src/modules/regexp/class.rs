//! Sets of characters: Go's named classes, and folding case.
//!
//! They are worked out when a pattern asks, since the tables of `regex-syntax` hold thousands of pointers that every
//! start of the command would have to relocate.

use std::{
    cell::{Cell, OnceCell},
    ops::RangeInclusive,
};

use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir};
use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_script::{Script, UnicodeScript};

/// The characters that the text to be searched can have. A pattern for ASCII compiles many times as fast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Ascii,
    Unicode,
}

/// The Kelvin sign and the long s, which fold to ASCII letters.
const FOLDING_TO_ASCII: [char; 2] = ['\u{212a}', 'ſ'];
const LAST_CASED: char = '\u{1e943}';

pub(super) struct Classes {
    alphabet: Alphabet,
    /// Each character that has a case, after what it folds to. Sorted.
    folds: OnceCell<Vec<(char, char)>>,
    /// How many characters have been looked at, and not yet charged for.
    work: Cell<usize>,
}

pub(super) fn range(range: RangeInclusive<char>) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(*range.start(), *range.end())])
}

/// The characters between two code points. Text never has a surrogate, so an end that is one moves inward.
pub(super) fn codes(low: u32, high: u32) -> ClassUnicode {
    let (low, high) = (char::from_u32(low).unwrap_or('\u{e000}'), char::from_u32(high).unwrap_or('\u{d7ff}'));
    if low <= high { range(low..=high) } else { ClassUnicode::empty() }
}

/// A class such as `[:alpha:]`, by its name.
pub(super) fn posix(name: &str) -> Option<ClassUnicode> {
    let ends: &[u8] = match name {
        "alnum" => b"09AZaz",
        "alpha" => b"AZaz",
        "ascii" => b"\0\x7f",
        "blank" => b"\t\t  ",
        "cntrl" => b"\0\x1f\x7f\x7f",
        "digit" => b"09",
        "graph" => b"!~",
        "lower" => b"az",
        "print" => b" ~",
        "punct" => b"!/:@[`{~",
        "space" => b"\t\r  ",
        "upper" => b"AZ",
        "word" => b"09AZ__az",
        "xdigit" => b"09AFaf",
        _ => return None,
    };
    Some(from_ends(ends))
}

/// `\d`, `\s` or `\w`, by its letter.
pub(super) fn perl(letter: char) -> Option<ClassUnicode> {
    match letter {
        'd' => posix("digit"),
        's' => Some(from_ends(b"\t\n\x0c\r  ")),
        'w' => posix("word"),
        _ => None,
    }
}

fn from_ends(ends: &[u8]) -> ClassUnicode {
    ClassUnicode::new(ends.chunks(2).map(|ends| ClassUnicodeRange::new(ends[0].into(), ends[1].into())))
}

/// Whether `c` can be in a name after `$`.
pub(super) fn is_in_name(c: char) -> bool {
    c == '_' || matches!(get_general_category(c).abbreviation().as_bytes(), [b'L', _] | b"Nd")
}

/// The long names of the general categories, without case or separators, each after its short name.
const CATEGORIES: &str = "c other,cc control cntrl,cf format,cn unassigned,co privateuse,cs surrogate,l letter,\
    lc casedletter,ll lowercaseletter,lm modifierletter,lo otherletter,lt titlecaseletter,lu uppercaseletter,\
    m mark combiningmark,mc spacingmark,me enclosingmark,mn nonspacingmark,n number,nd decimalnumber digit,\
    nl letternumber,no othernumber,p punctuation punct,pc connectorpunctuation,pd dashpunctuation,\
    pe closepunctuation,pf finalpunctuation,pi initialpunctuation,po otherpunctuation,ps openpunctuation,s symbol,\
    sc currencysymbol,sk modifiersymbol,sm mathsymbol,so othersymbol,z separator,zl lineseparator,\
    zp paragraphseparator,zs spaceseparator";

impl Classes {
    pub fn new(alphabet: Alphabet) -> Self {
        Self { alphabet, folds: OnceCell::new(), work: Cell::new(0) }
    }

    pub fn take_work(&self) -> usize {
        self.work.take()
    }

    /// The class `\p{name}`.
    pub fn property(&self, name: &str) -> Option<ClassUnicode> {
        let plain = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
        let names = CATEGORIES.split(',').find(|names| names.split(' ').any(|other| other == plain));
        let category = |c| get_general_category(c).abbreviation().as_bytes();
        Some(match names.and_then(|names| names.split(' ').next()).unwrap_or(&plain) {
            "any" => range('\0'..=char::MAX),
            "ascii" => range('\0'..='\x7f'),
            "assigned" => self.matching(char::MAX, |c| category(c) != b"Cn"),
            "lc" => self.matching(LAST_CASED, |c| matches!(category(c), b"Lu" | b"Ll" | b"Lt")),
            short if names.is_some() => {
                self.matching(char::MAX, |c| category(c)[..short.len()].eq_ignore_ascii_case(short.as_bytes()))
            }
            _ => {
                let capitalized = plain.get(..1).map(|first| first.to_ascii_uppercase() + &plain[1..])?;
                let script = Script::from_full_name(name).or_else(|| Script::from_full_name(&capitalized));
                let script = script.filter(|script| *script != Script::Unknown)?;
                self.matching(char::MAX, |c| !matches!(category(c), b"Cn" | b"Co") && c.script() == script)
            }
        })
    }

    /// The characters up to `last` that can make a difference to a search.
    fn relevant(&self, last: char) -> impl Iterator<Item = char> {
        let last = if self.alphabet == Alphabet::Ascii { '\x7f' } else { last };
        self.work.set(self.work.get() + last as usize);
        ('\0'..=last).chain(FOLDING_TO_ASCII.into_iter().filter(move |&c| c > last))
    }

    fn matching(&self, last: char, test: impl Fn(char) -> bool) -> ClassUnicode {
        let mut runs: Vec<(char, char)> = Vec::new();
        self.relevant(last).filter(|&c| test(c)).for_each(|c| match runs.last_mut() {
            Some((_, end)) if *end as u32 + 1 == c as u32 => *end = c,
            _ => runs.push((c, c)),
        });
        ClassUnicode::new(runs.into_iter().map(|(start, end)| ClassUnicodeRange::new(start, end)))
    }

    /// Adds the other cases of what is in `class`.
    pub fn fold(&self, class: &mut ClassUnicode) {
        let ranges = class.ranges();
        let contains = |c: char| {
            ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
        };
        let folds = self.folds.get_or_init(|| {
            let mut folds: Vec<_> =
                self.relevant(LAST_CASED).filter(|&c| may_have_case(c)).map(|c| (folded(c), c)).collect();
            folds.sort_unstable();
            folds
        });
        self.work.set(self.work.get() + folds.len());
        let cases = folds.chunk_by(|a, b| a.0 == b.0).filter(|cases| cases.iter().any(|&(_, c)| contains(c)));
        let others = ClassUnicode::new(cases.flatten().map(|&(_, c)| ClassUnicodeRange::new(c, c)));
        class.union(&others);
    }

    pub fn tree(&self, class: ClassUnicode) -> Hir {
        if self.alphabet == Alphabet::Unicode {
            return Hir::class(Class::Unicode(class));
        }
        let ascii = class.iter().take_while(|range| range.start().is_ascii());
        let bytes = ascii.map(|range| ClassBytesRange::new(range.start() as u8, range.end().min('\x7f') as u8));
        Hir::class(Class::Bytes(ClassBytes::new(bytes)))
    }
}

fn may_have_case(c: char) -> bool {
    use GeneralCategory::{LetterNumber, LowercaseLetter, TitlecaseLetter, UppercaseLetter};
    matches!(get_general_category(c), UppercaseLetter | LowercaseLetter | TitlecaseLetter | LetterNumber)
        || matches!(c, '\u{345}' | 'Ⓐ'..='ⓩ')
}

/// The same character for each of those that differ only in case.
fn folded(c: char) -> char {
    fn single(c: char, mut mapped: impl ExactSizeIterator<Item = char>) -> char {
        if mapped.len() == 1 { mapped.next().unwrap_or(c) } else { c }
    }
    // The dotless i has the capital I, but does not fold to it.
    let upper = if c == 'ı' { c } else { single(c, c.to_uppercase()) };
    single(upper, upper.to_lowercase())
}
