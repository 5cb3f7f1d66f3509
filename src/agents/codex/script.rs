//! Finds the commands in a script of Codex's `exec` tool. Logs up to 0.147 have no other record of
//! them.
//!
//! Nothing is run. Literals are propagated through variables, destructuring and loops, which is how
//! models build their calls. An unknown value is `Value::Null`.

use std::collections::HashMap;

use serde_json::{Map, Value};
use tree_sitter::{Node, Parser};

use crate::text::Slice;

/// Limits for one script. The calls found before a limit is reached are kept.
const MAX_SOURCE_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 100;
/// In one variable. It bounds the recursion that copying a value takes.
const MAX_CONTAINERS: usize = 300;
/// Each node and each byte of a copied value costs one unit.
const MAX_WORK: usize = 8 << 20;

/// A call of `tools.NAME(arguments)`.
#[derive(Debug, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
}

/// Returns the calls in source order, once for each iteration of a loop over a literal array.
pub fn find_tool_calls(source: &str) -> Vec<ToolCall> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_javascript::LANGUAGE.into())
        .expect("the grammar matches the parser's version");
    let tree = parser.parse(source.slice(..MAX_SOURCE_BYTES), None);
    let mut evaluator = Evaluator { source, remaining_work: MAX_WORK, ..Evaluator::default() };
    // A script with a syntax error has not run.
    if let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) {
        evaluator.evaluate(Some(tree.root_node()));
    }
    evaluator.calls
}

#[derive(Default)]
struct Evaluator<'a> {
    source: &'a str,
    /// Each value with its size in bytes. Scopes are not modelled.
    variables: HashMap<&'a str, (Value, usize)>,
    calls: Vec<ToolCall>,
    depth: usize,
    remaining_work: usize,
}

impl<'a> Evaluator<'a> {
    fn evaluate(&mut self, node: Option<Node>) -> Value {
        let Some(node) = node.filter(|_| self.depth < MAX_DEPTH && self.spend(1)) else {
            return Value::Null;
        };
        self.depth += 1;
        let value = self.evaluate_node(node);
        self.depth -= 1;
        value
    }

    fn evaluate_node(&mut self, node: Node) -> Value {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "string" | "template_string" => self.evaluate_string(node).into(),
            "number" => self.get_text(node).parse::<i64>().map_or(Value::Null, Value::from),
            "identifier" | "shorthand_property_identifier" => self.read_variable(node),
            "array" => self.evaluate_children(node).into(),
            "object" => self.evaluate_object(node).into(),
            "member_expression" => {
                let property = field("property").map_or("", |node| self.get_text(node));
                self.evaluate(field("object"))[property].clone()
            }
            "binary_expression" => {
                match (self.evaluate(field("left")), self.evaluate(field("right"))) {
                    (Value::String(left), Value::String(right))
                        if field("operator").is_some_and(|operator| operator.kind() == "+") =>
                    {
                        (left + &right).into()
                    }
                    _ => Value::Null,
                }
            }
            "variable_declarator" => {
                let value = self.evaluate(field("value"));
                self.bind(field("name"), value);
                Value::Null
            }
            "for_in_statement" => {
                let items = self.evaluate(field("right"));
                self.iterate(items, field("left"), field("body"))
            }
            "call_expression" => self.evaluate_call(node),
            "parenthesized_expression" | "await_expression" => {
                self.evaluate_children(node).pop().unwrap_or_default()
            }
            _ => {
                self.evaluate_children(node);
                Value::Null
            }
        }
    }

    fn evaluate_children(&mut self, node: Node) -> Vec<Value> {
        list_children(node).into_iter().map(|child| self.evaluate(Some(child))).collect()
    }

    /// An unknown substitution stays as it was written.
    fn evaluate_string(&mut self, node: Node) -> String {
        let mut string = String::new();
        for part in list_children(node) {
            let text = self.get_text(part);
            self.spend(text.len());
            match part.kind() {
                "escape_sequence" => string.push_str(&unescape(text)),
                "template_substitution" => match self.evaluate(part.named_child(0)) {
                    Value::String(value) => string.push_str(&value),
                    Value::Number(value) => string.push_str(&value.to_string()),
                    _ => string.push_str(text),
                },
                _ => string.push_str(text),
            }
        }
        string
    }

    fn evaluate_object(&mut self, node: Node) -> Map<String, Value> {
        let mut object = Map::new();
        for member in list_children(node) {
            match (member.kind(), member.child_by_field_name("key")) {
                ("spread_element", _) => {
                    if let Value::Object(spread) = self.evaluate(member.named_child(0)) {
                        object.extend(spread);
                    }
                }
                (_, key) => {
                    let name = self.get_text(key.unwrap_or(member)).trim_matches(['"', '\'']);
                    let value = member.child_by_field_name("value").unwrap_or(member);
                    object.insert(name.to_owned(), self.evaluate(Some(value)));
                }
            }
        }
        object
    }

    fn evaluate_call(&mut self, node: Node) -> Value {
        let function = node.child_by_field_name("function");
        let arguments = node.child_by_field_name("arguments");
        let object = function.and_then(|function| function.child_by_field_name("object"));
        let method = function.and_then(|function| function.child_by_field_name("property"));
        let first_argument = arguments.and_then(|arguments| arguments.named_child(0));
        let get_text = |node: Option<Node>| node.map_or("", |node| self.get_text(node));
        match (get_text(object), get_text(method)) {
            ("tools", name) => {
                let arguments = self.evaluate(first_argument);
                self.calls.push(ToolCall { name: name.to_owned(), arguments });
                Value::Null
            }
            (_, "map" | "flatMap" | "forEach") => {
                let items = self.evaluate(object);
                let field = |name| first_argument?.child_by_field_name(name);
                let parameter = field("parameter").or_else(|| field("parameters")?.named_child(0));
                self.iterate(items, parameter, field("body"))
            }
            (_, "join") => {
                let items = self.evaluate(object);
                let separator = self.evaluate(first_argument);
                let strings: Option<Vec<&str>> =
                    items.as_array().and_then(|items| items.iter().map(Value::as_str).collect());
                let separator = separator.as_str().unwrap_or(",");
                strings
                    .filter(|strings| self.spend(strings.len().saturating_mul(separator.len())))
                    .map(|strings| strings.join(separator))
                    .into()
            }
            _ => {
                self.evaluate(function);
                self.evaluate(arguments);
                Value::Null
            }
        }
    }

    /// Evaluates `body` for each item, or once if the items are unknown.
    fn iterate(&mut self, items: Value, pattern: Option<Node>, body: Option<Node>) -> Value {
        let items = if let Value::Array(items) = items { items } else { vec![Value::Null] };
        let evaluate_body = |item| {
            self.bind(pattern, item);
            self.evaluate(body)
        };
        items.into_iter().map(evaluate_body).collect()
    }

    /// Only one level of destructuring is modelled.
    fn bind(&mut self, pattern: Option<Node>, value: Value) {
        let Some(pattern) = pattern else { return };
        match pattern.kind() {
            "array_pattern" => {
                for (index, element) in list_children(pattern).into_iter().enumerate() {
                    self.set_variable(element, value[index].clone());
                }
            }
            "object_pattern" => {
                for member in list_children(pattern) {
                    let key = member.child_by_field_name("key").unwrap_or(member);
                    let name = member.child_by_field_name("value").unwrap_or(member);
                    self.set_variable(name, value[self.get_text(key)].clone());
                }
            }
            _ => self.set_variable(pattern, value),
        }
    }

    fn set_variable(&mut self, name: Node, value: Value) {
        let json = value.to_string();
        let container_count = json.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count();
        let is_kept = self.spend(json.len()) && container_count < MAX_CONTAINERS;
        let entry = if is_kept { (value, json.len()) } else { (Value::Null, 0) };
        self.variables.insert(self.get_text(name), entry);
    }

    fn read_variable(&mut self, name: Node) -> Value {
        let name = self.get_text(name);
        match self.variables.get(name).map(|(_, size)| *size) {
            Some(size) if self.spend(size) => self.variables[name].0.clone(),
            _ => Value::Null,
        }
    }

    /// Returns `false` once the script's budget is used up.
    fn spend(&mut self, work: usize) -> bool {
        self.remaining_work = self.remaining_work.saturating_sub(work);
        self.remaining_work > 0
    }

    fn get_text(&self, node: Node) -> &'a str {
        self.source.slice(node.byte_range())
    }
}

