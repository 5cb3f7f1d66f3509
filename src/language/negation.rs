//! What a clause is for, and what it is against.

use super::phrases;
use crate::text::Slice;

phrases! {
    DENIAL: [
        r"\b(?:no longer|no more|not|no|never|cannot|dont|doesnt|isnt|\w+n{'}t|without|avoids?",
        r"skips?|stop(?:ped)?|quit|ignore|disable",
        r"hates?|dislikes?|ditch(?:ed)?|dropp(?:ed|ing)|moved? (?:off|away from)|instead of",
        r"rather than)\b",
        "而不是|而非|不要再|不再|不要|不是|不许|不准|不能|不得|别再|禁止|严禁|避免|跳过|讨厌|无需",
        "放弃|弃用|不|别|勿",
    ], finds ["we don’t squash", "别用浮点数"], leaves ["note the knot", "用整数"];

    /// Words with a character of denial in them, which deny nothing.
    NO_DENIAL: [
        "^(?:不管|不论|不然|不过|不同|不错|不仅|不但|别的|别人|别名)|^not (?:just|only)|^no matter",
        r"^(?:{dont}|not|never) forget to\b|^(?:别|不要)忘",
    ], finds ["不管哪个"], leaves ["不用"];

    /// A denial that sets one thing against another, which stands.
    CONTRAST: [
        r"^(?:instead of|rather than|without|而不是|而非)",
    ], finds ["instead of npm"], leaves ["never npm"];

    /// The end of what comes before "not", if "not" belongs to its verb.
    AUXILIARY: [
        r"(?:\b(?:is|are|was|were|do|does|did|must|should|will|can|may|have|has|to)|{'}(?:s|re)) $",
    ], finds ["carts are "], leaves ["use pnpm "];

    /// What comes before the thing that is given up, in "switch from X to Y".
    CHANGE_FROM: [
        r"\b(?:switch\w*|mov\w+|chang\w+|migrat\w+)(?: \w+){0,3}? from |\breplac(?:e|ed|ing) |从",
    ], finds ["we moved from x"], leaves ["merge from main"];
    CHANGE_TO: [
        r" (?:to|with) |(?:改|换|迁移?|切换?)(?:成|为|到|用)",
    ], finds ["x to y"], leaves ["x"];

    /// What follows the thing that is given up.
    GONE: [
        r" (?:is|are) (?:out|gone|banned|forbidden|deprecated){end}|换掉|不用了|作废",
    ], finds ["jest is out."], leaves ["it is out of date"];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Affirmed,
    Denied,
    /// What a denial is about: "carts" in "carts are not in Redis".
    Topic,
}

/// A lower-case clause in pieces, without the words that deny. A denial reaches to the end of the
/// clause, or to the next one, which takes it back: "never skip the tests" is for the tests.
pub fn sides(clause: &str) -> Vec<(Side, &str)> {
    if let Some(gone) = GONE.find(clause) {
        return vec![
            (Side::Denied, clause.slice(..gone.start)),
            (Side::Affirmed, clause.slice(gone.end..)),
        ];
    }
    let (mut pieces, mut side) = (Vec::new(), Side::Affirmed);
    let (mut start, mut searched) = (0, 0);
    while let Some(found) = DENIAL.find(clause.slice(searched..)) {
        let denial = searched + found.start..searched + found.end;
        searched = denial.end;
        let (before, rest) = (clause.slice(start..denial.start), clause.slice(denial.start..));
        let is_inside_word =
            rest.starts_with('别') && before.ends_with(['分', '识', '区', '级', '类', '特', '个']);
        if NO_DENIAL.is_in(rest) || is_inside_word {
            continue;
        }
        let is_contrast =
            CONTRAST.is_in(rest) || rest.starts_with("not ") && !AUXILIARY.is_in(before);
        pieces.push((
            if side == Side::Affirmed && !is_contrast { Side::Topic } else { side },
            before,
        ));
        side = if side == Side::Denied { Side::Affirmed } else { Side::Denied };
        start = denial.end;
    }
    if pieces.is_empty()
        && let Some(change) = change_in(clause)
    {
        return change;
    }
    pieces.push((side, clause.slice(start..)));
    pieces
}

fn change_in(clause: &str) -> Option<Vec<(Side, &str)>> {
    let from = CHANGE_FROM.find(clause)?;
    let rest = clause.slice(from.end..);
    let to = CHANGE_TO.find(rest)?;
    Some(vec![
        (Side::Topic, clause.slice(..from.start)),
        (Side::Denied, rest.slice(..to.start)),
        (Side::Affirmed, rest.slice(to.end..)),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denial_reaches_to_the_end_of_its_clause_or_to_the_next() {
        for (clause, denied) in [
            ("carts are not in redis", "in redis"),
            ("use pnpm instead of npm", "npm"),
            ("never skip the tests", ""),
            ("we moved from heroku to fly", "heroku"),
            ("jest is out", "jest"),
            ("不管哪个项目分别用整数", ""),
            ("金额不要用浮点数", "用浮点数"),
        ] {
            let pieces = sides(clause).into_iter().filter(|(side, _)| *side == Side::Denied);
            assert_eq!(
                pieces.map(|(_, piece)| piece.trim()).collect::<String>(),
                denied,
                "{clause}"
            );
        }
    }
}
