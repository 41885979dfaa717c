//! Dates and times. They are read as strings, but must be recognised to be quoted.

/// The two overlapping ideas of a timestamp.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timestamp {
    /// A real moment, in a layout that ytt takes for `!!timestamp`.
    pub is_valid: bool,
    /// It fits YAML 1.1's pattern, which does not look at the calendar.
    pub has_shape: bool,
}

impl Timestamp {
    pub fn of(text: &[u8]) -> Self {
        Rest(text).timestamp().unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
struct Field {
    value: u32,
    width: usize,
}

struct Rest<'t>(&'t [u8]);

impl<'t> Rest<'t> {
    fn timestamp(&mut self) -> Option<Timestamp> {
        let year = self.field(4).filter(|year| year.width == 4)?;
        let (month, day) = (self.field_after(b'-')?, self.field_after(b'-')?);
        let is_date = (1..=days_in(month.value, year.value)).contains(&day.value);
        if self.0.is_empty() {
            return Some(Timestamp { is_valid: is_date, has_shape: month.width == 2 && day.width == 2 });
        }
        let has_t = self.one_of(b"Tt").is_some();
        if !has_t && self.run(|byte| byte == b' ').is_empty() {
            return None;
        }
        let (hour, minute, second) = (self.field(2)?, self.field_after(b':')?, self.field_after(b':')?);
        let point = self.one_of(b".,");
        let fraction = self.run(|byte| point.is_some() && byte.is_ascii_digit());
        let is_time = hour.value < 24 && minute.value < 60 && second.value < 60;
        let ends_well = if has_t { Rest(self.0).is_full_zone() } else { self.0.is_empty() };
        Some(Timestamp {
            is_valid: is_date && is_time && point.is_some() != fraction.is_empty() && ends_well,
            has_shape: minute.width == 2 && second.width == 2 && point != Some(b',') && self.is_loose_zone(),
        })
    }

    /// `Z` or `+05:30`.
    fn is_full_zone(&mut self) -> bool {
        let is_within = |field: Option<Field>, most| field.is_some_and(|field| field.width == 2 && field.value <= most);
        self.0 == b"Z"
            || self.one_of(b"+-").is_some()
                && is_within(self.field(2), 24)
                && is_within(self.field_after(b':'), 60)
                && self.0.is_empty()
    }

    /// Nothing, or `Z`, `-5` or `+05:30` after any spaces.
    fn is_loose_zone(&mut self) -> bool {
        if self.0.is_empty() {
            return true;
        }
        self.run(|byte| byte == b' ');
        self.0 == b"Z"
            || self.one_of(b"+-").is_some()
                && self.field(2).is_some()
                && matches!(self.0, [] | [b':', b'0'..=b'9', b'0'..=b'9'])
    }

    fn field(&mut self, widest: usize) -> Option<Field> {
        let digits = self.run(|byte| byte.is_ascii_digit());
        (1..=widest).contains(&digits.len()).then(|| Field {
            value: digits.iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')),
            width: digits.len(),
        })
    }

    fn field_after(&mut self, separator: u8) -> Option<Field> {
        self.one_of(&[separator])?;
        self.field(2)
    }

    fn one_of(&mut self, choices: &[u8]) -> Option<u8> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| choices.contains(first))?;
        self.0 = rest;
        Some(*first)
    }

    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'t [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().take_while(|&&byte| belongs(byte)).count());
        self.0 = rest;
        run
    }
}

fn days_in(month: u32, year: u32) -> u32 {
    match month {
        1 | 3 | 5 | 7 | 8 | 10 | 12 => 31,
        4 | 6 | 9 | 11 => 30,
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        _ => 0,
    }
}
