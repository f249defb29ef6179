use std::{ffi::OsStr, str::FromStr};

use clap::builder::{PossibleValue, TypedValueParser};
use drover_protocol::Problem;

/// Lists the API's codes in help and completions, and reads them as leniently as the API does.
#[derive(Clone)]
pub struct Choice<T: 'static>(pub &'static [T], pub fn(T) -> &'static str);

impl<T: Copy + Send + Sync + FromStr<Err = Problem>> TypedValueParser for Choice<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        (|text: &str| text.parse::<T>()).parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(|choice| PossibleValue::new(self.1(*choice)))))
    }
}
