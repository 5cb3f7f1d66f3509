//! The options that `remember` and `edit` share.

use crate::ops::remember::Labels;
use crate::record::{Kind, markdown, parse_name};
use crate::time::{self, Time};

#[derive(clap::Args)]
#[group(id = "labels")]
pub struct LabelOptions {
    /// Its topic, such as carts.storage. A later statement with the same key replaces it
    #[arg(long)]
    key: Option<String>,
    /// preference, fact, decision, procedure, constraint or observation [default: fact]
    #[arg(long = "type", value_name = "TYPE", value_parser = parse_name::<Kind>)]
    kind: Option<Kind>,
    /// A tag; may be repeated
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// From 1 to 5; higher comes earlier in the brief
    #[arg(long, value_name = "N", value_parser = markdown::parse_importance)]
    importance: Option<u8>,
    /// Put it first in the brief
    #[arg(long)]
    pin: bool,
    /// Take a pin off
    #[arg(long, conflicts_with = "pin")]
    unpin: bool,
    /// When it stops being recalled: a date, a span such as 30d, or never
    #[arg(long, value_name = "DATE", value_parser = parse_expiry)]
    expires: Option<Expiry>,
}

#[derive(Clone)]
struct Expiry(Option<Time>);

fn parse_expiry(text: &str) -> Result<Expiry, String> {
    (!text.trim().eq_ignore_ascii_case("never"))
        .then(|| time::parse_future(text))
        .transpose()
        .map(Expiry)
}

impl From<LabelOptions> for Labels {
    fn from(
        LabelOptions { key, kind, tags, importance, pin, unpin, expires }: LabelOptions,
    ) -> Self {
        Self {
            key,
            kind,
            tags,
            importance,
            pinned: (pin || unpin).then_some(pin),
            expires_at: expires.map(|it| it.0),
        }
    }
}
