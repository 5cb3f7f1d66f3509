//! The row types and tools of DSH 0.1 to 0.4. `doctor` names any other.

/// Besides those that the parser reads, and those of plugins.
pub const IGNORED_ROWS: &str = "
    session action-cards/decision agent-preset/selected agent/inbox/spliced approval/asked
    approval/decided approval/policy assistant/attempt assistant/chunk command/done command/run
    compaction/end compaction/prune compaction/start compaction/summary deliverables/presented
    developer/message environment/change feedback/message-delete feedback/message-put
    feedback/record goal/change hook/invoked hook/result image/offload job/registered llm/retry
    llm/retry-started model/selection permission/preset plan/mode request/context request/header
    sandbox/mode schedule/change session-log-deepseek/delivery-accepted session/title
    session/title-llm-request step/end step/start subagent/catalog subagent/descriptor
    subagent/model-selection-policy system/message team/member team/message/delivered
    team/message/queued team/mode team/task todo/write tool-workflow/agent-end
    tool-workflow/agent-start tool-workflow/run-end tool-workflow/run-start
    web/deepseek-search-llm-request workspace/changes text-chunks reasoning-chunks tool-call-chunks";

pub const TOOLS: &str = "
    apply_patch ask_user_question bash change_host cordis_define cordis_inspect cordis_inspect_list
    cordis_inspect_query cordis_inspect_self cordis_run cordis_stop cordis_undefine create_goal
    create_worktree cua_run_code document_convert document_recalculate document_render edit
    enter_worktree exit_plan_mode exit_worktree get_goal glob grep im_history im_members im_read
    im_read_file im_read_image im_reply im_send im_send_file interrupt_agent job_kill job_list
    job_output list_agents list_host list_mcp_resource_templates list_mcp_resources list_session
    list_subagent_models list_workspace load_workspace_dependencies lsp plugin_manager plugin_market
    present pwsh read read_image read_mcp_resource run_code schedule_create schedule_delete
    schedule_edit schedule_list schedule_update schedule_view send_message session_event_read
    session_event_search session_event_trace session_search session_send_message session_trace skill
    spawn_teammate str_replace_editor subagent subagent_fork subagent_claude_code subagent_codex
    team_task_create team_task_get team_task_list team_task_update terminal_close terminal_list
    terminal_open terminal_read terminal_signal todo_write update_goal user_terminal_list
    user_terminal_read wait_agent web_fetch web_search workflow working_directory write";
