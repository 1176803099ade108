#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "errsift/v1/errsift.pb.h"

namespace errsift {
namespace {

struct AdminFlags {
  SessionFlags session;
  std::string delete_tenant;
  std::string file;
  bool json = false;
};

absl::StatusOr<std::unique_ptr<Session>> OpenAdminSession(const AdminFlags& flags) {
  if (flags.session.server.empty()) return absl::InvalidArgumentError("this needs --server ADDR");
  return Session::Open(flags.session);
}

void PrintTenants(const v1::ListTenantsResponse& reply) {
  constexpr char kRow[] = "%-24s %15s %15s %15s %9s %15s %10s %9s\n";
  Print(absl::StrFormat(kRow, "TENANT", "RECEIVED", "COUNTED", "SKIPPED", "REFUSED", "EXPIRED",
                        "TEMPLATES", "MEMORY"));
  for (const auto& tenant : reply.tenants()) {
    const auto count = [&](uint64_t n) { return tenant.has_totals() ? FormatCount(n) : "-"; };
    const v1::Totals& totals = tenant.totals();
    Print(absl::StrFormat(kRow, Printable(tenant.name()), count(totals.received()),
                          count(totals.counted()), count(totals.skipped()), count(totals.refused()),
                          count(totals.expired()), count(tenant.template_count()),
                          FormatBytes(tenant.memory_bytes())));
  }
}

absl::Status RunTenants(const AdminFlags& flags) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, OpenAdminSession(flags));
  v1::ListTenantsRequest request;
  ASSIGN_OR_RETURN(const auto reply, session->Ask<v1::ListTenantsResponse>("ListTenants", request));
  if (flags.json) {
    Print(ToJson(reply) + "\n");
  } else {
    PrintTenants(reply);
  }
  return absl::OkStatus();
}

absl::Status RunDeleteTenant(const AdminFlags& flags) {
  RETURN_IF_ERROR(CheckTenantName(flags.delete_tenant));
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, OpenAdminSession(flags));
  v1::DeleteTenantRequest request;
  request.set_tenant(flags.delete_tenant);
  RETURN_IF_ERROR(session->Ask<v1::DeleteTenantResponse>("DeleteTenant", request).status());
  Note("deleted the tenant " + flags.delete_tenant);
  return absl::OkStatus();
}

// The file gets its name only once it is whole, and never replaces another.
absl::Status RunBackup(const AdminFlags& flags) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, OpenAdminSession(flags));
  const auto failure = [&flags](int error) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot write ", flags.file, ": ", std::strerror(error)));
  };
  if (access(flags.file.c_str(), F_OK) == 0) return failure(EEXIST);
  std::string partial = flags.file + ".partial-XXXXXX";
  const int descriptor = mkostemp(partial.data(), O_CLOEXEC);
  if (descriptor < 0) return failure(errno);
  FILE* const out = fdopen(descriptor, "wb");
  const absl::Cleanup tidy = [&] {
    std::fclose(out);
    unlink(partial.c_str());
  };
  v1::BackUpRequest request;
  v1::BackUpResponse reply;
  RETURN_IF_ERROR(session->Call("BackUp", request, reply, [&] {
    const std::string& data = reply.data();
    return std::fwrite(data.data(), 1, data.size(), out) == data.size() ? absl::OkStatus()
                                                                        : failure(errno);
  }));
  if (std::fflush(out) != 0 || fsync(descriptor) != 0 ||
      std::rename(partial.c_str(), flags.file.c_str()) != 0) {
    return failure(errno);
  }
  Note(absl::StrCat("wrote ", FormatBytes(std::ftell(out)), " to ", flags.file,
                    "; to restore it, put it in an empty data folder as journal.db"));
  return absl::OkStatus();
}

absl::Status RunToken() {
  const std::string token = NewToken();
  Print(token + "\n");
  std::fflush(stdout);
  absl::FPrintF(stderr,
                "Give the token above to its user. The server's config keeps only its hash:\n"
                "tokens:\n  - name: NAME\n    sha256: %s\n    scopes: [ingest, read]\n"
                "    tenants: [default]\n",
                HashToken(token));
  return absl::OkStatus();
}

}  // namespace

void AddAdminCommands(Command& program) {
  auto& flags = program.Keep<AdminFlags>();
  Command tenants = program.Sub("tenants", "List a server's tenants and where their records went");
  tenants.Flag("--json", flags.json, "Print one JSON object");
  flags.session.AddServerOptions(tenants);
  tenants.Run([&flags] { return RunTenants(flags); });

  Command remove = tenants.Sub("delete", "Delete a tenant and all its data, for good");
  remove.Required("name", "NAME", flags.delete_tenant, "The tenant");
  flags.session.AddServerOptions(remove);
  remove.Run([&flags] { return RunDeleteTenant(flags); });

  Command backup = program.Sub("backup", "Copy a running server's store to a file");
  backup.Required("file", "FILE", flags.file, "The new file");
  flags.session.AddServerOptions(backup);
  backup.Run([&flags] { return RunBackup(flags); });

  program.Sub("token", "Make a bearer token, and the config entry for it").Run(RunToken);
}

}  // namespace errsift
