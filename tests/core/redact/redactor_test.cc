#include "core/redact/redactor.h"

#include <gmock/gmock.h>

#include <thread>

#include "absl/strings/str_replace.h"
#include "core/redact/secret_rules.h"
#include "tests/core/rewrite/random_text.h"

namespace errsift {
namespace {

absl::StatusOr<std::shared_ptr<const Redactor>> RedactorOf(std::string_view yaml) {
  return Redactor::Create(ConfigNode::Parse(yaml, "errsift.yaml").value());
}

std::string RedactByDefault(std::string_view text) { return RedactorOf("").value()->Redact(text); }

// What stands between « and » must be redacted, and nothing else. Every secret is made up.
constexpr const char* kMarkedSecrets[] = {
    // Keys and values.
    "login failed user=ann password=«madeup» ip=10.0.0.1",
    "DB_PASSWORD=«made&up;1!» ./start",
    "password: «madeup» for user ann",
    "password = '«made up»' rejected",
    "Login(user=ann, passwd=«madeup1»)",
    "Config{Host:db Password:«madeup» Port:5432}",
    "password=«expired»",
    "password=«{bcrypt}$2a$10$madeup» stored",
    "{:password=>\"«madeup»\", :user=>\"ann\"}",
    "user[password]=«madeup»&user[name]=ann",
    "password=b'«madeup»'",
    "password: Some(\"«madeup»\")",
    "dbPass=«madeup» pin=«0000» cvv: «000»",
    "client_secret=«madeup» aws_secret_access_key = «made/up+1»",
    "X-Api-Key: «madeup0000» apiKey=«madeup»",
    "X-Auth-Token: «madeup» API key: «madeup0000», api key «madeup0000» rejected",
    "refresh_token: «made-up-0000»",
    "登录失败，密码：«madeup1»",
    "wrong password '«madeup»' for ann",
    "the password is «madeup1»",
    "Password for user ann: «madeup1» rejected, password\t«madeup1»",
    "dbpass=«madeup» userpwd=«madeup» bindpw=«madeup» otp_code=«000000»",
    "invalid token «0000madeup0000madeup0000»",
    // JSON and XML, also escaped.
    R"({"user":"ann","password":"«made\"up\\»","n":1})",
    R"({"password": «123456», "token":[«"madeup"»]})",
    R"({"credentials":{«"id":"a","word":"madeup"»},"n":1})",
    R"({"body":"{\"password\":\"«made\\\"up»\",\"n\":1}"})",
    R"({\\\"secret\\\":\\\"«madeup»\\\",\\\"n\\\":1})",
    R"({"msg":"retry with password=«madeup»","n":1})",
    R"({"msg":"password\u003d«madeup»\u0026n\u003d1"})",
    R"("{""password"":""«madeup»"",""n"":1}")",
    R"({"name":"DB_PASSWORD","value":"«madeup»"})",
    "{&quot;password&quot;:&quot;«madeup»&quot;}",
    "<wsse:Password Type=\"text\">«made up»</wsse:Password>",
    "<property name=\"password\" value=\"«madeup»\"/>",
    // URLs and connection strings.
    "GET /login?user=ann&password=«made%26up»&next=home HTTP/1.1",
    "GET /maps?key=«0000madeup0000madeup»&z=3",
    "next=%2Fin%3Faccess_token%3D«madeup1»%26n%3D1",
    "dial postgres://app:«made@up»@db:5432/shop failed",
    "mongodb+srv://app:«madeup»@c0.example.net/shop",
    "redis://:«madeup»@cache:6379",
    "amqp://app:«made/up»@mq/",
    R"(https:\/\/app:«madeup»@db\/x)",
    "clone https://«0000madeup0000madeup»@git/repo",
    "open app:«madeup»@tcp(db:3306)/shop",
    "jdbc:oracle:thin:app/«madeup»@db:1521",
    "Server=db;User Id=app;Password=«made up»;Pooling=true",
    "DRIVER=x;UID=app;PWD=«/madeup»;",
    "post https://hooks.slack.com/services/«T0/B0/madeup» failed",
    "post https://api.telegram.org/bot«000000000:AAmadeupmadeupmadeup00»/sendMessage failed",
    // Headers and cookies.
    "Authorization: Bearer «madeup»",
    "authorization: Basic «bWFkZTp1cA==» refused",
    "Authorization: «madeup0000»",
    R"({"Authorization":"Bearer «made.up»","Accept":"*/*"})",
    "map[Authorization:[Bearer «madeup0»] Accept:[json]]",
    "Authorization: Digest «username=\"ann\", response=\"0000\"»\nHost: a",
    "sent bearer «0000madeup»",
    "Cookie: «sid=madeup; theme=dark»\r\nHost: a",
    R"({"set-cookie":"«sid=madeup; Path=/»","n":1})",
    "/cart;jsessionid=«0000MADEUP» failed",
    // Command lines and SQL.
    "ran deploy --db-password «madeup» --force",
    "ran deploy --token=«madeup» --force",
    R"(args ["--password", "«madeup»", "-v"])",
    "mysql -h db -u root -p«madeup» shop",
    "curl -u ann:«madeup» http://a/",
    "sshpass -p «madeup» ssh a",
    "CREATE USER ann IDENTIFIED BY '«made''up»' failed",
    "CREATE ROLE ann PASSWORD '«made up»' failed",
    "ran deploy --k8s-token «madeup» and keytool -storepass «madeup» -list",
    // Known forms.
    "keys «GOCSPX-madeupmadeupmadeup» and «dckr_pat_madeupmadeupmadeup» refused",
    "bad jwt «eyJhbGciOiJub25lIn0.eyJtYWRlIjoidXAifQ.madeup».",
    "key «AKIAMADEUPMADEUP0000» and «ghp_madeup0000» and «sk_test_madeup0000»",
    "read «-----BEGIN RSA PRIVATE KEY-----\nMADEUP\n-----END RSA PRIVATE KEY-----» failed",
    // Cards and addresses.
    "charge «4111111111111111» declined",
    "paid with «4111 1111 1111 1111» 12 30, «3782-822463-10005».",
    R"({"cardNo":"«6200000000000000000»"})",
    "mail to <«ann.lee+x@mail.example.org»> bounced",
    "to '«ann.o'lee@example.org»' and b'«ann@example.org»'",
    "邮箱«josé.garcía@münchen.example»无效",
    "GET /?to=«ann%40example.org»&n=1",
    R"(failed:\n«ann@example.org»)",
    // Cut off, and coloured.
    R"({"password":"«madeu»)",
    "«-----BEGIN PRIVATE KEY-----\\nMADEU»",
    "jwt «eyJhbGciOiJu»",
    "dial postgres://app:«madeu»",
    "\x1b[36mpassword\x1b[0m=\x1b[1m«madeup»\x1b[0m n=1",
    R"(\u001b[2mtoken=\u001b[0m«madeup» n=1)",
    "to «ann\x1b[1m@example.org»",
    // Templates and broken text.
    "user <*> password=«madeup» from <*>",
    "password=«made\xffup» n=1",
};

TEST(Redactor, HidesSecretsAndNothingElse) {
  for (const char* marked : kMarkedSecrets) {
    std::string expected = marked;
    for (size_t at = 0; (at = expected.find("«")) != std::string::npos;) {
      expected.replace(at, expected.find("»", at) + std::string_view("»").size() - at, kRedacted);
    }
    EXPECT_EQ(RedactByDefault(absl::StrReplaceAll(marked, {{"«", ""}, {"»", ""}})), expected);
    EXPECT_EQ(RedactByDefault(expected), expected);
  }
}

TEST(Redactor, LeavesOrdinaryTextAlone) {
  for (const char* text :
       {"password expired",
        "Failed password for root from 10.0.0.1 port 22",
        "invalid token: expired",
        "failed to refresh token: connection refused",
        "error reading password: permission denied",
        "Access denied for user 'app'@'db' (using password: YES)",
        "Unexpected token: '}' at 7",
        "password=<*> token: <*> Bearer <*> postgres://<*>:<*>@<*>",
        R"({"password":"","token":null,"secret":"****","max_tokens":4096,"token_type":"x"})",
        "Authorization: Bearer <*>",
        "authorization: denied by policy",
        "missing bearer token, basic authentication failed",
        "TTY=pts/0 ; PWD=/home/ann ; USER=root",
        "{'error': 'wrong password ', 'user': 'ann'} OLDPWD=/home/ann",
        "release shop@4.1.2.Final, GET /bottles/7",
        "bypass=on compass: north pass: 2",
        "duplicate key user_accounts_email_key, cache key=cart",
        "cookie: not present",
        "flag --password is required",
        "GET http://shop:8080/a?b=c failed at http://shop:8080",
        "fetch http://registry:4873/@scope/pkg",
        "Pool@1b6d3586 lodash@4.17.21 git@example.org:a/b getty@tty1.service",
        "order_id=4111111111111111 traceId: 4111111111111111 blk_-4111111111111111",
        "at 1772359200000008 and 20260301100008, ratio 0.4111111111111111",
        "charge 4111111111111112 declined",
        "task-queue-is-full-and-cannot-take-more in asia-east1",
        "-----BEGIN CERTIFICATE-----",
        "密码：错误",
        ""}) {
    EXPECT_EQ(RedactByDefault(text), text);
  }
}

TEST(Redactor, EveryBuiltInRuleCompiles) { EXPECT_GT(CompileSecretRules(), 20); }

TEST(Redactor, FollowsItsConfig) {
  const std::string text = "ann@example.org ssn 000-00-0000 badge=madeup password=madeup";
  EXPECT_EQ(RedactorOf(R"({keep: [emails], patterns: ['\d{3}-\d\d-\d{4}', 'badge=(\w+)']})")
                .value()
                ->Redact(text),
            "ann@example.org ssn <redacted> badge=<redacted> password=<redacted>");
  EXPECT_EQ(RedactorOf("enabled: false").value()->Redact(text), text);
  EXPECT_EQ(RedactorOf("patterns: ['[a-z]{6}']").value()->Redact("a madeup b"), "a <redacted> b");
  for (const char* yaml : {"\npatterns: ['(']", "\nkeep: [all]", "\npattern: []"}) {
    EXPECT_THAT(RedactorOf(yaml).status().ToString(), testing::HasSubstr("errsift.yaml:2: "));
  }
}

TEST(Redactor, IsIdempotentOnManyThreads) {
  const std::vector<std::string> fragments = {"password",
                                              "token",
                                              "Cookie",
                                              "Bearer ",
                                              "=",
                                              ": ",
                                              "\"",
                                              "\\",
                                              " ",
                                              "&",
                                              "%3D",
                                              "@",
                                              "a.org",
                                              "x1",
                                              "://",
                                              ":",
                                              "\x1b[0m",
                                              "[",
                                              "4111111111111111",
                                              "<*>",
                                              "<redacted>",
                                              "eyJhbGci",
                                              "\n"};
  const auto redactor = RedactorOf("").value();
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (unsigned seed = 0; seed < 3; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int round = 0; round < 3000; ++round) {
        const std::string once = redactor->Redact(RandomText(random, fragments, 12));
        ASSERT_EQ(redactor->Redact(once), once);
      }
    });
  }
}

}  // namespace
}  // namespace errsift
