//! Tokens that say what they are: a vendor's prefix, then a run of its alphabet.
//!
//! The lengths are floors, below the documented ones, so that a token that was cut short or has
//! grown is still found.

use super::Reading;
use super::value::{self, run_end};

pub struct Token {
    pub kind: &'static str,
    pub prefixes: &'static [&'static str],
    /// What the body may hold besides letters and digits.
    pub marks: &'static str,
    pub min_body: usize,
    /// The documented shape of a body, from which the tests make examples; see `tests::expand`.
    #[cfg_attr(not(test), expect(dead_code))]
    pub example: &'static str,
}

const fn token(
    kind: &'static str,
    prefixes: &'static [&'static str],
    marks: &'static str,
    min_body: usize,
    example: &'static str,
) -> Token {
    Token { kind, prefixes, marks, min_body, example }
}

#[rustfmt::skip]
pub static TOKENS: &[Token] = &[
    // AI
    token("Anthropic key", &["sk-ant-"], "_-", 20, "api03-{a:93}AA"),
    token("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], "_-", 20, "{a:74}_{a:74}"),
    token("OpenRouter key", &["sk-or-v1-"], "", 20, "{h:64}"),
    token("API key", &["sk-"], "_-", 16, "{h:32}"),
    token("Hugging Face token", &["hf_", "api_org_"], "", 28, "{l:34}"),
    token("Groq key", &["gsk_"], "", 24, "{a:52}"),
    token("xAI key", &["xai-"], "", 24, "{a:80}"),
    token("Replicate token", &["r8_"], "", 24, "{a:37}"),
    token("Perplexity key", &["pplx-"], "", 24, "{a:48}"),
    token("NVIDIA key", &["nvapi-"], "_-", 24, "{a:64}"),
    token("Cerebras key", &["csk-"], "", 24, "{a:48}"),
    token("Fireworks key", &["fw_"], "", 22, "{a:24}"),
    token("Together key", &["tgp_v1_"], "_-", 24, "{a:43}"),
    token("Pinecone key", &["pcsk_"], "_", 24, "{a:6}_{a:62}"),
    token("LangSmith key", &["lsv2_"], "_", 24, "pt_{h:32}_{h:10}"),
    token("Tavily key", &["tvly-"], "-", 24, "dev-{a:32}"),
    token("Jina key", &["jina_"], "_-", 32, "{a:60}"),
    token("Baidu Qianfan key", &["bce-v3/"], "/-", 24, "ALTAK-{a:21}/{h:40}"),
    // Clouds
    token("AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], "", 16, "{u:16}"),
    token("AWS session token", &["IQoJb3JpZ2lu", "FwoGZXIvYXdz", "FQoGZXIvYXdz"], "+/=", 24, "{a:200}=="),
    token("Amazon Bedrock key", &["ABSK"], "+/=", 60, "{a:120}="),
    token("Google API key", &["AIza"], "_-", 28, "Sy{a:33}"),
    token("Google API key", &["AQ."], "_-", 36, "Ab8{a:47}"),
    token("Google OAuth secret", &["GOCSPX-"], "_-", 20, "{a:28}"),
    token("Google OAuth token", &["ya29.", "1//0"], "_-.", 28, "{a:100}"),
    token("Alibaba Cloud access key", &["LTAI"], "", 12, "5t{a:18}"),
    token("Tencent Cloud secret id", &["AKID"], "_-", 24, "{a:32}"),
    token("Volcengine access key", &["AKLT", "AKTP"], "_-", 18, "{a:43}"),
    token("Baidu Cloud access key", &["ALTAK"], "-", 16, "{a:21}"),
    token("Huawei Cloud access key", &["HPUA"], "", 16, "{u:16}"),
    token("JD Cloud access key", &["JDC_"], "", 24, "{u:28}"),
    token("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], "", 24, "{h:64}"),
    token("Cloudflare token", &["cfut_", "cfat_", "cfk_"], "", 32, "{a:48}"),
    token("Cloudflare origin key", &["v1.0-"], "-", 100, "{h:24}-{h:146}"),
    token("OpenShift token", &["sha256~"], "_-", 40, "{a:43}"),
    token("Heroku token", &["HRKU-"], "_-", 24, "{a:60}"),
    token("Fly.io token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], "_-+/=", 32, "{a:43}"),
    token("Netlify token", &["nfp_"], "", 24, "{a:36}"),
    token("Vercel token", &["vcp_", "vck_", "vercel_blob_rw_"], "_", 24, "{a:56}"),
    token("Render key", &["rnd_"], "", 24, "{a:28}"),
    token("Supabase key", &["sbp_", "sb_secret_"], "_-", 24, "{h:40}"),
    token("PlanetScale secret", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], "_-", 24, "{a:43}"),
    token("Neon secret", &["napi_", "npg_"], "", 12, "{a:40}"),
    token("Databricks token", &["dapi"], "-", 32, "{h:32}"),
    token("Vault token", &["hvs.", "hvb.", "hvr."], "_-", 20, "{a:90}"),
    token("Doppler token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], "_-.", 32, "{a:43}"),
    token("Pulumi token", &["pul-"], "", 32, "{h:40}"),
    token("Tailscale key", &["tskey-"], "-", 24, "auth-{a:12}-{a:32}"),
    token("age secret key", &["AGE-SECRET-KEY-"], "", 32, "1{u:58}"),
    token("1Password token", &["ops_eyJ"], "_-+/=", 32, "{a:250}"),
    token("1Password secret key", &["A3-"], "-", 34, "{u:6}-{u:6}-{u:5}-{u:5}-{u:5}-{u:5}"),
    // Source hosting, CI and developer services
    token("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "", 16, "{a:36}"),
    token("GitHub token", &["github_pat_"], "_", 20, "{a:22}_{a:59}"),
    token("GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glsoat-", "glagent-", "glft-", "glimt-", "glffct-", "glrtr-", "glwt-", "GR1348941"], "_-.", 16, "{a:20}"),
    token("Atlassian token", &["ATATT", "ATCTT", "ATBB"], "_-=", 24, "3{a:180}={u:8}"),
    token("CircleCI token", &["CCIPAT_", "CCIPRJ_"], "_", 24, "{a:22}_{h:40}"),
    token("Buildkite token", &["bkua_", "bkct_"], "", 24, "{h:40}"),
    token("SonarQube token", &["sqp_", "squ_", "sqa_"], "", 32, "{h:40}"),
    token("Sentry token", &["sntrys_", "sntryu_"], "_+/=", 32, "{h:64}"),
    token("Grafana token", &["glsa_", "glc_"], "_+/=", 28, "{a:32}_{h:8}"),
    token("New Relic key", &["NRAK-", "NRII-"], "_-", 20, "{u:27}"),
    token("Dynatrace token", &["dt0c01.", "dt0s01.", "dt0s02.", "dt0s08.", "dt0s16."], ".", 64, "{u:24}.{u:64}"),
    token("Sourcegraph token", &["sgp_"], "_", 40, "{h:16}_{h:40}"),
    token("Airtable token", &["pat"], ".", 79, "{a:14}.{h:64}"),
    token("Postman key", &["PMAK-"], "-", 24, "{h:24}-{h:34}"),
    token("Linear key", &["lin_api_", "lin_oauth_"], "", 24, "{a:40}"),
    token("Notion token", &["ntn_", "secret_"], "", 40, "{a:46}"),
    token("Figma token", &["figd_"], "_-", 24, "{a:40}"),
    token("Mapbox secret token", &["sk.eyJ"], "_-.", 32, "{a:60}.{a:22}"),
    token("Dropbox token", &["sl.u.", "sl.B"], "_-", 100, "{a:135}"),
    // Packages
    token("npm token", &["npm_"], "", 28, "{a:36}"),
    token("PyPI token", &["pypi-Ag"], "_-", 24, "EIcHlwaS5vcmc{a:70}"),
    token("RubyGems key", &["rubygems_"], "", 32, "{h:48}"),
    token("NuGet key", &["oy2"], "", 40, "{a:43}"),
    token("crates.io token", &["cio"], "", 32, "{a:32}"),
    token("Docker Hub token", &["dckr_pat_", "dckr_oat_"], "_-", 20, "{a:27}"),
    token("JFrog token", &["AKCp", "cmVmdGtu"], "", 48, "{a:69}"),
    // Payments
    token("Stripe key", &["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], "", 12, "{a:24}"),
    token("webhook signing secret", &["whsec_"], "+/=", 20, "{a:32}"),
    token("API key", &["sk_"], "", 28, "{h:48}"),
    token("Square token", &["sq0atp-", "sq0csp-"], "_-", 20, "{a:22}"),
    token("Square or Facebook token", &["EAA"], "_-", 56, "A{a:60}"),
    token("Shopify token", &["shpat_", "shpss_", "shpca_", "shppa_"], "", 24, "{h:32}"),
    token("Braintree token", &["access_token$production$", "access_token$sandbox$"], "$", 24, "{a:16}${h:32}"),
    token("Mercado Pago token", &["APP_USR-"], "-", 48, "{d:16}-{d:6}-{h:32}-{d:9}"),
    token("Flutterwave key", &["FLWSECK-", "FLWSECK_TEST-"], "-", 24, "{h:32}-X"),
    token("Razorpay key", &["rzp_live_"], "", 12, "{a:14}"),
    // Chat and mail
    token("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"], "-", 16, "{d:12}-{d:13}-{a:24}"),
    token("Twilio key", &["SK"], "", 32, "{h:32}"),
    token("SendGrid key", &["SG."], "_-.", 40, "{a:22}.{a:43}"),
    token("Mailgun key", &["key-"], "", 32, "{h:32}"),
    token("Brevo key", &["xkeysib-", "xsmtpsib-"], "-", 32, "{h:64}-{a:16}"),
    token("JWT", &["eyJ"], "_-.=", 32, "{a:33}.eyJ{a:60}.{a:43}"),
];

/// Prefixes this long are met nowhere else, so their body need not look random.
const DISTINCTIVE_PREFIX: usize = 4;

impl Token {
    pub(super) fn read(&self, text: &[u8], at: usize, prefix: &str) -> Reading {
        if !text[at..].starts_with(prefix.as_bytes()) || !value::starts_word(text, at) {
            return Reading::default();
        }
        let start = at + prefix.len();
        let end = run_end(text, start, |byte| {
            byte.is_ascii_alphanumeric() || self.marks.as_bytes().contains(&byte)
        });
        let end = value::trim_punctuation(text, start..end).end;
        let body = &text[start..end];
        if body.len() < self.min_body {
            return Reading::default();
        }
        let is_secret =
            self.fits(prefix, body) && !value::is_placeholder(body) && !body.ends_with(b"EXAMPLE");
        // A refused run is read again only in its last stretch, where a shorter token may start.
        Reading {
            secret: is_secret.then_some(at..end),
            until: if is_secret { end } else { end.saturating_sub(512) },
        }
    }

    fn fits(&self, prefix: &str, body: &[u8]) -> bool {
        let has_digit = body.iter().any(u8::is_ascii_digit);
        match prefix {
            // Any JSON in base64 starts so; a JWT has dots.
            "eyJ" => body.contains(&b'.'),
            "AKIA" | "ASIA" | "ABIA" | "ACCA" | "HPUA" => {
                body.len() <= 20 && !body.iter().any(u8::is_ascii_lowercase)
            }
            "SK" => body.len() == 32 && body.iter().all(u8::is_ascii_hexdigit),
            "pat" => body[14] == b'.' && body[15..].iter().all(u8::is_ascii_hexdigit),
            "A3-" => {
                !body.iter().any(u8::is_ascii_lowercase)
                    && body.iter().filter(|&&it| it == b'-').count() >= 4
            }
            "secret_" | "key-" | "dapi" | "napi_" => has_digit && value::looks_random(body),
            _ if prefix.len() >= DISTINCTIVE_PREFIX && self.marks.is_empty() => true,
            _ => {
                let longest_piece =
                    body.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max();
                value::looks_random(body)
                    || longest_piece >= Some(16) && (has_digit || prefix.ends_with(['-', '_']))
            }
        }
    }
}
