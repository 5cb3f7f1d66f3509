//! The words for "password", "key" and "account" in the languages that most people write.
//!
//! Some are stems. Only ASCII is matched in any letter case, so other alphabets are listed in each.

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Password,
    Key,
    /// Its password may follow its name.
    Account,
}

#[rustfmt::skip]
pub const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "pwd", "pw", "passwordnya", "sandinya", "パス:", "密码", "密碼", "口令", "पासवर्ड", "contraseña", "contrasena",
    "CONTRASEÑA", "clave", "mot de passe", "mot_de_passe", "motdepasse", "mdp", "كلمة المرور", "كلمة السر",
    "كلمه السر", "كلمة مرور", "الرقم السري", "باسورد", "পাসও\u{9DF}ার্ড", "পাসও\u{9AF}\u{9BC}ার্ড", "senha", "palavra-passe",
    "парол", "Парол", "ПАРОЛ", "پاس ورڈ", "پاسورڈ", "kata sandi", "kata_sandi", "sandi", "passwort",
    "kennwort", "パスワード", "暗証番号", "비밀번호", "비번", "암호", "패스워드", "şifre", "Şifre", "parola",
    "mật khẩu", "hasło", "wachtwoord", "رمز عبور", "รหัสผ่าน",
];

#[rustfmt::skip]
pub const KEYS: &[&str] = &[
    "金鑰", "金钥", "密钥", "密鑰", "秘钥", "權杖", "कुंजी", "टोकन", "llave", "secreto", "clé", "jeton", "مفتاح",
    "টোকেন", "chave", "segredo", "ключ", "Ключ", "токен", "Токен", "секрет", "kunci", "schlüssel", "キー",
    "トークン", "키", "토큰",
];

#[rustfmt::skip]
pub const ACCOUNTS: &[&str] = &[
    "account", "creds", "credentials", "login", "log in", "username", "user ", "user:", "账密", "账号", "帐号", "账户",
    "帳號", "用户名", "cuenta", "usuario", "usuário", "credenciales", "credenciais", "compte", "identifiants",
    "логин", "Логин", "учётк", "учетк", "akun", "konto", "zugangsdaten", "benutzer", "アカウント", "계정",
    "حساب", "खाता",
];

/// What ties a label to its value.
#[rustfmt::skip]
pub const LINKS: &[&str] = &[
    ":", "=", "：", "—", "–", "是", "为", "為", "は", "는", "은", "है", "হলো", "হল", "هي", "هو", "ہے", "это",
    "is", "es", "est", "é", "è", "ist", "lautet", "adalah", "là", "คือ",
];

impl Label {
    pub fn of(word: &[u8]) -> Option<Self> {
        let all = [(PASSWORDS, Self::Password), (KEYS, Self::Key), (ACCOUNTS, Self::Account)];
        all.into_iter().find(|(words, _)| super::value::is_any(word, words)).map(|(_, label)| label)
    }
}

/// A text without the words that only announce a secret.
pub fn without_labels(text: &str) -> String {
    #[rustfmt::skip]
const FILLERS: &[&str] = &[
    "the", "my", "our", "a", "this", "it", "is", "are", "now", "new", "use", "api", "key", "token", "secret", "pwd", "pw",
    "das", "der", "die", "la", "el", "le", "o", "我的", "的", "这个", "です", "입니다", "令牌", "пароль",
];
    let mut words: Vec<&str> = [PASSWORDS, KEYS, ACCOUNTS, LINKS, FILLERS].concat();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    let mut rest = format!(" {} ", crate::language::bare_words(text).0);
    for word in words {
        rest = match word.contains(crate::language::is_unspaced) {
            true => rest.replace(word, " "),
            false => rest.replace(&format!(" {} ", word.trim()), " "),
        };
    }
    rest
}
