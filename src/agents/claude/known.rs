//! The row types and tools of Claude Code up to 2.1.361. `doctor` names any other.

pub const ROWS: &str = "
    user assistant system attachment progress summary relocated worktree-state host-row last-prompt
    queue-operation mode permission-mode ai-title custom-title agent-name agent-color agent-setting
    tag pr-link frame-link bridge-session file-history-snapshot file-history-delta
    attribution-snapshot content-replacement api-request api-request-blob api-request-route
    api-request-shape atis-latch call-started cost-state tools-used memory-mode ended-by-model
    session-rules session-owner derived-from data-flow-records data-flow-incomplete isolation-latch
    task-summary denial-counts";

/// Code Mode's `REPL` is not listed, since no log of it has been seen.
pub const TOOLS: &str = "
    Bash PowerShell Read Edit MultiEdit Write NotebookEdit NotebookRead Glob Grep LS LSP Agent Task
    AskUserQuestion EnterPlanMode ExitPlanMode exit_plan_mode EnterWorktree ExitWorktree TodoWrite
    TodoRead TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate BashOutput KillShell
    KillBash AgentOutputTool Monitor Skill SlashCommand ToolSearch WebFetch WebSearch Workflow
    SendMessage SendUserFile SendUserMessage SendFeedback ListAgents ListPeers TeamCreate TeamDelete
    CronCreate CronDelete CronList ScheduleWakeup RemoteTrigger PushNotification ReadNotifications
    Artifact Brief ClaudeDesign DesignSync Projects SetGoal ProposeGoal ReportFindings
    StructuredOutput SubagentHandback EndConversation WaitForMcpServers ListMcpResourcesTool
    ReadMcpResourceTool ReadMcpResourceDirTool";
