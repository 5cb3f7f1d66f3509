//! How strongly a name, such as `DB_PASSWORD` or `cacheKey`, says that its value is a secret.

use super::value::{self, is_any};

#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    Password,
    /// `client_secret`, `API_KEY`, `BOT_TOKEN`: people also make these up from words.
    Secret,
    /// `token`, `apiKey`, `CACHE_KEY`
    Credential,
    /// `key`, `auth`, `signature`, `token_b`
    Doubtful,
}

pub fn classify(name: &[u8]) -> Option<Name> {
    #[rustfmt::skip]
    const QUALIFIERS: &[&str] = &[
        "prod", "production", "dev", "staging", "test", "live", "old", "new", "value", "val", "str",
        "string", "text", "plain", "raw", "b", "base", "hex", "v", "confirm", "confirmation",
        "data", "default", "backup", "primary",
    ];
    #[rustfmt::skip]
    const ABOUT_A_SECRET: &[&str] = &[
        "id", "ids", "name", "names", "file", "path", "dir", "url", "uri", "endpoint", "type",
        "hash", "hashed", "digest", "fingerprint", "ref", "arn", "prefix", "header", "field",
        "label", "algorithm", "alg", "version", "sha", "checksum", "address", "pattern", "regex",
        "format", "alias", "uuid", "commit", "class", "host",
    ];
    #[rustfmt::skip]
    const NOT_SECRET_KINDS: &[&str] = &[
        "public", "pub", "publishable", "site", "cache", "idempotency", "partition", "sort",
        "foreign", "row", "object", "routing", "recv", "page", "next", "continuation", "host",
        "gpg", "hashed", "existing", "dedup", "translation",
    ];
    #[rustfmt::skip]
    const SECRET_KEY_KINDS: &[&str] = &[
        "api", "secret", "access", "private", "app", "auth", "master", "signing", "encryption",
        "encrypt", "license", "account", "client", "subscription", "admin", "service", "role",
        "hmac", "aes", "shared", "consumer", "mch",
    ];
    let ends = |word: &[u8], endings: &[&str]| {
        endings.iter().any(|it| {
            word.len() >= it.len()
                && word[word.len() - it.len()..].eq_ignore_ascii_case(it.as_bytes())
        })
    };
    let mut words = value::words(name)
        .rev()
        .skip_while(|word| word[0].is_ascii_digit() || is_any(word, QUALIFIERS));
    let (last, previous) = (words.next()?, words.next().unwrap_or_default());
    let is_handle = is_any(previous, &["secret"]) && is_any(last, &["id"])
        || ends(last, &["sessionid", "sessid"])
        || name == b"appid";
    let is_password = ends(
        last,
        &[
            "password",
            "passwd",
            "passphrase",
            "passcode",
            "requirepass",
            "storepass",
            "keypass",
            "sshpass",
        ],
    );
    if is_any(previous, NOT_SECRET_KINDS) && (!is_password || is_any(previous, &["hashed"]))
        || is_any(last, ABOUT_A_SECRET) && !is_handle
        || name == b"PWD"
    {
        None
    } else if is_password
        || is_any(
            last,
            &["pass", "pwd", "pw", "psw", "pswd", "dbpass", "dbpwd", "masterauth", "psk"],
        )
    {
        Some(Name::Password)
    } else if ends(
        last,
        &["secret", "token", "apikey", "secretkey", "accesskey", "privatekey", "appkey", "authkey"],
    ) || is_any(last, &["key"]) && is_any(previous, SECRET_KEY_KINDS)
        || is_any(last, &["key"]) && name.ends_with(b"_KEY") && name.len() > 4
        || is_any(last, &["credential", "credentials", "pat", "sk", "pepper"])
    {
        let is_setting = !name.iter().any(u8::is_ascii_lowercase)
            && (!is_any(last, &["key"]) || is_any(previous, SECRET_KEY_KINDS));
        Some(if is_setting || ends(last, &["secret"]) || is_any(previous, &["secret"]) {
            Name::Secret
        } else {
            Name::Credential
        })
    } else {
        let hints = [
            "key",
            "keys",
            "auth",
            "sig",
            "signature",
            "salt",
            "session",
            "jwt",
            "secrets",
            "tokens",
            "appcode",
        ];
        let follows_hint = ends(previous, &["password", "secret", "token", "key"]);
        (is_handle || ends(last, &hints) || follows_hint).then_some(Name::Doubtful)
    }
}
