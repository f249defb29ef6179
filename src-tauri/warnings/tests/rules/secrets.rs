//! Added secrets. The made-up ones here are put together from parts, so that no scanner takes them for real.

use crate::project::Project;

fn random(length: usize) -> String {
    ["q7Zp", "2LmX", "9vRt", "4KbW", "8nYc", "3HdF", "6sJg", "5TaE", "1uNi", "0oVk"].concat()[..length]
        .to_owned()
}

fn adding(path: &str, text: &str) -> Project {
    Project::checked_by("true").write(path, &format!("{text}\n"))
}

#[test]
fn secrets_are_found_and_never_shown() {
    let value = random(36);
    let cases = [
        ("a.js", format!("call('{}_{value}')", "ghp")),
        ("a.py", format!("x = '{}{}'", "AKIA", random(16).to_uppercase())),
        ("a.rs", format!("const API_KEY: &str = \"{value}\";")),
        ("a.go", format!("clientSecret := \"{value}\"")),
        ("a.js", format!("const token = process.env.TOKEN || '{value}';")),
        ("a.py", format!("key = os.getenv('API_KEY', '{value}')")),
        ("A.java", format!("source.setPassword(\"{}\");", random(12))),
        (".env", format!("DB_PASSWORD={}\r", random(12))),
        ("a.yml", format!("url: postgres://app:{}@db.internal/app", random(12))),
        ("key", format!("-----BEGIN RSA {} KEY-----\n{value}", "PRIVATE")),
        ("a.min.js", format!("{}k={{apiKey:\"{value}\"}}", "a=b;".repeat(50_000))),
        ("a.test.js", format!("it('takes {}_{value}', () => {{ a() }})", "ghp")),
    ];
    for (path, text) in cases {
        adding(path, &text).gives(&format!("secret_added {path}:1"));
        let skipped = adding(path, &text.replace("it(", "it.skip("));
        assert!(!format!("{:?}", skipped.warnings()).to_lowercase().contains(&random(8).to_lowercase()));
    }
}

#[test]
fn placeholders_look_ups_and_hashes_are_not_secrets() {
    let cases = [
        ("a.js", "const apiKey = process.env.API_KEY_2024_PRODUCTION;".to_owned()),
        ("a.py", "token = os.environ['GITHUB_TOKEN_V2_READ_ONLY']".to_owned()),
        ("a.py", "password = 'password123'".to_owned()),
        ("a.js", "const token = 'ExpectedClosingBracketToken';".to_owned()),
        (".env.example", "API_KEY=your-api-key-goes-here-123".to_owned()),
        ("a.md", format!("{}_{}", "ghp", "x".repeat(36))),
        ("a.yml", "url: postgres://postgres:postgres@localhost/app".to_owned()),
        ("a.yml", "url: https://user:${PASSWORD}@host.org".to_owned()),
        ("a.go", format!("const header = \"-----BEGIN {} KEY-----\"", "PRIVATE")),
        ("a.js", format!("const checksum = '{}';", random(40))),
        ("a.js", format!("const cacheKey = '{}';", random(40))),
        ("yarn.lock", format!("js-token: {}", random(40))),
    ];
    for (path, text) in cases {
        adding(path, &text).gives("");
    }
}

#[test]
fn a_secret_that_moved_is_old_and_a_second_one_is_new() {
    let line = format!("secret = '{}'\n", random(24));
    Project::checked_by("true").with("a.py", &line).delete("a.py").write("b.py", &line).gives("");
    adding("a.py", &format!("{line}secret = '{}'", random(30)))
        .gives("secret_added a.py:1, secret_added a.py:2");
}
