//! Parses a standing rule: a sentence that opens with one of the listed forms.
//!
//! "Always" and "never" often describe the user's product, or constrain one task. So a rule needs
//! an explicit duration, or else a prompt that is no specification.

use std::ops::Range;

use super::extent::{self, Passage};
use super::statement::{CONDITION, Delimiter, TEMPORARY, check_statement};
use super::{Class, Parsed, Rejection};
use crate::language::{Prose, Sentence, phrases};
use crate::text::Slice;

/// A longer sentence is a specification or a paste.
const MAX_SENTENCE_BYTES: usize = 450;
/// So is a prompt with more of the user's own prose than this.
const MAX_PROMPT_BYTES: usize = 900;

phrases! {
    /// An explicit duration or scope. The statement follows it.
    DURATION_PREFIX after "^{lead}": [
        concat!(
            r"(?:(?:from|form) (?:now|here|today|this point) (?:on(?:wards?)?(?: out)?|forward)",
            r"|(?:going|moving) forwards?|starting now|in future|(?:in|for) (?:all )?future \w+s",
            r"|as a (?:general )?rule|unless i say otherwise",
            r"|(?:in|for|across) (?:every|any|all(?: of)? my|all) {repo}s?(?: (?:i|we) work on)?)\b",
        ),
        concat!(
            r"(?:(?:the|our|new|team|house|general|hard|standing|project|repo|ground) )+",
            r"(?:rules?|policy|convention)(?: (?:here|for|in) ?[\w ]*)? ?(?::| - |—)",
        ),
        r"rule of thumb\b[^:]*:",
    ], finds ["from now on x", "team policy: x", "in all my projects, x"],
       leaves ["in the future we might", "30 days from now on the server"];

    /// An imperative with an explicit duration or scope.
    LASTING_ORDER after "^{lead}": [
        concat!(
            r"(?:(?:only )?{verb}|{dont}|no more|always|never)\b[^,]* (?:from now on",
            r"|from here on(?: out)?|going forwards?|ever again|as a (?:general )?rule",
            r"|(?:in|for) (?:all )?future (?:sessions|work|prs|commits)",
            r"|in (?:every|any|all(?: of)? my) {repo}s?){end}",
        ),
        r"in the future,? (?:please )?(?:always |never |{dont} )?{verb}\b",
        concat!(
            r"(?:(?:can|could|would) (?:you|u) (?:please )?",
            r"|i(?:{'}?d| would)? (?:want|need|like) you to |you (?:should|must|need to) ",
            r"|make sure (?:you|to) )(?:always|never) {verb}\b",
        ),
        concat!(
            r"(?:我们|咱们|你)?(?:(?:以后|今后|往后) ?{c}{0,30}(?:都|不要|不用|别|一律|必须|禁止|先",
            r"|只|统一|要|用|always|never)|从现在(?:开始|起)|从今(?:以后|往后|天起))",
        ),
        r"(?:不管|无论|不论)(?:在|是)?(?:哪个|什么)项目，{c}+都|(?:我的)?所有的?项目里?都(?:用|要|不|别)",
    ], finds ["use rg from here on", "you should always ask", "以后都用中文"],
       leaves ["升级以后就不行", "in the future we might"];

    /// An imperative that applies repeatedly.
    REPEATED_ORDER after "^{lead}": [
        r"(?:always|alwyas|allways|never(?: ever)?|nevr|{dont} ever|by default,?) {verb}\b",
        concat!(
            r"(?:stop|quit) (?:adding|using|apologi[sz]ing|ending|putting|creating|writing",
            r"|committing|including|mocking|prefixing|summari[sz]ing) ",
        ),
        concat!(
            r"(?:whenever|any ?time|every ?time|each time) (?:you (?:{verb}|{task})",
            r"|i (?:ask|say|tell))\b[^,]*, (?:please |always |never |{dont} )?(?:{verb}|{task})\b",
        ),
        r"when(?:ever)? you [^,]*,? (?:always|never) {verb}\b",
        r"(?:before|after) (?:each|every|any) \w+,? (?:always )?{verb}\b",
        r"{dont} {verb}\b[^,]* unless i (?:\w+ly )?(?:ask|say|tell)",
        r"(?:不要再|别再|永远(?:不要|别|不许)|严禁|禁止)",
        r"(?:每次|每回){c}{1,18}(?:都要|都得|都先|必须)",
        r"{c}{0,24}(?:一律(?:用|使用|不|写|走|放)|永远(?:不许|不要|不准))",
    ], finds ["never force push", "stop adding comments", "whenever you add a flag, document it",
              "别再用拼音命名"],
       leaves ["never used tokio", "whenever you're ready", "always show the banner",
               "after every deploy, i think the cache is stale"];

    /// A preference of the user's, or a convention of their team.
    CONVENTION after "^{lead}": [
        concat!(
            r"i(?: (?:really|much|generally|usually|strongly|personally))* (?:prefer [a-z`_]\S*",
            r" (?:.* )?(?:over|to|instead of|rather than|not) |always (?:want|use|prefer) ",
            r"|never want )",
        ),
        r"my (?:\w+ )?preference (?:\w+ )?is\b",
        concat!(
            r"(?:in (?:this|our) (?:{repo}|team),? we (?:{dont} |always |never )?{verb}\b",
            r"|we (?:{dont} |always |never )?{verb}\b.* in this {repo}\b|we use [^,]+,? not ",
            r"|we {dont} use [^,]+, we use |we (?:always|never|only ever) use |we no longer use )",
        ),
        r"(?:our|the team{'}?s?|team|house) (?:\w+ )?(?:convention|policy|rule|style) (?:here )?is\b",
        concat!(
            r"we(?:{'}ve| have)? (?:decided to (?:drop|use|keep|stop|stay|stick|move|switch)",
            r"|settled on|standardi[sz]ed on) ",
        ),
        r"我(?:比较|更|一般|个人|一直)*(?:习惯|偏好|喜欢{c}+而不是)",
        concat!(
            r"(?:我们|咱们|本项目|这个 ?(?:项目|仓库|repo)){c}{0,24}(?:统一|一律|从来不|默认都)",
            r"|(?:我们|咱们)(?:团队|组里|项目)?的?(?:约定是|规定，|规范是)",
        ),
    ], finds ["i prefer tabs over spaces", "we use vitest, not jest", "我习惯先写测试"],
       leaves ["i prefer 2", "we always get a 502", "i like the queue idea"];

    /// A choice among options of the moment.
    SELECTION: [r"\b(?:prefer|settled on) (?:how|the|option|approach|plan|your|to|if|an?|not)\b"],
        finds ["i prefer the second to the first"], leaves ["i prefer tabs"];

    /// The future behaviour of the user's product.
    PRODUCT_CHANGE: [
        r"\b(?:on|forward),? (?:the|new|a|an|users?|when (?:a|an|the)) [^,]*\b(?:should|will|gets?|sees?)\b",
    ], finds ["from now on new signups should land here"], leaves ["from now on you should ask"];

    CORRECTION_LABEL: [
        r"^{lead}(?:correction|change of plans?) ?(?::|,| -|—)",
        r"^(?:更正|纠正)(?:一下)?(?:：|，|:|,)",
    ], finds ["correction: x"], leaves ["correct it"];

    /// A reversal, which may concern only the current task.
    REVERSAL: [
        concat!(
            r"\b(?:any ?more|no longer|after all|scratch that|changed my mind|on second thought",
            r"|(?:switched|moved|migrated) (?:from|off)|we replaced)\b",
        ),
        r"^actually\b.*\b(?:instead|not)\b",
        "不再|改用|换成|说错了|作废",
    ], finds ["we don't use it anymore"], leaves ["use it"];

    /// Terms of an agent's work, as opposed to a product's behaviour.
    WORKFLOW: [
        concat!(
            r"\b(?:git|commit\w*|push\w*|branch\w*|main|master|merg\w+|rebas\w+|squash\w*|prs?",
            r"|pull requests?|tests?|lint\w*|format\w*|typecheck|deploy\w*|migrations?|changelog",
            r"|comments?|docstrings?|imports?|dependenc\w+|npm|pnpm|yarn|bun|uv|pip|venv|cargo",
            r"|docker|me|my|ask\w*|you|reply|replies|answers?|emojis?|sudo|secrets?|functions?)\b",
        ),
        "提交|推送|分支|合并|测试|单测|注释|命名|起名|变量|回答|回复|问我|帮我|代码|依赖|发版|部署",
        "密钥|线上|改完|格式化|commit|push",
    ], finds ["never force push"], leaves ["always keep the cart open"];

    HYPOTHETICAL: [
        concat!(
            r"\b(?:not sure|i wonder|maybe|perhaps|probably|might|idk|suppose|assuming|imagine",
            r"|let{'}?s say|what if|if we|whether|hypothetically|what do you think)\b",
        ),
        "如果我们|假设|假如|要是|万一|可能|也许|以后再|以后有空|还没(?:定|决定|想好)",
        "以后{c}*(?:会用|用到|用户(?:会|能|可)|有用|没用)",
    ], finds ["let's say we always use utc", "以后再说"], leaves ["never force push"];

    /// A task whose requirements follow, or a role for the model.
    SPECIFICATION: [
        concat!(
            r"^{lead}{ask}(?:add|build|create|implement|write|make|design|generate",
            r"|i (?:need|want) an?|we need)\b",
        ),
        r"^(?:you are|you{'}re|act as) (?:an?|the)\b|\b(?:should|must|needs to)\b",
        "^{lead}(?:帮我|给我)?(?:写|加|做|实现|新增|设计|生成)(?:一个|个)|需求|要求|功能|页面|按钮",
        "用户",
    ], finds ["add a form", "the list should scroll"], leaves ["fix it"];

    /// A prohibition that limits which files one task may change.
    TASK_BOUNDARY: [
        r"\b(?:never|ever) (?:touch|change|modify|edit|rename|delete|remove|stop) (?:[^a]|a[^ n]|an\S)",
    ], finds ["never touch apps/web"], leaves ["never push", "never edit a merged migration"];
}