fn list_children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// JSON has the common escapes of JavaScript. Any other stands for its own character.
fn unescape(escape: &str) -> String {
    let decoded = serde_json::from_str(&format!("\"{escape}\""));
    decoded.unwrap_or_else(|_| escape.slice(1..).trim_start_matches('\n').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_commands(source: &str) -> Vec<String> {
        let calls = find_tool_calls(source);
        calls.iter().filter_map(|call| call.arguments["cmd"].as_str().map(str::to_owned)).collect()
    }

    #[rustfmt::skip]
    #[test]
    fn commands_are_found_through_variables_and_loops() {
        for (source, expected) in [
            (r#"text(await tools.exec_command({"cmd": "echo \"a\"\n"}));"#, &["echo \"a\"\n"][..]),
            ("const cmd = `make ${'a' + 'b'} ${x.y}`; tools.exec_command({cmd});", &["make ab ${x.y}"]),
            ("await Promise.all(['a', 'b'].map(cmd => tools.exec_command({cmd})));", &["a", "b"]),
            ("for (const [name, cmd] of [['x', 'a'], ['y', 'b']]) await tools.exec_command({cmd});", &["a", "b"]),
            ("const jobs = [{line: 'a'}]; jobs.forEach(async ({line}) => { tools.exec_command({cmd: line}) });", &["a"]),
            ("const job = {cmd: ['a', 'b'].join(' && ')}; tools.exec_command({...job, tty: true});", &["a && b"]),
            ("// tools.exec_command({cmd: 'a'})\ntext(\"tools.exec_command({cmd: 'b'})\");", &[]),
            ("tools.exec_command({cmd: 'a'}); const = ;", &[]),
        ] {
            assert_eq!(list_commands(source), expected, "{source}");
        }
    }

    #[test]
    fn exponential_and_deep_scripts_are_bounded() {
        let doubling = "const s = s + s;".repeat(200);
        let source = format!("tools.exec_command({{cmd: 'a'}}); const s = 'x'; {doubling}");
        assert_eq!(list_commands(&source), ["a"]);
        assert!(
            list_commands(&format!("{}1{}", "[".repeat(50_000), "]".repeat(50_000))).is_empty()
        );
        assert!(list_commands(&"const s = [1, s];".repeat(50_000)).is_empty());
    }
}
