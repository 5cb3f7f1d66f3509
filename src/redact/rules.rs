//! Secrets known by what stands around them. Each rule has its examples, and the tests run them
//! all.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{HOME_PATH, Reading, assignment, home, key_block, labels, nearby, prose, value};

pub struct Rule {
    pub kind: &'static str,
    /// The rule runs only where one of these stands, in any letter case.
    pub triggers: &'static [&'static str],
    matcher: Matcher,
    /// Texts with the secret between `«` and `»`; see `tests::expand` for `{a:20}`.
    #[cfg_attr(not(test), expect(dead_code))]
    pub finds: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code))]
    pub leaves: &'static [&'static str],
}

enum Matcher {
    Code(fn(&[u8], Range<usize>) -> Reading),
    /// An ASCII pattern that starts at the trigger, or `back` bytes before it. Its last group that
    /// matches is the secret if `accepts` agrees. It is compiled on first use, so start-up pays for
    /// no rule that is not needed.
    Pattern {
        source: &'static str,
        back: usize,
        accepts: fn(&[u8]) -> bool,
        compiled: OnceLock<Regex>,
    },
}

const fn pattern(source: &'static str, accepts: fn(&[u8]) -> bool) -> Matcher {
    Matcher::Pattern { source, back: 0, accepts, compiled: OnceLock::new() }
}

const fn pattern_around(back: usize, source: &'static str) -> Matcher {
    Matcher::Pattern { source, back, accepts: is_generated, compiled: OnceLock::new() }
}

/// How far a pattern looks for a secret. One that starts within this is followed to its end.
const REACH: usize = 1024;

impl Rule {
    pub(super) fn read(&self, text: &[u8], trigger: Range<usize>) -> Reading {
        let (source, back, accepts, compiled) = match &self.matcher {
            Matcher::Code(read) => return read(text, trigger),
            Matcher::Pattern { source, back, accepts, compiled } => {
                (source, *back, accepts, compiled)
            }
        };
        let regex = compiled.get_or_init(|| {
            let anchored = if back == 0 { format!("^(?:{source})") } else { (*source).to_owned() };
            RegexBuilder::new(&anchored)
                .unicode(false)
                .build()
                .expect("the tests compile every rule")
        });
        let start = trigger.start.saturating_sub(back);
        let window =
            &text[start..text.len().min(trigger.end + if back == 0 { REACH } else { 128 })];
        let Some(found) = regex
            .is_match(window)
            .then(|| regex.captures(window)?.iter().flatten().last())
            .flatten()
        else {
            return Reading::default();
        };
        let mut span = start + found.start()..start + found.end();
        if found.end() == window.len() {
            span.end = value::run_end(text, span.end, |byte| {
                byte.is_ascii_graphic() && !b"\"'\\".contains(&byte)
            });
        }
        Reading { until: span.end, secret: accepts(&text[span.clone()]).then_some(span) }
    }
}

fn is_password(value: &[u8]) -> bool {
    value.len() >= 3 && value::is_literal(value)
}

fn is_generated(value: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.iter().all(u8::is_ascii_alphabetic) && word.len() < 20;
    value::is_literal(value) && (value::looks_random(value) || !value::words(value).all(is_word))
}

/// Whether any cookie holds more than a setting such as `theme=dark`.
fn holds_session(cookies: &[u8]) -> bool {
    cookies.split(|&byte| byte == b';').any(|cookie| {
        match cookie.iter().position(|&byte| byte == b'=') {
            Some(equals) => {
                let (name, value) =
                    (cookie[..equals].trim_ascii(), cookie[equals + 1..].trim_ascii());
                let is_attribute = value::is_any(name, &["expires", "domain", "path", "max-age"]);
                !is_attribute && value.len() >= 8 && is_generated(value)
            }
            None => false,
        }
    })
}

/// A quoted or bare word on a command line.
macro_rules! argument {
    () => {
        r#"(?:'([^'\n]+)'|\\?"([^"\n\\]+)\\?"|([!-~&&[^'"`\\-]][!-~&&[^'"`\\]]*))"#
    };
}

/// The rest of one command, also over escaped line ends.
macro_rules! same_command {
    () => {
        r"(?:[^\n|;&]|\\\r?\n)*?"
    };
}

