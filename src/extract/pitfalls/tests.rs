use super::*;

fn ran(line: &str, error: Option<&str>) -> Step {
    let ending = if error.is_some() { Ending::Failed } else { Ending::Worked };
    Step::Command(Command { line: line.to_owned(), ending, error: error.map(str::to_owned) })
}

fn fix(failing: &str, error: &str, working: &str) -> Option<CommandFix> {
    fixes(&[ran(failing, Some(error)), ran(working, None)]).pop()
}

#[rustfmt::skip]
#[test]
fn a_change_to_how_a_command_is_called_is_a_fix() {
    for (failing, error, working) in [
        ("wrap bun run test 2>&1", "error: unrecognized subcommand 'bun'", "bun run test | tail -5"),
        ("python manage.py check", "zsh: command not found: python", "python3 manage.py check"),
        ("pytest", "ModuleNotFoundError: No module named 'shop'", "uv run pytest"),
        ("gh pr list", "HTTP 401: Bad credentials", "env -u GITHUB_TOKEN gh pr list"),
        ("gh pr list", "HTTP 401: Bad credentials", "GITHUB_TOKEN= gh pr list"),
        ("python a.py", "python: command not found", "uv run python3 a.py"),
        ("cargo test", "error: could not find `Cargo.toml`", "cd engine && cargo test"),
        ("mypy .", "mypy: not found", "source .venv/bin/activate && mypy ."),
        ("gh pr diff 8 --stat", "unknown flag: --stat", "gh pr diff 8"),
        ("gh api pulls?page=2", "zsh: no matches found: pulls?page=2", "gh api 'pulls?page=2'"),
        ("docker-compose up", "docker-compose: command not found", "docker compose up"),
        ("node seed.ts", "SyntaxError: Cannot use import statement", "tsx seed.ts"),
        ("bun test", "ReferenceError: document is not defined", "bun run test"),
    ] {
        assert!(fix(failing, error, working).is_some(), "{failing} => {working}");
    }
}

#[rustfmt::skip]
#[test]
fn unlisted_command_changes_are_rejected() {
    for (failing, error, working) in [
        ("pulumi up", "error: confirmation is required", "pulumi up --non-interactive"),
        ("pulumi destroy", "error: no project found", "cd infra && pulumi destroy"),
        ("gem install a", "unknown gem a, did you mean b?", "gem install b"),
        ("jest", "jest: command not found", "npx cart-helper jest"),
        ("npm test", "FAIL: set APP_ENV", "APP_ENV=test npm test"),
        ("DRY_RUN=1 make ship", "usage: make", "make ship"),
        ("make ship", "error: DRY_RUN is set", "env -u DRY_RUN make ship"),
        ("tool apply --dry-run", "unknown flag: --dry-run", "tool apply"),
        ("cargo test --release", "error: could not compile", "cargo test"),
        ("gh pr diff 8 --stat", "unknown flag: --stat", "gh pr diff 8 --name-only"),
        ("cargo test", "could not find `Cargo.toml`", "cd fix-812 && cargo test"),
        ("npm run lint", "error: 3 problems", "npm run lint:fix"),
        ("eslint .", "3 problems", "eslint . --fix"),
        ("npm run lint", "error: 3 problems", "npm run format && npm run lint"),
        ("make fmt && make lint", "make: *** [fmt] Error 1", "make lint"),
        ("pytest", "FAILED test_a.py::test_b", "pytest test_c.py"),
        ("go test ./...", "--- FAIL: TestA", "go test -run TestB ./..."),
        ("go build ./...", "a.go:3:9: undefined: x", "go vet ./..."),
        ("npm ci", "npm error network ECONNRESET", "npm ci --prefer-offline"),
        ("git commit -m x", "lint failed", "git commit --no-verify -m x"),
        ("git commit -m x", "lint failed", "git commit -n -m x"),
        ("git commit -m x", "lint failed", "HUSKY=0 git commit -m x"),
        ("git push", "error: failed to push some refs", "git push -f"),
        ("apt install jq", "E: are you root?", "sudo apt install jq"),
        ("./deploy.sh", "bash: ./deploy.sh: Permission denied", "bash ./deploy.sh"),
        ("npm ci", "error: not in this registry", "npm ci --registry=https://r.example"),
        ("cat a/x.md", "cat: a/x.md: No such file or directory", "cat b/x.md"),
        ("npm test", "npm error Missing script", "cd /srv/shop && npm test"),
        ("mvn package", "Tests run: 12, Failures: 1", "mvn package -DskipTests"),
        ("terraform apply", "Error acquiring the state lock", "terraform apply -lock=false"),
        ("cargo test", "test snap ... FAILED", "INSTA_UPDATE=always cargo test"),
        ("pytest", "Coverage failure", "pytest --no-cov"),
        ("tool sync", "unknown command sync", "tool --help"),
    ] {
        assert!(fix(failing, error, working).is_none(), "{failing} => {working}");
    }
}

#[test]
fn an_edit_in_between_or_a_second_try_that_works_makes_it_none() {
    let (failed, changed) = (ran("npm test", Some("FAIL a")), ran("pnpm test", None));
    assert_eq!(fixes(&[failed.clone(), ran("ls", None), changed.clone()]).len(), 1);
    assert!(fixes(&[failed.clone(), Step::Edit("a.ts".to_owned()), changed.clone()]).is_empty());
    for edit in ["sed -i s/a/b/ a.ts", "echo a > a.ts", "git checkout a.ts", "cat a | tee b"] {
        assert!(fixes(&[failed.clone(), ran(edit, None), changed.clone()]).is_empty(), "{edit}");
    }
    assert!(fixes(&[failed, changed, ran("npm test", None)]).is_empty());
}

#[test]
fn the_same_change_has_one_key_whatever_the_arguments() {
    let key = |script: &str, error| {
        fix(&format!("python {script}"), error, &format!("python3 {script}")).unwrap().key()
    };
    assert_eq!(
        key("a.py", "zsh:1: command not found: python"),
        key("-m b", "zsh:9: command not found: python")
    );
    assert_ne!(
        key("a.py", "zsh:1: command not found: python"),
        key("a.py", "SyntaxError: bad f-string")
    );
}

#[rustfmt::skip]
#[test]
fn text_has_no_branch_path_or_number() {
    for (failing, error, working, expected) in [
        ("python src/a.py 12", "python: not found", "python3 src/a.py 12", ["python …", "python3 …"]),
        ("pytest -x", "pytest: not found", "uv run pytest -x", ["pytest -x", "uv run pytest -x"]),
        ("git log cart --stats", "unknown option --stats", "git log cart", ["git log … --stats", "git log …"]),
        ("gh api a?b=2", "no matches found", "gh api 'a?b=2'", ["gh api …", "gh api '…'"]),
        ("npm run build", "no package.json", "cd web && npm run build", ["npm run build", "cd web && npm run build"]),
    ] {
        let text = fix(failing, error, working).unwrap().text();
        assert_eq!(text, format!("`{}` keeps failing here; `{}` works.", expected[0], expected[1]));
        assert!(is_teachable(&text), "{text}");
    }
}

#[test]
fn stored_text_is_checked_again() {
    assert!(is_teachable("`python a.py` keeps failing here; `python3 a.py` works. It came back."));
    assert!(!is_teachable("`npm i` keeps failing here; `npm i shim` works."));
    assert!(!is_teachable("`gh pr diff 8 --stat` keeps failing here; `gh pr diff 8` works."));
}
