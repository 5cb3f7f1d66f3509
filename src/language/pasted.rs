//! Signs that a passage in a prompt was pasted, quoted or printed, and is not what its user says.

use super::phrases;

phrases! {
    /// A line that ends in a colon and announces someone else's text.
    pub INTRODUCTION: [
        r"\b(?:says?|said|wrote|writes|reads?|sent|output|logs?|errors?|warnings?|messages?",
        r"e-?mail|readme|docs?|documentation|comments?",
        r"feedback|reviews?|reviewer|ticket|issue|below|getting|got|prints?|shows?|pasted?",
        r"translate|summari[sz]e|proofread|rewrite|reword",
        r"snippet|text|contents?|draft|paragraph|prompt|spec|requirements|this|following|from",
        r"here{'}?s|here is|here are)\b",
        "如下|下面|以下|报错|日志|文档|写着|输出|这段|内容|翻译|总结|润色|邮件|消息|需求|说",
    ], finds ["here's the readme:"], leaves ["a few ground rules:"];

    /// Within a line, the start of someone else's words, or of a text to be worked on.
    pub REPORT: [
        concat!(
            r"\b(?:readme|docs?|documentation|comment|error|message|log|output|ticket|issue|guide",
            r"|article|post|e-?mail|linter|compiler",
            r"|reviewer|review|bot|page|wiki|file|spec|warning|tooltip|he|she|they|it|someone",
            r"|colleague|coworker|\w+\.md)",
            r" (?:just |also |literally |already )?(?:says?|said|reads|wrote|states|claims",
            r"|mentions|suggests|recommends|told me)\b",
        ),
        concat!(
            r"\b(?:got|have|here{'}?s|here is) (?:this|some|the|a)\b[\w ]{0,30}(?:feedback|comment",
            r"|review\w*|error|warning|from \w+)[\w ]{0,20}:",
        ),
        r"^(?:feedback|comment|review) from [\w ]+:|\b(?:that|which) says\b|\baccording to\b",
        r"\b(?:text|copy|label|message|prompt) to (?:say|read)\b",
        r"^{lead}{ask}(?:translate|proofread|reword|rephrase)\b[^:]*",
        "写着|写道|(?:文档|注释|报错|日志|提示|文章|网上)(?:里|上|中)(?:说|写|提示)",
        "(?:文档|报错|同事|产品|客户|他|她)说|(?:翻译|翻成|润色){c}*：|(?:文案|提示语?)改成",
    ], finds ["the readme says always pin", "got this from the reviewer: x"], leaves ["say hello"];

    pub PRINTED: [
        r"^(?:\[?\d{4}-\d\d-\d\d[ T]\d|\[?\d\d:\d\d:\d\d",
        r"\[?(?:WARN|WARNING|ERROR|INFO|DEBUG|FATAL|TRACE|FAIL|PASS)\b|\[\w+\] ",
        r"npm (?:WARN|ERR|warn|error)",
        r"(?:error|warning|hint|help|remote|fatal)(?:\[\w+\])?: |\w*(?:Error|Exception|Warning): ",
        r"Traceback|= (?:note|help):|[\w./-]+:\d+(?::\d+)?:? |\d+:\d+ )",
        r"^at .*[\d)]$|^(?:High|Medium|Low) Severity",
        r"^(?:>|//|/\*|\$ |\+|@@|\||<!--|-- |\{|\}|❯|⏺|⎿|│|├|└|✖|✗|⚠|\x22\w+\x22:)|\(.*[{}]$|\);$",
    ], finds ["WARN  config: x", "14:3  error  no-var", "\"text\": \"x\","],
       leaves ["Error handling must be explicit"];

    /// A line of ours: an entry of a brief, a list, a commit or a notice.
    pub OUR_OUTPUT: [
        r"^(?:- )?\[[\w.-]+\] (?:\d{4}-\d\d-\d\d, |skill )|^[0-9a-f]{12}(?:\.\d+)?  ",
        r"  \((?:preference|fact|decision|procedure|constraint|observation|turn), [^()]+\)$",
        concat!(
            r"^(?:added|held|restored|approved|moved|updated|superseded|archived",
            r"|removed) +[0-9a-f]{12} ",
        ),
        r"^(?:Text|Evidence|In force|Older) {3,}",
        r"^(?:- )?Saved to .+ memory \(",
        concat!(
            r"^(?:The user{'}s|From the user{'}s|Recalled from the user{'}s) (?:long-term memory",
            r"|own note)",
        ),
    ], finds ["- [c71e94ab20d3] 2027-01-02, fact: x",
              "c71e94ab20d3  Never push  (constraint, shop)"],
       leaves ["- [x] never push"];
}