#[rustfmt::skip]
pub static RULES: [Rule; super::RULE_COUNT] = [
    Rule {
        kind: "private key",
        triggers: &["private key-----", "private key block-----", "private key ----", "private-lines:"],
        matcher: Matcher::Code(key_block::read),
        finds: &[
            "«-----BEGIN RSA PRIVATE KEY-----\n{a:64}\n{a:30}==\n-----END RSA PRIVATE KEY-----»\ndone",
            "\"pem\": \"«-----BEGIN PRIVATE KEY-----\\n{a:64}\\n{a:20}\\n-----END PRIVATE KEY-----»\\n\"",
            "«-----BEGIN OPENSSH PRIVATE KEY-----\n{a:70}\n{a:23}»\n\nwhy does ssh reject it?",
            "1: «-----BEGIN EC PRIVATE KEY-----\n2: {a:64}\n3: {a:64}»\n(cut)",
            "«-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{u:32}\n\n{a:64}»",
            "the tail:\n«{a:64}\n{a:64}\n{a:10}=\n-----END PRIVATE KEY-----»",
            "«Private-Lines: 1\n{a:44}»\n",
        ],
        leaves: &[
            "the file starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----",
            "-----BEGIN PUBLIC KEY-----\n{a:64}\n-----END PUBLIC KEY-----",
        ],
    },
    Rule {
        kind: "private key",
        triggers: &["LS0tLS1CRUdJTi"],
        matcher: pattern(r"(LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklWQVRF|FQyBQUklW|PUEVOU1NI|FTkNSWVBU)[A-Za-z0-9+/=]+)", is_password),
        finds: &["tls.pem: «LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0t{a:2000}»"],
        leaves: &["ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t{a:60}"],
    },
    Rule {
        kind: "private key",
        triggers: &["BADANBgkqhkiG9w0BAQEFAAS", "IBAAKCA", "b3BlbnNzaC1rZXktdjE"],
        matcher: Matcher::Code(key_block::read_headless),
        finds: &["app key «MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcw{a:90}» here", "«MIIEpAIBAAKCAQEA{a:48}\n{a:64}»"],
        leaves: &["MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEA{a:90}"],
    },
    Rule {
        kind: "assigned secret",
        triggers: &["pass", "pwd", "_pw", "psw", "secret", "token", "key", "credential", "auth", "sig", "salt", "pepper", "session", "sessid", "jwt", "appid=", "appcode", "_sk", "sk：", "sk:", "sk=", "sk =", "_pat", "psk"],
        matcher: Matcher::Code(assignment::read),
        finds: &[
            "export DB_PASSWORD=«tulip»",
            "AWS_SECRET_ACCESS_KEY=«{a:20}/{a:19}» next",
            "db:\n  password: «sunflower»\n  port: 5432",
            "{\"client_secret\": \"«{a:32}»\", \"a\": 1}",
            "{\\\"password\\\":\\\"«Tr0ub4dor&3»\\\"}",
            "<password>«s3cr3t!»</password>",
            "<add key=\"SmtpPassword\" value=\"«{a:12}»\" />",
            "- name: API_TOKEN\n  value: «{a:24}»",
            "const apiKey: string = '«{h:32}»';",
            "let passphrase = \"«correct horse battery staple»\";",
            "define('DB_PASSWORD', '«{a:10}»');",
            "conn.setPassword(\"«Winter2026!»\")",
            "os.getenv(\"JWT_SECRET\", \"«{a:24}»\")",
            "Server=db;User Id=sa;Password=«P@ss w0rd»;Encrypt=true",
            "https://api.example.com/v1?access_token=«{a:30}»&page=2",
            "https://a.blob.core.windows.net/c?sv=2024&sig=«{a:40}%3D»",
            "mysqldump --password=«hunter22» shop",
            "deploy --api-key «{a:24}» --force",
            "X-Api-Key: «{a:32}»",
            "requirepass «{a:12}»",
            "\x1b[1mTOKEN\x1b[0m=\x1b[32m«{a:20}»\x1b[0m",
            "A=1\\nSECRET_KEY=«{a:20}»\\nB=2",
            "password: ${DB_PASSWORD:-«{a:12}»}",
            "token: |\n  «{a:40}»\n",
            "user: ops\npass: «tulip»", "redis pass: «tulip»", "- pass: «tulip»", "USER: ops PASS: «tulip9» for staging",
            "user ops pass `«tulip9!»`", "the first pass: «{a:12}9»", "pass = \"«tulip»\"", "--pass «tulip»",
        ],
        leaves: &[
            "password = request.form['password']", "password: string;", "let token = lexer.next_token();",
            "API_KEY=${API_KEY}", "API_KEY=your-api-key-here", "token: ${{ secrets.GITHUB_TOKEN }}",
            "max_tokens: 4096", "password_file: /run/secrets/db", "connect(user=user, password=password)",
            "\"password\": \"Enter your password\"", "PWD=/srv/app", "cache_key = \"user:42:profile\"",
            "primary_key=True", "tests passed: 42", "public_key = \"{a:44}\"", "idempotency_key: {h:8}-{h:4}-{h:4}-{h:4}-{h:12}",
            "self.password = hashed", "secretName: tls-prod-2", "author: Sam", "--password-stdin", "token_type: Bearer",
            "session: session-{h:8}-{h:4}-{h:4}-{h:4}-{h:12}", "password_hash = \"$2b$12${a:53}\"", "key: carts.storage",
            "--- PASS: TestV2_RetryAfterTimeout (0.31s)", "PASS: Cross-region copy works", "Unit tests pass: `just test:unit`",
            "Pass `size={pageSize}` to the table", "we pass `client.Name()` there", "pass Float32Array instead", "pass `v1.2`",
            "peerPrivateKey: Uint8Array,", "masterKey: vault.oldRootFileKey,", "privateKey = secp256k1.newKey();",
            "let secret_key = vec![0u8; 32];", "credentials: `tests/e2e/.env`",
        ],
    },
    Rule {
        kind: "password",
        triggers: &["password", "passphrase", "passcode", "passwd", "pwd ", "pw ", "pass is ", "pin is ", "pin code", "token", "secret", " key", "creds", "credentials", "login is ", "log in ", "login with", "sign in "],
        matcher: Matcher::Code(prose::read_english),
        finds: &[
            "the password is «swordfish».", "The root password for staging is «Tr0ub4dor&3», keep it safe",
            "I changed the password to \"«blue moon 77»\"", "log in as admin with password «Winter2026!»",
            "my api key is «{a:32}»", "creds are admin / «{a:10}9»", "use «hunter2!» as the password", "the PIN is «482913»",
        ],
        leaves: &[
            "the password is wrong", "The password is hashed with bcrypt.", "the password is stored in 1Password",
            "the token is expired", "reset the password to something stronger", "the password is in DB_PASSWORD",
            "the primary key is user_id", "password reset emails use base64", "the password is argon2id hashed",
            "the cache key is {h:40}", "the password is $DB_PASS", "log in with Web3Auth", "**add credentials to GitHub**",
            "the key function is `getOldRootFileKey`",
        ],
    },
    Rule {
        kind: "password",
        triggers: &["密码", "密碼", "口令", "密钥", "秘钥", "私钥", "令牌", "凭证", "凭据", "授权码", "token", "key", "secret", "password"],
        matcher: Matcher::Code(prose::read_chinese),
        finds: &[
            "测试环境 Redis 的密码是 «FAKE-redis-9f8e7d»，配置在这里", "密码：«123456»", "把密码改成«Abc@2026»了",
            "账号密码是 «admin/Passw0rd»", "密钥为“«{a:24}»”", "token是«{a:24}»别外传",
        ],
        leaves: &["密码至少 8 位", "密码用 bcrypt 加密", "密码是 AES-256 加密的", "密码在 .env 里", "密钥是 API_KEY 环境变量", "key 是 user_id"],
    },
    Rule {
        kind: "password",
        triggers: labels::PASSWORDS,
        matcher: Matcher::Code(nearby::read),
        finds: &[
            "**User:** ops **Password:** «tulip9»", "**密码**：«Kx8!mw{a:5}»", "| Password | «hunter22» |", "Password:\n«hunter22»\n", "### Password\n```\n«Winter2026»\n```",
            "the password (only for staging) is «Kx8m{a:4}Q2»", "the password of the role that runs our weekly export to the warehouse is «Kx8m{a:4}Q2».",
            "user / password: ops / «hunter22»", "«Kx8m{a:4}Q2» 是管理端的密码", "«Kx8m{a:4}Q2» ist das Passwort", "пароль: «tulip»", "Пароль от базы — «Kx8m{a:4}Q2»",
            "das Datenbankpasswort lautet «Sommer2026».", "la contraseña es «verano2026»", "le mot de passe est «soleil77»", "SMTP_SENHA=«girassol»", "비밀번호는 «hunter22» 입니다",
            "la clave del router es «pinoAlto2026»", "the password follows\n\n«Kx8m{a:4}Q2»", "name,password\nann,«Kx8m{a:4}Q2»", "暗証番号は«640218»です",
            "パスワードは«hunter22»です", "पासवर्ड «Kx8m{a:4}Q2» है", "كلمة المرور هي «hunter22»", "পাসও\u{9DF}ার্ড: «hunter22»", "پاس ورڈ: «hunter22»", "kata sandi adalah «hunter22»",
        ],
        leaves: &[
            "| password | string | required |", "| password | varchar(255) |", "password:\n  type: string", "tags:\n- password\n- s3-bucket1\n", "Passwort: Pflichtfeld", "пароль: string", "la contraseña es obligatoria",
            "the password form calls useAuth2FactorHook on submit", "password reset broke in {h:12}", "the password page fails. Build Kx8mQ2zz1 is red", "sandisk: model2000",
        ],
    },
    Rule {
        kind: "API key",
        triggers: labels::KEYS,
        matcher: Matcher::Code(nearby::read),
        finds: &["金鑰是 «Kx8m{a:8}Q2»", "ключ API: «a1b2{h:16}»", "APIキーは«Kx8m{a:20}Q2»です"],
        leaves: &["ключ: user_id", "キーは sha256 です"],
    },
    Rule {
        kind: "password",
        triggers: labels::ACCOUNTS,
        matcher: Matcher::Code(nearby::read),
        finds: &["the demo account is ann:«Kx8m{a:4}Q2»", "staging creds: ops «Kx8m{a:4}Q2»", "测试账号 ops/«Kx8m{a:4}Q2»", "login ops@example.org / «Winter2026!»"],
        leaves: &["the account is acct_1{a:15}", "login: see src/Login2FA.tsx", "user: alice Admin2Role", "account id: prod {d:12}"],
    },
    Rule {
        kind: "password",
        triggers: &["\n|"],
        matcher: Matcher::Code(nearby::read_table_row),
        finds: &["| User | Password |\n|---|---|\n| ann | `«hunter22»` |\n| bo | «tulip9» |", "| 账号 | 密码 |\n|-|-|\n| ops | «abc123» |"],
        leaves: &["| Method | Password |\n|---|---|\n| oauth2 | not needed |\n| basic1 | bcrypt12 |"],
    },
    Rule {
        kind: "authorization header",
        triggers: &["authorization"],
        matcher: pattern(r#"(?i)authorization[\\"'\]]*(?:\s*(?:=>|[:=,])\s*| +)[\\"'`]*(?:(?:bearer|basic|token|bot|api-?key|key|oauth|negotiate|ntlm|ssws|splunk|client-id|appcode)\s+)?([\w.~+/=:|-]{8,})"#, is_generated),
        finds: &["Authorization: Basic «{a:22}==»", "{\"Authorization\": \"token «{h:40}»\"}", "authorization=«{a:24}»"],
        leaves: &["Authorization: Bearer $TOKEN", "Authorization: Bearer YOUR_ACCESS_TOKEN", "authorization: required"],
    },
    Rule {
        kind: "bearer token",
        triggers: &["bearer ", "bearer%20"],
        matcher: pattern(r"(?i)bearer(?: +|%20)([\w.~+/=|-]{11,}[\w=])", is_generated),
        finds: &["send Bearer «{a:30}» with it"],
        leaves: &["bearer authentication is used", "Bearer <token>"],
    },
    Rule {
        kind: "cookie",
        triggers: &["cookie"],
        matcher: pattern(r#"(?i)cookie[\\"'\]]*(?: *[:=,] *| +)[\\"']*([\w.-]+=[ -~&&[^"'\\]]*[!-~&&[^"'\\]])"#, holds_session),
        finds: &["Cookie: «theme=dark; sid={a:26}»", "curl --cookie '«connect.sid=s%3A{a:32}»'", "Set-Cookie: «a={h:32}; Path=/»"],
        leaves: &["Cookie: theme=dark; lang=en-US", "Set-Cookie: sid=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"],
    },
    Rule {
        kind: "password in a URL",
        triggers: &["://", ":\\/\\/"],
        matcher: Matcher::Code(super::url::read),
        finds: &[
            "postgres://shop:«FAKEpass-hunter2»@db:5432/shop", "redis://:«p@ss#w0rd»@cache:6379", "amqp://guest:«tulip»@mq",
            "https://«{h:32}»@o1.ingest.sentry.io/42", "mongodb://app:«a/{a:10}»@db/x",
            "postgres://app:«p@ss/w0rd»@db.example.com/db", "mysql://app:«p@s.s/w0rd»@db/x", "https://ci:«tulip»@npm.example.com/@a/b@1.0",
        ],
        leaves: &[
            "postgres://user:password@localhost/db", "https://example.com:8080/a@b", "ssh://git@github.com:22/a/b",
            "mysql://root:${DB_PASS}@db", "https://registry.example.com/@scope/pkg",
        ],
    },
    Rule {
        kind: "connection string",
        triggers: &["@tcp(", "@unix("],
        matcher: Matcher::Pattern { source: r#"\w:([!-~&&[^:"']]+)@(?:tcp|unix)\("#, back: 96, accepts: is_password, compiled: OnceLock::new() },
        finds: &["sql.Open(\"mysql\", \"app:«S3cr3t!»@tcp(db:3306)/shop\")"],
        leaves: &["\"%s:%s@tcp(%s)/%s\""],
    },
    Rule {
        kind: "connection string",
        triggers: &["jdbc:oracle:", "sqlplus "],
        matcher: pattern(r#"(?i)(?:jdbc:oracle:\w+:|sqlplus +(?:-\w+ +)*)\w+/"?([!-~&&[^@"]]+)"#, is_password),
        finds: &["jdbc:oracle:thin:scott/«tiger99»@//db:1521/x", "sqlplus hr/«{a:10}»@orcl"],
        leaves: &["jdbc:oracle:thin:@db:1521/x"],
    },
    Rule {
        kind: "webhook address",
        triggers: &["hooks.slack.com/", "/api/webhooks/", "/bot/v2/hook/", "/webhookb2/", "hooks.zapier.com/", "sctapi.ftqq.com/", "/with/key/"],
        matcher: pattern(r"(?:hooks\.slack\.com/\w+/|/api/webhooks/\d+/|/bot/v2/hook/|/webhookb2/|hooks\.zapier\.com/hooks/catch/|sctapi\.ftqq\.com/|/with/key/)([\w@/-]{12,})", is_generated),
        finds: &[
            "https://hooks.slack.com/services/«T{u:9}/B{u:9}/{a:24}»", "https://discord.com/api/webhooks/{d:18}/«{a:68}»",
            "https://open.feishu.cn/open-apis/bot/v2/hook/«{h:8}-{h:4}-{h:4}-{h:4}-{h:12}»",
        ],
        leaves: &["https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX", "/api/webhooks/stripe"],
    },
    Rule {
        kind: "webhook address",
        triggers: &["/webhook/send?key=", "?code=", "&code="],
        matcher: pattern(r"[\w/?&]+=([\w%=/-]{24,})", is_generated),
        finds: &["https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=«{h:8}-{h:4}-{h:4}-{h:4}-{h:12}»", "/api/run?code=«{a:54}==»"],
        leaves: &["/search?code=404"],
    },
    Rule {
        kind: "Telegram bot token",
        triggers: &[":AA"],
        matcher: pattern_around(12, r"(\d{8,12}:AA[\w-]{30,})"),
        finds: &["https://api.telegram.org/bot«{d:10}:AA{a:33}»/getMe"],
        leaves: &["00:1B:44:AA:3A:B7"],
    },
    Rule {
        kind: "Discord bot token",
        triggers: &[".G"],
        matcher: Matcher::Code(discord_token),
        finds: &["client.login('«MT{a:24}.G{a:5}.{a:38}»')"],
        leaves: &["MyVeryLongFactoryBeanClassName.Getter.someOtherVeryLongMemberNameHere"],
    },
    Rule {
        kind: "Azure client secret",
        triggers: &["7Q~", "8Q~"],
        matcher: pattern_around(3, r"^([\w~.-]{3}[78]Q~[\w~.-]{28,})"),
        finds: &["value «{a:3}8Q~{a:34}» expires soon"],
        leaves: &["8Q~short"],
    },
    Rule {
        kind: "Azure key",
        triggers: &["JQQJ99"],
        matcher: pattern_around(52, r"^([A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{18,})"),
        finds: &["use «{a:52}JQQJ99{a:26}» there"],
        leaves: &["JQQJ99"],
    },
    Rule {
        kind: "Terraform Cloud token",
        triggers: &[".atlasv1."],
        matcher: pattern_around(14, r"^(\w{14}\.atlasv1\.[\w=-]{40,})"),
        finds: &["«{a:14}.atlasv1.{a:67}»"],
        leaves: &["xxxxxx.atlasv1.zzzzzzzzzzzzz"],
    },
    Rule {
        kind: "Zhipu key",
        triggers: &["0.", "1.", "2.", "3.", "4.", "5.", "6.", "7.", "8.", "9.", "a.", "b.", "c.", "d.", "e.", "f."],
        matcher: Matcher::Code(zhipu_key),
        finds: &["glm-4 rejects «{h:32}.{a:15}Q» now"],
        leaves: &["{h:32}.png", "main.{h:32}.javascriptbundle"],
    },
    Rule {
        kind: "Mailchimp key",
        triggers: &["-us1", "-us2", "-us3", "-us4", "-us5", "-us6", "-us7", "-us8", "-us9"],
        matcher: pattern_around(32, r"^([0-9a-f]{32}-us\d{1,2})\b"),
        finds: &["«{h:32}-us14»"],
        leaves: &["cluster-us1"],
    },
    Rule {
        kind: "password flag",
        triggers: &["mysql", "mariadb", "7z ", "rar "],
        matcher: pattern(concat!(r"\w+\b", same_command!(), r"\s-p", argument!()), is_password),
        finds: &["mysql -u root -p«S3cr3t!» shop", "mysqldump -h db -p'«a b c»' shop", "7z a -p«{a:12}» out.7z"],
        leaves: &["mysql -u root -p shop", "mysql -P3306", "docker run mysql -p 3306:3306", "mysql -p$MYSQL_PWD"],
    },
    Rule {
        kind: "password flag",
        triggers: &["sshpass ", " login ", "mongo", "rabbitmqadmin ", "cqlsh ", "cypher-shell ", "smbclient "],
        matcher: pattern(concat!(r" ?\w[\w-]*\b", same_command!(), r"\s-p *", argument!()), |value| is_password(value) && !is_ports(value)),
        finds: &["sshpass -p «tulip9» ssh host", "docker login -u ci -p «{a:16}» registry.example.com", "mongosh -u app -p '«{a:10}»'"],
        leaves: &["docker run --name mongo -p 27017:27017 mongo", "docker login -u ci --password-stdin", "sshpass -e ssh -p 2222 host"],
    },
    Rule {
        kind: "API key",
        triggers: &[" login "],
        matcher: pattern(r" login +(?:--?[a-z-]+ +)*([\w-]{24,})", value::looks_random),
        finds: &["wandb login «{h:40}»"],
        leaves: &["the login page_with_a_long_template_name"],
    },
    Rule {
        kind: "password flag",
        triggers: &["sqlcmd ", "bcp ", "zip ", "mosquitto_", "ipmitool "],
        matcher: pattern(concat!(r"\w+\b", same_command!(), r"\s-P *", argument!()), is_password),
        finds: &["sqlcmd -S db -U sa -P '«Str0ng!Pass»'", "unzip -P «{a:10}» a.zip"],
        leaves: &["sqlcmd -S db -P $SA_PASSWORD", "unzip -p a.zip notes.txt"],
    },
    Rule {
        kind: "password flag",
        triggers: &["redis-cli ", "valkey-cli ", "ldapsearch ", "ldapadd ", "ldapmodify ", "ldapwhoami "],
        matcher: pattern(concat!(r"(?:\w+-cli\b", same_command!(), r"\s(?:-a|AUTH|auth)|ldap\w+", same_command!(), r"\s-w) +", argument!()), is_password),
        finds: &["redis-cli -h cache -a «{a:12}» ping", "ldapsearch -x -D cn=admin -w «tulip9»"],
        leaves: &["redis-cli -p 6379 ping", "ldapsearch -x -W"],
    },
    Rule {
        kind: "assigned secret",
        triggers: &["secret set ", "secrets set ", "secret put ", "put-secret-value "],
        matcher: pattern(concat!(r"\w+", same_command!(), r"\s(?:-b|--body|--value|--secret-string)[ =]+", argument!()), is_password),
        finds: &["gh secret set DEPLOY --body «tulip9x» -R a/b", "az keyvault secret set -n db --value '«{a:12}»'"],
        leaves: &["gh secret set DEPLOY --body \"$KEY\"", "gh secret set DEPLOY < key.txt"],
    },
    Rule {
        kind: "password flag",
        triggers: &["curl ", "smbclient ", "lftp ", "http -a", "https -a"],
        matcher: pattern(concat!(r"\w+\b", same_command!(), r#"\s(?:-u|-U|-a|--user|--proxy-user)[ =]*\\?["']?[\w.@$\\{}-]*[:%,]([!-~&&[^'"`\\]]+)"#), is_password),
        finds: &["curl -s -u admin:«Adm1n!23» https://ci.example.com", "curl https://x.example \\\n  --user 'me:«{a:16}»'"],
        leaves: &["curl -u user:password https://example.com", "curl -u \"$USER:$TOKEN\" https://example.com"],
    },
    Rule {
        kind: "password flag",
        triggers: &["htpasswd ", "rabbitmqctl ", "mysqladmin ", "net user ", " pass:", "ConvertTo-SecureString "],
        matcher: pattern(concat!(r"(?:htpasswd +-\w*n\w* +\S+ +|htpasswd +(?:-\w+ +)+\S+ +\S+ +|rabbitmqctl +(?:add_user|change_password) +\S+ +|mysqladmin [^\n]*? password +|net user +\S+ +| pass:|ConvertTo-SecureString +(?:-String +)?)", argument!()), is_password),
        finds: &["htpasswd -bc .htpasswd ops «tulip9»", "openssl pkcs12 -passout pass:«{a:10}» -export", "ConvertTo-SecureString '«Pa55!x»' -AsPlainText"],
        leaves: &["htpasswd -c .htpasswd ops", "openssl rsa -passin pass:$KEY_PASS"],
    },
    Rule {
        kind: "password flag",
        triggers: &["| sudo -S", "|sudo -S", "| chpasswd", "| sudo chpasswd", "--password-stdin", "| passwd --stdin"],
        matcher: Matcher::Pattern { source: concat!(r"(?:echo|printf) +(?:-n +)?", argument!(), r" *\|"), back: 160, accepts: is_password, compiled: OnceLock::new() },
        finds: &["echo '«tulip9»' | sudo -S apt update", "echo «{a:20}» | docker login -u ci --password-stdin"],
        leaves: &["echo \"$TOKEN\" | docker login --password-stdin"],
    },
    Rule {
        kind: "password",
        triggers: &["identified by", "identified with"],
        matcher: pattern(r#"(?i)identified (?:with \w+ )?by +(?:'([^'\n]+)'|"([^"\n]+)"|(\w*\d\w*) *;)"#, is_password),
        finds: &["CREATE USER app IDENTIFIED BY '«{a:12}»';"],
        leaves: &["each row is identified by its id", "IDENTIFIED BY '<password>'"],
    },
    Rule {
        kind: "password",
        triggers: &["auth=(", "auth = (", "BasicAuth(", "DigestAuth(", "NetworkCredential(", "PasswordCredentials(", ".login(", "getConnection(", "basic_auth(", "Credentials.basic("],
        matcher: pattern(r#"[\w. =]+\((?:[^()\n]*, *)?["'][^"'\n]*["'] *, *(?:Some\()?["']([^"'\n]+)["']\)"#, is_password),
        finds: &["requests.get(url, auth=('admin', '«tulip9»'))", "DriverManager.getConnection(url, \"app\", \"«{a:10}»\");"],
        leaves: &["HTTPBasicAuth(user, password)", "smtp.login('user', 'password')"],
    },
    Rule {
        kind: "password",
        triggers: &[":5432:", ":6432:"],
        matcher: pattern(r":\d+:[\w*-]+:[\w*.-]+:([!-~&&[^\\]]+)", is_password),
        finds: &["db.example.com:5432:shop:app:«{a:14}»"],
        leaves: &["127.0.0.1:5432:5432"],
    },
    Rule {
        kind: "cloud secret key",
        triggers: &["AKIA", "LTAI", "AKID", "AKLT"],
        matcher: pattern(r#"(?:AKIA|LTAI|AKID|AKLT)\w{12,44}[^\n]{0,40}?\n?[^\n]{0,24}?[^A-Za-z0-9+/]([A-Za-z0-9+/]{30,}={0,2})"#, |value| value::has_both_cases(value) && value::looks_random(value)),
        finds: &["ci,«AKIA{u:16}»,«{a:40}»", "oss2.Auth('«LTAI{a:20}»', '«{a:30}»')"],
        leaves: &["AKIAIOSFODNN7EXAMPLE was added in {h:40}"],
    },
    Rule {
        kind: HOME_PATH,
        triggers: &["/home/", "/Users/", "\\Users\\", "\\home\\", "/root"],
        matcher: Matcher::Code(home::read),
        finds: &[
            "from «/home/alice»/shop", "在«/Users/liwei»/conf", "«C:\\Users\\Sam Lee»\\src", "\"«C:\\\\Users\\\\sam»\\\\a\"",
            "file://«/home/alice»/a", "«/mnt/c/Users/sam»/a", "cd «/home/alice».", "«/root»/.ssh", "a\\n«/home/张三»/b",
        ],
        leaves: &["https://example.com/home/about", "src/home/index.ts", "/Users/Shared/a", "GET /users/42", "/rootfs/a", "/home/$USER"],
    },
];

fn is_ports(value: &[u8]) -> bool {
    value.iter().all(|byte| byte.is_ascii_digit() || b":.".contains(byte))
        && (value.len() <= 5 || value.contains(&b':'))
}

/// An id of 32 hex digits, a dot, and a secret of 16 characters.
fn zhipu_key(text: &[u8], trigger: Range<usize>) -> Reading {
    let span = trigger.end.saturating_sub(33)..trigger.end + 16;
    let fits = |key: &[u8]| {
        key[..32].iter().all(u8::is_ascii_hexdigit)
            && key[33..].iter().all(u8::is_ascii_alphanumeric)
            && value::has_both_cases(&key[33..])
    };
    let is_whole = || {
        value::starts_word(text, span.start)
            && !text.get(span.end).is_some_and(u8::is_ascii_alphanumeric)
    };
    (span.len() == 49 && text.get(span.clone()).is_some_and(fits) && is_whole())
        .then_some(span)
        .into()
}

/// The bot's id in base64, a six-character time and a signature, joined by dots.
fn discord_token(text: &[u8], trigger: Range<usize>) -> Reading {
    let in_part = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    if text.get(trigger.start + 7) != Some(&b'.') {
        return Reading::default();
    }
    let id = text[..trigger.start].iter().rev().take(32).take_while(|&&byte| in_part(byte)).count();
    let span = trigger.start - id..value::run_end(text, trigger.start + 8, in_part);
    let fits = (23..=28).contains(&id)
        && span.end >= trigger.start + 35
        && value::looks_random(&text[span.clone()]);
    (fits && b"MNO".contains(&text[span.start])).then_some(span).into()
}