/// What the other sentences of a prompt imply about a rule in it.
pub struct PromptContext {
    is_long: bool,
    task_count: usize,
    /// Whether an earlier sentence has limited the prompt to the current task.
    is_temporary: bool,
    /// Whether an earlier sentence has begun a specification.
    is_specification: bool,
}

impl PromptContext {
    pub fn new(prose: &Prose) -> Self {
        let byte_count: usize = prose.sentences.iter().map(|sentence| sentence.span.len()).sum();
        let is_task = |sentence: &&Sentence| extent::is_task(prose.plain(sentence.span.clone()));
        Self {
            is_long: byte_count > MAX_PROMPT_BYTES,
            task_count: prose.sentences.iter().filter(is_task).count(),
            is_temporary: false,
            is_specification: false,
        }
    }

    /// Records a sentence from which nothing was learned.
    pub fn add_sentence(&mut self, words: &str) {
        self.is_temporary = self.is_temporary || TEMPORARY.is_in(words);
        self.is_specification = self.is_specification || SPECIFICATION.is_in(words);
    }

    /// Returns `true` if `rule`, which states no duration, may belong to a task in the prompt.
    fn may_constrain_task(&self, sentence: &Sentence, rule: &str) -> bool {
        let has_task = self.task_count > 0 || self.is_specification;
        // Chinese words a requirement and a rule for the agent alike.
        let is_specification =
            self.is_specification || !rule.is_ascii() && SPECIFICATION.is_in(rule);
        let may_describe_product = is_specification && !WORKFLOW.is_in(rule);
        self.is_long
            || self.is_temporary
            || may_describe_product
            || has_task && (sentence.is_listed || TASK_BOUNDARY.is_in(rule))
    }
}

