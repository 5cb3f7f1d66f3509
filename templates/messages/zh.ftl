## Counts

memories = { $count } 条记忆
skills = { $count } 个技能
changes = { $count } 处改动
times-given = 本机召回 { $recalled } 次，另有 { $briefed } 次出现在会话简报中

## The product's own words

language-tag = zh-Hans
other-language-tag = en
other-language = English
global = 全局
type-preference = 偏好
type-fact = 事实
type-decision = 决定
type-procedure = 流程
type-constraint = 约束
type-observation = 观察
type-turn = 对话
type-skill = 技能
status-active = 生效中
status-candidate = 待批准
status-conflicted = 有冲突
status-superseded = 已取代
status-archived = 已归档
action-added = 新增
action-held = 待审核
action-restored = 已恢复
action-approved = 已批准
action-moved = 已移动
action-updated = 已更新
action-superseded = { status-superseded }
action-archived = { status-archived }
action-removed = 已移除
approve = 批准
reject = 拒绝
replace = 取代
coexist = 并存
author-user = 你
author-rules = 规则，取自你的原话
author-model = 模型
author-agent = 智能体
author-import = 导入
author-pitfalls = 从反复失败的命令中发现

## Commits

commit-heading = { $kind }：{ changes }
commit-heading-in-project = { commit-heading }（{ $project }）
commit-init = 初始化
commit-mend = 修复记忆库
commit-upgrade = 升级记忆库
commit-removals = 记下不再学习的内容
commit-identify = 记下项目的识别方式
commit-sync = 同步
commit-remember = 记住
commit-edit = 编辑
commit-move = 移动
commit-forget = 归档
commit-restore = 恢复
commit-review = 审核
commit-import = 导入
commit-pull = 拉取
commit-purge = 彻底清除
commit-merge-projects = 合并项目
commit-hand-edit = 手动修改
commit-recovery = { commit-hand-edit }
commit-withdraw = 撤回
commit-clear = 清空
commit-undo = 撤销
commit-save-skill = 保存技能
commit-remove-skill = 移除技能
change-of-turns = （会话 { $value } 的对话）
change-of-skill = （技能 { $value }）
change-of-personal-data = （未显示：{ personal-data }）
personal-data = { KEY($value) ->
        [email-address] 邮箱地址
        [identity-number] 身份证件号码
        [card-number] 银行卡号
        [phone-number] 电话号码
       *[other] { $value }
    }

## Why something waits, and why a match was left out. In English each goes on after "since".

hold-after-purge = 另一台机器彻底清除内容时，它还没有共享，可能含有被清除的内容；在你批准之前，它只留在本机
hold-conflict = 与一条生效中的记忆冲突
hold-clash = 它可能取代一条较早的记忆；在你决定之前，两条都生效
hold-personal = 含有个人信息（{ personal-data }）
hold-skill = 智能体会照着技能执行，而这个版本还没有在本机批准过
hold-by-agent = 这是智能体写下的规则或全局记忆，或者含有来自工具输出的内容
hold-by-model = 这是模型提出的，你的原话并没有明确这样说
hold-widespread = 你在三个或更多项目里说过它，因此它可能适用于所有项目
hold-unplaced = 不知道它属于哪个项目；请先编辑它、选择项目，再批准
hold-unapproved = 尚未批准
miss-unsure = 得分低于 { $value }：与提示词重合太少
miss-outranked = 另一条记忆更贴合这个提示词
miss-known = 智能体已经有这条记忆
miss-too-many = recall.max_items 为 { $value }
miss-too-long = 超出了 { $value } 个字符的预算
sentence = { $phrase }。

## Notices in a running session

