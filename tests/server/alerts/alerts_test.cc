// What takes minutes or days of the clock. tests/e2e/test_alerts.py has the receivers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/minutes.h"
#include "server/alerts/alert_config.h"
#include "server/alerts/alert_plan.h"

namespace errsift {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Alerts : public ::testing::Test {
 protected:
  v1::ChangeEvent& Hold(const std::string& key, v1::ChangeKind kind = v1::CHANGE_KIND_NEW) {
    v1::ChangeEvent& event = held_[key];
    event.set_key(key);
    event.mutable_change()->set_kind(kind);
    if (kind != v1::CHANGE_KIND_SILENT) event.mutable_category()->set_id(key);
    return event;
  }

  void Apply(const store::v1::AlertUpdate& update) {
    ASSERT_TRUE(part_.Apply({now_ms_, {}}, update.SerializeAsString()).ok());
  }

  void ReviewAfter(int64_t minutes) {
    now_ms_ += minutes * kMinuteMs;
    if (part_.ExpiryDue() <= now_ms_) part_.Expire({now_ms_, {}});
    Apply(PlanAlerts("shop", *part_.book(), held_, now_ms_));
  }

  void Tell(const std::string& key) {
    store::v1::AlertUpdate note;
    note.set_webhook("hook");
    note.add_told_firing(key);
    Apply(note);
  }

  store::v1::Alert Stored(const std::string& key) const { return part_.book()->at(key); }

  std::vector<std::string> Keys() const {
    std::vector<std::string> keys;
    for (const auto& [key, alert] : *part_.book()) keys.push_back(key);
    return keys;
  }

  int64_t now_ms_ = 1'772'359'200'000;  // 2026-03-01T10:00:00Z
  HeldChanges held_;
  AlertsPart part_;
};

TEST_F(Alerts, AnIncidentLastsWhileAlertsKeepComing) {
  for (const auto& [key, minutes] : {std::pair("a", 0), {"b", 9}, {"c", 9}, {"d", 11}}) {
    Hold(key);
    ReviewAfter(minutes);
  }
  for (const char* key : {"a", "b", "c"}) {
    EXPECT_EQ(AlertLabel(Stored(key), "incident"), "2026-03-01T10:00:00Z") << key;
  }
  EXPECT_EQ(AlertLabel(Stored("d"), "incident"), "2026-03-01T10:29:00Z");
}

TEST_F(Alerts, LabelsStayAsTheyWereAtTheStart) {
  Hold("a").mutable_change()->set_service("pay");
  const store::v1::AlertUpdate first = PlanAlerts("shop", {}, held_, now_ms_);
  Hold("a").mutable_change()->set_service("cart");
  const store::v1::AlertUpdate from_another_node = PlanAlerts("shop", {}, held_, now_ms_);
  Apply(first);
  Apply(from_another_node);
  EXPECT_EQ(AlertLabel(Stored("a"), "service"), "pay");
  EXPECT_EQ(PlanAlerts("shop", *part_.book(), held_, now_ms_).ByteSizeLong(), 0);
}

TEST_F(Alerts, AClosedAlertWaitsADayForAWebhookThatHeardOfIt) {
  Hold("heard");
  Hold("unheard");
  ReviewAfter(0);
  Tell("heard");
  held_.clear();
  ReviewAfter(1);
  ReviewAfter(14);
  EXPECT_THAT(Keys(), ElementsAre("heard", "unheard"));
  ReviewAfter(1);
  EXPECT_THAT(Keys(), ElementsAre("heard"));
  ReviewAfter(24 * 60);
  EXPECT_THAT(Keys(), IsEmpty());
}

TEST_F(Alerts, WhatAWebhookHeardSurvivesAReopeningAndASnapshot) {
  Hold("a");
  ReviewAfter(0);
  Tell("a");
  held_.clear();
  ReviewAfter(1);
  Hold("a");
  ReviewAfter(1);
  const std::string snapshot = part_.Snapshot()();
  ASSERT_TRUE(part_.Restore("").ok());
  EXPECT_THAT(Keys(), IsEmpty());
  ASSERT_TRUE(part_.Restore(snapshot).ok());
  EXPECT_TRUE(IsFiring(Stored("a")));
  EXPECT_THAT(Stored("a").told(), ElementsAre("hook"));
}

TEST_F(Alerts, AFloodKeepsTheMostUrgentAndStaysBounded) {
  for (int wave = 0; wave < 3; ++wave) {
    held_.clear();
    for (size_t i = 0; i < kMaxOpenAlerts + 10; ++i) {
      Hold(absl::StrCat(wave, "/", i), v1::CHANGE_KIND_SPIKING).mutable_change()->set_count(i);
    }
    Hold(absl::StrCat(wave, "/new"));
    ReviewAfter(1);
  }
  EXPECT_EQ(Keys().size(), 2 * kMaxOpenAlerts);
  EXPECT_TRUE(IsFiring(Stored("2/new")) && IsFiring(Stored("2/11")));
  EXPECT_FALSE(part_.book()->contains("2/10"));
}

TEST_F(Alerts, ASilentServiceLinksToItsOverview) {
  v1::Change& change = *Hold("silent", v1::CHANGE_KIND_SILENT).mutable_change();
  change.set_service("a&b #1");
  change.mutable_window()->mutable_start()->set_seconds(now_ms_ / 1000);
  ReviewAfter(0);
  EXPECT_EQ(Stored("silent").portal_query(),
            "tenant=shop&service=a%26b%20%231&from=2026-03-01T09:00:00Z");
}

TEST(AlertConfigs, FaultsAreNamedWithoutQuotingSecrets) {
  const std::pair<std::string, std::string> cases[] = {
      {"receivers: [{webhook: 'http://h/secret'}]", "needs a name"},
      {"receivers: [{name: a}]", "either alertmanager or webhook"},
      {"receivers: [{name: a, webhook: 'ftp://h/secret'}]", "http:// or https://"},
      {"receivers: [{name: a, webhook: 'http://h/a secret'}]", "http:// or https://"},
      {"receivers: [{name: a, alertmanager: 'http://h/?secret'}]", "before any ?"},
      {"receivers: [{name: a, webhook: 'http://h'}, {name: a, webhook: 'http://h'}]", "twice"},
      {R"(receivers: [{name: a, webhook: 'http://h', headers: {A: "secret\nB: c"}}])", "one line"},
      {"receivers: [{name: a, webhook: 'http://h', ca_file: absent.pem}]", "cannot read"},
      {"receivers: [{name: a, webhook: 'http://h', match: {kind: [gone]}}]", "takes only new"},
      {"receivers: [{name: a, webhook: 'http://h', match: {tenant: []}}]", "at least one"},
      {"receivers: [{name: a, webhook: 'http://h', match: {colour: [red]}}]", "colour"},
      {"labels: {tenant: x}", "sets the label tenant itself"},
      {"labels: {my-team: x}", "a label's name"},
      {"interval: 1ms", "from 100ms"}};
  for (const auto& [yaml, cause] : cases) {
    const std::string error(AlertConfig::Read(*ConfigNode::Parse(yaml, "f")).status().message());
    EXPECT_THAT(error, HasSubstr(cause)) << yaml;
    EXPECT_THAT(error, Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace errsift