/// Parses the rule that starts at `clause`, in the sentence at `sentence_index`. Returns `None` if
/// no listed form starts there. Only a rule with an explicit duration may start inside a sentence.
pub fn parse_rule(
    prose: &Prose,
    sentence_index: usize,
    clause: &Range<usize>,
    context: &PromptContext,
) -> Option<Parsed> {
    let sentence = &prose.sentences[sentence_index];
    if sentence.may_be_pasted || sentence.span.len() > MAX_SENTENCE_BYTES {
        return None;
    }
    let words = prose.plain(clause.start..sentence.span.end);
    let preceding = sentence.span.start..clause.start;
    let opens_sentence = extent::trim_span(prose, preceding.clone()).is_empty();
    let prefix = DURATION_PREFIX.find(words);
    let label = opens_sentence.then(|| CORRECTION_LABEL.find(words)).flatten();
    let has_duration = prefix.is_some() || LASTING_ORDER.is_in(words);
    let is_implied = opens_sentence
        && (REPEATED_ORDER.is_in(words) || CONVENTION.is_in(words) && !SELECTION.is_in(words));
    if !has_duration && !is_implied && label.is_none() {
        return None;
    }

    let class = if has_duration { Class::LastingRule } else { Class::Rule };
    let rejection = find_rejection(prose, sentence, words).or_else(|| {
        let is_product_change = PRODUCT_CHANGE.is_in(words) && !WORKFLOW.is_in(words);
        let belongs_to_task = match &label {
            Some(label) => extent::is_task(words.slice(label.end..).trim_start()),
            None => !has_duration && context.may_constrain_task(sentence, words),
        };
        (is_product_change || belongs_to_task).then_some(Rejection::Task)
    });
    if let Some(rejection) = rejection {
        return Some((class, Err(rejection)));
    }
    let delimiter = if label.is_some() { Delimiter::Colon } else { Delimiter::None };
    // A Chinese sentence names its topic in a clause of its own.
    let belongs_to_rule = |clause: Range<usize>| {
        let words = prose.plain(clause);
        CONDITION.is_in(words) || !words.is_ascii() && !extent::is_task(words)
    };
    let start = if prose.clauses(preceding).all(belongs_to_rule) {
        sentence.span.start
    } else {
        clause.start
    };
    let passage = extent::find_extent(prose, sentence_index, start, delimiter);
    let checked = match prefix.or(label) {
        Some(prefix) => {
            let statement =
                extent::trim_span(prose, clause.start + prefix.end..passage.statement.end);
            check_statement(prose.plain(statement), Delimiter::Conjunction)
        }
        // The form itself has a main clause.
        None => check_statement(prose.plain(passage.statement.clone()), Delimiter::Colon),
    };
    Some((class, checked.map(|()| passage)))
}