notice-saved = 已保存到 { $scope } 的记忆（{ $id }）：{ $text }
notice-saved-beside-older = { notice-saved }（它可能取代一条较早的记忆：`dsh-memory review`。）
notice-held = 等待你审核（{ $id }）：{ $reason }。
notice-replaced = 已取代 { $id }：{ $text }
notice-forgot = 已忘记 { $id }：{ $text }
notice-archived-by-agent = 智能体归档了 { $id }：{ $text }
notice-secret-left-out = 密钥（{ $kind }）不会保存，已略去。
notice-unclear = 没有保存：提示词没有说明要记住什么。已请智能体来保存。
notice-unmatched = 没有忘记任何内容：找不到唯一对应的记忆。已请智能体去查找。
notice-not-saved-yet = 尚未保存：{ $error }。
notice-refused = 记忆：{ $error }。
notice-review-waits = 有 { memories }等待你审核（`dsh-memory review`）。
notice-sync-fails = 记忆同步自 { $since } 起一直失败（`dsh-memory status`）。
notice-sessions-indexed = 现在可以搜索你过去的会话了：索引已脱敏，只保存在本机。`dsh-memory config set sessions.index false` 会关闭并删除它。
notice-since-last-session = 上次会话以来的记忆：学到 { $learned } 条，停用 { $retired } 条。{ $named } 用 `dsh-memory forget ID` 可以去掉一条。
notice-recalled = 召回了 { memories }。
notice-learned = 学到 { memories }。
notice-learned-and-held = 有 { memories }等待你审核。
notice-credential-typed = 你在会话中输入过一个凭据（{ $kind }），请更换它。

## Problems, each with its remedy. What the system or another program reports stays in its own words.

problem-other = { $message }
problem-other-hint = { $hint }
problem-sync-fails = 同步失败：{ $error }
problem-sync-fails-hint = 运行 `dsh-memory sync` 查看处理办法
problem-damaged-log = 无法读取 { $log }：{ $reason }
problem-damaged-log-hint = 请修复或移走这个日志；下次同步会读取剩余部分
problem-passed-over = dsh-memory 出错，跳过了 { $log } 的一部分（{ $part }）
problem-passed-over-hint = 其余部分已读取；请报告这个问题，并在升级后运行 `dsh-memory sync --all`
problem-model-failed = 模型处理 { $log } 失败：{ $reason }
problem-model-failed-hint = 这些对话稍后会重试；请在 `dsh-memory config` 中检查 model.* 设置
problem-backing-off = 模型已在 { $session } 上失败 { $failures } 次，将等到 { $until } 再试：{ $reason }
problem-backing-off-hint = 请检查 model.* 设置；修改任意一项即可结束等待
problem-binary-moved = { $integration } 使用的 { $binary } 已被移走
problem-binary-moved-hint = 请重新运行 `dsh-memory install { $integration }`
problem-plugin-outdated = DSH 插件比当前程序旧，或者不完整
problem-plugin-outdated-hint = 请重新运行 `dsh-memory install dsh`
problem-sync-overdue = 定时同步已逾期
problem-sync-overdue-hint = 如果机器没有休眠过，请检查定时服务是否在运行，或重新运行 `dsh-memory install schedule`
problem-skill-unpublished = 技能 { $name } 没有发布到 { $place }
problem-skill-unpublished-hint = 如果那里已有另一个技能，请给其中一个改名；否则请检查该目录的权限
problem-broken-file = 无法读取 { $path }：{ $reason }
problem-broken-file-hint = 请在记忆库中修复或删除这个文件
problem-uncommitted-file = { $path } 没有提交：{ $reason }
problem-uncommitted-file-hint = { problem-broken-file-hint }
problem-changed-since-shown = 页面加载之后它已被修改，所以没有保存
problem-changed-since-shown-hint = 请先查看当前内容，再重试
problem-unknown-memory = 记忆库中没有这条记忆
problem-unknown-memory-hint = 如果它已被清空或撤销，可以在“历史”中找回
problem-secret = 内容含有密钥，没有保存
problem-secret-hint = 请写明密钥存放在哪里，而不是密钥本身
problem-too-long = 内容过长，没有保存
problem-too-long-hint = 请缩短，或拆成几条记忆
problem-empty = 没有可以记住的内容
problem-empty-hint = 请输入一句话

