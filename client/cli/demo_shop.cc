#include "client/cli/demo_shop.h"

#include <cmath>
#include <random>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "core/base/minutes.h"
#include "server/api/convert.h"

namespace errsift {
namespace {

// In a message, # stands for a number, @ for an id and ~ for the address of one of a few hosts.
struct ShopMessage {
  const char* service;
  v1::Level level;
  double usual_rate;  // per minute
  double incident_rate;
  const char* text;
};

constexpr v1::Level kShopInfo = v1::LEVEL_INFO;
constexpr v1::Level kShopWarning = v1::LEVEL_WARNING;
constexpr v1::Level kShopError = v1::LEVEL_ERROR;

constexpr ShopMessage kShopMessages[] = {
    {"payments", kShopError, 0, 170,
     "could not charge order @\n"
     "java.sql.SQLTransientConnectionException: no free connection in the pool after #ms\n"
     "\tat com.zaxxer.hikari.pool.HikariPool.getConnection(HikariPool.java:181)\n"
     "\tat shop.payments.LedgerRepository.reserve(LedgerRepository.java:88)\n"
     "\tat shop.payments.ChargeService.charge(ChargeService.java:142)\n"
     "\tat shop.payments.ChargeController.post(ChargeController.java:51)\n"
     "\tat java.base/java.lang.Thread.run(Thread.java:840)"},
    {"payments", kShopWarning, 0, 24,
     "connection @ has been held for #ms, which looks like a leak"},
    {"payments", kShopWarning, 22, 17, "card declined for order @: insufficient funds"},
    {"payments", kShopWarning, 6, 5, "card declined for order @: the card has expired"},
    {"payments", kShopError, 5, 0, "refund @ was rounded to the wrong currency unit"},
    {"checkout", kShopError, 4, 160, "payment call to ~ timed out after #ms for order @"},
    {"checkout", kShopWarning, 14, 14, "coupon @ is no longer valid"},
    {"checkout", kShopError, 1.5, 1.5,
     "cannot compute the tax of order @\n"
     "java.lang.NullPointerException: the address has no region\n"
     "\tat shop.checkout.TaxTable.rateFor(TaxTable.java:64)\n"
     "\tat shop.checkout.Totals.compute(Totals.java:37)\n"
     "\tat shop.checkout.OrderController.place(OrderController.java:112)"},
    {"gateway", kShopWarning, 240, 240, "request @ was answered with status 404 in #ms"},
    {"gateway", kShopWarning, 35, 35, "request @ was answered with status 401 in #ms"},
    {"gateway", kShopWarning, 0, 130, "request @ was answered with status 503 in #ms"},
    {"gateway", kShopWarning, 48, 48, "client ~ is over its rate limit of # requests a minute"},
    {"gateway", kShopError, 9, 9, "TLS handshake with ~ failed: connection reset by peer"},
    {"catalog", kShopWarning, 70, 70, "product @ has no image, so the placeholder is shown"},
    {"catalog", kShopWarning, 18, 18, "slow query took #ms and read # rows"},
    {"catalog", kShopError, 3, 3,
     R"(price import rejected {"sku":"@","reason":"price is below cost","row":#})"},
    {"search", kShopWarning, 31, 31, "shard # answered late, so the results are partial"},
    {"search", kShopError, 2, 2,
     "cannot rank the results of query @\n"
     "Traceback (most recent call last):\n"
     "  File \"/app/search/views.py\", line 58, in results\n"
     "    ranked = rank(hits, profile)\n"
     "  File \"/app/search/ranking.py\", line 23, in rank\n"
     "    weight = profile[\"affinity\"]\n"
     "KeyError: 'affinity'"},
    {"cart", kShopWarning, 26, 26, "session @ expired with # items in the cart"},
    {"cart", kShopError, 4, 4, "dial tcp ~: connect: connection refused"},
    {"inventory", kShopError, 1, 1, "dial tcp ~: connect: connection refused"},
    {"inventory", kShopWarning, 12, 12, "only # left of product @, but # were ordered"},
    {"inventory", kShopError, 2, 2, "deadlock while reserving product @, attempt #"},
    {"shipping", kShopWarning, 8, 8, "the carrier does not know postcode #"},
    {"shipping", kShopError, 2.5, 2.5, "label printing failed for parcel @ with error code 4012"},
    {"mailer", kShopWarning, 11, 0, "the mailbox of customer @ is full, so the receipt bounced"},
    {"gateway", kShopInfo, 20, 20, "served # requests"},
    {"checkout", kShopInfo, 20, 12, "order @ placed"},
    {"payments", kShopInfo, 20, 12, "order @ charged"},
    {"mailer", kShopInfo, 20, 0, "receipt @ sent"},
};

struct ShopEdge {
  const char* caller;
  const char* callee;
  double requests;  // per minute
  double latency_ms;
  double incident_delay_ms;
  double incident_errors;  // per minute
};

constexpr ShopEdge kShopEdges[] = {
    {"", "gateway", 9000, 95, 110, 130},          {"gateway", "catalog", 4200, 42, 0, 0},
    {"gateway", "search", 2100, 88, 0, 0},        {"gateway", "cart", 1800, 18, 0, 0},
    {"gateway", "checkout", 700, 340, 1400, 160}, {"catalog", "catalog-db", 6100, 9, 0, 0},
    {"search", "catalog", 1900, 40, 0, 0},        {"cart", "redis", 3500, 2, 0, 0},
    {"checkout", "cart", 700, 17, 0, 0},          {"checkout", "inventory", 690, 35, 0, 0},
    {"checkout", "shipping", 680, 60, 0, 0},      {"checkout", "payments", 670, 210, 1450, 170},
    {"inventory", "stock-db", 1400, 7, 0, 0},     {"payments", "ledger-db", 1300, 8, 0, 0},
    {"payments", "card-network", 650, 170, 0, 0},
};

std::string FillShopMessage(std::string_view text, std::mt19937_64& random) {
  std::string message;
  for (const char byte : text) {
    if (byte == '#') {
      absl::StrAppend(&message, 2 + random() % 3000);
    } else if (byte == '@') {
      absl::StrAppend(&message, random() % 10, absl::Hex(random() >> 36, absl::kZeroPad7));
    } else if (byte == '~') {
      absl::StrAppend(&message, "10.4.0.", 11 + random() % 3, ":8443");
    } else {
      message += byte;
    }
  }
  return message;
}

const char* ShopRelease(std::string_view service, bool incident) {
  if (service == "payments") return incident ? "2.15.0" : "2.14.3";
  return service == "gateway" ? "5.2.1" : "1.38.0";
}

}  // namespace

v1::IngestLogsRequest ShopLogs(int64_t end_ms) {
  std::mt19937_64 random(1);
  std::gamma_distribution<double> burst(25, 1.0 / 25);
  v1::IngestLogsRequest request;
  for (int age = kShopMinutes; age >= 0; --age) {
    const bool incident = age <= kShopIncidentMinutes;
    for (const ShopMessage& kind : kShopMessages) {
      const double rate = incident ? kind.incident_rate : kind.usual_rate;
      if (rate == 0) continue;
      for (int n = std::poisson_distribution<int>(rate * burst(random))(random); n > 0; --n) {
        const int64_t time_ms = (MinuteOf(end_ms) - age) * kMinuteMs + random() % kMinuteMs;
        if (time_ms > end_ms) continue;
        v1::LogRecord& record = *request.add_records();
        *record.mutable_time() = ToTimestamp(time_ms);
        record.set_level(kind.level);
        record.set_service(kind.service);
        record.set_release(ShopRelease(kind.service, incident));
        record.set_message(FillShopMessage(kind.text, random));
        for (int half = 0; half < 2; ++half) {
          absl::StrAppend(record.mutable_trace_id(), absl::Hex(random(), absl::kZeroPad16));
        }
      }
    }
  }
  return request;
}

v1::IngestCallsRequest ShopCalls(int64_t end_ms) {
  std::mt19937_64 random(2);
  std::normal_distribution<double> noise(1, 0.03);
  v1::IngestCallsRequest request;
  for (int age = kShopMinutes; age > 0; --age) {
    const double incident = age <= kShopIncidentMinutes ? 1 : 0;
    for (const ShopEdge& edge : kShopEdges) {
      v1::Call& call = *request.add_calls();
      *call.mutable_time() = ToTimestamp((MinuteOf(end_ms) - age) * kMinuteMs);
      call.set_caller(edge.caller);
      call.set_callee(edge.callee);
      call.set_requests(std::round(edge.requests * noise(random)));
      const double errors = edge.requests / 1000 + incident * edge.incident_errors;
      call.set_errors(std::poisson_distribution<int>(errors)(random));
      call.set_latency_ms((edge.latency_ms + incident * edge.incident_delay_ms) * noise(random));
    }
  }
  return request;
}

}  // namespace errsift