/// Parses a sentence such as "actually, use Postmark instead".
pub fn parse_reversal(prose: &Prose, sentence_index: usize) -> Option<Passage> {
    let sentence = &prose.sentences[sentence_index];
    let words = prose.plain(sentence.span.clone());
    let is_reversal = !sentence.may_be_pasted
        && words.len() <= MAX_SENTENCE_BYTES
        && REVERSAL.is_in(words)
        && find_rejection(prose, sentence, words).is_none();
    let passage = is_reversal.then(|| {
        extent::find_extent(prose, sentence_index, sentence.span.start, Delimiter::None)
    })?;
    let statement = REVERSAL.remove_from(prose.plain(passage.statement.clone()));
    check_statement(&statement, Delimiter::Colon).ok().map(|()| passage)
}

/// `rule` is the end of `sentence`.
fn find_rejection(prose: &Prose, sentence: &Sentence, rule: &str) -> Option<Rejection> {
    let is_polite_request = rule.contains(" you always") || rule.contains(" you never");
    if sentence.is_question && !is_polite_request {
        Some(Rejection::Question)
    } else if HYPOTHETICAL.is_in(prose.plain(sentence.span.clone())) {
        Some(Rejection::Hypothetical)
    } else {
        TEMPORARY.is_in(rule).then_some(Rejection::Temporary)
    }
}