## What an action on the dashboard has done

done-saved = 已保存。
done-held = 已保存。审核通过之前，智能体看不到它。
done-known = 这条记忆已经存在，现在以它为准。
done-archived = 智能体不会再收到它。
done-restored = 已恢复。
done-decided = 已处理。
done-cleared = 已清空 { memories }，历史中仍有保留。
done-synced = { notice-learned }
done-skipped = 没有读取：记忆已关闭，或已有同步在运行。
done-discarded = 已丢弃。
done-undone = { $count ->
        [0] 已撤销。
       *[other] 已撤销；{ memories }后来有改动，保持不变。
    }
done-nothing = { $count ->
        [0] 没有需要改动的内容。
       *[other] 没有撤销：{ memories }后来有改动。
    }

## The dashboard

clear-question = 要清空 { memories }吗？
clear-button = 清空 { memories }
plot-summary = { $days } 天共 { $sum }，单日最多 { $most }
and-more = 另有 { $count } 条
in-turn = ，第 { $turn } 轮
budget-used = { $used } / { $budget } 字符
try = 试一试
memories-title = 记忆
review = 审核
history = 历史
health = 状态
clear = 清空
a-clear-can-be-restored = 清空之后可以恢复，因为历史中仍有保留。要彻底清除，请使用 `dsh-memory purge`。
what-to-clear = 清空范围
everything = 全部
continue = 继续
cancel = 取消
captured-turns-go-too = 对话记录也会一并清空，过去的会话不再能被搜索，且不会被再次学习。技能会保留。
note-is-emptied = summary.md 中的笔记也会清空。
status = 状态
type = 类型
project = 项目
key = 主题键
tags = 标签
importance = 重要性
pinned = 置顶
yes = 是
no = 否
expires = 过期时间
as-it-is-now = 当前内容
add-a-memory = 添加记忆
edit-a-memory = 编辑记忆
what-should-your-agents-know = 希望智能体记住什么？
tags-hint = 用逗号分隔
key-hint = 之后相同主题键的记忆会取代它
pin-hint = 置顶：放在每次会话简报的最前面
save = 保存
no-tokens-spent = 没有消耗。规则提取不花 token，只有你选用模型时才会。
nothing-in-this-time = 这段时间没有新记忆。可以同步，或添加一条。
sync-now = 立即同步
memories-learned = 学到的记忆
tokens-spent = 消耗的 token
store = 记忆库：
last-sync = 上次同步
never = 从未
sessions-to-read = 待读会话
memories-in-force = 生效中的记忆
to-review = 待审核
memory-is-off = 记忆已关闭。
since = 始于
you-typed-a-credential = 你在会话中输入过一个凭据，请更换它。
no-problems = 没有发现问题。`dsh-memory doctor` 可以做全面检查。
today = 今天
start-clearing = 清空…
nothing-has-changed-yet = 还没有任何改动
history-is-empty = 每次改动都是一个提交，可以在这里查看和撤销。
add-a-memory-link = 添加一条记忆。
undone = 已撤销
restore = 恢复
undo = 撤销
it-changed-no-memory = 这个提交没有改动任何记忆。
commit = 提交
skip-to-the-content = 跳到正文
pages = 页面
light = 浅色
dark = 深色
auto = 自动
theme = 主题：
that-did-not-work = 操作未完成
back-to-the-memories = 返回记忆列表
there-is-no-such-page = 没有这个页面
search-memories = 搜索记忆
all-projects = 所有项目
all-types = 所有类型
all-agents = 所有智能体
agent = 智能体
until = 截至
past-sessions = 过去的会话
past-session = 一次过去的会话
turn-number = 第 { $turn } 轮
more-turns-match = 还有更多匹配的轮次。请再加关键词，或限定智能体或日期。
kept-in-the-store = 这次会话已保存在记忆库中
any-status = 任何状态
search = 搜索
no-skills-here = 这里没有技能
how-to-add-a-skill = 用 `dsh-memory skill add` 可以把一个流程变成技能。
run-setup-to-learn = 运行 `dsh-memory setup` 从智能体的会话中学习，或者让智能体记住一件事，也可以在这里直接添加。
nothing-is-remembered-yet = 还没有记忆
no-memory-matches = 没有匹配的记忆
try-fewer-words = 试试减少关键词、换个项目，或选择“任何状态”。
why-it-is-here = 它从哪里来
its-history = 它的历史
it-has-no-history-yet = 在你批准之前，它不在记忆库中。
it-was-written-by-hand = 这是手动写入的，下一次改动时会提交。
never-recalled = 本机还没有召回过
quote = 原话
session = 会话
written-by = 写入者
first-said = 首次提到
replaced = 取代了
replaced-by = 被取代为
made-from = 来源记忆
recalled = 召回
file = 文件
remove = 移除
edit = 编辑
unpin = 取消置顶
pin = 置顶
archive = 归档
expired = 已过期
more = 翻页
previous = 上一页
next = 下一页
try-a-prompt = 试一试
prompt = 提示词
prompt-placeholder = 输入你想对智能体说的话
try-it = 试一下
agents-get-nothing-here = 智能体在这里不会收到任何记忆
memory-is-off-or-excluded = 记忆已关闭，或这个项目已被排除。请查看 `dsh-memory config` 中的 `enabled` 和 `exclude`。
at-session-start = 会话开始时
with-this-prompt = 随这条提示词
left-out = 未入选
nothing-is-added = 不会添加任何内容。
score = 得分
nothing-waits-for-you = 没有待审核的内容
review-is-empty = 个人信息、冲突以及智能体的提议会出现在这里。
see-what-is-in-force = 查看生效中的记忆。
review-hint = 在你决定之前，智能体看不到被搁置的内容。
approved-before = 之前批准的版本；拒绝后会恢复
in-force = 生效中
newer-also-in-force = 较新，同样生效
proposed = 新提议
details = 详情
preview = 预览
it-would-learn-nothing = 它不会学到任何内容。
apply = 应用
discard = 丢弃

