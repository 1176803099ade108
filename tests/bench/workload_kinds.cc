#include "tests/bench/workload_kinds.h"

#include <glog/logging.h>

#include <algorithm>
#include <array>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "tests/bench/message_plan.h"

namespace errsift {

std::string_view WorkloadKindsText();

namespace {

constexpr size_t kServices = 18;

// The file's kinds, taking the services in turn so that the commonest kinds are of many services.
std::vector<WorkloadKind> ListedKinds() {
  std::vector<WorkloadKind> kinds(kPublishedKinds);
  std::string service;
  size_t count = 0;
  for (const absl::string_view line :
       absl::StrSplit(ToAbsl(WorkloadKindsText()), '\n', absl::SkipEmpty())) {
    if (line[0] == '[') service = std::string(line.substr(1, line.size() - 2));
    if (line[0] == '[' || line[0] == '#') continue;
    const Level level =
        line[0] == 'W' ? Level::kWarning : (line[0] == 'E' ? Level::kError : Level::kFatal);
    constexpr size_t kEach = kPublishedKinds / kServices;
    kinds.at(count % kEach * kServices + count / kEach) = {level, service,
                                                           std::string(line.substr(2))};
    ++count;
  }
  CHECK_EQ(count, kPublishedKinds);
  return kinds;
}

const std::string& RandomWord(SeededRandom& random) {
  return WorkloadVocabulary()[random.Below(WorkloadVocabulary().size())];
}

// A request as a service would log it. Kinds differ in their fields, and the records of one kind in
// their values, their optional fields and the length of their list.
std::string RequestPayload(SeededRandom& random) {
  std::vector<const char*> fields = {
      R"("order_id":"{id}")",
      R"("passenger_id":{id})",
      R"("driver_id":{id})",
      R"("city":"{city}")",
      R"("area":{n})",
      R"("product_id":{d})",
      R"("from_name":"{zh}")",
      R"("to_name":"{zh}")",
      R"("from_address":"{zh}{n}号")",
      R"("poi_name":"{escaped}")",
      R"("from_lat":{f})",
      R"("from_lng":1{f})",
      R"("to_lat":{f})",
      R"("to_lng":1{f})",
      R"("device_id":"{md5}")",
      R"("request_id":"{uuid}")",
      R"("platform":"{os}")",
      R"("app_version":"{d}.{d}.{dd}")",
      R"("is_carpool":{bool})",
      R"("prepaid":{bool})",
      R"("estimate_id":"{md5}")",
      R"("estimate_fee":"{f}")",
      R"("callback":"{url}")",
      R"("client_addr":"{ip}")",
      R"("create_time":17{dd}{dd}{dd}{dd})",
      R"("distance":{n})",
      R"("strive_num":"{d}")",
      R"("coupon_id":{id})",
      R"("channel":{n})",
      R"("route_id":"{id}")",
      R"("bubble_id":"{hex}")",
      R"("map_digest":"{md5}")",
      R"("seat_count":{d})",
      R"("district":"0{dd}")",
      R"("car":{"level":{n},"plate":"京A{dd}{dd}{d}","colour":"{zh}"})",
      R"("fee_detail":{"start":{f},"time":{f},"distance":{f},"toll":{n}})",
      R"("experiment":{"group":{d},"layer":"{x8}","hit":{bool}})",
      R"("station":{"id":{id},"name":"{zh}","walk":{n}})"};
  for (size_t i = fields.size(); i > 1; --i) std::swap(fields[i - 1], fields[random.Below(i)]);
  constexpr size_t kFixedFields = 32;
  constexpr size_t kOptionalFields = 2;
  std::string json = R"( request={"trace_id":"{md5}")";
  for (size_t i = 0; i < kFixedFields; ++i) absl::StrAppend(&json, ",", fields[i]);
  for (size_t i = 0; i < kOptionalFields; ++i) {
    absl::StrAppend(&json, "{?},", fields[kFixedFields + i], "{.}");
  }
  const char* const point = R"({"lat":{f},"lng":1{f},"poi":"{id}","name":"{zh}"})";
  return absl::StrCat(json, R"(,"points":[)", point, "{*},", point,
                      R"({.}],"digest":"{b64}==","context":"{blob}"} cost={n}ms)");
}

std::string Capitalised(std::string word) {
  word[0] = absl::ascii_toupper(word[0]);
  return word;
}

std::string StackTrace(const std::string& service, SeededRandom& random) {
  static constexpr std::array kExceptions = {
      "java.lang.IllegalStateException", "java.io.IOException", "java.sql.SQLException",
      "java.util.concurrent.TimeoutException", "java.lang.IllegalArgumentException"};
  std::string trace = absl::StrCat("\n", kExceptions[random.Below(kExceptions.size())],
                                   ": request {hex} was abandoned");
  for (size_t frames = 6 + random.Below(10); frames > 0; --frames) {
    const std::string type = Capitalised(RandomWord(random)) + "Handler";
    const std::string& method = RandomWord(random);
    absl::StrAppend(&trace, "\n\tat com.example.", service, ".", type, ".", method, "(", type,
                    ".java:", 20 + random.Below(400), ")");
  }
  return trace +
         "\n\tat jdk.internal.reflect.GeneratedMethodAccessor{n}.invoke(Unknown Source)"
         "\n\tat java.base/java.util.concurrent.ThreadPoolExecutor.runWorker("
         "ThreadPoolExecutor.java:1136)"
         "\n\tat java.base/java.lang.Thread.run(Thread.java:833)";
}

std::string ChineseMessage(size_t kind) {
  static constexpr std::array<const char*, kServices> kActions = {
      "创建订单",     "发起扣款",   "分配司机",     "查询乘客资料", "审核司机证件", "计算预估价格",
      "规划行驶路线", "核销优惠券", "转发外部请求", "校验登录状态", "推送行程通知", "评估交易风险",
      "刷新缓存",     "写入数据库", "投递消息",     "加载配置",     "提交客服工单", "生成日报"};
  static constexpr std::array<const char*, kPublishedKinds / kServices> kCauses = {
      "下游服务响应超时", "连接被对方重置",     "请求参数不合法", "没有操作权限", "记录不存在",
      "触发限流规则",     "返回内容无法解析",   "磁盘空间不足",   "版本号冲突",   "签名校验未通过",
      "线程池已满",       "依赖的服务正在维护", "重试次数已用完", "数据已经过期", "事务被回滚"};
  return absl::StrCat(kActions[kind % kServices], "失败：",
                      kCauses[kind / kServices % kCauses.size()],
                      "，订单号{id}，用户{id}，耗时{n}毫秒");
}

}  // namespace

const std::vector<std::string>& WorkloadVocabulary() {
  static const std::vector<std::string> words = [] {
    std::set<std::string> plain;
    for (const WorkloadKind& kind : ListedKinds()) {
      for (const absl::string_view word : absl::StrSplit(kind.pattern, ' ')) {
        if (word.size() > 3 && std::all_of(word.begin(), word.end(), absl::ascii_islower)) {
          plain.emplace(word);
        }
      }
    }
    return std::vector<std::string>(plain.begin(), plain.end());
  }();
  return words;
}

std::vector<WorkloadKind> MakeWorkloadKinds(WorkloadContent content, size_t count) {
  const std::vector<WorkloadKind> listed = ListedKinds();
  std::vector<WorkloadKind> kinds;
  for (size_t i = 0; i < count; ++i) {
    SeededRandom random(0, i);
    WorkloadKind& kind = kinds.emplace_back(listed[i % listed.size()]);
    if (content == WorkloadContent::kCjk) kind.pattern = ChineseMessage(i);
    if (i >= listed.size()) {
      kind.pattern = "after {n}ms";
      for (int word = 0; word < 6; ++word) kind.pattern.insert(0, RandomWord(random) + " ");
    }
    if (content == WorkloadContent::kLong) kind.pattern += RequestPayload(random);
    if (content == WorkloadContent::kShort) kind.pattern += " trace={md5} cost={n}ms";
    if (content == WorkloadContent::kStack) kind.pattern += StackTrace(kind.service, random);
  }
  return kinds;
}

}  // namespace errsift
