//! What the Life community calls the commoner objects. The names are the ones in use on LifeWiki
//! and in apgsearch.

use crate::error::{Error, Result};
use crate::rule::RuleTable;

/// Each apgcode with its name.
pub const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
    ("xs4_252", "tub"),
    ("xs5_253", "boat"),
    ("xs6_696", "beehive"),
    ("xs6_356", "ship"),
    ("xs6_25a4", "barge"),
    ("xs6_bd", "snake"),
    ("xs6_39c", "aircraft carrier"),
    ("xs7_2596", "loaf"),
    ("xs7_25ac", "long boat"),
    ("xs7_178c", "eater 1"),
    ("xs7_3lo", "long snake"),
    ("xs8_6996", "pond"),
    ("xs8_69ic", "mango"),
    ("xs8_25ak8", "long barge"),
    ("xs8_35ac", "long ship"),
    ("xs8_3pm", "shillelagh"),
    ("xs8_178k8", "tub with tail"),
    ("xs8_312ko", "canoe"),
    ("xs8_32qk", "hook with tail"),
    ("xs8_31248c", "very long snake"),
    ("xs9_31ego", "integral sign"),
    ("xs9_4aar", "hat"),
    ("xs9_25ako", "very long boat"),
    ("xs9_178ko", "trans-boat with tail"),
    ("xs9_178kc", "cis-boat with tail"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs10_35ako", "very long ship"),
    ("xs10_32qr", "block on table"),
    ("xs10_69ar", "loop"),
    ("xs10_178kk8", "beehive with tail"),
    ("xs11_g8o652z11", "boat tie ship"),
    ("xs11_g0s453z11", "elevener"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xs12_raar", "mirrored table"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs14_69bqic", "paperclip"),
    ("xs14_g88b96z123", "big S"),
    ("xs16_g88m996z1221", "bi-pond"),
    ("xs16_j1u0696z11", "beehive on dock"),
    ("xs18_rhe0ehr", "dead spark coil"),
    ("xp2_7", "blinker"),
    ("xp2_7e", "toad"),
    ("xp2_318c", "beacon"),
    ("xp2_2a54", "clock"),
    ("xp2_31ago", "bipole"),
    ("xp2_g0k053z11", "tripole"),
    ("xp2_rhewehr", "spark coil"),
    ("xp2_0g0k053z32", "quadpole"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xp3_695qc8zx33", "jam"),
    ("xp4_37bkic", "mold"),
    ("xp4_ssj3744zw3", "mazing"),
    ("xp5_idiidiz01w1", "octagon 2"),
    ("xp6_ccb7w66z066", "unix"),
    ("xp8_g3jgz1ut", "blocker"),
    ("xp8_gk2gb3z11", "figure eight"),
    ("xp14_j9d0d9j", "tumbler"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xp30_w33z8kqrqk8zzzx33", "trans-queen-bee-shuttle"),
    ("xp30_w33z8kqrqk8zzzw33", "cis-queen-bee-shuttle"),
    ("xq4_153", "glider"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
];

/// Returns the name of the object with this code. Only objects of Life have names, since under
/// another rule the same cells may do something else.
pub fn common_name(code: &str, rule: RuleTable) -> Option<&'static str> {
    if rule != RuleTable::LIFE {
        return None;
    }
    NAMES.iter().find(|&&(known, _)| known == code).map(|&(_, name)| name)
}

/// Returns the apgcode of the object called `object`. Case, spaces and hyphens in a name make no
/// difference. The error suggests similar names.
pub fn code_named(object: &str, rule: RuleTable) -> Result<String> {
    let refusal =
        |advice: &str| Error::usage(format_args!("no object is called {object:?}; {advice}"));
    if rule != RuleTable::LIFE {
        return Err(refusal("names are for B3/S23, so under another rule give an apgcode"));
    }
    let typed = normalized(object);
    if let Some(&(code, _)) = NAMES.iter().find(|(_, name)| normalized(name) == typed) {
        return Ok(code.into());
    }
    let similar = names_like(&typed);
    if similar.is_empty() {
        return Err(refusal("give a name such as glider, or an apgcode such as xq4_153"));
    }
    Err(refusal(&format!("the nearest names are: {}", similar.join(", "))))
}

/// Returns `name` in lower case, and without spaces, hyphens or underscores.
fn normalized(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_'], "")
}

/// Returns the few names that are most like the [`normalized`] text `typed`, the nearest first.
fn names_like(typed: &str) -> Vec<&'static str> {
    const LEAST_LIKENESS: f64 = 0.75;
    const MOST_NAMES: usize = 4;
    let likeness = |name: &str| {
        let name = normalized(name);
        let is_part_of_name = typed.len() > 2 && name.contains(typed);
        if is_part_of_name { 1.0 } else { strsim::jaro_winkler(&name, typed) }
    };
    let mut similar: Vec<_> = NAMES.iter().map(|&(_, name)| (likeness(name), name)).collect();
    similar.retain(|&(likeness, _)| likeness > LEAST_LIKENESS);
    similar.sort_by(|a, b| b.0.total_cmp(&a.0));
    similar.into_iter().take(MOST_NAMES).map(|(_, name)| name).collect()
}