## DSH's Settings page

plugin-language = { language-tag }
plugin-nav = 记忆
plugin-use = 启用记忆
plugin-use-hint = 从下一轮对话起生效。关闭期间说的话永远不会被学习。
plugin-model = 用我的模型学习
plugin-model-hint = 把脱敏后的提示词发送给 { $model }，找出你反复要说的话。每条提示词约 50 到 200 个 token，每天最多 { $cap } 个。今天已用：{ $spent }。
plugin-counts = 记忆：{ $memories } · 项目：{ $projects } · 待审核：{ $review }
plugin-last-sync = 上次同步：{ $time }
plugin-never = { never }
plugin-sync = { sync-now }
plugin-synced = 读取了 { $turns } 轮对话，学到 { $added } 条记忆。
plugin-running = 另一个同步正在进行。
plugin-review = 待审核
plugin-in-force = 当前生效：{ $text }
plugin-global = 所有项目
plugin-approve = { approve }
plugin-reject = { reject }
plugin-replace = { replace }
plugin-coexist = { coexist }
plugin-history = 最近的变更
plugin-no-history = 还没有记录。在对话中说“记住……”试试。
plugin-undo = { undo }
plugin-undone = 已撤销 { $changed } 项；{ $skipped } 项此后有改动，保持不变。
plugin-clear = 清空记忆
plugin-clear-hint = 清空一个项目或全部记忆。
plugin-what = 清空范围
plugin-everything = { everything }
plugin-confirm = 清空“{ $what }”？此操作可以恢复，并非彻底删除：所有内容仍保留在 Git 历史中。
plugin-yes = 确认清空
plugin-cancel = { cancel }
plugin-cleared = 已清空 { $cleared } 条记忆，可以恢复。
plugin-nothing = 没有可清空的内容。
plugin-restore = { restore }
plugin-loading = 加载中…
