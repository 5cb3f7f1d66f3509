//! The row types and tools of Codex up to 0.182. `doctor` names any other.

pub const ROWS: &str = "
    session_meta session_state turn_context compacted dynamic_tools_updated
    inter_agent_communication inter_agent_communication_metadata realtime_item retained_context
    security_risk_score token_usage_record world_state reasoning";

/// The payloads of `event_msg` that the parser does not read.
pub const IGNORED_EVENTS: &str = "
    agent_reasoning agent_reasoning_raw_content collab_agent_interaction_end collab_agent_spawn_end
    collab_close_end collab_resume_end collab_waiting_end context_compacted
    dynamic_tool_call_request dynamic_tool_call_response entered_review_mode error exec_command_end
    exited_review_mode guardian_assessment image_generation_end mcp_tool_call_end patch_apply_end
    raw_response_completed session_renamed sub_agent_activity thread_goal_updated
    thread_name_updated thread_settings_applied token_count undo_completed view_image_tool_call
    web_search_end";

/// The same, of `response_item`.
pub const IGNORED_RESPONSE_ITEMS: &str = "
    additional_tools agent_message compaction compaction_summary configuration_update
    context_compaction ghost_snapshot image_generation_call message reasoning tool_search_call
    tool_search_output web_search_call";

/// The same, of the items in `item_completed`.
pub const IGNORED_ITEMS: &str = "
    CollabAgentToolCall CommandExecution ContextCompaction DynamicToolCall EnteredReviewMode
    ExitedReviewMode Extension FileChange FunctionCallOutput HookPrompt ImageGeneration ImageView
    McpToolCall Plan Reasoning SubAgentActivity WebSearch";

/// A tool with a namespace belongs to an extension or an MCP server, and is not listed.
pub const TOOLS: &str = "
    shell shell_command container.exec local_shell exec_command write_stdin apply_patch exec wait
    js_repl js_repl_reset read_file list_dir grep_files view_image update_plan request_user_input
    request_user_input_async send_user_message_async send_message_to_user_async request_permissions
    request_plugin_install list_available_plugins_to_install list_mcp_resources
    list_mcp_resource_templates read_mcp_resource tool_search search_tool_bm25 spawn_agent
    send_input send_message followup_task wait_agent resume_agent close_agent stop_agent
    interrupt_agent list_agents list_agent_models create_goal get_goal update_goal
    get_context_remaining new_context environment_info wait_for_environment curr_time sleep imagegen";
